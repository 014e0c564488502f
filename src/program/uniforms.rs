//! Uniforms that a host sets by name.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::declare::{choice, form};
use super::schema::{Choice, Schema, Spelling};
use super::{Action, Buffer, Forms, Id, Program, Queue, Step, Stop};
use crate::limits;

form! {
    /// A named range of bytes in a buffer, or in copy 0 of a pooled one.
    Uniform {
        name: String,
        buffer: Id<Buffer>,
        offset: u32 [multiple_of(4)] = 0,
        layout: Numbers = Numbers::F32,
        /// How many numbers one element takes, with its padding.
        width: u32 [at_least(1)] = 1,
        /// The length of an array; 0 if it is not an array.
        length: u32 = 0,
        stride: u32 [multiple_of(4)] = 0,
        /// Whether it has the name of the one before it. Setting a name writes to each of its places.
        repeats: bool = false,
        /// Where an `f32` element that is a struct has integers: the start and the end of each range of them.
        integers: Vec<[u32; 2]> = Vec::new(),
        /// If it is not 0, each run of this many numbers is followed by padding up to a multiple of 4 words, as
        /// a column of a `mat2x3f` is. `width` counts that padding, and a value leaves it out.
        run: u32 [range(0, 6)] = 0,
        /// Where an element that is a struct has padding, as ranges like `integers`. Players ignore it.
        padding: Vec<[u32; 2]> = Vec::new(),
    }

    /// The starting value of a shader's uniform. With a range or a widget, it is a control, which a person
    /// can move while the piece plays. With keys, it changes as time passes.
    Setting {
        /// The name that the shader declares, or a new member of `params`. It does not collide with the names
        /// of forms.
        name: String [spelled(Spelling::Foreign)],
        /// The numbers that it starts with: a vector, even of one. A `button` may leave it out, and then starts at 0.
        value: Vec<f64> [not_empty],
        /// `[low high]`, for each number. For a colour or a point the default is 0 to 1. A point that starts
        /// outside that gets −*n* to *n*, with the least whole *n* that holds it.
        range: Option<[f64; 2]> = None,
        /// The control stops at the start of its range plus a whole number of steps. By default it is smooth,
        /// or has steps of 1 if the shader declares an integer.
        step: Option<f64> = None,
        /// How the control is shown.
        widget: Widget = Widget::Slider,
        /// The texts of a `choice`.
        options: Vec<String> [spelled(Spelling::Quoted), count(1, limits::CONTROL_OPTIONS)] = Vec::new(),
        /// What a person reads. By default, the name.
        label: Option<String> [spelled(Spelling::Quoted)] = None,
        /// What its keys compile to, in order of time.
        stops: Vec<Stop> [derived] = Vec::new(),
        /// The position of the layer whose time its stops are in, if not the program's. It is no reference, since a
        /// layer holds settings, and a form refers only to kinds that are built before it.
        clock: Option<u32> [derived] = None,
        /// The number that the shader gets for each of a `choice`'s options. By default it gets the option's position,
        /// from 0.
        values: Vec<f64> [count(1, limits::CONTROL_OPTIONS)] = Vec::new(),
        /// Its range is only how far the control moves, and its value may lie outside that.
        soft: bool = false,
    }
}

choice! {
    #[derive(Copy)]
    Numbers { F32 = "f32", I32 = "i32", U32 = "u32", Mat3 = "mat3x3f", Mat4 = "mat4x4f", }

    /// How a control is shown.
    #[derive(Copy, Eq)]
    #[non_exhaustive]
    Widget {
        /// A slider for each of 1 to 64 numbers.
        Slider = "slider",
        /// A colour picker, for 3 numbers, or 4 with alpha. Each runs from none at the start of the range to
        /// full at its end, with no sRGB conversion.
        Color = "color",
        /// A switch, for 1 number: 0 is off and 1 is on.
        Toggle = "toggle",
        /// A square, for 2 numbers: x rises to the right and y downwards, as on the canvas.
        Point = "point",
        /// A list of the `:options`, for 1 number: the chosen position from 0, or that one of the `:values`.
        Choice = "choice",
        /// A button, for 1 number: it is 1 for the one draw after the button is pressed, and otherwise 0.
        Button = "button",
    }
}

/// No uniform has the name that was asked for.
#[derive(Clone, Debug, thiserror::Error)]
#[error("no uniform is called `{}`; {}", name.escape_debug(), list(known))]
pub struct UnknownUniform {
    /// The name that was asked for.
    pub name: String,
    /// The names that the program has, except those that every draw overwrites.
    pub known: Vec<String>,
}

