//! Keccak-f\[1600\] (FIPS 202, section 3), with one state in each of eight lanes.

use keccak::State1600;

use crate::keccak32::permutation::{OFFSETS, WHOLE_CONSTANTS};
use crate::unroll;
use crate::vector::Vector;

#[inline(always)]
pub(crate) fn permute<V: Vector<Word = u64>>(states: &mut [State1600; 8]) {
    // Three squares of 8 × 8 words are transposed, and the last word of each state goes singly.
    let mut words = [V::load(&states.each_ref().map(|state| state[24])); 25];
    for first in [0, 8, 16] {
        for (lane, state) in states.iter().enumerate() {
            words[first + lane] = V::load(&state[first..]);
        }
        V::transpose(&mut words[first..]);
    }
    for [first, second] in WHOLE_CONSTANTS.as_chunks().0 {
        words = round(&round(&words, *first), *second);
    }
    let mut last_words = [0; 8];
    words[24].store(&mut last_words);
    for first in [0, 8, 16] {
        V::transpose(&mut words[first..]);
        for (lane, state) in states.iter_mut().enumerate() {
            words[first + lane].store(&mut state[first..]);
        }
    }
    for (state, word) in states.iter_mut().zip(last_words) {
        state[24] = word;
    }
}

/// One round. Word (x, y) has the index x + 5y.
#[cfg_attr(not(unoptimised), inline(always))]
fn round<V: Vector<Word = u64>>(words: &[V; 25], constant: u64) -> [V; 25] {
    let (mut parities, mut rotated, mut next) = ([words[0]; 5], [words[0]; 5], *words);
    unroll!(X in [0, 1, 2, 3, 4] {
        parities[X] = words[X].xor3(words[X + 5], words[X + 10]).xor3(words[X + 15], words[X + 20]);
        rotated[X] = parities[X].rotate_left(1);
    });
    unroll!(Y in [0, 1, 2, 3, 4] {
        let mut row = parities;
        // θ, ρ and π: word (x, y) comes from (x + 3y, x).
        unroll!(X in [0, 1, 2, 3, 4] {
            let column = (X + 3 * Y) % 5;
            let word = words[column + 5 * X].xor3(parities[(column + 4) % 5], rotated[(column + 1) % 5]);
            row[X] = word.rotate_left(OFFSETS[column + 5 * X]);
        });
        // χ.
        unroll!(X in [0, 1, 2, 3, 4] {
            next[X + 5 * Y] = row[X].xor_and_not(row[(X + 1) % 5], row[(X + 2) % 5]);
        });
    });
    // ι.
    next[0] = next[0].xor(V::splat(constant));
    next
}

#[cfg(test)]
mod tests {
    use core::array::from_fn;

    use super::*;
    use crate::vector::Twin;

    #[test]
    fn the_twin_permutes_as_the_keccak_crate_does() {
        let mut states = from_fn(|lane| from_fn(|word| (lane * 25 + word) as u64));
        let mut expected = states;
        keccak::Keccak::new().with_f1600(|f1600| expected.iter_mut().for_each(f1600));
        permute::<Twin<u64, 8>>(&mut states);
        assert_eq!(states, expected);
    }
}
