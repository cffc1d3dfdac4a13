//! The options of a frame, other than those of the view and the displays.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use tomales_diagnostics::Diagnostic;
use tomales_film::DepthFilter;
use tomales_shading::Instance;

use super::dispatch::Claim;
use super::display_options::DisplayOptions;
use super::view::ViewOptions;
use super::{Context, Outcome, require, unknown};
use crate::physical::Integrator;
use crate::ri::{Origin, Parameter, Parameters, Request};
use crate::settings::Settings;
use crate::{Hider, MOST_DEPTH, Tracing, search};

const LARGEST_BUCKET: f32 = 1024.0;

/// The options that have an effect.
const KNOWN: &[&str] = &[
    "searchpath:shader",
    "searchpath:texture",
    "searchpath:archive",
    "searchpath:procedural",
    "searchpath:resource",
    "searchpath:home",
    "limits:bucketsize",
    "limits:occlusionthreshold",
    "limits:othreshold",
    "limits:splits",
    "limits:texturememory",
    "display:srgb",
    "shadow:bias",
    "shadow:bias0",
    "shadow:bias1",
    "trace:maxdepth",
    "trace:minweight",
    "statistics:endofframe",
];

#[derive(Clone, Default)]
pub struct Options {
    pub view: ViewOptions,
    pub displays: DisplayOptions,
    pub imager: Option<Arc<Instance>>,
    pub paths: Paths,
    pub settings: Settings,
    pub tracing: Tracing,
    pub integrator: Integrator,
    pub regular_samples: bool,
    pub depth_filter: DepthFilter,
    pub bucket_size: Option<[u32; 2]>,
    pub opacity_threshold: Option<f32>,
    pub split_limit: Option<usize>,
    pub occlusion_threshold: Option<f32>,
    pub texture_memory: Option<usize>,
    pub statistics: u32,
    /// The colour of each sample, if `ColorSamples` has replaced red, green and blue.
    spectrum: Option<Vec<Vec3>>,
}

#[derive(Clone, Default)]
pub struct Paths {
    pub shader: Vec<PathBuf>,
    pub texture: Vec<PathBuf>,
    pub archive: Vec<PathBuf>,
    pub procedural: Vec<PathBuf>,
    /// Searched for every kind of input.
    pub resource: Vec<PathBuf>,
}

impl Options {
    /// How many numbers the scene gives for a colour.
    pub fn color_samples(&self) -> usize {
        self.spectrum.as_ref().map_or(3, Vec::len)
    }

    /// The colour that begins `samples`.
    pub fn rgb(&self, samples: &[f32]) -> [f32; 3] {
        let spectrum = self.spectrum.as_deref().unwrap_or(&Vec3::AXES);
        spectrum.iter().zip(samples).map(|(color, weight)| color * weight).sum::<Vec3>().into()
    }

    /// Turns a run of the scene's colours into red, green and blue.
    pub fn colors(&self, samples: Vec<f32>) -> Vec<f32> {
        match &self.spectrum {
            Some(spectrum) => {
                samples.chunks_exact(spectrum.len()).flat_map(|color| self.rgb(color)).collect()
            }
            None => samples,
        }
    }
}

