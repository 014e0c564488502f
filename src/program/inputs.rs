//! The built-in inputs that a `write-buffer` can write.
//!
//! The table at the end is the only statement of their layout. It gives the Rust structs that the engine
//! fills, the WGSL structs that the compiler declares, and the layouts of the browser player. An input's
//! bytes are part of the file format, so a new field goes into a new input.

use super::declare::first;

/// The layout of one input.
#[derive(Debug)]
pub struct Input {
    /// Its name in a document, as in `:data pngine-inputs`.
    pub word: &'static str,
    /// The name of its struct in WGSL.
    #[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "the loader writes no WGSL"))]
    pub wgsl_name: &'static str,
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
        $(#[$meta:meta])*
        $name:ident = $word:literal { $($(#[$field_meta:meta])* $field:ident $(as $wgsl:literal)?: $ty:ty,)* }
    )*) => {
        /// Every built-in input.
        pub const INPUTS: &[Input] = &[$(
            Input {
                word: $word,
                wgsl_name: stringify!($name),
                fields: &[$(InputField {
                    name: first!($($wgsl,)? stringify!($field)),
                    ty: <$ty>::WGSL,
                    size: size_of::<$ty>() as u32,
                },)*],
            },
        )*];

        $(
            $(#[$meta])*
            pub struct $name {
                $($(#[$field_meta])* pub $field: $ty,)*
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
    PngineInputs = "pngine-inputs" {
        time: f32,
        width: f32,
        height: f32,
        aspect: f32,
    }

    SceneTimeInputs = "scene-time-inputs" {
        time: f32,
        width: f32,
        height: f32,
    }

    PointerInputs = "pointer-inputs" {
        x: f32,
        y: f32,
        click_x as "clickX": f32,
        click_y as "clickY": f32,
        dx: f32,
        dy: f32,
        buttons: f32,
        pressure: f32,
        modifiers: f32,
        scroll_x as "scrollX": f32,
        scroll_y as "scrollY": f32,
        padding as "_pad": f32,
    }

    FrameInputs = "frame-inputs" {
        time: f32,
        width: f32,
        height: f32,
        aspect: f32,
        frame: u32,
        /// Written as 0. It is a place for the `:counter` of a sequence.
        iteration: u32,
        delta: f32,
        resized: u32,
    }

    KeyboardInputs = "keyboard-inputs" {
        down: KeyBits,
        pressed: KeyBits,
        toggled: KeyBits,
    }

    /// The same numbers as Shadertoy's `iDate`.
    DateInputs = "date-inputs" {
        year: f32,
        /// From 0.
        month: f32,
        /// From 1.
        day: f32,
        seconds: f32,
    }

    /// The same numbers as Shadertoy's `iMouse`.
    DragInputs = "drag-inputs" {
        x: f32,
        y: f32,
        start_x as "startX": f32,
        start_y as "startY": f32,
    }
}
