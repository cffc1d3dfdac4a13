//! Slurm's commands. The queue is the only record of what is running: a farm's jobs share a name.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use tomales_diagnostics::Diagnostic;

/// Slurm's default `MaxArraySize` allows no more.
pub const LARGEST_ARRAY: usize = 1000;

/// Inside single quotes a shell gives no byte a meaning, except the closing quote.
fn quoted(word: &OsStr) -> Vec<u8> {
    let pieces: Vec<_> = word.as_encoded_bytes().split(|&byte| byte == b'\'').collect();
    [b"'", &pieces.join(&b"'\\''"[..])[..], b"'"].concat()
}

pub fn script(folder: &Path, command: &[OsString]) -> Vec<u8> {
    let words: Vec<_> = command.iter().map(|word| quoted(word)).collect();
    [b"#!/bin/sh\ncd ", &quoted(folder.as_os_str())[..], b" && exec ", &words.join(&b' '), b"\n"].concat()
}

pub struct Queue<'a> {
    pub name: String,
    pub logs: &'a Path,
    /// For `sbatch`.
    pub options: Vec<OsString>,
}

impl Queue<'_> {
    /// Submits an array that waits for the jobs `after`, and is dropped if one of their tasks fails.
    pub fn submit(&self, script: &[u8], tasks: usize, after: &[String]) -> Result<String, Diagnostic> {
        let mut command = Command::new("sbatch");
        // In the name of a log, `%` begins a pattern, and a backslash cannot be written at all.
        let logs = self.logs.to_str().filter(|logs| !logs.contains('\\')).ok_or_else(|| {
            Diagnostic::error(format!("Slurm cannot write logs to `{}`", self.logs.display()))
                .with_note("give --work a folder whose path is UTF-8 and has no backslash")
        })?;
        command.args(["--nodes=1", "--ntasks=1"]).args(&self.options);
        command.arg(format!("--output={}/%A_%a.log", logs.replace('%', "%%")));
        command.args(["--parsable", "--kill-on-invalid-dep=yes"]);
        command.args([format!("--job-name={}", self.name), format!("--array=0-{}", tasks - 1)]);
        command.args((!after.is_empty()).then(|| format!("--dependency=afterok:{}", after.join(":"))));
        let reply = ask(command, script)?;
        let job = reply.trim().split(';').next().filter(|job| job.parse::<u64>().is_ok());
        job.map(Into::into).ok_or_else(|| Diagnostic::error(format!("sbatch gave no job number: {reply}")))
    }

    /// How many tasks are waiting or running.
    pub fn length(&self) -> Result<usize, Diagnostic> {
        let mut command = Command::new("squeue");
        // Defaults from the environment could hide jobs.
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"SQUEUE_"))
        {
            command.env_remove(name);
        }
        command.args(["--noheader", "--all", "--array", "--format=%i", "--name", &self.name]);
        Ok(ask(command, &[])?.lines().count())
    }
}

fn ask(mut command: Command, input: &[u8]) -> Result<String, Diagnostic> {
    let name = command.get_program().display().to_string();
    let unreachable = |cause| {
        Diagnostic::error(format!("cannot run `{name}`: {cause}"))
            .with_note("a farm needs Slurm; --dry-run does not")
    };
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().map_err(unreachable)?;
    // A command that ends without reading says why by its status.
    drop(child.stdin.take().map(|mut pipe| pipe.write_all(input)));
    let output = child.wait_with_output().map_err(unreachable)?;
    if !output.status.success() {
        let error = Diagnostic::error(format!("`{name}` failed ({})", output.status));
        return Err(String::from_utf8_lossy(&output.stderr).lines().fold(error, Diagnostic::with_note));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
