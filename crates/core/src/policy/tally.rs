//! Counts the signers of the statements that pass a policy.

use core::num::NonZeroUsize;

use super::rejection::Rejection;
use super::signers::{Edge, Positions, maximum_matching};
use super::trusted_key::{KeyList, with_key_of};
use super::{Policy, Verdicts};
use crate::format::{Content, Field, Hasher, SignatureFile, Statement};

/// The verdict so far on each statement of a file, and how many signers it needs.
///
/// It borrows nothing, so that a check can own it. Every method must get the file and the keys
/// that [`begin`](Self::begin) got.
#[derive(Clone, Debug)]
pub struct Tally {
    threshold: NonZeroUsize,
    verdicts: Verdicts,
}

impl Tally {
    /// Checks each statement's signature and claims.
    ///
    /// # Errors
    /// If fewer statements pass than the threshold. Distinct signers are counted only at the end,
    /// because the content decides which of two keys with a common half counts.
    #[inline(always)]
    pub fn begin(
        policy: &Policy<'_>,
        file: SignatureFile<'_>,
        keys: &(impl KeyList + ?Sized),
    ) -> Result<Self, Rejection> {
        let verdicts = Verdicts::judge(policy, file, keys);
        let tally = Self { threshold: policy.threshold, verdicts };
        match count(tally.verdicts.positions()) < tally.threshold.get() {
            true => Err(tally.shortfall(file, keys)),
            false => Ok(tally),
        }
    }

    /// A hasher for the digests of the statements that have passed.
    pub fn hasher(&self, file: SignatureFile<'_>) -> Hasher {
        Hasher::of_those(|digest| {
            self.verdicts.passed(file).any(|signed| signed.digest_algorithm() == Some(digest))
        })
    }

    /// The greatest length that any statement which has passed gives.
    pub fn longest_signed_length(&self, file: SignatureFile<'_>) -> u64 {
        self.verdicts.greatest(file, Field::Length).unwrap_or(0)
    }

    /// Compares each statement that has passed with `content`, and requires a threshold of distinct
    /// signers among those that match: steps 4 and 5 of docs/spec/verifying.md.
    ///
    /// # Errors
    /// If they are too few.
    pub fn finish<'f>(
        &mut self,
        file: SignatureFile<'f>,
        keys: &(impl KeyList + ?Sized),
        content: &Content,
    ) -> Result<Verified<'f>, Rejection> {
        self.verdicts.compare(file, content);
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
        let passed = self.verdicts.positions();
        let mut edges = [Edge::default(); SignatureFile::MAX_STATEMENTS];
        for (position, signed) in select(file, passed) {
            edges[position] = Edge { ed25519: position as u8, post_quantum: position as u8 };
            for (earlier, other) in select(file, passed).take_while(|it| it.0 < position) {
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
        for candidate in select(file, passed).map(|(_, signed)| signed.counter()) {
            let as_high = select(file, passed).fold(0, |set, (position, signed)| {
                set | u64::from(signed.counter() >= candidate) << position
            });
            if count(signers_among(as_high)) >= self.threshold.get() {
                agreed_counter = agreed_counter.max(Some(candidate));
            }
        }
        (signers_among(passed), agreed_counter)
    }

    /// The rejection to report when the threshold is not met.
    #[cold]
    #[inline(never)]
    fn shortfall(&self, file: SignatureFile<'_>, keys: &(impl KeyList + ?Sized)) -> Rejection {
        let blamed = self.verdicts.blame(file, |signer| {
            self.verdicts.passed(file).any(|passed| passed.field(Field::Signer) == signer)
        });
        Rejection::new(blamed, count(self.distinct_signers(file, keys).0) as u8, self.threshold)
    }
}

/// The statements whose bits are set in `positions`, each with its position.
fn select(
    file: SignatureFile<'_>,
    positions: Positions,
) -> impl Iterator<Item = (usize, Statement<'_>)> {
    let up_to_the_last = (Positions::BITS - positions.leading_zeros()) as usize;
    let statements = file.statements().take(up_to_the_last).enumerate();
    statements.filter(move |(position, _)| positions >> position & 1 == 1)
}

/// Whether the keys of two statements have the same Ed25519 half, and whether they have the same
/// post-quantum half. If `keys` fails to give either key again, they count as one signer.
fn shared_halves(keys: &(impl KeyList + ?Sized), [a, b]: [&Statement<'_>; 2]) -> (bool, bool) {
    let mut shared = (true, true);
    with_key_of(keys, a, |a| {
        with_key_of(keys, b, |b| {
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
        select(self.file, self.counted).map(|(_, statement)| statement)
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
