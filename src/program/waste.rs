//! Finds what of a uniform's value does not reach the shader as it was given.

use super::uniforms::is_in;
use super::{Forms, Numbers, Overwrites, Setting, Uniform, wrap};

/// A problem, and a hint.
type Waste = (String, &'static str);

const USE_AN_INTEGER: &str =
    "to keep it exact, declare it as an integer in the shader, as in `var<uniform> seed: u32;`";

impl Setting {
    /// Why some or all of this value is in vain, and a hint.
    pub fn waste(&self, forms: &Forms, overwrites: &Overwrites) -> Option<Waste> {
        let uniform = &forms.find_uniform(&self.name)?;
        let (name, given) = (self.name.escape_debug().to_string(), self.value.len());
        let (width, words) = (uniform.width as usize, uniform.padded(&self.value));
        if overwrites.touches(uniform) {
            let hint = "keep the values that you set in a buffer that no queue writes";
            return Some((format!("the frame overwrites `{name}` on every draw"), hint));
        }
        if words.len() > width * uniform.length.max(1) as usize {
            let problem = format!("`{name}` takes only {} of these {given} numbers", uniform.capacity());
            return Some((problem, "remove the others"));
        }
        if uniform.layout == Numbers::Mat3 && given % width != 0 {
            let problem =
                format!("a 3×3 matrix of `{name}` is given only {} numbers, so it is zero", given % width);
            return Some((problem, "give all 9, row by row"));
        }
        // Each shader that declares the name may give it another type.
        let mut places = forms.places_of(&self.name);
        places
            .find_map(|place| self.changed_number(&name, &place).or_else(|| self.wasted_range(&name, &place)))
    }

    fn changed_number(&self, name: &str, uniform: &Uniform) -> Option<Waste> {
        let (width, words) = (uniform.width as usize, uniform.padded(&self.value));
        let mut written = words.iter().take(width * uniform.length.max(1) as usize).enumerate();
        written.find_map(|(index, &number)| change(name, uniform, index % width, number))
    }

    /// What a control can be moved to, and the shader cannot receive.
    fn wasted_range(&self, name: &str, uniform: &Uniform) -> Option<Waste> {
        let [low, high] = self.range?;
        if matches!(uniform.layout, Numbers::I32 | Numbers::U32) {
            return [low, high].into_iter().find_map(|end| change(name, uniform, 0, end.trunc()));
        }
        let (step, farthest) = (self.step?, low.abs().max(high.abs()));
        let spacing = farthest as f32 - (farthest as f32).next_down();
        // A step that is not above 0 has been reported as an error.
        (uniform.integers.is_empty() && step > 0.0 && f64::from(spacing) > step).then(|| {
            let problem = format!("`{name}` is a 32-bit float, which cannot move by {step} near {farthest}");
            (problem, USE_AN_INTEGER)
        })
    }
}

/// What becomes of `number` as the word at `index` of an element, unless that is itself or a usual rounding.
fn change(name: &str, uniform: &Uniform, index: usize, number: f64) -> Option<Waste> {
    if is_in(&uniform.padding, index) || uniform.is_between_runs(index) {
        let problem = format!("{number} falls in the padding of `{name}`, where no shader reads it");
        let hint = match uniform.run {
            0 => "a struct takes a number for each 4 of its bytes: write 0 for each word of padding",
            _ => "give no more numbers than it holds, and they leave the padding out",
        };
        return (number != 0.0).then_some((problem, hint));
    }
    let (signed, unsigned) = (f64::from(wrap(number).cast_signed()), f64::from(wrap(number)));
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

fn rounded_whole_number(name: &str, number: f64) -> Option<Waste> {
    let float = number as f32;
    if !float.is_finite() {
        return Some((
            format!("`{name}` is a 32-bit float, so {number:e} becomes infinite"),
            "give less than 3.4e38",
        ));
    }
    // A number such as 1e30 is no count or seed, and a float keeps any six digits.
    let is_magnitude = number.abs() > f64::from(u32::MAX) && format!("{number:.5e}").parse() == Ok(number);
    (number.fract() == 0.0 && f64::from(float) != number && !is_magnitude).then(|| {
        let problem = format!("`{name}` is a 32-bit float, so {number} becomes {}", f64::from(float));
        (problem, USE_AN_INTEGER)
    })
}
