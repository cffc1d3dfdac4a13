//! `tomales shader check` and `tomales shader info`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tomales_shading::{Compiler, Library, Options, Shader};

use crate::Status;
use crate::console::{Console, Verbosity, printable};

#[derive(clap::Subcommand)]
pub enum Arguments {
    /// Report the errors in shader source files
    Check {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// A folder to search for includes
        #[arg(short = 'I', value_name = "DIR")]
        folders: Vec<PathBuf>,
        /// Define a macro
        #[arg(short = 'D', value_name = "NAME[=VALUE]")]
        definitions: Vec<String>,
    },
    /// List a shader's parameters, with their types and defaults
    Info {
        /// A shader's name or file
        name: String,
        /// A folder to search for the shader and its includes, before the working directory
        #[arg(short = 'I', long = "shader-path", value_name = "DIR")]
        folders: Vec<PathBuf>,
    },
}

pub fn run(arguments: Arguments) -> Status {
    match arguments {
        Arguments::Check { files, folders, definitions } => check(&files, &Options { folders, definitions }),
        Arguments::Info { name, folders } => info(&name, folders),
    }
}

fn check(files: &[PathBuf], options: &Options) -> Status {
    let (compiler, mut status) = (Compiler::default(), Status::Complete);
    for file in files {
        let compiled = compiler.compile_file(file, options);
        // Not through a log, which would show a message only at the first of its places.
        let text: String =
            compiled.diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n\n")).collect();
        drop(io::stderr().write_all(text.as_bytes()));
        if compiled.shaders.is_empty() {
            status = Status::Incomplete;
        }
    }
    status
}

fn info(name: &str, mut folders: Vec<PathBuf>) -> Status {
    folders.push(PathBuf::new());
    Console::attend(Verbosity::Normal, |_, log| {
        Ok(match Library::new(log.clone()).find(name, &folders) {
            Ok(shader) => describe(&shader, &mut io::stdout()).map_or(Status::Failed, |()| Status::Complete),
            Err(diagnostic) => {
                log.report(diagnostic);
                Status::Incomplete
            }
        })
    })
}

fn describe(shader: &Shader, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{} {} ({})", shader.kind(), shader.name(), printable(Path::new(shader.file())))?;
    for parameter in shader.parameters() {
        writeln!(out, "    {}", parameter.to_string().replace(char::is_control, " "))?;
    }
    Ok(())
}
