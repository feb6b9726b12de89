//! Where each attempt's salt and coins come from. The message is hashed only once, into the point
//! c.
//!
//! The salt derives from the secret key, fresh entropy and the attempt's number. The coins derive
//! from those and from the stream that gave c. So if the random source is stuck, two messages share
//! a salt but never their coins, and one message gets the same signature again. The derivation
//! is no format, and may change.

use petrel_base::random::Coins;
use petrel_base::secret::published;
use petrel_base::stream::{Shake256Reader, XofReader, tagged_shake256};
use zeroize::Zeroizing;

use crate::params::SALT_BYTES;

/// The byte that tells the signer's hashes apart. The value 1 is reserved: other versions derive
/// secret coins under it.
enum Tag {
    KeyDigest = 0,
    Attempt = 2,
    Coins = 3,
}

/// The hash of a secret key, which takes the key's place when salts and coins are derived.
pub(crate) fn key_digest(set_name: &str, encoded_key: &[u8]) -> Zeroizing<[u8; 32]> {
    next_bytes(&mut tagged_shake256(set_name, Tag::KeyDigest as u8, &[encoded_key]))
}

/// The secrets behind one signature.
#[derive(Clone, Copy)]
pub(crate) struct Hedge<'a> {
    pub(crate) set_name: &'static str,
    pub(crate) key_digest: &'a [u8; 32],
    pub(crate) entropy: &'a [u8; 32],
}

/// The salt of one attempt, and the secret from which its coins are derived.
pub(super) struct Attempt {
    set_name: &'static str,
    pub(super) salt: [u8; SALT_BYTES],
    secret: Zeroizing<[u8; 32]>,
}

impl Hedge<'_> {
    pub(super) fn attempt(self, number: u32) -> Attempt {
        let parts = [self.key_digest, self.entropy, &number.to_le_bytes()[..]];
        let mut stream = tagged_shake256(self.set_name, Tag::Attempt as u8, &parts);
        let salt =
            published("a salt is hash output used for nothing else", *next_bytes(&mut stream));
        Attempt { set_name: self.set_name, salt, secret: next_bytes(&mut stream) }
    }
}

impl Attempt {
    /// Derives the sampler's coins. `point_stream` has just given c, and its next 64 bytes serve as
    /// a digest of the salt and the message.
    pub(super) fn coins(&self, point_stream: &mut Shake256Reader) -> Coins {
        let parts = [&self.secret[..], &*next_bytes::<64>(point_stream)];
        let mut stream = tagged_shake256(self.set_name, Tag::Coins as u8, &parts);
        let (key, nonce) = (next_bytes(&mut stream), next_bytes(&mut stream));
        Coins::with_nonce(&key, &nonce)
    }
}

fn next_bytes<const N: usize>(stream: &mut Shake256Reader) -> Zeroizing<[u8; N]> {
    let mut bytes = Zeroizing::new([0; N]);
    stream.read(&mut *bytes);
    bytes
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use petrel_base::stream::shake256;

    use super::*;

    /// An attempt's salt, and the start of its coins.
    fn draw(key: u8, entropy: u8, number: u32, message: &[u8]) -> ([u8; SALT_BYTES], [u8; 16]) {
        let hedge = Hedge { set_name: "set", key_digest: &[key; 32], entropy: &[entropy; 32] };
        let (attempt, mut block) = (hedge.attempt(number), [0; 16]);
        // The salt is left out, so that the coins must depend on the secrets in their own right.
        attempt.coins(&mut shake256(&[message])).fill(&mut block);
        (attempt.salt, block)
    }

    #[test]
    fn coins_depend_on_every_input_and_the_salt_on_all_but_the_message() {
        let draws = [
            draw(0, 0, 0, b"a"),
            draw(1, 0, 0, b"a"),
            draw(0, 1, 0, b"a"),
            draw(0, 0, 1, b"a"),
            draw(0, 0, 0, b"b"),
        ];
        assert_eq!(BTreeSet::from(draws.map(|(_, coins)| coins)).len(), 5);
        assert_eq!(BTreeSet::from(draws.map(|(salt, _)| salt)).len(), 4);
        assert_eq!(draws[0].0, draws[4].0);
    }

    /// The expected bytes come from Python's SHAKE256 and OpenSSL's AES.
    #[test]
    fn the_derivation_is_the_documented_one() {
        let (salt, coins) = draw(1, 2, 3, b"a");
        assert_eq!(hex::encode(&salt[..16]), "2df003a08aeea4187c97ee1dda6285ca");
        assert_eq!(hex::encode(coins), "1915669f889ae150edfee85ab64f36eb");
    }
}
