//! Points: particles, or the samples of a scanned surface.

use glam::Vec3;

use crate::cloud::Levels;
use crate::positions::Positions;
use crate::shape::MOST_APPENDED;
use crate::variable::{Counts, take};
use crate::{Class, Form, Shape, ShapeError, Type, Variable, packed};

/// What each point is drawn as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PointStyle {
    /// A disc that faces the eye.
    #[default]
    Particle,
    /// This, a square and a splat lie across the point's normal, if it has one.
    Disk,
    Square,
    Sphere,
    /// A disc that blends with those that it overlaps, by Gaussian weights.
    Splat,
}

impl PointStyle {
    pub const NAMED: [(&str, Self); 5] = [
        ("particle", Self::Particle),
        ("disk", Self::Disk),
        ("square", Self::Square),
        ("sphere", Self::Sphere),
        ("splat", Self::Splat),
    ];
}

/// What is `None` depends on whether the points are a scan.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PointOptions {
    pub style: Option<PointStyle>,
    /// Whether one point may stand for several that lie within a shading step.
    pub merges: Option<bool>,
    /// Multiplies every width.
    pub scale: Option<f32>,
    /// The points are a key of a deformation, and so must keep their order.
    pub deforms: bool,
    /// Whether other threads may help.
    pub parallel: bool,
}

/// Merged points are numbered after the given ones, here and in the shape's variables.
#[derive(Debug)]
pub struct Points {
    pub positions: Vec<[f32; 3]>,
    /// One for each point, or one for all.
    pub(crate) widths: Vec<f32>,
    pub style: PointStyle,
    /// Empty, or [`packed`].
    pub(crate) normals: Vec<f32>,
    pub(crate) colors: Vec<f32>,
    pub(crate) levels: Option<Box<Levels>>,
}

impl Shape {
    /// With the variable "scan", the points sample a surface, whose widths and normals are found if
    /// they are not given.
    pub fn points(mut variables: Vec<Variable>, options: PointOptions) -> Result<Self, ShapeError> {
        let positions = Positions::take(&mut variables, None)?.into_points()?;
        let counts = Counts::new(1, positions.len(), positions.len());
        let is_scan = take(&mut variables, "scan").is_some_and(|scan| scan.floats.first() != Some(&0.0));
        if is_scan && options.deforms {
            return Err(ShapeError::Invalid("a scan cannot be a key of a motion block".into()));
        }
        let has_widths =
            variables.iter().any(|variable| matches!(&*variable.name, "width" | "constantwidth"));
        let (_, widths) = take_widths(&mut variables, &counts)?;
        let mut take_packed = |name| {
            let Some(given) = take(&mut variables, name) else { return Ok(Vec::new()) };
            let mut given = Variable { class: Class::Varying, kind: Type::Float, array_length: 1, ..given };
            given.fit(positions.len()).map(|()| given.floats)
        };
        let (normals, colors) = (take_packed("packedN")?, take_packed("packedCs")?);
        counts.fit(&mut variables)?;
        let style = options.style.unwrap_or(if is_scan { PointStyle::Splat } else { PointStyle::Particle });
        let mut points = Points { positions, widths, style, normals, colors, levels: None };
        points.adopt(&mut variables, is_scan);

        let merges = options.merges.unwrap_or(is_scan) && !options.deforms;
        let is_sorted = (merges || is_scan) && !points.positions.is_empty();
        if is_sorted {
            points.sort(&mut variables, options.parallel);
        }
        if is_sorted && is_scan {
            points.survey(!has_widths, options.parallel);
        }
        if let Some(scale) = options.scale {
            points.widths.iter_mut().for_each(|width| *width = (*width * scale).min(f32::MAX));
        }
        if is_sorted {
            points.merge(&mut variables, merges);
        }
        Ok(Self::new(Form::Points(points), variables))
    }
}

impl Points {
    /// Takes the normals that orient the points, and lists packed colours among the variables.
    fn adopt(&mut self, variables: &mut Vec<Variable>, is_scan: bool) {
        let given = variables.iter().find(|variable| variable.is_normals());
        if let Some(given) = given.filter(|_| is_scan || self.style != PointStyle::Particle) {
            let normals = given.floats.as_chunks().0.iter().map(|&normal| packed::from_normal(normal.into()));
            self.normals = normals.cycle().take(self.positions.len()).collect();
        }
        if self.style == PointStyle::Sphere {
            take(variables, "N");
            self.normals = Vec::new();
        }
        if !self.colors.is_empty() {
            take(variables, "Cs");
            variables.push(Variable::new("Cs", Class::Uniform, Type::Color, vec![1.0; 3]));
        }
    }

