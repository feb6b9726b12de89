//! The ring's kernels for a 32-bit CPU without vectors, one coefficient to a register. They take
//! and give what their namesakes in `ntt` and `ring` do, but a prepared factor has its own form.
//!
//! Products are Plantard's: a factor w is held as the fraction w/q in 32 bits, so that a wrapping
//! multiplication leaves the fractional part of xw/q, and scaling by q gives the centred residue.

use super::roots::{block_root, reciprocal};
use crate::params::Q;

/// 2^32 w/q mod 2^32, to within ½.
type Fraction = i32;

/// q⁻¹ mod 2^32.
const Q_INVERSE: i32 = 150_982_657;
const _: () = assert!(Q_INVERSE.wrapping_mul(Q as i32) == 1);
/// A centred residue of w times this, multiplied by [`Q_INVERSE`], is the fraction of w.
const SCALE: i64 = -(1 << 32) % Q as i64;
const ONE: Fraction = fraction(1);

const fn fraction(w: i64) -> Fraction {
    let half = Q as i64 / 2;
    (((w * SCALE + half).rem_euclid(Q as i64) - half) as i32).wrapping_mul(Q_INVERSE)
}

/// xw mod q, within ±(q - 1)/2, for x within ±2^18.
///
/// In units of the result, the fraction's error comes to under ±0.38, and dropping 16 bits loses
/// under 0.19. Adding 0.59 brings their sum between 0 and 1.
#[inline(always)]
fn times(x: i32, w: Fraction) -> i32 {
    ((x.wrapping_mul(w) >> 16) * i32::from(Q) + 0x9800) >> 16
}

/// Twiddles for a degree of 32 `PAIRS`. Block j of a layer with m blocks has entry m + j.
pub(crate) struct Twiddles<const PAIRS: usize>([[Fraction; 32]; PAIRS]);

/// [`Twiddles`] of any degree.
#[derive(Debug)]
pub(crate) struct Tables {
    twiddles: &'static [Fraction],
    /// From a slot to its prepared form.
    preparing: Fraction,
}

impl<const PAIRS: usize> Twiddles<PAIRS> {
    pub(crate) const fn new() -> Self {
        let mut twiddles = [[0; 32]; PAIRS];
        let mut block = 0;
        while block < 32 * PAIRS {
            twiddles[block / 32][block % 32] = fraction(block_root(block, false));
            block += 1;
        }
        Self(twiddles)
    }

    pub(crate) const fn tables(&'static self) -> Tables {
        let preparing = fraction(SCALE * reciprocal(32 * PAIRS));
        Tables { twiddles: self.0.as_flattened(), preparing }
    }
}

/// Replaces each four coefficients that are a quarter of `block` apart.
#[inline(always)]
fn update_quarters(block: &mut [i16], butterflies: impl Fn([i32; 4]) -> [i32; 4]) {
    let quarter = block.len() / 4;
    let (low, high) = block.split_at_mut(2 * quarter);
    let ((a, b), (c, d)) = (low.split_at_mut(quarter), high.split_at_mut(quarter));
    for (((a, b), c), d) in a.iter_mut().zip(b).zip(c).zip(d) {
        let [w, x, y, z] = butterflies([(*a).into(), (*b).into(), (*c).into(), (*d).into()]);
        (*a, *b, *c, *d) = (w as i16, x as i16, y as i16, z as i16);
    }
}

/// Replaces each two coefficients that are half of `poly` apart.
#[inline(always)]
fn update_halves(poly: &mut [i16], butterfly: impl Fn(i32, i32) -> (i32, i32)) {
    let (low, high) = poly.split_at_mut(poly.len() / 2);
    for (a, b) in low.iter_mut().zip(high) {
        let (x, y) = butterfly((*a).into(), (*b).into());
        (*a, *b) = (x as i16, y as i16);
    }
}

/// The twiddles of two layers: one for each of `blocks` blocks, and two for its halves.
#[inline(always)]
fn two_layers(
    tables: &Tables,
    blocks: usize,
) -> impl DoubleEndedIterator<Item = (&Fraction, &[Fraction; 2])> {
    let (outer, inner) = tables.twiddles[blocks..4 * blocks].split_at(blocks);
    outer.iter().zip(inner.as_chunks().0)
}

#[inline(always)]
fn butterfly(x: i32, y: i32, w: Fraction) -> (i32, i32) {
    let y = times(y, w);
    (x + y, x - y)
}

/// `w` is minus the inverse of the forward twiddle, which is that of the layer's mirrored block.
#[inline(always)]
fn inverse_butterfly(x: i32, y: i32, w: Fraction) -> (i32, i32) {
    (x + y, times(y - x, w))
}

