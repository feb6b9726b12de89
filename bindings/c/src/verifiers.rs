//! The parameter sets of the verify-only build. Each is a symbol of its own, so that the linker
//! keeps only those that the firmware names.
#![allow(missing_docs, reason = "each is named after its scheme")]

use petrel_core::device::insecure::*;
use petrel_core::device::*;

/// A parameter set's verifier. Each is named after its scheme, and serves its `+ed25519` hybrid
/// too. A composite's links Ed25519 itself.
// One pointer, since a program that links a shared library's data depends on its size.
pub struct petrel_verifier(pub(crate) &'static Set);

/// The verifier of a hybrid's classical half.
pub struct petrel_classical(pub(crate) Classical);

/// For `petrel_loader`. Firmware that does not name it links no Ed25519.
#[unsafe(no_mangle)]
pub static petrel_ed25519: petrel_classical = petrel_classical(Classical::ED25519);

// Written out, because cbindgen expands no macros.
#[unsafe(no_mangle)]
pub static petrel_solmae_512: petrel_verifier = petrel_verifier(&SOLMAE_512);
#[unsafe(no_mangle)]
pub static petrel_solmae_1024: petrel_verifier = petrel_verifier(&SOLMAE_1024);
#[unsafe(no_mangle)]
pub static petrel_wavelet_128: petrel_verifier = petrel_verifier(&WAVELET_128);
#[unsafe(no_mangle)]
pub static petrel_wave_128: petrel_verifier = petrel_verifier(&WAVE_128);
#[unsafe(no_mangle)]
pub static petrel_wave_128_precomputed: petrel_verifier = petrel_verifier(&WAVE_128_BFP);
#[unsafe(no_mangle)]
pub static petrel_wavelet_l1: petrel_verifier = petrel_verifier(&WAVELET_L1);
#[unsafe(no_mangle)]
pub static petrel_wave_l1: petrel_verifier = petrel_verifier(&WAVE_L1);
#[unsafe(no_mangle)]
pub static petrel_wave_l1_precomputed: petrel_verifier = petrel_verifier(&WAVE_L1_BFP);
#[unsafe(no_mangle)]
pub static petrel_wavelet_l3: petrel_verifier = petrel_verifier(&WAVELET_L3);
#[unsafe(no_mangle)]
pub static petrel_wave_l3: petrel_verifier = petrel_verifier(&WAVE_L3);
#[unsafe(no_mangle)]
pub static petrel_wave_l3_precomputed: petrel_verifier = petrel_verifier(&WAVE_L3_BFP);
#[unsafe(no_mangle)]
pub static petrel_wavelet_l5: petrel_verifier = petrel_verifier(&WAVELET_L5);
#[unsafe(no_mangle)]
pub static petrel_wave_l5: petrel_verifier = petrel_verifier(&WAVE_L5);
#[unsafe(no_mangle)]
pub static petrel_wave_l5_precomputed: petrel_verifier = petrel_verifier(&WAVE_L5_BFP);
#[unsafe(no_mangle)]
pub static petrel_tachyon_l1: petrel_verifier = petrel_verifier(&TACHYON_L1);
#[unsafe(no_mangle)]
pub static petrel_tachyon_l3: petrel_verifier = petrel_verifier(&TACHYON_L3);
#[unsafe(no_mangle)]
pub static petrel_tachyon_l5: petrel_verifier = petrel_verifier(&TACHYON_L5);
#[unsafe(no_mangle)]
pub static petrel_ml_dsa_44: petrel_verifier = petrel_verifier(&ML_DSA_44);
#[unsafe(no_mangle)]
pub static petrel_ml_dsa_65: petrel_verifier = petrel_verifier(&ML_DSA_65);
#[unsafe(no_mangle)]
pub static petrel_ml_dsa_87: petrel_verifier = petrel_verifier(&ML_DSA_87);
#[unsafe(no_mangle)]
pub static petrel_mldsa44_ed25519_sha512: petrel_verifier =
    petrel_verifier(&MLDSA44_ED25519_SHA512);
#[unsafe(no_mangle)]
pub static petrel_mldsa65_ed25519_sha512: petrel_verifier =
    petrel_verifier(&MLDSA65_ED25519_SHA512);
#[unsafe(no_mangle)]
pub static petrel_xmss_sha2_10_256: petrel_verifier = petrel_verifier(&XMSS_SHA2_10_256);
#[unsafe(no_mangle)]
pub static petrel_xmss_sha2_16_256: petrel_verifier = petrel_verifier(&XMSS_SHA2_16_256);
#[unsafe(no_mangle)]
pub static petrel_xmss_sha2_20_256: petrel_verifier = petrel_verifier(&XMSS_SHA2_20_256);
#[unsafe(no_mangle)]
pub static petrel_xmss_sha2_10_512: petrel_verifier = petrel_verifier(&XMSS_SHA2_10_512);
#[unsafe(no_mangle)]
pub static petrel_insecure_wavelet_64: petrel_verifier = petrel_verifier(&WAVELET_64);
#[unsafe(no_mangle)]
pub static petrel_insecure_wavelet_80: petrel_verifier = petrel_verifier(&WAVELET_80);
#[unsafe(no_mangle)]
pub static petrel_insecure_wavelet_96: petrel_verifier = petrel_verifier(&WAVELET_96);
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_64: petrel_verifier = petrel_verifier(&WAVE_64);
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_64_precomputed: petrel_verifier = petrel_verifier(&WAVE_64_BFP);
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_80: petrel_verifier = petrel_verifier(&WAVE_80);
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_80_precomputed: petrel_verifier = petrel_verifier(&WAVE_80_BFP);
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_96: petrel_verifier = petrel_verifier(&WAVE_96);
#[unsafe(no_mangle)]
pub static petrel_insecure_wave_96_precomputed: petrel_verifier = petrel_verifier(&WAVE_96_BFP);
#[unsafe(no_mangle)]
pub static petrel_insecure_tachyon_paper_128: petrel_verifier = petrel_verifier(&TACHYON_PAPER_128);
#[unsafe(no_mangle)]
pub static petrel_insecure_tachyon_paper_192: petrel_verifier = petrel_verifier(&TACHYON_PAPER_192);
#[unsafe(no_mangle)]
pub static petrel_insecure_tachyon_paper_256: petrel_verifier = petrel_verifier(&TACHYON_PAPER_256);
#[unsafe(no_mangle)]
pub static petrel_insecure_k2sn_h10: petrel_verifier = petrel_verifier(&K2SN_H10);
#[unsafe(no_mangle)]
pub static petrel_insecure_k2sn_h16: petrel_verifier = petrel_verifier(&K2SN_H16);
#[unsafe(no_mangle)]
pub static petrel_insecure_k2sn_h20: petrel_verifier = petrel_verifier(&K2SN_H20);
