//! Passes values between JavaScript and this module. src/module.ts is the other side.
//!
//! JavaScript queues a call's byte strings, and this module takes them in order. It gives its
//! results back one by one. So no pointer into this module's memory outlives a call.

use petrel_sig::Error;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn next_length() -> usize;
    fn take_next(buffer: *mut u8);
    fn give_text(bytes: *const u8, length: usize);
    pub(crate) safe fn give_number(number: u64);
    safe fn fail();
}

/// The next byte string of this call.
pub(crate) fn take() -> Vec<u8> {
    let length = next_length();
    let mut bytes = Vec::with_capacity(length);
    // SAFETY: `bytes` has room for the `length` bytes that the host has just announced, and the
    // host writes every one of them.
    unsafe {
        take_next(bytes.as_mut_ptr());
        bytes.set_len(length);
    }
    bytes
}

pub(crate) fn give(text: impl AsRef<[u8]>) {
    let text = text.as_ref();
    // SAFETY: The host only reads the bytes of `text`, and only during this call.
    unsafe { give_text(text.as_ptr(), text.len()) }
}

/// Has the host throw, once this call has returned. Whatever is given next goes with the error.
pub(crate) fn throw(error: &Error) {
    fail();
    give(format!("{:?}", error.kind()));
    give(error.to_string());
}

pub(crate) fn or_throw<T>(result: Result<T, Error>) -> Option<T> {
    result.inspect_err(throw).ok()
}
