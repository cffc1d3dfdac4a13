//! What a skin needs of one batch of hits: its normals, coordinates and shaders' results, as planes.

use std::rc::Rc;

use glam::{Vec2, Vec3, Vec4};
use tomales_scene::Object;
use tomales_scene::physical::LUMINANCE;
use tomales_shading::{Axis, Batch, Filled, Input, Material, Messages, Workspace, stride};
use tomales_trace::{Hit, Hits, Query};

use crate::paint::{Feed, Spot};
use crate::skin::Skin;
use crate::surface::Surface;

/// A batch whose shaders cast no rays, since the paths do that.
struct Rayless<'a>(&'a dyn Batch);

impl Batch for Rayless<'_> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn fill(&self, input: Input, out: &mut [f32]) -> Filled {
        self.0.fill(input, out)
    }

    fn string(&self, variable: usize, element: usize, point: usize) -> &str {
        self.0.string(variable, element, point)
    }

    fn differentiate(&self, axis: Axis, values: &[f32], out: &mut [f32]) {
        self.0.differentiate(axis, values, out);
    }
}

/// One float at each point of a batch, padded to its stride.
type Plane = Vec<f32>;

fn read(batch: &dyn Batch, input: Input, components: usize) -> Vec<Plane> {
    let stride = stride(batch.len());
    let mut values = vec![0.0; components * stride];
    match batch.fill(input, &mut values) {
        Filled::Uniform => values[..components].iter().map(|&value| vec![value; stride]).collect(),
        Filled::Varying => values.chunks(stride).map(Vec::from).collect(),
    }
}

/// One plane stands for grey.
fn triple(planes: &[Plane], point: usize) -> Vec3 {
    Vec3::from_array(std::array::from_fn(|axis| planes[axis % planes.len()][point]))
}

/// All that a skin needs of one batch.
#[derive(Default)]
pub struct Sheet {
    normals: Vec<Plane>,
    planes: Vec<Plane>,
    st: Vec<Plane>,
    feeds: Vec<Vec<Vec4>>,
    /// Along u and along v, the derivatives of the position, s, t and the height.
    slopes: [Vec<Plane>; 2],
}

impl Spot for (&Sheet, usize) {
    fn st(&self) -> Vec2 {
        triple(&self.0.st, self.1).truncate()
    }

    fn feed(&self, index: usize) -> Vec4 {
        self.0.feeds[index][self.1]
    }
}

impl Sheet {
    pub fn new(
        hits: &Hits,
        object: &Object,
        skin: &Skin,
        materials: &[Option<Rc<Material>>],
        workspace: &mut Workspace,
    ) -> Self {
        let (points, wants_slopes) = (0..hits.len(), skin.wants_tangents || skin.bump.is_some());
        let mut sheet =
            Self { normals: read(hits, Input::N, 3), planes: read(hits, Input::Ng, 3), ..Self::default() };
        if skin.reads_st || wants_slopes {
            let [st, s, t] = skin.coordinates.map(|index| index.map(Input::Variable));
            let default =
                || [Input::S, Input::T].into_iter().flat_map(|input| read(hits, input, 1)).collect();
            sheet.st = st.map_or_else(default, |st| read(hits, st, 2));
            for (plane, given) in sheet.st.iter_mut().zip([s, t]) {
                given.into_iter().for_each(|given| *plane = read(hits, given, 1).remove(0));
            }
        }
        for (feed, material) in skin.feeds.iter().zip(materials) {
            sheet.feeds.push(match (feed, material) {
                (&Feed::Variable(index), _) => {
                    let planes = read(
                        hits,
                        Input::Variable(index),
                        object.content.shapes()[0].variables[index].width(),
                    );
                    points.clone().map(|point| triple(&planes, point).extend(1.0)).collect()
                }
                (_, material) => material.as_ref().map_or_else(Vec::new, |material| {
                    let shaded = material.shade(&Rayless(hits), &Messages::default(), workspace);
                    let at = |planes: [tomales_shading::Plane; 3], point| {
                        Vec3::from(planes.map(|plane| plane.at(point)))
                    };
                    points
                        .clone()
                        .map(|point| {
                            at(shaded.color, point).extend(at(shaded.opacity, point).element_sum() / 3.0)
                        })
                        .collect()
                }),
            });
        }
        if wants_slopes {
            let mut heights = vec![0.0; stride(hits.len())];
            if let Some((bump, scale)) = &skin.bump {
                points.for_each(|point| {
                    heights[point] = scale * bump.at(&(&sheet, point)).truncate().dot(LUMINANCE)
                });
            }
            let values = [read(hits, Input::P, 3), sheet.st.clone(), vec![heights]].concat();
            sheet.slopes = [Axis::U, Axis::V].map(|axis| {
                let mut slopes = values.clone();
                values
                    .iter()
                    .zip(&mut slopes)
                    .for_each(|(values, slopes)| hits.differentiate(axis, values, slopes));
                slopes
            });
        }
        sheet
    }

    pub fn surface(&self, point: usize, skin: &Skin, hit: &Hit, query: &Query) -> Surface {
        let (spot, plane) = ((self, point), triple(&self.planes, point));
        let (mut normal, mut tangent) = (triple(&self.normals, point).normalize_or_zero(), Vec3::ZERO);
        normal *= 1_f32.copysign(normal.dot(plane));
        if !self.slopes[0].is_empty() {
            let [along_u, along_v] = self
                .slopes
                .each_ref()
                .map(|slopes| triple(&slopes[..3], point).reject_from_normalized(normal));
            let [by_u, by_v] = self.slopes.each_ref().map(|slopes| triple(&slopes[3..], point));
            let turn = 1_f32.copysign(by_u.x * by_v.y - by_v.x * by_u.y);
            tangent = ((along_u * by_v.y - along_v * by_u.y) * turn).normalize_or_zero();
            if let Some(paint) = &skin.normal_map {
                // Green points up the picture, against t.
                let up = (along_u * by_v.x - along_v * by_u.x) * turn;
                let across = normal.cross(tangent) * 1_f32.copysign(normal.cross(tangent).dot(up));
                let local = 2.0 * paint.at(&spot).truncate() - 1.0;
                normal = (tangent * local.x + across * local.y + normal * local.z).normalize_or(normal);
            }
            // The gradient of the height within the surface (Mikkelsen 2010).
            let gradient = (along_v.cross(normal) * by_u.z + normal.cross(along_u) * by_v.z)
                / along_u.dot(along_v.cross(normal));
            normal = (normal - gradient).normalize_or(normal);
        }
        let contact = hit.contact_with(query, None, None);
        let front = Vec3::from(contact.departure.normal);
        let [normal, plane, tangent] =
            [normal, plane, tangent].map(|vector| Vec3::from(hit.at_time(vector.into(), query.time)));
        // A curve or a point faces each ray.
        let is_front = !hit.has_sides() || (front * front.dot(plane)).dot(query.ray.direction.into()) <= 0.0;
        let normal =
            if hit.has_sides() || normal.dot(front) > 0.0 { normal.normalize_or(front) } else { front };
        Surface { normal: normal.into(), tangent: tangent.into(), finish: skin.finish_at(&spot), is_front }
    }
}
