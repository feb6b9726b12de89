//! `k2sn-tables`: our version of the K2SN-MSS paper's Tables 7 and 8 and of its comparison with
//! XMSS, as Markdown. The paper's figures are from a 3.4 GHz Core i7-6700.
//!
//! Table 8 gives a KSN public key 4,608 bytes, which is 64 nodes. The authors' code has 262, as we
//! do. Our one-time rows sign a digest, and include expanding the seeds. Our W-OTS+ public key is
//! its 131 chain ends, where the paper's sizes are those of 67 chains.

use petrel_base::cpu::Backend;
use petrel_base::random::Coins;
use petrel_bench::{CYCLE, Suite, Timings, YARDSTICK, suites};
use petrel_k2sn::ParameterSet;
use petrel_k2sn::insecure::K2snH10;
use petrel_xmss::{XmssSha2_10_256, XmssSha2_10_512};

const PAPER_CYCLES_PER_MICROSECOND: f64 = 3400.0;
const SCHEMES: [&str; 3] = [K2snH10::NAME, XmssSha2_10_512::NAME, XmssSha2_10_256::NAME];
const OPERATIONS: [(&str, &str); 3] =
    [("keygen", "key generation"), ("sign", "signing"), ("verify", "verification")];

/// Adds the rows of a one-time key, and gives the bytes of its public key and of a signature.
macro_rules! register_one_time {
    ($suite:expr, $name:literal, $key:ty) => {{
        let key = <$key>::default();
        let mut digests = vec![[0; _]; CYCLE];
        Coins::new(&[2; 32]).fill(digests.as_flattened_mut());
        let signed: Vec<_> = digests.iter().map(|digest| (*digest, key.sign(digest))).collect();
        let public = key.public_key();
        let sizes = [size_of_val(&public[..]), signed[0].1.len()];
        $suite.median(concat!($name, "/verify"), move |call| {
            let (digest, signature) = &signed[call % CYCLE];
            assert!(key.accepts(&public, digest, signature));
        });
        let key = <$key>::default();
        $suite.median(concat!($name, "/sign"), move |call| key.sign(&digests[call % CYCLE]));
        let key = <$key>::default();
        $suite.median(concat!($name, "/keygen"), move |_| key.public_key());
        sizes
    }};
}

fn main() {
    let groups = ["swifft", "gswifft", "ksn", "wots"].into_iter().chain(SCHEMES);
    let mut suite = Suite::new(groups.map(|group| format!("{group}/")).collect());
    suites::register_all(&mut suite);
    let ksn_sizes = register_one_time!(suite, "ksn", petrel_k2sn::measure::OneTimeKey);
    let wots_sizes = register_one_time!(suite, "wots", petrel_xmss::measure::OneTimeKey);
    let timings = suite.run();

    let yardstick = timings.get(YARDSTICK).expect("the yardstick always runs");
    println!("One thread, {} back end, Y = {yardstick:.1} µs.", Backend::detect().name());
    println!("The paper's figures are from another machine, a 3.4 GHz Core i7-6700.");
    print_swifft(&timings);
    print_one_time(&timings, ksn_sizes, wots_sizes);
    print_comparison(&timings);
}

fn micros(timings: &Timings, group: &str, operation: &str) -> f64 {
    timings.get(&format!("{group}/{operation}")).expect("a registered benchmark")
}

fn print_swifft(timings: &Timings) {
    println!("\n### SWIFFT of 1,024 values (Table 7)\n");
    println!("| implementation | bits | bytes (generalised) |\n| --- | ---: | ---: |");
    let cell = |cycles: u32| {
        format!(
            "{:.0} ns ({cycles} cycles)",
            1e3 * f64::from(cycles) / PAPER_CYCLES_PER_MICROSECOND
        )
    };
    println!("| paper: SWIFFT-8-sse2 | {} | |", cell(1150));
    println!("| paper: SWIFFT-8-avx2 | {} | {} |", cell(1047), cell(11435));
    println!("| paper: SWIFFT-16-avx2 | {} | {} |", cell(866), cell(9535));
    let [bits, bytes] = ["swifft", "gswifft"].map(|group| 1e3 * micros(timings, group, "1024"));
    println!("| Petrel | {bits:.0} ns | {bytes:.0} ns |");
}

fn print_one_time(timings: &Timings, ksn_sizes: [usize; 2], wots_sizes: [usize; 2]) {
    println!("\n### One-time signatures (Table 8)\n");
    println!("| | KSN, paper | KSN, Petrel | W-OTS+ SHA-512, paper | W-OTS+ SHA-512, Petrel |");
    println!("| --- | ---: | ---: | ---: | ---: |");
    let paper = [(164, 3575), (83, 1872), (10, 1674)];
    for ((operation, label), (paper_ksn, paper_wots)) in OPERATIONS.into_iter().zip(paper) {
        let [ksn, wots] = ["ksn", "wots"].map(|group| micros(timings, group, operation));
        println!("| {label} (µs) | {paper_ksn} | {ksn:.1} | {paper_wots} | {wots:.0} |");
    }
    let [ksn_secret, wots_secret] = [K2snH10::SECRET_KEY_BYTES, XmssSha2_10_512::SECRET_KEY_BYTES];
    println!("| secret key (bytes) | 40 | {ksn_secret} | 64 | {wots_secret} |");
    println!("| public key (bytes) | 4608 | {} | 4352 | {} |", ksn_sizes[0], wots_sizes[0]);
    println!("| signature (bytes) | 1024 | {} | 4288 | {} |", ksn_sizes[1], wots_sizes[1]);
}

fn print_comparison(timings: &Timings) {
    println!("\n### K2SN-MSS and XMSS (section 6.3)\n");
    println!("A ratio is the time of XMSS over that of K2SN-MSS. Ours are for height 10.\n");
    let [k2sn, wide, narrow] = SCHEMES;
    println!("| | {k2sn} | {wide} | ratio | paper's ratio | {narrow} | ratio |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    for ((operation, label), paper) in OPERATIONS.into_iter().zip([2.76, 2.89, 2.65]) {
        let [k2sn, wide, narrow] = SCHEMES.map(|scheme| micros(timings, scheme, operation));
        println!(
            "| {label} (µs) | {k2sn:.0} | {wide:.0} | {:.2} | {paper} | {narrow:.0} | {:.2} |",
            wide / k2sn,
            narrow / k2sn
        );
    }
    println!(
        "| signature (bytes) | {} | {} | | | {} | |",
        K2snH10::SIGNATURE_BYTES,
        XmssSha2_10_512::SIGNATURE_BYTES,
        XmssSha2_10_256::SIGNATURE_BYTES
    );
}
