//! The two requests of the SSH agent protocol that a signer needs. Sections are those of RFC 9987.

use std::io::{Read, Write};

use base64ct::{Base64Unpadded, Encoding};
use petrel_signer_protocol::{Ask, Key, Outcome};
use sha2::{Digest, Sha256};

// Section 8.1.
const FAILURE: u8 = 5;
const REQUEST_IDENTITIES: u8 = 11;
const IDENTITIES_ANSWER: u8 = 12;
const SIGN_REQUEST: u8 = 13;
const SIGN_RESPONSE: u8 = 14;

/// The RFC sets no limit. This is OpenSSH's, whose agent hangs up on a longer message.
const MAX_MESSAGE_BYTES: usize = 256 << 10;
const MALFORMED: &str = "the agent's answer is malformed";

/// A key that the agent at the other end of `stream` holds.
pub(crate) struct AgentKey<S> {
    stream: S,
    /// The public key in SSH's encoding, by which the agent knows it.
    blob: Vec<u8>,
    algorithm: &'static str,
    raw: Vec<u8>,
}

impl<S: Read + Write> AgentKey<S> {
    /// The key with this `fingerprint`, as `ssh-add -l` shows it. Section 5.5.
    pub(crate) fn find(mut stream: S, fingerprint: &str) -> Outcome<Self> {
        let digest = fingerprint.strip_prefix("SHA256:").map(Base64Unpadded::decode_vec);
        let digest = digest.and_then(Result::ok).filter(|digest| digest.len() == 32);
        let digest = digest.ok_or("the locator is not a SHA256: fingerprint from `ssh-add -l`")?;
        let answer = exchange(&mut stream, &[REQUEST_IDENTITIES], IDENTITIES_ANSWER)?;
        let answer = &mut &answer.ok_or("the agent refuses to list its keys")?[..];
        for _ in 0..take_number(answer)? {
            let (blob, _comment) = (take_string(answer)?, take_string(answer)?);
            if Sha256::digest(blob)[..] == digest {
                let (algorithm, raw) = typed_bytes(blob)?;
                return Ok(Self { stream, blob: blob.into(), algorithm, raw: raw.into() });
            }
        }
        Err("the agent has no key with that fingerprint, or is locked; see `ssh-add -l`".into())
    }
}

impl<S: Read + Write> Key for AgentKey<S> {
    fn public(&self) -> (&str, &[u8]) {
        (self.algorithm, &self.raw)
    }

    /// Section 5.6. The flags are zero, since only RSA has any.
    fn sign(&mut self, message: &[u8], _: &[u8], _: Ask<'_>) -> Outcome<Vec<u8>> {
        let request =
            [&[SIGN_REQUEST][..], &string(&self.blob), &string(message), &[0; 4]].concat();
        let answer = exchange(&mut self.stream, &request, SIGN_RESPONSE)?.ok_or(
            "the agent refuses to sign: it is locked, the key is gone or restricted, or its use was not confirmed",
        )?;
        match typed_bytes(take_string(&mut &answer[..])?)? {
            (algorithm, signature) if algorithm == self.algorithm => Ok(signature.into()),
            _ => Err(MALFORMED.into()),
        }
    }
}

/// Petrel's name for the algorithm of a key or a signature in SSH's encoding, and its raw bytes.
/// RFC 8709 has Ed25519, and draft-ietf-sshm-composite-sigs the composite.
fn typed_bytes(mut encoded: &[u8]) -> Outcome<(&'static str, &[u8])> {
    let algorithm = match take_string(&mut encoded)? {
        b"ssh-ed25519" => "ed25519",
        b"ssh-mldsa44-ed25519" | b"ssh-mldsa44-ed25519@openssh.com" => "mldsa44-ed25519-sha512",
        other => {
            let other = String::from_utf8_lossy(other);
            return Err(
                format!("only ssh-ed25519 and ssh-mldsa44-ed25519 serve, not {other:.64}").into()
            );
        }
    };
    let raw = take_string(&mut encoded)?;
    if encoded.is_empty() { Ok((algorithm, raw)) } else { Err(MALFORMED.into()) }
}

/// Sends `request`, and returns the contents of the `expected` answer, or `None` if the agent
/// refuses. Section 5.
fn exchange(
    stream: &mut (impl Read + Write),
    request: &[u8],
    expected: u8,
) -> Outcome<Option<Vec<u8>>> {
    let lost = |error| format!("the connection to the agent is lost: {error}");
    if request.len() > MAX_MESSAGE_BYTES {
        return Err("the message is too long for an agent, which takes 256 KiB with the key".into());
    }
    stream.write_all(&string(request)).map_err(lost)?;
    let mut length = [0; 4];
    stream.read_exact(&mut length).map_err(lost)?;
    let length = u32::from_be_bytes(length) as usize;
    if length > MAX_MESSAGE_BYTES {
        return Err("the agent's answer is too long".into());
    }
    let mut answer = vec![0; length];
    stream.read_exact(&mut answer).map_err(lost)?;
    match answer.split_first() {
        Some((&kind, contents)) if kind == expected => Ok(Some(contents.into())),
        Some((&FAILURE, _)) => Ok(None),
        _ => Err(MALFORMED.into()),
    }
}

