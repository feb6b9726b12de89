//! Text for people and scripts. Nothing here panics on a closed pipe.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::Value;

use crate::arguments::Global;
use crate::failure::{Code, Failure, Outcome};

pub(crate) fn to_stdout(bytes: &[u8]) -> Outcome {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(|error| {
        let cause = format_args!("cannot write to standard output: {error}");
        Failure::new(Code::File, cause, "check the file or program that receives it")
    })
}

pub(crate) fn print(line: impl Display) -> Outcome {
    to_stdout(format!("{line}\n").as_bytes())
}

pub(crate) fn print_json(value: &Value) -> Outcome {
    print(format_args!("{value:#}"))
}

/// There is nowhere to report a failure of this.
pub(crate) fn to_stderr(line: impl Display) {
    _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Printed even with `--quiet`.
pub(crate) fn warn(line: impl Display) {
    to_stderr(format_args!("warning: {line}"));
}

/// Says what was done, unless `--quiet`.
pub(crate) fn inform(global: &Global, line: impl Display) {
    if !global.quiet {
        to_stderr(line);
    }
}

/// Escapes what could move the cursor, reorder or hide text, or is not UTF-8.
pub(crate) fn escaped(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            let is_invisible = matches!(character,
                '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
            match character.is_control() || is_invisible {
                true => text.extend(character.escape_default()),
                false => text.push(character),
            }
        }
        chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\x{byte:02x}"));
    }
    text
}

pub(crate) fn shown(path: &Path) -> String {
    escaped(path.as_os_str().as_encoded_bytes())
}

/// RFC 3339, up to the year 9999.
pub(crate) fn date(seconds: u64) -> String {
    const YEAR_10000: u64 = 253_402_300_800;
    match seconds {
        ..YEAR_10000 => {
            humantime::format_rfc3339(UNIX_EPOCH + Duration::from_secs(seconds)).to_string()
        }
        _ => format!("{seconds} s after 1970"),
    }
}

/// Columns, padded to their widest cell. Those whose `alignment` is `>` end flush right.
pub(crate) fn table(alignment: &str, rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(alignment.chars()).enumerate().map(|(column, (cell, side))| {
            let width = width(column).unwrap_or(0);
            if side == '>' { format!("{cell:>width$}") } else { format!("{cell:<width$}") }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// A JSON object as names and values. Its strings are already escaped.
pub(crate) fn facts_table(facts: &Value) -> String {
    let mut rows = Vec::new();
    push_rows(facts, &mut rows);
    table("<<", &rows)
}

fn push_rows(facts: &Value, rows: &mut Vec<Vec<String>>) {
    for (name, value) in facts.as_object().into_iter().flatten() {
        let text = match (name.as_str(), value) {
            (_, Value::Array(objects)) => {
                for object in objects {
                    rows.push(vec![String::new(); 2]);
                    push_rows(object, rows);
                }
                continue;
            }
            ("verified", _) => "no; verifying it shows its name, purpose and comment".to_owned(),
            ("time", _) => date(value.as_u64().unwrap_or(0)),
            (_, Value::Bool(yes)) => if *yes { "yes" } else { "no" }.to_owned(),
            (_, Value::String(text)) => text.clone(),
            _ => value.to_string(),
        };
        rows.push(vec![name.replace('_', " "), text]);
    }
}

/// A bar on standard error, drawn only on a terminal, and gone once dropped.
pub(crate) fn progress(length: Option<u64>, template: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::with_draw_target(length, ProgressDrawTarget::stderr()).with_style(style)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaping_keeps_letters_and_shows_the_rest() {
        assert_eq!(escaped("naïve 文.txt".as_bytes()), "naïve 文.txt");
        assert_eq!(escaped(b"a\x1b[2J\n\xff\xe2\x80\xae"), r"a\u{1b}[2J\n\xff\u{202e}");
    }

    #[test]
    fn any_time_can_be_shown() {
        assert_eq!(date(253_402_300_799), "9999-12-31T23:59:59Z");
        assert_eq!(date(253_402_300_800), "253402300800 s after 1970");
    }
}
