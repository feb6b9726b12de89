//! Text for people and scripts. Nothing here panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use petrel_base::random::{SysRng, fresh_seed};
use petrel_sig::Error;
use petrel_sig::frontend::text;
use serde::Serialize;
use serde_json::Value;

use crate::failure::{Code, Failure, Outcome};

pub(crate) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let mut stdout = BufWriter::new(io::stdout().lock());
    write(&mut stdout).and_then(|()| stdout.flush()).map_err(|error| {
        let cause = format_args!("cannot write to standard output: {error}");
        Failure::new(Code::File, cause, "check the file or program that receives it")
    })
}

pub(crate) fn print(line: impl Display) -> Outcome {
    to_stdout(|stdout| writeln!(stdout, "{line}"))
}

/// Prints a line to standard error. A failure is ignored, since there is nowhere to report it.
pub(crate) fn to_stderr(line: impl Display) {
    _ = writeln!(BufWriter::new(io::stderr().lock()), "{line}");
}

/// Prints a warning, even with `--quiet`.
pub(crate) fn warn(line: impl Display) {
    let line = format_args!("warning: {line}");
    if !crate::terminal::tell(line) {
        to_stderr(line);
    }
}

pub(crate) fn report(failure: &Failure) {
    if !failure.cause.is_empty() {
        to_stderr(failure);
    }
}

/// Fails if the system's random source does. Call it before making a JSON value or a progress bar:
/// those hold hash maps, and the standard library panics if it cannot seed one.
pub(crate) fn check_random_source() -> Outcome {
    Ok(fresh_seed(&mut SysRng).map(drop).map_err(Error::from)?)
}

fn to_value(facts: &impl Serialize) -> Outcome<Value> {
    check_random_source()?;
    Ok(serde_json::to_value(facts).expect("every key is a string"))
}

/// Prints `facts` as JSON, once all of it has been built.
pub(crate) fn print_json(facts: &impl Serialize) -> Outcome {
    stream_json(&to_value(facts)?)
}

/// Prints `facts` as JSON while it is built, for what may be too large to hold twice.
pub(crate) fn stream_json(facts: &impl Serialize) -> Outcome {
    to_stdout(|stdout| {
        serde_json::to_writer_pretty(JsonEscaper(stdout), facts)?;
        writeln!(stdout)
    })
}

/// Escapes the characters that JSON allows as they are, and that a terminal would obey or hide.
/// The serializer writes whole characters, and a line feed only between values.
struct JsonEscaper<'a>(&'a mut dyn Write);

impl Write for JsonEscaper<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_escaped = |character| character != '\n' && text::is_misleading(character);
        for piece in String::from_utf8_lossy(bytes).split_inclusive(is_escaped) {
            match piece.char_indices().next_back().filter(|&(_, last)| is_escaped(last)) {
                Some((end, last)) => write!(self.0, "{}\\u{:04x}", &piece[..end], u32::from(last))?,
                None => self.0.write_all(piece.as_bytes())?,
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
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

/// The fields of `facts` as names and values. Its strings are already escaped.
pub(crate) fn facts_table(facts: &impl Serialize) -> Outcome<String> {
    let mut rows = Vec::new();
    push_rows(&to_value(facts)?, &mut rows);
    Ok(table("<<", &rows))
}

fn push_rows(facts: &Value, rows: &mut Vec<Vec<String>>) {
    for (name, value) in facts.as_object().into_iter().flatten() {
        let text = match (name.as_str(), value) {
            ("purposes", Value::Array(purposes)) if purposes.is_empty() => "(no limit)".to_owned(),
            ("signed_by" | "could_sign", Value::Array(owners)) => match &owners[..] {
                [] => "nobody".to_owned(),
                _ => owners.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "),
            },
            (_, Value::Array(words)) if words.first().is_some_and(Value::is_string) => {
                words.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
            }
            // These bytes are for programs.
            ("message" | "signature", _) => continue,
            ("expires" | "max_age", Value::Null) => "never".to_owned(),
            ("max_age", _) => text::age(value.as_u64().unwrap_or(0)).to_string(),
            (_, Value::Array(objects)) => {
                for object in objects {
                    rows.push(vec![String::new(); 2]);
                    push_rows(object, rows);
                }
                continue;
            }
            ("verified", _) => "no; verifying it shows its name, purpose and comment".to_owned(),
            ("time" | "expires", _) => text::date(value.as_u64().unwrap_or(0)).to_string(),
            (_, Value::Bool(yes)) => if *yes { "yes" } else { "no" }.to_owned(),
            (_, Value::String(text)) => text.clone(),
            _ => value.to_string(),
        };
        rows.push(vec![name.replace('_', " "), text]);
    }
}
