//! The strings of a frame's shaders. A register holds a string as its number in this table, so
//! that strings are copied, compared and selected like any float. The empty string is 0.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use regex_lite::Regex;
use tomales_diagnostics::{Diagnostic, Log};

use crate::limits;

#[derive(Debug)]
pub struct Strings {
    table: RwLock<Table>,
    /// Compiled patterns of `match()`, by their number.
    patterns: RwLock<HashMap<usize, Option<Regex>>>,
    log: Log,
}

#[derive(Debug, Default)]
struct Table {
    texts: Vec<Arc<str>>,
    numbers: HashMap<Arc<str>, usize>,
    bytes: usize,
}

impl Strings {
    pub fn new(log: Log) -> Self {
        let table = Table { texts: vec!["".into()], numbers: [("".into(), 0)].into(), bytes: 0 };
        Self { table: table.into(), patterns: RwLock::default(), log }
    }

    pub fn number(&self, text: &str) -> f32 {
        /// What an entry costs beside its letters. It also keeps all numbers exact as floats.
        const OVERHEAD: usize = 64;
        if let Some(&number) = self.table.read().unwrap_or_else(PoisonError::into_inner).numbers.get(text) {
            return number as f32;
        }
        let table = &mut *self.table.write().unwrap_or_else(PoisonError::into_inner);
        let sizes = [
            ("the length of a string", text.len(), limits::STRING_BYTES),
            ("the size of all strings", table.bytes, limits::ALL_STRING_BYTES),
        ];
        if let Some((name, _, limit)) = sizes.into_iter().find(|(_, size, limit)| size > limit) {
            self.log
                .report(Diagnostic::error(format!("a shader passes the limit on {name} ({limit} bytes)")));
            return 0.0;
        }
        let number = table.numbers.entry(text.into()).or_insert_with_key(|text| {
            table.bytes += text.len() + OVERHEAD;
            table.texts.push(text.clone());
            table.texts.len() - 1
        });
        *number as f32
    }

    /// A number that is no string's, as at a point that skipped the work, gives the empty string.
    pub fn text(&self, number: f32) -> Arc<str> {
        let table = self.table.read().unwrap_or_else(PoisonError::into_inner);
        table.texts.get(number as usize).unwrap_or(&table.texts[0]).clone()
    }

    /// Whether the regular expression with this number is found in `subject`. A pattern that is no
    /// regular expression stands for itself.
    pub fn matches(&self, pattern: f32, subject: &str) -> bool {
        const MOST_KEPT: usize = 256;
        let key = pattern as usize;
        let search = |regex: &Option<Regex>| match regex {
            Some(regex) => regex.is_match(subject),
            None => subject.contains(&*self.text(pattern)),
        };
        if let Some(regex) = self.patterns.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return search(regex);
        }
        let mut patterns = self.patterns.write().unwrap_or_else(PoisonError::into_inner);
        if patterns.len() >= MOST_KEPT {
            patterns.clear();
        }
        search(patterns.entry(key).or_insert_with(|| Regex::new(&self.text(pattern)).ok()))
    }
}
