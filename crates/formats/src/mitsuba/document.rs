//! The XML of a scene as a tree of plug-ins, with defaults, includes and references settled.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use glam::{DMat3, DMat4, DVec3};
use roxmltree::Node;
use tomales_diagnostics::{Diagnostic, Location, Log};
use tomales_scene::ri::{Origin, Source};
use tomales_scene::search;

use super::plugin::{Entry, Plugin, Property};
use super::spectrum::Spectrum;
use crate::rib::Page;
use crate::stream::{self, Fallible, Stream};

/// Of elements, of includes, and of references.
pub const DEEPEST: usize = 64;
const MOST_INCLUDES: usize = 4096;
const LONGEST_VALUE: usize = 1 << 20;

/// An element of a file.
#[derive(Clone)]
pub struct Place {
    page: Rc<Page>,
    offset: usize,
}

impl Place {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.page.locate(self.offset))
    }

    pub fn warning(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(message).at(self.page.locate(self.offset))
    }
}

impl Origin for Place {
    fn location(&self) -> Option<Location> {
        Some(self.page.locate(self.offset))
    }

    fn folder(&self) -> Option<Arc<Path>> {
        None
    }
}

pub struct Document<'a> {
    log: &'a Log,
    /// Where to look for files. The last two are the scene's folder and the working directory.
    folders: Vec<PathBuf>,
    defaults: HashMap<String, String>,
    by_id: HashMap<String, Rc<Plugin>>,
    includes: usize,
}

/// What differs from file to file.
struct File {
    page: Rc<Page>,
    /// Before version 2, names are in camel case.
    is_old: bool,
}

impl File {
    fn place(&self, node: Node) -> Place {
        Place { page: self.page.clone(), offset: node.range().start }
    }
}

impl<'a> Document<'a> {
    /// The document and its `scene`.
    pub fn read(source: Source<'_>, log: &'a Log) -> Fallible<(Self, Plugin)> {
        let folders = vec![source.folder.as_deref().map(PathBuf::from).unwrap_or_default(), PathBuf::new()];
        let mut document =
            Self { log, folders, defaults: HashMap::new(), by_id: HashMap::new(), includes: 0 };
        let scene = document.file(source, 0)?;
        Ok((document, scene))
    }

    fn file(&mut self, source: Source<'_>, depth: usize) -> Fallible<Plugin> {
        let mut stream = Stream::new(source)?;
        let text = String::from_utf8_lossy(&stream.rest()?).trim_start_matches('\u{feff}').to_owned();
        if nesting(&text) > 16 * DEEPEST {
            return Err(stream.error(format!("elements nest deeper than the limit of {DEEPEST}")));
        }
        let page = Rc::new(Page::whole(stream.name.clone(), text.clone().into_bytes()));
        let tree = roxmltree::Document::parse(&text).map_err(|cause| stream.error(cause))?;
        let root = tree.root_element();
        let file =
            File { page, is_old: root.attribute("version").is_some_and(|version| version.starts_with("0.")) };
        if depth == 0 && !root.has_tag_name("scene") {
            return Err(file.place(root).error("a Mitsuba scene begins with `<scene>`"));
        }
        self.plugin(root, &file, depth)
    }

    fn plugin(&mut self, node: Node, file: &File, depth: usize) -> Fallible<Plugin> {
        let place = file.place(node);
        if depth > DEEPEST {
            return Err(place.error(format!("elements and includes nest deeper than the limit of {DEEPEST}")));
        }
        let kind = self.attribute(node, "type").map_err(|cause| place.error(cause))?.unwrap_or_default();
        let mut plugin = Plugin { tag: node.tag_name().name().into(), kind, entries: Vec::new(), place };
        for child in node.children().filter(Node::is_element) {
            // One faulty shape or material does not lose the scene.
            match self.child(child, file, depth, &mut plugin) {
                Err(error) if depth == 0 => self.log.report(error),
                outcome => outcome?,
            }
        }
        Ok(plugin)
    }

