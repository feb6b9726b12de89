//! SHA-512 of many inputs, which may differ in length.

use alloc::vec::Vec;

use super::{Rows, are_fast, compress};
use crate::cpu::Backend;
use crate::sha::sha512;
use crate::sha2_compact::constants::INITIAL;
use crate::shake_lanes::take;
use crate::vector::{Twin, Vector};

/// SHA-512 of each input, which is the concatenation of its parts.
pub fn sha512_each<const PARTS: usize>(
    backend: Backend,
    inputs: &[[&[u8]; PARTS]],
) -> Vec<[u8; 64]> {
    let mut digests = Vec::with_capacity(inputs.len());
    for group in inputs.chunks(8) {
        let lengths = group.iter().map(|parts| blocks_of(length_of(parts)));
        // A block in lanes costs as much as two single ones, however many lanes are idle.
        if are_fast(backend) && lengths.clone().sum::<usize>() > 2 * lengths.max().unwrap_or(0) {
            digests.extend_from_slice(&sha512_in_lanes(backend, group)[..group.len()]);
        } else {
            digests.extend(group.iter().map(|parts| sha512(parts)));
        }
    }
    digests
}

fn length_of(parts: &[&[u8]]) -> usize {
    parts.iter().map(|part| part.len()).sum()
}

/// The blocks of SHA-512 for `length` bytes, whose padding takes at least 17 more.
fn blocks_of(length: usize) -> usize {
    (length + 17).div_ceil(128)
}

/// The digests of up to eight inputs.
fn sha512_in_lanes<const PARTS: usize>(
    backend: Backend,
    inputs: &[[&[u8]; PARTS]],
) -> [[u8; 64]; 8] {
    let mut unread = [[&[][..]; PARTS]; 8];
    unread[..inputs.len()].copy_from_slice(inputs);
    let lengths = unread.each_ref().map(|parts| length_of(parts));
    let (mut state, mut digests) = (Rows(INITIAL.map(|word| [word; 8])), [[0; 64]; 8]);
    for position in 0..blocks_of(lengths.into_iter().max().unwrap_or(0)) {
        let is_last = |lane: usize| position + 1 == blocks_of(lengths[lane]);
        let mut blocks = [[0; 128]; 8];
        for (lane, block) in blocks.iter_mut().enumerate() {
            // The padding of section 5.1.2.
            let used = take(&mut unread[lane], block);
            if position == lengths[lane] / 128 {
                block[used] = 0x80;
            }
            if is_last(lane) {
                block[112..].copy_from_slice(&(8 * lengths[lane] as u128).to_be_bytes());
            }
        }
        compress_blocks(backend, &mut state, &blocks);
        for lane in (0..8).filter(|&lane| is_last(lane)) {
            for (bytes, row) in digests[lane].as_chunks_mut().0.iter_mut().zip(&state.0) {
                *bytes = row[lane].to_be_bytes();
            }
        }
    }
    digests
}

crate::kernels! {
    fn compress_blocks(state: &mut Rows<u64, 8>, blocks: &[[u8; 128]; 8]) {
        portable: transpose_and_compress::<Twin<u64, 8>>,
        avx512: transpose_and_compress::<crate::vector::x86::U64x8>,
    }
}

#[inline(always)]
fn transpose_and_compress<V: Vector<Word = u64>>(
    state: &mut Rows<u64, 8>,
    blocks: &[[u8; 128]; 8],
) {
    let mut halves = [*state; 2];
    for (half, rows) in halves.iter_mut().enumerate() {
        let mut square = [V::splat(0); 8];
        for (register, block) in square.iter_mut().zip(blocks) {
            let mut words = [0; 8];
            for (word, bytes) in words.iter_mut().zip(block[64 * half..].as_chunks().0) {
                *word = u64::from_be_bytes(*bytes);
            }
            *register = V::load(&words);
        }
        V::transpose(&mut square);
        for (register, row) in square.into_iter().zip(&mut rows.0) {
            register.store(row);
        }
    }
    *state = compress::<V, 8>(state, halves.each_ref());
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::*;
    use crate::cpu::on_each_backend;

    #[test]
    fn each_lane_of_sha_512_gives_the_digest_of_the_sha2_crate_whatever_the_others_hold() {
        let noise: Vec<_> = (0..7).flat_map(|index| sha512(&[&[index]])).collect();
        for length in 0..400 {
            let input = |lane: usize| {
                let input = &noise[lane..][..(length + lane * lane * (length % 3) * 7) % 400];
                let (head, tail) = input.split_at(input.len() * (lane % 4) / 3);
                [head, &[], tail]
            };
            let inputs: Vec<_> = (0..length % 19).map(input).collect();
            let expected: Vec<_> = inputs.iter().map(|parts| sha512(parts)).collect();
            on_each_backend(|backend| {
                assert_eq!(sha512_each(backend, &inputs), expected);
                let count = inputs.len().min(8);
                assert_eq!(sha512_in_lanes(backend, &inputs[..count])[..count], expected[..count]);
            });
        }
    }
}
