//! Error codes. Their numbers are for good.

use core::ffi::c_char;
use core::num::NonZeroU8;

use petrel_core::ErrorKind;

/// `PETREL_OK`, or why a call failed. Later releases may add codes.
pub type petrel_status = i32;

/// Success.
pub const PETREL_OK: petrel_status = 0;
/// The signature is invalid.
pub const PETREL_INVALID_SIGNATURE: petrel_status = 1;
/// No trusted key signed it, or the key that is to sign would not count.
pub const PETREL_UNKNOWN_SIGNER: petrel_status = 2;
/// It was signed for another purpose.
pub const PETREL_WRONG_PURPOSE: petrel_status = 3;
/// It was signed under another name, or the manifest has no one file of its name.
pub const PETREL_WRONG_NAME: petrel_status = 4;
/// Its counter is too low.
pub const PETREL_COUNTER_TOO_LOW: petrel_status = 5;
/// The content is not what was signed.
pub const PETREL_CONTENT_CHANGED: petrel_status = 6;
/// Too few distinct keys signed it.
pub const PETREL_TOO_FEW_SIGNERS: petrel_status = 7;
/// The key that signed it is revoked.
pub const PETREL_KEY_REVOKED: petrel_status = 8;
/// The key that signed it is retired.
pub const PETREL_KEY_RETIRED: petrel_status = 9;
/// It was signed too long ago, or is dated ahead.
pub const PETREL_STALE: petrel_status = 10;
/// The trust file has expired.
pub const PETREL_TRUST_EXPIRED: petrel_status = 11;
/// The update of the trust file is refused.
pub const PETREL_BAD_UPDATE: petrel_status = 12;
/// The statement would disagree with those that the signature file holds.
pub const PETREL_CONFLICT: petrel_status = 13;
/// It was signed for another project, or for none where the trust file requires one.
pub const PETREL_WRONG_PROJECT: petrel_status = 14;
/// An argument is null or outside its limits.
pub const PETREL_BAD_ARGUMENT: petrel_status = 20;
/// The buffer is too short.
pub const PETREL_SHORT_BUFFER: petrel_status = 21;
/// The scheme is unknown.
pub const PETREL_UNKNOWN_SCHEME: petrel_status = 22;
/// The scheme or the key does not offer this, or the loader lacks the digest that was signed.
pub const PETREL_UNSUPPORTED: petrel_status = 23;
/// The caller did not approve, and nothing was signed.
pub const PETREL_DECLINED: petrel_status = 24;
/// Reading or writing failed.
pub const PETREL_IO: petrel_status = 30;
/// A key or a signature file is damaged, or of another kind.
pub const PETREL_MALFORMED: petrel_status = 31;
/// The scheme is insecure.
pub const PETREL_INSECURE: petrel_status = 40;
/// A passphrase is needed.
pub const PETREL_PASSPHRASE_REQUIRED: petrel_status = 41;
/// The passphrase is wrong.
pub const PETREL_WRONG_PASSPHRASE: petrel_status = 42;
/// The key has no signature left.
pub const PETREL_EXHAUSTED: petrel_status = 43;
/// The key's index cannot be trusted.
pub const PETREL_BAD_STATE: petrel_status = 44;
/// The key's body is not the one that its header names.
pub const PETREL_KEY_CHANGED: petrel_status = 45;
/// A linked key's program is missing, has refused or failed, or gave a wrong answer.
pub const PETREL_SIGNER_FAILED: petrel_status = 46;
/// Memory, the random source or Petrel itself failed.
pub const PETREL_INTERNAL: petrel_status = 50;

