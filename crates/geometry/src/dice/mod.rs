//! From shapes to grids of micropolygons, in camera space.
//!
//! A [`Dicer`] refines a [`Piece`] of a shape into smaller pieces or into a [`Grid`]:
//!
//! ```text
//! cluster --> clusters                          nearby faces, curves or points
//!         --> patches --> patches --> grid      faces too large for one grid
//!                     --> sheet                 flat parts, which need no micropolygons
//!         --> strands --> strands --> grid      curves too large for one grid
//!         --> panels  --> grid                  small faces or curves, many to a grid
//!         --> facets  --> grid                  tiny flat triangles
//!         --> grid                              points
//! ```
//!
//! No step discards anything, and no step depends on a bucket or a crop.

mod cluster;
mod discs;
mod displace;
mod edge;
mod facets;
mod grid;
mod neighbours;
mod panel;
mod patch;
mod ribbon;
mod ruler;
mod sheet;
mod sites;
mod spine;
mod splats;
mod spots;
mod stitch;
mod variables;

use std::sync::{Arc, OnceLock};

use glam::{Affine3A, DMat4, Vec2, Vec3};
use smallvec::SmallVec;
use tomales_math::{Bounds, hash};

pub(crate) use self::cluster::Clusters;
pub use self::displace::{Displace, Displacement};
pub(crate) use self::facets::TRIANGLE_CORNERS;
pub use self::grid::{Blend, Grid, Linear, Outline};
pub use self::ruler::{Frustum, Ruler};
pub use self::sheet::Sheet;
pub use self::sites::Sites;
pub use self::spots::{Spot, Strike, bilinear_parameters};
use self::{facets::Facet, panel::Panel, patch::Patch};
use crate::{Domain, Face, Form, Shape, Surface, Vertices, Wanted};

/// A grid takes no further panel or facet once it has this many shading points. Shaders want
/// hundreds; with many more, their registers leave the cache and too much that is hidden is shaded.
const GRID_POINTS: usize = 640;

const POSITIONS: Wanted = Wanted { normals: false, tangents: false };

/// Everything that decides how one object is split and diced.
#[derive(Debug)]
pub struct Dicer {
    /// The shape at each key of its deformation.
    keys: SmallVec<[Arc<Shape>; 1]>,
    /// Made when the shape is first bounded. Shading a hit does not need them.
    clusters: OnceLock<Option<Arc<Clusters>>>,
    to_camera: DMat4,
    ruler: Ruler,
    /// See [`rounding`].
    pub rounding: f32,
    /// Carries camera-space points to where the object's placement has them at the shutter's other end.
    pub travel: Option<Affine3A>,
    /// Whether the geometric normal points against `dPdu ^ dPdv`.
    pub reversed: bool,
    displacement: Option<Displacement>,
    pub wants_tangents: bool,
    /// Whether shading points need neighbours, for derivatives.
    pub wants_neighbours: bool,
    /// Whether flat panels should come as pieces of their own, for [`Piece::sheet`].
    pub wants_sheets: bool,
}

/// A part of a shape.
#[derive(Clone, Debug)]
pub struct Piece {
    /// Holds `(x - lean.x * z, y - lean.y * z, z)` for the part at every key of its deformation,
    /// after displacement.
    pub bounds: Bounds,
    /// A box that leans along the line of sight is much tighter on screen around a slanted surface.
    /// Zero if the part is blurred.
    pub lean: Vec2,
    part: Part,
}

impl Piece {
    /// A box around the part that does not lean.
    pub fn upright_bounds(&self) -> Bounds {
        let upright = |corner: Vec3| corner + (self.lean * corner.z).extend(0.0);
        let bounds =
            if self.bounds.is_empty() { self.bounds } else { Bounds::of(self.bounds.corners().map(upright)) };
        bounds.padded(4.0 * f32::EPSILON * (self.lean.abs().max_element() * self.bounds.magnitudes().z))
    }

