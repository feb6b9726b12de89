//! The inner loops. All back ends give the same values, and none branches on its data.
//!
//! The length of every slice of integers is a multiple of eight, so a group of fields ends on a
//! byte.
#![allow(unsafe_code)]

#[cfg(all(feature = "alloc", target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
pub(crate) mod portable;
#[cfg(all(test, feature = "std"))]
mod tests;

#[cfg(feature = "alloc")]
use crate::{params::Field, ring::Ring};

#[cfg(feature = "alloc")]
petrel_base::kernels! {
    /// Replaces N coefficients, each within ±`MAX_INPUT`, by the polynomial's slots, unreduced.
    pub(crate) fn transform(ring: &Ring, polynomial: &mut [i32]) {
        portable: portable::transform,
        avx2: avx2::transform,
    }

    /// Adds `factors` · `slots` to `sums`, which stay in 0..q. The factors are in Montgomery form
    /// and below q in magnitude; the slots are any integers.
    pub(crate) fn multiply_add(ring: &Ring, factors: &[i32], slots: &[i32], sums: &mut [i32]) {
        portable: portable::multiply_add,
        avx2: avx2::multiply_add,
    }

    /// Fills `values` from the start of `packed`, and tells whether all are in the field's range.
    pub(crate) fn unpack(field: Field, packed: &[u8], values: &mut [i32]) -> bool {
        portable: portable::unpack,
        avx2: avx2::unpack,
    }

    /// Subtracts the slots at the start of `packed` from `sums`. Both are in the range 0..q of
    /// `field`, and the sums stay there.
    pub(crate) fn subtract_packed(field: Field, packed: &[u8], sums: &mut [i32]) {
        portable: portable::subtract_packed,
        avx2: avx2::subtract_packed,
    }

    /// Fills `packed`, exactly, with `values`, which are in the field's range.
    pub(crate) fn pack(field: Field, values: &[i32], packed: &mut [u8]) {
        portable: portable::pack,
        avx2: avx2::pack,
    }

    /// Hints that `bytes` will be read soon.
    pub(crate) fn prefetch(bytes: &[u8]) {
        portable: portable::prefetch,
        avx2: avx2::prefetch,
    }
}

#[cfg(feature = "std")]
petrel_base::kernels! {
    /// Adds up to 255 `rows` of `table` to `sums`. A row has one bit for each sum, and the number
    /// of sums is a multiple of 256.
    pub(crate) fn add_bits(table: &[u8], rows: &[u32], sums: &mut [i32]) {
        portable: portable::add_bits,
        avx2: avx2::add_bits,
    }
}
