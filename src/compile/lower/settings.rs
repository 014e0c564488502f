//! Reads a `uniform` form, and turns its keys into stops.

use crate::compile::messages::place::Place;
use crate::compile::messages::words::count;
use crate::compile::read::Reader;
use crate::compile::surface::{Head, Key, UniformExtras};
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::program::schema::{Schema, Spelling};
use crate::program::{Ease, Setting, Stop, Timeline};
use crate::sjon::build::Spell;
use crate::sjon::{Item, Kind, Node, Pair};

/// `None` if it has an error.
pub fn read(at: Place<'_>, timeline: &Timeline, reader: &mut Reader<'_>) -> Option<Setting> {
    let button = (at.value("widget").0.symbol() == Some("button")).then(|| with_button_values(at.0));
    let at = button.as_ref().map_or(at, Place);
    let before = reader.log.failures();
    let mut values = reader.form(at, &Head::Uniform.types(), Spelling::Plain).into_iter();
    if reader.log.failures() > before {
        return None;
    }
    let mut setting = Setting::from_value(values.next()?);
    let keys = UniformExtras::from_value(values.next()?).keys;
    let moments = reader.moments(at, keys.iter().map(|key| [key.time, key.beat]), timeline);
    for (key, key_at) in keys.iter().zip(at.children("key")) {
        reader.log.extend(check_value(key, key_at.value("value"), &setting, at));
    }
    // Nothing lies between two presses of a button, or between two options that have values of their own.
    let jumps = setting.is_button() || !setting.values.is_empty();
    let stop = |(key, time): (Key, f64)| {
        let ease = if jumps { Ease::Hold } else { key.ease };
        Stop { time, value: key.value, easing: ease.polynomial().into() }
    };
    setting.stops = keys.into_iter().zip(moments?).map(stop).collect();
    (reader.log.failures() == before).then_some(setting)
}

/// A button's form, with the values that it may leave out: it starts at 0, and each of its keys is 1.
fn with_button_values(button: &Node) -> Node {
    let mut button = button.clone();
    if let Kind::Form(form) = &mut button.kind {
        for item in &mut form.items {
            if let Item::Child(key) = item {
                supply_value(key, 1);
            }
        }
    }
    supply_value(&mut button, 0);
    button
}

/// Gives a form `:value [number]`, unless it has a `:value`.
fn supply_value(node: &mut Node, number: i32) {
    if let Kind::Form(form) = &mut node.kind
        && form.value("value").is_none()
    {
        let span = form.head_span;
        let value = Node { span, ..[Node { span, ..number.spell() }].spell() };
        form.items.insert(0, Item::Pair(Pair { key: "value".into(), key_span: span, value }));
    }
}

fn check_value(key: &Key, at: Place<'_>, setting: &Setting, setting_at: Place<'_>) -> Option<Diagnostic> {
    if key.value.len() != setting.value.len() {
        let [given, wanted] = [&key.value, &setting.value].map(|value| count(value.len(), "number"));
        let error = at.error(format!("this key has {given}, but `{}` has {wanted}", setting.name));
        return Some(
            error.code(ErrorCode::InvalidValue).label(setting_at.value("value").span(), "its own value"),
        );
    }
    if setting.is_button() && key.value != [1.0] {
        let error = at.error("the key of a button presses it, so its value must be 1");
        return Some(
            error
                .code(ErrorCode::InvalidValue)
                .hint("a button goes back to 0 by itself; a `toggle` stays on"),
        );
    }
    if !setting.values.is_empty() && !key.value.iter().all(|number| setting.values.contains(number)) {
        let error = at.error(format!("this is not one of the `:values` of `{}`", setting.name));
        return Some(
            error.code(ErrorCode::InvalidValue).label(setting_at.value("values").span(), "its values"),
        );
    }
    if setting.soft {
        return None;
    }
    let [low, high] = setting.range?;
    let outside = key.value.iter().position(|number| !(low..=high).contains(number))?;
    let warning = at.item(outside).warning(format!("this is outside the control's range, {low} to {high}"));
    Some(
        warning
            .code(ErrorCode::Suspicious)
            .hint("the shader gets it, but the slider cannot show it; widen `:range`"),
    )
}
