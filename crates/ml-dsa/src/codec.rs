//! The encodings of public keys and signatures (sections 7.1 and 7.2).

use petrel_base::cpu::Backend;

use crate::params::{DROPPED_BITS, N, Params, SEED_BYTES, T1_BITS};
use crate::ring::Poly;
use crate::{Error, kernels};

const T1_BYTES: usize = N * T1_BITS / 8;

/// A public key, split as in Algorithm 23, pkDecode.
#[derive(Clone, Copy)]
pub(crate) struct EncodedKey<'a> {
    pub(crate) bytes: &'a [u8],
    /// The seed ρ of the matrix A.
    pub(crate) seed: &'a [u8],
    t1: &'a [[u8; T1_BYTES]],
}

impl<'a> EncodedKey<'a> {
    /// Splits `bytes`, which have the length of a public key.
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        let (seed, t1) = bytes.split_at(SEED_BYTES);
        Self { bytes, seed, t1: t1.as_chunks().0 }
    }

    /// Refuses a key whose t1 has so little effect on the commitment that anyone can sign under it.
    ///
    /// A signature is hard to make only because c·t1·2^d moves the commitment unpredictably. If
    /// every coefficient of t1·2^d is near 0 or q/2, it need not. Blank flash is such a key,
    /// whether it reads as zeros or as ones, since 1023·2^d = q − 1. A quarter of all coefficients
    /// count as near, so a key with a uniform t1 is refused with a probability of at most 2^−2048.
    pub(crate) fn refuse_degenerate(self) -> Result<(), Error> {
        const HALF: i32 = 1 << (T1_BITS - 1);
        const NEAR: i32 = 64;
        let groups = self.t1.as_flattened().as_chunks::<{ T1_BITS / 2 }>().0;
        let mut t1 = groups.iter().flat_map(|group| kernels::four_fields(group, |t1| t1));
        if t1.all(|t1| (t1 + NEAR) % HALF < 2 * NEAR) {
            return Err(Error::InvalidPublicKey("it is blank or degenerate, so anyone could sign"));
        }
        Ok(())
    }

    /// Writes −t1·2^d for one row, with coefficients in (−q, 0].
    pub(crate) fn scaled_t1(self, row: usize, poly: &mut Poly) {
        let groups = self.t1[row].as_chunks::<{ T1_BITS / 2 }>().0;
        for (coefficients, group) in poly.0.as_chunks_mut().0.iter_mut().zip(groups) {
            *coefficients = kernels::four_fields(group, |t1| -(t1 << DROPPED_BITS));
        }
    }
}

/// A signature of the right length and with well-formed hints, split as in Algorithm 27, sigDecode.
#[derive(Clone, Copy)]
pub(crate) struct EncodedSignature<'a> {
    /// The commitment hash c̃.
    pub(crate) commitment_hash: &'a [u8],
    z: &'a [u8],
    /// The positions of all hints, row after row, and then zeros.
    positions: &'a [u8],
    /// Where each row's positions end.
    ends: &'a [u8],
}

impl<'a> EncodedSignature<'a> {
    pub(crate) fn parse(params: &Params, bytes: &'a [u8]) -> Option<Self> {
        let (commitment_hash, rest) = bytes.split_at_checked(params.commitment_hash_bytes)?;
        let (z, rest) = rest.split_at_checked(params.columns * params.z_bytes())?;
        let (positions, ends) = rest.split_at_checked(params.max_hints)?;
        (ends.len() == params.rows && are_well_formed_hints(positions, ends)).then_some(Self {
            commitment_hash,
            z,
            positions,
            ends,
        })
    }

    /// Writes one polynomial of z, and tells whether it passes Algorithm 8's bound, ‖z‖∞ < γ1 − β.
    pub(crate) fn unpack_z(
        &self,
        backend: Backend,
        params: &Params,
        column: usize,
        poly: &mut Poly,
    ) -> bool {
        let bytes = &self.z[column * params.z_bytes()..][..params.z_bytes()];
        kernels::unpack_z(backend, bytes, &mut poly.0) < params.z_bound()
    }

    /// For each row, the positions at which the hint is 1.
    pub(crate) fn hints(&self) -> impl Iterator<Item = &'a [u8]> {
        let (positions, mut start) = (self.positions, 0);
        self.ends.iter().map(move |&end| {
            let end = usize::from(end);
            &positions[core::mem::replace(&mut start, end)..end]
        })
    }
}

/// The checks of Algorithm 21, HintBitUnpack, which leave each set of hints one encoding: the ends
/// neither fall nor pass ω, a row's positions rise strictly, and the unused positions are zero.
fn are_well_formed_hints(positions: &[u8], ends: &[u8]) -> bool {
    let mut start = 0;
    for end in ends.iter().map(|&end| usize::from(end)) {
        if !positions.get(start..end).is_some_and(|row| row.is_sorted_by(|a, b| a < b)) {
            return false;
        }
        start = end;
    }
    positions[start..].iter().all(|&unused| unused == 0)
}
