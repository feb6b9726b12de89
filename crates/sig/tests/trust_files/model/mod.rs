//! The real tallies and updates against a model of docs/spec/verifying.md, on every small case.
//!
//! Each model can leave out one of its rules. That is a planted fault, and some case must show it.

mod tallies;
mod updates;

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::LazyLock;

use petrel_sig::{Insecure, SigningKey};

/// A key, as the numbers of its Ed25519 half, if it has one, and of its post-quantum half.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Key(Option<u8>, u8);

const A: Key = Key(Some(0), 0);
const B: Key = Key(Some(1), 1);
const C: Key = Key(Some(2), 2);

impl Key {
    fn shares_a_half(self, other: Self) -> bool {
        self.1 == other.1 || (self.0.is_some() && self.0 == other.0)
    }

    fn real(self) -> &'static SigningKey {
        static KEYS: LazyLock<[[SigningKey; 4]; 3]> = LazyLock::new(|| {
            [0, 1, 2].map(|half| [None, Some(0), Some(1), Some(2)].map(|it| Key(it, half).make()))
        });
        &KEYS[usize::from(self.1)][self.0.map_or(0, |it| usize::from(it) + 1)]
    }

    fn make(self) -> SigningKey {
        let scheme = |name: &str| name.parse().unwrap();
        let half = SigningKey::from_seed(scheme("ml-dsa-44"), &[self.1; 32], Insecure::Refuse);
        let Some(seed) = self.0 else { return half.unwrap() };
        let raw = [&[seed; 32][..], &half.unwrap().to_raw()].concat();
        SigningKey::from_raw(scheme("ml-dsa-44+ed25519"), &raw, Insecure::Refuse).unwrap()
    }
}

const ACTIVE: &str = "active";
const FOR_GIT: &str = "active for git";
const RETIRED: &str = "retired 1";
const REVOKED: &str = "revoked";
const STATUSES: [&str; 4] = [ACTIVE, FOR_GIT, RETIRED, REVOKED];

#[derive(Clone, Copy, Debug, PartialEq)]
struct Line {
    owner: char,
    key: Key,
    status: &'static str,
}

/// What a trust file says.
#[derive(Clone, Debug, PartialEq)]
struct Version {
    project: &'static str,
    number: u64,
    threshold: usize,
    requires_project: bool,
    lines: Vec<Line>,
    changes: Vec<String>,
}

impl Version {
    fn first(threshold: usize, lines: Vec<Line>) -> Self {
        let changes = Vec::new();
        Self { project: "app", number: 1, threshold, requires_project: false, lines, changes }
    }

    fn lists_a_half_twice(&self) -> bool {
        any_pair(&self.lines, |a, b| a.key.shares_a_half(b.key))
    }

    fn rules(&self) -> Vec<String> {
        let mut rules = vec![format!("threshold {}", self.threshold), "expires never".into()];
        rules.extend(self.requires_project.then(|| "require-project".into()));
        rules.extend(self.lines.iter().map(|Line { owner, key, status }| {
            format!("key {owner}: {} {status}", key.real().fingerprint())
        }));
        rules
    }

    /// The signed lines, as docs/spec/formats.md has them.
    fn signed_text(&self) -> String {
        let rules = [self.rules(), self.changes.clone()].concat().join("\n");
        let format = if rules.contains("require-project") { 2 } else { 1 };
        format!(
            "petrel-trust {format}\nproject {}\nversion {}\n{rules}\n",
            self.project, self.number
        )
    }

    fn text(&self) -> String {
        let blocks = self.lines.iter().map(|line| line.key.real().public_key().to_text());
        self.signed_text() + &String::from_iter(blocks).replace("PUBLIC KEY", "LISTED KEY")
    }
}

fn any_pair<T>(items: &[T], is_found: impl Fn(&T, &T) -> bool) -> bool {
    (0..items.len()).any(|at| items[..at].iter().any(|earlier| is_found(earlier, &items[at])))
}

/// Every way to take one item from each list.
fn choices<T: Clone>(lists: &[Vec<T>]) -> Vec<Vec<T>> {
    lists.iter().fold(vec![Vec::new()], |starts, list| {
        let longer = |start: &Vec<T>, item: &T| [&start[..], std::slice::from_ref(item)].concat();
        starts.iter().flat_map(|start| list.iter().map(|item| longer(start, item))).collect()
    })
}

fn subsets<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let options = Vec::from_iter(items.iter().map(|item| vec![None, Some(item.clone())]));
    choices(&options).into_iter().map(|chosen| chosen.into_iter().flatten().collect()).collect()
}

/// Every sequence of one to three items.
fn sequences<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    (1..=3).flat_map(|length| choices(&vec![items.to_vec(); length])).collect()
}

/// Compares verdicts, and keeps the rules whose absence from the model no case has shown yet.
struct Comparison {
    unseen: BTreeSet<&'static str>,
    cases: usize,
}

/// Tells a model whether to apply the rule of this name.
type Applies<'a> = &'a dyn Fn(&str) -> bool;

impl Comparison {
    fn new(rules: &[&'static str]) -> Self {
        Self { unseen: rules.iter().copied().collect(), cases: 0 }
    }

    fn check<V: Debug + PartialEq>(
        &mut self,
        case: impl Debug,
        real: V,
        model: impl Fn(Applies<'_>) -> V,
    ) {
        assert_eq!(real, model(&|_| true), "{case:?}");
        self.unseen.retain(|left_out| model(&|rule| rule != *left_out) == real);
        self.cases += 1;
    }

    fn finish(self, cases: usize) {
        assert_eq!((self.unseen, self.cases), (BTreeSet::new(), cases));
    }
}
