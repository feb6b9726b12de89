//! Prints the signer's tables for the Wave set that is named, as JSON for `wave_law.py`.

use std::process::ExitCode;

fn main() -> ExitCode {
    let name = std::env::args().nth(1).unwrap_or_default();
    let Some(tables) = petrel_wave::paper::signing_tables(&name) else {
        eprintln!("usage: petrel-wave-tables SET, such as wave-l1");
        return ExitCode::from(2);
    };
    println!("{tables}");
    ExitCode::SUCCESS
}
