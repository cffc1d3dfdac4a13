//! Dices an object evenly, whatever the camera, into triangles and discs in the space of its model.

use std::sync::Arc;

use glam::{Affine3A, Vec3A};
use tomales_geometry::dice::{Blend, Displacement, Grid, Refined, Ruler, Scratch};
use tomales_geometry::{Form, Shape};
use tomales_hider::{Displacer, Frame, Points, Subject, follow_given_normals};
use tomales_math::planes::vectors;
use tomales_scene::{Content, Object};
use tomales_shading::{Batch, Filled, Workspace, stride};

use crate::record::{Kind, Layout};

/// Elements in no particular relation, though neighbours in the list are mostly neighbours in space.
#[derive(Default)]
pub struct Soup {
    /// Anticlockwise about the outward normal.
    pub triangles: Vec<[[f32; 3]; 3]>,
    /// Centres and radii. A soup has these or triangles, never both.
    pub discs: Vec<[f32; 4]>,
    /// For each element, the records of its corners.
    pub corners: Vec<[u32; 3]>,
    pub records: Vec<f32>,
    /// The most that an edge cuts across the curved surface.
    pub sag: f32,
}

#[derive(Default)]
pub struct Tools {
    workspace: Workspace,
    dicing: Scratch,
    planes: Vec<f32>,
}

pub struct Tessellator<'a> {
    frame: &'a Frame<'a>,
    object: &'a Object,
    layout: &'a Layout,
    /// From scene space.
    to_model: Affine3A,
    displacement: Option<Displacement>,
    tools: &'a mut Tools,
}

impl<'a> Tessellator<'a> {
    pub fn new(
        frame: &'a Frame<'a>,
        object: &'a Object,
        layout: &'a Layout,
        to_model: Affine3A,
        tools: &'a mut Tools,
    ) -> Self {
        let probed = frame.displacements.probe(frame, &Subject::new(object, frame), &mut tools.workspace);
        Self {
            frame,
            object,
            layout,
            to_model,
            displacement: probed.map(|probed| probed.displacement),
            tools,
        }
    }

    pub fn is_displaced(&self) -> bool {
        self.displacement.is_some()
    }

    pub fn record_width(&self) -> usize {
        self.layout.width
    }

    /// Dices `shape`, which stands in for the object's own, into edges about `step` long.
    pub fn soup(&mut self, shape: &Arc<Shape>, step: f32) -> Soup {
        let object = Object { content: Content::Shape(shape.clone()), ..self.object.clone() };
        let is_plain = matches!(shape.form, Form::Surface(_)) && !self.is_displaced() && !is_trimmed(shape);
        let ruler = if is_plain { Ruler::uniform(step).for_rays() } else { Ruler::uniform(step) };
        let mut subject = Subject::with_ruler(&object, self.frame, ruler);
        subject.dicer.travel = None;
        match self.displacement {
            Some(displacement) => subject.dicer.set_displacement(displacement),
            None => subject.dicer.wants_neighbours = false,
        }
        let (mut soup, mut pieces) = (Soup::default(), vec![subject.dicer.whole()]);
        while let Some(piece) = pieces.pop() {
            let workspace = &mut self.tools.workspace;
            let mut displacer = Displacer { frame: self.frame, subject: &subject, workspace, messages: None };
            match displacer.refine(&piece, &mut self.tools.dicing) {
                Refined::Split(parts) => pieces.extend(parts),
                Refined::Diced(mut grid) => {
                    follow_given_normals(&mut grid.sites, &subject);
                    let first = (soup.records.len() / self.layout.width) as u32;
                    self.add_records(&grid, &subject, &mut soup.records);
                    self.add_elements(&grid, &subject, first, &mut soup);
                    self.tools.dicing.recycle(grid.sites);
                }
            }
        }
        soup
    }

