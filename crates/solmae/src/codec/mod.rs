//! The wire formats, which docs/schemes/solmae.md specifies. Bits fill bytes from the top.

use petrel_base::Error;

use crate::params::{Params, Q};

/// The width of a stored coefficient of h, since q < 2^14.
const PUBLIC_BITS: u32 = 14;

/// The consecutive fields of `width` bits in `bytes`.
#[cfg(feature = "std")]
fn fields(bytes: &[u8], width: u32) -> impl Iterator<Item = u32> {
    let (mut bytes, mut pending, mut count) = (bytes.iter(), 0u32, 0);
    core::iter::from_fn(move || {
        while count < width {
            pending = pending << 8 | u32::from(*bytes.next()?);
            count += 8;
        }
        count -= width;
        Some(pending >> count & ((1 << width) - 1))
    })
}

/// Reads h, with coefficients in 0..q.
pub(crate) fn decode_public_key(params: &Params, bytes: &[u8], h: &mut [i16]) -> Result<(), Error> {
    if bytes.len() != params.public_key_bytes {
        return Err(Error::InvalidPublicKey("wrong length"));
    }
    if bytes[0] != params.public_key_header() {
        return Err(Error::InvalidPublicKey("wrong header byte"));
    }
    // Four coefficients fill seven bytes. Two lie within the first four of those bytes, and two
    // within the last four.
    let mut largest = 0;
    for (four, &[a, b, c, d, e, f, g]) in
        h.as_chunks_mut().0.iter_mut().zip(bytes[1..].as_chunks().0)
    {
        let (first, last) = (u32::from_be_bytes([a, b, c, d]), u32::from_be_bytes([d, e, f, g]));
        let mut field = |bits: u32| {
            let field = bits & ((1 << PUBLIC_BITS) - 1);
            largest = largest.max(field);
            field as i16
        };
        *four = [field(first >> 18), field(first >> 4), field(last >> 14), field(last)];
    }
    if largest >= Q as u32 {
        return Err(Error::InvalidPublicKey("a coefficient is not below the modulus"));
    }
    Ok(())
}

#[cfg(feature = "alloc")]
mod writer;

#[cfg(feature = "std")]
pub(crate) use signer::*;
#[cfg(feature = "alloc")]
pub(crate) use writer::encode_public_key;

#[cfg(feature = "std")]
mod signer {
    use std::vec::Vec;

    use zeroize::Zeroizing;

    use super::writer::BitWriter;
    use super::*;
    use crate::params::SALT_BYTES;

    /// The width of a stored coefficient of F.
    const BIG_BITS: u32 = 8;

    /// The stored part of a secret basis: f, g and F.
    pub(crate) type Basis = [Zeroizing<Vec<i16>>; 3];

    fn secret_widths(params: &Params) -> [u32; 3] {
        [params.secret.small_bits, params.secret.small_bits, BIG_BITS]
    }

    /// Whether `poly` fits signed fields of `width` bits without their most negative value.
    pub(crate) fn fits(poly: &[i16], width: u32) -> bool {
        poly.iter().fold(true, |all, x| all & (x.unsigned_abs() < 1 << (width - 1)))
    }

    /// Whether F, or G, is within ±127.
    pub(crate) fn fits_big(poly: &[i16]) -> bool {
        fits(poly, BIG_BITS)
    }

    /// Writes a basis whose coefficients fit.
    pub(crate) fn encode_secret_key(params: &Params, basis: &Basis) -> Zeroizing<Vec<u8>> {
        let mut writer = BitWriter::new(params.secret.key_bytes, params.secret_key_header(), &[]);
        for (poly, width) in basis.iter().zip(secret_widths(params)) {
            poly.iter().for_each(|&x| writer.push(x as u64 & ((1 << width) - 1), width));
        }
        Zeroizing::new(writer.finish())
    }

    pub(crate) fn decode_secret_key(params: &Params, bytes: &[u8]) -> Result<Basis, Error> {
        if bytes.len() != params.secret.key_bytes {
            return Err(Error::InvalidSecretKey("wrong length"));
        }
        if bytes[0] != params.secret_key_header() {
            return Err(Error::InvalidSecretKey("wrong header byte"));
        }
        let mut rest = &bytes[1..];
        let mut all_fit = true;
        let basis = secret_widths(params).map(|width| {
            let signed = |field: u32| ((field << (32 - width)) as i32 >> (32 - width)) as i16;
            let mut poly = Zeroizing::new(Vec::with_capacity(params.degree));
            poly.extend(fields(rest, width).take(params.degree).map(signed));
            rest = &rest[params.degree * width as usize / 8..];
            all_fit &= fits(&poly, width);
            poly
        });
        petrel_base::secret::published("the caller hears whether a key is valid", all_fit)
            .then_some(basis)
            .ok_or(Error::InvalidSecretKey("a coefficient is out of range"))
    }

    /// Whether the code of `s1` fits a signature: a coefficient x takes 9 + ⌊|x|/128⌋ bits. This
    /// does not branch on `s1`.
    pub(crate) fn s1_fits(params: &Params, s1: &[i16]) -> bool {
        let bits: u32 = s1.iter().map(|x| 9 + u32::from(x.unsigned_abs() >> 7)).sum();
        bits as usize <= 8 * (params.signature_bytes - 1 - SALT_BYTES)
    }

    /// Writes a signature, with Algorithm 11's code of `s1`. That must fit, and must be public,
    /// since this branches on it.
    pub(crate) fn encode_signature(params: &Params, salt: &[u8], s1: &[i16]) -> Vec<u8> {
        let mut writer = BitWriter::new(params.signature_bytes, params.signature_header(), salt);
        for group in s1.as_chunks::<4>().0 {
            // Each code is a sign bit, the low seven bits of |x|, and the rest of |x| in unary.
            // Four codes nearly always fit one `push`.
            let heads = group.map(|x| (x as u16 >> 15 << 7) | x.unsigned_abs() & 0x7f);
            let zeros = group.map(|x| u32::from(x.unsigned_abs() >> 7));
            let codes = heads.into_iter().map(u64::from).zip(zeros);
            let width = zeros.iter().sum::<u32>() + 4 * 9;
            if width <= 56 {
                let join = |all: u64, (head, zeros)| (all << 8 | head) << (zeros + 1) | 1;
                writer.push(codes.fold(0, join), width);
                continue;
            }
            for (head, zeros) in codes {
                writer.push(head, 8);
                (0..=zeros).for_each(|bit| writer.push(u64::from(bit == zeros), 1));
            }
        }
        writer.finish()
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    #[test]
    fn every_coefficient_must_fit_however_many_do_not() {
        assert!(super::fits_big(&[127, -127, 0]));
        for poly in [[128, 0, 0], [0, 0, -128], [128, 128, 0], [128; 3]] {
            assert!(!super::fits_big(&poly), "{poly:?}");
        }
    }
}
