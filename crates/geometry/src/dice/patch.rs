//! Splitting a face in halves until each half fits one panel.

use glam::{DMat4, Vec2, Vec3};
use tomales_math::Bounds;
use tomales_math::planes::vector_at;

use super::displace::Run;
use super::edge::{Edge, LONGEST_CHORD, Line, MOST_CELLS};
use super::panel::{Border, Panel};
use super::{Dicer, Displace, GRID_POINTS, POSITIONS, Part, Piece, Refined, Scratch};
use crate::{Anchor, Domain, Face};

/// The split limit: a parameter interval this short is diced, however long it looks.
const SHORTEST: f64 = 1.0 / (1_u64 << 40) as f64;

/// The sides of a patch, anticlockwise in `(u, v)` from `v = 0`.
pub const BOTTOM: usize = 0;
pub const RIGHT: usize = 1;
pub const TOP: usize = 2;
pub const LEFT: usize = 3;

/// A rectangle of a face's parameters.
#[derive(Clone, Debug)]
pub struct Patch {
    pub face: u32,
    pub domain: Domain,
    pub edges: [Edge; 4],
    _anchor: Option<Anchor>,
}

/// What probing a patch found.
pub struct Survey {
    /// The patch, with every edge measured.
    pub patch: Patch,
    /// The micropolygons that it needs along `u` and `v`.
    pub cells: [f32; 2],
    /// The share of those that it would need if its rate could vary.
    evenness: f32,
    /// Which side of the patch the eye sees at its middle.
    pub faces_eye: bool,
    pub middle: Vec3,
}

/// Chords of the 5x5 probes: along `u` row by row, along `v` column by column, then the four sides.
const CHORDS: [[u16; 2]; 44] = {
    let mut chords = [[0; 2]; 44];
    let mut index = 0;
    while index < 20 {
        let (line, step) = (index as u16 / 4, index as u16 % 4);
        chords[index] = [5 * line + step, 5 * line + step + 1];
        chords[20 + index] = [5 * step + line, 5 * step + line + 5];
        index += 1;
    }
    (chords[40 + BOTTOM], chords[40 + RIGHT]) = ([0, 4], [4, 24]);
    (chords[40 + TOP], chords[40 + LEFT]) = ([20, 24], [0, 20]);
    chords
};

/// The rows, then the columns, that are the four sides.
const SIDE_LINES: [usize; 4] = [0, 9, 4, 5];

/// The probes of a patch with their chords' lengths.
struct Probes {
    points: [Vec3; 25],
    lengths: [f32; 44],
}

impl Probes {
    /// Lines 0 to 4 are rows, and 5 to 9 are columns.
    #[inline]
    fn line(&self, index: usize) -> Line {
        let (first, stride) = if index < 5 { (5 * index, 1) } else { (index - 5, 5) };
        Line {
            points: [0, 1, 2, 3, 4].map(|step| self.points[first + step * stride]),
            lengths: self.lengths(index),
        }
    }

    #[inline]
    fn lengths(&self, index: usize) -> [f32; 4] {
        self.lengths.as_chunks().0[index]
    }
}

pub fn quarters([start, end]: [f64; 2]) -> [f64; 5] {
    std::array::from_fn(|step| start + (end - start) * 0.25 * step as f64)
}

impl Patch {
    pub fn whole(face: u32) -> Self {
        Self { face, domain: Domain::UNIT, edges: [Edge::Open; 4], _anchor: None }
    }

    fn can_split(&self, axis: usize) -> bool {
        let [start, end] = [self.domain.u, self.domain.v][axis];
        end - start > SHORTEST
    }
}

/// The two halves of `domain` along an axis (0 for `u`).
pub fn halves(domain: &Domain, axis: usize) -> [Domain; 2] {
    let [start, end] = [domain.u, domain.v][axis];
    let middle = 0.5 * (start + end);
    [[start, middle], [middle, end]].map(|half| match axis {
        0 => Domain { u: half, v: domain.v },
        _ => Domain { u: domain.u, v: half },
    })
}

impl Survey {
    /// Whether its halves would need far fewer micropolygons than it does.
    pub fn is_uneven(&self) -> bool {
        self.cells[0] * self.cells[1] > 200.0 && self.evenness < 0.6
    }

