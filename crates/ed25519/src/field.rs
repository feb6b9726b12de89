//! Arithmetic modulo p = 2^255 − 19, for public values only: it takes variable time.

use core::ops::{Add, Mul, Neg, Sub};

use super::limbs::{self, Limb, Limbs};

/// A residue modulo p, held as any integer below 2^256, with the least significant limb first.
///
/// Every operation accepts and may return that whole range, so callers have no bounds to track.
/// Operands are passed by reference, which saves a device from copying them.
#[derive(Clone, Copy, Debug)]
pub(super) struct FieldElement(Limbs);

impl FieldElement {
    pub(super) const ZERO: Self = Self::from_words([0; 4]);
    pub(super) const ONE: Self = Self::from_words([1, 0, 0, 0]);

    /// Builds a constant from 64-bit words, least significant first, for either size of limb.
    pub(super) const fn from_words(words: [u64; 4]) -> Self {
        let mut limbs: Limbs = [0; _];
        let mut index = 0;
        while index < limbs.len() {
            let bit = index * Limb::BITS as usize;
            limbs[index] = (words[bit / 64] >> (bit % 64)) as Limb;
            index += 1;
        }
        Self(limbs)
    }

    /// The integer that this element is held as, which need not be below p, in 64-bit words.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(super) fn to_words(self) -> [u64; 4] {
        let mut words = [0; 4];
        for (index, limb) in self.0.into_iter().enumerate() {
            let bit = index * Limb::BITS as usize;
            #[allow(clippy::useless_conversion, reason = "a limb may have 32 bits")]
            let limb = u64::from(limb);
            words[bit / 64] |= limb << (bit % 64);
        }
        words
    }

    /// The same element, held as its residue below p.
    #[cfg(feature = "alloc")]
    pub(super) fn reduced(self) -> Self {
        Self(limbs::residue(&self.0))
    }

    /// Reads all 256 bits, in little-endian order.
    pub(super) fn from_bytes(bytes: &[u8; 32]) -> Self {
        let limbs = bytes.as_chunks().0;
        Self(core::array::from_fn(|index| Limb::from_le_bytes(limbs[index])))
    }

    /// The residue below p, in little-endian order.
    pub(super) fn to_bytes(self) -> [u8; 32] {
        let mut bytes = [0; 32];
        for (chunk, limb) in bytes.as_chunks_mut().0.iter_mut().zip(limbs::residue(&self.0)) {
            *chunk = limb.to_le_bytes();
        }
        bytes
    }

    /// Sets this element to `a`·`b`, with no temporary on the stack.
    #[inline(always)]
    pub(super) fn set_to_product(&mut self, a: &Self, b: &Self) {
        self.0 = limbs::product(&a.0, &b.0);
    }

    /// This element to the power 2^`squarings`, times `factor`.
    #[inline(never)]
    pub(super) fn squared_then_times(mut self, squarings: u32, factor: &Self) -> Self {
        for _ in 0..squarings {
            let base = self;
            self.set_to_product(&base, &base);
        }
        &self * factor
    }

    /// This element to the power (p − 5)/8 = 4 · (2^250 − 1) + 1, for square roots and inverses.
    #[inline(never)]
    pub(super) fn power_p_minus_5_over_8(&self) -> Self {
        power_p_minus_5_over_8(self, |base, squarings, factor| {
            base.squared_then_times(squarings, factor)
        })
    }

    /// The inverse as this element to the power p − 2, which reuses the exponentiation that
    /// decoding links anyway.
    #[inline(always)]
    pub(super) fn invert_by_fermat(&self) -> Self {
        // p − 2 = 8 · (p − 5)/8 + 3.
        self.power_p_minus_5_over_8().squared_then_times(3, &(&(self * self) * self))
    }
}

/// The chain of squarings and products for [`FieldElement::power_p_minus_5_over_8`], on elements
/// in any form.
#[inline(always)]
pub(super) fn power_p_minus_5_over_8<T: Copy>(
    base: &T,
    squared_then_times: impl Fn(&T, u32, &T) -> T,
) -> T {
    // Throughout, `power` is base^(2^ones − 1). Double-and-add on the seven low bits of 250 =
    // 0b1111_1010 takes `ones` from 1 to 250.
    let (mut power, mut ones) = (*base, 1);
    for bit in (0..7).rev() {
        power = squared_then_times(&power, ones, &power);
        ones *= 2;
        if 250 >> bit & 1 == 1 {
            power = squared_then_times(&power, 1, base);
            ones += 1;
        }
    }
    squared_then_times(&power, 2, base)
}

impl PartialEq for FieldElement {
    fn eq(&self, other: &Self) -> bool {
        limbs::residue(&self.0) == limbs::residue(&other.0)
    }
}

macro_rules! operator {
    ($($operator:ident $method:ident $function:ident;)*) => {$(
        impl $operator for &FieldElement {
            type Output = FieldElement;

            #[inline(always)]
            fn $method(self, other: Self) -> FieldElement {
                FieldElement(limbs::$function(&self.0, &other.0))
            }
        }
    )*};
}

operator! {
    Add add sum;
    Sub sub difference;
    Mul mul product;
}

impl Neg for &FieldElement {
    type Output = FieldElement;

    #[inline(always)]
    fn neg(self) -> FieldElement {
        &FieldElement::ZERO - self
    }
}
