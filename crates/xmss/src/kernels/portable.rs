//! One block at a time through the `sha2` crate, which uses SHA instructions where it finds them.

use super::Compress;
use crate::word::{Block, Node, Word};

#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl<W: Word> Compress<W, 1> for Portable {
    #[inline]
    fn compress(self, [state]: &mut [Node<W>; 1], [block]: &[Block<W>; 1]) {
        W::compress(state, block);
    }
}
