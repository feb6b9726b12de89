//! A linked key's file: a public key, and where its secret is.

use core::fmt;
use std::string::String;
use std::vec::Vec;

use petrel_core::FileKind;
use petrel_core::fields::{Reader, push_string};

use crate::error::Error;
use crate::formats::{Malformed, seal};
use crate::keys::PublicKeyFile;
use crate::schemes::Scheme;

const MAX_NAME_BYTES: usize = 64;
const MAX_LOCATOR_BYTES: usize = 4096;

/// A signer's name, and the text by which that signer finds a key. It is shown as `NAME:LOCATOR`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    name: String,
    locator: String,
}

impl Link {
    /// Takes `NAME:LOCATOR`, or says what is wrong with it.
    pub(super) fn parse(text: &str) -> Result<Self, &'static str> {
        let (name, locator) = text.split_once(':').ok_or("a link is NAME:LOCATOR")?;
        let is_plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        if !is_plain || !(1..=MAX_NAME_BYTES).contains(&name.len()) {
            return Err("a signer's name is 1 to 64 characters from a-z, 0-9 and -");
        }
        if locator.len() > MAX_LOCATOR_BYTES || locator.contains(char::is_control) {
            return Err("a locator has at most 4096 bytes, and no control character");
        }
        Ok(Self { name: name.into(), locator: locator.into() })
    }

    /// The name of the signer's program.
    pub(super) fn program(&self) -> String {
        std::format!("petrel-signer-{}", self.name)
    }

    pub(super) fn locator(&self) -> &str {
        &self.locator
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.name, self.locator)
    }
}

/// The content of a linked key's file.
#[derive(Clone, Debug)]
pub struct LinkedFile {
    pub(super) public: PublicKeyFile,
    /// One for the whole key, or one for each half of a hybrid in either order.
    pub(super) links: Vec<Link>,
}

impl LinkedFile {
    pub(crate) fn parse(mut body: Reader<'_>) -> Result<Self, Error> {
        let (scheme, raw, count) = (body.scheme_name()?, body.string(4)?, body.u8()?);
        let mut links = Vec::new();
        for _ in 0..count {
            links.push(Link::parse(body.text(2)?).map_err(Malformed::Damaged)?);
        }
        body.finish()?;
        let scheme = scheme.parse()?;
        check_shape(scheme, links.len()).map_err(Malformed::Damaged)?;
        Ok(Self { public: PublicKeyFile::from_raw(scheme, raw)?, links })
    }

    pub(crate) fn to_binary(&self) -> Vec<u8> {
        let mut body = Vec::new();
        push_string(&mut body, 1, self.public.scheme().name().as_bytes());
        push_string(&mut body, 4, self.public.as_raw());
        body.push(self.links.len() as u8);
        for link in &self.links {
            push_string(&mut body, 2, std::format!("{link}").as_bytes());
        }
        seal(FileKind::LinkedKey, &[&body])
    }

    /// The public key.
    pub fn public_key(&self) -> &PublicKeyFile {
        &self.public
    }

    /// Where the secret is.
    pub fn links(&self) -> &[Link] {
        &self.links
    }
}

/// Checks that `count` signers can hold a key of `scheme`.
pub(super) fn check_shape(scheme: Scheme, count: usize) -> Result<(), &'static str> {
    if !scheme.operations().has_context {
        return Err("only ML-DSA, alone or with Ed25519, can be linked");
    }
    match (count, scheme.is_hybrid()) {
        (1, false) | (2, true) => Ok(()),
        (1, true) if scheme.is_composite() => Ok(()),
        (_, false) => Err("this scheme takes one link"),
        (_, true) => Err("this scheme takes two links, one for each half"),
    }
}
