//! Finds the parts of a uniform's value that do not reach the shader as it was given.

use super::uniforms::is_in;
use super::{Forms, Numbers, Overwrites, Setting, Uniform, wrap};

/// A problem, and a hint.
type Warning = (String, &'static str);

const USE_AN_INTEGER: &str =
    "to keep it exact, declare it as an integer in the shader, as in `var<uniform> seed: u32;`";

impl Setting {
    /// A warning, if some or all of this value is ignored or changed on its way to the shader.
    pub fn waste(&self, forms: &Forms, overwrites: &Overwrites) -> Option<Warning> {
        let uniform = &forms.find_uniform(&self.name)?;
        let name = self.name.escape_debug().to_string();
        let given = self.value.len();
        let width = uniform.width as usize;
        let words = uniform.padded(&self.value);
        if overwrites.touches(uniform) {
            let hint = "keep the values that you set in a buffer that no queue writes";
            return Some((format!("the frame overwrites `{name}` on every draw"), hint));
        }
        if words.len() > width * uniform.length.max(1) as usize {
            let problem = format!("`{name}` takes only {} of these {given} numbers", uniform.capacity());
            return Some((problem, "remove the others"));
        }
        if uniform.layout == Numbers::Mat3 && !given.is_multiple_of(width) {
            let problem =
                format!("a 3×3 matrix of `{name}` is given only {} numbers, so it is zero", given % width);
            return Some((problem, "give all 9, row by row"));
        }
        // Each shader that declares the name may give it another type.
        let mut places = forms.places_of(&self.name);
        places.find_map(|place| {
            self.changed_number(&name, &place).or_else(|| self.unreachable_values(&name, &place))
        })
    }

    fn changed_number(&self, name: &str, uniform: &Uniform) -> Option<Warning> {
        let width = uniform.width as usize;
        let words = uniform.padded(&self.value);
        let mut written = words.iter().take(width * uniform.length.max(1) as usize).enumerate();
        written.find_map(|(index, &number)| storage_warning(name, uniform, index % width, number))
    }

    /// A warning, if the control's options, range or step have values that the uniform's type cannot hold.
    fn unreachable_values(&self, name: &str, uniform: &Uniform) -> Option<Warning> {
        if !self.values.is_empty() {
            return self.values.iter().find_map(|value| storage_warning(name, uniform, 0, *value));
        }
        let [low, high] = self.range?;
        if matches!(uniform.layout, Numbers::I32 | Numbers::U32) {
            return [low, high].into_iter().find_map(|end| storage_warning(name, uniform, 0, end.trunc()));
        }
        let step = self.step?;
        let farthest = low.abs().max(high.abs());
        let spacing = farthest as f32 - (farthest as f32).next_down();
        // A step that is not above 0 has been reported as an error.
        (uniform.integers.is_empty() && step > 0.0 && f64::from(spacing) > step).then(|| {
            let problem = format!("`{name}` is a 32-bit float, which cannot move by {step} near {farthest}");
            (problem, USE_AN_INTEGER)
        })
    }
}

/// A warning, if storing `number` in word `index` of an element loses it or changes it by more than ordinary
/// rounding.
fn storage_warning(name: &str, uniform: &Uniform, index: usize, number: f64) -> Option<Warning> {
    if is_in(&uniform.padding, index) || uniform.is_between_runs(index) {
        let problem = format!("{number} falls in the padding of `{name}`, where no shader reads it");
        let hint = if uniform.run == 0 {
            "a struct takes a number for each 4 of its bytes: write 0 for each word of padding"
        } else {
            "give no more numbers than it holds, and they leave the padding out"
        };
        return (number != 0.0).then_some((problem, hint));
    }
    let signed = f64::from(wrap(number).cast_signed());
    let unsigned = f64::from(wrap(number));
    let integer = match uniform.layout {
        Numbers::I32 => signed,
        Numbers::U32 => unsigned,
        // The program does not say which of a struct's integers are signed.
        _ if is_in(&uniform.integers, index) && number < 0.0 => signed,
        _ if is_in(&uniform.integers, index) => unsigned,
        _ => return rounded_whole_number(name, number),
    };
    (integer != number).then(|| {
        let problem = format!("`{name}` is a 32-bit integer, so {number} becomes {integer}");
        (problem, "give a whole number that its type holds")
    })
}

fn rounded_whole_number(name: &str, number: f64) -> Option<Warning> {
    let float = number as f32;
    if !float.is_finite() {
        return Some((
            format!("`{name}` is a 32-bit float, so {number:e} becomes infinite"),
            "give less than 3.4e38",
        ));
    }
    // A huge round number such as 1e30 is not a count or a seed, and an `f32` keeps six significant digits.
    let is_magnitude = number.abs() > f64::from(u32::MAX) && format!("{number:.5e}").parse() == Ok(number);
    (number.fract() == 0.0 && f64::from(float) != number && !is_magnitude).then(|| {
        let problem = format!("`{name}` is a 32-bit float, so {number} becomes {}", f64::from(float));
        (problem, USE_AN_INTEGER)
    })
}
