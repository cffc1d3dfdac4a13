//! Motion blocks: one transform or one primitive, given once for each of several times.

use std::ops::Range;
use std::sync::Arc;

use tomales_diagnostics::Diagnostic;
use tomales_geometry::{Blobby, Shape};

use super::transforms::Change;
use super::{Context, Outcome, require};
use crate::Content;
use crate::ri::{Origin, Request, RequestKind, Value};
use crate::transform::MOST_MOTIONS;

#[derive(Default)]
pub struct MotionBlock {
    times: Vec<f32>,
    pub changes: Vec<Change>,
    pub shapes: Vec<Arc<Shape>>,
    pub blobbies: Vec<Blobby>,
    /// Take the place of shapes when the shutter has no length.
    primitives: Vec<Request>,
    /// The requests in the block that cannot move.
    still: Vec<RequestKind>,
}

impl Context<'_> {
    pub(super) fn begin_motion(&mut self, times: Vec<f32>, origin: &dyn Origin) -> Outcome {
        self.close_motion(origin);
        let increasing = times.is_sorted() && !times.is_empty();
        let times = if increasing { times } else { vec![0.0] };
        self.motion = Some(MotionBlock { times, ..MotionBlock::default() });
        require(increasing, || "the times of `MotionBegin` must increase".into())
    }

    pub(super) fn is_freezing_motion(&self) -> bool {
        self.motion.is_some() && self.options.view.shutter[0] == self.options.view.shutter[1]
    }

    pub(super) fn primitive(&mut self, request: Request, origin: &dyn Origin) -> Outcome {
        if self.is_freezing_motion() {
            self.motion.get_or_insert_default().primitives.push(request);
            return Ok(());
        }
        if request.kind() == RequestKind::Blobby {
            return self.blobby(request, origin);
        }
        let shape = self.shape(request, origin)?;
        self.add_shape(shape)
    }

    /// Of a request that cannot move, only the first key counts.
    pub(super) fn repeats_still_request(&mut self, kind: RequestKind) -> bool {
        use RequestKind::*;
        let Some(motion) = &mut self.motion else { return false };
        let moves = kind.makes_shape()
            || matches!(kind, Identity | Transform | ConcatTransform | Translate | Rotate | Scale | Skew)
            || matches!(kind, Perspective if self.world.is_some())
            || matches!(kind, RequestKind::Blobby | MotionBegin | MotionEnd);
        let repeats = motion.still.contains(&kind);
        if !moves && !repeats {
            motion.still.push(kind);
        }
        repeats
    }

    pub(super) fn close_motion(&mut self, origin: &dyn Origin) {
        if self.motion.is_some() {
            self.report(Diagnostic::error("`MotionBegin` has no `MotionEnd`"), origin);
            let outcome = self.end_motion(origin);
            self.settle(outcome, origin);
        }
    }

    pub(super) fn end_motion(&mut self, origin: &dyn Origin) -> Outcome {
        let block =
            self.motion.take().ok_or_else(|| Diagnostic::warning("`MotionEnd` has no `MotionBegin`"))?;
        let MotionBlock { times, changes, shapes, blobbies, primitives, still } = block;
        for kind in still {
            let message = format!("`{}` cannot move, so its first key holds throughout", kind.name());
            self.report(Diagnostic::warning(message), origin);
        }
        let (expected, given) =
            (times.len(), changes.len().max(shapes.len()).max(blobbies.len()).max(primitives.len()));
        if given != expected && given > 0 {
            let message = format!("a motion block has {expected} times but {given} keys");
            self.report(Diagnostic::error(message), origin);
        }
        let (change_times, changes) = keys(&times, changes);
        self.move_transform(&change_times, &changes)?;
        let (primitive_times, primitives) = keys(&times, primitives);
        self.freeze(&primitive_times, primitives, origin)?;
        let (blobby_times, blobbies) = self.visible_keys(&times, blobbies, Blobby::same_topology, origin);
        self.add_blobbies(blobby_times, blobbies, origin)?;
        let (shape_times, shapes) = self.visible_keys(&times, shapes, |a, b| a.same_topology(b), origin);
        if shapes.is_empty() { Ok(()) } else { self.add_object(Content::of_keys(shape_times, shapes)) }
    }

    fn move_transform(&mut self, times: &[f32], changes: &[Change]) -> Outcome {
        let steps: Vec<_> = changes.iter().map(|&change| self.prepare(change)).collect();
        let Some(first) = steps.first() else { return Ok(()) };
        let transform = self.state.space.transform_mut();
        let has_room = transform.motion_count() < MOST_MOTIONS;
        if steps.len() > 1 && has_room {
            transform.append_motion(times, &steps);
        } else {
            transform.append(&first.matrix());
        }
        require(has_room, || {
            format!("a transform is made of more than the limit of {MOST_MOTIONS} motion blocks")
        })
    }

    /// The keys that the shutter sees, with their times as shares of it. Keys that differ leave only the first.
    fn visible_keys<T>(
        &mut self,
        times: &[f32],
        values: Vec<T>,
        agree: impl Fn(&T, &T) -> bool,
        origin: &dyn Origin,
    ) -> (Vec<f32>, Vec<T>) {
        let (mut times, mut values) = keys(times, values);
        if values.is_empty() {
            return (times, values);
        }
        if !values[1..].iter().all(|value| agree(value, &values[0])) {
            self.report(keys_differ(), origin);
            times.truncate(1);
        }
        let shutter @ [open, close] = self.options.view.shutter;
        let seen = keys_seen(&times, shutter);
        (
            times[seen.clone()].iter().map(|time| (time - open) / (close - open)).collect(),
            values.drain(seen).collect(),
        )
    }

    /// Makes the one shape that a shutter of no length sees.
    fn freeze(&mut self, times: &[f32], mut requests: Vec<Request>, origin: &dyn Origin) -> Outcome {
        if requests.is_empty() {
            return Ok(());
        }
        let shutter = self.stage()?.shutter;
        let seen = keys_seen(times, shutter);
        let mut keys = requests.drain(seen.clone());
        let (Some(mut request), next) = (keys.next(), keys.next()) else { return Ok(()) };
        if let Some(next) = next {
            let share = (shutter[0] - times[seen.start]) / (times[seen.start + 1] - times[seen.start]);
            request = blend(request.clone(), next, share).unwrap_or_else(|| {
                self.report(keys_differ(), origin);
                request
            });
        }
        self.primitive(request, origin)
    }
}

