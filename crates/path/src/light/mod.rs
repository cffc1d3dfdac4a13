//! All the lights of a scene, and how sixteen points each sample one of them.

mod area;
mod emitter;
mod point;
mod rig;
mod sky;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::HashMap;
use std::f32::consts::PI;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3};
use rayon::prelude::*;
use tomales_hider::Frame;
use tomales_math::Bounds;
use tomales_scene::Object;
use tomales_scene::physical::{Light, Spot};
use tomales_shading::{Look, Material, Workspace};

use self::area::{Aim, SeenSpheres, SeenTriangles, Sphere, Triangle};
pub use self::emitter::Emitter;
use self::point::Beam;
pub use self::rig::{Rig, Rigs};
use self::sky::{Panorama, Sky};
use self::tree::{Outline, Tree};
use crate::lanes::{Floats, LANES, Mask, NEARLY_ONE, Triples, each, splat};
use crate::paint::Pictures;

/// After a choice that was less likely than this, too few random bits are left.
const RARE: f32 = 1.0 / 1024.0;

enum Source {
    /// Without a radiance, it only suggests directions.
    Triangle(Triangle, Option<Vec3>),
    Sphere(Sphere, Vec3),
    Point {
        position: Vec3,
        intensity: Vec3,
        spot: Option<Spot>,
    },
    Parallel(Beam),
    Sky {
        sky: Sky,
        visible_to_camera: bool,
    },
    Shader(Material),
}

pub struct Lights {
    /// Those in the tree come first.
    sources: Vec<Source>,
    in_tree: usize,
    places: usize,
    tree: Tree,
    /// By the address of the object.
    emitters: HashMap<usize, Emitter>,
}

pub struct Receivers<S: Simd> {
    pub position: Triples<S>,
    /// Zero where light from below counts too.
    pub normal: Triples<S>,
}

pub struct Samples<S: Simd> {
    pub sources: [u32; LANES],
    pub aim: Aim<S>,
    pub radiance: Triples<S>,
    /// Where the light comes from one direction alone. There `radiance` is irradiance, and the density a chance.
    pub is_beam: Mask<S>,
    /// Where `radiance` is 1, and a ray must find the true one.
    pub is_suggestion: Mask<S>,
}

fn source_of(light: &Light, frame: &Frame, pictures: &Pictures) -> Option<(Source, Option<Outline>)> {
    let even = |axis, drop, radiance| Sky::Even { axis, drop, radiance };
    let source = match light {
        &Light::Point { position, intensity, spot } => {
            let (axis, spread) = spot.map_or((Vec3::Z, PI), |spot| (spot.axis, spot.angles[1].max(0.0)));
            let outline = Outline {
                bounds: Bounds::of([position]),
                intensity: intensity.element_sum() / 3.0,
                axis,
                spread,
            };
            return (outline.intensity > 0.0)
                .then_some((Source::Point { position, intensity, spot }, Some(outline)));
        }
        Light::Distant { irradiance: Vec3::ZERO, .. } | Light::Environment { radiance: Vec3::ZERO, .. } => {
            return None;
        }
        &Light::Distant { direction, irradiance, radius: ..1e-3 } => {
            Source::Parallel(Beam { direction: -direction, distance: f32::INFINITY, irradiance })
        }
        &Light::Distant { direction, irradiance, radius } => {
            let sky = even(
                -direction,
                2.0 * (0.5 * radius).sin().powi(2),
                irradiance / (PI * radius.sin().powi(2)),
            );
            Source::Sky { sky, visible_to_camera: true }
        }
        &Light::Environment { radiance, ref picture, to_camera, visible_to_camera } => {
            let sky = match picture {
                Some(bitmap) => Sky::Picture(Panorama::new(pictures.open(bitmap)?, radiance, to_camera)),
                None => even(Vec3::Z, 2.0, radiance),
            };
            Source::Sky { sky, visible_to_camera }
        }
        Light::Shader { light, meter } => {
            let look = Look { lights: vec![light.clone()], ..Look::new(meter.clone()) };
            Source::Shader(Material::new(&frame.scene.linker, look))
        }
    };
    Some((source, None))
}

