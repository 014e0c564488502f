//! Random compute shaders that record what they compute. Each statement has a line of its own.

use super::expressions::{Function, Name, Phase, Scalar, Scope, Type};
use super::resources::{DECLARATIONS, USES};
use crate::dice::Dice;

/// The words that record floats, then those that record integers. A struct follows them.
pub const RECORDS: usize = 64;

const RECORDING: &str = "\
struct Out { floats: array<f32, 64>, integers: array<u32, 64>, laid_out: Layout }
@group(0) @binding(0) var<storage, read_write> out: Out;
@group(0) @binding(1) var<uniform> constants: Layout;
@group(0) @binding(2) var<storage> inputs: Layout;
var<private> counts: vec2u;
var<private> zero: u32;
var<workgroup> tally: array<atomic<i32>, 2>;
fn put_float(x: f32) { out.floats[counts.x % 64] = x; counts.x++; }
fn put_integer(x: u32) { out.integers[counts.y % 64] = x; counts.y++; }";

const STORAGE: &str = "storage, read_write";

pub struct Program {
    pub code: String,
    /// Values for some of its overrides.
    pub constants: Vec<(String, f64)>,
}

struct Writer {
    scope: Scope,
    structs: Vec<Type>,
    lines: Vec<String>,
    count: usize,
    constants: Vec<(String, f64)>,
    /// Of the function being written.
    result: Option<Type>,
}

pub fn program(dice: Dice) -> Program {
    let scope = Scope { dice, names: Vec::new(), functions: Vec::new() };
    let (structs, lines, constants) = Default::default();
    let mut writer = Writer { scope, structs, lines, count: 0, constants, result: None };
    writer.module();
    Program { code: writer.lines.join("\n"), constants: writer.constants }
}

impl Writer {
    fn dice(&mut self) -> &mut Dice {
        &mut self.scope.dice
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.count += 1;
        format!("{stem}{}", self.count)
    }

    fn declare(&mut self, text: String, ty: Type, phase: Phase, space: Option<&'static str>) {
        self.scope.names.push(Name { text, ty, phase, space });
    }

    fn scalar(&mut self) -> Scalar {
        use Scalar::{Bool, Float, Signed, Unsigned};
        self.dice().pick(&[Float, Float, Float, Signed, Signed, Unsigned, Unsigned, Bool])
    }

    fn ty(&mut self) -> Type {
        match self.dice().below(12) {
            0 => Type::Matrix(self.dice().between(2, 4), self.dice().between(2, 4)),
            1 => Type::Array(Box::new(self.ty()), self.dice().between(1, 3)),
            2 if !self.structs.is_empty() => self.scope.dice.pick(&self.structs),
            3..7 => Type::Numbers(1, self.scalar()),
            _ => Type::Numbers(self.dice().between(2, 4), self.scalar()),
        }
    }

    /// A struct that any buffer can hold.
    fn layout(&mut self, name: &str, inner: Option<&Type>) -> Type {
        let mut members = Vec::new();
        let mut line = format!("struct {name} {{");
        for index in 0..self.dice().between(1, 4) {
            let scalar = self.dice().pick(&[Scalar::Float, Scalar::Float, Scalar::Signed, Scalar::Unsigned]);
            let size = self.dice().between(2, 4);
            let ty = match (self.dice().below(8), inner) {
                (0 | 1, _) => Type::Matrix(self.dice().between(2, 4), size),
                (2, _) => Type::Array(Box::new(Type::Numbers(size.max(3), scalar)), 2),
                (3, Some(inner)) => inner.clone(),
                (4, Some(inner)) => Type::Array(Box::new(inner.clone()), 2),
                _ => Type::Numbers(self.dice().between(1, 4), scalar),
            };
            let attribute = match (self.dice().below(6), &ty) {
                _ if index == 0 => "@align(16) ",
                (0, Type::Numbers(..)) => "@size(24) ",
                (1, Type::Numbers(..)) => "@align(4 << 2) ",
                _ => "",
            };
            line += &format!(" {attribute}m{index}: {},", ty.name());
            members.push(ty);
        }
        self.lines.push(line + " }");
        Type::Struct(name.into(), members)
    }

