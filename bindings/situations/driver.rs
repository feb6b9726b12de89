//! Makes one call of run.py with the Rust library.

use std::path::Path;
use std::{env, fs};

use petrel_sig::files::{Input, Output, OutputKind, Overwrite, Plan};
use petrel_sig::manifest::Selection;
use petrel_sig::{
    Cosigning, Error, Insecure, Policy, SignOptions, Signatures, Signer, TrustFile, TrustStore,
    Unattended, Updater,
};

/// The agreed counter, if the call has one.
fn call(verb: &str, paths: &[&Path]) -> Result<Option<u64>, Error> {
    let (observer, policy, options) = (&Unattended(None), Policy::new(), &SignOptions::new());
    let trust = || TrustStore::open([paths[0]], Insecure::Refuse, observer);
    let signer = || Signer::open(paths[0], Insecure::Refuse, observer);
    let accepted = match verb {
        "verify-file" => trust()?.verify_file(paths[1], None, policy, observer)?,
        "verify-bytes" => {
            let signatures = Signatures::open(paths[1].with_added_extension("pqsig"), observer)?;
            trust()?.verify_bytes(&fs::read(paths[1]).expect("the file"), signatures, policy)?
        }
        "verify-directory" => {
            trust()?.verify_directory(paths[1], &Selection::new(), paths[2], policy, observer)?
        }
        "verify-download" => {
            trust()?.verify_file(paths[1], Some(&paths[2].into()), policy, observer)?
        }
        "install" => {
            let mut updater = Updater::open(paths[0], "seen")?;
            updater.follow(&paths[3..])?;
            updater.verify(paths[1], paths[2], policy)?
        }
        "update" => {
            let updates: Vec<_> = paths[1..].iter().copied().map(Input::from).collect();
            return TrustFile::update(paths[0], &updates, Insecure::Refuse, observer).map(|_| None);
        }
        "sign-file" => {
            let output = Output::signature_of(paths[1], None)?;
            return signer()?.sign_file(paths[1], &output, options, observer).map(|()| None);
        }
        "sign-under" => {
            let trust = TrustStore::open([paths[2]], Insecure::Refuse, observer)?;
            let (output, options) = (Output::signature_of(paths[1], None)?, options.trust(&trust));
            return signer()?.sign_file(paths[1], &output, &options, observer).map(|()| None);
        }
        "cosign" => {
            let trust = TrustStore::open([paths[2]], Insecure::Refuse, observer)?;
            let release = Cosigning::open(paths[1], &trust, observer)?;
            return signer()?.cosign(&release, observer).map(|()| None);
        }
        "sign-directory" => {
            let output =
                Plan::reading([])?.file(paths[2], OutputKind::Manifest, Overwrite::Intact)?;
            return signer()?.sign_directory(paths[1], &output, options, observer).map(|_| None);
        }
        _ => panic!("there is no call {verb}"),
    };
    Ok(Some(accepted.verified().agreed_counter()))
}

fn main() {
    let words: Vec<_> = env::args().collect();
    match call(&words[1], &words[2..].iter().map(Path::new).collect::<Vec<_>>()) {
        Ok(Some(counter)) => println!("Valid {counter}"),
        Ok(None) => println!("Valid"),
        Err(error) => println!("{:?} {error}", error.kind()),
    }
}
