//! Controls: uniforms that a person moves with a slider or another widget while the program runs.

use std::collections::HashSet;

use super::schema::Choice;
use super::{Forms, Invalid, Program, Setting, Widget};
use crate::limits;

/// A description of a control, from which a host can draw its own widget.
/// [`Engine::set_uniform`](crate::Engine::set_uniform) changes its value.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Control {
    /// The name of its uniform.
    pub name: String,
    /// What a person reads. It is untrusted, so never show it as markup.
    pub label: String,
    /// How it is shown.
    pub widget: Widget,
    /// Its starting value.
    pub value: Vec<f64>,
    /// The least and the greatest that each number may be.
    pub range: [f64; 2],
    /// The distance between the values that it stops at, from the start of its range. With none it is smooth.
    pub step: Option<f64>,
    /// The texts of a [`Widget::Choice`].
    pub options: Vec<String>,
    /// The value for each of the options. Unless the author chose others, these are the positions, from 0.
    pub values: Vec<f64>,
    /// Whether it has keys, and so [moves by itself](Program::keyed_value) until the host sets it. A button does
    /// not: its keys press it, whatever the host does.
    pub keyed: bool,
}

impl Control {
    /// The position of the first option whose value is the nearest to `number`. It is 0 if there are no options.
    pub fn option_nearest(&self, number: f64) -> usize {
        let distances = self.values.iter().map(|value| (value - number).abs()).enumerate();
        distances.min_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(0, |(position, _)| position)
    }
}

/// A control that a person has moved.
#[derive(Clone, Debug, PartialEq)]
pub struct Moved {
    /// The name of its uniform.
    pub name: String,
    /// Each of its numbers, or `None` for one that still has its starting value.
    pub numbers: Vec<Option<f64>>,
}

impl serde::Serialize for Widget {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.word())
    }
}

impl Program {
    /// The controls, in the order that the document gives them.
    pub fn controls(&self) -> Vec<Control> {
        let describe = |setting: &Setting| Control {
            name: setting.name.clone(),
            label: setting.label.clone().unwrap_or_else(|| setting.name.clone()),
            widget: setting.widget,
            value: setting.value.clone(),
            range: setting.reach(),
            step: if setting.widget.is_discrete() && setting.values.is_empty() {
                Some(1.0)
            } else {
                setting.step
            },
            options: setting.options.clone(),
            values: setting.option_values(),
            keyed: setting.follows_keys(),
        };
        self.forms().controls().map(describe).collect()
    }
}

impl Widget {
    /// Whether it picks one of a few states, so that it has no use for a range or a step.
    pub(crate) fn is_discrete(self) -> bool {
        matches!(self, Self::Toggle | Self::Choice | Self::Button)
    }
}

/// A rule that a control breaks.
#[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "only the compiler points at keys"))]
pub struct Fault {
    /// The key of the `uniform` form that is at fault.
    pub key: &'static str,
    /// The item of that key's vector, if only one is at fault.
    pub item: Option<usize>,
    pub problem: String,
    pub hint: &'static str,
}

impl Setting {
    /// Whether it is a control, and not only a starting value.
    pub fn is_control(&self) -> bool {
        self.range.is_some() || self.widget != Widget::Slider
    }

    /// Whether it is a control that is 1 only for the draw after a press.
    pub fn is_button(&self) -> bool {
        self.widget == Widget::Button
    }

    /// The least and the greatest that each of a control's numbers may be.
    fn bounds(&self) -> [f64; 2] {
        match self.widget {
            Widget::Toggle | Widget::Button => [0.0, 1.0],
            Widget::Choice => {
                let values = self.option_values();
                [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or_default())
            }
            Widget::Slider | Widget::Color | Widget::Point => self.range.unwrap_or([0.0, 1.0]),
        }
    }

    /// Those bounds, widened to hold a value that lies outside a soft range.
    fn reach(&self) -> [f64; 2] {
        self.value.iter().fold(self.bounds(), |[low, high], number| [low.min(*number), high.max(*number)])
    }

    /// The number that each of a choice's options stands for.
    fn option_values(&self) -> Vec<f64> {
        if self.values.is_empty() {
            (0..self.options.len()).map(|position| position as f64).collect()
        } else {
            self.values.clone()
        }
    }

