//! `petrel man`

use std::fs;
use std::path::PathBuf;

use clap::Args;
use clap_mangen::Man;
use petrel_sig::Error;
use petrel_sig::files::{OutputKind, Overwrite, Plan};
use petrel_sig::frontend::Cause;
use petrel_sig::frontend::text::shown;

use crate::failure::{Outcome, without_force};
use crate::frontend::Frontend;
use crate::options::Global;

const PAGE: OutputKind = OutputKind::Document { name: "manual page", extension: "1" };

#[derive(Args)]
#[command(after_help = "Example:\n  petrel man ~/.local/share/man/man1")]
pub(crate) struct Arguments {
    /// Where to write a page for each command; it is made if need be
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

pub(crate) fn run(
    global: &Global,
    Arguments { directory }: &Arguments,
    command: clap::Command,
) -> Outcome {
    let failure = |error| Error::from(Cause::Write(error)).at(directory);
    fs::create_dir_all(directory).map_err(failure)?;
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let (mut plan, mut pages, mut unvisited) = (Plan::reading([])?, Vec::new(), vec![command]);
    while let Some(command) = unvisited.pop() {
        unvisited.extend(command.get_subcommands().cloned());
        let (page, mut text) = (Man::new(command), Vec::new());
        page.render(&mut text).map_err(failure)?;
        pages.push((
            plan.file(directory.join(page.get_filename()), PAGE, Overwrite::Alike)
                .map_err(without_force)?,
            text,
        ));
    }
    for (output, text) in pages {
        output.write(&text, &Frontend::new(global))?;
    }
    global.inform(format_args!("Wrote the manual pages in {}", shown(directory)));
    Ok(())
}
