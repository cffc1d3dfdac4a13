//! Changes to the current transform, and named coordinate systems.

use std::sync::Arc;

use glam::DMat4;
use tomales_diagnostics::Diagnostic;

use super::{Context, Outcome, require, unknown};
use crate::step::Step;
use crate::transform::Transform;

const STANDARD_SPACES: [&str; 8] =
    ["camera", "current", "world", "object", "shader", "screen", "raster", "NDC"];

#[derive(Clone, Copy)]
pub enum Change {
    Append(Step),
    Replace(DMat4),
}

impl Context<'_> {
    pub(super) fn change_transform(&mut self, change: Change) -> Outcome {
        if let Some(motion) = &mut self.motion {
            motion.changes.push(change);
        } else {
            let step = self.prepare(change);
            self.state.space.transform_mut().append(&step.matrix());
        }
        Ok(())
    }

    /// The step that is left to append, once a replacement has gone back to the base.
    pub(super) fn prepare(&mut self, change: Change) -> Step {
        match change {
            Change::Append(step) => step,
            Change::Replace(matrix) => {
                self.state.space.transform_mut().clone_from(&self.state.base);
                Step::Matrix(matrix)
            }
        }
    }

    /// Shaders and bounds see a moving coordinate system where it is at shutter open.
    pub(super) fn at_shutter_open(&self, transform: &Transform) -> DMat4 {
        transform.at(self.options.view.shutter[0].into())
    }

    pub(super) fn to_camera(&self) -> DMat4 {
        self.at_shutter_open(self.state.space.transform())
    }

    /// A procedural's names come too late for the rest of the world, so they are scoped.
    pub(super) fn name_space(&mut self, name: String) -> Outcome {
        if self.is_in_procedural() {
            return self.name_scoped_space(name);
        }
        check_space_name(&name)?;
        Arc::make_mut(&mut self.names.spaces).insert(name, self.state.space.transform().clone());
        Ok(())
    }

    pub(super) fn name_scoped_space(&mut self, name: String) -> Outcome {
        check_space_name(&name)?;
        let to_camera = self.to_camera().as_mat4();
        Arc::make_mut(&mut Arc::make_mut(&mut self.state.shaders).spaces.0).insert(name.clone(), to_camera);
        Arc::make_mut(&mut self.state.scoped_spaces).insert(name, self.state.space.transform().clone());
        Ok(())
    }

    pub(super) fn go_to_space(&mut self, name: &str) -> Outcome {
        let transform = self.space_named(name)?;
        *self.state.space.transform_mut() = transform;
        Ok(())
    }

    /// The matrix from one named coordinate system to another.
    pub fn between(&mut self, from: &str, to: &str) -> Result<DMat4, Diagnostic> {
        let (from, to) = (self.space_named(from)?, self.space_named(to)?);
        Ok(self.at_shutter_open(&to).inverse() * self.at_shutter_open(&from))
    }

    pub(super) fn space_named(&mut self, name: &str) -> Result<Transform, Diagnostic> {
        let needs_world = matches!(name, "world" | "screen" | "raster" | "NDC");
        require(!needs_world || self.world.is_some(), || format!("`{name}` space begins at `WorldBegin`"))?;
        match (name, &self.world) {
            ("camera" | "current", _) => Ok(Transform::default()),
            ("object" | "shader", _) => Ok(self.state.space.transform().clone()),
            ("world", Some(world)) => Ok(Transform::clone(&world.to_camera)),
            ("screen", _) => Ok(Transform::still(self.stage()?.view.to_screen().inverse())),
            ("raster", _) => Ok(Transform::still(self.stage()?.view.camera.to_raster().inverse())),
            ("NDC", _) => Ok(Transform::still(self.stage()?.view.to_ndc().inverse())),
            _ => {
                let (scoped, global) = (&self.state.scoped_spaces, &self.names.spaces);
                scoped.get(name).or_else(|| global.get(name)).cloned().ok_or_else(|| {
                    let mut known: Vec<&str> =
                        scoped.keys().chain(global.keys()).map(String::as_str).collect();
                    known.sort_unstable();
                    unknown("coordinate system", name, known.into_iter().chain(STANDARD_SPACES))
                })
            }
        }
    }
}

fn check_space_name(name: &str) -> Outcome {
    if STANDARD_SPACES.contains(&name) {
        return Err(Diagnostic::warning(format!("the coordinate system `{name}` cannot be redefined")));
    }
    Ok(())
}