    fn child(&mut self, node: Node, file: &File, depth: usize, parent: &mut Plugin) -> Fallible<()> {
        let place = file.place(node);
        let fault = |cause: String| place.error(cause);
        let property = match node.tag_name().name() {
            "default" => {
                let (name, value) = (self.required(node, "name"), self.required(node, "value"));
                self.defaults.entry(name.map_err(fault)?).or_insert(value.map_err(fault)?);
                return Ok(());
            }
            "path" => {
                let folder =
                    self.folders[self.folders.len() - 2].join(self.required(node, "value").map_err(fault)?);
                self.folders.insert(0, folder);
                return Ok(());
            }
            "alias" => {
                let id = self.required(node, "id").map_err(fault)?;
                let known = self.by_id.get(&id).ok_or_else(|| fault(format!("nothing has the id `{id}`")))?;
                self.by_id.insert(self.required(node, "as").map_err(fault)?, known.clone());
                return Ok(());
            }
            "include" => {
                return self.include(&self.required(node, "filename").map_err(fault)?, &place, depth, parent);
            }
            "bsdf" | "emitter" | "film" | "integrator" | "medium" | "phase" | "rfilter" | "sampler"
            | "sensor" | "shape" | "subsurface" | "texture" | "volume" => {
                let plugin = Rc::new(self.plugin(node, file, depth + 1)?);
                if let Some(id) = self.attribute(node, "id").map_err(fault)? {
                    self.by_id.insert(id, plugin.clone());
                }
                Property::Plugin(plugin)
            }
            "spectrum" if node.has_attribute("type") => {
                Property::Plugin(Rc::new(self.plugin(node, file, depth + 1)?))
            }
            tag => self.property(tag, node).map_err(fault)?,
        };
        let name = self.attribute(node, "name").map_err(fault)?.unwrap_or_default();
        let name = if file.is_old { snake_case(&name) } else { name };
        parent.entries.push(Entry { name, property, place, is_used: Cell::new(false) });
        Ok(())
    }

    fn include(&mut self, name: &str, place: &Place, depth: usize, parent: &mut Plugin) -> Fallible<()> {
        self.includes += 1;
        if self.includes > MOST_INCLUDES {
            return Err(place.error(format!("the scene has more than the limit of {MOST_INCLUDES} includes")));
        }
        let path = self.find("scene", name, place)?;
        self.log.note_input(&path);
        let included = self.file(stream::open(&path)?, depth + 1)?;
        if included.tag != "scene" {
            return Err(included.place.error("an included file begins with `<scene>`"));
        }
        parent.entries.extend(included.entries);
        Ok(())
    }

    /// The plug-in that an entry holds or refers to.
    pub fn resolve(&self, entry: &Entry) -> Fallible<Option<Rc<Plugin>>> {
        match &entry.property {
            Property::Plugin(plugin) => Ok(Some(plugin.clone())),
            Property::Reference(id) => self
                .by_id
                .get(id)
                .cloned()
                .map(Some)
                .ok_or_else(|| entry.place.error(format!("nothing has the id `{id}`"))),
            _ => Ok(None),
        }
    }

    /// The plug-ins with this tag inside `parent`.
    pub fn nested(&self, parent: &Plugin, tag: &str) -> Fallible<Vec<Rc<Plugin>>> {
        let mut found = Vec::new();
        for entry in &parent.entries {
            if let Some(plugin) = self.resolve(entry)?.filter(|plugin| plugin.tag == tag) {
                entry.is_used.set(true);
                found.push(plugin);
            }
        }
        Ok(found)
    }

    pub fn find(&self, what: &str, name: &str, place: &Place) -> Fallible<PathBuf> {
        search::find(what, name, &self.folders).map_err(|error| error.at(place.page.locate(place.offset)))
    }

    fn property(&self, tag: &str, node: Node) -> Result<Property, String> {
        let value = || self.required(node, "value");
        Ok(match tag {
            "integer" | "float" => Property::Number(exactly::<1>(&value()?)?[0]),
            "boolean" => Property::Flag(
                value()?.trim().to_ascii_lowercase().parse().map_err(|_| "a boolean is `true` or `false`")?,
            ),
            "string" => Property::Text(value()?),
            "point" | "vector" | "rgb" => Property::Triple(self.triple(node, 0.0)?),
            "spectrum" => match self.attribute(node, "filename")? {
                Some(name) => {
                    let path =
                        search::find("spectrum", &name, &self.folders).map_err(|error| error.message)?;
                    let text = std::fs::read_to_string(path)
                        .map_err(|cause| format!("cannot read `{name}`: {cause}"))?;
                    let lines: Vec<&str> =
                        text.lines().filter(|line| !line.trim().starts_with('#')).collect();
                    Property::Spectrum(Spectrum::new(&numbers(&lines.join(" "))?)?)
                }
                None if value()?.contains(':') => {
                    Property::Spectrum(Spectrum::new(&numbers(&value()?.replace(':', " "))?)?)
                }
                None => Property::Number(exactly::<1>(&value()?)?[0]),
            },
            "transform" => {
                let mut steps = node.children().filter(Node::is_element);
                Property::Transform(
                    steps.try_fold(DMat4::IDENTITY, |all, step| self.step(step).map(|step| step * all))?,
                )
            }
            "ref" => Property::Reference(self.required(node, "id")?),
            _ => return Err(format!("the element `<{tag}>` is not supported")),
        })
    }

