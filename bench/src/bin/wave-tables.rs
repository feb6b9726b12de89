//! Prints the results of the Wavelet paper and of the BFP paper beside ours, as Markdown.
//!
//! `wave-tables [times] [lengths] [false-accepts]` prints the parts named, or all. With
//! `PETREL_BACKEND=portable`, it compares against the paper's figures without AVX.

use std::process::ExitCode;

use petrel_base::cpu::Backend;
use petrel_bench::{CYCLE, Suite, Timings, message};
use petrel_wave::insecure::{Wave64, Wave80, Wave96};
use petrel_wave::paper::{ClassicKey, Code, ReadSignature, TritString};
use petrel_wave::{BfpKey, FullForm, SigningKey, SysRng, Wave128, Wavelet128};

const SALT_BYTES: usize = 32;
/// k at 128 bits.
const TRITS: usize = 5605;
const CODES: [(&str, Code); 2] = [("2TMR", Code::TwoTmr), ("3TMR", Code::ThreeTmr)];

/// One level in the BFP paper. Times are in milliseconds.
struct Published {
    scheme: &'static str,
    /// Table 3: key generation, signing and verification.
    wave: [f64; 3],
    /// Tables 9, then 4 and 7: rows, offline, online, and the signatures that repay the offline time.
    bfp: [(usize, f64, f64, u32); 5],
    /// Table 4: online with an invalid signature.
    invalid: f64,
    /// Table 6: the auxiliary steps, and step 1 for a valid and for an invalid signature.
    steps: [f64; 3],
}

#[rustfmt::skip]
const PUBLISHED: [Published; 4] = [
    // NaN stands for a figure of the paper that is not quoted.
    Published { scheme: "wave-64", wave: [f64::NAN, 59.0, 0.296], invalid: 0.021, steps: [0.020, 0.015, 0.001], bfp: [
        (10, 223.0, 0.024, 820), (20, 424.0, 0.028, 1582), (30, 624.0, 0.031, 2355),
        (40, 819.0, 0.035, 3138), (41, 845.0, 0.035, 3238)] },
    // So is Table 9 in two places here.
    Published { scheme: "wave-80", wave: [444.0, 102.0, 0.436], invalid: 0.026, steps: [0.025, 0.021, 0.001], bfp: [
        (10, 351.0, f64::NAN, 865), (20, 657.0, 0.034, 1635), (30, f64::NAN, 0.038, 2438),
        (40, 1283.0, 0.042, 3257), (51, 1638.0, 0.046, 4201)] },
    Published { scheme: "wave-96", wave: [697.0, 160.0, 0.654], invalid: 0.031, steps: [0.029, 0.029, 0.002], bfp: [
        (10, 521.0, 0.036, 844), (20, 947.0, 0.040, 1543), (30, 1376.0, 0.044, 2256),
        (40, 1820.0, 0.049, 3009), (61, 2788.0, 0.058, 4678)] },
    Published { scheme: "wave-128", wave: [1369.0, 322.0, 1.107], invalid: 0.042, steps: [0.039, 0.052, 0.002], bfp: [
        (10, 942.0, 0.046, 888), (20, 1699.0, 0.051, 1609), (30, 2500.0, 0.058, 2384),
        (40, 3348.0, 0.067, 3220), (81, 6653.0, 0.091, 6548)] },
];

fn main() -> ExitCode {
    let parts: [(&str, fn()); 3] =
        [("times", times), ("lengths", lengths), ("false-accepts", false_accepts)];
    let asked: Vec<_> = std::env::args().skip(1).collect();
    if asked.iter().any(|name| parts.iter().all(|part| part.0 != name)) {
        eprintln!("usage: wave-tables [times] [lengths] [false-accepts]");
        return ExitCode::from(2);
    }
    for (name, print) in parts {
        if asked.is_empty() || asked.iter().any(|asked| asked == name) {
            print();
        }
    }
    ExitCode::SUCCESS
}

