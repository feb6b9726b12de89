//! No secret is published, and no index signs twice.

use std::fs;

use super::with_two_keys;
use crate::sandbox::{Run, Sandbox};
use crate::stateful::{SIGN, index, with_xmss};

#[test]
fn a_secret_key_is_known_by_its_content_and_never_signed() {
    let sandbox = with_two_keys();
    sandbox.run("keygen -o m --scheme ml-dsa-44 --no-passphrase").exits(0);
    sandbox.run("key export --secret --format pem m.key -o m.pem").exits(0);
    let key = sandbox.text("b.key");
    let utf_16 = format!("\u{feff}{key}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let quoted = format!("KEY=\"{}\"\n", key.replace('\n', "\\n")).into_bytes();
    sandbox.write("dist/public", sandbox.read("b.pub"));
    let large = [key.as_bytes(), &[b'\n'; 1 << 17]].concat();
    for secret in [key.into_bytes(), large, utf_16, quoted, sandbox.read("m.pem")] {
        sandbox.write("dist/notes.txt", secret);
        for line in [
            "manifest sign dist -k a.key -o list",
            "manifest request dist -o list",
            "sign -k a.key dist/notes.txt",
            "sign -k a.key dist/notes.txt --raw",
            "request dist/notes.txt",
        ] {
            sandbox.run(line).exits(2).says("notes.txt").says("secret key");
        }
    }
    sandbox.run("manifest sign dist -k a.key -o list --exclude notes.txt").exits(0);
}

#[test]
fn every_form_of_pkcs8_that_is_imported_is_known_as_a_secret() {
    use base64ct::{Base64, Encoding};

    let sandbox = Sandbox::new();
    for scheme in ["ml-dsa-44", "mldsa44-ed25519-sha512", "mldsa65-ed25519-sha512"] {
        sandbox.run(&format!("keygen -o m --scheme {scheme} --no-passphrase --force")).exits(0);
        let export = |rest: &str| sandbox.run(&format!("key export {rest} -o -")).exits(0).0.stdout;
        let pem = String::from_utf8(export("--secret --format pem m.key")).unwrap();
        let digits = String::from_iter(pem.lines().filter(|line| !line.starts_with('-')));
        let short = Base64::decode_vec(&digits).unwrap();
        // RFC 5958's second version has the public key after the secret one.
        let long = |tag: u8, body: Vec<u8>| {
            [&[tag, 0x82][..], &(body.len() as u16).to_be_bytes(), &body].concat()
        };
        let public = long(0x81, [&[0], &export("--format raw m.pub")[..]].concat());
        for der in [long(0x30, [&[2, 1, 1], &short[5..], &public].concat()), short] {
            let digits = Base64::encode_string(&der);
            let pem = format!("-----BEGIN PRIVATE KEY-----\n{digits}\n-----END PRIVATE KEY-----\n");
            for form in [der, pem.into_bytes()] {
                sandbox.write("notes", form);
                let import = "key import --format pem --secret notes --no-passphrase --force -o c";
                sandbox.run(&format!("{import} --scheme {scheme}")).exits(0);
                sandbox.run("sign -k a.key notes").exits(2).says("secret key");
            }
            sandbox.command("sign file -k").arg(&digits).ran().omits(&digits[..60]);
        }
        sandbox.write("public", export("--format pem m.pub"));
        sandbox.run("sign -k a.key public --replace").exits(0);
    }
}

#[test]
fn a_pattern_that_repeats_the_directorys_path_and_matches_nothing_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("dist/private.txt", "");
    let sign = "manifest sign dist -k a.key -o list --exclude dist/private.txt";
    sandbox.run(sign).exits(2).says("from inside DIR");
    sandbox.write("dist/dist/private.txt", "");
    sandbox.run(sign).exits(0);
}

