//! Displays and their channels. A display takes its filter, exposure and quantiser from the options
//! as they stand at the end of the world, unless it has its own.

use std::collections::HashMap;
use std::path::PathBuf;

use tomales_diagnostics::Diagnostic;
use tomales_film::{Channel, Display, Driver, Exposure, FilmSpec, Filter, Kernel, Quantize, Source};
use tomales_shading::{Output, Type};

use super::dispatch::Claim;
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

#[derive(Clone)]
pub struct DisplayOptions {
    pub samples: [u32; 2],
    filter: Filter,
    exposure: Exposure,
    /// `None` leaves it to the hider.
    pub srgb: Option<bool>,
    /// By the type that `Quantize` gives: `rgba`, `z`, or the name of a variable.
    quantizers: HashMap<String, Quantize>,
    /// What `DisplayChannel` has declared, by name.
    channels: HashMap<String, (Part, Choices)>,
    requested: Vec<Requested>,
}

impl Default for DisplayOptions {
    fn default() -> Self {
        Self {
            samples: [2, 2],
            filter: Filter::default(),
            exposure: Exposure::default(),
            srgb: None,
            quantizers: HashMap::new(),
            channels: HashMap::new(),
            requested: Vec::new(),
        }
    }
}

#[derive(Clone)]
struct Requested {
    name: PathBuf,
    driver: Driver,
    parts: Vec<Part>,
    choices: Choices,
    /// Whether the scene reads its file.
    is_input: bool,
}

/// One item of a display's mode.
#[derive(Clone)]
enum Part {
    Standard(Vec<Channel>),
    Variable { label: String, output: Output },
}

/// What a display or a channel says for itself.
#[derive(Clone, Copy, Default)]
struct Choices {
    kernel: Option<Kernel>,
    filter_width: Option<[f32; 2]>,
    exposure: Option<Exposure>,
    quantize: Option<[f32; 4]>,
    dither: Option<f32>,
}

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

    fn or(self, other: Self) -> Self {
        Self {
            kernel: self.kernel.or(other.kernel),
            filter_width: self.filter_width.or(other.filter_width),
            exposure: self.exposure.or(other.exposure),
            quantize: self.quantize.or(other.quantize),
            dither: self.dither.or(other.dither),
        }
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

impl DisplayOptions {
    /// Whether the frame only makes a shadow map, or makes a picture that the scene reads.
    pub fn is_pass(&self) -> bool {
        let mut written = self.requested.iter().filter(|display| display.driver != Driver::Null);
        written.next().is_some_and(|display| display.driver.makes_shadows())
            || self.requested.iter().any(|display| display.is_input)
    }

    /// The variables that shaders must give, each once.
    pub fn outputs(&self) -> Vec<Output> {
        let mut outputs = Vec::new();
        for part in self.requested.iter().flat_map(|display| &display.parts) {
            if let Part::Variable { output, .. } = part
                && !outputs.contains(output)
            {
                outputs.push(output.clone());
            }
        }
        outputs
    }

    /// Without a `Display` request, a scene has one framebuffer.
    pub fn resolve(&self, outputs: &[Output], brightness: f32) -> Vec<Display> {
        let Display { name, driver, channels, .. } = Display::default();
        let implied = Requested {
            name,
            driver,
            parts: vec![Part::Standard(channels)],
            choices: Choices::default(),
            is_input: false,
        };
        let requested =
            if self.requested.is_empty() { std::slice::from_ref(&implied) } else { &self.requested };
        requested.iter().map(|display| self.display(display, outputs, brightness)).collect()
    }

    fn display(&self, requested: &Requested, outputs: &[Output], brightness: f32) -> Display {
        let Requested { name, driver, parts, choices, .. } = requested.clone();
        let mut kinds = vec!["rgba"];
        let mut channels = Vec::new();
        for part in &parts {
            match part {
                Part::Standard(standard) => channels.extend_from_slice(standard),
                Part::Variable { label, output } => {
                    let before = outputs.iter().take_while(|&earlier| earlier != output);
                    let first = before.map(|earlier| earlier.element.components()).sum();
                    let element = output.element;
                    channels.extend(Channel::of_variable(
                        label,
                        first,
                        element.components(),
                        element == Type::Color,
                    ));
                    kinds.insert(0, label);
                }
            }
        }
        let depth_only = channels.iter().all(|channel| channel.source == Source::Depth);
        let (kinds, usual) =
            if depth_only { (vec!["z"], Quantize::FLOAT) } else { (kinds, Quantize::default()) };
        let mut quantize = kinds.iter().find_map(|&kind| self.quantizers.get(kind)).copied().unwrap_or(usual);
        if let Some([zero, one, min, max]) = choices.quantize {
            quantize = Quantize { zero, one, min, max, ..quantize };
        }
        quantize.dither = choices.dither.unwrap_or(quantize.dither);
        let filter = Filter {
            kernel: choices.kernel.unwrap_or(self.filter.kernel),
            width: choices.filter_width.unwrap_or(self.filter.width),
        };
        let mut exposure = choices.exposure.unwrap_or(self.exposure);
        exposure.gain *= brightness;
        Display { name, driver, channels, filter, exposure, srgb: self.srgb == Some(true), quantize }
    }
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
