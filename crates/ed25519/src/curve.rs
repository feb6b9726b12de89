//! The curve edwards25519, −x² + y² = 1 + d·x²·y² (RFC 8032, section 5.1), for public points only.
//!
//! This uses no heap, and knows nothing of how a field element is stored.

use super::field::FieldElement;

/// d = −121665/121666 (RFC 8032, section 5.1).
pub(super) const D: FieldElement = FieldElement::from_words([
    0x75eb_4dca_1359_78a3,
    0x0070_0a4d_4141_d8ab,
    0x8cc7_4079_7779_e898,
    0x5203_6cee_2b6f_fe73,
]);

/// 2^((p − 1)/4), a square root of −1.
const SQRT_MINUS_ONE: FieldElement = FieldElement::from_words([
    0xc4ee_1b27_4a0e_a0b0,
    0x2f43_1806_ad2f_e478,
    0x2b4d_0099_3dfb_d7a7,
    0x2b83_2480_4fc1_df0b,
]);

/// A point (x, y).
#[derive(Clone, Copy)]
pub(super) struct AffinePoint {
    pub(super) x: FieldElement,
    pub(super) y: FieldElement,
}

impl AffinePoint {
    /// The base point B (RFC 8032, section 5.1), where y = 4/5 and x is even.
    pub(super) const BASE: Self = Self {
        x: FieldElement::from_words([
            0xc956_2d60_8f25_d51a,
            0x692c_c760_9525_a7b2,
            0xc0a4_e231_fdd6_dc5c,
            0x2169_36d3_cd6e_53fe,
        ]),
        y: FieldElement::from_words([
            0x6666_6666_6666_6658,
            0x6666_6666_6666_6666,
            0x6666_6666_6666_6666,
            0x6666_6666_6666_6666,
        ]),
    };

    /// Decodes a point as in RFC 8032, section 5.1.3, and negates it. Returns `None` if no point
    /// has that y. The RFC's two checks for a canonical encoding are left to the caller.
    #[inline(never)]
    pub(super) fn decode_negative(encoding: &[u8; 32]) -> Option<Self> {
        let unrooted = Unrooted::new(encoding);
        unrooted.negative_point(&unrooted.radicand().power_p_minus_5_over_8())
    }

    /// The point's one canonical encoding (RFC 8032, section 5.1.2).
    pub(super) fn encode(&self) -> [u8; 32] {
        let mut encoding = self.y.to_bytes();
        encoding[31] |= sign_of(&self.x) << 7;
        encoding
    }
}

/// An encoded point before its square root is taken: y, the sign of x, and x² = u/v.
pub(super) struct Unrooted {
    y: FieldElement,
    sign: u8,
    u: FieldElement,
    v: FieldElement,
}

impl Unrooted {
    #[inline(always)]
    pub(super) fn new(encoding: &[u8; 32]) -> Self {
        // Step 1: the top bit is the sign of x, and the rest is y.
        let mut y = *encoding;
        y[31] &= 0x7f;
        let y = FieldElement::from_bytes(&y);
        let y_squared = &y * &y;
        // Step 2: x² = u/v. The divisor is never zero, because −1/d is not a square.
        let (u, v) = (&y_squared - &FieldElement::ONE, &(&D * &y_squared) + &FieldElement::ONE);
        Self { y, sign: encoding[31] >> 7, u, v }
    }

    /// u·v, which is a square exactly if a point has this y.
    #[inline(always)]
    pub(super) fn radicand(&self) -> FieldElement {
        &self.u * &self.v
    }

    /// The negative of the point, if there is one, given the radicand to the power (p − 5)/8.
    #[inline(always)]
    pub(super) fn negative_point(&self, power: &FieldElement) -> Option<AffinePoint> {
        // The candidate root, in a shorter form than the RFC's: v·x² = u·(u·v)^((p − 1)/4), which
        // is u or −u if u/v is a square.
        let mut x = &self.u * power;
        // Step 3 tries x and then x·√−1. Step 4 picks the sign, here the opposite of the encoded
        // one.
        for _ in 0..2 {
            if &(&x * &x) * &self.v == self.u {
                let x = if sign_of(&x) == self.sign { -&x } else { x };
                return Some(AffinePoint { x, y: self.y });
            }
            x = &x * &SQRT_MINUS_ONE;
        }
        None
    }
}

/// The sign of x in an encoding: the lowest bit of its residue.
fn sign_of(x: &FieldElement) -> u8 {
    x.to_bytes()[0] & 1
}

/// The point (x/z, y/z) in extended coordinates (RFC 8032, section 5.1.4), where t = x·y/z and z is
/// not zero.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) x: FieldElement,
    pub(super) y: FieldElement,
    pub(super) z: FieldElement,
    pub(super) t: FieldElement,
}

impl Point {
    #[cfg(feature = "alloc")]
    pub(super) const IDENTITY: Self = Self {
        x: FieldElement::ZERO,
        y: FieldElement::ONE,
        z: FieldElement::ONE,
        t: FieldElement::ZERO,
    };

    /// The affine form of this point, given 1/z.
    pub(super) fn scaled(&self, z_inverse: &FieldElement) -> AffinePoint {
        AffinePoint { x: &self.x * z_inverse, y: &self.y * z_inverse }
    }
}
