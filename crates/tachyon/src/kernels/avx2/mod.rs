//! The kernels on eight 32-bit lanes.

use core::arch::x86_64::*;

mod fields;
mod transform;

#[cfg(feature = "std")]
pub(super) use fields::add_bits;
pub(super) use fields::{pack, subtract_packed, unpack};
pub(super) use transform::{multiply_add, transform};

#[target_feature(enable = "avx2")]
pub(super) fn prefetch(bytes: &[u8]) {
    for line in bytes.chunks(64) {
        _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast());
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn load(values: &[i32; 8]) -> __m256i {
    // SAFETY: the reference covers 32 bytes, and the load needs no alignment.
    unsafe { _mm256_loadu_si256(values.as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn store(values: &mut [i32; 8], vector: __m256i) {
    // SAFETY: the reference covers 32 bytes, and the store needs no alignment.
    unsafe { _mm256_storeu_si256(values.as_mut_ptr().cast(), vector) }
}

/// The first 16 bytes of a slice of integers.
#[inline]
#[target_feature(enable = "avx2")]
fn load_half<T: Copy + Into<i64>>(values: &[T]) -> __m128i {
    let values = &values[..16 / size_of::<T>()];
    // SAFETY: the slice covers 16 bytes of integers, and the load needs no alignment.
    unsafe { _mm_loadu_si128(values.as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn store_half(bytes: &mut [u8], vector: __m128i) {
    // SAFETY: the slice covers 16 bytes, and the store needs no alignment.
    unsafe { _mm_storeu_si128(bytes[..16].as_mut_ptr().cast(), vector) }
}

/// Maps −q..q to 0..q. Read as unsigned, a negative x is at least 2^31 and x + q is below q;
/// for the others, x + q is larger than x and does not wrap.
#[inline]
#[target_feature(enable = "avx2")]
fn lift(x: __m256i, q: __m256i) -> __m256i {
    _mm256_min_epu32(x, _mm256_add_epi32(x, q))
}
