//! A key's body, stored with the nodes of its BLAKE3 tree. See "The flash form" in
//! docs/spec/formats.md.
//!
//! A reader hashes the chunks that it uses, and takes the stored node of each subtree that it
//! skips. Nothing stored is trusted: a false chunk or node gives another root.

use petrel_base::{Error as SchemeError, KeySource};

use super::chunk::{CHUNK_BYTES, Chunk, Node, merge_with_left, node_of};

const NODE_BYTES: usize = size_of::<Node>();
/// The height of the tallest tree: 2^15 chunks are 32 MiB. A reader holds at most one node for each
/// level.
const LEVELS: usize = 15;
const MAX_BODY_BYTES: usize = CHUNK_BYTES << LEVELS;

/// Where chunk `number` is stored. The chunks before it make up one perfect subtree for each bit
/// that is set in `number`, and a subtree of n chunks has 2n - 1 nodes.
const fn chunk_offset(number: usize) -> usize {
    number * CHUNK_BYTES + (2 * number - number.count_ones() as usize) * NODE_BYTES
}

/// A source that reads the body out of its stored form, and computes the BLAKE3 root of what it
/// read.
pub(super) struct TreeReader<'a> {
    source: &'a mut dyn KeySource,
    length: usize,
    /// How much of the body `subtrees` and `chunk` cover.
    position: usize,
    chunk: Chunk,
    /// At each level, the subtree that waits for its right sibling. Once the body has ended, the
    /// first is the root.
    subtrees: [Node; LEVELS],
}

impl<'a> TreeReader<'a> {
    /// For a body of `length` bytes, not counting its nodes.
    pub(super) fn new(source: &'a mut dyn KeySource, length: usize) -> Self {
        Self { source, length, position: 0, chunk: Chunk::new(), subtrees: [[0; _]; LEVELS] }
    }

    /// Whether the body has been read up to its end, and has this BLAKE3 `hash`.
    pub(super) fn has_root(&self, hash: &[u8; NODE_BYTES]) -> bool {
        self.length > 0 && self.position == self.length && self.subtrees[0] == node_of(hash)
    }

    /// How many bytes the current chunk still has, but no more than `wanted`.
    fn within_chunk(&self, wanted: usize) -> usize {
        wanted.min(CHUNK_BYTES - self.position % CHUNK_BYTES)
    }

    /// Reads and hashes the next bytes, which lie within one chunk.
    fn next(&mut self, piece: &mut [u8]) -> Result<(), SchemeError> {
        let (start, number) = (self.position, self.position / CHUNK_BYTES);
        self.source.read(chunk_offset(number) + start % CHUNK_BYTES, piece)?;
        self.position += piece.len();
        match &mut self.chunk.update(start, piece, self.length) {
            Some(node) if self.position == self.length => self.close(number, node),
            Some(node) => self.join(number, 0, node),
            None => {}
        }
        Ok(())
    }

    /// Adds the subtree of 2^`level` chunks that starts at chunk `first`, and merges it with each
    /// left sibling that is complete. The subtree must not end the body.
    fn join(&mut self, first: usize, mut level: usize, node: &mut Node) {
        while (first >> level) & 1 == 1 {
            merge_with_left(&self.subtrees[level], node, false);
            level += 1;
        }
        self.subtrees[level] = *node;
    }

    /// Computes the root, by merging the `node` of the body's `last` chunk with every waiting
    /// subtree.
    #[cold]
    fn close(&mut self, last: usize, node: &mut Node) {
        for level in (0..LEVELS).filter(|level| (last >> level) & 1 == 1) {
            merge_with_left(&self.subtrees[level], node, last >> level == 1);
        }
        self.subtrees[0] = *node;
    }

