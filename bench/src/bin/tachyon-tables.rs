//! Table 2 of the TACHYON paper on this machine: end-to-end delay, which is signing plus
//! verification, beside the peers'.

use petrel_bench::{Suite, suites};
use petrel_tachyon::insecure::{TachyonPaper128, TachyonPaper192, TachyonPaper256};
use petrel_tachyon::{ParameterSet, Parameters, TachyonL1, TachyonL3, TachyonL5};

/// Each set, with the delay in microseconds that the paper reports on its own machine.
const SETS: [(&Parameters, Option<u32>); 6] = [
    (TachyonL1::PARAMETERS, None),
    (TachyonL3::PARAMETERS, None),
    (TachyonL5::PARAMETERS, None),
    (TachyonPaper128::PARAMETERS, Some(156)),
    (TachyonPaper192::PARAMETERS, Some(145)),
    (TachyonPaper256::PARAMETERS, Some(226)),
];

/// Each peer, with the bytes of its public key and of its signature.
const PEERS: [(&str, usize, usize); 4] = [
    ("fn-dsa-512", 897, 666),
    ("ml-dsa-44", 1312, 2420),
    ("ed25519", 32, 64),
    ("ecdsa-p256", 65, 64),
];

struct Row {
    label: String,
    sign: String,
    verify: String,
    public_key_bytes: usize,
    signature_bytes: usize,
    papers_delay: Option<u32>,
}

fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for (set, papers_delay) in SETS {
        let warning = if papers_delay.is_some() { " (insecure)" } else { "" };
        // The paper's figure is for the signer that holds only its seed.
        for (sign, signer, papers_delay) in
            [("sign", "", papers_delay), ("sign-cached", ", cached", None)]
        {
            rows.push(Row {
                label: format!("{}{signer}{warning}", set.name()),
                sign: format!("{}/{sign}", set.name()),
                verify: format!("{}/verify", set.name()),
                public_key_bytes: set.public_key_bytes(),
                signature_bytes: set.signature_bytes(),
                papers_delay,
            });
        }
    }
    rows.extend(PEERS.map(|(name, public_key_bytes, signature_bytes)| Row {
        label: name.to_owned(),
        sign: format!("peer/{name}/sign"),
        verify: format!("peer/{name}/verify"),
        public_key_bytes,
        signature_bytes,
        papers_delay: None,
    }));
    rows
}

fn main() {
    let rows = rows();
    let names = rows.iter().flat_map(|row| [row.sign.clone(), row.verify.clone()]);
    let mut suite = Suite::new(names.collect());
    suites::register_all(&mut suite);
    let timings = suite.run();

    println!("| scheme | sign (µs) | verify (µs) | delay (µs) | in the paper | key | signature |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    for row in rows {
        let (Some(sign), Some(verify)) = (timings.get(&row.sign), timings.get(&row.verify)) else {
            eprintln!("{} is left out: it needs the feature c-peers", row.label);
            continue;
        };
        let papers_delay = row.papers_delay.map(|micros| micros.to_string()).unwrap_or_default();
        println!(
            "| {} | {sign:.1} | {verify:.1} | {:.1} | {papers_delay} | {} | {} |",
            row.label,
            sign + verify,
            row.public_key_bytes,
            row.signature_bytes,
        );
    }
    println!("\nSigning is a mean and verification a median. Sizes are in bytes.");
}