fn string(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

fn take_number(bytes: &mut &[u8]) -> Outcome<usize> {
    let (number, rest) = bytes.split_first_chunk().ok_or(MALFORMED)?;
    *bytes = rest;
    Ok(u32::from_be_bytes(*number) as usize)
}

fn take_string<'a>(bytes: &mut &'a [u8]) -> Outcome<&'a [u8]> {
    let length = take_number(bytes)?;
    Ok(bytes.split_off(..length).ok_or(MALFORMED)?)
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    /// An agent whose answers are fixed. It keeps what it is sent.
    struct Canned<'a>(&'a [u8], Vec<u8>);

    impl Read for Canned<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(buffer)
        }
    }

    impl Write for Canned<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.1.write(bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    fn typed(name: &str, raw: &[u8]) -> Vec<u8> {
        [string(name.as_bytes()), string(raw)].concat()
    }

    /// A list of another key and then `blob`, followed by a `signature`.
    fn answers(blob: &[u8], signature: &[u8]) -> Vec<u8> {
        let entries =
            [&typed("ssh-rsa", b"other"), blob].map(|it| [string(it), string(b"c")].concat());
        let list = [&[12, 0, 0, 0, 2][..], &entries.concat()].concat();
        [string(&list), string(&[&[14][..], &string(signature)].concat())].concat()
    }

    /// The algorithm, the signature on `message`, and what the agent was sent.
    fn signed(
        answers: &[u8],
        blob: &[u8],
        message: &[u8],
    ) -> Outcome<(&'static str, Vec<u8>, Vec<u8>)> {
        let fingerprint =
            format!("SHA256:{}", Base64Unpadded::encode_string(&Sha256::digest(blob)));
        let mut key = AgentKey::find(Canned(answers, Vec::new()), &fingerprint)?;
        let signature = key.sign(message, b"", &mut |_| unreachable!())?;
        Ok((key.algorithm, signature, key.stream.1))
    }

    #[test]
    fn requests_have_the_bytes_of_the_rfc() {
        let blob = typed("ssh-ed25519", b"K");
        let answers = answers(&blob, &typed("ssh-ed25519", b"S"));
        let sent = b"\0\0\0\x01\x0b\0\0\0\x22\x0d\0\0\0\x14\0\0\0\x0bssh-ed25519\0\0\0\x01K\0\0\0\x01M\0\0\0\0";
        assert_eq!(signed(&answers, &blob, b"M").unwrap(), ("ed25519", b"S".into(), sent.into()));
        let longest = vec![0; MAX_MESSAGE_BYTES - 13 - blob.len()];
        assert!(signed(&answers, &blob, &longest).is_ok());
        assert!(signed(&answers, &blob, &[&longest[..], b"1"].concat()).is_err());
    }

    #[test]
    fn only_the_two_types_serve_and_a_signature_must_be_of_its_keys() {
        let algorithm = |key: &str, signature: &str| {
            let blob = typed(key, b"K");
            signed(&answers(&blob, &typed(signature, b"S")), &blob, b"M").ok().map(|it| it.0)
        };
        for name in ["ssh-mldsa44-ed25519", "ssh-mldsa44-ed25519@openssh.com"] {
            assert_eq!(algorithm(name, name), Some("mldsa44-ed25519-sha512"));
            assert_eq!(algorithm(name, "ssh-ed25519"), None);
        }
        for name in ["sk-ssh-ed25519@openssh.com", "ssh-ed25519-cert-v01@openssh.com"] {
            assert_eq!(algorithm(name, "ssh-ed25519"), None);
        }
    }

    #[test]
    fn a_cut_answer_is_refused_and_a_changed_one_is_never_misread() {
        let blob = typed("ssh-ed25519", b"K");
        let whole = answers(&blob, &typed("ssh-ed25519", b"S"));
        for at in 0..whole.len() {
            assert!(signed(&whole[..at], &blob, b"M").is_err(), "cut at {at}");
            for value in 0..=255 {
                let mut changed = whole.clone();
                changed[at] = value;
                if let Ok((_, signature, _)) = signed(&changed, &blob, b"M") {
                    assert_eq!(signature, changed[whole.len() - 1..]);
                }
            }
        }
        let refusal = signed(b"\0\0\0\x01\x05", &blob, b"M").unwrap_err();
        assert!(refusal.to_string().contains("refuses to list"));
    }
}
