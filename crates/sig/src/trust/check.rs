//! One verification: begun on the signatures, fed the content, and finished.

use alloc::vec::Vec;

use petrel_core::device::KeyList;
use petrel_core::{Content, Hasher, Policy, Positions, Tally, TrustedKey, Verified};

use super::TrustFile;
use crate::error::{Cause, Error};
use crate::keys::VerifyingKey;
use crate::manifest::ListedFile;
use crate::signatures::Signatures;

/// Statements whose signatures are valid and that pass the rules. They have not been compared with
/// the content yet. It borrows nothing, so it can wait for a download.
#[derive(Clone, Debug)]
#[must_use = "nothing is verified until `finish` has seen the content"]
pub struct Check {
    hasher: Hasher,
    expected: Expected,
}

/// What says which content passes.
#[derive(Clone, Debug)]
enum Expected {
    Statements {
        signatures: Signatures,
        keys: NamedKeys,
        tally: Tally,
    },
    /// A file in a manifest whose own statements have been accepted.
    Listed(ListedFile, Accepted),
}

/// The trusted keys that a signature file names.
#[derive(Clone, Debug)]
struct NamedKeys {
    keys: Vec<VerifyingKey>,
    /// Pairs of positions of statements by two keys of one owner. The first does not count if the
    /// second does.
    giving_way: Vec<[usize; 2]>,
}

impl KeyList for NamedKeys {
    fn visit_until(&self, visit: &mut dyn FnMut(&dyn TrustedKey) -> bool) {
        self.keys.as_slice().visit_until(visit);
    }

    fn one_for_each_owner(&self, positions: Positions) -> Positions {
        let pairs = self.giving_way.iter().filter(|[_, other]| positions >> other & 1 == 1);
        pairs.fold(positions, |counted, [one, _]| counted & !(1 << one))
    }
}

impl Check {
    /// Checks each statement under the one of `keys` that it names, and under the limits that a
    /// `trust_file` puts on that key.
    pub(super) fn begin(
        signatures: &Signatures,
        policy: Policy<'_>,
        keys: Vec<VerifyingKey>,
        trust_file: Option<&TrustFile>,
    ) -> Result<Self, Error> {
        let (file, mut limits, mut giving_way) = (signatures.file(), Vec::new(), Vec::new());
        let listed = file.statements().map(|signed| trust_file?.listed(signed.signer()));
        let listed: Vec<_> = listed.enumerate().filter_map(|(at, it)| Some((at, it?))).collect();
        for &(position, key) in &listed {
            limits.push(key.limits());
            let others = listed.iter().filter(|(_, other)| key.gives_way_to(other));
            giving_way.extend(others.map(|&(other, _)| [position, other]));
        }
        limits.extend_from_slice(policy.limits);
        let keys = NamedKeys { keys, giving_way };
        let tally = Tally::begin(&policy.limits(&limits).for_name(b""), file, &keys)
            .map_err(|rejection| Cause::Rejected(rejection, signatures.clone()))?;
        let (hasher, signatures) = (tally.hasher(file), signatures.clone());
        Ok(Self { hasher, expected: Expected::Statements { signatures, keys, tally } })
    }

    pub(super) fn of_listed(file: ListedFile, manifest: Accepted) -> Self {
        Self { hasher: file.hasher(), expected: Expected::Listed(file, manifest) }
    }

    /// The greatest length that any of these statements gives. Longer content cannot pass, so a
    /// caller need read no further.
    pub fn longest_signed_length(&self) -> u64 {
        match &self.expected {
            Expected::Statements { signatures, tally, .. } => {
                tally.longest_signed_length(signatures.file())
            }
            Expected::Listed(file, _) => file.longest_length(),
        }
    }

    /// Takes the next piece of the content.
    pub fn update(&mut self, piece: &[u8]) {
        self.hasher.update(piece);
    }

    /// Compares the statements with the content, and counts their signers.
    ///
    /// # Errors
    /// If fewer distinct signers than the threshold signed this content.
    pub fn finish(self) -> Result<Accepted, Error> {
        let content = self.hasher().finish();
        self.finish_with(&content)
    }

    /// A copy of this check's hasher, for content that is hashed elsewhere.
    #[doc(hidden)]
    pub fn hasher(&self) -> Hasher {
        self.hasher.clone()
    }

    /// The paths, in the manifest's own spelling, under which `content` would pass. A signature
    /// file gives none.
    #[doc(hidden)]
    pub fn listed_paths(&self, content: &Content) -> Vec<&[u8]> {
        match &self.expected {
            Expected::Statements { .. } => Vec::new(),
            Expected::Listed(file, _) => file.paths_of(content).collect(),
        }
    }

    /// Does the work of [`finish`](Self::finish) on `content` from a copy of the hasher.
    #[doc(hidden)]
    pub fn finish_with(self, content: &Content) -> Result<Accepted, Error> {
        let (signatures, keys, mut tally) = match self.expected {
            Expected::Statements { signatures, keys, tally } => (signatures, keys, tally),
            Expected::Listed(file, manifest) => {
                return Ok(file.compare(content).map(|()| manifest)?);
            }
        };
        match tally.finish(signatures.file(), &keys, content) {
            Ok(Verified { counted, agreed_counter, .. }) => {
                Ok(Accepted { signatures, counted, agreed_counter })
            }
            Err(rejection) => Err(Cause::Rejected(rejection, signatures).into()),
        }
    }
}

/// The proof that content passed a policy, with the signature file that vouched for it.
#[derive(Clone, Debug)]
pub struct Accepted {
    signatures: Signatures,
    counted: Positions,
    agreed_counter: u64,
}

impl Accepted {
    /// The statements that counted, and their counter.
    pub fn verified(&self) -> Verified<'_> {
        let Self { counted, agreed_counter, .. } = *self;
        Verified { file: self.signatures.file(), counted, agreed_counter }
    }
}
