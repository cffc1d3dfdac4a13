//! The leaves of a triangle hierarchy. Consecutive triangles that share an edge are kept as one
//! quad, which halves the builder's work and saves a third of the corners. A leaf holds a quad in
//! each vector lane.
//!
//! ```text
//!   tip --- end     Each triangle is its own end of the shared edge,
//!    |    /  |      its tip, and the other end.
//!   end --- tip
//! ```

use fearless_simd::mask32x8;
use fearless_simd::prelude::*;
use glam::{Vec3, Vec3A};

use crate::bvh::{Floats, WIDTH, members};
use crate::ray::{Extent, Item};
use crate::watertight::{Axis, Shear, cross};
use crate::{Crossing, Ray};

/// Marks an item that is a triangle together with the next.
const PAIRED: u32 = 1 << 31;

const SLOTS: usize = 2 * WIDTH;

/// Indexed triangles.
#[derive(Clone, Copy)]
pub(crate) struct Mesh<'a> {
    pub positions: &'a [Vec3],
    pub indices: &'a [[u32; 3]],
}

impl Mesh<'_> {
    /// `None` unless all the corners exist and are finite.
    #[inline]
    pub fn corners(&self, triangle: usize) -> Option<[Vec3A; 3]> {
        let [a, b, c] = *self.indices.get(triangle)?;
        let corner = |index: u32| self.positions.get(index as usize).map(|&point| Vec3A::from(point));
        let [a, b, c] = [corner(a)?, corner(b)?, corner(c)?];
        (a.is_finite_mask() & b.is_finite_mask() & c.is_finite_mask()).all().then_some([a, b, c])
    }

    /// An item for each quad and each lone triangle, and the exact box around them.
    pub fn quads(&self) -> (Vec<Item>, Extent) {
        assert!(self.indices.len() < PAIRED as usize, "too many triangles in one mesh");
        let mut items = Vec::with_capacity(self.indices.len().div_ceil(2));
        let mut all = Extent::EMPTY;
        let mut triangle = 0;
        while triangle < self.indices.len() {
            let mut index = triangle;
            triangle += 1;
            let Some(first) = self.corners(index) else { continue };
            let mut extent = extent_of(first);
            if let Some(second) = self.corners(triangle).filter(|second| join(first, *second).is_some()) {
                extent = extent.union(extent_of(second));
                index |= PAIRED as usize;
                triangle += 1;
            }
            all = all.union(extent);
            items.extend(Item::new(index, extent));
        }
        (items, all)
    }
}

#[inline]
pub(crate) fn extent_of([a, b, c]: [Vec3A; 3]) -> Extent {
    Extent { min: a.min(b).min(c), max: a.max(b).max(c) }
}

/// If two triangles share exactly one edge, what each of their corners is: 0 for the triangle's own
/// end, 1 for its tip, and 2 for the other end.
#[inline]
fn join(first: [Vec3A; 3], second: [Vec3A; 3]) -> Option<[[u8; 3]; 2]> {
    let among_first = |point: Vec3A| {
        u8::from(point == first[0]) | u8::from(point == first[1]) << 1 | u8::from(point == first[2]) << 2
    };
    let matches = second.map(among_first);
    let of_first = match matches[0] + matches[1] + matches[2] {
        sum if sum != matches[0] | matches[1] | matches[2] => return None,
        0b101 => [0, 1, 2],
        0b110 => [1, 0, 2],
        0b011 => [0, 2, 1],
        _ => return None,
    };
    let of_second = matches.map(|bit| if bit == 0 { 1 } else { 2 - of_first[bit.trailing_zeros() as usize] });
    (matches.iter().filter(|&&bit| bit == 0).count() == 1).then_some([of_first, of_second])
}

/// A quad's triangles are in two slots, [`WIDTH`] apart.
#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct Quads {
    /// By axis, then end or tip, then slot.
    points: [[[f32; SLOTS]; 2]; 3],
    first_triangles: [u32; WIDTH],
    /// For each slot, what [`join`] gave, in two bits a corner.
    orders: [u8; SLOTS],
    /// A bit for each slot in use.
    filled: u32,
}

