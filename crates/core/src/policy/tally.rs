//! Counts the statements of a file that pass a policy, and then their signers.

use core::num::NonZeroUsize;

use super::Policy;
use super::rejection::{Rejection, Rule};
use super::signers::{Edge, Positions, maximum_matching};
use super::trusted_key::{KeyList, with_key_of};
use crate::format::{Content, Field, Hasher, SignatureFile, Statement};

/// The verdict so far on each statement of a file. A statement that names no trusted key has
/// neither passed nor broken a rule.
///
/// It borrows nothing, so that a check can own it. Every method must get the file and the keys
/// that [`begin`](Self::begin) got.
#[derive(Clone, Debug)]
pub struct Tally {
    threshold: NonZeroUsize,
    passed: Positions,
    broken: [Option<Rule>; SignatureFile::MAX_STATEMENTS],
}

impl Tally {
    /// Checks each statement's signature and claims: step 3 of docs/spec/verifying.md, except for
    /// the content.
    ///
    /// # Errors
    /// If fewer statements pass than the threshold. Distinct signers are counted only at the end,
    /// because the content decides which of two keys with a common half counts.
    #[inline]
    pub fn begin(
        policy: &Policy<'_>,
        file: SignatureFile<'_>,
        keys: &(impl KeyList + ?Sized),
    ) -> Result<Self, Rejection> {
        let mut tally = Self { threshold: policy.threshold, passed: 0, broken: [None; _] };
        for (position, statement) in file.select(Positions::MAX) {
            if policy.revokes(&statement) {
                tally.record(position, Err(Rule::KeyRevoked));
                continue;
            }
            with_key_of(keys, &statement, &mut |key| {
                tally.record(position, policy.judge(key, &statement));
            });
        }
        match count(tally.passed) < tally.threshold.get() {
            true => Err(tally.shortfall(file, keys)),
            false => Ok(tally),
        }
    }

    fn record(&mut self, position: usize, verdict: Result<(), Rule>) {
        self.passed = self.passed & !(1 << position) | u64::from(verdict.is_ok()) << position;
        self.broken[position] = verdict.err();
    }

