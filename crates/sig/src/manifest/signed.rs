//! A manifest file: the list, and below it an armoured signature file.

use std::sync::Arc;
use std::vec::Vec;

use zeroize::Zeroizing;

use super::{Manifest, text};
use crate::error::Error;
use crate::observer::Observer;
use crate::store::Input;
use crate::verify::{Policy, Rejection, TrustedKey, Verified};
use crate::wire::text::{
    LineNumbers, MANIFEST_HEADING, MAX_MANIFEST_BYTES, Tidied, check_line_breaks,
    starts_as_manifest, tidy_lines,
};
use crate::wire::{
    Content, Digest, FileKind, FormatError, SignatureFile, Signatures, Subject, armour,
};

/// A list and the statements about it. Nothing in it has been verified.
#[derive(Clone, Debug)]
pub struct SignedManifest {
    list: Arc<Vec<u8>>,
    numbers: LineNumbers,
    /// A well-formed signature file.
    signatures: Vec<u8>,
}

impl SignedManifest {
    /// The largest manifest file that is read or written.
    pub const LARGEST_FILE: u64 = MAX_MANIFEST_BYTES;

    pub(crate) const NAME: &str = "manifest";

    /// Joins a list to a binary signature file about its [`content`](Manifest::content).
    ///
    /// # Errors
    /// If `signatures` is malformed, or the file would be too large.
    pub fn new(manifest: &Manifest, signatures: &[u8]) -> Result<Self, FormatError> {
        Self {
            list: Arc::clone(&manifest.text),
            numbers: LineNumbers::default(),
            signatures: Vec::new(),
        }
        .with_signatures(signatures)
    }

    fn with_signatures(self, signatures: &[u8]) -> Result<Self, FormatError> {
        SignatureFile::parse(signatures)?;
        // Twice the binary length is a generous bound on that of the armour.
        if (self.list.len() + 2 * signatures.len()) as u64 > Self::LARGEST_FILE {
            return Err(FormatError::BadField("a manifest may have at most 1 GiB"));
        }
        Ok(Self { signatures: signatures.to_vec(), ..self })
    }

    /// Whether `file` starts as a manifest does.
    pub fn is_one(file: &[u8]) -> bool {
        starts_as_manifest(file)
    }

    /// Parses a manifest file, in UTF-8 or in UTF-16 with a byte order mark. It accepts any line
    /// endings, and ignores empty lines and blanks around a line.
    ///
    /// # Errors
    /// If it is no manifest, or its signature file is damaged.
    pub fn parse(file: &[u8]) -> Result<Self, FormatError> {
        Self::parse_owned(file.to_vec().into())
    }

    /// Reads a manifest file.
    ///
    /// # Errors
    /// If it cannot be read, or as [`parse`](Self::parse).
    pub fn open(input: impl Into<Input>, observer: &dyn Observer) -> Result<Self, Error> {
        let input = input.into();
        let parsed = Self::parse_owned(input.read(Self::LARGEST_FILE, observer)?);
        parsed.map_err(|error| Error::Expected(Self::NAME, error).at(input.path()))
    }

    /// As [`parse`](Self::parse), but in the file's own buffer, since the list may be a gigabyte
    /// long.
    fn parse_owned(mut file: Zeroizing<Vec<u8>>) -> Result<Self, FormatError> {
        if !Self::is_one(&file) {
            return Err(not_a_manifest(&file));
        }
        crate::wire::text::decode(&mut file);
        let mut file = core::mem::take(&mut *file);
        check_line_breaks(&file)?;
        let Tidied { length: list_end, armour_start: start, numbers } =
            tidy_lines(&mut file).ok_or(FormatError::Damaged("no signature follows its list"))?;
        // If no version followed `petrel-manifest`, trimming has removed the heading's last blank.
        if !Self::is_one(&file[..list_end]) {
            return Err(FormatError::Unsupported("manifest version"));
        }
        // `armour::decode` ignores text around the armour, but a person would take such unsigned
        // text for part of the list.
        let visible = file[start..].iter().filter(|byte| !byte.is_ascii_whitespace());
        if !visible.take(armour::BEGIN.len()).eq(armour::BEGIN) {
            return Err(FormatError::Damaged("text lies between its list and its signature"));
        }
        let signatures = armour::decode(&file[start..])?;
        if !armour::stands_alone(&file[start..]) {
            return Err(FormatError::Damaged("text follows its END line"));
        }
        file.truncate(list_end);
        Self { list: file.into(), numbers, signatures: Vec::new() }.with_signatures(&signatures)
    }

