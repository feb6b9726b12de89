//! A project's trust file as a signer uses it: its rules, signing under it, and co-signing.

use std::ffi::{CString, c_char, c_void};
use std::path::Path;
use std::ptr;
use std::sync::OnceLock;

use petrel_sig::frontend::Cause;
use petrel_sig::{Cosigning, Digest, Observer, Quorum, Unattended};

use super::boundary::{self, Error, guard, store};
use super::signatures::{petrel_claims, sign_bytes, sign_file};
use super::signing_key::petrel_signing_key;
use super::trust::petrel_trust;
use crate::pointers::{NULL, array, required};
use crate::status::{PETREL_DECLINED, petrel_status};

/// What a trust file says, besides its keys.
#[repr(C)]
pub struct petrel_project {
    /// The project's name, terminated. It is safe to show.
    pub name: [c_char; 129],
    /// Whether a statement must name this project. One that names another never counts.
    pub requires_project: bool,
    /// 1 for the first, and one more for each update.
    pub version: u64,
    /// How many keys must sign.
    pub threshold: usize,
    /// The time from which it verifies nothing, in seconds since 1970 UTC, or `UINT64_MAX`.
    pub expires: u64,
    /// How many seconds a release's statements count for, or `UINT64_MAX`.
    pub max_age: u64,
    /// The lowest counter that a release may have.
    pub min_counter: u64,
}

/// How many of a trust file's owners have signed.
#[repr(C)]
pub struct petrel_quorum {
    /// Those whose statements count.
    pub signers: usize,
    /// How many more must sign.
    pub needed: usize,
    /// The others whose statements would count.
    pub could_sign: usize,
}

/// What a co-signer is asked to vouch for. Its pointers last until the approval returns.
#[repr(C)]
pub struct petrel_release {
    /// The signed name. It may have any bytes, so escape them before showing them.
    pub name: *const u8,
    /// Its length.
    pub name_len: usize,
    /// The purpose, terminated.
    pub purpose: *const c_char,
    /// The counter.
    pub counter: u64,
    /// "blake3", "sha512" or "sha256".
    pub digest_algorithm: *const c_char,
    /// The digest of the file, or of a manifest's list.
    pub digest: *const u8,
    /// Its length.
    pub digest_len: usize,
    /// The length of the file, or of the list.
    pub length: u64,
    /// A manifest's list of `length` bytes, as lines that are safe to show. Null for a file.
    pub list: *const u8,
}

/// Keeps the quorum that signing reports.
#[derive(Default)]
struct QuorumKeeper(OnceLock<Quorum>);

impl Observer for QuorumKeeper {
    fn signed(&self, _: &Path, quorum: Quorum) {
        _ = self.0.set(quorum);
    }
}

/// Runs `sign`, and stores its quorum unless `quorum` is null. Otherwise that must be writable.
unsafe fn counting(
    quorum: *mut petrel_quorum,
    sign: impl FnOnce(&dyn Observer) -> Result<(), Error>,
) -> Result<(), Error> {
    let keeper = QuorumKeeper::default();
    sign(&keeper)?;
    if let Some(Quorum { signed, needed, could_sign, .. }) = keeper.0.into_inner() {
        let counts = petrel_quorum { signers: signed.len(), needed, could_sign: could_sign.len() };
        // SAFETY: the caller promises that `quorum` is null or writable.
        _ = unsafe { store(quorum, counts) };
    }
    Ok(())
}

/// Stores the rules of the trust file. Plain keys have none, and give `PETREL_BAD_ARGUMENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_project(
    trust: *const petrel_trust,
    project: *mut petrel_project,
) -> petrel_status {
    guard(|| {
        // SAFETY: the caller promises that `trust` is null or a live handle.
        let file = unsafe { required(trust) }?.store.trust_file();
        let file = file.ok_or_else(|| petrel_sig::Error::from(Cause::NoTrustFile))?;
        let mut name = file.project().bytes();
        let rules = petrel_project {
            name: std::array::from_fn(|_| name.next().unwrap_or(0) as c_char),
            requires_project: file.requires_project(),
            version: file.version(),
            threshold: file.threshold().get(),
            expires: file.expires().unwrap_or(u64::MAX),
            max_age: file.max_age().unwrap_or(u64::MAX),
            min_counter: file.min_counter(),
        };
        // SAFETY: the caller promises that `project` is null or writable.
        Ok(unsafe { store(project, rules) }?)
    })
}

