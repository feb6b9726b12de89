//! `petrel merge`

use std::path::PathBuf;

use clap::Args;
use petrel_sig::{Content, Statement, Subject};

use crate::arguments::Global;
use crate::console::{self, shown};
use crate::cosigning::{self, Signatures, Turn};
use crate::failure::{Code, Failure, Outcome};
use crate::output::{Inputs, Product};

#[derive(Args)]
#[command(after_help = "Example:\n  petrel merge second.pqsig third.pqsig -o app.tar.gz.pqsig")]
pub(crate) struct Arguments {
    /// Signatures of one file, made apart
    #[arg(required = true, value_name = "SIG")]
    signatures: Vec<PathBuf>,
    /// The signature file to add them to, which is made if need be, or -
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Leave the text armour off
    #[arg(long)]
    binary: bool,
}

pub(crate) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let paths: Vec<_> = arguments.signatures.iter().map(PathBuf::as_path).collect();
    let product = Product::Signature { raw_length: None };
    let output = Inputs::new(&paths)?.output_for(product, &arguments.output, false)?;
    let files = cosigning::read_all(&paths)?;
    let turn = Turn::take(&output, true)?;
    let earlier = Signatures::earlier(&turn)?;

    let mut all: Vec<_> = earlier.iter().flat_map(|old| old.file().statements()).collect();
    let kept = all.len();
    for (path, file) in paths.iter().zip(&files) {
        for statement in file.file().statements() {
            if statement.subject() != Subject::File {
                let next_step = "use `petrel manifest merge`";
                return Err(Failure::at(Code::Invalid, path, "it is about a directory", next_step));
            }
            if all.iter().any(|other| disagree(other, &statement)) {
                let cause = "it is about other bytes than the statements before it";
                return Err(Failure::at(Code::Invalid, path, cause, "have the same file signed"));
            }
            if all.iter().any(|other| other.digest_algorithm() != statement.digest_algorithm()) {
                cosigning::warn_of_other_digest(path);
            }
            cosigning::check_replacing(path, &all, &statement)?;
            all.push(statement);
        }
    }
    Signatures::write(turn, earlier.as_ref(), &all[kept..], arguments.binary)?;
    let output = shown(output.path());
    console::inform(
        global,
        format_args!("Merged into {output}; `petrel verify` checks the result"),
    );
    Ok(())
}

fn disagree(first: &Statement<'_>, second: &Statement<'_>) -> bool {
    let algorithm = second.digest_algorithm();
    let content =
        algorithm.and_then(|known| Content::from_digest(known, second.digest(), second.length()));
    first.length() != second.length() || content.is_some_and(|content| first.contradicts(&content))
}
