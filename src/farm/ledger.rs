//! The farm's folder. A task that ends leaves a record of the files that it read and wrote, and the records
//! tell what is still to do.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};
use tomales_image::replace_file;

use super::task::{Order, Task};

/// Of records and batches.
const VERSION: u32 = 1;

/// Files with their sizes and times, or null if they were absent.
pub type Stamps = BTreeMap<String, Value>;

pub fn stamp(file: &Path) -> (String, Value) {
    let facts = file.metadata().ok().and_then(|facts| {
        let time = facts.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some(json!([facts.len(), time.as_secs(), time.subsec_nanos()]))
    });
    (file.to_string_lossy().into(), facts.into())
}

pub struct Record {
    pub inputs: Stamps,
    /// Empty if the task failed.
    pub outputs: Stamps,
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

pub struct Ledger {
    pub folder: PathBuf,
    /// All that changes pictures, besides files.
    pub options: String,
}

pub fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

impl Ledger {
    pub fn logs(&self) -> PathBuf {
        self.folder.join("logs")
    }

    /// For the parts of the step that writes `outputs`.
    pub fn parts(&self, outputs: &[PathBuf]) -> PathBuf {
        self.folder.join("parts").join(digest(outputs))
    }

    pub fn record_file(&self, order: &Order) -> PathBuf {
        self.folder.join("records").join(digest((&self.options, order.to_json().to_string())) + ".json")
    }

    pub fn record(&self, order: &Order) -> Option<Record> {
        let mut record = read(&self.record_file(order))?;
        Some(Record {
            inputs: serde_json::from_value(record["inputs"].take()).ok()?,
            outputs: serde_json::from_value(record["outputs"].take()).ok()?,
            errors: serde_json::from_value(record["errors"].take()).ok()?,
            warnings: serde_json::from_value(record["warnings"].take()).ok()?,
        })
    }

    pub fn keep(
        &self,
        order: &Order,
        Record { inputs, outputs, errors, warnings }: Record,
    ) -> io::Result<()> {
        let record = json!({ "inputs": inputs, "outputs": outputs, "errors": errors, "warnings": warnings });
        write(&self.record_file(order), record)
    }

    pub fn forget(&self, order: &Order) -> io::Result<()> {
        match fs::remove_file(self.record_file(order)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(()),
        }
    }

    /// Writes the orders of one job array, a file for each, and returns their folder.
    pub fn write_batch(&self, name: &str, orders: &[&Order]) -> io::Result<PathBuf> {
        let folder = self.folder.join("batches").join(name);
        for (index, order) in orders.iter().enumerate() {
            write(&folder.join(format!("{index}.json")), order.to_json())?;
        }
        Ok(folder)
    }

    /// Which tasks are to be run. With `strict`, so are those that wrote their files despite errors.
    pub fn missing(&self, tasks: &[Task], strict: bool) -> Vec<bool> {
        let (mut writers, mut stamps) = (HashMap::<PathBuf, usize>::new(), HashMap::new());
        let mut is_unchanged = |(file, then): (&String, &Value)| {
            stamps.entry(file.clone()).or_insert_with(|| stamp(file.as_ref()).1) == then
        };
        // A task is sound if doing it again would give the same files, and intact if those are still there.
        let (mut is_sound, mut is_intact) = (Vec::<bool>::new(), Vec::new());
        for (index, task) in tasks.iter().enumerate() {
            let record = self.record(&task.order).filter(|record| {
                record.outputs.len() == task.order.outputs.len() && (record.errors.is_empty() || !strict)
            });
            let is_current = |input: (&String, &Value)| match writers.get(&identity(input.0.as_ref())) {
                Some(&writer) => is_sound[writer],
                None => is_unchanged(input),
            };
            let inputs_hold = record.as_ref().is_some_and(|record| record.inputs.iter().all(is_current));
            is_sound.push(inputs_hold);
            is_intact.push(record.is_some_and(|record| record.outputs.iter().all(&mut is_unchanged)));
            writers.extend(task.order.outputs.iter().map(|file| (identity(file), index)));
        }

        let last_writers = |index: usize| {
            tasks[index].order.outputs.iter().map(|file| writers[&identity(file)]).collect::<Vec<_>>()
        };
        let is_result = |index: usize| !tasks[index].is_part && last_writers(index).contains(&index);
        let mut pending: Vec<usize> = (0..tasks.len())
            .filter(|&index| !is_sound[index] || (!is_intact[index] && is_result(index)))
            .collect();
        let mut missing = vec![false; tasks.len()];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut missing[index], true) {
                let inputs = tasks[index].fleeting_inputs.iter();
                pending.extend(inputs.filter(|&&input| !(tasks[input].is_part && is_intact[input])));
                pending.extend(last_writers(index));
            }
        }
        missing
    }
}

/// One spelling for a file that need not exist.
pub fn identity(file: &Path) -> PathBuf {
    let file = std::path::absolute(file).unwrap_or_else(|_| file.into());
    let resolved = file.parent().and_then(|folder| Some(folder.canonicalize().ok()?.join(file.file_name()?)));
    resolved.unwrap_or(file)
}

pub fn read(file: &Path) -> Option<Value> {
    serde_json::from_slice::<Value>(&fs::read(file).ok()?).ok().filter(|value| value["version"] == VERSION)
}

fn write(file: &Path, mut value: Value) -> io::Result<()> {
    value["version"] = VERSION.into();
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    replace_file(file, value.to_string().as_bytes())
}
