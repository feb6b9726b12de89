//! Holds every benchmark to its instructions, stack, code and key bytes.

use petrel_host::{Chip, calibrate, measure_all};

const KIB: usize = 1024;
const PEER: &str = "peer/fn-dsa-512/";

/// The first eleven are the project's targets. The others lie a little above what is measured, but
/// XMSS has more room, since its work depends on the signature.
#[rustfmt::skip]
const BOUNDS: [(&str, [usize; 4]); 29] = [
    // benchmark                    instructions     stack      code  key bytes
    ("c/solmae-512/check",         [    330_000,  4 * KIB,   13_500,     1_057]),
    ("c/solmae-512+ed25519/check", [  1_250_000,  5 * KIB,   20_000,     1_057]),
    ("c/ml-dsa-44/check",          [  1_550_000,  8 * KIB,   16_000,     1_472]),
    ("c/ml-dsa-87/check",          [  4_400_000, 12 * KIB,   18_000,     2_752]),
    ("c/mldsa44-ed25519-sha512/check", [2_550_000, 9 * KIB,  23_000,     1_472]),
    ("solmae-512/verify",          [    180_000,  4 * KIB, 18 * KIB,       897]),
    ("wavelet-128/verify",         [  3_600_000,  8 * KIB, 48 * KIB, 2_400_000]),
    ("wavelet-128/verify-pinned",  [ 76_000_000,  8 * KIB, 48 * KIB, 4_080_440]),
    ("wavelet-l1/verify",          [  4_200_000,  8 * KIB, 48 * KIB, 2_800_000]),
    ("tachyon-l1/verify-pinned",   [  3_600_000,  8 * KIB, 36 * KIB,    90_000]),
    ("wave-128/bfp-verify",        [    600_000,  8 * KIB, 32 * KIB,   180_000]),
    ("solmae-512/parse-verify",    [    240_000,  4 * KIB, 18 * KIB,       897]),
    ("solmae-512+ed25519/verify",  [  1_200_000,  4 * KIB, 24 * KIB,       929]),
    ("wavelet-128/verify-stream",  [180_000_000,  6 * KIB, 40 * KIB, 3_239_690]),
    ("tachyon-l1/verify",          [  2_300_000,  8 * KIB, 24 * KIB,    46_240]),
    ("ml-dsa-44/verify",           [  1_500_000,  9 * KIB, 20 * KIB,     1_312]),
    ("xmss-sha2-10-256/verify",    [  7_500_000,  4 * KIB, 16 * KIB,        68]),
    ("k2sn-h10/verify",            [ 25_000_000,  6 * KIB, 24 * KIB,       104]),
    ("solmae-512/boot",            [  1_700_000,  7 * KIB, 44 * KIB,       897]),
    ("solmae-512+ed25519/boot",    [  2_700_000,  7 * KIB, 56 * KIB,       897]),
    ("wavelet-128/boot",           [ 82_000_000, 10 * KIB, 80 * KIB, 4_080_440]),
    ("wavelet-128/boot-stream",    [182_000_000,  8 * KIB, 76 * KIB, 3_239_690]),
    ("wave-128/bfp-boot",          [  8_900_000,  7 * KIB, 72 * KIB,   180_000]),
    ("tachyon-l1/boot",            [  5_400_000, 10 * KIB, 68 * KIB,    90_000]),
    ("ml-dsa-44/boot",             [  3_000_000, 11 * KIB, 56 * KIB,     1_312]),
    ("xmss-sha2-10-256/boot",      [ 14_000_000,  6 * KIB, 48 * KIB,        68]),
    ("k2sn-h10/boot",              [ 27_000_000,  7 * KIB, 60 * KIB,       104]),
    ("mldsa44-ed25519-sha512/verify",  [2_450_000,  9 * KIB, 32 * KIB,     1_344]),
    ("mldsa44-ed25519-sha512/boot",    [3_900_000, 11 * KIB, 64 * KIB,     1_312]),
];

#[test]
fn the_meter_measures_a_known_loop() {
    let cost = calibrate().unwrap();
    assert!(cost.instructions.abs_diff(1_000_000) <= 80, "{cost:?}");
    assert!((1024..=1056).contains(&cost.stack_bytes), "{cost:?}");
}

#[test]
fn the_kernels_in_assembly_agree_with_their_portable_twins() {
    let run = Chip::with_program("kernels").unwrap().0.run().unwrap();
    assert_eq!(run.lines, ["[200, 200, 200, 200]"]);
}

#[test]
fn every_benchmark_is_within_its_bounds() {
    let rows = measure_all(|_| true).unwrap();
    let (peers, own): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.name.starts_with(PEER));
    assert_eq!(own.len(), BOUNDS.len());
    for (name, bounds) in BOUNDS {
        let row = own.iter().find(|row| row.name == name).unwrap();
        let is_within = |(figure, bound)| (1..=bound).contains(&figure);
        assert!(row.columns().into_iter().zip(bounds).all(is_within), "{row:?} against {bounds:?}");
    }
    assert_eq!(peers.len(), 2);
    for peer in peers {
        let name = peer.name.replace(PEER, "solmae-512/");
        let solmae = own.iter().find(|row| row.name == name).unwrap();
        assert!(solmae.cost.instructions < peer.cost.instructions, "{solmae:?} against {peer:?}");
    }
}
