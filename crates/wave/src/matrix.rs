//! Matrices over F3, in two layouts. Both are wiped on drop.

use alloc::boxed::Box;
#[cfg(feature = "std")]
use core::ops::Range;

use petrel_base::cpu::Backend;
use zeroize::{DefaultIsZeroes, Zeroizing};

use crate::codec::compact::BASE_3_OF_BITS;
use crate::kernels::{self, PANEL, TABLE_BLOCKS};
use crate::trits::{Block, Word, blocks_for};
#[cfg(feature = "std")]
use crate::trits::{Vector, Writer};

/// Memory that never moves and is wiped on drop.
pub(crate) type Secret<T> = Zeroizing<Box<[T]>>;

pub(crate) fn zeroed<T: DefaultIsZeroes>(len: usize) -> Secret<T> {
    Zeroizing::new(alloc::vec![T::default(); len].into_boxed_slice())
}

#[cfg(feature = "std")]
pub(crate) fn zero_vector(trits: usize) -> Secret<Block> {
    zeroed(blocks_for(trits))
}

/// Two vectors of the given lengths, one after the other.
#[cfg(feature = "std")]
pub(crate) fn joined(parts: [(&[Block], usize); 2]) -> Secret<Block> {
    let mut vector = zero_vector(parts[0].1 + parts[1].1);
    let mut writer = Writer::new(&mut vector);
    parts.into_iter().for_each(|(part, len)| writer.extend(part, len));
    writer.finish();
    vector
}

/// A matrix stored row by row, for sums of rows and dot products.
#[derive(Clone)]
pub(crate) struct Rows {
    blocks: Secret<Block>,
    /// The blocks in a row.
    width: usize,
}

impl Rows {
    pub(crate) fn zero(rows: usize, columns: usize) -> Self {
        Self { blocks: zeroed(rows * blocks_for(columns)), width: blocks_for(columns) }
    }

