//! One point in each group of four lanes, so that a doubling or an addition is two multiplications
//! in a row.
//!
//! The formulas are those of RFC 8032, section 5.1.4, and keep its variable names. They are laid
//! out as in Hisil, Wong, Carter and Dawson, "Twisted Edwards curves revisited" (2008), section 4.

use super::super::affine_addend::Addend;
use super::super::chain::ChainPoint;
use super::super::curve::{D, Point};
use super::super::field::{FieldElement, power_p_minus_5_over_8};
use super::super::table::Term;
use super::field::{Loose, Tight};
use super::lanes::Quad;

const ONES: [i8; 4] = [1; 4];

/// The lanes hold X, Y, Z and T.
#[derive(Clone, Copy)]
pub(crate) struct QuadPoint<V>(pub(super) Loose<V>);

/// The lanes hold Y − X, Y + X, 2·Z and 2·d·T, or any one multiple of those.
#[derive(Clone, Copy)]
pub(crate) struct QuadAddend<V>(pub(super) Tight<V>);

impl<V: Quad> QuadPoint<V> {
    /// Y − X, Y + X, Z and T.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn sums(self) -> Tight<V> {
        let x = self.0.picked([0, 0, 2, 2], [-1, 1, 0, 0]);
        self.0.picked([1, 1, 2, 3], ONES).plus(x).tight()
    }

    /// The last step of both formulas: X = E·F, Y = G·H, Z = F·G and T = H·E.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn from_egfh(egfh: Loose<V>) -> Self {
        let egfh = egfh.tight();
        Self(egfh.times(&egfh.permuted([2, 3, 1, 0])))
    }

    /// Adds a point to each group. If `negated`, the first two lanes of that group's `addend` have
    /// been exchanged, and its T has the wrong sign.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn add_signed(&mut self, addend: &Tight<V>, negated: [bool; 2]) {
        const SIGNS: [[u64; 4]; 2] = [[!0, 0, !0, 0], [!0, !0, 0, 0]];
        static BY_GROUP: [[[[u64; 4]; 2]; 2]; 2] = [
            [[SIGNS[0], SIGNS[0]], [SIGNS[0], SIGNS[1]]],
            [[SIGNS[1], SIGNS[0]], [SIGNS[1], SIGNS[1]]],
        ];
        let abdc = self.sums().times(addend);
        // E = B − A, G = D + C, F = D − C and H = B + A.
        let signs = BY_GROUP[usize::from(negated[0])][usize::from(negated[1])].as_flattened();
        let acca = abdc.picked([0, 3, 3, 0], ONES).negated_where(V::load(signs));
        *self = Self::from_egfh(abdc.picked([1, 2, 2, 1], ONES).plus(acca));
    }

    /// Adds an affine point to each group.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn add_terms(&mut self, terms: [Term<'_>; 2]) {
        let mut rows = [[[1, 0, 0, 0]; 4]; 2];
        for (rows, Term { addend, negated }) in rows[..V::COUNT / 4].iter_mut().zip(terms) {
            let [difference, sum] = addend.difference_and_sum(negated);
            (rows[0], rows[1], rows[3]) =
                (difference.to_words(), sum.to_words(), addend.dxy.to_words());
        }
        self.add_signed(
            &Tight::from_rows(rows.as_flattened()),
            [terms[0].negated, terms[1].negated],
        );
    }

    /// Gives each group its point.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn from_points(points: [&Point; 2]) -> Self {
        let rows = points.map(|Point { x, y, z, t }| [x, y, z, t].map(|it| it.to_words()));
        Self(Loose::from_rows(rows.as_flattened()))
    }
}

impl<V: Quad> ChainPoint for QuadPoint<V> {
    type Addend = QuadAddend<V>;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn powers_for_roots([a, b]: &[FieldElement; 2]) -> [FieldElement; 2] {
        let base = Loose::<V::Quad>::from_rows(&[a.to_words(), b.to_words(), [0; 4], [0; 4]]);
        let power = power_p_minus_5_over_8(
            &base,
            #[inline(always)]
            |&(mut power), squarings, factor| {
                for _ in 0..squarings {
                    power = power.tight_sum().squared();
                }
                power.tight_sum().times(&factor.tight_sum())
            },
        );
        power.to_elements()
    }

    #[inline(always)]
    fn from_point(point: &Point) -> Self {
        Self::from_points([point; 2])
    }

    #[inline(always)]
    fn to_point(self) -> Point {
        let [x, y, z, t] = self.0.to_elements();
        Point { x, y, z, t }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn to_addend(self) -> QuadAddend<V> {
        let factors = [[1, 0, 0, 0], [1, 0, 0, 0], [2, 0, 0, 0], (&D + &D).to_words()];
        QuadAddend(self.sums().times(&Tight::from_rows([factors; 2].as_flattened())).tight())
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn double(&mut self, _needs_t: bool) {
        // A = X², B = Y², C/2 = Z², and (X + Y)².
        let y = self.0.picked([1; 4], [0, 0, 0, 1]);
        let squares = self.0.picked([0, 1, 2, 0], ONES).plus(y).tight_sum().squared();
        // E = A + B − (X + Y)², G = A − B, F = A − B + C and H = A + B.
        let (a, b) = (squares.picked([0; 4], ONES), squares.picked([1; 4], [1, -1, -1, 1]));
        *self = Self::from_egfh(a.plus(b).plus(squares.picked([3, 3, 2, 2], [-1, 0, 2, 0])));
    }

    #[inline(always)]
    fn add(&mut self, QuadAddend(addend): &QuadAddend<V>, negated: bool) {
        // Negating a point exchanges Y − X and Y + X.
        let sources = [[0, 1, 2, 3], [1, 0, 2, 3]][usize::from(negated)];
        self.add_signed(&addend.permuted(sources), [negated; 2]);
    }

    #[inline(always)]
    fn add_affine(&mut self, addend: &Addend, negated: bool) {
        self.add_terms([Term { addend, negated }; 2]);
    }
}