    // Not inlined, so that its buffer is on the stack only while it runs.
    #[inline(never)]
    fn skip_to(&mut self, offset: usize) -> Result<(), SchemeError> {
        // The last chunk has no stored node, so it is always read.
        let target = offset.min(self.length.saturating_sub(1)) / CHUNK_BYTES;
        let mut skipped = [0; 128];
        while self.position < offset {
            let first = self.position / CHUNK_BYTES;
            if self.position.is_multiple_of(CHUNK_BYTES) && first < target {
                // The largest aligned subtree that starts here and ends before the target.
                let level = first.trailing_zeros().min((target - first).ilog2()) as usize;
                let (last, mut node) = (first + (1 << level) - 1, [0; NODE_BYTES]);
                let stored_at = chunk_offset(last) + CHUNK_BYTES + level * NODE_BYTES;
                self.source.read(stored_at, &mut node)?;
                self.join(first, level, &mut node_of(&node));
                self.position += CHUNK_BYTES << level;
            } else {
                let count = self.within_chunk(skipped.len().min(offset - self.position));
                self.next(&mut skipped[..count])?;
            }
        }
        Ok(())
    }
}

impl KeySource for TreeReader<'_> {
    fn read(&mut self, offset: usize, mut buffer: &mut [u8]) -> Result<(), SchemeError> {
        let is_ahead = (self.position..=self.length).contains(&offset);
        if self.length > MAX_BODY_BYTES || !is_ahead || buffer.len() > self.length - offset {
            return Err(SchemeError::KeySource);
        }
        if self.position < offset {
            self.skip_to(offset)?;
        }
        while !buffer.is_empty() {
            let piece;
            (piece, buffer) = buffer.split_at_mut(self.within_chunk(buffer.len()));
            self.next(piece)?;
        }
        Ok(())
    }
}

/// Appends the stored form of `body`: each chunk but the last is followed by the nodes of the
/// subtrees that it completes.
pub fn write_with_nodes(stored: &mut impl for<'a> Extend<&'a u8>, body: &[u8]) {
    use blake3::hazmat::{HasherExt, Mode, merge_subtrees_non_root};

    let (chunks, last) = body.split_at(body.len().saturating_sub(1) / CHUNK_BYTES * CHUNK_BYTES);
    let mut subtrees = [[0; NODE_BYTES]; u32::BITS as usize];
    for (number, chunk) in chunks.chunks(CHUNK_BYTES).enumerate() {
        let mut hasher = blake3::Hasher::new();
        hasher.set_input_offset((number * CHUNK_BYTES) as u64);
        let mut node = hasher.update(chunk).finalize_non_root();
        stored.extend(chunk);
        stored.extend(&node);
        let levels = number.trailing_ones() as usize;
        for left in &subtrees[..levels] {
            node = merge_subtrees_non_root(left, &node, Mode::Hash);
            stored.extend(&node);
        }
        subtrees[levels] = node;
    }
    stored.extend(last);
}

/// The chunks of a `stored` body, without the nodes between them. It accepts bytes of any length,
/// and checks nothing.
pub fn chunks(stored: &[u8]) -> impl Iterator<Item = &[u8]> {
    let rests = (0..).map_while(|number| stored.get(chunk_offset(number)..));
    rests.map(|rest| &rest[..rest.len().min(CHUNK_BYTES)])
}

#[cfg(test)]
mod tests {
    use std::vec;
    use std::vec::Vec;

    use super::*;
    use crate::device::KeyPin;

