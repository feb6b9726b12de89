//! Uniform words of a coset that are fixed outside a set of free positions.
//!
//! This replaces Algorithms 10 and 11. With the parity checks (R | I), a free parity position
//! absorbs its own check. What remains is a small system: the free information positions are its
//! unknowns, and the checks of the fixed parity positions its equations.

use petrel_base::cpu::Backend;

use crate::draws::Draws;
use crate::eliminate::eliminate;
use crate::keygen::Code;
use crate::matrix::{Rows, Secret, Strips, transpose, zero_vector, zeroed};
use crate::trits::{Block, Vector, Word};

pub(super) struct Solver<'a> {
    backend: Backend,
    code: &'a Code,
    /// The free information positions.
    unknowns: Secret<u16>,
    /// The checks whose parity positions are fixed.
    equations: Secret<u16>,
    /// (A | I) in reduced row echelon form, with I starting at a block.
    reduced: Rows,
    pivots: Secret<u16>,
}

impl<'a> Solver<'a> {
    /// `None` if the columns at the positions where `free` is not zero lack full rank.
    pub(super) fn new(backend: Backend, code: &'a Code, free: &[Block]) -> Option<Self> {
        let unknowns = select(code.dimension, |position| free.digit(position) != 0);
        let equations = select(code.checks, |check| free.digit(code.dimension + check) == 0);
        let identity_start = unknowns.len().next_multiple_of(256);
        let columns = (identity_start + equations.len()).max(1);

        let mut system = Strips::zero(equations.len(), columns);
        for row in 0..equations.len() {
            let one = Word { nonzero: 1 << (row % 64), sign: 0 };
            system.set_word(row, (identity_start + row) / 64, one);
        }
        // Transposing into rows that are dropped is cheaper than a branch that cannot be predicted.
        let mut all_checks = Strips::zero(256 * code.columns.width(), unknowns.len());
        let block = |unknown: usize, index| code.columns.row(unknowns[unknown].into())[index];
        transpose(backend, (unknowns.len(), code.columns.width()), block, |check, index, word| {
            all_checks.set_word(check, index, word);
        });
        for strip in 0..all_checks.width() {
            for (block, &check) in system.strip_mut(strip).iter_mut().zip(equations.iter()) {
                *block = all_checks.strip(strip)[usize::from(check)];
            }
        }

        let pivots = eliminate(backend, &mut system, unknowns.len())?;
        let mut reduced = Rows::zero(equations.len(), columns);
        reduced.iter_mut().enumerate().for_each(|(index, row)| system.read_row(index, 0, row));
        Some(Self { backend, code, unknowns, equations, reduced, pivots })
    }

    /// Fills the free positions of `word`, now zero, uniformly among the ways to reach `syndrome`.
    pub(super) fn complete(&self, draws: &mut Draws, word: &mut [Block], syndrome: &[Block]) {
        let code = self.code;
        let mut excess = code.syndrome(self.backend, word);
        excess.update(code.checks, |index, own| own - syndrome.word(index));

        // Start from a uniform guess x. Each reduced row, applied to (x | excess), tells by how
        // much its pivot is off, whatever the other pivots are.
        let identity_start = self.unknowns.len().next_multiple_of(256);
        let mut guess = zeroed::<Block>(self.reduced.width());
        guess.update(self.unknowns.len(), |_, _| draws.trits());
        for (row, &check) in self.equations.iter().enumerate() {
            guess.put(identity_start + row, excess.digit(check.into()));
        }
        let mut errors = zeroed::<u8>(self.pivots.len());
        self.reduced.dot_products(self.backend, &guess, &mut errors);
        let mut correction = zero_vector(self.unknowns.len());
        for (&pivot, &error) in self.pivots.iter().zip(errors.iter()) {
            correction.put(pivot.into(), error);
        }
        guess.update(self.unknowns.len(), |index, x| x - correction.word(index));

        let mut filling = zeroed::<Block>(word.len());
        for (index, &position) in self.unknowns.iter().enumerate() {
            filling.put(position.into(), guess.digit(index));
        }
        // The excess that is left lies on the free parity positions, which take it up.
        let scratch = &mut zeroed(code.dimension);
        code.columns.add_combination(self.backend, &filling, &mut excess, scratch);
        word.update(code.dimension + code.checks, |index, fixed| {
            let parity = match (64 * index).checked_sub(code.dimension) {
                Some(check) => excess.window(check),
                None if index == code.dimension / 64 => excess.word(0) << (code.dimension % 64),
                None => Word::ZERO,
            };
            fixed + filling.word(index) - parity
        });
    }
}

/// The numbers below `len` that are `wanted`.
pub(super) fn select(len: usize, wanted: impl Fn(usize) -> bool) -> Secret<u16> {
    let (mut candidates, mut count) = (zeroed(len), 0);
    for number in 0..len {
        candidates[count] = number as u16;
        count += usize::from(wanted(number));
    }
    Secret::new(candidates[..count].into())
}
