//! A trust file as text: its signed lines, a block for each key, and a block of signatures. See
//! "Trust file" in docs/spec/formats.md.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::num::{NonZeroU64, NonZeroUsize};

use petrel_base::SharedBytes;
use petrel_core::{Claims, KeyStatus, SignatureFile};
use zeroize::Zeroizing;

use super::{ListedKey, TrustFile};
use crate::error::{Cause, Error};
use crate::formats::compact::compact;
use crate::formats::text::{self, DAY, LineNumbers, Tidied, date, is_misleading, parse_date};
use crate::formats::{Heading, Malformed, TRUST_HEADING, armour};
use crate::keys::PublicKeyFile;
use crate::signatures::Signatures;

pub(super) const MAX_KEYS: usize = 1000;
pub(super) const MAX_PURPOSES: usize = 32;
/// An update may need a threshold of old keys and a threshold of new ones, all in one signature
/// file.
pub(super) const MAX_THRESHOLD: usize = SignatureFile::MAX_STATEMENTS / 2;
const MAX_NAME_BYTES: usize = 128;
/// Each key, and each of the five other rules, may have a `was` line and a `now` line.
const MAX_CHANGES: usize = 2 * (5 + MAX_KEYS);

/// How much of a file's start is searched for its version.
const CLAIM_BYTES: usize = 64 << 10;

const MALFORMED: &str = "is malformed, out of place, or has an invisible character";

/// Whether `name` is valid for a project or an owner. A valid name parses back unchanged, and is
/// safe to show.
pub(super) fn is_name(name: &str) -> bool {
    let is_odd =
        |it: char| is_misleading(it) || (it.is_whitespace() && it != ' ') || ":=".contains(it);
    (1..=MAX_NAME_BYTES).contains(&name.len()) && name.trim() == name && !name.contains(is_odd)
}

/// A line that may change from one version to the next.
pub(super) enum Rule<'a> {
    Threshold(NonZeroUsize),
    Expires(Option<u64>),
    MaxAge(u64),
    MinCounter(NonZeroU64),
    RequireProject,
    Key { owner: &'a str, fingerprint: String, status: KeyStatus, purposes: &'a str },
}

impl fmt::Display for Rule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Threshold(threshold) => write!(f, "threshold {threshold}"),
            Self::Expires(None) => f.write_str("expires never"),
            Self::Expires(Some(time)) => write!(f, "expires {}", date(*time)),
            Self::MaxAge(seconds) => write!(f, "max-age {}", text::age(*seconds)),
            Self::MinCounter(counter) => write!(f, "min-counter {counter}"),
            Self::RequireProject => f.write_str("require-project"),
            Self::Key { owner, fingerprint, status, purposes } => {
                write!(f, "key {owner}: {fingerprint} {}", status.name())?;
                if let KeyStatus::Retired(counter) = status {
                    write!(f, " {counter}")?;
                }
                if purposes.is_empty() { Ok(()) } else { write!(f, " for {purposes}") }
            }
        }
    }
}

impl<'a> Rule<'a> {
    /// Parses a line, but only in the one spelling that `Display` writes.
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let rule = match line.split_once(' ').unwrap_or((line, "")) {
            ("threshold", number) => Self::Threshold(
                number.parse().ok().filter(|it: &NonZeroUsize| it.get() <= MAX_THRESHOLD)?,
            ),
            ("expires", "never") => Self::Expires(None),
            ("expires", time) => Self::Expires(Some(parse_date(time)?)),
            ("max-age", age) => Self::MaxAge(match age.strip_suffix('d') {
                Some(days) => days.parse::<u64>().ok()?.checked_mul(DAY)?,
                None => age.strip_suffix('s')?.parse().ok()?,
            }),
            ("min-counter", counter) => Self::MinCounter(counter.parse().ok()?),
            ("require-project", _) => Self::RequireProject,
            ("key", rest) => Self::parse_key(rest)?,
            _ => return None,
        };
        (rule.to_string() == line).then_some(rule)
    }

    /// Whether a file with this line, or with a change of it, has the format 2.
    fn is_of_format_2(&self) -> bool {
        matches!(self, Self::MaxAge(_) | Self::MinCounter(_) | Self::RequireProject)
    }

    fn parse_key(fields: &'a str) -> Option<Self> {
        let (owner, rest) = fields.split_once(": ").filter(|(owner, _)| is_name(owner))?;
        let (fingerprint, rest) = rest.split_once(' ')?;
        let (status, purposes) = rest.split_once(" for ").unwrap_or((rest, ""));
        let status = match status {
            "active" => KeyStatus::Active,
            "revoked" => KeyStatus::Revoked,
            retired => KeyStatus::Retired(retired.strip_prefix("retired ")?.parse().ok()?),
        };
        let is_digit = |byte: u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        let is_purpose = |purpose| Claims::new().purpose(purpose).check().is_ok();
        let each_purpose = || purposes.split_terminator(' ');
        let is_valid = fingerprint.len() == 64
            && fingerprint.bytes().all(is_digit)
            && each_purpose().all(is_purpose)
            && each_purpose().count() <= MAX_PURPOSES;
        is_valid.then(|| Self::Key { owner, fingerprint: fingerprint.into(), status, purposes })
    }
}