    /// A hash of its place on the shape, if it is a part of a face or curve that may be split further.
    pub fn fingerprint(&self) -> Option<u32> {
        let (&Part::Patch(Patch { face: element, ref domain, .. })
        | &Part::Strand { segment: element, ref domain }) = &self.part
        else {
            return None;
        };
        let middles = [domain.u, domain.v].map(|[start, end]| (start + end).to_bits());
        let add = |sum, bits: u64| hash::combine(hash::combine(sum, bits as u32), (bits >> 32) as u32);
        Some(middles.into_iter().fold(element, add))
    }
}

#[derive(Clone, Debug)]
enum Part {
    Cluster(u32),
    Patch(Patch),
    Strand { segment: u32, domain: Domain },
    Panels(Vec<Panel>),
    Sheet(Box<Sheet>),
    Ribbons(Vec<Panel>),
    Facets(Vec<Facet>),
    Spheres(Vec<u32>),
}

#[derive(Debug)]
pub enum Refined {
    Split(Vec<Piece>),
    Diced(Box<Grid>),
}

/// Buffers that one thread reuses.
#[derive(Debug, Default)]
pub struct Scratch {
    probes: Vertices,
    chords: Vec<[u16; 2]>,
    lengths: Vec<f32>,
    points: [Vec<Vec3>; 2],
    faces: Vec<Face>,
    spare: Vec<Sites>,
}

impl Scratch {
    /// Takes back the points of a grid that has been shaded.
    pub fn recycle(&mut self, mut sites: Sites) {
        if self.spare.len() < 8 {
            sites.clear();
            self.spare.push(sites);
        }
    }

    fn sites(&mut self, key: usize, count: usize) -> Sites {
        let mut sites = self.spare.pop().unwrap_or_default();
        // Evaluation writes whole vectors, past the last point.
        sites
            .vertices
            .position
            .iter_mut()
            .chain(&mut sites.vertices.normal)
            .for_each(|plane| plane.reserve_exact(count + 16));
        Sites { key, ..sites }
    }
}

/// How far the rounding of the scene's numbers may have moved an object.
pub fn rounding(to_camera: &DMat4) -> f32 {
    4.0 * f32::EPSILON * to_camera.w_axis.truncate().abs().max_element() as f32
}

impl Dicer {
    /// `keys` must be one or more shapes of the same topology.
    pub fn new(keys: impl IntoIterator<Item = Arc<Shape>>, to_camera: DMat4, ruler: Ruler) -> Self {
        let keys: SmallVec<[Arc<Shape>; 1]> = keys.into_iter().collect();
        let rounding = rounding(&to_camera);
        Self {
            clusters: OnceLock::new(),
            keys,
            to_camera,
            ruler: ruler.with_floor(rounding),
            rounding,
            travel: None,
            reversed: false,
            displacement: None,
            wants_tangents: false,
            wants_neighbours: false,
            wants_sheets: false,
        }
    }

    pub fn shape(&self) -> &Shape {
        &self.keys[0]
    }

    /// Faces, segments of curves, or points.
    pub fn element_count(&self) -> usize {
        cluster::element_count(self.shape())
    }

    pub fn to_camera(&self) -> &DMat4 {
        &self.to_camera
    }

    /// 1 where the geometric normal points along `dPdu ^ dPdv`, and -1 where it points against it.
    pub fn orientation(&self) -> f32 {
        if self.reversed && self.surface(0).is_some() { -1.0 } else { 1.0 }
    }

    pub fn whole(&self) -> Piece {
        if let Some(levels) = self.levels() {
            return self.cloud_cluster(levels, levels.root());
        }
        self.cluster(self.clusters().map_or(0, |clusters| clusters.root()))
    }

