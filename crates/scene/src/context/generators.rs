//! Procedurals whose contents come from native code: a program's own callback, or a `DynamicLoad` library.

use std::path::Path;
use std::sync::Arc;

use tomales_diagnostics::{Diagnostic, Log};
use tomales_math::Bounds;

use super::procedurals::Recipe;
use super::{Context, Outcome};
use crate::declaration::Declarations;
use crate::ri::{Nowhere, Origin, Request, Sink};
use crate::search;

pub trait Generator: Send + Sync {
    /// The contents, for a bound that covers `detail` pixels. The same detail must give the same calls.
    fn calls(&self, detail: f32, log: &Log) -> Arc<[Call]>;
}

/// What a program can say: any request, and the one thing that RIB cannot hold.
#[derive(Clone)]
pub enum Call {
    Request(Request),
    Procedural(Arc<dyn Generator>, [f32; 6]),
}

/// Opens a `DynamicLoad` library, for one procedural with this data.
pub type Loader = fn(&Path, &str, Conventions) -> Result<Arc<dyn Generator>, Diagnostic>;

/// The part of the graphics state that tells how long a bare array is.
#[derive(Clone)]
pub struct Conventions {
    pub declarations: Declarations,
    /// Of the bases in u and v.
    pub steps: [usize; 2],
    pub color_samples: usize,
}

impl Default for Conventions {
    fn default() -> Self {
        Self { declarations: Declarations::default(), steps: [3; 2], color_samples: 3 }
    }
}

impl Context<'_> {
    pub fn conventions(&self) -> Conventions {
        Conventions {
            declarations: self.declarations.clone(),
            steps: self.state.modelling.steps(),
            color_samples: self.options.color_samples(),
        }
    }

    pub fn call(&mut self, call: Call) {
        self.call_from(call, &Nowhere);
    }

    pub(super) fn call_from(&mut self, call: Call, origin: &dyn Origin) {
        match call {
            Call::Request(request) => drop(self.request(request, origin)),
            Call::Procedural(..) if self.stopped || self.skipping_frame || !self.branch_is_taken() => {}
            Call::Procedural(generator, bound) => match self.recorders.last_mut() {
                Some(recorder) => recorder.keep(generator, bound),
                None => {
                    let outcome = self.delay(Recipe::Generator(generator), Bounds::of_ranges(bound), origin);
                    self.settle(outcome, origin);
                }
            },
        }
    }

    pub(super) fn generate(
        &mut self,
        generator: &dyn Generator,
        detail: f32,
        origin: &dyn Origin,
    ) -> Outcome {
        self.nested(1, |context| {
            let calls = generator.calls(detail, &context.session.log);
            calls.iter().for_each(|call| context.call_from(call.clone(), origin));
            Ok(())
        })
    }

    pub(super) fn load(&self, name: &str, data: &str, origin: &dyn Origin) -> Result<Recipe, Diagnostic> {
        self.check_exec("`DynamicLoad`", name)?;
        let loader = self.session.overrides.loader;
        let loader =
            loader.ok_or_else(|| Diagnostic::error("this program has no loader for `DynamicLoad`"))?;
        let folders = self.folders(&[], &self.options.paths.procedural, origin);
        let find = |name: &str| search::find("library", name, &folders);
        let path = find(&format!("{name}{}", std::env::consts::DLL_SUFFIX)).or_else(|_| find(name))?;
        loader(&path, data, self.conventions()).map(Recipe::Generator)
    }
}
