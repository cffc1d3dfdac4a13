//! Floats that begin on a line of the cache, so that whole vectors of them do not straddle two.

use std::ops::{Deref, DerefMut, Range};

/// The floats in a line.
const LINE: usize = 16;

#[derive(Default)]
pub struct Aligned {
    floats: Vec<f32>,
    used: Range<usize>,
}

impl Aligned {
    pub fn zeros(length: usize) -> Self {
        let floats = vec![0.0; length + LINE];
        let start = floats.as_ptr().align_offset(LINE * size_of::<f32>()).min(LINE);
        Self { floats, used: start..start + length }
    }
}

impl Deref for Aligned {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        &self.floats[self.used.clone()]
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.floats[self.used.clone()]
    }
}
