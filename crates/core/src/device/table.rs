//! The one table from a parameter set to the layout of its keys and its heap-free verifier.
#![allow(unused_imports, reason = "which are used depends on the features")]

use super::set::{Check, Classical, verify_hybrid};
use super::{BodyLayout, KeyPin, Set};
use crate::hybrid::{Composite, Construction};

macro_rules! sets {
    ($($feature:literal $constant:ident = $name:literal, $form:ident<$set:ty>;)*) => {$(
        #[doc = concat!("`", $name, "`, ", form!($form))]
        #[cfg(feature = $feature)]
        pub const $constant: Set = {
            let (layout, check) = $form::<$set>();
            Set { names: [$name, concat!($name, "+ed25519")], layout, check, ed25519: None }
        };
    )*};
}

#[allow(unused_macros, reason = "it is used only with a scheme's feature")]
macro_rules! form {
    (bfp) => {
        "under a secret BFP key."
    };
    (wave_stream) => {
        "under a header whose source gives the raw public key, a quarter smaller than its body."
    };
    ($other:ident) => {
        "under a public key."
    };
}

sets! {
    "solmae"  SOLMAE_512           = "solmae-512",       solmae<petrel_solmae::Solmae512>;
    "solmae"  SOLMAE_1024          = "solmae-1024",      solmae<petrel_solmae::Solmae1024>;
    "wave"    WAVELET_128          = "wavelet-128",      wave<petrel_wave::Wavelet128>;
    "wave"    WAVELET_128_STREAMED = "wavelet-128",      wave_stream<petrel_wave::Wavelet128>;
    "wave"    WAVE_128             = "wave-128",         wave<petrel_wave::Wave128>;
    "wave"    WAVE_128_BFP         = "wave-128",         bfp<petrel_wave::Wave128>;
    "wave"    WAVELET_L1           = "wavelet-l1",       wave<petrel_wave::WaveletL1>;
    "wave"    WAVELET_L1_STREAMED  = "wavelet-l1",       wave_stream<petrel_wave::WaveletL1>;
    "wave"    WAVE_L1              = "wave-l1",          wave<petrel_wave::WaveL1>;
    "wave"    WAVE_L1_BFP          = "wave-l1",          bfp<petrel_wave::WaveL1>;
    "wave"    WAVELET_L3           = "wavelet-l3",       wave<petrel_wave::WaveletL3>;
    "wave"    WAVE_L3              = "wave-l3",          wave<petrel_wave::WaveL3>;
    "wave"    WAVE_L3_BFP          = "wave-l3",          bfp<petrel_wave::WaveL3>;
    "wave"    WAVELET_L5           = "wavelet-l5",       wave<petrel_wave::WaveletL5>;
    "wave"    WAVE_L5              = "wave-l5",          wave<petrel_wave::WaveL5>;
    "wave"    WAVE_L5_BFP          = "wave-l5",          bfp<petrel_wave::WaveL5>;
    "tachyon" TACHYON_L1           = "tachyon-l1",       tachyon<petrel_tachyon::TachyonL1>;
    "tachyon" TACHYON_L3           = "tachyon-l3",       tachyon<petrel_tachyon::TachyonL3>;
    "tachyon" TACHYON_L5           = "tachyon-l5",       tachyon<petrel_tachyon::TachyonL5>;
    "ml-dsa"  ML_DSA_44            = "ml-dsa-44",        ml_dsa<petrel_ml_dsa::MlDsa44>;
    "ml-dsa"  ML_DSA_65            = "ml-dsa-65",        ml_dsa<petrel_ml_dsa::MlDsa65>;
    "ml-dsa"  ML_DSA_87            = "ml-dsa-87",        ml_dsa<petrel_ml_dsa::MlDsa87>;
    "xmss"    XMSS_SHA2_10_256     = "xmss-sha2-10-256", merkle<petrel_xmss::XmssSha2_10_256>;
    "xmss"    XMSS_SHA2_16_256     = "xmss-sha2-16-256", merkle<petrel_xmss::XmssSha2_16_256>;
    "xmss"    XMSS_SHA2_20_256     = "xmss-sha2-20-256", merkle<petrel_xmss::XmssSha2_20_256>;
    "xmss"    XMSS_SHA2_10_512     = "xmss-sha2-10-512", merkle<petrel_xmss::XmssSha2_10_512>;
}

macro_rules! composites {
    ($($constant:ident = $name:literal, $composite:ident, $set:ty;)*) => {$(
        #[doc = concat!("`", $name, "`, under a public key. It links the code of Ed25519.")]
        #[cfg(feature = "ml-dsa")]
        pub const $constant: Set = {
            const CONSTRUCTION: Construction = Construction::Composite(&Composite::$composite);
            Set {
                names: [$name; 2],
                layout: BodyLayout::Raw,
                check: Check::in_place(|key, bound, half| {
                    let (key, label) = (key.checked_body()?, CONSTRUCTION.post_quantum_context());
                    petrel_ml_dsa::verify_in_place_with_context::<$set>(key, bound, label, half)
                }),
                ed25519: Some(Classical(|key, ml_dsa, message, signature| {
                    verify_hybrid(CONSTRUCTION, key, ml_dsa, message, signature)
                })),
            }
        };
    )*};
}

