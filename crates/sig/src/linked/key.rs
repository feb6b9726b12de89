//! Links a key, and signs with it. Every signature is verified before anyone sees it.

use std::path::{Path, PathBuf};
use std::vec::Vec;

use petrel_core::{FileKind, RESERVED_PREFIX, Sealed};
use zeroize::Zeroizing;

use super::file::check_shape;
use super::program::{ED25519, Program, User};
use super::{Link, LinkedFile, SignerFault};
use crate::error::{Cause, Error, at};
use crate::files::{Output, interruptible};
use crate::formats::armour;
use crate::keys::{PublicKeyFile, VerifyingKey};
use crate::observer::Observer;
use crate::schemes::Scheme;

/// A linked key whose programs are running. They end when it is dropped.
pub(crate) struct LinkedKey {
    holders: Holders,
    public: VerifyingKey,
    path: PathBuf,
    standing: Option<Zeroizing<Vec<u8>>>,
}

/// The programs that hold a key.
struct Holders {
    /// It holds the whole key, unless there is an `ed25519`.
    main: Program,
    ed25519: Option<Program>,
}

/// Asks the signers of one or two `links`, each `NAME:LOCATOR`, for their public keys and a trial
/// signature, and writes the linked `key` and its `public` key. Two links need a `scheme`.
///
/// # Errors
/// If the links do not make a key of that scheme, a signer fails, or writing does.
pub fn link_key(
    links: &[impl AsRef<str>],
    scheme: Option<Scheme>,
    (key, public): (&Output, &Output),
    observer: &dyn Observer,
) -> Result<PublicKeyFile, Error> {
    let links = links.iter().map(|text| Link::parse(text.as_ref()));
    let links = links.collect::<Result<Vec<_>, _>>().map_err(Cause::BadLink)?;
    match scheme {
        Some(scheme) => check_shape(scheme, links.len()).map_err(Cause::BadLink)?,
        None if links.len() == 1 => {}
        None => return Err(Cause::BadLink("two links need the name of their hybrid").into()),
    }
    let holders = Holders::start(&links, User { path: key.path(), observer, standing: None })?;
    let file = LinkedFile { public: holders.public_key(scheme)?, links };
    // A token can report a public key that is not that of the key which signs. The prefix alone is
    // neither a statement nor a raw message.
    let linked =
        LinkedKey::of(holders, VerifyingKey::of_permitted(&file.public)?, key.path(), observer);
    linked.sign(&RESERVED_PREFIX, b"", observer)?;
    let texts = (armour::encode_as(FileKind::LinkedKey, &file.to_binary()), file.public.to_text());
    key.write_pair(texts.0.as_bytes(), (public, texts.1.as_bytes()), observer)?;
    Ok(file.public)
}

impl Holders {
    fn start(links: &[Link], user: User<'_>) -> Result<Self, Error> {
        let mut main = Program::start(&links[0], user)?;
        let mut ed25519 = links.get(1).map(|link| Program::start(link, user)).transpose()?;
        if let Some(second) = ed25519.as_mut().filter(|_| main.algorithm == ED25519) {
            core::mem::swap(&mut main, second);
        }
        Ok(Self { main, ed25519 })
    }

