//! The trapdoor, and the public matrix that hides it: Algorithm 4. Variable-time.

use petrel_base::cpu::Backend;

use crate::draws::Draws;
use crate::eliminate::eliminate;
use crate::hash::Purpose;
use crate::matrix::{Rows, Secret, Strips, transpose, zero_vector, zeroed};
use crate::params::Level;
use crate::trits::{Block, Vector, Word, blocks_for};

/// A random code with the parity-check matrix (R | I).
pub(crate) struct Code {
    /// The columns of R, one for each information position.
    pub(crate) columns: Rows,
    pub(crate) dimension: usize,
    /// The number of parity positions, which follow the information positions.
    pub(crate) checks: usize,
}

impl Code {
    pub(crate) fn random(draws: Draws, len: usize, dimension: usize) -> Self {
        let checks = len - dimension;
        Self { columns: draws.into_matrix(dimension, checks), dimension, checks }
    }

    pub(crate) fn syndrome(&self, backend: Backend, word: &[Block]) -> Secret<Block> {
        let mut syndrome = zero_vector(self.checks);
        syndrome.update(self.checks, |index, _| word.window(self.dimension + 64 * index));
        self.columns.add_combination(backend, word, &mut syndrome, &mut zeroed(self.dimension));
        syndrome
    }

    /// Block `index` of the parity-check matrix's column at `position`, times `digit`.
    fn scaled_column(&self, position: usize, index: usize, digit: u8) -> Block {
        let mut block = [Block::ZERO];
        match position.checked_sub(self.dimension) {
            None if digit != 0 => {
                let column = &self.columns.row(position)[index];
                let sign = |word: Word| if digit == 1 { word } else { -word };
                block.update(256, |lane, _| sign(column.word(lane)));
            }
            Some(check) if check / 256 == index => block.put(check % 256, digit),
            _ => {}
        }
        block[0]
    }
}

/// The coefficients at 64 positions: (u, v) becomes (au + bv, cu + dv), with ad - bc = 1.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mixing {
    a: Word,
    b: Word,
    c: Word,
    d: Word,
}

impl zeroize::DefaultIsZeroes for Mixing {}

impl Mixing {
    pub(crate) fn new(a: Word, b: Word, c: Word) -> Self {
        Self { a, b, c, d: a + a * b * c }
    }

    pub(crate) fn mix(&self, u: Word, v: Word) -> [Word; 2] {
        [self.a * u + self.b * v, self.c * u + self.d * v]
    }

    /// The inverse of [`mix`](Self::mix).
    pub(crate) fn unmix(&self, left: Word, right: Word) -> [Word; 2] {
        [self.d * left - self.b * right, self.a * right - self.c * left]
    }

    /// Where v is not zero, the only u that makes both outputs non-zero.
    pub(crate) fn heaviest_u(&self, v: Word) -> Word {
        (self.a * self.b + self.c * self.d) * v
    }
}

/// A permuted generalised (U, U + V) code.
pub(crate) struct Trapdoor {
    pub(crate) level: &'static Level,
    pub(crate) u: Code,
    pub(crate) v: Code,
    pub(crate) mixing: Secret<Mixing>,
    /// π: trit j of a public word is trit π(j) of the two halves, one after the other.
    pub(crate) permutation: Secret<u16>,
}

impl Trapdoor {
    /// All that the seed gives directly. The permutation still awaits its pivots.
    pub(crate) fn expand(level: &'static Level, seed: &[u8; 32]) -> Self {
        let draws = |purpose| Draws::new(level, purpose, &[seed]);
        let u = Code::random(draws(Purpose::CodeU), level.half(), level.k_u);
        let v = Code::random(draws(Purpose::CodeV), level.half(), level.k_v);
        let mut draws = draws(Purpose::Mixing);
        let mut mixing = zeroed(level.half().div_ceil(64));
        mixing.fill_with(|| Mixing::new(draws.signs(), draws.trits(), draws.signs()));
        let mut permutation = positions(level.n);
        draws.choose(&mut permutation, level.n);
        Self { level, u, v, mixing, permutation }
    }

    /// Moves the positions marked in `pivots`, a bit each, to the front of the permutation.
    pub(crate) fn apply_pivots(&mut self, pivots: &[u8]) {
        let mut reordered = zeroed(self.level.n);
        for (slot, column) in reordered.iter_mut().zip(pivots_first(pivots, self.level.n)) {
            *slot = self.permutation[column];
        }
        self.permutation = reordered;
    }

