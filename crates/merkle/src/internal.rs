//! For Petrel's scheme crates. Not a stable interface.

/// Marks Petrel's own parameter sets.
pub trait Sealed {}

/// The root above leaf `index`, given its siblings from the bottom up.
///
/// `parent(level, index, left, right)` makes node `index` of `level`; leaves are level 0.
pub fn root_from_path<Node>(
    leaf: Node,
    index: u32,
    path: impl Iterator<Item = Node>,
    mut parent: impl FnMut(u32, u32, &Node, &Node) -> Node,
) -> Node {
    (1..).zip(path).fold(leaf, |node, (level, sibling)| {
        let is_left = (index >> (level - 1)) & 1 == 0;
        let (left, right) = if is_left { (&node, &sibling) } else { (&sibling, &node) };
        parent(level, index >> level, left, right)
    })
}

/// Runs `work`, then overwrites the stack where it may have spilled secrets.
#[cfg(feature = "std")]
pub(crate) fn then_wipe_stack<T>(work: impl FnOnce() -> T) -> T {
    /// More than an optimised leaf or signature of any set uses.
    const BYTES: usize = 24 * 1024;

    #[inline(never)]
    fn in_own_frame<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    let result = in_own_frame(work);
    in_own_frame(|| zeroize::Zeroize::zeroize(&mut [0u64; BYTES / 8]));
    result
}
