//! What a scene has asked of its displays, and the displays that this comes to. A display takes its filter,
//! exposure and quantiser from the options as they stand at the end of the world, unless it has its own.

use std::collections::HashMap;
use std::path::PathBuf;

use tomales_film::{Channel, Display, Driver, Exposure, Filter, Kernel, Quantize, Source};
use tomales_shading::{Output, Type};

#[derive(Clone)]
pub struct DisplayOptions {
    pub samples: [u32; 2],
    pub filter: Filter,
    pub exposure: Exposure,
    /// `None` leaves it to the hider.
    pub srgb: Option<bool>,
    /// By the type that `Quantize` gives: `rgba`, `z`, or the name of a variable.
    pub quantizers: HashMap<String, Quantize>,
    /// What `DisplayChannel` has declared, by name.
    pub channels: HashMap<String, (Part, Choices)>,
    pub requested: Vec<Requested>,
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
pub struct Requested {
    pub name: PathBuf,
    pub driver: Driver,
    pub parts: Vec<Part>,
    pub choices: Choices,
    /// Whether the scene reads its file.
    pub is_input: bool,
}

/// One item of a display's mode.
#[derive(Clone)]
pub enum Part {
    Standard(Vec<Channel>),
    Variable { label: String, output: Output },
}

/// What a display or a channel says for itself.
#[derive(Clone, Copy, Default)]
pub struct Choices {
    pub kernel: Option<Kernel>,
    pub filter_width: Option<[f32; 2]>,
    pub exposure: Option<Exposure>,
    pub quantize: Option<[f32; 4]>,
    pub dither: Option<f32>,
}

impl Choices {
    pub fn or(self, other: Self) -> Self {
        Self {
            kernel: self.kernel.or(other.kernel),
            filter_width: self.filter_width.or(other.filter_width),
            exposure: self.exposure.or(other.exposure),
            quantize: self.quantize.or(other.quantize),
            dither: self.dither.or(other.dither),
        }
    }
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
