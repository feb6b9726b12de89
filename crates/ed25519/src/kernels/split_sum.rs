//! Adds up table entries, with a part of the sum in each lane.

use super::super::chain::ChainPoint;
use super::super::curve::{D, Point};
use super::super::table::Term;
use super::field::{Loose, Tight};
use super::lanes::{Lanes, MAX_LANES, Quad};
use super::quad::{QuadAddend, QuadPoint};

/// The sum of `terms`, whose number must be a multiple of the number of lanes, and not zero.
#[inline(always)]
pub(crate) fn sum<V: Quad>(terms: &[Term<'_>]) -> Point {
    let (first, rest) = terms.split_at(V::COUNT);
    let mut points = Points::<V>::new(&Entries::new::<V>(first));
    for group in rest.chunks_exact(V::COUNT) {
        points.add(&Entries::new::<V>(group));
    }
    points.total()
}

/// The values of one term for each lane, with the sign applied to all but d·x·y.
struct Entries {
    half_differences: [[u64; 4]; MAX_LANES],
    half_sums: [[u64; 4]; MAX_LANES],
    dxy: [[u64; 4]; MAX_LANES],
    /// All ones for a negated term, and otherwise zero.
    signs: [u64; MAX_LANES],
}

impl Entries {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new<V: Lanes>(terms: &[Term<'_>]) -> Self {
        let rows = [[0; 4]; MAX_LANES];
        let mut entries =
            Self { half_differences: rows, half_sums: rows, dxy: rows, signs: [0; _] };
        for (lane, &Term { addend, negated }) in terms[..V::COUNT].iter().enumerate() {
            let [difference, sum] = addend.difference_and_sum(negated);
            // If the optimiser could see through these copies, it would make slow gathers of them.
            V::Quad::load(&difference.to_words())
                .opaque()
                .store(&mut entries.half_differences[lane]);
            V::Quad::load(&sum.to_words()).opaque().store(&mut entries.half_sums[lane]);
            V::Quad::load(&addend.dxy.to_words()).opaque().store(&mut entries.dxy[lane]);
            entries.signs[lane] = u64::from(negated).wrapping_neg();
        }
        entries
    }
}

/// One point in each lane, in extended coordinates.
struct Points<V> {
    x: Loose<V>,
    y: Loose<V>,
    z: Loose<V>,
    t: Loose<V>,
}

impl<V: Quad> Points<V> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(entries: &Entries) -> Self {
        let sum = Loose::from_rows(&entries.half_sums);
        let difference = Loose::from_rows(&entries.half_differences);
        let (x, y) = (sum.minus(difference), sum.plus(difference));
        let z = Loose::from_rows(&[[1, 0, 0, 0]; MAX_LANES]);
        Self { x, y, z, t: x.tight().times(&y.tight()) }
    }

    /// The formula of [`Point::plus`], in every lane.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn add(&mut self, entries: &Entries) {
        let Self { x, y, z, t } = *self;
        let a = y.minus(x).tight().times(&Tight::from_rows(&entries.half_differences));
        let b = y.plus(x).tight().times(&Tight::from_rows(&entries.half_sums));
        let (e, h) = (b.minus(a).tight(), b.plus(a).tight());
        let c = t.tight().times(&Tight::from_rows(&entries.dxy));
        let c = c.negated_where(V::load(&entries.signs));
        let (f, g) = (z.minus(c).tight(), z.plus(c).tight());
        *self = Self { t: e.times(&h), x: e.times(&f), y: g.times(&h), z: f.times(&g) };
    }

    /// Adds the points of each group of four lanes, one after another, and then the groups' sums.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn total(self) -> Point {
        let Self { x, y, z, t } = self;
        let twice_dt = t.tight().times(&Tight::splat(&D + &D));
        let addends = transposed([y.minus(x), y.plus(x), z.plus(z), twice_dt]);
        let mut sums = QuadPoint(transposed([x, y, z, t])[0]);
        for addend in &addends[1..] {
            sums.add(&QuadAddend(addend.tight()), false);
        }
        let mut total = QuadPoint(sums.0.group(0));
        if V::COUNT == 8 {
            total.add(&QuadPoint(sums.0.group(1)).to_addend(), false);
        }
        total.to_point()
    }
}

/// In each group of four lanes, entry j of the result holds lane j of the four values.
#[cfg_attr(not(unoptimised), inline(always))]
fn transposed<V: Lanes>(values: [Loose<V>; 4]) -> [Loose<V>; 4] {
    let mut points = values;
    for limb in 0..5 {
        let mut rows = [[0; 4]; MAX_LANES];
        for (index, value) in values.iter().enumerate() {
            let mut groups = [[0; 4]; 2];
            value.0[limb].store(groups.as_flattened_mut());
            [rows[index], rows[index + 4]] = groups;
        }
        for (point, column) in points.iter_mut().zip(V::columns_of(&rows)) {
            point.0[limb] = column;
        }
    }
    points
}
