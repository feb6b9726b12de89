//! Co-signs a signature file or a manifest, without the files that it is about.

use std::path::Path;
use std::vec::Vec;

use petrel_core::{Claims, Content, Digest, Fingerprint, Statement, Subject};

use super::intent::{Intent, agreed, without_superseded};
use super::joining::Joint;
use super::{Request, Signer};
use crate::clock::now;
use crate::error::{Cause, Error, at};
use crate::files::{Input, Output, OutputKind, Overwrite, Plan};
use crate::manifest::SignedManifest;
use crate::manifest::list::Manifest;
use crate::observer::Observer;
use crate::schemes::Scheme;
use crate::signatures::Signatures;
use crate::trust::{SignatureOrManifest, TrustStore};

/// A signature file or a manifest in which the statements that verify agree. Show it to whoever
/// holds the key before [`Signer::cosign`], which vouches for its digests.
#[derive(Debug)]
pub struct Cosigning<'a> {
    trust: &'a TrustStore,
    output: Output,
    verified: Signatures,
    content: Content,
    digest: Digest,
    list: Option<Manifest>,
    /// The digest that the signer agrees to, even if it is weaker than the key.
    allowed_digest: Option<Digest>,
}

impl<'a> Cosigning<'a> {
    /// Reads the file at `path`, and verifies each statement under the trust file of `trust`,
    /// leaving its threshold and its maximum age aside.
    ///
    /// # Errors
    /// If no statement passes, those that pass disagree, or the file cannot be read or rewritten.
    pub fn open(
        path: impl AsRef<Path>,
        trust: &'a TrustStore,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let (path, input) = (path.as_ref(), Input::from(&path));
        trust.project_file()?;
        let (stored, kind) = match SignatureOrManifest::open(&input, observer)? {
            stored @ SignatureOrManifest::Signature(_) => (stored, OutputKind::Signature),
            stored @ SignatureOrManifest::Manifest(_) => (stored, OutputKind::Manifest),
        };
        let output = Plan::reading([])?.file(path, kind, Overwrite::Intact)?.appending()?;
        Self::of(&stored, trust, output).map_err(at(path))
    }

    fn of(
        stored: &SignatureOrManifest,
        trust: &'a TrustStore,
        output: Output,
    ) -> Result<Self, Error> {
        let (verified, subject, list) = match stored {
            SignatureOrManifest::Signature(signatures) => {
                (passing(signatures, trust, None)?, Subject::File, None)
            }
            SignatureOrManifest::Manifest(manifest) => {
                let verified = passing(manifest.signatures(), trust, Some(manifest.content()))?;
                (verified, Subject::Directory, Some(manifest.unverified_list()?))
            }
        };
        if verified.iter().any(|signed| signed.subject() != subject) {
            return Err(
                if list.is_some() { Cause::OtherList } else { Cause::AboutDirectory }.into()
            );
        }
        agreed(&verified, "name", Statement::name)?;
        agreed(&verified, "purpose", Statement::purpose)?;
        agreed(&verified, "counter", Statement::counter)?;
        let (digest, content) = match &list {
            Some(list) => (list.digest_algorithm(), Some(list.content())),
            None => {
                // Without the file, two kinds of digest cannot be compared.
                let digest = agreed(&verified, "kind of digest", Statement::digest_algorithm)?;
                agreed(&verified, "content", |signed| (signed.digest(), signed.length()))?;
                let digest = digest.flatten().ok_or(Cause::NewerStatement)?;
                (digest, Content::from_digest(digest, verified[0].digest(), verified[0].length()))
            }
        };
        let (verified, content) =
            (Signatures::new(verified)?, content.ok_or(Cause::NewerStatement)?);
        Ok(Self { trust, output, verified, content, digest, list, allowed_digest: None })
    }

    /// This release, which a key of level 3 or 5 then signs even if it is under that 256-bit
    /// `digest`.
    #[must_use]
    pub fn allowing_digest(self, digest: Option<Digest>) -> Self {
        Self { allowed_digest: digest, ..self }
    }

