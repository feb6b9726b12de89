//! The scheme crates' public keys behind one interface.

use alloc::sync::Arc;
use alloc::vec::Vec;

use petrel_base::{Error as SchemeError, SharedBytes};

pub(crate) type Outcome<T> = Result<T, SchemeError>;

/// Each `context` is empty unless the scheme has context strings.
pub(crate) trait Verifier: Send + Sync {
    fn verify(&self, message: &[u8], context: &[u8], signature: &[u8]) -> Outcome<()>;

    /// The verdict of `verify` on each message and signature.
    fn verify_batch(&self, items: &[(&[u8], &[u8])], context: &[u8]) -> Vec<Outcome<()>> {
        items.iter().map(|(message, signature)| self.verify(message, context, signature)).collect()
    }
}

/// A parameter set's sizes and functions, with its types erased.
pub(crate) struct Operations {
    pub(crate) public_key_bytes: usize,
    pub(crate) signature_bytes: usize,
    /// Whether a signature may be shorter than `signature_bytes`.
    pub(crate) has_varying_length: bool,
    /// How many signatures a key can make, if the scheme is stateful.
    pub(crate) capacity: Option<u32>,
    pub(crate) parse_public: fn(SharedBytes) -> Outcome<Arc<dyn Verifier>>,
    /// Lays a raw public key out for a device, in a scheme whose layout is bitsliced.
    pub(crate) bitslice: Option<Bitslice>,
    /// Whether raw signatures take a context string.
    pub(crate) has_context: bool,
    #[cfg(feature = "std")]
    pub(crate) secrets: super::signers::Secrets,
}

type Bitslice = fn(&[u8]) -> Outcome<Vec<u8>>;
