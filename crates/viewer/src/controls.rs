//! The settings that the page offers. Each is named after its option on the command line.

use serde_json::{Value, json};
use tomales_render::{Explanation, Settings};
use tomales_scene::{Accelerator, Hider, Scene, Switching};

pub struct Control {
    pub name: &'static str,
    label: &'static str,
    group: &'static str,
    range: Range,
    /// Takes a value that the control allows.
    pub set: fn(&mut Settings, &Value),
    /// What a frame was rendered with, or null if that is up to each object or to the hider.
    get: fn(&Settings, &Scene) -> Value,
}

enum Range {
    Words(&'static [&'static str]),
    /// The stops of a slider.
    Stops(&'static [f64]),
    Switch,
}

fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn number(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32)
}

fn lower(name: impl std::fmt::Debug) -> Value {
    format!("{name:?}").to_lowercase().into()
}

const SWITCHINGS: [&str; 5] = {
    let [a, b, c, d, e] = Switching::NAMES;
    [a.0, b.0, c.0, d.0, e.0]
};

pub const CONTROLS: [Control; 10] = [
    Control {
        name: "hider",
        label: "Hider",
        group: "Render",
        range: Range::Words(&Hider::NAMES),
        set: |settings, value| settings.overrides.tracing.hider = Hider::named(word(value)),
        get: |_, scene| lower(scene.tracing.hider.unwrap_or_default()),
    },
    Control {
        name: "samples",
        label: "Samples",
        group: "Render",
        range: Range::Stops(&[1.0, 4.0, 9.0, 16.0, 25.0, 36.0, 64.0, 144.0, 256.0, 576.0, 1024.0, 4096.0]),
        set: |settings, value| {
            settings.overrides.pixel_samples = number(value).map(|total| [total.sqrt() as u32; 2])
        },
        get: |_, scene| (scene.film.samples[0] * scene.film.samples[1]).into(),
    },
    Control {
        name: "shading-rate",
        label: "Shading rate",
        group: "Render",
        range: Range::Stops(&[0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0]),
        set: |settings, value| settings.overrides.shading_rate = number(value),
        get: |_, scene| scene.objects.first().map(|object| object.attributes.shading_rate).into(),
    },
    Control {
        name: "brightness",
        label: "Brightness",
        group: "Render",
        range: Range::Stops(&[
            0.125, 0.18, 0.25, 0.35, 0.5, 0.7, 0.85, 1.0, 1.2, 1.4, 2.0, 2.8, 4.0, 5.6, 8.0,
        ]),
        set: |settings, value| settings.overrides.brightness = number(value),
        get: |settings, _| settings.overrides.brightness.unwrap_or(1.0).into(),
    },
    Control {
        name: "max-depth",
        label: "Tree depth",
        group: "Rays",
        range: Range::Stops(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 12.0, 16.0, 32.0, 64.0]),
        set: |settings, value| settings.overrides.tracing.max_depth = number(value).map(|depth| depth as u32),
        get: |_, scene| scene.tracing.max_depth.into(),
    },
    Control {
        name: "min-weight",
        label: "Minimum weight",
        group: "Rays",
        range: Range::Stops(&[0.0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5]),
        set: |settings, value| settings.overrides.tracing.min_weight = number(value),
        get: |_, scene| scene.tracing.min_weight.into(),
    },
    Control {
        name: "accel",
        label: "Accelerator",
        group: "Rays",
        range: Range::Words(&Accelerator::NAMES),
        set: |settings, value| settings.overrides.tracing.accelerator = Accelerator::named(word(value)),
        get: |_, scene| lower(scene.tracing.accelerator.unwrap_or_default()),
    },
    Control {
        name: "denoise",
        label: "Denoise paths",
        group: "Rays",
        range: Range::Switch,
        set: |settings, value| settings.paths.denoise = value == true,
        get: |settings, _| settings.paths.denoise.into(),
    },
    Control {
        name: "lod",
        label: "Detail mode",
        group: "Detail",
        range: Range::Words(&SWITCHINGS),
        set: |settings, value| {
            settings.overrides.lod =
                Switching::NAMES.iter().find(|known| known.0 == word(value)).map(|known| known.1)
        },
        get: |settings, _| settings.overrides.lod.map(lower).into(),
    },
    Control {
        name: "explain",
        label: "Explain",
        group: "Detail",
        range: Range::Words(&Explanation::NAMES),
        set: |settings, value| settings.explanation = Explanation::named(word(value)),
        get: |settings, _| settings.explanation.map_or("".into(), lower),
    },
];

impl Control {
    pub fn allows(&self, value: &Value) -> bool {
        match self.range {
            // No explanation is a choice too.
            Range::Words(words) => {
                words.iter().any(|word| value == word) || (self.name == "explain" && value == "")
            }
            Range::Switch => value.is_boolean(),
            Range::Stops(stops) => stops.iter().any(|&stop| value.as_f64() == Some(stop)),
        }
    }

    pub fn describe(&self) -> Value {
        let mut description = json!({"name": self.name, "label": self.label, "group": self.group});
        match self.range {
            Range::Words(words) => description["words"] = words.into(),
            Range::Stops(stops) => description["stops"] = stops.into(),
            Range::Switch => {}
        }
        description
    }
}

/// The value of each control in a frame.
pub fn in_effect(settings: &Settings, scene: &Scene) -> Value {
    CONTROLS.iter().map(|control| (control.name, (control.get)(settings, scene))).collect()
}
