//! ChaCha20 (RFC 8439), with one block in each lane.
//!
//! The `chacha20` crate works on four blocks of one stream. Eight or sixteen blocks, which may come
//! from several short streams, are much faster.

use core::ops::Range;

use chacha20::cipher::{StreamCipher, StreamCipherSeek};

use crate::vector::Vector;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use crate::vector::x86::{U32x8, U32x16};

/// The length of a block.
pub const BLOCK_BYTES: usize = 64;
const MAX_LANES: usize = 16;

/// The same `blocks` of several streams, whose nonces are (`purpose`, number, `suffix`).
pub struct Streams<'a> {
    /// The key of all the streams.
    pub key: &'a [u8; 32],
    /// The first word of each nonce.
    pub purpose: u32,
    /// The second word of each nonce.
    pub numbers: &'a [u32],
    /// The third word of each nonce.
    pub suffix: u32,
    /// The counters of the blocks.
    pub blocks: Range<usize>,
}

impl core::fmt::Debug for Streams<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.debug_struct("Streams").finish_non_exhaustive()
    }
}

crate::kernels! {
    /// Fills `output`, exactly, with the streams, one after another.
    pub fn secret_streams(streams: Streams<'_>, output: &mut [u8]) {
        portable: in_turn,
        avx2: in_lanes::<U32x8>,
    }

    /// As [`secret_streams`], for a key that is public.
    pub fn public_streams(streams: Streams<'_>, output: &mut [u8]) {
        portable: in_turn,
        avx2: in_lanes::<U32x8>,
        avx512: in_lanes::<U32x16>,
    }
}

fn in_turn(streams: Streams<'_>, output: &mut [u8]) {
    let length = streams.blocks.len() * BLOCK_BYTES;
    for (position, &number) in streams.numbers.iter().enumerate() {
        let nonce = [streams.purpose, number, streams.suffix];
        let mut stream = crate::stream::chacha20(streams.key, nonce);
        stream.seek(streams.blocks.start * BLOCK_BYTES);
        stream.write_keystream(&mut output[position * length..][..length]);
    }
}

#[inline(always)]
#[allow(dead_code, reason = "some architectures have only the portable back end")]
fn in_lanes<V: Vector<Word = u32>>(streams: Streams<'_>, output: &mut [u8]) {
    let mut input = [V::splat(0); 16];
    let words = b"expand 32-byte k".as_chunks().0.iter().chain(streams.key.as_chunks().0);
    for (row, word) in input.iter_mut().zip(words) {
        *row = V::splat(u32::from_le_bytes(*word));
    }
    (input[13], input[15]) = (V::splat(streams.purpose), V::splat(streams.suffix));
    let (mut stream, mut counter) = (0, streams.blocks.start);
    for blocks in output.as_chunks_mut().0.chunks_mut(V::LANES) {
        let (mut counters, mut numbers) = ([0; MAX_LANES], [0; MAX_LANES]);
        for lane in 0..blocks.len() {
            (counters[lane], numbers[lane]) = (counter as u32, streams.numbers[stream]);
            counter += 1;
            if counter == streams.blocks.end {
                (stream, counter) = (stream + 1, streams.blocks.start);
            }
        }
        (input[12], input[14]) = (V::load(&counters), V::load(&numbers));
        write_blocks(&input, blocks);
    }
    input = [V::splat(0); 16];
    zeroize::optimization_barrier(&input);
}

/// The block function (section 2.3), for as many lanes as there are `blocks`.
#[inline(always)]
fn write_blocks<V: Vector<Word = u32>>(input: &[V; 16], blocks: &mut [[u8; BLOCK_BYTES]]) {
    let mut x = *input;
    // Four quarter rounds advance together, a step at a time.
    macro_rules! round {
        ($(($a:literal, $b:literal, $c:literal, $d:literal)),*) => {
            $(x[$a] = x[$a].add(x[$b]); x[$d] = x[$d].xor(x[$a]).rotate_left(16);)*
            $(x[$c] = x[$c].add(x[$d]); x[$b] = x[$b].xor(x[$c]).rotate_left(12);)*
            $(x[$a] = x[$a].add(x[$b]); x[$d] = x[$d].xor(x[$a]).rotate_left(8);)*
            $(x[$c] = x[$c].add(x[$d]); x[$b] = x[$b].xor(x[$c]).rotate_left(7);)*
        };
    }
    for _ in 0..10 {
        round!((0, 4, 8, 12), (1, 5, 9, 13), (2, 6, 10, 14), (3, 7, 11, 15));
        round!((0, 5, 10, 15), (1, 6, 11, 12), (2, 7, 8, 13), (3, 4, 9, 14));
    }
    for first in (0..16).step_by(V::LANES) {
        for word in first..first + V::LANES {
            x[word] = x[word].add(input[word]);
        }
        V::transpose(&mut x[first..]);
        for lane in 0..V::LANES {
            if let Some(block) = blocks.get_mut(lane) {
                x[first + lane].store_bytes(&mut block[4 * first..]);
            }
        }
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use std::vec;
    use std::vec::Vec;

    use super::*;
    use crate::cpu::on_each_backend;
    use crate::stream::chacha20;
    use crate::vector::Twin;

    #[test]
    fn the_streams_are_those_of_the_chacha20_crate_for_any_number_of_blocks() {
        let key = &crate::sha::sha256(&[]);
        for numbers in [&[7][..], &[0, u32::MAX, 3], &[5; 17]] {
            for blocks in (1..=33).flat_map(|length| [0..length, 250..250 + length]) {
                let stream = |&number| {
                    let mut bytes = vec![0; blocks.end * BLOCK_BYTES];
                    chacha20(key, [1, number, 9]).write_keystream(&mut bytes);
                    bytes.split_off(blocks.start * BLOCK_BYTES)
                };
                let expected: Vec<_> = numbers.iter().flat_map(stream).collect();
                let check = |fill: &dyn Fn(Streams<'_>, &mut [u8])| {
                    let (mut output, blocks) = (vec![0; expected.len()], blocks.clone());
                    fill(Streams { key, purpose: 1, numbers, suffix: 9, blocks }, &mut output);
                    assert_eq!(output, expected);
                };
                check(&in_lanes::<Twin<u32, 8>>);
                check(&in_lanes::<Twin<u32, 16>>);
                on_each_backend(|backend| {
                    check(&|streams, output| secret_streams(backend, streams, output));
                    check(&|streams, output| public_streams(backend, streams, output));
                });
            }
        }
    }
}
