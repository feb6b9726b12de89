//! The next step after each of the library's errors and notices, in this command's flags.

use std::io::ErrorKind;
use std::path::Path;

use petrel_sig::frontend::text::escaped;
use petrel_sig::frontend::{
    Aspect, Cause, Change, Difference, FileKind, ImageError, Malformed, SignerFault, StateError,
    TrustError,
};
use petrel_sig::{Error, FormatError, Notice, SchemeError, Statement};

pub(crate) fn for_error(error: &Error) -> String {
    match error.cause() {
        Cause::State(state) => return for_state(error.path().unwrap_or(Path::new("")), *state),
        Cause::WeakerDigest(digest) => {
            return format!(
                "have the request or the manifest made again with --digest sha512, or pass --digest {digest} to sign at that strength"
            );
        }
        Cause::ClaimsDiffer(other) => {
            let flags: String = other.file().statements().map(|other| claim_flags(&other)).collect();
            return format!("if those are right, pass {flags}; or give your own, or sign with --replace to drop the other signers");
        }
        Cause::IndicesLost(..) => "those indices are lost, and nothing else; split again, into a file",
        Cause::Image(error) => for_image(*error),
        Cause::Malformed { expected: Some(_), why } => for_format(*why),
        Cause::BadDraft(rule) => for_draft(rule),
        Cause::BadUpdate(rule) => for_update(rule),
        Cause::TrustExpired(_) => "get the project's newer trust files, and apply them with `petrel trust update`",
        Cause::Malformed { expected: None, .. } => "check that it is the right file, or restore it from a backup",
        Cause::DamagedRecord(_) => {
            "move the record aside; if the key file may be an old copy, advance it past all that it has signed or split off since; then adopt it"
        }
        Cause::Read(error) => match error.kind() {
            ErrorKind::NotFound => "check the path",
            ErrorKind::PermissionDenied => "check its owner and permissions",
            ErrorKind::IsADirectory => "name a file; `petrel manifest` signs and verifies directories",
            ErrorKind::FileTooLarge => "check that it is the right file",
            ErrorKind::OutOfMemory => "free some memory",
            _ => "check that nothing else is changing it, and try again",
        },
        Cause::Write(_) => "check that its directory exists, is writable and has room",
        Cause::Unlistable(_) => "move it out of the way, or try again",
        Cause::Differs(all) => for_differences(all),
        Cause::Scheme(SchemeError::InvalidSignature) => "do not trust the file; check that the key is the signer's, and any --context",
        Cause::Scheme(SchemeError::RandomSource) => "check the system's random device",
        Cause::Scheme(SchemeError::SigningFault) => "check this machine's memory",
        Cause::Scheme(_) => "check that it is a key of that scheme",
        Cause::UnknownScheme(_) => "try a newer Petrel; `petrel schemes` lists this one's",
        Cause::Insecure(_) => "choose another scheme, or pass --allow-insecure to study this one",
        Cause::Unsupported(..) => "see `petrel schemes`",
        Cause::PassphraseRequired | Cause::WrongPassphrase => {
            "type it at the prompt, or use --passphrase-file, PETREL_PASSPHRASE or PETREL_ASKPASS"
        }
        Cause::OutOfMemory { .. } => "free some memory, or raise this process's limit",
        Cause::ReservedPrefix | Cause::ReservedMessage => "leave out --raw",
        Cause::BadClaim(_) => "change --name, --comment or --purpose",
        Cause::Signer(_, fault) => for_signer(fault),
        Cause::BadLink(_) | Cause::LinkedOtherScheme(..) => "see `petrel key link --help`, and check --scheme",
        Cause::NoSecret => "manage it with the tools of its token or agent; `petrel key public` writes its public key",
        Cause::LongContext => "shorten --context",
        Cause::KeyAsPath => {
            "name the key's file, or pipe its text in and name it -, as in: printenv KEY | petrel sign -k - FILE"
        }
        Cause::StdinTwice => "it can stand for only one file",
        Cause::TooManyFiles => "merge fewer files",
        Cause::KeyNotAFile => "name the key's file",
        Cause::StateInsideDirectory => "keep it outside the directory that you sign",
        Cause::TrustFileBesideKeys => {
            "give -p the trust file alone; `petrel trust edit` adds keys to it"
        }
        Cause::TrustFileForRaw => "give -p a public key, or leave out --raw",
        Cause::NoOwnName => "to sign, give --name; to verify, give --expect-name or --any-name",
        Cause::BadPattern(_) => "change --exclude",
        Cause::NoModes => "leave out --modes; a manifest's first signer chooses it, on Unix",
        Cause::PatternHasDirectory => {
            "--exclude takes paths from inside DIR, so leave DIR out of it"
        }
        Cause::SecretKey => "move it away, or leave it out; a manifest takes --exclude",
        Cause::UncoveredLink => {
            "pass --links follow to sign the file that it leads to, or --links text to sign only the link"
        }
        Cause::NotASigner(_) => {
            "use a key that `petrel inspect` lists as active for that purpose; an update also takes those of the version before"
        }
        Cause::NoTrustFile => "give -p the project's trust file",
        Cause::NeedsCounter => "pass --counter, with a higher number than the last release had",
        Cause::Withdrawn { .. } => "give the release a higher counter",
        Cause::SignersDisagree(_) => {
            "have whoever holds the files sign them with --replace; or, with the files, give your own --name, --purpose and --counter"
        }
        Cause::OtherProject(_) => "check -p, or have the request made again",
        Cause::OtherVersion => "have everyone sign the same draft",
        Cause::NotListed(_) => {
            "do not trust the file; if you renamed it or it is a pipe, give --expect-name its path in the manifest"
        }
        Cause::ListedTwice(_) => "give --expect-name the path that you mean",
        Cause::NotAsListed => {
            "do not trust the file; fetch it again, with the manifest of the same release"
        }
        Cause::SetId => "remove the bit with chmod ug-s, and find out who set it",
        Cause::UnsignedCommit => "have its author sign it, as `git rebase --force-rebase` does after `petrel git setup -k`",
        Cause::ExpiredDraft => "give --expires a later time, or never",
        Cause::MisnumberedDraft(_) => "edit the newest version, and give the output the next number",
        Cause::PinnedIsPublished => {
            "name your own copy first, as in: petrel trust update app.trust app-*.trust"
        }
        Cause::NoCounter | Cause::CounterOvertaken { .. } => {
            "it may be an older release; fetch a current one"
        }
        Cause::LengthsOnly => {
            "have it signed under the same --digest as before, or start afresh: in a new file, or with sign --replace"
        }
        Cause::UnreadableStatements => {
            "join signatures with `petrel merge`, or try a newer Petrel; --replace drops them"
        }
        Cause::OtherRawSignature => "write this one to another file with -o, or pass --force",
        Cause::StillListed => {
            "to co-sign, give the first signer's --exclude and --links, with --append; for a new release, pass --replace"
        }
        Cause::NotesInBinary => "write the binary form to another file, with -o",
        Cause::ChangedSinceShown => "read it again before you sign it",
        Cause::InputIsOutput => "choose another output, or leave it out of the inputs",
        Cause::OutputTwice | Cause::DanglingLink => "remove the link, or choose another path",
        Cause::OutputIsStream | Cause::OutputIsDirectory => "name a file with -o",
        Cause::BinaryToTerminal => "name a file with -o, or redirect standard output",
        Cause::Exists => "choose another name, or pass --force to replace it for good",
        Cause::MayBeKey(_) => "choose another path with -o",
        Cause::OtherKind(_) => "choose another path with -o, or pass --force to replace it",
        Cause::LinkToOtherKind(_) | Cause::LinkToKey => {
            "remove the link, or name the file that you mean with -o"
        }
        Cause::OtherContent => "have the same file signed, or leave out --append to start anew",
        Cause::OtherList => {
            "keep requests and signatures outside the directory; to co-sign a manifest, make the request with -s; give merge the request's --exclude, --links and --no-modes"
        }
        Cause::AboutDirectory => "name its manifest with -o, or use `petrel manifest merge`",
        Cause::LowerCounter => "leave it out",
        Cause::Full => "put this signature in a file of its own, with -o",
        Cause::NewerStatement => "try a newer Petrel",
        Cause::TooLarge => "keep the signatures in separate files, or sign subdirectories apart",
        Cause::NotAnIdentifier => "change --name",
        Cause::NotRaw(_) => "leave out --raw",
        Cause::NotADirectory => "`petrel sign` and `petrel verify` take single files",
        Cause::NoKeys | Cause::TooManyKeys => "name the keys that you trust",
        Cause::NotARegularFile => "put a regular file in its place, or remove it",
        Cause::Rejected(..) | Cause::Callers(..) => "see `petrel --help`",
    }
    .to_owned()
}

