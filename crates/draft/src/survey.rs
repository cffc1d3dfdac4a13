//! Finds the objects that may show in a frame: first those that showed in the last, and then, once
//! those are drawn, all others that they do not hide.
//!
//! A cluster of objects that are all tiny on screen is a swarm: it is chosen and drawn as one, with a
//! splat for each member.

use std::f32::consts::PI;

use rayon::prelude::*;

use crate::choose::{Candidate, Troop, may_pay};
use crate::lens::{Footprint, Lens};
use crate::stage::Stage;
use crate::tile::Tiles;

/// This many objects are looked at by one thread at a time.
const BATCH: usize = 4096;
const LARGEST_SWARM: usize = 64;

/// What is remembered of an instance.
#[derive(Clone, Copy, Default)]
pub struct Memory {
    /// The last frame that it was drawn in and not tiny, and at which level.
    pub frame: u32,
    pub level: u8,
    /// The pixels that saw it in the last frame.
    pub coverage: u32,
    /// Whether it is drawn before the search.
    pub is_veteran: bool,
}

pub struct Survey<'a> {
    pub stage: &'a Stage,
    pub lens: &'a Lens,
    pub memories: &'a [Memory],
    pub frame: u32,
    /// An object that covers fewer pixels than this is tiny.
    pub tiny: f32,
}

impl Survey<'_> {
    /// A sphere is quicker to project than a box, and is tight enough where it is small.
    #[inline(always)]
    fn footprint(&self, index: usize) -> Option<Footprint> {
        let (lens, speck) = (self.lens, &self.stage.specks[index]);
        lens.small_footprint(speck.centre, speck.radius).unwrap_or_else(|| {
            let instance = &self.stage.instances[index];
            lens.footprint(&instance.bounds, &(lens.to_clip * instance.to_stage), &lens.window)
        })
    }

    #[inline(always)]
    fn recruit(&self, index: usize, footprint: Footprint, troop: &mut Troop) {
        let (speck, memory) = (&self.stage.specks[index], self.memories[index]);
        let model = &self.stage.models[speck.model as usize];
        // An object that the eye is in or beside is mostly further off than its bounds are.
        let depth = footprint.nearest.max(0.03 * speck.radius);
        let magnification = speck.scale * self.lens.magnification / self.lens.w(depth);
        let most = if memory.coverage > 0 { 4.0 * memory.coverage as f32 } else { footprint.area() };
        let habit = (memory.frame + 1 == self.frame).then_some(memory.level);
        let area = model.silhouette * magnification * magnification;
        let candidate = Candidate {
            footprint,
            instance: index as u32,
            habit,
            members: 0,
            may_occlude: area > 0.7 * self.tiny,
        };
        troop.add(candidate, area.min(most), magnification, &model.levels);
    }

    pub fn veterans(&self) -> Vec<Troop> {
        let troop = |(batch, memories): (usize, &[Memory])| {
            let mut troop = Troop::with_capacity(memories.iter().filter(|memory| memory.is_veteran).count());
            for (index, _) in (batch * BATCH..).zip(memories).filter(|(_, memory)| memory.is_veteran) {
                if let Some(footprint) = self.footprint(index) {
                    self.recruit(index, footprint, &mut troop);
                }
            }
            troop
        };
        self.memories.par_chunks(BATCH).enumerate().map(troop).collect()
    }

    /// Passes over what is too small for any step of grade `least`.
    pub fn newcomers(&self, tiles: &Tiles, least: usize) -> Vec<Troop> {
        let hierarchy = &self.stage.hierarchy;
        let troop = |(batch, ..): (u32, Footprint, f32)| {
            let mut troop = Troop::with_capacity(BATCH / 8);
            let is_swarm = |count: usize, area: f32| count <= LARGEST_SWARM && area < self.tiny;
            for (index, footprint, area) in self.search(batch, tiles, least, is_swarm) {
                let places = hierarchy.cluster(index).places();
                if is_swarm(places.len(), area) {
                    let (instance, members) = (places.start as u32, places.len() as u8);
                    troop.add_swarm(
                        Candidate { footprint, instance, habit: None, members, may_occlude: false },
                        area,
                    );
                    continue;
                }
                for index in places.filter(|&index| !self.memories[index].is_veteran) {
                    if let Some(footprint) = self.footprint(index).filter(|seen| !tiles.hide(seen)) {
                        self.recruit(index, footprint, &mut troop);
                    }
                }
            }
            troop
        };
        let batches = self.search(hierarchy.root(), tiles, least, |count, _| count <= BATCH);
        batches.into_par_iter().with_max_len(1).map(troop).collect()
    }

    /// The clusters below `root` that may show, each with the most pixels that one member may cover.
    /// It goes down to the leaves, or until `is_enough` says so of that area and the number of members.
    fn search(
        &self,
        root: u32,
        tiles: &Tiles,
        least: usize,
        is_enough: impl Fn(usize, f32) -> bool,
    ) -> Vec<(u32, Footprint, f32)> {
        let (lens, mut waiting, mut found) = (self.lens, vec![root], Vec::new());
        while let Some(index) = waiting.pop() {
            let cluster = self.stage.hierarchy.cluster(index);
            let footprint = lens.footprint(&cluster.bounds, &lens.to_clip, &lens.window);
            let Some(footprint) = footprint.filter(|_| !cluster.bounds.is_empty()) else { continue };
            let magnification = lens.magnification / lens.w(footprint.nearest.max(lens.near));
            let area = PI * (self.stage.girths[index as usize] * magnification).powi(2);
            if may_pay(area, least) && !tiles.hide(&footprint) {
                match cluster.children.filter(|_| !is_enough(cluster.places().len(), area)) {
                    Some([first, second]) => waiting.extend([second, first]),
                    None => found.push((index, footprint, area)),
                }
            }
        }
        found
    }
}
