//! Each vertex of a packet sends its path on, in a direction from its surface or from the guide.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use tomales_shading::RayKind;

use super::ledger::{Account, Record};
use super::packet::{Lane, Packet};
use super::{Errand, Harvest, Path};
use crate::bxdf::{self};
use crate::guide::{Guide, Lesson};
use crate::lanes::{Floats, Frames, LANES, Mask, NEARLY_ONE, Triples, decide, each, splat};
use crate::sobol;

impl<S: Simd> Packet<'_, S> {
    /// Directions from the mixtures of the cells, in `lanes`.
    #[inline(always)]
    fn ask_guide(&self, guide: &Guide, lanes: Mask<S>, mut random: [Floats<S>; 2]) -> Triples<S> {
        let (simd, mut windows) = (self.guided.simd, [&crate::guide::Window::NONE; LANES]);
        for lane in each(lanes) {
            (windows[lane], random[0][lane]) =
                guide.mixtures[self.lanes[lane].turn.cell.unwrap_or(0) as usize].choose(random[0][lane]);
        }
        // A window is a cosine lobe whose three axes are its own two and the way to its centre.
        let frames = Frames {
            x: Triples::gather(simd, &windows, |window| window.axes[0]),
            y: Triples::gather(simd, &windows, |window| window.axes[1]),
            z: Triples::gather(simd, &windows, |window| window.centre) - self.position,
        };
        frames.outward(bxdf::cosine_lobe([random[0].max(0.0).min(NEARLY_ONE), random[1]])).normalize()
    }

    /// `entries` are where the ledger takes what the ray and the light's sample bring.
    #[simd]
    pub fn send_rays(
        &self,
        simd: S,
        guide: Option<&Guide>,
        entries: &mut [[u32; 2]; LANES],
        harvest: &mut Harvest,
    ) {
        let [seeds, indices, pair] = self.keys;
        let mut random = sobol::point(seeds, indices, pair + 1);
        let survives = decide(&mut random[0], self.scatter_chance) & self.is_live;
        let is_guided = decide(&mut random[0], self.guided) & survives;
        let sample = self.bxdfs.sample(random, sobol::noise(seeds, indices, pair + 1));
        let (mut direction, is_specular) =
            (self.frames.outward(sample.incoming), sample.is_specular & !is_guided);
        if let Some(guide) = guide.filter(|_| is_guided.any_true()) {
            direction = Triples::select(is_guided, self.ask_guide(guide, is_guided, random), direction);
        }
        let (directions, mut weight) = (direction.rows(), sample.weight / (1.0 - self.guided));
        let [mut own, mut density] = [splat(simd, f32::INFINITY); 2];
        if !self.bxdfs.model.is_specular() {
            let response = self.respond(direction);
            let mut guided = [0.0; LANES];
            if let Some(guide) = guide {
                for index in each(survives & self.guided.simd_gt(0.0) & response.value.largest().simd_gt(0.0))
                {
                    let Lane { turn, contact, .. } = self.lanes[index];
                    let mixture = &guide.mixtures[turn.cell.unwrap_or(0) as usize];
                    guided[index] =
                        mixture.density(simd, contact.position.into(), directions.get(index).into());
                }
            }
            own = is_specular.select(own, response.density);
            density =
                is_specular.select(density, own + self.guided * (Floats::load_array(simd, guided) - own));
            weight = Triples::select(is_specular, weight, response.value / density);
        }
        if harvest.ledger.is_learning {
            for index in each(survives) {
                let lesson = Lesson {
                    direction: directions.get(index).into(),
                    density: density[index],
                    own_density: own[index],
                    ..Lesson::default()
                };
                self.lanes[index].record(lesson, &mut entries[index], harvest);
            }
        }
        let throughput = self.throughput * weight / self.scatter_chance;
        let goes_on = survives
            & density.simd_gt(0.0)
            & throughput.largest().simd_gt(0.0)
            & direction.dot(direction).simd_gt(0.5);
        let rivalry = density * self.scatter_chance / (self.light_chance * self.candidates as f32);
        let (throughputs, normals, specular) =
            (throughput.rows(), self.receivers().normal.rows(), is_specular.to_bitmask());
        for index in each(goes_on) {
            let lane @ Lane { path, turn, .. } = &self.lanes[index];
            let path = Path {
                throughput: throughputs.get(index),
                account: Account { sample: path.account.sample, entry: entries[index][0] },
                key: turn.key,
                depth: path.depth + 1,
                kin: path.kin * turn.copies,
                density: rivalry[index],
                normal: normals.get(index),
                sensitivity: turn.sensitivity,
                is_sharp: path.is_sharp & self.bxdfs.model.is_specular(),
                errand: Errand::Scatter,
            };
            let kind = if specular >> index & 1 != 0 { RayKind::Specular } else { RayKind::Diffuse };
            harvest.next.push(lane.query(directions.get(index), f32::INFINITY, kind), path);
        }
    }
}

impl Lane<'_> {
    /// Opens a record of this scattering, if it has a cell.
    fn record(&self, lesson: Lesson, entries: &mut [u32; 2], Harvest { ledger, .. }: &mut Harvest) {
        let Some(cell) = self.turn.cell else { return };
        let scale = f32::from(self.turn.copies) / self.path.throughput.dot(self.finish.albedo);
        *entries = [0, 1].map(|kind| 2 * ledger.records.len() as u32 + kind);
        ledger.records.push(Record {
            lesson: Lesson { cell, position: self.contact.position.into(), ..lesson },
            parent: self.path.account,
            scales: [scale * self.turn.scatter_chance, scale],
            light: [0.0; 2],
        });
    }
}
