//! Composite: collapses each sample's list of visible points, front to back, over its opaque hit.

use std::sync::Arc;

use glam::Vec3A;

use crate::frame::Frame;
use crate::visible::{ALPHA, DEPTH, EXTRAS, Lists, NONE, VisiblePoints};

#[derive(Default)]
pub struct Compositor {
    /// One sample's entries and their depths, nearest last.
    sorted: Vec<(f32, u32)>,
    /// The leaves of solids that the ray is inside, each by the address of its solid.
    inside: Vec<(usize, u32)>,
    extras: Vec<f32>,
}

impl Compositor {
    /// Leaves each sample's result in the planes.
    pub fn composite(&mut self, points: &mut VisiblePoints, frame: &Frame) {
        let has_solids = points.lists.owners.iter().any(|owner| owner.solid.is_some());
        let cells = if points.lists.entries.is_empty() { 0 } else { points.stride * points.cells.height() };
        for cell in 0..cells {
            if points.lists.heads[cell] != NONE {
                self.sort(&points.lists, cell);
                if has_solids {
                    self.keep_boundaries(&points.lists);
                }
                self.blend(points, cell, frame.wants_midpoint);
            }
        }
        if frame.wants_depth {
            let depths = &mut points.planes[DEPTH * points.plane_size..][..points.plane_size];
            depths
                .iter_mut()
                .for_each(|depth| *depth = if *depth < frame.optics.far { *depth } else { f32::INFINITY });
        }
    }

    /// Entries arrive roughly front to back, which suits an insertion sort. Of two at one depth,
    /// the earlier is in front.
    fn sort(&mut self, lists: &Lists, cell: usize) {
        self.sorted.clear();
        let mut index = lists.heads[cell];
        while index != NONE {
            let entry = &lists.entries[index as usize];
            let mut place = self.sorted.len();
            self.sorted.push((entry.depth, index));
            while place > 0 && self.sorted[place - 1].0 < entry.depth {
                self.sorted[place] = self.sorted[place - 1];
                place -= 1;
            }
            self.sorted[place] = (entry.depth, index);
            index = entry.next;
        }
    }

    /// Drops the crossings of solids' leaves at which the ray neither enters nor leaves the whole solid.
    fn keep_boundaries(&mut self, lists: &Lists) {
        let owner = |index: u32| &lists.owners[lists.entries[index as usize].owner as usize];
        let cross = |inside: &mut Vec<(usize, u32)>, leaf: (usize, u32)| match inside
            .iter()
            .position(|&other| other == leaf)
        {
            Some(place) => drop(inside.swap_remove(place)),
            None => inside.push(leaf),
        };
        // A ray starts inside a leaf that it crosses an odd number of times.
        self.inside.clear();
        for owner in self.sorted.iter().map(|&(_, index)| owner(index)).filter(|owner| owner.surrounds_eye) {
            if let Some((solid, leaf)) = &owner.solid {
                cross(&mut self.inside, (Arc::as_ptr(solid).addr(), *leaf));
            }
        }
        self.sorted.reverse();
        self.sorted.retain(|&(_, index)| {
            let Some((solid, leaf)) = &owner(index).solid else { return true };
            let address = Arc::as_ptr(solid).addr();
            let holds = |inside: &[(usize, u32)]| solid.contains(&|leaf| inside.contains(&(address, leaf)));
            let before = holds(&self.inside);
            cross(&mut self.inside, (address, *leaf));
            before != holds(&self.inside)
        });
        self.sorted.reverse();
    }

    fn blend(&mut self, points: &mut VisiblePoints, cell: usize, wants_midpoint: bool) {
        let VisiblePoints { planes, plane_size, lists, .. } = points;
        let at = |plane: usize| plane * *plane_size + cell;
        let extra_floats = planes.len() / *plane_size - EXTRAS;
        self.extras.clear();
        self.extras.resize(extra_floats, 0.0);
        let mean = |channels: Vec3A| channels.element_sum() / 3.0;
        let limit = planes[at(DEPTH)];
        let (mut color, mut held_out, mut clear) = (Vec3A::ZERO, Vec3A::ZERO, Vec3A::ONE);
        let mut opaque_depths = [None; 2];
        for &(depth, index) in self.sorted.iter().rev().take_while(|&&(depth, _)| depth <= limit) {
            let entry = &lists.entries[index as usize];
            let opacity = Vec3A::from(entry.opacity).clamp(Vec3A::ZERO, Vec3A::ONE);
            if lists.owners[entry.owner as usize].matte {
                held_out += clear * opacity;
            } else {
                color += clear * Vec3A::from(entry.color);
                let extras = &lists.extras[index as usize * extra_floats..];
                self.extras.iter_mut().zip(extras).for_each(|(sum, value)| *sum += mean(clear) * value);
            }
            clear *= 1.0 - opacity;
            if opacity == Vec3A::ONE {
                opaque_depths = [opaque_depths[0].or(Some(depth)), opaque_depths[0].map(|_| depth)];
                if !wants_midpoint || opaque_depths[1].is_some() {
                    break;
                }
            }
        }
        color += clear * Vec3A::new(planes[at(0)], planes[at(1)], planes[at(2)]);
        [planes[at(0)], planes[at(1)], planes[at(2)]] = color.to_array();
        planes[at(ALPHA)] = 1.0 - mean(held_out + clear * (1.0 - planes[at(ALPHA)]));
        if let [Some(first), second] = opaque_depths {
            planes[at(DEPTH)] = 0.5 * (first + second.unwrap_or(first));
        }
        for (extra, sum) in self.extras.iter().enumerate() {
            planes[at(EXTRAS + extra)] = sum + mean(clear) * planes[at(EXTRAS + extra)];
        }
    }
}
