//! Nodes, and the layout of keys and signatures. See "The scheme" in docs/schemes/k2sn.md.

use crate::params::COMPONENTS;

/// The modulus.
pub(crate) const Q: u16 = 257;
/// The values that a node holds.
pub(crate) const SLOTS: usize = 64;
/// 64 fields of 9 bits.
pub(crate) const NODE_BYTES: usize = 72;
pub(crate) const INDEX_BYTES: usize = 4;
pub(crate) const RANDOMISER_BYTES: usize = 32;
/// The sum of the chosen secret components: one count of a byte for each of their 1,024 bit
/// positions.
pub(crate) const SUM_BYTES: usize = 1024;
/// A signature up to its path: index, randomiser, sum and public components.
pub(crate) const ONE_TIME_BYTES: usize =
    INDEX_BYTES + RANDOMISER_BYTES + SUM_BYTES + COMPONENTS * NODE_BYTES;

/// 64 residues as consecutive little-endian 9-bit fields.
pub(crate) type Node = [u8; NODE_BYTES];
/// The root, then the public seed.
pub(crate) type PublicKey = [u8; NODE_BYTES + 32];

/// Packs a node from 16 words that each hold four fields, in their low 36 bits.
#[inline]
pub(crate) fn pack_quads(quads: &[u64; SLOTS / 4]) -> Node {
    let mut node = [0; NODE_BYTES];
    for (bytes, [low, high]) in node.as_chunks_mut::<9>().0.iter_mut().zip(quads.as_chunks().0) {
        bytes[..8].copy_from_slice(&(low | high << 36).to_le_bytes());
        bytes[8] = (high >> 28) as u8;
    }
    node
}

/// Packs values below 512.
pub(crate) fn pack(values: &[u16; SLOTS]) -> Node {
    let quad = |i: usize| (0..4).map(|j| u64::from(values[4 * i + j]) << (9 * j)).sum();
    pack_quads(&core::array::from_fn(quad))
}

/// Undoes [`pack_quads`], but leaves stray bits above the low 36.
#[inline]
fn unpack_quads(node: &Node) -> [u64; SLOTS / 4] {
    let mut quads = [0; SLOTS / 4];
    for (pair, bytes) in quads.as_chunks_mut().0.iter_mut().zip(node.as_chunks::<9>().0) {
        let ([front @ .., _], [_, back @ ..]) = (*bytes, *bytes);
        *pair = [u64::from_le_bytes(front), u64::from_le_bytes(back) >> 28];
    }
    quads
}

/// Whether every field is a residue, that is, at most 256.
pub(crate) fn is_canonical(node: &Node) -> bool {
    const ONES: u64 = 1 | 1 << 9 | 1 << 18 | 1 << 27;
    // A field exceeds 256 if bit 8 is set and its low byte is not zero. Adding 255 to the low byte
    // carries into bit 8 unless that byte is zero.
    let excess = |quad: u64| ((quad & (255 * ONES)) + 255 * ONES) & quad & (256 * ONES);
    unpack_quads(node).into_iter().fold(0, |any, quad| any | excess(quad)) == 0
}

/// Adds up at most 512 nodes, slot by slot, modulo 257.
pub(crate) fn sum<'a>(nodes: impl Iterator<Item = &'a Node>) -> Node {
    // Even and odd fields are summed apart, so that each total has 18 bits to grow in.
    const ALTERNATE: u64 = 511 | 511 << 18;
    let mut totals = [[0; 2]; SLOTS / 4];
    for node in nodes {
        for ([even, odd], quad) in totals.iter_mut().zip(unpack_quads(node)) {
            *even += quad & ALTERNATE;
            *odd += quad >> 9 & ALTERNATE;
        }
    }
    pack(&core::array::from_fn(|slot| {
        let total = (totals[slot / 4][slot % 2] >> (9 * (slot & 2))) as u32 & 0x3ffff;
        (total % u32::from(Q)) as u16
    }))
}

/// The fields of `node`, bit by bit.
#[cfg(test)]
pub(crate) fn unpack(node: &Node) -> [u16; SLOTS] {
    let bit = |i: usize| u16::from(node[i / 8] >> (i % 8) & 1);
    core::array::from_fn(|slot| (0..9).map(|i| bit(9 * slot + i) << i).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_of_every_field_is_placed_and_judged() {
        for (slot, value) in (0..SLOTS).flat_map(|slot| (0..512).map(move |value| (slot, value))) {
            for others in [0, 255, 256] {
                let mut values = [others; SLOTS];
                values[slot] = value;
                let node = pack(&values);
                assert_eq!(unpack(&node), values);
                assert_eq!(is_canonical(&node), value < Q);
            }
        }
    }

    #[test]
    fn bad_fields_do_not_cancel() {
        assert!(!is_canonical(&pack(&[Q; SLOTS])));
    }

    #[test]
    fn the_largest_sums_spill_into_no_other_slot() {
        for values in [[511; SLOTS], core::array::from_fn(|slot| 256 - slot as u16)] {
            let total = sum(core::iter::repeat_n(&pack(&values), 512));
            assert_eq!(unpack(&total), values.map(|value| (512 * u32::from(value) % 257) as u16));
        }
    }
}
