//! The rings at the corners of one face, packed together.

use glam::DVec3;
use smallvec::SmallVec;

use super::Scheme;
use super::ring::{Ring, Spoke};

#[derive(Clone, Debug)]
pub(super) struct Rings {
    hubs: SmallVec<[Hub; 4]>,
    /// A ring is added by pushing its spokes and then calling `close`.
    pub spokes: Vec<Spoke>,
}

#[derive(Clone, Copy, Debug)]
struct Hub {
    centre: DVec3,
    sharpness: f32,
    smooth: bool,
    first: usize,
    end: usize,
}

impl Rings {
    pub fn new() -> Self {
        // Enough for most faces, and small enough for an allocator's fastest path.
        Self { hubs: SmallVec::new(), spokes: Vec::with_capacity(18) }
    }

    pub fn clear(&mut self) {
        self.hubs.clear();
        self.spokes.clear();
    }

    /// Makes a ring of the spokes that were pushed since the last one.
    #[inline]
    pub fn close(&mut self, centre: DVec3, sharpness: f32) {
        let first = self.hubs.last().map_or(0, |hub| hub.end);
        // A face that doubles back on itself leaves a vertex one spoke, which is both of its edges.
        if let [only] = self.spokes[first..] {
            self.spokes.push(only);
        }
        let smooth = sharpness == 0.0 && self.spokes[first..].iter().all(|spoke| spoke.sharpness == 0.0);
        self.hubs.push(Hub { centre, sharpness, smooth, first, end: self.spokes.len() });
    }

    #[inline]
    pub fn push(&mut self, ring: Ring) {
        self.spokes.extend_from_slice(ring.spokes);
        self.close(ring.centre, ring.sharpness);
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.hubs.len()
    }

    /// Counts up to twice round the face.
    #[inline]
    pub fn at(&self, corner: usize) -> Ring<'_> {
        let hubs = self.hubs.as_slice();
        let Hub { centre, sharpness, smooth, first, end } =
            hubs[corner.checked_sub(hubs.len()).unwrap_or(corner)];
        Ring { centre, sharpness, smooth, spokes: &self.spokes[first..end] }
    }

    pub fn are_regular(&self, scheme: Scheme) -> bool {
        (0..self.count()).all(|corner| self.at(corner).is_regular(scheme))
    }

    pub fn refined(&self, scheme: Scheme) -> Self {
        let mut refined = Self { hubs: SmallVec::new(), spokes: Vec::with_capacity(self.spokes.len()) };
        for corner in 0..self.count() {
            self.at(corner).refine(scheme, &mut refined);
        }
        refined
    }
}