#[test]
fn a_copy_of_a_key_together_with_its_record_does_not_sign() {
    let sandbox = with_xmss();
    let at = |home: &str, line: &str| {
        sandbox.command(line).env("XDG_STATE_HOME", sandbox.path(home)).ran()
    };
    at("home", "key adopt x.key").exits(0);
    sandbox.write("y.key", sandbox.read("x.key"));
    for record in fs::read_dir(sandbox.path("home/petrel")).unwrap().map(Result::unwrap) {
        let name = format!("copy/petrel/{}", record.file_name().display());
        sandbox.write(&name, fs::read(record.path()).unwrap());
    }
    let sign_copy = &SIGN.replace("x.key", "y.key");
    assert!(at("copy", sign_copy).exits(4).says("copied or restored").0.stdout.is_empty());

    // A folder that is renamed on its disk is still the same one.
    fs::rename(sandbox.path("home"), sandbox.path("renamed")).unwrap();
    assert_eq!(index(&at("renamed", SIGN)), Some(0));
    at("copy", "key advance y.key 100").exits(0);
    at("copy", "key adopt y.key").exits(0);
    assert_eq!(index(&at("copy", sign_copy)), Some(100));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs strace"]
fn strace_keeps_a_folder_from_syncing_and_a_stateful_key_does_not_sign() {
    // The second sync is that of the key's folder, and the fourth that of the record's.
    for sync in [2, 4] {
        let options = ["-e", &format!("inject=fsync:error=EINVAL:when={sync}")];
        let ran = crate::crashes::traced(&with_xmss(), &options, SIGN);
        assert!(ran.exits(4).says("cannot be synced").0.stdout.is_empty());
    }
}

#[test]
fn a_strong_key_signs_a_weaker_digest_only_if_that_is_named() {
    let sandbox = Sandbox::new();
    sandbox.run("keygen -o strong --scheme ml-dsa-65 --no-passphrase").exits(0);
    sandbox.run("request file").exits(0);
    sandbox.write("dist/app", "1");
    sandbox.run("manifest sign dist -k a.key -o list").exits(0);
    for line in [
        "sign -k strong.key --request --yes file.pqreq",
        "manifest sign dist -k strong.key -o list --append",
        "manifest sign dist -k strong.key -o list",
    ] {
        sandbox.run(line).exits(2).says("--digest sha512").says("--digest blake3");
        sandbox.run(&format!("{line} --digest sha256")).exits(2);
        sandbox.run(&format!("{line} --digest blake3")).exits(0);
    }
}

#[test]
fn a_backup_that_is_unpacked_over_a_key_and_its_record_does_not_sign() {
    let sandbox = with_xmss();
    let run = |line: &str| sandbox.command(line).env("XDG_STATE_HOME", sandbox.path("home")).ran();
    run("key adopt x.key").exits(0);
    let records = fs::read_dir(sandbox.path("home/petrel")).unwrap().map(|it| it.unwrap().path());
    let paths = records.chain([sandbox.path("x.key")]);
    let backup: Vec<_> = paths.map(|path| (fs::read(&path).unwrap(), path)).collect();
    assert_eq!(index(&run(SIGN)), Some(0));
    backup.iter().for_each(|(bytes, path)| fs::write(path, bytes).unwrap());
    assert!(run(SIGN).exits(4).says("copied or restored").0.stdout.is_empty());
}

#[test]
fn a_passphrase_file_is_never_signed() {
    let sandbox = Sandbox::new();
    sandbox.write("dist/words", "sesame");
    let flags = "-k a.key --passphrase-file dist/words";
    for line in ["manifest sign dist -o list", "sign file ./dist/words"] {
        sandbox.run(&format!("{line} {flags}")).exits(2).says("words").says("passphrase");
    }
    sandbox.write("dist/private/words", "sesame");
    for (file, pattern, code) in
        [("words", "words", 0), ("words", "words/", 2), ("private/words", "private/", 0)]
    {
        let flags = format!("-k a.key --passphrase-file dist/{file} --exclude {pattern}");
        sandbox.run(&format!("manifest sign dist -o list {flags}")).exits(code);
    }
}

#[test]
fn a_key_in_pkcs8_is_known_with_a_short_or_a_long_length() {
    use base64ct::{Base64, Encoding};

    let sandbox = Sandbox::new();
    sandbox.run("keygen -o m --scheme ml-dsa-44 --no-passphrase").exits(0);
    sandbox.run("key export --secret --format pem m.key -o m.pem").exits(0);
    let short = sandbox.binary("m.pem");
    let long = [&[0x30, 0x82, 0x0a, 0x3e], &short[2..]].concat();
    let pem = format!("-----BEGIN PRIVATE KEY-----\n{}\n", Base64::encode_string(&long));
    for secret in [short, long, pem.into_bytes()] {
        sandbox.write("notes", secret);
        sandbox.run("sign -k a.key notes").exits(2).says("secret key");
    }
}

#[test]
fn many_files_share_reservations_and_spend_one_index_each() {
    let sandbox = with_xmss();
    let names: Vec<_> = (0..11).map(|number| format!("part-{number}")).collect();
    names.iter().for_each(|name| sandbox.write(name, name));
    sandbox.run(&format!("sign -k x.key --raw {}", names.join(" "))).exits(0);
    let mut indices: Vec<_> =
        names.iter().map(|it| sandbox.read(&format!("{it}.sig"))[3]).collect();
    indices.sort_unstable();
    assert_eq!(indices, Vec::from_iter(0..11));
    assert_eq!(index(&sandbox.run(SIGN)), Some(11));
}