    pub(crate) fn len(&self) -> usize {
        self.blocks.len() / self.width
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn row(&self, index: usize) -> &[Block] {
        &self.blocks[index * self.width..][..self.width]
    }

    #[cfg(feature = "std")]
    pub(crate) fn row_mut(&mut self, index: usize) -> &mut [Block] {
        &mut self.blocks[index * self.width..][..self.width]
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[Block]> {
        self.blocks.chunks_exact(self.width)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut [Block]> {
        self.blocks.chunks_exact_mut(self.width)
    }

    /// The blocks of `rows` rows at a time.
    #[cfg(feature = "std")]
    pub(crate) fn tiles(&self, rows: usize) -> impl Iterator<Item = &[Block]> {
        self.blocks.chunks(rows * self.width)
    }

    /// Adds `coefficients`·self to `sum`. `scratch` has an entry for each row.
    pub(crate) fn add_combination(
        &self,
        backend: Backend,
        coefficients: &[Block],
        sum: &mut [Block],
        scratch: &mut [u16],
    ) {
        let (sum, scratch) = (&mut sum[..self.width], &mut scratch[..self.len()]);
        kernels::add_combination(backend, sum, &self.blocks, coefficients, scratch);
    }

    /// The dot product of each row with `vector`, in constant time.
    pub(crate) fn dot_products(&self, backend: Backend, vector: &[Block], products: &mut [u8]) {
        kernels::dot_products(backend, &self.blocks, &vector[..self.width], products);
    }

    /// Replaces each pair of rows by its sum and its difference. An odd last row stays.
    #[cfg(feature = "std")]
    pub(crate) fn pair_rows(&mut self) {
        for pair in self.blocks.chunks_exact_mut(2 * self.width) {
            let (even, odd) = pair.split_at_mut(self.width);
            for index in 0..4 * self.width {
                let (a, b) = (even.word(index), odd.word(index));
                even.set_word(index, a + b);
                odd.set_word(index, a - b);
            }
        }
    }
}

/// A matrix stored in strips of 256 columns, for four Russians: a strip's tables fit the L1
/// cache, and the strip streams past them.
pub(crate) struct Strips {
    blocks: Secret<Block>,
    rows: usize,
    width: usize,
}

impl Strips {
    pub(crate) fn zero(rows: usize, columns: usize) -> Self {
        Self { blocks: zeroed(rows * blocks_for(columns)), rows, width: blocks_for(columns) }
    }

    pub(crate) fn len(&self) -> usize {
        self.rows
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn strip(&self, index: usize) -> &[Block] {
        &self.blocks[index * self.rows..][..self.rows]
    }

    pub(crate) fn strip_mut(&mut self, index: usize) -> &mut [Block] {
        &mut self.blocks[index * self.rows..][..self.rows]
    }

    #[cfg(feature = "std")]
    #[inline(always)]
    pub(crate) fn word(&self, row: usize, index: usize) -> Word {
        self.blocks[index / 4 * self.rows + row].word(index % 4)
    }

    /// Adds to each row from `row` on, in the strips from `strip` on, its combination of 64 other
    /// rows. `basis` has those for each such strip. Constant-time.
    #[cfg(feature = "std")]
    pub(crate) fn add_products(
        &mut self,
        backend: Backend,
        (row, strip): (usize, usize),
        basis: &[[Block; 64]],
        coefficients: &[Word],
    ) {
        let sums = &mut self.blocks[strip * self.rows + row..];
        kernels::add_products(backend, sums, self.rows, basis, coefficients);
    }

    /// Adds to row `first` + i the later row that `donors[i]` marks, within `window` rows.
    /// Constant-time.
    #[cfg(feature = "std")]
    pub(crate) fn add_donors(
        &mut self,
        backend: Backend,
        first: usize,
        donors: &[Block],
        window: usize,
    ) {
        kernels::add_donors(backend, &mut self.blocks, self.rows, first, donors, window);
    }

    /// Subtracts `coefficients`·self from `vector`. Further coefficients are ignored.
    /// Constant-time.
    #[cfg(feature = "std")]
    pub(crate) fn subtract_product(
        &self,
        backend: Backend,
        coefficients: &[Block],
        vector: &mut [Block],
    ) {
        for first in (0..self.rows).step_by(64) {
            let (rows, word) = (first..self.rows.min(first + 64), coefficients.word(first / 64));
            self.subtract_combination(backend, vector, rows, 0..self.width, word);
        }
    }

    /// Subtracts a combination of up to 64 `rows` from `vector`, in some `strips`. Constant-time.
    #[cfg(feature = "std")]
    pub(crate) fn subtract_combination(
        &self,
        backend: Backend,
        vector: &mut [Block],
        rows: Range<usize>,
        strips: Range<usize>,
        coefficients: Word,
    ) {
        if !strips.is_empty() {
            let blocks = &self.blocks[strips.start * self.rows + rows.start..];
            let layout = (rows.len(), self.rows);
            kernels::subtract_combination(
                backend,
                &mut vector[strips],
                blocks,
                layout,
                coefficients,
            );
        }
    }

    #[cfg(feature = "std")]
    #[inline(always)]
    pub(crate) fn set_word(&mut self, row: usize, index: usize, word: Word) {
        self.blocks.set_word(4 * (index / 4 * self.rows + row) + index % 4, word);
    }

    /// Overwrites up to 256 rows from `first` on, given a block of each column. Constant-time.
    #[cfg(feature = "std")]
    pub(crate) fn write_columns(&mut self, backend: Backend, first: usize, columns: &[Block]) {
        let block = |column, _| columns[column];
        transpose(backend, (columns.len(), 1), block, |offset, index, word| {
            if first + offset < self.rows {
                self.set_word(first + offset, index, word);
            }
        });
    }

    /// Copies a row, from strip `first` on, into `blocks`.
    pub(crate) fn read_row(&self, row: usize, first: usize, blocks: &mut [Block]) {
        for (strip, block) in (first..self.width).zip(blocks) {
            *block = self.strip(strip)[row];
        }
    }

    /// Overwrites a row from strip `first` on.
    pub(crate) fn write_row(&mut self, row: usize, first: usize, blocks: &[Block]) {
        for (strip, block) in (first..self.width).zip(blocks) {
            self.strip_mut(strip)[row] = *block;
        }
    }

    /// The [`PANEL`] trits of each row from `column` on, which is a multiple of [`PANEL`].
    pub(crate) fn panel(&self, column: usize) -> impl Iterator<Item = Word> {
        let blocks = self.strip(column / 256).iter();
        blocks.map(move |block| (block.word(column / 64 % 4) >> (column % 64)).first(PANEL))
    }
}

/// The working memory of four Russians, for matrices of one height.
pub(crate) struct FourRussians {
    backend: Backend,
    digits: Secret<u8>,
    basis: Secret<Block>,
    tables: Secret<Block>,
}

impl FourRussians {
    pub(crate) fn new(backend: Backend, rows: usize) -> Self {
        let (digits, basis) = (zeroed(4 * rows), zeroed(PANEL));
        Self { backend, digits, basis, tables: zeroed(TABLE_BLOCKS) }
    }

    /// Sets each row's [`PANEL`] coefficients.
    pub(crate) fn set_coefficients(&mut self, coefficients: impl Iterator<Item = Word>) {
        /// Two groups of four bits, each read in base 3.
        static TWO_DIGITS: [u16; 256] = {
            let (mut table, mut bits) = ([0; 256], 0);
            while bits < 256 {
                table[bits] =
                    u16::from_le_bytes([BASE_3_OF_BITS[bits % 16], BASE_3_OF_BITS[bits / 16]]);
                bits += 1;
            }
            table
        };
        let two = |bits: u64| u32::from(TWO_DIGITS[bits as usize % 256]);
        let four = |bits: u64| two(bits) | two(bits >> 8) << 16;
        for (digits, trits) in self.digits.as_chunks_mut().0.iter_mut().zip(coefficients) {
            *digits = (four(trits.nonzero) + four(trits.sign)).to_le_bytes();
        }
    }

    /// Adds to each block of `strip` its combination of the blocks `basis(0..PANEL)`.
    pub(crate) fn add(&mut self, strip: &mut [Block], basis: impl Fn(usize) -> Block) {
        self.basis.iter_mut().enumerate().for_each(|(index, block)| *block = basis(index));
        if self.basis.iter().any(|block| block.nonzero != [0; 4]) {
            let (basis, digits) = (&self.basis.as_chunks().0[0], self.digits.as_chunks().0);
            let tables = &mut self.tables.as_chunks_mut().0[0];
            kernels::add_tabulated(self.backend, strip, basis, digits, tables);
        }
    }
}

/// Transposes a matrix of `rows` rows of `width` blocks, which `block(row, index)` supplies.
///
/// `sink(column, index, word)` receives word `index` of every column, padding included.
#[cfg(feature = "std")]
pub(crate) fn transpose(
    backend: Backend,
    (rows, width): (usize, usize),
    block: impl Fn(usize, usize) -> Block,
    mut sink: impl FnMut(usize, usize, Word),
) {
    let mut tile = zeroed::<Block>(64);
    let tile: &mut [Block; 64] = &mut tile.as_chunks_mut().0[0];
    for strip in 0..width {
        for first in (0..rows).step_by(64) {
            for (row, slot) in (first..).zip(tile.iter_mut()) {
                *slot = if row < rows { block(row, strip) } else { Block::ZERO };
            }
            kernels::transpose(backend, tile);
            for lane in 0..4 {
                for (offset, block) in tile.iter().enumerate() {
                    sink(256 * strip + 64 * lane + offset, first / 64, block.word(lane));
                }
            }
        }
    }
}
