//! The signer's constant-time loops, in which secrets act only through masks. All is inlined, so
//! that it takes on the dispatcher's CPU features.

use core::hint::black_box;

use super::Register;
use super::loops::{load, store};
use crate::masks::Masks;
use crate::trits::{Block, Trits, Vector, Word};

/// One stage of a sorting network. It pairs each of its lower positions with the one that is
/// `distance` above, and no position is in two pairs.
#[derive(Clone, Copy)]
pub(crate) struct Comparators {
    /// From `first` on, `run` positions are lower ones and the next `run` are not, by turns.
    /// `run` is a power of two.
    pub(crate) first: usize,
    pub(crate) run: usize,
    pub(crate) distance: usize,
}

impl Comparators {
    #[inline(always)]
    pub(crate) fn lower_positions(self, len: usize) -> impl Iterator<Item = usize> {
        let position = move |count: usize| self.first + count + (count & !(self.run - 1));
        (0..len).map(position).take_while(move |position| position + self.distance < len)
    }
}

#[inline(always)]
fn splat<R: Register>(lane: u64) -> R {
    R::load(&[lane; 4])
}

/// The bits in which two blocks differ, under a mask.
#[inline(always)]
fn difference<R: Register>(left: Trits<R>, right: Trits<R>, mask: u64) -> Trits<R> {
    flip(left, right) & splat(mask)
}

#[inline(always)]
fn flip<R: Register>(trits: Trits<R>, bits: Trits<R>) -> Trits<R> {
    Trits { nonzero: trits.nonzero ^ bits.nonzero, sign: trits.sign ^ bits.sign }
}

/// Two masks for each of 64 coefficients. A vector register loads one for nothing, whereas making
/// it would cost a third as much as using it.
struct Factors(Trits<[u64; 64]>);

impl Factors {
    const ZERO: Self = Self(Trits { nonzero: [0; 64], sign: [0; 64] });

    #[inline(always)]
    fn set<R: Register>(&mut self, coefficients: Word) {
        spread::<R>(coefficients.nonzero, &mut self.0.nonzero);
        spread::<R>(coefficients.sign, &mut self.0.sign);
        black_box(self);
    }

    #[inline(always)]
    fn get<R: Register>(&self, index: usize) -> Trits<R> {
        Trits { nonzero: splat(self.0.nonzero[index]), sign: splat(self.0.sign[index]) }
    }
}

#[inline(always)]
fn spread<R: Register>(bits: u64, masks: &mut [u64; 64]) {
    let mut lanes = R::load(&[bits, bits >> 1, bits >> 2, bits >> 3]);
    for four in masks.as_chunks_mut().0 {
        *four = splat::<R>(0).minus(lanes & splat(1)).lanes();
        lanes = lanes.shift_right(4);
    }
}

/// Each load of the basis serves `GROUP` rows, whose sums should fit the registers.
#[inline(always)]
pub(super) fn add_products<R: Register, const GROUP: usize>(
    sums: &mut [Block],
    stride: usize,
    basis: &[[Block; 64]],
    coefficients: &[Word],
) {
    let mut factors = [Factors::ZERO; GROUP];
    for (group, coefficients) in coefficients.as_chunks::<GROUP>().0.iter().enumerate() {
        for row in 0..GROUP {
            factors[row].set::<R>(coefficients[row]);
        }
        for (strip, basis) in basis.iter().enumerate() {
            let sums = &mut sums[strip * stride + group * GROUP..][..GROUP];
            let mut totals = [load::<R>(&Block::ZERO); GROUP];
            for row in 0..GROUP {
                totals[row] = load(&sums[row]);
            }
            for (index, block) in basis.iter().enumerate() {
                let block = load(block);
                for row in 0..GROUP {
                    totals[row] = R::add_product(totals[row], block, factors[row].get(index));
                }
            }
            for row in 0..GROUP {
                sums[row] = store(R::tighten(totals[row]));
            }
        }
    }
}

#[inline(always)]
pub(super) fn subtract_combination<R: Register>(
    vector: &mut [Block],
    rows: &[Block],
    (count, stride): (usize, usize),
    coefficients: Word,
) {
    let mut factors = Factors::ZERO;
    factors.set::<R>(-coefficients);
    for (strip, block) in vector.iter_mut().enumerate() {
        // Two sums hide each other's latency.
        let (mut even, mut odd) = (load::<R>(block), load::<R>(&Block::ZERO));
        let (pairs, rest) = rows[strip * stride..][..count].as_chunks::<2>();
        for (pair, index) in pairs.iter().zip(0..32) {
            // Callers go on to the next 64 rows, in more strips than a processor would follow.
            R::prefetch(pair.as_ptr().wrapping_add(64));
            R::prefetch(pair.as_ptr().wrapping_add(65));
            even = R::add_product(even, load(&pair[0]), factors.get(2 * index));
            odd = R::add_product(odd, load(&pair[1]), factors.get(2 * index + 1));
        }
        if let [last] = rest {
            even = R::add_product(even, load(last), factors.get(count - 1));
        }
        *block = store(R::tighten(R::add_loose(even, odd)));
    }
}

