//! One function for each digest of an image, so that a boot loader links only those that it calls.

use crate::format::{Content, Digest};
use petrel_base::sha::{Digest as _, Sha256, Sha512};

macro_rules! digests {
    ($($function:ident: $algorithm:ident, $name:literal, $hash:ty;)*) => {$(
        #[doc = concat!("The ", $name, " digest of the pieces that `read` gives to its argument.")]
        ///
        /// # Errors
        /// The error of `read`.
        #[inline]
        pub fn $function<E>(
            read: impl FnOnce(&mut dyn FnMut(&[u8])) -> Result<(), E>,
        ) -> Result<Content, E> {
            let (mut hash, mut length) = (<$hash>::new(), 0);
            read(&mut |piece| {
                hash.update(piece);
                length += piece.len() as u64;
            })?;
            let digest: [u8; Digest::$algorithm.output_bytes()] = hash.finalize().into();
            let content = Content::from_digest(Digest::$algorithm, &digest, length);
            Ok(content.expect("the digest has its algorithm's length"))
        }
    )*};
}

digests! {
    sha256: Sha256, "SHA-256", Sha256;
    sha512: Sha512, "SHA-512", Sha512;
    blake3: Blake3, "BLAKE3", ::blake3::Hasher;
}