impl Lights {
    /// Those of `objects` that emit, and `lights`.
    pub fn new(objects: &[Object], lights: &[Light], frame: &Frame, pictures: &Pictures) -> Self {
        let emitter = |object: &Object| {
            let emission = &object.attributes.emission.as_ref()?.0;
            Some((std::ptr::from_ref(object).addr(), Emitter::new(object, emission, frame)))
        };
        let (mut near, mut far, mut emitters) = (Vec::new(), Vec::new(), HashMap::new());
        for (address, (mut emitter, sources)) in objects.par_iter().filter_map(emitter).collect::<Vec<_>>() {
            emitter.first = near.len() as u32;
            near.extend(sources);
            emitters.insert(address, emitter);
        }
        for (source, outline) in lights.iter().filter_map(|light| source_of(light, frame, pictures)) {
            match outline {
                Some(outline) => near.push((source, outline)),
                None => far.push(source),
            }
        }
        Self { places: emitters.len() + lights.len(), emitters, ..Self::of(near, far) }
    }

    fn of(near: Vec<(Source, Outline)>, far: Vec<Source>) -> Self {
        let (in_tree, tree) = (near.len(), Tree::new(near.iter().map(|source| source.1)));
        let sources = near.into_iter().map(|source| source.0).chain(far).collect();
        Self { sources, in_tree, places: 0, tree, emitters: HashMap::new() }
    }

    pub fn len(&self) -> usize {
        self.sources.len()
    }

    /// How many emitting objects and other lights there are.
    pub fn places(&self) -> usize {
        self.places
    }

    pub fn has_any_outside_tree(&self) -> bool {
        self.in_tree < self.sources.len()
    }

    pub fn has_sky(&self) -> bool {
        self.sources[self.in_tree..].iter().any(|source| matches!(source, Source::Sky { .. }))
    }

    pub fn emitter(&self, object: &Object) -> Option<&Emitter> {
        self.emitters.get(&std::ptr::from_ref(object).addr())
    }

    /// Each light outside the tree is as likely as the whole tree.
    fn choices(&self) -> f32 {
        (self.sources.len() - self.in_tree.saturating_sub(1)) as f32
    }

    /// For each light at infinity that a ray sees, its radiance and the density of sampling it that way.
    pub fn skies(&self, direction: Vec3, normal: Vec3, by_camera: bool) -> impl Iterator<Item = (Vec3, f32)> {
        self.sources[self.in_tree..].iter().filter_map(move |source| match source {
            Source::Sky { sky, visible_to_camera } if *visible_to_camera || !by_camera => {
                let ray = sky.seen(direction, normal);
                (ray.direction != Vec3::ZERO).then(|| (ray.radiance, ray.density / self.choices()))
            }
            _ => None,
        })
    }

    /// The triangles and the spheres among some sources, and the lanes that have each.
    #[inline(always)]
    fn shapes(&self, sources: &[u32; LANES]) -> ([&Triangle; LANES], [&Sphere; LANES], [u64; 2]) {
        const NO_TRIANGLE: Triangle = Triangle { corners: Vec3::AXES, two_sided: false };
        const NO_SPHERE: Sphere = Sphere { centre: Vec3::ZERO, radius: 1.0 };
        let (mut triangles, mut spheres, mut lanes) = ([&NO_TRIANGLE; LANES], [&NO_SPHERE; LANES], [0; 2]);
        for (lane, &source) in sources.iter().enumerate() {
            match &self.sources[source as usize] {
                Source::Triangle(triangle, _) => {
                    (triangles[lane], lanes[0]) = (triangle, lanes[0] | 1 << lane)
                }
                Source::Sphere(sphere, _) => (spheres[lane], lanes[1]) = (sphere, lanes[1] | 1 << lane),
                _ => {}
            }
        }
        (triangles, spheres, lanes)
    }

    /// The density with which [`Self::sample`] gives directions that meet these triangles or spheres.
    #[simd]
    pub fn density<S: Simd>(
        &self,
        simd: S,
        receivers: &Receivers<S>,
        sources: [u32; LANES],
        direction: Triples<S>,
    ) -> Floats<S> {
        let (triangles, spheres, [on_triangles, _]) = self.shapes(&sources);
        let density = Mask::from_bitmask(simd, on_triangles).select(
            SeenTriangles::new(simd, &triangles, receivers.position).aim(direction).density,
            SeenSpheres::new(simd, &spheres, receivers.position).density(),
        );
        density * self.tree.chance(simd, receivers, sources) / self.choices()
    }