impl TrustFile {
    /// Parses a trust file, in UTF-8 or in UTF-16 with a byte order mark. It accepts any line
    /// endings, and ignores empty lines and blanks around a line. Any other added text is an error.
    ///
    /// # Errors
    /// If it is no trust file, is damaged, or lists a key of an unknown scheme.
    pub fn parse(file: &[u8]) -> Result<Self, Error> {
        Self::parse_owned(file.to_vec().into())
    }

    /// As [`parse`](Self::parse), but in the file's own buffer, since its keys may take megabytes.
    pub(crate) fn parse_owned(file: Zeroizing<Vec<u8>>) -> Result<Self, Error> {
        Self::decode(file).map_err(|error| error.expecting("trust file"))
    }

    fn decode(mut file: Zeroizing<Vec<u8>>) -> Result<Self, Error> {
        if Heading::of(&file) != Some(Heading::TrustFile) {
            return Err(not_a_trust_file(&file).into());
        }
        text::decode(&mut file);
        let mut file = core::mem::take(&mut *file);
        text::check_line_breaks(&file)?;
        let Tidied { length, armour_start, numbers } =
            text::tidy_lines(&mut file).ok_or(Malformed::Damaged("no key follows its lines"))?;
        let (lines, armoured) = (&file[..length].to_vec()[..], &file[armour_start..]);
        let index_at = |end| text::count_line_ends(&lines[..end]) as usize;
        if let Some(start) = first_line_of_text(armoured) {
            let number = numbers.of(index_at(length)) + text::count_line_ends(&armoured[..start]);
            return Err(Malformed::Line(number, "is text among its keys and signatures").into());
        }
        // Blanks in place of the lines leave only the blocks, with no copy.
        file[..armour_start].fill(b' ');
        let blocks = core::mem::take(&mut *compact(file.into()));
        let (keys, rest) = armour::take_blocks(blocks, armour::LISTED_KEY, MAX_KEYS);
        let (mut signatures, rest) = armour::take_blocks(rest, armour::SIGNATURE, 1);
        let mut keys = keys.into_iter();
        let lines = str::from_utf8(lines).map_err(|error| {
            Malformed::Line(numbers.of(index_at(error.valid_up_to())), "is not UTF-8")
        })?;
        let mut trust = Self::parse_lines(lines, &numbers, &mut keys)?;
        let signatures = signatures.pop().transpose()?;
        trust.signatures = signatures.map(|binary| Signatures::from_binary(&binary)).transpose()?;
        if keys.next().is_some() || !rest.is_empty() {
            return Err(Malformed::Damaged("other text follows its keys and signatures").into());
        }
        Ok(trust)
    }

    /// The version that the start of a stored `file` claims, or 0. It only orders updates, each of
    /// which is then parsed in full.
    pub(crate) fn claimed_version(file: &[u8]) -> u64 {
        let mut text = Zeroizing::new(file[..file.len().min(CLAIM_BYTES)].to_vec());
        text::decode(&mut text);
        let mut lines = text.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
        let digits = lines.find_map(|line| str::from_utf8(line.strip_prefix(b"version ")?).ok());
        digits.and_then(|digits| digits.parse().ok()).unwrap_or(0)
    }

