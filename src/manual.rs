//! `tomales completions` and `tomales manual`, both made from the parser's own description.

use std::io::{self, Write};

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::{CommandLine, Status};

pub fn completions(shell: Shell) -> Status {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "tomales", &mut script);
    status(io::stdout().write_all(&script))
}

/// One page, with a section for each command.
pub fn manual() -> Status {
    let mut command = CommandLine::command().disable_help_subcommand(true);
    command.build();
    let (page, output) = (Man::new(command.clone()), &mut io::stdout().lock());
    let parts = [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
    ];
    let written = parts.iter().try_for_each(|part| part(&page, output));
    status(
        written.and_then(|()| sections(&command, &command, output)).and_then(|()| output.write_all(STATUSES)),
    )
}

const STATUSES: &[u8] = b".SH \"EXIT STATUS\"
.TP\n0\nThe images are what the scene asked for.
.TP\n1\nAn image was written, but something is missing from it.
.TP\n2\nNothing could be rendered, or the command line is wrong.
.TP\n130\nInterrupted.\n";

fn sections(root: &Command, parent: &Command, output: &mut impl Write) -> io::Result<()> {
    for command in parent.get_subcommands() {
        writeln!(output, ".SH \"{}\"", command.get_bin_name().unwrap_or_default().to_uppercase())?;
        // The render options are described once.
        let is_repeat = |option: &clap::Arg| {
            root.get_arguments()
                .any(|known| (known.get_id(), known.get_help()) == (option.get_id(), option.get_help()))
        };
        let own =
            command.clone().mut_args(|option| if is_repeat(&option) { option.hide(true) } else { option });
        let (page, mut text) = (Man::new(own), Vec::new());
        page.render_description_section(&mut text)?;
        page.render_options_section(&mut text)?;
        for line in String::from_utf8_lossy(&text).lines().filter(|line| !line.starts_with(".SH")) {
            writeln!(output, "{line}")?;
        }
        sections(root, command, output)?;
    }
    Ok(())
}

fn status(written: io::Result<()>) -> Status {
    if written.is_ok() { Status::Complete } else { Status::Failed }
}
