//! Russian roulette and splitting. A path gets effort in proportion to the noise that it is expected to
//! add to its pixel, which the guide's cells tell. A light's sample and a scattered ray each get their own.

use tomales_math::hash;

use super::Vertex;
use crate::guide::{Cell, Guide};
use crate::lanes::LANES;
use crate::sobol::Key;
use crate::tune;

const MOST_COPIES: f32 = 8.0;
const MOST_KIN: u16 = 32;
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
    pub light_chance: f32,
    pub scatter_chance: f32,
}

/// Makes `turns` those of `vertices`.
pub fn allot(guide: Option<&Guide>, is_learning: bool, vertices: &mut [Vertex], turns: &mut Vec<Turn>) {
    turns.clear();
    for (chunk, vertices) in vertices.chunks_mut(LANES).enumerate() {
        let (mut places, mut positions) = ([0; LANES], [[0.0; 4]; LANES]);
        if let Some(guide) = guide {
            for (lane, vertex) in vertices.iter().enumerate() {
                places[lane] = vertex.finish.map_or(0, |finish| Guide::root(vertex.normal, finish));
                positions[lane] = vertex.position.extend(0.0).to_array();
            }
            guide.find(&mut places[..vertices.len()], &positions);
        }
        for (lane, vertex) in vertices.iter_mut().enumerate() {
            let cell = guide.and(vertex.finish).map(|_| places[lane]);
            let known = guide
                .zip(cell)
                .map(|(guide, cell)| &guide.cells[cell as usize])
                .filter(|cell| cell.deviation > 0.0);
            let (copies, [light_chance, scatter_chance]) = effort(vertex, known);
            let Key { seed, index } = vertex.path.key;
            turns.extend((0..copies).map(|copy| Turn {
                vertex: (chunk * LANES + lane) as u32,
                key: Key {
                    seed: if copy == 0 {
                        seed
                    } else {
                        hash::combine(seed, u32::from(copy) << 16 | u32::from(vertex.path.depth))
                    },
                    index,
                },
                copies,
                cell,
                guided: known.map_or(0.0, |cell| cell.guided),
                light_chance: if is_learning { 1.0 } else { light_chance },
                scatter_chance: if vertex.path.depth > DEEP {
                    scatter_chance.min(0.95)
                } else {
                    scatter_chance
                },
            }));
        }
    }
}

/// How many turns a vertex gets, and each one's chances of sampling a light and of scattering.
#[inline]
fn effort(Vertex { path, albedo, finish, .. }: &mut Vertex, cell: Option<&Cell>) -> (u16, [f32; 2]) {
    let weight = (path.throughput * *albedo).max_element();
    let Some(cell) = cell else {
        let is_early = path.depth == 0 || path.is_sharp;
        let boost = if finish.is_some() { tune!("PLAIN", 2.0) } else { 8.0 };
        return (1, [1.0, if is_early { 1.0 } else { (boost * weight * f32::from(path.kin)).min(1.0) }]);
    };
    if path.sensitivity == 0.0 {
        path.sensitivity = (weight * cell.deviation).recip();
        let copies = tune!("COPIES", 1.0);
        return (
            copies as u16,
            [1.0, (tune!("RR1", 100.0) * cell.scattered / cell.deviation / copies).clamp(0.25, 1.0)],
        );
    }
    let stake = weight * path.sensitivity;
    let wanted =
        (tune!("SPLIT", 1.0) * stake * cell.deviation).min(MOST_COPIES).min(f32::from(MOST_KIN / path.kin));
    let copies = (wanted + 0.5).max(1.0) as u16;
    let chance = |noise: f32, least: f32| (stake * noise / f32::from(copies)).max(least).min(1.0);
    (
        copies,
        [
            chance(tune!("NEE", 2.0) * cell.direct, tune!("NEEMIN", 0.1)),
            chance(tune!("RR", 1.0) * cell.scattered, tune!("RRMIN", 0.1)),
        ],
    )
}
