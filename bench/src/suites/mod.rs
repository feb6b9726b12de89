//! What is timed, one file a family.

#[cfg(feature = "c-peers")]
mod aws_lc;
mod catalogue;
mod falcon;
mod k2sn;
mod tachyon;
mod wave;
mod xmss;

use crate::Suite;

/// Adds every selected benchmark.
pub fn register_all(suite: &mut Suite) {
    falcon::register(suite);
    #[cfg(feature = "c-peers")]
    aws_lc::register(suite);
    wave::register(suite);
    tachyon::register(suite);
    xmss::register(suite);
    k2sn::register(suite);
    catalogue::register(suite);
}
