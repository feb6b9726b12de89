//! Composite ML-DSA, the IETF's hybrid (draft-ietf-lamps-pq-composite-sigs): its names, and the
//! message that both halves sign. See "Composites" in docs/spec/formats.md.

use petrel_base::Error as SchemeError;

const PREFIX: &[u8; 32] = b"CompositeAlgorithmSignatures2025";
const LABEL_BYTES: usize = 30;
const MAX_BOUND_BYTES: usize = PREFIX.len() + LABEL_BYTES + 1 + u8::MAX as usize + 64;

/// One of the draft's pairs of ML-DSA and Ed25519.
#[derive(Debug, PartialEq, Eq)]
pub struct Composite {
    /// The draft's name for the pair, which both halves sign. It is also ML-DSA's context string.
    pub label: &'static [u8; LABEL_BYTES],
    /// The object identifier of its keys, in dotted form.
    pub oid: &'static str,
}

/// The message M′ that both halves of a composite sign.
#[derive(Debug)]
pub struct Bound {
    bytes: [u8; MAX_BOUND_BYTES],
    length: usize,
}

impl Composite {
    /// ML-DSA-44 and Ed25519.
    pub const MLDSA44: Self =
        Self { label: b"COMPSIG-MLDSA44-Ed25519-SHA512", oid: "1.3.6.1.5.5.7.6.39" };
    /// ML-DSA-65 and Ed25519.
    pub const MLDSA65: Self =
        Self { label: b"COMPSIG-MLDSA65-Ed25519-SHA512", oid: "1.3.6.1.5.5.7.6.48" };

    /// M′ = prefix ‖ label ‖ the context's length ‖ context ‖ `digest`, which is SHA-512 of the
    /// message.
    ///
    /// # Errors
    /// If `context` has more than 255 bytes.
    pub fn bound_to(&self, digest: &[u8; 64], context: &[u8]) -> Result<Bound, SchemeError> {
        let too_long = |_| SchemeError::InvalidParameters("a context has at most 255 bytes");
        let context_length = [u8::try_from(context.len()).map_err(too_long)?];
        let mut bound = Bound { bytes: [0; _], length: 0 };
        for part in [&PREFIX[..], self.label, &context_length, context, digest] {
            bound.bytes[bound.length..][..part.len()].copy_from_slice(part);
            bound.length += part.len();
        }
        Ok(bound)
    }
}

impl AsRef<[u8]> for Bound {
    fn as_ref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}
