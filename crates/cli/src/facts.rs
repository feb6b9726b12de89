//! What `inspect`, `request` and `schemes` print. The field names are those of `--json`, and are a
//! stable interface.

use base64ct::{Base64, Encoding};
use petrel_sig::device::BodyLayout;
use petrel_sig::frontend::text::escaped;
use petrel_sig::frontend::{AnyFile, FileKind, FlashKey, LinkedFile, ListedKey};
use petrel_sig::{
    Digest, Fingerprint, KeyStatus, LockedKey, Quorum, Request, Scheme, SignatureFile, Statement,
    TrustFile,
};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct SchemeFacts {
    name: &'static str,
    status: String,
    level: Option<u8>,
    stateful: bool,
    hybrid: bool,
    default: bool,
    public_key_bytes: usize,
    signature_bytes: usize,
    digest: &'static str,
    note: &'static str,
}

impl SchemeFacts {
    pub(crate) fn new(scheme: Scheme) -> Self {
        Self {
            name: scheme.name(),
            status: scheme.status().to_string(),
            level: scheme.level(),
            stateful: scheme.is_stateful(),
            hybrid: scheme.is_hybrid(),
            default: scheme == Scheme::default(),
            public_key_bytes: scheme.public_key_bytes(),
            signature_bytes: scheme.signature_bytes(),
            digest: scheme.digest().name(),
            note: scheme.note(),
        }
    }

