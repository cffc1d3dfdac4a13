//! The requests for displays, their channels, and the sampling and filtering of pixels.

use tomales_diagnostics::Diagnostic;
use tomales_film::{Channel, Driver, Exposure, FilmSpec, Filter, Kernel, Quantize};
use tomales_shading::{Output, Type};

use super::dispatch::Claim;
use super::display_options::{Choices, Part, Requested};
use super::{Context, Outcome, require, unknown};
use crate::declaration::shading_type;
use crate::ri::{Parameter, Parameters, Request};
use crate::search;

const MOST_DISPLAYS: usize = 256;
const MOST_CHANNELS: usize = 1024;

/// The shading language's globals, which need no declaration to be displayed.
const GLOBALS: [(Type, &[&str]); 5] = [
    (Type::Float, &["s", "t", "u", "v", "du", "dv", "time", "dtime"]),
    (Type::Color, &["Cs", "Os", "Ci", "Oi"]),
    (Type::Point, &["P", "E"]),
    (Type::Vector, &["I", "dPdu", "dPdv", "dPdtime"]),
    (Type::Normal, &["N", "Ng"]),
];

impl Choices {
    fn of(parameters: &Parameters) -> Result<Self, Diagnostic> {
        fn numbers<const N: usize>(
            parameters: &Parameters,
            name: &str,
        ) -> Result<Option<[f32; N]>, Diagnostic> {
            let short = || Diagnostic::error(format!("a display's `{name}` needs {N} numbers"));
            parameters
                .get(name)
                .map(|value| value.floats().first_chunk().copied().ok_or_else(short))
                .transpose()
        }
        let filter_width = numbers(parameters, "filterwidth")?;
        filter_width.map(|width| filter("box", width)).transpose()?;
        Ok(Self {
            kernel: parameters.text("filter").map(kernel).transpose()?,
            filter_width,
            exposure: numbers(parameters, "exposure")?
                .map(|[gain, gamma]| exposure(gain, gamma))
                .transpose()?,
            quantize: numbers(parameters, "quantize")?,
            dither: parameters.float("dither"),
        })
    }
}

fn kernel(name: &str) -> Result<Kernel, Diagnostic> {
    Kernel::named(name).ok_or_else(|| unknown("filter", name, Kernel::NAMED.map(|entry| entry.0)))
}

pub fn filter(name: &str, width: [f32; 2]) -> Result<Filter, Diagnostic> {
    let filter = Filter { kernel: kernel(name)?, width };
    require(filter.has_valid_width(), || {
        format!("a filter's width must be positive and within the limit of {}", Filter::MAX_WIDTH)
    })?;
    Ok(filter)
}

fn exposure(gain: f32, gamma: f32) -> Result<Exposure, Diagnostic> {
    require(gamma > 0.0, || "an exposure's gamma must be positive".into()).map(|()| Exposure { gain, gamma })
}

