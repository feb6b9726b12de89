//! The parameter sets, which differ only in the height of the tree.

use petrel_base::Error;
use petrel_merkle::ParameterSet;
use petrel_merkle::internal::Sealed;
#[cfg(feature = "std")]
use {crate::keygen::Secret, petrel_base::cpu::Backend, petrel_merkle::SigningSet};

use crate::codec::{NODE_BYTES, ONE_TIME_BYTES, PublicKey};
use crate::verify;

/// The paper's t: the components of a one-time key.
pub(crate) const COMPONENTS: usize = 262;
/// How many components a signature adds up, and so the largest value of the sum.
pub(crate) const CHOSEN: usize = COMPONENTS / 2;

/// The byte that tells the uses of SHAKE256 apart.
pub(crate) enum Tag {
    #[cfg(feature = "std")]
    Seeds = 0,
    #[cfg(feature = "std")]
    Randomiser = 1,
    Message = 2,
}

/// The first word of a nonce, which tells the uses of ChaCha20 apart.
pub(crate) enum Stream {
    #[cfg(feature = "std")]
    SecretComponents = 0,
    OneTimeHashKey = 1,
    LTree = 2,
    Tree = 3,
}

macro_rules! parameter_sets {
    ($($(#[$doc:meta])* $visibility:vis $set:ident = $height:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility struct $set;

        impl $set {
            /// The name that goes into every SHAKE256 input.
            const HASHED_NAME: &'static str = concat!("K2SN-MSS-H", $height);
        }

        impl Sealed for $set {}

        impl ParameterSet for $set {
            const NAME: &'static str = concat!("k2sn-h", $height);
            const HEIGHT: u32 = $height;
            const SIGNATURE_BYTES: usize = ONE_TIME_BYTES + $height * NODE_BYTES;
            type PublicKey = PublicKey;

            fn check_public_key(key: &PublicKey) -> Result<(), Error> {
                verify::check_public_key(key)
            }

            fn decode_index(bytes: [u8; 4]) -> u32 {
                u32::from_le_bytes(bytes)
            }

            fn accepts(key: &PublicKey, index: u32, message: &[u8], signature: &[u8]) -> bool {
                verify::check(Self::HASHED_NAME, key, index, message, signature).is_ok()
            }
        }

        #[cfg(feature = "std")]
        impl SigningSet for $set {
            const NODE_BYTES: usize = NODE_BYTES;
            type Secret = Secret;

            fn expand(seed: &[u8; 32]) -> Secret {
                Secret::expand(Self::HASHED_NAME, seed)
            }

            fn public_key(secret: &Secret, root: &[u8]) -> PublicKey {
                secret.public_key(root)
            }

            fn leaf(backend: Backend, secret: &Secret, index: u32, node: &mut [u8]) {
                node.copy_from_slice(&secret.leaf(backend, index));
            }

            fn parent(
                backend: Backend,
                secret: &Secret,
                level: u32,
                index: u32,
                children: &[u8],
                node: &mut [u8],
            ) {
                let (pair, _) = children.as_chunks();
                let hasher = secret.hasher(backend);
                node.copy_from_slice(&hasher.parent(level, index, &pair[0], &pair[1]));
            }

            fn sign_once(
                backend: Backend,
                secret: &Secret,
                key: &PublicKey,
                index: u32,
                message: &[u8],
                signature: &mut [u8],
            ) {
                secret.sign_once(backend, key, index, message, signature);
            }
        }
    )*};
}

parameter_sets! {
    /// K2SN-MSS with 1,024 signatures of 20,644 bytes. **Forgeable.**
    pub K2snH10 = 10;
    /// K2SN-MSS with 65,536 signatures of 21,076 bytes. **Forgeable.**
    pub K2snH16 = 16;
    /// K2SN-MSS with 1,048,576 signatures of 21,364 bytes, the paper's set. **Forgeable.**
    pub K2snH20 = 20;
}

#[cfg(all(test, feature = "std"))]
parameter_sets! {
    /// A tree small enough to test at every index.
    pub(crate) K2snH4 = 4;
}
