//! The values that have been sent for uniforms that are not controls, and which of them outlive a reload.

use crate::engine::{EngineError, check_uniform};
use crate::limits;
use crate::program::Program;

/// The latest value for each name, oldest first, since an array and its elements overwrite each other.
#[derive(Default)]
pub struct Cues {
    /// The program that they are for. It is `None` only until the first has been loaded.
    program: Option<Program>,
    cues: Vec<Cue>,
}

#[derive(Clone)]
struct Cue {
    name: String,
    value: Vec<f64>,
    /// Whether the engine has yet to be given the value.
    is_pending: bool,
}

impl Cues {
    /// Replaces the first numbers of a uniform with `numbers`.
    pub fn set(&mut self, name: &str, numbers: &[f64]) -> Result<(), EngineError> {
        let Some(program) = &self.program else { return Ok(()) };
        check_uniform(program.forms(), name, numbers)?;
        let earlier = self.cues.iter().position(|cue| cue.name == name).map(|at| self.cues.remove(at).value);
        let earlier = earlier.as_deref().or_else(|| starting_value(program, name)).unwrap_or_default();
        let value = [numbers, earlier.get(numbers.len()..).unwrap_or_default()].concat();
        if self.cues.len() == limits::LIVE_NAMES {
            self.cues.remove(0);
        }
        self.cues.push(Cue { name: name.into(), value, is_pending: true });
        Ok(())
    }

    /// Those that suit `program`, to be sent again. As with a control, an edit of the starting value wins.
    pub fn carried_over_to(&self, program: &Program) -> Self {
        let is_kept = |Cue { name, value, .. }: &&Cue| {
            self.program
                .as_ref()
                .is_some_and(|old| starting_value(old, name) == starting_value(program, name))
                && program.forms().controls().all(|control| control.name != *name)
                && check_uniform(program.forms(), name, value).is_ok()
        };
        let cues = self.cues.iter().filter(is_kept).map(|cue| Cue { is_pending: true, ..cue.clone() });
        Self { program: Some(program.clone()), cues: cues.collect() }
    }

    pub fn has_pending(&self) -> bool {
        self.cues.last().is_some_and(|newest| newest.is_pending)
    }

    /// The names and values that the engine has yet to be given.
    pub fn take_pending(&mut self) -> impl Iterator<Item = (String, Vec<f64>)> {
        self.cues.iter_mut().filter_map(|cue| {
            std::mem::take(&mut cue.is_pending).then(|| (cue.name.clone(), cue.value.clone()))
        })
    }
}

fn starting_value<'a>(program: &'a Program, name: &str) -> Option<&'a [f64]> {
    let setting = program.forms().settings.iter().rfind(|setting| setting.name == name)?;
    Some(&setting.value)
}
