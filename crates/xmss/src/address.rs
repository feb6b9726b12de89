//! Hash addresses (RFC 8391, section 2.5). With a single tree, the first three words are zero. The
//! fourth is the type: 0 for a one-time key, 1 for an L-tree and 2 for the main tree.

/// The eight words of an address.
#[derive(Clone, Copy)]
pub(crate) struct Address(pub(crate) [u32; 8]);

impl Address {
    /// The positions of words. A one-time key has a chain and a step where a tree has a height and
    /// an index.
    pub(crate) const TYPE: usize = 3;
    pub(crate) const CHAIN: usize = 5;
    pub(crate) const STEP: usize = 6;
    pub(crate) const HEIGHT: usize = 5;
    pub(crate) const INDEX: usize = 6;
    pub(crate) const KEY_OR_MASK: usize = 7;

    /// The type of an address in an L-tree.
    pub(crate) const L_TREE: u32 = 1;

    /// The hash at position `step` of a chain of one-time key `leaf`.
    pub(crate) fn chain(leaf: u32, chain: usize, step: u8) -> Self {
        Self([0, 0, 0, 0, leaf, chain as u32, step.into(), 0])
    }

    /// The hash that joins two nodes at `height` of the L-tree of `leaf`.
    pub(crate) fn l_tree(leaf: u32, height: u32, index: usize) -> Self {
        Self([0, 0, 0, Self::L_TREE, leaf, height, index as u32, 0])
    }

    /// The hash that makes node `index` of `level`. The RFC's tree height in an address is that of
    /// the children, `level` - 1.
    pub(crate) fn tree(level: u32, index: u32) -> Self {
        Self([0, 0, 0, 2, 0, level - 1, index, 0])
    }

    /// Selects the key (0) or a mask (1 or 2) of this hash.
    pub(crate) fn key_or_mask(mut self, which: u32) -> Self {
        self.0[Self::KEY_OR_MASK] = which;
        self
    }
}