    /// The statements that verified. They all have the same name, purpose and counter.
    pub fn statements(&self) -> impl Iterator<Item = Statement<'_>> {
        self.verified.file().statements()
    }

    /// The list of a manifest, as lines that are safe to show.
    pub fn list(&self) -> Option<&[u8]> {
        self.list.as_ref().map(Manifest::text)
    }

    /// Checks that a key of this scheme and fingerprint may co-sign, before it is unlocked.
    ///
    /// # Errors
    /// If its signature would not count, or it is stronger than the digest.
    pub fn check_signer(&self, scheme: Scheme, key: Fingerprint) -> Result<(), Error> {
        self.intent(Some(key))?.check_counts(Some(key))?;
        scheme.check_digest(self.digest, self.allowed_digest).map_err(at(self.output.path()))
    }

    /// Asks a key on another machine to co-sign it.
    ///
    /// # Errors
    /// If the trust file has expired.
    pub fn request(&self) -> Result<Request, Error> {
        Request::new(&self.content, self.digest, &self.intent(None)?.claims)
    }

    /// The agreed claims at the current time. A key that signs again keeps its own comment.
    fn intent(&self, key: Option<Fingerprint>) -> Result<Intent<'_>, Error> {
        let first = self.statements().next().ok_or(Cause::NewerStatement)?;
        let own = self.statements().find(|signed| Some(signed.signer()) == key);
        let claims: Claims<'_> = first.claims().comment(own.map_or("", |own| own.comment()));
        let claims = claims.project(self.trust.project_file()?.project()).time(now());
        Ok(Intent { trust: Some(self.trust), ..Intent::chosen(claims) })
    }
}

/// The statements that pass by themselves, of which there is at least one. If the content is known,
/// as a manifest's `list` is, they must all be about it.
fn passing<'s>(
    signatures: &'s Signatures,
    trust: &TrustStore,
    list: Option<&Content>,
) -> Result<Vec<Statement<'s>>, Error> {
    let (mut passed, mut refusal) = (Vec::new(), None::<Error>);
    let is_strangers = |error: &Error| error.kind() == crate::ErrorKind::UnknownSigner;
    for statement in signatures.file().statements() {
        match trust.check_alone(statement) {
            Ok(check) => {
                list.map(|list| check.finish_with(list)).transpose()?;
                passed.push(statement);
            }
            Err(error) if refusal.as_ref().is_none_or(is_strangers) => refusal = Some(error),
            Err(_) => {}
        }
    }
    match passed.is_empty() {
        true => Err(refusal.unwrap_or(Cause::NewerStatement.into())),
        false => Ok(without_superseded(passed)),
    }
}

impl Signer {
    /// Adds this key's statement to `release`, or renews the one that it has there.
    ///
    /// # Errors
    /// As [`Cosigning::check_signer`] and [`sign_file`](Self::sign_file), and if the file is now about
    /// something else.
    pub fn cosign(&self, release: &Cosigning<'_>, observer: &dyn Observer) -> Result<(), Error> {
        release.check_signer(self.scheme(), self.fingerprint())?;
        let Cosigning { output, content, digest, .. } = release;
        let (intent, path) = (release.intent(Some(self.fingerprint()))?, output.path());
        let Some(list) = &release.list else {
            return self.write_statement((content, intent), *digest, output, false, observer);
        };
        self.add_statement(*digest, output, observer, |stored| {
            let stored = SignedManifest::parse(stored.unwrap_or_default()).map_err(at(path))?;
            if !stored.lists(list) {
                return Err(Cause::ChangedSinceShown.at(path));
            }
            let encode = |joined| {
                let signed = SignedManifest::new(list, joined);
                Ok(signed.ok_or_else(|| Cause::TooLarge.at(path))?.to_text())
            };
            let earlier = Some(stored.signatures().clone());
            Ok(Joint { content: content.clone(), intent, earlier, encode })
        })
    }
}
