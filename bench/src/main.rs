//! `petrel-bench [--json] [PREFIX...]`

use std::process::ExitCode;

use petrel_bench::{Suite, Timings, YARDSTICK, suites};

fn main() -> ExitCode {
    let (flags, prefixes): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with('-'));
    if flags.iter().any(|flag| flag != "--json") {
        eprintln!("usage: petrel-bench [--json] [PREFIX...]");
        return ExitCode::from(2);
    }
    let mut suite = Suite::new(prefixes.clone());
    suites::register_all(&mut suite);
    let timings = suite.run();
    if flags.is_empty() {
        print_table(&timings);
    } else {
        print_json(&timings);
    }
    let ran = |prefix: &str| timings.0.iter().any(|(name, _)| name.starts_with(prefix));
    if let Some(prefix) = prefixes.iter().find(|prefix| !ran(prefix)) {
        eprintln!("no benchmark's name starts with {prefix}");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}

fn print_table(timings: &Timings) {
    let yardstick = timings.get(YARDSTICK).expect("the yardstick always runs");
    println!("back end: {}", petrel_base::cpu::Backend::detect().name());
    println!("{:<44}{:>14}{:>12}", "benchmark", "µs", "Y");
    for (name, micros) in &timings.0 {
        println!("{name:<44}{micros:>14.3}{:>12.3}", micros / yardstick);
    }
}

fn print_json(timings: &Timings) {
    let members: Vec<_> =
        timings.0.iter().map(|(name, micros)| format!("  \"{name}\": {micros:.4}")).collect();
    println!("{{\n{}\n}}", members.join(",\n"));
}
