//! What the key commands say once they are done.

use std::ops::Range;

use petrel_sig::Fingerprint;
use petrel_sig::files::{Input, Output};
use petrel_sig::frontend::text::shown;

use crate::options::Global;

/// Says that the `public` or `secret` key with this fingerprint is in `output`.
pub(super) fn written(global: &Global, sort: &str, key: Fingerprint, output: &Output) {
    if !output.is_stream() {
        global.inform(format_args!("Wrote the {sort} key {key} to {}", shown(output.path())));
    }
}

/// Says where a stateful key stands, after a change that left it these indices.
pub(super) fn indices(global: &Global, key: &Input, Range { start, end }: Range<u64>) {
    let (key, left) = (shown(key.path()), end - start);
    global.inform(format_args!("{key}: next index {start}, signatures left: {left}"));
}
