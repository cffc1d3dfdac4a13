//! What the page asks for: a camera, settings, and values for shaders' parameters.

use glam::{DMat3, DMat4};
use serde_json::{Map, Value, json};
use tomales_render::Settings;
use tomales_scene::{Tweaks, Viewpoint};

use crate::controls::CONTROLS;

#[derive(Clone, Default)]
pub struct Order {
    pub viewpoint: Viewpoint,
    /// By the name of a control. The others are as the scene or the command line has them.
    pub choices: Map<String, Value>,
    pub tweaks: Tweaks,
    /// Whether saved files are ignored.
    pub is_paused: bool,
    /// Whether to render although there are new errors.
    pub is_forced: bool,
}

fn numbers(list: &Value) -> Option<Vec<f64>> {
    list.as_array()?.iter().map(|number| number.as_f64().filter(|number| number.abs() < 1e30)).collect()
}

/// Reads `{"camera": {"movement": [16 numbers, by column], "zoom": number}}`. Without that, the scene's own.
pub fn viewpoint(body: &Value) -> Result<Viewpoint, String> {
    let Some(camera) = body.get("camera") else { return Ok(Viewpoint::default()) };
    let is_rigid = |matrix: &DMat4| {
        let turn = DMat3::from_mat4(*matrix);
        matrix.row(3) == glam::DVec4::W && (turn.transpose() * turn).abs_diff_eq(DMat3::IDENTITY, 1e-4)
    };
    let columns = numbers(&camera["movement"]).and_then(|numbers| <[f64; 16]>::try_from(numbers).ok());
    let movement = columns.map(|columns| DMat4::from_cols_array(&columns)).filter(is_rigid);
    Ok(Viewpoint {
        movement: movement.ok_or("the camera's movement must be a rotation and a translation")?,
        zoom: camera["zoom"]
            .as_f64()
            .filter(|zoom| (1e-6..=1e6).contains(zoom))
            .ok_or("the zoom is out of range")?,
    })
}

fn tweaks(given: &Map<String, Value>) -> Option<Tweaks> {
    let parameter = |(name, values): (&String, &Value)| {
        Some((name.clone(), numbers(values)?.into_iter().map(|number| number as f32).collect()))
    };
    let request = |(label, parameters): (&String, &Value)| {
        Some((label.parse().ok()?, parameters.as_object()?.iter().map(parameter).collect::<Option<_>>()?))
    };
    given.iter().map(request).collect::<Option<_>>().map(Tweaks)
}

impl Order {
    pub fn parse(body: &Value) -> Result<Self, String> {
        let table = |name: &str| body[name].as_object().cloned().unwrap_or_default();
        let choices = table("choices");
        for (name, value) in &choices {
            if !CONTROLS.iter().any(|control| control.name == name && control.allows(value)) {
                return Err(format!("`{name}` cannot be {value}"));
            }
        }
        Ok(Self {
            viewpoint: viewpoint(body)?,
            choices,
            tweaks: tweaks(&table("tweaks")).ok_or("a parameter's value must be a list of numbers")?,
            is_paused: body["paused"] == true,
            is_forced: body["forced"] == true,
        })
    }

    /// In the form that [`Self::parse`] reads.
    pub fn describe(&self) -> Value {
        json!({
            "camera": {"movement": self.viewpoint.movement.to_cols_array(), "zoom": self.viewpoint.zoom},
            "choices": self.choices,
            "tweaks": self.tweaks.0,
            "paused": self.is_paused,
        })
    }

    pub fn apply(&self, settings: &mut Settings) {
        settings.overrides.viewpoint = Some(self.viewpoint).filter(|moved| *moved != Viewpoint::default());
        settings.overrides.tweaks = Some(self.tweaks.clone());
        for control in &CONTROLS {
            self.choices.get(control.name).into_iter().for_each(|value| (control.set)(settings, value));
        }
    }

    /// The command that renders with these settings, given the `words` of the one that renders without them.
    pub fn command(&self, words: &[String]) -> String {
        let mut kept: Vec<String> = Vec::new();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let option = word.strip_prefix("--").and_then(|option| option.split('=').next());
            match option.and_then(|option| self.choices.get(option)) {
                Some(value) if !value.is_boolean() && !word.contains('=') => drop(words.next()),
                Some(_) => {}
                None => kept.push(word.clone()),
            }
        }
        for (name, value) in &self.choices {
            match value {
                Value::Bool(is_on) => kept.extend(is_on.then(|| format!("--{name}"))),
                Value::String(word) if word.is_empty() => {}
                Value::String(word) => kept.extend([format!("--{name}"), word.clone()]),
                number => kept.extend([format!("--{name}"), number.to_string()]),
            }
        }
        shlex::try_join(kept.iter().map(String::as_str)).unwrap_or_default()
    }
}
