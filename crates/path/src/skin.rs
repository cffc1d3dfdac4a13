//! An object's material, made ready for its hits, and what it comes to at one of them.

use std::sync::Arc;

use glam::{Vec3, Vec3A};
use tomales_scene::Object;
use tomales_scene::physical::{Bxdf, Distribution, Input, LUMINANCE, Part, Pattern, Scattering, Slot};

use crate::bxdf::{Model, Values};
use crate::light::{Emitter, Rig};
use crate::paint::{Feed, Mixer, Paint, Spot, variable};
use crate::stage::Stage;

pub struct Skin<'s> {
    pub model: Model,
    pub two_sided: bool,
    pub is_masked: bool,
    /// With the constants among its inputs.
    pub finish: Finish,
    /// Whether there are others, which follow.
    pub varies: bool,
    paints: Vec<(Slot, Paint)>,
    emission: Option<Paint>,
    pub emits_from_back: bool,
    pub emitter: Option<&'s Emitter>,
    pub rig: Option<Arc<Rig>>,
    /// With its scale.
    pub bump: Option<(Paint, f32)>,
    pub normal_map: Option<Paint>,
    pub feeds: Vec<Feed>,
    pub reads_st: bool,
    /// The indices of the primitive variables `N`, `st`, `s` and `t`.
    pub normals: Option<usize>,
    pub coordinates: [Option<usize>; 3],
    pub wants_tangents: bool,
    /// Whether hits on its polygons, and on its other forms, can do without a batch.
    pub is_simple_if_flat: bool,
    pub is_simple: bool,
}

/// A skin at one point.
#[derive(Clone, Copy, Default)]
pub struct Finish {
    pub values: Values,
    pub opacity: f32,
    /// The radiance of its area light, and radiance that no light's sample finds.
    pub emitted: Vec3,
    pub glow: Vec3,
    /// What follows from those.
    pub albedo: Vec3A,
    pub breadth: f32,
    pub refracts: bool,
    pub transmits: bool,
    pub shines: bool,
}

impl Finish {
    #[inline]
    fn set(&mut self, slot: Slot, value: Vec3) {
        match slot {
            Slot::Opacity => {
                self.opacity = if value.min_element() >= 1.0 { 1.0 } else { value.dot(LUMINANCE).max(0.0) }
            }
            Slot::Glow => self.glow = value.max(Vec3::ZERO),
            _ => self.values.set(slot, value),
        }
    }

    #[inline]
    fn conclude(&mut self, model: Model) {
        let (values, scattering) = (&self.values, model.scattering);
        self.albedo = values.albedo(scattering).into();
        self.breadth = if model.is_specular() { 0.0 } else { values.breadth(scattering) };
        (self.refracts, self.transmits) = (values.refracts(scattering), values.transmits(scattering));
        self.shines = self.emitted != Vec3::ZERO || self.glow != Vec3::ZERO;
    }

    /// A near mirror knows better than any guide.
    #[inline(always)]
    pub fn is_guidable(&self) -> bool {
        self.breadth >= 0.05
    }

    /// Whether it looks much the same from all sides.
    #[inline(always)]
    pub fn is_matte(&self) -> bool {
        self.breadth >= 0.5
    }
}

/// Whether rays may pass through parts of an object, or of what it makes.
pub fn may_be_masked(object: &Object) -> bool {
    let has_os = || {
        object.attributes.opacity.iter().any(|&opacity| opacity < 1.0)
            || variable(object, "Os", &[1, 3]).is_some()
    };
    let is_masked = match object.attributes.bxdf.as_ref().and_then(|bxdf| bxdf.0.input(Slot::Opacity)) {
        Some(Input::Constant(opacity)) => opacity.min_element() < 1.0,
        Some(Input::Pattern(pattern, _)) => match &**pattern {
            Pattern::Variable { name, scale: Vec3::ONE } if &**name == "Os" => has_os(),
            Pattern::Shader(_, Part::Opacity) => !tomales_hider::is_opaque(object),
            _ => true,
        },
        None => false,
    };
    is_masked || object.content.shapes().is_empty()
}

