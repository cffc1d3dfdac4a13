//! The binary tree that builders make, and the cheapest way to collapse it into wide nodes, after
//! Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide
//! BVHs" (2017). A cost is a surface area times the time of a visit, where a node takes 1.

use std::ops::Range;

use smallvec::SmallVec;

use super::WIDTH;
use crate::ray::Extent;

/// What a group of items costs.
#[derive(Clone, Copy)]
pub(super) struct Prices {
    /// The time to test a group, which is the same however full it is.
    pub group: f32,
    /// The time to test a group of one.
    pub single: f32,
    /// An area added to every box that takes memory, so that the tree is not mostly empty lanes.
    pub rent: f32,
    /// Groups with more area than this are worth trying to split.
    pub large: f32,
}

pub(super) struct Cluster {
    pub extent: Extent,
    pub items: Range<usize>,
    /// A group has none, and at most [`WIDTH`] items.
    halves: Option<Box<[Cluster; 2]>>,
    /// The least cost, given one lane of a node, given up to two, and so on.
    costs: [f32; WIDTH],
    /// Whether it is cheapest as a group when it has one lane.
    pub is_group: bool,
}

impl Cluster {
    pub fn group(extent: Extent, items: Range<usize>, prices: &Prices) -> Self {
        let cost =
            (extent.area() + prices.rent) * if items.len() == 1 { prices.single } else { prices.group };
        Self { extent, items, halves: None, costs: [cost; WIDTH], is_group: true }
    }

    /// The halves' items lie side by side.
    pub fn join(left: Self, right: Self, prices: &Prices) -> Self {
        let mut whole =
            Self::group(left.extent.union(right.extent), left.items.start..right.items.end, prices);
        let mut spread = [f32::INFINITY; 2 * WIDTH];
        for (extra, cost) in left.costs.iter().enumerate() {
            for (least, other) in spread[extra + 1..].iter_mut().zip(right.costs) {
                *least = if cost + other < *least { cost + other } else { *least };
            }
        }
        let as_node = whole.extent.area() + prices.rent + spread[WIDTH - 1];
        whole.is_group = whole.items.len() <= WIDTH && whole.costs[0] <= as_node;
        let alone = if whole.is_group { whole.costs[0] } else { as_node };
        whole.costs = std::array::from_fn(|extra| alone.min(spread[extra]));
        whole.halves = Some(Box::new([left, right]));
        whole
    }

    /// The descendants that fill the lanes of this cluster's node.
    pub fn children(&self) -> SmallVec<[&Self; WIDTH]> {
        let mut children = SmallVec::new();
        self.spread(WIDTH, &mut children);
        children
    }

    fn spread<'a>(&'a self, lanes: usize, children: &mut SmallVec<[&'a Self; WIDTH]>) {
        let Some([left, right]) = self.halves.as_deref() else { return };
        let cost = |share: &usize| left.costs[share - 1] + right.costs[lanes - share - 1];
        let share = (1..lanes).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(1);
        for (half, lanes) in [(left, share), (right, lanes - share)] {
            if half.costs[lanes - 1] < half.costs[0] {
                half.spread(lanes, children);
            } else {
                children.push(half);
            }
        }
    }
}
