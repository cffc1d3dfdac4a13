//! Where the pixels of one batch meet their triangles, in scene space.
//!
//! Where a shader needs derivatives, each pixel brings two more points: those of its own triangle's
//! plane that the next pixels to the right and below would see.

use std::ops::Range;

use glam::{Affine3A, Vec3A};
use tomales_shading::stride;

use crate::lens::Lens;
use crate::model::{Elements, Level, PACK};
use crate::stage::{Instance, Stage};
use crate::tile::{Tile, WIDTH};

/// Buffers that one thread reuses.
#[derive(Default)]
pub struct Samples {
    pub hits: Vec<Hit>,
    pub runs: Vec<Run>,
    /// Three planes each.
    pub positions: Vec<f32>,
    pub normals: Vec<f32>,
}

#[derive(Clone, Copy)]
pub struct Hit {
    /// In the tile.
    pub at: [f32; 2],
    pub depth: f32,
    pub element: u32,
    pub weights: [f32; 2],
}

/// Consecutive hits of one draw.
#[derive(Clone)]
pub struct Run {
    pub draw: u32,
    pub hits: Range<usize>,
}

impl Run {
    #[inline]
    pub fn subject<'a>(&self, stage: &'a Stage, tile: &Tile) -> (&'a Instance, &'a Level) {
        let draw = &tile.draws[self.draw as usize];
        let instance = &stage.instances[draw.instance as usize];
        (instance, &stage.models[instance.model as usize].levels[draw.level as usize])
    }
}

impl Samples {
    pub fn gather(&mut self, tile: &Tile, pixels: &[u16]) {
        self.hits.clear();
        self.runs.clear();
        self.hits.extend(pixels.iter().map(|&pixel| {
            let (strip, at) = (&tile.strips[usize::from(pixel) / PACK], usize::from(pixel) % PACK);
            Hit {
                at: [f32::from(pixel % WIDTH as u16), f32::from(pixel / WIDTH as u16)],
                depth: strip.depth[at],
                element: strip.element[at],
                weights: [strip.weights[0][at], strip.weights[1][at]],
            }
        }));
        let draw_of = |&pixel: &u16| tile.strips[usize::from(pixel) / PACK].draw[usize::from(pixel) % PACK];
        let mut start = 0;
        while let Some(draw) = pixels.get(start).map(draw_of) {
            // Only the first run can be the rest of a draw, and only the last its beginning.
            let most = pixels.len().min(start + tile.coverage[draw as usize] as usize);
            let end =
                if start > 0 { most } else { pixels[..most].partition_point(|pixel| draw_of(pixel) == draw) };
            self.runs.push(Run { draw, hits: start..end });
            start = end;
        }
    }

    pub fn add_neighbours(&mut self, stage: &Stage, lens: &Lens, tile: &Tile) {
        let (count, runs) = (self.hits.len(), self.runs.len());
        let stage_to_clip = lens.within(&tile.pixels, &lens.to_clip);
        for axis in 0..2 {
            self.hits.extend_from_within(..count);
            self.hits[(axis + 1) * count..].iter_mut().for_each(|hit| hit.at[axis] += 1.0);
            self.runs.extend_from_within(..runs);
            for run in &mut self.runs[(axis + 1) * runs..] {
                run.hits = run.hits.start + (axis + 1) * count..run.hits.end + (axis + 1) * count;
            }
        }
        for run in &self.runs[..runs] {
            let (instance, level) = run.subject(stage, tile);
            let Elements::Triangles(packs) = &level.elements else { continue };
            let (to_clip, mut known) = (stage_to_clip * instance.to_stage, None);
            for point in run.hits.clone() {
                let element = self.hits[point].element as usize;
                let plane = known.filter(|&(known, _)| known == element).map_or_else(
                    || TrianglePlane::new(&packs[element / PACK], element % PACK, &to_clip, lens),
                    |(_, plane)| plane,
                );
                known = Some((element, plane));
                (0..3).for_each(|copy| plane.meet(&mut self.hits[copy * count + point]));
            }
        }
    }

    pub fn locate(&mut self, lens: &Lens, tile: &Tile) {
        let stride = stride(self.hits.len());
        self.positions.resize(3 * stride, 0.0);
        let (x, planes) = self.positions.split_at_mut(stride);
        let (y, z) = planes.split_at_mut(stride);
        let corner = [tile.pixels.left as f32, tile.pixels.top as f32];
        for (((hit, x), y), z) in self.hits.iter().zip(x).zip(y).zip(z) {
            let w = lens.w(hit.depth);
            let clip = Vec3A::new((hit.at[0] + corner[0]) * w, (hit.at[1] + corner[1]) * w, hit.depth);
            let position = lens.to_scene.transform_point3a(clip);
            (*x, *y, *z) = (position.x, position.y, position.z);
        }
    }
}

/// A triangle's edge functions, as the rasteriser has them, without its bounds.
#[derive(Clone, Copy)]
struct TrianglePlane {
    edges: glam::Mat3A,
    depths: Vec3A,
}

impl TrianglePlane {
    fn new(pack: &[[f32; PACK]; 9], lane: usize, to_clip: &Affine3A, lens: &Lens) -> Self {
        let corner = |at: usize| {
            to_clip.transform_point3a(Vec3A::new(pack[at][lane], pack[at + 1][lane], pack[at + 2][lane]))
        };
        let corners = [corner(0), corner(3), corner(6)];
        let [a, b, c] = corners.map(|corner| corner.with_z(lens.w(corner.z)));
        let edges = glam::Mat3A::from_cols(b.cross(c), c.cross(a), a.cross(b)).transpose();
        Self { edges, depths: corners.map(|corner| corner.z).into() }
    }

    #[inline]
    fn meet(&self, hit: &mut Hit) {
        let values = self.edges * Vec3A::new(hit.at[0], hit.at[1], 1.0);
        let weights = values / values.element_sum();
        if weights.is_finite() {
            (hit.weights, hit.depth) = ([weights.y, weights.z], weights.dot(self.depths));
        }
    }
}
