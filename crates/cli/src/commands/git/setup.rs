//! `petrel git setup`

use std::env;
use std::path::{self, Path, PathBuf};

use clap::Args;
use petrel_sig::frontend::text::{escaped, shown};
use petrel_sig::frontend::{Cause, check_git_signer};
use petrel_sig::{Error, Insecure, LockedKey, TrustStore};

use super::work_tree::WorkTrees;
use super::{TRUST_SETTING, git};
use crate::console;
use crate::failure::{Code, Failure, Outcome};
use crate::frontend::Frontend;
use crate::options::Global;
use crate::passphrase::Existing;
use crate::values::with_home;

#[derive(Args)]
#[command(after_help = "Example:
  petrel git setup -k ~/keys/alice.key -p ~/keys/app.trust
  git commit && git verify-commit HEAD")]
pub(crate) struct Arguments {
    /// The secret key to sign every commit and tag with; verifying needs none
    #[arg(short, long, value_name = "NAME.key")]
    key: Option<PathBuf>,
    /// A trust file, a file of public keys or a directory of .pub files, outside the work tree
    #[arg(short = 'p', long = "public-key", value_name = "TRUST")]
    trust: PathBuf,
    /// Leave OpenPGP and SSH signatures to their own programs, whose keys then pass too
    #[arg(long)]
    keep_other_formats: bool,
    /// Replace the repository's settings for another way of signing
    #[arg(long)]
    force: bool,
}

const NEXT_STEP: &str = "run this in a git repository that you can write";
const X509_PROGRAM: &str = "gpg.x509.program";
const SIGN_BY_DEFAULT: [&str; 2] = ["commit.gpgsign", "tag.gpgsign"];
/// A commit's own armour chooses the program that checks it, so Petrel takes these places too, and
/// refuses.
const OTHER_PROGRAMS: [&str; 2] = ["gpg.openpgp.program", "gpg.ssh.program"];
/// Git's older name for `gpg.openpgp.program`. Whichever of them comes last wins.
const OLD_OPENPGP_PROGRAM: &str = "gpg.program";

pub(super) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments { key, trust, keep_other_formats, force } = arguments;
    let (key, trust) = (&key.as_deref().map(with_home), &with_home(trust));
    let passphrase = Existing::default();
    let frontend = &Frontend::with_passphrase(global, &passphrase);
    git(&[&"rev-parse", &"--git-dir"], NEXT_STEP)?;
    // Git cannot pass --allow-insecure on, so an insecure key would be of no use.
    let store = TrustStore::open([trust], Insecure::Refuse, frontend)?;
    let (program, trust_path, work_trees) =
        (own_path()?, absolute(trust)?, WorkTrees::all(NEXT_STEP)?);
    work_trees.refuse_trust(&trust_path)?;
    work_trees.refuse_program(&program)?;

    // A value of `None` removes the setting.
    let mut settings =
        vec![(X509_PROGRAM, Some(program.clone())), (TRUST_SETTING, Some(trust_path))];
    if let Some(key) = key {
        let (locked, key_path) = (LockedKey::open(key, frontend)?, absolute(key)?);
        work_trees.refuse_secret_key(&key_path)?;
        check_git_signer(&store, locked.fingerprint()).map_err(|error| {
            Failure::of(&error.at(key)).with_next_step(format_args!(
                "use a key that {} lists as active, with git among any purposes; or leave out -k just to verify",
                shown(trust)
            ))
        })?;
        settings.extend([("gpg.format", Some("x509".into())), ("user.signingkey", Some(key_path))]);
        // A rebase drops every signature unless git signs by default.
        settings.extend(SIGN_BY_DEFAULT.map(|name| (name, Some("true".into()))));
    }
    for name in OTHER_PROGRAMS {
        if !keep_other_formats {
            settings.push((name, Some(program.clone())));
        } else if setting(name)?.is_some_and(|old| is_petrel(&old, &program)) {
            settings.push((name, None));
        }
    }
    if !keep_other_formats && setting(OLD_OPENPGP_PROGRAM)?.is_some() {
        settings.push((OLD_OPENPGP_PROGRAM, None));
    }

    let foreign = foreign_settings(&settings, &program)?;
    if !foreign.is_empty() && !force {
        let cause = format!("this repository is set up to sign in another way:{foreign}");
        let next_step = "pass --force to replace these settings; --keep-other-formats leaves those of OpenPGP and SSH programs";
        return Err(Failure::new(Code::File, cause, next_step));
    } else if !foreign.is_empty() {
        console::to_stderr(format_args!("Replacing:{foreign}"));
    }
    for (name, value) in &settings {
        let Some(value) = value else {
            git(&[&"config", &"--local", &"--unset-all", name], NEXT_STEP)?;
            continue;
        };
        git(&[&"config", &"--local", &"--replace-all", name, value], NEXT_STEP)?;
        if !global.quiet {
            console::print(format_args!("{name} = {}", shown(value)))?;
        }
    }
    Ok(())
}

