//! A table that lets one verification read 29% fewer rows. Reading them is nearly all its time.
//!
//! With M, verification reads about one row for every two trits of s, because 89% or more of them
//! are not zero. With this table it reads about one for every three.
//!
//! Let Nᵢ be such that ŝM = Σ sᵢNᵢ. The table holds Nx ± Ny ± Nz for each triple (x, y, z). A
//! triple without a zero is one of those four rows or its negative, and any other is the sum of
//! two.

use alloc::vec;

use petrel_base::cpu::Backend;

use crate::claim::{Claim, paired, verdict};
use crate::matrix::Rows;
use crate::trits::{Block, Vector, Word};
use crate::{Error, kernels};

/// Three words of s make 64 triples, lane by lane, and those have one block of coefficients.
const GROUP_TRITS: usize = 3 * 64;

/// Each group has 256 rows: 64 for each choice of signs, y's in the low bit and z's in the high.
pub(crate) struct Triples(Rows);

impl Triples {
    pub(crate) fn new(backend: Backend, matrix: &Rows) -> Self {
        let mut table = Rows::zero(256 * matrix.len().div_ceil(GROUP_TRITS), 256 * matrix.width());
        for (index, row) in table.iter_mut().enumerate() {
            let x = index / 256 * GROUP_TRITS + index % 64;
            let signs = [false, index & 64 != 0, index & 128 != 0];
            for (trit, negated) in [x, x + 64, x + 128].into_iter().zip(signs) {
                // N₂ᵢ = M₂ᵢ + M₂ᵢ₊₁ and N₂ᵢ₊₁ = M₂ᵢ - M₂ᵢ₊₁, where rows past the end are zero.
                for source in (trit & !1..=trit | 1).filter(|&source| source < matrix.len()) {
                    let digit = 1 + u8::from(negated != (source & trit & 1 == 1));
                    kernels::add_multiple(backend, row, matrix.row(source), digit);
                }
            }
        }
        Self(table)
    }

    /// As [`check_rows`](crate::public_matrix::check_rows).
    pub(crate) fn check(&self, backend: Backend, claim: &mut Claim) -> Result<(), Error> {
        let mut coefficients = vec![Block::ZERO; self.0.len() / 256];
        for (group, block) in coefficients.chunks_mut(1).enumerate() {
            // Pairing twice multiplies by 2, which is -1 in F3, so this recovers s from ŝ.
            let s =
                [0, 1, 2].map(|word| -paired(claim.coefficients.window(64 * (3 * group + word))));
            for (signs, word) in decompose(s).into_iter().enumerate() {
                block.set_word(signs, word);
            }
        }
        self.0.add_combination(backend, &coefficients, claim.sum, &mut vec![0; self.0.len()]);
        verdict(claim.sum.weight() == claim.weight)
    }
}

/// The coefficients of the four rows, for 64 triples.
fn decompose(triples: [Word; 3]) -> [Word; 4] {
    let full = triples[0].nonzero & triples[1].nonzero & triples[2].nonzero;
    // A triple with a zero is the sum of two without: t = (-t) + (-t), and 0 = 1 + (-1).
    let first = triples.map(|t| t.sign ^ (t.nonzero & !full));
    let second = triples.map(|t| !t.sign);
    [0, 1, 2, 3].map(|signs: u64| {
        let [y_negated, z_negated] = [signs & 1, signs >> 1].map(u64::wrapping_neg);
        let term = |[x, y, z]: [u64; 3], lanes: u64| {
            let nonzero = lanes & !(x ^ y ^ y_negated) & !(x ^ z ^ z_negated);
            Word { nonzero, sign: x & nonzero }
        };
        term(first, u64::MAX) + term(second, !full)
    })
}

#[cfg(test)]
mod tests {
    use petrel_testkit::{SeededRng, on_each_backend};

    use super::*;
    use crate::params::LEVELS;
    use crate::public_matrix::check_rows;
    use crate::tests::{random_digits, sum_and_verdict, vector};

    #[test]
    fn the_table_gives_the_sum_that_the_matrix_gives() {
        let mut rng = SeededRng::new(1);
        for level in &LEVELS[..5] {
            let mut matrix = Rows::zero(level.k(), level.r());
            matrix.iter_mut().for_each(|row| {
                row.copy_from_slice(&vector(&random_digits(&mut rng, level.r(), 33)))
            });
            on_each_backend(|backend| {
                let table = Triples::new(backend, &matrix);
                for zeros in [0, 0, 6, 33, 33, 90, 100] {
                    let digits = random_digits(&mut rng, level.k(), zeros);
                    let plain =
                        sum_and_verdict(level, &digits, |c| check_rows(backend, &matrix, c));
                    assert_eq!(plain.1.is_ok(), zeros == 100);
                    assert_eq!(sum_and_verdict(level, &digits, |c| table.check(backend, c)), plain);
                }
            });
        }
    }
}
