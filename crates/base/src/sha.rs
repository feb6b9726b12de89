//! SHA-256 and SHA-512 for all code that runs on a device. Small processors get compact versions,
//! since those of the `sha2` crate take 34 kB of flash.

pub use sha2::Digest;

crate::by_word_size! {
    narrow { pub use crate::sha2_compact::{Sha256, Sha512}; }
    wide { pub use sha2::{Sha256, Sha512}; }
}

/// SHA-256 of the concatenated `parts`.
#[inline(never)]
pub fn sha256(parts: &[&[u8]]) -> [u8; 32] {
    let mut hash = Sha256::new();
    parts.iter().for_each(|part| hash.update(part));
    hash.finalize().into()
}

/// SHA-512 of the concatenated `parts`.
#[inline(never)]
pub fn sha512(parts: &[&[u8]]) -> [u8; 64] {
    let mut hash = Sha512::new();
    parts.iter().for_each(|part| hash.update(part));
    hash.finalize().into()
}

#[cfg(test)]
mod tests {
    use super::Digest;
    use crate::sha2_compact;

    fn compare<Compact: Digest, Oracle: Digest>() {
        let input: [u8; 400] =
            core::array::from_fn(|index| super::sha256(&[&index.to_le_bytes()])[0]);
        for length in 0..=input.len() {
            let expected = Oracle::digest(&input[..length]);
            for piece in [1, 7, 63, 64, 65, 127, 128, 129, 400] {
                let hash = input[..length].chunks(piece).fold(Compact::new(), Digest::chain_update);
                assert_eq!(hash.finalize()[..], expected[..], "{length} in pieces of {piece}");
            }
        }
    }

    #[test]
    fn the_compact_hashes_match_the_sha2_crate_at_every_length_and_in_any_pieces() {
        compare::<sha2_compact::Sha256, sha2::Sha256>();
        compare::<sha2_compact::Sha512, sha2::Sha512>();
    }
}
