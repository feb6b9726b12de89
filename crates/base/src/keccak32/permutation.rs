//! Keccak-f\[1600\] (FIPS 202, section 3) on 32-bit words.
//!
//! A lane is bit-interleaved: kept as its even bits and its odd bits, so that a 64-bit rotation is
//! two of 32 bits. Rotations are also lazy: each word is stored without its last rotation by ρ,
//! which the next round applies as it reads the word. Arm rotates an operand for free, so no
//! instruction is spent on ρ.

use core::hint::black_box;

use crate::unroll;

/// The even bits of a lane, then its odd bits.
pub(super) type Halves = [u32; 2];

/// The even bits of all lanes, and then their odd bits. Lane (x, y) is at x + 5y.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct State([[u32; 25]; 2]);

/// Where ρ and π take a word from, and how far they rotate it to the left.
#[derive(Clone, Copy)]
struct Origin {
    lane: usize,
    half: usize,
    rotation: u32,
}

/// The left rotation of each lane by ρ (FIPS 202, algorithm 2).
pub(crate) const OFFSETS: [u32; 25] = {
    let (mut offsets, mut x, mut y, mut step) = ([0; 25], 1, 0, 1);
    while step <= 24 {
        offsets[x + 5 * y] = step * (step + 1) / 2 % 64;
        (x, y, step) = (y, (2 * x + 3 * y) % 5, step + 1);
    }
    offsets
};

/// The origin of each half of each lane, from ρ and π (FIPS 202, algorithms 2 and 3).
const ORIGINS: [[Origin; 2]; 25] = {
    let mut origins = [[Origin { lane: 0, half: 0, rotation: 0 }; 2]; 25];
    let mut lane = 0;
    while lane < 25 {
        let (x, y, offset) = (lane / 5, (2 * lane + 3 * (lane / 5)) % 5, OFFSETS[lane]);
        // An odd offset makes the halves change places.
        let half = offset as usize % 2;
        origins[x + 5 * y] = [
            Origin { lane, half, rotation: offset.div_ceil(2) % 32 },
            Origin { lane, half: 1 - half, rotation: offset / 2 },
        ];
        lane += 1;
    }
    origins
};

/// The offsets of ρ for the lanes that π brings to row `y`, a byte for each, lowest first.
#[cfg(thumb2)]
pub(super) const fn offsets_of_row(y: usize) -> u64 {
    let (mut offsets, mut x) = (0, 0);
    while x < 5 {
        let [_, odd] = ORIGINS[x + 5 * y];
        offsets |= (2 * odd.rotation as u64 + 1 - odd.half as u64) << (8 * x);
        x += 1;
    }
    offsets
}

/// The left rotation that each stored word still lacks.
static PENDING: [[u8; 2]; 25] = {
    let mut pending = [[0; 2]; 25];
    let mut word = 0;
    while word < 50 {
        pending[word / 2][word % 2] = ORIGINS[word / 2][word % 2].rotation as u8;
        word += 1;
    }
    pending
};

/// The round constants of ι (FIPS 202, algorithms 5 and 6). The register's feedback 0x171 is the
/// polynomial x^8 + x^6 + x^5 + x^4 + 1.
pub(crate) const WHOLE_CONSTANTS: [u64; 24] = {
    let (mut constants, mut register, mut step) = ([0; 24], 1, 0);
    while step < 24 * 7 {
        constants[step / 7] |= (register & 1) << ((1 << (step % 7)) - 1);
        register = (register << 1) ^ ((register >> 7) * 0x171);
        step += 1;
    }
    constants
};

/// The round constants, bit-interleaved.
static ROUND_CONSTANTS: [Halves; 24] = {
    let (mut constants, mut index) = ([[0; 2]; 24], 0);
    while index < 24 * 64 {
        let (round, bit) = (index / 64, index % 64);
        constants[round][bit % 2] |= ((WHOLE_CONSTANTS[round] >> bit & 1) as u32) << (bit / 2);
        index += 1;
    }
    constants
};

impl State {
    /// Adds `lane` to the one at `index`.
    pub fn xor_lane(&mut self, index: usize, lane: u64) {
        let (low, high) = (unzip(lane as u32), unzip((lane >> 32) as u32));
        let [even, odd] = transpose([low, high]);
        self.0[0][index] ^= even.rotate_right(PENDING[index][0].into());
        self.0[1][index] ^= odd.rotate_right(PENDING[index][1].into());
    }

    pub(super) fn lane(&self, index: usize) -> u64 {
        let [low, high] = transpose([self.word(index, 0), self.word(index, 1)]);
        u64::from(zip(low)) | u64::from(zip(high)) << 32
    }

