//! Prints what each scheme costs on the emulated Cortex-M4.

use std::io::{self, Write};
use std::process::ExitCode;

use petrel_host::{Figures, Outcome, measure_all};

const USAGE: &str = "usage: firmware/run [--json] [PREFIX...]";
const COLUMNS: [&str; 4] = ["instructions", "stack_bytes", "code_bytes", "key_bytes_read"];

fn main() -> ExitCode {
    let arguments = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let (flags, prefixes): (Vec<_>, Vec<_>) = arguments.partition(|word| word.starts_with('-'));
    if flags.iter().any(|flag| flag != "--json") {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    }
    if let Err(error) = report(!flags.is_empty(), &prefixes) {
        eprintln!("firmware: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn report(as_json: bool, prefixes: &[String]) -> Outcome<()> {
    let rows = measure_all(|name| {
        prefixes.is_empty() || prefixes.iter().any(|prefix| name.starts_with(prefix))
    })?;
    let is_unknown = |prefix: &&String| !rows.iter().any(|row| row.name.starts_with(*prefix));
    if let Some(prefix) = prefixes.iter().find(is_unknown) {
        return Err(format!("no benchmark starts with {prefix:?}").into());
    }
    Ok(writeln!(io::stdout(), "{}", if as_json { json(&rows) } else { table(&rows) })?)
}

fn json(rows: &[Figures]) -> String {
    let member = |row: &Figures| {
        let fields =
            COLUMNS.iter().zip(row.columns()).map(|(name, cell)| format!("{name:?}: {cell}"));
        format!("  {:?}: {{{}}}", row.name, fields.collect::<Vec<_>>().join(", "))
    };
    format!("{{\n{}\n}}", rows.iter().map(member).collect::<Vec<_>>().join(",\n"))
}

fn table(rows: &[Figures]) -> String {
    let line = |name: &str, cells: [String; 4]| {
        format!("{name:<28}{}\n", cells.map(|cell| format!("{cell:>16}")).concat())
    };
    let mut text = line("benchmark", COLUMNS.map(|name| name.replace('_', " ")));
    text.extend(rows.iter().map(|row| line(&row.name, row.columns().map(|cell| cell.to_string()))));
    text + "\nThese are instructions under QEMU, not a board's cycles."
}
