//! The seven levels, each in two signature forms.

use core::fmt::Debug;

use crate::buffers::Length;
use crate::trits::blocks_for;

/// The dimensions of one security level, which both signature forms share.
#[derive(Debug)]
#[cfg_attr(not(feature = "std"), allow(dead_code))]
pub struct Level {
    /// Separates what the level derives from a seed from what other levels do.
    pub(crate) name: &'static str,
    /// λ, in bits.
    pub(crate) security: usize,
    /// The length of the code.
    pub(crate) n: usize,
    /// The weight of a signature.
    pub(crate) w: usize,
    /// The dimensions of the secret codes U and V.
    pub(crate) k_u: usize,
    pub(crate) k_v: usize,
    /// d: how many more positions each decoding step leaves free than it has equations.
    pub(crate) gap: usize,
    pub(crate) salt_bytes: usize,
}

impl Level {
    /// The dimension of the code, and the number of rows of the public matrix M.
    pub(crate) const fn k(&self) -> usize {
        self.k_u + self.k_v
    }

    /// The length of a hash, and of a row of M.
    pub(crate) const fn r(&self) -> usize {
        self.n - self.k()
    }

    /// The blocks of a claim: r trits, then k trits from the next block on.
    pub(crate) const fn claim_blocks(&self) -> usize {
        blocks_for(self.r()) + blocks_for(self.k())
    }

    /// The least L for which 3^-L ≤ 2^-λ: ceil(λ / log2 3), with log2 3 = 1.584962.
    const fn bfp_rows(&self) -> usize {
        (self.security * 1_000_000).div_ceil(1_584_962)
    }

    /// A bound on the bytes of a signature of `trits` trits. In 3TMR, a triple without zeros takes
    /// at most 4 bits, and each zero or padding trit at most 3 more. The code's header and its
    /// padding take the last 2 bytes.
    const fn longest_signature(&self, trits: usize) -> usize {
        let zeros = self.n - self.w + trits.next_multiple_of(3) - trits;
        self.salt_bytes + (4 * trits.div_ceil(3) + 3 * zeros) / 8 + 2
    }
}

#[cfg(feature = "std")]
impl Level {
    /// N, the length of U and V.
    pub(crate) const fn half(&self) -> usize {
        self.n / 2
    }

    /// FV, the positions that the V-step leaves free.
    pub(crate) const fn free_v(&self) -> usize {
        self.half() - self.k_v + self.gap
    }

    /// F, the positions that the U-step leaves free.
    pub(crate) const fn free_u(&self) -> usize {
        self.half() - self.k_u + self.gap
    }
}

/// The designers' four sets of 2019, then their three of 2023.
///
/// The gap of the last three is ours. A free set then lacks full rank with a chance below 2^-76, so
/// leaving those sets out raises the chance of any event by a factor below 1 + 2^-11 over 2^64
/// signatures, for all but 2^-1170 of keys. Their w suits a gap of 40, and far more would make it rare.
#[rustfmt::skip]
pub(crate) const LEVELS: [Level; 7] = [
    Level { name: "wave-64",  security: 64,  n: 4246,  w: 3990,  k_u: 1779, k_v: 1024, gap: 40, salt_bytes: 32 },
    Level { name: "wave-80",  security: 80,  n: 5308,  w: 4988,  k_u: 2224, k_v: 1280, gap: 50, salt_bytes: 32 },
    Level { name: "wave-96",  security: 96,  n: 6368,  w: 5984,  k_u: 2668, k_v: 1535, gap: 61, salt_bytes: 32 },
    Level { name: "wave-128", security: 128, n: 8492,  w: 7980,  k_u: 3558, k_v: 2047, gap: 81, salt_bytes: 32 },
    Level { name: "wave-l1",  security: 128, n: 8576,  w: 7668,  k_u: 2966, k_v: 1322, gap: 48, salt_bytes: 32 },
    Level { name: "wave-l3",  security: 192, n: 12544, w: 11226, k_u: 4335, k_v: 1937, gap: 48, salt_bytes: 48 },
    Level { name: "wave-l5",  security: 256, n: 16512, w: 14784, k_u: 5704, k_v: 2552, gap: 48, salt_bytes: 64 },
];

