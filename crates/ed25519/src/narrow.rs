//! The field's operations on eight limbs of 32 bits. Each takes and gives any integer below 2^256.
//!
//! Each operation first folds the bits from 255 up into a carry, by 2^255 = 19 (mod p), so that a
//! single carry chain finishes it. The chains are made of `multiply_add`, which on a Cortex-M4 is
//! the instruction UMAAL.

use petrel_base::unroll;
use petrel_base::words::multiply_add;

pub(super) type Limb = u32;
pub(super) type Limbs = [Limb; 8];

/// The bits of the top limb that are below 2^255.
const LOW_BITS: Limb = Limb::MAX >> 1;

#[inline(never)]
pub(super) fn sum(a: &Limbs, b: &Limbs) -> Limbs {
    plus_multiple(a, b, 1)
}

#[inline(never)]
pub(super) fn difference(a: &Limbs, b: &Limbs) -> Limbs {
    // The carry into the top limb will be from −2 to 1. Subtracting 2 here, and adding it back with
    // that carry, keeps the top limb from going negative.
    let top = i64::from(a[7]) - i64::from(b[7]) - 2;
    let (mut difference, mut carry) = ([0; 8], 19 * (top >> 31) as i32);
    unroll!(I in [0, 1, 2, 3, 4, 5, 6] {
        let limb = i64::from(a[I]) - i64::from(b[I]) + i64::from(carry);
        (difference[I], carry) = (limb as Limb, (limb >> 32) as i32);
    });
    difference[7] = (top as Limb & LOW_BITS) + (2 + carry).cast_unsigned();
    difference
}

#[inline(never)]
pub(super) fn product(a: &Limbs, b: &Limbs) -> Limbs {
    // Schoolbook multiplication by four limbs of b at a time, so that they and a window of four
    // limbs of the product stay in registers.
    let mut product = [0; 16];
    unroll!(START in [0, 4] {
        let (factors, mut window) = ([b[START], b[START + 1], b[START + 2], b[START + 3]], [0; 4]);
        unroll!(I in [0, 1, 2, 3, 4, 5, 6, 7] {
            // The window slides up by one limb, and the limb that leaves it is stored.
            let mut carry;
            (product[START + I], carry) = multiply_add(a[I], factors[0], product[START + I], window[0]);
            unroll!(J in [1, 2, 3] {
                (window[J - 1], carry) = multiply_add(a[I], factors[J], window[J], carry);
            });
            window[3] = carry;
        });
        unroll!(J in [0, 1, 2, 3] { product[START + 8 + J] = window[J]; });
    });
    // The high half is worth 2^256 = 38 (mod p).
    let halves = product.as_chunks().0;
    plus_multiple(&halves[0], &halves[1], 38)
}

/// The residue below p.
#[inline(never)]
pub(super) fn residue(a: &Limbs) -> Limbs {
    // Adding 0 folds the value to below 2^255 + 19. That is at least p exactly if adding 19 sets
    // bit 255, and clearing that bit then completes the subtraction of p.
    let folded = sum(a, &[0; 8]);
    let (mut reduced, mut carry) = (folded, 19);
    for limb in &mut reduced {
        (*limb, carry) = multiply_add(*limb, 1, carry, 0);
    }
    reduced[7] ^= !LOW_BITS;
    if reduced[7] <= LOW_BITS { reduced } else { folded }
}

/// `a` + `factor` · `b`, for a factor of at most 38. The top limb ends below 2^31 + 40.
#[inline(always)]
fn plus_multiple(a: &Limbs, b: &Limbs, factor: Limb) -> Limbs {
    let (top, overflow) = multiply_add(b[7], factor, a[7], 0);
    let (mut sum, mut carry) = ([0; 8], 19 * (overflow << 1 | top >> 31));
    unroll!(I in [0, 1, 2, 3, 4, 5, 6] {
        (sum[I], carry) = multiply_add(b[I], factor, a[I], carry);
    });
    sum[7] = (top & LOW_BITS) + carry;
    sum
}
