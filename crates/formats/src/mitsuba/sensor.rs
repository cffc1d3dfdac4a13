//! The camera, the film, the sampler and the integrator.

use std::rc::Rc;

use glam::{DMat4, DVec3};
use tomales_scene::ri::{Parameters, Request};

use super::Translator;
use super::plugin::Plugin;
use crate::script::{List, Script};
use crate::stream::Fallible;

/// The diagonal of a frame of 35 mm film.
const FILM_DIAGONAL: f32 = 43.266_617;
const MOST_SAMPLES_A_SIDE: u32 = 64;
/// Stands for a path without an end.
const DEEPEST_PATH: i32 = 1024;

impl Translator<'_> {
    pub(super) fn sensor(&mut self, sensor: &Plugin) -> Fallible<Script> {
        let mut script = Script::default();
        let blank = |tag: &str, kind: &str| {
            Rc::new(Plugin {
                tag: tag.into(),
                kind: kind.into(),
                entries: Vec::new(),
                place: sensor.place.clone(),
            })
        };
        let film = self.first_nested(sensor, "film")?.unwrap_or_else(|| blank("film", "hdrfilm"));
        let filter = self.first_nested(&film, "rfilter")?.unwrap_or_else(|| blank("rfilter", "gaussian"));
        let sampler =
            self.first_nested(sensor, "sampler")?.unwrap_or_else(|| blank("sampler", "independent"));
        let aspect = self.within(&film, |_| self::film(&film, &mut script))?;
        match self.within(&filter, |_| self::filter(&filter)) {
            Ok(request) => script.push(request),
            Err(error) => self.log.report(error),
        }
        script.push(Request::Option {
            name: "display".into(),
            parameters: List::default().integer("srgb", 1).done(),
        });
        script.push(samples(self.within(&sampler, |_| sampler.float("sample_count", 4.0))? as u32));

        let mut list = List::default();
        let name = match sensor.kind.as_str() {
            "perspective" | "thinlens" => {
                let (angle, fit) = field_of_view(sensor, aspect)?;
                list.float("fov", angle).floats("float[2] fit", fit);
                "perspective"
            }
            "orthographic" => {
                list.floats("float[2] fit", [1.0, 0.0]);
                "orthographic"
            }
            _ => return Err(sensor.unsupported()),
        };
        script.push(Request::Projection { name: Some(name.into()), parameters: list.done() });
        let far = sensor.float("far_clip", 1e4)?;
        script.push(Request::Clipping { near: sensor.float("near_clip", 0.01)?, far });
        if sensor.kind == "thinlens" {
            script.push(Request::DepthOfField {
                f_stop: Some(1.0),
                focal_length: Some(2.0 * sensor.float("aperture_radius", 0.0)?),
                focal_distance: Some(sensor.float("focus_distance", far)?),
            });
        }
        // Mitsuba's camera has x to the left.
        let to_camera = DMat4::from_scale(DVec3::new(-1.0, 1.0, 1.0)) * sensor.to_world()?.inverse();
        if !to_camera.is_finite() {
            return Err(sensor.place.error("the sensor's `to_world` has no inverse"));
        }
        script.transform(to_camera);
        Ok(script)
    }

    pub(super) fn integrator(&mut self, integrator: Option<Rc<Plugin>>) -> Fallible<Request> {
        let mut list = List::default();
        if let Some(plugin) = integrator {
            self.within(&plugin, |this| {
                // Mitsuba counts a path's segments, which are one more than its scatterings.
                let segments =
                    if plugin.kind == "direct" { 2 } else { plugin.float("max_depth", -1.0)? as i32 };
                list.integer(
                    "maxdepth",
                    if segments < 0 { DEEPEST_PATH } else { (segments - 1).clamp(0, DEEPEST_PATH) },
                );
                if plugin.flag("hide_emitters")? == Some(true) {
                    list.integer("hideemitters", 1);
                }
                if !["path", "direct", "volpath", "volpathmis", "prb", "ptracer"]
                    .contains(&plugin.kind.as_str())
                {
                    let message =
                        format!("the integrator `{}` is not supported, so `path` is used", plugin.kind);
                    this.log.report(plugin.place.warning(message));
                }
                Ok(())
            })?;
        }
        Ok(Request::Integrator { kind: "path".into(), name: "integrator".into(), parameters: list.done() })
    }
}

