//! The attributes that say which rays see an object, and how rays leave it.

use std::sync::Arc;

use tomales_shading::RayKind;

/// What the scene leaves unsaid is visible to all rays, with its displacement and its shader's opacity.
#[derive(Clone, Debug, PartialEq)]
pub struct RayAttributes {
    pub visible_to_diffuse: bool,
    pub visible_to_specular: bool,
    pub visible_to_transmission: bool,
    pub shadow_opacity: ShadowOpacity,
    /// Whether rays see the displaced surface.
    pub displacements: bool,
    /// How far a ray that leaves the object goes before it can hit anything.
    pub bias: Option<f32>,
    /// A point of the object casts no ray of a kind if this many of that kind have led to it.
    pub max_diffuse_depth: Option<u8>,
    pub max_specular_depth: Option<u8>,
    /// The names of the groups that the object is in, with commas between them.
    pub groups: Option<Arc<str>>,
}

/// Where the opacity comes from that a transmission ray meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShadowOpacity {
    Opaque,
    /// `Os`.
    Primitive,
    /// The surface shader's `Oi`.
    Shader,
}

impl Default for RayAttributes {
    fn default() -> Self {
        Self {
            visible_to_diffuse: true,
            visible_to_specular: true,
            visible_to_transmission: true,
            shadow_opacity: ShadowOpacity::Shader,
            displacements: true,
            bias: None,
            max_diffuse_depth: None,
            max_specular_depth: None,
            groups: None,
        }
    }
}

/// The names in a list that has commas or spaces between them.
fn names(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ']).filter(|name| !name.is_empty())
}

impl RayAttributes {
    fn groups(&self) -> impl Iterator<Item = &str> {
        names(self.groups.as_deref().unwrap_or_default())
    }

    /// Whether rays that are held to `subset` can hit the object. That is a list of groups, or after
    /// `-` a list of the groups to leave out. The empty list holds everything.
    pub fn is_in(&self, subset: &str) -> bool {
        let is_listed = |list| names(list).any(|name| self.groups().any(|group| group == name));
        match subset.strip_prefix('-') {
            Some(excluded) => !is_listed(excluded),
            None => subset.is_empty() || is_listed(subset.trim_start_matches('+')),
        }
    }

    /// A list after `+` is added to the groups, one after `-` is taken from them, and any other replaces them.
    pub(crate) fn set_membership(&mut self, list: &str) {
        let groups: Vec<_> = match list.split_at_checked(1) {
            Some(("+", added)) => {
                self.groups().chain(names(added).filter(|name| !self.is_in(name))).collect()
            }
            Some(("-", taken)) => {
                self.groups().filter(|group| names(taken).all(|name| name != *group)).collect()
            }
            _ => names(list).collect(),
        };
        self.groups = (!groups.is_empty()).then(|| groups.join(",").into());
    }
}

impl crate::Attributes {
    pub fn is_visible_to(&self, kind: RayKind) -> bool {
        match kind {
            RayKind::Camera => self.visible_to_camera,
            RayKind::Specular => self.rays.visible_to_specular,
            RayKind::Diffuse => self.rays.visible_to_diffuse,
            RayKind::Transmission => self.rays.visible_to_transmission,
        }
    }
}
