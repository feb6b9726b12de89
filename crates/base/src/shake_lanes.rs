//! Several SHAKE streams side by side, which share each Keccak permutation where the CPU can.
//!
//! The states are not wiped, so this is for public data.
//!
//! ```
//! use petrel_base::cpu::Backend;
//! use petrel_base::shake_lanes::Shake128Lanes;
//!
//! let seed = [7; 32];
//! let inputs: [[&[u8]; 2]; 3] = [[&seed, &[0]], [&seed, &[1]], [&seed, &[2]]];
//! let mut streams = Shake128Lanes::absorb(Backend::detect(), &inputs);
//! let first_blocks: &[[u8; 168]] = streams.squeeze();
//! assert_eq!(first_blocks.len(), 3);
//! ```

use keccak::{BackendClosure, Keccak, ParState1600, State1600};

use crate::cpu::Backend;

/// The most streams that run side by side.
pub const LANES: usize = 8;

/// Up to [`LANES`] streams of SHAKE128.
pub type Shake128Lanes = ShakeLanes<168>;
/// Up to [`LANES`] streams of SHAKE256.
pub type Shake256Lanes = ShakeLanes<136>;

/// Up to [`LANES`] streams of the SHAKE whose blocks have `RATE` bytes (FIPS 202, section 6.2).
#[derive(Clone, Debug)]
pub struct ShakeLanes<const RATE: usize> {
    backend: Backend,
    /// Each state in use is due for a permutation before its next block is read.
    states: [State1600; LANES],
    streams: usize,
    /// The last block of each stream, which `squeeze` lends out.
    blocks: [[u8; RATE]; LANES],
}

impl<const RATE: usize> ShakeLanes<RATE> {
    /// Starts one stream for each input, which is the concatenation of its parts. The inputs may
    /// differ in length.
    ///
    /// # Panics
    /// If there are more than [`LANES`] inputs.
    pub fn absorb<const PARTS: usize>(backend: Backend, inputs: &[[&[u8]; PARTS]]) -> Self {
        let mut lanes = Self {
            backend,
            states: [[0; 25]; LANES],
            streams: inputs.len(),
            blocks: [[0; RATE]; LANES],
        };
        let mut unread = [[&[][..]; PARTS]; LANES];
        unread[..inputs.len()].copy_from_slice(inputs);
        let blocks = unread.map(|parts| parts.iter().map(|part| part.len()).sum::<usize>() / RATE);

        // A shorter input starts later, so that all reach their padding together. A state that has
        // not started is zeroed again after each shared permutation.
        for left in (1..=blocks.into_iter().max().unwrap_or(0)).rev() {
            let started = || (0..LANES).filter(|&lane| blocks[lane] >= left);
            for lane in started() {
                add_next_block::<RATE>(&mut lanes.states[lane], &mut unread[lane]);
            }
            if started().count() == 1 {
                started().for_each(|lane| permute_each(&mut lanes.states[lane..=lane]));
            } else {
                lanes.permute();
                (0..LANES).filter(|&lane| blocks[lane] < left).for_each(|lane| {
                    lanes.states[lane] = [0; 25];
                });
            }
        }
        for (state, parts) in lanes.states.iter_mut().zip(&mut unread[..inputs.len()]) {
            add_next_block::<RATE>(state, parts);
        }
        lanes
    }

    /// The next block of each stream, in the order of the inputs.
    #[inline]
    pub fn squeeze(&mut self) -> &[[u8; RATE]] {
        self.permute();
        self.read_blocks()
    }

    /// As [`squeeze`](Self::squeeze). If a lane is free, `hash` advances by a block in it.
    #[inline]
    pub fn squeeze_beside(&mut self, hash: &mut SideHash<'_>) -> &[[u8; RATE]] {
        if self.streams < LANES && hash.add_block() {
            self.states[self.streams] = hash.state;
            permute(self.backend, &mut self.states, self.streams + 1);
            hash.state = self.states[self.streams];
        } else {
            self.permute();
        }
        self.read_blocks()
    }

