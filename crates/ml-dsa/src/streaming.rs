//! Verification straight from an encoded key, with no heap and a small stack.
//!
//! The matrix is never held. It is drawn a column at a time, and each block of SHAKE128 is
//! multiplied in at once. So the stack holds the k sums and one entry of the vector, at 1 KiB each.

use petrel_base::cpu::Backend;
use petrel_base::stream::{Update, XofReader, shake128};

use crate::codec::{EncodedKey, EncodedSignature};
use crate::context::Context;
use crate::equation::{commitment_matches, commitment_row, hash, representative};
use crate::kernels::SHAKE128_RATE;
use crate::params::{N, ParameterSet, Params};
use crate::ring::{NttPoly, Product};
use crate::sample::{self, UniformSampler, entry_suffix};

/// Algorithm 3, ML-DSA.Verify.
pub(crate) fn verify<P: ParameterSet>(
    key: EncodedKey<'_>,
    message: &[u8],
    context: Context<'_>,
    signature: &[u8],
) -> bool {
    verify_with(P::PARAMS, key, message, context, signature, P::zero_sums().as_mut())
}

/// The part that the parameter sets share. `sums` is room for k polynomials.
fn verify_with(
    params: &Params,
    key: EncodedKey<'_>,
    message: &[u8],
    context: Context<'_>,
    signature: &[u8],
    sums: &mut [Product],
) -> bool {
    let Some(signature) = EncodedSignature::parse(params, signature) else { return false };
    let backend = Backend::detect();
    if !multiply(backend, params, &key, &signature, sums) {
        return false;
    }
    let mu = representative(&hash(&[key.bytes]), context, message);
    commitment_matches(&signature, &mu, |shake| {
        for (sum, hints) in sums.iter_mut().zip(signature.hints()) {
            sum.finish_sum();
            shake.update(commitment_row(backend, params, sum, hints, &mut [0; N]));
        }
    })
}

/// Sets `sums` to the transform of A·z − c·t1·2^d, and tells whether z is within its bound.
// Out of line, so that the vector's entry shares its stack with the hashes that follow.
#[inline(never)]
fn multiply(
    backend: Backend,
    params: &Params,
    key: &EncodedKey<'_>,
    signature: &EncodedSignature<'_>,
    sums: &mut [Product],
) -> bool {
    let mut entry = NttPoly::ZERO;
    entry.set_to_transform(backend, |c| {
        sample::challenge(params, signature.commitment_hash, &[], c)
    });
    for (row, sum) in sums.iter_mut().enumerate() {
        sum.start_sum(backend, |t1| key.scaled_t1(row, t1), &entry);
    }
    for column in 0..params.columns {
        if !entry.set_to_transform(backend, |z| signature.unpack_z(backend, params, column, z)) {
            return false;
        }
        for (row, sum) in sums.iter_mut().enumerate() {
            add_product(backend, [key.seed, &entry_suffix(row, column)], &entry, sum);
        }
    }
    true
}

/// Adds to `sum` the product of `z` and the entry of the matrix that `seed` gives.
// Out of line, so that this stream shares its stack with that of the challenge.
#[inline(never)]
fn add_product(backend: Backend, seed: [&[u8]; 2], z: &NttPoly, sum: &mut Product) {
    let (mut stream, mut block) = (shake128(&seed), [0; SHAKE128_RATE]);
    let mut sampler = UniformSampler::NEW;
    while !sampler.is_done() {
        stream.read(&mut block);
        sampler.feed(backend, &block, |start, values| sum.add_terms(start, values, z));
    }
}
