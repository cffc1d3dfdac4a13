//! An object as rays see it: the body that they meet, and the way into that body's space.

use std::sync::{Arc, OnceLock};

use glam::{Affine3, Affine3A, DMat4, DVec4, Mat3A, Vec3A};
use tomales_accel::Ray;
use tomales_geometry::dice::{Dicer, Ruler};
use tomales_geometry::{Form, Implicit, Shape};
use tomales_hider::{Motion, bound_object, is_opaque, is_two_sided};
use tomales_math::Bounds;
use tomales_scene::{Content, Object, ShadowOpacity};
use tomales_shading::{RayKind, Workspace};

use crate::flat::{self, Polygons};
use crate::group::Group;
use crate::strands::Strands;
use crate::tessellation::Tessellation;
use crate::world::World;

/// A curved shape with this many instances is diced once for all that are about as far away.
const MANY_INSTANCES: u32 = 16;
/// A procedural may give its shapes to other procedurals too, so only small ones are pooled.
const MOST_POOLED_BELOW: usize = 1024;

/// In pixels. Wider curves are the Reyes hider's ribbons, which face the camera.
const WIDEST_STRAND: f32 = 6.0;

pub struct Member {
    pub body: Body,
    /// From camera space, in the pose in which the object is shaded.
    pub to_body: Affine3,
    pub motion: Option<Box<Motion>>,
    /// The place in the scene of the object, or of its outermost procedural.
    pub rank: u32,
    /// The largest coordinate of its bounds.
    pub magnitude: f32,
    /// A bit for each [`RayKind`] that sees it.
    seen_by: u8,
    /// Whether the front is against `dPdu ^ dPdv` of the body.
    pub is_flipped: bool,
    /// Whether the camera sees only its front.
    pub is_one_sided: bool,
    pub stops_shadow_rays: bool,
    /// Whether it exists for only some values of the dissolve.
    pub dissolves: bool,
}

pub enum Body {
    /// Its triangles are in the group's pool.
    Pooled,
    Polygons(Arc<Prototype>),
    Strands(Arc<Prototype>),
    Quadric(Box<Implicit>),
    Diced(Arc<Tessellation>),
    Procedural(Box<OnceLock<(Vec<Object>, Group)>>),
}

/// What the instances of a shape share, in object space. Each part is made when first needed.
pub struct Prototype {
    /// Held so that no other shape takes its address.
    pub shape: Arc<Shape>,
    /// `None` unless it is flat.
    flat_bounds: OnceLock<Option<Bounds>>,
    pub polygons: OnceLock<Polygons>,
    pub strands: OnceLock<Strands>,
}

impl Prototype {
    pub fn new(shape: &Arc<Shape>) -> Self {
        Self {
            shape: shape.clone(),
            flat_bounds: OnceLock::new(),
            polygons: OnceLock::new(),
            strands: OnceLock::new(),
        }
    }
}

/// What an object's group knows of it.
#[derive(Clone, Copy)]
pub struct Standing {
    pub rank: u32,
    /// How many objects of the group have its shape.
    pub instances: u32,
    pub is_top: bool,
}

/// The inverse of a placement, if a ray can be carried through it.
fn inverse(placement: &DMat4) -> Option<Affine3> {
    let lengths = [placement.x_axis, placement.y_axis, placement.z_axis].map(|axis| axis.length());
    let longest = lengths.into_iter().fold(0.0, f64::max);
    let is_sound = placement.row(3) == DVec4::W && placement.determinant().abs() > 1e-9 * longest.powi(3);
    is_sound.then(|| Affine3::from_mat4(placement.inverse().as_mat4())).filter(Affine3::is_finite)
}

/// Whether curves are so thin on screen that the shape of their joints and ends does not show.
fn is_thin(shape: &Arc<Shape>, motion: &Motion, bounds: &Bounds, world: &World) -> bool {
    let ruler = Ruler::new(world.frame.frustum, 1.0);
    Dicer::new([shape.clone()], motion.to_camera, ruler).widest()
        < WIDEST_STRAND * ruler.step_at(bounds.magnitudes())
}

impl Member {
    /// The member, and its bounds over the whole shutter.
    pub fn new(
        object: &Object,
        standing: Standing,
        world: &World,
        workspace: &mut Workspace,
    ) -> (Self, Bounds) {
        let (attributes, motion) = (&object.attributes, Motion::of(object));
        let mut to_body = inverse(&motion.to_camera);
        let (body, bounds) = choose_body(object, &motion, to_body.is_some(), standing, world, workspace);
        if matches!(&body, Body::Diced(tessellation) if !tessellation.is_shared()) {
            to_body = None;
        }
        let kinds = [RayKind::Camera, RayKind::Specular, RayKind::Diffuse, RayKind::Transmission];
        let is_procedural = matches!(body, Body::Procedural(_));
        // What a procedural makes may have attributes of its own.
        let is_seen =
            |&kind: &RayKind| attributes.is_visible_to(kind) || is_procedural && kind != RayKind::Camera;
        let has_sides = object.content.shapes().iter().all(|shape| shape.form.has_sides());
        let is_opaque = !is_procedural && is_opaque(object);
        let member = Self {
            body,
            to_body: to_body.unwrap_or(Affine3::IDENTITY),
            rank: standing.rank,
            magnitude: bounds.magnitudes().max_element(),
            seen_by: kinds.into_iter().filter(is_seen).map(|kind| 1 << kind as u8).sum(),
            is_flipped: (has_sides && object.reversed)
                != (to_body.is_some() && motion.to_camera.determinant() < 0.0),
            is_one_sided: !is_two_sided(object),
            stops_shadow_rays: is_opaque || attributes.rays.shadow_opacity == ShadowOpacity::Opaque,
            dissolves: object.presence != [0.0, 1.0],
            motion: (!is_procedural && !motion.is_still()).then(|| Box::new(motion)),
        };
        (member, bounds)
    }

