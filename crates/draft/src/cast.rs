//! Which objects a stage holds, and the materials and models that they share.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::{DMat4, DVec3};
use rayon::prelude::*;
use tomales_diagnostics::Log;
use tomales_film::{Film, FilmSpec};
use tomales_geometry::Shape;
use tomales_hider::{Frame, Subject};
use tomales_image::WritePolicy;
use tomales_scene::{Content, Object, Scene};

use crate::model::{Measures, Model};
use crate::record::Layout;
use crate::stage::{Look, affine};
use crate::tessellate::{Tessellator, Tools};

/// The triangles that the diced models share out, and the most for any one.
const DICED_TRIANGLES: [usize; 2] = [4 << 20, 1 << 20];
/// Procedurals are expanded, the largest on screen first, until their contents are this many objects.
const MOST_EXPANDED: usize = 1 << 20;
/// A draft has no transparency. What is clearer than this is left out, and the rest is opaque.
const LEAST_OPACITY: f32 = 0.25;

/// The first object to need a model, which is diced where that one stands.
pub struct Original {
    object: usize,
    look: usize,
    /// From the object's space to the model's, unless its placement cannot be undone.
    stretch: Option<DVec3>,
}

impl Original {
    /// From model space to scene space, for any object that shares the model.
    pub fn placing(&self, object: &Object) -> DMat4 {
        let placed = |stretch: DVec3| object.placement.to_camera * DMat4::from_scale(stretch.recip());
        self.stretch.map_or(DMat4::IDENTITY, placed)
    }
}

fn shape_of(object: &Object) -> &Arc<Shape> {
    &object.content.shapes()[0]
}

/// The objects that have shapes and show, with one level of each `DetailRange`.
pub fn drawable_objects(scene: &mut Scene, cancelled: &AtomicBool) -> Vec<Object> {
    let (mut drawable, mut fresh) = (Vec::new(), std::mem::take(&mut scene.objects));
    let mut room = MOST_EXPANDED;
    while !fresh.is_empty() {
        let mut procedurals = Vec::new();
        for object in fresh.drain(..) {
            let ([first, last], attributes) = (object.presence, &object.attributes);
            match &object.content {
                _ if !attributes.visible_to_camera || !(first..last).contains(&0.5) => {}
                Content::Procedural(procedural) => {
                    let detail =
                        scene.camera.detail(&procedural.bound().corners_under(&object.placement.to_camera));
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
pub fn share_out(objects: &[Object]) -> (Vec<Look>, Vec<Original>, Vec<[u32; 2]>) {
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

pub fn make_models(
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
    let most_triangles = (DICED_TRIANGLES[0] / originals.len().max(1)).min(DICED_TRIANGLES[1]);
    let model = |tools: &mut Tools, original: &Original| {
        if cancelled.load(Ordering::Relaxed) {
            return None;
        }
        let (object, layout) = (&scene.objects[original.object], &looks[original.look].layout);
        let size = Subject::new(object, &frame).dicer.whole().bounds.size().length();
        let to_model = affine(original.placing(object).inverse());
        let scale = original.stretch.map_or(1.0, |stretch| stretch.max_element() as f32);
        let mut tessellator = Tessellator::new(&frame, object, layout, to_model, tools);
        Some(Model::new(&mut tessellator, shape_of(object), Measures { scale, size, most_triangles }))
    };
    originals.par_iter().map_init(Tools::default, model).collect()
}
