//! Blobbies, which become meshes once their size on the screen is known, and the depth maps that repel them.

use std::sync::Arc;

use glam::{DMat4, DVec3};
use tomales_diagnostics::Diagnostic;
use tomales_geometry::{Blobby, Ground};
use tomales_image::{Footprints, Lookup, Texture, TextureSystem};
use tomales_math::Bounds;

use super::procedurals::Recipe;
use super::{Context, Outcome};
use crate::ri::{Origin, Request};

/// The tile cache of one repelling depth map.
const GROUND_MEMORY: usize = 16 << 20;

impl Context<'_> {
    pub(super) fn blobby(&mut self, request: Request, origin: &dyn Origin) -> Outcome {
        let Request::Blobby { leaf_count, code, floats, strings, parameters } = request else {
            return Ok(());
        };
        let mut grounds = Vec::new();
        for name in &strings {
            let ground = (!name.is_empty()).then(|| self.ground(name, origin));
            grounds.push(ground.and_then(|ground| ground.map_err(|error| self.report(error, origin)).ok()));
        }
        let variables = self.variables(parameters, origin);
        let blobby = Blobby::new(leaf_count as usize, &code, &floats, &grounds, variables)
            .map_err(|error| Diagnostic::error(format!("`Blobby`: {error}")))?;
        match &mut self.motion {
            Some(motion) => motion.blobbies.push(blobby),
            None => self.add_blobbies(vec![0.0], vec![blobby], origin)?,
        }
        Ok(())
    }

    pub(super) fn add_blobbies(
        &mut self,
        times: Vec<f32>,
        keys: Vec<Blobby>,
        origin: &dyn Origin,
    ) -> Outcome {
        let bound = keys.iter().map(Blobby::bound).fold(Bounds::EMPTY, Bounds::union);
        if bound.is_empty() { Ok(()) } else { self.delay(Recipe::Blobby { times, keys }, bound, origin) }
    }

    fn ground(&mut self, name: &str, origin: &dyn Origin) -> Result<Arc<dyn Ground>, Diagnostic> {
        let texture = TextureSystem::new(self.texture_folders(origin), GROUND_MEMORY).open(name);
        let texture = texture.map_err(|error| Diagnostic::error(error.to_string()))?;
        let view =
            texture.info().view.ok_or_else(|| Diagnostic::error(format!("`{name}` is not a depth map")))?;
        let world = self.space_named("world")?;
        let to_world = self.at_shutter_open(&world).inverse() * self.to_camera();
        let [to_camera, to_screen] =
            [view.world_to_camera, view.world_to_screen].map(|matrix| matrix.as_dmat4() * to_world);
        Ok(Arc::new(DepthMap { texture, to_camera, to_screen }))
    }
}

/// The matrices lead from the blobby's object space to the spaces of the map's camera.
#[derive(Debug)]
struct DepthMap {
    texture: Arc<Texture>,
    to_camera: DMat4,
    to_screen: DMat4,
}

impl Ground for DepthMap {
    fn height(&self, point: DVec3) -> f64 {
        let screen = self.to_screen.project_point3(point).truncate();
        let (s, t) = ([0.5 + 0.5 * screen.x as f32], [0.5 - 0.5 * screen.y as f32]);
        let place = Footprints { center: [&s, &t], edges: [[&[0.0]; 2]; 2] };
        let mut depth = [0.0];
        let found = screen.abs().max_element() < 1.0
            && self.texture.texture(&place, &Lookup::default(), &mut [&mut depth]).is_ok();
        if found && depth[0].is_finite() {
            f64::from(depth[0]) - self.to_camera.transform_point3(point).z
        } else {
            f64::INFINITY
        }
    }
}
