//! From hits to what a path needs of each. Most are read straight from their polygon; those on diced
//! surfaces, and those whose material runs shaders or bends the normal, go through shading batches.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3A, Vec4};
use tomales_scene::Object;
use tomales_scene::physical::LUMINANCE;
use tomales_shading::{Axis, Batch, Filled, Input, Material, Messages, RayInfo, Uses, Workspace, stride};
use tomales_trace::{Arrival, Caster, Contact, Hit, Hits, Incoming, Query};

use crate::paint::{Feed, Spot};
use crate::skin::{Finish, Skin};
use crate::stage::Stage;

const KEPT_SKINS: usize = 4096;

/// Normals point to the front, and are in the pose at the ray's time.
#[derive(Clone, Copy, Default)]
pub struct Surface {
    /// For shading.
    pub normal: Vec3A,
    /// The unit vector along which s grows, or zero if it does not matter.
    pub tangent: Vec3A,
    pub finish: Finish,
    pub is_front: bool,
}

/// One thread's skins, by the address of their object.
pub struct Wardrobe<'s> {
    stage: &'s Stage<'s>,
    skins: Vec<Option<(usize, Rc<Skin<'s>>)>>,
    /// By the addresses of an object's material and of the surface shader, and by whether it is lit.
    materials: HashMap<(usize, usize, bool), Rc<Material>>,
    /// Whether any skin so far has lights of its own.
    pub has_met_rigs: bool,
}

struct OnPolygon<'a>(&'a Hit<'a>, &'a Skin<'a>);

impl Spot for OnPolygon<'_> {
    #[inline]
    fn st(&self) -> Vec2 {
        self.1.coordinates[0].and_then(|index| self.0.flat_variable_at(index)).map_or(Vec2::ZERO, Vec2::from)
    }

    fn feed(&self, index: usize) -> Vec4 {
        let Feed::Variable(index) = self.1.feeds[index] else { return Vec4::ZERO };
        let color = self
            .0
            .flat_variable_at::<3>(index)
            .or_else(|| self.0.flat_variable_at::<1>(index).map(|[grey]| [grey; 3]));
        Vec3::from(color.unwrap_or_default()).extend(1.0)
    }
}

impl Skin<'_> {
    #[inline]
    pub fn needs_batch(&self, hit: &Hit) -> bool {
        !if hit.is_flat() { self.is_simple_if_flat } else { self.is_simple && !hit.is_diced() }
    }

    #[inline]
    pub fn surface(&self, hit: &Hit, query: &Query, contact: &Contact) -> Surface {
        let (finish, is_front) = (self.finish_at(&OnPolygon(hit, self)), contact.is_seen_from_outside(query));
        Surface { normal: contact.outward_normal(), tangent: Vec3A::ZERO, finish, is_front }
    }
}

impl<'s> Wardrobe<'s> {
    pub fn new(stage: &'s Stage<'s>) -> Self {
        Self { stage, skins: vec![None; KEPT_SKINS], materials: HashMap::new(), has_met_rigs: false }
    }

    #[inline(always)]
    pub fn skin(&mut self, object: &Object) -> Rc<Skin<'s>> {
        let address = std::ptr::from_ref(object).addr();
        let place = address / size_of::<Object>() % KEPT_SKINS;
        match &self.skins[place] {
            Some((known, skin)) if *known == address => skin.clone(),
            _ => self.dress(place, object),
        }
    }

    #[cold]
    fn dress(&mut self, place: usize, object: &Object) -> Rc<Skin<'s>> {
        let skin = Rc::new(Skin::new(object, self.stage));
        self.has_met_rigs |= skin.rig.is_some();
        self.skins[place] = Some((std::ptr::from_ref(object).addr(), skin.clone()));
        skin
    }

    fn material(&mut self, object: &Object, feed: &Feed) -> Option<Rc<Material>> {
        let Feed::Shader(surface, light) = feed else { return None };
        let key = (Arc::as_ptr(&object.material).addr(), Arc::as_ptr(surface).addr(), light.is_some());
        let make = || Rc::new(object.material.with_shaders(surface.clone(), light.iter().cloned().collect()));
        Some(self.materials.entry(key).or_insert_with(make).clone())
    }

    /// Makes `surfaces` those of `arrivals`.
    pub fn shade(
        &mut self,
        caster: &Caster<'s>,
        queries: &[Query],
        arrivals: &[Arrival<'s>],
        surfaces: &mut Vec<Surface>,
    ) {
        surfaces.clear();
        surfaces.resize(arrivals.len(), Surface::default());
        // Objects that agree in these have the same feeds.
        let kin = |&index: &usize| {
            let Object { material, attributes, .. } = arrivals[index].hit.object;
            let bxdf = attributes.bxdf.as_ref().map(|bxdf| Arc::as_ptr(&bxdf.0));
            let emission = attributes.emission.as_ref().map(|emission| Arc::as_ptr(&emission.0));
            (Arc::as_ptr(material), bxdf, emission)
        };
        let mut order: Vec<usize> = (0..arrivals.len()).collect();
        order.sort_by_cached_key(kin);
        for group in order.chunk_by(|a, b| kin(a) == kin(b)) {
            let own: Vec<Arrival> = group.iter().map(|&index| arrivals[index]).collect();
            let (object, skin) = (own[0].hit.object, self.skin(own[0].hit.object));
            let materials: Vec<_> = skin.feeds.iter().map(|feed| self.material(object, feed)).collect();
            let mut uses =
                Uses { differentiates: skin.wants_tangents || skin.bump.is_some(), ..Uses::default() };
            for needs in materials.iter().flatten().map(|material| &material.needs().shading) {
                uses.inputs.extend(&needs.inputs);
                uses.differentiates |= needs.differentiates;
            }
            let incoming = Incoming {
                queries,
                weights: &[],
                info: RayInfo { depth: 1, kind: tomales_shading::RayKind::Diffuse, ..RayInfo::default() },
            };
            caster.shade(incoming, &own, &|_| &uses, &mut |hits, workspace| {
                let sheet = Sheet::new(hits, object, &skin, &materials, workspace);
                for &(point, index) in &hits.points {
                    let Arrival { ray, hit } = &own[index as usize];
                    let surface =
                        sheet.surface(point as usize, &self.skin(hit.object), hit, &queries[*ray as usize]);
                    surfaces[group[index as usize]] = surface;
                }
            });
        }
    }
}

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
struct Sheet {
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
    fn new(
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

    fn surface(&self, point: usize, skin: &Skin, hit: &Hit, query: &Query) -> Surface {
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
