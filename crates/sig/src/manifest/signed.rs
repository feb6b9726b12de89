//! A manifest file: the list, and below it an armoured signature file.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use once_cell::race::OnceBox;
use petrel_core::{Content, FileKind};
use zeroize::Zeroizing;

use super::download::FileIndex;
use super::{Manifest, text};
use crate::error::Error;
use crate::formats::text::{LineNumbers, Tidied, check_line_breaks, tidy_lines};
use crate::formats::{Heading, MANIFEST_HEADING, MAX_MANIFEST_BYTES, Malformed, armour};
use crate::signatures::Signatures;

/// A list and the statements about it. Nothing in it has been verified.
#[derive(Clone, Debug)]
pub struct SignedManifest {
    list: Arc<Vec<u8>>,
    numbers: LineNumbers,
    signatures: Signatures,
    /// What the checks of several downloads share.
    content: OnceBox<Content>,
    files: OnceBox<FileIndex>,
}

impl SignedManifest {
    const NAME: &str = "manifest";

    /// `None` if its text would be too long to read. Twice the binary length is a generous bound on
    /// that of the armour.
    fn of_parts(list: Arc<Vec<u8>>, numbers: LineNumbers, signatures: Signatures) -> Option<Self> {
        let fits = (list.len() + 2 * signatures.as_binary().len()) as u64 <= MAX_MANIFEST_BYTES;
        let (content, files) = Default::default();
        fits.then_some(Self { list, numbers, signatures, content, files })
    }

    /// Joins a list to the statements about its [`content`](Manifest::content), unless that is too
    /// large.
    #[cfg(feature = "std")]
    pub(crate) fn new(manifest: &Manifest, signatures: Signatures) -> Option<Self> {
        Self::of_parts(Arc::clone(&manifest.text), LineNumbers::default(), signatures)
    }

    /// Parses a manifest file, in UTF-8 or in UTF-16 with a byte order mark. It accepts any line
    /// endings, and ignores empty lines and blanks around a line.
    ///
    /// # Errors
    /// If it is no manifest, or its signature file is damaged.
    pub fn parse(file: &[u8]) -> Result<Self, Error> {
        Self::parse_owned(file.to_vec().into())
    }

    /// Reads a manifest file.
    ///
    /// # Errors
    /// If it cannot be read, or as [`parse`](Self::parse).
    #[cfg(feature = "std")]
    pub fn open(
        input: impl Into<crate::files::Input>,
        observer: &dyn crate::Observer,
    ) -> Result<Self, Error> {
        let input = input.into();
        Self::parse_owned(input.read(MAX_MANIFEST_BYTES, observer)?)
            .map_err(|error| error.at(input.path()))
    }

    /// As [`parse`](Self::parse), but in the file's own buffer, since the list may be a gigabyte
    /// long.
    pub(crate) fn parse_owned(file: Zeroizing<Vec<u8>>) -> Result<Self, Error> {
        Self::decode(file).map_err(|why| why.expecting(Self::NAME))
    }

    fn decode(mut file: Zeroizing<Vec<u8>>) -> Result<Self, Malformed> {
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
        Self::of_parts(file.into(), numbers, Signatures::from_binary(&signatures)?)
            .ok_or(Malformed::BadField("a manifest may have at most 1 GiB"))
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
    #[cfg(feature = "std")]
    pub(crate) fn lists(&self, list: &Manifest) -> bool {
        self.list == list.text
    }

    /// The list, hashed as its statements are.
    pub(crate) fn content(&self) -> &Content {
        self.content.get_or_init(|| {
            let digests =
                self.signatures.file().statements().filter_map(|it| it.digest_algorithm());
            Box::new(Content::of(&self.list, &digests.collect::<Vec<_>>()))
        })
    }

    pub(super) fn files(&self) -> Result<&FileIndex, Error> {
        self.files.get_or_try_init(|| self.unverified_list().map(FileIndex::of).map(Box::new))
    }

    /// Parses the list without verifying any signature. A co-signer checks it against the
    /// directory.
    ///
    /// # Errors
    /// If it is malformed, or a path in it would leave the directory.
    #[doc(hidden)]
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
            let (list, signatures) = (std::vec![0; length], Signatures::from_binary(signatures));
            let signed =
                SignedManifest::of_parts(list.into(), Default::default(), signatures.unwrap());
            assert_eq!(signed.is_some(), fits);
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
