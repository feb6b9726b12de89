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
        let product = modulus.multiply(load(slots), Factor::each(load(factors)));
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
        let block_len = vectors.len() >> blocks.ilog2();
        let children = roots[2 * blocks..].as_chunks().0;
        let nodes = roots[blocks..].iter().zip(children);
        for (block, (&root, &children)) in vectors.chunks_exact_mut(block_len).zip(nodes) {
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
        let (a, b) = modulus.butterfly::<LAZY>(load(low), load(high), Factor::all(root));
        store(low, a);
        store(high, b);
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn two_layers<const LAZY: bool>(
    modulus: Modulus,
    root: i32,
    [left, right]: [i32; 2],
    block: &mut [[i32; 8]],
) {
    let (root, left, right) = (Factor::all(root), Factor::all(left), Factor::all(right));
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
/// that partners face each other. Four such pairs advance together, to hide latency.
#[inline]
#[target_feature(enable = "avx2")]
fn layers_within_vectors<const LAZY: bool>(
    modulus: Modulus,
    roots: &[i32],
    vectors: &mut [[i32; 8]],
) {
    let count = vectors.len();
    let by_four = roots[count..].as_chunks::<8>().0;
    let by_two = roots[2 * count..].as_chunks::<16>().0;
    let by_one = roots[4 * count..].as_chunks::<8>().0.as_chunks::<4>().0;
    let roots = by_four.iter().zip(by_two).zip(by_one);
    for (block, ((by_four, by_two), by_one)) in vectors.as_chunks_mut::<8>().0.iter_mut().zip(roots)
    {
        let mut pairs = [(_mm256_setzero_si256(), _mm256_setzero_si256()); 4];
        for (i, pair) in pairs.iter_mut().enumerate() {
            // 0 1 2 3 8 9 10 11 against 4 5 6 7 12 13 14 15
            let (a, b) = swap_halves(load(&block[2 * i]), load(&block[2 * i + 1]));
            let [low, high] = [by_four[2 * i], by_four[2 * i + 1]];
            let roots = _mm256_blend_epi32::<0xf0>(_mm256_set1_epi32(low), _mm256_set1_epi32(high));
            *pair = modulus.butterfly::<LAZY>(a, b, Factor::pairs(roots));
        }
        for (i, pair) in pairs.iter_mut().enumerate() {
            // 0 1 4 5 8 9 12 13 against 2 3 6 7 10 11 14 15
            let a = _mm256_unpacklo_epi64(pair.0, pair.1);
            let b = _mm256_unpackhi_epi64(pair.0, pair.1);
            let roots = _mm256_cvtepu32_epi64(load_half(&by_two[4 * i..]));
            *pair = modulus.butterfly::<LAZY>(a, b, Factor::pairs(roots));
        }
        for (i, (a, b)) in pairs.into_iter().enumerate() {
            // Even against odd
            let even = _mm256_blend_epi32::<0xaa>(a, _mm256_slli_epi64::<32>(b));
            let odd = _mm256_blend_epi32::<0xaa>(odd_lanes(a), b);
            let (a, b) = modulus.butterfly::<LAZY>(even, odd, Factor::each(load(&by_one[i])));
            let (a, b) = swap_halves(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
            store(&mut block[2 * i], a);
            store(&mut block[2 * i + 1], b);
        }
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

/// The multipliers of the even lanes and of the odd lanes, each held in even lanes.
#[derive(Clone, Copy)]
struct Factor {
    even: __m256i,
    odd: __m256i,
}

impl Factor {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn all(factor: i32) -> Self {
        Self::pairs(_mm256_set1_epi32(factor))
    }

    /// Each even lane's factor also serves the lane above.
    #[inline]
    fn pairs(factors: __m256i) -> Self {
        Self { even: factors, odd: factors }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn each(factors: __m256i) -> Self {
        Self { even: factors, odd: odd_lanes(factors) }
    }
}

#[derive(Clone, Copy)]
struct Modulus {
    q: __m256i,
    q_inverse: __m256i,
}

impl Modulus {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn new(ring: &Ring) -> Self {
        // Opaque, or the compiler widens the constants and emulates 64-bit multiplication.
        let lanes = (_mm256_set1_epi32(ring.q), _mm256_set1_epi32(ring.q_inverse));
        let (q, q_inverse) = core::hint::black_box(lanes);
        Self { q, q_inverse }
    }

    /// `Ring::multiply` in each lane.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn multiply(self, a: __m256i, b: Factor) -> __m256i {
        let even = self.reduce(_mm256_mul_epi32(a, b.even));
        let odd = self.reduce(_mm256_mul_epi32(odd_lanes(a), b.odd));
        _mm256_blend_epi32::<0xaa>(odd_lanes(even), odd)
    }

    /// Montgomery reduction of four 64-bit products, into the odd lanes.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn reduce(self, product: __m256i) -> __m256i {
        let m = _mm256_mul_epu32(product, self.q_inverse);
        _mm256_sub_epi32(product, _mm256_mul_epi32(m, self.q))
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
