//! One line from a signer.

use std::string::String;
use std::vec::Vec;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value};

use super::SignerFault;
use super::error::untrusted;

/// What a signer may write. Its texts are safe to show.
#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    /// The name of an algorithm, and a raw public key.
    Key(String, Vec<u8>),
    /// A raw signature.
    Signature(Vec<u8>),
    /// A question for the user, and whether a wrong answer locks the key.
    Ask(String, bool),
    /// A refusal, with its reason.
    Error(String),
}

impl Reply {
    /// The longest line, with its line feed.
    pub(super) const MAX_BYTES: usize = 64 << 10;

    /// Parses a line. Unknown fields are ignored, and so are those that are null.
    ///
    /// # Errors
    /// If it is too long, or is none of the replies.
    pub fn parse(line: &[u8]) -> Result<Self, SignerFault> {
        let broken = SignerFault::Protocol;
        if line.len() > Self::MAX_BYTES {
            return Err(broken("its line is over the limit of 64 KiB"));
        }
        let fields: Map<String, Value> =
            serde_json::from_slice(line).map_err(|_| broken("its line is not a JSON object"))?;
        let text = |name: &str| match fields.get(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(Some(text.as_str())),
            Some(_) => Err(broken("a field is not a string")),
        };
        let bytes =
            |digits| BASE64_STANDARD.decode(digits).map_err(|_| broken("its bytes are not Base64"));
        if let Some(reason) = text("error")? {
            Ok(Self::Error(untrusted(reason)))
        } else if let Some(question) = text("ask")? {
            Ok(Self::Ask(untrusted(question), fields.get("last") == Some(&Value::Bool(true))))
        } else if let Some(signature) = text("signature")? {
            Ok(Self::Signature(bytes(signature)?))
        } else if let Some((algorithm, key)) = text("algorithm")?.zip(text("key")?) {
            Ok(Self::Key(untrusted(algorithm), bytes(key)?))
        } else {
            Err(broken("its line is none of the replies"))
        }
    }
}
