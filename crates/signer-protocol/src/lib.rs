//! The signer's side of the protocol by which Petrel asks another program to sign.
//! docs/spec/linked-keys.md specifies it.

use std::io::{self, BufRead, Read, Write};
use std::process::ExitCode;

use base64ct::{Base64, Encoding};
use serde_json::{Map, Value, json};
use zeroize::Zeroizing;

/// The longest line that Petrel writes.
const MAX_LINE_BYTES: u64 = 32 << 20;

/// A result whose error is a sentence for the user.
pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Puts a question to the user, and returns the answer.
pub type Ask<'a> = &'a mut dyn FnMut(Question<'_>) -> Outcome<Zeroizing<String>>;

/// A question for the user, as for a PIN.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    /// What to show.
    pub text: &'a str,
    /// Whether a wrong answer locks the key, so that no stored answer may be tried.
    pub is_last_try: bool,
}

/// A key that a signer has found.
pub trait Key {
    /// The algorithm's name, and the raw public key.
    fn public(&self) -> (&str, &[u8]);

    /// The raw signature on `message`. The `context` is empty unless the key is of plain ML-DSA.
    ///
    /// # Errors
    /// If the key's holder refuses or fails.
    fn sign(&mut self, message: &[u8], context: &[u8], ask: Ask<'_>) -> Outcome<Vec<u8>>;
}

/// Answers Petrel on the standard streams until the input closes. `open` finds the key, at the first
/// request.
pub fn serve<K: Key>(open: impl FnMut(Ask<'_>) -> Outcome<K>) -> ExitCode {
    match converse(Petrel(io::stdin().lock(), io::stdout().lock()), open) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}

fn converse<K: Key>(
    mut petrel: Petrel<impl BufRead, impl Write>,
    mut open: impl FnMut(Ask<'_>) -> Outcome<K>,
) -> Outcome<()> {
    let mut key = None;
    while let Some(request) = petrel.read()? {
        let ask = &mut |question: Question<'_>| petrel.ask(question);
        let reply = match &mut key {
            Some(key) => reply(key, &request, ask),
            None => open(ask).and_then(|opened| reply(key.insert(opened), &request, ask)),
        };
        petrel.write(&reply.unwrap_or_else(|error| json!({ "error": error.to_string() })))?;
    }
    Ok(())
}

fn reply(key: &mut impl Key, request: &Map<String, Value>, ask: Ask<'_>) -> Outcome<Value> {
    let text = |name: &str| request.get(name).and_then(Value::as_str);
    let bytes = |digits| Base64::decode_vec(digits).map_err(|_| "the request is not in Base64");
    match text("op") {
        Some("public") => {
            let (algorithm, key) = key.public();
            Ok(json!({ "algorithm": algorithm, "key": Base64::encode_string(key) }))
        }
        Some("sign") => {
            let message = bytes(text("message").ok_or("the request has no message")?)?;
            let context = bytes(text("context").unwrap_or_default())?;
            if !context.is_empty() && !key.public().0.starts_with("ml-dsa-") {
                return Err("this key takes no context".into());
            }
            Ok(json!({ "signature": Base64::encode_string(&key.sign(&message, &context, ask)?) }))
        }
        _ => Err("the operation is unknown".into()),
    }
}

/// The input from Petrel, and the output to it.
struct Petrel<R, W>(R, W);

impl<R: BufRead, W: Write> Petrel<R, W> {
    fn read(&mut self) -> Outcome<Option<Map<String, Value>>> {
        let mut line = Zeroizing::new(Vec::new());
        match (&mut self.0).take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? {
            0 => Ok(None),
            _ if !line.ends_with(b"\n") => Err("a line is too long, or is cut short".into()),
            _ => Ok(Some(serde_json::from_slice(&line).map_err(|_| "a line is no JSON object")?)),
        }
    }

    fn write(&mut self, reply: &Value) -> io::Result<()> {
        writeln!(self.1, "{reply}").and_then(|()| self.1.flush())
    }

    fn ask(&mut self, question: Question<'_>) -> Outcome<Zeroizing<String>> {
        self.write(&json!({ "ask": question.text, "last": question.is_last_try }))?;
        match self.read()?.and_then(|mut line| line.remove("answer")) {
            Some(Value::String(answer)) => Ok(answer.into()),
            _ => Err("the question got no answer".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Its signature is the context and the message.
    struct Echo(&'static str);

    impl Key for Echo {
        fn public(&self) -> (&str, &[u8]) {
            (self.0, b"key")
        }

        fn sign(&mut self, message: &[u8], context: &[u8], _: Ask<'_>) -> Outcome<Vec<u8>> {
            Ok([context, message].concat())
        }
    }

    fn replies(algorithm: &'static str, input: &str) -> Outcome<String> {
        let mut output = Vec::new();
        let question = Question { text: "PIN", is_last_try: true };
        converse(Petrel(input.as_bytes(), &mut output), |ask| match ask(question)?.as_str() {
            "1234" => Ok(Echo(algorithm)),
            _ => Err("wrong".into()),
        })?;
        Ok(String::from_utf8(output)?)
    }

    #[test]
    fn the_key_is_opened_once_and_a_bad_request_is_refused() {
        let input = r#"{"op":"public","later":1}
{"answer":"1234"}
{"op":"sign","message":"Yg==","context":"YQ=="}
{"op":"sign","message":"Yg="}
{"op":"sign"}
{"op":"later"}
"#;
        let expected = r#"{"ask":"PIN","last":true}
{"algorithm":"ml-dsa-44","key":"a2V5"}
{"signature":"YWI="}
{"error":"the request is not in Base64"}
{"error":"the request has no message"}
{"error":"the operation is unknown"}
"#;
        assert_eq!(replies("ml-dsa-44", input).unwrap(), expected);
        assert!(replies("ed25519", input).unwrap().contains("takes no context"));
    }

    #[test]
    fn a_line_that_is_no_request_ends_the_conversation() {
        for input in ["[]\n", "{}", &" ".repeat(MAX_LINE_BYTES as usize + 1)] {
            assert!(replies("ed25519", input).is_err());
        }
    }
}
