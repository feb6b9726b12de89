//! Signs and verifies MCUboot images. docs/mcuboot.md gives the format and the rules.

mod error;
mod layout;
mod padding;
mod signing;
mod verifying;

pub use error::ImageError;
pub(crate) use layout::{Image, MAGIC, toolchain_format};
pub use signing::ImageToSign;
pub use verifying::{verify_image, verify_image_bytes};

/// The largest image that is read, with its padding.
pub(crate) const MAX_IMAGE_BYTES: u64 = 256 << 20;
