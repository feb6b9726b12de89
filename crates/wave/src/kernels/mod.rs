//! The hot loops. Each is written once, in `loops`, over the registers of either back end.

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
mod loops;
mod portable;

use petrel_base::cpu::Backend;

use crate::trits::{Bits, Block, Trits};

/// The rows that one round of four Russians combines: four tables of four rows.
pub(crate) const PANEL: usize = 16;
/// Room for four tables of 81 combinations, with slack so that any byte is a safe index.
pub(crate) const TABLE_BLOCKS: usize = 3 * 81 + 256;

/// 256 bits, as four lanes of 64.
trait Register: Bits {
    fn load(lanes: &[u64; 4]) -> Self;
    fn lanes(self) -> [u64; 4];
    fn shift_left(self, count: usize) -> Self;
    fn shift_right(self, count: usize) -> Self;
    /// The sum of 256 trits as integers, up to a multiple of 3, and at most 512.
    fn total(trits: Trits<Self>) -> u32;
    /// Hints that `block` is about to be read.
    fn prefetch(block: &Block);
}

/// Declares each kernel, and dispatches it to its loop on the back end's registers.
macro_rules! kernels {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),* $(,)?);)*) => {$(
        $(#[$doc])*
        pub(crate) fn $name(backend: Backend, $($argument: $type),*) {
            match backend {
                Backend::Portable => loops::$name::<portable::Lanes>($($argument),*),
                #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
                #[allow(unsafe_code)]
                Backend::Avx2(_) => {
                    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
                    fn with_avx2($($argument: $type),*) {
                        loops::$name::<avx2::Ymm>($($argument),*)
                    }
                    // SAFETY: the token in `Backend::Avx2` proves that these features work.
                    unsafe { with_avx2($($argument),*) }
                }
            }
        }
    )*};
}

kernels! {
    /// Adds to `sum` each of `rows`, as wide as `sum`, times its coefficient. Variable-time.
    ///
    /// `scratch` has an entry for each row. Further coefficients are ignored.
    fn add_combination(
        sum: &mut [Block],
        rows: &[Block],
        coefficients: &[Block],
        scratch: &mut [u16],
    );

    /// Adds `row` times `digit` to `sum`. Variable-time.
    fn add_multiple(sum: &mut [Block], row: &[Block], digit: u8);

    /// Four Russians: adds to each block of `strip` the combination of `basis` that its `digits`
    /// name, four trits in base 3 a byte. Variable-time.
    fn add_tabulated(
        strip: &mut [Block],
        basis: &[Block; PANEL],
        digits: &[[u8; 4]],
        tables: &mut [Block; TABLE_BLOCKS],
    );

    /// The dot product of `vector` with each of `rows`, as 0, 1 or 2. Constant-time.
    fn dot_products(rows: &[Block], vector: &[Block], products: &mut [u8]);

    /// Transposes the four 64 × 64 matrices that lie side by side in `tile`. Constant-time.
    fn transpose(tile: &mut [Block; 64]);
}
