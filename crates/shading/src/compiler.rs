//! From source text to checked shaders: preprocess, parse, check.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use tomales_diagnostics::Diagnostic;

use crate::Shader;
use crate::check::{Prelude, check};
use crate::syntax::{Fault, Options, Sources, Span, parse, preprocess, read};

const PRELUDE: &str = concat!(
    include_str!("../prelude/mathematics.sl"),
    include_str!("../prelude/geometry.sl"),
    include_str!("../prelude/color.sl"),
    include_str!("../prelude/lighting.sl"),
    include_str!("../prelude/maps.sl"),
    include_str!("../prelude/rays.sl"),
);

/// Faults in one file after which the rest are left out.
const MOST_FAULTS: usize = 50;

/// The outcome of compiling one file.
#[derive(Debug, Default)]
pub struct Compiled {
    /// Empty if there is an error.
    pub shaders: Vec<Arc<Shader>>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Holds the built-in functions, which are checked on first use.
#[derive(Debug, Default)]
pub struct Compiler {
    prelude: OnceLock<Result<Prelude, Fault>>,
}

impl Compiler {
    pub fn compile_file(&self, path: &Path, options: &Options) -> Compiled {
        match read(path) {
            Ok(text) => self.compile(&path.to_string_lossy(), text, options),
            Err(cause) => Compiled {
                shaders: Vec::new(),
                diagnostics: vec![Diagnostic::error(format!("cannot read `{}`: {cause}", path.display()))],
            },
        }
    }

    /// `file` names the text in messages, and its folder is searched for includes.
    pub fn compile(&self, file: &str, text: Arc<str>, options: &Options) -> Compiled {
        let mut sources = with_prelude();
        let file = sources.add(file, text);
        let mut faults = Vec::new();
        let items =
            preprocess(&mut sources, file, options, &mut faults).and_then(|tokens| parse(&tokens, false));
        let sources = Arc::new(sources);
        let shaders = match (items, self.prelude.get_or_init(check_prelude).as_ref().map_err(Fault::clone)) {
            (Ok(items), Ok(prelude)) => check(&items, prelude, &sources, &mut faults),
            (Err(fault), _) | (_, Err(fault)) => {
                faults.push(fault);
                Vec::new()
            }
        };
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
        }
    }
}

/// The prelude is file 0 of every shader.
fn with_prelude() -> Sources {
    let mut sources = Sources::default();
    sources.add("<prelude>", PRELUDE.into());
    sources
}

fn check_prelude() -> Result<Prelude, Fault> {
    let mut faults = Vec::new();
    let tokens = preprocess(&mut with_prelude(), 0, &Options::default(), &mut faults)?;
    let prelude = Prelude::new(&parse(&tokens, true)?, &mut faults);
    faults.into_iter().next().map_or(Ok(prelude), Err)
}
