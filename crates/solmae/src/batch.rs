//! Algorithm 6 for many signatures under one key. Hashing is most of the cost, so several
//! signatures share each Keccak permutation. Every one still gets its own verdict.

use alloc::vec;
use alloc::vec::Vec;

use petrel_base::Error;
use petrel_base::cpu::Backend;
use petrel_base::shake_lanes::{LANES, Shake256Lanes};

use crate::hash::SHAKE_RATE;
use crate::kernels;
use crate::ntt_poly::NttPoly;
use crate::params::Params;
use crate::verify::{decode, is_short};

/// The work on one well-formed signature.
#[derive(Clone)]
struct Lane {
    /// The signature's place in the batch.
    item: usize,
    s1: Vec<i16>,
    /// The hashed point c. It has room for one more block of SHAKE256, since the last block is
    /// copied whole.
    point: Vec<i16>,
    /// How many words of `point` have been hashed so far.
    filled: usize,
}

pub(crate) fn verify(
    params: &Params,
    h: NttPoly<&[i16]>,
    items: &[(&[u8], &[u8])],
) -> Vec<Result<(), Error>> {
    let (backend, degree) = (Backend::detect(), params.degree);
    let point = vec![0; degree + SHAKE_RATE / 2];
    let mut lanes = vec![Lane { item: 0, s1: vec![0; degree], point, filled: 0 }; LANES];
    let mut inputs = Vec::with_capacity(LANES);
    let mut verdicts = vec![Err(Error::InvalidSignature); items.len()];
    for (item, &(message, signature)) in items.iter().enumerate() {
        let lane = &mut lanes[inputs.len()];
        if let Some(salt) = decode(backend, params, signature, &mut lane.s1) {
            (lane.item, lane.filled) = (item, 0);
            inputs.push([salt, message]);
        }
        if inputs.len() == LANES || item + 1 == items.len() {
            let lanes = &mut lanes[..inputs.len()];
            hash_to_points(backend, degree, &inputs, lanes);
            for lane in lanes {
                if is_short(backend, params, h, &lane.point[..degree], &mut lane.s1) {
                    verdicts[lane.item] = Ok(());
                }
            }
            inputs.clear();
        }
    }
    verdicts
}

/// Gives each lane the point that `hash::hash_to_point` gives for its salt and message.
fn hash_to_points(backend: Backend, degree: usize, inputs: &[[&[u8]; 2]], lanes: &mut [Lane]) {
    let mut streams = Shake256Lanes::absorb(backend, inputs);
    while lanes.iter().any(|lane| lane.filled < degree) {
        for (lane, block) in lanes.iter_mut().zip(streams.squeeze()) {
            if lane.filled < degree {
                let room = &mut lane.point[lane.filled..];
                lane.filled += kernels::keep_uniform_words(backend, block, room);
            }
        }
    }
    for lane in lanes {
        kernels::centre_words(backend, &mut lane.point[..degree]);
    }
}