/// How much of the word e = u ‖ s a signature carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// s alone.
    Truncated,
    /// All of e.
    Full,
}

impl Form {
    pub(crate) const fn trits(self, level: &Level) -> usize {
        match self {
            Self::Truncated => level.k(),
            Self::Full => level.n,
        }
    }
}

pub(crate) mod sealed {
    pub trait Sealed {
        const LEVEL: &'static super::Level;
        const FORM: super::Form;
        /// The blocks of r trits, and those of a claim.
        type RowBlocks: super::Length;
        type ClaimBlocks: super::Length;
    }
}

/// A security level and a signature form. The two forms of a level have the same keys.
pub trait ParameterSet: sealed::Sealed + Copy + Debug + Eq + Send + Sync + 'static {
    /// The scheme's name, such as `wavelet-128`.
    const NAME: &'static str;
    /// The length of a public key in the compact form.
    const PUBLIC_KEY_BYTES: usize = Self::LEVEL.k() * Self::LEVEL.r().div_ceil(5);
    /// The length of a public key in [`KeyLayout::Bitsliced`](crate::KeyLayout::Bitsliced).
    const BITSLICED_KEY_BYTES: usize = Self::LEVEL.k() * 8 * Self::LEVEL.r().div_ceil(32);
    /// The length of a stored signing key.
    const SECRET_KEY_BYTES: usize = 32 + Self::LEVEL.n.div_ceil(8) + 32;
    /// No valid signature is longer. Nearly all are well short of it.
    const SIGNATURE_BYTES: usize = Self::LEVEL.longest_signature(Self::FORM.trits(Self::LEVEL));

    /// This level with truncated signatures.
    type Truncated: ParameterSet;
}

/// The sets whose signatures carry the whole word, as BFP verification needs.
pub trait FullForm: ParameterSet {
    /// The fewest BFP rows that hold a forger's chance per attempt to 2^-λ.
    const BFP_ROWS: usize = Self::LEVEL.bfp_rows();
    /// The length of a BFP key of [`BFP_ROWS`](Self::BFP_ROWS) rows.
    const BFP_KEY_BYTES: usize = crate::bfp::key_bytes(Self::LEVEL, Self::BFP_ROWS);
}

macro_rules! both_forms {
    ($index:literal, $suffix:literal, $claim:literal, $truncated:ident, $full:ident) => {
        both_forms!($index, $suffix, $claim, $truncated, $truncated, "wavelet-", Truncated);
        both_forms!($index, $suffix, $claim, $truncated, $full, "wave-", Full);
        impl $crate::FullForm for $full {}
    };
    (
        $index:literal, $suffix:literal, $claim:literal, $truncated:ident,
        $set:ident, $family:literal, $form:ident
    ) => {
        #[doc = concat!(
            "`", $family, $suffix, "`. ", stringify!($form), " signatures, claimed at ", $claim, "."
        )]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $set;

        impl $crate::params::sealed::Sealed for $set {
            const LEVEL: &'static $crate::params::Level = &$crate::params::LEVELS[$index];
            const FORM: $crate::params::Form = $crate::params::Form::$form;
            type RowBlocks = $crate::buffers::Fixed<
                { $crate::trits::blocks_for($crate::params::LEVELS[$index].r()) },
            >;
            type ClaimBlocks =
                $crate::buffers::Fixed<{ $crate::params::LEVELS[$index].claim_blocks() }>;
        }

        impl $crate::ParameterSet for $set {
            const NAME: &'static str = concat!($family, $suffix);
            type Truncated = $truncated;
        }
    };
}

both_forms!(3, "128", "128 bits", Wavelet128, Wave128);
both_forms!(4, "l1", "NIST level 1", WaveletL1, WaveL1);
both_forms!(5, "l3", "NIST level 3", WaveletL3, WaveL3);
both_forms!(6, "l5", "NIST level 5", WaveletL5, WaveL5);

/// Sets too small to protect anything. They exist to reproduce the BFP paper's tables.
pub mod insecure {
    both_forms!(0, "64", "64 bits", Wavelet64, Wave64);
    both_forms!(1, "80", "80 bits", Wavelet80, Wave80);
    both_forms!(2, "96", "96 bits", Wavelet96, Wave96);
}
