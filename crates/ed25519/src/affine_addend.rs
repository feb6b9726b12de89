//! Point addition for the precomputed tables, whose entries are affine points.

use petrel_base::cpu::Backend;

use super::curve::{AffinePoint, D, Point};
use super::field::FieldElement;
use super::kernels::invert;

/// 1/2 = (p + 1)/2.
const HALF: FieldElement =
    FieldElement::from_words([u64::MAX - 8, u64::MAX, u64::MAX, u64::MAX >> 2]);

/// An affine point as a table stores it: the three values that an addition needs of it.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Addend {
    /// (y + x)/2 and (y − x)/2. Negating the point exchanges them.
    pub(super) halves: [FieldElement; 2],
    /// d·x·y. Negating the point negates it.
    pub(super) dxy: FieldElement,
}

impl Addend {
    pub(super) const IDENTITY: Self = Self { halves: [HALF; 2], dxy: FieldElement::ZERO };

    /// Reads the three values, in little-endian order.
    pub(super) const fn from_bytes(bytes: &[u8; 96]) -> Self {
        let (mut words, mut index) = ([[0; 4]; 3], 0);
        while index < 12 {
            words[index / 4][index % 4] = u64::from_le_bytes(bytes.as_chunks().0[index]);
            index += 1;
        }
        let halves = [FieldElement::from_words(words[0]), FieldElement::from_words(words[1])];
        Self { halves, dxy: FieldElement::from_words(words[2]) }
    }

    /// (y − x)/2 and (y + x)/2 of this point, or of its negative.
    #[inline(always)]
    pub(super) fn difference_and_sum(&self, negated: bool) -> [&FieldElement; 2] {
        // The sign selects by index, since a branch on it would be mispredicted half of the time.
        [&self.halves[usize::from(!negated)], &self.halves[usize::from(negated)]]
    }
}

impl AffinePoint {
    pub(super) const IDENTITY: Self = Self { x: FieldElement::ZERO, y: FieldElement::ONE };

    pub(super) fn to_addend(self) -> Addend {
        let Self { x, y } = &self;
        let half_sum = &(y + x) * &HALF;
        Addend { halves: [half_sum, &half_sum - x], dxy: &(&D * x) * y }
    }
}

impl Point {
    /// Adds `addend`, or its negative, in seven multiplications.
    ///
    /// This is the addition of RFC 8032, section 5.1.4, and keeps its variable names. Here Z2 = 1
    /// and A to H are all halved, which scales the four coordinates alike and so gives the same
    /// point. The formula is complete: it also doubles, and holds for points of any order.
    // Inside a loop, this would spill more registers than a call saves.
    #[inline(never)]
    pub(super) fn plus(&self, addend: &Addend, negated: bool) -> Self {
        let [difference, sum] = addend.difference_and_sum(negated);
        let a = &(&self.y - &self.x) * difference;
        let b = &(&self.y + &self.x) * sum;
        let c = &self.t * &addend.dxy;
        let (e, h) = (&(&b - &a), &(&b + &a));
        let f_and_g = [&self.z - &c, &self.z + &c];
        let (f, g) = (&f_and_g[usize::from(negated)], &f_and_g[usize::from(!negated)]);
        Self { x: e * f, y: g * h, z: f * g, t: e * h }
    }

    pub(super) fn to_affine(self) -> AffinePoint {
        self.scaled(&invert(Backend::detect(), self.z))
    }

    /// [`to_affine`](Self::to_affine) of every point, with a single inversion (Montgomery's trick).
    /// The slices must have the same length. `affine` is overwritten.
    pub(super) fn all_to_affine(points: &[Self], affine: &mut [AffinePoint]) {
        debug_assert_eq!(points.len(), affine.len());
        // First pass: each output's x is scratch space for the product of all earlier z.
        let mut product = FieldElement::ONE;
        for (point, output) in points.iter().zip(&mut *affine) {
            output.x = product;
            product = &product * &point.z;
        }
        let mut inverse = invert(Backend::detect(), product);
        for (point, output) in points.iter().zip(affine).rev() {
            *output = point.scaled(&(&inverse * &output.x));
            inverse = &inverse * &point.z;
        }
    }
}
