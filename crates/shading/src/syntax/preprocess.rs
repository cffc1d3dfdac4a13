//! The C preprocessor: includes, conditional groups and definitions.

use std::path::{Path, PathBuf};

use super::lexer::{Token, TokenKind, lex, spell};
use super::macros::Macros;
use super::{Fault, Sources, Span, condition, read};
use crate::limits;

/// What a compiler is told beside the source.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Searched for `#include` after the folder of the including file.
    pub folders: Vec<PathBuf>,
    /// Each is `NAME` or `NAME=VALUE`.
    pub definitions: Vec<String>,
}

/// The tokens of `file` with all directives and macros resolved, closed by an end token.
pub fn preprocess(
    sources: &mut Sources,
    file: u32,
    options: &Options,
    warnings: &mut Vec<Fault>,
) -> Result<Vec<Token>, Fault> {
    let mut predefined = String::from("#define TOMALES 1\n");
    for definition in &options.definitions {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        predefined += &format!("#define {name} {value}\n");
    }
    let predefined = sources.add("<command line>", predefined.into());
    let end = sources.text(file).trim_end().len() as u32;
    let mut preprocessor = Preprocessor {
        sources,
        options,
        warnings,
        macros: Macros::default(),
        read_once: Vec::new(),
        output: Vec::new(),
    };
    preprocessor.file(predefined, 0)?;
    preprocessor.file(file, 0)?;
    preprocessor.output.push(Token::new(TokenKind::End, "", Span { file, start: end, end }));
    Ok(preprocessor.output)
}

struct Preprocessor<'a> {
    sources: &'a mut Sources,
    options: &'a Options,
    warnings: &'a mut Vec<Fault>,
    macros: Macros,
    /// Files with `#pragma once`.
    read_once: Vec<PathBuf>,
    output: Vec<Token>,
}

/// An open `#if`.
struct Group {
    opened: Span,
    active: bool,
    /// No later branch may be taken.
    settled: bool,
}

impl Preprocessor<'_> {
    fn file(&mut self, file: u32, depth: usize) -> Result<(), Fault> {
        let tokens = lex(self.sources.text(file), file)?;
        let cost = tokens.len().max(self.sources.text(file).len() / 16) + 100;
        self.macros.charge(cost, Span { file, start: 0, end: 0 })?;
        let mut groups: Vec<Group> = Vec::new();
        let mut text = Vec::new();
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            match line {
                [hash] if hash.is("#") => {}
                [hash, name, rest @ ..] if hash.is("#") => {
                    self.output.extend(self.macros.expand(std::mem::take(&mut text))?);
                    if !self.conditional(name, rest, &mut groups)? && is_active(&groups) {
                        self.directive(name, rest, depth)?;
                    }
                }
                _ if is_active(&groups) => text.extend_from_slice(line),
                _ => {}
            }
        }
        self.output.extend(self.macros.expand(text)?);
        groups.pop().map_or(Ok(()), |group| Err(group.opened.error("this `#if` has no `#endif`")))
    }

    /// Follows a directive of the `#if` family, or returns false.
    fn conditional(&mut self, name: &Token, rest: &[Token], groups: &mut Vec<Group>) -> Result<bool, Fault> {
        let unopened = || name.span.error(format!("this `#{}` has no `#if`", name.text));
        match &*name.text {
            "if" | "ifdef" | "ifndef" => {
                groups.push(Group { opened: name.span, active: false, settled: !is_active(groups) });
            }
            "elif" | "else" => {}
            "endif" => return groups.pop().map(|_| true).ok_or_else(unopened),
            _ => return Ok(false),
        }
        let group = groups.last_mut().ok_or_else(unopened)?;
        group.active = !group.settled
            && match (&*name.text, rest) {
                ("else", _) => true,
                ("if" | "elif", _) => condition::holds(rest, name.span, &mut self.macros)?,
                (_, [tested, ..]) => self.macros.is_defined(&tested.text) == name.is("ifdef"),
                _ => return Err(name.span.error(format!("`#{}` needs the name of a macro", name.text))),
            };
        group.settled |= group.active;
        Ok(true)
    }

    fn directive(&mut self, name: &Token, rest: &[Token], depth: usize) -> Result<(), Fault> {
        match (&*name.text, rest) {
            ("define", _) => self.macros.define(rest, name.span)?,
            ("undef", [undefined, ..]) => self.macros.undefine(&undefined.text),
            ("undef", []) => return Err(name.span.error("`#undef` needs the name of a macro")),
            ("include", _) => self.include(name.span, rest, depth)?,
            ("error", _) => return Err(name.span.error(format!("#error {}", spell(rest)))),
            ("warning", _) => self.warnings.push(name.span.warning(format!("#warning {}", spell(rest)))),
            ("pragma", [word]) if word.is("once") => {
                self.read_once.push(self.sources.name(name.span.file).into())
            }
            ("pragma" | "line" | "ident", _) => {}
            _ if name.kind == TokenKind::Number => {}
            _ => self
                .warnings
                .push(name.span.warning(format!("`#{}` is no directive, so its line is ignored", name.text))),
        }
        Ok(())
    }

    fn include(&mut self, directive: Span, line: &[Token], depth: usize) -> Result<(), Fault> {
        let is_macro = line.first().is_some_and(|token| token.kind == TokenKind::Word);
        let line = if is_macro { self.macros.expand(line.to_vec())? } else { line.to_vec() };
        let (name, span) = match &line[..] {
            [name, ..] if name.kind == TokenKind::Text => {
                (name.text[1..name.text.len() - 1].into(), name.span)
            }
            [open, name @ .., close] if open.is("<") && close.is(">") => {
                (spell(name), open.span.to(close.span))
            }
            _ => return Err(directive.error("`#include` needs a file name in quotes or angle brackets")),
        };
        if depth >= limits::INCLUDE_DEPTH {
            return Err(span.over_limit("include nesting", limits::INCLUDE_DEPTH));
        }
        let name = name.replace('\\', "/");
        let beside = Path::new(self.sources.name(directive.file)).parent();
        let folders = beside.into_iter().chain(self.options.folders.iter().map(PathBuf::as_path));
        let tried: Vec<_> = folders.map(|folder| folder.join(&name)).collect();
        let Some(path) = tried.iter().find(|path| path.is_file()) else {
            let missing = span.error(format!("cannot find the include file `{name}`"));
            return Err(tried
                .iter()
                .fold(missing, |fault, path| fault.with_note(format!("tried {}", path.display()))));
        };
        if self.read_once.contains(path) {
            return Ok(());
        }
        let text = read(path).map_err(|cause| span.error(format!("cannot read `{name}`: {cause}")))?;
        let file = self.sources.add(&path.to_string_lossy(), text);
        self.file(file, depth + 1)
    }
}

fn is_active(groups: &[Group]) -> bool {
    groups.last().is_none_or(|group| group.active)
}
