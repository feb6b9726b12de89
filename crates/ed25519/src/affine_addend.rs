//! Point addition for the precomputed tables, whose entries are affine points.

use super::curve::{AffinePoint, D, Point};
use super::field::FieldElement;
use super::inverse::invert;

/// 1/2 = (p + 1)/2.
const HALF: FieldElement =
    FieldElement::from_words([u64::MAX - 8, u64::MAX, u64::MAX, u64::MAX >> 2]);

/// An affine point as a table stores it: the three values that an addition needs of it.
#[derive(Clone, Copy)]
pub(super) struct Addend {
    /// (y + x)/2 and (y − x)/2. Negating the point exchanges them.
    halves: [FieldElement; 2],
    /// d·x·y. Negating the point negates it.
    dxy: FieldElement,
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
    #[inline(always)]
    pub(super) fn plus(&self, addend: &Addend, negated: bool) -> Self {
        // The sign selects by index, since a branch on it would be mispredicted half of the time.
        let (first, second) = (usize::from(negated), usize::from(!negated));
        let a = &(&self.y - &self.x) * &addend.halves[second];
        let b = &(&self.y + &self.x) * &addend.halves[first];
        let c = &self.t * &addend.dxy;
        let (e, h) = (&(&b - &a), &(&b + &a));
        let f_and_g = [&self.z - &c, &self.z + &c];
        let (f, g) = (&f_and_g[first], &f_and_g[second]);
        Self { x: e * f, y: g * h, z: f * g, t: e * h }
    }

    pub(super) fn to_affine(self) -> AffinePoint {
        self.scaled(&invert(self.z))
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
        let mut inverse = invert(product);
        for (point, output) in points.iter().zip(affine).rev() {
            *output = point.scaled(&(&inverse * &output.x));
            inverse = &inverse * &point.z;
        }
    }
}
