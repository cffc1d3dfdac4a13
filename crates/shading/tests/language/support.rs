//! A flat grid to shade, and short ways to run source text on it.

use std::sync::{Arc, LazyLock, Mutex};

use glam::{Mat4, Vec3};
use tomales_diagnostics::Log;
use tomales_shading::*;

/// A square in the plane z = 2 that faces the eye, with `u` = x and `v` = y from 0 to 1.
#[derive(Clone, Copy)]
pub struct Square {
    pub columns: usize,
    pub rows: usize,
}

/// Its 55 points leave the last block part empty.
pub const SQUARE: Square = Square { columns: 11, rows: 5 };

impl Square {
    pub fn uv(self, point: usize) -> [f32; 2] {
        let [du, dv] = self.spacing();
        [(point % self.columns) as f32 * du, (point / self.columns) as f32 * dv]
    }

    fn spacing(self) -> [f32; 2] {
        [self.columns, self.rows].map(|count| 1.0 / (count - 1) as f32)
    }
}

impl Batch for Square {
    fn len(&self) -> usize {
        self.columns * self.rows
    }

    fn fill(&self, input: Input, out: &mut [f32]) -> Filled {
        let object =
            Mat4::from_scale_rotation_translation(Vec3::new(2.0, 1.0, 1.0), Default::default(), Vec3::Z);
        let uniform: &[f32] = match input {
            Input::Cs => &[1.0, 0.5, 0.25],
            Input::Os => &[1.0; 3],
            Input::E | Input::DPdtime => &[0.0; 3],
            Input::N | Input::Ng => &[0.0, 0.0, -1.0],
            Input::DPdu => &[1.0, 0.0, 0.0],
            Input::DPdv => &[0.0, 1.0, 0.0],
            Input::Du => &self.spacing()[..1],
            Input::Dv => &self.spacing()[1..],
            Input::Orientation => &[-1.0],
            Input::Time | Input::Dtime | Input::GridSeed => &[0.0],
            Input::ObjectToCamera => &object.to_cols_array(),
            _ => &[],
        };
        if !uniform.is_empty() {
            out[..uniform.len()].copy_from_slice(uniform);
            return Filled::Uniform;
        }
        for (component, plane) in out.chunks_mut(stride(self.len())).enumerate() {
            plane.fill(f32::NAN);
            for (point, value) in plane[..self.len()].iter_mut().enumerate() {
                let [u, v] = self.uv(point);
                *value = match input {
                    Input::V | Input::T => v,
                    Input::Seed => f32::from_bits(point as u32),
                    Input::Variable(index) => u + (10 * index + component) as f32,
                    _ => [u, v, 2.0][component],
                };
            }
        }
        Filled::Varying
    }

    fn string(&self, _: usize, _: usize, point: usize) -> &str {
        if self.uv(point)[0] < 0.45 { "left" } else { "right" }
    }

    fn differentiate(&self, axis: Axis, values: &[f32], out: &mut [f32]) {
        let (step, count) = if axis == Axis::U { (1, self.columns) } else { (self.columns, self.rows) };
        for (point, out) in out[..self.len()].iter_mut().enumerate() {
            let first = if point / step % count == count - 1 { point - step } else { point };
            *out = (values[first + step] - values[first]) * (count - 1) as f32;
        }
    }
}

pub fn compile(source: &str) -> Compiled {
    static COMPILER: LazyLock<Compiler> = LazyLock::new(Compiler::default);
    COMPILER.compile("test.sl", source.into(), &Options::default())
}

/// An instance of a standard shader, or of source text, whose space is 3 above the camera's.
pub fn instance(source: &str, values: &[(&str, &[f32])]) -> Arc<Instance> {
    static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library::new(Log::default()));
    let shader = if source.contains('(') {
        let compiled = compile(source);
        assert!(compiled.diagnostics.is_empty(), "{}", compiled.diagnostics[0]);
        compiled.shaders[0].clone()
    } else {
        LIBRARY.find(source, &[]).unwrap()
    };
    let mut instance = Instance::new(shader, Mat4::from_translation(Vec3::Y * 3.0));
    values.iter().for_each(|(name, value)| instance.set(name, Value::Numbers(value.to_vec())).unwrap());
    Arc::new(instance)
}

pub fn look(surface: &str) -> Look {
    Look::new(instance(surface, &[]))
}

/// A frame, with what its shaders have reported and printed.
pub struct Stage {
    pub linker: Arc<Linker>,
    pub log: Log,
    pub printed: Arc<Mutex<String>>,
}

impl Stage {
    pub fn new(outputs: Vec<Output>) -> Self {
        let (log, printed) = (Log::default(), Arc::new(Mutex::new(String::new())));
        let sink = printed.clone();
        let linker = Linker::new(Frame {
            world_to_camera: Mat4::from_translation(Vec3::Z * 5.0),
            clipping: [1.0, 5.0],
            options: [("Format".into(), Value::Numbers(vec![640.0, 480.0, 1.0]))].into(),
            outputs,
            log: log.clone(),
            printer: Some(Arc::new(move |text| sink.lock().unwrap().push_str(text))),
            ..Frame::default()
        });
        Self { linker, log, printed }
    }

    /// `Ci` at each point of the square.
    pub fn shade(&self, look: Look) -> Vec<[f32; 3]> {
        let (material, workspace) = (Material::new(&self.linker, look), &mut Workspace::default());
        let messages = material.displace(&SQUARE, workspace).messages;
        let color = material.shade(&SQUARE, &messages, workspace).color;
        (0..SQUARE.len()).map(|point| color.map(|plane| plane.at(point))).collect()
    }

    pub fn messages(&self) -> String {
        self.log.entries().iter().map(|(diagnostic, _)| format!("{diagnostic}\n")).collect()
    }
}

/// Checks that a look shades without complaint to `wanted`, a function of `u` and `v`.
#[track_caller]
pub fn assert_shades(name: &str, look: Look, wanted: impl Fn(f32, f32) -> [f32; 3]) {
    let stage = Stage::new(Vec::new());
    for (point, got) in stage.shade(look).into_iter().enumerate() {
        let [u, v] = SQUARE.uv(point);
        let wanted = wanted(u, v);
        let is_near =
            got.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() < 2e-4 * wanted.abs().max(1.0));
        assert!(is_near, "{name}\nat ({u}, {v}) gives {got:?}, not {wanted:?}\n{}", stage.messages());
    }
    assert_eq!(stage.messages(), "", "{name}");
}

/// Checks the `Ci` that the body of a surface leaves.
#[track_caller]
pub fn assert_body(body: &str, wanted: impl Fn(f32, f32) -> f32) {
    assert_shades(body, look(&format!("surface test() {{ {body} }}")), |u, v| [wanted(u, v); 3]);
}
