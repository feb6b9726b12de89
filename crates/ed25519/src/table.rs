//! Multiplies a fixed point by public scalars, in 32 additions and no doubling.

use alloc::vec::Vec;

use super::affine_addend::Addend;
use super::curve::{AffinePoint, Point};

/// A scalar is written with 32 digits of base 256, each from −128 to 127.
const DIGITS: usize = 32;
const MAX_MAGNITUDE: usize = 128;

/// The multiples of one point P. Row i holds j · 256^i · P, for j from 1 to 128.
pub(super) struct Table(Vec<[Addend; MAX_MAGNITUDE]>);

// The budget in `prepared`, and the sizes in docs/schemes/ed25519.md, assume 384 KiB a table.
const _: () = assert!(DIGITS * MAX_MAGNITUDE * size_of::<Addend>() == 384 << 10);

impl Table {
    /// Builds the table of `point`, or returns `None` if the allocation fails.
    pub(super) fn new(point: AffinePoint) -> Option<Self> {
        let (mut rows, mut multiples, mut affine) = (Vec::new(), Vec::new(), Vec::new());
        rows.try_reserve_exact(DIGITS).ok()?;
        multiples.try_reserve_exact(MAX_MAGNITUDE).ok()?;
        affine.try_reserve_exact(MAX_MAGNITUDE).ok()?;
        multiples.resize(MAX_MAGNITUDE, Point::IDENTITY);
        affine.resize(MAX_MAGNITUDE, AffinePoint::IDENTITY);
        let mut step = point.to_addend();
        for _ in 0..DIGITS {
            let mut sum = Point::IDENTITY;
            for multiple in &mut multiples {
                sum = sum.plus(&step, false);
                *multiple = sum;
            }
            Point::all_to_affine(&multiples, &mut affine);
            let row = core::array::from_fn(|index| affine[index].to_addend());
            // The next row's step is twice this row's last multiple.
            step = sum.plus(&row[MAX_MAGNITUDE - 1], false).to_affine().to_addend();
            rows.push(row);
        }
        Some(Self(rows))
    }
}

petrel_base::kernels! {
    /// `start` + `scalar` · P, for a little-endian scalar below 2^254.
    ///
    /// The scalar is taken as an integer, never modulo the group's order, so the result is exact
    /// for a point with a torsion part too.
    pub(super) fn add_multiple(start: Point, table: &Table, scalar: &[u8; 32]) -> Point {
        portable: sum_digits,
        avx2: sum_digits,
    }
}

#[inline(always)]
fn sum_digits(mut sum: Point, table: &Table, scalar: &[u8; 32]) -> Point {
    debug_assert!(scalar[31] < 0x40);
    // The entries are seldom in the L1 cache. Copying them all first lets the cache misses overlap.
    let mut terms = [None; DIGITS];
    let mut carry = false;
    for ((term, row), &byte) in terms.iter_mut().zip(&table.0).zip(scalar) {
        // A byte of 128 or more becomes the negative digit byte − 256, and carries 1 into the next.
        let (byte, wrapped) = byte.overflowing_add(carry.into());
        let digit = byte.cast_signed();
        carry = wrapped | (digit < 0);
        let index = usize::from(digit.unsigned_abs()).checked_sub(1);
        *term = index.map(|index| (row[index], digit < 0));
    }
    for (addend, negated) in terms.iter().flatten() {
        sum = sum.plus(addend, *negated);
    }
    sum
}