    /// The axis to halve, unless the patch fits a panel.
    fn split_axis(&self) -> Option<usize> {
        let [across, along] = self.cells;
        let crowded = across * along > GRID_POINTS as f32 || self.is_uneven();
        let edges = self.patch.edges;
        (0..2)
            .filter(|&axis| self.patch.can_split(axis))
            .filter(|&axis| {
                crowded
                    || self.cells[axis] > MOST_CELLS
                    || edges[axis] == Edge::Open
                    || edges[axis + 2] == Edge::Open
            })
            .max_by(|&first, &second| self.cells[first].total_cmp(&self.cells[second]))
    }

    pub fn panel(&self) -> Option<Panel> {
        self.split_axis().is_none().then(|| {
            let Patch { face, domain, edges, .. } = self.patch;
            let mut cells = self.cells.map(|cells| cells.ceil().clamp(1.0, MOST_CELLS) as u16);
            if cells != [1, 1] || edges.iter().any(|edge| edge.segments() > 1) {
                // The border is stitched to inner vertices, so there must be one.
                cells = cells.map(|cells| cells.max(2));
            }
            Panel { element: face, domain, cells, border: Border::Stitched(edges) }
        })
    }
}

impl Dicer {
    pub(super) fn split_patch(
        &self,
        patch: &Patch,
        shader: &mut dyn Displace,
        scratch: &mut Scratch,
    ) -> Refined {
        let face = self.face(0, patch.face);
        let survey = self.survey(patch, &face, shader, scratch);
        if let Some(sheet) = self.sheet(&survey, &face) {
            return Refined::Split(vec![sheet]);
        }
        match survey.panel() {
            Some(panel) => Refined::Diced(self.dice_panels(&[panel], shader, scratch)),
            None => {
                let mut pieces = Vec::with_capacity(2);
                self.halve(&survey, &face, &mut pieces);
                Refined::Split(pieces)
            }
        }
    }

    /// The leaning bounds of parts of a face, given that face at the first key.
    pub(super) fn face_bounds(&self, index: u32, face: &Face, lean: Vec2) -> impl Fn(&Domain) -> Bounds {
        let shear = DMat4 { z_axis: (-lean.as_dvec2()).extend(1.0).extend(0.0), ..DMat4::IDENTITY };
        let leaning = face.transformed(&shear);
        move |domain| {
            self.over_keys(
                |key| if key == 0 { leaning.bound(domain) } else { self.face(key, index).bound(domain) },
            )
        }
    }

    /// Appends the halves of a patch that does not fit a panel.
    pub(super) fn halve(&self, survey: &Survey, face: &Face, pieces: &mut Vec<Piece>) {
        let Some(axis) = survey.split_axis() else { return };
        let patch = &survey.patch;
        let lean = self.lean_at(survey.middle);
        let bounds = self.face_bounds(patch.face, face, lean);
        let new_sides = if axis == 0 { [RIGHT, LEFT] } else { [TOP, BOTTOM] };
        for (domain, new_side) in halves(&patch.domain, axis).into_iter().zip(new_sides) {
            let mut edges = patch.edges;
            edges[axis] = edges[axis].half();
            edges[axis + 2] = edges[axis + 2].half();
            edges[new_side] = Edge::Open;
            let half = Patch { face: patch.face, domain, edges, _anchor: face.anchor() };
            pieces.push(self.piece(bounds(&domain), lean, Part::Patch(half)));
        }
        // The neighbour has no vertex in the middle of an edge of one segment. One triangle closes the gap.
        for side in [axis, axis + 2] {
            if patch.edges[side] == Edge::Cut(1) {
                let panel = Panel::sliver(patch, side, survey.cells[1 - axis]);
                pieces.push(self.piece(bounds(&panel.domain), lean, Part::Panels(vec![panel])));
            }
        }
    }