fn list(known: &[String]) -> String {
    const SHOWN: usize = 40;
    let names: Vec<_> = known.iter().take(SHOWN).map(|name| format!("`{}`", name.escape_debug())).collect();
    match known.len() {
        0 => "this program has none to set; a uniform's buffer needs the usage `copy-dst`".into(),
        1..=SHOWN => format!("this program has {}", names.join(", ")),
        all => format!("this program has {} and {} more", names.join(", "), all - SHOWN),
    }
}

impl Uniform {
    fn element_size(&self) -> u64 {
        match self.layout {
            Numbers::Mat3 => 48,
            Numbers::Mat4 => 64,
            _ => 4 * u64::from(self.width),
        }
    }

    /// How many numbers one element takes.
    fn element_capacity(&self) -> u32 {
        if self.run == 0 { self.width } else { self.width / self.run.next_multiple_of(4) * self.run }
    }

    /// How many numbers it takes.
    pub fn capacity(&self) -> usize {
        self.element_capacity() as usize * self.length.max(1) as usize
    }

    /// Whether the word at `index` of an element is padding between two runs.
    pub(super) fn is_between_runs(&self, index: usize) -> bool {
        let run = self.run as usize;
        run > 0 && index % run.next_multiple_of(4) >= run
    }

    /// Whether it holds all of `numbers`, but for zeros that fall between its runs.
    pub fn has_room_for(&self, numbers: &[f64]) -> bool {
        let width = self.width as usize;
        let words = self.padded(numbers);
        let is_lost = |(index, word): (usize, &f64)| *word != 0.0 && self.is_between_runs(index % width);
        words.len() <= width * self.length.max(1) as usize && !words.iter().enumerate().any(is_lost)
    }

    /// `numbers` with a zero inserted for each word of padding. More numbers than [`Self::capacity`] are taken to
    /// include the padding already.
    pub(super) fn padded<'a>(&self, numbers: &'a [f64]) -> Cow<'a, [f64]> {
        if self.run == 0 || numbers.len() > self.capacity() {
            return numbers.into();
        }
        let mut padded = Vec::new();
        for run in numbers.chunks(self.run as usize) {
            padded.resize(padded.len().next_multiple_of(4), 0.0);
            padded.extend(run);
        }
        padded.into()
    }

    /// The bytes of its buffer that it covers.
    pub fn range(&self) -> Range<u64> {
        let start = u64::from(self.offset);
        let last = start + u64::from(self.length.saturating_sub(1)) * u64::from(self.stride);
        start..last.saturating_add(self.element_size())
    }

    /// The bytes that setting it to `numbers` writes at its offset.
    pub fn encode(&self, numbers: &[f64]) -> Vec<u8> {
        let numbers = &*self.padded(numbers);
        if self.length == 0 {
            return self.encode_element(numbers);
        }
        let mut bytes = vec![0; (self.range().end - self.range().start) as usize];
        for (index, numbers) in numbers.chunks(self.width as usize).take(self.length as usize).enumerate() {
            let element = self.encode_element(numbers);
            bytes[index * self.stride as usize..][..element.len()].copy_from_slice(&element);
        }
        bytes
    }

    fn encode_element(&self, numbers: &[f64]) -> Vec<u8> {
        let float = |index: usize| numbers.get(index).map_or(0.0, |number| *number as f32).to_le_bytes();
        let given = 0..numbers.len().min(self.width as usize);
        match self.layout {
            Numbers::F32 => {
                let word = |index| {
                    let is_integer = is_in(&self.integers, index);
                    if is_integer { wrap(numbers[index]).to_le_bytes() } else { float(index) }
                };
                given.flat_map(word).collect()
            }
            Numbers::I32 | Numbers::U32 => {
                given.flat_map(|index| wrap(numbers[index]).to_le_bytes()).collect()
            }
            Numbers::Mat4 => (0..16).flat_map(float).collect(),
            Numbers::Mat3 if numbers.len() < 9 => vec![0; 48],
            // Given by rows; stored as three columns, each padded to four floats.
            Numbers::Mat3 => {
                (0..12).flat_map(|at| if at % 4 < 3 { float(at % 4 * 3 + at / 4) } else { [0; 4] }).collect()
            }
        }
    }
}

/// Whether `index` lies in one of `ranges`, which are sorted and do not overlap.
pub(super) fn is_in(ranges: &[[u32; 2]], index: usize) -> bool {
    let next = ranges.partition_point(|&[_, end]| end as usize <= index);
    ranges.get(next).is_some_and(|&[start, _]| start as usize <= index)
}

/// A number as a 32-bit integer, as JavaScript converts it: truncated, modulo 2³², and 0 if not finite.
pub fn wrap(number: f64) -> u32 {
    number.trunc().rem_euclid(4_294_967_296.0) as u32
}

