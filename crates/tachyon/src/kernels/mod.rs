//! The inner loops. Both back ends give the same values, and none branches on its data.
//!
//! Every slice of integers has a multiple of eight, so a group of fields ends on a byte.
#![allow(unsafe_code)]

#[cfg(all(feature = "std", target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
pub(crate) mod portable;
#[cfg(all(test, feature = "std"))]
mod tests;

#[cfg(feature = "std")]
use {crate::params::Field, crate::ring::Ring, petrel_base::cpu::Backend};

/// The length of a ChaCha20 block.
#[cfg(feature = "std")]
pub(crate) const BLOCK_BYTES: usize = 64;

/// The same `blocks` of several ChaCha20 streams, whose nonces are (`purpose`, number, 0).
#[cfg(feature = "std")]
pub(crate) struct Streams<'a> {
    pub(crate) key: &'a [u8; 32],
    pub(crate) purpose: u32,
    pub(crate) numbers: &'a [u32],
    pub(crate) blocks: core::ops::Range<usize>,
}

macro_rules! kernel {
    ($(#[$doc:meta])* fn $name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)?) => {
        $(#[$doc])*
        #[cfg(feature = "std")]
        pub(crate) fn $name(backend: Backend, $($arg: $type),*) $(-> $result)? {
            match backend {
                Backend::Portable => portable::$name($($arg),*),
                // SAFETY: the variant holds the proof that the CPU has AVX2.
                #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
                Backend::Avx2(_) => unsafe { avx2::$name($($arg),*) },
            }
        }
    };
}

kernel! {
    /// Replaces N coefficients, each within ±`MAX_INPUT`, by the polynomial's slots, unreduced.
    fn transform(ring: &Ring, polynomial: &mut [i32])
}

kernel! {
    /// Adds `factors` · `slots` to `sums`, which stay in 0..q. The factors are in Montgomery form
    /// and below q in magnitude; the slots are any integers.
    fn multiply_add(ring: &Ring, factors: &[i32], slots: &[i32], sums: &mut [i32])
}

kernel! {
    /// Fills `values` from the start of `packed`, and tells whether all are in the field's range.
    fn unpack(field: Field, packed: &[u8], values: &mut [i32]) -> bool
}

kernel! {
    /// Subtracts the slots at the start of `packed` from `sums`. Both are in the range 0..q of
    /// `field`, and the sums stay there.
    fn subtract_packed(field: Field, packed: &[u8], sums: &mut [i32])
}

kernel! {
    /// Fills `packed`, exactly, with `values`, which are in the field's range.
    fn pack(field: Field, values: &[i32], packed: &mut [u8])
}

kernel! {
    /// Adds up to 255 `rows` of `table` to `sums`. A row has one bit for each sum, and their number
    /// is a multiple of 256.
    fn add_bits(table: &[u8], rows: &[u32], sums: &mut [i32])
}

kernel! {
    /// Fills `output`, exactly, with the streams, one after another.
    fn key_streams(streams: Streams<'_>, output: &mut [u8])
}

kernel! {
    /// Hints that `bytes` will be read soon.
    fn prefetch(bytes: &[u8])
}
