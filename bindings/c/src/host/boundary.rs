//! What every call does at its edges: arguments in, results and errors out, and no panic through.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::ptr;
use std::sync::OnceLock;
use std::thread::{self, Thread};

use petrel_sig::{Insecure, Scheme};

use crate::pointers::{BadArgument, NULL, array, string, text};
use crate::status::*;

/// The flag that lets a key of an insecure scheme be made or trusted.
pub const PETREL_ALLOW_INSECURE: u32 = 1;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The details of this thread's latest failure, such as the file and what is wrong with it. The
/// text is never null, and lasts until the thread's next failure or its end.
#[unsafe(no_mangle)]
pub extern "C" fn petrel_last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub(crate) struct Error(petrel_status, String);

impl Error {
    pub(crate) fn bare(status: petrel_status) -> Self {
        // SAFETY: `petrel_status_message` returns a static, terminated string for every status.
        let message = unsafe { CStr::from_ptr(petrel_status_message(status)) };
        Self(status, message.to_string_lossy().into())
    }
}

impl From<BadArgument> for Error {
    fn from(BadArgument(rule): BadArgument) -> Self {
        Self(PETREL_BAD_ARGUMENT, rule.into())
    }
}

impl From<petrel_sig::Error> for Error {
    fn from(error: petrel_sig::Error) -> Self {
        Self(of_kind(error.kind()), error.to_string())
    }
}

/// Rust never frees its handle of C's main thread, and keeps only a pointer into the middle of it,
/// which valgrind reports as a possible leak. This one points at its start.
static FIRST_CALLER: OnceLock<Thread> = OnceLock::new();

/// Runs the body of a call.
pub(crate) fn guard(call: impl FnOnce() -> Result<(), Error>) -> petrel_status {
    let call = || {
        FIRST_CALLER.get_or_init(thread::current);
        call()
    };
    // No handle is left half changed: only a stateful key changes, and its store comes first.
    let outcome = panic::catch_unwind(AssertUnwindSafe(call))
        .unwrap_or_else(|_| Err(Error(PETREL_INTERNAL, "Petrel panicked, which is a bug".into())));
    let Err(Error(status, message)) = outcome else { return PETREL_OK };
    let message = CString::new(message.replace('\0', "\\0")).unwrap_or_default();
    // A thread that is ending has nowhere to keep it.
    _ = LAST_ERROR.try_with(|last| last.replace(message));
    status
}

/// Runs the body of a call that makes a handle. `handle` must be null or writable.
pub(super) unsafe fn construct<T>(
    handle: *mut *mut T,
    make: impl FnOnce() -> Result<T, Error>,
) -> petrel_status {
    guard(|| {
        // SAFETY: the caller promises that `handle` is null or writable.
        unsafe { store(handle, ptr::null_mut()) }?;
        let made = Box::new(make()?);
        // SAFETY: the caller promises that `handle` stays writable until this call returns.
        Ok(unsafe { store(handle, Box::into_raw(made)) }?)
    })
}

/// `handle` must be null, or come from [`construct`] and have no other user.
pub(super) unsafe fn destroy<T>(handle: *mut T) {
    if !handle.is_null() {
        guard(|| {
            // SAFETY: `handle` is not null, so the caller promises that `construct` made it with
            // `Box::into_raw`, and that nothing else uses it.
            drop(unsafe { Box::from_raw(handle) });
            Ok(())
        });
    }
}

/// `place` must be null or writable.
pub(super) unsafe fn store<T>(place: *mut T, value: T) -> Result<(), BadArgument> {
    if place.is_null() {
        return Err(NULL);
    }
    // SAFETY: `place` is not null, so the caller promises that it is writable.
    unsafe { place.write(value) };
    Ok(())
}

/// Fills a caller's buffer, and calls `make` only if that has room for the `most` it can give.
/// `length` must be null or valid, and `buffer` null or writable for `*length` bytes.
pub(super) unsafe fn fill<B: AsRef<[u8]>>(
    buffer: *mut u8,
    length: *mut usize,
    most: usize,
    make: impl FnOnce() -> Result<B, Error>,
) -> Result<(), Error> {
    // SAFETY: the caller promises that `length` is null, or readable and writable.
    let length = unsafe { length.as_mut() }.ok_or(NULL)?;
    if buffer.is_null() && *length != 0 {
        return Err(NULL.into());
    }
    if *length < most {
        let message = format!("the buffer has {length} bytes, and needs {most}");
        *length = most;
        return Err(Error(PETREL_SHORT_BUFFER, message));
    }
    let made = make()?;
    let bytes = made.as_ref();
    assert!((1..=most).contains(&bytes.len()));
    // SAFETY: the caller promises that `buffer` is writable for `*length` bytes, which is at least
    // `bytes.len()` and so is not 0. Outputs overlap no input, so `buffer` does not overlap `bytes`.
    unsafe { buffer.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    *length = bytes.len();
    Ok(())
}

pub(super) fn insecure(flags: u32) -> Result<Insecure, BadArgument> {
    match flags {
        0 => Ok(Insecure::Refuse),
        PETREL_ALLOW_INSECURE => Ok(Insecure::Allow),
        _ => Err(BadArgument("a flag is unknown")),
    }
}

/// `name` must be null or a terminated string.
pub(super) unsafe fn scheme(name: *const c_char) -> Result<Scheme, Error> {
    // SAFETY: the caller promises that `name` is null or a terminated string.
    Ok(unsafe { text(name) }?.ok_or(NULL)?.parse()?)
}

/// `name` must be null, or a terminated string for `'a`.
pub(super) unsafe fn optional_path<'a>(
    name: *const c_char,
) -> Result<Option<&'a Path>, BadArgument> {
    // SAFETY: the caller promises that `name` is null, or a terminated string for `'a`.
    let bytes = unsafe { string(name) };
    #[cfg(unix)]
    let name = bytes.map(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes);
    #[cfg(not(unix))]
    let name = bytes.map(str::from_utf8).transpose().map_err(|_| BadArgument("not UTF-8"))?;
    Ok(name.map(Path::new))
}

/// `name` must be null, which is refused, or a terminated string for `'a`.
pub(super) unsafe fn path<'a>(name: *const c_char) -> Result<&'a Path, BadArgument> {
    // SAFETY: the caller promises that `name` is null, or a terminated string for `'a`.
    unsafe { optional_path(name) }?.ok_or(NULL)
}

/// `names` must be null, or hold `count` pointers that are each as [`path`] has them.
pub(super) unsafe fn paths<'a>(
    names: *const *const c_char,
    count: usize,
) -> Result<Vec<&'a Path>, BadArgument> {
    // SAFETY: the caller promises that `names` is null or holds `count` pointers, each of them null
    // or a terminated string for `'a`.
    unsafe { array(names, count)?.iter().map(|&name| path(name)).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_null_handle() {
        let mut handle = ptr::dangling_mut::<u8>();
        // SAFETY: `handle` is a local variable, and `petrel_last_error` returns a terminated string
        // that lasts until the next failure.
        let (status, message) = unsafe {
            (construct(&mut handle, || panic!("planted")), CStr::from_ptr(petrel_last_error()))
        };
        assert_eq!((status, handle), (PETREL_INTERNAL, ptr::null_mut()));
        assert_eq!(message, c"Petrel panicked, which is a bug");
    }
}
