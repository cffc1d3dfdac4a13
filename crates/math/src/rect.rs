//! Integer rectangles of pixels or sample cells.

use std::ops::Range;

/// The columns `left..right` of the rows `top..bottom`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    pub fn sized(width: i32, height: i32) -> Self {
        Self { left: 0, top: 0, right: width, bottom: height }
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.columns().len()
    }

    #[inline]
    pub fn height(&self) -> usize {
        self.rows().len()
    }

    #[inline]
    pub fn columns(&self) -> Range<i32> {
        self.left..self.right
    }

    #[inline]
    pub fn rows(&self) -> Range<i32> {
        self.top..self.bottom
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.left >= self.right || self.top >= self.bottom
    }

    #[inline]
    pub fn intersection(&self, other: &Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub fn padded(&self, x: i32, y: i32) -> Self {
        Self { left: self.left - x, top: self.top - y, right: self.right + x, bottom: self.bottom + y }
    }

    pub fn scaled(&self, x: i32, y: i32) -> Self {
        Self { left: self.left * x, top: self.top * y, right: self.right * x, bottom: self.bottom * y }
    }
}