    pub fn refine(&self, piece: &Piece, shader: &mut dyn Displace, scratch: &mut Scratch) -> Refined {
        let refined = match &piece.part {
            Part::Cluster(index) => self.split_cluster(*index, &piece.bounds, shader, scratch),
            Part::Patch(patch) => self.split_patch(patch, shader, scratch),
            Part::Strand { segment, domain } => self.split_strand(*segment, domain),
            Part::Panels(panels) => return Refined::Diced(self.dice_panels(panels, shader, scratch)),
            Part::Sheet(sheet) => {
                return Refined::Diced(self.dice_panels(
                    std::slice::from_ref(sheet.panel()),
                    shader,
                    scratch,
                ));
            }
            Part::Ribbons(panels) => return Refined::Diced(self.dice_ribbons(panels, shader, scratch)),
            Part::Spheres(spheres) => return Refined::Diced(self.dice_spheres(spheres, shader, scratch)),
            Part::Facets(facets) => return Refined::Diced(self.dice_facets(facets, scratch)),
        };
        match refined {
            Refined::Split(pieces) if pieces.len() == 1 && pieces[0].sheet().is_none() => {
                self.refine(&pieces[0], shader, scratch)
            }
            refined => refined,
        }
    }

    /// A piece from its bounds before displacement.
    fn piece(&self, bounds: Bounds, lean: Vec2, part: Part) -> Piece {
        let reach = self.displacement.map_or(0.0, |displacement| displacement.bound);
        let padding = reach * (1.0 + 0.5 * lean * lean).extend(1.0);
        Piece { bounds: Bounds { min: bounds.min - padding, max: bounds.max + padding }, lean, part }
    }

    fn lean_at(&self, point: Vec3) -> Vec2 {
        if self.moves() { Vec2::ZERO } else { self.ruler.sight_at(point) }
    }

    fn last_key(&self) -> usize {
        self.keys.len() - 1
    }

    fn moves(&self) -> bool {
        self.travel.is_some() || self.keys.len() > 1
    }

    /// Where a point of the last key is at the shutter's other end.
    fn travelled(&self, point: Vec3) -> Vec3 {
        self.travel.map_or(point, |travel| travel.transform_point3(point))
    }

    fn over_keys(&self, bound: impl Fn(usize) -> Bounds) -> Bounds {
        (0..self.keys.len()).map(bound).fold(Bounds::EMPTY, Bounds::union)
    }

    fn surface(&self, key: usize) -> Option<&dyn Surface> {
        match &self.keys[key].form {
            Form::Surface(surface) => Some(surface.as_ref()),
            Form::Mesh(mesh) => Some(mesh),
            Form::Curves(_) | Form::Points(_) => None,
        }
    }

    fn face(&self, key: usize, index: u32) -> Face {
        let surface = self.surface(key).expect("only surfaces are cut into patches and panels");
        let mut face = surface.face(index as usize);
        if let (Face::Bilinear(corners), Some(order)) = (&mut face, self.needle_order(index)) {
            *corners = order.map(|corner| corners[corner]);
        }
        face.transformed(&self.to_camera)
    }

    /// A new order for the corners of a long thin triangle, so that `u` runs along its short edge.
    /// With both `u` and `v` along long edges, its cost would be the square of its length.
    fn needle_order(&self, face: u32) -> Option<[usize; 4]> {
        let Form::Mesh(mesh) = &self.shape().form else { return None };
        let [a, b, c, d] = mesh.vertices(face as usize);
        let length = |from: u32, to: u32| {
            Vec3::from(mesh.positions[from as usize]).distance(mesh.positions[to as usize].into())
        };
        let (second, third) = (length(b, c), length(c, a));
        (c == d && 2.0 * second.min(third) < length(a, b)).then_some(if second < third {
            [1, 2, 0, 0]
        } else {
            [2, 0, 1, 1]
        })
    }

    /// How much the placement enlarges lengths, on average.
    pub fn scale(&self) -> f32 {
        let axes = [self.to_camera.x_axis, self.to_camera.y_axis, self.to_camera.z_axis];
        axes.iter().map(|axis| axis.truncate().length()).sum::<f64>() as f32 / 3.0
    }

    fn wanted(&self) -> Wanted {
        Wanted { normals: true, tangents: self.wants_tangents }
    }
}