    /// Notes which bytes are read, and allows only what a one-pass stream does.
    struct Watched<'a>(&'a [u8], Vec<usize>);

    impl KeySource for Watched<'_> {
        fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), SchemeError> {
            assert!(self.1.last().is_none_or(|&last| last < offset));
            self.1.extend(offset..offset + buffer.len());
            self.0.read(offset, buffer)
        }
    }

    fn with_nodes(body: &[u8]) -> Vec<u8> {
        let mut stored = vec![];
        write_with_nodes(&mut stored, body);
        stored
    }

    fn without_nodes(stored: &[u8]) -> Vec<u8> {
        super::chunks(stored).collect::<Vec<_>>().concat()
    }

    fn body(length: usize) -> Vec<u8> {
        (0..length).map(|index| (index % 251) as u8).collect()
    }

    /// Guards a verifier that reads `ranges`, ignores errors and accepts. It gives what that got.
    fn guarded(
        body: &[u8],
        source: &mut dyn KeySource,
        ranges: &[(usize, usize)],
    ) -> Option<Vec<u8>> {
        let mut served = vec![];
        let verdict = KeyPin::of_tree(body.len(), blake3::hash(body).into()).guard(source, |key| {
            for &(offset, length) in ranges {
                let mut buffer = vec![0; length];
                _ = key.read(offset, &mut buffer);
                served.extend(buffer);
            }
            Ok(())
        });
        verdict.ok().map(|()| served)
    }

    #[test]
    fn any_reads_give_the_body_and_the_hash_of_the_blake3_crate() {
        let chunks = [1, 2, 3, 4, 5, 8, 13].map(|chunks| chunks * CHUNK_BYTES);
        let around = chunks.into_iter().flat_map(|length| [length - 1, length, length + 1]);
        for length in around.chain([1, 63, 64, 65]) {
            let body = body(length);
            let stored = with_nodes(&body);
            assert_eq!(without_nodes(&stored), body);
            for (step, taken) in [(length, length), (7, 7), (728, 700), (3000, 152), (4096, 1)] {
                let starts = (step % length..length).step_by(step);
                let ranges: Vec<_> = starts.map(|at| (at, taken.min(length - at))).collect();
                let expected = ranges.iter().flat_map(|&(at, count)| &body[at..at + count]);
                let served = guarded(&body, &mut Watched(&stored, vec![]), &ranges);
                assert_eq!(served, Some(expected.copied().collect()), "{length} by {step}");
            }
        }
    }

    #[test]
    fn only_chunks_in_use_are_read_and_no_byte_that_is_read_can_change() {
        let (body, ranges) = (body(10 * CHUNK_BYTES + 70), [(5 * CHUNK_BYTES + 100, 200)]);
        let mut stored = with_nodes(&body);
        let mut watched = Watched(&stored, vec![]);
        assert!(guarded(&body, &mut watched, &ranges).is_some());
        // The nodes stand for chunks 0 to 3, 4, 6 and 7, and 8 and 9.
        let read = watched.1;
        assert_eq!(read.len(), CHUNK_BYTES + 70 + 4 * NODE_BYTES);
        for position in read {
            stored[position] ^= 1;
            assert_eq!(guarded(&body, &mut &stored[..], &ranges), None, "byte {position}");
            stored[position] ^= 1;
        }
        assert_eq!(guarded(&body, &mut &stored[..stored.len() - 1], &ranges), None);
    }

    #[test]
    fn a_read_that_goes_back_or_too_far_fails_for_good() {
        let body = body(3000);
        let stored = [with_nodes(&body), vec![0; 100]].concat();
        for ranges in [&[(10, 5), (14, 1)][..], &[(2999, 2)], &[(3001, 0)], &[(usize::MAX, 2)]] {
            assert_eq!(guarded(&body, &mut &stored[..], ranges), None, "{ranges:?}");
        }
        let mut beyond = [7; 2];
        assert!(TreeReader::new(&mut &stored[..], 3000).read(2999, &mut beyond).is_err());
        assert_eq!(beyond, [7; 2]);
    }

    #[test]
    fn the_largest_body_can_be_read_but_no_larger_one_and_an_empty_one_has_no_root() {
        struct Zeros;
        impl KeySource for Zeros {
            fn read(&mut self, _: usize, _: &mut [u8]) -> Result<(), SchemeError> {
                Ok(())
            }
        }
        let read_all = |length| TreeReader::new(&mut Zeros, length).read(length, &mut []);
        assert!(read_all(MAX_BODY_BYTES).is_ok() && read_all(MAX_BODY_BYTES + 1).is_err());
        assert!(!TreeReader::new(&mut Zeros, 0).has_root(&[0; NODE_BYTES]));
    }
}
