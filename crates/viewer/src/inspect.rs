//! Scenes and objects, described for the page.

use glam::{DMat4, DVec3};
use serde_json::{Value, json};
use tomales_film::{Display, Driver};
use tomales_scene::{Object, Projection, Scene, Viewpoint};
use tomales_shading::{Instance, Parameter, Type};

pub fn describe_scene(scene: &Scene) -> Value {
    let display = |(index, display): (usize, &Display)| {
        let channels: Vec<&str> = display.channels.iter().map(|channel| channel.name.as_str()).collect();
        let name = display.name.file_name().unwrap_or_default().to_string_lossy();
        json!({"index": index, "name": name, "channels": channels})
    };
    let displays =
        scene.film.displays.iter().enumerate().filter(|(_, display)| display.driver != Driver::Deep);
    json!({"size": scene.film.resolution, "frame": scene.frame, "displays": displays.map(display).collect::<Value>()})
}

/// The scene's own camera, given a scene that was read with `viewpoint`.
pub fn describe_camera(scene: &Scene, viewpoint: &Viewpoint) -> Value {
    let (camera, [width, height]) = (&scene.camera, scene.film.resolution.map(f64::from));
    let from_world = viewpoint.movement.inverse() * scene.film.view.world_to_camera.as_dmat4();
    let scale = camera.scale / viewpoint.zoom;
    // Left, right, bottom and top, as slopes.
    let edge = |raster: f64, axis: usize| (raster - camera.offset[axis]) / scale[axis];
    json!({
        "perspective": camera.projection == Projection::Perspective,
        "window": [edge(0.0, 0), edge(width, 0), edge(height, 1), edge(0.0, 1)],
        "fromWorld": from_world.to_cols_array(),
        "up": upward(&from_world).to_array(),
    })
}

/// The axis of the world that a camera is held level to, in its own space. Scenes do not say.
fn upward(from_world: &DMat4) -> DVec3 {
    // Most worlds have y up.
    let axes = [(from_world.x_axis, 1.0), (from_world.y_axis, 2.0), (from_world.z_axis, 1.0)];
    let axes = axes.map(|(axis, favour)| (axis.truncate().normalize_or_zero(), favour));
    let merit = |&(axis, favour): &(DVec3, f64)| favour * axis.y.abs() / (0.02 + axis.x.abs());
    let best = axes
        .iter()
        .filter(|(axis, _)| axis.x.abs() < 0.3 && axis.y != 0.0)
        .max_by(|a, b| merit(a).total_cmp(&merit(b)));
    best.map_or(DVec3::Y, |(axis, _)| axis * axis.y.signum())
}

pub fn describe_object(object: &Object, scene: &Scene) -> Value {
    let shader = |instance: &std::sync::Arc<Instance>| {
        let shares = |other: &&Object| other.material.instances().any(|other| other.label == instance.label);
        let parameters = instance.shader().parameters().iter().filter(|parameter| !parameter.output);
        json!({
            "kind": instance.shader().kind().name(),
            "name": instance.shader().name(),
            "label": instance.label,
            "objects": scene.objects.iter().filter(shares).count(),
            "parameters": parameters.map(|parameter| describe_parameter(parameter, instance)).collect::<Value>(),
        })
    };
    json!({"name": object.attributes.name.as_deref(), "shaders": object.material.instances().map(shader).collect::<Value>()})
}

/// Floats and colours have `numbers`, which the page may change.
fn describe_parameter(parameter: &Parameter, instance: &Instance) -> Value {
    let is_plain = matches!(parameter.element, Type::Float | Type::Color) && parameter.array_length.is_none();
    let (numbers, text) = match instance.get(&parameter.name) {
        Some(tomales_shading::Value::Numbers(numbers)) => {
            (Some(numbers.clone()), parameter.element.to_string())
        }
        Some(tomales_shading::Value::Strings(texts)) => (None, format!("\"{}\"", texts.join("\" \""))),
        None => (literal(&parameter.default, parameter.element.components()), parameter.default.clone()),
    };
    json!({"name": *parameter.name, "numbers": numbers.filter(|_| is_plain && !parameter.resizable), "text": text})
}

/// The numbers of a default such as `.5` or `color "rgb" (1, 0.5, 0)`. `None` for any other expression.
fn literal(text: &str, count: usize) -> Option<Vec<f32>> {
    let text = text.trim_start_matches("color").trim_start().trim_start_matches("\"rgb\"").trim();
    let list = text.strip_prefix('(').and_then(|list| list.strip_suffix(')')).unwrap_or(text);
    let numbers: Vec<f32> =
        list.split(',').map(|number| number.trim().parse().ok()).collect::<Option<_>>()?;
    (numbers.len() == 1 || numbers.len() == count).then(|| numbers.into_iter().cycle().take(count).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_defaults_become_numbers() {
        assert_eq!(literal(".5", 1), Some(vec![0.5]));
        assert_eq!(literal("1", 3), Some(vec![1.0; 3]));
        assert_eq!(literal("color \"rgb\" (1, -2, 3)", 3), Some(vec![1.0, -2.0, 3.0]));
        assert_eq!([literal("color \"hsv\" (1, 1, 1)", 3), literal("PI / 2", 1)], [None, None]);
    }

    #[test]
    fn up_is_the_axis_that_the_camera_is_level_to() {
        let [pitch, yaw] = [DMat4::from_rotation_x(-1.0), DMat4::from_rotation_y(0.6)];
        let z_up = DMat4::from_rotation_x(-std::f64::consts::FRAC_PI_2);
        for from_world in [pitch, pitch * yaw, pitch * yaw * z_up] {
            assert!(upward(&from_world).abs_diff_eq(pitch.y_axis.truncate(), 1e-9));
        }
    }
}
