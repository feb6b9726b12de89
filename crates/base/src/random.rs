//! Fresh entropy, and a fast generator that stretches a seed for the samplers.

use core::convert::Infallible;
use core::fmt;

use aes::Aes256Enc;
use ctr::Ctr64LE;
use ctr::cipher::{InnerIvInit, KeyInit, StreamCipher};
use rand_core::{TryCryptoRng, TryRng, utils};
use zeroize::Zeroizing;

use crate::Error;

/// The system's random source. It keeps no state, so a fork shares nothing.
pub use getrandom::SysRng;

/// Draws 32 bytes.
///
/// # Errors
/// [`Error::RandomSource`] if `rng` fails.
pub fn fresh_seed<R: TryCryptoRng + ?Sized>(rng: &mut R) -> Result<Zeroizing<[u8; 32]>, Error> {
    let mut seed = Zeroizing::new([0; 32]);
    rng.try_fill_bytes(&mut *seed).map_err(|_| Error::RandomSource)?;
    Ok(seed)
}

/// The AES-256 key stream over a 64-bit little-endian counter. It is wiped on drop.
///
/// With AES instructions it is twice as fast as ChaCha20; without them it is bitsliced.
pub struct Coins(Cipher);

#[allow(clippy::large_enum_variant, reason = "a box would cost each signature an allocation")]
enum Cipher {
    Portable(Ctr64LE<Aes256Enc>),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Kernel(crate::aes_kernel::Stream),
}

impl Coins {
    /// Starts the stream of `key` at the zero block. The key must not be used for any other stream.
    pub fn new(key: &[u8; 32]) -> Self {
        Self::with_nonce(key, &[0; 16])
    }

    /// Starts the stream of `key` at the block `nonce`, whose first 8 bytes are the counter.
    /// Distinct nonces prevent multi-target attacks: a guess at a key can be tested against only
    /// one stream.
    #[doc(hidden)]
    pub fn with_nonce(key: &[u8; 32], nonce: &[u8; 16]) -> Self {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        if let Some(avx2) = crate::cpu::Backend::detect().avx2()
            && let Some(stream) = crate::aes_kernel::Stream::new(avx2, key, nonce)
        {
            return Self(Cipher::Kernel(stream));
        }
        let core = ctr::CtrCore::inner_iv_init(Aes256Enc::new(key.into()), nonce.into());
        Self(Cipher::Portable(Ctr64LE::from_core(core)))
    }

    /// Overwrites `bytes` with the next bytes of the stream.
    pub fn fill(&mut self, bytes: &mut [u8]) {
        match &mut self.0 {
            Cipher::Portable(cipher) => cipher.write_keystream(bytes),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Cipher::Kernel(stream) => stream.fill(bytes),
        }
    }
}

impl TryRng for Coins {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.fill(bytes);
        Ok(())
    }
}

impl TryCryptoRng for Coins {}

impl fmt::Debug for Coins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Coins").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coins_start_with_aes_256_of_the_zero_block() {
        let mut block = [0xff; 16];
        Coins::new(&[0; 32]).fill(&mut block);
        assert_eq!(hex::encode(block), "dc95c078a2408989ad48a21492842087");
    }

    #[test]
    fn coins_are_the_same_however_reads_are_split() {
        let mut whole = [0; 5000];
        Coins::new(&[7; 32]).fill(&mut whole);
        for piece in [1, 7, 16, 17, 40, 481, 4096] {
            let mut coins = Coins::new(&[7; 32]);
            let mut pieces = [0xaa; 5000];
            pieces.chunks_mut(piece).for_each(|chunk| coins.fill(chunk));
            assert_eq!(pieces, whole, "pieces of {piece}");
        }
        let blocks: std::collections::BTreeSet<_> = whole.chunks(16).collect();
        assert_eq!(blocks.len(), whole.len().div_ceil(16), "a block repeats");
    }
}
