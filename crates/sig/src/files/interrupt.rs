//! Lets a program end on a signal between writes, and never in the middle of one.

use core::cell::RefCell;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};
use std::thread_local;

/// Each writing thread holds a read lock on this, so whoever holds the write lock knows that no
/// write is under way.
static WRITE_LOCK: RwLock<()> = RwLock::new(());

thread_local! {
    static HELD: RefCell<Option<RwLockReadGuard<'static, ()>>> = const { RefCell::new(None) };
}

/// Waits until no thread is in the middle of writing, and keeps any from starting while `action`
/// runs. If `action` ends the process, no temporary file and no half of a key pair is left.
///
/// Call it from a thread that waits for signals, never from a signal handler or an observer.
pub fn between_writes<T>(action: impl FnOnce() -> T) -> T {
    let _alone = WRITE_LOCK.write().unwrap_or_else(PoisonError::into_inner);
    action()
}

/// Runs `writes`, which belong together, with no [`between_writes`] among them. Calls may nest.
pub(crate) fn uninterrupted<T>(writes: impl FnOnce() -> T) -> T {
    let _restore = Restore(set_held(true));
    writes()
}

/// Runs `wait`, which may take long, without keeping a signal from ending the process. The caller
/// must have nothing staged.
pub(crate) fn interruptible<T>(wait: impl FnOnce() -> T) -> T {
    let _restore = Restore(set_held(false));
    wait()
}

/// Takes or releases this thread's read lock on [`WRITE_LOCK`], and returns whether it was held
/// before.
fn set_held(wanted: bool) -> bool {
    let set = |held: &RefCell<Option<_>>| {
        let was_held = held.borrow().is_some();
        if wanted != was_held {
            held.replace(wanted.then(|| WRITE_LOCK.read().unwrap_or_else(PoisonError::into_inner)));
        }
        was_held
    };
    HELD.try_with(set).unwrap_or(false)
}

struct Restore(bool);

impl Drop for Restore {
    fn drop(&mut self) {
        set_held(self.0);
    }
}