    fn step(&self, node: Node) -> Result<DMat4, String> {
        let point = |name| Ok::<_, String>(DVec3::from(exactly(&self.required(node, name)?)?));
        Ok(match node.tag_name().name() {
            "translate" => DMat4::from_translation(self.triple(node, 0.0)?),
            "scale" => DMat4::from_scale(self.triple(node, 1.0)?),
            "rotate" => {
                let axis = self.triple(node, 0.0)?.try_normalize().ok_or("a rotation needs an axis")?;
                DMat4::from_axis_angle(axis, exactly::<1>(&self.required(node, "angle")?)?[0].to_radians())
            }
            "matrix" => match &numbers(&self.required(node, "value")?)?[..] {
                rows if rows.len() == 16 => DMat4::from_cols_slice(rows).transpose(),
                rows if rows.len() == 9 => DMat4::from_mat3(DMat3::from_cols_slice(rows).transpose()),
                _ => return Err("a matrix needs 9 or 16 numbers".into()),
            },
            "lookat" | "lookAt" => {
                let origin = point("origin")?;
                let ahead =
                    (point("target")? - origin).try_normalize().ok_or("a `lookat` needs a direction")?;
                let up = if node.has_attribute("up") { point("up")? } else { ahead.any_orthonormal_vector() };
                let left =
                    up.cross(ahead).try_normalize().ok_or("a `lookat` needs an `up` across its direction")?;
                DMat4::from_mat3_translation(DMat3::from_cols(left, ahead.cross(left), ahead), origin)
            }
            tag => return Err(format!("the transform `<{tag}>` is not supported")),
        })
    }

    /// One number for all three, three, or the attributes `x`, `y` and `z`.
    fn triple(&self, node: Node, default: f64) -> Result<DVec3, String> {
        if let Some(value) = self.attribute(node, "value")? {
            let single = exactly(&value).map(|[all]| DVec3::splat(all));
            return single.or_else(|_| exactly(&value).map(DVec3::from));
        }
        let axis =
            |name| self.attribute(node, name)?.map_or(Ok(default), |text| exactly(&text).map(|[one]| one));
        Ok(DVec3::new(axis("x")?, axis("y")?, axis("z")?))
    }

    fn required(&self, node: Node, name: &str) -> Result<String, String> {
        self.attribute(node, name)?.ok_or_else(|| format!("`<{}>` needs `{name}`", node.tag_name().name()))
    }

    /// An attribute, with each `$name` replaced by the default whose name is its longest beginning.
    fn attribute(&self, node: Node, name: &str) -> Result<Option<String>, String> {
        let Some(mut pieces) = node.attribute(name).map(|text| text.split('$')) else { return Ok(None) };
        let mut value = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let word = piece
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                .next()
                .unwrap_or_default();
            let mut ends = (1..=word.len().min(256)).rev();
            let (default, end) = ends
                .find_map(|end| Some((self.defaults.get(word.get(..end)?)?, end)))
                .ok_or_else(|| format!("`${word}` has no `<default>`"))?;
            value.extend([default, &piece[end..]]);
            if value.len() > LONGEST_VALUE {
                return Err(format!("defaults make a value longer than the limit of {LONGEST_VALUE} bytes"));
            }
        }
        Ok(Some(value))
    }
}

fn numbers(text: &str) -> Result<Vec<f64>, String> {
    let words =
        text.split(|letter: char| letter == ',' || letter.is_whitespace()).filter(|word| !word.is_empty());
    let number = |word: &str| word.parse().ok().filter(|number: &f64| (*number as f32).is_finite());
    words.map(|word| number(word).ok_or_else(|| format!("`{word}` is not a finite number"))).collect()
}

fn exactly<const N: usize>(text: &str) -> Result<[f64; N], String> {
    numbers(text)?
        .try_into()
        .map_err(|found: Vec<f64>| format!("this has {} numbers and needs {N}", found.len()))
}

/// `intIOR` as `int_ior`.
fn snake_case(name: &str) -> String {
    let mut changed = String::new();
    for (before, letter) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        changed.extend((before.is_lowercase() && letter.is_uppercase()).then_some('_'));
        changed.push(letter.to_ascii_lowercase());
    }
    changed
}

/// How deeply elements nest. The XML parser recurses, so this is asked before it runs.
fn nesting(mut text: &str) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    while let Some((_, tag)) = text.split_once('<') {
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")]
            .into_iter()
            .find(|ends| tag.starts_with(ends.0));
        if let Some((_, end)) = skipped {
            text = tag.split_once(end).unwrap_or_default().1;
            continue;
        }
        let mut quote = None;
        let end = tag.find(|letter| {
            if matches!(letter, '"' | '\'') && quote.is_none_or(|open| open == letter) {
                quote = quote.xor(Some(letter));
            }
            letter == '>' && quote.is_none()
        });
        let inside;
        (inside, text) = tag.split_at(end.unwrap_or(tag.len()));
        depth = if inside.starts_with('/') {
            depth.saturating_sub(1)
        } else {
            depth + usize::from(!inside.ends_with('/'))
        };
        deepest = deepest.max(depth);
    }
    deepest
}
