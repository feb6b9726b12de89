//! The arithmetic of a key in a build with a heap, where speed counts for more than size.

use petrel_base::cpu::Backend;

use super::chain::Scalars;
use super::curve::Unrooted;
use super::{Arithmetic, Equation, kernels, scalar};

/// Proof that a key is on the curve. The key's x is not kept: its square root is taken beside that
/// of R, where in lanes it costs nothing.
#[derive(Clone)]
pub(crate) struct Hosted(());

impl Arithmetic for Hosted {
    fn decode(encoding: &[u8; 32]) -> Option<Self> {
        let radicand = Unrooted::new(encoding).radicand();
        kernels::is_square(Backend::detect(), radicand).then_some(Self(()))
    }

    fn reduce(integer: &[u8; 64]) -> [u8; 32] {
        scalar::reduce(integer)
    }

    // R is canonical, so comparing points gives the verdict of comparing encodings.
    fn holds(&self, key: &[u8; 32], Equation { r, s, k }: &Equation<'_>) -> bool {
        kernels::sums_to_identity(Backend::detect(), [key, r], &Scalars::new(s, k))
    }
}
