//! `petrel-signer-pkcs11 LOCATOR` lets Petrel sign with a key in a PKCS#11 token, and with
//! `--generate` makes such a key.

mod generate;
mod key;
mod token;
mod uri;

use std::env;
use std::process::ExitCode;

use petrel_signer_protocol::{Outcome, serve};

use key::TokenKey;
use uri::Uri;

const USAGE: &str = "Petrel runs this program, after:
  petrel key link 'pkcs11:token=TOKEN;object=KEY?module-path=/PATH/TO/MODULE.so' -o NAME
To make that key in the token first, as ml-dsa-44, ml-dsa-65, ml-dsa-87 or ed25519:
  petrel-signer-pkcs11 --generate ALGORITHM URI";

fn main() -> ExitCode {
    let arguments: Option<Vec<_>> =
        env::args_os().skip(1).map(|it| it.into_string().ok()).collect();
    match &arguments.unwrap_or_default()[..] {
        [locator] if !locator.starts_with('-') => {
            serve(|ask| TokenKey::find(&Uri::parse(locator)?, ask))
        }
        [flag, algorithm, uri] if flag == "--generate" => match generate(algorithm, uri) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                eprintln!("error: {error}");
                ExitCode::FAILURE
            }
        },
        _ => {
            eprintln!("{USAGE}");
            ExitCode::from(2)
        }
    }
}

fn generate(algorithm: &str, uri: &str) -> Outcome<()> {
    generate::key_pair(algorithm, &Uri::parse(uri)?, &mut |question| {
        let stored = env::var("PETREL_PASSPHRASE").ok().filter(|_| !question.is_last_try);
        let pin = match stored {
            Some(pin) => pin.lines().next().unwrap_or_default().into(),
            None => rpassword::prompt_password(format!("{}: ", question.text))
                .map_err(|_| format!("the {} was not typed", question.text))?,
        };
        Ok(pin.into())
    })?;
    eprintln!("Made an {algorithm} key that cannot be extracted");
    Ok(())
}