    fn module(&mut self) {
        let inner = self.layout("Inner", None);
        let layout = self.layout("Layout", Some(&inner));
        self.lines.extend(RECORDING.lines().chain(DECLARATIONS.lines()).map(String::from));
        for (text, space) in [("out.laid_out", STORAGE), ("constants", "uniform"), ("inputs", "storage")] {
            self.declare(text.into(), layout.clone(), Phase::Runtime, Some(space));
        }
        let members: Vec<_> = (0..self.dice().between(1, 3)).map(|_| self.ty()).collect();
        let listed: Vec<_> =
            members.iter().zip(0..).map(|(ty, index)| format!("m{index}: {}", ty.name())).collect();
        self.lines.push(format!("struct Plain {{ {} }}", listed.join(", ")));
        self.structs = vec![inner, Type::Struct("Plain".into(), members)];
        (0..self.dice().between(2, 7)).for_each(|_| self.global());
        (0..self.dice().between(0, 3)).for_each(|_| self.function());

        let uses = format!("_ = &out; _ = &constants; _ = &inputs; {USES}");
        self.lines.push(format!("@compute @workgroup_size(1) fn main() {{ {uses}"));
        self.result = None;
        (0..self.dice().between(3, 8)).for_each(|_| self.statement(2, false));
        for _ in 0..3 {
            let value = self.scope.resource_read();
            self.lines.push(format!("put_integer({value});"));
        }
        self.record_variables();
        self.lines.push("}".into());
    }

    /// `: type`, or nothing for an expression that has a type of its own to offer.
    fn annotation(&mut self, ty: &Type, value: &str) -> String {
        let is_evident = value.starts_with(&ty.name());
        if self.dice().one_in(if is_evident { 2 } else { 12 }) {
            String::new()
        } else {
            format!(": {}", ty.name())
        }
    }

    fn constant(&mut self) {
        let (name, ty) = (self.fresh("c"), self.ty());
        let value = self.scope.expression(&ty, Phase::Constant, 2);
        let stated = if self.dice().one_in(3) { format!(": {}", ty.name()) } else { String::new() };
        self.lines.push(format!("const {name}{stated} = {value};"));
        self.declare(name, ty, Phase::Constant, None);
    }

    fn global(&mut self) {
        let (name, ty) = (self.fresh("g"), self.ty());
        match self.dice().below(6) {
            0 | 1 => {
                let ty = Type::Numbers(1, self.scalar());
                let value = self.scope.expression(&ty, Phase::Override, 2);
                self.lines.push(format!("override {name}: {} = {value};", ty.name()));
                if self.dice().one_in(2) {
                    let given = if ty == Type::Numbers(1, Scalar::Bool) { 1 } else { self.dice().below(6) };
                    self.constants.push((name.clone(), given as f64));
                }
                self.declare(name, ty, Phase::Override, None);
            }
            2 => {
                let value = self.scope.expression(&ty, Phase::Override, 2);
                let stated = self.annotation(&ty, &value);
                self.lines.push(format!("var<private> {name}{stated} = {value};"));
                self.declare(name, ty, Phase::Runtime, Some("private"));
            }
            3 => {
                let space = self.dice().word("private workgroup");
                self.lines.push(format!("var<{space}> {name}: {};", ty.name()));
                self.declare(name, ty, Phase::Runtime, Some(space));
            }
            _ => self.constant(),
        }
    }

