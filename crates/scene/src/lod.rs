//! What a scene may say about the levels of detail of a mesh.

/// `Attribute "lod"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lod {
    pub selection: Selection,
    pub switching: Switching,
    /// How many levels an object must go beyond its last frame's before a discrete switch.
    pub hysteresis: f32,
    /// The sizes in pixels at which a fading object is gone, and whole.
    pub fade: [f32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selection {
    /// The error that is allowed, in pixels.
    Error(f32),
    /// The pixels of the projected bound for each triangle.
    Area(f32),
    /// As `Area`, counting only the pixels that nothing hides.
    VisibleArea(f32),
    /// The distance up to which the mesh is whole. Beyond it, triangles fall with the square of distance.
    Range(f32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switching {
    Off,
    Discrete,
    /// Each sample sees one of two neighbouring levels.
    Blend,
    /// As `Discrete`, and ever fewer samples see an object as it dwindles.
    Fade,
    /// The vertices of one level move to those of the next.
    Geomorph,
}

impl Switching {
    pub const NAMES: [(&str, Self); 5] = [
        ("off", Self::Off),
        ("discrete", Self::Discrete),
        ("blend", Self::Blend),
        ("fade", Self::Fade),
        ("geomorph", Self::Geomorph),
    ];
}

impl Default for Lod {
    fn default() -> Self {
        Self {
            selection: Selection::Error(0.1),
            switching: Switching::Geomorph,
            hysteresis: 0.0,
            fade: [1.0, 4.0],
        }
    }
}