    /// The key that the programs have reported, which must be one of the `wanted` scheme.
    fn public_key(&self, wanted: Option<Scheme>) -> Result<PublicKeyFile, Error> {
        let Self { main, ed25519 } = self;
        if main.algorithm == ED25519 {
            let why = "Ed25519 is only a half: link it with an ML-DSA key, and name their hybrid";
            return Err(Cause::BadLink(why).into());
        }
        let is_reported = |it: &Scheme| it.name() == main.algorithm && check_shape(*it, 1).is_ok();
        let reported = Scheme::all().find(is_reported);
        let reported =
            reported.ok_or_else(|| main.stop(SignerFault::Protocol("its algorithm is unknown")))?;
        let scheme = wanted.unwrap_or(reported);
        let is_of_scheme = match ed25519 {
            None => scheme == reported,
            Some(half) => half.algorithm == ED25519 && scheme.post_quantum_half() == reported,
        };
        if !is_of_scheme {
            let found = ed25519.iter().chain([main]).map(|program| program.algorithm.as_str());
            return Err(
                Cause::LinkedOtherScheme(found.collect::<Vec<_>>().join(" and "), scheme).into()
            );
        }
        let invalid = || self.blame(SignerFault::Protocol("its public key is not valid"));
        if main.key.len() != reported.public_key_bytes() {
            return Err(invalid());
        }
        let raw = scheme.join(ed25519.as_ref().map_or(&[], |half| &half.key), &main.key);
        let public = PublicKeyFile::from_raw(scheme, &raw).map_err(|_| invalid())?;
        VerifyingKey::of_permitted(&public).map_err(|_| invalid())?;
        Ok(public)
    }

    /// Stops the programs for a `fault` that may be either's.
    fn blame(&self, fault: SignerFault) -> Error {
        let programs = || self.ed25519.iter().chain([&self.main]);
        programs().for_each(|program| drop(program.stop(fault.clone())));
        let mut names: Vec<_> = programs().map(Program::name).collect();
        names.dedup();
        Cause::Signer(names.join(" or "), fault).into()
    }
}

impl LinkedKey {
    /// Starts the programs of the `file` that was read from `path`, and checks that they still hold
    /// its key.
    pub(crate) fn open(
        file: &LinkedFile,
        path: &Path,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let public = VerifyingKey::of_permitted(&file.public).map_err(at(path))?;
        let user = User { path, observer, standing: None };
        let holders = Holders::start(&file.links, user).map_err(at(path))?;
        if !holders.public_key(Some(public.scheme())).is_ok_and(|held| held == file.public) {
            return Err(holders.blame(SignerFault::OtherKey).at(path));
        }
        Ok(Self::of(holders, public, path, observer))
    }

    fn of(holders: Holders, public: VerifyingKey, path: &Path, observer: &dyn Observer) -> Self {
        Self { holders, public, path: path.into(), standing: observer.standing_passphrase() }
    }

    /// A signature on `message` that verifies. A `context` comes only with a raw message.
    pub(crate) fn sign(
        &self,
        message: &[u8],
        context: &[u8],
        observer: &dyn Observer,
    ) -> Result<Vec<u8>, Error> {
        let standing = self.standing.as_ref().map(|it| &it[..]);
        let user = User { path: &self.path, observer, standing };
        // A signer may wait for its user, and nothing is staged yet.
        interruptible(|| {
            let signature = self.unverified(message, context, user)?;
            let is_valid = match context {
                [] => self.public.verify_message(message, &signature).is_ok(),
                _ => self.public.verify_raw_with_context(message, context, &signature).is_ok(),
            };
            if is_valid {
                Ok(signature)
            } else {
                Err(self.holders.blame(SignerFault::WrongSignature))
            }
        })
    }

    fn unverified(&self, message: &[u8], context: &[u8], user: User<'_>) -> Result<Vec<u8>, Error> {
        let Holders { main, ed25519 } = &self.holders;
        let scheme = self.public.scheme();
        let Some((ed25519, construction)) = ed25519.as_ref().zip(scheme.construction()) else {
            if scheme.is_composite() && !context.is_empty() {
                let why = "takes no context from a signer that holds both halves";
                return Err(Cause::Unsupported(scheme, why).into());
            }
            return main.sign(message, context, user);
        };
        let bound = construction
            .with_bound(self.public.identity(), message, context, |it| Ok(it.to_vec()))?;
        let classical = ed25519.sign(&bound, b"", user)?;
        Ok(scheme.join(&classical, &main.sign(&bound, construction.post_quantum_context(), user)?))
    }
}
