//! The one-time part of a signature. See "Signing" in docs/schemes/k2sn.md.

use petrel_base::cpu::Backend;
use petrel_base::secret::publish;
use petrel_base::stream::{XofReader, tagged_shake256};

use crate::codec::{INDEX_BYTES, PublicKey, RANDOMISER_BYTES, SUM_BYTES};
use crate::keygen::{Component, Secret};
use crate::params::{COMPONENTS, Tag};
use crate::subset;
use crate::verify::message_digest;

/// KSN signing: adds up, bit by bit, the secret components that a digest chooses.
pub(crate) struct Sum {
    chosen: [bool; COMPONENTS],
    /// `counts[b][i]` counts bit b of byte i, so that the additions vectorise.
    counts: [Component; 8],
}

impl Sum {
    pub(crate) fn new(digest: &[u8; 32]) -> Self {
        Self { chosen: subset::choose(digest), counts: [[0; size_of::<Component>()]; 8] }
    }

    /// Adds component `number` if it is chosen.
    pub(crate) fn offer(&mut self, number: usize, component: &Component) {
        if !self.chosen[number] {
            return;
        }
        for (bit, counts) in self.counts.iter_mut().enumerate() {
            for (count, byte) in counts.iter_mut().zip(component) {
                // A count is at most 131, so it never wraps. An overflow check would branch on
                // secrets.
                *count = count.wrapping_add(byte >> bit & 1);
            }
        }
    }

    pub(crate) fn to_bytes(&self) -> [u8; SUM_BYTES] {
        core::array::from_fn(|position| self.counts[position % 8][position / 8])
    }
}

impl Secret {
    /// Writes index ‖ randomiser ‖ sum ‖ public components.
    pub(crate) fn sign_once(
        &self,
        backend: Backend,
        key: &PublicKey,
        index: u32,
        message: &[u8],
        signature: &mut [u8],
    ) {
        let (index_bytes, rest) = signature.split_at_mut(INDEX_BYTES);
        let (randomiser, rest) = rest.split_at_mut(RANDOMISER_BYTES);
        let (sum_bytes, public) = rest.split_at_mut(SUM_BYTES);
        index_bytes.copy_from_slice(&index.to_le_bytes());
        // Step 1: the randomiser and the digest. `Sum` then does steps 2 and 3.
        tagged_shake256(self.name, Tag::Randomiser as u8, &[&*self.prf_key, index_bytes])
            .read(randomiser);
        publish("it is in the signature", randomiser);

        let mut sum = Sum::new(&message_digest(self.name, key, index, randomiser, message));
        let (public, _) = public.as_chunks_mut();
        self.write_components(backend, index, public, |number, bits| sum.offer(number, bits));
        sum_bytes.copy_from_slice(&sum.to_bytes());
    }
}
