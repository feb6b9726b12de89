//! The hot loops. Each is written once, in `loops` or `masked`, over the registers of any back end.
//! The one in `compact` is left to the compiler to vectorise, and `shuffles` is for AVX2 alone.

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
mod compact;
mod loops;
#[cfg(feature = "std")]
mod masked;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
mod portable;
#[cfg(all(feature = "std", target_arch = "x86_64", target_feature = "sse2"))]
mod shuffles;

#[cfg(feature = "std")]
pub(crate) use self::masked::Comparators;
#[cfg(feature = "std")]
use crate::trits::Word;
use crate::trits::{Bits, Block, Trits};

/// [`add_products`] takes a multiple of this many rows.
#[cfg(feature = "std")]
pub(crate) const ROW_GROUP: usize = 8;
/// The rows that one round of four Russians combines: four tables of four rows.
pub(crate) const PANEL: usize = 16;
/// Room for four tables of 81 combinations, with slack so that any byte is a safe index.
pub(crate) const TABLE_BLOCKS: usize = 3 * 81 + 256;

/// 256 bits, as four lanes of 64.
trait Register: Bits {
    fn load(lanes: &[u64; 4]) -> Self;
    fn lanes(self) -> [u64; 4];
    #[cfg(feature = "std")]
    fn shift_left(self, count: usize) -> Self;
    #[cfg(feature = "std")]
    fn shift_right(self, count: usize) -> Self;
    /// The wrapping difference in each lane.
    #[cfg(feature = "std")]
    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        let (left, right) = (self.lanes(), other.lanes());
        Self::load(&core::array::from_fn(|lane| left[lane].wrapping_sub(right[lane])))
    }
    /// The sum of 256 trits as integers, up to a multiple of 3, and at most 512.
    fn total(trits: Trits<Self>) -> u32;
    /// Hints that `block` is about to be read. The pointer need not be valid.
    fn prefetch(block: *const Block);

    /// The sum of *loose* trits, in which a zero may have either sign. It takes six operations,
    /// like the sum of tight ones, and saves one in each product or negation that feeds it.
    #[inline(always)]
    fn add_loose(sum: Trits<Self>, term: Trits<Self>) -> Trits<Self> {
        let flips = term.nonzero & (term.sign ^ sum.sign ^ sum.nonzero);
        Trits { nonzero: (sum.nonzero ^ term.nonzero) | flips, sign: sum.sign ^ flips }
    }

    /// Adds `term`, or its negative under the mask `negated`, to a loose sum.
    #[inline(always)]
    fn add_signed(sum: Trits<Self>, term: Trits<Self>, negated: Self) -> Trits<Self> {
        Self::add_loose(sum, Trits { sign: term.sign ^ negated, ..term })
    }

    /// Adds a product to a loose sum.
    #[inline(always)]
    fn add_product(sum: Trits<Self>, left: Trits<Self>, right: Trits<Self>) -> Trits<Self> {
        let nonzero = left.nonzero & right.nonzero;
        Self::add_loose(sum, Trits { nonzero, sign: left.sign ^ right.sign })
    }

    /// Clears the signs of the zeros in a loose sum.
    #[inline(always)]
    fn tighten(sum: Trits<Self>) -> Trits<Self> {
        Trits { sign: sum.sign & sum.nonzero, ..sum }
    }
}

petrel_base::kernels! {
    /// Adds to `sum` each of `rows`, as wide as `sum`, times its coefficient. Variable-time.
    ///
    /// `scratch` has an entry for each row. Further coefficients are ignored.
    pub(crate) fn add_combination(
        sum: &mut [Block],
        rows: &[Block],
        coefficients: &[Block],
        scratch: &mut [u16],
    ) {
        portable: loops::add_combination::<portable::Lanes, 4>,
        avx2: loops::add_combination::<avx2::Ymm, 4>,
        neon: loops::add_combination::<neon::Pair, 8>,
    }

    /// Sets `sum` to the sum of `rows` times their coefficients, where it and `rows` have five
    /// trits in a byte. Variable-time.
    pub(crate) fn combine_compact(sum: &mut [u8], rows: &[u8], coefficients: &[Block]) {
        portable: compact::combine,
        avx2: compact::combine,
    }

    /// Adds `row` times `digit` to `sum`. Variable-time.
    pub(crate) fn add_multiple(sum: &mut [Block], row: &[Block], digit: u8) {
        portable: loops::add_multiple::<portable::Lanes>,
        avx2: loops::add_multiple::<avx2::Ymm>,
    }

    /// Four Russians: adds to each block of `strip` the combination of `basis` that its `digits`
    /// name, four trits in base 3 a byte. Variable-time.
    pub(crate) fn add_tabulated(
        strip: &mut [Block],
        basis: &[Block; PANEL],
        digits: &[[u8; 4]],
        tables: &mut [Block; TABLE_BLOCKS],
    ) {
        portable: loops::add_tabulated::<portable::Lanes>,
        avx2: loops::add_tabulated::<avx2::Ymm>,
    }

    /// The dot product of `vector` with each of `rows`, as 0, 1 or 2. Constant-time.
    pub(crate) fn dot_products(rows: &[Block], vector: &[Block], products: &mut [u8]) {
        portable: loops::dot_products::<portable::Lanes>,
        avx2: loops::dot_products::<avx2::Ymm>,
        neon: loops::dot_products::<neon::Pair>,
    }

    /// Transposes the four 64 × 64 matrices that lie side by side in `tile`. Constant-time.
    #[cfg(feature = "std")]
    pub(crate) fn transpose(tile: &mut [Block; 64]) {
        portable: loops::transpose::<portable::Lanes>,
        avx2: loops::transpose::<avx2::Ymm>,
    }

    /// The fewest signatures for which the tables of [`add_tabulated`] save more than they cost.
    pub(crate) fn smallest_batch() -> usize {
        portable: constant::<120>,
        avx2: constant::<40>,
    }
}

