//! Verification (Algorithm 3, Ver) with no heap, from a key that stays in flash or on a stream.

use crate::hash::{self, Challenge, CommitmentHash, CommitmentHasher, Seed};
use crate::kernels::portable;
use crate::ntt_poly::NttPoly;
use crate::params::{MIN_DEGREE, Parameters};
use crate::ring::all_within;
use crate::{Error, KeySource, ParameterSet};

/// How many slots are transformed at a time. Only the commitment is ever held whole.
const BLOCK: usize = MIN_DEGREE;
/// How many fields are read, unpacked or packed at a time.
const PIECE: usize = 64;

/// Verifies under the encoded public key that `key` supplies, with no heap.
///
/// It reads the key's first 32 bytes, then each entry in use once, in ascending order: at most
/// 46,240 bytes for `tachyon-l1`. It cannot see the key's length or its other entries, so check the
/// key with `VerifyingKey::from_bytes` before storing it. Under such a key, the verdict is that of
/// `VerifyingKey::verify`.
///
/// Each read is of under 256 bytes. The largest buffers take 4N bytes and 1 KiB of stack.
///
/// # Errors
/// [`Error::InvalidSignature`]; [`Error::InvalidPublicKey`] if an entry in use is malformed, zero,
/// or the same as the one before, as in blank flash; or the error of `key`.
pub fn verify_from_source<P: ParameterSet>(
    key: &mut dyn KeySource,
    message: &[u8],
    signature: &[u8],
) -> Result<(), Error> {
    P::with_slots(|commitment| verify(P::PARAMETERS, key, message, signature, commitment))
}

/// Splits a signature of the right length into h and the packed response s.
pub(crate) fn split_signature<'a>(
    params: &Parameters,
    signature: &'a [u8],
) -> Result<(&'a [u8], &'a [u8]), Error> {
    if signature.len() != params.signature_bytes() {
        return Err(Error::InvalidSignature);
    }
    Ok(signature.split_at(params.hash_bytes))
}

/// Step 5 of Ver: accepts if the hash of the recovered commitment starts with the signature's h.
pub(crate) fn compare_hashes(recovered: &[u8], claimed: &[u8]) -> Result<(), Error> {
    if recovered.starts_with(claimed) { Ok(()) } else { Err(Error::InvalidSignature) }
}

pub(crate) const SLOT_OUT_OF_RANGE: Error = Error::InvalidPublicKey("a value is not below q");
/// If the entries are all the same, the challenge makes no difference, so anyone can sign. Blank
/// flash reads like that. A key with a zero entry or a repeated one is therefore refused.
pub(crate) const DEGENERATE_ENTRY: Error = Error::InvalidPublicKey("an entry is zero or repeated");
/// Entries count as repeated if this many bytes at their starts agree. For two honest entries, the
/// chance of that is under 2^-200.
pub(crate) const ENTRY_PREFIX_BYTES: usize = 32;

/// Ver, with `commitment` as zeroed room for N slots. The steps are not inlined, so that each one's
/// buffers leave the stack before the next one's need it.
fn verify(
    params: &Parameters,
    key: &mut dyn KeySource,
    message: &[u8],
    signature: &[u8],
    commitment: &mut [i32],
) -> Result<(), Error> {
    let (hash, response) = split_signature(params, signature)?;
    let mut matrix_seed = Seed::default();
    key.read(0, &mut matrix_seed)?;
    // Step 2 checks the bound on s while step 4's F_A(s) is computed.
    in_own_frame(|| {
        add_knapsack(params, &mut hash::matrix(params, &matrix_seed), response, NttPoly(commitment))
    })?;
    // Step 3 chooses the entries y_i, and step 4 subtracts them.
    in_own_frame(|| {
        let digest = in_own_frame(|| hash::digest(params, &matrix_seed, message));
        let challenge = in_own_frame(|| Challenge::new(params, &digest, hash));
        subtract_entries(params, key, challenge.indices(), NttPoly(commitment))
    })?;
    compare_hashes(&hash_commitment(params, &matrix_seed, NttPoly(commitment)), hash)
}

/// Runs `step` in a frame of its own, which is gone when it returns.
#[inline(never)]
fn in_own_frame<T>(step: impl FnOnce() -> T) -> T {
    step()
}

/// Adds F_A(s) to `sum`, drawing each slot of A as it is needed. It fails unless every coefficient
/// of the packed `response` is within ±B.
#[inline(never)]
pub(crate) fn add_knapsack(
    params: &Parameters,
    matrix: &mut impl Iterator<Item = i32>,
    response: &[u8],
    NttPoly(sum): NttPoly<&mut [i32]>,
) -> Result<(), Error> {
    let blocks = params.degree() / BLOCK;
    let mut block = [0; BLOCK];
    let mut factors = [0; PIECE];
    for polynomial in response.chunks(params.degree() * params.response_field().width / 8) {
        for (node, sum) in (blocks..).zip(sum.chunks_exact_mut(BLOCK)) {
            reduce_to_block(params, polynomial, node, &mut block, &mut factors)?;
            portable::transform_at(&params.ring, node, &mut block);
            debug_assert!(all_within(params.ring.slot_bound(), &block));
            for (slots, sum) in block.chunks_exact(PIECE).zip(sum.chunks_exact_mut(PIECE)) {
                factors.iter_mut().zip(&mut *matrix).for_each(|(factor, slot)| *factor = slot);
                portable::multiply_add(&params.ring, &factors, slots, sum);
            }
        }
    }
    Ok(())
}

