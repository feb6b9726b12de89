//! Inversion modulo p by division steps, in variable time.
//!
//! This is the gcd of Bernstein and Yang, "Fast constant-time gcd computation and modular
//! inversion" (2019), section 8, stopped as soon as g is zero. Their Theorem 11.2 bounds it by ⌊(49
//! · 255 + 57)/17⌋ = 738 steps, which is 12 rounds.

use super::field::FieldElement;

/// The division steps in a round. Each row (u, v) of a round's matrix then has |u| + |v| ≤ 2^62.
const STEPS: u32 = 62;
const LOW_BITS: i64 = (1 << STEPS) - 1;

/// A signed integer in base 2^62, least significant digit first. Only the last digit has a sign.
type Integer = [i64; 5];

/// p = 2^255 − 19.
const P: Integer = [LOW_BITS - 18, LOW_BITS, LOW_BITS, LOW_BITS, (1 << (255 - 4 * STEPS)) - 1];

/// 1/19 = −1/p (mod 2^62).
const INVERSE_OF_19: i64 = 0x06bc_a1af_286b_ca1b;

/// 1/`x`, or zero if `x` is zero.
pub(super) fn invert(x: FieldElement) -> FieldElement {
    // Throughout, f = d·x and g = e·x (mod p), and gcd(f, g) = gcd(p, x).
    let (mut f, mut g) = (P, integer_of(x));
    let (mut d, mut e) = ([0; 5], [1, 0, 0, 0, 0]);
    let mut delta = 1;
    while g != [0; 5] {
        let [f_row, g_row] = round(&mut delta, f[0], g[0]);
        (f, g) = (combine(f_row, &f, &g), combine(g_row, &f, &g));
        (d, e) = (combine(f_row, &d, &e), combine(g_row, &d, &e));
    }
    // The gcd f is 1 or −1.
    if f[4] < 0 { -&element_of(d) } else { element_of(d) }
}

/// Runs [`STEPS`] division steps on the low bits of f, which is odd, and g. Returns the matrix that
/// takes (f, g) to 2^62 times their new values.
fn round(delta: &mut i32, mut f: i64, mut g: i64) -> [[i64; 2]; 2] {
    let (mut f_row, mut g_row) = ([1, 0], [0, 1]);
    let mut steps_left = STEPS;
    loop {
        // A step on an even g halves it. Doubling f's row, in place of halving g's, keeps the
        // matrix entries integers.
        let halvings = (g | 1 << steps_left).trailing_zeros();
        g >>= halvings;
        f_row = f_row.map(|entry| entry << halvings);
        *delta += halvings as i32;
        steps_left -= halvings;
        if steps_left == 0 {
            return [f_row, g_row];
        }
        if *delta > 0 {
            (*delta, f, g) = (-*delta, g, f.wrapping_neg());
            (f_row, g_row) = (g_row, f_row.map(|entry| -entry));
        }
        // The next 1 − δ steps cannot swap, so together they add the multiple of f that clears as
        // many low bits of g. As f² = 1 (mod 8), one Newton step gives −1/f = f(f² − 2) (mod 64).
        let bits = ((1 - *delta) as u32).min(steps_left).min(6);
        let minus_inverse = f.wrapping_mul(f.wrapping_mul(f).wrapping_sub(2));
        let multiple = g.wrapping_mul(minus_inverse) & ((1 << bits) - 1);
        g = g.wrapping_add(f.wrapping_mul(multiple));
        g_row = [g_row[0] + multiple * f_row[0], g_row[1] + multiple * f_row[1]];
    }
}

/// (u·a + v·b + m·p) / 2^62, with the least m ≥ 0 that makes the division exact.
///
/// For f and g the round has made the division exact already, so m is zero. For d and e this is a
/// division by 2^62 modulo p, and since |u| + |v| ≤ 2^62 they grow by less than p a round.
#[inline(always)]
fn combine([u, v]: [i64; 2], a: &Integer, b: &Integer) -> Integer {
    let mut terms: [i128; 5] = core::array::from_fn(|i| {
        i128::from(u) * i128::from(a[i]) + i128::from(v) * i128::from(b[i])
    });
    let m = i128::from((terms[0] as i64).wrapping_mul(INVERSE_OF_19) & LOW_BITS);
    terms[0] -= 19 * m;
    terms[4] += m << (255 - 4 * STEPS);
    debug_assert_eq!(terms[0] as i64 & LOW_BITS, 0);

    let (mut quotient, mut carry) = ([0; 5], terms[0] >> STEPS);
    for i in 1..5 {
        carry += terms[i];
        quotient[i - 1] = carry as i64 & LOW_BITS;
        carry >>= STEPS;
    }
    quotient[4] = carry as i64;
    quotient
}

fn integer_of(x: FieldElement) -> Integer {
    // The padding lets every digit be read from 16 bytes.
    let mut bytes = [0; 48];
    bytes[..32].copy_from_slice(&x.to_bytes());
    core::array::from_fn(|digit| {
        let bit = digit * STEPS as usize;
        let window = u128::from_le_bytes(core::array::from_fn(|i| bytes[bit / 8 + i]));
        (window >> (bit % 8)) as i64 & LOW_BITS
    })
}

fn element_of([digits @ .., top]: Integer) -> FieldElement {
    let small = |value: i64| FieldElement::from_words([value.unsigned_abs(), 0, 0, 0]);
    let top = if top < 0 { -&small(top) } else { small(top) };
    digits.into_iter().rfold(top, |sum, digit| &(&sum * &small(1 << STEPS)) + &small(digit))
}
