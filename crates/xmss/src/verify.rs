//! Verification (RFC 8391, algorithms 13 and 14).

use petrel_base::cpu::Backend;
use petrel_merkle::internal::root_from_path;

use crate::address::Address;
use crate::hash::{Domain, hash_once, number};
use crate::kernels::with_hasher;
use crate::word::{Block, Node, Word};
use crate::wots::{CHAIN_END, chain_count, digits, l_tree};

/// The length of the OID that starts a public key, and of the index that starts a signature.
pub(crate) const PREFIX_BYTES: usize = 4;

/// H_msg(r ‖ root ‖ toByte(index, n), message).
pub(crate) fn message_digest<W: Word>(
    randomiser: &Node<W>,
    key: &[u8],
    index: u32,
    message: &[u8],
) -> Node<W> {
    hash_once(Domain::Message, &[randomiser, &root(key), &number(index)], message)
}

fn root<W: Word>(key: &[u8]) -> Node<W> {
    W::decode(&key[PREFIX_BYTES..])
}

/// XMSS_verify (algorithm 14). The caller has checked the lengths of `key` and `signature`, and
/// that `index` is in range.
pub(crate) fn accepts<W: Word>(key: &[u8], index: u32, message: &[u8], signature: &[u8]) -> bool {
    let public_seed = W::decode(&key[PREFIX_BYTES + W::N..]);
    let (randomiser, rest) = signature[PREFIX_BYTES..].split_at(W::N);
    let (one_time, path) = rest.split_at(chain_count(W::N) * W::N);
    let digest = message_digest(&W::decode(randomiser), key, index, message);
    let opening = Opening { public_seed, index, digest, one_time, path };
    W::fastest_root(Backend::detect(), &opening) == root(key)
}

/// The parts of a key and a signature from which a root follows.
pub(crate) struct Opening<'a, W> {
    pub(crate) public_seed: Node<W>,
    pub(crate) index: u32,
    pub(crate) digest: Node<W>,
    pub(crate) one_time: &'a [u8],
    pub(crate) path: &'a [u8],
}

impl<W: Word> Opening<'_, W> {
    /// XMSS_rootFromSig (algorithm 13): the one-time public key, its leaf, and then the path to the
    /// root.
    #[inline]
    pub(crate) fn root(&self, backend: Backend) -> Node<W> {
        let Self { public_seed, index, digest, one_time, path } = self;
        let mut chains = W::BLANK_CHAINS;
        let chains = chains.as_mut();
        recover_chain_ends(backend, public_seed, *index, digest, one_time, chains);
        with_hasher!(W, backend, public_seed, |hasher| {
            root_above(*index, chains, path, |addresses, pairs| hasher.join(addresses, pairs))
        })
    }
}

/// The root above one-time public key `index`, which is overwritten. `join` is RAND_HASH.
#[inline]
pub(crate) fn root_above<W: Word, const L: usize>(
    index: u32,
    chain_ends: &mut [Node<W>],
    path: &[u8],
    join: impl Fn(&[Address; L], &[Block<W>; L]) -> [Node<W>; L],
) -> Node<W> {
    let leaf = l_tree(index, chain_ends, &join);
    root_from_path(leaf, index, path.chunks(W::N).map(W::decode), |level, index, left, right| {
        join(&[Address::tree(level, index); L], &[[*left, *right]; L])[0]
    })
}

/// WOTS_pkFromSig (algorithm 6): completes each chain, which gives the one-time public key under
/// which `one_time` signs `digest`.
pub(crate) fn recover_chain_ends<W: Word>(
    backend: Backend,
    public_seed: &Node<W>,
    index: u32,
    digest: &Node<W>,
    one_time: &[u8],
    chains: &mut [Node<W>],
) {
    for (node, bytes) in chains.iter_mut().zip(one_time.chunks(W::N)) {
        *node = W::decode(bytes);
    }
    let digits = digits(digest);
    with_hasher!(W, backend, public_seed, |hasher| {
        hasher.walk(index, chains, |chain| digits[chain]..CHAIN_END)
    });
}