/// Takes coefficients within ±1.5 q, and gives slots within the same bound. Layers go in twos,
/// after a single one if their number is odd.
#[inline(never)]
fn forward(tables: &Tables, poly: &mut [i16]) {
    let mut blocks = 1 + poly.len().ilog2() as usize % 2;
    if blocks == 2 {
        update_halves(poly, |x, y| butterfly(x, y, tables.twiddles[1]));
    }
    while blocks < poly.len() {
        let each_block = poly.chunks_exact_mut(poly.len() / blocks);
        for (block, (&outer, &[left, right])) in each_block.zip(two_layers(tables, blocks)) {
            update_quarters(block, |[a, b, c, d]| {
                let ((a, c), (b, d)) = (butterfly(times(a, ONE), c, outer), butterfly(b, d, outer));
                let ((a, b), (c, d)) = (butterfly(a, b, left), butterfly(c, d, right));
                [a, b, c, d]
            });
        }
        blocks *= 4;
    }
}

/// Takes centred slots, and gives d times the coefficients, centred.
#[inline(never)]
fn inverse(tables: &Tables, poly: &mut [i16]) {
    let mut blocks = poly.len() / 4;
    while blocks > 0 {
        let each_block = poly.chunks_exact_mut(poly.len() / blocks);
        for (block, (&outer, &[right, left])) in each_block.zip(two_layers(tables, blocks).rev()) {
            update_quarters(block, |[a, b, c, d]| {
                let ((a, b), (c, d)) =
                    (inverse_butterfly(a, b, left), inverse_butterfly(c, d, right));
                let ((a, c), (b, d)) =
                    (inverse_butterfly(a, c, outer), inverse_butterfly(b, d, outer));
                [times(a, ONE), times(b, ONE), c, d]
            });
        }
        blocks /= 4;
    }
    if poly.len().ilog2() % 2 == 1 {
        update_halves(poly, |x, y| {
            let (x, y) = inverse_butterfly(x, y, tables.twiddles[1]);
            (times(x, ONE), y)
        });
    }
}

pub(super) fn prepare(tables: &Tables, poly: &mut [i16]) {
    forward(tables, poly);
    poly.iter_mut().for_each(|slot| *slot = times((*slot).into(), tables.preparing) as i16);
}

pub(super) fn multiply(tables: &Tables, poly: &mut [i16], prepared: &[i16]) {
    forward(tables, poly);
    for (slot, &factor) in poly.iter_mut().zip(prepared) {
        *slot = times((*slot).into(), Q_INVERSE.wrapping_mul(factor.into())) as i16;
    }
    inverse(tables, poly);
}

pub(super) fn add_centred(sum: &mut [i16], term: &[i16]) {
    for (sum, &term) in sum.iter_mut().zip(term) {
        *sum = times(i32::from(*sum) + i32::from(term), ONE) as i16;
    }
}

pub(super) fn centre_words(words: &mut [i16]) {
    words.iter_mut().for_each(|word| *word = times((*word as u16).into(), ONE) as i16);
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use std::vec::Vec;

    use petrel_base::cpu::Backend;
    use petrel_testkit::SeededRng;

    use super::*;
    use crate::fixtures::{centred, schoolbook};
    use crate::kernels;

    #[test]
    fn products_are_exactly_centred_up_to_their_bound() {
        for w in 0..i64::from(Q) {
            // The error is linear in x, so it is greatest at the ends.
            for x in (0..64).flat_map(|i| [i - (1 << 18), i - 32, (1 << 18) - i]) {
                assert_eq!(times(x, fraction(w)), i32::from(centred(i64::from(x) * w)), "{x} {w}");
            }
        }
    }

    #[test]
    fn ring_products_match_the_schoolbook_at_extreme_inputs() {
        static SMALL: Twiddles<16> = Twiddles::new();
        static LARGE: Twiddles<32> = Twiddles::new();
        let mut rng = SeededRng::new(3);
        for tables in [SMALL.tables(), LARGE.tables()] {
            for case in 0..40 {
                let [mut a, mut b] = [18433, 12288].map(|size: i16| {
                    let coefficient = |i: usize| match case {
                        0..12 => [size, -size][i >> case & 1],
                        12..24 => [size, -size][rng.below(2)],
                        _ => i16::from_le_bytes(rng.array()) % size,
                    };
                    (0..tables.twiddles.len()).map(coefficient).collect::<Vec<_>>()
                });
                let expected = schoolbook(&a, &b).into_iter().map(centred);
                let expected: Vec<_> = expected.collect();
                prepare(&tables, &mut b);
                multiply(&tables, &mut a, &b);
                assert_eq!(a, expected, "case {case}");
            }
        }
    }

    #[test]
    fn centring_matches_the_vector_kernels_on_every_input() {
        let mut words: [Vec<i16>; 2] = [(); 2].map(|()| (i16::MIN..=i16::MAX).collect());
        centre_words(&mut words[0]);
        kernels::centre_words(Backend::Portable, &mut words[1]);
        assert!(words[0] == words[1]);

        let admitted: Vec<i16> = (-16344..16344).collect();
        for term in [-16344, 1, 16344].map(|term| std::vec![term; admitted.len()]) {
            let mut sums = [admitted.clone(), admitted.clone()];
            add_centred(&mut sums[0], &term);
            kernels::add_centred(Backend::Portable, &mut sums[1], &term);
            assert!(sums[0] == sums[1]);
        }
    }
}
