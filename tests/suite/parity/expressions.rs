//! Random expressions of a given type.
//!
//! Floats are small multiples of a quarter, and go only through operations that are exact on those, so that
//! every correct compiler takes the same branches. The other functions are used last, on what is recorded.

use crate::dice::Dice;

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Float,
    Signed,
    Unsigned,
    Bool,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    /// A vector of this many numbers, or a scalar if that is 1.
    Numbers(usize, Scalar),
    Matrix(usize, usize),
    Array(Box<Type>, usize),
    /// Its name, and the types of its members `m0`, `m1` and so on.
    Struct(String, Vec<Type>),
}

impl Type {
    pub fn name(&self) -> String {
        match self {
            Self::Numbers(1, scalar) => ["f32", "i32", "u32", "bool"][*scalar as usize].into(),
            Self::Numbers(size, scalar) => {
                format!("vec{size}{}", ["f", "i", "u", "<bool>"][*scalar as usize])
            }
            Self::Matrix(columns, rows) => format!("mat{columns}x{rows}f"),
            Self::Array(element, count) => format!("array<{}, {count}>", element.name()),
            Self::Struct(name, _) => name.clone(),
        }
    }

    /// Each part's type, and the text that selects it.
    pub fn parts(&self) -> Vec<(Type, String)> {
        let indexed = |ty: Type, count| (0..count).map(|index| (ty.clone(), format!("[{index}]"))).collect();
        match self {
            Self::Numbers(1, _) => Vec::new(),
            Self::Numbers(size, scalar) => indexed(Self::Numbers(1, *scalar), *size),
            Self::Matrix(columns, rows) => indexed(Self::Numbers(*rows, Scalar::Float), *columns),
            Self::Array(element, count) => indexed(*element.clone(), *count),
            Self::Struct(_, members) => {
                members.iter().cloned().zip((0..).map(|at| format!(".m{at}"))).collect()
            }
        }
    }

    fn holds(&self, wanted: &Self) -> bool {
        self == wanted || self.parts().iter().any(|(part, _)| part.holds(wanted))
    }
}

/// When a value is known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Constant,
    Override,
    Runtime,
}

/// Something that an expression may name.
#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub ty: Type,
    pub phase: Phase,
    /// The address space of a variable.
    pub space: Option<&'static str>,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    /// Each parameter's type, and its address space if it is a pointer.
    pub parameters: Vec<(Type, Option<&'static str>)>,
    pub result: Type,
}

/// Forms of expression, in which `T` is an expression of the type that is wanted, and `E` one of its scalar.
/// `F`, `I`, `U` and `B` are floats, signed and unsigned integers and `bool`s of its size; `X` is one `u32`
/// and `Y` one `bool`. `V`, `J` and `M` are a float vector, an integer vector and a square matrix of one
/// size. `N` is the name of the type that is wanted.
const ANY: &str = "select(T, T, Y); select(T, T, B); N(T); N(B); (T)";
const NUMBERS: &str = "\
    (T + T); (T - T); (T * T); (T * E); (E - T); min(T, T); max(T, T); abs(T); clamp(T, N(1), N(3))";
const FLOATS: &str = "\
    (-T); (T / 4); (T % 2); floor(T); ceil(T); round(T); trunc(T); fract(T); sign(T); saturate(T); \
    step(T, T); fma(T, T, T); mix(T, T, T); mix(T, T, E); modf(T).fract; modf(T).whole; frexp(T).fract; \
    N(I % 16); N(U % 16u); ldexp(T, I % 3); (T--T)";
const INTEGERS: &str = "\
    (T & T); (T | T); (T ^ T); (~T); (T / (T | N(1))); (T % (E | 1)); (T / T); (T % T); \
    ((T & N(255)) << (U % 20)); (T >> (U % 32)); (T << U); countOneBits(T); countLeadingZeros(T); \
    countTrailingZeros(T); firstLeadingBit(T); firstTrailingBit(T); reverseBits(T); \
    extractBits(T, X % 20, X % 14); insertBits(T, T, X % 20, X % 14); N(F); N(I); N(U); bitcast<N>(I); \
    bitcast<N>(U)";
const SIGNED: &str = "(-T); sign(T); frexp(abs(F) + 0.5).exp";
const BOOLS: &str = "\
    (!T); (T & T); (T | T); (T != T); (F < F); (F >= F); (I <= I); (U > U); (I == I); N(F); N(I)";
