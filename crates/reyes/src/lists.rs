//! The hits of a bucket that are translucent or part of a solid, or all hits if the second surface matters.
//!
//! Eight neighbouring samples share a stack, whose level `n` holds the `n`th hit of each. So a hit goes
//! straight to its sample's place, and the eight are sorted together, one to a lane.

use std::sync::Arc;

use glam::{Vec3A, Vec4};
use tomales_scene::Solid;

/// The samples that share a stack.
pub const ABREAST: usize = 8;
/// A stack with more levels than this gives back those that its last bucket did not need.
const KEPT_LEVELS: usize = 128;

pub struct Lists {
    /// The hits of each sample.
    pub counts: Vec<u32>,
    /// What lies above a sample's count is left over from other buckets.
    pub stacks: Vec<Vec<[Entry; ABREAST]>>,
    /// For each stack, the extra output variables of its entries in turn.
    pub extras: Vec<Vec<f32>>,
    /// The first is that of all ordinary objects.
    pub owners: Vec<Owner>,
    /// Whether any of those is part of a solid that the eye may be inside.
    pub may_surround_eye: bool,
    /// The depth of each sample's nearest opaque entry, if the limit is its second nearest.
    pub first_depths: Vec<f32>,
    /// Planes of the most light that gets through the hits since a sample's limit last fell for want
    /// of light, and of the greatest depth among those.
    pub veils: [Vec<f32>; 2],
    /// How many more hits on solids it takes for another look at their boundaries to pay.
    pub patience: isize,
    /// Whether the bucket has any hits.
    pub is_used: bool,
}

/// One vector: colour, depth, opacity, and the owner's number.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Entry(pub [f32; 8]);

impl Entry {
    pub const DEPTH: usize = 3;

    #[inline(always)]
    pub fn new(color: Vec3A, depth: f32, opacity: Vec3A, owner: f32) -> Self {
        Self([color.x, color.y, color.z, depth, opacity.x, opacity.y, opacity.z, owner])
    }

    #[inline(always)]
    pub fn color(&self) -> Vec3A {
        Vec3A::from_vec4(Vec4::from_slice(&self.0[..4]))
    }

    #[inline(always)]
    pub fn depth(&self) -> f32 {
        self.0[Self::DEPTH]
    }

    #[inline(always)]
    pub fn opacity(&self) -> Vec3A {
        Vec3A::from_vec4(Vec4::from_slice(&self.0[4..]))
    }

    #[inline(always)]
    pub fn is_opaque(&self) -> bool {
        self.opacity().cmpge(Vec3A::ONE).all()
    }

    #[inline(always)]
    pub fn owner(&self) -> usize {
        self.0[7] as usize
    }
}

/// What compositing must know of the object that an entry is from.
#[derive(Default)]
pub struct Owner {
    pub matte: bool,
    pub solid: Option<(Arc<Solid>, u32)>,
    pub surrounds_eye: bool,
}

impl Lists {
    pub fn new(cells: usize) -> Self {
        Self {
            counts: vec![0; cells],
            stacks: vec![Vec::new(); cells / ABREAST],
            extras: vec![Vec::new(); cells / ABREAST],
            owners: vec![Owner::default()],
            may_surround_eye: false,
            first_depths: Vec::new(),
            veils: [vec![1.0; cells], vec![f32::NEG_INFINITY; cells]],
            patience: 0,
            is_used: false,
        }
    }

    pub fn clear(&mut self) {
        self.owners.truncate(1);
        self.may_surround_eye = false;
        if !std::mem::take(&mut self.is_used) {
            return;
        }
        for (stack, counts) in self.stacks.iter_mut().zip(self.counts.chunks(ABREAST)) {
            if stack.len() > KEPT_LEVELS && counts.iter().all(|&count| (count as usize) < stack.len() / 2) {
                *stack = Vec::new();
            }
        }
        self.counts.fill(0);
        self.veils[0].fill(1.0);
        self.veils[1].fill(f32::NEG_INFINITY);
    }

    /// Returns the owner's number.
    pub fn admit(&mut self, owner: Owner) -> f32 {
        self.may_surround_eye |= owner.surrounds_eye;
        self.owners.push(owner);
        (self.owners.len() - 1) as f32
    }

    pub fn len(&self) -> usize {
        if self.is_used { self.counts.iter().map(|&count| count as usize).sum() } else { 0 }
    }

    /// Must be told of the hits that are pushed.
    #[inline(always)]
    pub fn expect(&mut self, hits: usize, are_on_solid: bool) {
        self.is_used |= hits > 0;
        self.patience -= if are_on_solid { hits as isize } else { 0 };
    }

    /// The place for a sample's next hit.
    #[inline(always)]
    pub fn push(&mut self, cell: usize) -> &mut Entry {
        let (count, stack) = (&mut self.counts[cell], &mut self.stacks[cell / ABREAST]);
        let level = *count as usize;
        *count += 1;
        if level >= stack.len() {
            grow(stack);
        }
        &mut stack[level][cell % ABREAST]
    }

    /// The place for the extra output variables of a sample's last hit.
    pub fn last_extras(&mut self, cell: usize, floats: usize) -> &mut [f32] {
        let start = ((self.counts[cell] as usize - 1) * ABREAST + cell % ABREAST) * floats;
        let extras = &mut self.extras[cell / ABREAST];
        extras.resize(extras.len().max(start + floats), 0.0);
        &mut extras[start..start + floats]
    }
}

#[cold]
fn grow(stack: &mut Vec<[Entry; ABREAST]>) {
    let more = 4 + stack.len() / 4;
    stack.reserve_exact(more);
    stack.resize(stack.len() + more, Default::default());
}
