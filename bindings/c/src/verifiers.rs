//! The parameter sets of the verify-only build. Each is a symbol of its own, so that the linker
//! keeps only those that the firmware names.
#![allow(missing_docs, reason = "each is named after its scheme")]

use petrel_k2sn::insecure::{K2snH10, K2snH16, K2snH20};
use petrel_ml_dsa::{MlDsa44, MlDsa65, MlDsa87};
use petrel_sig::{BodyLayout, KeyHeader, KeySource, SchemeError};
use petrel_solmae::{Solmae512, Solmae1024};
use petrel_tachyon::insecure::{TachyonPaper128, TachyonPaper192, TachyonPaper256};
use petrel_tachyon::{TachyonL1, TachyonL3, TachyonL5};
use petrel_wave::insecure::{Wave64, Wave80, Wave96, Wavelet64, Wavelet80, Wavelet96};
use petrel_wave::{BfpKeyRef, KeyLayout, Wave128, Wavelet128};
use petrel_xmss::{XmssSha2_10_256, XmssSha2_10_512, XmssSha2_16_256, XmssSha2_20_256};

const HYBRID_SUFFIX: &str = "+ed25519";

pub(crate) type Verdict = Result<(), SchemeError>;

/// Takes a key's body, a message and a signature.
#[derive(Clone, Copy)]
pub(crate) enum Check {
    InPlace(fn(&[u8], &[u8], &[u8]) -> Verdict),
    FromSource(fn(&mut dyn KeySource, &[u8], &[u8]) -> Verdict),
}

