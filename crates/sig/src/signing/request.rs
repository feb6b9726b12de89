//! A `.pqreq` file, by which a machine without the key asks the key's holder for a signature. See
//! "Request" in docs/spec/formats.md.

use std::path::Path;
use std::string::String;
use std::vec::Vec;

use petrel_core::{
    Claims, Content, Digest, FileKind, Fingerprint, FormatError, Statement, Subject, container,
    fields,
};

use super::SignOptions;
use super::file::hasher_for;
use super::intent::Intent;
use crate::clock::now;
use crate::error::{Cause, Error, at};
use crate::files::{Input, Output, signature_path};
use crate::formats::{Malformed, armour, seal};
use crate::manifest::Listing;
use crate::manifest::SignedManifest;
use crate::observer::Observer;
use crate::schemes::Scheme;
use crate::signatures::{Signatures, is_about};
use crate::trust::TrustStore;

/// A file's digest and length, and claims about it. Anyone can write one: show it to whoever holds
/// the key, before signing its [`content`](Self::content) and [`claims`](Self::claims).
#[derive(Clone, Debug)]
pub struct Request {
    /// A well-formed request file.
    binary: Vec<u8>,
    /// The digest that the signer agrees to, even if it is weaker than the key.
    pub(super) allowed_digest: Option<Digest>,
    /// The trust file that the signer holds it to.
    trust: Option<TrustStore>,
}

impl PartialEq for Request {
    fn eq(&self, other: &Self) -> bool {
        self.binary == other.binary
    }
}

impl Eq for Request {}

struct Fields<'a> {
    algorithm: Digest,
    content: Content,
    claims: Claims<'a>,
}

/// Checks the claims of a request. A trust file is refused as its subject: a request shows only a
/// digest, and a signer must see the keys that it is asked to trust.
fn check(claims: &Claims<'_>) -> Result<(), Malformed> {
    match claims.subject {
        Subject::Trust => Err(Malformed::BadField("a request cannot be for a trust file")),
        _ => Ok(claims.check()?),
    }
}

fn parse(binary: &[u8]) -> Result<Fields<'_>, Malformed> {
    let mut body = container::open(binary, FileKind::Request)?;
    let subject = Subject::from_byte(body.u8()?).ok_or(Malformed::Unsupported("subject"))?;
    let algorithm =
        Digest::from_byte(body.u8()?).ok_or(Malformed::Unsupported("digest algorithm"))?;
    let content = Content::from_digest(algorithm, body.string(1)?, body.u64()?);
    let claims = Claims::new().subject(subject).counter(body.u64()?).purpose(body.text(1)?);
    let claims = claims.name(body.string(2)?).comment(body.text(2)?);
    let claims = match body.finish() {
        Ok(()) => claims,
        Err(_) => claims.project(
            body.text(1).ok().filter(|it| !it.is_empty()).ok_or(FormatError::BytesFollow)?,
        ),
    };
    body.finish()?;
    check(&claims)?;
    Ok(Fields { algorithm, content: content.ok_or(FormatError::DigestLength)?, claims })
}

impl Request {
    /// Makes a request for a statement on the digest of `content` under `algorithm`. A request has
    /// no time: the signer adds that.
    ///
    /// # Errors
    /// If a claim is outside its limits, or `content` lacks that digest.
    pub fn new(content: &Content, algorithm: Digest, claims: &Claims<'_>) -> Result<Self, Error> {
        check(claims)?;
        let mut body = Vec::from([claims.subject.byte(), algorithm.byte()]);
        fields::push_string(&mut body, 1, content.digest(algorithm).ok_or(FormatError::NoDigest)?);
        body.extend([content.length(), claims.counter].map(u64::to_le_bytes).as_flattened());
        fields::push_string(&mut body, 1, claims.purpose.as_bytes());
        fields::push_string(&mut body, 2, claims.name);
        fields::push_string(&mut body, 2, claims.comment.as_bytes());
        if !claims.project.is_empty() {
            fields::push_string(&mut body, 1, claims.project.as_bytes());
        }
        Ok(Self { binary: seal(FileKind::Request, &[&body]), allowed_digest: None, trust: None })
    }

    /// Asks for a statement about a file of any size, for a request that goes to `output`. A pipe
    /// takes the output's name, less `.pqreq`.
    ///
    /// # Errors
    /// If a claim is outside its limits, or the file cannot be read. Also if a claim that was left
    /// to its default would disagree with the signers in `FILE.pqsig`.
    pub fn of_file(
        file: impl Into<Input>,
        output: &Output,
        options: &SignOptions<'_>,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let (file, digest) = (file.into(), options.digest_for(Scheme::default()));
        let intent = options.intent(file.own_name().or(output.name_without(".pqreq")))?;
        let beside = signature_path(file.path());
        let earlier = beside.is_file().then(|| Signatures::open(&beside, observer).ok()).flatten();
        let hasher = hasher_for(&file, digest, earlier.as_ref());
        let content = file.hash_to_sign(intent.claims.purpose, hasher, observer)?;
        let is_same = |old: &Statement<'_>| is_about(old, Subject::File, &content);
        let same = earlier.and_then(|earlier| earlier.retained(is_same));
        let intent = intent.settled(same.as_ref(), &content).map_err(at(file.path()))?;
        intent.check_counts(None)?;
        if let Some(same) = &same {
            intent.compare(same.file(), None, &beside, observer)?;
        }
        Self::new(&content, digest, &intent.claims)
    }

