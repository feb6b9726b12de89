//! Tables that the vector back ends share. They are laid out for groups of four 32-bit lanes, of
//! which a NEON register holds one, and an AVX2 register two.

use super::zetas::ZETAS;
use crate::params::N;

/// The factor of each butterfly in a layer whose blocks have eight coefficients or fewer.
///
/// Such a layer takes eight coefficients as two groups of lanes, and pairs the groups lane by lane.
/// The groups are (0 1 2 3) and (4 5 6 7) for blocks of eight. Interleaving them gives (0 4 1 5)
/// and (2 6 3 7) for blocks of four, then (0 2 4 6) and (1 3 5 7) for blocks of two, and then the
/// first order again.
#[repr(align(32))]
pub(super) struct LaneFactors {
    pub(super) values: [i32; N / 2],
    pub(super) ratios: [i32; N / 2],
}

/// The last three layers of the transform, in their order.
pub(super) static FORWARD: [LaneFactors; 3] =
    [layer(32, false), layer(64, false), layer(128, false)];
/// The first three layers of the inverse transform, in their order.
pub(super) static INVERSE: [LaneFactors; 3] = [layer(128, true), layer(64, true), layer(32, true)];

const fn layer(blocks: usize, inverse: bool) -> LaneFactors {
    let mut factors = LaneFactors { values: [0; N / 2], ratios: [0; N / 2] };
    let blocks_in_eight = blocks * 8 / N;
    let mut lane = 0;
    while lane < N / 2 {
        let block = lane / 4 * blocks_in_eight + lane % blocks_in_eight;
        let zeta = ZETAS[if inverse { 2 * blocks - 1 - block } else { blocks + block }];
        (factors.values[lane], factors.ratios[lane]) = (zeta.value, zeta.ratio);
        lane += 1;
    }
    factors
}

/// How to spread eight fields of 16 to 24 bits over eight lanes. The first four lanes draw on the
/// fields' first 16 bytes, and the others on their last 16.
pub(super) struct FieldLayout {
    /// For each lane, the three bytes that hold its field, and an index that gives zero.
    pub(super) bytes: [[u8; 4]; 8],
    /// For each lane, how many bits lie below its field.
    pub(super) shifts: [i32; 8],
}

impl FieldLayout {
    pub(super) const fn new(bits: usize) -> Self {
        let mut layout = Self { bytes: [[0; 4]; 8], shifts: [0; 8] };
        let mut lane = 0;
        while lane < 8 {
            let first = (lane * bits / 8 - lane / 4 * (bits - 16)) as u8;
            layout.bytes[lane] = [first, first + 1, first + 2, 0xff];
            layout.shifts[lane] = (lane * bits % 8) as i32;
            assert!(lane * bits % 8 + bits <= 24);
            lane += 1;
        }
        layout
    }
}
