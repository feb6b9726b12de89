//! The parameter sets (RFC 8391, section 5.3).

use petrel_base::Error;
use petrel_merkle::ParameterSet;
use petrel_merkle::internal::Sealed;
#[cfg(feature = "std")]
use {crate::keygen::Secret, petrel_base::cpu::Backend, petrel_merkle::SigningSet};

use crate::verify::{self, PREFIX_BYTES};
use crate::word::Word;
use crate::wots::chain_count;

macro_rules! parameter_set {
    (
        $(#[$doc:meta])*
        $set:ident: $word:ty, height $height:literal, bits $bits:literal, oid $oid:literal
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $set;

        impl Sealed for $set {}

        impl ParameterSet for $set {
            const NAME: &'static str = concat!("xmss-sha2-", $height, "-", $bits);
            const HEIGHT: u32 = $height;
            const SIGNATURE_BYTES: usize =
                PREFIX_BYTES + (1 + chain_count(<$word>::N) + $height) * <$word>::N;
            type PublicKey = [u8; PREFIX_BYTES + 2 * <$word>::N];

            fn check_public_key(key: &Self::PublicKey) -> Result<(), Error> {
                let matches = key.starts_with(&u32::to_be_bytes($oid));
                matches.then_some(()).ok_or(Error::InvalidPublicKey("its OID names another set"))
            }

            fn decode_index(bytes: [u8; 4]) -> u32 {
                u32::from_be_bytes(bytes)
            }

            #[inline(never)]
            fn accepts(
                key: &Self::PublicKey,
                index: u32,
                message: &[u8],
                signature: &[u8],
            ) -> bool {
                verify::accepts::<$word>(key, index, message, signature)
            }
        }

        #[cfg(feature = "std")]
        impl SigningSet for $set {
            const NODE_BYTES: usize = <$word>::N;
            type Secret = Secret<$word>;

            fn expand(seed: &[u8; 32]) -> Self::Secret {
                Secret::expand(concat!("XMSS-SHA2_", $height, "_", $bits), seed)
            }

            fn public_key(secret: &Self::Secret, root: &[u8]) -> Self::PublicKey {
                let mut key = [0; Self::PUBLIC_KEY_BYTES];
                secret.write_public_key($oid, root, &mut key);
                key
            }

            fn leaf(backend: Backend, secret: &Self::Secret, index: u32, node: &mut [u8]) {
                secret.leaf(backend, index, node);
            }

            fn parent(
                backend: Backend,
                secret: &Self::Secret,
                level: u32,
                index: u32,
                children: &[u8],
                node: &mut [u8],
            ) {
                <$word>::encode(&secret.parent(backend, level, index, children), node);
            }

            fn sign_once(
                backend: Backend,
                secret: &Self::Secret,
                key: &Self::PublicKey,
                index: u32,
                message: &[u8],
                signature: &mut [u8],
            ) {
                secret.sign_once(backend, key, index, message, signature);
            }
        }
    };
}

parameter_set! {
    /// XMSS-SHA2_10_256: 1,024 signatures of 2,500 bytes.
    XmssSha2_10_256: u32, height 10, bits 256, oid 1
}
parameter_set! {
    /// XMSS-SHA2_16_256: 65,536 signatures of 2,692 bytes.
    XmssSha2_16_256: u32, height 16, bits 256, oid 2
}
parameter_set! {
    /// XMSS-SHA2_20_256: 1,048,576 signatures of 2,820 bytes.
    XmssSha2_20_256: u32, height 20, bits 256, oid 3
}
parameter_set! {
    /// XMSS-SHA2_10_512: 1,024 signatures of 9,092 bytes. It is in RFC 8391, but not in SP 800-208.
    XmssSha2_10_512: u64, height 10, bits 512, oid 4
}
