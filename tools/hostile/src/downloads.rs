//! One download against a manifest.

use petrel_sig::frontend::{SignatureOrManifest, Subject};
use petrel_sig::manifest::SignedManifest;
use petrel_sig::{Claims, Content, Digest, ErrorKind, Insecure, Policy, TrustStore, VerifyingKey};

use crate::files::frozen_key;
use crate::{Case, lines_and_blocks, project, seed, when_signed};

const CONTENT: &[u8] = b"data";

pub(crate) fn cases() -> Vec<Case> {
    vec![forged(), signed()]
}

/// Whatever lies beside the download `app`, only its true content passes.
fn forged() -> Case {
    let seeds = ["app.manifest", "app.pqsig"].map(seed);
    let genuine = seeds.clone().map(|it| SignatureOrManifest::parse(it).unwrap());
    let (trust, policy) = (project(), when_signed(genuine[0].signatures()));
    Case::new(seeds, move |input| {
        let Ok(beside) = SignatureOrManifest::parse(input.to_vec()) else { return false };
        let Ok(check) = beside.check(&trust, b"app", policy) else { return false };
        let [changed, true_content] = [b"date", CONTENT].map(|content| {
            let mut check = check.clone();
            check.update(content);
            check.finish()
        });
        assert!(changed.is_err(), "other content passes");
        let Ok(accepted) = true_content else { return false };
        for counted in accepted.verified().statements() {
            let mut signed = genuine.iter().flat_map(|it| it.signatures().file().statements());
            assert!(signed.any(|statement| statement == counted), "a forgery");
        }
        true
    })
}

/// A trusted key signs any list, which follows a line with the name to look for. The index must find
/// just what a plain search finds.
fn signed() -> Case {
    let key = frozen_key("solmae-512.key").signing_key().unwrap();
    let trust = TrustStore::from_iter(VerifyingKey::new(key.public_key(), Insecure::Refuse));
    let manifest = seed("app.manifest");
    let list = lines_and_blocks(&manifest).0;
    let seeds = ["app", "notes", "a\\b ", "b/same"].map(|it| [it.as_bytes(), b"\n", list].concat());
    Case::new(seeds, move |input| {
        let Some(end) = input.iter().position(|&byte| byte == b'\n') else { return false };
        let (wanted, list) = (&input[..end], &input[end + 1..]);
        let claims = Claims::new().subject(Subject::Directory);
        let signatures = key.sign(&Content::of(list, &[Digest::Blake3]), &claims).unwrap();
        let Ok(manifest) = SignedManifest::parse(&[list, &signatures.to_bytes()].concat()) else {
            return false;
        };
        let Ok(any) = trust.check_download(&manifest, "", Policy::new().any_name()) else {
            return false;
        };
        let files = files_in(str::from_utf8(list).unwrap());
        let longest = files.iter().map(|file| file.length).max();
        assert_eq!(any.longest_signed_length(), longest.unwrap_or(0));

        let passes = |policy, is_wanted: &dyn Fn(&[u8]) -> bool| {
            let found: Vec<_> = files.iter().filter(|file| is_wanted(&file.path)).collect();
            let check = trust.check_download(&manifest, wanted, policy);
            let [file] = found[..] else {
                assert_eq!(check.unwrap_err().kind(), ErrorKind::WrongName);
                return false;
            };
            let mut check = check.unwrap();
            assert_eq!(check.longest_signed_length(), file.length);
            check.update(CONTENT);
            assert_eq!(check.finish().is_ok(), file.has_content);
            file.has_content
        };
        passes(Policy::new(), &|path| path.rsplit(|&byte| byte == b'/').next() == Some(wanted))
            | passes(Policy::new().name(wanted), &|path| path == wanted)
    })
}

struct File {
    path: Vec<u8>,
    length: u64,
    has_content: bool,
}

/// The files of a well-formed list.
fn files_in(list: &str) -> Vec<File> {
    let mut lines = list.lines();
    let heading = lines.next().unwrap();
    let algorithm = *Digest::ALL.iter().find(|it| heading.ends_with(it.name())).unwrap();
    let content = Content::of(CONTENT, &[algorithm]);
    let digits: String =
        content.digest(algorithm).unwrap().iter().map(|byte| format!("{byte:02x}")).collect();
    let file = |line: &str| {
        let ["file" | "exec", digest, length, path] = line.splitn(4, ' ').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let length = length.parse().unwrap();
        let has_content = digest == digits && length == CONTENT.len() as u64;
        Some(File { path: unescaped(path), length, has_content })
    };
    lines.filter_map(file).collect()
}

fn unescaped(path: &str) -> Vec<u8> {
    let mut pieces = path.split("\\x");
    let mut bytes = Vec::from(pieces.next().unwrap());
    for piece in pieces {
        bytes.push(u8::from_str_radix(&piece[..2], 16).unwrap());
        bytes.extend(piece[2..].bytes());
    }
    bytes
}