impl Context<'_> {
    pub(super) fn options(&mut self) -> &mut Options {
        Arc::make_mut(&mut self.options)
    }

    pub(super) fn set_option(&mut self, request: Box<Request>, origin: &dyn Origin) -> Claim {
        Ok(match *request {
            Request::Option { name, parameters } => {
                for parameter in parameters.0 {
                    let outcome = self.option(&name, parameter, origin);
                    self.settle(outcome, origin);
                }
                Ok(())
            }
            Request::Hider { name, parameters } => self.hider(&name, &parameters),
            Request::PixelVariance { variance } => {
                self.options().tracing.pixel_variance = Some(variance).filter(|&variance| variance > 0.0);
                Ok(())
            }
            Request::ColorSamples { to_rgb, .. } => {
                let (colors, rest) = to_rgb.as_chunks::<3>();
                require(!colors.is_empty() && rest.is_empty(), || {
                    "`ColorSamples` needs 3 numbers a sample".into()
                })
                .map(|()| self.options().spectrum = Some(colors.iter().copied().map(Vec3::from).collect()))
            }
            _ => return Err(request),
        })
    }

    fn hider(&mut self, name: &str, parameters: &Parameters) -> Outcome {
        if let Some(jitter) = parameters.get("jitter").and_then(|value| value.flag()) {
            self.options().regular_samples = !jitter;
        }
        if let Some(filter) = parameters.text("depthfilter") {
            self.options().depth_filter = DepthFilter::named(filter)
                .ok_or_else(|| unknown("depth filter", filter, ["min", "max", "average", "midpoint"]))?;
        }
        let hider = Hider::named(name);
        self.options().tracing.hider = hider;
        hider.map(drop).ok_or_else(|| {
            Diagnostic::warning(format!("there is no `{name}` hider, so the Reyes hider is used"))
        })
    }

    /// Options that are not named here are kept for `option()` and conditions to find.
    fn option(&mut self, category: &str, parameter: Parameter, origin: &dyn Origin) -> Outcome {
        let (name, value) = (parameter.name(), &parameter.value);
        let needs = |what: &str| Diagnostic::warning(format!("the option `{category}:{name}` needs {what}"));
        let options = Arc::make_mut(&mut self.options);
        match (category, name) {
            ("searchpath", "shader" | "texture" | "archive" | "procedural" | "resource") => {
                let path = match name {
                    "shader" => &mut options.paths.shader,
                    "texture" => &mut options.paths.texture,
                    "archive" => &mut options.paths.archive,
                    "procedural" => &mut options.paths.procedural,
                    _ => &mut options.paths.resource,
                };
                value.text().ok_or_else(|| needs("a string"))?;
                let homes: Vec<_> = origin.folder().into_iter().chain(self.home.clone()).collect();
                *path = search::folders(&value.texts().join(";"), path, &homes);
            }
            ("searchpath", "home") => {
                self.home = Some(Path::new(value.text().ok_or_else(|| needs("a string"))?).into())
            }
            ("display", "srgb") => options.displays.srgb = Some(value.flag().ok_or_else(|| needs("0 or 1"))?),
            ("limits", "bucketsize") => {
                let width = value.float().ok_or_else(|| needs("two numbers"))?;
                let size = [width, value.floats().get(1).copied().unwrap_or(width)];
                options.bucket_size = Some(size.map(|side| side.clamp(1.0, LARGEST_BUCKET) as u32));
            }
            ("limits", "occlusionthreshold") => {
                let share = value.float().filter(|share| (0.5..=1.0).contains(share));
                options.occlusion_threshold = Some(share.ok_or_else(|| needs("a number from 0.5 to 1"))?);
            }
            ("limits", "othreshold") => {
                let greatest = value.floats().iter().copied().reduce(f32::max);
                options.opacity_threshold = Some(greatest.ok_or_else(|| needs("a colour"))?);
            }
            ("limits", "splits") => {
                options.split_limit = Some(value.float().ok_or_else(|| needs("a number"))? as usize);
            }
            ("limits", "texturememory") => {
                let kilobytes = value.float().ok_or_else(|| needs("a number of kilobytes"))?;
                options.texture_memory = Some((kilobytes * 1024.0) as usize);
            }
            ("trace", "maxdepth") | ("render", "max_raylevel") => {
                let depth = value.float().ok_or_else(|| needs("a number"))?;
                options.tracing.max_depth = Some((depth as u32).min(MOST_DEPTH));
            }
            ("trace", "minweight") => {
                options.tracing.min_weight = Some(value.float().ok_or_else(|| needs("a number"))?);
            }
            ("statistics", "endofframe") => {
                options.statistics =
                    value.float().map_or(u32::from(value.flag() == Some(true)), |level| level as u32);
            }
            _ => {}
        }
        let name = format!("{category}:{name}");
        options.settings.set(&name, parameter.value);
        self.check_spelling("option", &name, KNOWN)
    }
}