    /// The name, status, level and sizes, as the first cells of a row.
    pub(crate) fn cells(&self) -> [String; 5] {
        let sizes = [self.public_key_bytes, self.signature_bytes].map(|size| size.to_string());
        let [public_key, signature] = sizes;
        let level = self.level.map_or("-".to_owned(), |level| level.to_string());
        [self.name.to_owned(), self.status.clone(), level, public_key, signature]
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum FileFacts {
    Key(KeyFacts),
    Signatures(SignatureFacts),
    Request(RequestFacts),
    Trust(TrustFacts),
}

impl FileFacts {
    pub(crate) fn new(file: &AnyFile) -> Self {
        match file {
            AnyFile::PublicKey(key) => {
                Self::Key(KeyFacts::new(FileKind::PublicKey, key.scheme(), key.fingerprint()))
            }
            AnyFile::SecretKey(key) => Self::Key(KeyFacts::of_secret(key)),
            AnyFile::FlashKey(key) => Self::Key(KeyFacts::of_flash(key)),
            AnyFile::Signatures(signed) => {
                Self::Signatures(SignatureFacts::new(signed.file(), None))
            }
            AnyFile::Manifest(signed, entries) => {
                Self::Signatures(SignatureFacts::new(signed.file(), Some(*entries)))
            }
            AnyFile::Request(request) => Self::Request(RequestFacts::new(request)),
            AnyFile::TrustFile(file) => Self::Trust(TrustFacts::new(file)),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct KeyFacts {
    kind: String,
    scheme: &'static str,
    status: String,
    fingerprint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    encrypted: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    links: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_index: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signatures_left: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    layout: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    flash_bytes: Option<usize>,
}

impl KeyFacts {
    pub(crate) fn new(kind: FileKind, scheme: Scheme, fingerprint: Fingerprint) -> Self {
        Self {
            kind: kind.to_string(),
            scheme: scheme.name(),
            status: scheme.status().to_string(),
            fingerprint: fingerprint.to_string(),
            encrypted: None,
            links: Vec::new(),
            next_index: None,
            signatures_left: None,
            layout: None,
            flash_bytes: None,
        }
    }

    pub(crate) fn of_flash(key: &FlashKey) -> Self {
        let layout = key.header().layout();
        let kind =
            if layout == BodyLayout::Bfp { FileKind::VerificationKey } else { FileKind::PublicKey };
        Self {
            kind: format!("{kind} in flash form"),
            layout: Some(layout.name()),
            flash_bytes: Some(key.as_bytes().len()),
            ..Self::new(kind, key.scheme(), key.header().fingerprint())
        }
    }

    pub(crate) fn of_secret(key: &LockedKey) -> Self {
        let links = key.linked().into_iter().flat_map(LinkedFile::links);
        Self {
            encrypted: key.linked().is_none().then(|| key.is_encrypted()),
            links: links.map(|link| escaped(link.to_string().as_bytes()).to_string()).collect(),
            next_index: key.unused_indices().map(|unused| unused.start),
            signatures_left: key.unused_indices().map(|unused| unused.end - unused.start),
            ..Self::new(key.kind(), key.scheme(), key.fingerprint())
        }
    }
}

#[derive(Serialize)]
pub(crate) struct SignatureFacts {
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    entries: Option<usize>,
    verified: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    statements_of_unknown_version: Option<usize>,
    statements: Vec<StatementFacts>,
}

impl SignatureFacts {
    /// Describes a signature file, or a manifest if the number of its `entries` is given.
    pub(crate) fn new(file: SignatureFile<'_>, entries: Option<usize>) -> Self {
        Self {
            kind: entries.map_or("signature", |_| "manifest"),
            entries,
            verified: false,
            statements_of_unknown_version: Some(file.newer_statements()).filter(|&count| count > 0),
            statements: file.statements().map(StatementFacts::new).collect(),
        }
    }
}

/// An unverified statement. Anyone could have written its name, purpose and comment, so only
/// `verify` shows those.
#[derive(Serialize)]
struct StatementFacts {
    scheme: String,
    fingerprint: String,
    subject: &'static str,
    digest_algorithm: &'static str,
    digest: String,
    length: u64,
    counter: u64,
    time: u64,
    signature_bytes: usize,
    message: String,
    signature: String,
}

impl StatementFacts {
    fn new(statement: Statement<'_>) -> Self {
        Self {
            scheme: statement.scheme_name().to_owned(),
            fingerprint: statement.signer().to_string(),
            subject: statement.subject().name(),
            digest_algorithm: statement.digest_algorithm().map_or("unknown", Digest::name),
            digest: hex::encode(statement.digest()),
            length: statement.length(),
            counter: statement.counter(),
            time: statement.time(),
            signature_bytes: statement.signature().len(),
            message: Base64::encode_string(statement.message()),
            signature: Base64::encode_string(statement.signature()),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct RequestFacts {
    kind: String,
    subject: &'static str,
    #[serde(skip_serializing_if = "String::is_empty")]
    project: String,
    name: String,
    purpose: String,
    counter: u64,
    comment: String,
    length: u64,
    digest_algorithm: &'static str,
    digest: String,
}

impl RequestFacts {
    pub(crate) fn new(request: &Request) -> Self {
        let (algorithm, content) = (request.digest_algorithm(), request.content());
        let claims = request.claims();
        Self {
            kind: FileKind::Request.to_string(),
            subject: claims.subject.name(),
            project: escaped(claims.project.as_bytes()).to_string(),
            name: escaped(claims.name).to_string(),
            purpose: claims.purpose.to_owned(),
            counter: claims.counter,
            comment: escaped(claims.comment.as_bytes()).to_string(),
            length: content.length(),
            digest_algorithm: algorithm.name(),
            digest: hex::encode(content.digest(algorithm).unwrap_or_default()),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct TrustFacts {
    kind: &'static str,
    project: String,
    version: u64,
    threshold: usize,
    expires: Option<u64>,
    max_age: Option<u64>,
    min_counter: u64,
    requires_project: bool,
    /// The fingerprints of the keys whose statements it claims to hold.
    unverified_signers: Vec<String>,
    /// Version 1 needs no signature, and has none of these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    quorums: Vec<QuorumFacts>,
    keys: Vec<ListedKeyFacts>,
}

/// Who has signed a trust file, among the keys of one version.
#[derive(Serialize)]
struct QuorumFacts {
    keys_of_version: u64,
    signed_by: Vec<String>,
    still_needed: usize,
    could_sign: Vec<String>,
}

#[derive(Serialize)]
struct ListedKeyFacts {
    owner: String,
    scheme: &'static str,
    fingerprint: String,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_counter: Option<u64>,
    purposes: Vec<String>,
}

impl TrustFacts {
    pub(crate) fn new(file: &TrustFile) -> Self {
        let statements = file.signatures().into_iter().flat_map(|it| it.file().statements());
        let quorums =
            file.quorums().into_iter().flatten().zip([file.version() - 1, file.version()]);
        let of_quorum = |(Quorum { signed, needed, could_sign, .. }, keys_of_version)| {
            QuorumFacts { keys_of_version, signed_by: signed, still_needed: needed, could_sign }
        };
        Self {
            kind: "trust file",
            project: file.project().to_owned(),
            version: file.version(),
            threshold: file.threshold().get(),
            expires: file.expires(),
            max_age: file.max_age(),
            min_counter: file.min_counter(),
            requires_project: file.requires_project(),
            quorums: quorums.map(of_quorum).collect(),
            keys: file.keys().iter().map(ListedKeyFacts::new).collect(),
            unverified_signers: statements.map(|it| it.signer().to_string()).collect(),
        }
    }
}

impl ListedKeyFacts {
    fn new(listed: &ListedKey) -> Self {
        Self {
            owner: listed.owner().to_owned(),
            scheme: listed.public_key().scheme().name(),
            fingerprint: listed.public_key().fingerprint().to_string(),
            status: listed.status().name(),
            last_counter: if let KeyStatus::Retired(last) = listed.status() {
                Some(last)
            } else {
                None
            },
            purposes: listed.purposes().map(str::to_owned).collect(),
        }
    }
}
