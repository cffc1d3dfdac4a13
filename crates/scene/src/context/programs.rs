//! Other programs that a scene starts, if the user allows it: `System`, and helpers that write RIB.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use tomales_diagnostics::{Diagnostic, lock};

use super::{Context, Outcome, require};

/// The byte that ends each of a helper's replies.
const END_OF_REPLY: u8 = 0o377;

/// The helpers that are running, by their command lines. Each is started once and serves all its procedurals.
#[derive(Default)]
pub struct Programs(Mutex<HashMap<Vec<String>, Helper>>);

struct Helper {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Programs {
    /// Sends a helper one line with the detail and the data, and returns the RIB that it replies with.
    pub fn ask(&self, command: &[String], detail: f32, data: &str) -> io::Result<Vec<u8>> {
        let mut helpers = lock(&self.0);
        let mut helper = helpers.remove(command).map_or_else(|| Helper::start(command), Ok)?;
        let questions = helper.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        // A program that writes its RIB and ends without reading has still answered.
        let asked = questions.write_all(format!("{detail} {data}\n").as_bytes());
        let mut reply = Vec::new();
        helper.replies.read_until(END_OF_REPLY, &mut reply)?;
        if reply.pop_if(|byte| *byte == END_OF_REPLY).is_some() {
            helpers.insert(command.to_vec(), helper);
        } else if reply.is_empty() {
            return asked.and(Err(io::Error::other("it ended without a reply")));
        }
        Ok(reply)
    }
}

impl Helper {
    fn start(command: &[String]) -> io::Result<Self> {
        let (program, arguments) = command.split_first().ok_or(io::ErrorKind::NotFound)?;
        let mut process =
            Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { process, replies })
    }
}

impl Drop for Helper {
    /// Nothing more is wanted from the helper, so it is of no consequence how it ends.
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

impl Context<'_> {
    pub(super) fn check_exec(&self, request: &str, command: &str) -> Outcome {
        require(self.session.overrides.allow_exec, || {
            format!("{request} would run `{command}`, which is not allowed")
        })
        .map_err(|error| error.with_note("if you trust this scene, give --allow-exec"))
    }

    pub(super) fn system(&mut self, command: &str) -> Outcome {
        self.check_exec("`System`", command)?;
        let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
        let status = Command::new(shell).args([flag, command]).stdin(Stdio::null()).status();
        let status = status.map_err(|error| Diagnostic::error(format!("cannot run `{command}`: {error}")))?;
        require(status.success(), || format!("`{command}` failed ({status})"))
    }
}
