//! Pixels that share a material, as a batch for the shading interpreter, in scene space.

use std::ops::Range;

use glam::Vec3A;
use tomales_math::hash;
use tomales_shading::{Axis, Batch, Filled, Input, stride};

use crate::lens::Lens;
use crate::model::Level;
use crate::record::{Field, Kind};
use crate::samples::{Hit, Samples};
use crate::shade::Shader;
use crate::stage::{Instance, Look, Stage};
use crate::tile::Tile;

/// What a step of one pixel is said to be in `u` or `v`.
const STEP: f32 = 1.0 / 512.0;

pub struct Pixels<'a> {
    stage: &'a Stage,
    lens: &'a Lens,
    look: &'a Look,
    tile: &'a Tile,
    samples: &'a Samples,
}

impl<'a> Pixels<'a> {
    /// `pixels` are places in the tile, with those of a draw together.
    pub fn new(
        &Shader { stage, lens, .. }: &Shader<'a>,
        look: &'a Look,
        tile: &'a Tile,
        pixels: &[u16],
        samples: &'a mut Samples,
    ) -> Self {
        samples.gather(tile, pixels);
        if look.material.needs().shading.differentiates {
            samples.add_neighbours(stage, lens, tile);
        }
        samples.locate(lens, tile);
        let mut normals = std::mem::take(&mut samples.normals);
        normals.resize(samples.positions.len(), 0.0);
        Pixels { stage, lens, look, tile, samples }.interpolate(&look.layout.fields[0], &mut normals);
        normalise(&mut normals);
        samples.normals = normals;
        Self { stage, lens, look, tile, samples }
    }

    fn runs(&self) -> impl Iterator<Item = (&'a Instance, &'a Level, Range<usize>)> {
        self.samples.runs.iter().map(|run| {
            let (instance, level) = run.subject(self.stage, self.tile);
            (instance, level, run.hits.clone())
        })
    }

    fn interpolate(&self, field: &Field, out: &mut [f32]) {
        let (stride, width) = (stride(self.len()), self.look.layout.width);
        for (instance, level, range) in self.runs() {
            let hits = self.samples.hits[range.clone()].iter().zip(range);
            let starts = |hit: &Hit| {
                level.corners[hit.element as usize].map(|record| record as usize * width + field.start)
            };
            if field.kind == Kind::Plain {
                for (hit, point) in hits {
                    let (starts, [u, v]) = (starts(hit), hit.weights);
                    for component in 0..field.width {
                        let [a, b, c] = starts.map(|start| level.records[start + component]);
                        out[component * stride + point] = a + u * (b - a) + v * (c - a);
                    }
                }
                continue;
            }
            let carrier = field.kind.carrier(&(self.lens.stage_to_scene * instance.to_stage));
            for (triple, planes) in out.chunks_exact_mut(3 * stride).enumerate() {
                let (x, planes) = planes.split_at_mut(stride);
                let (y, z) = planes.split_at_mut(stride);
                let (mut element, mut corners) = (None, [Vec3A::ZERO; 3]);
                for (hit, point) in hits.clone() {
                    if element != Some(hit.element) {
                        let value =
                            |start: usize| Vec3A::from_slice(&level.records[start + 3 * triple..][..3]);
                        let [a, b, c] = starts(hit);
                        let [a, b, c] = [value(a), value(b), value(c)];
                        corners = [
                            carrier.transform_point3a(a),
                            carrier.matrix3 * (b - a),
                            carrier.matrix3 * (c - a),
                        ];
                        element = Some(hit.element);
                    }
                    let value = corners[0] + corners[1] * hit.weights[0] + corners[2] * hit.weights[1];
                    (x[point], y[point], z[point]) = (value.x, value.y, value.z);
                }
            }
        }
    }

