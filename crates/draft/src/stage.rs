//! A scene made ready for drafts: instances of shared models, in a hierarchy.
//!
//! *Stage space* is scene space turned to the world's axes, where most scenes have tight bounds.
//! *Model space* is an object's own, stretched to the size that it has in the scene.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use glam::{Affine3A, DMat3, DMat4, Vec3};
use rayon::prelude::*;
use tomales_geometry::Hierarchy;
use tomales_math::Bounds;
use tomales_scene::{Object, Scene};
use tomales_shading::Material;

use crate::cast::{drawable_objects, make_models, share_out};
use crate::model::Model;
use crate::record::Layout;

const LEAF_SIZE: usize = 16;

pub struct Stage {
    /// Its objects are those of the instances, in no particular order.
    pub(crate) scene: Scene,
    pub(crate) to_scene: DMat4,
    pub(crate) models: Vec<Model>,
    pub(crate) looks: Vec<Look>,
    /// The members of a cluster are consecutive.
    pub(crate) instances: Vec<Instance>,
    pub(crate) specks: Vec<Speck>,
    pub(crate) hierarchy: Hierarchy,
    /// For each cluster, the greatest of its members.
    pub(crate) girths: Vec<f32>,
}

pub struct Look {
    pub material: Arc<Material>,
    pub layout: Layout,
}

#[derive(Clone)]
pub struct Instance {
    /// From model space.
    pub to_stage: Affine3A,
    /// The model's.
    pub bounds: Bounds,
    /// The most that `to_stage` stretches an axis.
    pub scale: f32,
    pub color: [f32; 3],
    pub model: u32,
    pub look: u32,
    pub object: u32,
    pub is_two_sided: bool,
}

/// The little of an instance that culling and choosing need, kept apart so that it stays in the cache.
pub struct Speck {
    pub centre: Vec3,
    pub radius: f32,
    /// The radius of a disc that covers as much as it does.
    pub girth: f32,
    pub scale: f32,
    pub model: u32,
}

impl Stage {
    /// Works on the current thread pool. `None` if `cancelled` was set meanwhile.
    pub fn new(mut scene: Scene, cancelled: &AtomicBool) -> Option<Self> {
        scene.objects = drawable_objects(&mut scene, cancelled);
        let turn = DMat3::from_mat4(scene.film.view.world_to_camera.as_dmat4());
        let turn = turn / turn.determinant().abs().cbrt();
        let is_rigid = (turn.transpose() * turn).abs_diff_eq(DMat3::IDENTITY, 1e-3);
        let to_scene = if is_rigid { DMat4::from_mat3(turn) } else { DMat4::IDENTITY };

        let (looks, originals, casting) = share_out(&scene.objects);
        let models = make_models(&scene, &looks, &originals, cancelled)?;
        let from_scene = to_scene.inverse();
        let instance = |(index, (object, &[look, model])): (usize, (&Object, &[u32; 2]))| {
            let to_stage = affine(from_scene * originals[model as usize].placing(object));
            let Model { bounds, levels, .. } = &models[model as usize];
            let axes = [to_stage.x_axis, to_stage.y_axis, to_stage.z_axis];
            (!levels.is_empty()).then(|| Instance {
                to_stage,
                bounds: *bounds,
                scale: axes.iter().map(|axis| axis.length()).fold(0.0, f32::max),
                color: object.attributes.color,
                model,
                look,
                object: index as u32,
                is_two_sided: tomales_hider::is_two_sided(object),
            })
        };
        let instances: Vec<Instance> =
            scene.objects.par_iter().zip(&casting).enumerate().filter_map(instance).collect();
        let bounds: Vec<Bounds> = instances.par_iter().map(Instance::stage_bounds).collect();
        let hierarchy = Hierarchy::new(instances.len(), LEAF_SIZE, |index| bounds[index]);
        let in_order = hierarchy.members(hierarchy.root()).iter();
        let instances: Vec<Instance> = in_order.map(|&index| instances[index as usize].clone()).collect();
        let specks: Vec<Speck> =
            instances.par_iter().map(|instance| instance.speck(&models[instance.model as usize])).collect();
        let mut girths: Vec<f32> = Vec::new();
        for cluster in (0..=hierarchy.root()).map(|index| hierarchy.cluster(index)) {
            girths.push(match cluster.children {
                Some([first, second]) => girths[first as usize].max(girths[second as usize]),
                None => specks[cluster.places()].iter().map(|speck| speck.girth).fold(0.0, f32::max),
            });
        }
        Some(Self { scene, to_scene, models, looks, instances, specks, hierarchy, girths })
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// In scene space.
    pub fn bounds(&self) -> Bounds {
        self.hierarchy.cluster(self.hierarchy.root()).bounds.transformed(&self.to_scene)
    }
}

impl Instance {
    fn speck(&self, model: &Model) -> Speck {
        let centre = self.to_stage.transform_point3(self.bounds.centre());
        let reaches =
            self.bounds.corners().map(|corner| self.to_stage.transform_point3(corner).distance(centre));
        Speck {
            centre,
            radius: reaches.into_iter().fold(0.0, f32::max),
            girth: self.scale * (model.silhouette / std::f32::consts::PI).sqrt(),
            scale: self.scale,
            model: self.model,
        }
    }

    fn stage_bounds(&self) -> Bounds {
        Bounds::of(self.bounds.corners().map(|corner| self.to_stage.transform_point3(corner)))
    }
}

pub fn affine(matrix: DMat4) -> Affine3A {
    Affine3A::from_mat4(matrix.as_mat4())
}
