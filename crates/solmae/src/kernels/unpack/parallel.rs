//! The decoder for wide vectors.
//!
//! Where a coefficient starts depends on all those before it. This decoder reduces that chain to
//! one shift a byte, and leaves the rest to vectors. A code has at least nine bits, so a byte holds
//! at most one stop bit, and there are three steps:
//!
//! 1. An automaton reads the bytes and finds the stop bit of each.
//! 2. The head that follows each stop bit is cut out, and kept in a *field* with its position.
//! 3. The distance from one position to the next gives a coefficient's zeros.

use super::MAX_ZEROS;
use crate::kernels::lanes::Integers;
use crate::params::SALT_BYTES;
use crate::{ParameterSet, Solmae1024};

/// What this decoder needs of a vector, beyond the arithmetic.
pub(in crate::kernels) trait ByteLanes: Integers {
    /// Sixteen bytes, extended with zeros.
    fn widen(bytes: &[u8; 16]) -> Self;
    /// Shifts each lane left by its own count, from 0 to 8.
    fn shift_left_each(self, counts: Self) -> Self;
}

/// The longest body, in whole vectors.
const MAX_BYTES: usize = (Solmae1024::SIGNATURE_BYTES - 1 - SALT_BYTES).next_multiple_of(16);
/// Room for the first field, one more for every nine bits, and the eight words that the last store
/// may write.
const MAX_FIELDS: usize = 1 + 8 * MAX_BYTES / 9 + 8;

/// The automaton's state is how many bits of the next byte belong to a head, from 0 to 8. So it is
/// also the number of the bit, from 1, at which the byte before had its stop bit, or 0 for none.
///
/// A state s is held as 6s. Bits 6s to 6s + 5 of a byte's entry are the state that follows.
static TRANSITIONS: [u64; 256] = {
    let (mut table, mut entry) = ([0; 256], 0);
    while entry < 256 * 8 {
        let (byte, state) = (entry / 8, entry % 8);
        let unary = byte as u8 & 0xff >> state;
        if unary != 0 {
            table[byte] |= (6 * (unary.leading_zeros() as u64 + 1)) << (6 * state);
        }
        entry += 1;
    }
    table
};

#[inline(always)]
pub(in crate::kernels) fn unpack_s1<V: ByteLanes>(body: &[u8], s1: &mut [i16]) -> Option<()> {
    let mut bytes = [0; MAX_BYTES + 16];
    bytes[..body.len()].copy_from_slice(body);
    let mut states = [[0; 16]; MAX_BYTES / 16];
    let states = &mut states[..body.len().div_ceil(16)];
    find_stop_bits(bytes.as_chunks().0, states);

    let mut fields = [0; MAX_FIELDS];
    if gather_fields::<V>(&bytes, states, &mut fields) != s1.len() + 1 {
        return None;
    }
    // Positions are known only mod 128, so a run of 128 zeros or more is counted short. Then the
    // length comes out short too, as it does if the padding has a one.
    let zeros = join_fields::<V>(&fields, s1)?;
    (9 * s1.len() + zeros == bits_in_use(body)).then_some(())
}

/// Step 1. The low six bits of each of `states` become the state after that byte.
#[inline(always)]
fn find_stop_bits(bytes: &[[u8; 16]], states: &mut [[u8; 16]]) {
    // The first byte is all head.
    let mut state: u64 = 6 * 8;
    for (bytes, states) in bytes.iter().zip(states) {
        for (&byte, after) in bytes.iter().zip(states) {
            state = TRANSITIONS[usize::from(byte)] >> (state % 64);
            *after = state as u8;
        }
    }
}

/// Step 2. A field is 256 times the position of a head mod 128, plus that head. This counts the
/// fields, of which the last belongs to the padding.
#[inline(always)]
fn gather_fields<V: ByteLanes>(bytes: &[u8], states: &[[u8; 16]], fields: &mut [i16]) -> usize {
    const BYTE_POSITIONS: [i16; 16] =
        [0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120];
    fields[0] = bytes[0].into();
    let mut count = 1;
    let with_next = bytes.as_chunks().0.iter().zip(bytes[1..].as_chunks().0);
    for (states, (bytes, next_bytes)) in states.iter().zip(with_next) {
        // A state is held as 6s, and the rounded product by 2^15/6 recovers s.
        let stops = V::widen(states).and(V::splat(63)).mul_round(V::splat(((1 << 15) / 6) as i16));
        let pairs = V::widen(bytes).mul_low(V::splat(256)).add(V::widen(next_bytes));
        let heads = pairs.shift_left_each(stops).and(V::splat(-256));
        let positions = V::load(&BYTE_POSITIONS).add(stops).and(V::splat(0x7f));
        let has_no_stop = V::splat(1).greater(stops).and(V::splat(0x80));

        // Read as big-endian, a lane is its field, or at least 2^15 if the byte has no stop bit.
        let mut lanes = [0; 16];
        heads.add(positions).add(has_no_stop).store(&mut lanes);
        for words in lanes.map(i16::to_le_bytes).as_chunks().0 {
            let kept = fields[count..].first_chunk_mut().expect("a field takes nine bits");
            count += V::keep_below(1 << 15, words, kept);
        }
    }
    count
}

/// Step 3. Fills `s1` and counts all its zeros, unless a coefficient is too large or a negative
/// zero.
#[inline(always)]
fn join_fields<V: Integers>(fields: &[i16], s1: &mut [i16]) -> Option<usize> {
    // A lane gathers at most 64 terms, each under 2^7 in size.
    let (mut all_zeros, mut flaws) = (V::splat(0), V::splat(0));
    let with_next = fields.as_chunks().0.iter().zip(fields[1..].as_chunks().0);
    for (coefficients, (fields, next_fields)) in s1.as_chunks_mut().0.iter_mut().zip(with_next) {
        let fields = V::load(fields);
        let distances = V::load(next_fields).sub(fields.and(V::splat(0x7f00)));
        let zeros = distances.mul_high(V::splat(256)).sub(V::splat(9)).and(V::splat(0x7f));
        let sizes = zeros.mul_low(V::splat(128)).add(fields.and(V::splat(0x7f)));
        let negative = fields.and(V::splat(0x80)).greater(V::splat(0));
        sizes.sub(sizes.add(sizes).and(negative)).store(coefficients);

        all_zeros = all_zeros.add(zeros);
        flaws = flaws.sub(zeros.greater(V::splat(MAX_ZEROS as i16)));
        flaws = flaws.sub(V::splat(1).greater(sizes).and(negative));
    }
    (sum_of_lanes(flaws) == 0).then(|| sum_of_lanes(all_zeros))
}

/// Adds up the lanes, none of which may be negative.
#[inline(always)]
fn sum_of_lanes<V: Integers>(vector: V) -> usize {
    let mut lanes = [0; 16];
    vector.store(&mut lanes);
    lanes.into_iter().map(i32::from).sum::<i32>() as usize
}

/// The number of bits in `body` up to and including its last one bit. Only zeros may pad the code,
/// so this must be the code's length.
#[inline(always)]
fn bits_in_use(body: &[u8]) -> usize {
    let last = body.iter().rposition(|&byte| byte != 0);
    last.map_or(0, |index| 8 * (index + 1) - body[index].trailing_zeros() as usize)
}
