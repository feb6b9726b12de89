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
    let mut verdict = Err(Refusal::Key);
    meter::measure(&mut || verdict = check(scheme, layout, &verify));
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

fn check(
    scheme: &'static str,
    layout: BodyLayout,
    verify: impl Fn(&KeyHeader, &[u8], &[u8]) -> Result<(), SchemeError>,
) -> Result<u64, Refusal> {
    let header = KeyHeader::parse(board::key_slot(), scheme, layout).map_err(|_| Refusal::Key)?;
    let verify = |message: &[u8], signature: &[u8]| verify(&header, message, signature);
    let key = DeviceKey::from_header(&header, verify).map_err(|_| Refusal::Key)?;
    let (mut image, mut counter) = (Flash::IMAGE, RollbackCounter::new(Flash::COUNTER, 0));
    petrel_boot::check(&key, PURPOSE, board::signature_slot(), &mut image, &mut counter)
}
