//! Generated scenes: sound pieces from `scenery/`, some of them damaged, in a tiny frame.
//!
//! An input is a list of steps of four bytes. The first chooses the hider and the frame, and each other
//! adds a piece or damages the latest. The requests go in as calls, so that no parser keeps a value out.

use std::collections::VecDeque;
use std::sync::LazyLock;

use tomales_formats::Encoding;
use tomales_math::hash::Stream;
use tomales_render::{Accelerator, Log, Report, Settings};
use tomales_scene::ri::{Request, Value};

use crate::workshop::hider;
use crate::{Workshop, rib};

type Pieces = LazyLock<Vec<String>>;
pub static OPTIONS: Pieces = LazyLock::new(|| cut(include_str!("../scenery/options.rib")));
pub static ATTRIBUTES: Pieces = LazyLock::new(|| cut(include_str!("../scenery/attributes.rib")));
pub static PRIMITIVES: Pieces = LazyLock::new(|| cut(include_str!("../scenery/primitives.rib")));
const CAMERA: &str = r#"Format 4 4 1 Projection "perspective" "fov" 50 Shutter 0 1 Translate 0 0 3"#;
const MOST_STEPS: usize = 20;
/// A piece that has this many requests is not put inside another.
const LARGEST_PIECE: usize = 24;

const EXTREMES: [f32; 20] = {
    let (infinity, large) = (f32::INFINITY, f32::MAX);
    [
        f32::NAN,
        infinity,
        -infinity,
        large,
        -large,
        1e30,
        1e19,
        -1e19,
        1e10,
        1e5,
        0.0,
        0.0,
        1.0,
        -1.0,
        -3.0,
        1e-3,
        1e-7,
        1e-20,
        1e-38,
        1e-45,
    ]
};
const COUNTS: [i32; 10] = [0, 1, 2, 3, 4, 5, -1, 33, 65_536, i32::MAX];

/// A piece begins on each line that is neither indented nor a comment.
fn cut(text: &str) -> Vec<String> {
    let lines: Vec<_> = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    lines.chunk_by(|_, next| next.starts_with(' ')).map(|piece| piece.join("\n")).collect()
}

fn pieces() -> impl Iterator<Item = &'static String> {
    OPTIONS.iter().chain(&*ATTRIBUTES).chain(&*PRIMITIVES)
}

pub struct Generated {
    pub settings: Settings,
    pub requests: Vec<Request>,
}

pub fn run(workshop: &Workshop, bytes: &[u8]) -> Log {
    Generated::new(workshop, bytes).render(workshop).1
}

/// Each piece under each hider, between two primitives and with no damage.
pub fn seeds() -> Vec<Vec<u8>> {
    let (first, count) = (OPTIONS.len() + ATTRIBUTES.len(), pieces().count());
    let add = |piece: usize| [0, piece as u8, (piece >> 8) as u8, 0];
    let primitive = |index: usize| add(first + index % PRIMITIVES.len());
    let seed = |index: usize| {
        [[(index % 12) as u8, 27, 0, 0], primitive(index), add(index / 3), primitive(7 * index)]
    };
    (0..3 * count).map(|index| seed(index).concat()).collect()
}

/// Puts in a step, which is mostly damage, or takes one out.
pub fn mutate(bytes: &mut Vec<u8>, _: &[u8], random: &mut Stream) {
    let at = bytes.len().min(4 + 4 * random.below(bytes.len() / 4));
    let [_, first, second, third] = random.bits().to_le_bytes();
    match random.below(8) {
        0 => drop(bytes.drain(at..bytes.len().min(at + 4))),
        1..3 => drop(bytes.splice(at..at, [0, first, second, third])),
        _ => drop(bytes.splice(at..at, [2 + 3 * random.below(80) as u8, first, second, third])),
    }
}

