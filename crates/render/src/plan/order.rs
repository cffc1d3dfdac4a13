//! Which steps must wait for which.
//!
//! A product is a map, a shadow map, or a picture whose name the scene uses later. Shaders and
//! procedurals can name files unseen, so an ordinary frame waits for all products before it. A pass waits
//! for those that it names, and for the maps that are made from pictures that already exist.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use tomales_diagnostics::Diagnostic;

use super::Step;

pub struct Found {
    pub step: Step,
    pub is_map: bool,
    pub is_product: bool,
    /// The earlier steps whose files it names.
    pub named: BTreeSet<usize>,
}

pub fn order(found: Vec<Found>) -> Result<Vec<Step>, Diagnostic> {
    let mut writers: HashMap<&Path, Vec<usize>> = HashMap::new();
    for (index, entry) in found.iter().enumerate() {
        entry.step.outputs.iter().for_each(|file| writers.entry(file).or_default().push(index));
    }
    writers.retain(|_, steps| steps.first() != steps.last());
    let is_lost = |steps: &[usize]| steps[..steps.len() - 1].iter().any(|&step| !found[step].is_product);
    if let Some(file) = writers.iter().filter(|(_, steps)| is_lost(steps)).map(|(file, _)| file).min() {
        return Err(Diagnostic::error(format!("several frames write `{}`", file.display()))
            .with_note("name each frame's display, or give `-o shot.####.png`"));
    }

    // For each step, the first stage after its own, and the first after those of its readers too.
    let (mut after, mut after_readers) = (Vec::<usize>::new(), Vec::<usize>::new());
    let (mut after_products, mut after_plain_maps) = (0, 0);
    // The latest writer of each file that has several.
    let mut latest: HashMap<&Path, usize> = HashMap::new();
    let mut steps = Vec::new();
    for (index, Found { step, is_map, is_product, named }) in found.iter().enumerate() {
        let may_read = |&writer: &usize| {
            let is_plain_map = found[writer].is_map && found[writer].named.is_empty();
            !is_product || named.contains(&writer) || (!is_map && is_plain_map)
        };
        let fleeting: BTreeSet<usize> = latest.values().copied().filter(may_read).collect();
        let replaced = step.outputs.iter().filter_map(|file| latest.get(file.as_path()));
        let least = match (is_map, is_product) {
            (true, _) => 0,
            (_, true) => after_plain_maps,
            _ => after_products,
        };
        let stage = (named.iter().map(|&writer| after[writer]))
            .chain(replaced.map(|&writer| after_readers[writer]))
            .fold(least, usize::max);

        fleeting.iter().for_each(|&writer| after_readers[writer] = after_readers[writer].max(stage + 1));
        after.push(stage + 1);
        after_readers.push(stage + 1);
        after_products = after_products.max(if *is_product { stage + 1 } else { 0 });
        after_plain_maps = after_plain_maps.max(if *is_map && named.is_empty() { stage + 1 } else { 0 });
        let rewritten = step.outputs.iter().filter(|file| writers.contains_key(file.as_path()));
        latest.extend(rewritten.map(|file| (file.as_path(), index)));
        let picture = step.picture.clone().filter(|_| !is_product);
        steps.push(Step { stage, picture, fleeting_inputs: fleeting.into_iter().collect(), ..step.clone() });
    }
    Ok(steps)
}
