//! Where an object is while the shutter is open, in camera space.
//!
//! An object is diced and shaded in one pose. Its grids are then carried to each time key, and
//! move linearly between keys. Time runs from 0 at shutter open to 1 at shutter close.

use glam::{Affine3A, DMat4, Vec3};
use smallvec::{SmallVec, smallvec};
use tomales_math::Bounds;
use tomales_scene::{Content, Object};

#[derive(Debug)]
pub struct Motion {
    /// The placement in which the object is diced.
    pub to_camera: DMat4,
    /// One for a still object; otherwise from 0 to 1.
    pub times: SmallVec<[f32; 2]>,
    /// For each time, or none for a still object.
    keys: Vec<Key>,
}

#[derive(Debug)]
struct Key {
    /// From the pose in which the object is diced.
    carry: Option<Affine3A>,
    /// The keys of the deformation on either side, and the share of the second.
    shapes: (usize, usize, f32),
}

/// A moment of a deformation: the keys on either side, and the share of the second.
#[derive(Clone, Copy, Debug)]
pub struct Phase {
    pub from: usize,
    pub to: usize,
    pub share: f32,
}

impl Phase {
    pub const STILL: Self = Self { from: 0, to: 0, share: 0.0 };
}

/// The indices of the two `times` around `time`, and the share of the second.
fn locate(times: &[f32], time: f32) -> (usize, usize, f32) {
    let after = times.partition_point(|&key| key <= time);
    let (from, to) = (after.saturating_sub(1), after.min(times.len() - 1));
    (from, to, if from == to { 0.0 } else { (time - times[from]) / (times[to] - times[from]) })
}

/// A placement that flattens the object gets a trace of thickness, so that it has an inverse.
fn thickened(matrix: DMat4) -> DMat4 {
    let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.truncate());
    let size = axes.iter().map(|axis| axis.length()).fold(1e-30, f64::max);
    let mut thick = matrix;
    for flat in (0..3).filter(|&axis| axes[axis].length() < 1e-12 * size) {
        let normal = axes[(flat + 1) % 3].cross(axes[(flat + 2) % 3]).normalize_or(glam::DVec3::AXES[flat]);
        *thick.col_mut(flat) = (normal * size * 1e-12).extend(0.0);
    }
    thick
}

impl Motion {
    pub fn of(object: &Object) -> Self {
        let deformation = match &object.content {
            Content::Deforming(deformation) => &deformation.times[..],
            _ => &[0.0],
        };
        let mut to_camera = object.placement.to_camera;
        if object.placement.keys.is_none() && deformation.len() == 1 {
            return Self { to_camera, times: smallvec![0.0], keys: Vec::new() };
        }
        let placements = object.placement.keys.as_deref().unwrap_or_default();
        // Something that grows from nothing is diced where it is large.
        let volume = |matrix: &DMat4| matrix.determinant().abs();
        let largest = placements.iter().map(|key| key.1).max_by(|a, b| volume(a).total_cmp(&volume(b)));
        to_camera =
            largest.filter(|largest| volume(&to_camera) < 1e-3 * volume(largest)).unwrap_or(to_camera);
        let from_camera = thickened(to_camera).inverse();

        let placement_times: Vec<f32> = placements.iter().map(|key| key.0).collect();
        let all = placement_times.iter().chain(deformation).chain(&[0.0, 1.0]);
        let mut times: SmallVec<[f32; 2]> = all.map(|time| time.clamp(0.0, 1.0)).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        let key = |&time: &f32| {
            let carry = (!placements.is_empty()).then(|| {
                let (from, to, share) = locate(&placement_times, time);
                let placement =
                    placements[from].1 * f64::from(1.0 - share) + placements[to].1 * f64::from(share);
                (placement != to_camera)
                    .then(|| Affine3A::from_mat4((thickened(placement) * from_camera).as_mat4()))
            });
            Key { carry: carry.flatten().filter(Affine3A::is_finite), shapes: locate(deformation, time) }
        };
        Self { to_camera, keys: times.iter().map(key).collect(), times }
    }

    pub fn is_still(&self) -> bool {
        self.keys.is_empty()
    }

    /// From the diced pose to the other end of the shutter.
    pub fn travel(&self) -> Option<Affine3A> {
        self.keys.last()?.carry.or(self.keys[0].carry)
    }

    /// From the diced pose to that at `time`, unless the placement holds still. The object must move.
    pub fn carry_at(&self, time: f32) -> Option<Affine3A> {
        let (from, to, share) = locate(&self.times, time);
        self.keys[from].carry.or(self.keys[to].carry)?;
        let [from, to] = [from, to].map(|key| self.keys[key].carry.unwrap_or(Affine3A::IDENTITY));
        Some(Affine3A {
            matrix3: from.matrix3 + (to.matrix3 - from.matrix3) * share,
            translation: from.translation + (to.translation - from.translation) * share,
        })
    }

    /// The object must move.
    pub fn phase_at(&self, time: f32) -> Phase {
        let (before, after, along) = locate(&self.times, time);
        let ((from, _, start), (next, last, end)) = (self.keys[before].shapes, self.keys[after].shapes);
        let end = (next - from) as f32 + end;
        Phase { from, to: last.min(from + 1), share: start + (end - start) * along }
    }

    /// At each time, the bounds of what has `bounds` in the diced pose.
    pub fn carry_bounds(&self, bounds: Bounds) -> SmallVec<[Bounds; 2]> {
        let carried = |key: &Key| match key.carry {
            Some(carry) if !bounds.is_empty() => {
                let size = bounds.magnitudes();
                let terms = carry.matrix3.abs() * size + Vec3::from(carry.translation.abs());
                Bounds::of(bounds.corners().map(|corner| carry.transform_point3(corner)))
                    .padded(1e-6 * terms.max_element())
            }
            _ => bounds,
        };
        if self.is_still() { smallvec![bounds] } else { self.keys.iter().map(carried).collect() }
    }

    /// A grid's vertices at one of `times`, from its vertices at each key of the deformation.
    pub fn pose<'a>(&self, key: usize, positions: &'a [Vec<Vec3>], room: &'a mut Vec<Vec3>) -> &'a [Vec3] {
        let Some(&Key { carry, shapes: (from, to, share) }) = self.keys.get(key) else {
            return &positions[0];
        };
        if carry.is_none() && share == 0.0 {
            return &positions[from];
        }
        room.clear();
        let blended =
            positions[from].iter().zip(&positions[to]).map(|(&from, &to)| from + (to - from) * share);
        let carry = carry.unwrap_or(Affine3A::IDENTITY);
        room.extend(blended.map(|point| carry.transform_point3(point)));
        room
    }
}
