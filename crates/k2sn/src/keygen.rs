//! Key generation: from a seed to one-time keys and leaves. See "Keys" in docs/schemes/k2sn.md.

use core::fmt;
use std::boxed::Box;

use petrel_base::cpu::Backend;
use petrel_base::secret::{publish, published};
use petrel_base::stream::{StreamCipher, XofReader, chacha20, tagged_shake256};
use zeroize::Zeroizing;

use crate::codec::{NODE_BYTES, Node, PublicKey};
use crate::kernels;
use crate::nodes::Hasher;
use crate::params::{COMPONENTS, Stream, Tag};

/// A secret component: 1,024 bits.
pub(crate) type Component = [u8; 128];

/// An expanded seed.
pub struct Secret {
    /// The set's name in SHAKE256 inputs.
    pub(crate) name: &'static str,
    component_seed: Zeroizing<[u8; 32]>,
    pub(crate) prf_key: Zeroizing<[u8; 32]>,
    public_seed: [u8; 32],
}

impl Secret {
    pub(crate) fn expand(name: &'static str, seed: &[u8; 32]) -> Self {
        let mut stream = tagged_shake256(name, Tag::Seeds as u8, &[seed]);
        let mut next = || {
            let mut bytes = Zeroizing::new([0; 32]);
            stream.read(&mut *bytes);
            bytes
        };
        Self {
            name,
            component_seed: next(),
            prf_key: next(),
            public_seed: published("it is in the public key", *next()),
        }
    }

    pub(crate) fn public_key(&self, root: &[u8]) -> PublicKey {
        let mut key = [0; size_of::<PublicKey>()];
        key[..NODE_BYTES].copy_from_slice(root);
        key[NODE_BYTES..].copy_from_slice(&self.public_seed);
        key
    }

    pub(crate) fn hasher(&self, backend: Backend) -> Hasher<'_> {
        Hasher { backend, public_seed: &self.public_seed }
    }

    /// Calls `visit` on each secret component of one-time key `index`, with its number.
    pub(crate) fn for_each_component(&self, index: u32, mut visit: impl FnMut(usize, &Component)) {
        const BATCH: usize = 8;
        let mut stream =
            chacha20(&self.component_seed, [Stream::SecretComponents as u32, index, 0]);
        let mut batch = Zeroizing::new([[0; size_of::<Component>()]; BATCH]);
        for first in (0..COMPONENTS).step_by(BATCH) {
            stream.write_keystream(batch.as_flattened_mut());
            (first..COMPONENTS).zip(batch.iter()).for_each(|(number, bits)| visit(number, bits));
        }
    }

    /// KSN key generation: writes the public components, each the SWIFFT of a secret one, and calls
    /// `visit` on the secret ones.
    pub(crate) fn write_components(
        &self,
        backend: Backend,
        index: u32,
        public: &mut [Node],
        mut visit: impl FnMut(usize, &Component),
    ) {
        let key = self.hasher(backend).one_time_key(index);
        self.for_each_component(index, |number, bits| {
            public[number] = kernels::hash_bits(backend, &key, bits);
            visit(number, bits);
        });
        publish("they are the one-time public key", public);
    }

    pub(crate) fn leaf(&self, backend: Backend, index: u32) -> Node {
        let mut public = Box::new([[0; NODE_BYTES]; COMPONENTS]);
        self.write_components(backend, index, &mut *public, |_, _| ());
        self.hasher(backend).leaf(index, &public)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secret").field("name", &self.name).finish_non_exhaustive()
    }
}
