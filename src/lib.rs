//! The `tomales` command, for the programs that carry it. The library is `tomales-render`.

mod console;
mod convert;
mod render;
mod shader;
mod statistics;
mod texture;
mod values;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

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
    /// Check shaders, or list their parameters
    #[command(subcommand)]
    Shader(shader::Arguments),
    /// Make a mip-mapped texture, an environment map or a shadow map
    Texture(texture::Arguments),
    /// Write a scene as text or binary RIB
    Convert(convert::Arguments),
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

/// Runs a command line, whose first word is the program, and returns the exit status.
pub fn run(words: Vec<OsString>) -> u8 {
    let arguments = CommandLine::parse_from(words);
    let status = match arguments.command {
        None => render::run(arguments.render),
        Some(Command::Render(arguments)) => render::run(*arguments),
        Some(Command::Shader(arguments)) => shader::run(arguments),
        Some(Command::Texture(arguments)) => texture::run(arguments),
        Some(Command::Convert(arguments)) => convert::run(arguments),
    };
    status as u8
}
