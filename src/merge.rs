//! `tomales merge`.

use std::path::{Path, PathBuf};

use tomales_diagnostics::Diagnostic;
use tomales_image::{Format, Merger, WritePolicy};

use crate::console::{Console, Verbosity};
use crate::{Status, values};

#[derive(clap::Args)]
pub struct Arguments {
    /// Crops of one frame as TIFF, EXR or PNG. Floats that overlap are averaged
    #[arg(value_name = "PART", required = true)]
    parts: Vec<PathBuf>,
    /// The whole picture
    #[arg(short, long, value_name = "OUT", value_parser = values::output)]
    output: PathBuf,
}

pub fn run(Arguments { parts, output }: Arguments) -> Status {
    Console::attend(Verbosity::Normal, |_, log| {
        if !merge(&parts, &output, Format::of_extension(&output).unwrap_or(Format::Tiff))? {
            log.report(Diagnostic::warning("the parts cover only a crop of their frame"));
        }
        Ok(Status::Complete)
    })
}

/// Returns whether the parts fill their frame.
pub fn merge(parts: &[PathBuf], output: &Path, format: Format) -> Result<bool, Diagnostic> {
    let mut policy = WritePolicy::default();
    policy.allow(output);
    let (first, others) =
        parts.split_first().ok_or_else(|| Diagnostic::error("there is no part to merge"))?;
    let merged = Merger::open(first, others).and_then(|merger| {
        let (window, [width, height]) = (merger.spec.window, merger.spec.resolution);
        merger.write(output, format, &policy)?;
        Ok([window.width(), window.height()] == [width as usize, height as usize])
    });
    merged.map_err(|error| Diagnostic::error(error.to_string()))
}
