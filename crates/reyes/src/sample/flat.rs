//! Samples an opaque flat sheet whole, sixteen samples at a time.
//!
//! A sample is tested against the sheet's four edges, and its place on the plane picks a cell of the
//! shaded lattice. So there are no micropolygons to make, bound or test, and nothing is diced until
//! a sample survives.
//!
//! The promise: no ray slips between a sheet and its neighbours. The edges are moved out by more than
//! any rounding, about a thousandth of a sample's cell. A ray there may hit both, which does no harm
//! because the sheet is opaque.

use fearless_simd::{Level, dispatch, f32x8, f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::{DVec2, DVec3, DVec4, Vec2, Vec3, Vec3Swizzles, Vec4Swizzles};
use tomales_geometry::dice::Sheet;
use tomales_hider::{Pattern, Subject};
use tomales_math::{Bounds, Rect};

use super::paint::planes;
use crate::bound::{Extent, Project, nearest_depth};
use crate::visible::{ALPHA, DEPTH, VisiblePoints};

const LANES: usize = 16;
/// Of a strip.
const ROWS: usize = 32;
/// More than the rounding of a vertex and of the tests on either side of an edge, as a share of a slope.
const ROUNDING: f64 = 6e-7;

type Wide<S> = f32x16<S>;

/// A linear function of a ray. With `s` its slope from the sheet's middle and `l` its point of the lens,
/// the value is `pinhole . (s.x, s.y, 1) + lens . (-l.y, l.x, s.x * l.y - s.y * l.x)`.
#[derive(Clone, Copy)]
struct Form {
    pinhole: Vec3,
    lens: Vec3,
}

/// Sixteen rays, as the two vectors that a [`Form`] multiplies.
struct Rays<S: Simd> {
    slope: [Wide<S>; 2],
    moment: [Wide<S>; 3],
}

impl Form {
    /// Zero for the rays that meet the line through two points. Each is in homogeneous coordinates about
    /// the middle, and then has its defocus. The `scale` may be chosen from the two vectors.
    fn through(from: DVec4, to: DVec4, scale: impl Fn(DVec3, DVec3) -> f64) -> Self {
        let (pinhole, lens) = (from.xyz().cross(to.xyz()), from.xyz() * to.w - to.xyz() * from.w);
        let scale = scale(pinhole, lens);
        Self { pinhole: (pinhole * scale).as_vec3(), lens: (lens * scale).as_vec3() }
    }

    #[inline(always)]
    fn at<S: Simd, const LENS: bool>(&self, Rays { slope: [x, y], moment }: &Rays<S>) -> Wide<S> {
        let (Self { pinhole, lens }, [a, b, c]) = (self, moment);
        let value = x.mul_add(pinhole.x, y.mul_add(pinhole.y, pinhole.z));
        if LENS { a.mul_add(lens.x, b.mul_add(lens.y, c.mul_add(lens.z, value))) } else { value }
    }
}

/// A sheet as the rays see it.
pub struct Flat {
    pub sheet: Sheet,
    middle: Vec2,
    /// In units of slope. Inside, all are positive from the side that the middle of the lens sees, and
    /// all are negative from the other.
    edges: [Form; 4],
    /// For each of those sides, how far outside an edge a ray still hits; minus infinity if it is culled.
    margins: [f32; 2],
    has_lens: bool,
    /// A hit is `across / total` of the way to the second corner, and `along / total` to the third.
    across: Form,
    along: Form,
    total: Form,
    /// That of the first corner, and how those two differ from it.
    depths: Vec3,
    depth_range: [f32; 2],
    /// Zero for a parallelogram.
    taper: Vec2,
    smooth: bool,
}

/// The rows of a strip in which samples survive.
#[derive(Default)]
pub struct Found {
    hits: [Hits; ROWS],
    /// Where each row starts in the bucket.
    cells: [u32; ROWS],
    count: usize,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Hits {
    /// Infinite for the samples that do not survive.
    depths: [f32; LANES],
    /// The first float of each sample's cell of the lattice, and how far across and along that it lies.
    places: [i32; LANES],
    shares: [[f32; LANES]; 2],
}

impl Flat {
    /// The extent is empty if the sheet shows a side that cannot be hit.
    pub fn new(sheet: &Sheet, subject: &Subject) -> (Self, Extent) {
        let (optics, [a, b, c, _]) = (&subject.optics, sheet.corners);
        let w = |corner: DVec3| if optics.perspective { corner.z } else { 1.0 };
        let slopes = sheet.corners.map(|corner| corner.xy() / w(corner));
        let least = slopes.into_iter().fold(DVec2::INFINITY, DVec2::min);
        let most = slopes.into_iter().fold(DVec2::NEG_INFINITY, DVec2::max);
        let middle = least.midpoint(most).as_vec2();
        let (radius, focus) = (f64::from(optics.lens_radius), f64::from(optics.inverse_focal_distance));
        let defocus = |corner: DVec3| 1.0 - corner.z * focus;
        let blur = sheet
            .corners
            .map(|corner| radius * defocus(corner).abs() / w(corner))
            .into_iter()
            .fold(0.0, f64::max);
        let reach = least.abs().max(most.abs()).max_element() + 4.0 * (blur + radius * focus);
        let slant = if optics.perspective { 1.0 + reach } else { 1.0 };
        let margin = ROUNDING * reach + (1e-10 * a.z.abs() + 2.0 * sheet.warp * slant) / w(a);

        let [p, q, r, s] = sheet.corners.map(|corner| {
            (corner.xy() - middle.as_dvec2() * w(corner)).extend(w(corner)).extend(defocus(corner))
        });
        let normal = (q - p).xyz().cross((r - p).xyz());
        let volume = p.xyz().dot(normal);
        let per_slope = |line: DVec3, lens: DVec3| {
            volume.signum() / (line.xy().length() + radius * lens.z.abs()).max(f64::MIN_POSITIVE)
        };
        let edges =
            [(p, q), (q, s), (s, r), (r, p)].map(|(from, to)| Form::through(from, to - from, per_slope));
        let [across, along, total] = [(r - p, p), (p, q - p), (q - p, r - p)]
            .map(|(from, to)| Form::through(from, to, |_, _| normal.abs().max_element().recip()));
        let is_front = (volume < 0.0) != subject.object.reversed;
        let shows = [is_front, !is_front].map(|is_front| is_front || subject.is_two_sided());

        let Bounds { min, max } = Bounds::of(sheet.corners.map(|corner| corner.as_vec3()));
        let flat = Self {
            sheet: sheet.clone(),
            middle,
            edges,
            margins: shows.map(|shows| if shows { margin as f32 } else { f32::NEG_INFINITY }),
            has_lens: radius > 0.0,
            across,
            along,
            total,
            depths: DVec3::new(a.z, b.z - a.z, c.z - a.z).as_vec3(),
            depth_range: [min.z, max.z],
            taper: if sheet.taper.abs().max_element() < 1e-6 { Vec2::ZERO } else { sheet.taper.as_vec2() },
            smooth: subject.object.attributes.smooth,
        };
        let is_culled = !shows[0] && !flat.has_lens;
        let cells = optics.cells_between((least - margin - blur).as_vec2(), (most + margin + blur).as_vec2());
        (flat, if is_culled { Extent::EMPTY } else { Extent { cells, nearest: nearest_depth(min.z, max.z) } })
    }

    pub fn thickness(&self) -> f32 {
        self.depth_range[1] - self.depth_range[0]
    }

    /// Lists the samples of a strip that survive, and tells whether there are any.
    pub fn find(&self, strip: Rect, pattern: &Pattern, points: &VisiblePoints, found: &mut Found) -> bool {
        dispatch!(Level::new(), simd => if self.has_lens {
            find::<_, true>(simd, self, strip, pattern, points, found)
        } else {
            find::<_, false>(simd, self, strip, pattern, points, found)
        });
        found.count > 0
    }

    /// `colors` are those of the lattice, and one more.
    pub fn paint(&self, found: &Found, colors: &[[f32; 3]], points: &mut VisiblePoints) {
        let (colors, pitch) = (colors.as_flattened(), self.pitch());
        dispatch!(Level::new(), simd => paint(simd, found, [&colors[..colors.len() - pitch], &colors[pitch..]], points));
    }

    /// The floats in a row of the lattice.
    #[inline(always)]
    fn pitch(&self) -> usize {
        3 * (usize::from(self.sheet.cells()[0]) + 1)
    }

    /// Undoes the taper, which takes the root of a quadratic.
    #[inline(always)]
    fn parameters<S: Simd>(&self, across: Wide<S>, along: Wide<S>) -> [Wide<S>; 2] {
        let Vec2 { x: p, y: q } = self.taper;
        if self.taper == Vec2::ZERO {
            return [across, along];
        }
        let linear = across.mul_add(q, along.mul_add(-p, 1.0));
        let v = (along + along) / (linear + linear.mul_add(linear, along * (4.0 * p)).max(0.0).sqrt());
        [across / v.mul_add(p, 1.0), v]
    }
}

/// Cuts the cells that lie in a bucket into strips, each within one aligned vector.
pub fn strips(cells: Rect, bucket: Rect) -> impl Iterator<Item = Rect> {
    let cells = cells.intersection(&bucket);
    let start = cells.left - (cells.left - bucket.left) % LANES as i32;
    cells.rows().step_by(ROWS).flat_map(move |top| {
        let bottom = cells.bottom.min(top + ROWS as i32);
        (start..cells.right).step_by(LANES).map(move |left| Rect {
            left: left.max(cells.left),
            top,
            right: cells.right.min(left + LANES as i32),
            bottom,
        })
    })
}

#[inline(always)]
fn load<S: Simd>(simd: S, plane: &[f32], start: usize) -> Wide<S> {
    Wide::from_slice(simd, &plane[start..start + LANES])
}

/// Every row that is not plainly hidden is written, and some are kept, which saves a mispredicted branch.
#[simd]
fn find<S: Simd, const LENS: bool>(
    simd: S,
    flat: &Flat,
    strip: Rect,
    pattern: &Pattern,
    points: &VisiblePoints,
    found: &mut Found,
) {
    let ([columns, rows], [nearest, farthest]) = (flat.sheet.cells().map(f32::from), flat.depth_range);
    let (edges, pitch) = (flat.edges, flat.pitch() as f32);
    let smoothness = if flat.smooth { 1.0 } else { 0.0 };
    let first = (strip.left - points.cells.left) as usize / LANES * LANES;
    let xs = i32x16::from_fn(simd, |lane| lane as i32) + (points.cells.left + first as i32);
    let in_strip = xs.simd_ge(strip.left) & xs.simd_lt(strip.right);
    let (depths, xs, ys) = (points.depths(), &pattern.slopes[0][..], &pattern.slopes[1][..]);
    let start = (strip.top - points.cells.top) as usize * points.stride + first;
    let mut count = 0;
    for cell in (0..strip.height()).map(|row| start + row * points.stride) {
        let limit = load(simd, depths, cell);
        if (in_strip & limit.simd_gt(nearest)).all_false() {
            continue;
        }
        let (x, y) = (load(simd, xs, cell) - flat.middle.x, load(simd, ys, cell) - flat.middle.y);
        let mut rays = Rays { slope: [x, y], moment: [x; 3] };
        if LENS {
            let (across, down) = (load(simd, &pattern.lens[0], cell), load(simd, &pattern.lens[1], cell));
            rays.moment = [-down, across, x * down - y * across];
        }
        let (bottom, right) = (edges[0].at::<S, LENS>(&rays), edges[1].at::<S, LENS>(&rays));
        let (top, left) = (edges[2].at::<S, LENS>(&rays), edges[3].at::<S, LENS>(&rays));
        let mut inside = bottom.min(right).min(top.min(left)).simd_ge(-flat.margins[0]);
        if LENS {
            inside |= bottom.max(right).max(top.max(left)).simd_le(flat.margins[1]);
        }
        let share = 1.0 / flat.total.at::<S, LENS>(&rays);
        let (across, along) =
            (flat.across.at::<S, LENS>(&rays) * share, flat.along.at::<S, LENS>(&rays) * share);
        // Seen edge on, the plane gives any depth, or none.
        let depth = clamp(
            along.mul_add(flat.depths.z, across.mul_add(flat.depths.y, flat.depths.x)),
            nearest,
            farthest,
        );
        let survives = inside & in_strip & depth.simd_lt(limit);
        let [u, v] = flat.parameters(across, along);
        let (u, v) = (clamp(u * columns, 0.0, columns), clamp(v * rows, 0.0, rows));
        let (column, row) = (u.floor().min(columns - 1.0), v.floor().min(rows - 1.0));
        found.hits[count % ROWS] = Hits {
            depths: survives.select(depth, Wide::splat(simd, f32::INFINITY)).to_array(),
            places: row.mul_add(pitch, column * 3.0).to_int::<i32x16<S>>().to_array(),
            shares: [((u - column) * smoothness).to_array(), ((v - row) * smoothness).to_array()],
        };
        found.cells[count % ROWS] = cell as u32;
        count += usize::from(survives.any_true());
    }
    found.count = count;
}

/// NaN becomes `least`.
#[inline(always)]
fn clamp<S: Simd>(values: Wide<S>, least: f32, most: f32) -> Wide<S> {
    values.max_precise(least).min(most)
}

/// `lattice` is the floats of its colours from the first row on, and from the second.
#[simd]
fn paint<S: Simd>(simd: S, found: &Found, lattice: [&[f32]; 2], points: &mut VisiblePoints) {
    let planes = planes(&mut points.planes, points.plane_size);
    let one = Wide::splat(simd, 1.0);
    for index in 0..found.count {
        let (hits, cell) = (&found.hits[index % ROWS], found.cells[index % ROWS] as usize);
        let [red, green, blue] = interpolate(simd, lattice, hits);
        // As in the scanner, all loads come first, so that there are no masked stores.
        let (depth, limit) = (Wide::load_array(simd, hits.depths), load(simd, planes[DEPTH], cell));
        let (survives, alpha) = (depth.simd_lt(limit), load(simd, planes[ALPHA], cell));
        let old = [load(simd, planes[0], cell), load(simd, planes[1], cell), load(simd, planes[2], cell)];
        limit.min(depth).store_slice(&mut planes[DEPTH][cell..cell + LANES]);
        survives.select(one, alpha).store_slice(&mut planes[ALPHA][cell..cell + LANES]);
        survives.select(red, old[0]).store_slice(&mut planes[0][cell..cell + LANES]);
        survives.select(green, old[1]).store_slice(&mut planes[1][cell..cell + LANES]);
        survives.select(blue, old[2]).store_slice(&mut planes[2][cell..cell + LANES]);
    }
}

/// Eight floats hold two neighbours' colours, so a sample takes one load from each row of the lattice.
#[inline(always)]
fn interpolate<S: Simd>(simd: S, lattice: [&[f32]; 2], hits: &Hits) -> [Wide<S>; 3] {
    let (near, far) = (lattice[0], &lattice[1][..lattice[0].len()]);
    let mut pairs = [Wide::splat(simd, 0.0); 8];
    for (index, pair) in pairs.iter_mut().enumerate() {
        let (first, second) =
            (hits.places[2 * index] as u32 as usize, hits.places[2 * index + 1] as u32 as usize);
        let (start, end) = (two_records(simd, near, first, second), two_records(simd, far, first, second));
        let share = f32x8::splat(simd, hits.shares[1][2 * index])
            .combine(f32x8::splat(simd, hits.shares[1][2 * index + 1]));
        *pair = (end - start).mul_add(share, start);
    }
    let [red, green, blue, next_red, next_green, next_blue, ..] = unzip(unzip(unzip(pairs)));
    let u = Wide::load_array(simd, hits.shares[0]);
    [
        (next_red - red).mul_add(u, red),
        (next_green - green).mul_add(u, green),
        (next_blue - blue).mul_add(u, blue),
    ]
}

#[inline(always)]
fn two_records<S: Simd>(simd: S, floats: &[f32], first: usize, second: usize) -> Wide<S> {
    f32x8::from_slice(simd, &floats[first..first + 8])
        .combine(f32x8::from_slice(simd, &floats[second..second + 8]))
}

/// All the even floats, then all the odd ones. Three rounds turn records of eight into planes.
#[inline(always)]
fn unzip<S: Simd>([a, b, c, d, e, f, g, h]: [Wide<S>; 8]) -> [Wide<S>; 8] {
    let (first, second, third, fourth) =
        (a.deinterleave(b), c.deinterleave(d), e.deinterleave(f), g.deinterleave(h));
    [first.0, second.0, third.0, fourth.0, first.1, second.1, third.1, fourth.1]
}
