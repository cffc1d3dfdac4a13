//! Grids as triangles for rays, with the place on the shape of every vertex.

use std::ops::ControlFlow;

use fearless_simd::Simd;
use glam::{Vec3, Vec3A};
use tomales_accel::{Boxes, Build, Counts, Crossing, Ray, Triangles, Verdict, cross_triangle};
use tomales_geometry::dice::{Grid, Spot};
use tomales_hider::Phase;
use tomales_math::Bounds;

#[derive(Default)]
pub struct Weave {
    /// For each key of the deformation.
    pub positions: Vec<Vec<Vec3>>,
    pub indices: Vec<[u32; 3]>,
    spots: Vec<Spot>,
}

pub struct Sheet {
    weave: Weave,
    structure: Structure,
}

enum Structure {
    Still(Triangles),
    /// Over each triangle's whole path.
    Deforming(Boxes),
}

impl Weave {
    pub fn add(&mut self, grid: &Grid) {
        let first = self.spots.len() as u32;
        self.spots.extend(grid.spots());
        self.positions.resize(grid.positions.len(), Vec::new());
        self.positions.iter_mut().zip(&grid.positions).for_each(|(all, more)| all.extend_from_slice(more));
        for quad in &grid.micropolygons {
            let [a, b, c, d] = quad.map(|vertex| first + u32::from(vertex));
            self.indices.extend([[a, b, c], [a, c, d]].into_iter().take(1 + usize::from(c != d)));
        }
    }

    pub fn build(mut self, build: Build) -> Option<Sheet> {
        self.positions.iter_mut().for_each(Vec::shrink_to_fit);
        self.indices.shrink_to_fit();
        self.spots.shrink_to_fit();
        let structure = match &self.positions[..] {
            [] => return None,
            [positions] => Structure::Still(Triangles::new(positions, &self.indices, build)),
            keys => {
                let path = |triangle: &[u32; 3]| {
                    Bounds::of(keys.iter().flat_map(|key| triangle.map(|vertex| key[vertex as usize])))
                };
                Structure::Deforming(Boxes::new(&self.indices.iter().map(path).collect::<Vec<_>>(), build))
            }
        };
        Some(Sheet { weave: self, structure })
    }
}

impl Sheet {
    pub fn bytes(&self) -> usize {
        let Weave { positions, indices, spots } = &self.weave;
        size_of_val(&indices[..])
            + spots.len() * (size_of::<Spot>() + positions.len() * size_of::<Vec3>())
            + match &self.structure {
                Structure::Still(triangles) => triangles.bytes(),
                Structure::Deforming(boxes) => boxes.bytes(),
            }
    }

    #[inline(always)]
    fn corners(&self, triangle: u32, phase: Phase) -> [Vec3A; 3] {
        let (from, to) = (&self.weave.positions[phase.from], &self.weave.positions[phase.to]);
        self.weave.indices[triangle as usize].map(|vertex| {
            let (from, to) = (Vec3A::from(from[vertex as usize]), Vec3A::from(to[vertex as usize]));
            from + (to - from) * phase.share
        })
    }

    /// The place of a crossing, and `dPdu ^ dPdv` there.
    #[inline]
    pub fn describe(&self, crossing: Crossing, phase: Phase) -> (Spot, Vec3) {
        let [a, b, c] =
            self.weave.indices[crossing.triangle as usize].map(|vertex| self.weave.spots[vertex as usize]);
        let along = |axis: usize| {
            let [a, b, c] = [a, b, c].map(|spot| spot.parameters[axis]);
            (a + (b - a) * f64::from(crossing.u) + (c - a) * f64::from(crossing.v)).clamp(0.0, 1.0)
        };
        let spot = Spot { element: a.element, parameters: [along(0), along(1)] };
        let [a, b, c] = self.corners(crossing.triangle, phase);
        let normal = ((b - a) / (b - a).abs().max_element()).cross((c - a) / (c - a).abs().max_element());
        (spot, normal.into())
    }

    #[inline(always)]
    pub fn intersect<S: Simd>(
        &self,
        simd: S,
        ray: &mut Ray,
        phase: Phase,
        counts: &mut Counts,
        mut judge: impl FnMut(Crossing) -> Verdict,
    ) -> ControlFlow<()> {
        match &self.structure {
            Structure::Still(triangles) => triangles.intersect(simd, ray, counts, judge),
            Structure::Deforming(boxes) => boxes.traverse(simd, ray, counts, |triangle, ray, _| {
                match cross_triangle(ray, self.corners(triangle, phase)) {
                    Some((t, u, v)) => obey(judge(Crossing { triangle, t, u, v }), t, ray),
                    None => ControlFlow::Continue(()),
                }
            }),
        }
    }
}

#[inline(always)]
pub fn obey(verdict: Verdict, t: f32, ray: &mut Ray) -> ControlFlow<()> {
    if !matches!(verdict, Verdict::Ignore) {
        ray.far = t;
    }
    if matches!(verdict, Verdict::Stop) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