/// A setting of this repository itself.
fn setting(name: &str) -> Outcome<Option<String>> {
    git(&[&"config", &"--local", &"--get", &name], NEXT_STEP)
}

fn is_petrel(old: &str, program: &Path) -> bool {
    Path::new(old) == program || Path::new(old).file_stem() == Some("petrel".as_ref())
}

/// A line for each old value that `settings` would replace, and that Petrel did not set.
fn foreign_settings(settings: &[(&str, Option<PathBuf>)], program: &Path) -> Outcome<String> {
    let signs_with_petrel = setting("gpg.format")?.is_some_and(|format| format == "x509")
        && setting(X509_PROGRAM)?.is_some_and(|old| is_petrel(&old, program));
    let mut lines = String::new();
    for (name, new) in settings {
        let Some(old) = setting(name)? else { continue };
        let is_own = match *name {
            TRUST_SETTING => true,
            _ if SIGN_BY_DEFAULT.contains(name) => true,
            "gpg.format" | "user.signingkey" => signs_with_petrel,
            _ => is_petrel(&old, program),
        };
        if !is_own && new.as_deref() != Some(old.as_ref()) {
            lines += &format!("\n  {name} = {}", escaped(old.as_bytes()));
        }
    }
    Ok(lines)
}

/// The path by which this program was called. Its links are not resolved, since an upgrade may
/// point them at another folder and remove this one.
fn own_path() -> Outcome<PathBuf> {
    let real = env::current_exe()
        .map_err(|error| Error::from(Cause::Read(error)).at(Path::new("petrel")))?;
    let called = PathBuf::from(env::args_os().next().unwrap_or_default());
    let folders = env::var_os("PATH").filter(|_| called.components().count() == 1);
    let on_path = folders.iter().flat_map(env::split_paths).map(|folder| folder.join(&called));
    let candidates = on_path.chain([called.clone()]).filter_map(|path| path::absolute(path).ok());
    let is_this = |path: &PathBuf| path.canonicalize().ok() == real.canonicalize().ok();
    Ok({ candidates }.find(is_this).unwrap_or(real))
}

/// The absolute form of `path`. It must be Unicode, so that it can be read back from git on every
/// system.
fn absolute(path: &Path) -> Outcome<PathBuf> {
    let absolute =
        path::absolute(path).map_err(|error| Error::from(Cause::Read(error)).at(path))?;
    // The folder is resolved now, since a `..` after a folder of the work tree would depend on what
    // is checked out.
    let real_folder = absolute.parent().and_then(|folder| folder.canonicalize().ok());
    let absolute = real_folder
        .zip(absolute.file_name())
        .map_or(absolute.clone(), |(folder, name)| folder.join(name));
    match absolute.to_str() {
        Some(_) => Ok(absolute),
        None => Err(Failure::at(Code::Usage, path, "its path is not Unicode", "move it")),
    }
}