fn keys_differ() -> Diagnostic {
    Diagnostic::error("the keys of a moving primitive differ in their kind, counts or variables")
        .with_note("one key holds throughout")
}

/// From the last key before the shutter opens to the first after it closes.
fn keys_seen(times: &[f32], [open, close]: [f32; 2]) -> Range<usize> {
    let first = times.partition_point(|&time| time <= open).saturating_sub(1);
    first..times.partition_point(|&time| time < close).clamp(first, times.len() - 1) + 1
}

/// The request `share` of the way between two, if they differ only in numbers that need not be whole.
fn blend(from: Request, to: Request, share: f32) -> Option<Request> {
    let kind = Some(from.kind()).filter(|&kind| kind == to.kind())?;
    let (mut starts, mut ends) = (Vec::new(), Vec::new());
    from.into_values(&mut starts);
    to.into_values(&mut ends);
    let between = |(start, end): (Value, &Value)| {
        if start == *end {
            return Some(start);
        }
        let (starts, ends) = (start.into_floats()?, end.floats());
        let numbers = starts.iter().zip(&*ends).map(|(start, end)| start + (end - start) * share);
        (starts.len() == ends.len()).then(|| Value::Floats(numbers.collect()))
    };
    let same_count = starts.len() == ends.len();
    let mut values =
        starts.into_iter().zip(&ends).map(between).collect::<Option<_>>().filter(|_| same_count)?;
    Request::from_values(kind, &mut values).ok()
}

/// Pairs keys with times, leaving out those that have no time of their own.
fn keys<T>(times: &[f32], values: Vec<T>) -> (Vec<f32>, Vec<T>) {
    let mut pairs: Vec<(f32, T)> = times.iter().copied().zip(values).collect();
    pairs.dedup_by_key(|pair| pair.0);
    pairs.into_iter().unzip()
}
