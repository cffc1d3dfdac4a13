//! All that the paths of one frame share.

use rayon::prelude::*;
use tomales_hider::Frame;
use tomales_scene::physical::{Bitmap, Input, Pattern};
use tomales_trace::{Few, World};

use crate::light::{Lights, Rigs};
use crate::paint::Pictures;
use crate::skin::may_be_masked;

const DEFAULT_DEPTH: u32 = 64;

pub struct Stage<'a> {
    pub frame: &'a Frame<'a>,
    pub world: &'a World<'a>,
    pub few: Option<Few<'a>>,
    pub pictures: Pictures<'a>,
    /// Those that shine on every object, and all others.
    pub lights: Lights,
    pub rigs: Rigs,
    /// The most times that a path scatters.
    pub max_depth: u16,
    /// Whether a shadow ray that hits something may yet get through.
    pub has_masks: bool,
}

fn bitmap(input: &Input) -> Option<&Bitmap> {
    let Input::Pattern(pattern, _) = input else { return None };
    if let Pattern::Bitmap { bitmap, .. } = &**pattern { Some(bitmap) } else { None }
}

impl<'a> Stage<'a> {
    pub fn new(world: &'a World<'a>) -> Self {
        let (frame, scene) = (world.frame, world.frame.scene);
        let pictures = Pictures::new(frame.scene.linker.textures(), frame.log);
        let mut bxdfs: Vec<_> =
            scene.objects.iter().filter_map(|object| object.attributes.bxdf.as_ref()).collect();
        bxdfs.dedup();
        let mut bitmaps: Vec<_> =
            bxdfs.iter().flat_map(|bxdf| &bxdf.0.inputs).filter_map(|input| bitmap(&input.1)).collect();
        bitmaps.sort_by_key(|bitmap| (&bitmap.file, bitmap.srgb));
        bitmaps.dedup_by_key(|bitmap| (&bitmap.file, bitmap.srgb));
        bitmaps.par_iter().for_each(|bitmap| drop(pictures.open(bitmap)));
        world.prepare();
        Self {
            frame,
            world,
            few: Few::new(world),
            lights: Lights::new(&scene.objects, &scene.lighting.everywhere, frame, &pictures),
            rigs: Rigs::default(),
            pictures,
            max_depth: scene.tracing.max_depth.unwrap_or(DEFAULT_DEPTH) as u16,
            has_masks: scene.objects.iter().any(may_be_masked),
        }
    }
}
