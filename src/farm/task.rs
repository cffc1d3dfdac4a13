//! The tasks of a farm: the steps of a scene, shared out, and the merges that join the shares.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tomales_render::Format;
use tomales_render::plan::{Address, Picture, Share, Step, part_file};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Split {
    Frames,
    Tiles(u32),
    Samples(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Work {
    Step(Address, Share),
    /// The format and the tiles of each output.
    Merge(Vec<(Format, Vec<PathBuf>)>),
}

/// All that a node needs to know.
#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub work: Work,
    pub outputs: Vec<PathBuf>,
}

pub struct Task {
    pub order: Order,
    pub title: String,
    pub stage: usize,
    /// Tasks whose files it needs, but which may be gone or replaced although those tasks were done.
    pub fleeting_inputs: Vec<usize>,
    /// Whether its files are only for a merge.
    pub is_part: bool,
}

/// `parts` names the folder for the parts of a step. A task comes after all that it needs.
pub fn tasks(steps: &[Step], split: Split, parts: impl Fn(&Step) -> PathBuf) -> Vec<Task> {
    let last_stage = steps.iter().map(|step| step.stage + 1).max().unwrap_or(0);
    // The task that completes each step.
    let (mut tasks, mut completing) = (Vec::<Task>::new(), Vec::new());
    for step in steps {
        let names: Vec<_> = step.outputs.iter().map(|file| file.to_string_lossy()).collect();
        let fleeting_inputs: Vec<usize> = step.fleeting_inputs.iter().map(|&step| completing[step]).collect();
        let task = |work, outputs, note: String, is_part| Task {
            order: Order { work, outputs },
            title: names.join(", ") + &note,
            stage: step.stage,
            fleeting_inputs: fleeting_inputs.clone(),
            is_part,
        };
        let shares = step.picture.as_ref().map_or_else(Vec::new, |picture| shares(picture, split));
        if let (Some(picture), 2..) = (&step.picture, shares.len()) {
            let (folder, first, is_tiled) = (parts(step), tasks.len(), matches!(split, Split::Tiles(_)));
            let file = |output: usize, part: usize| {
                let format = if is_tiled { picture.formats[output] } else { Format::Exr };
                part_file(&folder.join(format!("{output}-{part}")), format)
            };
            for (part, share) in shares.iter().enumerate() {
                let files = (0..step.outputs.len()).map(|output| file(output, part)).collect();
                let note = format!(" (part {} of {})", part + 1, shares.len());
                tasks.push(task(Work::Step(step.address, share.clone()), files, note, true));
            }
            let files = (0..step.outputs.len())
                .map(|output| (0..shares.len()).map(|part| file(output, part)).collect());
            let work = match is_tiled {
                true => Work::Merge(picture.formats.iter().copied().zip(files).collect()),
                false => Work::Step(step.address, Share::Develop(files.collect())),
            };
            let merge = task(work, step.outputs.clone(), " (merge)".into(), false);
            tasks.push(Task { stage: last_stage, fleeting_inputs: (first..tasks.len()).collect(), ..merge });
        } else {
            tasks.push(task(
                Work::Step(step.address, Share::Whole),
                step.outputs.clone(),
                String::new(),
                false,
            ));
        }
        completing.push(tasks.len() - 1);
    }
    tasks
}

fn shares(picture: &Picture, split: Split) -> Vec<Share> {
    match (split, picture.path_samples) {
        (Split::Tiles(count), _) => tiles(picture.window, count).map(Share::Tile).collect(),
        // Parts are averaged with equal weights, so each has as many samples.
        (Split::Samples(parts), Some(total)) => {
            let count = total.div_ceil(parts);
            (0..total.div_ceil(count)).map(|part| Share::Samples { part, count }).collect()
        }
        _ => Vec::new(),
    }
}

/// Nearly square tiles, which waste the least on the filter's margin. Fewer than `count` if pixels run out.
fn tiles([left, top, right, bottom]: [i32; 4], count: u32) -> impl Iterator<Item = [i32; 4]> {
    let (width, height, count) = (i64::from(right - left), i64::from(bottom - top), i64::from(count));
    let rows =
        ((count as f64 * height as f64 / width as f64).sqrt().round() as i64).clamp(1, count.min(height));
    let edge = |length: i64, index: i64, parts: i64| (length * index / parts) as i32;
    (0..rows).flat_map(move |row| {
        let columns = i64::from(edge(count, row + 1, rows) - edge(count, row, rows)).min(width);
        (0..columns).map(move |column| {
            let [x, next_x] = [column, column + 1].map(|index| left + edge(width, index, columns));
            let [y, next_y] = [row, row + 1].map(|index| top + edge(height, index, rows));
            [x, y, next_x, next_y]
        })
    })
}

const FORMATS: [(&str, Format); 5] = [
    ("tif", Format::Tiff),
    ("png", Format::Png),
    ("exr", Format::Exr),
    ("jpg", Format::Jpeg),
    ("bmp", Format::Bmp),
];

fn texts(paths: &[PathBuf]) -> Value {
    paths.iter().map(|path| path.to_string_lossy()).collect()
}

fn paths(value: &Value) -> Option<Vec<PathBuf>> {
    value.as_array()?.iter().map(|text| Some(Path::new(text.as_str()?).into())).collect()
}

impl Order {
    pub fn to_json(&self) -> Value {
        let mut order = json!({ "outputs": texts(&self.outputs) });
        match &self.work {
            Work::Step(Address { frame, ordinal }, share) => {
                (order["frame"], order["ordinal"]) = (json!(frame), json!(ordinal));
                match share {
                    Share::Whole => {}
                    Share::Tile(window) => order["tile"] = json!(window),
                    Share::Samples { part, count } => order["samples"] = json!([part, count]),
                    Share::Develop(parts) => {
                        order["parts"] = parts.iter().map(|parts| texts(parts)).collect()
                    }
                }
            }
            Work::Merge(merges) => {
                let name = |format| FORMATS.iter().find(|known| known.1 == format).map(|known| known.0);
                order["formats"] = merges.iter().map(|merge| name(merge.0)).collect();
                order["parts"] = merges.iter().map(|merge| texts(&merge.1)).collect();
            }
        }
        order
    }

    pub fn from_json(order: &Value) -> Option<Self> {
        let numbers =
            |key: &str| -> Option<Vec<i32>> { serde_json::from_value(order.get(key)?.clone()).ok() };
        let parts = || order["parts"].as_array()?.iter().map(paths).collect::<Option<Vec<_>>>();
        let work = match order["formats"].as_array() {
            Some(formats) => {
                let formats: Option<Vec<_>> =
                    formats.iter().map(|name| Format::named(name.as_str()?)).collect();
                Work::Merge(formats?.into_iter().zip(parts()?).collect())
            }
            None => {
                let share = match (numbers("tile"), numbers("samples").as_deref(), parts()) {
                    (Some(window), ..) => Share::Tile(window.try_into().ok()?),
                    (_, Some(&[part, count]), _) => Share::Samples { part: part as u32, count: count as u32 },
                    (.., Some(parts)) => Share::Develop(parts),
                    _ => Share::Whole,
                };
                let frame = order["frame"].as_i64().map(|frame| frame as i32);
                Work::Step(Address { frame, ordinal: order["ordinal"].as_u64()? as usize }, share)
            }
        };
        Some(Self { work, outputs: paths(&order["outputs"])? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_cover_every_pixel_once() {
        for (width, height, count) in [(64, 48, 7), (1, 9, 4), (9, 1, 4), (2, 2, 100), (192, 108, 1000)] {
            let mut covered = vec![0; (width * height) as usize];
            let tiles: Vec<_> = tiles([3, 5, 3 + width, 5 + height], count).collect();
            for [left, top, right, bottom] in &tiles {
                for (x, y) in (*top..*bottom).flat_map(|y| (*left..*right).map(move |x| (x - 3, y - 5))) {
                    covered[(y * width + x) as usize] += 1;
                }
            }
            assert!(covered.iter().all(|&times| times == 1));
            assert_eq!(tiles.len(), covered.len().min(count as usize));
        }
    }
}
