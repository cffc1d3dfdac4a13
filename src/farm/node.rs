//! One task, on a node.

use std::path::Path;
use std::sync::{Arc, Mutex};

use tomales_diagnostics::{Diagnostic, Log, Severity, lock};
use tomales_render::plan::Share;
use tomales_render::{Renderer, Settings};

use super::ledger::{Ledger, Record, Stamps, read, stamp};
use super::task::{Order, Work};
use crate::Status;
use crate::merge::merge;
use crate::render::cancel_on_interrupt;

/// A task that wrote its files despite errors counts as done, so that those that wait for it go on.
pub fn run(
    batch: &Path,
    scene: &Path,
    settings: Settings,
    ledger: &Ledger,
    log: &Log,
) -> Result<Status, Diagnostic> {
    let index = std::env::var("SLURM_ARRAY_TASK_ID").unwrap_or_default();
    let file = batch.join(format!("{index}.json"));
    let order = read(&file).as_ref().and_then(Order::from_json);
    let order = order.ok_or_else(|| Diagnostic::error(format!("`{}` is not a task", file.display())))?;

    let inputs = Arc::new(Mutex::new(Stamps::new()));
    let noted = inputs.clone();
    let log = &log.clone().with_watcher(move |file| {
        let (name, facts) = stamp(file);
        lock(&noted).entry(name).or_insert(facts);
    });
    let cancel = cancel_on_interrupt();
    let is_written = match &order.work {
        Work::Step(address, share) => {
            if let Share::Develop(parts) = share {
                parts.iter().flatten().for_each(|part| log.note_input(part));
            }
            Renderer::new(settings, log.clone())?.perform(scene, *address, share, &order.outputs, &cancel)
        }
        Work::Merge(merges) => merges.iter().zip(&order.outputs).all(|((format, parts), output)| {
            parts.iter().for_each(|part| log.note_input(part));
            merge(parts, output, *format).map_err(|error| log.report(error)).is_ok()
        }),
    };
    // The path hider writes what it has when it is stopped, which is not the picture that was asked for.
    if cancel.is_cancelled() {
        return Ok(Status::Interrupted);
    }

    let messages = |severity| {
        let entries = log.entries().into_iter().filter(|(message, _)| message.severity == severity);
        entries.map(|(message, _)| message.to_string()).collect()
    };
    let record = Record {
        inputs: std::mem::take(&mut lock(&inputs)),
        outputs: order.outputs.iter().filter(|_| is_written).map(|file| stamp(file)).collect(),
        errors: messages(Severity::Error),
        warnings: messages(Severity::Warning),
    };
    ledger.keep(&order, record).map_err(|cause| super::unwritable(ledger, cause))?;
    Ok(if is_written { Status::Complete } else { Status::Failed })
}
