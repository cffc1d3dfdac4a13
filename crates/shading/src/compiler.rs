//! From source text to checked shaders: preprocess, parse, check.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use tomales_diagnostics::Diagnostic;

use crate::Shader;
use crate::check::{MOST_FAULTS, Prelude, check};
use crate::syntax::tree::Item;
use crate::syntax::{Fault, Options, Sources, Span, parse, preprocess, read};

macro_rules! prelude {
    ($($name:literal),*) => {
        concat!(include_str!("../prelude/header.sl"), $(include_str!(concat!("../prelude/", $name, ".sl"))),*)
    };
}

/// The built-in functions, in layers that are checked only once a shader needs them. The first
/// serves plastic and the plain lights; the others would add 2 ms to the start of every render.
const LAYERS: [&str; 3] = [
    prelude!("mathematics", "geometry", "lighting"),
    prelude!("patterns", "optics", "color"),
    prelude!("fans", "maps", "rays"),
];

/// The outcome of compiling one file.
#[derive(Debug, Default)]
pub struct Compiled {
    /// Empty if there is an error.
    pub shaders: Vec<Arc<Shader>>,
    pub diagnostics: Vec<Diagnostic>,
    /// The file, and those that it includes.
    pub files: Vec<Arc<str>>,
}

#[derive(Debug, Default)]
pub struct Compiler {
    /// Each holds the functions of one layer and of all before it.
    preludes: [OnceLock<Prelude>; LAYERS.len()],
}

impl Compiler {
    pub fn compile_file(&self, path: &Path, options: &Options) -> Compiled {
        match read(path) {
            Ok(text) => self.compile(&path.to_string_lossy(), text, options),
            Err(cause) => Compiled {
                diagnostics: vec![Diagnostic::error(format!("cannot read `{}`: {cause}", path.display()))],
                ..Compiled::default()
            },
        }
    }

    /// `file` names the text in messages, and its folder is searched for includes.
    pub fn compile(&self, file: &str, text: Arc<str>, options: &Options) -> Compiled {
        let mut sources = Sources::new("");
        let file = sources.add(file, text);
        let mut faults = Vec::new();
        let items =
            preprocess(&mut sources, file, options, &mut faults).and_then(|tokens| parse(&tokens, false));
        let sources = Arc::new(sources);
        let (shaders, mut found) = match items {
            Ok(items) => self.check(&items, &sources),
            Err(fault) => (Vec::new(), vec![fault]),
        };
        faults.append(&mut found);
        if shaders.is_empty() && !faults.iter().any(Fault::is_error) {
            faults.push(Span { file, start: 0, end: 0 }.error("there is no shader in this file"));
        }
        let is_sound = !faults.iter().any(Fault::is_error);
        if faults.len() > MOST_FAULTS {
            faults.sort_by_key(|fault| !fault.is_error());
        }
        Compiled {
            shaders: shaders.into_iter().filter(|_| is_sound).map(Arc::new).collect(),
            diagnostics: faults.into_iter().take(MOST_FAULTS).map(|fault| sources.describe(fault)).collect(),
            files: sources.names().cloned().collect(),
        }
    }

    /// Checks a file against as few layers as give the outcome that all would. That is so if it has
    /// no faults, and no functions of its own, which those of a later layer might overload.
    fn check(&self, items: &[Item], sources: &Arc<Sources>) -> (Vec<Shader>, Vec<Fault>) {
        let (mut shaders, mut faults) = (Vec::new(), Vec::new());
        for prelude in (0..LAYERS.len()).map(|layer| self.prelude(layer)) {
            faults.clear();
            shaders = check(items, prelude, sources, &mut faults);
            if faults.is_empty()
                && shaders.iter().all(|shader| shader.code.functions.len() == prelude.function_count())
            {
                break;
            }
        }
        (shaders, faults)
    }

    fn prelude(&self, layer: usize) -> &Prelude {
        self.preludes[layer].get_or_init(|| {
            let (mut sources, mut faults, none) =
                (Sources::new(LAYERS[layer]), Vec::new(), Prelude::default());
            let base = layer.checked_sub(1).map_or(&none, |earlier| self.prelude(earlier));
            let tokens = preprocess(&mut sources, 0, &Options::default(), &mut faults);
            let items = tokens.and_then(|tokens| parse(&tokens, true)).map_err(|fault| faults.push(fault));
            let prelude = base.extended(&items.unwrap_or_default(), &mut faults);
            assert!(faults.is_empty(), "the prelude has a fault: {}", sources.describe(faults.remove(0)));
            prelude
        })
    }
}