    pub(super) fn survey(
        &self,
        patch: &Patch,
        face: &Face,
        shader: &mut dyn Displace,
        scratch: &mut Scratch,
    ) -> Survey {
        let (us, vs) = (quarters(patch.domain.u), quarters(patch.domain.v));
        let mut positions = |face: &Face| -> [Vec3; 25] {
            scratch.probes.clear();
            face.evaluate(&us, &vs, POSITIONS, &mut scratch.probes);
            std::array::from_fn(|index| vector_at(&scratch.probes.position, index))
        };
        let points = positions(face);
        let last =
            if self.keys.len() > 1 { positions(&self.face(self.last_key(), patch.face)) } else { points };
        let plain =
            self.measure_probes(points, last, self.displacement.map(|displacement| displacement.found));
        let near_eye = |point: &Vec3| {
            self.displacement.is_some_and(|d| self.ruler.perspective() && d.is_near_eye(*point))
        };
        let displaced = (self.displacement.is_some() && points.iter().any(near_eye))
            .then(|| self.displaced_probes(patch, face, &plain, last, shader, scratch));
        let probes_of = |line: usize| match &displaced {
            Some(displaced) if plain.line(line).points.iter().any(near_eye) => displaced,
            _ => &plain,
        };

        let mut patch = patch.clone();
        for (side, line) in SIDE_LINES.into_iter().enumerate() {
            if patch.edges[side] == Edge::Open {
                let probes = probes_of(line);
                let edge = probes.line(line).edge(probes.lengths[40 + side]);
                let at_limit = edge == Edge::Open && !patch.can_split(side % 2);
                patch.edges[side] = if at_limit { Edge::Cut(edge.segments()) } else { edge };
            }
        }
        let mut cells = [0.0_f32; 2];
        let mut total = [0.0; 2];
        for index in 0..10 {
            let probes = probes_of(index);
            let turn = || if matches!(face, Face::Bilinear(_)) { 0.0 } else { probes.line(index).turn() };
            cells[index / 5] = cells[index / 5].max(Line::cells(probes.lengths(index), turn));
            total[index / 5] += probes.lengths(index).iter().sum::<f32>() / 5.0;
        }
        let normal = (points[13] - points[11]).cross(points[17] - points[7]);
        let sight = if self.ruler.perspective() { points[12] } else { Vec3::Z };
        Survey {
            patch,
            cells,
            evenness: total[0] * total[1] / (cells[0] * cells[1]),
            faces_eye: normal.dot(sight) < 0.0,
            middle: points[12],
        }
    }

    /// `reach` is how far displacement may yet move the points, if the surface is displaced at all.
    fn measure_probes(&self, points: [Vec3; 25], last: [Vec3; 25], reach: Option<f32>) -> Probes {
        let ruler = reach.map_or(self.ruler, |reach| self.ruler.for_displacement(reach));
        let later = self.moves().then(|| last.map(|point| self.travelled(point)));
        let mut lengths = [0.0; 44];
        ruler.measure(&points, later.as_ref().map(|later| &later[..]), &CHORDS, &mut lengths);
        let mut probes = Probes { points, lengths };
        if ruler.by_flatness {
            for index in 0..10 {
                let share = probes.line(index).share_for_flatness();
                probes.lengths[4 * index..][..4].iter_mut().for_each(|length| *length *= share);
            }
            probes.lengths[40..].iter_mut().for_each(|length| *length /= LONGEST_CHORD);
        }
        probes
    }

    /// Near the eye, displacement decides what is large on screen, so the probes are displaced.
    fn displaced_probes(
        &self,
        patch: &Patch,
        face: &Face,
        plain: &Probes,
        last: [Vec3; 25],
        shader: &mut dyn Displace,
        scratch: &mut Scratch,
    ) -> Probes {
        let (us, vs) = (quarters(patch.domain.u), quarters(patch.domain.v));
        let parameters: [[f64; 2]; 25] = std::array::from_fn(|index| [us[index % 5], vs[index / 5]]);
        let mut moved = Vec::with_capacity(25);
        let run = Run { index: patch.face, face, parameters: &parameters };
        self.scattered_positions(0, [run].into_iter(), shader, scratch, &mut moved);
        let offset = |index: usize| moved[index] - plain.points[index];
        let last = std::array::from_fn(|index| last[index] + offset(index));
        let mut lengths =
            self.measure_probes(std::array::from_fn(|index| moved[index]), last, Some(0.0)).lengths;
        // A cliff or white noise stays long however short its chord; splitting must still end.
        for (length, chord) in lengths.iter_mut().zip(CHORDS) {
            let [from, to] = chord.map(usize::from);
            *length *= (4.0 * plain.points[from].distance(plain.points[to])
                / moved[from].distance(moved[to]))
            .min(1.0);
        }
        Probes { points: plain.points, lengths }
    }
}
