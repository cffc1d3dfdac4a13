//! The `tomales` command, for the programs that carry it. The library is `tomales-render`.

#[cfg(target_os = "linux")]
mod allocator;
mod console;
mod convert;
mod farm;
mod foreign;
mod manual;
mod merge;
mod render;
mod shader;
mod statistics;
mod texture;
mod values;
mod view;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand};

#[cfg(target_os = "linux")]
pub use crate::allocator::Allocator;

/// A fast RenderMan-compatible renderer.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    render: render::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Render a scene (the default command)
    Render(Box<render::Arguments>),
    /// Explore a scene in the browser, and see it again each time that it is saved
    #[command(mut_args(render::hide_unless_viewed))]
    View(Box<render::Arguments>),
    /// Check shaders, or list their parameters
    #[command(subcommand)]
    Shader(shader::Arguments),
    /// Make a mip-mapped texture, an environment map or a shadow map
    Texture(texture::Arguments),
    /// Write a scene as text or binary RIB
    Convert(convert::Arguments),
    /// Join the crops of a frame, or average renders of it
    Merge(merge::Arguments),
    /// Render a scene on a Slurm cluster
    Farm(Box<farm::Arguments>),
    /// Print the script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Manual,
}

/// The exit statuses. A wrong command line gets `Failed` from the parser.
#[derive(Clone, Copy)]
enum Status {
    Complete = 0,
    /// Something was written, but something is missing from it.
    Incomplete = 1,
    Failed = 2,
    Interrupted = 130,
}

/// The settings that these render options stand for, or what is wrong with them.
pub fn settings(options: Vec<OsString>) -> Result<tomales_render::Settings, String> {
    let words = ["tomales".into()].into_iter().chain(options).chain(["-".into()]);
    let first_line = |error: clap::Error| {
        error.to_string().trim_start_matches("error: ").lines().next().unwrap_or_default().to_owned()
    };
    CommandLine::try_parse_from(words).map(|parsed| render::settings(&parsed.render)).map_err(first_line)
}

fn parse(words: &[OsString]) -> CommandLine {
    let is_command = |word: &OsString| word != "render" && word.to_str().is_some_and(Command::has_subcommand);
    if words.get(1).is_some_and(is_command) {
        return CommandLine::parse_from(words);
    }
    let (words, is_foreign) = foreign::translate(words.to_vec());
    CommandLine::try_parse_from(&words).unwrap_or_else(|error| match error.kind() {
        // Without a scene, other renderers read standard input.
        ErrorKind::MissingRequiredArgument | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
            if is_foreign =>
        {
            CommandLine::parse_from(words.into_iter().chain(["-".into()]))
        }
        _ => error.exit(),
    })
}

/// Runs a command line and returns the exit status. `program` is the file that a farm's nodes are to run.
pub fn run(program: PathBuf, words: Vec<OsString>) -> u8 {
    let arguments = parse(&words);
    let status = match arguments.command {
        None => render::run(arguments.render),
        Some(Command::Render(arguments)) => render::run(*arguments),
        Some(Command::View(arguments)) => render::view(*arguments),
        Some(Command::Shader(arguments)) => shader::run(arguments),
        Some(Command::Texture(arguments)) => texture::run(arguments),
        Some(Command::Convert(arguments)) => convert::run(arguments),
        Some(Command::Merge(arguments)) => merge::run(arguments),
        Some(Command::Farm(arguments)) => farm::run(*arguments, program, words),
        Some(Command::Completions { shell }) => manual::completions(shell),
        Some(Command::Manual) => manual::manual(),
    };
    status as u8
}
