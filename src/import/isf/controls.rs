//! Makes a control of each input that is not a picture.

use super::json::{Json, Value};
use crate::limits::{CONTROL_OPTIONS, LABEL_BYTES};
use crate::sjon::build::{Form, Text, form};
use crate::sjon::widen;
use crate::text::one_line;

/// The range of a point that states none. Such a point is usually in pixels.
const PIXELS: [f64; 2] = [0.0, 4096.0];
/// The range of a whole number that states none.
const COUNT: [f64; 2] = [0.0, 100.0];

pub struct Control<'j> {
    pub name: &'j str,
    label: Option<&'j str>,
    /// Its type in GLSL.
    ty: &'static str,
    pub value: Vec<f64>,
    /// It holds the value.
    pub range: [f64; 2],
    /// Whether the range is a guess, which a value may pass.
    is_soft: bool,
    widget: Widget,
}

enum Widget {
    Slider,
    Color,
    Toggle,
    Button,
    /// Each option's text and value.
    Choice(Vec<(String, f64)>),
}

impl<'j> Control<'j> {
    /// `None` if `isf_type` is not a type of control.
    pub fn read(name: &'j str, isf_type: &str, input: &'j Json) -> Option<Self> {
        let [default, min, max] = ["DEFAULT", "MIN", "MAX"].map(|key| input.number_of(key));
        let stated = min.zip(max).map(|(min, max)| span([min, max]));
        let corners = vector(input, "MIN", 2).zip(vector(input, "MAX", 2));
        let (ty, value, range, widget) = match isf_type {
            "float" => {
                let [low, high] = stated.unwrap_or([0.0, 1.0]);
                let value = default.unwrap_or(low.midpoint(high)).clamp(low, high);
                ("float", vec![value], [low, high], Widget::Slider)
            }
            "bool" => {
                let is_on = input.get("DEFAULT").and_then(Json::truth).unwrap_or(true);
                ("bool", vec![is_on.into()], [0.0, 1.0], Widget::Toggle)
            }
            "event" => ("bool", vec![0.0], [0.0, 1.0], Widget::Button),
            "long" => {
                let value = whole(default.unwrap_or(0.0));
                match options(input, value) {
                    options if options.is_empty() => {
                        ("int", vec![value], stated.unwrap_or(COUNT).map(whole), Widget::Slider)
                    }
                    options if options.len() > CONTROL_OPTIONS => {
                        ("int", vec![value], span(options.iter().map(|(_, value)| *value)), Widget::Slider)
                    }
                    options => (
                        "int",
                        vec![value],
                        span(options.iter().map(|(_, value)| *value)),
                        Widget::Choice(options),
                    ),
                }
            }
            "color" => {
                ("vec4", vector(input, "DEFAULT", 4).unwrap_or(vec![0.0; 4]), [0.0, 1.0], Widget::Color)
            }
            // The `point` widget has y downwards, so it would move the picture the wrong way.
            "point2D" => {
                let range =
                    corners.as_ref().map_or(PIXELS, |(min, max)| span(min.iter().chain(max).copied()));
                ("vec2", vector(input, "DEFAULT", 2).unwrap_or(vec![0.0; 2]), range, Widget::Slider)
            }
            _ => return None,
        };
        let is_soft = match isf_type {
            "long" => stated.is_none(),
            "point2D" => corners.is_none(),
            _ => false,
        };
        // Editors save 0.3 as 0.30000001192092896.
        let tidy = |number: f64| if ty == "int" { number } else { widen(number.clamp(-3e38, 3e38) as f32) };
        let value: Vec<_> = value.into_iter().map(tidy).collect();
        let range = span(range.map(tidy).into_iter().chain(value.iter().copied()));
        Some(Self { name, label: input.text_of("LABEL"), ty, value, range, is_soft, widget })
    }

