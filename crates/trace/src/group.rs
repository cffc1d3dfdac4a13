//! The objects of a scene, or of one procedural, under one accelerator.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DMat4;
use rayon::prelude::*;
use tomales_accel::{Boxes, Build};
use tomales_math::Bounds;
use tomales_scene::Object;
use tomales_shading::Workspace;

use crate::flat::{self, Polygons, Soup};
use crate::member::{Body, Member, Prototype, Standing};
use crate::solid::{self, SolidGroup};
use crate::world::World;

/// A mesh of this many faces is worth all the threads, before any ray asks for it.
const LARGE_MESH: usize = 20_000;

pub struct Group {
    /// One for each object.
    pub members: Vec<Member>,
    /// Still, flat shapes that have no other instance. One hierarchy over them all is quicker than two levels.
    pub pool: Option<Pool>,
    pub solids: Vec<SolidGroup>,
    /// Over the other members, and then the solids.
    pub boxes: Option<Boxes>,
}

pub struct Pool {
    pub polygons: Polygons,
    /// The member of each triangle.
    pub owners: Vec<u32>,
}

impl Group {
    /// `rank` is that of the procedural that made the objects, if one did.
    pub fn new(objects: &[Object], rank: Option<u32>, world: &World, build: Build) -> Self {
        let address =
            |object: &Object| object.content.shapes().first().map_or(0, |shape| Arc::as_ptr(shape).addr());
        let mut instances: HashMap<usize, u32> = HashMap::new();
        for run in objects.chunk_by(|a, b| address(a) == address(b)) {
            *instances.entry(address(&run[0])).or_default() += run.len() as u32;
        }
        let member = |workspace: &mut Workspace, (index, object): (usize, &Object)| {
            let standing = Standing {
                rank: rank.unwrap_or(index as u32),
                instances: instances[&address(object)],
                is_top: rank.is_none(),
            };
            Member::new(object, standing, world, workspace)
        };
        let (members, mut bounds): (Vec<Member>, Vec<Bounds>) = if build.parallel {
            objects.par_iter().enumerate().map_init(Workspace::default, member).unzip()
        } else {
            let mut workspace = Workspace::default();
            objects.iter().enumerate().map(|numbered| member(&mut workspace, numbered)).unzip()
        };

        let mut soup = Soup::default();
        let mut owners = Vec::new();
        for (index, (member, object)) in members.iter().zip(objects).enumerate() {
            match &member.body {
                Body::Pooled => {
                    soup.add(&object.content.shapes()[0], &object.placement.to_camera);
                    owners.resize(soup.indices.len(), index as u32);
                    bounds[index] = Bounds::EMPTY;
                }
                Body::Polygons(prototype)
                    if build.parallel && flat::face_count(&prototype.shape) > LARGE_MESH =>
                {
                    prototype.polygons.get_or_init(|| polygons(prototype, world, build));
                }
                _ => {}
            }
        }
        let pool = (!owners.is_empty()).then(|| Pool { polygons: soup.build(build), owners });
        let solids = solid::gather(objects, &mut bounds, build);
        let boxes = bounds.iter().any(|bounds| !bounds.is_empty()).then(|| Boxes::new(&bounds, build));
        world.cache.count(
            size_of_val(&members[..])
                + boxes.as_ref().map_or(0, Boxes::bytes)
                + pool.as_ref().map_or(0, |pool| pool.polygons.bytes() + size_of_val(&pool.owners[..])),
        );
        Self { members, pool, solids, boxes }
    }
}

pub fn polygons(prototype: &Prototype, world: &World, build: Build) -> Polygons {
    let mut soup = Soup::default();
    soup.add(&prototype.shape, &DMat4::IDENTITY);
    let polygons = soup.build(build);
    world.cache.count(polygons.bytes());
    polygons
}
