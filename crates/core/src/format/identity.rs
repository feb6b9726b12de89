//! How keys are told apart.

use core::fmt;

use petrel_base::sha::sha256;

/// A hash of a public key and its scheme's name. It displays as 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    /// The fingerprint with this hash.
    pub const fn from_bytes(hash: [u8; 32]) -> Self {
        Self(hash)
    }

    /// The hash itself.
    pub const fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
        let digits = self.0.map(|byte| [digit(byte >> 4), digit(byte & 15)]);
        f.write_str(str::from_utf8(digits.as_flattened()).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fingerprint({self})")
    }
}

/// All that a policy needs to know of a key, however large the key is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    /// The scheme's name.
    pub scheme: &'static str,
    /// The Ed25519 public key, if the scheme is a hybrid.
    pub ed25519: Option<[u8; 32]>,
    /// SHA-256 of the post-quantum key, which is the same under any scheme's name.
    pub key_sha256: [u8; 32],
    /// The hash of the fields above.
    pub fingerprint: Fingerprint,
}

impl Identity {
    /// Computes the fingerprint as "Public key" in docs/spec/formats.md defines it.
    pub fn new(scheme: &'static str, ed25519: Option<[u8; 32]>, key_sha256: [u8; 32]) -> Self {
        let classical = ed25519.as_slice().as_flattened();
        let name = scheme.as_bytes();
        let hash =
            sha256(&[b"Petrel fingerprint", &[name.len() as u8], name, classical, &key_sha256]);
        Self { scheme, ed25519, key_sha256, fingerprint: Fingerprint(hash) }
    }

    /// Whether the two keys have the same post-quantum key or the same Ed25519 key.
    pub fn shares_a_half(&self, other: &Self) -> bool {
        self.key_sha256 == other.key_sha256
            || (self.ed25519.is_some() && self.ed25519 == other.ed25519)
    }
}