    #[inline(always)]
    pub fn is_seen_by(&self, kind: RayKind) -> bool {
        self.seen_by & 1 << kind as u8 != 0
    }

    /// From the pose in which the object is shaded to that at `time`.
    #[inline]
    pub fn carry(&self, time: f32) -> Option<Affine3A> {
        self.motion.as_ref()?.carry_at(time)
    }

    /// A ray at `time`, carried to the pose in which the object is shaded.
    #[inline(always)]
    pub fn posed(&self, ray: &Ray, time: f32) -> Ray {
        self.carry(time).map_or(*ray, |carry| transformed(ray, &carry.inverse()))
    }

    #[inline(always)]
    pub fn in_body(&self, posed: &Ray) -> Ray {
        transformed(posed, &self.to_body.into())
    }

    /// Turns `dPdu ^ dPdv` of the body into a normal toward the front.
    #[inline]
    pub fn normal_to_camera(&self, normal: Vec3A) -> Vec3A {
        let normal = Mat3A::from(self.to_body.matrix3).transpose_mul_vec3a(normal);
        if self.is_flipped { -normal } else { normal }
    }
}

#[inline(always)]
fn transformed(ray: &Ray, transform: &Affine3A) -> Ray {
    Ray {
        origin: transform.transform_point3a(ray.origin),
        direction: transform.transform_vector3a(ray.direction),
        ..*ray
    }
}

/// The cheapest body that is true to the object. Dicing in camera space serves for any.
fn choose_body(
    object: &Object,
    motion: &Motion,
    has_inverse: bool,
    standing: Standing,
    world: &World,
    workspace: &mut Workspace,
) -> (Body, Bounds) {
    let Some(shape) = object.content.shapes().first() else {
        return (Body::Procedural(Box::default()), bound_object(object, world.frame, workspace).0);
    };
    let is_displaced = object.attributes.rays.displacements && object.material.needs().moves_points;
    let is_placed = has_inverse && !is_displaced;
    let is_rigid = is_placed && matches!(object.content, Content::Shape(_));
    if is_rigid && let Some(found) = flat_body(object, shape, motion, standing, world) {
        return found;
    }
    let (bounds, probed) = bound_object(object, world.frame, workspace);
    let body = match &shape.form {
        Form::Surface(surface) if is_rigid && let Some(implicit) = surface.implicit() => {
            Body::Quadric(Box::new(implicit))
        }
        Form::Points(_) if is_placed => Body::Strands(world.prototype(object)),
        Form::Curves(_)
            if is_placed && shape.normals().is_none() && is_thin(shape, motion, &bounds, world) =>
        {
            Body::Strands(world.prototype(object))
        }
        _ => {
            let is_common = is_rigid && (standing.instances >= MANY_INSTANCES);
            let shared = is_common.then(|| world.shared_tessellation(object, &motion.to_camera, &bounds));
            let own =
                || Arc::new(Tessellation::in_camera_space(probed.filter(|_| is_displaced), bounds, world));
            Body::Diced(shared.flatten().unwrap_or_else(own))
        }
    };
    (body, bounds)
}

fn flat_body(
    object: &Object,
    shape: &Shape,
    motion: &Motion,
    standing: Standing,
    world: &World,
) -> Option<(Body, Bounds)> {
    (flat::face_count(shape) > 0).then(|| flat::corners(shape, 0))??;
    let own_bounds = || flat::is_flat(shape).then(|| flat::bounds(shape));
    let is_alone =
        standing.instances == 1 && (standing.is_top || flat::face_count(shape) <= MOST_POOLED_BELOW);
    let (body, bounds) = if is_alone && motion.is_still() && object.solid.is_none() {
        (Body::Pooled, own_bounds()?)
    } else {
        let prototype = world.prototype(object);
        let bounds = (*prototype.flat_bounds.get_or_init(own_bounds))?;
        (Body::Polygons(prototype), bounds)
    };
    let keys = motion.carry_bounds(bounds.transformed(&motion.to_camera));
    Some((body, keys.into_iter().fold(Bounds::EMPTY, Bounds::union)))
}

/// Whether rays meet chords in place of the object's true surface.
pub fn is_curved(object: &Object) -> bool {
    match &object.content {
        Content::Shape(shape) => {
            matches!(&shape.form, Form::Surface(surface) if surface.implicit().is_none() && !flat::is_flat(shape))
        }
        _ => true,
    }
}
