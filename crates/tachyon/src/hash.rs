//! The scheme's hashes, all SHAKE256, and the public values sampled from them.

use petrel_base::stream::{Shake256, Shake256Reader, XofReader, shake256};
use shake::digest::{ExtendableOutput, Update};

use crate::params::{Field, MAX_HASH_BYTES, MAX_WEIGHT, Parameters, SEED_BYTES};

pub(crate) type Seed = [u8; SEED_BYTES];
/// D, the digest of a message under one key.
pub(crate) type Digest = [u8; 64];
/// The hash h of a commitment. A set uses the first `hash_bytes`.
pub(crate) type CommitmentHash = [u8; MAX_HASH_BYTES];

/// The byte that tells a set's hashes apart.
#[derive(Clone, Copy)]
pub(crate) enum Tag {
    #[cfg(feature = "std")]
    Keys = 0,
    Matrix = 1,
    Message = 2,
    #[cfg(feature = "std")]
    MaskKey = 3,
    Commitment = 4,
    Challenge = 5,
}

/// The first word of a nonce, which tells the uses of ChaCha20 apart.
#[cfg(feature = "std")]
pub(crate) enum Purpose {
    SecretVectors = 0,
    Masks = 1,
}

/// SHAKE256 of the length of the set's name, that name, the tag and the parts.
/// docs/schemes/tachyon.md calls it X(tag, parts).
pub(crate) fn stream(params: &Parameters, tag: Tag, parts: [&[u8]; 3]) -> Shake256Reader {
    shake256(&[params.domain.with_length(), &[tag as u8], parts[0], parts[1], parts[2]])
}

pub(crate) fn first_bytes<const N: usize>(mut stream: Shake256Reader) -> [u8; N] {
    let mut bytes = [0; N];
    stream.read(&mut bytes);
    bytes
}

pub(crate) fn digest(params: &Parameters, matrix_seed: &Seed, message: &[u8]) -> Digest {
    first_bytes(stream(params, Tag::Message, [matrix_seed, message, &[]]))
}

/// The slots of A, polynomial after polynomial, in Montgomery form.
pub(crate) fn matrix(params: &Parameters, matrix_seed: &Seed) -> impl Iterator<Item = i32> {
    let stream = stream(params, Tag::Matrix, [matrix_seed, &[], &[]]);
    Uniform::new(stream, params.slot_field()).map(|slot| params.ring.montgomery_form(slot))
}

/// The paper's H1, which takes a packed commitment in pieces.
pub(crate) struct CommitmentHasher(Shake256);

impl CommitmentHasher {
    /// What H1 absorbs before the commitment.
    pub(crate) fn prefix<'a>(params: &'a Parameters, matrix_seed: &'a Seed) -> [&'a [u8]; 3] {
        [params.domain.with_length(), &[Tag::Commitment as u8], matrix_seed]
    }

    pub(crate) fn new(params: &Parameters, matrix_seed: &Seed) -> Self {
        Self(Self::prefix(params, matrix_seed).iter().fold(Shake256::default(), Update::chain))
    }

    pub(crate) fn update(&mut self, packed: &[u8]) {
        self.0.update(packed);
    }

    pub(crate) fn finish(self) -> CommitmentHash {
        first_bytes(self.0.finalize_xof())
    }
}

/// The k indices of key entries that a signature uses. They may repeat.
pub(crate) struct Challenge {
    indices: [u32; MAX_WEIGHT],
    weight: usize,
}

impl Challenge {
    /// The paper's H2(M ‖ h), with the message's digest in place of M.
    pub(crate) fn new(params: &Parameters, digest: &Digest, hash: &[u8]) -> Self {
        let stream = stream(params, Tag::Challenge, [digest, hash, &[]]);
        let draws = Uniform::new(stream, Field::below(params.entries as u32));
        let mut indices = [0; MAX_WEIGHT];
        for (index, draw) in indices[..params.weight].iter_mut().zip(draws) {
            *index = draw as u32;
        }
        Self { indices, weight: params.weight }
    }

    pub(crate) fn indices(&self) -> &[u32] {
        &self.indices[..self.weight]
    }
}

/// A quarter of SHAKE256's rate, so that reading ahead never costs a permutation.
const READ_AHEAD: usize = 34;

/// Uniform values by rejection: the consecutive fields of a stream, without those that are out of
/// range.
struct Uniform {
    stream: Shake256Reader,
    field: Field,
    buffer: [u8; READ_AHEAD],
    used: usize,
    bits: u64,
    bit_count: usize,
}

impl Uniform {
    fn new(stream: Shake256Reader, field: Field) -> Self {
        Self { stream, field, buffer: [0; READ_AHEAD], used: READ_AHEAD, bits: 0, bit_count: 0 }
    }

    #[inline]
    fn next_field(&mut self) -> i32 {
        while self.bit_count < self.field.width {
            if self.used == READ_AHEAD {
                self.stream.read(&mut self.buffer);
                self.used = 0;
            }
            let pair = u16::from_le_bytes([self.buffer[self.used], self.buffer[self.used + 1]]);
            self.bits |= u64::from(pair) << self.bit_count;
            self.bit_count += 16;
            self.used += 2;
        }
        let value = self.bits as u32 & ((1 << self.field.width) - 1);
        self.bits >>= self.field.width;
        self.bit_count -= self.field.width;
        value as i32
    }
}

impl Iterator for Uniform {
    type Item = i32;

    #[inline]
    fn next(&mut self) -> Option<i32> {
        // More than half of all fields are in range.
        let count = self.field.count;
        core::iter::repeat_with(|| self.next_field()).find(|&value| value < count)
    }
}