#[inline(always)]
pub(super) fn find_pivot<R: Register>(
    words: &[Block],
    column: usize,
    window: usize,
    marks: &mut [u64; 4],
) -> Word {
    let (masks, zero, one) = (Masks::new(), splat::<R>(black_box(0)), splat::<R>(1));
    let mut found = masks.bit(words.word(column).nonzero, column);
    let mut donor = load::<R>(&Block::ZERO);
    let reached = &words[..words.len().min((column + window).div_ceil(4))];
    for (index, (blocks, mark)) in reached.chunks(16).zip(marks).enumerate() {
        let mut lanes = zero;
        for block in blocks.iter().rev() {
            lanes = lanes.shift_left(4) | R::load(&block.nonzero).shift_right(column) & one;
        }
        let [a, b, c, d] = lanes.lanes();
        let in_window = masks.first(column + window, index) & !masks.first(column, index);
        let candidates = (a | b << 1 | c << 2 | d << 3) & in_window & !found;
        *mark = candidates & candidates.wrapping_neg();
        found |= !masks.is_zero(candidates);

        let mut lanes = R::load(&[*mark, *mark >> 1, *mark >> 2, *mark >> 3]);
        for block in blocks {
            donor = donor | load(block) & zero.minus(lanes & one);
            lanes = lanes.shift_right(4);
        }
    }
    let donor = store(donor);
    words.word(column) + (donor.word(0) | donor.word(1) | donor.word(2) | donor.word(3))
}

/// Each load of a row serves `GROUP` sums, which should fit the registers.
#[inline(always)]
pub(super) fn add_donors<R: Register, const GROUP: usize>(
    strips: &mut [Block],
    height: usize,
    first: usize,
    donors: &[Block],
    window: usize,
) {
    let mut selections = [[0; 256]; GROUP];
    for (start, donors) in (0..).step_by(GROUP).zip(donors.chunks(GROUP)) {
        for (selection, donor) in selections.iter_mut().zip(donors) {
            for (masks, &marks) in selection.as_chunks_mut().0.iter_mut().zip(&donor.nonzero) {
                spread::<R>(marks, masks);
            }
        }
        black_box(&mut selections);
        let end = (start + donors.len() - 1 + window).min(height - first).min(256);
        for strip in strips.chunks_exact_mut(height) {
            let rows = &mut strip[first..][..end];
            let mut selected = [load::<R>(&Block::ZERO); GROUP];
            for (index, block) in rows.iter().enumerate().skip(start + 1) {
                let block = load(block);
                for slot in 0..GROUP {
                    selected[slot] = selected[slot] | block & splat(selections[slot][index]);
                }
            }
            for (row, selected) in rows[start..][..donors.len()].iter_mut().zip(selected) {
                *row = store(load(row) + selected);
            }
        }
    }
}

#[inline(always)]
pub(super) fn clear_column<R: Register>(words: &mut [Block], column: usize, pivot: Word) {
    let (zero, one) = (splat::<R>(black_box(0)), splat::<R>(1));
    let pivot = Trits { nonzero: splat::<R>(pivot.nonzero), sign: splat(pivot.sign) };
    for block in words {
        let four = load::<R>(block);
        let factors = Trits {
            nonzero: zero.minus(four.nonzero.shift_right(column) & one),
            sign: zero.minus(four.sign.shift_right(column) & one),
        };
        *block = store(four - pivot * factors);
    }
}

#[inline(always)]
pub(super) fn move_down<R: Register>(blocks: &mut [Block], distance: usize, arrivals: &[u64]) {
    let masks = Masks::new();
    for low in 0..blocks.len() - distance {
        let (old, new) = (load::<R>(&blocks[low]), load(&blocks[low + distance]));
        blocks[low] = store(flip(old, difference(old, new, masks.member(arrivals, low))));
    }
}

#[inline(always)]
pub(super) fn swap_pairs<R: Register>(
    blocks: &mut [Block],
    comparators: Comparators,
    swaps: &[u64],
) {
    let masks = Masks::new();
    for low in comparators.lower_positions(blocks.len()) {
        let high = low + comparators.distance;
        let (left, right) = (load::<R>(&blocks[low]), load(&blocks[high]));
        let bits = difference(left, right, masks.member(swaps, low));
        (blocks[low], blocks[high]) = (store(flip(left, bits)), store(flip(right, bits)));
    }
}

#[inline(always)]
pub(super) fn replace_entry<R: Register>(
    entries: &mut [u64],
    indices: &[u64],
    index: u16,
    new: u16,
) -> u16 {
    const ONES: u64 = u64::MAX / 0xffff;
    let (index, top) = (splat::<R>(u64::from(index) * ONES), splat::<R>(black_box(ONES << 15)));
    let (replacement, mut changes) = (splat::<R>(u64::from(new) * ONES), splat::<R>(0));
    for (entries, indices) in entries.as_chunks_mut().0.iter_mut().zip(indices.as_chunks().0) {
        // Subtracting from a field's top bit leaves that bit set only where the index matches.
        // The fields are below 2^15, so none borrows from the next.
        let found = top.minus(R::load(indices) ^ index) & top;
        let change = (R::load(entries) ^ replacement) & found.minus(found.shift_right(15));
        *entries = (R::load(entries) ^ change).lanes();
        changes = changes | change;
    }
    let change = changes.lanes().into_iter().fold(0, |all, lane| all | lane);
    let change = change | change >> 32;
    (change | change >> 16) as u16 ^ new
}
