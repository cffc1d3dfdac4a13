//! Russian roulette and splitting. A path gets effort in proportion to the noise that it is expected to
//! add to its pixel, which the guide's cells tell. A light's sample and a scattered ray each get their own.

use super::ledger::Ledger;
use super::{Bounce, Path, Vertex};
use crate::guide::{Cell, Guide};
use crate::lanes::LANES;
use crate::skin::Finish;
use crate::sobol::Key;

const MOST_COPIES: f32 = 8.0;
const MOST_KIN: u16 = 32;
/// A cell may have missed rare light.
const LEAST_CHANCE: f32 = 0.1;
/// A light's sample costs a quarter of what a scattered ray and all that follows it do.
const LIGHT_BOOST: f32 = 2.0;
/// Past this depth even a path that loses no light may end.
const DEEP: u16 = 32;

/// One scattering of a vertex.
#[derive(Clone, Copy)]
pub struct Turn {
    pub vertex: u32,
    pub key: Key,
    /// How many turns the vertex has.
    pub copies: u16,
    pub cell: Option<u32>,
    /// The share of its directions that the cell's mixture gives.
    pub guided: f32,
    pub sensitivity: f32,
    pub light_chance: f32,
    pub scatter_chance: f32,
}

/// Makes `turns` those of `vertices`.
#[inline(always)]
pub fn allot(bounce: &Bounce, ledger: &Ledger, vertices: &[Vertex], turns: &mut Vec<Turn>) {
    turns.clear();
    let Some(guide) = bounce.guide else {
        turns.extend(
            (0..)
                .zip(vertices)
                .map(|(index, vertex)| plain_turn(index, bounce.path(vertex), bounce.finish(vertex))),
        );
        return;
    };
    for (first, vertices) in (0..).step_by(LANES).zip(vertices.chunks(LANES)) {
        let (mut places, mut positions) = ([0; LANES], [[0.0; 4]; LANES]);
        for (lane, vertex) in vertices.iter().enumerate() {
            let is_first = bounce.path(vertex).depth == 0;
            places[lane] = Guide::root(vertex.normal, bounce.finish(vertex).is_matte(), is_first);
            positions[lane] = bounce.contact(vertex).position.extend(0.0).to_array();
        }
        guide.find(&mut places, &positions);
        for ((index, vertex), place) in (first..).zip(vertices).zip(places) {
            let (path, finish, cell) =
                (bounce.path(vertex), bounce.finish(vertex), &guide.cells[place as usize]);
            let mut turn =
                Turn { cell: finish.is_guidable().then_some(place), ..plain_turn(index, path, finish) };
            if finish.is_guidable() && cell.deviation > 0.0 {
                turn.inform(path, finish, cell);
            }
            if ledger.is_learning {
                turn.light_chance = 1.0;
            }
            for copy in 0..turn.copies {
                turns.push(Turn { key: path.key.split(copy, turn.copies), ..turn });
            }
        }
    }
}

#[inline(always)]
fn greatest_chance(path: &Path) -> f32 {
    if path.depth > DEEP { 0.95 } else { 1.0 }
}

/// Without a guide, a path is as likely to go on as it is bright.
#[inline(always)]
fn plain_turn(vertex: u32, path: &Path, finish: &Finish) -> Turn {
    let weight = (path.throughput * finish.albedo).max_element() * f32::from(path.kin);
    let boost = if finish.is_guidable() { 3.0 } else { 8.0 };
    let chance = if path.is_sharp { 1.0 } else { boost * weight };
    Turn {
        vertex,
        key: path.key,
        copies: 1,
        cell: None,
        guided: 0.0,
        sensitivity: path.sensitivity,
        light_chance: 1.0,
        scatter_chance: chance.min(greatest_chance(path)),
    }
}

impl Turn {
    #[inline(always)]
    fn inform(&mut self, path: &Path, finish: &Finish, cell: &Cell) {
        let weight = (path.throughput * finish.albedo).max_element();
        self.guided = cell.guided;
        if path.sensitivity == 0.0 {
            (self.sensitivity, self.scatter_chance) = ((weight * cell.deviation).recip(), 1.0);
            return;
        }
        let stake = weight * path.sensitivity;
        let wanted = (stake * cell.deviation).min(MOST_COPIES).min(f32::from(MOST_KIN) / f32::from(path.kin));
        self.copies = (wanted + 0.5).max(1.0) as u16;
        let stake = stake / f32::from(self.copies);
        self.light_chance = (LIGHT_BOOST * stake * cell.direct).clamp(LEAST_CHANCE, 1.0);
        self.scatter_chance = (stake * cell.scattered).max(LEAST_CHANCE).min(greatest_chance(path));
    }
}
