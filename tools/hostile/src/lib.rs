//! What must hold for any input to Petrel's parsers. Seeded tests and `fuzz/` both drive these.
//!
//! Beyond "no panic": whatever parses is written back as the same bytes, only what was signed
//! verifies, and all verifiers on all back ends agree.

mod commits;
mod downloads;
mod ed25519;
mod files;
mod images;
mod large_keys;
mod ml_dsa;
mod schemes;
mod state;
mod trust_files;

use std::path::Path;

use petrel_sig::{Insecure, Policy, Signatures, TrustStore};

/// Checks one input, and tells whether it was accepted.
type Check = Box<dyn Fn(&[u8]) -> bool>;

/// One parser, with well-formed inputs to start from.
struct Case {
    seeds: Vec<Vec<u8>>,
    check: Check,
}

impl Case {
    fn new(
        seeds: impl IntoIterator<Item = Vec<u8>>,
        check: impl Fn(&[u8]) -> bool + 'static,
    ) -> Self {
        Self { seeds: seeds.into_iter().collect(), check: Box::new(check) }
    }
}

/// Related parsers. An input's first byte chooses among them.
#[expect(missing_debug_implementations, reason = "it holds only closures")]
pub struct Target(Vec<Case>);

impl Target {
    /// The target of this name, if there is one.
    pub fn named(name: &str) -> Option<Self> {
        Some(Self(match name {
            "armour" => files::armour(),
            "keys" => files::keys(),
            "statements" => files::statements(),
            "manifests" => files::manifests(),
            "downloads" => downloads::cases(),
            "commits" => commits::cases(),
            "trust_files" => trust_files::cases(),
            "images" => images::cases(),
            "state" => state::cases(),
            "solmae" => schemes::solmae(),
            "wave" => schemes::wave(),
            "tachyon" => schemes::tachyon(),
            "large_keys" => large_keys::cases(),
            "ml_dsa" => ml_dsa::cases(),
            "xmss" => schemes::xmss(),
            "k2sn" => schemes::k2sn(),
            "ed25519" => ed25519::cases(),
            _ => return None,
        }))
    }

    /// Inputs that are accepted.
    pub fn seeds(&self) -> Vec<Vec<u8>> {
        let cases = self.0.iter().zip(0u8..);
        cases
            .flat_map(|(case, n)| case.seeds.iter().map(move |seed| [&[n], &seed[..]].concat()))
            .collect()
    }

    /// Whether `input` is accepted.
    ///
    /// # Panics
    /// If Petrel does, or breaks a rule.
    pub fn check(&self, input: &[u8]) -> bool {
        input
            .split_first()
            .is_some_and(|(&n, rest)| (self.0[usize::from(n) % self.0.len()].check)(rest))
    }
}

fn frozen(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates/sig/tests/frozen/v1");
    std::fs::read(folder.join(name)).expect("a frozen file")
}

/// A file of the project `app`, which seeds/make wrote.
fn seed(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds");
    std::fs::read(folder.join(name)).expect("a seed")
}

/// The first version of that project's trust file.
fn project() -> TrustStore {
    TrustStore::parse(&seed("1.trust"), Insecure::Refuse).unwrap()
}

/// The rules that hold at the moment when `signatures` were made.
fn when_signed(signatures: &Signatures) -> Policy<'static> {
    Policy::new().at(signatures.file().statements().next().unwrap().time())
}

/// The lines of a trust file or a manifest, and the blocks below them.
fn lines_and_blocks(file: &[u8]) -> (&[u8], &[u8]) {
    file.split_at(file.windows(5).position(|it| it == b"-----").unwrap())
}

/// A large `original`, changed by a small input: a three-byte offset, and bytes to put there.
fn patched(original: &[u8], patch: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    if let Some((&[a, b, c], new)) = patch.split_first_chunk() {
        let start = u32::from_le_bytes([a, b, c, 0]) as usize % bytes.len();
        bytes.splice(start..bytes.len().min(start + new.len()), new.iter().copied());
    }
    bytes
}

fn patch_seeds(original: &[u8]) -> [Vec<u8>; 2] {
    [0, original.len() - 16].map(|at| [&at.to_le_bytes()[..3], &original[at..at + 16]].concat())
}
