//! Patterns, made ready to be looked up on one object.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use glam::{Affine2, Vec2, Vec3, Vec4};
use tomales_diagnostics::{Diagnostic, Log, lock};
use tomales_geometry::{Type, packed};
use tomales_hider::label;
use tomales_image::{Raster, TextureSystem, Wrap};
use tomales_scene::Object;
use tomales_scene::physical::{Bitmap, Input, Part, Pattern};
use tomales_shading::Instance;

type Opened = Arc<OnceLock<Option<Arc<Raster>>>>;

/// The bitmaps of a frame, each read once.
pub struct Pictures<'a> {
    textures: &'a TextureSystem,
    log: &'a Log,
    opened: Mutex<HashMap<(PathBuf, bool), Opened>>,
}

impl<'a> Pictures<'a> {
    pub fn new(textures: &'a TextureSystem, log: &'a Log) -> Self {
        Self { textures, log, opened: Mutex::default() }
    }

    /// One that cannot be read is reported.
    pub fn open(&self, bitmap: &Bitmap) -> Option<Arc<Raster>> {
        let opened = lock(&self.opened).entry((bitmap.file.clone(), bitmap.srgb)).or_default().clone();
        let read = || {
            let raster = self
                .textures
                .raster(&bitmap.file, if bitmap.srgb { packed::linear } else { |stored| stored });
            let file = bitmap.file.to_string_lossy();
            raster
                .map_err(|error| self.log.report_about(&file, Diagnostic::error(error.to_string())))
                .ok()
                .map(Arc::new)
        };
        opened.get_or_init(read).clone()
    }
}

/// A colour and an alpha at each point.
pub enum Paint {
    Constant(Vec4),
    Bitmap {
        raster: Arc<Raster>,
        wrap: Wrap,
        bilinear: bool,
        transform: Affine2,
        scale: Vec4,
    },
    Checks {
        paints: Box<[Paint; 2]>,
        transform: Affine2,
    },
    Channel(Box<Paint>, usize),
    /// The index of a feed.
    Fed(usize, Vec4),
    /// What light adds to one feed to give another, over their alpha.
    Gain {
        unlit: Option<usize>,
        lit: usize,
    },
}

/// What a paint takes from the primitive or the interpreter.
#[derive(Clone)]
pub enum Feed {
    /// By its index among the shape's.
    Variable(usize),
    /// The `Ci` and the mean `Oi` of a surface shader, under one light or none.
    Shader(Arc<Instance>, Option<Arc<Instance>>),
}

/// What paints can ask of a point.
pub trait Spot {
    fn st(&self) -> Vec2;
    fn feed(&self, index: usize) -> Vec4;
}

impl Paint {
    pub fn at(&self, spot: &impl Spot) -> Vec4 {
        match self {
            Self::Constant(value) => *value,
            Self::Bitmap { raster, wrap, bilinear, transform, scale } => {
                let place = transform.transform_point2(spot.st());
                let place = if *wrap == Wrap::Periodic { place - place.floor() } else { place };
                scale
                    * if *bilinear {
                        raster.bilinear(place, [*wrap; 2])
                    } else {
                        raster.nearest(place, [*wrap; 2])
                    }
            }
            Self::Checks { paints, transform } => {
                let check = (2.0 * transform.transform_point2(spot.st())).floor().as_ivec2();
                paints[(check.x ^ check.y) as usize & 1].at(spot)
            }
            Self::Channel(paint, channel) => Vec4::splat(paint.at(spot)[*channel]),
            Self::Fed(feed, scale) => spot.feed(*feed) * scale,
            Self::Gain { unlit, lit } => {
                let lit = spot.feed(*lit);
                (lit - unlit.map_or(Vec4::ZERO, |unlit| spot.feed(unlit))) / lit.w.max(1e-6)
            }
        }
    }

    pub fn constant(&self) -> Option<Vec3> {
        if let Self::Constant(value) = self { Some(value.truncate()) } else { None }
    }
}

