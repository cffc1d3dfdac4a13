//! Sorts points into the order of a left-balanced k-d tree, in the memory that they have.

use std::cmp::Ordering;

use glam::Vec4;

use super::both;
use crate::{Points, Variable};

/// A position, and the bits of the point's first place.
type Record = [f32; 4];

/// Runs that are shorter than this stay on one thread.
const SHARED_RUN: usize = 1 << 14;

impl Points {
    pub(crate) fn sort(&mut self, variables: &mut [Variable], parallel: bool) {
        let count = self.positions.len();
        let mut floats = std::mem::take(&mut self.positions).into_flattened();
        floats.reserve_exact(count);
        floats.resize(4 * count, 0.0);
        for index in (0..count).rev() {
            floats.copy_within(3 * index..3 * index + 3, 4 * index);
            floats[4 * index + 3] = f32::from_bits(index as u32);
        }
        let records = floats.as_chunks_mut().0;
        divide(records, parallel);

        let own = [&mut self.normals, &mut self.colors, &mut self.widths]
            .into_iter()
            .filter(|list| list.len() == count);
        let varying = variables.iter_mut().filter(|variable| variable.class.is_interpolated());
        for list in own.chain(varying.map(|variable| &mut variable.floats)).filter(|list| !list.is_empty()) {
            let mut sorted = vec![0.0; list.len()];
            gather(records, list, &mut sorted, parallel);
            *list = sorted;
        }
        for index in 0..count {
            floats.copy_within(4 * index..4 * index + 3, 3 * index);
        }
        floats.truncate(3 * count);
        self.positions = bytemuck::cast_slice_box(floats.into_boxed_slice()).into_vec();
    }
}

fn divide(records: &mut [Record], parallel: bool) {
    if records.len() <= 4 {
        return;
    }
    let place = |record: &Record| Vec4::from(*record).with_w(0.0);
    let sample = records.iter().step_by(records.len().div_ceil(64)).map(place);
    let (min, max) =
        sample.fold((Vec4::INFINITY, Vec4::NEG_INFINITY), |(min, max), at| (min.min(at), max.max(at)));
    let middle = records.len().next_power_of_two() / 2;
    match (max - min).truncate().max_position() {
        0 => select::<0>(records, middle),
        1 => select::<1>(records, middle),
        _ => select::<2>(records, middle),
    }
    let parallel = parallel && records.len() > SHARED_RUN;
    let (low, high) = records.split_at_mut(middle);
    both(parallel, || divide(low, parallel), || divide(high, parallel));
}

fn select<const AXIS: usize>(records: &mut [Record], middle: usize) {
    records.select_nth_unstable_by(middle, |a, b| a[AXIS].partial_cmp(&b[AXIS]).unwrap_or(Ordering::Equal));
}

fn gather(records: &[Record], given: &[f32], sorted: &mut [f32], parallel: bool) {
    let width = sorted.len() / records.len();
    if parallel && records.len() > SHARED_RUN {
        let (records, sorted) =
            (records.split_at(records.len() / 2), sorted.split_at_mut(records.len() / 2 * width));
        let half = |records, sorted| gather(records, given, sorted, parallel);
        return both(parallel, || half(records.0, sorted.0), || half(records.1, sorted.1));
    }
    for component in 0..width {
        for (value, record) in sorted.iter_mut().skip(component).step_by(width).zip(records) {
            *value = given[record[3].to_bits() as usize * width + component];
        }
    }
}
