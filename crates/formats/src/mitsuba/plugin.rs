//! One object of a scene, and its properties by name and type.

use std::cell::Cell;
use std::rc::Rc;

use glam::{DMat4, DVec3};
use tomales_diagnostics::{Diagnostic, Log};

use super::document::Place;
use super::spectrum::Spectrum;
use crate::stream::Fallible;

/// Properties that tune how Mitsuba works or stores things, and have no bearing on the picture.
const IMMATERIAL: [&str; 17] = [
    "accel",
    "banner",
    "block_size",
    "component_format",
    "file_format",
    "format",
    "jitter",
    "mis_compensation",
    "rr_depth",
    "sample_border",
    "sample_visible",
    "samples_per_pass",
    "sampling_weight",
    "seed",
    "silhouette_sampling_weight",
    "strict_normals",
    "focus_distance",
];

pub struct Plugin {
    /// `shape`, `bsdf` and so on.
    pub tag: String,
    /// Its `type`.
    pub kind: String,
    pub entries: Vec<Entry>,
    pub place: Place,
}

pub struct Entry {
    pub name: String,
    pub property: Property,
    pub place: Place,
    pub is_used: Cell<bool>,
}

pub enum Property {
    Flag(bool),
    Number(f64),
    Triple(DVec3),
    Spectrum(Spectrum),
    Text(String),
    Transform(DMat4),
    Plugin(Rc<Plugin>),
    Reference(String),
}

macro_rules! getters {
    ($($getter:ident: $variant:ident -> $type:ty, $what:literal;)*) => {$(
        pub fn $getter(&self, name: &str) -> Fallible<Option<$type>> {
            let typed = |entry: &Entry| match &entry.property {
                Property::$variant(value) => Ok(value.to_owned()),
                _ => Err(entry.needs($what)),
            };
            self.get(name).map(typed).transpose()
        }
    )*};
}

impl Entry {
    pub fn needs(&self, what: &str) -> Diagnostic {
        self.place.error(format!("`{}` must be {what}", self.name))
    }
}

impl Plugin {
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.name == name).inspect(|entry| entry.is_used.set(true))
    }

    getters! {
        flag: Flag -> bool, "a boolean";
        number: Number -> f64, "a number";
        triple: Triple -> DVec3, "a point or vector";
        text: Text -> String, "a string";
        transform: Transform -> DMat4, "a transform";
    }

    pub fn float(&self, name: &str, default: f32) -> Fallible<f32> {
        Ok(self.number(name)?.map_or(default, |number| number as f32))
    }

    pub fn to_world(&self) -> Fallible<DMat4> {
        Ok(self.transform("to_world")?.unwrap_or_default())
    }

    /// The meaning of a string property among `choices`, of which the first is the default.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Fallible<T> {
        let word = self.text(name)?.unwrap_or_else(|| choices[0].0.into());
        choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(&word)).map(|choice| choice.1).ok_or_else(
            || {
                let known: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
                self.place
                    .error(format!("the {name} `{word}` is not supported"))
                    .with_note(format!("known: {}", known.join(", ")))
            },
        )
    }

    pub fn unsupported(&self) -> Diagnostic {
        self.place.error(format!("the {} `{}` is not supported", self.tag, self.kind))
    }

    /// Names what nothing has asked for. A plug-in among that is missing from the picture.
    pub fn report_unused(&self, log: &Log) {
        let is_left =
            |entry: &&Entry| !entry.is_used.replace(true) && !IMMATERIAL.contains(&entry.name.as_str());
        for Entry { name, property, place, .. } in self.entries.iter().filter(is_left) {
            let owner = format!("the {} `{}`", self.tag, self.kind);
            log.report(match property {
                Property::Plugin(plugin) => {
                    place.error(format!("a {} in {owner} is not supported", plugin.tag))
                }
                Property::Reference(id) => place.error(format!("`{id}` in {owner} is not supported")),
                _ => place.warning(format!("`{name}` of {owner} is not supported and is passed over")),
            });
        }
    }
}