    /// Reads the signed `text`, and takes the next of the `blocks` for each key.
    fn parse_lines(
        text: &str,
        numbers: &LineNumbers,
        blocks: &mut impl Iterator<Item = Result<SharedBytes, Malformed>>,
    ) -> Result<Self, Error> {
        let fault = |index, fault| Error::from(Malformed::Line(numbers.of(index), fault));
        let malformed = |index| fault(index, MALFORMED);
        let mut lines = text.split_terminator('\n').peekable();
        let mut field = |name: &str| lines.next()?.strip_prefix(name);
        if !matches!(field(TRUST_HEADING), Some("1" | "2")) {
            return Err(Malformed::Unsupported("version of the trust file's format").into());
        }
        let project = field("project ").filter(|name| is_name(name)).ok_or(malformed(1))?.into();
        let version = field("version ").and_then(|number| number.parse::<NonZeroU64>().ok());
        let version = version.ok_or(malformed(2))?.get();
        let Some(Rule::Threshold(threshold)) = lines.next().and_then(Rule::parse) else {
            return Err(malformed(3));
        };
        let Some(Rule::Expires(expires)) = lines.next().and_then(Rule::parse) else {
            return Err(malformed(4));
        };

        // Encoding the result again, below, checks the order of these lines and the format's number.
        let (mut max_age, mut min_counter, mut requires_project) = (None, 0, false);
        let mut first_key = 5;
        while let Some(line) = lines.next_if(|line| !line.starts_with("key ") && !is_change(line)) {
            match Rule::parse(line) {
                Some(Rule::MaxAge(seconds)) => max_age = Some(seconds),
                Some(Rule::MinCounter(counter)) => min_counter = counter.get(),
                Some(Rule::RequireProject) => requires_project = true,
                _ => return Err(malformed(first_key)),
            }
            first_key += 1;
        }

        let mut keys = Vec::new();
        while let Some(line) = lines.next_if(|line| line.starts_with("key ")) {
            let index = first_key + keys.len();
            let Some(Rule::Key { owner, fingerprint, status, purposes }) = Rule::parse(line) else {
                return Err(malformed(index));
            };
            if keys.len() == MAX_KEYS {
                return Err(fault(
                    index,
                    "is over the limit: a trust file lists at most 1000 keys",
                ));
            }
            let key = blocks.next().map(|block| PublicKeyFile::from_shared(&block?));
            let key = match key.transpose() {
                Ok(Some(key)) if key.fingerprint().to_string() == fingerprint => key,
                Ok(_) => return Err(fault(index, "names a key that is not the next one below")),
                Err(error) if matches!(error.cause(), Cause::Malformed { why, .. } if why.is_damage()) =>
                {
                    return Err(fault(index, "names a key whose block below is damaged"));
                }
                Err(error) => return Err(error),
            };
            keys.push(ListedKey { owner: owner.into(), status, purposes: purposes.into(), key });
        }

        let changes = lines
            .take(if version == 1 { 0 } else { MAX_CHANGES })
            .take_while(|line| is_change(line))
            .map(String::from)
            .collect();
        let trust = Self {
            project,
            version,
            threshold,
            expires,
            max_age,
            min_counter,
            requires_project,
            keys,
            changes,
            signatures: None,
        };
        // Encoding the result again catches a version with a sign or leading zeros, and any line
        // that was not parsed.
        let again = trust.signed_text();
        if again != text {
            let same = again.lines().zip(text.lines()).take_while(|(own, read)| own == read);
            return Err(malformed(same.count()));
        }
        // A key with two lines could be revoked on one and active on the other.
        match trust.repeated_key() {
            Some((position, _)) => {
                Err(fault(first_key + position, "lists a key, or half of one, a second time"))
            }
            None => Ok(trust),
        }
    }

