//! Cross-verification with the `botan` command, which must be on the PATH.
#![cfg(feature = "std")]

use std::fs;
use std::process::Command;

use base64ct::{Base64, Encoding};
use petrel_testkit::on_each_backend;
use petrel_xmss::{
    Error, ParameterSet, SigningKey, SigningSet, VerifyingKey, XmssSha2_10_256, XmssSha2_10_512,
    XmssSha2_16_256, XmssSha2_20_256,
};
use tempfile::TempDir;

/// A key of Botan's, in a folder of its own.
struct Botan {
    folder: TempDir,
    /// The SubjectPublicKeyInfo, which ends in the RFC's bytes.
    key_info: Vec<u8>,
}

impl Botan {
    fn generate<P: ParameterSet>() -> Self {
        let mut botan = Self { folder: TempDir::new().unwrap(), key_info: Vec::new() };
        let name = P::NAME.to_uppercase().replace('-', "_").replacen('_', "-", 1);
        botan.write("secret", botan.run(&["keygen", "--algo=XMSS", &format!("--params={name}")]));
        let pem = botan.run(&["pkcs8", "--pub-out", "secret"]);
        let body: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
        botan.key_info = Base64::decode_vec(&body).unwrap();
        botan
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.folder.path().join(name), bytes).unwrap();
    }

    fn run(&self, arguments: &[&str]) -> String {
        let output = Command::new("botan").args(arguments).current_dir(&self.folder).output();
        let output = output.expect("botan is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The DER before a public key of `P`, and Botan's own key.
    fn split_key_info<P: ParameterSet>(&self) -> (&[u8], &[u8]) {
        self.key_info.split_at(self.key_info.len() - P::PUBLIC_KEY_BYTES)
    }

    fn sign(&self, message: &[u8]) -> Vec<u8> {
        self.write("message", message);
        Base64::decode_vec(self.run(&["sign", "secret", "message"]).trim()).unwrap()
    }

    /// `key` must be as long as Botan's own.
    fn accepts<P: ParameterSet>(&self, key: &VerifyingKey<P>, message: &[u8], sig: &[u8]) -> bool {
        self.write("public", [self.split_key_info::<P>().0, key.as_bytes()].concat());
        self.write("message", message);
        self.write("signature", Base64::encode_string(sig));
        // The exit status is 0 for either verdict.
        match self.run(&["verify", "public", "message", "signature"]).trim() {
            "Signature is valid" => true,
            "Signature is invalid" => false,
            other => panic!("no verdict: {other}"),
        }
    }

    fn verify_ours<P: SigningSet>(&self) {
        let mut key = SigningKey::<P>::from_seed(&[3; 32]);
        let public = key.verifying_key();
        let half = P::CAPACITY / 2;
        for (index, length) in [(0, 0), (1, 1), (half - 1, 55), (half, 128), (2 * half - 1, 5000)] {
            key.advance_to(index).unwrap();
            let message = vec![index as u8; length];
            let signature = key.sign(&message).unwrap();
            assert!(self.accepts(&public, &message, signature.as_ref()), "{} {index}", P::NAME);
            assert!(!self.accepts(&public, b"another message", signature.as_ref()));
        }
    }

    fn sign_for_us<P: ParameterSet>(&self, messages: &[&[u8]]) {
        let public = VerifyingKey::<P>::from_bytes(self.split_key_info::<P>().1).unwrap();
        for message in messages {
            let signature = self.sign(message);
            on_each_backend(|_| {
                assert_eq!(public.verify(message, &signature), Ok(()), "{}", P::NAME);
                assert_eq!(public.verify(b"another", &signature), Err(Error::InvalidSignature));
            });
        }
    }
}

fn cross_verify<P: SigningSet>() {
    let botan = Botan::generate::<P>();
    on_each_backend(|_| botan.verify_ours::<P>());
    botan.sign_for_us::<P>(&[b"firmware", &[0xa5; 1000]]);
}

#[test]
#[ignore = "needs the botan command"]
fn botan_agrees_both_ways_on_sha2_10_256() {
    cross_verify::<XmssSha2_10_256>();
}

#[test]
#[ignore = "needs the botan command"]
fn botan_agrees_both_ways_on_sha2_10_512() {
    cross_verify::<XmssSha2_10_512>();
}

#[test]
#[ignore = "needs the botan command, and takes minutes"]
fn long_run_height_16_cross_verifies_both_ways() {
    let botan = Botan::generate::<XmssSha2_16_256>();
    botan.verify_ours::<XmssSha2_16_256>();
    botan.sign_for_us::<XmssSha2_16_256>(&[b"firmware"]);
}

/// Botan rebuilds its tree for every signature, which at this height is too slow for a test.
#[test]
#[ignore = "needs the botan command, and takes minutes"]
fn long_run_our_signatures_of_height_20_cross_verify() {
    Botan::generate::<XmssSha2_10_256>().verify_ours::<XmssSha2_20_256>();
}
