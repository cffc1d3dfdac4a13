//! Shade: gives a grid's points to the shading interpreter, and keeps the colours of its vertices.

use glam::{Vec3, Vec3A};
use tomales_geometry::dice::{Blend, Displace};
use tomales_hider::{Displacer, Frame, Points, Subject, follow_given_normals, is_opaque};
use tomales_scene::Object;
use tomales_shading::{Plane, Tracer, Workspace};
use tomales_trace::{Caster, Launch};

use crate::bust::{Busted, Unshaded};
use crate::split::Tools;

/// The results of shading, for each vertex of a grid.
pub struct Shading {
    pub colors: Vec<[f32; 3]>,
    pub opacities: Opacities,
    /// A list for each float of the extra output variables.
    pub extras: Vec<Vec<f32>>,
}

/// Kept in the least memory that holds them.
pub enum Opacities {
    Opaque,
    Uniform(Vec3),
    Grey(Vec<f32>),
    Colored(Vec<[f32; 3]>),
}

impl Opacities {
    fn new(planes: [Plane; 3], count: usize, blends: &[Blend]) -> Self {
        let is_opaque = planes.iter().all(|plane| match plane {
            Plane::Uniform(opacity) => *opacity >= 1.0,
            Plane::Varying(values) => {
                values[..count].iter().fold(true, |all, &opacity| all & (opacity >= 1.0))
            }
        });
        let equal = |a: &[f32], b: &[f32]| a[..count].iter().zip(b).fold(true, |all, (a, b)| all & (a == b));
        match planes {
            _ if is_opaque => Self::Opaque,
            [Plane::Uniform(red), Plane::Uniform(green), Plane::Uniform(blue)] => {
                Self::Uniform(Vec3::new(red, green, blue))
            }
            [Plane::Varying(red), Plane::Varying(green), Plane::Varying(blue)]
                if equal(red, green) && equal(red, blue) =>
            {
                Self::Grey(at_vertices(planes[0], count, blends))
            }
            _ => Self::Colored(interleave(planes, count, blends)),
        }
    }

    pub fn is_opaque(&self) -> bool {
        matches!(self, Self::Opaque)
    }

    #[inline(always)]
    pub fn at(&self, vertices: [u16; 4]) -> [Vec3A; 4] {
        match self {
            Self::Opaque => [Vec3A::ONE; 4],
            Self::Uniform(opacity) => [(*opacity).into(); 4],
            Self::Grey(values) => {
                let [a, b, c, d] = corners(values, vertices);
                [Vec3A::splat(a), Vec3A::splat(b), Vec3A::splat(c), Vec3A::splat(d)]
            }
            Self::Colored(values) => corners(values, vertices),
        }
    }
}

/// The values at the corners of a micropolygon.
#[inline(always)]
pub fn corners<T: Copy, U: From<T>>(values: &[T], [a, b, c, d]: [u16; 4]) -> [U; 4] {
    let at = |vertex: u16| values[usize::from(vertex)].into();
    [at(a), at(b), at(c), at(d)]
}

/// Whether an object's colours can reach the picture.
pub fn has_color(object: &Object, frame: &Frame) -> bool {
    frame.wants_color && !object.attributes.matte
}

pub fn shade(mut unshaded: Unshaded, grid: &Busted, caster: &Caster, tools: &mut Tools) -> Shading {
    let frame = caster.world.frame;
    let Tools { workspace, dicing, .. } = tools;
    let (subject, count) = (&*grid.subject, unshaded.sites.len());
    let (material, needs) = (&subject.object.material, subject.object.material.needs());
    if !has_color(&subject.object, frame) && is_opaque(&subject.object) {
        return Shading {
            colors: vec![[0.0; 3]; count + unshaded.blends.len()],
            opacities: Opacities::Opaque,
            extras: vec![vec![0.0; count + unshaded.blends.len()]; frame.scene.film.extra_floats],
        };
    }
    bump(&mut unshaded, subject, frame, workspace);
    let Unshaded { mut sites, blends, messages } = unshaded;
    let launch =
        needs.traces.then(|| Launch::from_grid(caster, subject, &sites, &sites.vertices.normal, 0..count));
    follow_given_normals(&mut sites, subject);
    let mut points = Points::new(frame, subject, &sites).of_grid(grid.identity, &grid.positions);
    points.tracer = launch.as_ref().map(|launch| launch as &dyn Tracer);
    let shaded = material.shade(&points, &messages.unwrap_or_default(), workspace);

    let shading = Shading {
        colors: interleave(shaded.color, count, &blends),
        opacities: Opacities::new(shaded.opacity, count, &blends),
        extras: shaded.extras().map(|plane| at_vertices(plane, count, &blends)).collect(),
    };
    dicing.recycle(sites);
    shading
}

/// Runs a displacement shader that moves no point, and so was not needed for dicing.
pub fn bump(unshaded: &mut Unshaded, subject: &Subject, frame: &Frame, workspace: &mut Workspace) {
    let needs = subject.object.material.needs();
    if needs.displaces && !needs.moves_points {
        let mut displacer = Displacer { frame, subject, workspace, messages: None };
        displacer.displace(&subject.dicer, &mut unshaded.sites);
        unshaded.messages = displacer.messages;
    }
}

fn at_vertices(plane: Plane, count: usize, blends: &[Blend]) -> Vec<f32> {
    let mut values = Vec::with_capacity(count + blends.len());
    values.resize(count, 0.0);
    plane.copy_to(&mut values);
    Blend::extend(blends, &mut values);
    values
}

fn interleave(planes: [Plane; 3], count: usize, blends: &[Blend]) -> Vec<[f32; 3]> {
    let mut values = Vec::with_capacity(count + blends.len());
    if let [Plane::Varying(red), Plane::Varying(green), Plane::Varying(blue)] = planes {
        values.extend(red[..count].iter().zip(green).zip(blue).map(|((&r, &g), &b)| [r, g, b]));
    } else {
        values.extend((0..count).map(|point| planes.map(|plane| plane.at(point))));
    }
    extend_colors(blends, &mut values);
    values
}

/// Extends the colours of a grid's shading points to all its vertices.
pub fn extend_colors(blends: &[Blend], colors: &mut Vec<[f32; 3]>) {
    for blend in blends {
        colors.push(blend.of(|point| Vec3::from(colors[point])).into());
    }
}