impl Quads {
    pub fn new(mesh: Mesh, items: &[Item]) -> Self {
        let mut quads = Self {
            points: [[[0.0; SLOTS]; 2]; 3],
            first_triangles: [0; WIDTH],
            orders: [0; SLOTS],
            filled: 0,
        };
        let corners = |triangle: u32| {
            mesh.indices[triangle as usize].map(|index| Vec3A::from(mesh.positions[index as usize]))
        };
        for (lane, item) in items.iter().enumerate() {
            let triangle = item.index & !PAIRED;
            quads.first_triangles[lane] = triangle;
            let first = corners(triangle);
            let second = (item.index & PAIRED != 0).then(|| corners(triangle + 1));
            match second.and_then(|second| Some((second, join(first, second)?))) {
                Some((second, [of_first, of_second])) => {
                    quads.fill(lane, first, of_first);
                    quads.fill(lane + WIDTH, second, of_second);
                }
                None => quads.fill(lane, first, [0, 1, 2]),
            }
        }
        quads
    }

    #[inline]
    fn fill(&mut self, slot: usize, points: [Vec3A; 3], order: [u8; 3]) {
        for (point, corner) in points.into_iter().zip(order) {
            let (row, column) = (usize::from(corner & 1), slot ^ (usize::from(corner >> 1) * WIDTH));
            for axis in 0..3 {
                self.points[axis][row][column % SLOTS] = point[axis];
            }
        }
        self.orders[slot] = order[0] | order[1] << 2 | order[2] << 4;
        self.filled |= 1 << slot;
    }

    #[inline(always)]
    pub fn len(&self) -> u64 {
        self.filled.count_ones().into()
    }

    /// The first filter for the exact test. The shear is that test's, bit for bit, and rounding may
    /// turn an edge function to zero but never changes its sign.
    #[inline(always)]
    pub fn pierce<S: Simd>(&self, simd: S, shear: &Shear) -> Pierced<S> {
        let ends = [self.sheared(simd, shear, 0, 0), self.sheared(simd, shear, 0, WIDTH)];
        let tips = [self.sheared(simd, shear, 1, 0), self.sheared(simd, shear, 1, WIDTH)];
        let shared = edge(ends[1], ends[0]);
        let edges = [
            [edge(tips[0], ends[1]), shared, edge(ends[0], tips[0])],
            [edge(tips[1], ends[1]), shared, edge(ends[0], tips[1])],
        ];
        let zero = Floats::splat(simd, 0.0);
        let slots = !(disagree(edges[0], zero) | disagree(edges[1], zero) << WIDTH) & self.filled;
        Pierced { slots, filled: self.filled, ends, tips, edges }
    }

    #[inline(always)]
    fn sheared<S: Simd>(&self, simd: S, shear: &Shear, row: usize, start: usize) -> [Floats<S>; 3] {
        let [x, y, z] = shear.axes;
        let x = Floats::from_slice(simd, &self.points[x as usize][row][start..][..WIDTH]) - shear.origin[0];
        let y = Floats::from_slice(simd, &self.points[y as usize][row][start..][..WIDTH]) - shear.origin[1];
        let z = Floats::from_slice(simd, &self.points[z as usize][row][start..][..WIDTH]) - shear.origin[2];
        [x - z * shear.slopes[0], y - z * shear.slopes[1], z]
    }

    #[inline(always)]
    pub fn triangle(&self, slot: usize) -> u32 {
        self.first_triangles[slot % WIDTH] + (slot / WIDTH) as u32
    }

    /// A slot's corners, with their coordinates in the order of `axes`.
    #[inline(always)]
    pub fn corners(&self, [x, y, z]: [Axis; 3], slot: usize) -> [Vec3; 3] {
        let mut corners = [Vec3::ZERO; 3];
        for (which, point) in corners.iter_mut().enumerate() {
            let corner = usize::from(self.orders[slot % SLOTS] >> (2 * which));
            let (row, column) = (corner & 1, (slot ^ ((corner >> 1) * WIDTH)) % SLOTS);
            let points = &self.points;
            *point = Vec3::new(
                points[x as usize][row][column],
                points[y as usize][row][column],
                points[z as usize][row][column],
            );
        }
        corners
    }

    /// The exact test of one slot against a ray's line.
    #[inline(always)]
    pub fn cross(&self, shear: &Shear, slot: usize) -> Option<Crossing> {
        let [a, b, c] = self.corners(shear.axes, slot);
        let (t, u, v) = cross([shear.apply(a), shear.apply(b), shear.apply(c)])?;
        Some(Crossing { triangle: self.triangle(slot), t, u, v })
    }

