//! Signed integers of up to 300 bits, for the two forms of Euclid's algorithm in `gcd` and
//! `halving`.
//!
//! Products of 128 bits take much code on a 32-bit processor, so there they are not forced inline.

/// The width of a digit. A digit times a factor of up to 2^60 leaves room in an `i128` for sums.
pub(super) const DIGIT_BITS: u32 = 60;
pub(super) const DIGIT_MASK: i64 = (1 << DIGIT_BITS) - 1;

/// An integer in base 2^60, least significant digit first. Only the last digit has a sign.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Signed(pub(super) [i64; 5]);

/// The factors (u, v) of a linear combination u·a + v·b, with |u| + |v| ≤ 2^60.
pub(super) type Row = [i64; 2];

impl Signed {
    pub(super) const ZERO: Self = Self([0; 5]);
    pub(super) const ONE: Self = Self([1, 0, 0, 0, 0]);

    /// Reads 64-bit words, least significant first.
    pub(super) const fn from_words([a, b, c, d]: [u64; 4]) -> Self {
        Self([
            a as i64 & DIGIT_MASK,
            (a >> 60 | b << 4) as i64 & DIGIT_MASK,
            (b >> 56 | c << 8) as i64 & DIGIT_MASK,
            (c >> 52 | d << 12) as i64 & DIGIT_MASK,
            (d >> 48) as i64,
        ])
    }

    /// The integer modulo 2^256, as 64-bit words.
    pub(super) fn to_words(self) -> [u64; 4] {
        let [a, b, c, d, e] = self.0.map(i64::cast_unsigned);
        [a | b << 60, b >> 4 | c << 56, c >> 8 | d << 52, d >> 12 | e << 48]
    }

    pub(super) fn is_negative(&self) -> bool {
        self.0[4] < 0
    }

    pub(super) fn is_odd(&self) -> bool {
        self.0[0] & 1 == 1
    }

    /// The integer modulo 2^64.
    pub(super) fn low_word(&self) -> u64 {
        self.to_words()[0]
    }

    pub(super) fn negated(&self) -> Self {
        Self::carried(columns([-1, 0], self, self))
    }

    /// The sum of `columns[i]` · 2^(60·i).
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    pub(super) fn carried(columns: [i128; 5]) -> Self {
        let (mut digits, mut carry) = ([0; 5], 0);
        for index in 0..4 {
            carry += columns[index];
            digits[index] = carry as i64 & DIGIT_MASK;
            carry >>= DIGIT_BITS;
        }
        digits[4] = (carry + columns[4]) as i64;
        Self(digits)
    }

    /// The sum of `columns[i]` · 2^(60·i), divided by 2^60. The division must be exact.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    pub(super) fn carried_down([lowest, a, b, c, d]: [i128; 5]) -> Self {
        debug_assert_eq!(lowest as i64 & DIGIT_MASK, 0);
        Self::carried([a + (lowest >> DIGIT_BITS), b, c, d, 0])
    }
}

/// u·a + v·b, digit by digit, before any carry.
#[cfg_attr(target_pointer_width = "64", inline(always))]
pub(super) fn columns([u, v]: Row, a: &Signed, b: &Signed) -> [i128; 5] {
    let mut columns = [0; 5];
    for (index, column) in columns.iter_mut().enumerate() {
        *column = i128::from(u) * i128::from(a.0[index]) + i128::from(v) * i128::from(b.0[index]);
    }
    columns
}

/// Shifts two integers that are not negative to the right, just so far that both are below 2^62.
/// Returns them, and the length of the shift.
#[cfg_attr(target_pointer_width = "64", inline(always))]
pub(super) fn leading_bits(a: &Signed, b: &Signed) -> ([i64; 2], u32) {
    let top = (2..5).rfind(|&index| a.0[index] | b.0[index] != 0).unwrap_or(1);
    let [a, b] = [a, b].map(|it| (it.0[top] as u128) << DIGIT_BITS | it.0[top - 1] as u128);
    let shift = (u128::BITS - (a | b).leading_zeros()).saturating_sub(62);
    ([(a >> shift) as i64, (b >> shift) as i64], (top as u32 - 1) * DIGIT_BITS + shift)
}
