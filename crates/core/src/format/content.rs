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

    /// The algorithm's number in a statement, which is its place in [`ALL`](Self::ALL), from 1.
    #[doc(hidden)]
    pub const fn byte(self) -> u8 {
        self as u8 + 1
    }

    #[doc(hidden)]
    pub fn from_byte(byte: u8) -> Option<Self> {
        Self::ALL.get(usize::from(byte).wrapping_sub(1)).copied()
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A file's length, and its digest under each algorithm asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    length: u64,
    /// Whether each algorithm was asked for.
    has: [bool; Digest::ALL.len()],
    /// The digest under each algorithm, and then zeros.
    digests: [[u8; 64]; Digest::ALL.len()],
}

impl Default for Content {
    fn default() -> Self {
        Self::unhashed(0)
    }
}

impl Content {
    /// Hashes `bytes`. A [`Hasher`] takes them in pieces.
    pub fn of(bytes: &[u8], algorithms: &[Digest]) -> Self {
        // Setting up a `Hasher`, which is over 2 kB, would cost as much as hashing a small file.
        let mut content = Self::unhashed(bytes.len() as u64);
        for &algorithm in algorithms {
            match algorithm {
                Digest::Blake3 => content.set(algorithm, blake3::hash(bytes).as_bytes()),
                Digest::Sha512 => content.set(algorithm, &Sha512::digest(bytes)),
                Digest::Sha256 => content.set(algorithm, &Sha256::digest(bytes)),
            }
        }
        content
    }

    const fn unhashed(length: u64) -> Self {
        Self { length, has: [false; _], digests: [[0; _]; _] }
    }

    /// `digest` must have the algorithm's size.
    #[inline]
    fn set(&mut self, algorithm: Digest, digest: &[u8]) {
        self.has[algorithm as usize] = true;
        self.digests[algorithm as usize][..digest.len()].copy_from_slice(digest);
    }

    /// Wraps a digest that was computed elsewhere, such as in a device's hash engine, of a file of
    /// `length` bytes. Returns `None` if the digest does not have the algorithm's size.
    #[inline]
    pub fn from_digest(algorithm: Digest, digest: &[u8], length: u64) -> Option<Self> {
        (digest.len() == algorithm.output_bytes()).then(|| {
            let mut content = Self::unhashed(length);
            content.set(algorithm, digest);
            content
        })
    }

    /// This content with only its digest under `algorithm`, so that a key which signs it uses that
    /// one.
    #[must_use]
    pub fn only(&self, algorithm: Digest) -> Self {
        let alone = self
            .digest(algorithm)
            .and_then(|digest| Self::from_digest(algorithm, digest, self.length));
        alone.unwrap_or(Self::unhashed(self.length))
    }

    /// The length in bytes.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// The digest under `algorithm`, if it was asked for.
    pub fn digest(&self, algorithm: Digest) -> Option<&[u8]> {
        let digest = &self.digests[algorithm as usize][..algorithm.output_bytes()];
        self.has[algorithm as usize].then_some(digest)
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
        let mut content = Content::unhashed(self.length);
        if let Some(hasher) = &self.blake3 {
            content.set(Digest::Blake3, hasher.finalize().as_bytes());
        }
        if let Some(hasher) = self.sha512 {
            content.set(Digest::Sha512, &hasher.finalize());
        }
        if let Some(hasher) = self.sha256 {
            content.set(Digest::Sha256, &hasher.finalize());
        }
        content
    }
}