const ONE_FLOAT: &str = "dot(V, V); determinant(M)";
const ONE_SIGNED: &str = "dot(J, J); dot4I8Packed(X, X); unpack4xI8(X).z";
const ONE_UNSIGNED: &str = "\
    dot4U8Packed(X, X); unpack4xU8(X).y; pack4xI8(vec4(I, 2, -3, I)); pack4xI8Clamp(vec4(I, 200, -3, I)); \
    pack4xU8(vec4(U, 2, 300, U)); pack4xU8Clamp(vec4(U, 2, 300, U)); \
    pack4x8unorm(vec4(floor(F), 0.2, 0.4, 2)); pack4x8snorm(vec4(floor(F), 0.2, -0.4, 2)); \
    pack2x16unorm(vec2(floor(F), 0.2)); pack2x16snorm(vec2(floor(F), -0.2)); \
    pack2x16float(vec2(floor(F) % 8 + 16, 0.75))";
const ONE_BOOL: &str = "(T && T); (T || T); all(V < V); any(J == J)";
const VECTORS: &str = "(M * T); (T * M); reflect(T, T); faceForward(T, T, T)";
const MATRICES: &str = "(T + T); (T - T); (T * E); (E * T); N(T); (T * M)";
/// `A` is a float from -2 to 2.
const INEXACT: &str = "\
    sin(A); cos(A); tan(A / 2); asin(A / 4); acos(A / 4); atan(A); sinh(A); cosh(A); tanh(A); asinh(A); \
    acosh(A + 4); atanh(A / 4); exp(A); exp2(A); log(A + 3); log2(A + 3); sqrt(A + 3); \
    inverseSqrt(A + 3); pow(A + 3, A); atan2(A, A + 3); degrees(A); radians(A); A / (A + 3); length(V); \
    distance(V, V); normalize(abs(V) + 1).y; smoothstep(-1, 2, A); smoothstep(A - 3, 2, A); \
    quantizeToF16(A / 3); refract(vec2(0.6, -0.8), vec2(0, 1), A / 8).y; \
    cross(vec3(A, A, A), vec3(A, 1, A)).x; unpack4x8unorm(X).y; unpack4x8snorm(X).z; \
    unpack2x16unorm(X).x; unpack2x16snorm(X).y; unpack2x16float(X & 0x3fff3fff).y; \
    bitcast<f32>((X & 0xffffff) | 0x3f000000)";

/// Reads of the [resources](super::resources) as a `u32`. `K` is an index that may be out of range. `P` and `Q` are
/// vectors of two and of three of them.
const RESOURCE_READS: &str = "\
    bitcast<u32>(tail[K][K]); bitcast<u32>((&tail)[K].x); textureLoad(plane, P, 0).x; textureLoad(plane, P, K).x; \
    textureDimensions(plane, K).x; textureLoad(layers, P, K, K).x; textureLoad(volume, Q, 0).x; \
    textureLoad(row, K, 0).x; textureLoad(stored, P).x; u32(textureLoad(samples, P, K).x); \
    u32(textureLoad(depths, P, K) * 2)";

/// What is in scope, and the choices to come.
pub struct Scope {
    pub dice: Dice,
    pub names: Vec<Name>,
    pub functions: Vec<Function>,
}

impl Scope {
    /// An expression of type `ty`, or of an abstract one that converts to it, that is known by `phase`.
    pub fn expression(&mut self, ty: &Type, phase: Phase, depth: usize) -> String {
        // A part that is known sooner than the whole is what constant evaluators get wrong.
        let sooner = self.dice.pick(&[Phase::Constant, Phase::Override]);
        let phase = if self.dice.one_in(5) { phase.min(sooner) } else { phase };
        let found = match self.dice.below(10) {
            0..3 => self.named(ty, phase, depth, |_| true),
            3 if depth > 0 && phase == Phase::Runtime => self.call(ty, depth - 1),
            4 if depth > 0 => Some(self.selected(ty, phase, depth - 1)),
            5..9 if depth > 0 => self.form(ty).map(|form| self.fill(form, ty, phase, depth - 1)),
            5..8 => self.named(ty, phase, depth, |_| true),
            _ => None,
        };
        found.unwrap_or_else(|| self.constructed(ty, phase, depth.saturating_sub(1)))
    }

    /// An `f32` that compilers may round differently.
    pub fn inexact(&mut self) -> String {
        let (form, phase) =
            (self.one_of(&[INEXACT]), self.dice.pick(&[Phase::Constant, Phase::Override, Phase::Runtime]));
        self.fill(form, &Type::Numbers(1, Scalar::Float), phase, 1)
    }

