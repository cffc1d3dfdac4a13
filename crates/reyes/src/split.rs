//! Split: one tree of ever smaller bounds for the whole frame, grown where buckets look.
//!
//! Its upper nodes are clusters of objects, the lower ones pieces of one object, and the leaves
//! grids. What a node grows into depends on the node alone, so it does not matter which bucket asks
//! first. Growth is freed after the last bucket that it touches. No parallel work starts while a
//! node is locked, since a stolen task could wait for the same node.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;
use tomales_geometry::dice::{Piece, Refined, Scratch};
use tomales_hider::{Displacer, Frame, Optics, Subject, expand, lock};
use tomales_math::{Bounds, Rect, hash};
use tomales_scene::{Content, Object};
use tomales_shading::Workspace;

use crate::bound::{Extent, Project, Sweep, UNHIDDEN};
use crate::bust::{Busted, Room};
use crate::crowd::{Crowd, Member};
use crate::schedule::Schedule;
use crate::statistics::{Counter, Stage, Tally};

/// A node is culled by time and lens position too once blur makes its extent this many times larger.
const LARGE_BLUR: f32 = 6.0;

pub struct Tree<'a> {
    frame: &'a Frame<'a>,
    pub root: Arc<Node<'a>>,
    pub schedule: Schedule<Arc<Node<'a>>>,
    memory: usize,
    /// The bytes of the grids that are kept.
    kept: AtomicUsize,
}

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
    Cluster { crowd: Arc<Crowd<'a>>, index: u32, is_top: bool },
    Procedural { crowd: Arc<Crowd<'a>>, member: u32 },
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
#[derive(Default)]
pub struct Tools {
    pub workspace: Workspace,
    pub dicing: Scratch,
    pub room: Room,
}

impl<'a> Tree<'a> {
    pub fn new(frame: &'a Frame<'a>, objects: &'a [Object], memory: usize, tally: &mut Tally) -> Self {
        tally.enter(Stage::Bound);
        let members =
            objects.par_iter().enumerate().map_init(Workspace::default, |workspace, (index, object)| {
                Member::new(index, object, frame, workspace)
            });
        let crowd =
            Arc::new(Crowd::new(Cow::Borrowed(objects), members.flatten_iter().collect(), false, frame));
        let extent = Extent { cells: frame.cells(frame.window), nearest: UNHIDDEN };
        let source = Source::Cluster { index: crowd.hierarchy.root(), crowd, is_top: true };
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
        Self { frame, root, schedule, memory, kept: AtomicUsize::new(0) }
    }

    /// Frees what no unfinished bucket needs, and returns the share of the frame that is done.
    pub fn finish(&self, job: usize) -> f32 {
        self.schedule.finish(job, |node| {
            if let Some(Growth::Grid(grid)) = lock(&node.growth).take() {
                self.kept.fetch_sub(grid.bytes, Ordering::Relaxed);
            }
        })
    }

    /// What is below a node. It is kept if other buckets may want it, and memory allows.
    pub fn grow(
        &self,
        node: &Arc<Node<'a>>,
        bucket: &Rect,
        tools: &mut Tools,
        tally: &mut Tally,
    ) -> Growth<'a> {
        let mut cell = lock(&node.growth);
        if let Some(growth) = &*cell {
            return growth.clone();
        }
        tally.enter(Stage::Dice);
        let growth = self.refine(node, tools, tally);
        tally.enter(Stage::Cull);
        let cells = &node.known_extent().cells;
        let reaches_others = !cells.is_empty() && cells.intersection(bucket) != *cells;
        let bytes = if let Growth::Grid(grid) = &growth { grid.bytes } else { 0 };
        if reaches_others && self.reserve(bytes) {
            *cell = Some(growth.clone());
            self.schedule.expire_after(cells, node.clone());
        }
        growth
    }

    fn reserve(&self, bytes: usize) -> bool {
        let fits = |kept: usize| Some(kept + bytes).filter(|&total| total <= self.memory);
        self.kept.fetch_update(Ordering::Relaxed, Ordering::Relaxed, fits).is_ok()
    }

    fn refine(&self, node: &Node<'a>, tools: &mut Tools, tally: &mut Tally) -> Growth<'a> {
        let children: Vec<Option<Node>> = match &node.source {
            Source::Cluster { crowd, index, is_top } => match crowd.hierarchy.grandchildren(*index) {
                Some(below) => below.map(|index| self.cluster(node, crowd, index, *is_top)).collect(),
                None => {
                    let members = crowd.hierarchy.members(*index).iter();
                    members.map(|&member| self.member(node, crowd, member, *is_top)).collect()
                }
            },
            Source::Procedural { crowd, member } => {
                vec![self.expand(node, crowd, *member, &mut tools.workspace)]
            }
            Source::Piece(subject, piece) => {
                let workspace = &mut tools.workspace;
                let mut displacer = Displacer { frame: self.frame, subject, workspace, messages: None };
                match subject.dicer.refine(piece, &mut displacer, &mut tools.dicing) {
                    Refined::Split(pieces) => {
                        let identities = (0..).map(|index| hash::combine(node.identity, index));
                        let pieces = pieces.into_iter().zip(identities);
                        pieces
                            .map(|(piece, identity)| self.piece(node, subject, piece, node.rank, identity))
                            .collect()
                    }
                    Refined::Diced(grid) => {
                        tally.enter(Stage::Bust);
                        tally.count(Counter::Grids, 1);
                        tally.count(Counter::Micropolygons, grid.micropolygons.len());
                        let messages = displacer.messages;
                        let mut grid = Busted::new(*grid, messages, subject, node.identity, &mut tools.room);
                        grid.extent = *node.diced_extent.get_or_init(|| grid.extent.within(node.extent));
                        return Growth::Grid(Arc::new(grid));
                    }
                }
            }
        };
        tally.count(Counter::Splits, 1);
        Growth::Children(children.into_iter().flatten().map(Arc::new).collect())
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

    fn cluster(&self, parent: &Node, crowd: &Arc<Crowd<'a>>, index: u32, is_top: bool) -> Option<Node<'a>> {
        let surrounds_eye = crowd.surrounds_eye
            && crowd
                .hierarchy
                .members(index)
                .iter()
                .any(|&member| crowd.members[member as usize].surrounds_eye);
        let source = Source::Cluster { crowd: crowd.clone(), index, is_top };
        self.child(parent, &[crowd.hierarchy.cluster(index).bounds], &[0.0], surrounds_eye, source)
    }

    fn member(&self, parent: &Node, crowd: &Arc<Crowd<'a>>, index: u32, is_top: bool) -> Option<Node<'a>> {
        let member = &crowd.members[index as usize];
        let object = &crowd.objects[member.object as usize];
        let rank = if is_top { member.object } else { parent.rank };
        if let Content::Procedural(_) = object.content {
            let source = Source::Procedural { crowd: crowd.clone(), member: index };
            return Some(Node {
                rank,
                ..self.child(parent, &[member.bounds], &[0.0], member.surrounds_eye, source)?
            });
        }
        let subject = Subject::new(object, self.frame).with_displacement(member.probed.clone());
        let subject = Arc::new(Subject {
            surrounds_eye: member.surrounds_eye,
            optics: subject.optics.reaching(member.surrounds_eye),
            ..subject
        });
        self.piece(parent, &subject, subject.dicer.whole(), rank, object.identity)
    }

    fn piece(
        &self,
        parent: &Node,
        subject: &Arc<Subject>,
        piece: Piece,
        rank: u32,
        identity: u32,
    ) -> Option<Node<'a>> {
        let keys = subject.motion.carry_bounds(piece.bounds);
        let source = Source::Piece(subject.clone(), piece);
        Some(Node {
            rank,
            identity,
            ..self.child(parent, &keys, &subject.motion.times, subject.surrounds_eye, source)?
        })
    }

    fn expand(&self, node: &Node, crowd: &Crowd, member: u32, workspace: &mut Workspace) -> Option<Node<'a>> {
        let member = &crowd.members[member as usize];
        let object = &crowd.objects[member.object as usize];
        let objects = expand(object, self.frame);
        let members = objects.iter().enumerate();
        let members =
            members.filter_map(|(index, object)| Member::new(index, object, self.frame, workspace)).collect();
        let contents = Arc::new(Crowd::new(Cow::Owned(objects), members, member.surrounds_eye, self.frame));
        self.cluster(node, &contents, contents.hierarchy.root(), false)
    }
}
