//! Takes the parameters of a `Bxdf`, `Pattern`, `Light` or `Integrator` by name. One that is at fault
//! is reported, and has its default.

use glam::{Affine2, Vec3};
use tomales_diagnostics::{Diagnostic, nearest};
use tomales_image::Wrap;

use super::{Context, choose, unknown};
use crate::physical::{Bitmap, Input};
use crate::ri::{Origin, Parameter, Parameters};
use crate::search;

pub struct Given<'a, 'c> {
    context: &'a Context<'c>,
    origin: &'a dyn Origin,
    parameters: &'a Parameters,
    asked: Vec<&'static str>,
    faults: Vec<Diagnostic>,
}

impl Context<'_> {
    /// Runs `take`, and warns of the parameters that it did not ask for. `what` names the request's kind.
    pub(super) fn take<T>(
        &mut self,
        what: &str,
        parameters: &Parameters,
        origin: &dyn Origin,
        take: impl FnOnce(&mut Given) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let mut given = Given { context: self, origin, parameters, asked: Vec::new(), faults: Vec::new() };
        let taken = take(&mut given)?;
        let Given { asked, mut faults, .. } = given;
        for name in parameters.0.iter().map(Parameter::name).filter(|name| !asked.contains(name)) {
            let warning = Diagnostic::warning(format!("`{what}` has no parameter `{name}`"));
            let notes = nearest(name, asked.iter().copied()).map(|meant| format!("did you mean `{meant}`?"));
            faults.push(notes.into_iter().fold(warning, Diagnostic::with_note));
        }
        faults.into_iter().for_each(|fault| self.report(fault, origin));
        Ok(taken)
    }
}

impl<'a> Given<'a, '_> {
    fn read<T>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&'a Parameter) -> Result<T, Diagnostic>,
    ) -> Option<T> {
        self.asked.push(name);
        let parameter = self.parameters.0.iter().rfind(|parameter| parameter.name() == name)?;
        read(parameter).map_err(|fault| self.faults.push(fault)).ok()
    }

    pub fn float(&mut self, name: &'static str) -> Option<f32> {
        self.read(name, |parameter| {
            parameter.value.float().filter(|value| value.is_finite()).ok_or_else(|| needs(name, "a number"))
        })
    }

    pub fn flag(&mut self, name: &'static str) -> Option<bool> {
        self.read(name, |parameter| parameter.value.flag().ok_or_else(|| needs(name, "0 or 1")))
    }

    pub fn text(&mut self, name: &'static str) -> Option<&'a str> {
        self.read(name, |parameter| parameter.value.text().ok_or_else(|| needs(name, "a string")))
    }

    pub fn choice<T: Copy>(&mut self, name: &'static str, choices: &[(&str, T)]) -> Option<T> {
        choose(name, self.text(name)?, choices).map_err(|fault| self.faults.push(fault)).ok()
    }

    pub fn color(&mut self, name: &'static str) -> Option<Vec3> {
        let context = self.context;
        self.read(name, |parameter| context.color_of(parameter))
    }

    /// A number, a colour, or the name of a pattern.
    pub fn input(&mut self, name: &'static str) -> Option<Input> {
        let context = self.context;
        self.read(name, |parameter| match parameter.value.text() {
            Some(reference) => context.referenced(reference),
            None => context.color_of(parameter).map(Input::Constant),
        })
    }

    pub fn transform(&mut self) -> Affine2 {
        let read = |parameter: &Parameter| match parameter.value.floats()[..] {
            [a, b, c, d, e, f] => Ok(Affine2::from_cols_array(&[a, d, b, e, c, f])),
            _ => Err(needs("transform", "6 numbers")),
        };
        self.read("transform", read).unwrap_or_default()
    }

    /// `None` if no file is named.
    pub fn bitmap(&mut self) -> Result<Option<Bitmap>, Diagnostic> {
        let srgb = self.flag("srgb").unwrap_or(false);
        let wrap = self.choice("wrap", &Wrap::NAMED).unwrap_or(Wrap::Periodic);
        let bilinear = self.choice("filter", &[("bilinear", true), ("nearest", false)]).unwrap_or(true);
        let Some(name) = self.text("filename") else { return Ok(None) };
        let file = search::find("picture", name, &self.context.texture_folders(self.origin))?;
        self.context.session.log.note_mention(&file.to_string_lossy(), || self.origin.location());
        Ok(Some(Bitmap { file, srgb, wrap, bilinear }))
    }
}

impl Context<'_> {
    fn color_of(&self, parameter: &Parameter) -> Result<Vec3, Diagnostic> {
        let color = match &parameter.value.floats()[..] {
            &[grey] => Vec3::splat(grey),
            samples if samples.len() == self.options.color_samples() => self.options.rgb(samples).into(),
            _ => Vec3::NAN,
        };
        if color.is_finite() { Ok(color) } else { Err(needs(parameter.name(), "a number or a colour")) }
    }

    /// `NAME`, or `NAME:CHANNEL`.
    fn referenced(&self, reference: &str) -> Result<Input, Diagnostic> {
        let patterns = &self.names.patterns;
        let (name, channel) = match reference.rsplit_once(':') {
            Some((name, channel)) if !patterns.contains_key(reference) && patterns.contains_key(name) => {
                (name, Some(choose("channel", channel, &[("r", 0), ("g", 1), ("b", 2), ("a", 3)])?))
            }
            _ => (reference, None),
        };
        match patterns.get(name) {
            Some(Some(pattern)) => Ok(Input::Pattern(pattern.clone(), channel)),
            Some(None) => Err(Diagnostic::error(format!("the pattern `{name}` has errors"))),
            None => Err(unknown("pattern", name, patterns.keys().map(String::as_str))),
        }
    }
}

fn needs(name: &str, what: &str) -> Diagnostic {
    Diagnostic::error(format!("the parameter `{name}` needs {what}"))
}
