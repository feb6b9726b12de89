//! `petrel inspect`

use std::fs::File;
use std::io::Read;

use clap::Args;
use petrel_sig::files::{Input, LARGEST_FILE};
use petrel_sig::manifest::SignedManifest;
use petrel_sig::{
    Error, FileKind, FlashKey, FormatError, PublicKeyFile, Request, SecretKeyFile, SignatureFile,
    TrustFile, Zeroizing, armour,
};

use crate::console;
use crate::facts::{FileFacts, KeyFacts, RequestFacts, SignatureFacts, TrustFacts};
use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::Global;
use crate::values::input;

#[derive(Args)]
#[command(after_help = "Example:\n  petrel inspect release.pub")]
pub(crate) struct Arguments {
    /// A key, its flash form, a signature, manifest, trust file or request, or - for standard input
    #[arg(value_parser = input())]
    file: Input,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(global: &Global, Arguments { file, json }: &Arguments) -> Outcome {
    let stored = file.read(size_limit(file), &Frontend::new(global))?;
    let facts = facts(&stored).map_err(|error| match error {
        Error::Format(error) if TrustFile::is_one(&stored) => {
            Error::Expected("trust file", error).at(file.path())
        }
        Error::Format(error) if SignedManifest::is_one(&stored) => {
            Error::Expected("manifest", error).at(file.path())
        }
        Error::Format(error) => Error::Expected("key or signature", error).at(file.path()),
        error => error.at(file.path()),
    })?;
    if *json { console::print_json(&facts) } else { console::print(console::facts_table(&facts)?) }
}

/// The most to read of `file`. A manifest has a higher limit than other files, but only in a
/// regular file, whose start can be examined first.
fn size_limit(file: &Input) -> u64 {
    let (path, mut start) = (file.path(), Zeroizing::new([0; 512]));
    let is_manifest = !file.is_stdin()
        && path.is_file()
        && File::open(path).and_then(|mut file| file.read(&mut start[..])).is_ok()
        && SignedManifest::is_one(&start[..]);
    if is_manifest { SignedManifest::LARGEST_FILE } else { LARGEST_FILE }
}

fn facts(stored: &[u8]) -> Result<FileFacts, Error> {
    if SignedManifest::is_one(stored) {
        let manifest = SignedManifest::parse(stored)?;
        let entries = manifest.unverified_list()?.entry_count();
        return Ok(FileFacts::Signatures(SignatureFacts::new(
            manifest.signatures(),
            Some(entries),
        )));
    }
    if FlashKey::is_one(stored) {
        return Ok(FileFacts::Key(KeyFacts::of_flash(&FlashKey::parse(stored)?)));
    }
    if TrustFile::is_one(stored) {
        return Ok(FileFacts::Trust(TrustFacts::new(&TrustFile::parse(stored)?)));
    }
    let binary = &match armour::decode(stored) {
        // It has the keys of a trust file, whose own parser says what is wrong with it.
        Err(FormatError::TRUST_FILE) => {
            return Ok(FileFacts::Trust(TrustFacts::new(&TrustFile::parse(stored)?)));
        }
        decoded => decoded?,
    };
    Ok(match FileKind::of(binary)? {
        FileKind::Signature => {
            FileFacts::Signatures(SignatureFacts::new(SignatureFile::parse(binary)?, None))
        }
        FileKind::Request => FileFacts::Request(RequestFacts::new(&Request::parse(binary)?)),
        FileKind::PublicKey => {
            let key = PublicKeyFile::parse(binary)?;
            FileFacts::Key(KeyFacts::new(FileKind::PublicKey, key.scheme(), key.fingerprint()))
        }
        _ => FileFacts::Key(KeyFacts::of_secret(&SecretKeyFile::parse(binary)?)),
    })
}