fn for_differences(differences: &[Difference]) -> &'static str {
    let all = |test: fn(&Difference) -> bool| differences.iter().all(test);
    if all(|it| it.is_other_unicode_form) {
        "these names were respelled between NFC and NFD, as macOS and some archivers do; rename them back, or unpack it another way"
    } else if all(|it| it.change == Change::Unlisted) {
        "give --only a path as the manifest lists it, from DIR; do not trust a file that it does not list"
    } else if all(|it| it.change == Change::Uncovered) {
        "these links lead out of the directory, or to something that is not listed; pass --links text only if you trust whatever is there"
    } else if all(|it| it.aspect == Some(Aspect::Mode)) {
        "remove any set-id bit; if the download has lost or gained execute bits, pass --no-modes"
    } else if all(|it| it.aspect == Some(Aspect::Kind)) {
        "do not trust the directory; if it holds links in place of the signed files, as a cache does, pass --links follow"
    } else {
        "do not trust the directory; fetch it again"
    }
}

fn for_draft(rule: &TrustError) -> &'static str {
    match rule {
        TrustError::BadName(_) => {
            "change --name, or rename the key's file, whose stem is its owner"
        }
        TrustError::NoSuchKey(_) => {
            "give an owner or a whole fingerprint, as `petrel inspect` lists them"
        }
        TrustError::AlreadyRevoked(_) | TrustError::RevokedHalf { .. } => {
            "make a new key with `petrel keygen`, and add that"
        }
        TrustError::ThresholdOutOfReach { .. } => {
            "add a key, or lower --threshold; a key with --purposes needs trust among them"
        }
        TrustError::TwoActiveKeys(_) => {
            "retire or revoke the old key in the same edit, or rename the new key's file"
        }
        TrustError::SharedHalf(..) => "give each owner a key of their own, and list it once",
        TrustError::TooLarge => "list fewer keys; those of Wave and TACHYON take megabytes each",
        _ => "stay within the limit",
    }
}

