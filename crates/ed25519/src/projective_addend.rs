//! Point doubling and addition in projective coordinates, in scalar code. It needs little flash
//! and stack, and no inversion.
//!
//! The formulas are those of RFC 8032, section 5.1.4, and keep its variable names. They are
//! complete, so they hold for points of any order.

use super::curve::{AffinePoint, D, Point};
use super::field::FieldElement;

/// A projective point as the four values that an addition needs of it.
#[derive(Clone, Copy)]
pub(super) struct ProjectiveAddend {
    /// y + x and y − x. Negating the point exchanges them.
    sums: [FieldElement; 2],
    twice_z: FieldElement,
    twice_dt: FieldElement,
}

impl ProjectiveAddend {
    /// A placeholder for a table entry that has not been computed yet. It is not a point.
    #[cfg(any(test, not(feature = "alloc")))]
    pub(super) const UNSET: Self = Self {
        sums: [FieldElement::ZERO; 2],
        twice_z: FieldElement::ZERO,
        twice_dt: FieldElement::ZERO,
    };
}

impl AffinePoint {
    pub(super) fn to_point(self) -> Point {
        Point { x: self.x, y: self.y, z: FieldElement::ONE, t: &self.x * &self.y }
    }
}

impl Point {
    #[inline(never)]
    pub(super) fn to_addend(self) -> ProjectiveAddend {
        let Self { x, y, z, t } = &self;
        ProjectiveAddend { sums: [y + x, y - x], twice_z: z + z, twice_dt: &(t + t) * &D }
    }

    /// Adds `addend`, or its negative, in eight multiplications.
    #[inline(never)]
    pub(super) fn add(&mut self, addend: &ProjectiveAddend, negated: bool) {
        let (first, second) = (usize::from(negated), usize::from(!negated));
        let a = &(&self.y - &self.x) * &addend.sums[second];
        let b = &(&self.y + &self.x) * &addend.sums[first];
        let (c, d) = (&self.t * &addend.twice_dt, &self.z * &addend.twice_z);
        let f_and_g = [&d - &c, &d + &c];
        self.set_to_products([&(&b - &a), &f_and_g[first], &f_and_g[second], &(&b + &a)], true);
    }

    /// Doubles in seven multiplications, or eight if `needs_t`. Only an addition reads t, so it may
    /// be left stale before another doubling.
    #[inline(never)]
    pub(super) fn double(&mut self, needs_t: bool) {
        let Self { x, y, z, .. } = &*self;
        let (a, b, z_squared, sum) = (x * x, y * y, z * z, x + y);
        let (h, g) = (&a + &b, &a - &b);
        let (e, f) = (&h - &(&sum * &sum), &(&z_squared + &z_squared) + &g);
        self.set_to_products([&e, &f, &g, &h], needs_t);
    }

    /// The last step of both formulas: X = E·F, Y = G·H, Z = F·G and T = E·H.
    #[inline(never)]
    fn set_to_products(&mut self, [e, f, g, h]: [&FieldElement; 4], needs_t: bool) {
        self.x.set_to_product(e, f);
        self.y.set_to_product(g, h);
        self.z.set_to_product(f, g);
        if needs_t {
            self.t.set_to_product(e, h);
        }
    }

    /// Converts to affine form without linking the gcd.
    #[cfg(any(test, not(feature = "alloc")))]
    #[inline(never)]
    pub(super) fn to_affine_compactly(self) -> AffinePoint {
        self.scaled(&self.z.invert_by_fermat())
    }
}
