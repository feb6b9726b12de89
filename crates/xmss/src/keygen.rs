//! Key generation (RFC 8391, algorithm 10): expands a seed into the RFC's three seeds, and derives
//! the one-time keys and the tree's nodes from them. See "Formats" in docs/schemes/xmss.md.

use core::array::from_fn;
use core::fmt;

use petrel_base::cpu::Backend;
use petrel_base::secret::published;
use petrel_base::stream::{XofReader, tagged_shake256};
use zeroize::{DefaultIsZeroes, Zeroizing};

use crate::address::Address;
use crate::hash::{Domain, midstate};
use crate::kernels::with_hasher;
use crate::verify::PREFIX_BYTES;
use crate::word::{Node, Word};
use crate::wots::{CHAIN_END, l_tree};

/// An expanded seed.
pub struct Secret<W: DefaultIsZeroes> {
    /// The SHA-2 state of PRF_keygen after its first block, which holds the secret seed S_XMSS.
    keygen_midstate: Zeroizing<Node<W>>,
    /// The RFC's SK_PRF, the key from which each signature's randomiser r derives.
    pub(crate) prf_key: Zeroizing<Node<W>>,
    /// The RFC's SEED, from which the keys and masks of the hashes derive.
    pub(crate) public_seed: Node<W>,
}

#[expect(private_bounds, reason = "the type is public only as an associated type")]
impl<W: Word> Secret<W> {
    /// S_XMSS ‖ SK_PRF ‖ SEED = SHAKE256(len(rfc_name) ‖ rfc_name ‖ 0 ‖ seed).
    pub(crate) fn expand(rfc_name: &str, seed: &[u8; 32]) -> Self {
        let mut stream = tagged_shake256(rfc_name, 0, &[seed]);
        let mut bytes = Zeroizing::new([0; 64]);
        let mut next = || {
            stream.read(&mut bytes[..W::N]);
            Zeroizing::new(W::decode(&*bytes))
        };
        let keygen_midstate = Zeroizing::new(midstate(Domain::PrfKeygen, &next()));
        Self {
            keygen_midstate,
            prf_key: next(),
            public_seed: published("it is in the public key", *next()),
        }
    }

    /// Writes OID ‖ root ‖ SEED.
    pub(crate) fn write_public_key(&self, oid: u32, root: &[u8], key: &mut [u8]) {
        let (prefix, rest) = key.split_at_mut(PREFIX_BYTES);
        prefix.copy_from_slice(&oid.to_be_bytes());
        rest[..W::N].copy_from_slice(root);
        W::encode(&self.public_seed, &mut rest[W::N..]);
    }

    /// Computes the node at `position(chain)` on each chain of one-time key `index`. A chain starts
    /// at PRF_keygen of its address (SP 800-208), and advances by RFC 8391, algorithm 2.
    ///
    /// The secrets are overwritten as the chains advance, so only what was asked for remains.
    pub(crate) fn chains_at(
        &self,
        backend: Backend,
        index: u32,
        position: impl Fn(usize) -> u8,
        chains: &mut [Node<W>],
    ) {
        with_hasher!(W, backend, &self.public_seed, |hasher| {
            let mut first = 0;
            while first < chains.len() {
                let addresses = from_fn(|lane| Address::chain(index, first + lane, 0));
                let starts =
                    hasher.prf_keygen(&self.keygen_midstate, &self.public_seed, &addresses);
                chains[first..].iter_mut().zip(&starts).for_each(|(node, start)| *node = *start);
                first += starts.len();
            }
            hasher.walk(index, chains, |chain| 0..position(chain));
        });
    }

    /// Writes leaf `index`: the L-tree (algorithm 8) of its one-time public key (algorithm 4).
    pub(crate) fn leaf(&self, backend: Backend, index: u32, node: &mut [u8]) {
        let mut chains = W::BLANK_CHAINS;
        let chains = chains.as_mut();
        self.chains_at(backend, index, |_| CHAIN_END, chains);
        let seed = &self.public_seed;
        let leaf = with_hasher!(W, backend, seed, |hasher| {
            l_tree(index, chains, |addresses, pairs| hasher.join(addresses, pairs))
        });
        W::encode(&leaf, node);
    }

    pub(crate) fn parent(&self, backend: Backend, level: u32, index: u32, pair: &[u8]) -> Node<W> {
        let children = [W::decode(pair), W::decode(&pair[W::N..])];
        with_hasher!(W, backend, &self.public_seed, |hasher| hasher.parent(level, index, children))
    }
}

impl<W: DefaultIsZeroes> fmt::Debug for Secret<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secret").finish_non_exhaustive()
    }
}
