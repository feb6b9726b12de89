//! The catalogue's table, with one line for each parameter set. Names and key layouts come from the
//! table in `device`. Each of Petrel's own hybrids is derived from its post-quantum set.

use petrel_core::Digest;
use petrel_core::device::insecure::*;
use petrel_core::device::*;
use petrel_core::hybrid::Composite;
use petrel_k2sn::insecure::{K2snH10, K2snH16, K2snH20};
use petrel_ml_dsa::{MlDsa44, MlDsa65, MlDsa87};
use petrel_solmae::{Solmae512, Solmae1024};
use petrel_tachyon::insecure::{TachyonPaper128, TachyonPaper192, TachyonPaper256};
use petrel_tachyon::{TachyonL1, TachyonL3, TachyonL5};
use petrel_wave::insecure::{Wave64, Wave80, Wave96, Wavelet64, Wavelet80, Wavelet96};
use petrel_wave::{Wave128, WaveL1, WaveL3, WaveL5, Wavelet128, WaveletL1, WaveletL3, WaveletL5};
use petrel_xmss::{XmssSha2_10_256, XmssSha2_10_512, XmssSha2_16_256, XmssSha2_20_256};

use super::erased::Operations;
use super::{Status, adapters};

pub(super) struct Entry {
    /// The name of the set alone, and that of its hybrid.
    pub(super) names: [&'static str; 2],
    pub(super) layout: BodyLayout,
    pub(super) reads_key_in_pieces: bool,
    pub(super) status: Status,
    /// The NIST level that the set aims at, or 0 for an insecure set.
    pub(super) level: u8,
    pub(super) digest: Digest,
    pub(super) note: &'static str,
    /// Those of the post-quantum half, if this is a composite.
    pub(super) operations: Operations,
    pub(super) composite: Option<&'static Composite>,
}

macro_rules! entries {
    ($(
        $device:ident, $status:ident, $level:literal, $digest:ident, $note:expr,
        $adapter:ident<$set:ty> $(in $composite:ident)?;
    )*) => {
        &[$(Entry {
            names: $device.names,
            layout: $device.layout,
            reads_key_in_pieces: $device.reads_from_source(),
            status: Status::$status,
            level: $level,
            digest: Digest::$digest,
            note: $note,
            operations: adapters::$adapter::<$set>(),
            composite: composite!($($composite)?),
        }),*]
    };
}

macro_rules! composite {
    () => {
        None
    };
    ($name:ident) => {
        Some(&Composite::$name)
    };
}

const SOLMAE: &str = "NTRU lattices, with Falcon's sizes";
const WAVELET: &str = "codes, short signatures";
const WAVE: &str = "codes, with `key precompute`";
const WAVE_2019: &str = "the dimensions of 2019, with no margin; for new keys use -l1";
const TACHYON: &str = "a compact knapsack, on our own parameters";
const ML_DSA: &str = "module lattices, FIPS 204";
const COMPOSITE: &str = "ML-DSA and Ed25519, both required: the IETF's composite";
const XMSS: &str = "hashes, RFC 8391; stateful";
const SMALL_WAVE: &str = "too small to trust; use wavelet-l1 or wave-l1";
const PAPER_TACHYON: &str = "we estimate about 33 bits of security; use tachyon-l1, -l3 or -l5";
const K2SN: &str =
    "one signature lets anyone forge; for a stateful scheme use XMSS, such as xmss-sha2-10-256";

/// The first entry's hybrid is the default scheme.
pub(super) static ENTRIES: &[Entry] = entries! {
    SOLMAE_512,        Research, 1, Blake3, SOLMAE,        solmae<Solmae512>;
    SOLMAE_1024,       Research, 5, Sha512, SOLMAE,        solmae<Solmae1024>;
    WAVELET_128,       Research, 1, Blake3, WAVE_2019,     wavelet<Wavelet128>;
    WAVE_128,          Research, 1, Blake3, WAVE_2019,     wave<Wave128>;
    WAVELET_L1,        Research, 1, Blake3, WAVELET,       wavelet<WaveletL1>;
    WAVE_L1,           Research, 1, Blake3, WAVE,          wave<WaveL1>;
    WAVELET_L3,        Research, 3, Sha512, WAVELET,       wavelet<WaveletL3>;
    WAVE_L3,           Research, 3, Sha512, WAVE,          wave<WaveL3>;
    WAVELET_L5,        Research, 5, Sha512, WAVELET,       wavelet<WaveletL5>;
    WAVE_L5,           Research, 5, Sha512, WAVE,          wave<WaveL5>;
    TACHYON_L1,        Research, 1, Blake3, TACHYON,       tachyon<TachyonL1>;
    TACHYON_L3,        Research, 3, Sha512, TACHYON,       tachyon<TachyonL3>;
    TACHYON_L5,        Research, 5, Sha512, TACHYON,       tachyon<TachyonL5>;
    ML_DSA_44,         Standard, 2, Blake3, ML_DSA,        ml_dsa<MlDsa44>;
    ML_DSA_65,         Standard, 3, Sha512, ML_DSA,        ml_dsa<MlDsa65>;
    ML_DSA_87,         Standard, 5, Sha512, ML_DSA,        ml_dsa<MlDsa87>;
    MLDSA44_ED25519_SHA512, Standard, 2, Blake3, COMPOSITE, ml_dsa<MlDsa44> in MLDSA44;
    MLDSA65_ED25519_SHA512, Standard, 3, Sha512, COMPOSITE, ml_dsa<MlDsa65> in MLDSA65;
    XMSS_SHA2_10_256,  Standard, 5, Sha512, XMSS,          merkle<XmssSha2_10_256>;
    XMSS_SHA2_16_256,  Standard, 5, Sha512, XMSS,          merkle<XmssSha2_16_256>;
    XMSS_SHA2_20_256,  Standard, 5, Sha512, XMSS,          merkle<XmssSha2_20_256>;
    XMSS_SHA2_10_512,  Standard, 5, Sha512, XMSS,          merkle<XmssSha2_10_512>;
    WAVELET_64,        Insecure, 0, Blake3, SMALL_WAVE,    wavelet<Wavelet64>;
    WAVELET_80,        Insecure, 0, Blake3, SMALL_WAVE,    wavelet<Wavelet80>;
    WAVELET_96,        Insecure, 0, Blake3, SMALL_WAVE,    wavelet<Wavelet96>;
    WAVE_64,           Insecure, 0, Blake3, SMALL_WAVE,    wave<Wave64>;
    WAVE_80,           Insecure, 0, Blake3, SMALL_WAVE,    wave<Wave80>;
    WAVE_96,           Insecure, 0, Blake3, SMALL_WAVE,    wave<Wave96>;
    TACHYON_PAPER_128, Insecure, 0, Blake3, PAPER_TACHYON, tachyon<TachyonPaper128>;
    TACHYON_PAPER_192, Insecure, 0, Blake3, PAPER_TACHYON, tachyon<TachyonPaper192>;
    TACHYON_PAPER_256, Insecure, 0, Blake3, PAPER_TACHYON, tachyon<TachyonPaper256>;
    K2SN_H10,          Insecure, 0, Blake3, K2SN,          merkle<K2snH10>;
    K2SN_H16,          Insecure, 0, Blake3, K2SN,          merkle<K2snH16>;
    K2SN_H20,          Insecure, 0, Blake3, K2SN,          merkle<K2snH20>;
};
