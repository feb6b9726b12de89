//! The boot decision: whether a signature vouches for an image.

use core::fmt;

use crate::ErrorKind;
use crate::format::{Content, Field, FormatError, Hasher, SignatureFile, Statement};
use crate::policy::{KeyList, Policy, Rejection, Tally, TrustedKey, Verdicts, Verified};

/// Why an image must not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageRefusal {
    /// The signature slot does not start with a binary signature file.
    SignatureFile(FormatError),
    /// The signature does not vouch for this image.
    Policy(Rejection),
    /// The signed length does not fit the image's slot.
    Length,
    /// The image's storage failed.
    Unreadable,
}

/// Verifies the signature `file` under `keys` and `policy`, and then checks that the image is what
/// was signed. Only the keys that the file names are decoded.
///
/// `hash` runs only once the signatures have passed. It gets the signed length, and returns the
/// image's digest: from [`sha256`](super::sha256), [`sha512`](super::sha512) or
/// [`blake3`](super::blake3), or from a hash engine through [`Content::from_digest`]. Neither
/// `file` nor the image may change before the image runs.
///
/// Once the image has run well, raise the stored counter to [`Verified::agreed_counter`].
///
/// # Errors
/// If the image must not run.
#[inline(always)]
pub fn check<'f>(
    keys: &impl KeyList,
    policy: &Policy<'_>,
    file: SignatureFile<'f>,
    hash: impl FnOnce(u64) -> Result<Content, ImageRefusal>,
) -> Result<Verified<'f>, ImageRefusal> {
    let mut tally = Tally::begin(policy, file, keys).map_err(ImageRefusal::Policy)?;
    check_content(&mut tally, file, keys, hash)
}

// Not inlined, so that the digests are not on the stack while the signatures are verified.
#[inline(never)]
fn check_content<'f>(
    tally: &mut Tally,
    file: SignatureFile<'f>,
    keys: &impl KeyList,
    hash: impl FnOnce(u64) -> Result<Content, ImageRefusal>,
) -> Result<Verified<'f>, ImageRefusal> {
    let content = hash(tally.longest_signed_length(file))?;
    tally.finish(file, keys, &content).map_err(ImageRefusal::Policy)
}

/// As [`check`], for a loader that needs one signer. It links no code to count several, so nothing
/// passes a threshold above 1. It returns the highest counter among the statements that pass.
///
/// # Errors
/// If the image must not run.
#[inline(always)]
pub fn check_one(
    keys: &impl KeyList,
    policy: &Policy<'_>,
    file: SignatureFile<'_>,
    hash: impl FnOnce(u64) -> Result<Content, ImageRefusal>,
) -> Result<u64, ImageRefusal> {
    if policy.threshold.get() > 1 {
        return Err(ImageRefusal::Policy(Rejection::beyond_counting(policy.threshold)));
    }
    let mut verdicts = Verdicts::judge(policy, file, keys);
    let counter = match verdicts.greatest(file, Field::Length) {
        Some(length) => counter_of_content(&mut verdicts, file, || hash(length))?,
        None => None,
    };
    counter.ok_or_else(|| ImageRefusal::Policy(verdicts.refusal(file)))
}

// Not inlined, for the same reason as `check_content`.
#[inline(never)]
fn counter_of_content(
    verdicts: &mut Verdicts,
    file: SignatureFile<'_>,
    hash: impl FnOnce() -> Result<Content, ImageRefusal>,
) -> Result<Option<u64>, ImageRefusal> {
    verdicts.compare(file, &hash()?);
    Ok(verdicts.greatest(file, Field::Counter))
}

/// As [`check`], for the binary signature file at the start of `slot`. It hashes with whichever
/// algorithms were signed, so it links all three. It returns [`Verified::agreed_counter`].
///
/// `read` runs only once the signatures have passed. It gets the signed length, and must feed the
/// image to the hasher. Neither `slot` nor the image may change before the image runs.
///
/// # Errors
/// If the image must not run.
pub fn check_image<K: TrustedKey>(
    keys: &[K],
    policy: &Policy<'_>,
    slot: &[u8],
    read: impl FnOnce(u64, &mut Hasher) -> Result<(), ImageRefusal>,
) -> Result<u64, ImageRefusal> {
    let file = SignatureFile::parse_prefix(slot).map_err(ImageRefusal::SignatureFile)?;
    let is_by_a_key =
        |signed: &Statement<'_>| keys.iter().any(|key| signed.is_by(&key.identity().fingerprint));
    let is_signed = |digest| {
        file.statements().filter(is_by_a_key).any(|it| it.digest_algorithm() == Some(digest))
    };
    let verified = check(&keys, policy, file, |length| {
        let mut hasher = Hasher::of_those(is_signed);
        read(length, &mut hasher)?;
        Ok(hasher.finish())
    })?;
    Ok(verified.agreed_counter())
}

impl ImageRefusal {
    /// The kind of this error, which tells a program what it can do about it.
    pub const fn kind(&self) -> ErrorKind {
        match self {
            Self::SignatureFile(_) => ErrorKind::Malformed,
            Self::Policy(rejection) => rejection.kind(),
            Self::Length => ErrorKind::ContentChanged,
            Self::Unreadable => ErrorKind::Io,
        }
    }
}

impl fmt::Display for ImageRefusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SignatureFile(error) => write!(f, "no signature file: {error}"),
            Self::Policy(rejection) => rejection.fmt(f),
            Self::Length => f.write_str("the signed length does not suit the image slot"),
            Self::Unreadable => f.write_str("the image could not be read"),
        }
    }
}

impl core::error::Error for ImageRefusal {}
