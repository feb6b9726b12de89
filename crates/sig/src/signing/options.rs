//! What a signer says about a file or a directory, and in which form.

use std::vec::Vec;

use petrel_core::{Claims, Digest, Fingerprint, Subject};

use super::intent::Intent;
use crate::clock::now;
use crate::error::{Cause, Error};
use crate::files::Output;
use crate::manifest::{Listing, Selection};
use crate::schemes::Scheme;
use crate::trust::{SignatureOrManifest, TrustStore};

/// The claims and the output form of a signature. The statement's time is read from the clock when
/// it is signed.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct SignOptions<'a> {
    name: Option<&'a [u8]>,
    purpose: Option<&'a str>,
    counter: Option<u64>,
    comment: &'a str,
    pub(crate) digest: Option<Digest>,
    pub(super) is_binary: bool,
    selection: Option<&'a Selection>,
    pub(crate) trust: Option<&'a TrustStore>,
}

impl<'a> SignOptions<'a> {
    /// The defaults: the file's or directory's own name, the purpose `file`, the counter 0, the
    /// scheme's digest, and the text form. A key that signs the same bytes again keeps its counter,
    /// and a co-signer is refused if a default would disagree with the other signers.
    pub fn new() -> Self {
        Self::default()
    }

    /// The name to sign it under, in place of its own: text, or any bytes.
    pub fn name(self, name: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name: Some(name.as_ref()), ..self }
    }

    /// What the signature is [for](field@Claims::purpose).
    pub const fn purpose(self, purpose: &'a str) -> Self {
        Self { purpose: Some(purpose), ..self }
    }

    /// A signed [comment](field@Claims::comment).
    pub const fn comment(self, comment: &'a str) -> Self {
        Self { comment, ..self }
    }

    /// The release's [counter](field@Claims::counter).
    pub const fn counter(self, counter: u64) -> Self {
        Self { counter: Some(counter), ..self }
    }

    /// How to hash it, in place of the digest that matches the scheme's strength.
    pub const fn digest(self, digest: Digest) -> Self {
        Self { digest: Some(digest), ..self }
    }

    /// Whether a signature file is written without its armour.
    pub const fn binary(self, is_binary: bool) -> Self {
        Self { is_binary, ..self }
    }

    /// What the list of a directory covers.
    pub const fn selection(self, selection: &'a Selection) -> Self {
        Self { selection: Some(selection), ..self }
    }

    /// Signs for the project whose trust file `trust` holds. The statement then names that project,
    /// under a digest that suits all of its active keys, and a key that would not count is refused.
    ///
    /// The name, the purpose and the counter default to those of the statements in the output that
    /// verify. Without such statements, a [counter](Self::counter) is needed.
    pub const fn trust(self, trust: &'a TrustStore) -> Self {
        Self { trust: Some(trust), ..self }
    }

    /// Refuses, before the key with this fingerprint is unlocked, what signing into `output` under
    /// the [trust file](Self::trust) would refuse whatever the content is.
    ///
    /// # Errors
    /// If the key or the counter would not count, or there is no counter.
    #[doc(hidden)]
    pub fn check_signer(&self, key: Fingerprint, output: &Output) -> Result<(), Error> {
        let Some(trust) = self.trust else { return Ok(()) };
        let mut intent = self.intent(Some(b""))?;
        let earlier = output.earlier()?.and_then(|stored| SignatureOrManifest::parse(stored).ok());
        let statements = earlier.iter().flat_map(|it| it.signatures().file().statements());
        let verified: Vec<_> = statements.filter(|it| trust.check_alone(*it).is_ok()).collect();
        let mut purposes = verified.iter().map(|it| it.purpose()).filter(|_| !intent.chose_purpose);
        if let Some(purpose) = purposes.find(|purpose| trust.check_signer(key, purpose).is_ok()) {
            intent.claims.purpose = purpose;
        }
        intent.check_counts(Some(key))?;
        match intent.chose_counter || !verified.is_empty() {
            true => Ok(()),
            false => Err(Cause::NeedsCounter.at(output.path())),
        }
    }

    /// Checks the limits of the claims, as every operation does first.
    ///
    /// # Errors
    /// [`ErrorKind::Argument`](crate::ErrorKind::Argument).
    pub fn check(&self) -> Result<(), Error> {
        self.claims(b"").map(drop)
    }

    /// The checked claims, with the current time, about a file or directory whose own name is
    /// `own_name`.
    pub(crate) fn claims<'b>(&self, own_name: &'b [u8]) -> Result<Claims<'b>, Error>
    where
        'a: 'b,
    {
        let claims = Claims::new().name(self.name.unwrap_or(own_name)).comment(self.comment);
        let claims = claims.purpose(self.purpose.unwrap_or(claims.purpose));
        let claims = claims.counter(self.counter.unwrap_or(0)).time(now());
        claims.check().map_err(Cause::BadClaim)?;
        let file = self.trust.map(TrustStore::project_file).transpose()?;
        Ok(file.map_or(claims, |file| claims.project(file.project())))
    }

    /// The claims of `signer` about content that has no name and no other signer.
    pub(crate) fn first_claims(&self, signer: Option<Fingerprint>) -> Result<Claims<'a>, Error> {
        let intent = self.intent(Some(b""))?;
        intent.check_counts(signer)?;
        match self.trust.is_some() && !intent.chose_counter {
            true => Err(Cause::NeedsCounter.into()),
            false => Ok(intent.claims),
        }
    }

    /// The claims about content with this name, if it has one, and which of them the signer chose.
    pub(super) fn intent<'b>(&self, own_name: Option<&'b [u8]>) -> Result<Intent<'b>, Error>
    where
        'a: 'b,
    {
        Ok(Intent {
            claims: self.claims(self.name.or(own_name).ok_or(Cause::NoOwnName)?)?,
            chose_name: self.name.is_some(),
            chose_purpose: self.purpose.is_some(),
            chose_counter: self.counter.is_some(),
            trust: self.trust,
        })
    }

    /// The claims about the directory of `listing`, and which of them the signer chose.
    pub(super) fn intent_for_directory<'b>(
        &self,
        listing: &'b Listing<'_>,
    ) -> Result<Intent<'b>, Error>
    where
        'a: 'b,
    {
        let intent = self.intent(Some(listing.name()))?;
        Ok(Intent { claims: intent.claims.subject(Subject::Directory), ..intent })
    }

    pub(super) fn selected(&self) -> &'a Selection {
        self.selection.unwrap_or(const { &Selection::new() })
    }

    pub(super) fn digest_for(&self, scheme: Scheme) -> Digest {
        self.digest.or_else(|| self.trust?.digest()).unwrap_or(scheme.digest())
    }
}
