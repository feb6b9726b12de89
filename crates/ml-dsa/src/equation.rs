//! Algorithm 8, ML-DSA.Verify_internal, for every form of a key.
//!
//! The standard's w′ = A·z − c·t1·2^d is computed as one product, of the matrix (A | −t1·2^d) and
//! the vector (z, c). The forms of a key differ only in how they come by that product.

use petrel_base::cpu::Backend;
use petrel_base::stream::{ExtendableOutput, Shake256, Update, XofReader, shake256};

use crate::codec::EncodedSignature;
use crate::context::Context;
use crate::kernels;
use crate::params::{HASH_BYTES, N, Params};
use crate::ring::Product;

/// The first 64 bytes of SHAKE256 of the concatenated `parts`.
#[inline(never)]
pub(crate) fn hash(parts: &[&[u8]]) -> [u8; HASH_BYTES] {
    let mut digest = [0; HASH_BYTES];
    shake256(parts).read(&mut digest);
    digest
}

/// The message representative µ, of the key's hash tr and the message M′ of Algorithm 3.
pub(crate) fn representative(
    key_hash: &[u8; HASH_BYTES],
    context: Context<'_>,
    message: &[u8],
) -> [u8; HASH_BYTES] {
    hash(&[key_hash, &context.header(), context.as_bytes(), message])
}

/// Whether the commitment hash of `signature` is that of `mu` and then of what `commitment` absorbs.
// Out of line, so that the hash's state shares its stack with the steps before it.
#[inline(never)]
pub(crate) fn commitment_matches(
    signature: &EncodedSignature<'_>,
    mu: &[u8; HASH_BYTES],
    commitment: impl FnOnce(&mut Shake256),
) -> bool {
    let mut shake = Shake256::default();
    shake.update(mu);
    commitment(&mut shake);
    let mut digest = [0; HASH_BYTES];
    shake.finalize_xof_into(&mut digest);
    digest.starts_with(signature.commitment_hash)
}

/// One row of the encoded commitment, w1Encode(UseHint(h, w′)), from that row of the `product` and
/// of the `hints`. It is written in `w1`.
#[inline(always)]
pub(crate) fn commitment_row<'a>(
    backend: Backend,
    params: &Params,
    product: &mut Product,
    hints: &[u8],
    w1: &'a mut [u8; N],
) -> &'a [u8] {
    let w = &product.invert(backend).0;
    // A hint of 0 leaves the high bits as they are, and few hints are 1.
    kernels::high_bits(backend, params.rounding, w, w1);
    for position in hints.iter().map(|&position| usize::from(position)) {
        w1[position] = params.rounding.use_hint(w[position]);
    }
    kernels::w1_encode(backend, params.rounding.bits(), w1);
    &w1[..params.w1_bytes()]
}
