//! How a signer's program fails.

use core::fmt;
use std::string::String;

use crate::formats::text::escaped;

/// The most characters of a signer's own text that are shown.
const MAX_SHOWN_CHARACTERS: usize = 400;

/// What the program did. Its own words have been made safe to show.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it means")]
pub enum SignerFault {
    #[error("is not in any absolute folder of PATH")]
    Missing,
    #[error("cannot be started: {0}")]
    NotStarted(String),
    #[error("ended without an answer{}", last_words(.0))]
    Ended(String),
    #[error("gave no answer within {0} s")]
    Silent(u32),
    #[error("broke the protocol: {0}")]
    Protocol(&'static str),
    #[error("refused, saying \"{0}\"")]
    Refused(String),
    #[error("holds another key than the one that was linked")]
    OtherKey,
    #[error("gave a signature that does not verify")]
    WrongSignature,
    #[error("was not given a usable answer to its question, and is not asked again")]
    Unanswered,
    #[error("belongs to the process from which this one was forked; open the key again")]
    Forked,
}

fn last_words(words: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| if words.is_empty() { Ok(()) } else { write!(f, ", saying \"{words}\"") })
}

/// A signer's `text` as one short line that cannot move a terminal's cursor.
pub(super) fn untrusted(text: &str) -> String {
    let text = text.trim();
    let end = text.char_indices().nth(MAX_SHOWN_CHARACTERS).map_or(text.len(), |(end, _)| end);
    let rest = if end < text.len() { "..." } else { "" };
    std::format!("{}{rest}", escaped(&text.as_bytes()[..end]))
}
