//! `tomales render`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{process, thread};

use tomales_diagnostics::{Diagnostic, Log};
use tomales_image::replace_file;
use tomales_render::{
    Accelerator, Cancel, Explanation, Hider, Input, MOST_DEPTH, Outcome, Overrides, PathOptions, Renderer,
    Settings, Switching, Tracing,
};
use tomales_scene::PointStyle;

use crate::console::{Console, Verbosity, print};
use crate::view::Audience;
use crate::{Status, statistics, values, view};

/// How long an interrupted frame has to stop and remove its temporary files.
const GRACE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Arguments {
    /// A RIB file (text, binary or gzip), a Mitsuba scene or a model; `-` reads standard input
    #[arg(required = true)]
    pub scene: Option<PathBuf>,

    /// Replace the main display: .tif, .png, .exr, .jpg or .bmp. `####` stands for the frame's number
    #[arg(short, long, value_name = "FILE", value_parser = values::output)]
    output: Option<PathBuf>,
    /// The image's size in pixels
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// Render only this part of the frame, as CropWindow
    #[arg(long, value_name = "X0,X1,Y0,Y1", value_parser = values::crop)]
    crop: Option<[f32; 4]>,
    /// Render only the frames with these numbers
    #[arg(long, value_name = "A-B", value_parser = values::frames)]
    frames: Option<RangeInclusive<i32>>,
    /// Samples a pixel, in total
    #[arg(long, value_name = "N", value_parser = values::samples)]
    samples: Option<[u32; 2]>,
    /// The area of a micropolygon in pixels
    #[arg(long, value_name = "R", value_parser = values::shading_rate)]
    shading_rate: Option<f32>,
    /// Draw points as: particle, disk, square, sphere or splat [default: splat for scans]
    #[arg(long, value_name = "TYPE", value_parser = values::point_style)]
    points: Option<PointStyle>,
    /// Multiply all colours
    #[arg(long, value_name = "B", value_parser = values::positive)]
    brightness: Option<f32>,
    /// Choose another pattern of samples and dither
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,

    /// reyes, raytrace or path [default: the scene's]
    #[arg(long, value_name = "NAME", value_parser = values::hider)]
    hider: Option<Hider>,
    /// The structure that rays walk: bvh, kd, octree or grid [default: bvh]
    #[arg(long, value_name = "NAME", value_parser = values::accelerator)]
    accel: Option<Accelerator>,
    /// The most rays in a chain after the camera's, shadow rays aside
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(MOST_DEPTH)))]
    max_depth: Option<u32>,
    /// Leave out rays whose share in their sample is less than this
    #[arg(long, value_name = "W", value_parser = values::share)]
    min_weight: Option<f32>,

    /// Stop path tracing a frame after this long; without --samples, go on until then
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    time_limit: Option<Duration>,
    /// Keep a path-traced frame's progress in this file, and resume from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Remove a path-traced frame's noise with Open Image Denoise
    #[arg(long)]
    denoise: bool,
    /// Draw meshes at levels of detail that switch this way: discrete, blend, fade, geomorph or off
    #[arg(long, value_name = "SWITCH", value_parser = values::switching)]
    lod: Option<Switching>,
    /// Choose levels of detail by this error on screen [default: 0.1]
    #[arg(long, value_name = "PIXELS", value_parser = values::positive)]
    lod_error: Option<f32>,
    /// Cull what lies behind tiles that are this far covered, from 0.5 to 1. Below 1, the picture changes
    #[arg(long, value_name = "SHARE", value_parser = values::occlusion_threshold)]
    occlusion_threshold: Option<f32>,

    /// [default: all cores]
    #[arg(long, value_name = "N", value_parser = values::threads)]
    threads: Option<NonZeroUsize>,
    /// Memory for the caches of grids and textures, such as 256M or 2G
    #[arg(long, value_name = "SIZE", value_parser = values::memory)]
    memory: Option<usize>,

    /// Look here for shaders before the scene's own paths
    #[arg(long, value_name = "DIR")]
    shader_path: Vec<PathBuf>,
    /// Look here for textures before the scene's own paths
    #[arg(long, value_name = "DIR")]
    texture_path: Vec<PathBuf>,
    /// Look here for archives before the scene's own paths
    #[arg(long, value_name = "DIR")]
    archive_path: Vec<PathBuf>,
    /// Let the scene start programs
    #[arg(long)]
    allow_exec: bool,
    /// Let the scene write below this folder too
    #[arg(long, value_name = "DIR", value_parser = values::folder)]
    allow_write: Vec<PathBuf>,

    /// Show the frame in the browser as it renders
    #[arg(long)]
    view: bool,
    #[command(flatten)]
    viewer: view::Options,
    /// Draw how the frame is rendered instead: grids, size, depth, culled, detail or cost
    #[arg(long, value_name = "VIEW", value_parser = values::explanation)]
    explain: Option<Explanation>,

    /// Print time by stage, work counters and peak memory
    #[arg(long)]
    stats: bool,
    /// Write the statistics to a file, as JSON
    #[arg(long, value_name = "FILE")]
    stats_json: Option<PathBuf>,
    /// Print each percent of progress to standard output, as prman does
    #[arg(long)]
    progress: bool,
    /// Print errors only
    #[arg(short, long, conflicts_with = "verbose")]
    quiet: bool,
    /// Print every message, and each file written
    #[arg(short, long)]
    verbose: bool,
}

