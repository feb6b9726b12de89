//! The fuzzer's checks on seeded mutations.

use petrel_hostile::Target;
use petrel_testkit::SeededRng;

const MUTANTS_OF_A_SEED: usize = 200;

fn mutate(rng: &mut SeededRng, bytes: &mut Vec<u8>) {
    // The first byte chooses the parser. Headers and padding lie at the ends.
    let room = bytes.len() - 1;
    let near = rng.below(room.min(64) + 1);
    let at = 1 + [near, room - near, rng.below(room + 1)][rng.below(3)];
    match (rng.below(6), at < bytes.len()) {
        (0 | 1, true) => bytes[at] ^= 1 << rng.below(8),
        (2, true) => {
            bytes[at..].iter_mut().take(1 + near).for_each(|byte| *byte = [0, 255][near % 2])
        }
        (3, true) => _ = bytes.remove(at),
        (4, _) => bytes.truncate(at),
        _ => bytes.insert(at, rng.array::<1>()[0]),
    }
}

fn run(name: &str) {
    let (target, mut rng) = (Target::named(name).unwrap(), SeededRng::new(1));
    for (number, seed) in target.seeds().into_iter().enumerate() {
        assert!(target.check(&seed), "seed {number} is refused");
        let mut refused = 0;
        for _ in 0..MUTANTS_OF_A_SEED {
            let mut input = seed.clone();
            (0..=rng.below(2)).for_each(|_| mutate(&mut rng, &mut input));
            refused += usize::from(!target.check(&input));
        }
        assert!(refused > 0, "no mutant of seed {number} is refused");
    }
}

macro_rules! tests {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            run(stringify!($name));
        }
    )*};
}

tests!(
    armour,
    keys,
    statements,
    manifests,
    downloads,
    commits,
    images,
    trust_files,
    state,
    solmae,
    wave,
    tachyon,
    large_keys,
    ml_dsa,
    xmss,
    k2sn,
    ed25519
);
