//! Solids: of all the crossings of their leaves, those at which a ray enters or leaves the whole.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;
use tomales_accel::{Boxes, Build};
use tomales_math::Bounds;
use tomales_scene::{Inside, Object};

use crate::query::Hit;

/// The members of one outermost solid.
pub struct SolidGroup {
    pub members: Vec<u32>,
    pub boxes: Boxes,
    /// By the number of the leaf.
    leaf_bounds: Vec<Bounds>,
}

/// Empties the bounds of objects that are in solids, and appends those of each solid.
pub fn gather(objects: &[Object], bounds: &mut Vec<Bounds>, build: Build) -> Vec<SolidGroup> {
    let (mut numbers, mut lists) = (HashMap::new(), Vec::<(Vec<u32>, Vec<Bounds>)>::new());
    for (index, object) in objects.iter().enumerate() {
        let Some((solid, leaf)) = &object.solid else { continue };
        let number = *numbers.entry(Arc::as_ptr(solid)).or_insert(lists.len());
        lists.resize_with(lists.len().max(number + 1), Default::default);
        let ((members, leaves), leaf) = (&mut lists[number], *leaf as usize);
        members.push(index as u32);
        leaves.resize(leaves.len().max(leaf + 1), Bounds::EMPTY);
        leaves[leaf] = leaves[leaf].union(bounds[index]);
    }
    let group = |(members, leaf_bounds): (Vec<u32>, Vec<Bounds>)| {
        let take = |&member: &u32| std::mem::replace(&mut bounds[member as usize], Bounds::EMPTY);
        let own: Vec<Bounds> = members.iter().map(take).collect();
        bounds.push(leaf_bounds.iter().copied().fold(Bounds::EMPTY, Bounds::union));
        SolidGroup { members, boxes: Boxes::new(&own, Build { parallel: false, ..build }), leaf_bounds }
    };
    lists.into_iter().map(group).collect()
}

impl SolidGroup {
    /// Sorts every crossing of a ray from `start` on, and keeps those on the solid's boundary.
    pub fn keep_boundaries(&self, start: Vec3, crossings: &mut Vec<Hit>) {
        crossings.sort_by(|a, b| a.order().partial_cmp(&b.order()).unwrap_or(std::cmp::Ordering::Equal));
        let mut inside = Inside::default();
        // A ray starts inside a leaf that it crosses an odd number of times.
        for (solid, leaf) in crossings.iter().filter_map(|hit| hit.object.solid.as_ref()) {
            if self.leaf_bounds.get(*leaf as usize).is_some_and(|bounds| bounds.contains(start)) {
                inside.cross(solid, *leaf);
            }
        }
        crossings
            .retain(|hit| hit.object.solid.as_ref().is_none_or(|(solid, leaf)| inside.cross(solid, *leaf)));
    }
}