    fn read_blocks(&mut self) -> &[[u8; RATE]] {
        let blocks = &mut self.blocks[..self.streams];
        blocks.iter_mut().zip(&self.states).for_each(|(block, state)| read_block(state, block));
        blocks
    }

    fn permute(&mut self) {
        permute(self.backend, &mut self.states, self.streams);
    }
}

/// SHAKE256 of one long input, which shares the permutations of other streams.
#[derive(Debug)]
pub struct SideHash<'a> {
    state: State1600,
    unread: &'a [u8],
    is_padded: bool,
}

impl<'a> SideHash<'a> {
    /// Absorbs nothing yet.
    pub fn new(input: &'a [u8]) -> Self {
        Self { state: [0; 25], unread: input, is_padded: false }
    }

    /// Whether it needs no more permutations.
    pub fn is_done(&self) -> bool {
        self.is_padded
    }

    /// The first block of output.
    pub fn finish(mut self) -> [u8; 136] {
        while self.add_block() {
            permute_each(core::slice::from_mut(&mut self.state));
        }
        let mut block = [0; 136];
        read_block(&self.state, &mut block);
        block
    }

    /// Adds the next block to the state, if there is one. A permutation must then follow.
    fn add_block(&mut self) -> bool {
        if self.is_padded {
            return false;
        }
        let unread = core::slice::from_mut(&mut self.unread);
        self.is_padded = add_next_block::<136>(&mut self.state, unread);
        true
    }
}

/// Moves bytes from the front of `parts` to the front of `block`, and counts them.
#[inline]
pub(crate) fn take<const BYTES: usize>(parts: &mut [&[u8]], block: &mut [u8; BYTES]) -> usize {
    let mut used = 0;
    for part in parts.iter_mut().filter(|part| !part.is_empty()) {
        if let (0, Some((whole, rest))) = (used, part.split_first_chunk()) {
            (*block, *part) = (*whole, rest);
            return BYTES;
        }
        let (piece, rest) = part.split_at(part.len().min(BYTES - used));
        block[used..][..piece.len()].copy_from_slice(piece);
        (used, *part) = (used + piece.len(), rest);
    }
    used
}

/// Adds the next block of `parts` to `state`. Returns whether it was the last, which is padded.
#[inline]
fn add_next_block<const RATE: usize>(state: &mut State1600, parts: &mut [&[u8]]) -> bool {
    let mut block = [0; RATE];
    let used = take(parts, &mut block);
    if used < RATE {
        // SHAKE's suffix and padding (FIPS 202, section B.2).
        block[used] = 0x1f;
        block[RATE - 1] |= 0x80;
    }
    for (word, bytes) in state.iter_mut().zip(block.as_chunks().0) {
        *word ^= u64::from_le_bytes(*bytes);
    }
    used < RATE
}

#[inline]
fn read_block<const RATE: usize>(state: &State1600, block: &mut [u8; RATE]) {
    for (bytes, word) in block.as_chunks_mut().0.iter_mut().zip(state) {
        *bytes = word.to_le_bytes();
    }
}

crate::kernels! {
    /// Applies Keccak-f to the first `count` states, and perhaps to the others.
    fn permute(states: &mut [State1600; LANES], count: usize) {
        portable: permute_in_turn,
        avx2: permute_together,
        avx512: permute_eight::<crate::vector::x86::U64x8>,
        neon: permute_together,
    }
}

fn permute_each(states: &mut [State1600]) {
    Keccak::new().with_f1600(|f1600| states.iter_mut().for_each(f1600));
}