    /// The box of each triangle.
    pub fn extents(&self) -> impl Iterator<Item = Extent> {
        let corners = |slot| self.corners([Axis::X, Axis::Y, Axis::Z], slot).map(Vec3A::from);
        members(self.filled.into()).map(move |slot| extent_of(corners(slot)))
    }
}

/// A leaf in a ray's space.
pub(crate) struct Pierced<S: Simd> {
    /// Those whose triangles the ray's line may cross.
    pub slots: u32,
    filled: u32,
    ends: [[Floats<S>; 3]; 2],
    tips: [[Floats<S>; 3]; 2],
    edges: [[Floats<S>; 3]; 2],
}

impl<S: Simd> Pierced<S> {
    /// The second filter: the slots that may hold a crossing within the ray's span, and for each a
    /// distance that its crossing is not short of.
    #[inline(always)]
    pub fn within(&self, shear: &Shear, ray: &Ray) -> (u32, [Floats<S>; 2]) {
        let Self { ends, tips, edges, .. } = self;
        // Rounding moves the weighted depth by less than 28 epsilons of the three reaches' product.
        // Underflow is added in, and overflow makes a NaN, which passes.
        let area = self.reach(0).mul_add(self.reach(1), f32::MIN_POSITIVE);
        let volume = area.mul_add(self.reach(2) * 4.0, f32::MIN_POSITIVE);
        let (mut slots, mut least) = (self.slots, [volume; 2]);
        for half in 0..2 {
            let [first, second, third] = edges[half];
            let scale = (first + second + third).recip();
            let depth = first.mul_add(ends[0][2], second.mul_add(tips[half][2], third * ends[1][2]));
            let t = depth * scale * shear.slopes[2];
            let error = (volume * scale * (shear.slopes[2] * (8.0 * f32::EPSILON))).abs();
            least[half] = t - error;
            let beyond = (t + error).simd_lt(ray.near) | least[half].simd_gt(ray.far);
            slots &= !((beyond.to_bitmask() as u32) << (half * WIDTH));
        }
        (slots, least)
    }

    /// The slots that other rays may cross, if they see each point within `stray[0] + stray[1] * depth`
    /// of where this one does.
    #[inline(always)]
    pub fn near_misses(&self, stray: [f32; 2]) -> u32 {
        let (across, depth) = (self.reach(0) + self.reach(1), self.reach(2));
        let exact = depth * stray[1] + stray[0];
        let radius = exact + (across + depth + exact) * (16.0 * f32::EPSILON);
        let margin = radius * (across + radius) * 2.0 + f32::MIN_POSITIVE;
        !(disagree(self.edges[0], margin) | disagree(self.edges[1], margin) << WIDTH) & self.filled
    }

    #[inline(always)]
    fn reach(&self, axis: usize) -> Floats<S> {
        let Self { ends, tips, .. } = self;
        ends[0][axis].abs().max(ends[1][axis].abs()).max(tips[0][axis].abs().max(tips[1][axis].abs()))
    }
}

/// The one of `slots` with the least distance.
#[inline(always)]
pub(crate) fn nearest<S: Simd>(slots: u32, [low, high]: [Floats<S>; 2]) -> usize {
    let far = Floats::splat(low.simd, f32::INFINITY);
    let low = mask32x8::from_bitmask(low.simd, slots.into()).select(low, far);
    let high = mask32x8::from_bitmask(low.simd, (slots >> WIDTH).into()).select(high, far);
    (slots & !beyond([low, high], low.min(high).reduce_min())).trailing_zeros() as usize
}

/// The slots whose least distance is more than `far`.
#[inline(always)]
pub(crate) fn beyond<S: Simd>([low, high]: [Floats<S>; 2], far: f32) -> u32 {
    (low.simd_gt(far).to_bitmask() | high.simd_gt(far).to_bitmask() << WIDTH) as u32
}

/// The lanes in which two values have opposite signs, by more than `margin`.
#[inline(always)]
fn disagree<S: Simd>([a, b, c]: [Floats<S>; 3], margin: Floats<S>) -> u32 {
    (a.min(b).min(c).simd_lt(-margin) & a.max(b).max(c).simd_gt(margin)).to_bitmask() as u32
}

#[inline(always)]
fn edge<S: Simd>(from: [Floats<S>; 3], to: [Floats<S>; 3]) -> Floats<S> {
    from[0] * to[1] - from[1] * to[0]
}
