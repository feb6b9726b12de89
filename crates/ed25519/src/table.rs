//! Multiplies a fixed point by public scalars, in 32 additions and no doubling.

use alloc::vec::Vec;

use petrel_base::cpu::Backend;

use super::affine_addend::Addend;
use super::curve::{AffinePoint, Point};
use super::{integer_of, kernels};

/// A scalar is written with 32 digits of base 256, each from −128 to 127.
pub(super) const DIGITS: usize = 32;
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

    /// Lists the entries whose sum is `scalar` · P, for a little-endian scalar below 2^254, and
    /// starts to bring them into the cache.
    ///
    /// The scalar is taken as an integer, never modulo the group's order, so the sum is exact for a
    /// point with a torsion part too.
    pub(super) fn list_terms<'a>(&'a self, scalar: &[u8; 32], terms: &mut [Term<'a>; DIGITS]) {
        debug_assert!(scalar[31] < 0x40);
        // Adding 128 to each digit gives a number's plain bytes, with every carry taken.
        const OFFSETS: u128 = u128::MAX / 255 * 128;
        let (high, low) = integer_of(scalar);
        let (low, carry) = low.overflowing_add(OFFSETS);
        let bytes = [low, high + OFFSETS + u128::from(carry)].map(u128::to_le_bytes);
        for ((term, row), byte) in terms.iter_mut().zip(&self.0).zip(bytes.as_flattened()) {
            let digit = isize::from(*byte) - 128;
            let addend = row.get(digit.unsigned_abs().wrapping_sub(1));
            *term = Term { addend: addend.unwrap_or(&Addend::IDENTITY), negated: digit < 0 };
        }
        kernels::prefetch(Backend::detect(), terms);
    }
}

/// An entry of a table, or its negative.
#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    pub(super) addend: &'a Addend,
    pub(super) negated: bool,
}

impl Term<'_> {
    pub(super) const IDENTITY: Self = Self { addend: &Addend::IDENTITY, negated: false };
}
