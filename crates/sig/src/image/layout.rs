//! MCUboot images, which hold a signature file as their last protected TLV (type, length, value).
//!
//! An image is a header, a body, an optional area of protected TLVs, and an area of plain
//! (unprotected) TLVs. See "MCUboot image" in docs/spec/formats.md. The magic numbers, offsets,
//! flags and TLV types below are those of MCUboot's `bootutil/image.h`.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;
use core::ops::Range;

use sha2::{Digest as _, Sha256, Sha384, Sha512};

use super::ImageError::{self, Malformed};
use super::padding;

pub(crate) const MAGIC: [u8; 4] = 0x96f3_b83d_u32.to_le_bytes();
const HEADER_BYTES: usize = 32;
const HEADER_SIZE_AT: usize = 8;
const PROTECTED_SIZE_AT: usize = 10;
const BODY_SIZE_AT: usize = 12;
const FLAGS_AT: usize = 16;
/// The header's flags for AES-128 and AES-256.
const ENCRYPTED: u32 = 0x4 | 0x8;
const NON_BOOTABLE: u32 = 0x10;
/// The header's flags for LZMA1, LZMA2 and the Arm Thumb filter.
const COMPRESSED: u32 = 0x200 | 0x400 | 0x800;

/// The header of an area is a magic number and the area's whole length. That of a TLV is its type
/// and the length of its value. Each field has 2 bytes.
const TLV_HEADER_BYTES: usize = 4;
const PROTECTED_MAGIC: u16 = 0x6908;
const PLAIN_MAGIC: u16 = 0x6907;

/// The TLV types of a classic key's hash, and of the key itself.
const CLASSIC_KEYS: Range<u16> = 0x01..0x03;
const SHA256: u16 = 0x10;
const SHA384: u16 = 0x11;
const HASHES: Range<u16> = SHA256..0x13;
/// The TLV types of RSA, ECDSA and Ed25519 signatures.
const CLASSIC_SIGNATURES: Range<u16> = 0x20..0x26;
const ENCRYPTION_KEYS: Range<u16> = 0x30..0x35;
/// The only types that MCUboot allows among the plain TLVs.
const PLAIN_TYPES: [Range<u16>; 4] = [CLASSIC_KEYS, HASHES, CLASSIC_SIGNATURES, ENCRYPTION_KEYS];
const SECURITY_COUNTER: u16 = 0x50;
/// Petrel's own type, from the range that MCUboot leaves to vendors.
const PETREL_SIGNATURE: u16 = 0x50a0;

const CUT_SHORT: ImageError = Malformed("it is shorter than its sizes say");

#[derive(Clone)]
struct Tlv {
    kind: u16,
    value: Range<usize>,
}

/// A well-formed image that is bootable, and neither encrypted nor compressed. Nothing in it has
/// been verified.
pub(crate) struct Image<'a> {
    bytes: &'a [u8],
    /// The two TLV areas, each with its header. `protected` is empty if the image has no such area.
    protected: Range<usize>,
    plain: Range<usize>,
    /// The TLV with MCUboot's own hash of the header, the body and the protected area.
    hash: Tlv,
    /// The value of Petrel's TLV.
    signature: Option<Range<usize>>,
    pub(crate) security_counter: Option<u32>,
    pub(crate) has_classic_signature: bool,
}

