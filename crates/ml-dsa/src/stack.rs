//! Unoptimised, `libcrux-ml-dsa` has frames of over 400 KiB, which overflow a small thread.

/// Runs `work`: in an unoptimised build, on a large stack of its own if a thread can be had.
#[inline(always)]
pub(crate) fn with_enough<T: Send>(work: impl Fn() -> T + Sync) -> T {
    #[cfg(feature = "std")]
    if cfg!(unoptimised) {
        return std::thread::scope(|scope| {
            match std::thread::Builder::new().stack_size(4 << 20).spawn_scoped(scope, &work) {
                Ok(thread) => {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }
                Err(_) => work(),
            }
        });
    }
    work()
}
