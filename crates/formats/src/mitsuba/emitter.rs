//! Lights.

use glam::{DMat4, DQuat, DVec3, Vec3};
use tomales_scene::ri::Request;

use super::plugin::Plugin;
use super::{Passage, Translator};
use crate::script::{List, Script};
use crate::stream::Fallible;

fn light(kind: &str, list: &mut List) -> Request {
    Request::Light { kind: kind.into(), name: kind.into(), parameters: list.done() }
}

impl Translator<'_> {
    /// A light that stands by itself.
    pub(super) fn emitter(&mut self, emitter: &Plugin) -> Fallible<()> {
        let (mut list, mut to_world) = (List::default(), emitter.to_world()?);
        let (kind, strength) = match emitter.kind.as_str() {
            "point" => {
                to_world = emitter.triple("position")?.map_or(to_world, DMat4::from_translation);
                ("point", Some("intensity"))
            }
            "spot" => {
                let cutoff = emitter.float("cutoff_angle", 20.0)?;
                list.float("cutoffangle", cutoff)
                    .float("beamangle", emitter.float("beam_width", 0.75 * cutoff)?);
                ("spot", Some("intensity"))
            }
            "directional" => {
                if let Some(direction) = emitter.triple("direction")? {
                    let direction = direction
                        .try_normalize()
                        .ok_or_else(|| emitter.place.error("`direction` is zero"))?;
                    to_world = DMat4::from_quat(DQuat::from_rotation_arc(DVec3::Z, direction));
                }
                ("distant", Some("irradiance"))
            }
            "constant" => ("environment", Some("radiance")),
            "envmap" => {
                list.text("filename", &self.picture(emitter)?).integer("srgb", 1);
                list.color("radiance", Vec3::splat(emitter.float("scale", 1.0)?));
                ("environment", None)
            }
            "area" => return Err(emitter.place.error("an `area` emitter belongs inside its shape")),
            _ => return Err(emitter.unsupported()),
        };
        if let Some(name) = strength {
            self.input_or(emitter, name, 1.0)?.as_color(name, &mut list);
        }
        let mut script = Script(vec![Request::TransformBegin]);
        script.transform(to_world);
        script.0.extend([light(kind, &mut list), Request::TransformEnd]);
        self.opening.push(Passage::new(script, emitter));
        Ok(())
    }

    /// The light of a shape.
    pub(super) fn area_light(&mut self, emitter: &Plugin) -> Fallible<Request> {
        self.within(emitter, |this| {
            if emitter.kind != "area" {
                return Err(emitter.unsupported());
            }
            let mut list = List::default();
            this.input_or(emitter, "radiance", 1.0)?.as_color("radiance", &mut list);
            Ok(light("area", &mut list))
        })
    }
}
