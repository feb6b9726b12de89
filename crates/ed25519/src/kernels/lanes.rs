//! What the field needs of a vector register.

/// The most lanes that a register has.
pub(crate) const MAX_LANES: usize = 8;

/// A register of 64-bit lanes. Sums and differences wrap.
pub(crate) trait Lanes: Copy {
    /// The number of lanes, which is four or eight.
    const COUNT: usize;
    /// [`multiply_add`](Self::multiply_add) splits a product at this bit, which is 51 or 52.
    const SPLIT: u64;
    /// What `multiply_add` adds to the low sum and to the high sum, beyond the product's parts.
    const BIASES: [u64; 2];

    /// The register of four lanes that multiplies in the same way.
    type Quad: Quad;

    /// Reads the first [`COUNT`](Self::COUNT) words.
    fn load(words: &[u64]) -> Self;
    /// Overwrites the first [`COUNT`](Self::COUNT) words.
    fn store(self, words: &mut [u64]);
    fn splat(word: u64) -> Self;
    /// Transposes: lane j of register i gets `rows[j][i]`.
    fn columns_of(rows: &[[u64; 4]]) -> [Self; 4];

    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// Shifts each lane to the left by its own count, which is below 64.
    fn shl(self, counts: Self) -> Self;
    /// Shifts each lane to the right by its own count, which is below 64.
    fn shr(self, counts: Self) -> Self;
    /// `self` + 19 · `small`, where `small` is below 2^32.
    fn plus_19_times(self, small: Self) -> Self;

    /// A limb below 2^51 + 2^18, in the form that `multiply_add` takes.
    fn to_factor(self) -> Self;
    /// Adds l to `sums[0]` and h to `sums[1]`, each with its bias, where `a`·`b` = l + h · 2^SPLIT.
    /// The magnitude of l is below 2^SPLIT, and l is not negative if that is 2^52.
    fn multiply_add(sums: [Self; 2], a: Self, b: Self) -> [Self; 2];

    /// The same value, hidden from the optimiser.
    #[inline(always)]
    fn opaque(self) -> Self {
        self
    }
}

/// A register whose lanes form groups of four.
pub(crate) trait Quad: Lanes {
    /// Lane j of each group gets that group's lane `sources[j]`.
    fn permuted(self, sources: [u8; 4]) -> Self;

    /// `words` in each group.
    #[inline(always)]
    fn repeated(words: [u64; 4]) -> Self {
        Self::load([words; MAX_LANES / 4].as_flattened())
    }
}
