//! Petrel's own formats.

use petrel_sig::frontend::{FileKind, Subject, armour};
use petrel_sig::manifest::SignedManifest;
use petrel_sig::{
    Content, Digest, Insecure, LockedKey, Policy, PublicKeyFile, Request, Scheme, SignatureFile,
    Signatures, SigningKey, Unattended, UnlockedKey, VerifyingKey,
};
use petrel_testkit::same_on_each_backend;
use sha2::{Digest as _, Sha256};

use crate::{Case, frozen, lines_and_blocks, project, seed, when_signed};

/// The kind, the version and the body of a frozen file.
pub(crate) fn unframed(file: &[u8]) -> Vec<u8> {
    let binary = armour::decode(file).unwrap();
    [&binary[7..9], &binary[13..binary.len() - 8]].concat()
}

/// Gives those a right length and checksum, as a forger would.
pub(crate) fn framed(input: &[u8]) -> Vec<u8> {
    let (tag, body) = input.split_at(input.len().min(2));
    let file = [b"\x89Petrel", tag, &(body.len() as u32).to_le_bytes(), body].concat();
    [&file[..], &Sha256::digest(&file)[..8]].concat()
}

pub(crate) fn frozen_key(name: &str) -> UnlockedKey {
    let file = LockedKey::parse(&frozen(name)).unwrap();
    file.unlock(Insecure::Allow, &Unattended(Some(b"frozen"))).unwrap()
}

fn trusted(scheme: &str) -> VerifyingKey {
    let file = PublicKeyFile::parse(&frozen(&format!("{scheme}.pub"))).unwrap();
    VerifyingKey::new(&file, Insecure::Allow).unwrap()
}

pub(crate) fn armour() -> Vec<Case> {
    let scheme: Scheme = "ml-dsa-44".parse().unwrap();
    let key = SigningKey::from_seed(scheme, &[1; 32], Insecure::Refuse).unwrap();
    let texts = ["xmss-sha2-10-256.pub", "xmss-sha2-10-256.key", "message.pqreq"].map(frozen);
    vec![
        Case::new(texts.into_iter().chain([frozen("cosigned.bin")]), |input| {
            let Ok(binary) = armour::decode(input) else { return false };
            let Ok(text) = armour::encode(&binary) else { return false };
            assert_eq!(armour::decode(text.as_bytes()).as_ref(), Ok(&binary));
            FileKind::of(&binary).is_ok()
        }),
        Case::new([key.public_key().to_pem().unwrap().into()], move |input| {
            let Ok(key) = PublicKeyFile::from_pem(scheme, input) else { return false };
            assert_eq!(
                PublicKeyFile::from_pem(scheme, key.to_pem().unwrap().as_bytes()).unwrap(),
                key
            );
            true
        }),
        Case::new([key.to_pem().unwrap().as_bytes().to_vec()], move |input| {
            SigningKey::from_pem(scheme, input, Insecure::Refuse).is_ok()
        }),
    ]
}

pub(crate) fn keys() -> Vec<Case> {
    let schemes = ["solmae-512+ed25519", "ml-dsa-44", "xmss-sha2-10-256", "k2sn-h10"];
    let public = schemes.map(|scheme| unframed(&frozen(&format!("{scheme}.pub"))));
    let clear = ["solmae-512+ed25519", "tachyon-l1", "wavelet-64"].map(|scheme| {
        let key = frozen_key(&format!("{scheme}.key")).signing_key().unwrap();
        unframed(key.to_file(None).unwrap().to_text().as_bytes())
    });
    let stored =
        ["ml-dsa-44.key", "k2sn-h10.key", "wave-64.vk"].map(|name| unframed(&frozen(name)));
    vec![
        Case::new(public, |input| {
            let bytes = framed(input);
            let Ok(file) = PublicKeyFile::parse(&bytes) else { return false };
            assert_eq!(file.to_binary(), bytes);
            same_on_each_backend(|_| VerifyingKey::new(&file, Insecure::Allow).is_ok())
        }),
        Case::new(clear.into_iter().chain(stored), |input| {
            let bytes = framed(input);
            let Ok(file) = LockedKey::parse(&bytes) else { return false };
            assert_eq!(*armour::decode(file.to_text().as_bytes()).unwrap(), bytes);
            // Loading a Wave key derives its public matrix, which takes seconds under a sanitiser. The
            // target `wave` covers the parser of its secret keys.
            let is_quick = !file.scheme().name().starts_with("wave");
            same_on_each_backend(|_| {
                let key = file.clone().unlock(Insecure::Allow, &Unattended(None)).ok()?;
                let raw = is_quick.then(|| key.signing_key().map(|key| key.to_raw()).ok());
                Some((raw, key.precomputed().is_ok()))
            });
            true
        }),
    ]
}

