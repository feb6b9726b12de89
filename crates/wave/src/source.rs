//! Heap-free verification that reads only the rows in use: Algorithm 8.

use core::iter;
use core::num::NonZeroU32;

use crate::buffers::Length;
use crate::claim::{Claim, verdict};
use crate::codec::bitsliced::{self, Stored, words_for};
use crate::codec::compact;
use crate::params::Level;
use crate::trits::{Block, Trits, Vector};
use crate::{Error, KeySource, ParameterSet};

/// How a [`KeySource`] holds the rows of a public key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyLayout {
    /// The transport form, of `VerifyingKey::to_bytes`. Each row is decoded as it is read.
    Compact,
    /// The form of `VerifyingKey::to_bitsliced_bytes`: a quarter larger, and much faster.
    Bitsliced,
}

/// Verifies a signature under a public key in flash, a file or a one-pass stream.
///
/// `source` is asked for whole rows in ascending order: for about 55% of them (60% at levels 1 to
/// 5), and for none if the signature is malformed. It is trusted like any public key. Most damage
/// to it can only show as an invalid signature, since the key is never seen whole.
///
/// # Errors
/// [`Error::InvalidSignature`], whatever `source` returns, or [`Error::InvalidPublicKey`] for a
/// malformed compact row.
pub fn verify_from_source<P: ParameterSet>(
    source: &mut dyn KeySource,
    layout: KeyLayout,
    message: &[u8],
    signature: &[u8],
) -> Result<(), Error> {
    let mut blocks = P::ClaimBlocks::array(Block::ZERO);
    let mut claim = Claim::read::<P>(blocks.as_mut(), message, signature)?;
    match layout {
        KeyLayout::Compact => check_compact::<P::RowBlocks>(P::LEVEL, source, &mut claim),
        KeyLayout::Bitsliced => check_bitsliced::<P::RowBlocks>(P::LEVEL, source, &claim),
    }
}

/// The indices of the coefficients that are not zero, each with whether it is 1. A claim
/// has only zeros past the k-th.
fn terms<'a>(level: &Level, coefficients: &'a [Block]) -> impl Iterator<Item = (usize, bool)> + 'a {
    (0..words_for(level.k())).flat_map(move |at| {
        let Trits { mut nonzero, sign } = bitsliced::half_word(coefficients, at);
        iter::from_fn(move || {
            let bit = NonZeroU32::new(nonzero)?.trailing_zeros();
            nonzero &= nonzero - 1;
            Some((32 * at + bit as usize, sign >> bit & 1 == 0))
        })
    })
}

/// Lines 3 to 18 of Algorithm 8, on compact rows: adds ŝM to the claim's sum, and checks its
/// weight.
#[inline(never)]
pub(crate) fn check_compact<RowBlocks: Length>(
    level: &Level,
    source: &mut dyn KeySource,
    claim: &mut Claim,
) -> Result<(), Error> {
    let mut bytes = RowBlocks::array([0; 256usize.div_ceil(5)]);
    let bytes = &mut bytes.as_mut().as_flattened_mut()[..level.r().div_ceil(5)];
    let mut row = RowBlocks::array(Block::ZERO);
    let row = row.as_mut();
    for (index, added) in terms(level, claim.coefficients) {
        source.read(index * bytes.len(), bytes)?;
        compact::check_row(bytes, level.r())?;
        compact::unpack_row(bytes, level.r(), row);
        let term = |at| if added { row.word(at) } else { -row.word(at) };
        claim.sum.update(level.r(), |at, sum| sum + term(at));
    }
    verdict(claim.sum.weight() == claim.weight)
}

const BLOCK_WORDS: usize = words_for(256);
/// Rows are summed four at a time, which quarters the loads and stores of the sum.
const GROUP: usize = 4;

/// The sum, and room for [`GROUP`] rows. They lie together, so that one register reaches them all,
/// and are aligned, so that a source can fill a row by words or by DMA.
#[repr(C, align(8))]
struct Group<RowBlocks: Length> {
    sum: RowBlocks::Array<[Trits<u32>; BLOCK_WORDS]>,
    rows: [RowBlocks::Array<[Stored; BLOCK_WORDS]>; GROUP],
}

/// As [`check_compact`], on bitsliced rows.
#[inline(never)]
pub(crate) fn check_bitsliced<RowBlocks: Length>(
    level: &Level,
    source: &mut dyn KeySource,
    claim: &Claim,
) -> Result<(), Error> {
    let words = words_for(level.r());
    let mut group = Group::<RowBlocks> {
        sum: RowBlocks::array([Trits::default(); BLOCK_WORDS]),
        rows: [RowBlocks::array([[0; 8]; BLOCK_WORDS]); GROUP],
    };
    for (index, sum) in group.sum_mut(words).iter_mut().enumerate() {
        *sum = bitsliced::half_word(claim.sum, index);
    }
    // Rows to add fill the group from its front, and rows to subtract from its back.
    let (mut front, mut back) = (0, GROUP);
    for (index, added) in terms(level, claim.coefficients) {
        back -= usize::from(!added);
        let slot = if added { front } else { back };
        front += usize::from(added);
        source.read(index * 8 * words, group.row_mut(slot)[..words].as_flattened_mut())?;
        if front == back {
            group.add_rows(words, front);
            (front, back) = (0, GROUP);
        }
    }
    // The last group may not be full, and its unused rows must add nothing.
    (front..back).for_each(|slot| group.row_mut(slot).fill([0; 8]));
    group.add_rows(words, front);

    let sum = group.sum_mut(words);
    // A row's padding is not checked, so it must not count towards the weight.
    sum[words - 1].nonzero &= u32::MAX >> (32 * words - level.r());
    let weight: u32 = sum.iter().map(|trits| trits.nonzero.count_ones()).sum();
    verdict(weight as usize == claim.weight)
}

impl<RowBlocks: Length> Group<RowBlocks> {
    #[inline(always)]
    fn row_mut(&mut self, slot: usize) -> &mut [Stored] {
        self.rows[slot].as_mut().as_flattened_mut()
    }

    #[inline(always)]
    fn sum_mut(&mut self, words: usize) -> &mut [Trits<u32>] {
        &mut self.sum.as_mut().as_flattened_mut()[..words]
    }

    /// Adds the first `added` rows and subtracts the others.
    fn add_rows(&mut self, words: usize, added: usize) {
        match added {
            0 => self.add_split::<0>(words),
            1 => self.add_split::<1>(words),
            2 => self.add_split::<2>(words),
            3 => self.add_split::<3>(words),
            _ => self.add_split::<4>(words),
        }
    }

    #[inline(never)]
    fn add_split<const ADDED: usize>(&mut self, words: usize) {
        for (index, sum) in self.sum.as_mut().as_flattened_mut().iter_mut().enumerate().take(words)
        {
            for (slot, row) in self.rows.iter().enumerate() {
                let trits = bitsliced::load(&row.as_ref().as_flattened()[index]);
                *sum = if slot < ADDED { *sum + trits } else { *sum - trits };
            }
        }
    }
}