/// The bytes of each buffer that are written, as sorted ranges that do not touch.
pub struct Written(HashMap<Id<Buffer>, Vec<Range<u64>>>);

impl Written {
    fn by<'a>(forms: &Forms, actions: impl Iterator<Item = &'a Action>) -> Self {
        Self::new(actions.filter_map(|action| forms.buffer_written(action)))
    }

    pub fn new(writes: impl Iterator<Item = (Id<Buffer>, Range<u64>)>) -> Self {
        let mut written = HashMap::<_, Vec<Range<u64>>>::new();
        for (buffer, range) in writes {
            written.entry(buffer).or_default().push(range);
        }
        for ranges in written.values_mut() {
            ranges.sort_unstable_by_key(|range| range.start);
            ranges.dedup_by(|next, kept| {
                let joins = next.start <= kept.end;
                if joins {
                    kept.end = kept.end.max(next.end);
                }
                joins
            });
        }
        Self(written)
    }

    /// The first range of `buffer` that ends past the byte `start`.
    fn first_past(&self, buffer: Id<Buffer>, start: u64) -> Option<&Range<u64>> {
        let ranges = self.0.get(&buffer)?;
        ranges.get(ranges.partition_point(|range| range.end <= start))
    }

    /// Whether any of these bytes is written.
    pub fn touches(&self, buffer: Id<Buffer>, bytes: Range<u64>) -> bool {
        self.first_past(buffer, bytes.start).is_some_and(|range| range.start < bytes.end)
    }
}

/// What the queues of the first frame, and of the layers' frames, write on every draw.
pub struct Overwrites {
    all: Written,
    /// The writes at the start of a draw, before any step that could read the old value.
    #[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "only the compiler drops uniforms"))]
    leading: Written,
}

impl Overwrites {
    /// Whether every draw overwrites some of the uniform, so that a value lasts one draw at most.
    pub fn touches(&self, uniform: &Uniform) -> bool {
        self.all.touches(uniform.buffer, uniform.range())
    }

    /// Whether every draw overwrites all of the uniform before any shader can read it.
    #[cfg(feature = "compiler")]
    pub fn covers(&self, uniform: &Uniform) -> bool {
        let needed = uniform.range();
        let written = self.leading.first_past(uniform.buffer, needed.start);
        written.is_some_and(|range| range.start <= needed.start && needed.end <= range.end)
    }
}

impl Forms {
    pub fn overwrites(&self) -> Overwrites {
        let frames = || self.frames.ids().take(1).flat_map(|first| self.with_layer_frames(first));
        let actions = |queue: Id<Queue>| &self[queue].actions;
        let leading = frames().flat_map(|frame| {
            let queues = self[frame].steps().map_while(Step::queue);
            queues.flat_map(actions).take_while(|action| action.is_write())
        });
        let steps = frames().flat_map(|frame| self[frame].steps());
        let tasks = steps.filter(|step| self.runs_always(*step)).flat_map(|step| self.tasks(step));
        let queues = tasks.filter_map(|task| Step::from(task).queue());
        Overwrites { all: Written::by(self, queues.flat_map(actions)), leading: Written::by(self, leading) }
    }

