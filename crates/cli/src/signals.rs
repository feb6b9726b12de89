//! INT, TERM and HUP end the command as they would any other, but never in the middle of a write.

/// Starts a thread that delivers these signals between writes, unless it runs already. Call it
/// before any other thread starts, so that all of them inherit the blocked signals.
pub(crate) fn end_between_writes() {
    static STARTED: std::sync::Once = std::sync::Once::new();
    STARTED.call_once(start_watcher);
}

#[cfg(unix)]
fn start_watcher() {
    use nix::sys::signal::{self, SigSet, Signal};

    let signals = SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP]);
    let watch = move || {
        while let Ok(caught) = signals.wait() {
            // The signal then has its usual effect, which is none if it is ignored, as under nohup.
            let deliver = || {
                let alone = SigSet::from(caught);
                _ = signal::raise(caught).and_then(|()| alone.thread_unblock());
                _ = alone.thread_block();
            };
            petrel_sig::files::between_writes(|| crate::terminal::with_echo(deliver));
        }
    };
    let watcher = std::thread::Builder::new().stack_size(64 << 10);
    if signals.thread_block().is_ok() && watcher.spawn(watch).is_err() {
        _ = signals.thread_unblock();
    }
}

#[cfg(not(unix))]
fn start_watcher() {}
