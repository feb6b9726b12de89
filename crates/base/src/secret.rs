//! Handling secrets in working memory.

/// Clears `values` in a way that the compiler must keep. On large buffers this is many times
/// faster than `Zeroize`, which writes one element at a time.
#[inline]
pub fn wipe<T: Copy + Default>(values: &mut [T]) {
    values.fill(T::default());
    zeroize::optimization_barrier(values);
}
