//! Checks the keys that make a `uniform` a control, and fills in those that follow from the shader.

use crate::compile::messages::log::Log;
use crate::compile::messages::place::Place;
use crate::program::schema::Choice;
use crate::program::{Numbers, Setting, Uniform, Widget};

/// Reports on the control's keys as they are written at `at`, and drops those that have no effect.
pub fn check(setting: &mut Setting, at: Place<'_>, log: &mut Log) {
    if setting.widget != Widget::Choice && at.has("options") {
        let error = at.value("options").error("only a `choice` has options");
        return log.push(error.hint("write `:widget choice`, or remove `:options`"));
    }
    if setting.widget != Widget::Choice && at.has("values") {
        let error = at.value("values").error("only a `choice` has `:values`");
        return log.push(error.hint("the starting numbers go under `:value`"));
    }
    if !setting.is_control() {
        if at.has("widget") {
            log.push(at.value("widget").error("a `slider` needs a range").hint("add `:range [low high]`"));
        }
        let unused = at.ignored(&["step", "label", "soft"], "on a uniform that is no control");
        log.extend(unused.map(|warning| warning.hint("add `:range [low high]` or a `:widget`")));
        setting.step = None;
        setting.label = None;
        setting.soft = false;
        return;
    }
    if setting.widget.is_discrete() {
        log.extend(at.ignored(&["range", "step", "soft"], &format!("on a `{}`", setting.widget.word())));
        setting.range = None;
        setting.step = None;
        setting.soft = false;
    }
    if setting.widget == Widget::Point && setting.range.is_none() {
        setting.range = range_around(&setting.value);
    }
    if let Err(fault) = setting.check_control() {
        let at = at.value(fault.key);
        log.push(fault.item.map_or(at, |item| at.item(item)).error(fault.problem).hint(fault.hint));
    }
}

/// A range about the origin for a point that lies outside the default one, of 0 to 1.
fn range_around(point: &[f64]) -> Option<[f64; 2]> {
    let reach = point.iter().fold(1.0, |reach, number| number.abs().ceil().max(reach));
    point.iter().any(|number| !(0.0..=1.0).contains(number)).then_some([-reach, reach])
}

/// Makes a control whose shader takes integers move by whole numbers, unless the author chose a step.
pub fn fit_to_type(setting: &mut Setting, uniform: &Uniform) {
    let is_wide = setting.range.is_some_and(|[low, high]| high - low >= 1.0);
    if matches!(uniform.layout, Numbers::I32 | Numbers::U32) && is_wide {
        setting.step.get_or_insert(1.0);
    }
}