pub(crate) fn statements() -> Vec<Case> {
    let keys = ["solmae-512", "solmae-1024", "solmae-512+ed25519"].map(trusted);
    let seeds = ["solmae-512.pqsig", "solmae-512+ed25519.pqsig", "cosigned.bin"];
    let seeds = seeds.map(|name| unframed(&frozen(name)));
    let (genuine, content) =
        (seeds.clone().map(|seed| framed(&seed)), Content::of(&frozen("message"), Digest::ALL));
    vec![
        Case::new(seeds, move |input| {
            let bytes = framed(input);
            let Ok(file) = SignatureFile::parse(&bytes) else { return false };
            if file.newer_statements() == 0 {
                let again = Signatures::new(file.statements()).unwrap();
                assert_eq!(again.binary(true).to_bytes(), bytes);
            }
            let passes = |purpose| {
                let pending = Policy::new().any_name().purpose(purpose).check(file, &keys);
                let Ok(verified) = pending.and_then(|pending| pending.finish(&content)) else {
                    return false;
                };
                for counted in verified.statements() {
                    let mut signed = genuine
                        .iter()
                        .flat_map(|file| SignatureFile::parse(file).unwrap().statements());
                    assert!(signed.any(|statement| statement == counted), "a forgery");
                }
                true
            };
            same_on_each_backend(|_| passes("file") | passes("firmware"))
        }),
        Case::new([frozen("message.pqreq"), seed("app.pqreq")].map(|it| unframed(&it)), |input| {
            let bytes = framed(input);
            let Ok(request) = Request::parse(&bytes) else { return false };
            let again =
                Request::new(&request.content(), request.digest_algorithm(), &request.claims());
            assert_eq!(*armour::decode(again.unwrap().to_text().as_bytes()).unwrap(), bytes);
            true
        }),
        statements_of_a_project(),
    ]
}

/// The seed holds both signers' statements for the project, for another one, and for none.
fn statements_of_a_project() -> Case {
    let files = ["other.pqsig", "none.pqsig", "app.pqsig"];
    let files = files.map(|name| Signatures::parse(&seed(name)).unwrap());
    let all = Signatures::new(files.iter().flat_map(|it| it.file().statements())).unwrap();
    let [.., genuine] = files;
    let (trust, policy) = (project(), when_signed(&genuine).name(b"app"));
    Case::new([unframed(&all.to_bytes())], move |input| {
        let bytes = framed(input);
        let Ok(signatures) = Signatures::parse(&bytes) else { return false };
        for statement in signatures.file().statements() {
            statement.claims().check().unwrap();
        }
        let Ok(accepted) = trust.verify_bytes(b"data", signatures, policy) else { return false };
        for signed in genuine.file().statements() {
            assert!(accepted.verified().statements().any(|it| it == signed), "a forgery");
        }
        assert!(accepted.verified().statements().all(|it| it.project() == "app"));
        true
    })
}

/// The text above a manifest's signature, whether or not it is a well-formed list.
fn list_content(manifest: &SignedManifest) -> Content {
    let (text, armour) = (manifest.to_text(), manifest.signatures().to_bytes());
    Content::of(text.strip_suffix(&armour[..]).unwrap(), Digest::ALL)
}

pub(crate) fn manifests() -> Vec<Case> {
    let (text, keys) = (frozen("directory.manifest"), [trusted("solmae-512")]);
    let genuine = SignedManifest::parse(&text).unwrap().unverified_list().unwrap();
    let (list, signature) = lines_and_blocks(&text);
    let (list, signature) = (list.to_vec(), signature.to_vec());
    let with_modes = lines_and_blocks(&frozen("../manifest-2/directory.manifest")).0.to_vec();
    vec![
        Case::new([text], move |input| {
            let Ok(manifest) = SignedManifest::parse(input) else { return false };
            let policy = Policy::new().subject(Subject::Directory).any_name();
            let pending = policy.check(manifest.signatures().file(), &keys);
            if pending.and_then(|pending| pending.finish(&list_content(&manifest))).is_err() {
                return false;
            }
            assert_eq!(manifest.unverified_list().unwrap(), genuine, "a forgery");
            true
        }),
        Case::new([list, with_modes], move |input| {
            let Ok(manifest) = SignedManifest::parse(&[input, &signature].concat()) else {
                return false;
            };
            let content = list_content(&manifest);
            assert_eq!(list_content(&SignedManifest::parse(&manifest.to_text()).unwrap()), content);
            manifest.unverified_list().inspect(|list| assert_eq!(list.content(), content)).is_ok()
        }),
    ]
}
