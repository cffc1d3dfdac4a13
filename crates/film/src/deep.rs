//! A deep shadow display: the surfaces that each pixel's samples cross become one function of depth.
//!
//! The function rises in steps. Crossings so close that the map could not tell them apart sideways share
//! a step at the deepest of them, so a surface never shadows itself and a tilted one takes a single step.

use glam::{Vec3, Vec4};
use tomales_image::{DeepWriter, Error, Step, WritePolicy};
use tomales_math::Rect;

use crate::{Display, FilmSpec};

/// Crossings within this many pixel widths of depth share a step.
const STEP_DEPTH: f32 = 2.0;
/// A rise smaller than this waits for the next step. Three channels then fit in a texel's limit of steps.
const LEAST_RISE: f32 = 1.0 / 64.0;

/// A surface on the way of one sample.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub depth: f32,
    pub opacity: Vec3,
}

/// Given a row of a bucket's sample cells, pushes each column's crossings, nearest first.
pub type ListCrossings<'a> = dyn FnMut(usize, &mut [Vec<Crossing>]) + 'a;

pub struct DeepOutput {
    pub writer: DeepWriter,
    crop: Rect,
    samples: [usize; 2],
    /// The depth of a step, as a linear function of `(0, 0, depth, 1)`.
    step_depth: Vec4,
}

impl DeepOutput {
    pub fn open(display: &Display, spec: &FilmSpec, policy: &WritePolicy) -> Result<Self, Error> {
        let [width, height] = spec.view.pixel_size(spec.resolution);
        Ok(Self {
            writer: DeepWriter::create(&display.name, spec.resolution, spec.crop, spec.view, policy)?,
            crop: spec.crop,
            samples: spec.samples.map(|count| count as usize),
            step_depth: spec.view.camera_to_screen().row(3) * STEP_DEPTH * width.max(height),
        })
    }

    pub fn add(&self, bucket: Rect, list: &mut ListCrossings) -> Result<(), Error> {
        let (pixels, [across, down]) = (bucket.intersection(&self.crop), self.samples);
        let mut lines = vec![vec![Vec::new(); bucket.width() * across]; down];
        let (mut rises, mut texels) = (Vec::new(), Vec::new());
        for row in pixels.rows().map(|y| (y - bucket.top) as usize) {
            for (line, columns) in lines.iter_mut().enumerate() {
                columns.iter_mut().for_each(Vec::clear);
                list(row * down + line, columns);
            }
            for column in pixels.columns().map(|x| (x - bucket.left) as usize) {
                rises.clear();
                let samples = lines.iter().flat_map(|columns| &columns[column * across..][..across]);
                let total = samples.map(|crossings| add_rises(crossings, &mut rises)).sum();
                rises.sort_by(|a, b| a.0.total_cmp(&b.0));
                texels.push(self.steps(&rises, total));
            }
        }
        self.writer.write(pixels, texels)
    }

    /// `rises` are in order of depth. Their `total` is given apart, since it is exact for opaque samples.
    fn steps(&self, rises: &[(f32, Vec3)], total: Vec3) -> Vec<Step> {
        let count = (self.samples[0] * self.samples[1]) as f32;
        let (mut steps, mut sum, mut stored, mut rest) = (Vec::new(), Vec3::ZERO, Vec3::ZERO, rises);
        while let Some(&(first, _)) = rest.first() {
            let reach = first + self.step_depth.dot(Vec4::new(0.0, 0.0, first, 1.0)).abs();
            let (close, further) =
                rest.split_at(1 + rest[1..].iter().take_while(|rise| rise.0 <= reach).count());
            rest = further;
            sum += close.iter().map(|rise| rise.1).sum::<Vec3>();
            let opacity = if rest.is_empty() { total } else { sum.min(total) } / count;
            if rest.is_empty() || (opacity - stored).max_element() >= LEAST_RISE {
                steps.push([close[close.len() - 1].0, opacity.x, opacity.y, opacity.z]);
                stored = opacity;
            }
        }
        steps
    }
}

/// Adds the depths at which one sample's opacity rises, and by how much. Returns its final opacity.
fn add_rises(crossings: &[Crossing], rises: &mut Vec<(f32, Vec3)>) -> Vec3 {
    let mut clear = Vec3::ONE;
    for crossing in crossings {
        let opacity = crossing.opacity.max(Vec3::ZERO).min(Vec3::ONE);
        if clear != Vec3::ZERO {
            rises.push((crossing.depth, clear * opacity));
            clear *= 1.0 - opacity;
        }
    }
    1.0 - clear
}
