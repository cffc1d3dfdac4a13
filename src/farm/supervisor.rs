//! Submits what is missing, follows it, and submits again what failed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::fmt::Write;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use tomales_diagnostics::Diagnostic;
use tomales_render::Observer;

use super::ledger::{Ledger, identity};
use super::slurm::{LARGEST_ARRAY, Queue, script};
use super::task::Task;
use super::unwritable;
use crate::Status;
use crate::console::{Console, printable};

/// The queue is asked often at first, and then seldom, to spare a busy controller.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(15)];
/// How often in a row `squeue` may fail.
const MOST_LAPSES: u32 = 10;
const MOST_SHOWN: usize = 100;

pub struct Supervisor<'a> {
    pub tasks: Vec<Task>,
    pub ledger: &'a Ledger,
    pub queue: Queue<'a>,
    /// The working directory and the command line of every task.
    pub home: PathBuf,
    pub command: Vec<OsString>,
    pub console: &'a Console,
    pub is_quiet: bool,
}

impl Supervisor<'_> {
    pub fn plan(&self) -> String {
        let (missing, mut text) = (self.ledger.missing(&self.tasks, true), String::new());
        for (number, stage) in (1..).zip(self.stages(&missing)) {
            let _ = writeln!(text, "stage {number}:");
            for task in stage {
                let _ = writeln!(text, "  {}", printable(task.title.as_ref()));
            }
        }
        let options: Vec<_> = self.queue.options.iter().map(|option| option.to_string_lossy()).collect();
        let script = self.script(&self.ledger.folder.join("batches").join("N"));
        let (count, total) = (count(&missing), missing.len());
        let _ = writeln!(text, "{count} of {total} tasks to do, with sbatch {}:", options.join(" "));
        text + &String::from_utf8_lossy(&script)
    }

    pub fn run(&self, retries: u32, detach: bool) -> Result<Status, Diagnostic> {
        let is_busy = self.queue.length()? > 0;
        let _lock = self.lock()?;
        if is_busy || self.queue.length()? > 0 {
            self.say("the jobs of an earlier run are still in the queue");
            if detach {
                return Ok(Status::Complete);
            }
            self.follow(&self.ledger.missing(&self.tasks, false))?;
        }
        let mut missing = self.ledger.missing(&self.tasks, true);
        self.say(&format!("{} of {} tasks to do", count(&missing), missing.len()));
        for attempt in 0..=retries {
            if count(&missing) == 0 {
                break;
            }
            if attempt > 0 {
                self.say(&format!("retry {attempt} of {retries}, with {} to do", count(&missing)));
            }
            self.submit(&missing)?;
            if detach {
                return Ok(Status::Complete);
            }
            self.follow(&missing)?;
            missing = self.ledger.missing(&self.tasks, false);
        }
        Ok(self.conclude(&missing))
    }

    fn say(&self, line: &str) {
        if !self.is_quiet {
            self.console.print(line);
        }
    }

    /// Keeps a second run from submitting the same tasks. Some cluster file systems have no locks.
    fn lock(&self) -> Result<File, Diagnostic> {
        let made = fs::create_dir_all(self.ledger.logs());
        let file = made
            .and_then(|()| File::options().create(true).append(true).open(self.ledger.folder.join("lock")));
        let file = file.map_err(|cause| unwritable(self.ledger, cause))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Diagnostic::error(format!(
                "another `tomales farm` is at work in `{}`",
                self.ledger.folder.display()
            ))),
            _ => Ok(file),
        }
    }

    fn stages(&self, missing: &[bool]) -> impl Iterator<Item = Vec<&Task>> {
        let mut stages = BTreeMap::<usize, Vec<&Task>>::new();
        for (task, _) in self.tasks.iter().zip(missing).filter(|(_, is_missing)| **is_missing) {
            stages.entry(task.stage).or_default().push(task);
        }
        stages.into_values()
    }

    fn script(&self, batch: &Path) -> Vec<u8> {
        let (mut command, mut option) = (self.command.clone(), OsString::from("--batch="));
        option.push(batch);
        command.insert(2, option);
        script(&self.home, &command)
    }

    fn submit(&self, missing: &[bool]) -> Result<(), Diagnostic> {
        let failed = |cause| unwritable(self.ledger, cause);
        // All records go first: one that outlived the task it depends on would look sound.
        for task in self.stages(missing).flatten() {
            self.ledger.forget(&task.order).map_err(failed)?;
            let folder = task.order.outputs.first().and_then(|file| file.parent()).filter(|_| task.is_part);
            folder.map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
        }
        let (mut jobs, mut after) = (Vec::new(), Vec::new());
        for stage in self.stages(missing) {
            let first = jobs.len();
            for tasks in stage.chunks(LARGEST_ARRAY) {
                let orders: Vec<_> = tasks.iter().map(|task| &task.order).collect();
                let batch = self.ledger.write_batch(&jobs.len().to_string(), &orders).map_err(failed)?;
                let submitted = self.queue.submit(&self.script(&batch), tasks.len(), &after);
                jobs.push(submitted.map_err(|error| match jobs.len() {
                    0 => error,
                    _ => {
                        error.with_note("the jobs before this one go on; run the command again for the rest")
                    }
                })?);
            }
            after = jobs[first..].to_vec();
        }
        self.say(&format!(
            "submitted job {} {}; `scancel --name {}` ends all tasks",
            if jobs.len() == 1 { "array" } else { "arrays" },
            jobs.join(" "),
            self.queue.name
        ));
        Ok(())
    }

    /// Returns when the queue is empty.
    fn follow(&self, missing: &[bool]) -> Result<(), Diagnostic> {
        let tasks = self.stages(missing).flatten();
        let mut awaited: Vec<PathBuf> = tasks.map(|task| self.ledger.record_file(&task.order)).collect();
        let (start, total, mut lapses) = (Instant::now(), awaited.len(), 0);
        self.console.frame_started(format!("{total} tasks").as_ref());
        let outcome = loop {
            thread::sleep((start.elapsed() / 20).clamp(PAUSES[0], PAUSES[1]));
            let (length, before) = (self.queue.length(), awaited.len());
            awaited.retain(|record| !record.exists());
            if awaited.len() < before {
                let ended = total - awaited.len();
                self.console.progress(ended as f32 / total as f32);
                if !self.console.is_interactive {
                    self.say(&format!("{ended} of {total} tasks have ended"));
                }
            }
            match length {
                Ok(0) => break Ok(()),
                Ok(_) => lapses = 0,
                Err(error) if lapses == MOST_LAPSES => break Err(error),
                Err(_) => lapses += 1,
            }
        };
        self.console.frame_ended(None);
        outcome
    }

    /// Tells what the tasks had to say, and removes the parts that are merged.
    fn conclude(&self, missing: &[bool]) -> Status {
        let (mut messages, mut has_errors) = (Vec::new(), false);
        let mut stages = HashMap::new();
        for task in &self.tasks {
            if let Some(record) = self.ledger.record(&task.order) {
                let is_early = |file: &&String| stages.get(&identity(file.as_ref())) >= Some(&task.stage);
                let hidden = record.inputs.keys().filter(is_early).map(|file| {
                    let error = format!("`{file}` was read without waiting for the frame that makes it");
                    Diagnostic::error(error)
                        .with_note("name it in the scene file, as a shader's parameter")
                        .to_string()
                });
                let errors: Vec<String> = hidden.chain(record.errors).collect();
                has_errors |= !errors.is_empty();
                messages
                    .extend(errors.into_iter().chain(record.warnings.into_iter().filter(|_| !self.is_quiet)));
            }
            stages.extend(task.order.outputs.iter().map(|file| (identity(file), task.stage)));
        }
        let mut seen = HashSet::new();
        for message in messages.iter().filter(|message| seen.insert(*message)).take(MOST_SHOWN) {
            self.console.print(message);
        }

        let is_done = |index: &usize| !missing[*index] && !self.tasks[*index].is_part;
        let merged = (0..missing.len()).filter(is_done).flat_map(|index| &self.tasks[index].fleeting_inputs);
        for part in merged.map(|&index| &self.tasks[index]).filter(|task| task.is_part) {
            // A part that stays costs only space.
            part.order.outputs.iter().for_each(|file| drop(fs::remove_file(file)));
        }
        let Some(first) = self.stages(missing).flatten().next() else {
            return if has_errors { Status::Incomplete } else { Status::Complete };
        };
        let error = Diagnostic::error(format!("`{}` is not done; {} in all", first.title, count(missing)));
        self.console
            .print(error.with_note(format!("the tasks' logs are in `{}`", self.ledger.logs().display())));
        if (0..missing.len()).any(|index| is_done(&index)) { Status::Incomplete } else { Status::Failed }
    }
}

fn count(missing: &[bool]) -> usize {
    missing.iter().filter(|&&is_missing| is_missing).count()
}