fn for_update(rule: &TrustError) -> &'static str {
    match rule {
        TrustError::OtherProject(_) => "check the paths",
        TrustError::Older { .. } => {
            "your trust file is newer, and unchanged; its source may be out of date"
        }
        TrustError::Skipped { .. } => "get every version since yours, and name them all",
        TrustError::TooFewOldKeys { .. } | TrustError::TooFewNewKeys { .. } => {
            "do not pin it in place of yours; if you maintain the project, add signatures with `petrel trust sign`"
        }
        _ => {
            "do not trust it, and tell the project; your trust file is the newest version that passed"
        }
    }
}

fn for_format(error: Malformed) -> &'static str {
    match error {
        Malformed::Container(FormatError::WrongKind { expected, found }) => match (expected, found)
        {
            (FileKind::PublicKey, FileKind::SecretKey) => {
                "keep this file private, and use the .pub file; `petrel key public` writes it again"
            }
            (FileKind::PublicKey, FileKind::LinkedKey) => {
                "use the .pub file; `petrel key public` writes it again"
            }
            (FileKind::SecretKey, _) => "use the .key file",
            _ => "check the order of the arguments",
        },
        Malformed::Container(FormatError::UnknownVersion(_) | FormatError::UnknownKind)
        | Malformed::Unsupported(_) => "try a newer Petrel, or a fresh copy of the file",
        Malformed::Manifest => "use `petrel manifest`, `petrel cosign` or `petrel verify -s`",
        Malformed::TrustFile => "give it to `petrel verify -p`, `petrel trust` or `petrel inspect`",
        Malformed::NoCounter => {
            "write the counter of the newest release that you have verified into it"
        }
        Malformed::Binary => {
            "a bare or DER key needs `petrel key import`, a bare signature --raw, and an MCUboot image `petrel image verify`"
        }
        Malformed::Pem => "an ML-DSA, composite or XMSS key needs `petrel key import --format pem`",
        Malformed::Foreign(_) | Malformed::SeveralBlocks => {
            "check the path, or get the Petrel file from its source"
        }
        _ => "get a fresh copy from its source or a backup",
    }
}

fn for_signer(fault: &SignerFault) -> &'static str {
    match fault {
        SignerFault::Missing => "install that signer, and add its folder to PATH",
        SignerFault::Silent(_) => {
            "check the token or service; PETREL_SIGNER_TIMEOUT gives it more seconds"
        }
        SignerFault::OtherKey => {
            "check that it is the right token; link a new key under a new name"
        }
        SignerFault::Protocol(_) | SignerFault::WrongSignature => {
            "check its key, and tell the signer's maker"
        }
        _ => {
            "check the PIN, and the token, agent or service; `petrel inspect` shows where a linked key leads"
        }
    }
}

