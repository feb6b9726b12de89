//! The estimates for Wave against published figures, and Petrel's sets against the estimates.

use std::sync::LazyLock;

use petrel_estimator::{Status, WaveRow, wave_markdown, wave_rows};

static ROWS: LazyLock<Vec<WaveRow>> = LazyLock::new(wave_rows);

fn row(name: &str) -> WaveRow {
    ROWS.iter().find(|row| row.name == name).expect("a row of that name").clone()
}

/// Loyer, "Quantum security analysis of Wave": forgery and key recovery, classical and then quantum.
#[test]
fn the_2023_sets_get_all_twelve_published_figures() {
    for (name, published) in [
        ("wave-l1", [129, 138, 78, 80]),
        ("wave-l3", [194, 206, 117, 120]),
        ("wave-l5", [258, 274, 156, 160]),
    ] {
        let row = row(name);
        let ours = [row.forgery, row.key_by_expectation[0], row.quantum[0], row.quantum[1]];
        assert_eq!(ours.map(|bits| bits as u32), published, "{row:?}");
    }
}

#[test]
fn the_2019_sets_get_their_claimed_levels_by_pairs_and_not_by_expectation() {
    for row in ["wave-64", "wave-80", "wave-96", "wave-128"].map(row) {
        assert!((row.key_by_pairs[0] - row.claimed_bits).abs() < 0.45, "{row:?}");
        assert!(row.key_by_expectation[0] < 0.8 * row.claimed_bits, "{row:?}");
    }
}

#[test]
fn the_2023_sets_meet_their_levels_by_both_counts_and_both_searches() {
    for row in ["wave-l1", "wave-l3", "wave-l5"].map(row) {
        let costs = [row.key_by_pairs, row.key_by_expectation].concat();
        assert!(costs.iter().all(|&bits| bits >= row.claimed_bits), "{row:?}");
    }
}

#[test]
fn the_catalogue_labels_each_set_as_its_row_does() {
    let schemes = petrel_sig::Scheme::all().filter(|scheme| scheme.name().starts_with("wave"));
    for scheme in schemes.filter(|scheme| !scheme.is_hybrid()) {
        let row = row(&scheme.name().replace("wavelet", "wave"));
        assert!(row.earns_its_status(), "{row:?}");
        assert_eq!(format!("{:?}", row.status), format!("{:?}", scheme.status()), "{scheme}");
        let bits = scheme.level().map(|level| f64::from(96 + 32 * u32::from(level)));
        assert_eq!(bits, (row.status != Status::Insecure).then_some(row.claimed_bits), "{scheme}");
    }
}

#[test]
fn a_mislabelled_set_would_be_caught() {
    let mut small = row("wave-96");
    small.status = Status::Research;
    assert!(!small.earns_its_status());
    for (forgery, key, earned) in
        [(191.6, 191.6, true), (191.4, 192.0, false), (192.0, 191.4, false)]
    {
        let mut row = row("wave-l3");
        (row.forgery, row.key_by_pairs[0]) = (forgery, key);
        assert_eq!(row.earns_its_status(), earned);
    }
}

#[test]
fn the_manual_shows_the_current_table() {
    let manual = include_str!("../../../docs/schemes/estimates.md");
    assert!(manual.contains(&wave_markdown(&ROWS)), "paste the estimator's output into the manual");
}
