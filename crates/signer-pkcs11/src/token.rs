//! From a URI to one token, with one session and one login.

use cryptoki::context::{CInitializeArgs, CInitializeFlags, Pkcs11};
use cryptoki::error::{Error, RvError};
use cryptoki::object::{Attribute, ObjectClass, ObjectHandle};
use cryptoki::session::{Session, UserType};
use cryptoki::slot::Slot;
use cryptoki::types::AuthPin;
use petrel_signer_protocol::{Ask, Outcome, Question};

use crate::uri::Uri;

/// A session in which the user is logged in. Closing an application's last session logs it out.
pub(crate) struct Token {
    // Fields are dropped in this order, so the session closes before the module is finalised.
    pub(crate) session: Session,
    module: Module,
    slot: Slot,
}

/// A module between `C_Initialize` and `C_Finalize`.
struct Module(Pkcs11);

#[derive(Clone, Copy)]
pub(crate) enum Access {
    Read,
    Write,
}

impl Module {
    fn load(uri: &Uri) -> Outcome<Self> {
        let module =
            Pkcs11::new(&uri.module).map_err(|error| format!("cannot load the module: {error}"))?;
        // This program has one thread, so it asks for no locking.
        module.initialize(CInitializeArgs::new(CInitializeFlags::empty())).map_err(explain)?;
        Ok(Self(module))
    }

    fn has_token(&self, slot: Slot, uri: &Uri) -> Result<bool, Error> {
        let (library, place) = (self.0.get_library_info()?, self.0.get_slot_info(slot)?);
        let token = match self.0.get_token_info(slot) {
            // Another reader's card must not keep this one from signing.
            Err(Error::Pkcs11(RvError::TokenNotPresent | RvError::TokenNotRecognized, _)) => {
                return Ok(false);
            }
            token => token?,
        };
        let version = library.library_version();
        Ok(token.token_initialized()
            && uri.matches(&[
                ("library-manufacturer", library.manufacturer_id()),
                ("library-description", library.library_description()),
                ("library-version", &format!("{}.{}", version.major(), version.minor())),
                ("slot-manufacturer", place.manufacturer_id()),
                ("slot-description", place.slot_description()),
                ("slot-id", &slot.id().to_string()),
                ("token", token.label()),
                ("manufacturer", token.manufacturer_id()),
                ("serial", token.serial_number()),
                ("model", token.model()),
            ]))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        _ = self.0.clone().finalize();
    }
}

impl Token {
    /// Opens the one token that `uri` matches. Several are refused before any of them gets the PIN.
    pub(crate) fn open(uri: &Uri, access: Access, ask: Ask<'_>) -> Outcome<Self> {
        let (module, mut slots) = (Module::load(uri)?, Vec::new());
        for slot in module.0.get_slots_with_token().map_err(explain)? {
            slots.extend(module.has_token(slot, uri).map_err(explain)?.then_some(slot));
        }
        let slot = only(&slots, "token", "add token= or serial=")?;
        let session = match access {
            Access::Read => module.0.open_ro_session(slot),
            Access::Write => module.0.open_rw_session(slot),
        };
        let token = Self { session: session.map_err(explain)?, module, slot };
        let info = token.module.0.get_token_info(slot).map_err(explain)?;
        // Private objects are hidden until a login, even where the token does not demand one.
        if info.login_required() || info.user_pin_initialized() {
            token.log_in(UserType::User, ask)?;
        }
        Ok(token)
    }

    /// Tries one PIN, once.
    pub(crate) fn log_in(&self, user: UserType, ask: Ask<'_>) -> Outcome<()> {
        let info = self.module.0.get_token_info(self.slot).map_err(explain)?;
        if info.user_pin_locked() {
            return Err("the token's PIN is locked".into());
        }
        let mut pin = None;
        // A token with a PIN pad is given no PIN.
        if !info.protected_authentication_path() {
            let is_last_try = info.user_pin_final_try();
            let warning = if is_last_try { " (the last try)" } else { "" };
            let text = &format!("PIN of the token {}{warning}", info.label().escape_debug());
            let answer = ask(Question { text, is_last_try })?;
            if answer.is_empty() {
                return Err("the PIN is empty".into());
            }
            pin = Some(AuthPin::from(answer.as_str()));
        }
        match self.session.login(user, pin.as_ref()) {
            Err(Error::Pkcs11(RvError::UserAlreadyLoggedIn, _)) => Ok(()),
            outcome => Ok(outcome.map_err(explain)?),
        }
    }

    /// The objects of this `class` that have the label and the identifier of `uri`.
    pub(crate) fn objects(&self, class: ObjectClass, uri: &Uri) -> Outcome<Vec<ObjectHandle>> {
        let mut template = vec![Attribute::Class(class)];
        template.extend(uri.get("object").map(|label| Attribute::Label(label.into())));
        template.extend(uri.get("id").map(|id| Attribute::Id(id.into())));
        Ok(self.session.find_objects(&template).map_err(explain)?)
    }
}

/// The one item that was `found`.
pub(crate) fn only<T: Copy>(found: &[T], what: &str, if_several: &str) -> Outcome<T> {
    match found {
        [] => Err(format!("the URI matches no {what}").into()),
        [one] => Ok(*one),
        _ => Err(format!("the URI matches {} {what}s; {if_several}", found.len()).into()),
    }
}

/// A short sentence for an error, with the names that the token's own manual will use.
pub(crate) fn explain(error: Error) -> String {
    let Error::Pkcs11(code, function) = error else { return error.to_string() };
    let meaning = match code {
        RvError::PinIncorrect | RvError::PinInvalid | RvError::PinLenRange => "the PIN is wrong",
        RvError::PinLocked => "the token's PIN is locked",
        RvError::PinExpired => "the token's PIN must be changed first",
        RvError::UserPinNotInitialized => "the token has no user's PIN yet",
        RvError::MechanismInvalid => "the token lacks this algorithm",
        RvError::KeyFunctionNotPermitted => "the key may not sign",
        RvError::DataLenRange => "the message is too long for the token",
        RvError::DeviceRemoved | RvError::TokenNotPresent | RvError::SessionHandleInvalid => {
            "the token is gone"
        }
        _ => "the token failed",
    };
    format!("{meaning} (C_{function:?}: {code:?})")
}
