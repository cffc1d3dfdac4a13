//! `tomales convert`.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tomales_diagnostics::{Diagnostic, Log};
use tomales_formats::{Encoding, RibWriter, SceneReader};
use tomales_scene::ri::{Flow, Nowhere, Origin, Parameter, Parameters, Reader, Request, Sink, Source, Value};

use crate::Status;
use crate::console::{Console, Verbosity};

#[derive(clap::Args)]
pub struct Arguments {
    /// A RIB file in any encoding, a Mitsuba scene, a model, or `-` for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The RIB file to write, or `-` for standard output
    #[arg(value_name = "OUT.rib")]
    output: PathBuf,
    /// Write binary RIB instead of text
    #[arg(long)]
    binary: bool,
}

pub fn run(arguments: Arguments) -> Status {
    let (console, log) = Console::new(Verbosity::Normal);
    let converted = convert(&arguments, &log).map_err(|error| log.report(Diagnostic::error(error)));
    console.summarize(&log);
    match converted {
        Err(()) => Status::Failed,
        Ok(()) if log.has_errors() => Status::Incomplete,
        Ok(()) => Status::Complete,
    }
}

fn convert(Arguments { input, output, binary }: &Arguments, log: &Log) -> Result<(), String> {
    let encoding = if *binary { Encoding::Binary } else { Encoding::Text };
    let unreadable = |error| format!("cannot read `{}`: {error}", input.display());
    let unwritable = |error| format!("cannot write `{}`: {error}", output.display());
    let source =
        if input == "-" { Source::standard_input() } else { Source::file(input).map_err(unreadable)? };
    if output == "-" {
        return copy(source, None, RibWriter::new(io::stdout().lock(), encoding), log).map_err(unwritable);
    }
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rib")) {
        return Err(format!("the name of the output, `{}`, must end in .rib", output.display()));
    }
    let folder = folder_of(output).map_err(unwritable)?;
    let home = folder_of(input).ok().filter(|home| input != "-" && *home != folder);
    // Made with `File::create_new`, so that its permissions are those of any new file.
    let builder = tempfile::Builder::new().prefix(".tomales-").make_in(folder, |name| File::create_new(name));
    let mut file = builder.map_err(unwritable)?;
    copy(source, home, RibWriter::new(file.as_file_mut(), encoding), log).map_err(unwritable)?;
    file.persist(output).map(drop).map_err(|failure| unwritable(failure.error))
}

fn folder_of(file: &Path) -> io::Result<PathBuf> {
    std::path::absolute(file)?.parent().unwrap_or(file).canonicalize()
}

/// `home` is where the scene's shaders, textures and archives stay behind.
fn copy(
    source: Source<'_>,
    home: Option<PathBuf>,
    mut writer: RibWriter<impl Write>,
    log: &Log,
) -> io::Result<()> {
    let signpost = home.map(|home| {
        let folder = Parameter::new("string home", Value::String(home.to_string_lossy().into()));
        Request::Option { name: "searchpath".into(), parameters: Parameters(vec![folder]) }
    });
    // A writer breaks off only when it fails, and then `finish` says why.
    if signpost.is_none_or(|request| writer.request(request, &Nowhere).is_continue()) {
        let mut counted = Counted { writer: &mut writer, requests: 0 };
        if SceneReader.read(source, &mut counted, log).is_continue() && counted.requests == 0 {
            return Err(io::Error::other("the input holds no RIB requests"));
        }
    }
    writer.finish().map(drop)
}

struct Counted<'a> {
    writer: &'a mut dyn Sink,
    requests: usize,
}

impl Sink for Counted<'_> {
    fn request(&mut self, request: Request, origin: &dyn Origin) -> Flow {
        self.requests += 1;
        self.writer.request(request, origin)
    }
}
