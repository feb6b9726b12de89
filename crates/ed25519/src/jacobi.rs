//! Tells the squares modulo p by their Jacobi symbol, with the binary algorithm, in variable time.
//!
//! A step replaces two odd numbers by their difference and the smaller one, and halves the
//! difference until it is odd. That at least halves their product, so there are at most 510 steps.

use core::hint::select_unpredictable;

use super::field::FieldElement;

/// Whether `x` has a square root. Zero has one.
#[inline(always)]
pub(super) fn is_square(x: FieldElement) -> bool {
    let p = [u64::MAX - 18, u64::MAX, u64::MAX, u64::MAX >> 1];
    let mut symbol = Symbol { a: x.reduced().to_words(), b: p, sign_changes: 0 };
    // Steps on fewer words are faster, but each length needs code of its own.
    petrel_base::by_cpu_size! {
        small { symbol.shorten::<4, 0>(); }
        other {
            symbol.shorten::<4, 3>();
            symbol.shorten::<3, 2>();
            symbol.shorten::<2, 1>();
            symbol.shorten::<1, 0>();
        }
    }
    // Now a is 0 and b is 1, and (0 | 1) = 1. If x is zero, no step has run.
    symbol.sign_changes & 2 == 0
}

/// The Jacobi symbol (a | b), where b is odd.
struct Symbol {
    a: [u64; 4],
    b: [u64; 4],
    /// Bit 1 is set if the symbol is the negative of (x | p).
    sign_changes: u64,
}

impl Symbol {
    /// Takes steps on numbers of `N` words, until both fit in `SHORTER` words or a is zero.
    #[inline(always)]
    fn shorten<const N: usize, const SHORTER: usize>(&mut self) {
        let (mut a, mut b) = ([0; N], [0; N]);
        a.copy_from_slice(&self.a[..N]);
        b.copy_from_slice(&self.b[..N]);
        let mut low = a[0];
        while SHORTER == 0 || a[SHORTER] | b[SHORTER] != 0 {
            if low == 0 && a.iter().all(|&word| word == 0) {
                break;
            }
            let halvings = (low | 1 << 63).trailing_zeros();
            for index in 0..N {
                let above = if index + 1 < N { a[index + 1] } else { 0 };
                a[index] = a[index] >> halvings | above << (63 - halvings) << 1;
            }
            // (2 | b) = −1 exactly if b is 3 or 5 modulo 8.
            self.sign_changes ^= u64::from(halvings << 1) & (b[0] ^ b[0] >> 1);
            if low == 0 {
                low = a[0];
                continue;
            }
            let ((excess, swap), (lack, _)) = (difference(&a, &b), difference(&b, &a));
            // By quadratic reciprocity, a swap changes the sign if both are 3 modulo 4.
            self.sign_changes ^= select_unpredictable(swap, a[0] & b[0], 0);
            // A difference and its negative end in as many zeros, so this need not wait for `swap`.
            low = excess[0];
            for index in 0..N {
                b[index] = select_unpredictable(swap, a[index], b[index]);
                a[index] = select_unpredictable(swap, lack[index], excess[index]);
            }
        }
        self.a[..N].copy_from_slice(&a);
        self.b[..N].copy_from_slice(&b);
    }
}

/// `a` − `b`, and whether that wrapped.
#[inline(always)]
fn difference<const N: usize>(a: &[u64; N], b: &[u64; N]) -> ([u64; N], bool) {
    let (mut difference, mut borrow) = ([0; N], false);
    for index in 0..N {
        (difference[index], borrow) = a[index].borrowing_sub(b[index], borrow);
    }
    (difference, borrow)
}