/// Turns the inputs of one object into paints, and notes what they need.
pub struct Mixer<'a> {
    pub object: &'a Object,
    pub pictures: &'a Pictures<'a>,
    pub feeds: Vec<Feed>,
    pub reads_st: bool,
}

impl Mixer<'_> {
    pub fn paint(&mut self, input: &Input) -> Paint {
        match input {
            Input::Constant(color) => Paint::Constant(color.extend(1.0)),
            Input::Pattern(pattern, channel) => match (self.pattern(pattern), *channel) {
                (Paint::Constant(value), Some(channel)) => Paint::Constant(Vec4::splat(value[channel])),
                (paint, Some(channel)) => Paint::Channel(Box::new(paint), channel),
                (paint, None) => paint,
            },
        }
    }

    fn pattern(&mut self, pattern: &Pattern) -> Paint {
        const MISSING: Paint = Paint::Constant(Vec4::new(0.5, 0.5, 0.5, 1.0));
        match pattern {
            &Pattern::Bitmap { ref bitmap, transform, scale } => {
                let Some(raster) = self.pictures.open(bitmap) else { return MISSING };
                self.reads_st = true;
                Paint::Bitmap {
                    raster,
                    wrap: bitmap.wrap,
                    bilinear: bitmap.bilinear,
                    transform,
                    scale: scale.extend(1.0),
                }
            }
            Pattern::Checkerboard { colors, transform } => {
                self.reads_st = true;
                Paint::Checks {
                    paints: Box::new(colors.each_ref().map(|color| self.paint(color))),
                    transform: *transform,
                }
            }
            Pattern::Variable { name, scale } => {
                let (attributes, scale) = (&self.object.attributes, scale.extend(1.0));
                match (variable(self.object, name, &[1, 3]), &**name) {
                    (Some(index), _) => Paint::Fed(self.feed(Feed::Variable(index)), scale),
                    (None, "Cs") => Paint::Constant(Vec3::from(attributes.color).extend(1.0) * scale),
                    (None, "Os") => Paint::Constant(Vec3::from(attributes.opacity).extend(1.0) * scale),
                    (None, _) => {
                        let message =
                            format!("{} has no float or colour `{name}` for its pattern", label(attributes));
                        self.pictures.log.report(Diagnostic::warning(message));
                        MISSING
                    }
                }
            }
            Pattern::Shader(_, Part::Opacity) if tomales_hider::is_opaque(self.object) => {
                Paint::Constant(Vec4::ONE)
            }
            Pattern::Shader(surface, part) => {
                let unlit = self.feed(Feed::Shader(surface.clone(), None));
                match part {
                    Part::Unlit => Paint::Fed(unlit, Vec4::ONE),
                    Part::Opacity => Paint::Channel(Box::new(Paint::Fed(unlit, Vec4::ONE)), 3),
                    Part::Glow => Paint::Gain { unlit: None, lit: unlit },
                    Part::Albedo(light) => Paint::Gain {
                        unlit: Some(unlit),
                        lit: self.feed(Feed::Shader(surface.clone(), Some(light.clone()))),
                    },
                }
            }
        }
    }

    fn feed(&mut self, feed: Feed) -> usize {
        let is_same = |known: &Feed| match (known, &feed) {
            (Feed::Variable(a), Feed::Variable(b)) => a == b,
            (Feed::Shader(a, a_light), Feed::Shader(b, b_light)) => {
                Arc::ptr_eq(a, b) && a_light.is_some() == b_light.is_some()
            }
            _ => false,
        };
        self.feeds.iter().position(is_same).unwrap_or_else(|| {
            self.feeds.push(feed);
            self.feeds.len() - 1
        })
    }
}

/// The index of an object's primitive variable, if it has one of these numbers of floats.
pub fn variable(object: &Object, name: &str, widths: &[usize]) -> Option<usize> {
    let mut variables = object.content.shapes().first()?.variables.iter();
    variables.position(|variable| {
        &*variable.name == name && variable.kind != Type::String && widths.contains(&variable.width())
    })
}
