//! A manifest file: the list, and below it an armoured signature file.

use std::sync::Arc;
use std::vec::Vec;

use petrel_core::FileKind;
use zeroize::Zeroizing;

use super::{Manifest, text};
use crate::error::{Cause, Error};
use crate::files::Input;
use crate::formats::text::{LineNumbers, Tidied, check_line_breaks, tidy_lines};
use crate::formats::{Heading, MANIFEST_HEADING, MAX_MANIFEST_BYTES, Malformed, armour};
use crate::observer::Observer;
use crate::signatures::Signatures;

/// A list and the statements about it. Nothing in it has been verified.
#[derive(Clone, Debug)]
pub struct SignedManifest {
    list: Arc<Vec<u8>>,
    numbers: LineNumbers,
    signatures: Signatures,
}

impl SignedManifest {
    const NAME: &str = "manifest";

    /// Joins a list to the statements about its [`content`](Manifest::content).
    pub(crate) fn new(manifest: &Manifest, signatures: Signatures) -> Result<Self, Cause> {
        let signed =
            Self { list: Arc::clone(&manifest.text), numbers: LineNumbers::default(), signatures };
        if signed.fits() { Ok(signed) } else { Err(Cause::TooLarge) }
    }

    /// Whether its text is short enough to be read. Twice the binary length is a generous bound on
    /// that of the armour.
    fn fits(&self) -> bool {
        (self.list.len() + 2 * self.signatures.as_binary().len()) as u64 <= MAX_MANIFEST_BYTES
    }

    /// Parses a manifest file, in UTF-8 or in UTF-16 with a byte order mark. It accepts any line
    /// endings, and ignores empty lines and blanks around a line.
    ///
    /// # Errors
    /// If it is no manifest, or its signature file is damaged.
    pub fn parse(file: &[u8]) -> Result<Self, Error> {
        Self::parse_owned(file.to_vec().into()).map_err(|why| why.expecting(Self::NAME))
    }

    /// Reads a manifest file.
    ///
    /// # Errors
    /// If it cannot be read, or as [`parse`](Self::parse).
    pub fn open(input: impl Into<Input>, observer: &dyn Observer) -> Result<Self, Error> {
        let input = input.into();
        let parsed = Self::parse_owned(input.read(MAX_MANIFEST_BYTES, observer)?);
        parsed.map_err(|error| error.expecting(Self::NAME).at(input.path()))
    }

    /// As [`parse`](Self::parse), but in the file's own buffer, since the list may be a gigabyte
    /// long.
    fn parse_owned(mut file: Zeroizing<Vec<u8>>) -> Result<Self, Malformed> {
        if Heading::of(&file) != Some(Heading::Manifest) {
            return Err(not_a_manifest(&file));
        }
        crate::formats::text::decode(&mut file);
        let mut file = core::mem::take(&mut *file);
        check_line_breaks(&file)?;
        let Tidied { length: list_end, armour_start: start, numbers } =
            tidy_lines(&mut file).ok_or(Malformed::Damaged("no signature follows its list"))?;
        // If no version followed `petrel-manifest`, trimming has removed the heading's last blank.
        if Heading::of(&file[..list_end]) != Some(Heading::Manifest) {
            return Err(Malformed::Unsupported("manifest version"));
        }
        // `armour::decode` ignores text around the armour, but a person would take such unsigned
        // text for part of the list.
        let visible = file[start..].iter().filter(|byte| !byte.is_ascii_whitespace());
        if !visible.take(armour::BEGIN.len()).eq(armour::BEGIN) {
            return Err(Malformed::Damaged("text lies between its list and its signature"));
        }
        let signatures = armour::decode(&file[start..])?;
        if !armour::stands_alone(&file[start..]) {
            return Err(Malformed::Damaged("text follows its END line"));
        }
        file.truncate(list_end);
        let signed =
            Self { list: file.into(), numbers, signatures: Signatures::from_binary(&signatures)? };
        if signed.fits() {
            Ok(signed)
        } else {
            Err(Malformed::BadField("a manifest may have at most 1 GiB"))
        }
    }

    /// The stored form, which [`parse`](Self::parse) reads.
    pub fn to_text(&self) -> Vec<u8> {
        [
            &self.list[..],
            armour::encode_as(FileKind::Signature, self.signatures.as_binary()).as_bytes(),
        ]
        .concat()
    }

    /// The statements.
    pub fn signatures(&self) -> &Signatures {
        &self.signatures
    }

    /// Whether this holds `list`.
    pub(crate) fn lists(&self, list: &Manifest) -> bool {
        self.list == list.text
    }

    pub(crate) fn list_text(&self) -> &[u8] {
        &self.list
    }

    /// Parses the list without verifying any signature. A co-signer checks it against the
    /// directory.
    ///
    /// # Errors
    /// If it is malformed, or a path in it would leave the directory.
    pub fn unverified_list(&self) -> Result<Manifest, Error> {
        text::parse(&self.list, &self.numbers).map_err(|why| why.expecting(Self::NAME))
    }
}

/// Says what a file without a manifest's heading is.
fn not_a_manifest(file: &[u8]) -> Malformed {
    if memchr::memmem::find(file, MANIFEST_HEADING.as_bytes()).is_some() {
        return Malformed::Damaged("text that was not signed lies above its list");
    }
    armour::decode(file)
        .err()
        .unwrap_or(Malformed::Foreign("a Petrel key or signature without a list"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Digest;

    #[test]
    fn no_file_is_written_that_is_too_large_to_read() {
        let signatures = include_bytes!("../../tests/frozen/v1/cosigned.bin");
        let room = MAX_MANIFEST_BYTES as usize - 2 * signatures.len();
        for (length, fits) in [(room, true), (room + 1, false)] {
            // These zeros are never touched, so they take no memory.
            let signed = SignedManifest {
                list: std::vec![0; length].into(),
                numbers: LineNumbers::default(),
                signatures: Signatures::from_binary(signatures).unwrap(),
            };
            assert_eq!(signed.fits(), fits);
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