fn permute_in_turn(states: &mut [State1600; LANES], count: usize) {
    permute_each(&mut states[..count]);
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
fn permute_eight<V: crate::vector::Vector<Word = u64>>(
    states: &mut [State1600; LANES],
    count: usize,
) {
    if count > LANES / 2 {
        crate::keccak_lanes::permute::<V>(states);
    } else {
        permute_together(states, count);
    }
}

/// The `keccak` crate takes four states at once with AVX2, and two with Arm's SHA-3 instructions.
#[allow(dead_code, reason = "some architectures have only the portable back end")]
fn permute_together(states: &mut [State1600; LANES], count: usize) {
    struct Together<'a>(&'a mut [State1600; LANES], usize);

    impl BackendClosure for Together<'_> {
        #[inline(always)]
        fn call_once<K: keccak::Backend>(self) {
            let (groups, rest) = ParState1600::<K>::slice_as_chunks_mut(self.0);
            let mut left = self.1;
            for group in groups {
                match left {
                    0 => {}
                    1 => K::get_f1600()(&mut group[0]),
                    _ => K::get_par_f1600()(group),
                }
                left = left.saturating_sub(group.len());
            }
            rest.iter_mut().take(left).for_each(K::get_f1600());
        }
    }

    Keccak::new().with_backend(Together(states, count));
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use shake::{ExtendableOutput, Shake, Update, XofReader};

    use super::*;

    fn compare<const RATE: usize>(backend: Backend, lengths: &[usize]) {
        let bytes: [u8; 1000] = core::array::from_fn(|i| (i * i / 7) as u8);
        let inputs: [[&[u8]; 3]; LANES] = core::array::from_fn(|lane| {
            let input = &bytes[lane..][..lengths.get(lane).copied().unwrap_or(0)];
            let (head, tail) = input.split_at(input.len() * (lane % 4) / 3);
            [head, &[], tail]
        });
        let mut expected = inputs
            .map(|parts| parts.iter().fold(Shake::<RATE>::default(), Update::chain).finalize_xof());
        let mut lanes = ShakeLanes::<RATE>::absorb(backend, &inputs[..lengths.len()]);
        for _ in 0..3 {
            let blocks = lanes.squeeze().iter().zip(&mut expected).map(|(block, reader)| {
                let mut wanted = [0; RATE];
                reader.read(&mut wanted);
                assert_eq!(*block, wanted, "inputs of {lengths:?} bytes");
            });
            assert_eq!(blocks.count(), lengths.len());
        }
    }

    #[test]
    fn a_hash_beside_the_streams_disturbs_neither_however_far_it_gets() {
        let input: [u8; 420] = core::array::from_fn(|i| (i * i / 7) as u8);
        let seeds: [[&[u8]; 1]; LANES] = core::array::from_fn(|lane| [&input[lane..][..34]]);
        crate::cpu::on_each_backend(|backend| {
            for length in 0..input.len() {
                let mut lanes = Shake128Lanes::absorb(backend, &seeds[..1 + length % LANES]);
                let (mut alone, mut hash) = (lanes.clone(), SideHash::new(&input[..length]));
                for _ in 0..length % 5 {
                    assert_eq!(lanes.squeeze_beside(&mut hash), alone.squeeze());
                }
                assert_eq!(hash.is_done(), lanes.streams < LANES && length % 5 > length / 136);
                let mut expected = [0; 136];
                crate::stream::shake256(&[&input[..length]]).read(&mut expected);
                assert_eq!(hash.finish(), expected);
            }
        });
    }

    #[test]
    fn each_lane_gives_the_stream_of_the_shake_crate_whatever_the_others_hold() {
        for backend in crate::cpu::on_each_backend(|backend| backend) {
            for length in 0..700 {
                let uneven =
                    [length, 700 - length, length * 7 % 500, length / 2, 0, 136, 168, length / 3];
                for lengths in [&uneven[..length % 9], &uneven, &[length; LANES]] {
                    compare::<168>(backend, lengths);
                    compare::<136>(backend, lengths);
                }
            }
        }
    }
}
