//! Checks on a scheme before it is used: that it is known, is permitted, and offers what is asked.

use core::str::FromStr;

use petrel_core::Digest;

#[cfg(feature = "std")]
use super::signers;
use super::{Insecure, Scheme, Status};
use crate::error::{Cause, Error};

impl Scheme {
    /// Refuses an insecure scheme unless `insecure` allows it. Every way to make or trust a key
    /// calls this.
    ///
    /// # Errors
    /// [`ErrorKind::Insecure`](crate::ErrorKind::Insecure) if the scheme is insecure and that is
    /// refused.
    pub fn permit(self, insecure: Insecure) -> Result<Self, Error> {
        match (self.status(), insecure) {
            (Status::Insecure, Insecure::Refuse) => Err(Cause::Insecure(self).into()),
            _ => Ok(self),
        }
    }

    /// Checks that raw signatures of this scheme can bind the context string `context`.
    ///
    /// # Errors
    /// If it is over 255 bytes, or is not empty and the scheme is neither ML-DSA alone nor a
    /// composite.
    pub fn check_context(self, context: &[u8]) -> Result<(), Error> {
        // FIPS 204, algorithm 2, encodes the length in one byte.
        const MAX_CONTEXT_BYTES: usize = 255;
        let has_context = self.is_composite() || (self.operations().has_context && !self.hybrid);
        if context.len() > MAX_CONTEXT_BYTES {
            Err(Cause::LongContext.into())
        } else if context.is_empty() || has_context {
            Ok(())
        } else {
            Err(Cause::Unsupported(
                self,
                "has no context strings: only ml-dsa-44, -65, -87 and the composites do",
            )
            .into())
        }
    }

    /// Checks that a key of this scheme may sign under a `digest` that someone else picked, for a
    /// request or a manifest.
    ///
    /// # Errors
    /// If the digest is weaker than the scheme, and is not the one that the signer has `chosen`.
    #[doc(hidden)]
    pub fn check_digest(self, digest: Digest, chosen: Option<Digest>) -> Result<(), Error> {
        match digest.output_bytes() < self.digest().output_bytes() && chosen != Some(digest) {
            true => Err(Cause::WeakerDigest(digest).into()),
            false => Ok(()),
        }
    }

    #[cfg(feature = "std")]
    pub(crate) fn stateless(self) -> Result<&'static signers::Stateless, Error> {
        match &self.operations().secrets.signing {
            signers::Signing::Stateless(operations) => Ok(operations),
            signers::Signing::Stateful(_) => Err(Cause::Unsupported(
                self,
                "is stateful, so its keys live only in files, with a state store",
            )
            .into()),
        }
    }

    #[cfg(feature = "std")]
    pub(crate) fn stateful(self) -> Result<&'static signers::Stateful, Error> {
        match &self.operations().secrets.signing {
            signers::Signing::Stateful(operations) => Ok(operations),
            signers::Signing::Stateless(_) => {
                Err(Cause::Unsupported(self, "is stateless, so its keys have no index").into())
            }
        }
    }
}

impl FromStr for Scheme {
    type Err = Error;

    /// Also takes the standards' spellings, such as `ML-DSA-65`, `MLDSA65-Ed25519-SHA512` and
    /// `XMSS-SHA2_10_256`.
    fn from_str(name: &str) -> Result<Self, Error> {
        let own_spelling = name.to_ascii_lowercase().replace('_', "-");
        Self::all()
            .find(|scheme| scheme.name() == own_spelling)
            .ok_or_else(|| Cause::UnknownScheme(name.into()).into())
    }
}