impl Generated {
    pub fn new(workshop: &Workshop, bytes: &[u8]) -> Self {
        let mut steps = bytes.as_chunks::<4>().0.iter().map(|step| step.map(usize::from)).take(MOST_STEPS);
        let [kind, size, samples, _] = steps.next().unwrap_or_default();
        let mut settings =
            workshop.settings([size % 8, size / 8 % 8].map(|side| 1 + side as u32), Some(hider(kind)));
        settings.overrides.pixel_samples = Some([samples % 2, samples / 2 % 2].map(|side| 1 + side as u32));
        settings.overrides.tracing.accelerator = Accelerator::named(Accelerator::NAMES[kind / 3 % 4]);

        let read = |text: &str| rib::read(workshop.locate(text).as_bytes());
        // The options, and then the world.
        let (mut lists, mut latest) = ([vec![read(CAMERA)], Vec::new()], 0);
        for [action, first, second, third] in steps {
            if action % 3 == 2 {
                damage(lists[latest].last_mut().unwrap(), action / 3, first + 256 * second, third);
                continue;
            }
            let choice = (first + 256 * second) % pieces().count();
            let mut piece = read(pieces().nth(choice).unwrap());
            latest = usize::from(choice >= OPTIONS.len());
            if piece.iter().any(is_slot) {
                let inner = lists[latest].pop_if(|inner| inner.len() < LARGEST_PIECE).unwrap_or_default();
                let fill = |request| if is_slot(&request) { inner.clone() } else { vec![request] };
                piece = piece.into_iter().flat_map(fill).collect();
            }
            lists[latest].push(piece);
        }
        let [options, world] = lists.map(|pieces| pieces.concat());
        Self {
            settings,
            requests: [options, vec![Request::WorldBegin], world, vec![Request::WorldEnd]].concat(),
        }
    }

    pub fn render(self, workshop: &Workshop) -> (Report, Log) {
        workshop.session(self.settings, |session| {
            self.requests.into_iter().for_each(|request| drop(session.call(request)))
        })
    }

    /// The scene as text, under the command's options that it is rendered with.
    pub fn describe(&self) -> String {
        let overrides = &self.settings.overrides;
        let [[width, height], [across, down]] =
            [overrides.resolution, overrides.pixel_samples].map(Option::unwrap_or_default);
        let (hider, accelerator) =
            (overrides.tracing.hider.unwrap_or_default(), overrides.tracing.accelerator.unwrap_or_default());
        let options =
            format!("--hider {hider:?} --accel {accelerator:?} --size {width}x{height}").to_lowercase();
        let text = rib::write(&self.requests, Encoding::Text);
        format!("# {options} --max-depth 2\nPixelSamples {across} {down}\n{}", String::from_utf8_lossy(&text))
    }
}

/// Whether a request stands for the piece before.
fn is_slot(request: &Request) -> bool {
    matches!(request, Request::ReadArchive { name, .. } if name == "previous")
}

/// Changes one argument of one request, unless that leaves it without the arguments that it needs.
fn damage(piece: &mut [Request], how: usize, place: usize, amount: usize) {
    let Some(request) = piece.get_mut(place % piece.len().max(1)) else { return };
    let (mut values, mut random) = (Vec::new(), Stream::new(place as u32));
    request.clone().into_values(&mut values);
    let mut numbers: Vec<_> = values.iter_mut().filter(|value| !value.is_text()).collect();
    let extreme = EXTREMES[amount % EXTREMES.len()];
    let count = COUNTS[amount % COUNTS.len()];
    let changed = |float: f32| match how % 4 {
        0 | 1 => extreme,
        2 => float * extreme,
        _ => float + (amount as f32 - 128.0) / 32.0,
    };
    let chosen = random.below(numbers.len());
    match numbers.get_mut(chosen) {
        Some(Value::Float(float)) => *float = changed(*float),
        Some(Value::Integer(integer)) => *integer = count,
        Some(Value::Floats(floats)) => damage_array(floats, how / 4, changed, &mut random),
        Some(Value::Integers(integers)) => damage_array(integers, how / 4, |_| count, &mut random),
        _ => {}
    }
    if let Ok(damaged) = Request::from_values(request.kind(), &mut VecDeque::from(values)) {
        *request = damaged;
    }
}

fn damage_array<T: Copy>(array: &mut Vec<T>, how: usize, changed: impl Fn(T) -> T, random: &mut Stream) {
    let (at, length) = (random.below(array.len()), array.len());
    let mut change =
        |first, step| array.iter_mut().skip(first).step_by(step).for_each(|one| *one = changed(*one));
    match how % 10 {
        0..4 => change(at, length.max(1)),
        4 | 5 => change(0, 1),
        6 => change(at % 3, 3),
        7 => array.truncate(at),
        8 => array.clear(),
        // Makes two points, or two runs of knots, the same.
        _ => array.copy_within(at..length.min(at + 3), at.saturating_sub(3)),
    }
}
