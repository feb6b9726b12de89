//! The parameter sets of the verify-only build. Each is a symbol of its own, so that the linker
//! keeps only those that the firmware names.
#![allow(missing_docs, reason = "each is named after its scheme")]

use petrel_k2sn::insecure::{K2snH10, K2snH16, K2snH20};
use petrel_ml_dsa::{MlDsa44, MlDsa65, MlDsa87};
use petrel_sig::SchemeError;
use petrel_solmae::{Solmae512, Solmae1024};
use petrel_tachyon::insecure::{TachyonPaper128, TachyonPaper192, TachyonPaper256};
use petrel_tachyon::{TachyonL1, TachyonL3, TachyonL5};
use petrel_wave::insecure::{Wave64, Wave80, Wave96, Wavelet64, Wavelet80, Wavelet96};
use petrel_wave::{BfpKeyRef, KeyLayout, Wave128, Wavelet128};
use petrel_xmss::{XmssSha2_10_256, XmssSha2_10_512, XmssSha2_16_256, XmssSha2_20_256};

const HYBRID_SUFFIX: &str = "+ed25519";

/// Takes a key, a message and a signature.
type Verify = fn(&[u8], &[u8], &[u8]) -> Result<(), SchemeError>;

/// A parameter set's verifier. Each is named after its scheme, and serves its hybrid too.
pub struct petrel_verifier {
    /// The hybrid's name, which starts with the set's.
    name: [u8; 32],
    name_length: usize,
    /// The length of a public key. Nothing for a precomputed key, whose length varies.
    pub(crate) key_bytes: Option<usize>,
    pub(crate) verify: Verify,
}

impl petrel_verifier {
    const fn new(set: &str, key_bytes: Option<usize>, verify: Verify) -> Self {
        let mut name = [0; 32];
        let (start, rest) = name.split_at_mut(set.len());
        start.copy_from_slice(set.as_bytes());
        rest.split_at_mut(HYBRID_SUFFIX.len()).0.copy_from_slice(HYBRID_SUFFIX.as_bytes());
        Self { name, name_length: set.len(), key_bytes, verify }
    }

    pub(crate) fn scheme(&self, hybrid: bool) -> &str {
        let length = self.name_length + usize::from(hybrid) * HYBRID_SUFFIX.len();
        str::from_utf8(&self.name[..length]).unwrap_or_default()
    }
}

/// Defines `$name::<P>()` for a crate whose keys are small enough to parse onto the stack.
macro_rules! small_keys {
    ($name:ident, $library:ident) => {
        const fn $name<P: $library::ParameterSet>() -> petrel_verifier {
            petrel_verifier::new(P::NAME, Some(P::PUBLIC_KEY_BYTES), |key, message, signature| {
                $library::VerifyingKey::<P>::from_bytes(key)?.verify(message, signature)
            })
        }
    };
}

small_keys!(solmae, petrel_solmae);
small_keys!(ml_dsa, petrel_ml_dsa);
// XMSS and K2SN-MSS share their key type.
small_keys!(merkle, petrel_xmss);

const fn tachyon<P: petrel_tachyon::ParameterSet>() -> petrel_verifier {
    petrel_verifier::new(P::NAME, Some(P::PUBLIC_KEY_BYTES), |mut key, message, signature| {
        petrel_tachyon::verify_from_source::<P>(&mut key, message, signature)
    })
}

const fn wave<P: petrel_wave::ParameterSet>() -> petrel_verifier {
    petrel_verifier::new(P::NAME, Some(P::PUBLIC_KEY_BYTES), |mut key, message, signature| {
        petrel_wave::verify_from_source::<P>(&mut key, KeyLayout::Compact, message, signature)
    })
}

/// The key's checksum is checked each time, since erased rows would accept forgeries.
const fn bfp<P: petrel_wave::FullForm>() -> petrel_verifier {
    petrel_verifier::new(P::NAME, None, |key, message, signature| {
        match BfpKeyRef::<P>::from_bytes(key)? {
            key if key.rows() >= P::BFP_ROWS => key.verify(message, signature),
            _ => Err(SchemeError::InvalidSecretKey("too few rows")),
        }
    })
}