/// Sets `block` to the remainder of a packed polynomial at `node` of the tree of roots. That takes
/// the place of the transform's first log(N / BLOCK) layers.
///
/// This is Horner's rule in X^BLOCK. Each step leaves one product plus a coefficient, which is the
/// bound after one layer. If N = BLOCK, no layer is replaced and the product is zero. So the
/// transform's bounds hold either way.
fn reduce_to_block(
    params: &Parameters,
    polynomial: &[u8],
    node: usize,
    block: &mut [i32; BLOCK],
    coefficients: &mut [i32; PIECE],
) -> Result<(), Error> {
    let (ring, field) = (&params.ring, params.response_field());
    let root = if node & 1 == 0 { ring.roots[node / 2] } else { -ring.roots[node / 2] };
    block.fill(0);
    for part in polynomial.chunks(BLOCK * field.width / 8).rev() {
        for (number, sums) in block.chunks_exact_mut(PIECE).enumerate() {
            if !portable::unpack(field, &part[number * PIECE * field.width / 8..], coefficients) {
                return Err(Error::InvalidSignature);
            }
            for (sum, coefficient) in sums.iter_mut().zip(&*coefficients) {
                *sum = ring.multiply(*sum, root) + coefficient;
            }
        }
    }
    Ok(())
}

/// Looks for a [`DEGENERATE_ENTRY`] among entries that are read a piece at a time.
#[derive(Default)]
struct EntryCheck {
    last_prefix: Option<[u8; ENTRY_PREFIX_BYTES]>,
    /// Whether the current entry has been all zeros so far.
    is_zero: bool,
}

impl EntryCheck {
    /// Takes piece `number` of an entry. Inlined, it would take registers from the caller's loops.
    #[inline(never)]
    fn update(&mut self, number: usize, piece: &[u8]) -> Result<(), Error> {
        if number == 0 {
            if self.last_prefix.as_ref() == piece.first_chunk() {
                return Err(DEGENERATE_ENTRY);
            }
            *self = Self { last_prefix: piece.first_chunk().copied(), is_zero: true };
        }
        self.is_zero = self.is_zero && piece.iter().all(|&byte| byte == 0);
        Ok(())
    }
}

/// Subtracts the key's entries at `indices` from `sum`. It reads them in ascending order, and a
/// repeated one only once.
#[inline(never)]
fn subtract_entries(
    params: &Parameters,
    key: &mut dyn KeySource,
    indices: &[u32],
    NttPoly(sum): NttPoly<&mut [i32]>,
) -> Result<(), Error> {
    let field = params.slot_field();
    let piece_bytes = PIECE * field.width / 8;
    let mut packed = [0; 4 * PIECE + portable::WINDOW];
    let mut slots = [0; PIECE];
    let mut check = EntryCheck::default();
    // Searching for each next index takes less flash than a sorting routine would.
    let mut last = None;
    while let Some(index) = indices.iter().copied().filter(|&index| Some(index) > last).min() {
        let repeats = indices.iter().filter(|&&other| other == index).count();
        for (number, sum) in sum.chunks_exact_mut(PIECE).enumerate() {
            key.read(
                params.entry_offset(index) + number * piece_bytes,
                &mut packed[..piece_bytes],
            )?;
            if !portable::unpack(field, &packed, &mut slots) {
                return Err(SLOT_OUT_OF_RANGE);
            }
            check.update(number, &packed[..piece_bytes])?;
            for _ in 0..repeats {
                for (sum, slot) in sum.iter_mut().zip(&slots) {
                    *sum = params.ring.lift(*sum - slot);
                }
            }
        }
        if check.is_zero {
            return Err(DEGENERATE_ENTRY);
        }
        last = Some(index);
    }
    Ok(())
}

/// The paper's H1, which packs and absorbs the commitment a piece at a time.
#[inline(never)]
fn hash_commitment(
    params: &Parameters,
    matrix_seed: &Seed,
    NttPoly(commitment): NttPoly<&[i32]>,
) -> CommitmentHash {
    debug_assert!(params.ring.are_reduced(commitment));
    let field = params.slot_field();
    let mut hasher = CommitmentHasher::new(params, matrix_seed);
    let mut buffer = [0; 4 * PIECE];
    let packed = &mut buffer[..PIECE * field.width / 8];
    for slots in commitment.chunks_exact(PIECE) {
        portable::pack(field, slots, packed);
        hasher.update(packed);
    }
    hasher.finish()
}