    /// A warning, if the `DEFAULT` of the `input` that it was read from is not a value which that allows.
    pub fn stray_default(&self, input: &Json) -> Option<String> {
        let numbers = |key| match self.ty {
            "float" | "int" => input.number_of(key).map(|number| vec![number]),
            "vec2" => vector(input, key, 2),
            _ => None,
        };
        let default = numbers("DEFAULT")?;
        let values: Vec<_> = input.items_of("VALUES").iter().filter_map(Json::number).map(whole).collect();
        let (is_allowed, problem) = match numbers("MIN").zip(numbers("MAX")) {
            _ if self.ty == "int" && !values.is_empty() => {
                (values.contains(&self.value[0]), "is not among its `VALUES`")
            }
            Some((min, max)) => {
                let is_within = |(index, number): (usize, &f64)| {
                    let [low, high] = span([min[index], max[index]]);
                    (low as f32..=high as f32).contains(&(*number as f32))
                };
                (default.iter().enumerate().all(is_within), "is not between its `MIN` and `MAX`")
            }
            None => (
                self.ty != "float" || (0.0..=1.0).contains(&default[0]),
                "is not between 0 and 1, the range of a `float` that lacks `MIN` or `MAX`",
            ),
        };
        let start = Vec::from_iter(self.value.iter().map(f64::to_string)).join(", ");
        (!is_allowed).then(|| format!("the default of `{}` {problem}; it starts at {start}", self.name))
    }

    /// Its declaration in GLSL.
    pub fn declaration(&self) -> String {
        format!("uniform {} {};", self.ty, self.name)
    }

    pub fn form(&self) -> Form {
        let uniform = form("uniform").key("name", self.name).key("value", self.value.clone());
        let label = label(self.label, self.name);
        let [low, high] = self.range;
        match &self.widget {
            // A number that cannot move is no control, and has no label.
            Widget::Slider if low == high => uniform,
            Widget::Slider => uniform
                .key("range", self.range)
                .maybe("soft", self.is_soft.then_some(true))
                .maybe("label", label),
            Widget::Color => {
                let range = (self.range != [0.0, 1.0]).then_some(self.range);
                uniform.key("widget", "color").maybe("range", range).maybe("label", label)
            }
            Widget::Toggle => uniform.key("widget", "toggle").maybe("label", label),
            Widget::Button => uniform.key("widget", "button").maybe("label", label),
            Widget::Choice(options) => {
                let (texts, values): (Vec<_>, Vec<_>) =
                    options.iter().map(|(text, value)| (Text(text.as_str()), *value)).unzip();
                let are_positions =
                    values.iter().zip(0..).all(|(value, position)| *value == f64::from(position));
                let choice = uniform.key("widget", "choice").maybe("label", label).key("options", texts);
                choice.maybe("values", (!are_positions).then_some(values))
            }
        }
    }
}

/// The `:label` of a control or an input, if it says more than the name.
pub fn label(label: Option<&str>, name: &str) -> Option<Text<String>> {
    label.map(shortened).filter(|label| !label.is_empty() && label != name).map(Text)
}

fn shortened(text: &str) -> String {
    let line = one_line(text);
    line[..line.floor_char_boundary(LABEL_BYTES)].into()
}

/// The texts and the values of a `long`. If it has any, `default` is among them.
fn options(input: &Json, default: f64) -> Vec<(String, f64)> {
    let labels = input.items_of("LABELS");
    let option = |(position, value): (usize, &Json)| {
        let value = whole(value.number()?);
        let text = match labels.get(position).map(|label| &label.value) {
            Some(Value::Text(text)) => shortened(text),
            Some(Value::Number(number)) => shortened(&number.to_string()),
            _ => value.to_string(),
        };
        Some((text, value))
    };
    let mut options: Vec<_> = input.items_of("VALUES").iter().enumerate().filter_map(option).collect();
    if !options.is_empty() && options.iter().all(|(_, value)| *value != default) {
        options.insert(0, (default.to_string(), default));
    }
    options
}

/// The first `length` numbers of a list, if it has that many.
fn vector(input: &Json, key: &str, length: usize) -> Option<Vec<f64>> {
    input.items_of(key).get(..length)?.iter().map(Json::number).collect()
}

/// The `int` that a number becomes.
fn whole(number: f64) -> f64 {
    (number as i32).into()
}

/// The least and the greatest of some numbers.
fn span(numbers: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let empty = [f64::INFINITY, f64::NEG_INFINITY];
    numbers.into_iter().fold(empty, |[low, high], number| [low.min(number), high.max(number)])
}
