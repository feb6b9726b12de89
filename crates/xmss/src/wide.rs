//! XMSS_rootFromSig (RFC 8391, algorithm 13) with SHA-256 in sixteen lanes, for verification only.
//!
//! The chains advance side by side. In the trees each node waits for those below it, so only the
//! four blocks of a hash that do not depend on its nodes are compressed in lanes.

use core::array::from_fn;

use petrel_base::cpu::Backend;
use petrel_base::sha2_lanes::{Rows, Rows256, compress_256};

use crate::address::Address;
use crate::hash::{Domain, JoinKeys, length, marked, midstate, number};
use crate::kernels::with_hasher;
use crate::verify::{Opening, root_above};
use crate::word::{Node, Word};
use crate::wots::{CHAIN_END, chain_count, digits};

const LANES: usize = 16;
const CHAINS: usize = chain_count(u32::N);
/// The number of hashes below each height of the L-tree. The last is that of the whole L-tree.
const HASHES_BELOW: [usize; 8] = [0, 33, 50, 58, 62, 64, 65, CHAINS - 1];
const MAX_HEIGHT: usize = 30;

/// Gives the root that [`Opening::root`] gives.
#[inline(never)]
pub(crate) fn root(backend: Backend, opening: &Opening<'_, u32>) -> Node<u32> {
    let Opening { public_seed, index, digest, one_time, path } = opening;
    let wide = WideHasher { backend, prf_midstate: splat(&midstate(Domain::Prf, public_seed)) };
    let mut chains: [_; CHAINS] = from_fn(|chain| u32::decode(&one_time[chain * u32::N..]));
    finish_chains(backend, &wide, *index, &mut chains, &digits(digest));

    // The hashes are numbered level by level, those of the L-tree first.
    let in_l_tree = (0..).zip(HASHES_BELOW.windows(2)).flat_map(|(height, below)| {
        (0..below[1] - below[0]).map(move |pair| Address::l_tree(*index, height, pair))
    });
    let height = (path.len() / u32::N) as u32;
    let on_path = (1..=height).map(|level| Address::tree(level, index >> level));
    let mut addresses = [splat(&[0; 8]); (CHAINS - 1 + MAX_HEIGHT) / LANES];
    in_l_tree.chain(on_path).enumerate().for_each(|(number, address)| {
        set_lane(&mut addresses[number / LANES], number % LANES, &address.0);
    });
    let mut groups = [[addresses[0]; 3]; (CHAINS - 1 + MAX_HEIGHT) / LANES];
    let used = (CHAINS - 1 + height as usize).div_ceil(LANES);
    for (group, addresses) in groups[..used].iter_mut().zip(&mut addresses) {
        *group = join_keys(backend, &wide, addresses);
    }

    with_hasher!(u32, backend, public_seed, |hasher| {
        root_above(*index, &mut chains, path, |addresses, pairs| {
            let numbers = addresses.map(number_of);
            let part =
                |which: usize| numbers.map(|it| lane_of(&groups[it / LANES][which], it % LANES));
            hasher.join_under(JoinKeys { states: part(0), masks: [part(1), part(2)] }, pairs)
        })
    })
}

fn number_of(Address(words): Address) -> usize {
    let (height, index) = (words[Address::HEIGHT] as usize, words[Address::INDEX] as usize);
    if words[Address::TYPE] == Address::L_TREE {
        HASHES_BELOW[height] + index
    } else {
        CHAINS - 1 + height
    }
}

/// SHA-256 under one public seed, with a different address in each lane.
struct WideHasher {
    backend: Backend,
    prf_midstate: Rows256,
}

impl WideHasher {
    #[inline(always)]
    fn compress(&self, state: &Rows256, first: &Rows256, second: &Rows256) -> Rows256 {
        compress_256(self.backend, state, [first, second])
    }
}

// Only the rows that go into a compression are made here, but those need wide stores: a load cannot
// be served from several narrow stores that are still on their way to the cache.
petrel_base::kernels! {
    /// Advances each chain from the position of its digit to its end (algorithm 2).
    fn finish_chains(hasher: &WideHasher, leaf: u32, chains: &mut [Node<u32>], digits: &[u8]) {
        portable: walk,
        avx512: walk,
    }

    /// The state of H after its key, and the two masks.
    fn join_keys(hasher: &WideHasher, addresses: &mut Rows256) -> [Rows256; 3] {
        portable: keyed_state_and_masks,
        avx512: keyed_state_and_masks,
    }
}

