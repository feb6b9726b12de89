//! SHA-256 on sixteen inputs at once, and SHA-512 on eight (FIPS 180-4). All inputs must be public.

#[cfg(feature = "alloc")]
mod batch;

#[cfg(feature = "alloc")]
pub use self::batch::sha512_each;
use crate::cpu::Backend;
use crate::sha2_compact::constants::{DISTANCES_256, DISTANCES_512, ROUNDS, high_halves};
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use crate::vector::x86;
use crate::vector::{Twin, Vector};

/// A state or half a block for each of `N` lanes, as `[word][lane]`.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Rows<W, const N: usize>(pub [[W; N]; 8]);

/// Eight words of SHA-256 in each of sixteen lanes.
pub type Rows256 = Rows<u32, 16>;

/// Whether lanes are faster on `backend` than one hash after another.
#[inline(always)]
pub fn are_fast(backend: Backend) -> bool {
    match backend {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        Backend::Avx512(_) => true,
        _ => false,
    }
}

crate::kernels! {
    /// The state of SHA-256 after one more block, in each lane.
    pub fn compress_256(state: &Rows256, block: [&Rows256; 2]) -> Rows256 {
        portable: compress::<Twin<u32, 16>, 16>,
        avx512: compress::<x86::U32x16, 16>,
    }
}

/// The word of a SHA-2 function.
trait Word: Copy + 'static {
    const BITS: u32 = 8 * size_of::<Self>() as u32;
    const CONSTANTS: &[Self];
    /// The distances of Σ0, Σ1, σ0 and σ1.
    const DISTANCES: [[u32; 3]; 4];
}

impl Word for u32 {
    const CONSTANTS: &[u32] = &high_halves::<64>(&ROUNDS);
    const DISTANCES: [[u32; 3]; 4] = DISTANCES_256;
}

impl Word for u64 {
    const CONSTANTS: &[u64] = &ROUNDS;
    const DISTANCES: [[u32; 3]; 4] = DISTANCES_512;
}

/// Sections 6.2.2 and 6.4.2.
#[inline(always)]
fn compress<V: Vector<Word: Word>, const N: usize>(
    state: &Rows<V::Word, N>,
    block: [&Rows<V::Word, N>; 2],
) -> Rows<V::Word, N> {
    let (mut variables, mut words) = ([V::load(&state.0[0]); 8], [V::load(&state.0[0]); 16]);
    for index in 0..8 {
        variables[index] = V::load(&state.0[index]);
        words[index] = V::load(&block[0].0[index]);
        words[index + 8] = V::load(&block[1].0[index]);
    }
    let constants = V::Word::CONSTANTS.as_chunks().0;
    sixteen_rounds::<V, false>(&mut variables, &mut words, &constants[0]);
    for constants in &constants[1..] {
        sixteen_rounds::<V, true>(&mut variables, &mut words, constants);
    }
    let mut next = *state;
    for (row, variable) in next.0.iter_mut().zip(variables) {
        V::load(row).add(variable).store(row);
    }
    next
}

/// If `EXPANDS`, each round first replaces the oldest of `words` by the schedule's next word.
#[cfg_attr(not(unoptimised), inline(always))]
fn sixteen_rounds<V: Vector<Word: Word>, const EXPANDS: bool>(
    variables: &mut [V; 8],
    words: &mut [V; 16],
    constants: &[V::Word; 16],
) {
    crate::unroll!(T in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] {
        if EXPANDS {
            let older = words[T].add(sigma::<V, 2>(words[(T + 1) % 16]));
            words[T] = older.add(words[(T + 9) % 16]).add(sigma::<V, 3>(words[(T + 14) % 16]));
        }
        let [a, b, c, d, e, f, g, h] = *variables;
        let t1 = h.add(words[T].add(V::splat(constants[T]))).add(e.choose(f, g)).add(sigma::<V, 1>(e));
        let t2 = sigma::<V, 0>(a).add(a.majority(b, c));
        *variables = [t1.add(t2), a, b, c, d.add(t1), e, f, g];
    });
}

/// Σ0, Σ1, σ0 or σ1.
#[cfg_attr(not(unoptimised), inline(always))]
fn sigma<V: Vector<Word: Word>, const WHICH: usize>(x: V) -> V {
    let ([first, second, third], bits) = (V::Word::DISTANCES[WHICH], V::Word::BITS);
    let last = if WHICH < 2 { x.rotate_left(bits - third) } else { x.shift_right(third) };
    x.rotate_left(bits - first).xor3(x.rotate_left(bits - second), last)
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use core::array::from_fn;
    use std::vec::Vec;

    use super::*;
    use crate::cpu::on_each_backend;

    #[test]
    fn each_lane_of_sha_256_compresses_as_the_sha2_crate_does() {
        let noise: Vec<_> = (0..24).flat_map(|index| crate::sha::sha512(&[&[index]])).collect();
        let (inputs, _) = noise.as_chunks::<96>();
        let word =
            |lane: usize, index: usize| u32::from_be_bytes(inputs[lane].as_chunks().0[index]);
        let rows = |first| Rows(from_fn(|index| from_fn(|lane| word(lane, first + index))));
        for next in on_each_backend(|it| compress_256(it, &rows(16), [&rows(0), &rows(8)])) {
            for (lane, input) in inputs.iter().enumerate() {
                let mut state = from_fn(|index| word(lane, 16 + index));
                sha2::block_api::compress256(&mut state, input.as_chunks().0);
                assert_eq!(next.0.map(|row| row[lane]), state);
            }
        }
    }
}
