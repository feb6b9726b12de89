//! The constant-time solver against the plain elimination.

use std::collections::BTreeMap;
use std::vec::Vec;

use petrel_base::cpu::Backend;
use petrel_testkit::{SeededRng, on_each_backend};

use super::draws;
use crate::eliminate::eliminate;
use crate::masks::Masks;
use crate::matrix::{Strips, zero_vector};
use crate::oblivious::set_of;
use crate::sign::factors::Factors;
use crate::sign::samplers::subset;
use crate::sign::solver::{Shape, Solver};
use crate::tests::{digits, random_digits, vector};
use crate::trapdoor::Code;
use crate::trits::Vector;

#[test]
fn the_solver_reaches_each_fitting_word_equally_often() {
    let (backend, mut draws) = (Backend::detect(), draws(1));
    // Six checks and nine free positions, of both kinds, leave 27 words.
    let code = Code::random(self::draws(2), 14, 8);
    let free = [1, 1, 0, 1, 1, 1, 0, 1, 0, 1, 0, 1, 1, 0];
    let fixed = [0, 0, 2, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 2];
    let syndrome = vector(&[1, 0, 2, 2, 1, 0]);
    let shape = Shape { unknowns: 8, gap: 3 };
    let solver = Solver::new(backend, &code, shape, &[vector(&free).word(0).nonzero]).unwrap();
    let mut counts = BTreeMap::<Vec<u8>, f64>::new();
    for _ in 0..27_000 {
        let mut word = vector(&fixed);
        solver.complete(&mut draws, &mut word, &syndrome);
        assert_eq!(code.syndrome(backend, &word)[..], syndrome);
        *counts.entry(digits(&word, 14)).or_default() += 1.0;
    }
    assert_eq!(counts.len(), 27);
    assert!(counts.keys().all(|word| (0..14).all(|at| free[at] == 1 || word[at] == fixed[at])));
    let chi_squared: f64 = counts.values().map(|count| (count - 1000.0).powi(2) / 1000.0).sum();
    assert!(chi_squared < 70.0, "{chi_squared} on 26 degrees of freedom");
}

fn strips(rows: &[Vec<u8>]) -> Strips {
    let mut matrix = Strips::zero(rows.len(), rows[0].len());
    rows.iter().enumerate().for_each(|(index, row)| matrix.write_row(index, 0, &vector(row)));
    matrix
}

#[test]
fn factoring_fails_just_on_singular_matrices_and_its_solutions_fill_their_space() {
    let (mut rng, mut draws, mut singular) = (SeededRng::new(1), draws(5), 0);
    let shapes =
        [(8, 8), (8, 7), (64, 64), (72, 65), (128, 128), (200, 64), (264, 256), (328, 321)];
    for (rows, columns) in shapes.into_iter().cycle().take(32) {
        let plain = Vec::from_iter((0..rows).map(|_| random_digits(&mut rng, columns, 33)));
        let target = random_digits(&mut rng, columns, 33);
        let has_full_rank = eliminate(Backend::detect(), &mut strips(&plain), columns).is_some();
        singular += usize::from(!has_full_rank);
        on_each_backend(|backend| {
            let (factors, complete) = Factors::new(backend, strips(&plain), columns);
            assert_eq!(complete, if has_full_rank { u64::MAX } else { 0 }, "{rows} {columns}");
            if !has_full_rank {
                return;
            }
            let solutions = Vec::from_iter((0..rows - columns + 12).map(|_| {
                let mut solution = zero_vector(rows);
                solution.update(columns, |index, _| vector(&target).word(index));
                factors.solve(&mut draws, &mut solution);
                digits(&solution, rows)
            }));
            for solution in &solutions[..3] {
                let terms = |column| {
                    plain.iter().zip(solution).map(move |(row, x): (&Vec<u8>, _)| row[column] * x)
                };
                assert!((0..columns).all(|at| terms(at).fold(0, |sum, term: u8| (sum + term) % 3) == target[at]));
            }
            // Unless the target is zero, its solutions span one dimension more than the kernel.
            let dimension = rows - columns + usize::from(target.iter().any(|&digit| digit != 0));
            assert!(eliminate(backend, &mut strips(&solutions), dimension).is_some());
        });
    }
    assert!(singular >= 3, "{singular}");
}

#[test]
fn a_pivot_is_found_up_to_170_rows_below_the_diagonal() {
    let (rows, columns) = (264, 260);
    let target = random_digits(&mut SeededRng::new(3), columns, 0);
    // Column 63 is the last of its panel, so its donor has the highest mark.
    for (column, distance) in [(0, 170), (0, 171), (63, 170), (63, 171)] {
        // The identity, with zero rows after it, and two of its rows swapped.
        let unit = |row| Vec::from_iter((0..columns).map(|column| u8::from(column == row)));
        let mut plain = Vec::from_iter((0..rows).map(unit));
        plain.swap(column, column + distance);
        on_each_backend(|backend| {
            let (factors, complete) = Factors::new(backend, strips(&plain), columns);
            assert_eq!(complete, if distance == 170 { u64::MAX } else { 0 });
            if complete != 0 {
                let mut solution = vector(&target);
                factors.solve(&mut draws(9), &mut solution);
                let mut solution = digits(&solution, columns);
                solution.swap(column, column + distance);
                assert_eq!(solution, target);
            }
        });
    }
}

#[test]
fn a_system_is_solved_at_any_size_up_to_its_shape() {
    let (mut rng, mut draws) = (SeededRng::new(2), draws(6));
    let (len, dimension, shape) = (700, 333, Shape { unknowns: 304, gap: 20 });
    let code = Code::random(self::draws(7), len, dimension);
    let information = set_of(len, |index| Masks::new().first(dimension, index));
    let parity = set_of(len, |index| !information[index]);
    for unknowns in [20, 21, 84, 150, 276, 303, 304, 305, 333] {
        let shares = [(&information, unknowns), (&parity, code.checks + shape.gap - unknowns)];
        let [left, right] =
            shares.map(|(candidates, count)| subset(&mut draws, candidates, len, count));
        let free = set_of(len, |index| left[index] | right[index]);
        let mut fixed = vector(&random_digits(&mut rng, len, 33));
        fixed.update(len, |index, word| word & !free[index]);
        let syndrome = vector(&random_digits(&mut rng, code.checks, 33));
        on_each_backend(|backend| {
            let solver = Solver::new(backend, &code, shape, &free);
            assert_eq!(solver.is_some(), unknowns <= shape.unknowns);
            if let Some(solver) = solver {
                let mut word = fixed.clone();
                solver.complete(&mut draws, &mut word, &syndrome);
                assert_eq!(code.syndrome(backend, &word)[..], syndrome);
                word.update(len, |index, word| word & !free[index]);
                assert_eq!(word, fixed);
            }
        });
    }
}