    /// Asks for a statement about `directory`, for a request that goes to `output`. With a
    /// `manifest`, it asks to co-sign that, if the directory matches its list.
    ///
    /// # Errors
    /// If a claim is outside its limits, a file cannot be read, or
    /// [`ErrorKind::ContentChanged`](crate::ErrorKind::ContentChanged).
    pub fn of_directory(
        directory: impl AsRef<Path>,
        manifest: Option<&Input>,
        output: &Output,
        options: &SignOptions<'_>,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let mut listing = Listing::for_output(directory.as_ref(), output, options.selected())?;
        if let Some(manifest) = manifest {
            listing = listing.of_manifest(manifest);
        }
        let (intent, wanted) =
            (options.intent_for_directory(&listing)?, options.digest_for(Scheme::default()));
        let earlier = manifest.map(|input| SignedManifest::open(input, observer)).transpose()?;
        let list = listing.list(earlier.as_ref(), wanted)?;
        let (signatures, content) =
            (earlier.as_ref().map(SignedManifest::signatures), list.content());
        let intent = intent.settled(signatures, &content).map_err(at(listing.manifest))?;
        intent.check_counts(None)?;
        if let Some(earlier) = &earlier {
            intent.compare(earlier.signatures().file(), None, listing.manifest, observer)?;
        }
        // The request tells the signer only its own digest, so that must be no stronger than the
        // list's.
        let digest = list.digest_algorithm();
        if options.digest.is_some_and(|chosen| chosen.output_bytes() > digest.output_bytes()) {
            return Err(Cause::WeakerDigest(digest).at(listing.manifest));
        }
        Self::new(&content, options.digest.unwrap_or(digest), &intent.claims)
    }

    /// Reads a `.pqreq` file.
    ///
    /// # Errors
    /// If it cannot be read, is damaged, or is of another kind.
    pub fn open(input: impl Into<Input>, observer: &dyn Observer) -> Result<Self, Error> {
        input.into().parse(observer, Self::parse)
    }

    /// Parses the text or the binary form.
    ///
    /// # Errors
    /// If the file is damaged or of another kind.
    pub fn parse(file: &[u8]) -> Result<Self, Error> {
        let binary =
            armour::decode(file).and_then(|binary| parse(&binary).map(|_| binary.to_vec()));
        let binary = binary.map_err(|why| why.expecting(FileKind::Request.name()))?;
        Ok(Self { binary, allowed_digest: None, trust: None })
    }

    /// This request, which a key of level 3 or 5 then signs even if it is under that 256-bit
    /// `digest`.
    #[must_use]
    pub fn allowing_digest(self, digest: Option<Digest>) -> Self {
        Self { allowed_digest: digest, ..self }
    }

    /// This request as one for the project of `trust`, to be signed by the key `signer`.
    ///
    /// # Errors
    /// If it names another project, has no counter, or its signature would not count.
    #[doc(hidden)]
    pub fn under(&self, trust: &TrustStore, signer: Fingerprint) -> Result<Self, Error> {
        let Fields { algorithm, content, claims } = self.fields();
        let project = trust.project_file()?.project();
        if !["", project].contains(&claims.project) {
            return Err(Cause::OtherProject(claims.project.into()).into());
        }
        let Self { binary, .. } = Self::new(&content, algorithm, &claims.project(project))?;
        let bound =
            Self { binary, allowed_digest: self.allowed_digest, trust: Some(trust.clone()) };
        bound.intent().check_counts(Some(signer))?;
        if self.intent().chose_counter { Ok(bound) } else { Err(Cause::NeedsCounter.into()) }
    }

    /// Its claims, with the current time.
    pub(super) fn intent(&self) -> Intent<'_> {
        let claims = self.claims().time(now());
        // A request that was made without a trust file has the counter 0 if none was given.
        let chose_counter = claims.counter != 0 || !claims.project.is_empty();
        Intent { chose_counter, trust: self.trust.as_ref(), ..Intent::chosen(claims) }
    }

    /// The text form.
    pub fn to_text(&self) -> String {
        core::mem::take(&mut armour::encode_as(FileKind::Request, &self.binary))
    }

    fn fields(&self) -> Fields<'_> {
        parse(&self.binary).expect("it was checked when it was stored")
    }

    /// The algorithm of the one digest in [`content`](Self::content).
    pub fn digest_algorithm(&self) -> Digest {
        self.fields().algorithm
    }

    /// The length and the digest to sign.
    pub fn content(&self) -> Content {
        self.fields().content
    }

    /// The claims to sign. The signer should set the [time](field@Claims::time) on them.
    pub fn claims(&self) -> Claims<'_> {
        self.fields().claims
    }
}
