//! Structures that divide space into cells, for teaching and as cross-checks on the hierarchy.
//! An item is listed in every cell that its box touches, so a mailbox keeps a ray from visiting
//! it twice.

mod grid;
mod kd;
mod octree;

use smallvec::SmallVec;

use crate::ray::{Extent, Item, Slabs, Span};
use crate::{Kind, Ray, members};

/// A division of a box into cells.
trait Subdivision: Send + Sync {
    fn bytes(&self) -> usize;

    /// The cells that a ray touches within `span`, near to far.
    fn walk(&self, slabs: Slabs, span: Span) -> Box<dyn Cursor<'_> + '_>;
}

trait Cursor<'a> {
    /// The items in the next cell that the ray enters by `far`. Counts the nodes on the way.
    fn next(&mut self, far: f32, nodes: &mut u64) -> Option<&'a [u32]>;
}

pub(crate) struct Cells {
    items: Vec<Item>,
    extent: Extent,
    subdivision: Box<dyn Subdivision>,
}

impl Cells {
    /// `None` for the kind that is no subdivision, and when there is nothing to divide.
    pub fn new(items: &[Item], kind: Kind) -> Option<Self> {
        let extent = Extent::of(items);
        let subdivision: Box<dyn Subdivision> = match kind {
            Kind::Kd if !items.is_empty() => Box::new(kd::Kd::new(items, extent)),
            Kind::Octree if !items.is_empty() => Box::new(octree::Octree::new(items, extent)),
            Kind::Grid if !items.is_empty() => Box::new(grid::Grid::new(items, extent)),
            _ => return None,
        };
        Some(Self { items: items.to_vec(), extent, subdivision })
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.items[..]) + self.subdivision.bytes()
    }

    pub fn walk_each(&self, rays: u64) -> Walks<'_> {
        Walks { cells: self, waiting: rays, current: None }
    }

    /// `None` if the ray misses them all.
    pub fn walk(&self, ray: Ray) -> Option<Box<Walk<'_>>> {
        let (slabs, span) = (Slabs::new(&ray)?, Span { near: ray.near, far: ray.far });
        let cursor = self.subdivision.walk(slabs, slabs.clip(&self.extent, span)?);
        let (items, near) = (&self.items[..], span.near);
        Some(Box::new(Walk { items, slabs, near, cursor, cell: &[], mailbox: SmallVec::new(), nodes: 0 }))
    }
}

/// The walks of a beam's rays, one after another.
pub(crate) struct Walks<'a> {
    cells: &'a Cells,
    waiting: u64,
    current: Option<(usize, Box<Walk<'a>>)>,
}

impl Walks<'_> {
    /// The index of an item, and the bit of one `live` ray that meets its box.
    pub fn next(&mut self, rays: &[Ray], live: u64, nodes: &mut u64) -> Option<(u32, u64)> {
        loop {
            if let Some((index, walk)) = self.current.as_mut().filter(|(index, _)| live >> index & 1 != 0) {
                let next = walk.next(rays[*index].far);
                *nodes += std::mem::take(&mut walk.nodes);
                if let Some(item) = next {
                    return Some((item, 1 << *index));
                }
            }
            let index = members(self.waiting).next()?;
            self.waiting &= self.waiting - 1;
            self.current = self.cells.walk(rays[index]).map(|walk| (index, walk));
        }
    }
}

pub(crate) struct Walk<'a> {
    items: &'a [Item],
    slabs: Slabs,
    near: f32,
    cursor: Box<dyn Cursor<'a> + 'a>,
    cell: &'a [u32],
    /// The items visited so far, sorted. It belongs to the ray, since threads share the items.
    mailbox: SmallVec<[u32; 32]>,
    /// The nodes entered since this was last cleared.
    pub nodes: u64,
}

impl Walk<'_> {
    /// The index of the next item whose box the ray enters by `far`.
    pub fn next(&mut self, far: f32) -> Option<u32> {
        loop {
            while let Some(&member) = self.cell.split_off_first() {
                let item = &self.items[member as usize];
                if self.slabs.clip(&item.extent, Span { near: self.near, far }).is_some()
                    && let Err(place) = self.mailbox.binary_search(&member)
                {
                    self.mailbox.insert(place, member);
                    return Some(item.index);
                }
            }
            self.cell = self.cursor.next(far, &mut self.nodes)?;
        }
    }
}

/// Those of `members` whose boxes touch `cell`.
fn touching(items: &[Item], members: &[u32], cell: &Extent) -> Vec<u32> {
    let touches = |extent: &Extent| (extent.min.cmple(cell.max) & extent.max.cmpge(cell.min)).all();
    members.iter().copied().filter(|&member| touches(&items[member as usize].extent)).collect()
}

/// How many times over a structure may list its items, which keeps its size linear in their number.
const LISTINGS: usize = 32;
