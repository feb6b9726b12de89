//! Signs a version of a trust file.

use petrel_core::Subject;

use super::intent::Intent;
use super::joining::Joint;
use super::{SignOptions, Signer};
use crate::error::{Cause, Error, at};
use crate::files::Output;
use crate::observer::Observer;
use crate::signatures::is_about;
use crate::trust::{TRUST_PURPOSE, TrustFile};

impl Signer {
    /// Adds this key's statement to the trust file at `output`, if that is still the version that
    /// the signer has `seen`. Whoever holds the key should have read its
    /// [`changes`](TrustFile::changes).
    ///
    /// # Errors
    /// As [`sign_file`](Self::sign_file) and [`TrustFile::check_signer`].
    pub fn sign_trust_file(
        &self,
        seen: &TrustFile,
        output: &Output,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let (path, content) = (output.path(), seen.content());
        seen.check_signer(self.fingerprint()).map_err(|error| error.at(path))?;
        let options = SignOptions::new().purpose(TRUST_PURPOSE).counter(seen.version());
        let claims = options.claims(seen.project().as_bytes())?.subject(Subject::Trust);
        let output = &output.clone().appending()?;
        self.add_statement(self.scheme().digest(), output, observer, |stored| {
            let mut file = TrustFile::parse(stored.unwrap_or_default()).map_err(at(path))?;
            if file.content() != content {
                return Err(Cause::ChangedSinceShown.at(path));
            }
            // Statements about an earlier draft, which someone has edited since, count for nothing.
            let earlier = file.signatures.take();
            let earlier =
                earlier.and_then(|it| it.retained(|old| is_about(old, Subject::Trust, &content)));
            let encode = |joined| {
                file.signatures = Some(joined);
                Ok({ file }.to_text().into_bytes())
            };
            Ok(Joint { content: content.clone(), intent: Intent::chosen(claims), earlier, encode })
        })
    }
}
