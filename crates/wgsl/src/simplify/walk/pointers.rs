//! Pointer arguments: the rule against aliases, and the copies of functions that spare naga most pointers.
//!
//! naga can pass only a pointer to a whole variable, and only of the `function` or `private` space. For any
//! other, the call goes to a copy of the callee that is made for that path into that variable:
//!
//! ```wgsl
//! fn march(depth: ptr<function, f32>) { … }    fn copy(a: ptr<function, array<Ray, 4>>, b: u32) {
//!                                                let depth = &(*a)[b].depth; … }
//! march(&rays[i].depth);                       copy(&rays, u32(i));
//! ```

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::calls::Call;
use super::functions::{Body, Function};
use super::operand::Operand;
use super::{Edits, Kind, Piece, Symbol, Walk};
use crate::simplify::types::{Length, Space, Type};
use crate::syntax::{Role, Tree};

/// What is done to a variable.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Access(u8);

impl Access {
    pub const NONE: Self = Self(0);
    pub const READ: Self = Self(1);
    /// It may be read too.
    pub const WRITE: Self = Self(2);

    fn conflicts_with(self, other: Self) -> bool {
        self.min(other) != Self::NONE && self.max(other) == Self::WRITE
    }
}

/// A variable, or what a parameter stands for, and the way to a part of it.
#[derive(Clone)]
pub struct Place {
    /// The token that declares the variable or the parameter.
    pub root: usize,
    space: Space,
    /// The type of the whole.
    whole: Type,
    route: Route,
    pub steps: Vec<Step>,
    pub is_in_vector: bool,
    pub is_assignable: bool,
}

/// How new text reaches the whole of a variable.
#[derive(Clone)]
pub enum Route {
    /// By this name at module scope, from any function.
    Global(String),
    /// Through this pointer, or this name of a texture or sampler, from the present function.
    Pointer(String),
    /// Not at all, since the indices on the way could not be saved.
    Lost,
}

#[derive(Clone)]
pub enum Step {
    /// The token of its name.
    Member(usize),
    /// An index that is written in the present expression.
    Index(Range<usize>),
    /// An index that was evaluated earlier, and is kept as a `u32` under this name.
    Saved(String),
}

impl Place {
    pub fn new(root: usize, space: Space, whole: &Type, route: Route) -> Self {
        let whole = whole.clone();
        Self { root, space, whole, route, steps: Vec::new(), is_in_vector: false, is_assignable: true }
    }

    /// The name by which the present function reaches a texture or a sampler.
    pub fn name(&self) -> Option<&str> {
        match &self.route {
            Route::Global(name) | Route::Pointer(name) => Some(name),
            Route::Lost => None,
        }
    }

    fn pointer_type(&self) -> Type {
        Type::Pointer(self.space, self.whole.clone().into())
    }

    fn naga_can_pass(&self) -> bool {
        self.space.is_own() && self.steps.is_empty()
    }
}

/// The copies of functions.
pub struct Copies {
    /// Whether any function takes a pointer. If none does, nothing here is needed.
    is_needed: bool,
    /// The module-scope variables that may be passed by pointer.
    addressed: HashSet<usize>,
    /// The name of each copy, by its callee and the routes to its pointers.
    names: HashMap<(usize, Vec<String>), String>,
    /// The copies that have been named and not yet written: the callee, the name, and a place for each
    /// argument.
    pending: Vec<(usize, String, Vec<Option<Place>>)>,
}

impl Copies {
    pub fn new(source: &Tree) -> Self {
        let is_needed = source.tokens.iter().any(|token| token.text == "ptr");
        let operands =
            (0..source.tokens.len()).filter(|&at| is_needed && matches!(source.before(at), "&" | "("));
        let addressed = operands.filter_map(|at| source.items[source.item_named_by(at)?].name).collect();
        Self { is_needed, addressed, names: HashMap::new(), pending: Vec::new() }
    }
}

