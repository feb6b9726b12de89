//! The number-theoretic transform, with the values and bounds of the portable one.

use core::arch::x86_64::*;

use super::{lift, load, load_half, store};
use crate::ring::Ring;

#[target_feature(enable = "avx2")]
pub(in crate::kernels) fn transform(ring: &Ring, polynomial: &mut [i32]) {
    let vectors = polynomial.as_chunks_mut().0;
    if ring.lazy {
        layers::<true>(ring, vectors);
    } else {
        layers::<false>(ring, vectors);
    }
}

#[target_feature(enable = "avx2")]
pub(in crate::kernels) fn multiply_add(
    ring: &Ring,
    factors: &[i32],
    slots: &[i32],
    sums: &mut [i32],
) {
    let modulus = Modulus::new(ring);
    let terms = factors.as_chunks().0.iter().zip(slots.as_chunks().0);
    for (sums, (factors, slots)) in sums.as_chunks_mut().0.iter_mut().zip(terms) {
        let product = modulus.multiply(load(slots), modulus.for_each(load(factors)));
        let sum = _mm256_add_epi32(load(sums), lift(product, modulus.q));
        // The sum is below 2q < 2^32; taking q from a smaller one wraps to something larger.
        store(sums, _mm256_min_epu32(sum, _mm256_sub_epi32(sum, modulus.q)));
    }
}

#[target_feature(enable = "avx2")]
fn layers<const LAZY: bool>(ring: &Ring, vectors: &mut [[i32; 8]]) {
    let (modulus, roots) = (Modulus::new(ring), ring.roots);
    // Each pass works on `blocks` remainders, the first of them at node `blocks`.
    let mut blocks = 1;
    if vectors.len().ilog2() % 2 == 1 {
        one_layer::<LAZY>(modulus, roots[1], vectors);
        blocks = 2;
    }
    while blocks < vectors.len() {
        let (block_len, mut rest) = (vectors.len() >> blocks.ilog2(), &mut *vectors);
        let children = roots[2 * blocks..4 * blocks].as_chunks().0;
        for (&root, children) in roots[blocks..].iter().zip(children) {
            let block;
            (block, rest) = rest.split_at_mut(block_len);
            two_layers::<LAZY>(modulus, root, children, block);
        }
        blocks *= 4;
    }
    layers_within_vectors::<LAZY>(modulus, roots, vectors);
}

