//! Encrypts a secret under a passphrase, with Argon2id and XChaCha20-Poly1305. See "Secret key and
//! BFP key" in docs/spec/formats.md.

use std::vec::Vec;

use argon2::{Algorithm, Argon2, Block, Params, Version};
use chacha20poly1305::{AeadInOut, KeyInit, XChaCha20Poly1305};
use petrel_base::random::{SysRng, fresh_seed};
use petrel_core::fields::Reader;
use zeroize::Zeroizing;

use crate::error::{Cause, Error};
use crate::formats::Malformed;

const CLEAR: u8 = 0;
const ARGON2ID_XCHACHA: u8 = 1;
const TAG_BYTES: usize = 16;

/// Argon2id's memory in KiB, passes and lanes: the second recommended option of RFC 9106, section
/// 4.
const DEFAULT_COST: [u32; 3] = [64 << 10, 3, 4];
/// The highest cost that a file may ask for, so that a hostile one cannot exhaust memory or time.
const MAX_COST: [u32; 3] = [1 << 20, 16, 16];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Encryption {
    cost: [u32; 3],
    salt: [u8; 16],
    nonce: [u8; 24],
}

impl Encryption {
    pub(super) fn fresh() -> Result<Self, Error> {
        let (salt, nonce) = (fresh_seed(&mut SysRng)?, fresh_seed(&mut SysRng)?);
        Ok(Self {
            cost: DEFAULT_COST,
            salt: core::array::from_fn(|i| salt[i]),
            nonce: core::array::from_fn(|i| nonce[i]),
        })
    }

    pub(super) fn read(body: &mut Reader<'_>) -> Result<Option<Self>, Malformed> {
        match body.u8()? {
            CLEAR => return Ok(None),
            ARGON2ID_XCHACHA => {}
            _ => return Err(Malformed::Unsupported("kind of encryption")),
        }
        let cost = [body.u32()?, body.u32()?, body.u32()?];
        let encryption = Self { cost, salt: *body.array()?, nonce: *body.array()? };
        encryption.params()?;
        Ok(Some(encryption))
    }

    pub(super) fn write(encryption: Option<&Self>, bytes: &mut Vec<u8>) {
        let Some(Self { cost, salt, nonce }) = encryption else { return bytes.push(CLEAR) };
        bytes.push(ARGON2ID_XCHACHA);
        bytes.extend(cost.map(u32::to_le_bytes).as_flattened().iter().chain(salt).chain(nonce));
    }

    fn params(&self) -> Result<Params, Malformed> {
        if self.cost.iter().zip(MAX_COST).any(|(&cost, highest)| cost > highest) {
            return Err(Malformed::BadField(
                "a passphrase hash may cost at most 1 GiB, 16 passes and 16 lanes",
            ));
        }
        let [memory, passes, lanes] = self.cost;
        Params::new(memory, passes, lanes, Some(32))
            .map_err(|_| Malformed::BadField("the cost of the passphrase hash is too low"))
    }

    fn cipher(&self, passphrase: &[u8]) -> Result<XChaCha20Poly1305, Error> {
        let params = self.params()?;
        let mut memory = Zeroizing::new(Vec::new());
        let out_of_memory = Cause::OutOfMemory { mebibytes: self.cost[0].div_ceil(1024) };
        memory.try_reserve_exact(params.block_count()).map_err(|_| out_of_memory)?;
        memory.resize(params.block_count(), Block::new());
        let mut key = Zeroizing::new([0; 32]);
        Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
            .hash_password_into_with_memory(passphrase, &self.salt, &mut *key, &mut memory[..])
            .map_err(|_| Malformed::BadField("the passphrase is too long"))?;
        Ok(XChaCha20Poly1305::new((&*key).into()))
    }

    /// Encrypts `secret`, and binds `header` to it.
    pub(super) fn seal(
        &self,
        passphrase: &[u8],
        header: &[u8],
        secret: &[u8],
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        if passphrase.is_empty() {
            return Err(Cause::PassphraseRequired.into());
        }
        let mut sealed = Zeroizing::new(Vec::with_capacity(secret.len() + TAG_BYTES));
        sealed.extend_from_slice(secret);
        self.cipher(passphrase)?
            .encrypt_in_place(&self.nonce.into(), header, &mut *sealed)
            .map_err(|_| Malformed::BadField("the key is too long"))?;
        Ok(sealed)
    }

    pub(super) fn open(
        &self,
        passphrase: &[u8],
        header: &[u8],
        sealed: &[u8],
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        let mut secret = Zeroizing::new(sealed.to_vec());
        // The file's checksum has passed, so a failure here means a wrong passphrase, not damage.
        self.cipher(passphrase)?
            .decrypt_in_place(&self.nonce.into(), header, &mut *secret)
            .map_err(|_| Cause::WrongPassphrase)?;
        Ok(secret)
    }
}
