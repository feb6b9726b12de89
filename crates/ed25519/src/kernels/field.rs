//! Arithmetic modulo p in every lane at once, on five limbs of 51 bits.
//!
//! Register i holds limb i of each lane's element. A product is [`Loose`]; sums and differences are
//! taken on loose values; and one round of carries makes a value [`Tight`] enough to be a factor.
//!
//! Large functions are not forced inline in an unoptimised build, which would give each copy
//! its own part of one stack frame.

use super::super::field::FieldElement;
use super::lanes::{Lanes, MAX_LANES, Quad};

const LIMB_BITS: u64 = 51;
const LIMB_MASK: u64 = (1 << LIMB_BITS) - 1;

/// Every limb of a tight value is below this: 51 bits of its own, and at most 19 carries of 13
/// bits.
pub(crate) const TIGHT_BOUND: u64 = (1 << LIMB_BITS) + (1 << 18);
/// Every limb of a product is below this in magnitude. See [`Loose::from_columns`].
pub(crate) const PRODUCT_BOUND: u64 = 1 << 59;
/// Every limb of a loose value is below this in magnitude, so it can be the sum of eight products.
/// The curve's formulas add at most four.
pub(crate) const LOOSE_BOUND: u64 = 8 * PRODUCT_BOUND;

/// Elements with signed limbs, below [`LOOSE_BOUND`] in magnitude.
#[derive(Clone, Copy)]
pub(crate) struct Loose<V>(pub(super) [V; 5]);

/// Elements with limbs below [`TIGHT_BOUND`], each in the form of [`Lanes::to_factor`].
#[derive(Clone, Copy)]
pub(crate) struct Tight<V>(pub(super) [V; 5]);

/// Evaluates an expression for each limb. A closure would not take on the kernel's CPU features.
macro_rules! each_limb {
    ($index:ident => $limb:expr) => {{
        let mut limbs = [V::splat(0); 5];
        for $index in 0..5 {
            limbs[$index] = $limb;
        }
        limbs
    }};
}

impl<V: Lanes> Loose<V> {
    /// Gives lane j the integer `rows[j]`, which may have all 256 bits. The limbs are tight
    /// already.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn from_rows(rows: &[[u64; 4]]) -> Self {
        let words = V::columns_of(rows);
        let mut limbs = each_limb!(index => {
            let (word, shift) = (index * 51 / 64, index as u64 * 51 % 64);
            let mut limb = words[word].shr(V::splat(shift));
            if shift + LIMB_BITS > 64 {
                limb = limb.xor(words[word + 1].shl(V::splat(64 - shift)));
            }
            limb.and(V::splat(LIMB_MASK))
        });
        limbs[0] = limbs[0].plus_19_times(words[3].shr(V::splat(63)));
        Self(limbs)
    }

    /// The element of each of the first `N` lanes.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn to_elements<const N: usize>(self) -> [FieldElement; N] {
        let mut stored = [[0; MAX_LANES]; 5];
        for (limb, words) in self.carried::<true>().into_iter().zip(&mut stored) {
            limb.store(words);
        }
        core::array::from_fn(|lane| element_of(stored.each_ref().map(|words| words[lane])))
    }

    /// The first four lanes, or the second four.
    #[inline(always)]
    pub(super) fn group(self, index: usize) -> Loose<V::Quad> {
        let mut group = [V::Quad::splat(0); 5];
        for (part, limb) in group.iter_mut().zip(self.0) {
            let mut words = [0; MAX_LANES];
            limb.store(&mut words);
            *part = V::Quad::load(&words[4 * index..]);
        }
        Loose(group)
    }

    #[inline(always)]
    pub(super) fn plus(self, other: Self) -> Self {
        Self(each_limb!(index => self.0[index].add(other.0[index])))
    }

    #[inline(always)]
    pub(super) fn minus(self, other: Self) -> Self {
        Self(each_limb!(index => self.0[index].sub(other.0[index])))
    }

    /// Negates the lanes in which `mask` is all ones. It must be zero in the others.
    #[inline(always)]
    pub(super) fn negated_where(self, mask: V) -> Self {
        Self(each_limb!(index => self.0[index].xor(mask).sub(mask)))
    }

    #[inline(always)]
    pub(super) fn tight(self) -> Tight<V> {
        let limbs = self.carried::<true>();
        Tight(each_limb!(index => limbs[index].to_factor()))
    }

    /// [`tight`](Self::tight) of a sum of products, or of values from rows. It saves a step where
    /// those have no negative limbs.
    #[inline(always)]
    pub(super) fn tight_sum(self) -> Tight<V> {
        let limbs = if V::SPLIT == 52 { self.carried::<false>() } else { self.carried::<true>() };
        Tight(each_limb!(index => limbs[index].to_factor()))
    }

    /// Each limb keeps 51 bits and takes the carry of the limb below. The lowest takes 19 times
    /// that of the highest, since 2^255 = 19 (mod p).
    #[cfg_attr(not(unoptimised), inline(always))]
    fn carried<const SIGNED: bool>(self) -> [V; 5] {
        debug_assert!(are_below(&self.0, LOOSE_BOUND));
        // Adding 2^12·p, which has about 2^63 in each limb, makes every limb positive.
        let positive = each_limb!(index => {
            let limb_of_p = LIMB_MASK - if index == 0 { 18 } else { 0 };
            if SIGNED { self.0[index].add(V::splat(limb_of_p << 12)) } else { self.0[index] }
        });
        debug_assert!(
            SIGNED || are_below(&each_limb!(index => positive[index].shr(V::splat(63))), 1)
        );
        let limbs = each_limb!(index => {
            let kept = positive[index].and(V::splat(LIMB_MASK));
            let carry = positive[(index + 4) % 5].shr(V::splat(LIMB_BITS));
            if index == 0 { kept.plus_19_times(carry) } else { kept.add(carry) }
        });
        debug_assert!(are_below(&limbs, TIGHT_BOUND));
        limbs
    }

    /// Reduces a product. `columns[k]` holds the sums of [`Lanes::multiply_add`] over all pairs of
    /// limbs whose indices add up to k.
    ///
    /// Counted with the factor 19, a limb receives at most 77 low parts, each below 2^52, and 95
    /// high parts, each worth at most 2^51 + 2^20. That is less than 2^59 in all.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn from_columns(columns: &[[V; 2]; 9]) -> Self {
        // A high part belongs to the next column, where it counts twice if the split is at bit 52.
        let high_shift = V::SPLIT - LIMB_BITS;
        let (mut sums, mut biases) = ([V::splat(0); 10], [0u64; 10]);
        for (index, [low, high]) in columns.iter().enumerate() {
            let pairs = 5 - index.abs_diff(4) as u64;
            sums[index] = sums[index].add(*low);
            sums[index + 1] = if high_shift == 1 { high.add(*high) } else { *high };
            biases[index] = biases[index].wrapping_add(V::BIASES[0].wrapping_mul(pairs));
            biases[index + 1] = V::BIASES[1].wrapping_mul(pairs) << high_shift;
        }
        let limbs = each_limb!(index => {
            // 19 = 1 + 2 + 16. The optimiser would make a multiplication of this, which is slow on
            // Intel's processors.
            let (low, high) = (sums[index], sums[index + 5]);
            let times_18 = high.add(high).add(high.shl(V::splat(4)).opaque());
            let bias = biases[index].wrapping_add(biases[index + 5].wrapping_mul(19));
            low.add(high).opaque().add(times_18).sub(V::splat(bias))
        });
        debug_assert!(are_below(&limbs, PRODUCT_BOUND));
        Self(limbs)
    }
}