    /// The stored form, which [`parse`](Self::parse) reads.
    pub fn to_text(&self) -> Vec<u8> {
        [&self.list[..], armour::encode_as(FileKind::Signature, &self.signatures).as_bytes()]
            .concat()
    }

    /// The statements.
    pub fn signatures(&self) -> SignatureFile<'_> {
        SignatureFile::parse(&self.signatures).expect("it was checked when it was stored")
    }

    /// Whether this holds `list`.
    pub(crate) fn lists(&self, list: &Manifest) -> bool {
        self.list == list.text
    }

    pub(crate) fn list_text(&self) -> &[u8] {
        &self.list
    }

    /// The statements, as a file of their own.
    pub(crate) fn to_signatures(&self) -> Signatures {
        Signatures { binary: self.signatures.clone(), is_armoured: true }
    }

    /// The list's text as content, for a co-signer.
    pub fn content(&self) -> Content {
        Content::of(&self.list, Digest::ALL)
    }

    /// Parses the list without verifying any signature. A co-signer checks it against the
    /// directory.
    ///
    /// # Errors
    /// If it is malformed, or a path in it would leave the directory.
    pub fn unverified_list(&self) -> Result<Manifest, FormatError> {
        text::parse(&self.list, &self.numbers)
    }

    /// Verifies the statements under `policy`, and only then parses the list. The caller must still
    /// compare the list with the directory, by [`Manifest::differences`].
    ///
    /// # Errors
    /// The outer error is the policy's rejection. The inner error means that the signed list is
    /// malformed, as for [`unverified_list`](Self::unverified_list).
    pub fn verify(
        &self,
        policy: Policy<'_>,
        keys: &[impl TrustedKey],
    ) -> Result<Result<(Manifest, Verified<'_>), FormatError>, Rejection> {
        let pending = policy.subject(Subject::Directory).check(self.signatures(), keys)?;
        let mut hasher = pending.hasher();
        hasher.update(&self.list);
        let verified = pending.finish(&hasher.finish())?;
        Ok(self.unverified_list().map(|manifest| (manifest, verified)))
    }
}

/// Says what a file without a manifest's heading is.
fn not_a_manifest(file: &[u8]) -> FormatError {
    if memchr::memmem::find(file, MANIFEST_HEADING.as_bytes()).is_some() {
        return FormatError::Damaged("text that was not signed lies above its list");
    }
    armour::decode(file)
        .err()
        .unwrap_or(FormatError::Foreign("a Petrel key or signature without a list"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_file_is_written_that_is_too_large_to_read() {
        let signatures = include_bytes!("../../tests/frozen/v1/cosigned.bin");
        let room = SignedManifest::LARGEST_FILE as usize - 2 * signatures.len();
        for (length, fits) in [(room, true), (room + 1, false)] {
            // These zeros are never touched, so they take no memory.
            let unsigned = SignedManifest {
                list: std::vec![0; length].into(),
                numbers: LineNumbers::default(),
                signatures: Vec::new(),
            };
            assert_eq!(unsigned.with_signatures(signatures).is_ok(), fits);
        }
    }

    #[test]
    fn a_file_holds_its_own_list_and_no_other() {
        let stored = include_bytes!("../../tests/frozen/v1/directory.manifest");
        let file = SignedManifest::parse(stored).unwrap();
        assert!(file.lists(&file.unverified_list().unwrap()));
        assert!(
            !file.lists(
                &text::parse(&text::heading(Digest::Blake3, false).into(), &LineNumbers::default())
                    .unwrap()
            )
        );
    }
}
