//! Finds shaders by name, and compiles each file once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use glam::Mat4;
use tomales_diagnostics::{Diagnostic, Log, lock, nearest};

use crate::syntax::read;
use crate::{Compiled, Compiler, Instance, Options, Shader, standard};

/// Shared between threads.
#[derive(Debug)]
pub struct Library {
    compiler: Compiler,
    log: Log,
    known: Mutex<Known>,
    default_surface: OnceLock<Arc<Instance>>,
}

type Found = Result<Arc<Shader>, Diagnostic>;

#[derive(Debug, Default)]
struct Known {
    /// By name, and then by the folders that were searched.
    found: HashMap<String, HashMap<Vec<PathBuf>, Found>>,
    files: HashMap<PathBuf, Vec<Arc<Shader>>>,
}

impl Library {
    /// Faults inside shader files go to `log`.
    pub fn new(log: Log) -> Self {
        Self { compiler: Compiler::default(), log, known: Mutex::default(), default_surface: OnceLock::new() }
    }

    /// The surface of objects that name none.
    pub fn default_surface(&self) -> Arc<Instance> {
        let make = || {
            let shader = self.find("defaultsurface", &[]).expect("the standard shaders have no errors");
            Arc::new(Instance::new(shader, Mat4::IDENTITY))
        };
        self.default_surface.get_or_init(make).clone()
    }

    /// The standard shader of that name, whatever files there are.
    pub fn standard(&self, name: &str) -> Result<Arc<Shader>, Diagnostic> {
        self.find(name, &[])
    }

    /// Looks for a file of that name in `folders`, then for a standard shader, and then for a shader
    /// of that name in a file of another name. The error has no location: the caller adds that of
    /// the request and reports it.
    pub fn find(&self, name: &str, folders: &[PathBuf]) -> Result<Arc<Shader>, Diagnostic> {
        let known = &mut *lock(&self.known);
        if let Some(found) = known.found.get(name).and_then(|searches| searches.get(folders)) {
            return found.clone();
        }
        let found = self.search(name, folders, &mut known.files);
        known.found.entry(name.into()).or_default().insert(folders.into(), found.clone());
        found
    }

    fn search(
        &self,
        name: &str,
        folders: &[PathBuf],
        files: &mut HashMap<PathBuf, Vec<Arc<Shader>>>,
    ) -> Result<Arc<Shader>, Diagnostic> {
        // Scenes for other renderers may name a compiled shader.
        let is_suffix =
            |suffix: &str| ["sl", "slo", "slx", "slc", "sdl", "sdr"].contains(&&*suffix.to_ascii_lowercase());
        let stem =
            name.rsplit_once('.').filter(|(_, suffix)| is_suffix(suffix)).map_or(name, |(stem, _)| stem);
        let bare = stem.rsplit(['/', '\\']).next().unwrap_or(stem);
        let mut tried = Vec::new();
        for path in [stem, bare]
            .iter()
            .flat_map(|stem| folders.iter().map(move |folder| folder.join(format!("{stem}.sl"))))
        {
            if !tried.contains(&path) {
                tried.push(path);
            }
        }
        tried.iter().for_each(|path| self.log.note_input(path));
        let options = Options { folders: folders.into(), definitions: Vec::new() };
        let mut compile = |path: PathBuf, text: Option<&str>| {
            let shaders = files.entry(path).or_insert_with_key(|path| {
                self.accept(match text {
                    Some(text) => self.compiler.compile(&path.to_string_lossy(), text.into(), &options),
                    None => self.compiler.compile_file(path, &options),
                })
            });
            let chosen = shaders.iter().find(|shader| shader.name() == bare).or(shaders.first());
            chosen.cloned().ok_or_else(|| Diagnostic::error(format!("the shader `{name}` has errors")))
        };
        if let Some(path) = tried.iter().find(|path| path.is_file()) {
            return compile(path.clone(), None);
        }
        if let Some(text) = standard::source(bare) {
            return compile(format!("<standard {bare}>").into(), Some(text));
        }
        let mut sources: Vec<_> = folders.iter().flat_map(|folder| shader_files(folder)).collect();
        if let Some(index) = sources.iter().position(|path| read(path).is_ok_and(|text| defines(&text, bare)))
        {
            return compile(sources.swap_remove(index), None);
        }
        let stems = sources.iter().filter_map(|path| path.file_stem()?.to_str());
        let near =
            nearest(bare, stems.chain(standard::names())).map(|near| format!("did you mean `{near}`?"));
        let notes = near.into_iter().chain(tried.iter().map(|path| format!("tried {}", path.display())));
        Err(notes.fold(Diagnostic::error(format!("cannot find the shader `{name}`")), Diagnostic::with_note))
    }

    fn accept(&self, compiled: Compiled) -> Vec<Arc<Shader>> {
        compiled.files.iter().for_each(|file| self.log.note_input(Path::new(&**file)));
        compiled.diagnostics.into_iter().for_each(|diagnostic| self.log.report(diagnostic));
        compiled.shaders
    }
}

fn shader_files(folder: &Path) -> Vec<PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| folder.join(entry.file_name())).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sl")));
    paths.sort();
    paths
}

/// Whether a text has a kind of shader, the name and an opening bracket in a row.
fn defines(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        before.ends_with(char::is_whitespace)
            && after.trim_start().starts_with('(')
            && before.split_whitespace().next_back().and_then(crate::Kind::from_name).is_some()
    })
}
