//! The compression functions of FIPS 180-4, sections 6.2.2 and 6.4.2.

/// Defines a compression function in a module of its own. It takes the word type, the number of
/// rounds, the round constants, the rotation and shift distances of Σ0, Σ1, σ0 and σ1 (sections
/// 4.1.2 and 4.1.3), and the indices of the rounds that one turn of the loop unrolls.
macro_rules! compress {
    ($(#[$doc:meta])* $module:ident, $word:ty, $count:literal, $constants:expr, $distances:expr, [$($round:literal),*]) => {
        $(#[$doc])*
        pub(super) mod $module {
            use super::super::constants;

            pub(in super::super) static CONSTANTS: [$word; $count] = $constants;
            const DISTANCES: [[u32; 3]; 4] = $distances;

            /// Compresses one block: step 1 computes the message schedule, `rounds` does steps 2
            /// and 3, and step 4 adds the result to the state.
            #[inline(always)]
            pub(in super::super) fn compress(
                state: &mut [$word; 8],
                block: &[u8; 16 * size_of::<$word>()],
                rounds: impl Fn([$word; 8], &[$word; $count]) -> [$word; 8],
            ) {
                let mut schedule = [0; $count];
                for (word, bytes) in schedule.iter_mut().zip(block.as_chunks().0) {
                    *word = <$word>::from_be_bytes(*bytes);
                }
                for t in 16..$count {
                    schedule[t] = small_sigma(schedule[t - 2], DISTANCES[3])
                        .wrapping_add(schedule[t - 7])
                        .wrapping_add(small_sigma(schedule[t - 15], DISTANCES[2]))
                        .wrapping_add(schedule[t - 16]);
                }
                let variables = rounds(*state, &schedule);
                for (word, variable) in state.iter_mut().zip(&variables) {
                    *word = word.wrapping_add(*variable);
                }
            }

            /// The working variables after all rounds.
            #[inline(always)]
            #[allow(unreachable_pub, reason = "only those of SHA-256 are exported")]
            pub fn rounds(variables: [$word; 8], schedule: &[$word; $count]) -> [$word; 8] {
                const UNROLLED: usize = [$($round),*].len();
                let [mut a, mut b, mut c, mut d, mut e, mut f, mut g, mut h] = variables;
                let constants = CONSTANTS.as_chunks::<UNROLLED>().0;
                // Ch(e, f, g) is g ^ (e & (f ^ g)), and Maj(a, b, c) is b ^ ((a ^ b) & (b ^ c)).
                for (words, constants) in schedule.as_chunks::<UNROLLED>().0.iter().zip(constants) {$(
                    let t1 = h
                        .wrapping_add(words[$round])
                        .wrapping_add(constants[$round])
                        .wrapping_add(g ^ (e & (f ^ g)))
                        .wrapping_add(big_sigma(e, DISTANCES[1]));
                    let t2 = big_sigma(a, DISTANCES[0]).wrapping_add(b ^ ((a ^ b) & (b ^ c)));
                    (h, g, f, e) = (g, f, e, d.wrapping_add(t1));
                    (d, c, b, a) = (c, b, a, t1.wrapping_add(t2));
                )*}
                [a, b, c, d, e, f, g, h]
            }

            #[inline(always)]
            fn big_sigma(x: $word, [a, b, c]: [u32; 3]) -> $word {
                x.rotate_right(a) ^ x.rotate_right(b) ^ x.rotate_right(c)
            }

            #[inline(always)]
            fn small_sigma(x: $word, [a, b, shift]: [u32; 3]) -> $word {
                x.rotate_right(a) ^ x.rotate_right(b) ^ x >> shift
            }
        }
    };
}

compress! {
    /// SHA-256, with eight rounds unrolled. After eight each variable is back in its own register,
    /// so none is ever moved.
    sha256, u32, 64, constants::high_halves(&constants::ROUNDS),
    constants::DISTANCES_256, [0, 1, 2, 3, 4, 5, 6, 7]
}

compress! {
    /// SHA-512, not unrolled, since its variables do not fit a small processor's registers anyway.
    sha512, u64, 80, constants::ROUNDS,
    constants::DISTANCES_512, [0]
}