/// As `petrel_sign`, for the project of the trust file. It needs a counter, and a key whose
/// statement would not count gets `PETREL_UNKNOWN_SIGNER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_sign(
    trust: *const petrel_trust,
    key: *const petrel_signing_key,
    content: *const u8,
    content_len: usize,
    claims: *const petrel_claims,
    signature: *mut u8,
    signature_len: *mut usize,
) -> petrel_status {
    // SAFETY: the caller promises that `trust` is null or a live handle, and that the other pointers
    // are as `petrel_sign` has them.
    guard(|| unsafe {
        let (trust, content) = (&required(trust)?.store, array(content, content_len)?);
        sign_bytes(Some(trust), key, content, claims, signature, signature_len)
    })
}

/// As `petrel_sign_file`, for the project of the trust file, as `petrel sign -p` does. Claims that
/// are left out come from the statements there that verify, and without those it needs a counter.
/// `quorum` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_sign_file(
    trust: *const petrel_trust,
    key: *const petrel_signing_key,
    path: *const c_char,
    claims: *const petrel_claims,
    signature_path: *const c_char,
    quorum: *mut petrel_quorum,
) -> petrel_status {
    // SAFETY: the caller promises that `trust` is a live handle and `quorum` is writable, unless they
    // are null, and that the other pointers are as `petrel_sign_file` has them.
    guard(|| unsafe {
        let trust = Some(&required(trust)?.store);
        counting(quorum, |observer| {
            sign_file(trust, key, path, claims, signature_path, |output| output, observer)
        })
    })
}

/// Adds the key's statement to the signature file or manifest at `path`, or renews it, as
/// `petrel cosign` does. `approve` gets `context` and what the statements there that verify say. If
/// it returns false, the status is `PETREL_DECLINED`. `context` and `quorum` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_cosign(
    trust: *const petrel_trust,
    key: *const petrel_signing_key,
    path: *const c_char,
    approve: Option<
        unsafe extern "C" fn(context: *mut c_void, release: *const petrel_release) -> bool,
    >,
    context: *mut c_void,
    quorum: *mut petrel_quorum,
) -> petrel_status {
    // SAFETY: the caller promises that `trust` and `key` are live handles, `path` is a terminated
    // string, `approve` takes `context`, and `quorum` is writable. Any may be null instead. What
    // `shown` points to outlives the call of `approve`.
    guard(|| unsafe {
        let (trust, key, approve) =
            (&required(trust)?.store, &required(key)?.0, approve.ok_or(NULL)?);
        let release = Cosigning::open(boundary::path(path)?, trust, &Unattended(None))?;
        release.check_signer(key.scheme(), key.fingerprint())?;
        let first =
            release.statements().next().expect("a release opens only if a statement verifies");
        let [purpose, algorithm] =
            [first.purpose(), first.digest_algorithm().map_or("", Digest::name)]
                .map(|text| CString::new(text).expect("both are visible ASCII"));
        let shown = petrel_release {
            name: first.name().as_ptr(),
            name_len: first.name().len(),
            purpose: purpose.as_ptr(),
            counter: first.counter(),
            digest_algorithm: algorithm.as_ptr(),
            digest: first.digest().as_ptr(),
            digest_len: first.digest().len(),
            length: release.list().map_or(first.length(), |list| list.len() as u64),
            list: release.list().map_or(ptr::null(), <[u8]>::as_ptr),
        };
        if !approve(context, &shown) {
            return Err(Error::bare(PETREL_DECLINED));
        }
        counting(quorum, |observer| Ok(key.cosign(&release, observer)?))
    })
}
