//! Counts the statements of a file that pass a policy, and then their signers.

use core::num::NonZeroUsize;

use super::rejection::{Fault, Rejection};
use super::signers::{Edge, Positions, maximum_matching};
use super::trusted_key::{KeyList, with_key_of};
use crate::wire::{Content, SignatureFile, Statement};

/// The verdict so far on each statement of a file. A statement that names no trusted key has
/// neither passed nor a fault.
#[derive(Debug)]
pub(crate) struct Tally<'f> {
    file: SignatureFile<'f>,
    threshold: NonZeroUsize,
    passed: Positions,
    faults: [Option<Fault>; SignatureFile::MOST_STATEMENTS],
    /// Pairs of positions, of which the first does not count beside the second.
    #[cfg(feature = "alloc")]
    giving_way: alloc::vec::Vec<[usize; 2]>,
}

impl<'f> Tally<'f> {
    pub(super) fn new(file: SignatureFile<'f>, threshold: NonZeroUsize) -> Self {
        Self {
            file,
            threshold,
            passed: 0,
            faults: [None; _],
            #[cfg(feature = "alloc")]
            giving_way: alloc::vec::Vec::new(),
        }
    }

    pub(super) fn record(&mut self, position: usize, verdict: Result<(), Fault>) {
        self.passed = self.passed & !(1 << position) | u64::from(verdict.is_ok()) << position;
        self.faults[position] = verdict.err();
    }

    /// The statements that have passed so far.
    pub(super) fn passed(&self) -> impl Iterator<Item = Statement<'f>> + use<'f> {
        self.file.select(self.passed).map(|(_, signed)| signed)
    }

    /// The greatest length that any statement which has passed gives.
    pub(crate) fn longest_signed_length(&self) -> u64 {
        self.passed().fold(0, |longest, signed| signed.length().max(longest))
    }

    /// Notes each pair of statements of which the first `gives_way` if both are counted.
    #[cfg(feature = "alloc")]
    pub(super) fn set_aside(&mut self, gives_way: impl Fn(&Statement<'_>, &Statement<'_>) -> bool) {
        for (position, signed) in self.file.select(self.passed) {
            let others = self.file.select(self.passed).filter(|(_, it)| gives_way(&signed, it));
            self.giving_way.extend(others.map(|(other, _)| [position, other]));
        }
    }

    /// Refuses early if too few statements have passed. Distinct signers are counted only in
    /// `finish`, because the content decides which of two keys with a common half counts.
    pub(super) fn require_enough_statements(
        &self,
        keys: &(impl KeyList + ?Sized),
    ) -> Result<(), Rejection> {
        if count(self.passed) < self.threshold.get() { Err(self.shortfall(keys)) } else { Ok(()) }
    }