    /// Each place that setting `name` writes to, where `weights.2` is one element of the array `weights`.
    pub fn places_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Uniform> + 'a {
        // The verifier has checked that they are sorted.
        let called = |name: &'a str| {
            let start = self.uniforms.partition_point(|uniform| uniform.name.as_str() < name);
            self.uniforms[start..].iter().take_while(move |uniform| uniform.name == name)
        };
        let element = if called(name).next().is_none() { name.rsplit_once('.') } else { None };
        let element = element.and_then(|(array, index)| Some((array, index.parse::<u32>().ok()?)));
        let elements = element.into_iter().flat_map(move |(array, index)| {
            called(array).filter(move |array| index < array.length).map(move |array| Uniform {
                offset: array.offset + index * array.stride,
                length: 0,
                ..array.clone()
            })
        });
        called(name).cloned().chain(elements)
    }

    /// The first of [`Self::places_of`].
    pub fn find_uniform(&self, name: &str) -> Option<Uniform> {
        self.places_of(name).next()
    }

    pub fn uniform(&self, name: &str) -> Result<Uniform, UnknownUniform> {
        self.find_uniform(name)
            .ok_or_else(|| UnknownUniform { name: name.into(), known: self.uniform_names() })
    }

    /// The names that are worth setting. The frame overwrites the others, such as the built-in inputs.
    pub fn uniform_names(&self) -> Vec<String> {
        let overwrites = self.overwrites();
        let lasting = self.uniforms.iter().filter(|uniform| !uniform.repeats && !overwrites.touches(uniform));
        lasting.map(|uniform| uniform.name.clone()).collect()
    }

    /// Gives a uniform another starting value, and drops its keys unless it is a button. A value with too few numbers
    /// replaces only the first of an earlier one.
    pub fn set_starting_value(&mut self, name: &str, value: &[f64]) {
        for overridden in self.settings.iter_mut().filter(|it| it.overlaps(name) && !it.is_button()) {
            overridden.stops.clear();
            overridden.clock = None;
        }
        if let Some(control) = self.settings.iter_mut().find(|it| it.is_control() && it.name == name) {
            control.value.iter_mut().zip(value).for_each(|(old, new)| *old = *new);
        } else if let Some(index) = self.replaceable_setting(name, value.len()) {
            self.settings[index] = Setting::plain(name, value);
        } else {
            self.settings.retain(|earlier| earlier.name != name || earlier.value.len() > value.len());
            self.settings.push(Setting::plain(name, value));
        }
    }

    /// The position of the setting that a value of that many `numbers` can replace where it stands: one of the program's
    /// own, which no other overlaps. Its form can then stay where it is, and so can its member of `params`.
    fn replaceable_setting(&self, name: &str, numbers: usize) -> Option<usize> {
        let mut overlapping = self.settings.iter().enumerate().filter(|(_, setting)| setting.overlaps(name));
        let (index, setting) = overlapping.next()?;
        let is_replaced = setting.name == name && setting.value.len() <= numbers;
        (is_replaced && overlapping.next().is_none() && self.layer_of_uniform(name).is_none())
            .then_some(index)
    }

    /// Sets [`Uniform::repeats`] throughout, after the list has changed.
    #[cfg(feature = "compiler")]
    pub fn mark_repeated_uniforms(&mut self) {
        for index in 0..self.uniforms.len() {
            let repeats = index > 0 && self.uniforms[index - 1].name == self.uniforms[index].name;
            self.uniforms[index].repeats = repeats;
        }
    }
}

/// A description of a uniform that a host can set.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Settable {
    /// Its member's name, without the variable's.
    pub name: String,
    /// Such as `vec3<f32>` or `array<mat4x4f, 8>`.
    #[serde(rename = "type")]
    pub ty: String,
    /// How many numbers it takes.
    pub numbers: usize,
    /// The last starting value that the program stores for it.
    pub value: Option<Vec<f64>>,
    /// Whether every draw overwrites it.
    pub overwritten: bool,
    /// Whether keys move it, or an element of it.
    pub keyed: bool,
}

impl Program {
    /// The uniforms that can be set, in order of name.
    pub fn uniforms(&self) -> Vec<Settable> {
        let forms = self.forms();
        let overwrites = forms.overwrites();
        let values: HashMap<_, _> =
            forms.settings.iter().map(|setting| (&setting.name, &setting.value)).collect();
        let keyed: Vec<_> = forms.settings.iter().filter(|setting| setting.is_keyed()).collect();
        let settable = |uniform: &Uniform| {
            let element = match (uniform.layout, uniform.element_capacity()) {
                (layout @ (Numbers::Mat3 | Numbers::Mat4), _) | (layout, 1) => layout.word().into(),
                (layout, width @ 2..=4) => format!("vec{width}<{}>", layout.word()),
                (layout, width) => format!("{width} × {}", layout.word()),
            };
            Settable {
                name: uniform.name.clone(),
                ty: if uniform.length == 0 {
                    element
                } else {
                    format!("array<{element}, {}>", uniform.length)
                },
                numbers: uniform.capacity(),
                value: values.get(&uniform.name).map(|value| (*value).clone()),
                overwritten: overwrites.touches(uniform),
                keyed: keyed.iter().any(|setting| setting.overlaps(&uniform.name)),
            }
        };
        forms.uniforms.iter().filter(|uniform| !uniform.repeats).map(settable).collect()
    }
}

impl Setting {
    /// Whether setting `name` writes where this does: one of the two names is the other, or an element of it.
    pub fn overlaps(&self, name: &str) -> bool {
        // A uniform may have the name of a layer, whose own uniforms are no elements of it.
        let is_element = |of: &str, name: &str| {
            name.rsplit_once('.').is_some_and(|(array, index)| array == of && index.parse::<u32>().is_ok())
        };
        self.name == name || is_element(&self.name, name) || is_element(name, &self.name)
    }

    /// A starting value that is not a control.
    pub fn plain(name: &str, value: &[f64]) -> Self {
        Self { name: name.into(), value: value.to_vec(), ..Self::blank() }
    }
}
