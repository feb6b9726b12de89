//! Key generation and signing, which `libcrux-ml-dsa` does on a back end of its own choice.

use std::vec::Vec;

use libcrux_ml_dsa::MLDSASigningKey;
use petrel_base::secret::wipe;
use zeroize::Zeroizing;

use crate::{MlDsa44, MlDsa65, MlDsa87};

/// The functions of `libcrux-ml-dsa` for one parameter set.
#[allow(unreachable_pub, reason = "a sealed trait names it")]
pub trait Set<PublicKey, Signature> {
    /// Algorithm 6, ML-DSA.KeyGen_internal: the secret key in its long encoding, and the public
    /// key.
    fn expand(seed: &[u8; 32]) -> (Zeroizing<Vec<u8>>, PublicKey);

    /// Algorithm 2, ML-DSA.Sign, with `entropy` as its rnd.
    fn sign(
        expanded: &[u8],
        message: &[u8],
        context: &[u8],
        entropy: &[u8; 32],
    ) -> Option<Signature>;
}

macro_rules! bind {
    ($set:ident, $module:ident) => {
        const _: () = {
            type PublicKey = <$set as crate::params::Sealed>::PublicKey;
            type Signature = <$set as crate::params::Sealed>::Signature;

            impl Set<PublicKey, Signature> for $set {
                fn expand(seed: &[u8; 32]) -> (Zeroizing<Vec<u8>>, PublicKey) {
                    let mut pair = libcrux_ml_dsa::$module::generate_key_pair(*seed);
                    let expanded = Zeroizing::new(pair.signing_key.as_slice().to_vec());
                    wipe(pair.signing_key.as_mut_slice());
                    (expanded, *pair.verification_key.as_ref())
                }

                fn sign(
                    expanded: &[u8],
                    message: &[u8],
                    context: &[u8],
                    entropy: &[u8; 32],
                ) -> Option<Signature> {
                    let mut key = MLDSASigningKey::new(expanded.try_into().ok()?);
                    let signature = libcrux_ml_dsa::$module::sign(&key, message, context, *entropy);
                    wipe(key.as_mut_slice());
                    Some(*signature.ok()?.as_ref())
                }
            }
        };
    };
}

bind!(MlDsa44, ml_dsa_44);
bind!(MlDsa65, ml_dsa_65);
bind!(MlDsa87, ml_dsa_87);

/// Runs `work`. An unoptimised build runs it on a thread with a large stack, if it can start one.
///
/// Unoptimised, `libcrux-ml-dsa` has frames of over 400 KiB, which overflow a small thread.
#[inline(always)]
pub(crate) fn with_enough_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    if !cfg!(unoptimised) {
        return work();
    }
    std::thread::scope(|scope| {
        match std::thread::Builder::new().stack_size(4 << 20).spawn_scoped(scope, &work) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => work(),
        }
    })
}
