//! Batch verification. Hashing is most of the cost, so several signatures share each permutation;
//! every one still gets its own verdict.

use std::vec;
use std::vec::Vec;

use keccak::{BackendClosure, Keccak, ParState1600, State1600};
use petrel_base::Error;
use petrel_base::cpu::Backend;

use crate::hash::SHAKE_RATE;
use crate::kernels;
use crate::params::Params;
use crate::verify::{decode, is_short};

pub(crate) fn verify(
    params: &Params,
    h: &[i16],
    items: &[(&[u8], &[u8])],
) -> Vec<Result<(), Error>> {
    let mut verdicts = Vec::with_capacity(items.len());
    Keccak::new().with_backend(Batch { params, h, items, verdicts: &mut verdicts });
    verdicts
}

struct Batch<'a> {
    params: &'a Params,
    h: &'a [i16],
    items: &'a [(&'a [u8], &'a [u8])],
    verdicts: &'a mut Vec<Result<(), Error>>,
}

/// The work on one signature.
#[derive(Clone)]
struct Lane {
    s1: Vec<i16>,
    /// With room for all the words of one block too many.
    point: Vec<i16>,
    /// How much of the point is there; none if the signature is malformed.
    filled: Option<usize>,
}

impl BackendClosure for Batch<'_> {
    fn call_once<K: keccak::Backend>(self) {
        let (backend, degree) = (Backend::detect(), self.params.degree);
        let mut states = ParState1600::<K>::default();
        let lane =
            Lane { s1: vec![0; degree], point: vec![0; degree + SHAKE_RATE / 2], filled: None };
        let mut lanes = vec![lane; states.len()];
        for group in self.items.chunks(lanes.len()) {
            let lanes = &mut lanes[..group.len()];
            for ((lane, state), (message, signature)) in
                lanes.iter_mut().zip(&mut states).zip(group)
            {
                let salt = decode(backend, self.params, signature, &mut lane.s1);
                lane.filled = salt.map(|salt| absorb::<K>(state, salt, message)).map(|()| 0);
            }
            while lanes.iter().any(|lane| lane.filled.is_some_and(|filled| filled < degree)) {
                K::get_par_f1600()(&mut states);
                for (lane, state) in lanes.iter_mut().zip(&states) {
                    let Some(filled) = lane.filled.as_mut().filter(|filled| **filled < degree)
                    else {
                        continue;
                    };
                    let block: [_; SHAKE_RATE / 8] =
                        core::array::from_fn(|i| state[i].to_le_bytes());
                    let room = &mut lane.point[*filled..];
                    *filled += kernels::keep_uniform_words(backend, block.as_flattened(), room);
                }
            }
            self.verdicts.extend(lanes.iter_mut().map(|Lane { s1, point, filled }| {
                kernels::centre_words(backend, &mut point[..degree]);
                let is_valid = filled.is_some()
                    && is_short(backend, self.params, self.h, &point[..degree], s1);
                is_valid.then_some(()).ok_or(Error::InvalidSignature)
            }));
        }
    }
}

/// Starts SHAKE256(salt ‖ message), up to but without the permutation after the padding.
fn absorb<K: keccak::Backend>(state: &mut State1600, salt: &[u8], mut message: &[u8]) {
    *state = [0; 25];
    let (mut block, mut used) = ([0; SHAKE_RATE], salt.len());
    block[..used].copy_from_slice(salt);
    let add = |state: &mut State1600, block: &[u8; SHAKE_RATE]| {
        let words = block.as_chunks().0.iter().map(|bytes| u64::from_le_bytes(*bytes));
        state.iter_mut().zip(words).for_each(|(lane, word)| *lane ^= word);
    };
    while let Some((piece, rest)) = message.split_at_checked(SHAKE_RATE - used) {
        block[used..].copy_from_slice(piece);
        add(state, &block);
        K::get_f1600()(state);
        (block, used, message) = ([0; SHAKE_RATE], 0, rest);
    }
    block[used..][..message.len()].copy_from_slice(message);
    // FIPS 202, section 6.2.
    block[used + message.len()] = 0x1f;
    block[SHAKE_RATE - 1] |= 0x80;
    add(state, &block);
}
