//! The estimator against published figures, and Petrel's sets against the estimator.

use std::sync::LazyLock;

use petrel_estimator::{Level, Lwe, Ntru, Row, Sis, Status, markdown, rows};

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(rows);

fn row(name: &str) -> Row {
    ROWS.iter().find(|row| row.name == name).expect("a row of that name").clone()
}

#[test]
fn ml_dsa_gets_its_published_block_sizes_within_one_percent() {
    for (name, forgery, key_recovery) in
        [("ml-dsa-44", 423, 423), ("ml-dsa-65", 638, 624), ("ml-dsa-87", 909, 863)]
    {
        let row = row(name);
        for (ours, published) in [(row.forgery, forgery), (row.key_recovery.unwrap(), key_recovery)]
        {
            assert!(100 * ours.block_size.abs_diff(published) <= published, "{name}: {ours:?}");
        }
    }
}

#[test]
fn every_set_that_is_not_marked_insecure_meets_its_level() {
    let levels = [Level::One, Level::Three, Level::Five];
    assert_eq!(levels.map(Level::least_block_size), [400, 620, 850]);
    for row in ROWS.iter() {
        assert!(row.earns_its_status(), "{row:?}");
    }
}

#[test]
fn the_catalogue_labels_each_lattice_set_as_its_row_does() {
    let is_lattice = |name: &str| !["wave", "xmss"].iter().any(|family| name.starts_with(family));
    for scheme in
        petrel_sig::Scheme::all().filter(|scheme| !scheme.is_hybrid() && is_lattice(scheme.name()))
    {
        let row = row(if scheme.name().starts_with("k2sn") {
            "k2sn one-time key"
        } else {
            scheme.name()
        });
        assert_eq!(format!("{:?}", row.status), format!("{:?}", scheme.status()), "{scheme}");
        let level = match scheme.level() {
            None => continue,
            Some(1 | 2) => Level::One,
            Some(3) => Level::Three,
            Some(_) => Level::Five,
        };
        assert_eq!(row.level, level, "{scheme}");
    }
}

#[test]
fn a_mislabelled_set_would_be_caught() {
    for mut row in ROWS.iter().filter(|row| row.status == Status::Insecure).cloned() {
        row.status = Status::Research;
        assert!(row.forgery.block_size < row.level.least_block_size(), "{}", row.name);
        assert!(!row.earns_its_status(), "{}", row.name);
    }
    for (forgery, key_recovery, earned) in [(620, 620, true), (619, 620, false), (620, 619, false)]
    {
        let mut row = row("tachyon-l3");
        row.forgery.block_size = forgery;
        row.key_recovery.as_mut().unwrap().block_size = key_recovery;
        assert_eq!(row.earns_its_status(), earned);
    }
}

#[test]
fn our_tachyon_sets_are_not_below_ml_dsa_in_the_table() {
    let attacks = |row: &Row| {
        [Some(row.forgery), row.second_signature, row.key_recovery, row.with_guessing]
            .map(|cost| cost.unwrap().block_size)
    };
    for (ours, standard, bits) in [
        ("tachyon-l1", "ml-dsa-44", 128.0),
        ("tachyon-l3", "ml-dsa-65", 192.0),
        ("tachyon-l5", "ml-dsa-87", 256.0),
    ] {
        let (ours, standard) = (row(ours), row(standard));
        assert!(
            attacks(&ours).into_iter().zip(attacks(&standard)).all(|(a, b)| a >= b),
            "{ours:?}"
        );
        assert!(ours.challenge_bits.unwrap() >= bits);
    }
}

#[test]
fn with_twice_the_guessing_tachyon_l1_falls_below_ml_dsa_44() {
    let tachyon = Lwe { modulus: 331_777, unknowns: 1024, samples: 1024, values: 2 };
    let ml_dsa = Lwe { modulus: 8_380_417, unknowns: 1024, samples: 1024, values: 5 };
    for (key, name, block_size) in [(tachyon, "tachyon-l1", 349), (ml_dsa, "ml-dsa-44", 373)] {
        assert_eq!(
            key.cost_with_guessing().block_size,
            row(name).with_guessing.unwrap().block_size
        );
        assert_eq!(key.cost_with_scaled_guessing(2.0).block_size, block_size);
    }
}

#[test]
fn a_smaller_mask_bound_never_makes_forgery_cheaper() {
    // The rule by which petrel-tachyon accepts tuned sets relies on this.
    for (modulus, equations, unknowns) in
        [(331_777, 1024, 2048), (268_369_921, 1024, 3072), (2_056_193, 2048, 4096)]
    {
        let cost = |bound| Sis { modulus, equations, unknowns, bound }.cost().classical_bits();
        let costs: Vec<_> = (1..=32).rev().map(|step| cost(step << 12)).collect();
        assert!(costs.is_sorted(), "{costs:?}");
    }
}

#[test]
fn falcon_512_and_solmae_512_get_the_same_forgery_estimate() {
    let falcon = Ntru { modulus: 12_289, degree: 512 }.forgery(34_034_726.0);
    assert!(falcon.block_size.abs_diff(row("solmae-512").forgery.block_size) <= 1);
}

#[test]
fn key_recovery_is_easier_with_a_larger_modulus_or_a_smaller_secret() {
    let base = Lwe { modulus: 3329, unknowns: 256, samples: 256, values: 5 };
    for easier in [Lwe { modulus: 7681, ..base }, Lwe { values: 3, ..base }] {
        assert!(easier.cost().block_size < base.cost().block_size);
    }
    let lattice = Ntru { modulus: 12_289, degree: 512 };
    assert!(lattice.key_recovery(9000.0).block_size < lattice.key_recovery(12_289.0).block_size);
}

#[test]
fn the_manual_shows_the_current_table() {
    let manual = include_str!("../../../docs/schemes/estimates.md");
    assert!(manual.contains(&markdown(&ROWS)), "paste the estimator's output into the manual");
}
