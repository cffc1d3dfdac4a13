//! The leaves of a triangle hierarchy. Consecutive triangles that share an edge are kept as one
//! quad, which halves the builder's work and saves a third of the corners. A leaf holds a quad in
//! each vector lane.
//!
//! ```text
//!   1 --- 2     The first triangle is 0 1 2 and the second 0 2 3,
//!   |   / |     each in an order of its own.
//!   0 --- 3
//! ```

use fearless_simd::prelude::*;
use glam::{Vec3, Vec3A};

use crate::bvh::{Floats, WIDTH};
use crate::ray::{Extent, Item};
use crate::watertight::Shear;

/// Marks an item that is a triangle together with the next.
const PAIRED: u32 = 1 << 31;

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

/// The quad's corner for each corner of two triangles, if they share exactly one edge.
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
    let of_second = matches.map(|bit| if bit == 0 { 3 } else { of_first[bit.trailing_zeros() as usize] });
    (matches.iter().filter(|&&bit| bit == 0).count() == 1).then_some([of_first, of_second])
}

/// A slot is a lane's first triangle, or `WIDTH` more for its second.
#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct Quads {
    /// By axis, corner and lane.
    points: [[[f32; WIDTH]; 4]; 3],
    first_triangles: [u32; WIDTH],
    /// For each slot, the triangle's three corners in two bits each.
    orders: [u8; 2 * WIDTH],
    /// A bit for each slot in use.
    filled: u32,
}

impl Quads {
    pub fn new(mesh: Mesh, items: &[Item]) -> Self {
        let mut quads = Self {
            points: [[[0.0; WIDTH]; 4]; 3],
            first_triangles: [0; WIDTH],
            orders: [0; 2 * WIDTH],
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
            for axis in 0..3 {
                self.points[axis][usize::from(corner & 3)][slot % WIDTH] = point[axis];
            }
        }
        self.orders[slot] = order[0] | order[1] << 2 | order[2] << 4;
        self.filled |= 1 << slot;
    }

    #[inline(always)]
    pub fn len(&self) -> u64 {
        self.filled.count_ones().into()
    }

    /// A bit for each slot whose triangle the ray's line may cross. The shear is the exact test's,
    /// bit for bit, and rounding may turn an edge function to zero but never changes its sign.
    #[inline(always)]
    pub fn candidates<S: Simd>(&self, simd: S, shear: &Shear) -> u32 {
        let a = self.sheared(simd, shear, 0);
        let b = self.sheared(simd, shear, 1);
        let c = self.sheared(simd, shear, 2);
        let d = self.sheared(simd, shear, 3);
        let diagonal = edge(c, a);
        let first = agree(edge(a, b), edge(b, c), diagonal);
        let second = agree(edge(d, c), edge(a, d), diagonal);
        (first | second << WIDTH) & self.filled
    }

    #[inline(always)]
    fn sheared<S: Simd>(&self, simd: S, shear: &Shear, corner: usize) -> [Floats<S>; 2] {
        let [x, y, z] = shear.axes;
        let x = Floats::load_array_ref(simd, &self.points[x as usize][corner]) - shear.origin[0];
        let y = Floats::load_array_ref(simd, &self.points[y as usize][corner]) - shear.origin[1];
        let z = Floats::load_array_ref(simd, &self.points[z as usize][corner]) - shear.origin[2];
        [x - z * shear.slopes[0], y - z * shear.slopes[1]]
    }

    #[inline(always)]
    pub fn triangle(&self, slot: usize) -> u32 {
        self.first_triangles[slot % WIDTH] + (slot / WIDTH) as u32
    }

    /// One of a slot's three corners, in the ray's space.
    #[inline(always)]
    pub fn corner(&self, shear: &Shear, slot: usize, which: usize) -> Vec3 {
        let corner = usize::from(self.orders[slot % (2 * WIDTH)] >> (2 * which) & 3);
        let ([x, y, z], lane) = (shear.axes, slot % WIDTH);
        shear.apply(
            self.points[x as usize][corner][lane],
            self.points[y as usize][corner][lane],
            self.points[z as usize][corner][lane],
        )
    }
}

#[inline(always)]
fn edge<S: Simd>(from: [Floats<S>; 2], to: [Floats<S>; 2]) -> Floats<S> {
    from[0] * to[1] - from[1] * to[0]
}

/// The lanes in which no two values have opposite signs.
#[inline(always)]
fn agree<S: Simd>(a: Floats<S>, b: Floats<S>, c: Floats<S>) -> u32 {
    !(a.min(b).min(c).simd_lt(0.0) & a.max(b).max(c).simd_gt(0.0)).to_bitmask() as u32 & ((1 << WIDTH) - 1)
}
