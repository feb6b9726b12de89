//! SHAKE and SHA3-512 (FIPS 202) for microcontrollers. SHAKE has the interface of the `shake`
//! crate.
//!
//! It does not wipe its state, so only the verify-only build uses it.

pub(crate) mod permutation;
#[cfg(thumb2)]
mod thumb2;

use core::fmt;

use shake::digest::{ExtendableOutput, Update, XofReader};

pub use self::permutation::State;

/// The domain suffix and the first bit of the padding, for SHAKE and for SHA-3 (FIPS 202, section
/// B.2).
const SHAKE_SUFFIX: u8 = 0x1f;
const SHA3_SUFFIX: u8 = 0x06;

/// The SHAKE whose blocks have `RATE` bytes, while it absorbs.
#[derive(Clone, Default)]
pub struct Shake<const RATE: usize>(Sponge);

/// The output of [`Shake`].
#[derive(Clone)]
pub struct ShakeReader<const RATE: usize>(Sponge);

/// The sponge construction (FIPS 202, algorithm 8). The rate is an argument of its methods, so that
/// all rates share one copy of the code.
#[derive(Clone, Default)]
struct Sponge {
    state: State,
    /// How many bytes of the current block are used. It is below the rate while absorbing, and at
    /// most the rate while squeezing.
    position: usize,
}

impl Sponge {
    #[inline(never)]
    fn absorb(&mut self, rate: usize, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let (index, skipped) = (self.position / 8, self.position % 8);
            let (piece, rest) = bytes.split_at(bytes.len().min(8 - skipped));
            let lane = piece.try_into().unwrap_or_else(|_| {
                let mut lane = [0; 8];
                lane[skipped..][..piece.len()].copy_from_slice(piece);
                lane
            });
            self.state.xor_lane(index, u64::from_le_bytes(lane));
            (bytes, self.position) = (rest, self.position + piece.len());
            if self.position == rate {
                self.state.permute();
                self.position = 0;
            }
        }
    }

    /// Adds the suffix and pad10*1 (FIPS 202, algorithm 9).
    fn pad(&mut self, rate: usize, suffix: u8) {
        self.state.xor_lane(rate / 8 - 1, 1 << 63);
        self.absorb(rate, &[suffix]);
        // Unless the suffix filled the block, the permutation is left to the first squeeze.
        if self.position != 0 {
            self.position = rate;
        }
    }

    #[inline(never)]
    fn squeeze(&mut self, rate: usize, mut buffer: &mut [u8]) {
        while !buffer.is_empty() {
            if self.position == rate {
                self.state.permute();
                self.position = 0;
            }
            let (lane, skipped) = (self.state.lane(self.position / 8), self.position % 8);
            let (piece, rest) = buffer.split_at_mut(buffer.len().min(8 - skipped));
            match <&mut [u8; 8]>::try_from(&mut *piece) {
                Ok(whole) => *whole = lane.to_le_bytes(),
                Err(_) => piece.copy_from_slice(&lane.to_le_bytes()[skipped..][..piece.len()]),
            }
            (buffer, self.position) = (rest, self.position + piece.len());
        }
    }
}

/// SHA3-512 of the concatenated `parts`.
pub fn sha3_512(parts: &[&[u8]]) -> [u8; 64] {
    // The state's 200 bytes, less a capacity of twice the digest's 64.
    const RATE: usize = 72;
    let (mut sponge, mut digest) = (Sponge::default(), [0; 64]);
    parts.iter().for_each(|part| sponge.absorb(RATE, part));
    sponge.pad(RATE, SHA3_SUFFIX);
    sponge.squeeze(RATE, &mut digest);
    digest
}

impl<const RATE: usize> Update for Shake<RATE> {
    fn update(&mut self, bytes: &[u8]) {
        self.0.absorb(RATE, bytes);
    }
}

impl<const RATE: usize> ExtendableOutput for Shake<RATE> {
    type Reader = ShakeReader<RATE>;

    fn finalize_xof(mut self) -> Self::Reader {
        self.0.pad(RATE, SHAKE_SUFFIX);
        ShakeReader(self.0)
    }
}

impl<const RATE: usize> XofReader for ShakeReader<RATE> {
    fn read(&mut self, buffer: &mut [u8]) {
        self.0.squeeze(RATE, buffer);
    }
}

impl<const RATE: usize> fmt::Debug for Shake<RATE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shake").finish_non_exhaustive()
    }
}

impl<const RATE: usize> fmt::Debug for ShakeReader<RATE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ShakeReader").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_matches_the_shake_crate_at_every_length_and_in_any_pieces() {
        compare::<136>();
        compare::<168>();
    }

    /// The digests, of bytes 0xa3, start as Python's `hashlib` has them.
    #[test]
    fn sha3_512_is_right_on_both_sides_of_a_block() {
        for (length, start) in [
            (0, "a69f73cca23a9ac5c8b567dc185a756e"),
            (71, "3179c85b18c790518b1ddb02e6953b01"),
            (72, "d24ce75b87c7be36e3fedbaa285f563d"),
            (200, "e76dfad22084a8b1467fcf2ffa58361b"),
        ] {
            let input = [0xa3; 200];
            let (first, second) = input[..length].split_at(length / 3);
            assert_eq!(hex::encode(&sha3_512(&[first, second])[..16]), start);
        }
    }

    fn compare<const RATE: usize>() {
        let mut input = [0; 3 * 168];
        shake::Shake256::digest_xof(b"input", &mut input);
        for length in 0..=input.len() {
            let mut expected = [0; 3 * 168 + 1];
            shake::Shake::<RATE>::digest_xof(&input[..length], &mut expected);
            for piece in [1, 3, 8, 13, RATE - 1, RATE, RATE + 1, 4 * RATE] {
                let shake =
                    input[..length].chunks(piece).fold(Shake::<RATE>::default(), Update::chain);
                let (mut reader, mut output) = (shake.finalize_xof(), [0; 3 * 168 + 1]);
                output.chunks_mut(piece).for_each(|part| reader.read(part));
                assert_eq!(output, expected, "{length} bytes in pieces of {piece}");
            }
        }
    }
}
