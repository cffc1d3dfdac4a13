//! Shade: gives a grid's points to the shading interpreter, and keeps the colours of its vertices.

use glam::Vec3;
use tomales_geometry::dice::{Blend, Displace};
use tomales_hider::{Displacer, Frame, Points, Subject, follow_given_normals, is_opaque};
use tomales_shading::{Plane, Tracer, Workspace};
use tomales_trace::{Caster, Launch};

use crate::bust::{Busted, Unshaded};
use crate::split::Tools;

/// The results of shading, for each vertex of a grid.
pub struct Shading {
    pub colors: Vec<[f32; 3]>,
    /// Empty if the whole grid is opaque.
    pub opacities: Vec<Vec3>,
    /// A list for each float of the extra output variables.
    pub extras: Vec<Vec<f32>>,
}

pub fn shade(mut unshaded: Unshaded, grid: &Busted, caster: &Caster, tools: &mut Tools) -> Shading {
    let frame = caster.world.frame;
    let Tools { workspace, dicing, .. } = tools;
    let (subject, count) = (&*grid.subject, unshaded.sites.len());
    let (material, needs) = (&subject.object.material, subject.object.material.needs());
    if !frame.wants_color && is_opaque(&subject.object) {
        return Shading {
            colors: vec![[0.0; 3]; count + unshaded.blends.len()],
            opacities: Vec::new(),
            extras: Vec::new(),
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

    let is_opaque = shaded.opacity.iter().all(|plane| match plane {
        Plane::Uniform(opacity) => *opacity >= 1.0,
        Plane::Varying(opacities) => {
            opacities[..count].iter().fold(true, |all, &opacity| all & (opacity >= 1.0))
        }
    });
    let extra = |plane: Plane| {
        let mut values = vec![0.0; count];
        plane.copy_to(&mut values);
        Blend::extend(&blends, &mut values);
        values
    };
    let shading = Shading {
        colors: interleave(shaded.color, count, &blends).into_iter().map(Vec3::into).collect(),
        opacities: if is_opaque { Vec::new() } else { interleave(shaded.opacity, count, &blends) },
        extras: shaded.extras().map(extra).collect(),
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

fn interleave(planes: [Plane; 3], count: usize, blends: &[Blend]) -> Vec<Vec3> {
    let mut values = Vec::with_capacity(count + blends.len());
    if let [Plane::Varying(red), Plane::Varying(green), Plane::Varying(blue)] = planes {
        values.extend(red[..count].iter().zip(green).zip(blue).map(|((&r, &g), &b)| Vec3::new(r, g, b)));
    } else {
        values.extend((0..count).map(|point| Vec3::from(planes.map(|plane| plane.at(point)))));
    }
    Blend::extend(blends, &mut values);
    values
}