fn header(title: &str, columns: &[&str]) {
    println!("\n### {title}\n\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

/// Three significant digits or more, and a dash for a figure that is not quoted.
fn figure(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).max(0.0) as usize;
    if value.is_nan() { "–".into() } else { format!("{value:.decimals$}") }
}

/// A cell of the form "ours (the paper's)".
fn beside(ours: f64, published: f64) -> String {
    format!(
        "{} ({})",
        figure(ours),
        if published.is_nan() { "–".into() } else { published.to_string() }
    )
}

fn times() {
    let mut suite = Suite::new(Vec::new());
    add_level::<Wave64>(&mut suite, &PUBLISHED[0]);
    add_level::<Wave80>(&mut suite, &PUBLISHED[1]);
    add_level::<Wave96>(&mut suite, &PUBLISHED[2]);
    add_level::<Wave128>(&mut suite, &PUBLISHED[3]);
    add_wavelet(&mut suite);
    let timings = suite.run();
    println!(
        "\nTimes are in milliseconds, on the {} back end. The papers' figures, from other machines, \
         are in brackets; a dash is one that is not quoted.",
        Backend::detect().name()
    );
    print_wavelet(&timings);
    print_bfp(&timings);
}

fn add_level<P: FullForm>(suite: &mut Suite, published: &Published) {
    let name = |operation: &str| format!("{}/{operation}", published.scheme);
    let generate = || SigningKey::<P>::generate(&mut SysRng).expect("entropy");
    let secret = generate();
    let public = secret.verifying_key();
    let sign = move |call| Vec::from(secret.sign(&message(call)).expect("entropy"));
    let signatures: &[_] = Vec::from_iter((0..CYCLE).map(&sign)).leak();
    suite.mean(&name("keygen"), move |_| generate().verifying_key());
    suite.mean(&name("sign"), sign);
    let classic = ClassicKey::new(&public);
    suite.median(&name("classic"), move |call| {
        classic.verify(&message(call), &signatures[call % CYCLE]).expect("valid");
    });
    for (rows, ..) in published.bfp {
        let public = public.clone();
        let offline = move |_| BfpKey::precompute_with_rows(&public, &mut SysRng, rows).unwrap();
        let key = offline(0);
        suite.median(&name(&format!("offline-{rows}")), offline);
        suite.median(&name(&format!("online-{rows}")), move |call| {
            key.verify(&message(call), &signatures[call % CYCLE]).expect("valid");
        });
    }
    let key = BfpKey::precompute(&public, &mut SysRng).expect("entropy");
    let read = move |message_number: usize, call: usize| {
        ReadSignature::<P>::new(&message(message_number), &signatures[call % CYCLE])
            .expect("well-formed")
    };
    suite.median(&name("auxiliary"), move |call| read(call, call));
    let (rows, valid) = (key.clone(), Vec::from_iter((0..CYCLE).map(|call| read(call, call))));
    suite.median(&name("rows"), move |call| valid[call % CYCLE].check(&rows).expect("valid"));
    let (rows, invalid) =
        (key.clone(), Vec::from_iter((0..CYCLE).map(|call| read(call + 1, call))));
    suite.median(&name("rows-early-exit"), move |call| {
        invalid[call % CYCLE].check_leaking_key_by_early_exit(&rows).expect_err("another message")
    });
    suite.median(&name("early-exit"), move |call| {
        key.verify_leaking_key_by_early_exit(&message(call + 1), &signatures[call % CYCLE])
            .expect_err("another message");
    });
}

fn trits_of(signature: &[u8]) -> TritString {
    Code::ThreeTmr.decompress(&signature[SALT_BYTES..], TRITS).expect("a signature")
}

fn add_wavelet(suite: &mut Suite) {
    let secret = SigningKey::<Wavelet128>::generate(&mut SysRng).expect("entropy");
    let public = secret.verifying_key();
    let sign = |call| Vec::from(secret.sign(&message(call)).expect("entropy"));
    let signatures = Vec::from_iter((0..CYCLE).map(sign));
    for (name, code) in CODES {
        let strings = Vec::from_iter(signatures.iter().map(|signature| trits_of(signature)));
        let encoded = Vec::from_iter(strings.iter().map(|string| code.compress(string)));
        suite
            .median(&format!("{name}/compress"), move |call| code.compress(&strings[call % CYCLE]));
        suite.median(&format!("{name}/decompress"), move |call| {
            code.decompress(&encoded[call % CYCLE], TRITS).expect("valid")
        });
    }
    suite.median("wavelet", move |call| {
        public.verify(&message(call), &signatures[call % CYCLE]).expect("valid");
    });
}

fn millis(timings: &Timings, name: &str) -> f64 {
    timings.get(name).expect("a benchmark that was added") / 1e3
}

fn print_wavelet(timings: &Timings) {
    let portable = Backend::detect() == Backend::Portable;
    let (classic, wavelet) = if portable { (2.20, 1.19) } else { (2.19, 0.45) };
    header("Wavelet against classic Wave (Wavelet paper, Tables 5 and 7)", &["operation", "time"]);
    for (operation, name, published) in [
        ("key generation", "wave-128/keygen", 3144.0),
        ("signing", "wave-128/sign", 702.77),
        ("classic Wave verification", "wave-128/classic", classic),
        ("Wavelet verification", "wavelet", wavelet),
        ("2TMR compression", "2TMR/compress", 0.041),
        ("2TMR decompression", "2TMR/decompress", 0.043),
        ("3TMR compression", "3TMR/compress", 0.065),
        ("3TMR decompression", "3TMR/decompress", 0.057),
    ] {
        println!("| {operation} | {} |", beside(millis(timings, name), published));
    }
    let gain = millis(timings, "wave-128/classic") / millis(timings, "wavelet");
    println!("| classic ÷ Wavelet | {} ({}) |", figure(gain), figure(classic / wavelet));
}

fn print_bfp(timings: &Timings) {
    let ours = |level: &Published, what: &str| millis(timings, &format!("{}/{what}", level.scheme));
    header(
        "Classic Wave against BFP (BFP paper, Tables 3 to 5)",
        &[
            "set",
            "key generation",
            "signing",
            "classic",
            "BFP",
            "invalid, early exit",
            "classic ÷ BFP",
        ],
    );
    for level in &PUBLISHED {
        let ([keygen, sign, classic], (rows, _, online, _)) = (level.wave, level.bfp[4]);
        let all_rows = &*format!("online-{rows}");
        let cells = [
            ("keygen", keygen),
            ("sign", sign),
            ("classic", classic),
            (all_rows, online),
            ("early-exit", level.invalid),
        ];
        let cells = cells.map(|(what, published)| beside(ours(level, what), published)).join(" | ");
        let gain = figure(ours(level, "classic") / ours(level, all_rows));
        println!("| {} | {cells} | {gain} ({}) |", level.scheme, figure(classic / online));
    }

    header(
        "The steps of BFP's online phase (BFP paper, Table 6)",
        &["set", "decoding and hashing", "the rows", "the rows, invalid, early exit"],
    );
    for level in &PUBLISHED {
        let steps = ["auxiliary", "rows", "rows-early-exit"].into_iter().zip(level.steps);
        let cells =
            Vec::from_iter(steps.map(|(what, published)| beside(ours(level, what), published)));
        println!("| {} | {} |", level.scheme, cells.join(" | "));
    }

    header(
        "BFP by row count (BFP paper, Tables 4, 7 and 9)",
        &["set", "rows", "offline", "online", "signatures until it beats classic Wave"],
    );
    for level in &PUBLISHED {
        for (rows, offline, online, break_even) in level.bfp {
            let [our_offline, our_online] =
                ["offline", "online"].map(|phase| ours(level, &format!("{phase}-{rows}")));
            let saved = ours(level, "classic") - our_online;
            let count = if saved > 0.0 { (our_offline / saved).ceil() } else { f64::INFINITY };
            let (offline, online) = (beside(our_offline, offline), beside(our_online, online));
            println!(
                "| {} | {rows} | {offline} | {online} | {count} ({break_even}) |",
                level.scheme
            );
        }
    }
}

fn lengths() {
    const SIGNATURES: usize = 22_000;
    let secret = SigningKey::<Wavelet128>::generate(&mut SysRng).expect("entropy");
    let mut lengths = vec![[0; 2]; SIGNATURES];
    petrel_base::parallel::for_each(lengths.iter_mut().enumerate(), |(number, lengths)| {
        let trits = trits_of(secret.sign(&number.to_le_bytes()).expect("entropy").as_ref());
        *lengths = CODES.map(|(_, code)| code.compress(&trits).len());
    });
    header(
        "Bytes of 22,000 signatures, without the salt (Wavelet paper, section 4.2)",
        &[
            "code",
            "mean",
            "deviation",
            "least",
            "most",
            "paper: mean",
            "paper: almost always below",
        ],
    );
    for (index, (mean_in_paper, bound_in_paper)) in [(950, 970), (910, 930)].into_iter().enumerate()
    {
        let all = || lengths.iter().map(|pair| pair[index] as f64);
        let mean = all().sum::<f64>() / SIGNATURES as f64;
        let deviation = (all().map(|x| (x - mean).powi(2)).sum::<f64>() / SIGNATURES as f64).sqrt();
        let (least, most) = (all().fold(f64::MAX, f64::min), all().fold(0.0, f64::max));
        println!(
            "| {} | {mean:.1} | {deviation:.1} | {least} | {most} | {mean_in_paper} | {bound_in_paper} |",
            CODES[index].0
        );
    }
}

fn false_accepts() {
    const TRIALS: u32 = 100_000;
    /// Table 8, for 2, 4, ... 12 rows.
    const IN_PAPER: [u32; 6] = [10_935, 1219, 147, 12, 3, 0];
    let secret = SigningKey::<Wave128>::generate(&mut SysRng).expect("entropy");
    let signature = secret.sign(b"another message").expect("entropy");
    header(
        "Accepted among 100,000 invalid `wave-128` signatures (BFP paper, Table 8)",
        &["rows L", "ours", "paper", "100,000 · 3^-L"],
    );
    for rows in 2..=12 {
        let key = BfpKey::precompute_with_rows(&secret.verifying_key(), &mut SysRng, rows).unwrap();
        let passes = |trial: &u32| key.verify(&trial.to_le_bytes(), signature.as_ref()).is_ok();
        let ours = (0..TRIALS).filter(passes).count();
        let paper = if rows % 2 == 0 { IN_PAPER[rows / 2 - 1].to_string() } else { "–".into() };
        let expected = figure(f64::from(TRIALS) / 3f64.powi(rows as i32));
        println!("| {rows} | {ours} | {paper} | {expected} |");
    }
}