/// Returns the aspect ratio.
fn film(film: &Plugin, script: &mut Script) -> Fallible<f32> {
    if !matches!(film.kind.as_str(), "hdrfilm" | "ldrfilm") {
        return Err(film.unsupported());
    }
    let [width, height] = [film.float("width", 768.0)?, film.float("height", 576.0)?];
    if width.min(height) < 1.0 {
        return Err(film.place.error("a film needs a width and a height of 1 or more"));
    }
    script.push(Request::Format { width, height, pixel_aspect: Some(1.0) });
    let [left, top] = [film.float("crop_offset_x", 0.0)?, film.float("crop_offset_y", 0.0)?];
    let [right, bottom] = [left + film.float("crop_width", width)?, top + film.float("crop_height", height)?];
    if [left, top, right, bottom] != [0.0, 0.0, width, height] {
        // A window's edges are rounded up to whole pixels.
        let share = |edge: f32, size: f32| ((edge - 0.01) / size).max(0.0);
        let window = [share(left, width), share(right, width), share(top, height), share(bottom, height)];
        script.push(Request::CropWindow { window });
    }
    let mode = film.choice("pixel_format", &[("rgb", "rgb"), ("rgba", "rgba")])?.into();
    script.push(Request::Display {
        name: String::new(),
        driver: "framebuffer".into(),
        mode,
        parameters: Parameters::default(),
    });
    Ok(width / height)
}

fn filter(filter: &Plugin) -> Fallible<Request> {
    let (name, width) = match filter.kind.as_str() {
        "box" => ("box", 1.0),
        "tent" => ("triangle", 2.0 * filter.float("radius", 1.0)?),
        // RenderMan's ends at two standard deviations.
        "gaussian" => ("gaussian", 4.0 * filter.float("stddev", 0.5)?),
        "mitchell" => ("mitchell", 4.0),
        "catmullrom" => ("separable-catmull-rom", 4.0),
        "lanczos" => ("lanczos", 2.0 * filter.float("lobes", 3.0)?),
        _ => return Err(filter.unsupported()),
    };
    Ok(Request::PixelFilter { name: name.into(), width, height: width })
}

/// The squarest pattern with exactly `count` samples, or else with a few more.
fn samples(count: u32) -> Request {
    let count = count.max(1);
    let root = f64::from(count).sqrt().ceil() as u32;
    let across = (root..=MOST_SAMPLES_A_SIDE).find(|&across| count.is_multiple_of(across)).unwrap_or(root);
    Request::PixelSamples { x: across as f32, y: count.div_ceil(across) as f32 }
}

/// An angle, and which sides of the picture it must fit.
fn field_of_view(sensor: &Plugin, aspect: f32) -> Fallible<(f32, [f32; 2])> {
    let diagonal = [aspect / aspect.hypot(1.0), 0.0];
    let Some(angle) = sensor.number("fov")? else {
        let text = sensor.text("focal_length")?.unwrap_or_else(|| "50mm".into());
        let length: f32 = text
            .trim_end_matches("mm")
            .trim()
            .parse()
            .map_err(|_| sensor.place.error(format!("`{text}` is not a focal length, such as `50mm`")))?;
        return Ok((2.0 * (0.5 * FILM_DIAGONAL / length).atan().to_degrees(), diagonal));
    };
    let [x, y] = [[1.0, 0.0], [0.0, 1.0]];
    let larger = if aspect > 1.0 { x } else { y };
    let axes = [("x", x), ("y", y), ("diagonal", diagonal), ("smaller", [1.0; 2]), ("larger", larger)];
    Ok((angle as f32, sensor.choice("fov_axis", &axes)?))
}