impl<V: Lanes> Tight<V> {
    /// Gives lane j the integer `rows[j]`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn from_rows(rows: &[[u64; 4]]) -> Self {
        let limbs = Loose::<V>::from_rows(rows).0;
        Self(each_limb!(index => limbs[index].to_factor()))
    }

    /// `element` in every lane.
    #[inline(always)]
    pub(super) fn splat(element: FieldElement) -> Self {
        Self::from_rows(&[element.to_words(); MAX_LANES])
    }

    /// Takes the lanes of `other` in which `mask` is all ones. It must be zero in the others.
    #[inline(always)]
    pub(super) fn or_where(&self, mask: V, other: &Self) -> Self {
        Self(each_limb!(index => self.0[index].xor(other.0[index]).and(mask).xor(self.0[index])))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn times(&self, other: &Self) -> Loose<V> {
        let mut columns = [[V::splat(0); 2]; 9];
        petrel_base::unroll!(I in [0, 1, 2, 3, 4] {
            for j in 0..5 {
                columns[I + j] = V::multiply_add(columns[I + j], self.0[I], other.0[j]);
            }
        });
        Loose::from_columns(&columns)
    }

    /// The square, in 15 products of limbs.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn squared(&self) -> Loose<V> {
        let mut columns = [[V::splat(0); 2]; 9];
        petrel_base::unroll!(I in [1, 2, 3, 4] {
            for j in 0..I {
                columns[I + j] = V::multiply_add(columns[I + j], self.0[I], self.0[j]);
            }
        });
        for [low, high] in &mut columns {
            (*low, *high) = (low.add(*low), high.add(*high));
        }
        for (index, limb) in self.0.into_iter().enumerate() {
            columns[2 * index] = V::multiply_add(columns[2 * index], limb, limb);
        }
        Loose::from_columns(&columns)
    }
}

impl<V: Quad> Loose<V> {
    /// In each group, lane j gets `factors[j]` times lane `sources[j]`. A factor is −1, 0, 1 or 2.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn picked(self, sources: [u8; 4], factors: [i8; 4]) -> Self {
        let (mut keep, mut shifts, mut signs) = ([0; 4], [0; 4], [0; 4]);
        for (lane, factor) in factors.into_iter().enumerate() {
            keep[lane] = u64::from(factor != 0).wrapping_neg();
            shifts[lane] = u64::from(factor == 2);
            signs[lane] = u64::from(factor < 0).wrapping_neg();
        }
        let (keep, shifts) = (V::repeated(keep), V::repeated(shifts));
        Self(each_limb!(index => self.0[index].permuted(sources).and(keep).shl(shifts)))
            .negated_where(V::repeated(signs))
    }
}

impl<V: Quad> Tight<V> {
    /// In each group, lane j gets lane `sources[j]`.
    #[inline(always)]
    pub(super) fn permuted(self, sources: [u8; 4]) -> Self {
        Self(each_limb!(index => self.0[index].permuted(sources)))
    }
}

/// The element with these tight limbs. Their sum is below 2^256.
fn element_of(limbs: [u64; 5]) -> FieldElement {
    let (mut words, mut carry) = ([0; 4], u128::from(limbs[0]));
    for (index, word) in words.iter_mut().enumerate() {
        carry += u128::from(limbs[index + 1]) << (51 * (index + 1) - 64 * index);
        *word = carry as u64;
        carry >>= 64;
    }
    FieldElement::from_words(words)
}

/// Whether every lane of every limb, taken as signed, is below `bound` in magnitude.
fn are_below<V: Lanes>(limbs: &[V; 5], bound: u64) -> bool {
    limbs.iter().all(|limb| {
        let mut words = [0; MAX_LANES];
        limb.store(&mut words);
        words.iter().all(|word| word.cast_signed().unsigned_abs() < bound)
    })
}
