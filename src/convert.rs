//! `tomales convert`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tomales_diagnostics::{Diagnostic, Log};
use tomales_formats::{Encoding, RibWriter, SceneReader};
use tomales_image::PendingFile;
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
    Console::attend(Verbosity::Normal, |_, log| {
        Ok(match (convert(&arguments, log).map_err(Diagnostic::error)?, log.has_errors()) {
            (0, false) => {
                return Err(Diagnostic::error(format!(
                    "`{}` holds no RIB requests",
                    arguments.input.display()
                )));
            }
            (0, true) => Status::Failed,
            (_, true) => Status::Incomplete,
            (_, false) => Status::Complete,
        })
    })
}

/// Returns the number of requests. Without any, no file is written.
fn convert(Arguments { input, output, binary }: &Arguments, log: &Log) -> Result<usize, String> {
    let encoding = if *binary { Encoding::Binary } else { Encoding::Text };
    let unreadable = |error| format!("cannot read `{}`: {error}", input.display());
    let unwritable = |error| format!("cannot write `{}`: {error}", output.display());
    let source =
        if input == "-" { Source::standard_input() } else { Source::file(input).map_err(unreadable)? };
    if output == "-" {
        return match copy(source, None, RibWriter::new(io::stdout().lock(), encoding), log) {
            // The reader of the pipe has had all that it wants, so there was something.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(1),
            copied => copied.map_err(unwritable),
        };
    }
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rib")) {
        return Err(format!("the name of the output, `{}`, must end in .rib", output.display()));
    }
    let folder = folder_of(output).map_err(unwritable)?;
    let home = folder_of(input).ok().filter(|home| input != "-" && *home != folder);
    let is_in_place = input.canonicalize().is_ok_and(|input| output.canonicalize().ok() == Some(input));
    let (mut file, pending) = PendingFile::create(output).map_err(unwritable)?;
    let requests = copy(source, home, RibWriter::new(&mut file, encoding), log).map_err(unwritable)?;
    if requests > 0 {
        if is_in_place && log.has_errors() {
            return Err(format!(
                "`{}` is left as it is, or it would lose what is at fault",
                output.display()
            ));
        }
        pending.commit().map_err(unwritable)?;
    }
    Ok(requests)
}

fn folder_of(file: &Path) -> io::Result<PathBuf> {
    std::path::absolute(file)?.parent().unwrap_or(file).canonicalize()
}

/// `home` is where the scene's shaders, textures and archives stay behind. Returns the number of requests.
fn copy(
    source: Source<'_>,
    home: Option<PathBuf>,
    mut writer: RibWriter<impl Write>,
    log: &Log,
) -> io::Result<usize> {
    // A writer breaks off only when it fails, and then `finish` says why.
    if let Some(home) = home {
        let folder = Parameter::new("string home", Value::String(home.to_string_lossy().into()));
        let signpost = Request::Option { name: "searchpath".into(), parameters: Parameters(vec![folder]) };
        let _ = writer.request(signpost, &Nowhere);
    }
    let mut counted = Counted { writer: &mut writer, requests: 0 };
    let _ = SceneReader.read(source, &mut counted, log);
    let requests = counted.requests;
    writer.finish().map(|_| requests)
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
