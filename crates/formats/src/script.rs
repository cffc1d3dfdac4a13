//! Requests that a reader composes, and shorthand for composing them.

use glam::{DMat4, Vec3};
use tomales_scene::ri::{Flow, Nowhere, Parameter, Parameters, Request, Sink, Value};

#[derive(Default)]
pub struct Script(pub Vec<Request>);

impl Script {
    pub fn push(&mut self, request: Request) {
        self.0.push(request);
    }

    pub fn append(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    /// Requests hold single precision. A translation that needs more is given in two parts.
    pub fn transform(&mut self, matrix: DMat4) {
        let rounded = matrix.as_mat4();
        let rest = (matrix.w_axis - rounded.w_axis.as_dvec4()).truncate().as_vec3();
        if rest.abs().max_element() > 1e-5 {
            self.push(Request::Translate { offset: rest.into() });
        }
        if matrix != DMat4::IDENTITY {
            self.push(Request::ConcatTransform { matrix: rounded.to_cols_array() });
        }
    }

    /// Puts what `contents` adds in an attribute block.
    pub fn block<T>(&mut self, contents: impl FnOnce(&mut Self) -> T) -> T {
        self.push(Request::AttributeBegin);
        let result = contents(self);
        self.push(Request::AttributeEnd);
        result
    }

    pub fn play(self, sink: &mut dyn Sink) -> Flow {
        self.0.into_iter().try_for_each(|request| sink.request(request, &Nowhere))
    }
}

/// A parameter list whose entries are declared inline.
#[derive(Clone, Default)]
pub struct List(Vec<Parameter>);

impl List {
    /// `token` is a declaration.
    pub fn floats(&mut self, token: &str, floats: impl Into<Vec<f32>>) -> &mut Self {
        self.add(token.into(), Value::Floats(floats.into()))
    }

    pub fn float(&mut self, name: &str, value: f32) -> &mut Self {
        self.floats(&format!("float {name}"), [value])
    }

    pub fn color(&mut self, name: &str, value: Vec3) -> &mut Self {
        self.floats(&format!("color {name}"), value.to_array())
    }

    pub fn integer(&mut self, name: &str, value: impl Into<i32>) -> &mut Self {
        self.add(format!("int {name}"), Value::Integers(vec![value.into()]))
    }

    pub fn text(&mut self, name: &str, value: &str) -> &mut Self {
        self.add(format!("string {name}"), Value::String(value.into()))
    }

    /// Wires an input of the type `kind` to a pattern.
    pub fn reference(&mut self, kind: &str, name: &str, pattern: &str) -> &mut Self {
        self.add(format!("reference {kind} {name}"), Value::String(pattern.into()))
    }

    /// Leaves the list empty.
    pub fn done(&mut self) -> Parameters {
        Parameters(std::mem::take(&mut self.0))
    }

    fn add(&mut self, token: String, value: Value) -> &mut Self {
        self.0.push(Parameter::new(token, value));
        self
    }
}
