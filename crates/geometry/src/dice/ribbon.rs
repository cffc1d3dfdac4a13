//! Splitting and dicing curves as flat ribbons, which face the eye unless the curves have normals.
//! `u` runs across a ribbon and `v` along it.

use glam::{DMat3, Vec2, Vec3, Vec3A};
use smallvec::SmallVec;
use tomales_math::Bounds;

use super::cluster::{Item, Pack};
use super::edge::{Line, MOST_CELLS};
use super::panel::{Border, Panel};
use super::patch::{halves, quarters};
use super::sites::Steps;
use super::spine::{Spine, end_directions};
use super::variables::normal_transform;
use super::{Dicer, Displace, GRID_POINTS, Grid, Part, Piece, Refined, Scratch};
use crate::{Class, Curves, Domain, Form, Segment, Vertices};

/// A segment up to this many panels long is cut at once, with no further measuring.
const MOST_PARTS: usize = 16;
/// Short parts make compact grids, and each costs a row of points more.
const PART_CELLS: f32 = 19.0;
/// The split limit: a parameter interval this short is diced, however long it looks.
const SHORTEST: f64 = 1.0 / (1 << 18) as f64;

/// What does not change across a ribbon.
const STILL: [[f32; 8]; 3] = [[0.0; 8]; 3];

/// Appends eight rows of a value that is `middle` in the middle of a ribbon and changes by `across`.
#[inline(always)]
fn spread(middle: &[f32; 8], across: &[f32; 8], offsets: &[f32], out: &mut Vec<f32>) {
    let at = |row: usize, offset: f32| middle[row] + across[row] * offset;
    match *offsets {
        // Hair is one micropolygon wide, and with a known width this is a few vector instructions.
        [left, right] => {
            let rows: [[f32; 2]; 8] = std::array::from_fn(|row| [at(row, left), at(row, right)]);
            out.extend_from_slice(rows.as_flattened());
        }
        _ => (0..8).for_each(|row| out.extend(offsets.iter().map(|&offset| at(row, offset)))),
    }
}

impl Dicer {
    fn curves(&self, key: usize) -> &Curves {
        match &self.keys[key].form {
            Form::Curves(curves) => curves,
            _ => unreachable!("only curves are cut into ribbons"),
        }
    }

    fn spine(&self, key: usize, index: u32) -> Spine {
        let curves = self.curves(key);
        let placed = |segment: &Segment| {
            segment.control.map(|point| self.to_camera.project_point3(point.as_dvec3()).as_vec3().into())
        };
        let segment = curves.segment(index as usize);
        let control = placed(&segment);
        let mut joints = end_directions(control);
        for (end, joined) in [segment.previous, segment.next].into_iter().enumerate() {
            if let Some(joined) = joined {
                let sum = joints[end] + end_directions(placed(&curves.segment(joined as usize)))[1 - end];
                joints[end] = sum.normalize_or(joints[end]);
            }
        }
        let normals = self.keys[key].normals().map(|variable| {
            let to_camera = normal_transform(DMat3::from_mat4(self.to_camera));
            let at = |element: u32| to_camera * Vec3A::from_slice(&variable.floats[3 * element as usize..]);
            [0, 1].map(|end| match variable.class {
                Class::Constant => at(0),
                Class::Uniform => at(segment.uniform),
                Class::Vertex => {
                    let weights = curves.vertex_weights(end as f32);
                    segment
                        .vertices
                        .into_iter()
                        .zip(weights)
                        .map(|(vertex, weight)| at(vertex) * weight)
                        .sum()
                }
                _ => at(segment.varying[end]),
            })
        });
        let widths = segment.widths.map(|width| width * self.scale());
        Spine { control, widths, joints, normals, perspective: self.ruler.perspective() }
    }

    /// From the start of a segment to its end.
    pub(super) fn spine_chord(&self, index: u32) -> Vec3 {
        let [start, .., end] = self.curves(0).segment(index as usize).control;
        self.to_camera.transform_vector3((end - start).as_dvec3()).as_vec3()
    }

    fn spine_bounds(&self, index: u32, spine: &Spine, domain: &Domain) -> Bounds {
        self.over_keys(
            |key| if key == 0 { spine.bounds(domain) } else { self.spine(key, index).bounds(domain) },
        )
    }

    /// The micropolygons that part of a ribbon needs, across and along.
    fn ribbon_cells(&self, index: u32, spine: &Spine, domain: &Domain) -> [f32; 2] {
        const CHORDS: [[u16; 2]; 7] = [[0, 1], [1, 2], [2, 3], [3, 4], [0, 5], [2, 6], [4, 7]];
        // Five probes down the middle of the part, and the part's width beside three of them.
        let probes = |spine: &Spine| -> [Vec3; 8] {
            let ([left, right], vs) = (domain.u.map(|u| u as f32), quarters(domain.v));
            let (rungs, u) =
                (spine.rungs(std::array::from_fn(|rung| vs[rung.min(4)] as f32)), 0.5 * (left + right));
            std::array::from_fn(|probe| match probe.checked_sub(5) {
                None => rungs.point(probe, u),
                Some(beside) => rungs.point(2 * beside, u + right - left),
            })
        };
        let points = probes(spine);
        let later = self
            .moves()
            .then(|| probes(&self.spine(self.last_key(), index)).map(|point| self.travelled(point)));
        let mut lengths = [0.0; 7];
        self.ruler.measure(&points, later.as_ref().map(|later| &later[..]), &CHORDS, &mut lengths);
        let line =
            Line { points: std::array::from_fn(|i| points[i]), lengths: std::array::from_fn(|i| lengths[i]) };
        let across = lengths[4].max(lengths[5]).max(lengths[6]);
        // The outer rim of a bend is longer than its middle.
        [across, Line::cells(line.lengths, || line.turn()) + 0.5 * across * line.turn()]
            .map(|cells| cells.ceil().max(1.0))
    }

