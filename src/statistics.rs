//! A render's statistics, as a table and as JSON.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Map, Value, json};
use tomales_render::{Frame, Report, peak_memory};

use crate::console::printable;

pub fn text(report: &Report) -> String {
    let row = |name: &str, value: String| format!("  {name:<30}{value:>16}");
    let time = |name: &str, time: Duration| row(name, format!("{:.3} s", time.as_secs_f64()));
    let mut lines = Vec::new();
    for frame in &report.frames {
        let files: Vec<String> = frame.files.iter().map(|file| printable(file)).collect();
        let number = frame.number.map_or(String::new(), |number| format!(" {number}"));
        lines.push(format!("Frame{number}: {}", files.join(", ")));
        lines.push(time("wall time", frame.time));
        lines.push("  time by stage, summed over threads".into());
        lines.extend(frame.stages.iter().map(|&(name, stage)| time(&format!("  {name}"), stage)));
        lines.extend(frame.counters.iter().map(|&(name, count)| row(name, grouped(count))));
        lines.extend(frame.notes.iter().map(|note| format!("  {note}")));
    }
    lines.push("Whole run".into());
    lines.extend(stages(report).map(|(name, stage)| time(name, stage)));
    lines.push(time("wall time", report.time));
    lines.push(row("threads", report.threads.to_string()));
    lines.extend(
        peak_memory().map(|bytes| row("peak memory", format!("{:.1} MB", bytes as f64 / f64::from(1 << 20)))),
    );
    lines.join("\n") + "\n"
}

pub fn json(report: &Report) -> String {
    let frame = |frame: &Frame| {
        json!({
            "number": frame.number,
            "files": names(&frame.files),
            "seconds": frame.time.as_secs_f64(),
            "stages": seconds(&frame.stages),
            "counters": object(frame.counters.iter().copied()),
            "notes": frame.notes,
        })
    };
    let all = json!({
        "seconds": report.time.as_secs_f64(),
        "stages": seconds(&stages(report)),
        "threads": report.threads,
        "peak_memory_bytes": peak_memory(),
        "maps": names(&report.maps),
        "frames": report.frames.iter().map(frame).collect::<Vec<_>>(),
    });
    format!("{all:#}\n")
}

fn stages(report: &Report) -> [(&'static str, Duration); 3] {
    let frames = report.frames.iter().map(|frame| frame.time).sum();
    [("read scene", report.read_time), ("make maps", report.map_time), ("render frames", frames)]
}

fn names(files: &[PathBuf]) -> Value {
    files.iter().map(|file| file.to_string_lossy()).collect()
}

fn seconds(stages: &[(&str, Duration)]) -> Map<String, Value> {
    object(stages.iter().map(|&(name, time)| (name, time.as_secs_f64())))
}

fn object<'a>(entries: impl Iterator<Item = (&'a str, impl Into<Value>)>) -> Map<String, Value> {
    entries.map(|(name, value)| (name.replace(' ', "_"), value.into())).collect()
}

/// `1234567` as `1,234,567`.
fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}
