//! Split: one tree of ever smaller bounds for the whole frame, grown where buckets look.
//!
//! Its upper nodes are groups of objects, the lower ones pieces of one object, and the leaves
//! grids. What a node grows into depends on the node alone, so it does not matter which bucket asks
//! first. Growth is freed after the last bucket that it touches. No parallel work starts while a
//! node is locked, since a stolen task could wait for the same node.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;
use tomales_geometry::dice::{Piece, Refined, Scratch};
use tomales_hider::{Displacer, Frame, Optics, Subject, expand, is_opaque, lock};
use tomales_math::{Bounds, Rect, hash};
use tomales_scene::{Content, Object};
use tomales_shading::Workspace;

use crate::bound::{Extent, Project, Sweep, UNHIDDEN};
use crate::bust::Busted;
use crate::crowd::{Crowd, Group, Member};
use crate::explain::Witness;
use crate::footprints::Room;
use crate::schedule::Schedule;
use crate::sparse;
use crate::statistics::{Counter, Stage, Tally};

/// A node is culled by time and lens position too once blur makes its extent this many times larger.
const LARGE_BLUR: f32 = 6.0;

/// What multiplies the shading rate of [`Cast::Layers`].
const LAYER_COARSENING: f32 = 32.0;

/// Which objects take part, and how.
#[derive(Clone, Copy, PartialEq)]
pub enum Cast {
    All,
    /// Those that are sure to hide what is behind them.
    Occluders,
    /// All, with no sheets.
    Micropolygons,
    /// As `Micropolygons`, but far more coarsely.
    Layers,
}

pub struct Tree<'a> {
    frame: &'a Frame<'a>,
    cast: Cast,
    pub root: Arc<Node<'a>>,
    pub schedule: Schedule<Arc<Node<'a>>>,
    memory: usize,
    kept: Kept,
}

/// The bytes of the grids that are kept. All threads change it, so it has a line of the cache to itself.
#[derive(Default)]
#[repr(align(64))]
struct Kept(AtomicUsize);

pub struct Node<'a> {
    pub extent: Extent,
    pub sweep: Option<Box<Sweep>>,
    /// The place in the scene of the object, or of its outermost procedural. It decides depth ties.
    pub rank: u32,
    pub identity: u32,
    /// That of the node's grid, which it outlives. After displacement it is often far smaller.
    diced_extent: OnceLock<Extent>,
    source: Source<'a>,
    growth: Mutex<Option<Growth<'a>>>,
}