    fn add_records(&mut self, grid: &Grid, subject: &Subject, records: &mut Vec<f32>) {
        let (points, width) = (Points::new(self.frame, subject, &grid.sites), self.layout.width);
        let (start, count, stride) = (records.len(), points.len(), stride(points.len()));
        records.resize(start + width * (count + grid.blends.len()), 0.0);
        let (records, planes) = (&mut records[start..], &mut self.tools.planes);
        for field in &self.layout.fields {
            planes.resize(field.width * stride, 0.0);
            let is_uniform = points.fill(field.input, planes) == Filled::Uniform;
            let carrier = field.kind.carrier(&self.to_model);
            for (point, record) in records.chunks_exact_mut(width).take(count).enumerate() {
                let values = &mut record[field.start..][..field.width];
                for (component, value) in values.iter_mut().enumerate() {
                    *value = planes[if is_uniform { component } else { component * stride + point }];
                }
                if field.kind != Kind::Plain {
                    for triple in values.as_chunks_mut().0 {
                        *triple = carrier.transform_point3a(Vec3A::from(*triple)).into();
                    }
                }
            }
        }
        for (vertex, blend) in (count..).zip(&grid.blends) {
            for float in 0..width {
                let [from, to] = [blend.from, blend.to].map(|end| records[usize::from(end) * width + float]);
                records[vertex * width + float] = from + (to - from) * blend.share;
            }
        }
    }

    /// The grid's records begin at number `first`.
    fn add_elements(&self, grid: &Grid, subject: &Subject, first: u32, soup: &mut Soup) {
        let place = |point: Vec3A| self.to_model.transform_point3a(point);
        if !grid.radii.is_empty() {
            for ((&position, &radius), record) in grid.positions[0].iter().zip(&grid.radii).zip(first..) {
                soup.discs.push(place(position.into()).extend(radius).into());
                soup.corners.push([record; 3]);
            }
            return;
        }
        if let Form::Points(_) = subject.dicer.shape().form {
            for quad in &grid.micropolygons {
                let [a, b, c, _] = quad.map(|vertex| Vec3A::from(grid.positions[0][usize::from(vertex)]));
                soup.discs.push(place(a.midpoint(c)).extend(0.5 * a.distance(b)).into());
                soup.corners.push([first + u32::from(quad[0]); 3]);
            }
            return;
        }
        let mut normals: Vec<Vec3A> = vectors(&grid.sites.vertices.normal).map(Vec3A::from).collect();
        Blend::extend(&grid.blends, &mut normals);
        let is_kept = kept_vertices(grid, subject);
        let is_ribbon = matches!(subject.dicer.shape().form, Form::Curves(_));
        let is_mirrored = self.to_model.matrix3.determinant() < 0.0;
        for quad in grid.micropolygons.iter().map(|quad| quad.map(usize::from)) {
            if !is_kept.is_empty() && quad.iter().filter(|&&vertex| is_kept[vertex]).count() < 2 {
                continue;
            }
            let [a, b, c, d] = quad.map(|vertex| Vec3A::from(grid.positions[0][vertex]));
            let normal = normals[quad[0]];
            let bend = |far: Vec3A, vertex: usize| (far - a).dot(normals[vertex] - normal).abs() / 8.0;
            soup.sag = soup.sag.max(bend(b, quad[1])).max(bend(d, quad[3]));
            let mut add = |points: [Vec3A; 4]| {
                for [first_corner, mut second, mut third] in [[0, 1, 2], [0, 2, 3]] {
                    let turn = (points[second] - points[0]).cross(points[third] - points[0]);
                    if (turn.dot(normal) < 0.0) != is_mirrored {
                        (second, third) = (third, second);
                    }
                    if turn.is_finite() && turn != Vec3A::ZERO {
                        let corners = [first_corner, second, third];
                        soup.triangles.push(corners.map(|corner| place(points[corner]).into()));
                        soup.corners.push(corners.map(|corner| first + quad[corner] as u32));
                    }
                }
            };
            add([a, b, c, d]);
            if is_ribbon {
                // A second ribbon, across the first, shows where that one is seen edge on.
                let across = |left: Vec3A, right: Vec3A, side: f32| {
                    left.midpoint(right) + normal * (side * left.distance(right))
                };
                add([across(a, b, -0.5), across(a, b, 0.5), across(d, c, 0.5), across(d, c, -0.5)]);
            }
        }
    }
}

pub fn is_trimmed(shape: &Shape) -> bool {
    matches!(&shape.form, Form::Surface(surface) if surface.trim().is_some())
}

/// Whether trimming spares each vertex; empty if the surface is not trimmed.
fn kept_vertices(grid: &Grid, subject: &Subject) -> Vec<bool> {
    let Some(trim) = subject.trim() else { return Vec::new() };
    let plane = |value: fn(f32, f32) -> f32| {
        let mut values = vec![0.0; grid.sites.len()];
        subject.dicer.parametric(&grid.sites, value, &mut values);
        Blend::extend(&grid.blends, &mut values);
        values
    };
    plane(|u, _| u).into_iter().zip(plane(|_, v| v)).map(|(u, v)| trim.keeps(u, v)).collect()
}
