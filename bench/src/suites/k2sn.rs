//! SWIFFT and K2SN-MSS.

use std::hint::black_box;

use petrel_base::random::Coins;
use petrel_k2sn::insecure::{K2snH10, K2snH16, K2snH20};
use petrel_k2sn::swifft::{gswifft, swifft};

use super::xmss::register_set;
use crate::{CYCLE, Suite};

pub(super) fn register(suite: &mut Suite) {
    register_hash(suite, "swifft/1024", swifft);
    register_hash(suite, "gswifft/1024", gswifft);
    register_set::<K2snH10>(suite);
    register_set::<K2snH16>(suite);
    register_set::<K2snH20>(suite);
}

fn register_hash<const N: usize>(
    suite: &mut Suite,
    name: &str,
    hash: fn(&[u8; 1024], &[u8; N]) -> [u8; 72],
) {
    let (mut key, mut inputs) = ([0; 1024], vec![[0; N]; CYCLE]);
    let mut coins = Coins::new(&[1; 32]);
    coins.fill(&mut key);
    coins.fill(inputs.as_flattened_mut());
    suite.median(name, move |call| hash(black_box(&key), &inputs[call % CYCLE]));
}
