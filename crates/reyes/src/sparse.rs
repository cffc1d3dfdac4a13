//! Shade point by point: for opaque grids whose shaders cast rays and take no derivatives.
//!
//! A ray costs as much as dozens of points of plain shading, and most points of a grid that shows are
//! never read. So each bucket shades only those that its samples need, and no point twice.

use tomales_geometry::dice::Blend;
use tomales_hider::{Frame, Points, Subject, follow_given_normals, is_opaque};
use tomales_shading::{Axis, Batch, Filled, Input, Tracer, Workspace, stride};
use tomales_trace::{Caster, Launch};

use crate::bust::{Busted, Unshaded};
use crate::shade::{Opacities, Shading, bump, extend_colors, has_color};

pub struct Sparse {
    unshaded: Unshaded,
    /// The geometric normals before they follow the primitive's own.
    fronts: [Vec<f32>; 3],
    /// For each shading point.
    is_shaded: Vec<bool>,
    pub shading: Shading,
}

pub fn suits(subject: &Subject, frame: &Frame) -> bool {
    let (object, needs) = (&subject.object, subject.object.material.needs());
    let is_painted = is_opaque(object) && object.solid.is_none() && !frame.wants_midpoint;
    needs.traces && !needs.shading.differentiates && is_painted && has_color(object, frame)
}

impl Sparse {
    pub fn new(mut unshaded: Unshaded, subject: &Subject, frame: &Frame, workspace: &mut Workspace) -> Self {
        bump(&mut unshaded, subject, frame, workspace);
        let Unshaded { sites, blends, .. } = &mut unshaded;
        let fronts = sites.vertices.normal.clone();
        follow_given_normals(sites, subject);
        let vertices = sites.len() + blends.len();
        let shading = Shading {
            colors: vec![[0.0; 3]; vertices],
            opacities: Opacities::Opaque,
            extras: vec![vec![0.0; vertices]; frame.scene.film.extra_floats],
        };
        Self { is_shaded: vec![false; sites.len()], unshaded, fronts, shading }
    }

    /// Makes `shading` right at the `wanted` vertices, and tells how many points that took.
    pub fn shade(
        &mut self,
        wanted: &mut [bool],
        grid: &Busted,
        caster: &Caster,
        workspace: &mut Workspace,
    ) -> usize {
        let Self { unshaded: Unshaded { sites, blends, messages }, fronts, is_shaded, shading } = self;
        let (wanted, on_borders) = wanted.split_at_mut(sites.len());
        for (blend, _) in blends.iter().zip(&*on_borders).filter(|(_, is_wanted)| **is_wanted) {
            wanted[usize::from(blend.from)] = true;
            wanted[usize::from(blend.to)] |= blend.share != 0.0;
        }
        let is_new = |&point: &usize| wanted[point] && !std::mem::replace(&mut is_shaded[point], true);
        let chosen: Vec<usize> = (0..sites.len()).filter(is_new).collect();
        if chosen.is_empty() {
            return 0;
        }
        let subject = &*grid.subject;
        let launch = Launch::from_grid(caster, subject, sites, fronts, chosen.iter().copied());
        let all = Points::new(caster.world.frame, subject, sites).of_grid(grid.identity, &grid.positions);
        let messages = messages.as_ref().map(|messages| messages.select(sites.len(), &chosen));
        let batch = Chosen { all, chosen: &chosen, launch };
        let shaded = subject.object.material.shade(&batch, &messages.unwrap_or_default(), workspace);
        for (index, &point) in chosen.iter().enumerate() {
            shading.colors[point] = shaded.color.map(|plane| plane.at(index));
        }
        shading.colors.truncate(sites.len());
        extend_colors(blends, &mut shading.colors);
        for (values, plane) in shading.extras.iter_mut().zip(shaded.extras()) {
            chosen.iter().enumerate().for_each(|(index, &point)| values[point] = plane.at(index));
            values.truncate(sites.len());
            Blend::extend(blends, values);
        }
        chosen.len()
    }
}

/// Some points of a grid.
struct Chosen<'a, 'w> {
    all: Points<'a>,
    chosen: &'a [usize],
    launch: Launch<'a, 'w>,
}

impl Batch for Chosen<'_, '_> {
    fn len(&self) -> usize {
        self.chosen.len()
    }

    fn fill(&self, input: Input, out: &mut [f32]) -> Filled {
        let (own, whole) = (stride(self.len()), stride(self.all.len()));
        let planes = out.len() / own;
        let mut values = vec![0.0; planes * whole];
        let filled = self.all.fill(input, &mut values);
        if filled == Filled::Uniform {
            out[..planes].copy_from_slice(&values[..planes]);
        } else {
            for (out, values) in out.chunks_mut(own).zip(values.chunks(whole)) {
                out.iter_mut().zip(self.chosen).for_each(|(out, &point)| *out = values[point]);
            }
        }
        filled
    }

    fn string(&self, variable: usize, element: usize, point: usize) -> &str {
        self.all.string(variable, element, self.chosen[point])
    }

    fn differentiate(&self, _: Axis, _: &[f32], _: &mut [f32]) {
        unreachable!("shaders that take derivatives are run on whole grids")
    }

    fn tracer(&self) -> Option<&dyn Tracer> {
        Some(&self.launch)
    }
}
