//! `Resource`: the attribute state, saved under a name and restored in whole or in part.

use std::sync::Arc;

use tomales_diagnostics::Diagnostic;

use super::state::State;
use super::{Context, Outcome, choose, unknown};
use crate::Attributes;
use crate::ri::Parameters;

type Restore = fn(&mut State, &State);

const SUBSETS: [(&str, Restore); 6] = [
    ("all", State::clone_from),
    ("transform", |state, saved| state.space = saved.space.clone()),
    ("shading", restore_shading),
    ("geometrymodification", |state, saved| {
        state.inside_out = saved.inside_out;
        let attributes = Arc::make_mut(&mut state.attributes);
        attributes.two_sided = saved.attributes.two_sided;
        attributes.displacement_bound.clone_from(&saved.attributes.displacement_bound);
    }),
    ("geometrydefinition", |state, saved| {
        state.modelling = saved.modelling.clone();
        (state.detail, state.detail_range) = (saved.detail.clone(), saved.detail_range);
    }),
    ("hiding", |state, saved| {
        let Attributes { matte, visible_to_camera, cull_backfacing, .. } = *saved.attributes;
        let (rays, rest) = (saved.attributes.rays.clone(), Attributes::clone(&state.attributes));
        state.attributes = Arc::new(Attributes { matte, visible_to_camera, cull_backfacing, rays, ..rest });
    }),
];

fn restore_shading(state: &mut State, saved: &State) {
    (state.shaders, state.scoped_spaces) = (saved.shaders.clone(), saved.scoped_spaces.clone());
    (state.displacement_unit, state.has_bxdf) = (saved.displacement_unit, saved.has_bxdf);
    let Attributes { color, opacity, shading_rate, smooth, texture_coordinates, .. } = *saved.attributes;
    let (bxdf, rest) = (saved.attributes.bxdf.clone(), Attributes::clone(&state.attributes));
    state.attributes =
        Arc::new(Attributes { color, opacity, shading_rate, smooth, texture_coordinates, bxdf, ..rest });
}

impl Context<'_> {
    pub(super) fn resource(&mut self, name: String, kind: &str, parameters: &Parameters) -> Outcome {
        if kind != "attributes" {
            return Err(unknown("type of resource", kind, ["attributes"]));
        }
        let operation = parameters.text("operation").unwrap_or_default();
        if choose("resource operation", operation, &[("save", true), ("restore", false), ("concat", false)])?
        {
            Arc::make_mut(&mut self.names.resources).insert(name, self.state.clone());
            return Ok(());
        }
        let saved = self.names.resources.get(&name);
        let saved = saved.ok_or_else(|| Diagnostic::error(format!("there is no resource `{name}`")))?;
        let base = self.state.base.clone();
        for subset in parameters.text("subset").unwrap_or("all").split(',') {
            choose("subset of attributes", subset.trim(), &SUBSETS)?(&mut self.state, saved);
        }
        self.state.base = base;
        // The saved placement may be for the shutter of another world.
        self.state.space.transform_mut();
        Ok(())
    }
}
