//! The settings of a layer's uniforms: the piece's own, and those by which the program around it overrides them.

use crate::limits::LABEL_BYTES;
use crate::program::{Forms, Id, Kind, Layer, Setting};

/// The settings of a layer's piece, as the program has them. It leaves out those of idle layers.
pub fn of_piece(forms: &Forms, id: Id<Layer>) -> Vec<Setting> {
    let layer = &forms[id];
    // The label tells two copies of a piece apart, as the name does for a control that has none.
    let label = |own: &String| {
        let label = format!("{}: {own}", layer.name);
        if label.len() <= LABEL_BYTES { label } else { own.clone() }
    };
    let nested = |inner: u32| layer.range(Kind::Layer).start.saturating_add(inner);
    let idle =
        forms.layers.entries().filter(|(nested, it)| it.is_idle() && forms.layer_of(*nested) == Some(id));
    let idle: Vec<_> = idle.map(|(_, nested)| format!("{}.", nested.name)).collect();
    let qualified = |setting: &Setting| Setting {
        name: format!("{}.{}", layer.name, setting.name),
        label: setting.label.as_ref().map(label),
        clock: setting.is_keyed().then(|| setting.clock.map_or(id.index() as u32, nested)),
        ..setting.clone()
    };
    let is_used = |setting: &&Setting| !idle.iter().any(|prefix| setting.name.starts_with(prefix));
    layer.settings.iter().filter(is_used).map(qualified).collect()
}

/// A control takes the place of every setting of its name. Any other override only sets a value and keys.
pub fn apply(forms: &mut Forms, overrides: &[Setting]) {
    for setting in overrides {
        if setting.is_control() {
            let is_replaced = |other: &Setting| other.name == setting.name;
            let place = forms.settings.iter().position(is_replaced).unwrap_or(forms.settings.len());
            forms.settings.retain(|other| !is_replaced(other));
            forms.settings.insert(place, setting.clone());
        } else {
            forms.set_starting_value(&setting.name, &setting.value);
            if let Some(set) = forms.settings.iter_mut().rfind(|other| other.name == setting.name) {
                set.stops.clone_from(&setting.stops);
            }
        }
    }
    forms.group_settings_by_layer();
}

/// Overrides that turn the settings of the pieces into those that a linked program has.
pub fn overrides(forms: &Forms) -> Vec<Setting> {
    let mut all = Vec::new();
    for id in forms.layers.ids().filter(|id| forms.layer_of(*id).is_none()) {
        let is_in_layer =
            |it: &&Setting| forms.layer_of_uniform(&it.name).is_some_and(|(layer, _)| layer == id);
        let wanted: Vec<_> = forms.settings.iter().filter(is_in_layer).collect();
        let original = of_piece(forms, id);
        // Setting a plain value moves it to the end. So all that follow the first one to have moved are overrides.
        let mut unmoved = original.iter();
        let kept = wanted
            .iter()
            .take_while(|it| unmoved.any(|old| old.name == it.name && (it.is_control() || old == **it)));
        let kept = kept.count();
        let changed = wanted[..kept].iter().filter(|it| !original.contains(it));
        all.extend(changed.chain(&wanted[kept..]).map(|it| (*it).clone()));
    }
    all
}
