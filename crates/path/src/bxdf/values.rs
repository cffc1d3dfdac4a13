//! The parameters of a surface at one point.

use fearless_simd::prelude::*;
use glam::Vec3;
use tomales_scene::physical::{LUMINANCE, Scattering, Slot, facing_reflectance};

use crate::lanes::{Floats, LANES, Mask, Triples};

const WIDTH: usize = 14;
const FLAG: usize = 13;
/// Below this, single precision cannot tell microfacets apart.
pub const LEAST_ALPHA: f32 = 1e-3;

/// Slots that no kind of scattering uses together share their places.
const fn place(slot: Slot) -> usize {
    match slot {
        Slot::Color | Slot::Eta => 0,
        Slot::Specular | Slot::Metallic => 3,
        Slot::Transmission => 4,
        Slot::SpecularTint => 5,
        Slot::Transmittance | Slot::K | Slot::Sheen => 6,
        Slot::SheenTint => 7,
        Slot::Clearcoat => 8,
        Slot::Ior => 9,
        Slot::Alpha | Slot::Roughness => 10,
        Slot::AlphaV | Slot::Anisotropic => 11,
        Slot::ClearcoatGloss => 12,
        Slot::Opacity | Slot::Bump | Slot::NormalMap | Slot::Glow => panic!("not a slot of scattering"),
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Values([f32; WIDTH]);

impl Values {
    /// The value is held to the range in which the surface conserves energy.
    #[inline]
    pub fn set(&mut self, slot: Slot, value: Vec3) {
        let [least, most] = match slot {
            Slot::Eta | Slot::K => [0.0, 1e3],
            Slot::Ior => [0.05, 20.0],
            Slot::Alpha | Slot::AlphaV => [LEAST_ALPHA, 1.0],
            _ => [0.0, 1.0],
        };
        let value = value.max(Vec3::splat(least)).min(Vec3::splat(most));
        if slot.is_color() {
            value.write_to_slice(&mut self.0[place(slot)..]);
        } else {
            self.0[place(slot)] =
                if value.x == value.y && value.y == value.z { value.x } else { value.dot(LUMINANCE) };
        }
    }

    #[inline]
    pub fn float(&self, slot: Slot) -> f32 {
        self.0[place(slot)]
    }

    #[inline]
    pub fn color(&self, slot: Slot) -> Vec3 {
        Vec3::from_slice(&self.0[place(slot)..])
    }

    /// Of a plastic.
    pub fn make_nonlinear(&mut self) {
        self.0[FLAG] = 1.0;
    }

    /// Whether light refracts into the surface.
    #[inline]
    pub fn refracts(&self, scattering: Scattering) -> bool {
        match scattering {
            Scattering::Principled => {
                self.float(Slot::Transmission) * (1.0 - self.float(Slot::Metallic)) > 0.0
            }
            _ => scattering == Scattering::Dielectric,
        }
    }

    /// Whether light gets through it at all.
    #[inline]
    pub fn transmits(&self, scattering: Scattering) -> bool {
        scattering == Scattering::ThinDielectric || self.refracts(scattering)
    }

    /// Roughly the share of light that the surface scatters; zero only if it scatters none.
    #[inline]
    pub fn albedo(&self, scattering: Scattering) -> Vec3 {
        match scattering {
            Scattering::Diffuse => self.color(Slot::Color),
            Scattering::Conductor => {
                let facing = facing_reflectance(self.color(Slot::Eta), self.color(Slot::K));
                self.color(Slot::Specular) * facing.max(Vec3::splat(0.04))
            }
            Scattering::Dielectric | Scattering::ThinDielectric => {
                self.color(Slot::Transmittance).lerp(self.color(Slot::Specular), 0.1)
            }
            Scattering::Plastic => self.color(Slot::Color).lerp(self.color(Slot::Specular), 0.06),
            Scattering::Principled => self.color(Slot::Color).lerp(Vec3::ONE, 0.06),
        }
    }

    /// The width of the lobe that carries most light, from 0 for a mirror to 1 for a diffuse surface.
    #[inline]
    pub fn breadth(&self, scattering: Scattering) -> f32 {
        match scattering {
            Scattering::Diffuse | Scattering::Plastic => 1.0,
            Scattering::Conductor | Scattering::Dielectric => {
                self.float(Slot::Alpha).max(self.float(Slot::AlphaV))
            }
            Scattering::ThinDielectric => 0.0,
            Scattering::Principled => {
                let diffuse = (1.0 - self.float(Slot::Metallic)) * (1.0 - self.float(Slot::Transmission));
                diffuse.max(self.float(Slot::Roughness).powi(2))
            }
        }
    }
}

/// The values of sixteen surfaces.
pub struct Columns<S: Simd>(S, [[f32; LANES]; WIDTH]);

impl<S: Simd> Columns<S> {
    #[inline(always)]
    pub fn gather<T>(simd: S, scattering: Scattering, items: &[T], field: impl Fn(&T) -> &Values) -> Self {
        let mut columns = [[0.0; LANES]; WIDTH];
        let width = if scattering == Scattering::Diffuse { 3 } else { WIDTH };
        for (place, column) in columns.iter_mut().enumerate().take(width) {
            *column = crate::lanes::column(items, |item| field(item).0[place]);
        }
        Self(simd, columns)
    }

    #[inline(always)]
    fn at(&self, place: usize) -> Floats<S> {
        Floats::load_array_ref(self.0, &self.1[place])
    }

    #[inline(always)]
    pub fn float(&self, slot: Slot) -> Floats<S> {
        self.at(place(slot))
    }

    #[inline(always)]
    pub fn color(&self, slot: Slot) -> Triples<S> {
        Triples { x: self.at(place(slot)), y: self.at(place(slot) + 1), z: self.at(place(slot) + 2) }
    }

    /// Makes these lanes those of refracting surfaces that are seen from inside.
    #[inline(always)]
    pub fn turn_inside_out(&mut self, mask: Mask<S>) {
        let (ior, flag) = (self.float(Slot::Ior), self.flag());
        self.1[place(Slot::Ior)] = mask.select(1.0 / ior, ior).to_array();
        self.1[FLAG] = mask.select(Floats::splat(self.0, 1.0), flag).to_array();
    }

    /// 1 where a plastic is nonlinear, or a principled surface is seen from inside.
    #[inline(always)]
    pub fn flag(&self) -> Floats<S> {
        self.at(FLAG)
    }
}
