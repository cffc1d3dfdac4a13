//! From hits to what a path needs of each. Most are read straight from their polygon; those on diced
//! surfaces, and those whose material runs shaders or bends the normal, go through shading batches.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3A, Vec4};
use tomales_scene::Object;
use tomales_shading::{Material, RayInfo, Uses};
use tomales_trace::{Arrival, Caster, Contact, Hit, Incoming, Query};

use crate::paint::{Feed, Spot};
use crate::sheet::Sheet;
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

struct OnPolygon<'a> {
    hit: &'a Hit<'a>,
    skin: &'a Skin<'a>,
}

impl Spot for OnPolygon<'_> {
    #[inline]
    fn st(&self) -> Vec2 {
        self.skin.coordinates[0]
            .and_then(|index| self.hit.flat_variable_at(index))
            .map_or(Vec2::ZERO, Vec2::from)
    }

    fn feed(&self, index: usize) -> Vec4 {
        let Feed::Variable(index) = self.skin.feeds[index] else { return Vec4::ZERO };
        let color = self
            .hit
            .flat_variable_at::<3>(index)
            .or_else(|| self.hit.flat_variable_at::<1>(index).map(|[grey]| [grey; 3]));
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
        let (finish, is_front) =
            (self.finish_at(&OnPolygon { hit, skin: self }), contact.is_seen_from_outside(query));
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
