//! Deep shadow maps (Lokovic and Veach 2000): for each texel, opacity as a function of depth.

use crate::picture::{Picture, Values};

pub const TILE_SIDE: u32 = 32;
/// The most steps in a texel.
pub const MAX_STEPS: usize = u8::MAX as usize;
/// The channels of a file, in OpenEXR's order. Each sample is a surface with an opacity of its own.
pub const CHANNELS: [&str; 5] = ["A", "AB", "AG", "AR", "Z"];

/// A depth, and the red, green and blue opacity of all that lies no deeper.
pub type Step = [f32; 4];

/// The samples that give these steps when each is laid over the next.
pub fn samples(steps: &[Step]) -> impl Iterator<Item = [f32; 5]> {
    steps.iter().scan([0.0; 4], |before, &step| {
        let own =
            |at: usize| if before[at] < 1.0 { (step[at] - before[at]) / (1.0 - before[at]) } else { 1.0 };
        let [red, green, blue] = [1, 2, 3].map(own);
        *before = step;
        Some([(red + green + blue) / 3.0, blue, green, red, step[0]])
    })
}

/// The reverse of [`samples`].
pub fn steps(samples: impl Iterator<Item = [f32; 5]>) -> impl Iterator<Item = Step> {
    samples.scan([1.0; 3], |clear, [_, blue, green, red, depth]| {
        *clear = [clear[0] * (1.0 - red), clear[1] * (1.0 - green), clear[2] * (1.0 - blue)];
        Some([depth, 1.0 - clear[0], 1.0 - clear[1], 1.0 - clear[2]])
    })
}

/// A tile as a picture with the steps after its pixels. A pixel is the index of its first step's first
/// value and the index past its last. `counts` has the number of steps in each.
pub fn tile(size: [u32; 2], counts: &[u8], steps: &[f32]) -> Picture {
    let (mut values, mut end) = (Vec::with_capacity(2 * counts.len() + steps.len()), 2 * counts.len());
    for &count in counts {
        let start = end;
        end += 4 * usize::from(count);
        values.extend([start as f32, end as f32]);
    }
    values.extend(steps);
    Picture { size, channels: 2, values: Values::F32(values) }
}

/// The opacity in front of `depth`, at the pixel of a tile whose first value has `index`.
#[inline]
pub fn opacity(values: &[f32], index: usize, depth: f32) -> [f32; 3] {
    let steps: &[Step] = values[values[index] as usize..values[index + 1] as usize].as_chunks().0;
    let passed = steps.partition_point(|step| step[0] < depth);
    passed.checked_sub(1).map_or([0.0; 3], |last| [steps[last][1], steps[last][2], steps[last][3]])
}
