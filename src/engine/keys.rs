//! Gives each keyed uniform its value at the start of a draw, unless the host has set it.

use std::sync::atomic::{AtomicBool, Ordering};

use super::objects::Objects;
use super::{Engine, EngineError};
use crate::program::{Forms, Uniform};

pub struct Keys(Vec<Keyed>);

struct Keyed {
    /// Its position among the program's settings.
    setting: usize,
    places: Vec<Uniform>,
    /// A host sets uniforms through a shared reference to the engine.
    is_overridden: AtomicBool,
}

impl Keys {
    pub fn new(forms: &Forms) -> Self {
        let keyed = forms.settings.iter().enumerate().filter(|(_, setting)| setting.follows_keys());
        let keyed = keyed.map(|(index, setting)| Keyed {
            setting: index,
            places: forms.places_of(&setting.name).collect(),
            is_overridden: AtomicBool::new(false),
        });
        Self(keyed.collect())
    }

    pub fn write(&self, forms: &Forms, objects: &Objects, time: f64) {
        for keyed in self.0.iter().filter(|keyed| !keyed.is_overridden.load(Ordering::Relaxed)) {
            if let Some(value) = forms.keyed_value(&forms.settings[keyed.setting], time) {
                keyed.places.iter().for_each(|place| objects.write_uniform(place, &value));
            }
        }
    }

    /// Says whether the host has set `name`, which may be an array with keyed elements or an element of a keyed array.
    pub fn set_overridden(&self, forms: &Forms, name: &str, is_overridden: bool) {
        for keyed in self.0.iter().filter(|keyed| forms.settings[keyed.setting].overlaps(name)) {
            keyed.is_overridden.store(is_overridden, Ordering::Relaxed);
        }
    }
}

impl Engine {
    /// Lets a uniform follow its keys again, after [`Self::set_uniform`] has overridden them. One that has no keys
    /// keeps its value.
    pub fn follow_keys(&self, name: &str) -> Result<(), EngineError> {
        self.program.forms().uniform(name)?;
        self.keys.set_overridden(self.program.forms(), name, false);
        Ok(())
    }
}
