//! The Wave decoder, Algorithm 9, with both rejection steps.
//!
//! Write t = |v|, and z for the number of positions where both halves are zero. Each step is
//! symmetric in the positions, so the output is uniform within each class (t, z). The rejections
//! give the classes the law that they have in a uniform word of weight w.

use petrel_base::cpu::Backend;

#[cfg(test)]
use super::faults::{self, Event, Fault};
use super::laws::Laws;
use super::solver::{Solver, select};
use crate::Error;
use crate::draws::Draws;
use crate::keygen::{Code, Trapdoor, positions};
use crate::matrix::{Secret, zero_vector};
use crate::trits::{Block, Vector};

/// A word of weight w whose syndrome under the public key is `hash`.
pub(super) fn decode(
    backend: Backend,
    trapdoor: &Trapdoor,
    laws: &Laws,
    draws: &mut Draws,
    hash: &[Block],
) -> Result<Secret<Block>, Error> {
    let level = trapdoor.level;
    let syndromes = |word: &[Block], len| {
        let [u, v] = trapdoor.unmix(word, len);
        [trapdoor.u.syndrome(backend, &u), trapdoor.v.syndrome(backend, &v)]
    };
    // The public checks are (I | R), so (h ‖ 0) lies in the coset that is wanted.
    let wanted = syndromes(hash, level.r());
    let mut decoder = Decoder { backend, trapdoor, laws, draws };
    let v = decoder.v_step(&wanted[1]);
    let u = decoder.u_step(&wanted[0], &v);
    #[cfg(test)]
    let u = faults::glitch(u);
    let word = trapdoor.mix(&u, &v);
    let sound = word.weight() == level.w && syndromes(&word, level.n) == wanted;
    if sound { Ok(word) } else { Err(Error::SigningFault) }
}

struct Decoder<'a> {
    backend: Backend,
    trapdoor: &'a Trapdoor,
    laws: &'a Laws,
    draws: &'a mut Draws,
}

impl<'a> Decoder<'a> {
    /// Lines 5 to 12.
    fn v_step(&mut self, syndrome: &[Block]) -> Secret<Block> {
        let level = self.trapdoor.level;
        let mut positions = positions(level.half());
        loop {
            // ℓ: how many of the fixed positions are not zero.
            let fixed_weight = self.laws.v_step.propose(self.draws);
            #[cfg(test)]
            let fixed_weight =
                faults::proposal(Event::ProposedV, fixed_weight, 2 * (level.k_v - level.gap) / 3);
            let (solver, _) = self.free(&self.trapdoor.v, &mut [(&mut positions, level.free_v())]);
            let fixed = &mut positions[level.free_v()..];
            self.draws.choose(fixed, fixed_weight);
            #[cfg(test)]
            faults::uneven(fixed);
            let mut v = zero_vector(level.half());
            fixed[..fixed_weight].iter().for_each(|&position| v.put(position.into(), 1));
            v.update(level.half(), |_, ones| ones * self.draws.signs());
            solver.complete(self.draws, &mut v, syndrome);

            let accepted = self.laws.v_step.accepts(self.draws, v.weight());
            #[cfg(test)]
            let accepted = faults::verdict(accepted, Fault::SkipAcceptV, Event::RejectedV);
            if accepted {
                return v;
            }
        }
    }

    /// Lines 16 to 28. A rejection keeps v, and the inner loop keeps the free positions: any other
    /// way of retrying would change the law.
    fn u_step(&mut self, syndrome: &[Block], v: &[Block]) -> Secret<Block> {
        let Trapdoor { level, mixing, .. } = self.trapdoor;
        let step = self.laws.u_step(v.weight());
        let mut zeros = select(level.half(), |position| v.digit(position) == 0);
        let mut support = select(level.half(), |position| v.digit(position) != 0);
        let mut u = zero_vector(level.half());
        loop {
            // g: how many of the free positions are zeros of v.
            let free_zeros = step.propose(self.draws);
            #[cfg(test)]
            let free_zeros = faults::proposal(
                Event::ProposedU,
                free_zeros,
                level.free_u() * zeros.len() / level.half(),
            );
            let shares =
                &mut [(&mut zeros[..], free_zeros), (&mut support, level.free_u() - free_zeros)];
            let (solver, free) = self.free(&self.trapdoor.u, shares);
            let empty_pairs = loop {
                // Each fixed position gives two non-zero trits.
                u.update(level.half(), |index, _| {
                    let v = v.word(index);
                    let heavy = mixing[index].heaviest_u(v) | self.draws.signs() & !v.nonzero;
                    heavy & !free.word(index).nonzero
                });
                solver.complete(self.draws, &mut u, syndrome);
                let (weight, empty_pairs) = measure(self.trapdoor, &u, v);
                if weight == level.w {
                    break empty_pairs;
                }
            };

            let accepted = step.accepts(self.draws, empty_pairs);
            #[cfg(test)]
            let accepted = faults::verdict(accepted, Fault::SkipAcceptU, Event::RejectedU);
            if accepted {
                return u;
            }
        }
    }

    /// Frees so many uniform positions of each list, which it moves to the list's front. Returns
    /// their solver and a vector that marks them.
    fn free(
        &mut self,
        code: &'a Code,
        shares: &mut [(&mut [u16], usize)],
    ) -> (Solver<'a>, Secret<Block>) {
        // A draw lacks full rank with a chance below 3^-d.
        loop {
            let mut free = zero_vector(self.trapdoor.level.half());
            for (positions, count) in shares.iter_mut() {
                self.draws.choose(positions, *count);
                positions[..*count].iter().for_each(|&position| free.put(position.into(), 1));
            }
            if let Some(solver) = Solver::new(self.backend, code, &free) {
                #[cfg(test)]
                faults::count(Event::FreedPositions);
                return (solver, free);
            }
            #[cfg(test)]
            faults::count(Event::RankTooLow);
        }
    }
}

/// The weight of the word of (u, v), and its z.
fn measure(trapdoor: &Trapdoor, u: &[Block], v: &[Block]) -> (usize, usize) {
    let (mut weight, mut occupied) = (0, 0);
    for (index, mixing) in trapdoor.mixing.iter().enumerate() {
        let [left, right] = mixing.mix(u.word(index), v.word(index)).map(|half| half.nonzero);
        weight += left.count_ones() + right.count_ones();
        occupied += (left | right).count_ones();
    }
    (weight as usize, trapdoor.level.half() - occupied as usize)
}
