//! The built-in inputs that a `write-buffer` can write.
//!
//! The table at the end is the only statement of their layout. It gives the Rust structs that the engine
//! fills, the WGSL structs that the compiler declares, and the layouts of the browser player. An input's
//! bytes are part of the file format, so a new field goes into a new input.

use super::declare::first;
use super::doc::{Doc, doc_of};

/// The layout of one input.
#[derive(Debug)]
pub struct Input {
    /// Its name in a document, as in `:data pngine-inputs`.
    pub word: &'static str,
    /// The name of its struct in WGSL.
    #[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "the loader writes no WGSL"))]
    pub wgsl_name: &'static str,
    #[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "the loader has no editor"))]
    pub doc: Doc,
    /// They follow each other with no padding.
    pub fields: &'static [InputField],
}

#[derive(Debug)]
#[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "the loader needs only sizes"))]
pub struct InputField {
    /// Its name in WGSL and in JavaScript.
    pub name: &'static str,
    /// Its type in WGSL.
    pub ty: &'static str,
    /// In bytes.
    pub size: u32,
    pub doc: Doc,
}

impl Input {
    /// In bytes.
    pub fn size(&self) -> u32 {
        self.fields.iter().map(|field| field.size).sum()
    }

    /// Where the field of that name starts, in bytes.
    #[cfg(feature = "compiler")]
    pub fn offset(&self, name: &str) -> Option<u32> {
        let position = self.fields.iter().position(|field| field.name == name)?;
        Some(self.fields[..position].iter().map(|field| field.size).sum())
    }

    /// The declaration of its struct in WGSL, on one line.
    #[cfg(feature = "compiler")]
    pub fn wgsl_struct(&self) -> String {
        let members: Vec<_> =
            self.fields.iter().map(|field| format!("{}: {}", field.name, field.ty)).collect();
        format!("struct {} {{ {} }}", self.wgsl_name, members.join(", "))
    }
}

/// A bit for each key code: code `k` is bit `k % 32` of word `k / 32`.
pub type KeyBits = [u32; 8];

/// A type that a field of an input can have.
trait FieldType {
    const WGSL: &'static str;

    fn write(&self, bytes: &mut Vec<u8>);
}

impl FieldType for f32 {
    const WGSL: &'static str = "f32";

    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.to_le_bytes());
    }
}

impl FieldType for u32 {
    const WGSL: &'static str = "u32";

    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.to_le_bytes());
    }
}

impl FieldType for KeyBits {
    /// The elements of an array in a uniform buffer are 16 bytes apart.
    const WGSL: &'static str = "array<vec4u, 2>";

    fn write(&self, bytes: &mut Vec<u8>) {
        self.iter().for_each(|word| word.write(bytes));
    }
}