    pub(super) fn pack_segments(&self, segments: &[u32], pieces: &mut Vec<Piece>) {
        let mut items = Vec::with_capacity(2 * segments.len());
        for &segment in segments {
            let spine = self.spine(0, segment);
            let [across, along] = self.ribbon_cells(segment, &spine, &Domain::UNIT);
            let parts = (along / PART_CELLS).ceil();
            let bounds = self.spine_bounds(segment, &spine, &Domain::UNIT);
            // Equal parts are equally long on screen only if depth changes little.
            let is_even = parts == 1.0 || !spine.perspective || bounds.max.z < 1.5 * bounds.min.z;
            if parts > MOST_PARTS as f32 || across > 8.0 || !is_even {
                pieces.push(self.piece(bounds, Vec2::ZERO, Part::Strand { segment, domain: Domain::UNIT }));
                continue;
            }
            for part in 0..parts as usize {
                let domain = Domain {
                    u: Domain::UNIT.u,
                    v: [part, part + 1].map(|end| end as f64 / f64::from(parts)),
                };
                let cells = [across as u16, (along / parts).ceil() as u16];
                let panel = Panel { element: segment, domain, cells, border: Border::Free };
                let (points, bounds) = (panel.points(), self.spine_bounds(segment, &spine, &domain));
                items.push(Item { content: panel, points, bounds });
            }
        }
        Pack::new(Part::Ribbons, Vec2::ZERO).add_by_place(&mut items, self, pieces);
    }

    pub(super) fn split_strand(&self, segment: u32, domain: &Domain) -> Refined {
        let spine = self.spine(0, segment);
        let cells = self.ribbon_cells(segment, &spine, domain);
        let axis = usize::from(cells[1] >= cells[0]);
        let [start, end] = [domain.u, domain.v][axis];
        let fits = cells[axis] <= MOST_CELLS && cells[0] * cells[1] <= GRID_POINTS as f32;
        let piece = |domain: &Domain, part: Part| {
            self.piece(self.spine_bounds(segment, &spine, domain), Vec2::ZERO, part)
        };
        Refined::Split(if fits || end - start <= SHORTEST {
            let cells = cells.map(|cells| cells.min(MOST_CELLS) as u16);
            vec![piece(
                domain,
                Part::Ribbons(vec![Panel { element: segment, domain: *domain, cells, border: Border::Free }]),
            )]
        } else {
            halves(domain, axis).map(|domain| piece(&domain, Part::Strand { segment, domain })).into()
        })
    }

    pub(super) fn evaluate_ribbon(&self, key: usize, segment: u32, [us, vs]: [Steps; 2], out: &mut Vertices) {
        let spine = self.spine(key, segment);
        let (start, columns, rows) = (out.position[0].len(), usize::from(us.count), usize::from(vs.count));
        let Vertices { position, normal, u_tangent, v_tangent } = out;
        let mut vectors = [position, normal, u_tangent, v_tangent];
        let vectors = &mut vectors[..if self.wants_tangents { 4 } else { 2 }];
        let offsets: SmallVec<[f32; 8]> = (0..us.count).map(|column| us.at(column) as f32 - 0.5).collect();
        for first in (0..rows).step_by(8) {
            let rungs = spine.rungs(std::array::from_fn(|rung| vs.at((first + rung) as u16) as f32));
            let lines = [
                (&rungs.middle, &rungs.across),
                (&rungs.normal, &STILL),
                (&rungs.across, &STILL),
                (&rungs.tangent, &STILL),
            ];
            for (planes, (middle, across)) in vectors.iter_mut().zip(lines) {
                for axis in 0..3 {
                    spread(&middle[axis], &across[axis], &offsets, &mut planes[axis]);
                }
            }
        }
        vectors
            .iter_mut()
            .flat_map(|planes| planes.iter_mut())
            .for_each(|plane| plane.truncate(start + rows * columns));
    }

    pub(super) fn dice_ribbons(
        &self,
        panels: &[Panel],
        shader: &mut dyn Displace,
        scratch: &mut Scratch,
    ) -> Box<Grid> {
        let (mut grid, _) = Grid::of_panels(panels);
        for key in 0..self.keys.len() {
            let mut sites = scratch.sites(key, panels.iter().map(Panel::points).sum());
            let Vertices { position, u_tangent, v_tangent, .. } = &mut sites.vertices;
            for plane in u_tangent.iter_mut().chain(v_tangent).filter(|_| self.wants_tangents) {
                plane.reserve_exact(position[0].capacity());
            }
            for panel in panels {
                let steps = panel.steps();
                self.evaluate_ribbon(key, panel.element, steps, &mut sites.vertices);
                sites.push_lattice(panel.element, steps);
            }
            self.displace(&mut sites, shader);
            let positions = sites.positions().collect();
            grid.add_key(sites, positions);
        }
        grid
    }
}
