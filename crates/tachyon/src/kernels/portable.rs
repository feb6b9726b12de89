//! The kernels in plain Rust. The heap-free verifier calls these directly.

use crate::params::Field;
use crate::ring::Ring;

/// The bytes that may be touched to read or write one group of eight fields.
pub(crate) const WINDOW: usize = 40;

#[cfg(feature = "alloc")]
pub(super) fn transform(ring: &Ring, polynomial: &mut [i32]) {
    transform_at(ring, 1, polynomial);
}

/// Finishes the transform of the remainder at `node` of the tree of roots.
pub(crate) fn transform_at(ring: &Ring, node: usize, values: &mut [i32]) {
    if ring.lazy {
        layers::<true>(*ring, node, values);
    } else {
        layers::<false>(*ring, node, values);
    }
}

fn layers<const LAZY: bool>(ring: Ring, mut node: usize, values: &mut [i32]) {
    for log_half in (3..values.len().ilog2()).rev() {
        layer::<LAZY>(&ring, node, 1 << log_half, values);
        node *= 2;
    }
    // With constant lengths, the compiler vectorises across blocks.
    layer::<LAZY>(&ring, node, 4, values);
    layer::<LAZY>(&ring, 2 * node, 2, values);
    layer::<LAZY>(&ring, 4 * node, 1, values);
}

/// One layer of Cooley-Tukey butterflies. `Ring::lazy` proves that the lazy form cannot overflow.
/// The other form keeps values in −q..q: both terms are lifted to 0..q, so a − b and a + b − q are
/// in that range again.
#[inline(always)]
fn layer<const LAZY: bool>(ring: &Ring, node: usize, half: usize, values: &mut [i32]) {
    for (block, &root) in values.chunks_exact_mut(2 * half).zip(&ring.roots[node..]) {
        let (low, high) = block.split_at_mut(half);
        for (low, high) in low.iter_mut().zip(high) {
            let (a, b) = (*low, ring.multiply(*high, root));
            (*low, *high) = if LAZY {
                (a + b, a - b)
            } else {
                let (a, b) = (ring.lift(a), ring.lift(b));
                (a - ring.q + b, a - b)
            };
        }
    }
}

pub(crate) fn multiply_add(ring: &Ring, factors: &[i32], slots: &[i32], sums: &mut [i32]) {
    for ((sum, &factor), &slot) in sums.iter_mut().zip(factors).zip(slots) {
        *sum = ring.lift(*sum - ring.q + ring.lift(ring.multiply(slot, factor)));
    }
}

/// Runs `$body` with `$width` a constant if a named set uses it, which makes every shift a
/// constant. Without `std` there is only the general copy of `$body`, which saves flash.
macro_rules! with_constant_width {
    ($width:ident = $value:expr, $body:expr) => {
        with_constant_width!($width = $value, $body; 16 17 18 19 21 27 28 30 31)
    };
    ($width:ident = $value:expr, $body:expr; $($common:literal)*) => {
        match $value {
            $(#[cfg(feature = "std")] $common => { let $width = $common; $body })*
            $width => $body,
        }
    };
}

pub(crate) fn unpack(field: Field, packed: &[u8], values: &mut [i32]) -> bool {
    let mut signs = 0;
    with_constant_width!(width = field.width, {
        read_groups(width, packed, values, |window, group| {
            for (position, value) in group.iter_mut().enumerate() {
                let stored = field_at(window, width, position);
                signs |= field.count - 1 - stored;
                *value = stored - field.offset;
            }
        });
    });
    signs >= 0
}

#[cfg(feature = "alloc")]
pub(super) fn subtract_packed(field: Field, packed: &[u8], sums: &mut [i32]) {
    with_constant_width!(width = field.width, {
        read_groups(width, packed, sums, |window, group| {
            for (position, sum) in group.iter_mut().enumerate() {
                *sum -= field_at(window, width, position);
            }
        });
    });
    sums.iter_mut().for_each(|sum| *sum += (*sum >> 31) & field.count);
}

pub(crate) fn pack(field: Field, values: &[i32], packed: &mut [u8]) {
    with_constant_width!(width = field.width, {
        write_groups(width, values, packed, |group, window| {
            let mut words = [0u64; WINDOW / 8];
            for (position, value) in group.iter().enumerate() {
                let (stored, bit) = (u64::from((value + field.offset) as u32), position * width);
                words[bit / 64] |= stored << (bit % 64);
                words[bit / 64 + 1] |= stored >> 1 >> (63 - bit % 64);
            }
            window.copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
        });
    });
}

#[cfg(feature = "std")]
pub(super) fn add_bits(table: &[u8], rows: &[u32], sums: &mut [i32]) {
    let row_bytes = sums.len() / 8;
    for (column, sums) in sums.as_chunks_mut::<256>().0.iter_mut().enumerate() {
        // counts[b][i] counts bit b of byte i.
        let mut counts = [[0u8; 32]; 8];
        for &row in rows {
            let bytes = &table[row as usize * row_bytes + 32 * column..][..32];
            for (bit, counts) in counts.iter_mut().enumerate() {
                for (count, byte) in counts.iter_mut().zip(bytes) {
                    *count = count.wrapping_add(byte >> bit & 1);
                }
            }
        }
        for (byte, sums) in sums.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            for (sum, counts) in sums.iter_mut().zip(&counts) {
                *sum += i32::from(counts[byte]);
            }
        }
    }
}

#[inline(always)]
fn field_at(window: &[u8; WINDOW], width: usize, position: usize) -> i32 {
    let bit = position * width;
    let mut bytes = [0; 8];
    bytes.copy_from_slice(&window[bit / 8..][..8]);
    ((u64::from_le_bytes(bytes) >> (bit % 8)) as u32 & ((1 << width) - 1)) as i32
}

/// Calls `read` on each group of `values`, with a window that starts with its packed form.
#[inline(always)]
pub(super) fn read_groups(
    width: usize,
    packed: &[u8],
    values: &mut [i32],
    mut read: impl FnMut(&[u8; WINDOW], &mut [i32; 8]),
) {
    let mut last = [0; WINDOW];
    for (number, group) in values.as_chunks_mut().0.iter_mut().enumerate() {
        let rest = &packed[number * width..];
        let window = match rest.first_chunk() {
            Some(window) => window,
            None => {
                copy_group(&rest[..width], &mut last);
                &last
            }
        };
        read(window, group);
    }
}

/// Calls `write` on each group of `values`, with a window to start with its packed form. The rest
/// of a window is free to be overwritten.
#[inline(always)]
pub(super) fn write_groups(
    width: usize,
    values: &[i32],
    packed: &mut [u8],
    mut write: impl FnMut(&[i32; 8], &mut [u8; WINDOW]),
) {
    let mut last = [0; WINDOW];
    for (number, group) in values.as_chunks().0.iter().enumerate() {
        let rest = &mut packed[number * width..];
        write(group, rest.first_chunk_mut().unwrap_or(&mut last));
        if rest.len() < WINDOW {
            copy_group(&last[..width], rest);
        }
    }
}

/// Copies a group that is too near the end of its slice to have a whole window.
#[cold]
fn copy_group(from: &[u8], to: &mut [u8]) {
    to[..from.len()].copy_from_slice(from);
}

/// Does nothing, since stable Rust has no portable prefetch.
#[cfg(feature = "alloc")]
pub(super) fn prefetch(_: &[u8]) {}
