//! Steps 1, 3, 4 and 5 of the procedure: which statements count, and the agreed counter.

use petrel_sig::{Claims, Content, Digest, Insecure, Policy, Signatures, TrustFile, TrustStore};

use super::{
    A, ACTIVE, Applies, B, C, Comparison, FOR_GIT, Key, Line, RETIRED, REVOKED, STATUSES, Version,
    any_pair, choices, sequences, subsets,
};
use crate::count;

const RELEASE: &str = "release";

#[derive(Clone, Copy, Debug)]
struct Vote {
    key: Key,
    counter: u64,
    content: &'static str,
}

/// The agreed counter, if the votes are accepted.
fn model(
    lines: &[Line],
    threshold: usize,
    allows_retired: bool,
    votes: &[Vote],
    applies: Applies<'_>,
) -> Option<u64> {
    let passes = |vote: &Vote| {
        let line = lines.iter().find(|line| line.key == vote.key)?;
        let broken = [
            ("content", vote.content != RELEASE),
            ("revoked", line.status == REVOKED),
            ("purpose", line.status == FOR_GIT),
            ("retired", line.status == RETIRED && !allows_retired),
            ("last counter", line.status == RETIRED && vote.counter > 1),
        ];
        let is_refused = broken.iter().any(|&(rule, is_broken)| is_broken && applies(rule));
        (!is_refused).then_some((*line, vote.counter))
    };
    let are_one_signer = |(a, _): &(Line, u64), (b, _): &(Line, u64)| {
        (applies("owner") && a.owner == b.owner)
            || (applies("Ed25519 half") && a.key.0.is_some() && a.key.0 == b.key.0)
            || (applies("post-quantum half") && a.key.1 == b.key.1)
    };
    subsets(&Vec::from_iter(votes.iter().filter_map(passes)))
        .iter()
        .filter(|set| set.len() >= threshold && !any_pair(set, are_one_signer))
        .filter_map(|set| set.iter().map(|&(_, counter)| counter).min())
        .max()
}

fn signed(key: Key, counter: u64, content: &'static str) -> (Vote, Signatures) {
    let digest = Content::of(content.as_bytes(), &[Digest::Sha256]);
    let signatures = key.real().sign(&digest, &Claims::new().counter(counter)).unwrap();
    (Vote { key, counter, content }, signatures)
}

fn joined(parts: &[&(Vote, Signatures)]) -> (Vec<Vote>, Signatures) {
    let statements = parts.iter().flat_map(|(_, signatures)| signatures.file().statements());
    (parts.iter().map(|(vote, _)| *vote).collect(), Signatures::new(statements).unwrap())
}

fn real(store: &TrustStore, file: &Signatures, policy: Policy<'_>) -> Option<u64> {
    let accepted = store.verify_bytes(RELEASE.as_bytes(), file.clone(), policy);
    accepted.ok().map(|accepted| accepted.verified().agreed_counter())
}

#[test]
#[ignore = "verifies many files"]
fn heavy_every_file_of_up_to_three_statements_under_keys_that_share_halves() {
    let keys = [A, B, Key(Some(0), 1), Key(None, 0), Key(None, 2)];
    let lines = Vec::from_iter(keys.iter().zip('a'..).map(|(&key, owner)| Line {
        owner,
        key,
        status: ACTIVE,
    }));
    let store = TrustStore::from_iter(keys.map(|key| key.real().verifying_key().unwrap()));
    let mut statements = vec![signed(C, 2, RELEASE), signed(A, 2, "other")];
    statements.extend(keys.iter().flat_map(|&key| [1, 2].map(|it| signed(key, it, RELEASE))));
    let mut comparison = Comparison::new(&["content", "Ed25519 half", "post-quantum half"]);
    for parts in sequences(&Vec::from_iter(&statements)) {
        let (votes, file) = joined(&parts);
        for threshold in 1..=3 {
            let verdict = real(&store, &file, Policy::new().threshold(count(threshold)));
            comparison.check((threshold, &votes), verdict, |applies| {
                model(&lines, threshold, false, &votes, applies)
            });
        }
    }
    comparison.finish(5652);
}

#[test]
#[ignore = "verifies many files"]
fn heavy_every_trust_file_of_three_lines_on_every_choice_of_counters() {
    let lines = |owners: &str, keys: &[Key]| {
        let with = |owner, key| STATUSES.map(|status| Line { owner, key, status });
        owners.chars().flat_map(|it| keys.iter().flat_map(move |&key| with(it, key))).collect()
    };
    let third = [C, A, Key(Some(0), 2), Key(None, 1)];
    let statements = [A, B, C].map(|key| [1, 2].map(|counter| signed(key, counter, RELEASE)));
    let options = statements.each_ref().map(|[low, high]| vec![None, Some(low), Some(high)]);
    let parts = choices(&options).into_iter().map(|it| Vec::from_iter(it.into_iter().flatten()));
    let files = Vec::from_iter(parts.filter(|it| !it.is_empty()).map(|it| joined(&it)));
    let mut comparison = Comparison::new(&[
        "revoked",
        "purpose",
        "retired",
        "last counter",
        "owner",
        "listed twice",
    ]);
    for lines in choices(&[lines("a", &[A]), lines("ab", &[B]), lines("c", &third)]) {
        for threshold in 1..=2 {
            let version = Version::first(threshold, lines.clone());
            let store = TrustFile::parse(version.text().as_bytes())
                .and_then(|file| TrustStore::from_trust_file(file, Insecure::Refuse));
            comparison.check(&version, store.is_err(), |applies| {
                applies("listed twice") && version.lists_a_half_twice()
            });
            let Ok(store) = store else { continue };
            for (votes, file) in &files {
                for (policy, allows) in
                    [(Policy::new(), false), (Policy::new().allow_retired(), true)]
                {
                    let verdict = real(&store, file, policy);
                    comparison.check((&version, allows, votes), verdict, |applies| {
                        model(&lines, threshold, allows, votes, applies)
                    });
                }
            }
        }
    }
    comparison.finish(14336);
}
