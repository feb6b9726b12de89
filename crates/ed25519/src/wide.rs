//! The field's operations on four limbs of 64 bits. Each takes and gives any integer below 2^256.
//!
//! A carry out of the top is worth 2^256 = 38 (mod p).

pub(super) type Limb = u64;
pub(super) type Limbs = [Limb; LIMBS];

const LIMBS: usize = 4;

#[inline(always)]
pub(super) fn sum(a: &Limbs, b: &Limbs) -> Limbs {
    let (sum, carry) = chain(*a, *b, Limb::carrying_add);
    let (mut sum, carry) = plus_limb(sum, 38 * Limb::from(carry));
    // After a second carry the sum is below 38, so there is no third.
    sum[0] += 38 * Limb::from(carry);
    sum
}

#[inline(always)]
pub(super) fn difference(a: &Limbs, b: &Limbs) -> Limbs {
    let (difference, borrow) = chain(*a, *b, Limb::borrowing_sub);
    let (mut difference, borrow) =
        chain(difference, [38 * Limb::from(borrow), 0, 0, 0], Limb::borrowing_sub);
    // After a second borrow the difference is at least 2^256 − 38, so there is no third.
    difference[0] -= 38 * Limb::from(borrow);
    difference
}

#[inline(always)]
pub(super) fn product(a: &Limbs, b: &Limbs) -> Limbs {
    // Each row of the schoolbook product finishes one limb of the low half.
    let (mut low, mut high) = ([0; LIMBS], [0; LIMBS]);
    for index in 0..LIMBS {
        let (sum, top) = plus_product(high, *b, a[index]);
        low[index] = sum[0];
        high = [sum[1], sum[2], sum[3], top];
    }
    // The low half plus 38 times the high half is below 39 · 2^256.
    let (sum, overflow) = plus_product(low, high, 38);
    fold(sum, overflow)
}

/// The residue below p.
#[inline]
pub(super) fn residue(a: &Limbs) -> Limbs {
    // The fold leaves a value below 2^255 + 19. That is at least p exactly if adding 19 sets bit
    // 255, and clearing that bit then completes the subtraction of p.
    let folded = fold(*a, 0);
    let mut reduced = plus_limb(folded, 19).0;
    if take_bit_255(&mut reduced) { reduced } else { folded }
}

/// Reduces `a` + `overflow` · 2^256 to below 2^255 + 38 · `overflow` + 19, for an `overflow` of at
/// most 38.
#[inline(always)]
fn fold(mut a: Limbs, overflow: Limb) -> Limbs {
    let multiples_of_2_255 = 2 * overflow + Limb::from(take_bit_255(&mut a));
    plus_limb(a, 19 * multiples_of_2_255).0
}

/// `a` + `factor` · `limb`, as its low 256 bits and the limb above them.
///
/// All products come first, so that each of the two sums compiles to one chain of carries.
#[inline(always)]
fn plus_product(a: Limbs, factor: Limbs, limb: Limb) -> (Limbs, Limb) {
    let (mut lows, mut highs, mut top) = ([0; LIMBS], [0; LIMBS], 0);
    for index in 0..LIMBS {
        highs[index] = top;
        (lows[index], top) = factor[index].carrying_mul(limb, 0);
    }
    let (product, carry) = chain(lows, highs, Limb::carrying_add);
    let top = top + Limb::from(carry);
    let (sum, carry) = chain(a, product, Limb::carrying_add);
    (sum, top + Limb::from(carry))
}

#[inline(always)]
fn take_bit_255(a: &mut Limbs) -> bool {
    let top = a[LIMBS - 1];
    a[LIMBS - 1] &= Limb::MAX >> 1;
    top > Limb::MAX >> 1
}

#[inline(always)]
fn plus_limb(a: Limbs, limb: Limb) -> (Limbs, bool) {
    chain(a, [limb, 0, 0, 0], Limb::carrying_add)
}

/// Adds or subtracts modulo 2^256, and returns the last carry or borrow.
#[inline(always)]
fn chain(mut a: Limbs, b: Limbs, step: impl Fn(Limb, Limb, bool) -> (Limb, bool)) -> (Limbs, bool) {
    let mut carry = false;
    for index in 0..LIMBS {
        (a[index], carry) = step(a[index], b[index], carry);
    }
    (a, carry)
}
