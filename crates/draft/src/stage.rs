//! A scene made ready for drafts: instances of shared models, in a hierarchy.
//!
//! *Stage space* is scene space turned to the world's axes, where most scenes have tight bounds.
//! *Model space* is an object's own, stretched to the size that it has in the scene.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::{Affine3A, DMat3, DMat4, DVec3, Vec3};
use rayon::prelude::*;
use tomales_diagnostics::Log;
use tomales_film::{Film, FilmSpec};
use tomales_geometry::{Hierarchy, Shape};
use tomales_hider::{Frame, Subject};
use tomales_image::WritePolicy;
use tomales_math::Bounds;
use tomales_scene::{Content, Object, Scene};
use tomales_shading::Material;

use crate::model::Model;
use crate::record::Layout;
use crate::tessellate::{Tessellator, Tools};

const LEAF_SIZE: usize = 16;
/// The triangles that the diced models share out, and the most for any one.
const DICED_TRIANGLES: [usize; 2] = [4 << 20, 1 << 20];
/// Procedurals are expanded, the largest on screen first, until their contents are this many objects.
const MOST_EXPANDED: usize = 1 << 20;
/// A draft has no transparency. What is clearer than this is left out, and the rest is opaque.
const LEAST_OPACITY: f32 = 0.25;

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

/// The first object to need a model, which is diced where that one stands.
struct Original {
    object: usize,
    look: usize,
    /// From the object's space to the model's, unless its placement cannot be undone.
    stretch: Option<DVec3>,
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

impl Original {
    /// From model space to scene space, for any object that shares the model.
    fn placing(&self, object: &Object) -> DMat4 {
        let placed = |stretch: DVec3| object.placement.to_camera * DMat4::from_scale(stretch.recip());
        self.stretch.map_or(DMat4::IDENTITY, placed)
    }
}

pub fn affine(matrix: DMat4) -> Affine3A {
    Affine3A::from_mat4(matrix.as_mat4())
}

fn shape_of(object: &Object) -> &Arc<Shape> {
    &object.content.shapes()[0]
}

/// The objects that have shapes and show, with one level of each `DetailRange`.
fn drawable_objects(scene: &mut Scene, cancelled: &AtomicBool) -> Vec<Object> {
    let (mut drawable, mut fresh) = (Vec::new(), std::mem::take(&mut scene.objects));
    let mut room = MOST_EXPANDED;
    while !fresh.is_empty() {
        let mut procedurals = Vec::new();
        for object in fresh.drain(..) {
            let ([first, last], attributes) = (object.presence, &object.attributes);
            match &object.content {
                _ if !attributes.visible_to_camera || !(first..last).contains(&0.5) => {}
                Content::Procedural(procedural) => {
                    let place = |corner: Vec3| object.placement.to_camera.project_point3(corner.as_dvec3());
                    let detail = scene.camera.detail(&procedural.bound().corners().map(place));
                    procedurals.push((detail, procedural.clone()));
                }
                _ if attributes.opacity.iter().all(|&opacity| opacity < LEAST_OPACITY) => {}
                _ => drawable.push(object),
            }
        }
        procedurals.sort_by(|a, b| b.0.total_cmp(&a.0));
        for group in procedurals.chunks(64) {
            if fresh.len() < room && !cancelled.load(Ordering::Relaxed) {
                // The camera may yet turn to what is small or unseen now.
                let expand = |(detail, procedural): &(f32, Arc<dyn tomales_scene::Procedural>)| {
                    procedural.expand(detail.clamp(1e3, 1e5))
                };
                fresh.par_extend(group.par_iter().flat_map_iter(expand));
            }
        }
        room = room.saturating_sub(fresh.len());
    }
    drawable
}

/// Finds the distinct materials and models, and the number of each for every object.
fn share_out(objects: &[Object]) -> (Vec<Look>, Vec<Original>, Vec<[u32; 2]>) {
    let (mut looks, mut originals) = (Vec::new(), Vec::new());
    let (mut known_looks, mut layouts, mut known_models) = (HashMap::new(), HashMap::new(), HashMap::new());
    let cast = |(index, object): (usize, &Object)| {
        let (material, shape) = (&object.material, shape_of(object));
        let (look, layout_number) = *known_looks.entry(Arc::as_ptr(material)).or_insert_with(|| {
            let (layout, fresh_number) = (Layout::new(material, shape), layouts.len());
            let number = *layouts.entry(layout.clone()).or_insert(fresh_number);
            looks.push(Look { material: material.clone(), layout });
            (looks.len() - 1, number)
        });
        let matrix = &object.placement.to_camera;
        let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let stretch = DVec3::from(axes.map(|axis| axis.truncate().length()));
        let is_plain =
            matrix.row(3) == glam::DVec4::W && matrix.determinant().abs() > 1e-3 * stretch.element_product();
        let key = (
            Arc::as_ptr(shape),
            layout_number,
            material.needs().moves_points.then_some(look),
            object.attributes.texture_coordinates.map(|corner| corner.map(f32::to_bits)),
            (!is_plain).then_some(index),
        );
        let model = *known_models.entry(key).or_insert_with(|| {
            originals.push(Original { object: index, look, stretch: is_plain.then_some(stretch) });
            originals.len() - 1
        });
        [look as u32, model as u32]
    };
    let casting = objects.iter().enumerate().map(cast).collect();
    (looks, originals, casting)
}

fn make_models(
    scene: &Scene,
    looks: &[Look],
    originals: &[Original],
    cancelled: &AtomicBool,
) -> Option<Vec<Model>> {
    // The final render reports the scene's faults.
    let log = Log::default();
    let film =
        Film::new(&FilmSpec { displays: Vec::new(), ..scene.film.clone() }, &WritePolicy::default(), &log);
    let frame = Frame::new(scene, &film.ok()?, &log);
    let most = (DICED_TRIANGLES[0] / originals.len().max(1)).min(DICED_TRIANGLES[1]);
    let model = |tools: &mut Tools, original: &Original| {
        if cancelled.load(Ordering::Relaxed) {
            return None;
        }
        let (object, layout) = (&scene.objects[original.object], &looks[original.look].layout);
        let size = Subject::new(object, &frame).dicer.whole().bounds.size().length();
        let to_model = affine(original.placing(object).inverse());
        let scale = original.stretch.map_or(1.0, |stretch| stretch.max_element() as f32);
        let mut tessellator = Tessellator::new(&frame, object, layout, to_model, tools);
        Some(Model::new(&mut tessellator, shape_of(object), scale, size, most))
    };
    originals.par_iter().map_init(Tools::default, model).collect()
}