    /// A `u32` from a texture or from an array whose length is its buffer's.
    pub fn resource_read(&mut self) -> String {
        let form = self.one_of(&[RESOURCE_READS]);
        let pieces = super::words(form).into_iter().map(|piece| match piece {
            "K" => self.any_indices(1, 1),
            "P" => self.any_indices(2, 1),
            "Q" => self.any_indices(3, 1),
            _ => piece.into(),
        });
        pieces.collect()
    }

    /// `size` integers that are often out of range. They are no constants, for which that would be an error.
    fn any_indices(&mut self, size: usize, depth: usize) -> String {
        let ty = Type::Numbers(size, self.dice.pick(&[Scalar::Signed, Scalar::Unsigned]));
        let (value, name) = (self.expression(&ty, Phase::Runtime, depth), ty.name());
        let limit = self.dice.pick(&["", " % 6"]);
        format!("{name}({value}){limit} + {name}({}(zero))", Type::Numbers(size, Scalar::Unsigned).name())
    }

    fn one_of(&mut self, families: &[&'static str]) -> &'static str {
        self.dice.pick(&families.iter().flat_map(|forms| forms.split("; ")).collect::<Vec<_>>())
    }

    fn form(&mut self, ty: &Type) -> Option<&'static str> {
        let families: &[&'static str] = match ty {
            Type::Numbers(1, Scalar::Float) => &[ANY, NUMBERS, FLOATS, ONE_FLOAT],
            Type::Numbers(1, Scalar::Signed) => &[ANY, NUMBERS, INTEGERS, SIGNED, ONE_SIGNED],
            Type::Numbers(1, Scalar::Unsigned) => &[ANY, NUMBERS, INTEGERS, ONE_UNSIGNED],
            Type::Numbers(1, Scalar::Bool) => &[ANY, BOOLS, ONE_BOOL, ONE_BOOL],
            Type::Numbers(_, Scalar::Float) => &[ANY, NUMBERS, FLOATS, VECTORS],
            Type::Numbers(_, Scalar::Signed) => &[ANY, NUMBERS, INTEGERS, SIGNED],
            Type::Numbers(_, Scalar::Unsigned) => &[ANY, NUMBERS, INTEGERS],
            Type::Numbers(_, Scalar::Bool) => &[ANY, BOOLS],
            Type::Matrix(..) => &[MATRICES],
            Type::Array(..) | Type::Struct(..) => return None,
        };
        Some(self.one_of(families))
    }

    /// `form` with an expression for each capital letter that stands alone.
    fn fill(&mut self, form: &str, ty: &Type, phase: Phase, depth: usize) -> String {
        let (size, scalar) = match *ty {
            Type::Numbers(size, scalar) => (size, scalar),
            Type::Matrix(columns, _) => (columns, Scalar::Float),
            _ => unreachable!("only numbers have forms"),
        };
        let wide = if size > 1 { size } else { self.dice.between(2, 4) };
        let pieces = super::words(form).into_iter().map(|piece| {
            let part = match piece {
                "N" => return ty.name(),
                "A" => return format!("clamp({}, -2, 2)", self.expression(ty, phase, depth)),
                "T" => ty.clone(),
                "E" => Type::Numbers(1, scalar),
                "F" => Type::Numbers(size, Scalar::Float),
                "I" => Type::Numbers(size, Scalar::Signed),
                "U" => Type::Numbers(size, Scalar::Unsigned),
                "B" => Type::Numbers(size, Scalar::Bool),
                "X" => Type::Numbers(1, Scalar::Unsigned),
                "Y" => Type::Numbers(1, Scalar::Bool),
                "V" => Type::Numbers(wide, Scalar::Float),
                "J" => Type::Numbers(wide, Scalar::Signed),
                "M" => Type::Matrix(wide, wide),
                _ => return piece.into(),
            };
            self.expression(&part, phase, depth)
        });
        pieces.collect()
    }

    pub fn literal(&mut self, scalar: Scalar) -> String {
        let is_extreme = self.dice.one_in(12);
        let word = self.dice.word(match scalar {
            Scalar::Float if is_extreme => "2 0 1 (-3) 0x1.8p1 25e-2",
            Scalar::Float => "0.0 1.0 0.5 .25 2. 1.75 3f 0.75f 1f (-1.0) (-0.5) (-2.25f) 1.5 2.5",
            Scalar::Signed if is_extreme => "2147483647i i32(-2147483648) 0x7fff0000i (-2147483647i)",
            Scalar::Signed => "0 1 2 3 7 (-1) (-5) 1i 4i (-2i) 100i 13",
            Scalar::Unsigned if is_extreme => "0xffffffffu 0x80000000u 3 9 1 2654435761u",
            Scalar::Unsigned => "0u 1u 2u 3u 5u 8u 31u 200u",
            Scalar::Bool => "true false",
        });
        word.into()
    }

    fn constructed(&mut self, ty: &Type, phase: Phase, depth: usize) -> String {
        let mut name = ty.name();
        if self.dice.one_in(10) {
            return format!("{name}()");
        }
        let parts = match *ty {
            Type::Numbers(1, scalar) => return self.literal(scalar),
            Type::Numbers(_, scalar) if self.dice.one_in(4) => vec![Type::Numbers(1, scalar)],
            Type::Numbers(mut left, scalar) => {
                let sizes = std::iter::from_fn(|| {
                    let size = (left > 0)
                        .then(|| if self.dice.one_in(2) { self.dice.between(1, left) } else { 1 })?;
                    left -= size;
                    Some(size)
                });
                sizes.map(|size| Type::Numbers(size, scalar)).collect()
            }
            Type::Matrix(columns, rows) if self.dice.one_in(3) => {
                vec![Type::Numbers(1, Scalar::Float); columns * rows]
            }
            _ => ty.parts().into_iter().map(|(part, _)| part).collect(),
        };
        if self.dice.one_in(3) {
            name.truncate(match ty {
                Type::Numbers(..) => "vec2".len(),
                Type::Matrix(..) => "mat2x2".len(),
                Type::Array(..) => "array".len(),
                Type::Struct(..) => name.len(),
            });
        }
        let depth = if parts.len() > 4 { 0 } else { depth };
        let parts: Vec<_> = parts.iter().map(|part| self.expression(part, phase, depth)).collect();
        format!("{name}({})", parts.join(", "))
    }

    /// A part of a larger value that is made on the spot.
    fn selected(&mut self, ty: &Type, phase: Phase, depth: usize) -> String {
        let count = self.dice.between(2, 4);
        match *ty {
            Type::Matrix(columns, rows) if self.dice.one_in(2) => {
                format!("transpose({})", self.expression(&Type::Matrix(rows, columns), phase, depth))
            }
            Type::Numbers(size, scalar) if !self.dice.one_in(3) => {
                let letters = self.dice.word("xyzw rgba");
                let picked: String =
                    (0..size).map(|_| char::from(letters.as_bytes()[self.dice.below(count)])).collect();
                format!("{}.{picked}", self.expression(&Type::Numbers(count, scalar), phase, depth))
            }
            _ => {
                let whole = self.expression(&Type::Array(Box::new(ty.clone()), count), phase, depth);
                whole + &self.index(count, phase, depth)
            }
        }
    }

    fn index(&mut self, count: usize, phase: Phase, depth: usize) -> String {
        if phase == Phase::Runtime && self.dice.one_in(3) {
            return format!("[{}]", self.any_indices(1, depth / 2));
        }
        match self.dice.one_in(2) {
            true => format!("[{}]", self.dice.below(count)),
            false => format!(
                "[{} % {count}]",
                self.expression(&Type::Numbers(1, Scalar::Unsigned), phase, depth / 2)
            ),
        }
    }

    /// A name that `fits`, or a part of one, of type `ty`.
    pub fn named(
        &mut self,
        ty: &Type,
        phase: Phase,
        depth: usize,
        fits: impl Fn(&Name) -> bool,
    ) -> Option<String> {
        let usable = self.names.iter().filter(|name| name.phase <= phase && fits(name) && name.ty.holds(ty));
        let usable: Vec<_> = usable.cloned().collect();
        let Name { mut text, ty: mut whole, .. } = (!usable.is_empty()).then(|| self.dice.pick(&usable))?;
        while whole != *ty {
            let parts: Vec<_> = whole.parts().into_iter().filter(|(part, _)| part.holds(ty)).collect();
            let (part, selector) = self.dice.pick(&parts);
            let is_computed = depth > 0 && !matches!(whole, Type::Struct(..));
            text += &if is_computed { self.index(parts.len(), phase, depth - 1) } else { selector };
            whole = part;
        }
        Some(text)
    }

    pub fn call(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let fitting: Vec<_> =
            self.functions.iter().filter(|function| function.result == *ty).cloned().collect();
        let function = (!fitting.is_empty()).then(|| self.dice.pick(&fitting))?;
        let arguments = function.parameters.iter().map(|(ty, space)| match space {
            Some(_) => {
                Some(format!("&{}", self.named(ty, Phase::Runtime, depth, |name| name.space == *space)?))
            }
            None => Some(self.expression(ty, Phase::Runtime, depth)),
        });
        Some(format!("{}({})", function.name, arguments.collect::<Option<Vec<_>>>()?.join(", ")))
    }
}