impl<'a> Image<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, ImageError> {
        if !bytes.starts_with(&MAGIC) {
            return Err(ImageError::Foreign(match toolchain_format(bytes) {
                Some(format) => format,
                None if bytes.iter().take(4).eq(MAGIC.iter().rev()) => "a big-endian one",
                None => "a file without MCUboot's header",
            }));
        }
        match u32::from_le_bytes(field(bytes, FLAGS_AT)?) {
            flags if flags & ENCRYPTED != 0 => return Err(ImageError::Encrypted),
            flags if flags & COMPRESSED != 0 => return Err(ImageError::Compressed),
            flags if flags & NON_BOOTABLE != 0 => return Err(ImageError::NotBootable),
            _ => {}
        }
        let header_bytes = size(bytes, HEADER_SIZE_AT)?;
        if header_bytes < HEADER_BYTES {
            return Err(Malformed("its header size is under 32"));
        }
        let body_bytes = u32::from_le_bytes(field(bytes, BODY_SIZE_AT)?) as usize;
        let body_end = header_bytes.saturating_add(body_bytes);
        let protected_bytes = size(bytes, PROTECTED_SIZE_AT)?;
        let (protected, protected_tlvs) = match protected_bytes {
            0 => (body_end..body_end, Vec::new()),
            _ => area(bytes, body_end, PROTECTED_MAGIC)?,
        };
        if protected.len() != protected_bytes {
            return Err(Malformed("its header and its protected TLVs disagree on their size"));
        }
        let (plain, plain_tlvs) = area(bytes, protected.end, PLAIN_MAGIC)?;

        let all = [&protected_tlvs[..], &plain_tlvs].concat();
        let hash = find_unique(&all, |kind| HASHES.contains(&kind))?;
        let hash = hash.filter(|tlv| tlv.value.start > plain.start);
        let hash = hash.ok_or(Malformed("it has no hash"))?;
        let signature = find_unique(&all, |kind| kind == PETREL_SIGNATURE)?.map(|tlv| tlv.value);
        if signature.as_ref().is_some_and(|value| value.end != protected.end) {
            return Err(Malformed("the TLV 0x50a0 is not the last protected one"));
        }
        let is_allowed = |tlv: &&Tlv| PLAIN_TYPES.iter().any(|types| types.contains(&tlv.kind));
        if let Some(tlv) = plain_tlvs.iter().find(|tlv| !is_allowed(tlv)) {
            return Err(ImageError::UnsignedTlv(tlv.kind));
        }
        let counter = find_unique(&protected_tlvs, |kind| kind == SECURITY_COUNTER)?;
        let counter = counter.map(|tlv| bytes[tlv.value].try_into()).transpose();
        let counter = counter.map_err(|_| Malformed("its security counter is not 4 bytes long"))?;
        Ok(Self {
            bytes,
            protected,
            plain,
            hash,
            signature,
            security_counter: counter.map(u32::from_le_bytes),
            has_classic_signature: all.iter().any(|tlv| CLASSIC_SIGNATURES.contains(&tlv.kind)),
        })
    }

    /// The bytes that are signed, and the signature file that follows them. A TLV of zeros is a
    /// placeholder, and counts as no signature.
    pub(crate) fn signature(&self) -> Option<(&'a [u8], &'a [u8])> {
        let value = self.signature.clone()?;
        let (signed, signature) = self.bytes[..value.end].split_at(value.start);
        signature.iter().any(|&byte| byte != 0).then_some((signed, signature))
    }

    /// Whether the image matches the hash in its own hash TLV.
    pub(crate) fn is_intact(&self) -> bool {
        self.hash_of(&self.bytes[..self.protected.end]) == self.bytes[self.hash.value.clone()]
    }

    fn hash_of(&self, covered: &[u8]) -> Vec<u8> {
        match self.hash.kind {
            SHA256 => Sha256::digest(covered).to_vec(),
            SHA384 => Sha384::digest(covered).to_vec(),
            _ => Sha512::digest(covered).to_vec(),
        }
    }

    /// Checks that nothing but padding and a trailer follows the image.
    pub(crate) fn check_end(&self) -> Result<(), ImageError> {
        padding::check(&self.bytes[self.plain.end..])
    }

    /// Plans a signature TLV of `length` bytes, in place of any earlier one. With `keeps_size`, a
    /// padded image must have room for it.
    pub(crate) fn plan_signature(
        &self,
        length: usize,
        keeps_size: bool,
    ) -> Result<Insertion, ImageError> {
        let earlier = self.signature.as_ref().map(|value| value.start - TLV_HEADER_BYTES);
        let replaced = earlier.unwrap_or(self.protected.end)..self.protected.end;
        let mut new = Vec::new();
        if self.protected.is_empty() {
            new.extend([PROTECTED_MAGIC, 0].map(u16::to_le_bytes).as_flattened());
        }
        new.extend([PETREL_SIGNATURE, length as u16].map(u16::to_le_bytes).as_flattened());
        new.resize(new.len() + length, 0);
        let total = u16::try_from(replaced.start - self.protected.start + new.len());
        let total = total.map_err(|_| ImageError::ProtectedAreaFull)?;
        let padding = self.plain.end..self.bytes.len();
        if keeps_size {
            padding::check_room(
                &self.bytes[padding.clone()],
                new.len().saturating_sub(replaced.len()),
            )?;
        }
        let padding = if keeps_size { padding } else { padding.start..padding.start };
        Ok(Insertion { replaced, new, area_start: self.protected.start, total, padding })
    }

    /// Where MCUboot's own hash lies, and what it must be. The image must have been
    /// [intact](Self::is_intact), so that its hash TLV has the right length.
    pub(crate) fn due_hash(&self) -> (Range<usize>, Vec<u8>) {
        (self.hash.value.clone(), self.hash_of(&self.bytes[..self.protected.end]))
    }
}