// Written out, because cbindgen expands no macros.
#[unsafe(no_mangle)]
pub static petrel_solmae_512: petrel_verifier = solmae::<Solmae512>();
#[unsafe(no_mangle)]
pub static petrel_solmae_1024: petrel_verifier = solmae::<Solmae1024>();
#[unsafe(no_mangle)]
pub static petrel_wavelet_128: petrel_verifier = wave::<Wavelet128>();
#[unsafe(no_mangle)]
pub static petrel_wave_128: petrel_verifier = wave::<Wave128>();
#[unsafe(no_mangle)]
pub static petrel_wave_128_precomputed: petrel_verifier = bfp::<Wave128>();
#[unsafe(no_mangle)]
pub static petrel_tachyon_l1: petrel_verifier = tachyon::<TachyonL1>();
#[unsafe(no_mangle)]
pub static petrel_tachyon_l3: petrel_verifier = tachyon::<TachyonL3>();
#[unsafe(no_mangle)]
pub static petrel_tachyon_l5: petrel_verifier = tachyon::<TachyonL5>();
#[unsafe(no_mangle)]
pub static petrel_ml_dsa_44: petrel_verifier = ml_dsa::<MlDsa44>();
#[unsafe(no_mangle)]
pub static petrel_ml_dsa_65: petrel_verifier = ml_dsa::<MlDsa65>();
#[unsafe(no_mangle)]
pub static petrel_ml_dsa_87: petrel_verifier = ml_dsa::<MlDsa87>();
#[unsafe(no_mangle)]
pub static petrel_xmss_sha2_10_256: petrel_verifier = merkle::<XmssSha2_10_256>();
#[unsafe(no_mangle)]
pub static petrel_xmss_sha2_16_256: petrel_verifier = merkle::<XmssSha2_16_256>();
#[unsafe(no_mangle)]
pub static petrel_xmss_sha2_20_256: petrel_verifier = merkle::<XmssSha2_20_256>();
#[unsafe(no_mangle)]
pub static petrel_xmss_sha2_10_512: petrel_verifier = merkle::<XmssSha2_10_512>();
#[unsafe(no_mangle)]
pub static petrel_insecure_wavelet_64: petrel_verifier = wave::<Wavelet64>();
#[unsafe(no_mangle)]
pub static petrel_insecure_wavelet_80: petrel_verifier = wave::<Wavelet80>();
#[unsafe(no_mangle)]
pub static petrel_insecure_wavelet_96: petrel_verifier = wave::<Wavelet96>();
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_64: petrel_verifier = wave::<Wave64>();
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_64_precomputed: petrel_verifier = bfp::<Wave64>();
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_80: petrel_verifier = wave::<Wave80>();
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_80_precomputed: petrel_verifier = bfp::<Wave80>();
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_96: petrel_verifier = wave::<Wave96>();
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_96_precomputed: petrel_verifier = bfp::<Wave96>();
#[unsafe(no_mangle)]
pub static petrel_insecure_tachyon_paper_128: petrel_verifier = tachyon::<TachyonPaper128>();
#[unsafe(no_mangle)]
pub static petrel_insecure_tachyon_paper_192: petrel_verifier = tachyon::<TachyonPaper192>();
#[unsafe(no_mangle)]
pub static petrel_insecure_tachyon_paper_256: petrel_verifier = tachyon::<TachyonPaper256>();
#[unsafe(no_mangle)]
pub static petrel_insecure_k2sn_h10: petrel_verifier = merkle::<K2snH10>();
#[unsafe(no_mangle)]
pub static petrel_insecure_k2sn_h16: petrel_verifier = merkle::<K2snH16>();
#[unsafe(no_mangle)]
pub static petrel_insecure_k2sn_h20: petrel_verifier = merkle::<K2snH20>();