/// What `status` means. The text is static, and never null.
#[unsafe(no_mangle)]
pub extern "C" fn petrel_status_message(status: petrel_status) -> *const c_char {
    let message = match status {
        PETREL_OK => c"success",
        PETREL_INVALID_SIGNATURE => c"the signature is invalid",
        PETREL_UNKNOWN_SIGNER => c"no trusted key signed it",
        PETREL_WRONG_PURPOSE => c"it was signed for another purpose",
        PETREL_WRONG_NAME => c"it was signed under another name",
        PETREL_COUNTER_TOO_LOW => c"its counter is too low",
        PETREL_CONTENT_CHANGED => c"the content is not what was signed",
        PETREL_TOO_FEW_SIGNERS => c"too few distinct keys signed it",
        PETREL_KEY_REVOKED => c"the key that signed it is revoked",
        PETREL_KEY_RETIRED => c"the key that signed it is retired",
        PETREL_STALE => c"it was signed too long ago, or is dated ahead",
        PETREL_TRUST_EXPIRED => c"the trust file has expired",
        PETREL_BAD_UPDATE => c"the update of the trust file is refused",
        PETREL_CONFLICT => c"it would disagree with the other statements",
        PETREL_WRONG_PROJECT => c"it was not signed for this project",
        PETREL_BAD_ARGUMENT => c"an argument is null or outside its limits",
        PETREL_SHORT_BUFFER => c"the buffer is too short",
        PETREL_UNKNOWN_SCHEME => c"the scheme is unknown",
        PETREL_UNSUPPORTED => c"the scheme, the key or the digest is not offered for this",
        PETREL_DECLINED => c"it was not approved",
        PETREL_IO => c"reading or writing failed",
        PETREL_MALFORMED => c"a key or a signature file is damaged, or of another kind",
        PETREL_INSECURE => c"the scheme is insecure",
        PETREL_PASSPHRASE_REQUIRED => c"a passphrase is needed",
        PETREL_WRONG_PASSPHRASE => c"the passphrase is wrong",
        PETREL_EXHAUSTED => c"the key has no signature left",
        PETREL_BAD_STATE => c"the key's index cannot be trusted",
        PETREL_KEY_CHANGED => c"the key's body is not the one that its header names",
        PETREL_SIGNER_FAILED => c"the linked key's program gave no valid signature",
        PETREL_INTERNAL => c"memory, the random source or Petrel itself failed",
        _ => c"the status is unknown",
    };
    message.as_ptr()
}

/// The status of each kind that this binding knows, in one byte, which keeps a loader's table small.
#[inline(never)]
fn known(kind: ErrorKind) -> Option<NonZeroU8> {
    let status = match kind {
        ErrorKind::InvalidSignature => PETREL_INVALID_SIGNATURE,
        ErrorKind::UnknownSigner | ErrorKind::NotASigner => PETREL_UNKNOWN_SIGNER,
        ErrorKind::WrongProject => PETREL_WRONG_PROJECT,
        ErrorKind::WrongPurpose => PETREL_WRONG_PURPOSE,
        ErrorKind::WrongName => PETREL_WRONG_NAME,
        ErrorKind::CounterTooLow => PETREL_COUNTER_TOO_LOW,
        ErrorKind::ContentChanged => PETREL_CONTENT_CHANGED,
        ErrorKind::Conflict => PETREL_CONFLICT,
        ErrorKind::TooFewSigners => PETREL_TOO_FEW_SIGNERS,
        ErrorKind::KeyRevoked => PETREL_KEY_REVOKED,
        ErrorKind::KeyRetired => PETREL_KEY_RETIRED,
        ErrorKind::Stale => PETREL_STALE,
        ErrorKind::TrustExpired => PETREL_TRUST_EXPIRED,
        ErrorKind::BadUpdate => PETREL_BAD_UPDATE,
        ErrorKind::KeyChanged => PETREL_KEY_CHANGED,
        ErrorKind::Argument | ErrorKind::ReservedPrefix => PETREL_BAD_ARGUMENT,
        ErrorKind::Unsupported => PETREL_UNSUPPORTED,
        ErrorKind::Malformed => PETREL_MALFORMED,
        ErrorKind::UnknownScheme => PETREL_UNKNOWN_SCHEME,
        ErrorKind::Io | ErrorKind::Exists => PETREL_IO,
        ErrorKind::Insecure => PETREL_INSECURE,
        ErrorKind::PassphraseRequired => PETREL_PASSPHRASE_REQUIRED,
        ErrorKind::WrongPassphrase => PETREL_WRONG_PASSPHRASE,
        ErrorKind::Exhausted => PETREL_EXHAUSTED,
        ErrorKind::BadState => PETREL_BAD_STATE,
        ErrorKind::SignerFailed => PETREL_SIGNER_FAILED,
        ErrorKind::System => PETREL_INTERNAL,
        _ => PETREL_OK,
    };
    NonZeroU8::new(status as u8)
}

pub(crate) fn of_kind(kind: ErrorKind) -> petrel_status {
    known(kind).map_or(PETREL_INTERNAL, |status| status.get().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_has_a_status() {
        for &kind in ErrorKind::ALL {
            assert!(known(kind).is_some(), "{kind:?}");
        }
    }
}
