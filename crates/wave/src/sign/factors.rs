//! Uniform solutions x of x·A = b, in constant time.
//!
//! A has more rows than columns, so at full rank every column has a pivot among the rows that are
//! left, and elimination can keep to a fixed schedule. It gives E·A = L·U. L is lower trapezoidal
//! with ±1 on its diagonal, U is upper triangular with ones there, and E adds to each row at most
//! one later row, in place of a swap. L and U overwrite A, in panels of 64 columns.

use petrel_base::cpu::Backend;

use crate::draws::Draws;
use crate::kernels;
use crate::masks::Masks;
use crate::matrix::{Secret, Strips, zero_vector, zeroed};
use crate::trits::{Block, Vector, Word, blocks_for};

/// A pivot is sought in this many rows, from the diagonal down. In a uniform matrix of under 2^12
/// columns, that misses some pivot with a chance below 2^12·3^-171 < 2^-259.
///
/// A window just above the d spare rows would do for the average key. But the first columns' windows
/// hold the same few entries of the key each time, so some keys would be far worse than the average.
pub(super) const PIVOT_WINDOW: usize = 171;
// A panel's last column marks its donor in one block.
const _: () = assert!(63 + PIVOT_WINDOW <= 256);

pub(super) struct Factors {
    backend: Backend,
    matrix: Strips,
    columns: usize,
    /// For each pivot row, a 1 at the row that E adds to it, counted from its panel's first.
    donors: Secret<Block>,
}

impl Factors {
    /// Factors a matrix with fewer than [`PIVOT_WINDOW`] spare rows, whose height is a multiple of
    /// [`kernels::ROW_GROUP`]. The mask tells whether every column had a pivot.
    pub(super) fn new(backend: Backend, matrix: Strips, columns: usize) -> (Self, u64) {
        let mut factors = Self { backend, matrix, columns, donors: zeroed(columns) };
        let mut complete = u64::MAX;
        for first in (0..columns).step_by(64) {
            complete &= factors.factor_panel(first);
            if first + 64 < columns {
                factors.update_right_of(first);
            }
        }
        (factors, complete)
    }

    /// Eliminates within the 64 columns from `first` on, and tells whether each had a pivot.
    fn factor_panel(&mut self, first: usize) -> u64 {
        let (masks, height) = (Masks::new(), self.matrix.len() - first);
        let mut panel = zero_vector(64 * height);
        (0..height).for_each(|row| panel.set_word(row, self.matrix.word(first + row, first / 64)));
        let (mut complete, mut finished) = (u64::MAX, zeroed::<Word>(64));
        let width = (self.columns - first).min(64);
        for column in 0..width {
            let marks = &mut self.donors[first + column].nonzero;
            let row = kernels::find_pivot(self.backend, &panel, column, PIVOT_WINDOW, marks);
            complete &= masks.bit(row.nonzero, column);

            // A pivot is its own inverse. The rows below keep their multipliers in its column.
            let upper = (row * masks.trit(row, column)) & after(column);
            finished[column] = row.first(column + 1) | upper;
            kernels::clear_column(self.backend, &mut panel[(column + 1) / 4..], column, upper);
        }
        self.matrix.add_donors(self.backend, first, &self.donors[first..][..width], PIVOT_WINDOW);
        for row in 0..height {
            let word = if row < width { finished[row] } else { panel.word(row) };
            self.matrix.set_word(first + row, first / 64, word);
        }
        complete
    }

    /// Applies the panel at column `first` to all later columns.
    fn update_right_of(&mut self, first: usize) {
        let (masks, panel, next) = (Masks::new(), first / 64, first + 64);
        let (first_strip, right) = (next / 256, self.matrix.width() - next / 256);
        // The rows of U. Their first strip may begin with words of L, which must stay out.
        let (mut basis, mut blocks) = (zeroed::<Block>(64 * right), zeroed::<Block>(right));
        let lanes_of_l = 0..next / 64 % 4;
        for column in 0..64 {
            let (row, head) = (first + column, self.matrix.word(first + column, panel));
            self.matrix.read_row(row, first_strip, &mut blocks);
            kernels::subtract_combination(self.backend, &mut blocks, &basis, (column, 64), head);
            let pivot = masks.trit(head, column);
            blocks.update(256 * right, |_, word| word * pivot);
            lanes_of_l.clone().for_each(|lane| blocks.set_word(lane, Word::ZERO));
            (0..right).for_each(|strip| basis[64 * strip + column] = blocks[strip]);
            for lane in lanes_of_l.clone() {
                blocks.set_word(lane, self.matrix.word(row, 4 * first_strip + lane));
            }
            self.matrix.write_row(row, first_strip, &blocks);
        }
        let mut multipliers = zeroed::<Word>(self.matrix.len() - next);
        for (row, word) in (next..).zip(multipliers.iter_mut()) {
            *word = -self.matrix.word(row, panel);
        }
        self.matrix.add_products(
            self.backend,
            (next, first_strip),
            basis.as_chunks().0,
            &multipliers,
        );
    }

    /// Turns `vector` from b into a uniform solution. It has room for a trit for each row.
    pub(super) fn solve(&self, draws: &mut Draws, vector: &mut [Block]) {
        let (masks, matrix) = (Masks::new(), &self.matrix);
        let (rows, columns) = (matrix.len(), self.columns);
        let mut solved = zero_vector(rows);

        // z·U = b, from the left. Subtracting rows spoils only words that are done with.
        for first in (0..columns).step_by(64) {
            let (panel, width) = (first / 64, (columns - first).min(64));
            let mut word = vector.word(panel);
            for column in 0..width {
                let upper = matrix.word(first + column, panel) & after(column);
                word = word - upper * masks.trit(word, column);
            }
            solved.set_word(panel, word);
            let strips = (first + 64) / 256..matrix.width();
            matrix.subtract_combination(self.backend, vector, first..first + width, strips, word);
        }

        // y·L = z, from the right. Each choice of y's spare coordinates gives one solution.
        solved.update(rows, |panel, word| match columns.saturating_sub(64 * panel) {
            64.. => word,
            used => word | draws.trits() & u64::MAX << used,
        });
        vector.fill(Block::ZERO);
        for panel in (0..rows.div_ceil(64)).rev() {
            let (first, mut word) = (64 * panel, solved.word(panel));
            let height = (rows - first).min(64);
            if first < columns {
                for row in (0..height).rev() {
                    let lower = matrix.word(first + row, panel);
                    word.sign ^= word.nonzero & lower.sign & 1 << row;
                    word = word - lower.first(row) * masks.trit(word, row);
                }
            }
            let strips = 0..blocks_for(first.min(columns));
            matrix.subtract_combination(
                self.backend,
                &mut solved,
                first..first + height,
                strips,
                word,
            );

            // x = y·E: each pivot row hands its coefficient on to its donor as well.
            let mut share = [Block::ZERO];
            share.set_word(0, word);
            if first < columns {
                let (donors, count) = (&self.donors[first..], (columns - first).min(64));
                kernels::subtract_combination(self.backend, &mut share, donors, (count, 0), -word);
            }
            for index in panel..rows.div_ceil(64).min(panel + 4) {
                vector.set_word(index, vector.word(index) + share.word(index - panel));
            }
        }
    }
}

/// The bits above `index`.
fn after(index: usize) -> u64 {
    u64::MAX << 1 << index
}