impl Context<'_> {
    /// Gives the pixel filter a kernel that has no name.
    pub fn set_filter_function(&mut self, function: extern "C" fn(f32, f32, f32, f32) -> f32) {
        self.options().displays.filter.kernel = Kernel::Function(function);
    }

    pub(super) fn set_display(&mut self, request: Box<Request>) -> Claim {
        Ok(match *request {
            Request::PixelSamples { x, y } => {
                self.options().displays.samples = [x, y].map(|count| count.round().max(1.0) as u32);
                Ok(())
            }
            Request::PixelFilter { name, width, height } => {
                filter(&name, [width, height]).map(|filter| self.options().displays.filter = filter)
            }
            Request::Exposure { gain, gamma } => {
                exposure(gain, gamma).map(|exposure| self.options().displays.exposure = exposure)
            }
            Request::Quantize { kind, one, min, max, dither } => {
                let kind = if kind == "rgb" { "rgba".into() } else { kind };
                self.options()
                    .displays
                    .quantizers
                    .insert(kind, Quantize { zero: 0.0, one, min, max, dither });
                Ok(())
            }
            Request::DisplayChannel { channel, parameters } => self.declare_channel(channel, &parameters),
            Request::Display { name, driver, mode, parameters } => {
                self.display(&name, &driver, &mode, &parameters)
            }
            _ => return Err(request),
        })
    }

    fn declare_channel(&mut self, token: String, parameters: &Parameters) -> Outcome {
        let mut part = self.part(&token)?;
        if let (Part::Variable { output, .. }, Some(source)) = (&mut part, parameters.text("source")) {
            output.name = name_of(source).into();
        }
        let choices = Choices::of(parameters)?;
        self.options().displays.channels.insert(name_of(&token), (part, choices));
        Ok(())
    }

    fn display(&mut self, name: &str, driver: &str, mode: &str, parameters: &Parameters) -> Outcome {
        let mut choices = Choices::of(parameters)?;
        let mut parts = Vec::new();
        require(
            mode.split(',').count() <= MOST_CHANNELS
                && mode.split(',').all(|item| item.len() <= MOST_CHANNELS),
            || format!("a display has more than the limit of {MOST_CHANNELS} channels"),
        )?;
        let known_driver = Driver::named(driver);
        let mode = if known_driver.is_some_and(Driver::makes_shadows) { "z" } else { mode };
        for item in mode.split(',').map(str::trim) {
            match self.options.displays.channels.get(item) {
                Some((part, own)) => {
                    parts.push(part.clone());
                    choices = choices.or(*own);
                }
                None => parts.push(self.part(item)?),
            }
        }
        let frozen = self.world.as_ref().and_then(|world| world.stage.as_ref());
        let is_late = |part: &Part| matches!((part, frozen), (Part::Variable { output, .. }, Some(stage)) if !stage.outputs.contains(output));
        require(!parts.iter().any(is_late), || {
            "a display of a variable must come before the first primitive".into()
        })?;

        let driver_used = known_driver.unwrap_or(Driver::File);
        let is_input = !matches!(driver_used, Driver::Null | Driver::Framebuffer)
            && self.session.overrides.pass_displays.contains(&(self.frame, name.into()));
        let requested = &mut self.options().displays.requested;
        let name = name.strip_prefix('+').unwrap_or_else(|| {
            requested.clear();
            name
        });
        require(requested.len() < MOST_DISPLAYS, || {
            format!("a frame has more than the limit of {MOST_DISPLAYS} displays")
        })?;
        let name = search::portable(name).into();
        requested.push(Requested { name, driver: driver_used, parts, choices, is_input });
        known_driver.map(drop).ok_or_else(|| {
            Diagnostic::warning(format!(
                "unknown display type `{driver}`, so the display is written as a `file`"
            ))
        })
    }

    fn part(&self, token: &str) -> Result<Part, Diagnostic> {
        let name = name_of(token);
        let letters = match name.as_str() {
            "Ci" => "rgb",
            "alpha" => "a",
            "depth" => "z",
            letters => letters,
        };
        if let Some(channels) = Channel::of_mode(letters) {
            return Ok(Part::Standard(channels));
        }
        let global = GLOBALS.iter().find(|(_, names)| names.contains(&token)).map(|global| global.0);
        let declared =
            || Ok(self.declarations.find(token)?.map(|declaration| shading_type(declaration.kind)));
        let element = global.map_or_else(declared, |element| Ok::<_, Diagnostic>(Some(element)))?;
        let element = element.filter(|&element| element != Type::String).ok_or_else(|| {
            Diagnostic::error(format!("the display channel `{name}` has no type")).with_note(format!(
                "a mode is made of r, g, b, a and z, or names variables such as `color {name}`"
            ))
        })?;
        Ok(Part::Variable { output: Output { name: name.as_str().into(), element }, label: name })
    }
}

fn name_of(token: &str) -> String {
    Parameter::name_in(token).into()
}

pub fn check_samples([across, down]: [u32; 2]) -> Outcome {
    let limit = FilmSpec::MAX_SAMPLES;
    require(across.max(down) <= limit, || {
        format!("{across} by {down} samples a pixel are beyond the pixel sample limit of {limit} a side")
    })
}
