//! The command line as a user meets it: files, messages and exit statuses.

mod examples;
mod limits;
mod messages;
mod outputs;
mod passes;
mod render;
mod saved;
mod tools;

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use image::{Rgba, RgbaImage};
use tempfile::TempDir;

const TOMALES: &str = env!("CARGO_BIN_EXE_tomales");
/// Looks down z at the square from -1 to 1.
const CAMERA: &str = "Format 32 32 1 Quantize \"rgba\" 255 0 255 0 PixelFilter \"box\" 1 1 Translate 0 0 5";
const BALL: &str = "Surface \"constant\" Color 1 0 0 Sphere 0.5 -0.5 0.5 360";
const BACKDROP: &str = "Patch \"bilinear\" \"P\" [-1 1 1  1 1 1  -1 -1 1  1 -1 1]";
const RED: Rgba<u8> = Rgba([255, 0, 0, 255]);

/// A scene whose world begins on line 4.
fn scene(display: &str, world: &str) -> String {
    format!("{display}\n{CAMERA}\nWorldBegin\n{world}\nWorldEnd\n")
}

fn file_display(name: &str) -> String {
    format!("Display \"{name}\" \"file\" \"rgba\"")
}

/// A working directory, inside a folder that scenes may not write to.
struct Folder(TempDir);

struct Run {
    status: i32,
    output: String,
    messages: String,
}

impl Run {
    #[track_caller]
    fn expect(self, status: i32, parts: &[&str]) -> Self {
        assert_eq!(self.status, status, "{}", self.messages);
        for part in parts {
            assert!(self.messages.contains(part), "{part:?} is not in:\n{}", self.messages);
        }
        self
    }
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::create_dir(folder.path("")).unwrap();
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("work").join(name)
    }

    fn run(&self, arguments: &str) -> Run {
        self.pipe("", arguments)
    }

    fn pipe(&self, input: &str, arguments: &str) -> Run {
        self.start(Command::new(TOMALES).args(arguments.split_whitespace()).write_stdin(input))
    }

    /// Runs in a shell after `limits`, which are its commands.
    #[cfg(unix)]
    fn run_within(&self, limits: &str, arguments: &str) -> Run {
        self.start(Command::new("sh").args([
            "-c",
            &format!("{limits}; \"$0\" {arguments}; exit $?"),
            TOMALES,
        ]))
    }

    fn start(&self, command: &mut Command) -> Run {
        let done = command.current_dir(self.path("")).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: done.status.code().unwrap(), output: text(done.stdout), messages: text(done.stderr) }
    }

    fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().to_rgba8()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("")).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}
