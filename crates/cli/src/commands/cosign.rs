//! `petrel cosign`

use std::path::{Path, PathBuf};

use clap::Args;
use petrel_sig::files::{Input, Plan};
use petrel_sig::frontend::text::shown;
use petrel_sig::{Cosigning, Digest, LockedKey};

use crate::failure::{Failure, Outcome};
use crate::frontend::Frontend;
use crate::options::{Global, open_project};
use crate::passphrase::Existing;
use crate::tally::Tally;
use crate::values::{digest, input};
use crate::verdict::Wording;
use crate::{console, many, terminal};

#[derive(Args)]
#[command(
    after_help = "It shows what the other signers have signed, and asks. Your signature vouches for those digests,
so compare them with your own build. Run again, it renews your signature.

Example:
  petrel cosign app.manifest -k alice.key -p app.trust"
)]
pub(crate) struct Arguments {
    /// The signature files or manifests to add to
    #[arg(required = true, value_name = "SIG")]
    files: Vec<PathBuf>,
    /// The secret key
    #[arg(short, long, value_name = "NAME.key", value_parser = input())]
    key: Input,
    /// The project's trust file
    #[arg(short = 'p', long, value_name = "TRUST", value_parser = input())]
    trust: Input,
    /// Accept this digest, even if it is weaker than the key
    #[arg(long, value_parser = digest())]
    digest: Option<Digest>,
    /// Sign without asking
    #[arg(long)]
    yes: bool,
    #[command(flatten)]
    passphrase: Existing,
}

pub(crate) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments { files, key, trust, digest, yes, passphrase } = arguments;
    Plan::reading([key, trust].into_iter().chain(passphrase.file()))?;
    let files: Vec<_> = files.iter().flat_map(|it| many::matching(it)).map(Input::from).collect();
    let (trust, frontend) =
        (&open_project(global, trust)?, &Frontend::with_passphrase(global, passphrase));
    let (locked, wording) =
        (LockedKey::open(key, frontend)?, Wording::plain(trust, "that it gives"));

    // Every file is verified and shown before the key is unlocked.
    let mut releases = Vec::new();
    for path in many::distinct(&files).into_iter().map(Input::path) {
        let release = Cosigning::open(path, trust, frontend);
        let release =
            release.map_err(|error| wording.failure(path, &error))?.allowing_digest(*digest);
        release.check_signer(locked.scheme(), locked.fingerprint())?;
        releases.push((path, release));
    }
    if !(*yes && global.quiet) {
        releases.iter().try_for_each(|(path, release)| show(path, release, &wording))?;
    }
    terminal::approve(releases[0].0, *yes)?;

    let signer = locked.unlock(global.insecure(), frontend)?.signer(frontend)?;
    signer.check_not_exhausted()?;
    let mut tally = Tally::default();
    for (path, release) in &releases {
        let signed = signer.cosign(release, frontend).map_err(Failure::from);
        if signed.is_ok() {
            global.inform(format_args!("Co-signed {}{}", shown(path), frontend.quorum_of(path)));
        }
        tally.note(&signed);
    }
    signer.review(frontend);
    tally.finish()
}

fn show(path: &Path, release: &Cosigning<'_>, wording: &Wording<'_>) -> Outcome {
    console::to_stdout(|stdout| {
        write!(stdout, "{}:", shown(path))?;
        release.statements().try_for_each(|it| write!(stdout, "{}", wording.lines_of(&it)))?;
        writeln!(stdout)?;
        match (release.list(), release.statements().next()) {
            (Some(list), _) => list
                .split_inclusive(|&byte| byte == b'\n')
                .try_for_each(|line| stdout.write_all(&[b"  ", line].concat())),
            (None, signed) => signed.iter().try_for_each(|signed| {
                let algorithm = signed.digest_algorithm().map_or("", Digest::name);
                let (digest, length) = (hex::encode(signed.digest()), signed.length());
                writeln!(stdout, "  {algorithm} {digest}, {length} bytes")
            }),
        }
    })
}
