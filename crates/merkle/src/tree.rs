//! The public tree of a key, and its stored form.

use core::fmt;
use core::ops::Range;
use std::sync::Arc;
use std::vec;
use std::vec::Vec;

use petrel_base::cpu::Backend;
use zeroize::Zeroizing;

use crate::internal::then_wipe_stack;
use crate::levels::{self, Nodes, Threads};
use crate::{SigningSet, StateError, VerifyingKey};

const MAGIC: &[u8; 16] = b"petrel-tree-v1\0\0";
const TAG_KEY_CONTEXT: &str = "Petrel Merkle tree cache v1";
const TAG_BYTES: usize = blake3::OUT_LEN;

/// The Merkle tree of one key: a cache that spares each signature the work of key generation.
///
/// It holds no secret and no index, never changes, and can always be rebuilt from the seed. Its
/// bytes end in a tag that only the seed's owner can make. Clones share their memory.
#[derive(Clone)]
pub struct Tree<P: SigningSet> {
    /// The magic, the kept levels and the tag.
    bytes: Arc<Vec<u8>>,
    key: VerifyingKey<P>,
}

impl<P: SigningSet> Tree<P> {
    /// The length of the stored form: under 40 MB for every set.
    pub const BYTES: usize = Self::LEVELS.end + TAG_BYTES;
    const LEVELS: Range<usize> = MAGIC.len()..MAGIC.len() + levels::total_bytes::<P>();

    /// Computes the tree of `seed` on all cores.
    ///
    /// `progress` gets the number of leaves done and the total: first 0, then a higher number every
    /// few milliseconds, and last the total. The calls come from any thread, one at a time.
    pub fn build(seed: &[u8; 32], progress: impl FnMut(u32, u32) + Send) -> Self {
        Self::build_on(Threads::AllCores, seed, progress)
    }

    /// Does what [`build`](Self::build) does, but starts no thread. For the benchmark.
    #[doc(hidden)]
    pub fn build_on_this_thread(seed: &[u8; 32], progress: impl FnMut(u32, u32) + Send) -> Self {
        Self::build_on(Threads::Caller, seed, progress)
    }

    fn build_on(threads: Threads, seed: &[u8; 32], progress: impl FnMut(u32, u32) + Send) -> Self {
        then_wipe_stack(|| {
            let secret = P::expand(seed);
            let mut bytes = vec![0; Self::BYTES];
            bytes[..MAGIC.len()].copy_from_slice(MAGIC);
            let nodes = Nodes::<P> { backend: Backend::detect(), secret: &secret };
            nodes.build(&mut bytes[Self::LEVELS], threads, progress);
            let (body, stored_tag) = bytes.split_at_mut(Self::LEVELS.end);
            stored_tag.copy_from_slice(tag(P::NAME, seed, body).as_bytes());
            Self::new(&secret, bytes)
        })
    }

    /// Loads the stored tree of `seed`. It checks the tag, and computes no node.
    ///
    /// # Errors
    /// [`StateError::InvalidTree`] if any byte differs from what [`build`](Self::build) gives for
    /// this seed and set.
    pub fn from_bytes(seed: &[u8; 32], bytes: impl Into<Vec<u8>>) -> Result<Self, StateError> {
        let bytes = bytes.into();
        if bytes.len() != Self::BYTES || !bytes.starts_with(MAGIC) {
            return Err(StateError::InvalidTree);
        }
        then_wipe_stack(|| {
            let (body, stored_tag) = bytes.split_at(Self::LEVELS.end);
            // `blake3::Hash` compares in constant time.
            if tag(P::NAME, seed, body) != *stored_tag {
                return Err(StateError::InvalidTree);
            }
            Ok(Self::new(&P::expand(seed), bytes))
        })
    }

    fn new(secret: &P::Secret, bytes: Vec<u8>) -> Self {
        let key = VerifyingKey(P::public_key(secret, Self::root(&bytes)));
        Self { bytes: Arc::new(bytes), key }
    }

    /// The stored form.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// A copy of the stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.bytes.to_vec()
    }

    /// The public key at the top of the tree.
    pub fn verifying_key(&self) -> VerifyingKey<P> {
        self.key.clone()
    }

    /// Whether this is the tree of `secret`. Beside the root, a public key holds a public seed of
    /// at least 32 bytes that derives from the secret one, so another secret gives another key.
    pub(crate) fn belongs_to(&self, secret: &P::Secret) -> bool {
        P::public_key(secret, Self::root(&self.bytes)) == self.key.0
    }

    pub(crate) fn levels(&self) -> &[u8] {
        &self.bytes[Self::LEVELS]
    }

    fn root(bytes: &[u8]) -> &[u8] {
        &bytes[Self::LEVELS][levels::span::<P>(P::HEIGHT, 0)]
    }
}

impl<P: SigningSet> fmt::Debug for Tree<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tree").field("key", &self.key).finish_non_exhaustive()
    }
}

/// The tag of a stored tree: keyed BLAKE3 of `body`, under a key derived from the seed and the
/// set's name. See "The cached tree" in docs/schemes/xmss.md.
fn tag(set: &str, seed: &[u8; 32], body: &[u8]) -> blake3::Hash {
    let mut derivation = Zeroizing::new(blake3::Hasher::new_derive_key(TAG_KEY_CONTEXT));
    let key = Zeroizing::new(derivation.update(seed).update(set.as_bytes()).finalize());
    let mut hasher = Zeroizing::new(blake3::Hasher::new_keyed(key.as_bytes()));
    // Unoptimised, the code that hashes several chunks at once takes almost 300 kB of stack.
    let piece_bytes = if cfg!(debug_assertions) { blake3::CHUNK_LEN } else { usize::MAX };
    for piece in body.chunks(piece_bytes) {
        hasher.update(piece);
    }
    hasher.finalize()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::toy::{self, Toy};

    type Small = Tree<Toy<4, 1>>;
    const SEED: [u8; 32] = [4; 32];

    #[test]
    fn loading_computes_no_leaf() {
        let tree = Small::build(&SEED, |_, _| ());
        toy::LEAVES.set(0);
        let loaded = Small::from_bytes(&SEED, tree.to_bytes()).unwrap();
        assert_eq!(toy::LEAVES.get(), 0);
        assert_eq!(loaded.as_bytes(), tree.as_bytes());
        assert_eq!(loaded.verifying_key(), tree.verifying_key());
    }

    #[test]
    fn every_changed_bit_and_every_other_length_is_refused() {
        let good = Small::build(&SEED, |_, _| ()).to_bytes();
        for bit in 0..8 * good.len() {
            let mut bytes = good.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(Small::from_bytes(&SEED, bytes).err(), Some(StateError::InvalidTree));
        }
        for length in (0..2 * good.len()).filter(|&length| length != good.len()) {
            let mut bytes = good.clone();
            bytes.resize(length, 0);
            assert_eq!(Small::from_bytes(&SEED, bytes).err(), Some(StateError::InvalidTree));
        }
    }

    #[test]
    fn the_tag_is_that_of_the_docs() {
        let key = blake3::derive_key("Petrel Merkle tree cache v1", &[&SEED[..], b"set"].concat());
        assert_eq!(tag("set", &SEED, &[8; 5000]), blake3::keyed_hash(&key, &[8; 5000]));
    }

    #[test]
    fn the_tag_binds_seed_and_set() {
        let bytes = Small::build(&SEED, |_, _| ()).to_bytes();
        assert_eq!(Small::from_bytes(&[5; 32], bytes).err(), Some(StateError::InvalidTree));
        assert_ne!(tag("one", &SEED, b"body"), tag("two", &SEED, b"body"));
    }
}