    /// Writes what all the points of an instance have in common.
    fn spread<const N: usize>(&self, out: &mut [f32], values: impl Fn(&Instance) -> [f32; N]) -> Filled {
        for (instance, _, range) in self.runs() {
            let values = values(instance);
            if range.len() == self.len() {
                return Filled::uniform(&values, out);
            }
            out.chunks_mut(stride(self.len()))
                .zip(values)
                .for_each(|(plane, value)| plane[range.clone()].fill(value));
        }
        Filled::Varying
    }

    fn sight(&self, out: &mut [f32]) {
        let (stride, lens) = (stride(self.len()), self.lens);
        let planes = out.chunks_mut(stride).zip(self.samples.positions.chunks(stride));
        for (axis, (out, positions)) in planes.enumerate() {
            if lens.is_perspective {
                out.iter_mut().zip(positions).for_each(|(out, position)| *out = position - lens.eye[axis]);
            } else {
                out.iter_mut()
                    .zip(&self.samples.hits)
                    .for_each(|(out, hit)| *out = lens.to_scene.z_axis[axis] * hit.depth);
            }
        }
    }
}

fn normalise(planes: &mut [f32]) {
    let (x, planes) = planes.split_at_mut(planes.len() / 3);
    let (y, z) = planes.split_at_mut(x.len());
    for ((x, y), z) in x.iter_mut().zip(y).zip(z) {
        let scale = 1.0 / (*x * *x + *y * *y + *z * *z + 1e-30).sqrt();
        (*x, *y, *z) = (*x * scale, *y * scale, *z * scale);
    }
}

impl Batch for Pixels<'_> {
    fn len(&self) -> usize {
        self.samples.hits.len()
    }

    fn fill(&self, input: Input, out: &mut [f32]) -> Filled {
        let object = |instance: &Instance| &self.stage.scene.objects[instance.object as usize];
        match input {
            Input::P => out.copy_from_slice(&self.samples.positions),
            Input::N | Input::Ng => out.copy_from_slice(&self.samples.normals),
            Input::I => self.sight(out),
            Input::E => return Filled::uniform(&self.lens.eye.to_array(), out),
            Input::Cs => return self.spread(out, |instance| instance.color),
            Input::Os => return Filled::uniform(&[1.0; 3], out),
            Input::Du | Input::Dv => return Filled::uniform(&[STEP], out),
            Input::Orientation => return Filled::uniform(&[1.0], out),
            Input::Time => return Filled::uniform(&self.stage.scene.shutter[..1], out),
            Input::ObjectToCamera => {
                return self
                    .spread(out, |instance| object(instance).placement.to_camera.as_mat4().to_cols_array());
            }
            Input::GridSeed => {
                return self.spread(out, |instance| [f32::from_bits(object(instance).identity)]);
            }
            Input::Seed => {
                let seed = |hit: &Hit| hit.at.map(f32::to_bits).into_iter().fold(hit.element, hash::combine);
                out.iter_mut()
                    .zip(&self.samples.hits)
                    .for_each(|(out, hit)| *out = f32::from_bits(seed(hit)));
            }
            _ => match self.look.layout.field(input) {
                Some(field) => self.interpolate(field, out),
                None => out.fill(0.0),
            },
        }
        Filled::Varying
    }

    /// That of the shape's first face.
    fn string(&self, variable: usize, element: usize, point: usize) -> &str {
        let runs = &self.samples.runs;
        let (instance, _) =
            runs[runs.partition_point(|run| run.hits.end <= point)].subject(self.stage, self.tile);
        let shape = &self.stage.scene.objects[instance.object as usize].content.shapes()[0];
        shape.variables[variable].strings.get(element).map_or("", |text| text)
    }

    fn differentiate(&self, axis: Axis, values: &[f32], out: &mut [f32]) {
        let count = self.len() / 3;
        let neighbours = &values[count * (1 + axis as usize)..][..count];
        for ((out, neighbour), value) in out.iter_mut().zip(neighbours).zip(values) {
            *out = (neighbour - value) / STEP;
        }
        out.copy_within(..count, count);
        out.copy_within(..count, 2 * count);
    }
}
