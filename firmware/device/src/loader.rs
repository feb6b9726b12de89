//! The boot loader, but for its scheme.

use petrel_boot::{Refusal, RollbackCounter};
use petrel_sig::{BodyLayout, DeviceKey, KeyHeader, SchemeError};

use crate::board::{self, Flash};
use crate::meter;

const PURPOSE: &str = "firmware";

/// Starts the image if it passes, and otherwise says why not and powers off.
///
/// `verify` checks a message and a post-quantum signature under the key of a header.
pub fn boot(
    scheme: &'static str,
    layout: BodyLayout,
    verify: impl Fn(&KeyHeader, &[u8], &[u8]) -> Result<(), SchemeError>,
) -> ! {
    decide(|| check::<false>(scheme, layout, &verify))
}

/// As [`boot`], for a scheme with an Ed25519 half.
pub fn boot_hybrid(
    scheme: &'static str,
    layout: BodyLayout,
    verify: impl Fn(&KeyHeader, &[u8], &[u8]) -> Result<(), SchemeError>,
) -> ! {
    decide(|| check::<true>(scheme, layout, &verify))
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

fn check<const IS_HYBRID: bool>(
    scheme: &'static str,
    layout: BodyLayout,
    verify: impl Fn(&KeyHeader, &[u8], &[u8]) -> Result<(), SchemeError>,
) -> Result<u64, Refusal> {
    let header = KeyHeader::parse(board::key_slot(), scheme, layout).map_err(|_| Refusal::Key)?;
    let verify = |message: &[u8], signature: &[u8]| verify(&header, message, signature);
    let new_key = if IS_HYBRID { DeviceKey::from_header } else { DeviceKey::without_ed25519 };
    let key = new_key(&header, verify).map_err(|_| Refusal::Key)?;
    let (mut image, mut counter) = (Flash::IMAGE, RollbackCounter::new(Flash::COUNTER, 0));
    petrel_boot::check(&key, PURPOSE, board::signature_slot(), &mut image, &mut counter)
}