    /// The public matrix M, and a bit for each column that tells whether it is a pivot.
    pub(crate) fn public_matrix(&self, backend: Backend) -> (Rows, Secret<u8>) {
        let level = self.level;
        let mut matrix = self.parity_checks(backend);
        let columns = eliminate(backend, &mut matrix, level.n).expect("U and V have full rank");
        let mut pivots = zeroed::<u8>(level.n.div_ceil(8));
        for &column in columns.iter() {
            pivots[usize::from(column / 8)] |= 1 << (column % 8);
        }

        // The other columns are those of R, and become rows.
        let mut row_of = zeroed::<u16>(256 * matrix.width());
        row_of.fill(u16::MAX);
        for (row, column) in pivots_first(&pivots, level.n).skip(level.r()).enumerate() {
            row_of[column] = row as u16;
        }
        let mut public = Rows::zero(level.k(), level.r());
        let block = |row, strip| matrix.strip(strip)[row];
        transpose(backend, (level.r(), matrix.width()), block, |column, index, word| {
            if row_of[column] != u16::MAX {
                public.row_mut(row_of[column].into()).set_word(index, word);
            }
        });
        public.pair_rows();
        if level.k() % 2 == 1 {
            public.row_mut(level.k() - 1).update(level.r(), |_, word| -word);
        }
        (public, pivots)
    }

    /// π(Hsk): the checks of U on d·left - b·right, then those of V on a·right - c·left.
    fn parity_checks(&self, backend: Backend) -> Strips {
        let level = self.level;
        let mut matrix = Strips::zero(level.r(), level.n);
        for (part, code, first_row) in [(0, &self.u, 0), (1, &self.v, self.u.checks)] {
            let block = |column: usize, index| {
                let (side, position) = self.locate(column);
                let mut unit = [Word::ZERO; 2];
                unit[side].nonzero = u64::MAX;
                let factor = self.mixing[position / 64].unmix(unit[0], unit[1])[part];
                code.scaled_column(position, index, factor.digit(position % 64))
            };
            transpose(backend, (level.n, blocks_for(code.checks)), block, |check, index, word| {
                if check < code.checks {
                    matrix.set_word(first_row + check, index, word);
                }
            });
        }
        matrix
    }

    /// The half, 0 or 1, and the position in it, of trit `index` of a public word.
    #[inline]
    pub(crate) fn locate(&self, index: usize) -> (usize, usize) {
        let position = usize::from(self.permutation[index]);
        let side = usize::from(position >= self.level.half());
        (side, position - side * self.level.half())
    }

    /// The (u, v) behind the first `len` trits of a public word, with zeros for the others.
    pub(crate) fn unmix(&self, word: &[Block], len: usize) -> [Secret<Block>; 2] {
        let mut halves = [(); 2].map(|()| zero_vector(self.level.half()));
        for index in 0..len {
            let (side, position) = self.locate(index);
            halves[side].put(position, word.digit(index));
        }
        for (index, mixing) in self.mixing.iter().enumerate() {
            let [u, v] = mixing.unmix(halves[0].word(index), halves[1].word(index));
            halves[0].set_word(index, u);
            halves[1].set_word(index, v);
        }
        halves
    }

    /// The public word of (u, v).
    pub(crate) fn mix(&self, u: &[Block], v: &[Block]) -> Secret<Block> {
        let mut halves = [(); 2].map(|()| zero_vector(self.level.half()));
        for (index, mixing) in self.mixing.iter().enumerate() {
            let [left, right] = mixing.mix(u.word(index), v.word(index));
            halves[0].set_word(index, left);
            halves[1].set_word(index, right);
        }
        let mut word = zero_vector(self.level.n);
        for index in 0..self.level.n {
            let (side, position) = self.locate(index);
            word.put(index, halves[side].digit(position));
        }
        word
    }
}

/// The numbers below `len`, in memory that is wiped once they have been shuffled.
pub(crate) fn positions(len: usize) -> Secret<u16> {
    let mut positions = zeroed(len);
    positions.iter_mut().zip(0..).for_each(|(slot, position)| *slot = position);
    positions
}

fn pivots_first(pivots: &[u8], len: usize) -> impl Iterator<Item = usize> {
    let marked = move |bit| (0..len).filter(move |at| pivots[at / 8] >> (at % 8) & 1 == bit);
    marked(1).chain(marked(0))
}