    /// A variable that `fits`, and the type of it or of some part of it that has an address.
    fn place(&mut self, fits: impl Fn(&'static str) -> bool) -> Option<(&'static str, Type)> {
        let variables: Vec<_> =
            self.scope.names.iter().filter(|it| it.space.is_some_and(&fits)).cloned().collect();
        let Name { mut ty, space, .. } = (!variables.is_empty()).then(|| self.dice().pick(&variables))?;
        while !matches!(ty, Type::Numbers(..)) && !self.dice().one_in(3) {
            ty = self.dice().pick(&ty.parts()).0;
        }
        Some((space?, ty))
    }

    fn function(&mut self) {
        let (name, outer) = (self.fresh("f"), self.scope.names.len());
        let (mut parameters, mut listed) = (Vec::new(), Vec::new());
        for _ in 0..self.dice().between(0, 3) {
            let parameter = self.fresh("p");
            let (space, ty) = match self.dice().below(3) {
                0 => (None, self.ty()),
                1 => (Some("function"), Type::Numbers(self.dice().between(2, 4), Scalar::Float)),
                _ => {
                    self.place(|_| true).map(|(space, ty)| (Some(space), ty)).expect("buffers are variables")
                }
            };
            listed.push(match space {
                Some(STORAGE) => format!("{parameter}: ptr<storage, {}, read_write>", ty.name()),
                Some(space) => format!("{parameter}: ptr<{space}, {}>", ty.name()),
                None => format!("{parameter}: {}", ty.name()),
            });
            let text = if space.is_some() { format!("(*{parameter})") } else { parameter };
            self.declare(text, ty.clone(), Phase::Runtime, space);
            parameters.push((ty, space));
        }
        let result = if self.dice().one_in(2) { self.ty() } else { Type::Numbers(1, self.scalar()) };
        self.lines.push(format!("fn {name}({}) -> {} {{", listed.join(", "), result.name()));
        self.result = Some(result.clone());
        (0..self.dice().between(0, 3)).for_each(|_| self.statement(1, false));
        let value = self.scope.expression(&result, Phase::Runtime, 2);
        let line = if self.dice().one_in(6) {
            format!("loop {{ return {value}; }}")
        } else {
            format!("return {value};")
        };
        self.lines.extend([line, "}".into()]);
        self.scope.names.truncate(outer);
        self.scope.functions.push(Function { name, parameters, result });
    }

    fn block(&mut self, opening: String, depth: usize, is_in_loop: bool) {
        let outer = self.scope.names.len();
        self.lines.push(opening + " {");
        (0..self.dice().between(1, 3)).for_each(|_| self.statement(depth, is_in_loop));
        self.lines.push("}".into());
        self.scope.names.truncate(outer);
    }

    fn statement(&mut self, depth: usize, is_in_loop: bool) {
        let ty = self.ty();
        match self.dice().below(if depth > 0 { 20 } else { 16 }) {
            0 => self.constant(),
            1..5 => self.local(ty),
            5..8 => self.assignment(),
            8 => {
                let value = self.scope.inexact();
                self.lines.push(format!("put_float({value});"));
            }
            9 if self.dice().one_in(3) => {
                let (name, ty) = (
                    self.dice().word("Add Sub Max Min And Or Xor Exchange"),
                    Type::Numbers(1, Scalar::Signed),
                );
                let value = self.scope.expression(&ty, Phase::Runtime, 1);
                self.record(format!("atomic{name}(&tally[counts.y % 2], {value})"), ty);
            }
            9 => self.pointer(),
            10..12 => self.call(),
            12 if is_in_loop || self.result.is_some() => {
                let jump = match self.result.clone().filter(|_| !is_in_loop) {
                    Some(result) => format!("return {}", self.scope.expression(&result, Phase::Runtime, 1)),
                    None => self.dice().word("break continue").into(),
                };
                let condition = self.condition();
                self.lines.push(format!("if {condition} {{ {jump}; }}"));
            }
            12..16 => {
                let phase =
                    self.dice().pick(&[Phase::Constant, Phase::Override, Phase::Runtime, Phase::Runtime]);
                let value = self.scope.expression(&ty, phase, 3);
                self.record(value, ty);
            }
            _ => self.control(depth - 1, is_in_loop),
        }
    }

    fn condition(&mut self) -> String {
        self.scope.expression(&Type::Numbers(1, Scalar::Bool), Phase::Runtime, 2)
    }

    fn control(&mut self, depth: usize, is_in_loop: bool) {
        let counter = self.fresh("i");
        match self.dice().below(5) {
            0 => {
                let condition = self.condition();
                self.block(format!("if {condition}"), depth, is_in_loop);
                self.block("else".into(), depth, is_in_loop);
            }
            1 => {
                let selector = self.scope.expression(&Type::Numbers(1, Scalar::Unsigned), Phase::Runtime, 1);
                self.lines.push(format!("switch {selector} % 4 {{"));
                self.block("case 0, 1 + 1".into(), depth, is_in_loop);
                self.block("case 3, default".into(), depth, is_in_loop);
                self.lines.push("}".into());
            }
            kind => {
                let start = self.dice().pick(&[" = 0", ": i32"]);
                self.declare(counter.clone(), Type::Numbers(1, Scalar::Signed), Phase::Runtime, None);
                if kind == 2 {
                    self.block(
                        format!("for (var {counter}{start}; {counter} < 3; {counter}++)"),
                        depth,
                        true,
                    );
                } else if kind == 3 {
                    self.block(
                        format!("var {counter}{start}; while {counter} < 3 {{ {counter}++;"),
                        depth,
                        true,
                    );
                    self.lines.push("}".into());
                } else {
                    self.block(format!("var {counter}{start}; loop {{"), depth, true);
                    self.lines.push(format!("continuing {{ {counter} += 1; break if {counter} > 2; }} }}"));
                }
                self.scope.names.pop();
            }
        }
    }

    fn local(&mut self, ty: Type) {
        let (mut name, keyword) = (self.fresh("v"), self.dice().word("let var"));
        let value = self.scope.expression(&ty, Phase::Runtime, 2);
        // Now and then it hides a variable of the same type, which pointers may still reach.
        let is_alike = |other: &&Name| other.ty == ty && other.text.starts_with('g');
        if let Some(hidden) = self.scope.names.iter().find(is_alike).filter(|it| it.space == Some("private"))
        {
            name = hidden.text.clone();
        }
        let stated = self.annotation(&ty, &value);
        let is_blank = keyword == "var" && self.dice().one_in(3);
        let rest = if is_blank { format!(": {}", ty.name()) } else { format!("{stated} = {value}") };
        self.lines.push(format!("{keyword} {name}{rest};"));
        self.declare(name, ty, Phase::Runtime, (keyword == "var").then_some("function"));
    }

    fn pointer(&mut self) {
        let Some((space, ty)) = self.place(|_| true) else { return };
        let Some(target) = self.scope.named(&ty, Phase::Runtime, 2, |name| name.space == Some(space)) else {
            return;
        };
        let name = self.fresh("q");
        self.lines.push(format!("let {name} = &{target};"));
        self.declare(format!("(*{name})"), ty, Phase::Runtime, Some(space));
    }

    fn call(&mut self) {
        let Some(function) =
            (!self.scope.functions.is_empty()).then(|| self.scope.dice.pick(&self.scope.functions))
        else {
            return;
        };
        for (ty, _) in function.parameters.iter().filter(|(_, space)| *space == Some("function")) {
            let (name, whole) = (self.fresh("v"), Type::Array(Box::new(ty.clone()), 2));
            self.lines.push(format!("var {name}: {};", whole.name()));
            self.declare(name, whole, Phase::Runtime, Some("function"));
        }
        if let Some(call) = self.scope.call(&function.result, 2) {
            self.record(call, function.result);
        }
    }

    fn assignment(&mut self) {
        let Some((space, mut ty)) = self.place(|space| !matches!(space, "uniform" | "storage")) else {
            return;
        };
        if let (Type::Numbers(_, scalar), true) = (&ty, self.scope.dice.one_in(3)) {
            ty = Type::Numbers(1, *scalar);
        }
        let Some(mut target) = self.scope.named(&ty, Phase::Runtime, 2, |name| name.space == Some(space))
        else {
            return;
        };
        if let (Type::Numbers(3.., scalar), true) = (&ty, self.scope.dice.one_in(4)) {
            (ty, target) = (Type::Numbers(2, *scalar), target + ".zx");
        }
        let operator = self.dice().word(match ty {
            Type::Numbers(_, Scalar::Float) | Type::Matrix(..) => "= += -=",
            Type::Numbers(_, Scalar::Bool) => "= &= |=",
            Type::Numbers(..) => "= += -= *= ^= |= &=",
            _ => "=",
        });
        let value = self.scope.expression(&ty, Phase::Runtime, 2);
        self.lines.push(format!("{target} {operator} {value};"));
    }

    /// Records one number of `value`.
    fn record(&mut self, mut value: String, mut ty: Type) {
        while !matches!(ty, Type::Numbers(1, _)) {
            let (part, selector) = self.dice().pick(&ty.parts());
            (value, ty) = (value + &selector, part);
        }
        self.lines.push(match ty {
            Type::Numbers(_, Scalar::Float) => format!("put_float({value});"),
            Type::Numbers(_, Scalar::Signed) => format!("put_integer(u32(i32({value})));"),
            _ => format!("put_integer(u32({value}));"),
        });
    }

    fn record_variables(&mut self) {
        for Name { text, ty, .. } in self.scope.names.clone() {
            self.record(text, ty);
        }
    }
}