fn for_image(error: ImageError) -> &'static str {
    match error {
        ImageError::Foreign(_) => "give the little-endian .bin file that `imgtool sign` writes",
        ImageError::Encrypted | ImageError::Compressed => {
            "run imgtool without --encrypt and --compression"
        }
        ImageError::NotBootable => "run imgtool without --non-bootable",
        ImageError::UnsignedTlv(_) => {
            "get a fresh copy; add a TLV of your own with imgtool's --custom-tlv"
        }
        ImageError::Digest => "leave out --digest",
        ImageError::LongSignature { .. } => {
            "shorten --name and --comment; if every loader has a larger PETREL_MCUBOOT_SIGNATURE_BYTES, pass that as --signature-bytes"
        }
        ImageError::ClassicSignature => {
            "pass --tlv-only, and then run the same imgtool line again with --custom-tlv-file 0x50a0 OUT"
        }
        ImageError::NoRoom => {
            "use a larger slot; if the trailer is smaller than that of a swap, pass --tlv-only and run imgtool again with --custom-tlv-file 0x50a0 OUT"
        }
        ImageError::NoCounter => "give imgtool --security-counter",
        ImageError::NoRoomInFill => "sign the image before it is filled",
        ImageError::OtherSigner => "pass --replace if devices with the other key need not boot it",
        ImageError::BytesFollow => {
            "do not trust the file; verify each image that it holds by itself"
        }
        ImageError::ProtectedAreaFull => "choose a scheme with shorter signatures, or drop TLVs",
        ImageError::HexOutput => {
            "name a .bin file; for HEX, pass --tlv-only and run imgtool again with --custom-tlv-file 0x50a0 OUT"
        }
        ImageError::Unsigned | ImageError::Inconsistent(_) => {
            "do not trust the image; get one from `petrel image sign`"
        }
        _ => "get a fresh copy, or make it again with imgtool",
    }
}

fn for_state(path: &Path, error: StateError) -> String {
    let key = shell_word(path.as_os_str().as_encoded_bytes());
    match error {
        StateError::Exhausted => "make a new key, and publish its public half".to_owned(),
        StateError::TooMany { .. } => "give a smaller number".to_owned(),
            StateError::NoRecord => format!(
                "if this file is the latest and no other copy signs, run `petrel key adopt {key}`; if it may be older, first skip all that it may have used or split off, with `petrel key advance {key} N`; never adopt in a script that runs on fresh machines"
            ),
        StateError::CopiedRecord => format!(
            "if the key has only moved here, and no other copy signs, run `petrel key adopt {key}`; if it is from a backup, first skip all that it may have used since, with `petrel key advance {key} N`"
        ),
        StateError::NotDurable => "keep both on a local file system".to_owned(),
            StateError::Released => format!(
            "to bring it back, release it where it signed last, move that file here, and run `petrel key adopt {key}`; any older copy would repeat an index"
        ),
        StateError::BehindRelease { .. } => format!(
            "use the file from where it signed last; only if that is lost, skip all that it has used here and may have used there, with `petrel key advance {key} N`"
        ),
        StateError::BehindRecord { by } => format!(
                "use the latest file; or skip the spent indices with `petrel key advance {key} {by}`, and more if it has signed elsewhere"
            ),
            StateError::NoPlaceForRecords => "set XDG_STATE_HOME to the absolute path of a lasting directory".to_owned(),
            StateError::HardLinked => "remove its other names; a symbolic link is safe".to_owned(),
            _ => "try again; if that fails, restore the key and skip all that it may have used, with `petrel key advance`".to_owned(),
    }
}

/// What follows the text of a notice.
pub(crate) fn for_notice(notice: Notice<'_>) -> String {
    match notice {
        Notice::KeyExposed(_) => "; run chmod 600 on it",
        Notice::FewSignaturesLeft(..) => "; publish a new key before it runs out",
        Notice::ImageHasNoCounter(_) => "; give imgtool --security-counter",
        Notice::NeedsNewLoader(_) => "; for an older one, sign without -p",
        Notice::CounterNotRaised(..) => {
            "; if that one was published, sign again with a higher --counter"
        }
        Notice::NoSpareKey(_) => "; list more keys that may sign for trust than the threshold",
        Notice::TrustExpiresSoon(..) => {
            "; the project should publish a next version, for `petrel trust update`"
        }
        Notice::NotDeviceBytes(..) => "; sign the output of objcopy -O binary",
        Notice::ClaimsDiffer(_, other) => {
            return format!(". Another statement, unverified, has: {}", claim_flags(&other));
        }
        _ => "",
    }
    .to_owned()
}

/// The flags that would sign the name, the purpose and the counter of `statement`.
fn claim_flags(statement: &Statement<'_>) -> String {
    let [name, purpose] = [statement.name(), statement.purpose().as_bytes()].map(shell_word);
    format!("--name {name} --purpose {purpose} --counter {}", statement.counter())
}

/// Quotes `text` as one shell word. It is untrusted, and the user may paste it into a shell.
pub(crate) fn shell_word(text: &[u8]) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-+/".contains(byte);
    match escaped(text).to_string() {
        word if !text.is_empty() && text.iter().all(is_plain) => word,
        word => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
