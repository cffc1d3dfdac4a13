//! The signatures of the crate, ahead of the compiler: nothing here shades yet.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::Mat4;
use tomales_diagnostics::{Diagnostic, Log};

use crate::{Batch, Facts, Needs, Output, Plane, Type, Value, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Surface,
    Displacement,
    Light,
    Volume,
    Imager,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Arc<str>,
    pub element: Type,
    pub array_length: Option<usize>,
    pub output: bool,
    pub varying: bool,
    /// The default as the source spells it.
    pub default: String,
}

#[derive(Debug)]
pub struct Shader(String, Kind, Vec<Parameter>);

impl Shader {
    pub fn name(&self) -> &str {
        &self.0
    }
    pub fn kind(&self) -> Kind {
        self.1
    }
    pub fn parameters(&self) -> &[Parameter] {
        &self.2
    }
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.2.iter().find(|parameter| &*parameter.name == name)
    }
    /// Whether the shader calls `attribute()`. If none of a material's shaders does, objects with
    /// different attributes can share it.
    pub fn queries_attributes(&self) -> bool {
        false
    }
}

/// Finds shaders by name and compiles each once. Shared between threads.
#[derive(Debug)]
pub struct Library;

impl Library {
    /// Faults inside shader files go to `log`.
    pub fn new(_log: Log) -> Self {
        Self
    }
    /// Looks in `folders` in order, then among the standard shaders. The error has no location:
    /// the caller adds that of the request and reports it.
    pub fn find(&self, name: &str, _folders: &[PathBuf]) -> Result<Arc<Shader>, Diagnostic> {
        Ok(Arc::new(Shader(name.into(), Kind::Surface, Vec::new())))
    }
}

/// A shader with the values of its parameters.
#[derive(Clone, Debug)]
pub struct Instance(Arc<Shader>);

impl Instance {
    pub fn new(shader: Arc<Shader>, _shader_to_camera: Mat4) -> Self {
        Self(shader)
    }
    pub fn shader(&self) -> &Arc<Shader> {
        &self.0
    }
    /// Point-like values are in shader space. The diagnostic (a warning for an unknown name, an error
    /// for a wrong type or length) has no location: the caller adds it and reports it.
    pub fn set(&mut self, _name: &str, _value: Value) -> Result<(), Diagnostic> {
        Ok(())
    }
}

/// Named coordinate systems, each as its matrix to camera space.
pub type Spaces = HashMap<String, Mat4>;

/// Where `printf` writes.
pub type Printer = Arc<dyn Fn(&str) + Send + Sync>;

/// What shaders may know about the frame.
#[derive(Clone, Default)]
pub struct Frame {
    pub world_to_camera: Mat4,
    pub camera_to_screen: Mat4,
    pub camera_to_ndc: Mat4,
    pub camera_to_raster: Mat4,
    /// Near and far.
    pub clipping: [f32; 2],
    /// Open and close.
    pub shutter: [f32; 2],
    pub options: Facts,
    /// The extra output channels of every material.
    pub outputs: Vec<Output>,
    pub log: Log,
    pub printer: Option<Printer>,
}

/// What all the materials of one frame share: its facts and its specialised programs.
#[derive(Debug)]
pub struct Linker;

impl Linker {
    pub fn new(_frame: Frame) -> Arc<Self> {
        Arc::new(Self)
    }
    /// Names a coordinate system for the materials whose own `spaces` lack the name.
    pub fn define_space(&self, _name: &str, _to_camera: Mat4) {}
}

/// The shaders of an object, and what they are linked against.
#[derive(Clone, Debug, Default)]
pub struct Look {
    /// `None` is the default surface.
    pub surface: Option<Arc<Instance>>,
    pub displacement: Option<Arc<Instance>>,
    pub atmosphere: Option<Arc<Instance>>,
    pub lights: Vec<Arc<Instance>>,
    /// The shape's primitive variables; `Input::Variable` indexes this list.
    pub variables: Vec<Variable>,
    pub attributes: Arc<Facts>,
    pub spaces: Arc<Spaces>,
}

/// Scratch memory of one thread.
#[derive(Debug, Default)]
pub struct Workspace {}

/// What the displacement shader leaves for the other shaders.
#[derive(Clone, Debug, Default)]
pub struct Messages {}

pub struct Displaced<'a> {
    pub position: [Plane<'a>; 3],
    pub normal: [Plane<'a>; 3],
    pub messages: Messages,
}

pub struct Shaded<'a> {
    pub color: [Plane<'a>; 3],
    pub opacity: [Plane<'a>; 3],
}

impl<'a> Shaded<'a> {
    /// The components of all of `Frame::outputs`, one after another.
    pub fn extras(&self) -> impl Iterator<Item = Plane<'a>> + use<'a> {
        std::iter::empty()
    }
}

#[derive(Debug)]
pub struct Material(Needs);

impl Material {
    /// Cheap: programs are made on first use.
    pub fn new(_linker: &Arc<Linker>, _look: Look) -> Self {
        Self(Needs::default())
    }
    pub fn needs(&self) -> &Needs {
        &self.0
    }
    pub fn displace<'a>(&'a self, _batch: &dyn Batch, _workspace: &'a mut Workspace) -> Displaced<'a> {
        let zero = [Plane::Uniform(0.0); 3];
        Displaced { position: zero, normal: zero, messages: Messages::default() }
    }
    pub fn displace_positions<'a>(&'a self, _: &dyn Batch, _: &'a mut Workspace) -> [Plane<'a>; 3] {
        [Plane::Uniform(0.0); 3]
    }
    /// The batch gives the displaced `P` and `N`.
    pub fn shade<'a>(&'a self, _: &dyn Batch, _: &Messages, _: &'a mut Workspace) -> Shaded<'a> {
        Shaded { color: [Plane::Uniform(0.5); 3], opacity: [Plane::Uniform(1.0); 3] }
    }
}

/// A run of pixels in one row, as planes of equal length.
pub struct Pixels<'a> {
    /// The raster position of the first pixel's corner.
    pub start: [usize; 2],
    pub color: [&'a mut [f32]; 3],
    pub opacity: [&'a mut [f32]; 3],
    pub alpha: &'a mut [f32],
}

#[derive(Debug)]
pub struct Imager;

impl Imager {
    pub fn new(_linker: &Arc<Linker>, _instance: Arc<Instance>) -> Self {
        Self
    }
    pub fn run(&self, _pixels: Pixels<'_>, _workspace: &mut Workspace) {}
}
