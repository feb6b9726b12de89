//! A parameter set as a device knows it.

use core::fmt;

use petrel_base::Error as SchemeError;

use super::{BodyLayout, StoredKey, Verdict};
use crate::format::Identity;
use crate::hybrid::Construction;
use petrel_ed25519 as ed25519;

/// A heap-free verifier, together with the code that checks a key's body against its pin. Both are
/// behind one pointer, so that a program links only the kind of pin check that its sets use.
#[derive(Clone, Copy)]
pub(super) struct Check {
    /// Takes a key, a message and a signature.
    pub(super) verify: fn(&StoredKey<'_>, &[u8], &[u8]) -> Verdict,
    pub(super) reads_from_source: bool,
}

#[allow(dead_code, reason = "which are used depends on the features")]
impl Check {
    pub(super) const fn in_place(verify: fn(&StoredKey<'_>, &[u8], &[u8]) -> Verdict) -> Self {
        Self { verify, reads_from_source: false }
    }

    pub(super) const fn from_source(verify: fn(&StoredKey<'_>, &[u8], &[u8]) -> Verdict) -> Self {
        Self { verify, reads_from_source: true }
    }
}

/// Verifies a hybrid signature, given the key, the verifier of its post-quantum half, the message
/// and the signature.
type HybridCheck = fn(&Identity, &dyn Fn(&[u8], &[u8]) -> Verdict, &[u8], &[u8]) -> Verdict;

/// The code that makes a hybrid's verifier of a set's. It is called through a pointer, so that a
/// program without hybrid keys links no Ed25519 or SHA-512.
#[derive(Clone, Copy, Debug)]
pub struct Classical(pub(super) HybridCheck);

impl Classical {
    /// For the `+ed25519` hybrids.
    pub const ED25519: Self = Self(|key, post_quantum, message, signature| {
        verify_hybrid(Construction::Petrel, key, post_quantum, message, signature)
    });
}

#[inline(always)]
pub(super) fn verify_hybrid(
    construction: Construction,
    key: &Identity,
    post_quantum: &dyn Fn(&[u8], &[u8]) -> Verdict,
    message: &[u8],
    signature: &[u8],
) -> Verdict {
    let classical = key.ed25519.as_ref().ok_or(SchemeError::InvalidSignature)?;
    let ed25519 = |bound: &[u8], half: &_| ed25519::verify_once(classical, bound, half);
    construction.verify(key, (message, b""), signature, ed25519, post_quantum)
}

/// A parameter set's name, the layout of its keys in flash, and its heap-free verifier.
#[derive(Clone, Copy)]
pub struct Set {
    /// The name of the set alone, and that of its hybrid. A composite has its one name twice.
    #[doc(hidden)]
    pub names: [&'static str; 2],
    #[doc(hidden)]
    pub layout: BodyLayout,
    pub(super) check: Check,
    pub(super) ed25519: Option<Classical>,
}

impl Set {
    /// This set, accepting keys of its Ed25519 hybrid as well. Using it links the code of Ed25519.
    /// A composite is a hybrid already, and stays as it is.
    #[must_use]
    pub const fn or_hybrid(self) -> Self {
        match self.ed25519 {
            Some(_) => self,
            None => Self { ed25519: Some(Classical::ED25519), ..self },
        }
    }

    /// Whether every key of this set is a hybrid. It is told from the names, since a field for it
    /// would add code to every loader.
    pub(super) const fn is_composite(&self) -> bool {
        self.names[0].len() == self.names[1].len()
    }

    /// Whether a key's body may lie outside memory: see
    /// [`StoredKey::with_source`](super::StoredKey::with_source).
    pub const fn reads_from_source(&self) -> bool {
        self.check.reads_from_source
    }
}

impl fmt::Debug for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.names[usize::from(self.ed25519.is_some())];
        f.debug_struct("Set").field("name", &name).field("layout", &self.layout).finish()
    }
}
