//! The paper's trade-offs (section 5.2): sets with another t and k, or a smaller ξ.

use core::marker::PhantomData;

use crate::params::{MAX_ENTRIES, MAX_WEIGHT, Name, Parameters};
use crate::sets::Sealed;
use crate::{Error, ParameterSet};

/// Signing takes about e^(kμN/ξ) attempts. This caps the exponent, at a mean of some 1100.
const MAX_LOG_ATTEMPTS: usize = 7;

/// `Base` with `T` key entries, `K` of them a signature, and masks below `XI`.
///
/// A smaller `T` shrinks the public key and needs a larger `K`. Halving `XI` saves one bit a
/// coefficient of the signature and squares the number of attempts.
///
/// ```
/// use petrel_tachyon::{ParameterSet, TachyonL1, Tuned};
///
/// type SmallKey = Tuned<TachyonL1, 256, 31, 32768>;
/// assert_eq!(SmallKey::NAME, "tachyon-l1-t256-k31-xi32768");
/// assert_eq!(SmallKey::PUBLIC_KEY_BYTES, 622_624);
/// ```
///
/// A program that uses a set which [`Parameters::tuned`] refuses does not build:
///
/// ```compile_fail,E0080
/// use petrel_tachyon::{ParameterSet, TachyonL1, Tuned};
///
/// type Weaker = Tuned<TachyonL1, 256, 30, 32768>;
/// assert_eq!(Weaker::PUBLIC_KEY_BYTES, 622_624);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuned<Base, const T: usize, const K: usize, const XI: u32>(PhantomData<Base>);

impl<Base: ParameterSet, const T: usize, const K: usize, const XI: u32> Sealed
    for Tuned<Base, T, K, XI>
{
    fn with_slots<R>(work: impl FnOnce(&mut [i32]) -> R) -> R {
        Base::with_slots(work)
    }
}

impl<Base: ParameterSet, const T: usize, const K: usize, const XI: u32> ParameterSet
    for Tuned<Base, T, K, XI>
{
    const PARAMETERS: &'static Parameters = &match Base::PARAMETERS.tuned(T, K, XI) {
        Ok(parameters) => parameters,
        Err(Error::InvalidParameters(why)) => panic!("{}", why),
        Err(_) => unreachable!(),
    };
}

impl Parameters {
    /// The numbers of [`Tuned`] with these t, k and ξ, for exploring sizes at run time.
    ///
    /// No estimate for the result is below that of `self`:
    /// - the ring, μ and the secrets' distribution stay, and with them key recovery;
    /// - ξ does not grow, so a forger's vector must be at least as short;
    /// - t^k / k!, the work of guessing a challenge, does not shrink (compared exactly);
    /// - ρ = k, so signatures stay independent of the key.
    ///
    /// # Errors
    /// [`Error::InvalidParameters`] if the set would be weaker, if t > 65536 or k > 128, if kμN >
    /// 7ξ (over some 1100 attempts a signature), or if `self` is already tuned.
    pub const fn tuned(&self, t: usize, k: usize, xi: u32) -> Result<Self, Error> {
        let why = if self.is_tuned {
            "only a named set can be tuned"
        } else if t > MAX_ENTRIES || k > MAX_WEIGHT {
            "t may be at most 65536, and k at most 128"
        } else if xi > self.mask_bound {
            "a larger xi would make forgery easier"
        } else if Product::of(t, k, self.weight).is_below(&Product::of(
            self.entries,
            self.weight,
            k,
        )) {
            "t^k / k! is smaller than in the base set, so challenges would be easier to guess"
        } else if k * self.coefficients() > MAX_LOG_ATTEMPTS * xi as usize {
            "xi is too small for k: signing would take too many attempts"
        } else {
            let tuned = Self {
                name: with_suffix(self.name, t, k, xi),
                domain: with_suffix(self.domain, t, k, xi),
                entries: t,
                weight: k,
                mask_bound: xi,
                margin: k as u32,
                is_tuned: true,
                ..*self
            };
            return Ok(tuned.checked());
        };
        Err(Error::InvalidParameters(why))
    }
}

/// A name of its own gives each set unrelated hashes, and unrelated keys from one seed.
const fn with_suffix(name: Name, t: usize, k: usize, xi: u32) -> Name {
    let name = name.followed_by(b"-t").followed_by_decimal(t);
    let name = name.followed_by(b"-k").followed_by_decimal(k);
    name.followed_by(b"-xi").followed_by_decimal(xi as usize)
}

/// Each of at most 128 steps multiplies by t ≤ 2^16 and by a number up to 2^7.
const LIMBS: usize = MAX_WEIGHT * (16 + 7) / 32 + 1;

/// A natural number, its least limb first.
struct Product([u32; LIMBS]);

impl Product {
    /// base^exponent · factorial!
    const fn of(base: usize, mut exponent: usize, mut factorial: usize) -> Self {
        let mut product = Self([0; LIMBS]);
        product.0[0] = 1;
        while exponent > 0 {
            product.multiply(base);
            exponent -= 1;
        }
        while factorial > 0 {
            product.multiply(factorial);
            factorial -= 1;
        }
        product
    }

    const fn multiply(&mut self, factor: usize) {
        let (mut limb, mut carry) = (0, 0);
        while limb < LIMBS {
            carry += self.0[limb] as u64 * factor as u64;
            self.0[limb] = carry as u32;
            carry >>= 32;
            limb += 1;
        }
    }

    const fn is_below(&self, other: &Self) -> bool {
        let mut limb = LIMBS - 1;
        while limb > 0 && self.0[limb] == other.0[limb] {
            limb -= 1;
        }
        self.0[limb] < other.0[limb]
    }
}
