//! `mldsa44-ed25519-sha512` against OpenSSH, whose signature files wrap the same composite.

use base64ct::{Base64, Encoding};
use sha2::{Digest, Sha512};

use crate::sandbox::{Run, Sandbox};

const SCHEME: &str = "mldsa44-ed25519-sha512";

/// SSH's strings, each a length of four bytes and then the bytes (RFC 4251, section 5).
fn strings(fields: &[&[u8]]) -> Vec<u8> {
    fields.iter().flat_map(|it| [&(it.len() as u32).to_be_bytes(), *it].concat()).collect()
}

fn fields(mut strings: &[u8]) -> Vec<&[u8]> {
    let mut fields = Vec::new();
    while let Some((length, rest)) = strings.split_first_chunk() {
        let field;
        (field, strings) = rest.split_at(u32::from_be_bytes(*length) as usize);
        fields.push(field);
    }
    fields
}

#[test]
#[ignore = "needs OpenSSH 10.4 or later"]
fn openssh_agrees_both_ways_on_the_composite() {
    const START: &[u8] = b"SSHSIG\0\0\0\x01";
    let program = std::env::var("SSH_KEYGEN").unwrap_or("ssh-keygen".into());
    let sandbox = Sandbox::new();
    let ssh_keygen = |line: &str| {
        let mut command = sandbox.program(&program);
        command.env_remove("SSH_AUTH_SOCK").args(line.split(' '));
        command
    };
    // This is what OpenSSH's key signs about a file, by its PROTOCOL.sshsig.
    let digest = Sha512::digest(sandbox.read("file"));
    sandbox
        .write("signed", [b"SSHSIG", &strings(&[b"file", b"", b"sha512", &digest])[..]].concat());

    ssh_keygen("-q -t mldsa44-ed25519 -f theirs -N").arg("").ran().exits(0);
    ssh_keygen("-Y sign -f theirs -n file file").ran().exits(0);
    let armoured = sandbox.text("file.sig");
    let digits = String::from_iter(armoured.lines().filter(|line| !line.starts_with('-')));
    let binary = Base64::decode_vec(&digits).unwrap();
    let parts = fields(binary.strip_prefix(START).unwrap());
    let (key, signature) = (fields(parts[0]), fields(parts[4]));
    sandbox.write("raw", key[1]);
    sandbox.write("theirs.sig", signature[1]);
    sandbox.run(&format!("key import --scheme {SCHEME} --format raw raw -o t.pub")).exits(0);
    sandbox.run("verify -p t.pub --raw signed -s theirs.sig").exits(0);
    sandbox.run("verify -p t.pub --raw file -s theirs.sig").exits(1);

    let algorithm = key[0];
    sandbox.run(&format!("keygen --scheme {SCHEME} -o ours --no-passphrase")).exits(0);
    sandbox.run("sign -k ours.key --raw signed").exits(0);
    let raw = sandbox.run("key export --format raw ours.pub -o -").exits(0).0.stdout;
    let key = strings(&[algorithm, &raw]);
    let name = str::from_utf8(algorithm).unwrap();
    sandbox.write("allowed", format!("ours {name} {}\n", Base64::encode_string(&key)));
    let good = sandbox.read("signed.sig");
    // The first two have a bit changed in one half each.
    for changed in [Some(10), Some(good.len() - 10), None] {
        let mut signature = good.clone();
        changed.into_iter().for_each(|position| signature[position] ^= 1);
        let body = strings(&[&key, b"file", b"", b"sha512", &strings(&[algorithm, &signature])]);
        let digits = Base64::encode_string(&[START, &body].concat());
        let text =
            format!("-----BEGIN SSH SIGNATURE-----\n{digits}\n-----END SSH SIGNATURE-----\n");
        sandbox.write("ours.sig", text);
        let ran = ssh_keygen("-Y verify -f allowed -I ours -n file -s ours.sig")
            .stdin(std::fs::File::open(sandbox.path("file")).unwrap())
            .ran();
        match changed {
            Some(_) => ran.exits(255).says("incorrect signature"),
            None => ran.exits(0).says("Good"),
        };
    }
}