/// The edit that gives an image a signature TLV of zeros. It is made in the image's own buffer,
/// which may hold 256 MiB.
pub(crate) struct Insertion {
    replaced: Range<usize>,
    new: Vec<u8>,
    area_start: usize,
    /// The protected area's new size.
    total: u16,
    /// What is kept of the bytes after the image.
    padding: Range<usize>,
}

impl Insertion {
    /// Edits the image that this was planned for, and returns the range of the TLV's value. The
    /// bytes before that equal what imgtool writes when it is given such a TLV.
    pub(crate) fn apply(
        self,
        bytes: &mut Vec<u8>,
        length: usize,
    ) -> Result<Range<usize>, TryReserveError> {
        let Self { replaced, new, area_start, total, padding } = self;
        let end = replaced.start + new.len();
        bytes.truncate(padding.end);
        bytes.try_reserve_exact(new.len().max(replaced.len()))?;
        // The padding gives or takes the difference, so that a trailer stays at the slot's end.
        if let Some(&erased) = bytes.get(padding.start) {
            let taken = padding.start..padding.start + new.len().saturating_sub(replaced.len());
            bytes.splice(
                taken,
                core::iter::repeat_n(erased, replaced.len().saturating_sub(new.len())),
            );
        }
        bytes.splice(replaced, new);
        // The protected area's size is stored twice: in the image's header and in the area's.
        for at in [PROTECTED_SIZE_AT, area_start + 2] {
            bytes[at..at + 2].copy_from_slice(&total.to_le_bytes());
        }
        Ok(end - length..end)
    }
}

/// Recognises Intel HEX and ELF by the `start` of a file. Such a file describes a device's bytes
/// but is not those bytes, so a signature on it would not verify there.
pub(crate) fn toolchain_format(start: &[u8]) -> Option<&'static str> {
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
    // The shortest record has a count, an address, a type and a checksum.
    let record = text.strip_prefix(b":").and_then(<[u8]>::first_chunk::<10>);
    if record.is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)) {
        Some("Intel HEX")
    } else {
        start.starts_with(b"\x7fELF").then_some("an ELF file")
    }
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> Result<[u8; N], ImageError> {
    bytes.get(at..).and_then(<[u8]>::first_chunk).copied().ok_or(CUT_SHORT)
}

fn size(bytes: &[u8], at: usize) -> Result<usize, ImageError> {
    Ok(u16::from_le_bytes(field(bytes, at)?).into())
}

/// Parses the TLV area at `start`, and returns its range and its TLVs. They must fill it exactly.
fn area(bytes: &[u8], start: usize, magic: u16) -> Result<(Range<usize>, Vec<Tlv>), ImageError> {
    if field(bytes, start)? != magic.to_le_bytes() {
        return Err(Malformed("its TLVs are not where its header says"));
    }
    let end = start + size(bytes, start + 2)?;
    if end > bytes.len() {
        return Err(CUT_SHORT);
    }
    let (mut tlvs, mut at) = (Vec::new(), start + TLV_HEADER_BYTES);
    while at + TLV_HEADER_BYTES <= end {
        let value = at + TLV_HEADER_BYTES..at + TLV_HEADER_BYTES + size(bytes, at + 2)?;
        let kind = u16::from_le_bytes(field(bytes, at)?);
        at = value.end;
        tlvs.push(Tlv { kind, value });
    }
    if at == end {
        Ok((start..end, tlvs))
    } else {
        Err(Malformed("its TLVs do not fill their area"))
    }
}

/// The one TLV of a wanted type, if there is any. A second one is an error.
fn find_unique(tlvs: &[Tlv], is_wanted: impl Fn(u16) -> bool) -> Result<Option<Tlv>, ImageError> {
    let mut wanted = tlvs.iter().filter(|tlv| is_wanted(tlv.kind));
    match (wanted.next(), wanted.next()) {
        (first, None) => Ok(first.cloned()),
        _ => Err(Malformed("its hash, its security counter or the TLV 0x50a0 is repeated")),
    }
}
