//! Keys as other programs store them, in PEM or DER: ML-DSA in SPKI and PKCS#8 (RFC 9881), its
//! composites in both (draft-ietf-lamps-pq-composite-sigs), and XMSS in SPKI (RFC 9802).

use std::string::String;
use std::vec::Vec;

use petrel_base::Error as SchemeError;
use petrel_core::hybrid::Construction;
use pkcs8::der::asn1::{AnyRef, BitStringRef, OctetStringRef};
use pkcs8::der::{Decode, Encode, Tag, Tagged};
use pkcs8::{AlgorithmIdentifierRef, ObjectIdentifier, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use zeroize::Zeroizing;

use super::{PublicKeyFile, SigningKey, VerifyingKey};
use crate::error::{Cause, Error};
use crate::formats::{Malformed, armour, foreign};
use crate::schemes::signers::Pkcs8;
use crate::schemes::{Insecure, Scheme};

const PUBLIC: &str = "PUBLIC KEY";
const PRIVATE: &str = "PRIVATE KEY";
/// The DER header of RFC 9881's seed-only private key: a 32-byte string under the implicit tag 0.
const SEED_ONLY: [u8; 2] = [0x80, 32];
/// The DER tag with which RFC 9881's expanded-only private key starts.
const OCTET_STRING: u8 = 4;
/// The OID id-alg-xmss-hashsig of RFC 9802. The key itself names its parameter set.
const XMSS: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.6.1.5.5.7.6.34");

/// The lengths of ML-DSA's expanded secret keys, from table 2 of FIPS 204.
const EXPANDED_BYTES: [usize; 3] = [2560, 4032, 4896];
const NO_SEED: SchemeError = SchemeError::InvalidSecretKey(
    "it holds only the expanded key, and Petrel needs the seed, which that does not give; export it again with its seed, from where it was made",
);

fn malformed<E>(_: E) -> Error {
    Malformed::Damaged("its DER structure is malformed").into()
}

fn pkcs8_support(
    scheme: Scheme,
) -> Result<(&'static Pkcs8, AlgorithmIdentifierRef<'static>), Error> {
    let why = "has no standard PEM form: only ML-DSA keys, composite keys and XMSS public keys do";
    let (pem, oid) = match (&scheme.operations().secrets.pkcs8, scheme.construction()) {
        (Some(pem), None) => (pem, pem.oid),
        (Some(pem), Some(Construction::Composite(composite))) => (pem, composite.oid),
        _ => return Err(Cause::Unsupported(scheme, why).into()),
    };
    let oid = ObjectIdentifier::new(oid).map_err(malformed)?;
    Ok((pem, AlgorithmIdentifierRef { oid, parameters: None }))
}

fn public_algorithm(scheme: Scheme) -> Result<AlgorithmIdentifierRef<'static>, Error> {
    match scheme.name().starts_with("xmss-") {
        true => Ok(AlgorithmIdentifierRef { oid: XMSS, parameters: None }),
        false => pkcs8_support(scheme).map(|(_, algorithm)| algorithm),
    }
}

/// The DER of a file that is DER itself, or has a PEM block with this `label`.
fn der_of(file: &[u8], label: &str) -> Result<Zeroizing<Vec<u8>>, Malformed> {
    let Ok(parts) = Vec::<AnyRef<'_>>::from_der(file) else {
        return armour::decode_pem(file, label);
    };
    // DER has no label, so the tags of its top-level fields tell which kind of file it is.
    match parts.iter().map(Tagged::tag).collect::<Vec<_>>()[..] {
        [Tag::Sequence, Tag::Sequence, Tag::BitString] => Err(foreign::CERTIFICATE),
        [Tag::Sequence, Tag::OctetString] => Err(foreign::ENCRYPTED),
        [Tag::Sequence, Tag::BitString] if label != PUBLIC => Err(foreign::PUBLIC_KEY),
        [Tag::Integer, ..] if label != PRIVATE => Err(foreign::SECRET_KEY),
        _ => Ok(file.to_vec().into()),
    }
}

fn require(
    found: AlgorithmIdentifierRef<'_>,
    expected: AlgorithmIdentifierRef<'_>,
) -> Result<(), Error> {
    (found == expected)
        .then_some(())
        .ok_or(Malformed::Foreign("a key of another algorithm or parameter set").into())
}

/// The scheme of a public or a secret key in PEM or DER, by its OID.
///
/// # Errors
/// If it is no such key, or none of a scheme that Petrel has.
pub fn scheme_of_pem(text: &[u8], is_secret: bool) -> Result<Scheme, Error> {
    let der = der_of(text, if is_secret { PRIVATE } else { PUBLIC })?;
    let algorithm = match is_secret {
        true => PrivateKeyInfoRef::from_der(&der).map_err(malformed)?.algorithm,
        false => SubjectPublicKeyInfoRef::from_der(&der).map_err(malformed)?.algorithm,
    };
    let is_valid = |scheme| {
        PublicKeyFile::from_pem(scheme, text)
            .is_ok_and(|key| VerifyingKey::of_permitted(&key).is_ok())
    };
    let has_oid = |&scheme: &Scheme| public_algorithm(scheme).is_ok_and(|own| own == algorithm);
    let scheme = Scheme::all().filter(has_oid).find(|&it| algorithm.oid != XMSS || is_valid(it));
    Ok(scheme.ok_or(Malformed::Foreign("a key of an algorithm that Petrel cannot import"))?)
}