    #[inline]
    pub fn position(&self, index: usize) -> Vec3 {
        match &self.levels {
            Some(levels) if index >= self.positions.len() => levels.centre(index),
            _ => self.positions[index].into(),
        }
    }

    /// A point's diameter in object space.
    #[inline]
    pub fn width(&self, index: usize) -> f32 {
        self.widths[index.min(self.widths.len() - 1)]
    }

    /// The unit normal in object space, if the point is part of a surface.
    #[inline]
    pub fn normal(&self, index: usize) -> Option<Vec3> {
        self.normals.get(index).map(|&normal| packed::normal(normal))
    }

    /// The colour, if that is packed. The variable "Cs" then only holds its place.
    #[inline]
    pub fn color(&self, index: usize) -> Option<Vec3> {
        self.colors.get(index).map(|&color| packed::color(color))
    }

    /// How far a point reaches from its centre, as a share of its width.
    pub fn reach(&self) -> f32 {
        if self.style == PointStyle::Square { 0.5 * std::f32::consts::SQRT_2 } else { 0.5 }
    }

    /// Whether every point is a disc that faces the eye, or the ray.
    pub fn are_particles(&self) -> bool {
        self.style == PointStyle::Particle || (self.style == PointStyle::Disk && self.normals.is_empty())
    }

    /// The multiple of `direction` at which a ray meets a point that is not a particle, in object space.
    /// `centre` is measured from the ray's origin.
    #[inline]
    pub fn meet(&self, index: usize, centre: Vec3, direction: Vec3) -> Option<f32> {
        let radius = 0.5 * self.width(index);
        let normal = self.normal(index).unwrap_or_else(|| direction.normalize());
        let along = centre.dot(normal) / direction.dot(normal);
        let offset = direction * along - centre;
        let spare = radius * radius - offset.length_squared();
        match self.style {
            PointStyle::Square => {
                let (across, up) = normal.any_orthonormal_pair();
                (offset.dot(across).abs().max(offset.dot(up).abs()) <= radius).then_some(along)
            }
            PointStyle::Sphere => (spare >= 0.0).then(|| along - (spare / direction.length_squared()).sqrt()),
            _ => (spare >= 0.0).then_some(along),
        }
    }

    pub(crate) fn append(&mut self, more: &Self) -> bool {
        let counts = [self.positions.len(), more.positions.len()];
        let is_bare =
            |points: &Self| points.levels.is_none() && points.normals.is_empty() && points.colors.is_empty();
        if counts[0] + counts[1] > MOST_APPENDED
            || self.style != more.style
            || !is_bare(self)
            || !is_bare(more)
        {
            return false;
        }
        if self.widths.len() != 1 || self.widths != more.widths {
            append_spread(&mut self.widths, &more.widths, counts);
        }
        self.positions.extend_from_slice(&more.positions);
        true
    }
}

/// Joins two lists of `counts` widths, either of which may have one width that stands for all.
pub(crate) fn append_spread(widths: &mut Vec<f32>, more: &[f32], counts: [usize; 2]) {
    widths.resize(counts[0], widths.last().copied().unwrap_or_default());
    widths.extend_from_slice(more);
    widths.resize(counts[0] + counts[1], more.last().copied().unwrap_or_default());
}

/// Takes "width", or else "constantwidth", or else 1. No width is negative.
pub(crate) fn take_widths(
    variables: &mut Vec<Variable>,
    counts: &Counts,
) -> Result<(Class, Vec<f32>), ShapeError> {
    let constant = take(variables, "constantwidth");
    let Some(mut widths) = take(variables, "width").or(constant) else {
        return Ok((Class::Constant, vec![1.0]));
    };
    (widths.kind, widths.array_length) = (Type::Float, 1);
    if widths.floats.len() == 1 {
        widths.class = Class::Constant;
    }
    widths.fit(counts.of(widths.class))?;
    widths.floats.iter_mut().for_each(|width| *width = width.abs());
    Ok((widths.class, widths.floats))
}
