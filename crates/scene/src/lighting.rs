//! Which lights shine on which objects under the path hider, and the physical equals of light shaders.
//!
//! A `Light` shines on everything. A light shader shines on the objects for which it is on. Mostly that
//! is all of them, and then it counts among the world's lights. Any other is an object's own light.

use std::collections::{HashMap, HashSet};
use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Mat3, Vec3};
use tomales_shading::Instance;

use crate::physical::{Light, Spot};
use crate::{Content, Object, Shared};

#[derive(Clone, Default)]
pub struct Lighting {
    /// The lights that shine on every object.
    pub everywhere: Vec<Light>,
    /// The light shaders that those stand for.
    common: HashSet<Shared<Instance>>,
    /// The surface shader for [`Light::Shader`]. Only the path hider has one.
    meter: Option<Arc<Instance>>,
    /// Whether objects that no shader lights get a white sky of their own.
    has_spare_sky: bool,
}

impl Lighting {
    /// `lights` are those of the `Light` requests.
    pub(crate) fn without_shaders(lights: Vec<Light>) -> Self {
        Self { everywhere: lights, ..Self::default() }
    }

    /// Adds the light shaders that are on for all `objects`. A procedural counts as one object.
    pub(crate) fn new(lights: Vec<Light>, objects: &[Object], meter: Arc<Instance>) -> Self {
        let lists = light_lists(objects.iter());
        let mut counts: HashMap<*const Instance, usize> = HashMap::new();
        for shader in lists.iter().copied().flatten() {
            *counts.entry(Arc::as_ptr(shader)).or_default() += 1;
        }
        let first = lists.first().copied().unwrap_or_default();
        let common = first
            .iter()
            .filter(|shader| counts[&Arc::as_ptr(shader)] == lists.len() && !has_primitives(shader));
        Self {
            everywhere: lights
                .into_iter()
                .chain(common.clone().map(|shader| equal(shader, &meter)))
                .collect(),
            common: common.cloned().map(Shared).collect(),
            meter: Some(meter),
            has_spare_sky: false,
        }
    }

    /// Gives a white sky to a world that has no light. Procedurals may yet bring some, so where there
    /// are any, the sky is left to each object.
    pub(crate) fn add_sky_if_dark(&mut self, objects: &[Object]) {
        let is_lit =
            |object: &Object| object.attributes.emission.is_some() || !object.material.lights().is_empty();
        if !self.everywhere.is_empty() || objects.iter().any(is_lit) {
            return;
        }
        self.has_spare_sky = objects.iter().any(|object| matches!(object.content, Content::Procedural(_)));
        self.everywhere.extend((!self.has_spare_sky).then(|| ambient(Vec3::ONE)));
    }

    /// What shines on an object with these light shaders, besides what shines everywhere.
    pub fn own_lights(&self, shaders: &[Arc<Instance>]) -> Vec<Light> {
        match &self.meter {
            _ if self.has_spare_sky && shaders.is_empty() => vec![ambient(Vec3::ONE)],
            Some(meter) => shaders
                .iter()
                .filter(|&shader| !self.is_common(shader) && !has_primitives(shader))
                .map(|shader| equal(shader, meter))
                .collect(),
            None => Vec::new(),
        }
    }

    /// Whether one of the world's lights is off among these, which only a procedural can bring about.
    pub fn is_any_off(&self, shaders: &[Arc<Instance>]) -> bool {
        shaders.iter().filter(|shader| self.is_common(shader)).count() < self.common.len()
    }

    fn is_common(&self, shader: &Arc<Instance>) -> bool {
        self.common.contains(&Shared(shader.clone()))
    }
}

/// The lights of each material among some objects.
fn light_lists<'a>(objects: impl Iterator<Item = &'a Object>) -> Vec<&'a [Arc<Instance>]> {
    let (mut seen, mut last) = (HashSet::new(), None);
    let is_new = |object: &&Object| {
        let material = Arc::as_ptr(&object.material);
        last.replace(material) != Some(material) && seen.insert(material)
    };
    objects.filter(is_new).map(|object| object.material.lights()).collect()
}

/// Whether it is an `AreaLightSource` whose primitives emit in its place.
fn has_primitives(shader: &Instance) -> bool {
    shader.casting.emitter.as_ref().is_some_and(|surface| surface.area() > 0.0)
}

/// Whether some such light is off for an object that is no light itself.
pub(crate) fn is_any_area_light_off(objects: &[Object]) -> bool {
    let all = light_lists(objects.iter()).into_iter().flatten().filter(|shader| has_primitives(shader));
    let count = all.map(Arc::as_ptr).collect::<HashSet<_>>().len();
    let lacks_one =
        |list: &[Arc<Instance>]| list.iter().filter(|shader| has_primitives(shader)).count() < count;
    let receivers = objects.iter().filter(|object| object.attributes.emission.is_none());
    count > 0 && light_lists(receivers).into_iter().any(lacks_one)
}

/// `diffuse()` lacks the division by pi, so a shader's `Cl` is irradiance over pi.
fn equal(shader: &Arc<Instance>, meter: &Arc<Instance>) -> Light {
    let color = light_color(shader);
    let place =
        |name, default| shader.triple(name).unwrap_or_else(|| shader.to_camera().transform_point3(default));
    let position = place("from", Vec3::ZERO);
    let axis = (place("to", Vec3::Z) - position).normalize_or(Vec3::Z);
    match shader.shader().standard_name() {
        Some("ambientlight") => ambient(color),
        Some("distantlight" | "shadowdistant") => {
            Light::Distant { direction: axis, irradiance: color * PI, radius: 0.0 }
        }
        Some("pointlight" | "shadowpoint") => Light::Point { position, intensity: color * PI, spot: None },
        Some("spotlight" | "shadowspot") => {
            let cutoff = shader.float("coneangle").unwrap_or(30f32.to_radians());
            let beam = cutoff - shader.float("conedeltaangle").unwrap_or(5f32.to_radians());
            let beam_distribution = Some(shader.float("beamdistribution").unwrap_or(2.0));
            let spot = Some(Spot { axis, angles: [beam, cutoff], beam_distribution });
            Light::Point { position, intensity: color * PI, spot }
        }
        _ => Light::Shader { light: shader.clone(), meter: meter.clone() },
    }
}

pub(crate) fn light_color(shader: &Instance) -> Vec3 {
    (shader.triple("lightcolor").unwrap_or(Vec3::ONE) * shader.float("intensity").unwrap_or(1.0))
        .max(Vec3::ZERO)
}

fn ambient(radiance: Vec3) -> Light {
    Light::Environment { radiance, picture: None, to_camera: Mat3::IDENTITY, visible_to_camera: false }
}