impl PublicKeyFile {
    /// Takes a `PUBLIC KEY` block of ML-DSA, a composite or XMSS, or its DER.
    ///
    /// # Errors
    /// [`ErrorKind::Unsupported`](crate::ErrorKind::Unsupported) for other schemes, or if the text
    /// is not such a key of `scheme`.
    pub fn from_pem(scheme: Scheme, text: &[u8]) -> Result<Self, Error> {
        let (algorithm, der) = (public_algorithm(scheme)?, der_of(text, PUBLIC)?);
        let info = SubjectPublicKeyInfoRef::from_der(&der).map_err(malformed)?;
        require(info.algorithm, algorithm)?;
        Self::from_raw(scheme, info.subject_public_key.as_bytes().ok_or(()).map_err(malformed)?)
    }

    /// The key as a `PUBLIC KEY` block, which [`from_pem`](Self::from_pem) reads.
    ///
    /// # Errors
    /// [`ErrorKind::Unsupported`](crate::ErrorKind::Unsupported) unless the scheme is ML-DSA, a
    /// composite or XMSS.
    pub fn to_pem(&self) -> Result<String, Error> {
        let algorithm = public_algorithm(self.scheme())?;
        let subject_public_key = BitStringRef::from_bytes(self.as_raw()).map_err(malformed)?;
        let der = SubjectPublicKeyInfoRef { algorithm, subject_public_key }
            .to_der()
            .map_err(malformed)?;
        Ok(core::mem::take(&mut armour::encode_block(PUBLIC, &der)))
    }
}

impl SigningKey {
    /// Takes an unencrypted `PRIVATE KEY` block of ML-DSA, or its DER, that holds the seed: alone,
    /// or with the expanded key as OpenSSL writes it. A composite's holds its two seeds.
    ///
    /// # Errors
    /// [`ErrorKind::Unsupported`](crate::ErrorKind::Unsupported) for other schemes, or if the text
    /// is not such a key of `scheme`.
    pub fn from_pem(scheme: Scheme, text: &[u8], insecure: Insecure) -> Result<Self, Error> {
        let (pem, algorithm) = pkcs8_support(scheme)?;
        let der = der_of(text, PRIVATE)?;
        let info = PrivateKeyInfoRef::from_der(&der).map_err(malformed)?;
        require(info.algorithm, algorithm)?;
        let inconsistent =
            SchemeError::InvalidSecretKey("its parts do not belong together; export it again");
        let inner = info.private_key.as_bytes();
        let seed = match inner.strip_prefix(&SEED_ONLY) {
            _ if scheme.is_composite() => inner,
            _ if inner.len() == 32 => {
                return Err(Malformed::Foreign(
                    "a bare seed, as Botan writes it and RFC 9881 does not; the last 32 bytes of its DER are the raw key: grep -v - FILE | base64 -d | tail -c 32",
                )
                .into());
            }
            // OpenSSL's `bare-priv` form has no wrapper, and may start with any bytes.
            _ if EXPANDED_BYTES.contains(&inner.len()) => return Err(NO_SEED.into()),
            Some(seed) => seed,
            None if inner.first() == Some(&OCTET_STRING) => return Err(NO_SEED.into()),
            None => {
                let both = Vec::<&OctetStringRef>::from_der(inner).map_err(malformed)?;
                let [seed, expanded] = both[..].try_into().map_err(malformed)?;
                let [seed, expanded] = [seed, expanded].map(OctetStringRef::as_bytes);
                (pem.expands_to)(seed, expanded).then_some(seed).ok_or(inconsistent)?
            }
        };
        let key = Self::from_raw(scheme, seed, insecure)?;
        match info.public_key {
            Some(public) if public.as_bytes() != Some(key.public_key().as_raw()) => {
                Err(inconsistent.into())
            }
            _ => Ok(key),
        }
    }

    /// The key as an unencrypted `PRIVATE KEY` block, in the seed-only form of RFC 9881. A
    /// composite's holds the raw key.
    ///
    /// # Errors
    /// [`ErrorKind::Unsupported`](crate::ErrorKind::Unsupported) unless the scheme is ML-DSA or a
    /// composite.
    pub fn to_pem(&self) -> Result<Zeroizing<String>, Error> {
        let (_, algorithm) = pkcs8_support(self.scheme())?;
        let header = if self.scheme().is_composite() { &[][..] } else { &SEED_ONLY };
        let inner = Zeroizing::new([header, &self.to_raw()].concat());
        let info =
            PrivateKeyInfoRef::new(algorithm, OctetStringRef::new(&inner).map_err(malformed)?);
        Ok(armour::encode_block(PRIVATE, &Zeroizing::new(info.to_der().map_err(malformed)?)))
    }
}
