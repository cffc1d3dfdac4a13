//! Limits on procedurals within procedurals. Each is opened only when it is seen, so their number cannot be
//! known in advance; but it shows in their depth, and in how far their bounds overlap.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use glam::DMat4;
use tomales_math::Bounds;

use super::archives::DEEPEST_NESTING;
use super::{Context, Outcome, require};
use crate::{Content, Object};

/// Procedurals that lie deeper than this are counted, since each may hold several copies of itself.
const USUAL_DEPTH: usize = 8;
const MOST_DEEP_EXPANSIONS: usize = 1 << 18;
const MOST_OVERLAP: f32 = (1 << 24) as f32;

/// The procedurals that one expansion of a procedural holds.
pub struct Brood {
    /// Set when any procedural inside the outermost passes a limit. No more of those are opened.
    runaway: Arc<AtomicBool>,
    /// How many of the parent's generation a line through the outermost meets, if all are like the parent.
    parents_overlap: f32,
    /// The same for this generation, once it is complete.
    overlap: OnceLock<f32>,
}

impl Brood {
    /// For a parent that is one of `siblings`, or else is outermost.
    pub fn below(siblings: Option<Arc<Self>>) -> Arc<Self> {
        let parents_overlap = siblings.as_ref().and_then(|brood| brood.overlap.get().copied()).unwrap_or(1.0);
        let runaway = siblings.map(|brood| brood.runaway.clone()).unwrap_or_default();
        Arc::new(Self { runaway, parents_overlap, overlap: OnceLock::new() })
    }

    pub fn has_run_away(&self) -> bool {
        self.runaway.load(Ordering::Relaxed)
    }

    /// A line through a box meets a box inside it as often as the ratio of their areas says.
    pub fn measure(&self, parents_area: f32, objects: &[Object]) {
        let share = |object: &Object| match &object.content {
            Content::Procedural(inner) => {
                (area(inner.bound(), &object.placement.to_camera) / parents_area).min(1.0)
            }
            _ => 0.0,
        };
        self.overlap.get_or_init(|| self.parents_overlap * objects.iter().map(share).sum::<f32>());
    }
}

/// Half the surface of a bound in camera space.
pub fn area(bound: Bounds, to_camera: &DMat4) -> f32 {
    let size = bound.transformed(to_camera).size();
    size.x * size.y + size.y * size.z + size.z * size.x
}

impl Context<'_> {
    /// Whether the procedural that this context expands may be opened.
    pub(super) fn admit_brood(&mut self, brood: &Brood) -> Outcome {
        self.check_brood(brood).inspect_err(|_| brood.runaway.store(true, Ordering::Relaxed))
    }

    fn check_brood(&mut self, brood: &Brood) -> Outcome {
        let depth = self.lineage.depth;
        require(depth <= DEEPEST_NESTING, || {
            format!("procedurals nest deeper than the limit of {DEEPEST_NESTING}")
        })?;
        require(brood.parents_overlap <= MOST_OVERLAP, || {
            format!("more than the limit of {MOST_OVERLAP} nested procedurals overlap")
        })
        .map_err(|error| error.with_note("an archive may be reading itself"))?;
        let counter = &self.stage()?.deep_expansions;
        require(
            depth <= USUAL_DEPTH || counter.fetch_add(1, Ordering::Relaxed) < MOST_DEEP_EXPANSIONS,
            || {
                format!(
                    "more than the limit of {MOST_DEEP_EXPANSIONS} procedurals nest more than {USUAL_DEPTH} deep"
                )
            },
        )
    }
}