/// A parameter set's verifier. Each is named after its scheme, and serves its hybrid too.
// One pointer, since a program that links a shared library's data depends on its size.
pub struct petrel_verifier(pub(crate) &'static Set);

pub(crate) struct Set {
    /// The hybrid's name, which starts with the set's.
    name: [u8; 32],
    name_length: usize,
    layout: BodyLayout,
    pub(crate) check: Check,
}

impl Set {
    const fn new(set: &str, layout: BodyLayout, check: Check) -> Self {
        let mut name = [0; 32];
        let (start, rest) = name.split_at_mut(set.len());
        start.copy_from_slice(set.as_bytes());
        rest.split_at_mut(HYBRID_SUFFIX.len()).0.copy_from_slice(HYBRID_SUFFIX.as_bytes());
        Self { name, name_length: set.len(), layout, check }
    }

    /// The header that starts `key`, if it is of this set or of its hybrid.
    pub(crate) fn header(&'static self, key: &[u8]) -> Option<KeyHeader> {
        [0, HYBRID_SUFFIX.len()].into_iter().find_map(|suffix| {
            let scheme = str::from_utf8(&self.name[..self.name_length + suffix]).ok()?;
            KeyHeader::parse(key, scheme, self.layout).ok()
        })
    }
}

/// Defines `$name::<P>()` for a crate whose keys are small enough to parse onto the stack.
macro_rules! small_keys {
    ($name:ident, $library:ident) => {
        const fn $name<P: $library::ParameterSet>() -> Set {
            let check = Check::InPlace(|key, message, signature| {
                $library::VerifyingKey::<P>::from_bytes(key)?.verify(message, signature)
            });
            Set::new(P::NAME, BodyLayout::Raw, check)
        }
    };
}

small_keys!(solmae, petrel_solmae);
small_keys!(ml_dsa, petrel_ml_dsa);
// XMSS and K2SN-MSS share their key type.
small_keys!(merkle, petrel_xmss);

const fn tachyon<P: petrel_tachyon::ParameterSet>() -> Set {
    Set::new(P::NAME, BodyLayout::Raw, Check::FromSource(petrel_tachyon::verify_from_source::<P>))
}

const fn wave<P: petrel_wave::ParameterSet>() -> Set {
    let check = Check::FromSource(|key, message, signature| {
        petrel_wave::verify_from_source::<P>(key, KeyLayout::Bitsliced, message, signature)
    });
    Set::new(P::NAME, BodyLayout::Bitsliced, check)
}

const fn bfp<P: petrel_wave::FullForm>() -> Set {
    // The body has just been held to its header's digest, so it is intact.
    let check =
        Check::InPlace(|key, message, signature| match BfpKeyRef::<P>::from_intact_bytes(key)? {
            key if key.rows() >= P::BFP_ROWS => key.verify(message, signature),
            _ => Err(SchemeError::InvalidSecretKey("too few rows")),
        });
    Set::new(P::NAME, BodyLayout::Bfp, check)
}

// Written out, because cbindgen expands no macros.
#[unsafe(no_mangle)]
pub static petrel_solmae_512: petrel_verifier = petrel_verifier(&solmae::<Solmae512>());
#[unsafe(no_mangle)]
pub static petrel_solmae_1024: petrel_verifier = petrel_verifier(&solmae::<Solmae1024>());
#[unsafe(no_mangle)]
pub static petrel_wavelet_128: petrel_verifier = petrel_verifier(&wave::<Wavelet128>());
#[unsafe(no_mangle)]
pub static petrel_wave_128: petrel_verifier = petrel_verifier(&wave::<Wave128>());
#[unsafe(no_mangle)]
pub static petrel_wave_128_precomputed: petrel_verifier = petrel_verifier(&bfp::<Wave128>());
#[unsafe(no_mangle)]
pub static petrel_tachyon_l1: petrel_verifier = petrel_verifier(&tachyon::<TachyonL1>());
#[unsafe(no_mangle)]
pub static petrel_tachyon_l3: petrel_verifier = petrel_verifier(&tachyon::<TachyonL3>());
#[unsafe(no_mangle)]
pub static petrel_tachyon_l5: petrel_verifier = petrel_verifier(&tachyon::<TachyonL5>());
#[unsafe(no_mangle)]
pub static petrel_ml_dsa_44: petrel_verifier = petrel_verifier(&ml_dsa::<MlDsa44>());
#[unsafe(no_mangle)]
pub static petrel_ml_dsa_65: petrel_verifier = petrel_verifier(&ml_dsa::<MlDsa65>());
#[unsafe(no_mangle)]
pub static petrel_ml_dsa_87: petrel_verifier = petrel_verifier(&ml_dsa::<MlDsa87>());
#[unsafe(no_mangle)]
pub static petrel_xmss_sha2_10_256: petrel_verifier = petrel_verifier(&merkle::<XmssSha2_10_256>());
#[unsafe(no_mangle)]
pub static petrel_xmss_sha2_16_256: petrel_verifier = petrel_verifier(&merkle::<XmssSha2_16_256>());
#[unsafe(no_mangle)]
pub static petrel_xmss_sha2_20_256: petrel_verifier = petrel_verifier(&merkle::<XmssSha2_20_256>());
#[unsafe(no_mangle)]
pub static petrel_xmss_sha2_10_512: petrel_verifier = petrel_verifier(&merkle::<XmssSha2_10_512>());
#[unsafe(no_mangle)]
pub static petrel_insecure_wavelet_64: petrel_verifier = petrel_verifier(&wave::<Wavelet64>());
#[unsafe(no_mangle)]
pub static petrel_insecure_wavelet_80: petrel_verifier = petrel_verifier(&wave::<Wavelet80>());
#[unsafe(no_mangle)]
pub static petrel_insecure_wavelet_96: petrel_verifier = petrel_verifier(&wave::<Wavelet96>());
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_64: petrel_verifier = petrel_verifier(&wave::<Wave64>());
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_64_precomputed: petrel_verifier = petrel_verifier(&bfp::<Wave64>());
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_80: petrel_verifier = petrel_verifier(&wave::<Wave80>());
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_80_precomputed: petrel_verifier = petrel_verifier(&bfp::<Wave80>());
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_96: petrel_verifier = petrel_verifier(&wave::<Wave96>());
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_96_precomputed: petrel_verifier = petrel_verifier(&bfp::<Wave96>());
#[unsafe(no_mangle)]
pub static petrel_insecure_tachyon_paper_128: petrel_verifier =
    petrel_verifier(&tachyon::<TachyonPaper128>());
#[unsafe(no_mangle)]
pub static petrel_insecure_tachyon_paper_192: petrel_verifier =
    petrel_verifier(&tachyon::<TachyonPaper192>());
#[unsafe(no_mangle)]
pub static petrel_insecure_tachyon_paper_256: petrel_verifier =
    petrel_verifier(&tachyon::<TachyonPaper256>());
#[unsafe(no_mangle)]
pub static petrel_insecure_k2sn_h10: petrel_verifier = petrel_verifier(&merkle::<K2snH10>());
#[unsafe(no_mangle)]
pub static petrel_insecure_k2sn_h16: petrel_verifier = petrel_verifier(&merkle::<K2snH16>());
#[unsafe(no_mangle)]
pub static petrel_insecure_k2sn_h20: petrel_verifier = petrel_verifier(&merkle::<K2snH20>());
