//! SWIFFT (Lyubashevsky, Micciancio, Peikert and Rosen, 2008) and its generalisation to bytes.
//!
//! An input is rows of 64 values, and a key is as many rows of 64 bytes. Output `i`, for `i` below
//! 64, is
//!
//! ```text
//! sum over r and p of  key[64r + i] * x[64r + p] * 42^((2i + 1) * e(p))   mod 257
//! e(p) = 4 * (p mod 16) + (p div 16)
//! ```
//!
//! and the outputs are packed as little-endian 9-bit fields. This is the convention of K2SN-MSS;
//! other libraries order the inputs differently. No branch or address depends on key or input.
//!
//! These functions are linear, so they are no general-purpose hashes, and collisions of
//! [`gswifft`] are easy to find.
//!
//! ```
//! use petrel_k2sn::swifft::{gswifft, swifft};
//!
//! let key = std::array::from_fn(|i| (i * i / 7) as u8);
//! let bits = [0b0000_0101; 128];
//! let bytes = std::array::from_fn(|i| bits[i / 8] >> (i % 8) & 1);
//! assert_eq!(swifft(&key, &bits), gswifft(&key, &bytes));
//! ```

use petrel_base::cpu::Backend;

use crate::kernels;

/// Compresses 1,024 bits, taken from the lowest bit of each byte up.
pub fn swifft(key: &[u8; 1024], input: &[u8; 128]) -> [u8; 72] {
    kernels::hash_bits(Backend::detect(), key, input)
}

/// Compresses 1,152 bits, which is two outputs.
pub fn swifft_1152(key: &[u8; 1152], input: &[u8; 144]) -> [u8; 72] {
    kernels::hash_bits(Backend::detect(), key, input)
}

/// Generalised SWIFFT: compresses 1,024 values from 0 to 255.
pub fn gswifft(key: &[u8; 1024], input: &[u8; 1024]) -> [u8; 72] {
    kernels::hash_bytes(Backend::detect(), key, input)
}
