//! A cheap scheme for testing the tree: a "signature" is the index, the leaf and the path.

use core::cell::Cell;

use petrel_base::Error;
use petrel_base::cpu::Backend;

use crate::internal::{Sealed, root_from_path};
use crate::{ParameterSet, SigningSet};

type Node = [u8; 32];

std::thread_local! {
    /// How many leaves this thread has computed for the tree.
    pub(crate) static LEAVES: Cell<u32> = const { Cell::new(0) };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Toy<const HEIGHT: u32, const OMITTED: u32>;

fn hash(level: u32, index: u32, input: &[u8]) -> Node {
    blake3::hash(&[&level.to_le_bytes(), &index.to_le_bytes(), input].concat()).into()
}

impl<const HEIGHT: u32, const OMITTED: u32> Sealed for Toy<HEIGHT, OMITTED> {}

impl<const HEIGHT: u32, const OMITTED: u32> ParameterSet for Toy<HEIGHT, OMITTED> {
    const NAME: &'static str = "toy";
    const HEIGHT: u32 = HEIGHT;
    const SIGNATURE_BYTES: usize = 36 + 32 * HEIGHT as usize;
    type PublicKey = Node;

    fn check_public_key(_: &Node) -> Result<(), Error> {
        Ok(())
    }

    fn decode_index(bytes: [u8; 4]) -> u32 {
        u32::from_le_bytes(bytes)
    }

    fn accepts(key: &Node, index: u32, _: &[u8], signature: &[u8]) -> bool {
        let (nodes, _) = signature[4..].as_chunks();
        let parent = |level, index, left: &Node, right: &Node| {
            hash(level, index, [*left, *right].as_flattened())
        };
        root_from_path(nodes[0], index, nodes[1..].iter().copied(), parent) == *key
    }
}

impl<const HEIGHT: u32, const OMITTED: u32> SigningSet for Toy<HEIGHT, OMITTED> {
    const NODE_BYTES: usize = 32;
    const OMITTED_LEVELS: u32 = OMITTED;
    type Secret = Node;

    fn expand(seed: &Node) -> Node {
        *seed
    }

    fn public_key(_: &Node, root: &[u8]) -> Node {
        root.try_into().unwrap()
    }

    fn leaf(_: Backend, secret: &Node, index: u32, node: &mut [u8]) {
        LEAVES.set(LEAVES.get() + 1);
        node.copy_from_slice(&hash(0, index, secret));
    }

    fn parent(_: Backend, _: &Node, level: u32, index: u32, children: &[u8], node: &mut [u8]) {
        node.copy_from_slice(&hash(level, index, children));
    }

    fn sign_once(_: Backend, secret: &Node, _: &Node, index: u32, _: &[u8], signature: &mut [u8]) {
        signature.copy_from_slice(&[&index.to_le_bytes()[..], &hash(0, index, secret)].concat());
    }
}
