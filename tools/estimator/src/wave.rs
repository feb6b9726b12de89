//! Wave's parameter sets, and their table. The two forms of a set share a row.
//!
//! Our forgery and our Dumer by expectation, rounded down, are Loyer's figures for the 2023 sets.
//! Dumer by pairs is within half a bit of each level that the designers claimed in 2019.

use petrel_wave::insecure::{Wave64, Wave80, Wave96};
use petrel_wave::{Wave128, WaveL1, WaveL3, WaveL5};

use crate::Status;
use crate::decoding::{Counting, Search, WaveCode};
use crate::table::{status_name, table};

/// The estimates for one set, in bits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WaveRow {
    /// The name of the set's full form.
    pub name: &'static str,
    /// The classical security that its designers claim.
    pub claimed_bits: f64,
    /// Its label.
    pub status: Status,
    /// Signing a new message.
    pub forgery: f64,
    /// Key recovery counted by pairs, with Dumer's search and with MMT.
    pub key_by_pairs: [f64; 2],
    /// The same counted by expectation, which is a lower bound and not an attack.
    pub key_by_expectation: [f64; 2],
    /// Forgery, and key recovery by expectation, on a quantum computer.
    pub quantum: [f64; 2],
}

/// The estimates for every set.
pub fn wave_rows() -> Vec<WaveRow> {
    vec![
        row::<WaveL1>(128.0, Status::Research),
        row::<WaveL3>(192.0, Status::Research),
        row::<WaveL5>(256.0, Status::Research),
        row::<Wave128>(128.0, Status::Research),
        row::<Wave96>(96.0, Status::Insecure),
        row::<Wave80>(80.0, Status::Insecure),
        row::<Wave64>(64.0, Status::Insecure),
    ]
}

fn row<P: petrel_wave::ParameterSet>(claimed_bits: f64, status: Status) -> WaveRow {
    let [n, w, k_u, k_v] = petrel_wave::paper::dimensions::<P>().map(|size| size as f64);
    let code = WaveCode { n, w, k_u, k_v };
    let key =
        |counting| [Search::Dumer, Search::Mmt].map(|search| code.key_recovery(search, counting));
    WaveRow {
        name: P::NAME,
        claimed_bits,
        status,
        forgery: code.forgery(false),
        key_by_pairs: key(Counting::Pairs),
        key_by_expectation: key(Counting::Expectation),
        quantum: [
            code.forgery(true),
            code.key_recovery(Search::QuantumDumer, Counting::Expectation),
        ],
    }
}

impl WaveRow {
    /// Whether the set is marked insecure, or else forgery and Dumer's key recovery by pairs cost
    /// the claimed bits, and at least 128, to the nearest bit.
    pub fn earns_its_status(&self) -> bool {
        let bits = self.forgery.min(self.key_by_pairs[0]).round();
        self.status == Status::Insecure || bits >= self.claimed_bits.max(128.0)
    }
}

/// The table of `rows`, and its legend.
pub fn wave_markdown(rows: &[WaveRow]) -> String {
    let headings = [
        "set",
        "claimed",
        "forgery",
        "key, by pairs",
        "key, by expectation",
        "quantum forgery",
        "quantum key, by expectation",
        "status",
    ];
    let both = |[dumer, mmt]: [f64; 2]| format!("{dumer:.1} ({mmt:.1})");
    let cells = |row: &WaveRow| {
        [
            row.name.to_owned(),
            row.claimed_bits.to_string(),
            format!("{:.1}", row.forgery),
            both(row.key_by_pairs),
            both(row.key_by_expectation),
            format!("{:.1}", row.quantum[0]),
            format!("{:.1}", row.quantum[1]),
            status_name(row.status),
        ]
    };
    table(headings, rows.iter().map(cells))
        + "\nFigures are bits. Key recovery shows Dumer's search, then (MMT).\n"
}