    /// Checks the rules of a control.
    pub fn check_control(&self) -> Result<(), Fault> {
        self.check_keys()?;
        self.check_count()?;
        let [low, high] = self.bounds();
        let is_allowed = |number: &f64| match self.widget {
            Widget::Choice => self.option_values().contains(number),
            Widget::Toggle | Widget::Button => [0.0, 1.0].contains(number),
            Widget::Slider | Widget::Color | Widget::Point => self.soft || (low..=high).contains(number),
        };
        let Some(item) = self.value.iter().position(|number| !is_allowed(number)) else { return Ok(()) };
        let (allowed, hint) = match self.widget {
            Widget::Toggle => ("0 or 1".into(), "0 is off, and 1 is on"),
            Widget::Button => {
                ("0 or 1".into(), "write `:value [0]`; with 1, it is pressed for the first draw")
            }
            Widget::Choice if !self.values.is_empty() => {
                let values: Vec<_> = self.values.iter().map(f64::to_string).collect();
                (format!("one of {}", values.join(", ")), "it is one of the `:values`, and not a position")
            }
            Widget::Choice => {
                (format!("a whole number from 0 to {high}"), "it is a position in `:options`, from 0")
            }
            _ if self.range.is_some() => {
                (format!("from {low} to {high}"), "choose a value inside its `:range`, or widen that")
            }
            _ => ("from 0 to 1".into(), "give it a `:range` that holds the value, such as `:range [0 255]`"),
        };
        let name = self.name.escape_debug();
        let number = self.value[item];
        let problem = format!("`{name}` must be {allowed}, but it is {number}");
        Err(Fault { key: "value", item: Some(item), problem, hint })
    }

    fn check_keys(&self) -> Result<(), Fault> {
        let fault = |key, problem: &str, hint| Err(Fault { key, item: None, problem: problem.into(), hint });
        if let Some([low, high]) = self.range {
            if low >= high {
                return fault("range", "a range must rise", "write `:range [low high]`, the lower first");
            }
            if !(low as f32).is_finite() || !(high as f32).is_finite() {
                return fault("range", "this range is too wide for 32-bit floats", "narrow it");
            }
        }
        let [low, high] = self.bounds();
        if self.step.is_some_and(|step| step <= 0.0 || step > high - low) {
            let problem = "a step must be above 0, and no longer than the range";
            return fault("step", problem, "leave `:step` out for a control that moves smoothly");
        }
        if self.widget == Widget::Choice && self.options.is_empty() {
            return fault("widget", "a `choice` needs options", "add `:options [\"first\" \"second\"]`");
        }
        if !self.values.is_empty() && self.values.len() != self.options.len() {
            return fault(
                "values",
                "there must be one value for each option",
                "make `:values` as long as `:options`",
            );
        }
        if let Some(item) = self.values.iter().position(|value| !(*value as f32).is_finite()) {
            let problem = "this value is too large for a 32-bit float".into();
            return Err(Fault { key: "values", item: Some(item), problem, hint: "choose a smaller one" });
        }
        for (key, texts) in [("label", self.label.as_slice()), ("options", &self.options)] {
            if let Some(item) = texts.iter().position(|text| text.len() > limits::LABEL_BYTES) {
                let problem = format!("this text passes the limit of {} bytes", limits::LABEL_BYTES);
                return Err(Fault { key, item: Some(item), problem, hint: "shorten it" });
            }
        }
        Ok(())
    }

    fn check_count(&self) -> Result<(), Fault> {
        let (counts, hint) = match self.widget {
            Widget::Slider => (1..=limits::CONTROL_NUMBERS, "a control has a slider for each number"),
            Widget::Color => (3..=4, "write red, green, blue and, if it has one, alpha"),
            Widget::Point => (2..=2, "write x and y, as in `:value [0.5 0.5]`"),
            Widget::Toggle => (1..=1, "write `:value [0]` for off, or `:value [1]` for on"),
            Widget::Choice if !self.values.is_empty() => (1..=1, "write one of its `:values`, in brackets"),
            Widget::Choice => (1..=1, "write the position of one option, as in `:value [0]`"),
            Widget::Button => (1..=1, "write `:value [0]`"),
        };
        if counts.contains(&self.value.len()) {
            return Ok(());
        }
        let wanted = match counts.into_inner() {
            (1, 1) => "1 number".into(),
            (fewest, most) if fewest == most => format!("{most} numbers"),
            (fewest, most) => format!("{fewest} to {most} numbers"),
        };
        let problem = format!("a `{}` takes {wanted}, but this has {}", self.widget.word(), self.value.len());
        Err(Fault { key: "value", item: None, problem, hint })
    }
}

impl Forms {
    pub fn controls(&self) -> impl Iterator<Item = &Setting> {
        self.settings.iter().filter(|setting| setting.is_control())
    }

    /// Verifies that each control is valid, and that no other setting has its name.
    pub fn check_controls(&self) -> Result<(), Invalid> {
        if self.controls().count() > limits::CONTROLS {
            return Err(Invalid::whole(format!(
                "the program passes the limit of {} controls",
                limits::CONTROLS
            )));
        }
        for control in self.controls() {
            control.check_control().map_err(|fault| Invalid::whole(fault.problem).hint(fault.hint))?;
        }
        let names: HashSet<_> = self.controls().map(|control| &control.name).collect();
        if self.settings.iter().filter(|setting| names.contains(&setting.name)).count() > names.len() {
            return Err(Invalid::whole("a control has more than one starting value"));
        }
        Ok(())
    }
}