/// The longest chains start first, and a lane takes up the next chain as soon as its own has ended.
/// So the lanes run out of work at about the same time.
#[inline(always)]
fn walk(hasher: &WideHasher, leaf: u32, chains: &mut [Node<u32>], digits: &[u8]) {
    let mut by_digit = [0u128; CHAIN_END as usize + 1];
    for (chain, &digit) in digits[..CHAINS].iter().enumerate() {
        by_digit[usize::from(digit)] |= 1 << chain;
    }
    let mut digit = 0;
    let mut next_chain = || {
        digit = (digit..CHAIN_END).find(|&digit| by_digit[usize::from(digit)] != 0)?;
        let waiting = &mut by_digit[usize::from(digit)];
        let chain = waiting.trailing_zeros();
        *waiting &= *waiting - 1;
        Some((chain, digit))
    };

    let (mut addresses, mut nodes) = (splat(&Address::chain(leaf, 0, 0).0), splat(&[0; 8]));
    let (iv, domain, padding) = (splat(&u32::IV), splat(&number(Domain::F as u32)), padding());
    // Each has one bit for each lane.
    let (mut busy, mut ended) = (0u16, u16::MAX);
    loop {
        while ended != 0 {
            let lane = ended.trailing_zeros() as usize;
            ended &= ended - 1;
            if busy >> lane & 1 == 1 {
                chains[addresses.0[Address::CHAIN][lane] as usize] = lane_of(&nodes, lane);
                busy ^= 1 << lane;
            }
            if let Some((chain, step)) = next_chain() {
                addresses.0[Address::CHAIN][lane] = chain;
                addresses.0[Address::STEP][lane] = step.into();
                set_lane(&mut nodes, lane, &chains[chain as usize]);
                busy |= 1 << lane;
            }
        }
        if busy == 0 {
            return;
        }
        let key = prf(hasher, &mut addresses, 0, &padding);
        let mut masked = prf(hasher, &mut addresses, 1, &padding);
        let state = hasher.compress(&iv, &domain, &key);
        for (word, node) in masked.0.as_flattened_mut().iter_mut().zip(nodes.0.as_flattened()) {
            *word ^= node;
        }
        nodes = hasher.compress(&state, &masked, &padding);
        for (lane, step) in addresses.0[Address::STEP].iter_mut().enumerate() {
            *step += 1;
            ended |= u16::from(*step == u32::from(CHAIN_END)) << lane;
        }
    }
}

#[inline(always)]
fn keyed_state_and_masks(hasher: &WideHasher, addresses: &mut Rows256) -> [Rows256; 3] {
    let padding = padding();
    let key = prf(hasher, addresses, 0, &padding);
    let (left, right) = (prf(hasher, addresses, 1, &padding), prf(hasher, addresses, 2, &padding));
    [hasher.compress(&splat(&u32::IV), &splat(&number(Domain::H as u32)), &key), left, right]
}

/// PRF(SEED, address), where `which` is the address's keyAndMask word.
#[inline(always)]
fn prf(hasher: &WideHasher, addresses: &mut Rows256, which: u32, padding: &Rows256) -> Rows256 {
    addresses.0[Address::KEY_OR_MASK] = [which; LANES];
    hasher.compress(&hasher.prf_midstate, addresses, padding)
}

/// The end of the inputs of F and of PRF, which both have 96 bytes.
#[inline(always)]
fn padding() -> Rows256 {
    splat(&marked(length(3 * u32::N)))
}

#[inline(always)]
fn splat(node: &Node<u32>) -> Rows256 {
    Rows(node.map(|word| [word; LANES]))
}

#[inline(always)]
fn lane_of(rows: &Rows256, lane: usize) -> Node<u32> {
    from_fn(|word| rows.0[word][lane])
}

#[inline(always)]
fn set_lane(rows: &mut Rows256, lane: usize, node: &Node<u32>) {
    for (row, word) in rows.0.iter_mut().zip(node) {
        row[lane] = *word;
    }
}

#[cfg(test)]
mod tests {
    use petrel_testkit::{SeededRng, on_each_backend};

    use super::*;

    #[test]
    fn lanes_give_the_root_of_the_plain_code_however_uneven_the_chains() {
        let mut rng = SeededRng::new(1);
        let one_short_chain = [!0, !0, !0, !0, !0, !0, !0, !1];
        let mut digests =
            [[0; 8], [!0; 8], [0xeeee_eeee; 8], [0xf0f0_f0f0; 8], one_short_chain].to_vec();
        digests.extend((0..11).map(|_| u32::decode(&rng.array::<32>())));
        for (digest, height) in
            digests.into_iter().zip([10, 14, 15, 20, MAX_HEIGHT].into_iter().cycle())
        {
            let opening = Opening {
                public_seed: u32::decode(&rng.array::<32>()),
                index: rng.below(1 << height) as u32,
                digest,
                one_time: &rng.array::<{ CHAINS * 32 }>(),
                path: &rng.array::<{ MAX_HEIGHT * 32 }>()[..height * 32],
            };
            let expected = opening.root(Backend::Portable);
            on_each_backend(|backend| assert_eq!(root(backend, &opening), expected, "{digest:x?}"));
        }
    }
}
