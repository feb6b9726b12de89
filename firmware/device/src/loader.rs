//! The boot loader, but for its scheme and its digest.

use petrel_boot::{Hash, Refusal, RollbackCounter};
use petrel_core::device::{Set, StoredKey};
use petrel_core::{KeySource, Policy};

use crate::board::{self, Flash};
use crate::meter;

/// An image that was signed with no counter has 0, and could never be told from an older one.
const POLICY: Policy<'_> = Policy::new().purpose("firmware").min_counter(1);

/// Starts the image if a key of `set` signed it, and otherwise says why not and powers off. The
/// key is inside the chip.
#[inline(always)]
pub fn boot(set: &Set, hash: Hash) -> ! {
    decide(|| {
        let key = stored_key(set)?;
        meter::count_key_bytes(key.header().body().length());
        check(&key, hash)
    })
}

/// As [`boot`], for a key whose header is inside the chip, and whose body `open` gives.
#[inline(always)]
pub fn boot_from<S: KeySource>(set: &Set, hash: Hash, open: impl Fn() -> S) -> ! {
    decide(|| check(&stored_key(set)?.with_source(&mut open()), hash))
}

fn stored_key(set: &Set) -> Result<StoredKey<'_>, Refusal> {
    StoredKey::new(set, board::key_slot()).map_err(|_| Refusal::Key)
}

fn decide(check: impl Fn() -> Result<u64, Refusal>) -> ! {
    let mut verdict = Err(Refusal::Key);
    meter::measure(&mut || verdict = check());
    match verdict {
        Ok(counter) => {
            board::say(format_args!("accepted: counter {counter}"));
            board::start_image()
        }
        Err(refusal) => {
            board::say(format_args!("refused: {refusal}"));
            board::power_off(false)
        }
    }
}

fn check(key: &StoredKey<'_>, hash: Hash) -> Result<u64, Refusal> {
    let (mut image, mut counter) = (Flash::IMAGE, RollbackCounter::new(Flash::COUNTER, 0));
    let signature = board::signature_slot();
    let accepted = petrel_boot::accept(&[key], POLICY, signature, &mut image, hash, &mut counter)?;
    // The application cannot write the counter, so it leaves a mark for the next boot.
    if board::is_confirmed() {
        accepted.confirm(&mut counter)?;
    }
    Ok(accepted.counter())
}
