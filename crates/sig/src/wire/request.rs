//! A `.pqreq` file, by which a machine without the key asks the key's holder for a signature. See
//! "Request" in docs/formats.md.

use alloc::string::String;
use alloc::vec::Vec;

use super::statement::{Claims, Subject};
use super::{FileKind, Flaw, FormatError, armour, container, fields};
use crate::wire::{Content, Digest};

/// A file's digest and length, and claims about it. Anyone can write one: show it to whoever holds
/// the key, before signing its [`content`](Self::content) and [`claims`](Self::claims).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// A well-formed request file.
    binary: Vec<u8>,
    /// The digest that the signer agrees to, even if it is weaker than the key.
    pub(crate) allowed_digest: Option<Digest>,
}

struct Fields<'a> {
    algorithm: Digest,
    content: Content,
    claims: Claims<'a>,
}

/// Checks the claims of a request. A trust file is refused as its subject: a request shows only a
/// digest, and a signer must see the keys that it is asked to trust.
fn check(claims: &Claims<'_>) -> Result<(), FormatError> {
    match claims.subject {
        Subject::Trust => Err(FormatError::BadField("a request cannot be for a trust file")),
        _ => claims.check(),
    }
}

fn parse(binary: &[u8]) -> Result<Fields<'_>, FormatError> {
    let mut body = container::open(binary, FileKind::Request)?;
    let subject = Subject::from_byte(body.u8()?).ok_or(FormatError::Unsupported("subject"))?;
    let algorithm =
        Digest::from_byte(body.u8()?).ok_or(FormatError::Unsupported("digest algorithm"))?;
    let content = Content::from_digest(algorithm, body.string::<1>()?, body.u64()?);
    let claims = Claims::new().subject(subject).counter(body.u64()?).purpose(body.text::<1>()?);
    let claims = claims.name(body.string::<2>()?).comment(body.text::<2>()?);
    body.finish()?;
    check(&claims)?;
    Ok(Fields { algorithm, content: content.ok_or(Flaw::DigestLength)?, claims })
}

impl Request {
    /// Makes a request for a statement on the digest of `content` under `algorithm`. A request has
    /// no time: the signer adds that.
    ///
    /// # Errors
    /// If a claim is outside its limits, or `content` lacks that digest.
    pub fn new(
        content: &Content,
        algorithm: Digest,
        claims: &Claims<'_>,
    ) -> Result<Self, FormatError> {
        check(claims)?;
        let mut body = Vec::from([claims.subject.byte(), algorithm.byte()]);
        fields::push_string::<1>(
            &mut body,
            content.digest(algorithm).ok_or(FormatError::BadField("the content has no digest"))?,
        );
        body.extend([content.length(), claims.counter].map(u64::to_le_bytes).as_flattened());
        claims.push_texts(&mut body);
        Ok(Self { binary: container::seal(FileKind::Request, &[&body]), allowed_digest: None })
    }

    /// Parses the text or the binary form.
    ///
    /// # Errors
    /// If the file is damaged or of another kind.
    pub fn parse(file: &[u8]) -> Result<Self, FormatError> {
        let binary = armour::decode(file)?.to_vec();
        parse(&binary)?;
        Ok(Self { binary, allowed_digest: None })
    }

    /// This request, which a key of level 3 or 5 then signs even if it is under that 256-bit
    /// `digest`.
    #[must_use]
    pub fn allowing_digest(self, digest: Option<Digest>) -> Self {
        Self { allowed_digest: digest, ..self }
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

    /// The claims to sign. The signer should set [`Claims::time`] on them.
    pub fn claims(&self) -> Claims<'_> {
        self.fields().claims
    }

    /// See [`Claims::subject`].
    pub fn subject(&self) -> Subject {
        self.claims().subject
    }

    /// See [`Claims::name`]. Escape it before showing it.
    pub fn name(&self) -> &[u8] {
        self.claims().name
    }

    /// See [`Claims::purpose`].
    pub fn purpose(&self) -> &str {
        self.claims().purpose
    }

    /// See [`Claims::comment`].
    pub fn comment(&self) -> &str {
        self.claims().comment
    }

    /// See [`Claims::counter`].
    pub fn counter(&self) -> u64 {
        self.claims().counter
    }
}