/// Declares inputs. A field reads `name: Type`, or `name as "nameInWgsl": Type`.
macro_rules! inputs {
    ($(
        $(#[$($meta:tt)*])*
        $name:ident = $word:literal {$(
            $(#[$($field_meta:tt)*])*
            $field:ident $(as $wgsl:literal)?: $ty:ty,
        )*}
    )*) => {
        /// Every built-in input.
        pub const INPUTS: &[Input] = &[$(
            Input {
                word: $word,
                wgsl_name: stringify!($name),
                doc: doc_of!($([$($meta)*])*),
                fields: &[$(InputField {
                    name: first!($($wgsl,)? stringify!($field)),
                    ty: <$ty>::WGSL,
                    size: size_of::<$ty>() as u32,
                    doc: doc_of!($([$($field_meta)*])*),
                },)*],
            },
        )*];

        $(
            $(#[$($meta)*])*
            pub struct $name {
                $($(#[$($field_meta)*])* pub $field: $ty,)*
            }

            impl $name {
                /// Appends the bytes that a buffer is given.
                pub fn write(&self, bytes: &mut Vec<u8>) {
                    $(self.$field.write(bytes);)*
                }
            }
        )*
    };
}

inputs! {
    /// The time in seconds, the size of the canvas in pixels, and its width over its height.
    PngineInputs = "pngine-inputs" {
        time: f32,
        width: f32,
        height: f32,
        aspect: f32,
    }

    /// As `pngine-inputs`, without `aspect`.
    SceneTimeInputs = "scene-time-inputs" {
        time: f32,
        width: f32,
        height: f32,
    }

    /// The mouse or finger. All fields are 0 until it does something.
    PointerInputs = "pointer-inputs" {
        /// Where it is, from 0 at the top left to 1 at the bottom right.
        x: f32,
        /// Where it is, from 0 at the top left to 1 at the bottom right.
        y: f32,
        /// Where it was last pressed; negated once it is released.
        click_x as "clickX": f32,
        /// Where it was last pressed; negated once it is released.
        click_y as "clickY": f32,
        /// How far it has moved since the last draw.
        dx: f32,
        /// How far it has moved since the last draw.
        dy: f32,
        /// Primary 1 + secondary 2 + middle 4 + back 8 + forward 16.
        buttons: f32,
        /// From 0 to 1. A mouse gives 0.5 while a button is down.
        pressure: f32,
        /// Shift 1 + Ctrl 2 + Alt 4 + Meta 8 + Space 16.
        modifiers: f32,
        /// How far it has scrolled since the last draw, positive to the right and down. 100 pixels are 1, and
        /// so is a notch of a wheel, or roughly so in a browser, which leaves out scrolling past the piece.
        scroll_x as "scrollX": f32,
        /// How far it has scrolled since the last draw, positive to the right and down. 100 pixels are 1, and
        /// so is a notch of a wheel, or roughly so in a browser, which leaves out scrolling past the piece.
        scroll_y as "scrollY": f32,
        /// Padding.
        padding as "_pad": f32,
    }

    /// The time, the size and the number of the draw. A pass of a graph has it as `pngine`.
    FrameInputs = "frame-inputs" {
        /// Seconds since the start.
        time: f32,
        /// The size of the canvas in pixels; in a `pass`, of that pass.
        width: f32,
        /// The size of the canvas in pixels; in a `pass`, of that pass.
        height: f32,
        /// The width over the height.
        aspect: f32,
        /// The number of the draw, from 0.
        frame: u32,
        /// In a `pass` with `:repeat`, the number of the run in this draw, from 0. Elsewhere it is 0, for a
        /// `sequence` to count in with `:counter-offset 20`.
        iteration: u32,
        /// Seconds a draw: 1 over the frame rate.
        delta: f32,
        /// 1 in the first draw at each size, else 0. Pictures keep the texels that still fit, so this is when
        /// to start accumulating again.
        resized: u32,
    }

    /// A bit for each key. With *k* as JavaScript's `keyCode` for that place on a US keyboard, it is
    /// `down[k / 128][k / 32 % 4] >> (k % 32) & 1`.
    KeyboardInputs = "keyboard-inputs" {
        /// The keys that are held. A press shows for at least one draw.
        down: KeyBits,
        /// The keys that went down since the last draw.
        pressed: KeyBits,
        /// The keys that have been pressed an odd number of times.
        toggled: KeyBits,
    }

    /// The date, as in Shadertoy's `iDate`.
    DateInputs = "date-inputs" {
        /// The year.
        year: f32,
        /// The month, from 0.
        month: f32,
        /// The day, from 1.
        day: f32,
        /// Seconds since midnight.
        seconds: f32,
    }

    /// The latest drag with the primary button, as in Shadertoy's `iMouse`: in whole pixels from the bottom
    /// left, and all 0 until the first press.
    DragInputs = "drag-inputs" {
        /// Where it is, or where the button came up.
        x: f32,
        /// Where it is, or where the button came up.
        y: f32,
        /// Where it began; negative while the button is up.
        start_x as "startX": f32,
        /// Where it began; negative in all but the drag's first draw.
        start_y as "startY": f32,
    }

    /// The place on the timeline. In a pass of a graph, `pngine` has these too.
    TimelineInputs = "timeline-inputs" {
        /// From 0 to 1 over the timeline's `:duration`. It is 0 if there is none.
        progress: f32,
        /// The time in beats, at the timeline's `:bpm`.
        beat: f32,
    }
}
