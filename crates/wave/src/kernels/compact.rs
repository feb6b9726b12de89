//! A combination of rows that are still in the compact form.
//!
//! Trit j of a byte b is ⌊b / 3^j⌋ mod 3. So it is enough to add up those quotients as integers,
//! and to reduce the sums now and then. No trit has to move to another byte, which is what makes
//! unpacking a row slow.

use crate::trits::{Block, Vector};

/// Longer rows are summed in strips of this many bytes, which bounds the stack.
const STRIP_BYTES: usize = 592;
/// A sum starts within ±2 and moves by at most 242 a row, so it fits 16 bits for this many rows.
const ROWS_BETWEEN_REDUCTIONS: usize = 128;
const _: () = assert!(2 + 242 * ROWS_BETWEEN_REDUCTIONS <= i16::MAX as usize);

/// For each j, the sums of the quotients by 3^j, one for each byte of a strip.
type Sums = [[i16; STRIP_BYTES]; 5];

#[inline(always)]
pub(super) fn combine(sum: &mut [u8], rows: &[u8], coefficients: &[Block]) {
    let row_bytes = sum.len();
    for (index, strip) in sum.chunks_mut(STRIP_BYTES).enumerate() {
        let columns = index * STRIP_BYTES..index * STRIP_BYTES + strip.len();
        let rows = rows.chunks_exact(row_bytes).map(|row| &row[columns.clone()]);
        combine_strip(strip, rows, coefficients);
    }
}

#[inline(always)]
fn combine_strip<'a>(sum: &mut [u8], rows: impl Iterator<Item = &'a [u8]>, coefficients: &[Block]) {
    let mut sums: Sums = [[0; _]; 5];
    for (index, row) in rows.enumerate() {
        if index % ROWS_BETWEEN_REDUCTIONS == 0 {
            sums.as_flattened_mut().iter_mut().for_each(|sum| *sum %= 3);
        }
        match coefficients.digit(index) {
            0 => {}
            1 => add_row::<1>(&mut sums, row),
            _ => add_row::<-1>(&mut sums, row),
        }
    }
    for (index, byte) in sum.iter_mut().enumerate() {
        *byte = sums.iter().rev().fold(0, |byte, sums| 3 * byte + sums[index].rem_euclid(3) as u8);
    }
}

#[inline(always)]
fn add_row<const SIGN: i16>(sums: &mut Sums, row: &[u8]) {
    for (index, &byte) in row.iter().enumerate().take(STRIP_BYTES) {
        sums[0][index] += SIGN * i16::from(byte);
        for (sums, power) in sums[1..].iter_mut().zip([3, 9, 27, 81]) {
            // For a byte this is the exact quotient, and a vector takes it in one instruction.
            let quotient = (u32::from(byte) * (1u32 << 16).div_ceil(power)) >> 16;
            sums[index] += SIGN * quotient as i16;
        }
    }
}
