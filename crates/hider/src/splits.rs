//! The limit on splitting one object.
//!
//! Splitting ends when pieces look small, or are culled. Neither need ever happen to a surface that runs
//! through infinity, or is magnified until its rounding fills the frame.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use tomales_diagnostics::Diagnostic;
use tomales_geometry::dice::{Piece, Refined, Scratch};

use crate::{Displacer, label, lock};

/// What any object may take, even in a frame of one pixel.
const LEAST_LIMIT: f32 = (1 << 18) as f32;
/// Every face or curve may cover the frame, and the object may do so this many times more.
const SPARE_LAYERS: f32 = 64.0;
/// Fewer micropolygons than a split usually leads to.
const MICROPOLYGONS_A_SPLIT: f32 = 256.0;
/// One split in this many is kept, and stands for them all.
const THINNING: u32 = 16;

/// Counts different splits, so that those made again after a cache has dropped them count once.
#[derive(Default)]
pub(crate) struct Splits {
    kept: Mutex<BTreeSet<u32>>,
    is_exhausted: AtomicBool,
}

impl Displacer<'_> {
    /// Splits or dices a piece of the subject. Past the limit, which is an error, nothing comes of it.
    pub fn refine(&mut self, piece: &Piece, scratch: &mut Scratch) -> Refined {
        let (subject, splits) = (self.subject, &self.subject.splits);
        if splits.is_exhausted.load(Ordering::Relaxed) {
            return Refined::Split(Vec::new());
        }
        if let Some(fingerprint) = piece.fingerprint().filter(|bits| bits.is_multiple_of(THINNING)) {
            let (mut kept, limit) = (lock(&splits.kept), self.limit());
            kept.insert(fingerprint);
            if kept.len() * THINNING as usize > limit && !splits.is_exhausted.swap(true, Ordering::Relaxed) {
                let name = label(&subject.object.attributes);
                let message =
                    format!("{name} needs more than the limit of {limit} splits, so parts are left out");
                self.frame.log.report(Diagnostic::error(message).with_note(
                    "look for a weight that passes through 0, or an extreme scale, lens or displacement; \
                     Option \"limits\" \"splits\" sets another limit",
                ));
            }
        }
        subject.dicer.refine(piece, self, scratch)
    }

    fn limit(&self) -> usize {
        self.frame.scene.split_limit.unwrap_or_else(|| {
            let [width, height] = self.frame.scene.film.resolution.map(|side| side as f32);
            let micropolygons = width * height / self.subject.object.attributes.shading_rate.min(1.0);
            let layers = SPARE_LAYERS + self.subject.dicer.element_count() as f32;
            (LEAST_LIMIT + layers * (1.0 + micropolygons / MICROPOLYGONS_A_SPLIT)) as usize
        })
    }
}
