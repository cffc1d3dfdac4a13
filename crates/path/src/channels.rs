//! From the plate to the film, with the extra output variables that the path hider can give.

use tomales_diagnostics::{Diagnostic, Log};
use tomales_film::{Film, Tile};
use tomales_math::Rect;
use tomales_scene::Scene;
use tomales_shading::Output;

use crate::Error;
use crate::plate::{ALBEDO, NORMAL, Plate};

/// The film takes this many rows at a time.
const ROWS: usize = 64;

/// For each extra float of the film, the developed plane that holds it.
pub struct Channels(Vec<Option<usize>>);

impl Channels {
    pub fn new(scene: &Scene, log: &Log) -> Self {
        let planes = |output: &Output| {
            let first = match (&*output.name, output.element.components()) {
                ("albedo", 3) => Some(ALBEDO),
                ("N", 3) => Some(NORMAL),
                (name, _) => {
                    let warning =
                        Diagnostic::warning(format!("the path hider has no output `{name}`, so it is black"));
                    log.report(warning.with_note("it has `color albedo` and `N`"));
                    None
                }
            };
            (0..output.element.components()).map(move |component| first.map(|first| first + component))
        };
        Self(scene.linker.outputs().iter().flat_map(planes).collect())
    }

    /// Whether the plate must keep the albedo and the normal.
    pub fn need_features(&self) -> bool {
        self.0.iter().any(Option::is_some)
    }

    pub fn deliver(&self, film: &Film, plate: &Plate, developed: &[Vec<f32>]) -> Result<(), Error> {
        let (window, black) =
            (plate.window, vec![0.0; if self.0.contains(&None) { plate.depths.len() } else { 0 }]);
        let extras = self.0.iter().map(|plane| plane.map_or(&black, |plane| &developed[plane]));
        let planes: Vec<&Vec<f32>> =
            developed[..ALBEDO].iter().chain([&plate.depths]).chain(extras).collect();
        for top in window.rows().step_by(ROWS) {
            let planes: Vec<&[f32]> =
                planes.iter().map(|plane| &plane[(top - window.top) as usize * window.width()..]).collect();
            let pixels = Rect { top, bottom: window.bottom.min(top + ROWS as i32), ..window };
            film.add(&Tile { pixels, stride: window.width(), planes: &planes })?;
        }
        Ok(())
    }
}
