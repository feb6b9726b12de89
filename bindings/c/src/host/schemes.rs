//! The catalogue.

use std::ffi::{CString, c_char};
use std::ptr;
use std::sync::LazyLock;

use petrel_sig::Scheme;

static NAMES: LazyLock<Vec<CString>> = LazyLock::new(|| {
    Scheme::all().map(|scheme| CString::new(scheme.name()).unwrap_or_default()).collect()
});

/// The static name of each scheme in turn, from an `index` of 0 on, and null after the last.
#[unsafe(no_mangle)]
pub extern "C" fn petrel_scheme_name(index: usize) -> *const c_char {
    NAMES.get(index).map_or(ptr::null(), |name| name.as_ptr())
}

pub(super) fn name_of(scheme: Scheme) -> *const c_char {
    Scheme::all().position(|other| other == scheme).map_or(ptr::null(), |at| petrel_scheme_name(at))
}
