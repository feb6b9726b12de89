//! Checks a key in untrusted storage against a digest in trusted storage.

use petrel_base::{Error as SchemeError, KeySource};

use super::Verdict;
use super::tree::TreeReader;
use petrel_base::sha::{Digest, Sha256, sha256};

/// The length and digest that a stored key must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyPin {
    pub(super) length: usize,
    pub(crate) digest: [u8; 32],
    /// Whether the digest is BLAKE3, and the key is stored with the nodes of its tree.
    pub(crate) is_tree: bool,
}

impl KeyPin {
    /// Pins a key of `length` bytes with this SHA-256. Both values must come from storage that an
    /// attacker cannot write.
    pub const fn new(length: usize, sha256: [u8; 32]) -> Self {
        Self { length, digest: sha256, is_tree: false }
    }

    pub(crate) const fn of_tree(length: usize, blake3: [u8; 32]) -> Self {
        Self { length, digest: blake3, is_tree: true }
    }

    /// The key's length in bytes, without the nodes of a hash tree.
    pub const fn length(&self) -> usize {
        self.length
    }

    /// Checks that `region` starts with the pinned key, and returns that key.
    ///
    /// This is for memory that cannot change after the check. A memory-mapped external flash can,
    /// so it needs [`guard`](Self::guard), as does a key in a hash tree.
    ///
    /// # Errors
    /// [`SchemeError::KeySource`] if `region` does not start with the key.
    pub fn check<'a>(&self, region: &'a [u8]) -> Result<&'a [u8], SchemeError> {
        let key = region.get(..self.length).filter(|key| sha256(&[key]) == self.digest);
        key.ok_or(SchemeError::KeySource)
    }

    /// Runs `verify` on `source`, and gives its verdict only if `source` supplied the pinned key.
    ///
    /// Reads ascend and never overlap, and the bytes that are hashed are the very ones that
    /// `verify` gets. So `source` may be a one-pass stream, and storage gains nothing by answering
    /// differently at different times. With a SHA-256 pin the whole key is read. With a hash tree,
    /// only the chunks that `verify` uses and the last one are.
    ///
    /// # Errors
    /// [`SchemeError::KeySource`] if the key is not the pinned one, or `verify` reads backwards or
    /// past the end. Otherwise the error of `source` or of `verify`.
    pub fn guard(
        &self,
        source: &mut dyn KeySource,
        verify: impl FnOnce(&mut dyn KeySource) -> Result<(), SchemeError>,
    ) -> Result<(), SchemeError> {
        let mut verify = Some(verify);
        let mut verify = |key: &mut dyn KeySource| {
            verify.take().map_or(Err(SchemeError::KeySource), |verify| verify(key))
        };
        let guard = if self.is_tree { Self::guard_tree } else { Self::guard_whole };
        guard(self, source, &mut verify)
    }

    // Neither `guard_whole` nor `guard_tree` is inlined, so that only one's state is on the stack.
    #[inline(never)]
    fn guard_whole(&self, source: &mut dyn KeySource, verify: &mut Verifier<'_>) -> Verdict {
        let mut hashing = Hashing { source, length: self.length, position: 0, hash: Sha256::new() };
        let verdict = self.read_through(&mut hashing, verify)?;
        if hashing.hash.finalize() == self.digest { verdict } else { Err(SchemeError::KeySource) }
    }

    #[inline(never)]
    fn guard_tree(&self, source: &mut dyn KeySource, verify: &mut Verifier<'_>) -> Verdict {
        let mut reader = TreeReader::new(source, self.length);
        let verdict = self.read_through(&mut reader, verify)?;
        if reader.has_root(&self.digest) { verdict } else { Err(SchemeError::KeySource) }
    }

    /// Runs `verify` on `key`, and then skips to the key's end to complete the digest. The outer
    /// error is that of any read that failed, even if `verify` ignored it. The inner result is the
    /// verdict.
    fn read_through(
        &self,
        key: &mut dyn KeySource,
        verify: &mut Verifier<'_>,
    ) -> Result<Verdict, SchemeError> {
        let mut key = StickyError { source: key, fault: None };
        let verdict = verify(&mut key);
        key.read(self.length, &mut []).map(|()| verdict)
    }
}

type Verifier<'a> = dyn FnMut(&mut dyn KeySource) -> Verdict + 'a;

/// A source that fails every read after its first failure, since a failed read may have left
/// unhashed bytes with the verifier.
struct StickyError<'a> {
    source: &'a mut dyn KeySource,
    fault: Option<SchemeError>,
}

impl KeySource for StickyError<'_> {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), SchemeError> {
        self.fault = self.fault.or_else(|| self.source.read(offset, buffer).err());
        self.fault.map_or(Ok(()), Err)
    }
}

/// A source that hashes what it serves and what it skips.
struct Hashing<'a> {
    source: &'a mut dyn KeySource,
    length: usize,
    position: usize,
    hash: Sha256,
}

impl Hashing<'_> {
    fn next(&mut self, buffer: &mut [u8]) -> Result<(), SchemeError> {
        self.source.read(self.position, buffer)?;
        self.hash.update(&*buffer);
        self.position += buffer.len();
        Ok(())
    }
}

impl KeySource for Hashing<'_> {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), SchemeError> {
        if offset < self.position || offset > self.length || buffer.len() > self.length - offset {
            return Err(SchemeError::KeySource);
        }
        let mut skipped = [0; 512];
        while self.position < offset {
            let count = skipped.len().min(offset - self.position);
            self.next(&mut skipped[..count])?;
        }
        if buffer.is_empty() { Ok(()) } else { self.next(buffer) }
    }
}