impl Arguments {
    pub fn verbosity(&self) -> Verbosity {
        match (self.quiet, self.verbose) {
            (true, _) => Verbosity::Quiet,
            (_, true) => Verbosity::Verbose,
            _ => Verbosity::Normal,
        }
    }
}

pub fn run(arguments: Arguments) -> Status {
    Console::attend(arguments.verbosity(), |console, log| render(&arguments, console, log))
}

/// `tomales view` takes the options that shape a picture, but writes nothing.
pub fn view(arguments: Arguments) -> Status {
    Console::attend(arguments.verbosity(), |_, _| {
        let files = [&arguments.output, &arguments.stats_json, &arguments.checkpoint];
        if arguments.stats || files.iter().any(|file| file.is_some()) {
            let error = Diagnostic::error("`tomales view` writes no picture, statistics or checkpoint");
            return Err(error.with_note("save from the page, or render with `--view`"));
        }
        let scene = arguments.scene.clone().unwrap_or_default();
        arguments.viewer.run(&scene, settings(&arguments), &cancel_on_interrupt())
    })
}

pub fn hide_unless_viewed(argument: clap::Arg) -> clap::Arg {
    let is_idle = matches!(
        argument.get_id().as_str(),
        "output" | "stats" | "stats_json" | "view" | "quiet" | "verbose" | "progress" | "checkpoint"
    );
    argument.hide(is_idle)
}

fn render(arguments: &Arguments, console: &Console, log: &Log) -> Result<Status, Diagnostic> {
    if arguments.progress {
        console.print_percents();
    }
    let input = match &arguments.scene {
        Some(path) if path != Path::new("-") => Input::File(path.clone()),
        _ => Input::StandardInput,
    };
    let renderer = Renderer::new(settings(arguments), log.clone())?;
    let (scene, interrupt) = (arguments.scene.clone().unwrap_or_default(), cancel_on_interrupt());
    let heeds_scene = arguments.output.is_none() && !arguments.quiet;
    let mut audience = Audience::new(console, log, arguments.viewer, &scene, heeds_scene);
    if arguments.view {
        audience.invite()?;
    }
    let report = renderer.render_until(&input, &audience, &interrupt);

    if arguments.stats || (!arguments.quiet && report.frames.iter().any(|frame| frame.wants_statistics)) {
        print(&statistics::text(&report));
    }
    if let Some(path) = &arguments.stats_json {
        let failed = |cause| Diagnostic::error(format!("cannot write `{}`: {cause}", path.display()));
        replace_file(path, statistics::json(&report).as_bytes()).map_err(failed)?;
    }
    if !matches!(report.outcome, Outcome::NothingRendered) {
        audience.dismiss(&interrupt);
    }
    Ok(match report.outcome {
        Outcome::Complete => Status::Complete,
        Outcome::Incomplete => Status::Incomplete,
        Outcome::NothingRendered => Status::Failed,
        Outcome::Cancelled => Status::Interrupted,
    })
}

pub fn settings(arguments: &Arguments) -> Settings {
    let overrides = Overrides {
        resolution: arguments.size,
        crop: arguments.crop,
        pixel_samples: arguments.samples,
        shading_rate: arguments.shading_rate,
        point_style: arguments.points,
        brightness: arguments.brightness,
        tracing: Tracing {
            hider: arguments.hider,
            accelerator: arguments.accel,
            max_depth: arguments.max_depth,
            min_weight: arguments.min_weight,
            pixel_variance: None,
        },
        lod: arguments.lod,
        lod_error: arguments.lod_error,
        occlusion_threshold: arguments.occlusion_threshold,
        seed: arguments.seed,
        frames: arguments.frames.clone(),
        shader_folders: arguments.shader_path.clone(),
        texture_folders: arguments.texture_path.clone(),
        archive_folders: arguments.archive_path.clone(),
        allow_exec: arguments.allow_exec,
        loader: Some(tomales_c::load),
        printer: Some(Arc::new(print)),
        ..Overrides::default()
    };
    Settings {
        overrides,
        output: arguments.output.clone(),
        paths: PathOptions {
            time_limit: arguments.time_limit,
            checkpoint: arguments.checkpoint.clone(),
            denoise: arguments.denoise,
        },
        explanation: arguments.explain,
        threads: arguments.threads,
        memory: arguments.memory,
        writable_folders: arguments.allow_write.clone(),
        ..Settings::default()
    }
}

pub fn cancel_on_interrupt() -> Cancel {
    let cancel = Cancel::default();
    let on_interrupt = cancel.clone();
    // Without the handler an interrupt still ends the process, only less tidily.
    drop(ctrlc::set_handler(move || {
        if !on_interrupt.is_cancelled() {
            on_interrupt.cancel();
            thread::sleep(GRACE);
            if on_interrupt.is_progressive() {
                drop(writeln!(
                    io::stderr(),
                    "note: writing the picture so far; interrupt again to do without it"
                ));
                return;
            }
        }
        process::exit(Status::Interrupted as i32);
    }));
    cancel
}