impl<'s> Skin<'s> {
    pub fn new(object: &Object, stage: &'s Stage) -> Self {
        let plain = Bxdf::new(Scattering::Diffuse, Vec::new());
        let bxdf = object.attributes.bxdf.as_ref().map_or(&plain, |bxdf| &bxdf.0);
        let mut mixer = Mixer { object, pictures: &stage.pictures, feeds: Vec::new(), reads_st: false };
        let mut finish = Finish { opacity: 1.0, ..Finish::default() };
        let (mut paints, mut bump, mut normal_map, mut alphas) =
            (Vec::new(), None, None, [Some(Vec3::ZERO); 2]);
        for (slot, input) in &bxdf.inputs {
            let paint = mixer.paint(input);
            if let Slot::Alpha | Slot::AlphaV = slot {
                alphas[usize::from(*slot == Slot::AlphaV)] = paint.constant();
            }
            match (*slot, paint.constant()) {
                (Slot::Bump, Some(_)) => {}
                (Slot::Bump, None) => bump = Some((paint, bxdf.bump_scale)),
                (Slot::NormalMap, _) => normal_map = Some(paint),
                (slot, Some(value)) => finish.set(slot, value),
                (slot, None) => paints.push((slot, paint)),
            }
        }
        if bxdf.nonlinear {
            finish.values.make_nonlinear();
        }
        let is_smooth = alphas.iter().all(|alpha| alpha.is_some_and(|alpha| alpha.max_element() <= 0.0));
        let (microfacets, is_anisotropic) = match bxdf.scattering {
            Scattering::Principled => (
                Some(Distribution::Ggx),
                !matches!(bxdf.input(Slot::Anisotropic), Some(Input::Constant(Vec3::ZERO))),
            ),
            _ => ((!is_smooth).then_some(bxdf.distribution), alphas[0] != alphas[1] || alphas[0].is_none()),
        };
        let light = object.attributes.emission.as_ref().map(|emission| &emission.0);
        let mut emission = light.map(|light| mixer.paint(&light.spread()));
        let even = emission.take_if(|paint| paint.constant().is_some()).and_then(|paint| paint.constant());
        finish.emitted = even.unwrap_or_default().max(Vec3::ZERO);
        let model = Model { scattering: bxdf.scattering, microfacets };
        finish.conclude(model);
        let wants_tangents = is_anisotropic || normal_map.is_some();
        let Mixer { feeds, reads_st, .. } = mixer;
        let coordinates =
            [("st", 2), ("s", 1), ("t", 1)].map(|(name, width)| variable(object, name, &[width]));
        let is_unbent = !(wants_tangents || bump.is_some() || object.material.needs().displaces);
        let is_simple_if_flat = is_unbent
            && (!reads_st || matches!(coordinates, [Some(_), None, None]))
            && feeds.iter().all(|feed| matches!(feed, Feed::Variable(_)));
        Self {
            model,
            varies: !paints.is_empty() || emission.is_some(),
            emits_from_back: light.is_some_and(|light| light.two_sided),
            two_sided: bxdf.two_sided,
            is_masked: may_be_masked(object),
            finish,
            paints,
            emission,
            emitter: object.attributes.emission.as_ref().and_then(|_| stage.lights.emitter(object)),
            rig: stage.rigs.of(object, stage.frame, &stage.pictures),
            bump,
            normal_map,
            is_simple: is_unbent && !reads_st && feeds.is_empty(),
            feeds,
            reads_st,
            normals: object.content.shapes().first().and_then(|shape| shape.normals_index()),
            coordinates,
            wants_tangents,
            is_simple_if_flat,
        }
    }

    #[inline]
    pub fn finish_at(&self, spot: &impl Spot) -> Finish {
        let mut finish = self.finish;
        self.paints.iter().for_each(|(slot, paint)| finish.set(*slot, paint.at(spot).truncate()));
        if let Some(paint) = &self.emission {
            finish.emitted = paint.at(spot).truncate().max(Vec3::ZERO);
        }
        finish.conclude(self.model);
        finish
    }
}