composites! {
    MLDSA44_ED25519_SHA512 = "mldsa44-ed25519-sha512", MLDSA44, petrel_ml_dsa::MlDsa44;
    MLDSA65_ED25519_SHA512 = "mldsa65-ed25519-sha512", MLDSA65, petrel_ml_dsa::MlDsa65;
}

/// Sets whose signatures can be forged. They are for study, never for a product.
pub mod insecure {
    #[cfg(feature = "k2sn")]
    use petrel_k2sn::insecure::*;
    #[cfg(feature = "tachyon")]
    use petrel_tachyon::insecure::*;
    #[cfg(feature = "wave")]
    use petrel_wave::insecure::*;

    use super::*;

    sets! {
        "wave"    WAVELET_64        = "wavelet-64",        wave<Wavelet64>;
        "wave"    WAVELET_80        = "wavelet-80",        wave<Wavelet80>;
        "wave"    WAVELET_96        = "wavelet-96",        wave<Wavelet96>;
        "wave"    WAVE_64           = "wave-64",           wave<Wave64>;
        "wave"    WAVE_64_BFP       = "wave-64",           bfp<Wave64>;
        "wave"    WAVE_80           = "wave-80",           wave<Wave80>;
        "wave"    WAVE_80_BFP       = "wave-80",           bfp<Wave80>;
        "wave"    WAVE_96           = "wave-96",           wave<Wave96>;
        "wave"    WAVE_96_BFP       = "wave-96",           bfp<Wave96>;
        "tachyon" TACHYON_PAPER_128 = "tachyon-paper-128", tachyon<TachyonPaper128>;
        "tachyon" TACHYON_PAPER_192 = "tachyon-paper-192", tachyon<TachyonPaper192>;
        "tachyon" TACHYON_PAPER_256 = "tachyon-paper-256", tachyon<TachyonPaper256>;
        "k2sn"    K2SN_H10          = "k2sn-h10",          merkle<K2snH10>;
        "k2sn"    K2SN_H16          = "k2sn-h16",          merkle<K2snH16>;
        "k2sn"    K2SN_H20          = "k2sn-h20",          merkle<K2snH20>;
    }
}

#[cfg(feature = "solmae")]
const fn solmae<P: petrel_solmae::ParameterSet>() -> (BodyLayout, Check) {
    let check = Check::in_place(|key, message, signature| {
        petrel_solmae::verify_in_place::<P>(key.checked_body()?, message, signature)
    });
    (BodyLayout::Raw, check)
}

#[cfg(feature = "ml-dsa")]
const fn ml_dsa<P: petrel_ml_dsa::ParameterSet>() -> (BodyLayout, Check) {
    let check = Check::in_place(|key, message, signature| {
        petrel_ml_dsa::verify_in_place::<P>(key.checked_body()?, message, signature)
    });
    (BodyLayout::Raw, check)
}

#[cfg(any(feature = "xmss", feature = "k2sn"))]
const fn merkle<P: petrel_merkle::ParameterSet>() -> (BodyLayout, Check) {
    let check = Check::in_place(|key, message, signature| {
        petrel_merkle::VerifyingKey::<P>::from_bytes(key.checked_body()?)?
            .verify(message, signature)
    });
    (BodyLayout::Raw, check)
}

#[cfg(feature = "tachyon")]
const fn tachyon<P: petrel_tachyon::ParameterSet>() -> (BodyLayout, Check) {
    let check = Check::from_source(|key, message, signature| {
        key.guard(key.header().body(), |body| {
            petrel_tachyon::verify_from_source::<P>(body, message, signature)
        })
    });
    (BodyLayout::Raw, check)
}

#[cfg(feature = "wave")]
const fn wave<P: petrel_wave::ParameterSet>() -> (BodyLayout, Check) {
    let check = Check::from_source(|key, message, signature| {
        let layout = petrel_wave::KeyLayout::Bitsliced;
        key.guard(key.header().body(), |body| {
            petrel_wave::verify_from_source::<P>(body, layout, message, signature)
        })
    });
    (BodyLayout::Bitsliced, check)
}

#[cfg(feature = "wave")]
const fn wave_stream<P: petrel_wave::ParameterSet>() -> (BodyLayout, Check) {
    let check = Check::from_source(|key, message, signature| {
        let layout = petrel_wave::KeyLayout::Compact;
        let pin = KeyPin::new(P::PUBLIC_KEY_BYTES, key.header().key_sha256());
        key.guard(pin, |raw| petrel_wave::verify_from_source::<P>(raw, layout, message, signature))
    });
    (BodyLayout::Bitsliced, check)
}

#[cfg(feature = "wave")]
const fn bfp<P: petrel_wave::FullForm>() -> (BodyLayout, Check) {
    let check = Check::in_place(|key, message, signature| {
        // The body has just matched the digest in its header, so it is intact.
        let key = petrel_wave::BfpKeyRef::<P>::from_intact_bytes(key.checked_body()?)?;
        key.require_full_strength()?.verify(message, signature)
    });
    (BodyLayout::Bfp, check)
}