// These are all constant-time.
#[cfg(feature = "std")]
petrel_base::kernels! {
    /// Adds to block `strip`·`stride` + `row` of `sums` the combination of `basis[strip]` that
    /// `coefficients[row]` gives, for each strip and row.
    pub(crate) fn add_products(
        sums: &mut [Block],
        stride: usize,
        basis: &[[Block; 64]],
        coefficients: &[Word],
    ) {
        portable: masked::add_products::<portable::Lanes, 2>,
        avx2: shuffles::add_products,
    }

    /// Subtracts from each block of `vector` a combination of up to 64 blocks of `rows`. `layout`
    /// is their number, and the distance from those for one block of `vector` to those for the
    /// next.
    pub(crate) fn subtract_combination(
        vector: &mut [Block],
        rows: &[Block],
        layout: (usize, usize),
        coefficients: Word,
    ) {
        portable: masked::subtract_combination::<portable::Lanes>,
        avx2: masked::subtract_combination::<avx2::Ymm>,
    }

    /// Word `column` of `words`, plus a donor if its trit at `column` is zero. The donor is the
    /// first of the `window` words from there on whose trit is not. It gets a bit in `marks`, which
    /// must be zero. `column` is below 64, and `column` + `window` is at most 256.
    pub(crate) fn find_pivot(
        words: &[Block],
        column: usize,
        window: usize,
        marks: &mut [u64; 4],
    ) -> Word {
        portable: masked::find_pivot::<portable::Lanes>,
        avx2: masked::find_pivot::<avx2::Ymm>,
    }

    /// In each strip of `height` blocks, adds to row `first` + i the row from `first` on that
    /// `donors[i]` marks, if there is one. A donor is a later row, and less than `window` later.
    pub(crate) fn add_donors(
        strips: &mut [Block],
        height: usize,
        first: usize,
        donors: &[Block],
        window: usize,
    ) {
        portable: masked::add_donors::<portable::Lanes, 1>,
        avx2: masked::add_donors::<avx2::Ymm, 4>,
    }

    /// Subtracts from each word `pivot` times that word's own trit at `column`.
    pub(crate) fn clear_column(words: &mut [Block], column: usize, pivot: Word) {
        portable: masked::clear_column::<portable::Lanes>,
        avx2: masked::clear_column::<avx2::Ymm>,
    }

    /// Overwrites each block in the set `arrivals` with the one that is `distance` above it.
    pub(crate) fn move_down(blocks: &mut [Block], distance: usize, arrivals: &[u64]) {
        portable: masked::move_down::<portable::Lanes>,
        avx2: masked::move_down::<avx2::Ymm>,
    }

    /// Swaps the pairs whose lower positions are in the set `swaps`.
    pub(crate) fn swap_pairs(blocks: &mut [Block], comparators: Comparators, swaps: &[u64]) {
        portable: masked::swap_pairs::<portable::Lanes>,
        avx2: masked::swap_pairs::<avx2::Ymm>,
    }

    /// Replaces the 16-bit field of `entries` at whose place `indices` holds `index`, and returns
    /// what it held. All fields are below 2^15, and there is a multiple of 16 of them.
    pub(crate) fn replace_entry(
        entries: &mut [u64],
        indices: &[u64],
        index: u16,
        new: u16,
    ) -> u16 {
        portable: masked::replace_entry::<portable::Lanes>,
        avx2: masked::replace_entry::<avx2::Ymm>,
    }
}

const fn constant<const VALUE: usize>() -> usize {
    VALUE
}