    /// The rules that come before the keys, in their order.
    fn settings(&self) -> impl Iterator<Item = Rule<'_>> {
        let optional = [
            self.max_age.map(Rule::MaxAge),
            NonZeroU64::new(self.min_counter).map(Rule::MinCounter),
            self.requires_project.then_some(Rule::RequireProject),
        ];
        [Rule::Threshold(self.threshold), Rule::Expires(self.expires)]
            .into_iter()
            .chain(optional.into_iter().flatten())
    }

    /// The number of its format, which is 1 unless it has a line that release 0.1.0 cannot read.
    #[doc(hidden)]
    pub fn format(&self) -> u8 {
        let changed = self.changes.iter().filter_map(|line| changed_rule(line));
        if self.settings().chain(changed).any(|rule| rule.is_of_format_2()) { 2 } else { 1 }
    }

    /// The lines of the rules and the keys. They are safe to show.
    pub fn rules(&self) -> impl Iterator<Item = String> {
        let keys = self.keys.iter().map(|ListedKey { owner, status, purposes, key }| Rule::Key {
            owner,
            fingerprint: key.fingerprint().to_string(),
            status: *status,
            purposes,
        });
        self.settings().chain(keys).map(|rule| rule.to_string())
    }

    /// The differences from the previous version, for a signer to read: each removed line after
    /// `was`, and each added line after `now`. They are safe to show, but only an update checks
    /// that they are true.
    pub fn changes(&self) -> &[String] {
        &self.changes
    }

    /// The text that the file's statements sign. It binds each key by its fingerprint.
    pub(crate) fn signed_text(&self) -> String {
        let Self { project, version, .. } = self;
        let heading =
            format!("{TRUST_HEADING}{}\nproject {project}\nversion {version}\n", self.format());
        let lines = self.rules().chain(self.changes.iter().cloned());
        lines.fold(heading, |text, line| text + &line + "\n")
    }

    /// The stored form, which [`parse`](Self::parse) reads.
    pub fn to_text(&self) -> String {
        let keys = self.keys.iter().map(|it| (armour::LISTED_KEY, it.key.to_binary()));
        let signatures =
            self.signatures.iter().map(|it| (armour::SIGNATURE, it.as_binary().to_vec()));
        keys.chain(signatures).fold(self.signed_text(), |text, (label, binary)| {
            text + &armour::encode_block(label, &binary)
        })
    }
}

/// Where the first line starts that is neither a BEGIN or END line nor one word. Blanks are refused
/// inside the Base64, where they could make an unsigned line look like a rule to someone who reads
/// the file.
fn first_line_of_text(armoured: &[u8]) -> Option<usize> {
    // Folds with no early exit compile to vector comparisons.
    let is_visible = |byte: u8| byte.wrapping_sub(b'!') <= b'~' - b'!';
    let is_plain = |piece: &&[u8]| {
        piece.iter().fold(true, |all, &it| all & (is_visible(it) | (it == b'\n') | (it == b'\r')))
    };
    let mut start = 0;
    while start < armoured.len() {
        let plain: usize =
            armoured[start..].chunks(256).take_while(is_plain).map(<[u8]>::len).sum();
        start += memchr::memrchr2(b'\n', b'\r', &armoured[start..][..plain]).map_or(0, |at| at + 1);
        let rest = &armoured[start..];
        let line = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        let word = line.trim_ascii();
        let is_marker = word.starts_with(b"-----") && word.ends_with(b"-----");
        if !is_marker && !word.iter().fold(true, |all, &it| all & is_visible(it)) {
            return Some(start);
        }
        start += line.len() + 1;
    }
    None
}

/// The rule in a `was` or a `now` line.
fn changed_rule(line: &str) -> Option<Rule<'_>> {
    let ("was" | "now", rule) = line.split_once(' ')? else { return None };
    Rule::parse(rule)
}

fn is_change(line: &str) -> bool {
    changed_rule(line).is_some()
}

/// Says what a file without a trust file's heading is.
fn not_a_trust_file(file: &[u8]) -> Malformed {
    match armour::decode(file) {
        Err(Malformed::TrustFile) => Malformed::HEADLESS_TRUST_FILE,
        _ if Heading::of(file) == Some(Heading::Manifest) => Malformed::Manifest,
        Err(error) => error,
        Ok(_) => Malformed::Foreign("a Petrel key or signature"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_found_among_the_armour_wherever_it_lies() {
        for end in ["\r\n", "\n", "\r"] {
            let digits = ("A".repeat(64) + end).repeat(9);
            let armour =
                format!("-----BEGIN A-----{end}{digits}  AAA\t{end}{digits}-----END A-----");
            assert_eq!(first_line_of_text(armour.as_bytes()), None);
            for (at, _) in armour.match_indices("AAA") {
                for odd in [b' ', 0x7f, 0xa0] {
                    let mut changed = armour.clone().into_bytes();
                    changed[at + 1] = odd;
                    let start = armour[..at].rfind(['\n', '\r']).map(|end| end + 1);
                    assert_eq!(first_line_of_text(&changed), start);
                }
            }
        }
        assert_eq!(first_line_of_text(format!("\n{} A", "A".repeat(300)).as_bytes()), Some(1));
    }
}
