//! Options or attributes by name, such as `user:mood`, for shaders and conditions to ask about.

use std::collections::BTreeMap;
use std::sync::Arc;

use tomales_shading::{Facts, Value as Fact};

use crate::ri::Value;
use crate::shared::Shared;

/// Cheap to copy, as every block does, and equal only to its copies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Settings(Shared<BTreeMap<Arc<str>, Arc<Value>>>);

impl Settings {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.0.get(name).map(|value| &**value)
    }

    pub fn set(&mut self, name: &str, value: Value) {
        if self.get(name) != Some(&value) {
            Arc::make_mut(&mut self.0.0).insert(name.into(), Arc::new(value));
        }
    }

    pub fn facts(&self) -> Facts {
        self.0.0.iter().map(|(name, value)| (name.to_string(), fact(value))).collect()
    }
}

/// A value as shaders take it.
pub fn fact(value: &Value) -> Fact {
    if value.is_text() {
        Fact::Strings(value.texts().iter().map(|text| text.as_str().into()).collect())
    } else {
        Fact::Numbers(value.floats().into_owned())
    }
}