enum Source<'a> {
    Group { crowd: Arc<Crowd<'a>>, group: Box<Group>, is_top: bool },
    Member { crowd: Arc<Crowd<'a>>, member: u32 },
    Piece(Arc<Subject>, Piece),
}

#[derive(Clone)]
pub enum Growth<'a> {
    Children(Arc<[Arc<Node<'a>>]>),
    Grid(Arc<Busted>),
}

impl Node<'_> {
    pub fn known_extent(&self) -> &Extent {
        self.diced_extent.get().unwrap_or(&self.extent)
    }
}

/// What one thread needs to grow the tree.
pub struct Tools {
    pub workspace: Workspace,
    pub dicing: Scratch,
    pub room: Room,
    /// While a frame is explained.
    pub witness: Option<Witness>,
}

impl Tools {
    pub fn new(frame: &Frame) -> Self {
        let room = Room::new(frame.cells(frame.window));
        Self { workspace: Workspace::default(), dicing: Scratch::default(), room, witness: None }
    }

    /// Spreads the time since the last charge over some cells, if the frame's cost is being explained.
    pub fn charge(&mut self, cells: &Rect) {
        self.witness.iter_mut().for_each(|witness| witness.charge(cells));
    }
}

impl<'a> Tree<'a> {
    pub fn new(frame: &'a Frame<'a>, cast: Cast, memory: usize, tally: &mut Tally) -> Self {
        tally.enter(Stage::Bound);
        let objects = &frame.scene.objects[..];
        let members =
            objects.par_iter().enumerate().map_init(Workspace::default, |workspace, (index, object)| {
                Member::new(index, object, frame, workspace)
            });
        let crowd =
            Arc::new(Crowd::new(Cow::Borrowed(objects), members.flatten_iter().collect(), false, frame));
        let extent = Extent { cells: frame.cells(frame.window), nearest: UNHIDDEN };
        let source = Source::Group { group: Box::new(crowd.whole()), crowd, is_top: true };
        let root = Arc::new(Node {
            extent,
            sweep: None,
            rank: 0,
            identity: 0,
            source,
            diced_extent: OnceLock::new(),
            growth: Mutex::new(None),
        });
        tally.enter(Stage::Idle);
        let schedule = Schedule::new(frame, rayon::current_num_threads());
        Self { frame, cast, root, schedule, memory, kept: Kept::default() }
    }

    /// Frees what no unfinished bucket needs, and returns the share of the frame that is done.
    pub fn finish(&self, job: usize) -> f32 {
        let mut freed = 0;
        let done = self.schedule.finish(job, |node| {
            if let Some(Growth::Grid(grid)) = lock(&node.growth).take() {
                freed += grid.bytes;
            }
        });
        self.kept.0.fetch_sub(freed, Ordering::Relaxed);
        done
    }

    /// What is below a node, and whether it is kept: it is if other buckets may want it, and memory allows.
    pub fn grow(
        &self,
        node: &Arc<Node<'a>>,
        bucket: &Rect,
        tools: &mut Tools,
        tally: &mut Tally,
    ) -> (Growth<'a>, bool) {
        let mut cell = lock(&node.growth);
        if let Some(growth) = &*cell {
            return (growth.clone(), true);
        }
        tally.enter(Stage::Dice);
        let growth = self.refine(node, tools, tally);
        tally.enter(Stage::Cull);
        let cells = &node.known_extent().cells;
        tools.charge(cells);
        let reaches_others = !cells.is_empty() && cells.intersection(bucket) != *cells;
        let bytes = if let Growth::Grid(grid) = &growth { grid.bytes } else { 0 };
        if reaches_others && self.reserve(bytes) {
            *cell = Some(growth.clone());
            self.schedule.expire_after(cells, bucket, node.clone());
        }
        (growth, cell.is_some())
    }

    fn reserve(&self, bytes: usize) -> bool {
        let fits = bytes == 0 || self.kept.0.fetch_add(bytes, Ordering::Relaxed) + bytes <= self.memory;
        if !fits {
            self.kept.0.fetch_sub(bytes, Ordering::Relaxed);
        }
        fits
    }

    fn refine(&self, node: &Node<'a>, tools: &mut Tools, tally: &mut Tally) -> Growth<'a> {
        match &node.source {
            Source::Group { crowd, group, is_top } => match crowd.divide(group) {
                Some(parts) => children(parts.map(|part| self.group(node, crowd, part, *is_top)), tally),
                None => children(
                    group.members.iter().map(|&member| self.member(node, crowd, member, *is_top)),
                    tally,
                ),
            },
            Source::Member { crowd, member } => {
                let member = &crowd.members[*member as usize];
                let object = &crowd.objects[member.object as usize];
                tally.count(Counter::Objects, 1);
                if let Content::Procedural(_) = object.content {
                    return children([self.expand(node, object, member, &mut tools.workspace)], tally);
                }
                let subject = Arc::new(self.subject(object, member));
                let whole = subject.dicer.whole();
                if subject.motion.is_still() {
                    self.refine_piece(node, &subject, &whole, tools, tally)
                } else {
                    children([self.piece(node, &subject, whole, node.identity)], tally)
                }
            }
            Source::Piece(subject, piece) => self.refine_piece(node, subject, piece, tools, tally),
        }
    }

    fn refine_piece(
        &self,
        node: &Node<'a>,
        subject: &Arc<Subject>,
        piece: &Piece,
        tools: &mut Tools,
        tally: &mut Tally,
    ) -> Growth<'a> {
        let mut grid = if let Some(sheet) = piece.sheet() {
            tally.count(Counter::Sheets, 1);
            Busted::flat(sheet, subject, node.identity)
        } else {
            let workspace = &mut tools.workspace;
            let mut displacer = Displacer { frame: self.frame, subject, workspace, messages: None };
            match displacer.refine(piece, &mut tools.dicing) {
                Refined::Split(pieces) if pieces.len() == 1 => {
                    return self.refine_piece(node, subject, &pieces[0], tools, tally);
                }
                Refined::Split(pieces) => {
                    let identities = (0..).map(|index| hash::combine(node.identity, index));
                    let pieces = pieces.into_iter().zip(identities);
                    return children(
                        pieces.map(|(piece, identity)| self.piece(node, subject, piece, identity)),
                        tally,
                    );
                }
                Refined::Diced(grid) => {
                    tally.enter(Stage::Bust);
                    tally.count(Counter::Grids, 1);
                    tally.count(Counter::Micropolygons, grid.micropolygons.len());
                    Busted::new(*grid, displacer.messages, subject, node.identity, &mut tools.room)
                }
            }
        };
        grid.extent = *node.diced_extent.get_or_init(|| grid.extent.within(node.extent));
        Growth::Grid(Arc::new(grid))
    }

    /// A node for what is in the boxes `keys` at `times`, unless it is outside the frustum.
    fn child(
        &self,
        parent: &Node,
        keys: &[Bounds],
        times: &[f32],
        surrounds_eye: bool,
        source: Source<'a>,
    ) -> Option<Node<'a>> {
        let optics = &match &source {
            Source::Piece(subject, piece) => {
                Optics { offset: subject.optics.offset + subject.optics.scale * piece.lean, ..subject.optics }
            }
            _ => self.frame.optics.lenient(f32::INFINITY).reaching(surrounds_eye),
        };
        let mut extent = optics.bound_moving(keys);
        if surrounds_eye {
            extent.nearest = UNHIDDEN;
        }
        let blurred = (keys.len() > 1 || optics.lens_radius > 0.0) && !surrounds_eye && {
            let sharp = |bounds: &Bounds| Optics { lens_radius: 0.0, ..*optics }.bound(bounds).area();
            let crosses_near = keys.iter().any(|bounds| bounds.min.z < optics.near);
            crosses_near || extent.area() > LARGE_BLUR * keys.iter().map(sharp).fold(f32::INFINITY, f32::min)
        };
        let extent = extent.within(parent.extent);
        (!extent.cells.is_empty()).then(|| Node {
            extent,
            sweep: blurred.then(|| Box::new(Sweep::around(keys, times))),
            rank: parent.rank,
            identity: parent.identity,
            source,
            diced_extent: OnceLock::new(),
            growth: Mutex::new(None),
        })
    }

    /// A node for objects whose extent is known.
    fn enclose(&self, parent: &Node, bounds: Bounds, extent: Extent, source: Source<'a>) -> Option<Node<'a>> {
        let node = self.child(parent, &[bounds], &[0.0], extent.nearest == UNHIDDEN, source)?;
        Some(Node { extent: node.extent.within(extent), ..node }).filter(|node| !node.extent.cells.is_empty())
    }

    fn group(&self, parent: &Node, crowd: &Arc<Crowd<'a>>, group: Group, is_top: bool) -> Option<Node<'a>> {
        if let [member] = group.members[..] {
            return self.member(parent, crowd, member, is_top);
        }
        let (bounds, extent) = (group.bounds(), group.extent);
        self.enclose(
            parent,
            bounds,
            extent,
            Source::Group { crowd: crowd.clone(), group: Box::new(group), is_top },
        )
    }

    fn member(&self, parent: &Node, crowd: &Arc<Crowd<'a>>, index: u32, is_top: bool) -> Option<Node<'a>> {
        let member = &crowd.members[index as usize];
        let object = &crowd.objects[member.object as usize];
        let may_hide = || object.solid.is_none() && (object.content.shapes().is_empty() || is_opaque(object));
        if self.cast == Cast::Occluders && !may_hide() {
            return None;
        }
        let source = Source::Member { crowd: crowd.clone(), member: index };
        Some(Node {
            rank: if is_top { member.object } else { parent.rank },
            identity: object.identity,
            ..self.enclose(parent, member.bounds, member.extent, source)?
        })
    }

    fn subject(&self, object: &Object, member: &Member) -> Subject {
        let frame = self.frame;
        let rate =
            object.attributes.shading_rate * if self.cast == Cast::Layers { LAYER_COARSENING } else { 1.0 };
        let mut subject = Subject::at_rate(object, frame, rate).with_displacement(member.probed.clone());
        subject.surrounds_eye = member.surrounds_eye;
        subject.optics = subject.optics.reaching(member.surrounds_eye);
        // Sheets are painted straight over the samples, with no care for single hits.
        subject.dicer.wants_sheets = matches!(self.cast, Cast::All | Cast::Occluders)
            && subject.motion.is_still()
            && frame.clipping_planes.is_empty()
            && !frame.wants_midpoint
            && frame.scene.film.extra_floats == 0
            && object.presence == [0.0, 1.0]
            && object.solid.is_none()
            && !object.attributes.matte
            && subject.trim().is_none()
            && !sparse::suits(&subject, frame)
            && is_opaque(object);
        subject
    }

    fn piece(&self, parent: &Node, subject: &Arc<Subject>, piece: Piece, identity: u32) -> Option<Node<'a>> {
        let keys = subject.motion.carry_bounds(piece.bounds);
        let source = Source::Piece(subject.clone(), piece);
        Some(Node {
            identity,
            ..self.child(parent, &keys, &subject.motion.times, subject.surrounds_eye, source)?
        })
    }

    fn expand(
        &self,
        node: &Node,
        object: &Object,
        member: &Member,
        workspace: &mut Workspace,
    ) -> Option<Node<'a>> {
        let objects = expand(object, self.frame);
        let members = objects.iter().enumerate();
        let members =
            members.filter_map(|(index, object)| Member::new(index, object, self.frame, workspace)).collect();
        let contents = Arc::new(Crowd::new(Cow::Owned(objects), members, member.surrounds_eye, self.frame));
        self.group(node, &contents, contents.whole(), false)
    }
}

fn children<'a>(nodes: impl IntoIterator<Item = Option<Node<'a>>>, tally: &mut Tally) -> Growth<'a> {
    tally.count(Counter::Splits, 1);
    Growth::Children(nodes.into_iter().flatten().map(Arc::new).collect())
}