    /// Compares each statement that has passed with `content`, and requires a threshold of distinct
    /// signers among those that match: the end of step 3, and steps 4 and 5, of docs/verifying.md.
    pub(crate) fn finish(
        &mut self,
        keys: &(impl KeyList + ?Sized),
        content: &Content,
    ) -> Result<Verified<'f>, Rejection> {
        for (position, signed) in self.file.select(self.passed) {
            let verdict = match signed.digest_algorithm().and_then(|it| content.digest(it)) {
                None => Err(Fault::DigestUnavailable),
                Some(digest) if digest != signed.digest() => Err(Fault::ContentChanged),
                Some(_) if content.length() != signed.length() => Err(Fault::ContentChanged),
                Some(_) => Ok(()),
            };
            self.record(position, verdict);
        }
        match self.distinct_signers(keys) {
            (counted, Some(agreed_counter)) => {
                Ok(Verified { file: self.file, counted, agreed_counter })
            }
            (_, None) => Err(self.shortfall(keys)),
        }
    }

    /// A largest set of statements that have passed and whose keys have no half in common, and
    /// the agreed counter if that set meets the threshold.
    // Not inlined, so that its tables take no stack while the content is hashed.
    #[inline(never)]
    fn distinct_signers(&self, keys: &(impl KeyList + ?Sized)) -> (Positions, Option<u64>) {
        let mut edges = [Edge::default(); SignatureFile::MOST_STATEMENTS];
        for (position, signed) in self.file.select(self.passed) {
            edges[position] = Edge { ed25519: position as u8, post_quantum: position as u8 };
            for (earlier, other) in self.file.select(self.passed).take_while(|it| it.0 < position) {
                let (shares_ed25519, shares_post_quantum) = shared_halves(keys, [&signed, &other]);
                if shares_ed25519 {
                    edges[position].ed25519 = edges[earlier].ed25519;
                }
                if shares_post_quantum {
                    edges[position].post_quantum = edges[earlier].post_quantum;
                }
            }
        }
        let signers_among = |set| maximum_matching(&edges, self.without_set_aside(set));
        let mut agreed_counter = None;
        for candidate in self.passed().map(|signed| signed.counter()) {
            let as_high = self.file.select(self.passed).fold(0, |set, (position, signed)| {
                set | u64::from(signed.counter() >= candidate) << position
            });
            if count(signers_among(as_high)) >= self.threshold.get() {
                agreed_counter = agreed_counter.max(Some(candidate));
            }
        }
        (signers_among(self.passed), agreed_counter)
    }

    /// `set` without each statement that gives way to another in it.
    fn without_set_aside(&self, set: Positions) -> Positions {
        #[cfg(feature = "alloc")]
        let set = self
            .giving_way
            .iter()
            .fold(set, |rest, [position, other]| rest & !((set >> other & 1) << position));
        set
    }

    /// Chooses the rejection to report when the threshold is not met.
    ///
    /// It names the first key that has no passing statement, and that key's statement which passed
    /// the most checks, since a key may sign for several purposes. A revoked key is named only if
    /// no other is at fault, because old releases normally carry statements of revoked keys.
    #[cold]
    #[inline(never)]
    fn shortfall(&self, keys: &(impl KeyList + ?Sized)) -> Rejection {
        let mut blamed: Option<(&[u8; 32], Fault, usize)> = None;
        for (position, signed) in self.file.select(Positions::MAX) {
            let (signer, Some(fault)) = (signed.signer_bytes(), self.faults[position]) else {
                continue;
            };
            let is_worse = blamed.is_none_or(|(first, furthest, _)| {
                fault > furthest && (signer == first || furthest == Fault::KeyRevoked)
            });
            if is_worse && !self.passed().any(|passed| passed.signer_bytes() == signer) {
                blamed = Some((signer, fault, position));
            }
        }
        match (blamed, count(self.distinct_signers(keys).0)) {
            (Some((_, fault, position)), _) => fault.at(position),
            (None, 0) => Rejection::UnknownSigner,
            (None, signers) => Rejection::TooFewSigners { signers },
        }
    }
}

/// Whether the keys of two statements have the same Ed25519 half, and whether they have the same
/// post-quantum half. If `keys` fails to give either key again, they count as one signer.
fn shared_halves(keys: &(impl KeyList + ?Sized), [a, b]: [&Statement<'_>; 2]) -> (bool, bool) {
    let mut shared = (true, true);
    with_key_of(keys, a, &mut |a| {
        with_key_of(keys, b, &mut |b| {
            let (a, b) = (a.identity(), b.identity());
            shared = (a.ed25519.is_some() && a.ed25519 == b.ed25519, a.key_sha256 == b.key_sha256);
        });
    });
    shared
}

#[inline(never)]
fn count(positions: Positions) -> usize {
    positions.count_ones() as usize
}

/// The proof that a file passed a policy.
#[derive(Clone, Copy, Debug)]
pub struct Verified<'f> {
    pub(crate) file: SignatureFile<'f>,
    pub(crate) counted: Positions,
    pub(crate) agreed_counter: u64,
}

impl<'f> Verified<'f> {
    /// The statements that counted, one for each signer.
    pub fn statements(&self) -> impl Iterator<Item = Statement<'f>> + use<'f> {
        self.file.select(self.counted).map(|(_, statement)| statement)
    }

    /// The [agreed counter](Self::agreed_counter), under its short name.
    pub fn counter(&self) -> u64 {
        self.agreed_counter
    }

    /// The counter to remember as the next minimum: for a threshold of K, the highest that K
    /// signers have each reached. With K of 2 or more, one stolen key can neither raise it past
    /// what an honest key signed, nor lower it below what K others did.
    pub fn agreed_counter(&self) -> u64 {
        self.agreed_counter
    }
}