    /// A source for each point, and its chance.
    #[inline(always)]
    fn choose<S: Simd>(
        &self,
        simd: S,
        receivers: &Receivers<S>,
        random: &mut Floats<S>,
    ) -> ([u32; LANES], Floats<S>) {
        let scaled = *random * self.choices();
        let choice = scaled.floor().min(self.choices() - 1.0);
        *random = (scaled - choice).min(NEARLY_ONE);
        let takes_tree = choice.simd_lt(self.in_tree.min(1) as f32);
        let (mut sources, mut chance) = ([0; LANES], splat(simd, 1.0));
        if takes_tree.any_true() {
            let mut rest = *random;
            (sources, chance) = self.tree.choose(simd, receivers, &mut rest);
            (*random, chance) =
                (takes_tree.select(rest, *random), takes_tree.select(chance, splat(simd, 1.0)));
        }
        for lane in each(!takes_tree) {
            sources[lane] = choice[lane] as u32 + self.in_tree.saturating_sub(1) as u32;
        }
        (sources, chance / self.choices())
    }

    /// There must be a light. `spare` is a third random number.
    #[simd]
    pub fn sample<S: Simd>(
        &self,
        simd: S,
        receivers: &Receivers<S>,
        mut random: [Floats<S>; 2],
        spare: Floats<S>,
        workspace: &mut Workspace,
    ) -> Samples<S> {
        let (sources, chance) = self.choose(simd, receivers, &mut random[0]);
        random[0] = chance.simd_lt(RARE).select(spare, random[0]);
        let (zero, white, none) =
            (splat(simd, 0.0), Triples::splat(simd, Vec3::ONE), Mask::splat(simd, false));
        let mut aim = Aim { direction: white, distance: zero, density: zero };
        let (triangles, spheres, [on_triangles, on_spheres]) = self.shapes(&sources);
        if on_triangles != 0 {
            aim = SeenTriangles::new(simd, &triangles, receivers.position).sample(simd, random);
        }
        if on_spheres != 0 {
            let (other, mask) = (
                SeenSpheres::new(simd, &spheres, receivers.position).sample(simd, random),
                Mask::from_bitmask(simd, on_spheres),
            );
            aim = Aim {
                direction: Triples::select(mask, other.direction, aim.direction),
                distance: mask.select(other.distance, aim.distance),
                density: mask.select(other.density, aim.density),
            };
        }
        let mut samples = Samples { sources, aim, radiance: white, is_beam: none, is_suggestion: none };
        let (mut beams, mut suggestions) = (0, 0);
        for (lane, &source) in sources.iter().enumerate() {
            let position = receivers.position.lane(lane);
            let mut set = |lane: usize, beam: Beam| {
                samples.set(lane, beam, 1.0);
                beams |= 1 << lane;
            };
            match &self.sources[source as usize] {
                &Source::Triangle(_, Some(radiance)) | &Source::Sphere(_, radiance) => {
                    samples.radiance.set(lane, radiance)
                }
                Source::Triangle(_, None) => suggestions |= 1 << lane,
                Source::Point { position: place, intensity, spot } => {
                    set(lane, point::from_point(position, *place, *intensity, spot.as_ref()))
                }
                &Source::Parallel(beam) => set(lane, beam),
                Source::Sky { sky, .. } => {
                    let ray =
                        sky.sample(Vec2::new(random[0][lane], random[1][lane]), receivers.normal.lane(lane));
                    samples.set(
                        lane,
                        Beam { direction: ray.direction, distance: f32::INFINITY, irradiance: ray.radiance },
                        ray.density,
                    );
                }
                Source::Shader(_) if sources[..lane].contains(&source) => {}
                Source::Shader(meter) => {
                    let lanes = (lane..LANES).filter(|&other| sources[other] == source);
                    let points: Vec<_> = lanes.clone().map(|lane| receivers.position.lane(lane)).collect();
                    lanes
                        .zip(point::from_shader(&points, meter, workspace))
                        .for_each(|(lane, beam)| set(lane, beam));
                }
            }
        }
        samples.aim.density *= chance;
        Samples {
            is_beam: Mask::from_bitmask(simd, beams),
            is_suggestion: Mask::from_bitmask(simd, suggestions),
            ..samples
        }
    }
}

impl<S: Simd> Samples<S> {
    #[inline(always)]
    fn set(&mut self, lane: usize, beam: Beam, density: f32) {
        self.aim.direction.set(lane, beam.direction);
        self.radiance.set(lane, beam.irradiance);
        (self.aim.distance[lane], self.aim.density[lane]) = (beam.distance, density);
    }
}