#[inline]
#[target_feature(enable = "avx2")]
fn one_layer<const LAZY: bool>(modulus: Modulus, root: i32, block: &mut [[i32; 8]]) {
    let (low, high) = block.split_at_mut(block.len() / 2);
    for (low, high) in low.iter_mut().zip(high) {
        let (a, b) = modulus.butterfly::<LAZY>(load(low), load(high), modulus.for_all(root));
        store(low, a);
        store(high, b);
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn two_layers<const LAZY: bool>(
    modulus: Modulus,
    root: i32,
    &[left, right]: &[i32; 2],
    block: &mut [[i32; 8]],
) {
    let (root, left, right) =
        (modulus.for_all(root), modulus.for_all(left), modulus.for_all(right));
    let quarter = block.len() / 4;
    let (low, high) = block.split_at_mut(2 * quarter);
    let ((first, second), (third, fourth)) =
        (low.split_at_mut(quarter), high.split_at_mut(quarter));
    for (((first, second), third), fourth) in first.iter_mut().zip(second).zip(third).zip(fourth) {
        let (a, c) = modulus.butterfly::<LAZY>(load(first), load(third), root);
        let (b, d) = modulus.butterfly::<LAZY>(load(second), load(fourth), root);
        let (a, b) = modulus.butterfly::<LAZY>(a, b, left);
        let (c, d) = modulus.butterfly::<LAZY>(c, d, right);
        store(first, a);
        store(second, b);
        store(third, c);
        store(fourth, d);
    }
}

/// The last three layers. Two vectors hold 16 values, numbered in the comments, and are shuffled so
/// that partners face each other. A pass for each layer keeps the chains of dependence short.
#[inline]
#[target_feature(enable = "avx2")]
fn layers_within_vectors<const LAZY: bool>(
    modulus: Modulus,
    roots: &[i32],
    vectors: &mut [[i32; 8]],
) {
    let count = vectors.len();
    let pairs = vectors.as_chunks_mut().0;
    for ([first, second], &[low, high]) in pairs.iter_mut().zip(roots[count..].as_chunks().0) {
        // 0 1 2 3 8 9 10 11 against 4 5 6 7 12 13 14 15
        let (a, b) = swap_halves(load(first), load(second));
        let roots = _mm256_blend_epi32::<0xf0>(_mm256_set1_epi32(low), _mm256_set1_epi32(high));
        let (a, b) = modulus.butterfly::<LAZY>(a, b, modulus.for_pairs(roots));
        // 0 1 4 5 8 9 12 13 against 2 3 6 7 10 11 14 15
        store(first, _mm256_unpacklo_epi64(a, b));
        store(second, _mm256_unpackhi_epi64(a, b));
    }
    for ([first, second], roots) in pairs.iter_mut().zip(roots[2 * count..].as_chunks::<4>().0) {
        let roots = modulus.for_pairs(_mm256_cvtepu32_epi64(load_half(roots)));
        let (a, b) = modulus.butterfly::<LAZY>(load(first), load(second), roots);
        // Even against odd
        store(first, _mm256_blend_epi32::<0xaa>(a, _mm256_slli_epi64::<32>(b)));
        store(second, _mm256_blend_epi32::<0xaa>(odd_lanes(a), b));
    }
    for ([first, second], roots) in pairs.iter_mut().zip(roots[4 * count..].as_chunks().0) {
        let roots = modulus.for_each(load(roots));
        let (a, b) = modulus.butterfly::<LAZY>(load(first), load(second), roots);
        let (a, b) = swap_halves(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
        store(first, a);
        store(second, b);
    }
}

/// Exchanges the high half of `a` with the low half of `b`.
#[inline]
#[target_feature(enable = "avx2")]
fn swap_halves(a: __m256i, b: __m256i) -> (__m256i, __m256i) {
    (_mm256_permute2x128_si256::<0x20>(a, b), _mm256_permute2x128_si256::<0x31>(a, b))
}

/// Copies the odd lanes to the even ones, which are those that a multiplication reads.
#[inline]
#[target_feature(enable = "avx2")]
fn odd_lanes(x: __m256i) -> __m256i {
    _mm256_shuffle_epi32::<0xf5>(x)
}

/// Four multipliers b in the even lanes, and b / q modulo 2^32 likewise.
#[derive(Clone, Copy)]
struct Multipliers {
    plain: __m256i,
    over_q: __m256i,
}

/// The multipliers of the even lanes, and of the odd lanes.
type Factor = [Multipliers; 2];

#[derive(Clone, Copy)]
struct Modulus {
    q: __m256i,
    q_inverse: i32,
}

impl Modulus {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn new(ring: &Ring) -> Self {
        // Opaque, or the compiler may widen q and emulate 64-bit multiplication.
        Self { q: core::hint::black_box(_mm256_set1_epi32(ring.q)), q_inverse: ring.q_inverse }
    }

    /// One multiplier for all lanes.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn for_all(self, factor: i32) -> Factor {
        let over_q = _mm256_set1_epi32(factor.wrapping_mul(self.q_inverse));
        [Multipliers { plain: _mm256_set1_epi32(factor), over_q }; 2]
    }

    /// Each even lane's multiplier also serves the lane above.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn for_pairs(self, plain: __m256i) -> Factor {
        let over_q = _mm256_mullo_epi32(plain, _mm256_set1_epi32(self.q_inverse));
        [Multipliers { plain, over_q }; 2]
    }

    /// A multiplier for each lane.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn for_each(self, factors: __m256i) -> Factor {
        let [even, _] = self.for_pairs(factors);
        [even, Multipliers { plain: odd_lanes(even.plain), over_q: odd_lanes(even.over_q) }]
    }

    /// `Ring::multiply` in each lane.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn multiply(self, a: __m256i, [even, odd]: Factor) -> __m256i {
        let (even, odd) = (self.multiply_four(a, even), self.multiply_four(odd_lanes(a), odd));
        _mm256_blend_epi32::<0xaa>(odd_lanes(even), odd)
    }

    /// The products of the even lanes, left in the odd lanes.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn multiply_four(self, a: __m256i, b: Multipliers) -> __m256i {
        let m = _mm256_mul_epu32(a, b.over_q);
        _mm256_sub_epi32(_mm256_mul_epi32(a, b.plain), _mm256_mul_epi32(m, self.q))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn butterfly<const LAZY: bool>(
        self,
        a: __m256i,
        b: __m256i,
        root: Factor,
    ) -> (__m256i, __m256i) {
        let b = self.multiply(b, root);
        if LAZY {
            return (_mm256_add_epi32(a, b), _mm256_sub_epi32(a, b));
        }
        let (a, b) = (lift(a, self.q), lift(b, self.q));
        (_mm256_add_epi32(_mm256_sub_epi32(a, self.q), b), _mm256_sub_epi32(a, b))
    }
}
