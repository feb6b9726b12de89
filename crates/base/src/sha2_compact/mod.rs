//! SHA-256 and SHA-512 in little flash, with the interface of the `sha2` crate.
//!
//! They do not wipe their state, so only the verify-only build uses them.

mod compress;
pub(crate) mod constants;
#[cfg(thumb2)]
mod thumb2;

use shake::digest::consts::{U32, U64};
use shake::digest::{FixedOutput, HashMarker, Output, OutputSizeUser, Update};

// The firmware's `kernels` program tests the assembly against the portable rounds.
pub use self::compress::sha256::rounds as portable_sha256_rounds;
#[cfg(not(thumb2))]
pub use self::compress::sha256::rounds as sha256_rounds;
use self::constants::{INITIAL, high_halves};
#[cfg(thumb2)]
pub use self::thumb2::rounds as sha256_rounds;

#[inline(never)]
fn compress_256(state: &mut [u32; 8], block: &[u8; 64]) {
    compress::sha256::compress(state, block, sha256_rounds);
}

#[inline(never)]
fn compress_512(state: &mut [u64; 8], block: &[u8; 128]) {
    compress::sha512::compress(state, block, compress::sha512::rounds);
}

macro_rules! hash {
    ($(#[$doc:meta])* $name:ident, $word:ty, $output:ty, $initial:expr, $compress:path) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name {
            state: [$word; 8],
            /// Its first bytes are the input since the last whole block.
            block: [u8; Self::BLOCK_BYTES],
            length: u64,
        }

        impl $name {
            const BLOCK_BYTES: usize = 16 * size_of::<$word>();

            /// Pads as in FIPS 180-4, section 5.1, and writes the digest.
            #[inline(never)]
            fn finish(&mut self, digest: &mut [u8]) {
                let used = self.length as usize % Self::BLOCK_BYTES;
                self.block[used..].fill(0);
                self.block[used] = 0x80;
                // The length takes two words.
                if used >= 14 * size_of::<$word>() {
                    $compress(&mut self.state, &self.block);
                    self.block.fill(0);
                }
                let bits = self.length << 3;
                self.block[Self::BLOCK_BYTES - 8..].copy_from_slice(&bits.to_be_bytes());
                $compress(&mut self.state, &self.block);
                for (bytes, word) in digest.as_chunks_mut().0.iter_mut().zip(&self.state) {
                    *bytes = word.to_be_bytes();
                }
            }
        }

        impl Default for $name {
            #[inline]
            fn default() -> Self {
                // Without `black_box` this shares a section with all other constants of its size,
                // which a loader would then link.
                static STATE: [$word; 8] = $initial;
                Self { state: *core::hint::black_box(&STATE), block: [0; _], length: 0 }
            }
        }

        impl Update for $name {
            #[inline(never)]
            fn update(&mut self, mut bytes: &[u8]) {
                while !bytes.is_empty() {
                    let used = self.length as usize % Self::BLOCK_BYTES;
                    let (piece, rest) = bytes.split_at(bytes.len().min(Self::BLOCK_BYTES - used));
                    let block = piece.try_into().unwrap_or_else(|_| {
                        self.block[used..][..piece.len()].copy_from_slice(piece);
                        &self.block
                    });
                    if used + piece.len() == Self::BLOCK_BYTES {
                        $compress(&mut self.state, block);
                    }
                    self.length += piece.len() as u64;
                    bytes = rest;
                }
            }
        }

        impl FixedOutput for $name {
            #[inline]
            fn finalize_into(mut self, digest: &mut Output<Self>) {
                self.finish(digest);
            }
        }

        impl OutputSizeUser for $name {
            type OutputSize = $output;
        }

        impl HashMarker for $name {}
    };
}

hash! {
    /// SHA-256.
    Sha256, u32, U32, high_halves::<8>(&INITIAL), compress_256
}

hash! {
    /// SHA-512, of less than 2^61 bytes.
    Sha512, u64, U64, INITIAL, compress_512
}