impl Walk<'_> {
    pub(super) fn note_access(&mut self, operand: &Operand, access: Access) {
        if let Some(place) = operand.place.as_ref().filter(|_| self.copies.is_needed)
            && (self.source.roles[place.root] != Role::Global || self.copies.addressed.contains(&place.root))
        {
            let noted = self.body.accesses.entry(place.root).or_default();
            *noted = access.max(*noted);
        }
    }

    pub(super) fn pass_pointers(&mut self, callee: &Function, call: &Call) {
        if !self.copies.is_needed || !self.can_afford(callee.body.accesses.len(), call.callee()) {
            return;
        }
        self.check_aliases(callee, call);
        let place = |argument: &Operand| {
            argument
                .place
                .clone()
                .filter(|place| matches!(argument.ty, Type::Pointer(..)) && !place.naga_can_pass())
        };
        let places: Vec<_> = call.arguments.iter().map(place).collect();
        if places.iter().any(Option::is_some) && !self.body.is_replaced {
            self.call_copy(callee, call, places);
        }
    }

    /// A function may not reach one variable by two routes if it writes through either.
    fn check_aliases(&mut self, callee: &Function, call: &Call) {
        let access = |root: usize| callee.body.accesses.get(&root).copied().unwrap_or_default();
        let mut earlier = HashMap::new();
        for (argument, &(parameter, _)) in call.arguments.iter().zip(&callee.parameters) {
            let Some(root) = argument.place.as_ref().map(|place| place.root) else { continue };
            let (own, others) = (access(parameter), earlier.entry(root).or_insert(Access::NONE));
            let routes = [(*others, "through another argument"), (access(root), "by its name")];
            if let Some((_, route)) = routes.into_iter().find(|(other, _)| own.conflicts_with(*other)) {
                let message = format!("`{}` also reaches this variable {route}, and writes to it", call.name);
                self.report(argument.tokens.clone(), Kind::Tolerable, message)
                    .hint("copy the value into a `var` of its own, and pass a pointer to that");
            }
            *others = own.max(*others);
            self.note_access(argument, own);
        }
        let globals =
            callee.body.accesses.iter().filter(|&(&root, _)| self.source.roles[root] == Role::Global);
        for (&root, &access) in globals {
            let noted = self.body.accesses.entry(root).or_default();
            *noted = access.max(*noted);
        }
    }

    /// Asks for a copy of a function that naga cannot have as it is, with stand-ins for what it points to. So
    /// naga checks its body even if nothing calls it.
    pub(super) fn copy_to_check(&mut self, callee: usize, parameters: &[(usize, Type)]) {
        // A length that depends on an override cannot be spelled here.
        let is_open = |ty: &Type| match ty {
            Type::Pointer(_, target) => matches!(**target, Type::Array(_, Length::Override(_))),
            _ => false,
        };
        if !self.is_for_checks || parameters.iter().any(|(_, ty)| ty.is_unknown() || is_open(ty)) {
            return;
        }
        let places = parameters.iter().map(|(at, ty)| {
            let Type::Pointer(space, target) = ty else { return None };
            let keyword = match space {
                Space::Function | Space::Private => return None,
                Space::Workgroup => "var<workgroup>",
                Space::Uniform | Space::Storage { .. } => "@group(0)@binding(0)var<storage,read_write>",
            };
            let name = self.naming.fresh();
            self.added.write(&format!("{keyword} {name}:{target};"), self.source.tokens[*at].range());
            Some(Place::new(*at, *space, target, Route::Global(name)))
        });
        let places = places.collect();
        self.copies.pending.push((callee, self.naming.fresh(), places));
    }

    fn call_copy(&mut self, callee: &Function, call: &Call, places: Vec<Option<Place>>) {
        self.out.is_needed = true;
        let mut arguments = Vec::new();
        for (argument, place) in call.arguments.iter().zip(&places) {
            let Some(place) = place else {
                arguments.extend([Piece::Kept(argument.tokens.clone()), ",".into()]);
                continue;
            };
            match &place.route {
                Route::Global(_) => {}
                Route::Pointer(pointer) => arguments.push(Piece::New(format!("{pointer},"))),
                Route::Lost => {
                    let message = "the native compiler lacks passing on a pointer that the header of a `for` \
                                   declares, though browsers accept it";
                    return self.error(argument.tokens.clone(), message).hint("declare it before the loop");
                }
            }
            for step in &place.steps {
                match step {
                    Step::Member(_) => {}
                    Step::Index(index) => {
                        arguments.extend(["u32(".into(), Piece::Kept(index.clone()), "),".into()])
                    }
                    Step::Saved(name) => arguments.push(Piece::New(format!("{name},"))),
                }
            }
        }
        let route = |place: &Option<Place>| {
            let Some(place) = place else { return String::new() };
            let start = match &place.route {
                Route::Global(name) => name.clone(),
                _ => place.pointer_type().to_string(),
            };
            start + &self.path(place.steps.iter().map(|step| (step, "")))
        };
        let key = (callee.body.name, places.iter().map(route).collect());
        let name = self.copies.names.entry(key).or_insert_with(|| {
            let name = self.naming.fresh();
            self.copies.pending.push((callee.body.name, name.clone(), places));
            name
        });
        let pieces = [&[Piece::New(format!("{name}("))], &arguments[..], &[")".into()]].concat();
        self.replace(call.tokens.clone(), &pieces);
    }

    /// WGSL for some steps, each with the name to use if it is an index.
    fn path<'s>(&self, steps: impl Iterator<Item = (&'s Step, &'s str)>) -> String {
        let spelled = steps.map(|(step, index)| match step {
            Step::Member(name) => format!(".{}", self.source.text(*name)),
            Step::Index(_) | Step::Saved(_) => format!("[{index}]"),
        });
        spelled.collect()
    }

    /// Rewrites the `let` that starts at the token `start`, if `value` is a pointer, so that later calls can
    /// pass its variable and its indices as they are now.
    pub(super) fn name_pointer(&mut self, start: usize, value: &mut Operand, is_in_header: bool) {
        let is_pointer = self.copies.is_needed && matches!(value.ty, Type::Pointer(..));
        let Some(place) = value.place.as_mut().filter(|_| is_pointer) else { return };
        if is_in_header || matches!(place.route, Route::Lost) {
            place.route = Route::Lost;
            return;
        }
        let mut pieces = Vec::new();
        // The variable's name may be hidden later.
        if let Route::Pointer(pointer) = &mut place.route {
            let name = self.naming.fresh();
            pieces.push(Piece::New(format!("let {name}={pointer};")));
            *pointer = name;
        }
        let (mut statement, mut rest) = (Vec::new(), start);
        for step in &mut place.steps {
            let Step::Index(index) = step.clone() else { continue };
            let name = self.naming.fresh();
            pieces.extend([
                Piece::New(format!("let {name}=u32(")),
                Piece::Kept(index.clone()),
                ")+0;".into(),
            ]);
            statement.extend([Piece::Kept(rest..index.start), Piece::New(name.clone())]);
            (rest, *step) = (index.end, Step::Saved(name));
        }
        statement.push(Piece::Kept(rest..self.at));
        self.replace(start..self.at, &[pieces, statement].concat());
    }

    /// Writes the copies that calls have asked for, and those that these ask for in turn.
    pub(super) fn write_copies(&mut self) {
        let edits = std::mem::take(&mut self.edits);
        while let Some((callee, name, places)) = self.copies.pending.pop() {
            let Some(Symbol::Function(function)) = self.symbols.get(&callee).cloned() else { continue };
            let Some(item) = self.source.item_around(callee) else { continue };
            if !self.can_afford(item.tokens.len(), callee..callee + 1) {
                break;
            }
            self.edits = Edits::default();
            self.enter(item);
            let (parameters, bindings) = self.bind_parameters(&function, places);
            self.at = function.opening;
            self.body = Body { name: callee, result: function.result.clone(), ..Body::default() };
            // It has been read once without fault.
            _ = self.function_body();
            let result = function.result.as_ref().map(|ty| format!("->{ty}")).unwrap_or_default();
            let header = Piece::New(format!("fn {name}({parameters}){result}{{{bindings}"));
            self.replace(item.keyword..function.opening + 1, &[header]);
            self.edits.render(self.source, item.tokens.clone(), &mut self.added);
        }
        self.edits = edits;
    }

    /// The parameters of a copy, and the statements that give the body its own names for them. All parameters
    /// get new names, so that none hides a variable that a pointer needs.
    fn bind_parameters(&mut self, function: &Function, places: Vec<Option<Place>>) -> (String, String) {
        let (mut parameters, mut pointers, mut names) = (String::new(), String::new(), String::new());
        for (&(declaration, ref ty), place) in function.parameters.iter().zip(places) {
            let mut parameter = |walk: &mut Self, ty: &dyn std::fmt::Display| {
                let name = walk.naming.fresh();
                parameters += &format!("{name}:{ty},");
                name
            };
            let (value, place) = match place {
                None => {
                    let value = parameter(self, ty);
                    let place = self.parameter_place(declaration, ty, value.clone());
                    (value, place)
                }
                Some(mut place) => {
                    let whole = match &place.route {
                        Route::Global(name) => name.clone(),
                        _ => {
                            let pointer = parameter(self, &place.pointer_type());
                            (place.root, place.route) = (declaration, Route::Pointer(pointer.clone()));
                            format!("(*{pointer})")
                        }
                    };
                    for step in place.steps.iter_mut().filter(|step| !matches!(step, Step::Member(_))) {
                        *step = Step::Saved(parameter(self, &"u32"));
                    }
                    let indices = place
                        .steps
                        .iter()
                        .map(|step| (step, if let Step::Saved(it) = step { it } else { "" }));
                    let value = self.naming.fresh();
                    pointers += &format!("let {value}=&{whole}{};", self.path(indices));
                    (value, Some(place))
                }
            };
            if !ty.is_handle() {
                names += &format!("let {}={value};", self.name(declaration));
            }
            let operand = Operand { place, ..Operand::runtime(declaration..declaration + 1, ty.clone()) };
            self.symbols.insert(declaration, Symbol::Value(operand));
        }
        (parameters, pointers + &names)
    }

    /// What the parameter that the token `at` declares stands for, if it is a pointer, a texture or a
    /// sampler.
    pub(super) fn parameter_place(&self, at: usize, ty: &Type, name: String) -> Option<Place> {
        match ty {
            Type::Pointer(space, target) => Some(Place::new(at, *space, target, Route::Pointer(name))),
            _ if ty.is_handle() => Some(Place::new(at, Space::Private, ty, Route::Pointer(name))),
            _ => None,
        }
    }
}
