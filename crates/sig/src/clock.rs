//! The system's clock.

use std::time::SystemTime;

/// Seconds since 1970 UTC.
pub(crate) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
}
