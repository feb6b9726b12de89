//! Hybrids, Petrel's own and the IETF's composites: Ed25519 and a post-quantum scheme sign one
//! message, and both signatures must be valid. See "Hybrids" in docs/spec/formats.md.

use petrel_base::Error as SchemeError;
use petrel_base::sha::sha512;
use petrel_ed25519 as ed25519;

pub use crate::composite::Composite;
use crate::format::{Fingerprint, Identity, MessageKind, RESERVED_PREFIX};

/// The length of what both halves sign: the prefix, the kind and a SHA-512 digest.
const BOUND_BYTES: usize = RESERVED_PREFIX.len() + 1 + 64;

/// What both halves of Petrel's own hybrid sign: reserved prefix ‖ 02 ‖ SHA-512(scheme ‖
/// fingerprint ‖ message). It binds the hybrid's name and both keys, so that neither half is valid
/// alone or with another partner.
fn bound_message(scheme: &str, signer: &Fingerprint, message: &[u8]) -> [u8; BOUND_BYTES] {
    bound_to(&sha512(&hashed_parts(&[scheme.len() as u8], scheme, signer, message)))
}

/// What Petrel's own hybrid hashes. `length` is that of the `scheme`'s name.
#[inline(always)]
pub fn hashed_parts<'a>(
    length: &'a [u8; 1],
    scheme: &'a str,
    signer: &'a Fingerprint,
    message: &'a [u8],
) -> [&'a [u8]; 4] {
    [length, scheme.as_bytes(), signer.as_bytes(), message]
}

/// The bound message for this SHA-512 of the [`hashed_parts`].
#[inline(always)]
pub fn bound_to(digest: &[u8; 64]) -> [u8; BOUND_BYTES] {
    let mut bound = [MessageKind::HybridHalf as u8; BOUND_BYTES];
    bound[..16].copy_from_slice(&RESERVED_PREFIX);
    bound[17..].copy_from_slice(digest);
    bound
}

/// How a hybrid joins its halves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construction {
    /// Petrel's own. Ed25519 comes first in keys and signatures, and there are no context strings.
    Petrel,
    /// The IETF's. ML-DSA comes first.
    Composite(&'static Composite),
}

impl Construction {
    /// Takes a key or a signature apart, into the `N` bytes of Ed25519 and the other half. Returns
    /// `None` if it is shorter than that.
    #[inline(always)]
    pub fn split<const N: usize>(self, joined: &[u8]) -> Option<(&[u8; N], &[u8])> {
        match self {
            Self::Petrel => joined.split_first_chunk(),
            Self::Composite(_) => joined.split_last_chunk().map(|(rest, last)| (last, rest)),
        }
    }

    /// The halves of a key or a signature, in the order in which they are stored.
    pub fn in_order<'a>(self, ed25519: &'a [u8], post_quantum: &'a [u8]) -> [&'a [u8]; 2] {
        match self {
            Self::Petrel => [ed25519, post_quantum],
            Self::Composite(_) => [post_quantum, ed25519],
        }
    }

    /// The context string under which the post-quantum half signs.
    pub const fn post_quantum_context(self) -> &'static [u8] {
        match self {
            Self::Petrel => &[],
            Self::Composite(composite) => composite.label,
        }
    }

    /// Gives `work` the message that both halves sign when `signer` signs `message` in `context`.
    ///
    /// # Errors
    /// If this construction cannot bind `context`, or that of `work`.
    #[inline(always)]
    pub fn with_bound<T>(
        self,
        signer: &Identity,
        message: &[u8],
        context: &[u8],
        work: impl FnOnce(&[u8]) -> Result<T, SchemeError>,
    ) -> Result<T, SchemeError> {
        match self {
            Self::Composite(it) => work(it.bound_to(&sha512(&[message]), context)?.as_ref()),
            Self::Petrel if context.is_empty() => {
                work(&bound_message(signer.scheme, &signer.fingerprint, message))
            }
            Self::Petrel => Err(SchemeError::InvalidParameters("this hybrid takes no context")),
        }
    }

    /// Verifies both halves of the `signature` of `signer` on `message` in `context`. Ed25519 goes
    /// first, so that only the holder of the Ed25519 key can submit forgeries to a secret BFP key
    /// and learn from the verdicts.
    ///
    /// # Errors
    /// That of the first half to fail.
    #[inline(always)]
    pub fn verify(
        self,
        signer: &Identity,
        (message, context): (&[u8], &[u8]),
        signature: &[u8],
        ed25519: impl FnOnce(&[u8], &[u8; ed25519::SIGNATURE_BYTES]) -> Result<(), SchemeError>,
        post_quantum: impl FnOnce(&[u8], &[u8]) -> Result<(), SchemeError>,
    ) -> Result<(), SchemeError> {
        let (classical, other) = self.split(signature).ok_or(SchemeError::InvalidSignature)?;
        self.with_bound(signer, message, context, |bound| {
            ed25519(bound, classical)?;
            post_quantum(bound, other)
        })
    }
}
