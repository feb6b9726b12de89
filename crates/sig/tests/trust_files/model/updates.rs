//! "Updating a trust file": which version is held afterwards, and whether the update is refused.

use petrel_sig::frontend::Subject;
use petrel_sig::{Claims, Content, Digest, Insecure, Signatures, TrustFile};

use super::{
    A, ACTIVE, Applies, B, C, Comparison, FOR_GIT, Key, Line, REVOKED, STATUSES, Version, any_pair,
    choices, sequences, subsets,
};

/// A version, and the keys that have signed this copy of it.
type Offer = (Version, Vec<Key>);

fn true_changes(old: &Version, new: &Version) -> Vec<String> {
    let only = |word, own: Vec<String>, other: Vec<String>| {
        own.into_iter().filter(move |it| !other.contains(it)).map(move |it| format!("{word} {it}"))
    };
    only("was", old.rules(), new.rules()).chain(only("now", new.rules(), old.rules())).collect()
}

fn is_successor(old: &Version, (new, signers): &Offer, applies: Applies<'_>) -> bool {
    let is_short = |version: &Version| {
        let counts = |line: &&Line| line.status == ACTIVE && signers.contains(&line.key);
        version.lines.iter().filter(counts).count() < version.threshold
    };
    let is_active = |line: &Line| [ACTIVE, FOR_GIT].contains(&line.status);
    let are_rivals = |a: &Line, b: &Line| a.owner == b.owner && is_active(a) && is_active(b);
    let revokes = |version: &Version, key| {
        version.lines.iter().any(|line| line.key == key && line.status == REVOKED)
    };
    let is_dropped = |line: &Line| revokes(old, line.key) && !revokes(new, line.key);
    // A threshold that the new keys cannot meet is also one that their signatures do not.
    let broken = [
        ("project", new.project != old.project),
        ("gap", new.number != old.number + 1),
        ("old threshold", is_short(old)),
        ("new threshold", is_short(new)),
        ("two active keys", any_pair(&new.lines, are_rivals)),
        ("listed twice", new.lists_a_half_twice()),
        ("revocation", old.lines.iter().any(is_dropped)),
        ("require-project", old.requires_project && !new.requires_project),
        ("changes", new.changes != true_changes(old, new)),
    ];
    !broken.iter().any(|&(rule, is_broken)| is_broken && applies(rule))
}

/// The signed lines of the version that is held afterwards, and whether nothing was refused.
fn model(first: &Version, offers: &[&Offer], applies: Applies<'_>) -> (String, bool) {
    let mut in_order = offers.to_vec();
    in_order.sort_by_key(|(version, _)| version.number * u64::from(applies("order")));
    let (mut held, mut refused) = (first, Vec::new());
    for offer @ (version, _) in in_order {
        if version.number > held.number && is_successor(held, offer, applies) {
            held = version;
            refused.retain(|&copy| copy != version || !applies("each copy"));
        } else if version.number > held.number
            || version.project != held.project
            || (applies("other content") && version.number == held.number && version != held)
        {
            refused.push(version);
        }
    }
    let are_older = offers.iter().all(|(version, _)| version.number < first.number);
    (held.signed_text(), refused.is_empty() && !(applies("older") && are_older))
}

fn real(held: &TrustFile, texts: &[&String]) -> (String, bool) {
    let (newest, verdict) = held.updated(texts, Insecure::Refuse);
    let text = newest.to_text();
    (text[..text.find("-----").unwrap()].into(), verdict.is_ok())
}

/// A copy of `version` for each subset of its possible signers, with its text.
fn copies(version: &Version, signers: &[Key]) -> Vec<(Offer, String)> {
    let content = Content::of(version.signed_text().as_bytes(), &[Digest::Sha256]);
    let claims = Claims::new().subject(Subject::Trust).purpose("trust");
    let signed = signers.iter().map(|&key| (key, key.real().sign(&content, &claims).unwrap()));
    let copy = |chosen: Vec<(Key, Signatures)>| {
        let statements = chosen.iter().flat_map(|(_, it)| it.file().statements());
        let block = Signatures::new(statements).map_or(Vec::new(), |it| it.to_bytes());
        let text = version.text() + str::from_utf8(&block).unwrap();
        ((version.clone(), chosen.iter().map(|&(key, _)| key).collect()), text)
    };
    subsets(&Vec::from_iter(signed)).into_iter().map(copy).collect()
}

fn after(old: &Version, edit: impl FnOnce(&mut Version)) -> Version {
    let mut new = Version { number: old.number + 1, ..old.clone() };
    edit(&mut new);
    Version { changes: true_changes(old, &new), ..new }
}

fn active(owner: char, key: Key) -> Line {
    Line { owner, key, status: ACTIVE }
}

#[test]
#[ignore = "verifies many files"]
fn heavy_every_successor_of_two_keys_with_every_set_of_signers() {
    let or_absent = |owner, key| {
        Vec::from_iter(
            STATUSES.map(|status| Some(Line { owner, key, status })).into_iter().chain([None]),
        )
    };
    let added = [active('c', C), active('a', C), active('c', Key(None, 1))];
    let added = Vec::from_iter(added.map(Some).into_iter().chain([None]));
    let successors = choices(&[or_absent('a', A), or_absent('b', B), added]);
    let mut comparison = Comparison::new(&[
        "old threshold",
        "new threshold",
        "two active keys",
        "listed twice",
        "revocation",
    ]);
    for (threshold, status) in STATUSES.map(|status| (1, status)).into_iter().chain([(2, ACTIVE)]) {
        let old =
            Version::first(threshold, vec![active('a', A), Line { status, ..active('b', B) }]);
        let held = TrustFile::parse(old.text().as_bytes()).unwrap();
        for (lines, threshold) in successors.iter().flat_map(|lines| [(lines, 1), (lines, 2)]) {
            let lines = lines.iter().flatten().copied().collect();
            let new = after(&old, |new| (new.lines, new.threshold) = (lines, threshold));
            for (offer, text) in copies(&new, &[A, B, C]) {
                let verdict = real(&held, &[&text]);
                comparison
                    .check((&old, &offer), verdict, |applies| model(&old, &[&offer], applies));
            }
        }
    }
    comparison.finish(8000);
}

#[test]
#[ignore = "verifies many files"]
fn heavy_every_sequence_of_up_to_three_offers() {
    let one = Version::first(1, vec![active('a', A)]);
    let two = after(&one, |new| new.requires_project = true);
    let three = after(&two, |new| new.lines.push(active('b', B)));
    let others = [
        one.clone(),
        after(&one, |new| new.lines.push(active('c', C))),
        after(&one, |new| new.project = "other"),
        after(&one, |new| new.number = 3),
        after(&two, |new| new.requires_project = false),
        Version { changes: Vec::new(), ..three.clone() },
    ];
    let mut pool = [copies(&two, &[A]), copies(&three, &[A])].concat();
    pool.extend(others.iter().filter_map(|version| copies(version, &[A]).pop()));
    let mut comparison = Comparison::new(&[
        "project",
        "gap",
        "require-project",
        "changes",
        "order",
        "each copy",
        "other content",
        "older",
    ]);
    for first in [one, two] {
        let held = TrustFile::parse(first.text().as_bytes()).unwrap();
        for offered in sequences(&Vec::from_iter(&pool)) {
            let (offers, texts): (Vec<_>, Vec<_>) = offered.iter().map(|it| (&it.0, &it.1)).unzip();
            let verdict = real(&held, &texts);
            comparison.check((&first, &offers), verdict, |applies| model(&first, &offers, applies));
        }
    }
    comparison.finish(2220);
}