    /// Applies the permutation.
    #[inline(never)]
    pub fn permute(&mut self) {
        #[cfg(thumb2)]
        self.permute_with(|state, next, constant| super::thumb2::round(state, next, constant));
        #[cfg(not(thumb2))]
        self.permute_portably();
    }

    /// Applies the permutation in plain Rust. The firmware's `kernels` program tests the assembly
    /// against this.
    pub fn permute_portably(&mut self) {
        self.permute_with(Self::round);
    }

    #[inline(always)]
    fn permute_with(&mut self, round: impl Fn(&Self, &mut Self, &Halves)) {
        let mut other = Self::default();
        for [first, second] in ROUND_CONSTANTS.as_chunks().0 {
            round(self, &mut other, first);
            round(&other, self, second);
        }
    }

    #[inline(always)]
    fn word(&self, lane: usize, half: usize) -> u32 {
        self.0[half][lane].rotate_left(PENDING[lane][half].into())
    }

    /// The value that θ adds to each column (D in FIPS 202, algorithm 1).
    #[inline(always)]
    fn column_effects(&self) -> [Halves; 5] {
        let (mut parities, mut effects) = ([[0; 2]; 5], [[0; 2]; 5]);
        unroll!(X in [0, 1, 2, 3, 4] {
            unroll!(Y in [0, 1, 2, 3, 4] {
                parities[X][0] ^= self.word(X + 5 * Y, 0);
                parities[X][1] ^= self.word(X + 5 * Y, 1);
            });
        });
        unroll!(X in [0, 1, 2, 3, 4] {
            let (left, right) = (parities[(X + 4) % 5], parities[(X + 1) % 5]);
            effects[X] = [left[0] ^ right[1].rotate_left(1), left[1] ^ right[0]];
        });
        effects
    }

    /// One round: θ, ρ, π, χ and ι (FIPS 202, section 3.3), from this state into `next`.
    #[inline(never)]
    fn round(&self, next: &mut Self, constant: &Halves) {
        let effects = self.column_effects();
        // `black_box` makes the compiler load the state again, which is cheaper than the spills
        // that it would otherwise choose.
        let state = black_box(self);
        unroll!(HALF in [0, 1] {
            unroll!(Y in [0, 1, 2, 3, 4] {
                let mut row = [(0, 0); 5];
                unroll!(X in [0, 1, 2, 3, 4] {
                    let Origin { lane, half, rotation } = const { ORIGINS[X + 5 * Y][HALF] };
                    row[X] = (state.word(lane, half) ^ effects[lane % 5][half], rotation);
                });
                unroll!(X in [0, 1, 2, 3, 4] {
                    let word = chi(row[X], row[(X + 1) % 5], row[(X + 2) % 5]);
                    next.0[HALF][X + 5 * Y] = word ^ if X + Y == 0 { constant[HALF] } else { 0 };
                });
            });
        });
    }
}

/// χ (FIPS 202, algorithm 4) of three words, each given with the rotation that it still lacks. The
/// result lacks the same rotation as the first.
#[inline(always)]
fn chi((a, a_lacks): (u32, u32), (b, b_lacks): (u32, u32), (c, c_lacks): (u32, u32)) -> u32 {
    a ^ (c & !b.rotate_left(32 + b_lacks - c_lacks)).rotate_left(32 + c_lacks - a_lacks)
}

/// Swaps the bits under `mask` with those `distance` above them.
#[inline(always)]
fn swap_bits(word: u32, mask: u32, distance: u32) -> u32 {
    let difference = (word ^ word >> distance) & mask;
    word ^ difference ^ difference << distance
}

/// Moves the even bits to the low 16, and the odd bits to the high 16.
#[inline(never)]
fn unzip(word: u32) -> u32 {
    let word = swap_bits(swap_bits(word, 0x2222_2222, 1), 0x0c0c_0c0c, 2);
    swap_bits(swap_bits(word, 0x00f0_00f0, 4), 0x0000_ff00, 8)
}

#[inline(never)]
fn zip(word: u32) -> u32 {
    let word = swap_bits(swap_bits(word, 0x0000_ff00, 8), 0x00f0_00f0, 4);
    swap_bits(swap_bits(word, 0x0c0c_0c0c, 2), 0x2222_2222, 1)
}

/// Swaps the high 16 bits of the first word with the low 16 of the second.
#[inline(always)]
fn transpose([first, second]: [u32; 2]) -> [u32; 2] {
    [first & 0xffff | second << 16, first >> 16 | second & 0xffff_0000]
}
