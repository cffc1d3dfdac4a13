//! Large sets of points: their order in space, their spacing, and the coarser points that stand for them.
//!
//! The points are put in the order of a left-balanced k-d tree. Any aligned run of a power of two of
//! them is then a compact cell, so the tree needs no memory: neighbours are in the same run, and a
//! merged point stands for four consecutive ones of the level below, as in a mip-map.

mod levels;
mod order;
mod spacing;

pub use self::levels::Levels;

/// Runs both, at once if that is `parallel`.
fn both(parallel: bool, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
    if parallel {
        rayon::join(first, second);
    } else {
        first();
        second();
    }
}
