//! Bust: makes a grid ready to be sampled, and shades it when that is first needed.

use std::sync::{Arc, Mutex, OnceLock};

use glam::Vec3;
use smallvec::SmallVec;
use tomales_geometry::dice::{Blend, Grid, Outline, Sheet, Sites};
use tomales_hider::{Frame, Subject, lock};
use tomales_math::Bounds;
use tomales_shading::Messages;
use tomales_trace::Caster;

use crate::bound::{Extent, UNHIDDEN};
use crate::footprints::{Footprints, Room};
use crate::sample::Flat;
use crate::shade::{Shading, shade};
use crate::sparse::Sparse;
use crate::split::Tools;
use crate::statistics::{Counter, Tally};
use crate::trim::{Trimmed, trim};

/// The bytes of a vertex and its micropolygon, roughly, before or after shading.
const VERTEX_BYTES: usize = 80;

/// A grid that is ready to be sampled.
pub struct Busted {
    pub subject: Arc<Subject>,
    pub identity: u32,
    pub extent: Extent,
    pub bytes: usize,
    pub positions: SmallVec<[Vec<Vec3>; 1]>,
    pub micropolygons: Vec<[u16; 4]>,
    pub radii: Vec<f32>,
    pub outline: Outline,
    pub reach: Reach,
    pub trimmed: Option<Box<Trimmed>>,
    is_smooth: bool,
    unshaded: Mutex<Option<Unshaded>>,
    shading: OnceLock<Shading>,
    /// In place of `shading`, where that suits.
    sparse: OnceLock<Box<Mutex<Sparse>>>,
}

/// What a grid's samples are looked for with.
pub enum Reach {
    Footprints(Footprints),
    /// The bounds of the whole grid at each time key.
    Swept(SmallVec<[Bounds; 2]>),
    /// A sheet, which is diced only when it is shaded.
    Flat(Box<Flat>),
}

/// What only shading needs.
pub struct Unshaded {
    pub sites: Sites,
    pub blends: Vec<Blend>,
    pub messages: Option<Messages>,
}

impl Busted {
    pub fn new(
        mut grid: Grid,
        messages: Option<Messages>,
        subject: &Arc<Subject>,
        identity: u32,
        room: &mut Room,
    ) -> Self {
        if let Some(probed) = &subject.probed {
            probed.note_move(grid.furthest_move);
        }
        let trimmed = trim(&mut grid, subject);
        let (mut extent, reach) = room.bound(&grid, subject);
        extent.nearest -= grid.outline.depth();
        if subject.surrounds_eye {
            extent.nearest = UNHIDDEN;
        }
        let Grid { sites, blends, positions, micropolygons, radii, outline, .. } = grid;
        Self {
            subject: subject.clone(),
            identity,
            extent,
            bytes: positions[0].len() * (VERTEX_BYTES + positions.len() * size_of::<Vec3>()),
            positions,
            micropolygons,
            radii,
            outline,
            reach,
            trimmed,
            is_smooth: subject.object.attributes.smooth,
            unshaded: Mutex::new(Some(Unshaded { sites, blends, messages })),
            shading: OnceLock::new(),
            sparse: OnceLock::new(),
        }
    }

    pub fn flat(sheet: &Sheet, subject: &Arc<Subject>, identity: u32) -> Self {
        let (flat, extent) = Flat::new(sheet, subject);
        let points: usize = sheet.cells().into_iter().map(|cells| usize::from(cells) + 1).product();
        Self {
            subject: subject.clone(),
            identity,
            extent,
            bytes: size_of::<Self>() + size_of::<Flat>() + points * size_of::<Vec3>(),
            positions: SmallVec::new(),
            micropolygons: Vec::new(),
            radii: Vec::new(),
            outline: Outline::Whole,
            reach: Reach::Flat(Box::new(flat)),
            trimmed: None,
            is_smooth: subject.object.attributes.smooth,
            unshaded: Mutex::new(None),
            sparse: OnceLock::new(),
            shading: OnceLock::new(),
        }
    }

    /// The depth at which its turn comes. A sheet waits for its middle, so that a wall which runs away
    /// from the eye comes after the one that hides it.
    pub fn turn(&self) -> f32 {
        self.extent.nearest + if let Reach::Flat(flat) = &self.reach { 0.5 * flat.thickness() } else { 0.0 }
    }

    /// The vertices whose shading a micropolygon's corners take: its first alone if shading is constant.
    #[inline(always)]
    pub fn shaded(&self, vertices: [u16; 4]) -> [u16; 4] {
        if self.is_smooth { vertices } else { [vertices[0]; 4] }
    }

    pub fn is_shaded(&self) -> bool {
        self.shading.get().is_some()
    }

    pub fn sparse(&self, frame: &Frame, tools: &mut Tools, tally: &mut Tally) -> &Mutex<Sparse> {
        self.sparse.get_or_init(|| {
            let unshaded = lock(&self.unshaded).take().expect("a grid is shaded once");
            tally.count(Counter::ShadedGrids, 1);
            Box::new(Sparse::new(unshaded, &self.subject, frame, &mut tools.workspace).into())
        })
    }

    pub fn shading(&self, caster: &Caster, tools: &mut Tools, tally: &mut Tally) -> &Shading {
        self.shading.get_or_init(|| {
            let unshaded = match &self.reach {
                Reach::Flat(flat) => Unshaded {
                    sites: self.subject.dicer.dice_sheet(&flat.sheet, &mut tools.dicing),
                    // A spare colour, since painting reads whole vectors.
                    blends: vec![Blend { from: 0, to: 0, share: 0.0 }],
                    messages: None,
                },
                _ => lock(&self.unshaded).take().expect("a grid is shaded once"),
            };
            tally.count(Counter::ShadedGrids, 1);
            tally.count(Counter::ShadedPoints, unshaded.sites.len());
            let painted =
                tools.witness.as_ref().and_then(|witness| witness.paint(self, &unshaded, caster.world.frame));
            let shading = painted.unwrap_or_else(|| shade(unshaded, self, caster, tools));
            tools.charge(&self.extent.cells);
            shading
        })
    }
}
