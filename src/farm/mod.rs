//! `tomales farm`: a scene's steps as Slurm job arrays, each waiting for the one before.

mod ledger;
mod node;
mod slurm;
mod supervisor;
mod task;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use tomales_diagnostics::{Diagnostic, Log};
use tomales_render::Renderer;

use self::ledger::{Ledger, digest};
use self::slurm::Queue;
use self::supervisor::Supervisor;
use self::task::Split;
use crate::console::{Console, Verbosity, print};
use crate::{CommandLine, Status, render};

const MOST_PARTS: i64 = 100_000;

/// The options that cannot change a task's files.
const HARMLESS: [&str; 13] = [
    "frames",
    "threads",
    "memory",
    "quiet",
    "verbose",
    "progress",
    "tiles",
    "sample_parts",
    "sbatch",
    "retries",
    "detach",
    "dry_run",
    "batch",
];
/// The render options that mean nothing on a farm, and those that need a whole frame in one process.
const LOCAL: [&str; 7] = ["explain", "view", "port", "no_open", "stats", "stats_json", "checkpoint"];
const WHOLE: [&str; 1] = ["denoise"];

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    render: render::Arguments,
    #[command(flatten)]
    farm: Farm,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Farm options")]
struct Farm {
    /// Split each frame into this many tiles
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_PARTS))]
    tiles: Option<u32>,
    /// Split the samples of each path-traced frame into this many parts
    #[arg(long, value_name = "N", conflicts_with = "tiles", value_parser = clap::value_parser!(u32).range(1..=MOST_PARTS))]
    sample_parts: Option<u32>,
    /// An option for sbatch, as in --sbatch=--partition=render. May be repeated
    #[arg(long, value_name = "OPTION", require_equals = true)]
    sbatch: Vec<OsString>,
    /// How often to submit failed tasks again
    #[arg(long, value_name = "N", default_value_t = 2)]
    retries: u32,
    /// The folder for parts, logs and records, which all nodes must see [default: SCENE.farm]
    #[arg(long, value_name = "DIR")]
    work: Option<String>,
    /// Submit and return. Run the command again to follow the jobs, or to do what is missing
    #[arg(long)]
    detach: bool,
    /// Print the plan, and submit nothing
    #[arg(long)]
    dry_run: bool,
    /// Carry out the task of this batch that Slurm names
    #[arg(long, hide = true)]
    batch: Option<PathBuf>,
}

/// `words` is the command line, which each task is given again with `program` in front.
pub fn run(arguments: Arguments, program: PathBuf, words: Vec<OsString>) -> Status {
    Console::attend(arguments.render.verbosity(), |console, log| {
        farm(&arguments, program, words, console, log)
    })
}

fn farm(
    Arguments { render, farm }: &Arguments,
    program: PathBuf,
    mut words: Vec<OsString>,
    console: &Console,
    log: &Log,
) -> Result<Status, Diagnostic> {
    let scene = render.scene.as_deref().filter(|scene| scene.is_file() && *scene != Path::new("-"));
    let scene =
        scene.ok_or_else(|| Diagnostic::error("a farm's scene must be a file that every node can read"))?;
    let split =
        farm.tiles.map(Split::Tiles).or(farm.sample_parts.map(Split::Samples)).unwrap_or(Split::Frames);
    let home = std::env::current_dir()
        .map_err(|cause| Diagnostic::error(format!("no working directory: {cause}")))?;
    let name = scene.file_name().unwrap_or_default().to_string_lossy();
    let folder = farm.work.clone().unwrap_or_else(|| format!("{name}.farm"));
    let ledger = Ledger { folder: folder.into(), options: options(&words, split)? };
    let settings = render::settings(render);
    if let Some(batch) = &farm.batch {
        return node::run(batch, scene, settings, &ledger, log);
    }

    // The login node's threads are for reading only.
    let cores = settings.threads.map_or("--exclusive".into(), |threads| format!("--cpus-per-task={threads}"));
    let settings = tomales_render::Settings { threads: 2.try_into().ok(), ..settings };
    let steps = Renderer::new(settings, Log::default())?.plan(scene)?;
    if steps.is_empty() {
        return Err(Diagnostic::error("nothing to render: the scene has no frame, or none of those chosen"));
    }
    let pictures = || steps.iter().filter_map(|step| step.picture.as_ref());
    if farm.sample_parts.is_some() && pictures().any(|picture| picture.path_samples.is_none()) {
        return Err(Diagnostic::error("only the path hider's samples can be split").with_note("give --tiles"));
    }
    let tasks = task::tasks(&steps, split, |step| ledger.parts(&step.outputs));

    words[0] = program.into();
    let logs = home.join(ledger.logs());
    let options = [cores.into()].into_iter().chain(farm.sbatch.iter().cloned()).collect();
    let queue =
        Queue { name: format!("tomales-{}", digest(ledger::identity(&ledger.folder))), logs: &logs, options };
    let is_quiet = render.verbosity() == Verbosity::Quiet;
    let supervisor = Supervisor { tasks, ledger: &ledger, queue, home, command: words, console, is_quiet };
    if farm.dry_run {
        print(&supervisor.plan());
        return Ok(Status::Complete);
    }
    supervisor.run(farm.retries, farm.detach)
}

/// The options that can change a task's files, as text. Refuses those that a farm cannot honour.
fn options(words: &[OsString], split: Split) -> Result<String, Diagnostic> {
    let command = CommandLine::command();
    let matches = command.clone().get_matches_from(words);
    let mut text = env!("CARGO_PKG_VERSION").to_owned();
    for (farm, given) in command.find_subcommand("farm").into_iter().zip(matches.subcommand_matches("farm")) {
        for name in farm.get_arguments().map(|option| option.get_id().as_str()) {
            if given.value_source(name) != Some(clap::parser::ValueSource::CommandLine)
                || HARMLESS.contains(&name)
            {
                continue;
            }
            if LOCAL.contains(&name) || (WHOLE.contains(&name) && split != Split::Frames) {
                let cause = if LOCAL.contains(&name) { "on a farm" } else { "with a frame that is split" };
                return Err(Diagnostic::error(format!("--{} does not work {cause}", name.replace('_', "-"))));
            }
            text += &format!(" {name} {:?}", given.get_raw(name).into_iter().flatten().collect::<Vec<_>>());
        }
    }
    Ok(text)
}

fn unwritable(ledger: &Ledger, cause: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write in `{}`: {cause}", ledger.folder.display()))
}
