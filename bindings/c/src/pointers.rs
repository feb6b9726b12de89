//! C's pointers as references. Each function needs its pointer to be null, or valid for `'a`.

use core::ffi::{CStr, c_char};
use core::slice;

/// An argument breaks this rule.
#[cfg_attr(not(feature = "std"), expect(dead_code, reason = "only a host keeps messages"))]
pub(crate) struct BadArgument(pub(crate) &'static str);

pub(crate) const NULL: BadArgument = BadArgument("a pointer that is required is null");

pub(crate) unsafe fn required<'a, T>(pointer: *const T) -> Result<&'a T, BadArgument> {
    // SAFETY: the caller promises that `pointer` is null, or readable for `'a`.
    unsafe { pointer.as_ref() }.ok_or(NULL)
}

/// An empty array may be null.
pub(crate) unsafe fn array<'a, T>(start: *const T, length: usize) -> Result<&'a [T], BadArgument> {
    if length == 0 {
        Ok(&[])
    } else if start.is_null() {
        Err(NULL)
    } else if length > isize::MAX as usize / size_of::<T>() {
        Err(BadArgument("a length is larger than any object"))
    } else {
        // SAFETY: `start` is not null, so the caller promises that it holds `length` items for
        // `'a`. Their size fits an `isize`, as checked above.
        Ok(unsafe { slice::from_raw_parts(start, length) })
    }
}

/// The bytes before the terminating zero.
pub(crate) unsafe fn string<'a>(start: *const c_char) -> Option<&'a [u8]> {
    // SAFETY: `start` is not null, so the caller promises that it is a terminated string for `'a`.
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_bytes())
}

#[inline(always)]
pub(crate) unsafe fn text<'a>(start: *const c_char) -> Result<Option<&'a str>, BadArgument> {
    // SAFETY: the caller promises that `start` is null, or a terminated string for `'a`.
    let bytes = unsafe { string(start) };
    bytes.map(str::from_utf8).transpose().map_err(|_| BadArgument("a text is not UTF-8"))
}
