//! Splats that stand for a surface, scattered over it by area (Rusinkiewicz and Levoy 2000), in model space.

use std::f32::consts::PI;

use glam::{Mat3, Vec3, Vec3Swizzles, Vec4};
use tomales_math::{Bounds, hash};

use crate::tessellate::Soup;

pub struct Scatterer<'a> {
    soup: &'a Soup,
    record_width: usize,
    /// The area of the elements up to and including each.
    sums: Vec<f64>,
    /// Their whole area, but no more than that of their bounds: hair and clouds mostly hide themselves.
    pub outer_area: f32,
}

impl<'a> Scatterer<'a> {
    pub fn new(soup: &'a Soup, bounds: &Bounds, record_width: usize) -> Self {
        let triangles = soup.triangles.iter().map(|corners| {
            let [a, b, c] = corners.map(Vec3::from);
            0.5 * (b - a).cross(c - a).length()
        });
        let areas = triangles.chain(soup.discs.iter().map(|disc| 1.4 * PI * disc[3] * disc[3]));
        let sums = areas.scan(0.0, |sum, area| {
            *sum += f64::from(area);
            Some(*sum)
        });
        let (sums, size): (Vec<f64>, _) = (sums.collect(), bounds.size());
        let outer_area = (sums.last().copied().unwrap_or(0.0) as f32).min(2.0 * size.dot(size.yzx()));
        Self { soup, record_width, sums, outer_area }
    }

    fn area(&self) -> f64 {
        self.sums.last().copied().unwrap_or(0.0)
    }

    /// A closed surface shows a quarter of its area (Cauchy). One splat covers that; many must overlap.
    pub fn radius(&self, count: usize) -> f32 {
        let cover = 0.7 - 45.0 / (count as f32 + 100.0);
        (cover * self.outer_area / (PI * count as f32)).sqrt()
    }

    pub fn scatter(&self, count: usize) -> Soup {
        let (mut splats, mut random) = (Soup::default(), hash::Stream::new(count as u32));
        for index in 0..count {
            let share = (index as f64 + f64::from(random.between(0.0, 1.0))) / count as f64;
            let element =
                self.sums.partition_point(|&sum| sum < share * self.area()).min(self.sums.len() - 1);
            let (out, along) = (random.between(0.0, 1.0).sqrt(), random.between(0.0, 1.0));
            let weights = Vec3::new(1.0 - out, out * (1.0 - along), out * along);
            let centre = match self.soup.triangles.get(element) {
                Some(corners) => Mat3::from_cols_array_2d(corners) * weights,
                None => Vec4::from(self.soup.discs[element]).truncate(),
            };
            let starts = self.soup.corners[element].map(|record| record as usize * self.record_width);
            let value =
                |float: usize| Vec3::from(starts.map(|start| self.soup.records[start + float])).dot(weights);
            splats.discs.push(centre.extend(self.radius(count)).into());
            splats.corners.push([index as u32; 3]);
            splats.records.extend((0..self.record_width).map(value));
        }
        splats
    }
}
