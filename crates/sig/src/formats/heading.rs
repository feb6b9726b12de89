//! Knows by their first bytes the files that are not one container, armoured or bare.

use petrel_core::device::KeyHeader;
use zeroize::Zeroizing;

use super::{armour, text};

pub(crate) const MANIFEST_HEADING: &str = "petrel-manifest ";
pub(crate) const TRUST_HEADING: &str = "petrel-trust ";

/// What a file says that it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Heading {
    Manifest,
    TrustFile,
    FlashKey,
}

impl Heading {
    /// How much of a file's start is enough to find its heading.
    pub(crate) const BYTES: usize = 512;

    /// The heading of `file`. That of a text may follow a byte order mark and white space, in UTF-8
    /// or UTF-16.
    pub(crate) fn of(file: &[u8]) -> Option<Self> {
        let mut start = Zeroizing::new(file[..file.len().min(Self::BYTES)].to_vec());
        text::decode(&mut start);
        let texts = [&start[..], file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file)];
        let has = |heading: &str| {
            texts.iter().any(|text| text.trim_ascii_start().starts_with(heading.as_bytes()))
        };
        if has(MANIFEST_HEADING) {
            Some(Self::Manifest)
        } else if has(TRUST_HEADING) {
            Some(Self::TrustFile)
        } else {
            file.starts_with(&KeyHeader::MAGIC).then_some(Self::FlashKey)
        }
    }
}

/// The name of the kind of file that has this `start`, of 512 bytes or all that it has. A file
/// that only quotes a key, as an installer may, has none. Nothing is checked.
pub fn announced_kind(start: &[u8]) -> Option<&'static str> {
    match Heading::of(start) {
        Some(Heading::Manifest) => Some("manifest"),
        Some(Heading::TrustFile) => Some("trust file"),
        Some(Heading::FlashKey) => Some("flash key"),
        None => armour::opening_kind(start).map(|kind| kind.name()),
    }
}
