//! The length and the digests of a file, which are all that a statement says of its bytes.

use core::fmt;

use petrel_base::sha::{Digest as _, Sha256, Sha512};

/// An algorithm for a file's digest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Digest {
    /// The fastest, and the default for 128-bit schemes.
    Blake3,
    /// The default for stronger schemes.
    Sha512,
    /// For devices that have this engine.
    Sha256,
}

impl Digest {
    /// Every algorithm.
    pub const ALL: &'static [Self] = &[Self::Blake3, Self::Sha512, Self::Sha256];

    /// `blake3`, `sha512` or `sha256`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Blake3 => "blake3",
            Self::Sha512 => "sha512",
            Self::Sha256 => "sha256",
        }
    }

    /// The length of a digest.
    pub const fn output_bytes(self) -> usize {
        if matches!(self, Self::Sha512) { 64 } else { 32 }
    }

    /// The algorithm's number in a statement.
    #[doc(hidden)]
    pub const fn byte(self) -> u8 {
        match self {
            Self::Blake3 => 1,
            Self::Sha512 => 2,
            Self::Sha256 => 3,
        }
    }

    #[doc(hidden)]
    pub fn from_byte(byte: u8) -> Option<Self> {
        Self::ALL.iter().copied().find(|algorithm| algorithm.byte() == byte)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A file's length, and its digest under each algorithm asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Content {
    length: u64,
    blake3: Option<[u8; 32]>,
    sha512: Option<[u8; 64]>,
    sha256: Option<[u8; 32]>,
}

impl Content {
    /// Hashes `bytes`. A [`Hasher`] takes them in pieces.
    pub fn of(bytes: &[u8], algorithms: &[Digest]) -> Self {
        // Setting up a `Hasher`, which is over 2 kB, would cost as much as hashing a small file.
        let wanted = |algorithm| algorithms.contains(&algorithm);
        Self {
            length: bytes.len() as u64,
            blake3: wanted(Digest::Blake3).then(|| blake3::hash(bytes).into()),
            sha512: wanted(Digest::Sha512).then(|| Sha512::digest(bytes).into()),
            sha256: wanted(Digest::Sha256).then(|| Sha256::digest(bytes).into()),
        }
    }

    /// Wraps a digest that was computed elsewhere, such as in a device's hash engine, of a file of
    /// `length` bytes. Returns `None` if the digest does not have the algorithm's size.
    pub fn from_digest(algorithm: Digest, digest: &[u8], length: u64) -> Option<Self> {
        let mut content = Self { length, ..Self::default() };
        match algorithm {
            Digest::Blake3 => content.blake3 = Some(digest.try_into().ok()?),
            Digest::Sha512 => content.sha512 = Some(digest.try_into().ok()?),
            Digest::Sha256 => content.sha256 = Some(digest.try_into().ok()?),
        }
        Some(content)
    }

    /// This content with only its digest under `algorithm`, so that a key which signs it uses that
    /// one.
    #[must_use]
    pub fn only(&self, algorithm: Digest) -> Self {
        let alone = self
            .digest(algorithm)
            .and_then(|digest| Self::from_digest(algorithm, digest, self.length));
        alone.unwrap_or(Self { length: self.length, ..Self::default() })
    }

    /// The length in bytes.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// The digest under `algorithm`, if it was asked for.
    pub fn digest(&self, algorithm: Digest) -> Option<&[u8]> {
        Some(match algorithm {
            Digest::Blake3 => self.blake3.as_ref()?,
            Digest::Sha512 => self.sha512.as_ref()?,
            Digest::Sha256 => self.sha256.as_ref()?,
        })
    }
}

/// Makes a [`Content`] from pieces, under several algorithms in one pass.
#[derive(Clone, Debug)]
pub struct Hasher {
    length: u64,
    blake3: Option<blake3::Hasher>,
    sha512: Option<Sha512>,
    sha256: Option<Sha256>,
}

impl Hasher {
    /// A hasher for these `algorithms`, which has had no input yet.
    pub fn new(algorithms: &[Digest]) -> Self {
        Self::of_those(|algorithm| algorithms.contains(&algorithm))
    }

    pub(crate) fn of_those(wanted: impl Fn(Digest) -> bool) -> Self {
        Self {
            length: 0,
            blake3: wanted(Digest::Blake3).then(blake3::Hasher::new),
            sha512: wanted(Digest::Sha512).then(Sha512::new),
            sha256: wanted(Digest::Sha256).then(Sha256::new),
        }
    }

    /// The algorithm of this hasher, if it has exactly one.
    #[doc(hidden)]
    pub fn sole_algorithm(&self) -> Option<Digest> {
        match (&self.blake3, &self.sha512, &self.sha256) {
            (Some(_), None, None) => Some(Digest::Blake3),
            (None, Some(_), None) => Some(Digest::Sha512),
            (None, None, Some(_)) => Some(Digest::Sha256),
            _ => None,
        }
    }

    /// Whether this hasher has had no input yet, and computes only BLAKE3.
    #[doc(hidden)]
    pub fn is_fresh_blake3(&self) -> bool {
        self.length == 0 && self.sole_algorithm() == Some(Digest::Blake3)
    }

    /// A stand-in for a file that is not read because its `length` already rules out a match. Only
    /// the length is real: the digests are those of the input so far.
    #[doc(hidden)]
    pub fn finish_unread(self, length: u64) -> Content {
        Content { length, ..self.finish() }
    }

    /// Takes the next piece.
    pub fn update(&mut self, piece: &[u8]) {
        self.length += piece.len() as u64;
        if let Some(hasher) = &mut self.blake3 {
            hasher.update(piece);
        }
        if let Some(hasher) = &mut self.sha512 {
            hasher.update(piece);
        }
        if let Some(hasher) = &mut self.sha256 {
            hasher.update(piece);
        }
    }

    /// Ends the file.
    pub fn finish(self) -> Content {
        Content {
            length: self.length,
            blake3: self.blake3.as_ref().map(|hasher| hasher.finalize().into()),
            sha512: self.sha512.map(|hasher| hasher.finalize().into()),
            sha256: self.sha256.map(|hasher| hasher.finalize().into()),
        }
    }
}