    fn passed<'f>(&self, file: SignatureFile<'f>) -> impl Iterator<Item = Statement<'f>> + use<'f> {
        file.select(self.passed).map(|(_, signed)| signed)
    }

    /// A hasher for the digests of the statements that have passed.
    pub fn hasher(&self, file: SignatureFile<'_>) -> Hasher {
        Hasher::of_those(|it| self.passed(file).any(|signed| signed.digest_algorithm() == Some(it)))
    }

    /// The greatest length that any statement which has passed gives.
    pub fn longest_signed_length(&self, file: SignatureFile<'_>) -> u64 {
        self.passed(file).fold(0, |longest, signed| signed.length().max(longest))
    }

    /// Compares each statement that has passed with `content`, and requires a threshold of distinct
    /// signers among those that match: the end of step 3, and steps 4 and 5, of
    /// docs/spec/verifying.md.
    ///
    /// # Errors
    /// If they are too few.
    pub fn finish<'f>(
        &mut self,
        file: SignatureFile<'f>,
        keys: &(impl KeyList + ?Sized),
        content: &Content,
    ) -> Result<Verified<'f>, Rejection> {
        for (position, signed) in file.select(self.passed) {
            let verdict = match signed.digest_algorithm().and_then(|it| content.digest(it)) {
                None => Err(Rule::DigestUnavailable),
                Some(digest) if digest != signed.digest() => Err(Rule::ContentChanged),
                Some(_) if content.length() != signed.length() => Err(Rule::ContentChanged),
                Some(_) => Ok(()),
            };
            self.record(position, verdict);
        }
        match self.distinct_signers(file, keys) {
            (counted, Some(agreed_counter)) => Ok(Verified { file, counted, agreed_counter }),
            (_, None) => Err(self.shortfall(file, keys)),
        }
    }

    /// A largest set of statements that have passed and whose keys have no half in common, and
    /// the agreed counter if that set meets the threshold.
    // Not inlined, so that its tables take no stack while the content is hashed.
    #[inline(never)]
    fn distinct_signers(
        &self,
        file: SignatureFile<'_>,
        keys: &(impl KeyList + ?Sized),
    ) -> (Positions, Option<u64>) {
        let mut edges = [Edge::default(); SignatureFile::MAX_STATEMENTS];
        for (position, signed) in file.select(self.passed) {
            edges[position] = Edge { ed25519: position as u8, post_quantum: position as u8 };
            for (earlier, other) in file.select(self.passed).take_while(|it| it.0 < position) {
                let (shares_ed25519, shares_post_quantum) = shared_halves(keys, [&signed, &other]);
                if shares_ed25519 {
                    edges[position].ed25519 = edges[earlier].ed25519;
                }
                if shares_post_quantum {
                    edges[position].post_quantum = edges[earlier].post_quantum;
                }
            }
        }
        let signers_among = |set| maximum_matching(&edges, keys.one_for_each_owner(set));
        let mut agreed_counter = None;
        for candidate in self.passed(file).map(|signed| signed.counter()) {
            let as_high = file.select(self.passed).fold(0, |set, (position, signed)| {
                set | u64::from(signed.counter() >= candidate) << position
            });
            if count(signers_among(as_high)) >= self.threshold.get() {
                agreed_counter = agreed_counter.max(Some(candidate));
            }
        }
        (signers_among(self.passed), agreed_counter)
    }

    /// Chooses the rejection to report when the threshold is not met.
    ///
    /// It names the first key that has no passing statement, and that key's statement which passed
    /// the most checks, since a key may sign for several purposes. A revoked key is named only if
    /// no other is at fault, because old releases normally carry statements of revoked keys.
    #[cold]
    #[inline(never)]
    fn shortfall(&self, file: SignatureFile<'_>, keys: &(impl KeyList + ?Sized)) -> Rejection {
        let mut blamed: Option<(&[u8], Rule, usize)> = None;
        for (position, signed) in file.select(Positions::MAX) {
            let (signer, Some(rule)) = (signed.field(Field::Signer), self.broken[position]) else {
                continue;
            };
            let is_worse = blamed.is_none_or(|(first, furthest, _)| {
                rule > furthest && (signer == first || furthest == Rule::KeyRevoked)
            });
            if is_worse && !self.passed(file).any(|passed| passed.field(Field::Signer) == signer) {
                blamed = Some((signer, rule, position));
            }
        }
        let signers = count(self.distinct_signers(file, keys).0) as u8;
        let (rule, statement) = match blamed {
            Some((_, rule, position)) => (rule, Some(position as u8)),
            None if signers == 0 => (Rule::UnknownSigner, None),
            None => (Rule::TooFewSigners, None),
        };
        Rejection { rule, statement, signers, threshold: self.threshold }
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
    #[doc(hidden)]
    pub file: SignatureFile<'f>,
    #[doc(hidden)]
    pub counted: Positions,
    #[doc(hidden)]
    pub agreed_counter: u64,
}

impl<'f> Verified<'f> {
    /// The statements that counted, one for each signer.
    pub fn statements(&self) -> impl Iterator<Item = Statement<'f>> + use<'f> {
        self.file.select(self.counted).map(|(_, statement)| statement)
    }

    /// The counter to remember as the next minimum: for a threshold of K, the highest that K
    /// signers have each reached. With K of 2 or more, one stolen key can neither raise it past
    /// what an honest key signed, nor lower it below what K others did.
    pub fn agreed_counter(&self) -> u64 {
        self.agreed_counter
    }

    /// The [agreed counter](Self::agreed_counter), under its short name.
    pub fn counter(&self) -> u64 {
        self.agreed_counter
    }
}
