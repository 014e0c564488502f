//! What the checker records about expressions and declarations.
//!
//! A variable, a parameter or a function is identified by the token that declares its name, as in
//! [`Role::Refers`](crate::syntax::Role::Refers).

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::syntax::{DeclarationKind, ExpressionId, Item};
use crate::types::{AddressSpace, Type};
use crate::value::{Number, Value};

/// The `@group` and the `@binding` of a variable.
pub type Binding = (u32, u32);

/// When an expression is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// When the module is compiled.
    Constant,
    /// When a pipeline is built.
    Override,
    /// When the shader runs.
    Runtime,
}

/// What a node of the tree's expressions turns out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// It was not checked, or it is a word such as an address space or the name of a called function.
    Unchecked,
    /// It is a type.
    Type,
    /// It is a value, or a call of a function that returns none.
    Value,
    /// It is a variable in this address space, or a part of one.
    Reference(AddressSpace),
}

/// What is done to a variable. Each of these includes the ones before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// Nothing.
    #[default]
    None,
    /// It is read.
    Read,
    /// It is written to, and may be read too.
    Write,
}

/// What a call calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// The function that this token declares.
    Function(usize),
    /// A built-in function.
    Builtin,
    /// A constructor that changes at most the scalar type of its one argument, such as `f32(i)`.
    Conversion,
    /// Any other constructor.
    Constructor,
}

/// Where a reference, a pointer, a texture or a sampler leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The variable or the parameter that it starts from, which the specification calls its root identifier.
    pub root: usize,
    /// Whether it is a part of a vector.
    pub is_in_vector: bool,
    /// Whether it is a component of a swizzle that only run time chooses, as in `v.xy[i]`.
    pub is_indexed_swizzle: bool,
}

impl Place {
    pub(super) fn new(root: usize) -> Self {
        Self { root, is_in_vector: false, is_indexed_swizzle: false }
    }
}

/// A reference to some components of a vector, such as `v.zx`, or to a part of those, such as `v.zx.y`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Swizzle {
    /// The reference to the vector, or the pointer to it.
    pub vector: ExpressionId,
    /// The index in the vector of each component.
    pub components: Vec<usize>,
}

/// What is known of an expression, and of how the code around it uses it.
#[derive(Clone, Debug)]
pub struct ExpressionInfo {
    /// What it is.
    pub category: Category,
    /// The type that it has by itself. For a reference, this is the type that is stored.
    pub own_type: Type,
    /// The type that it is converted to. This is unknown if it does not fit its use.
    pub ty: Type,
    /// When it is evaluated.
    pub phase: Phase,
    /// The latest phase that its use allows.
    pub required_phase: Phase,
    /// Its value, of type `ty`. It has none at run time, if it needs an override with none, or after an error.
    pub value: Option<Value>,
    /// Where it leads, if it is a reference, a pointer, a texture or a sampler.
    pub place: Option<Place>,
    /// Whether it is loaded from or assigned to, if it is a reference.
    pub access: Access,
    /// Its components, if it is a reference that is made by a swizzle of several.
    pub swizzle: Option<Rc<Swizzle>>,
    /// What it calls, if it is a call that fits its callee.
    pub callee: Option<Callee>,
    /// The expression that it is an operand of.
    pub parent: Option<ExpressionId>,
}

impl ExpressionInfo {
    pub(super) const UNCHECKED: Self = Self {
        category: Category::Unchecked,
        own_type: Type::Unknown,
        ty: Type::Unknown,
        phase: Phase::Constant,
        required_phase: Phase::Runtime,
        value: None,
        place: None,
        access: Access::None,
        swizzle: None,
        callee: None,
        parent: None,
    };

    pub(super) fn new(ty: Type, phase: Phase, value: Option<Value>) -> Self {
        Self { category: Category::Value, own_type: ty.clone(), ty, phase, value, ..Self::UNCHECKED }
    }

    pub(super) fn runtime(ty: Type) -> Self {
        Self::new(ty, Phase::Runtime, None)
    }

    pub(super) fn reference(space: AddressSpace, ty: Type, place: Option<Place>) -> Self {
        Self { category: Category::Reference(space), place, ..Self::runtime(ty) }
    }

    /// An expression that has been reported as wrong. It counts as constant, so that it is not reported again.
    pub(super) fn unknown() -> Self {
        Self::new(Type::Unknown, Phase::Constant, None)
    }

    /// The numbers of its value; none if it has no value, or is an array or a struct.
    pub fn numbers(&self) -> &[Number] {
        self.value.as_ref().map_or(&[], Value::numbers)
    }

    /// Its value, if it is an integer that has one.
    pub fn integer(&self) -> Option<i64> {
        self.numbers().first().map(|number| number.integer())
    }

    /// Where it leads, if it is a pointer, a texture or a sampler.
    pub fn target(&self) -> Option<Place> {
        if self.category == Category::Value { self.place } else { None }
    }

    /// The type that an index or a member after it selects from. `pointer.x` is short for `(*pointer).x`.
    pub fn accessed_type(&self) -> &Type {
        match &self.ty {
            Type::Pointer(_, target) => target,
            other => other,
        }
    }
}

/// What a declared name stands for.
#[derive(Clone, Debug)]
pub enum Symbol {
    /// A constant, an override, a `let`, a variable or a parameter.
    Value(NamedValue),
    /// A struct or an alias.
    Type(Type),
    /// A function.
    Function(Rc<FunctionInfo>),
    /// Its declaration has been reported as wrong.
    Unknown,
}

/// What is known of a constant, an override, a `let`, a variable or a parameter.
#[derive(Clone, Debug)]
pub struct NamedValue {
    /// Its keyword. A parameter is like a `let` with no initializer.
    pub kind: DeclarationKind,
    /// Its type. For a variable, this is the type that is stored.
    pub ty: Type,
    /// What follows its `=`.
    pub initializer: Option<ExpressionId>,
    /// Its value, if it is a constant, or an override of a pipeline.
    pub value: Option<Value>,
    /// Where it lives, if it is a variable other than a texture or a sampler.
    pub space: Option<AddressSpace>,
    /// Where it leads, if it is a variable, a pointer, a texture or a sampler.
    pub place: Option<Place>,
    /// Where a pipeline binds it.
    pub binding: Option<Binding>,
}

impl NamedValue {
    pub(super) fn new(kind: DeclarationKind, ty: Type, initializer: Option<ExpressionId>) -> Self {
        Self { kind, ty, initializer, value: None, space: None, place: None, binding: None }
    }
}

/// What is known of a function.
#[derive(Debug, Default)]
pub struct FunctionInfo {
    /// The token that declares it.
    pub name: usize,
    /// The token that declares each parameter, and its type.
    pub parameters: Vec<(usize, Type)>,
    /// The type that it returns.
    pub result: Option<Type>,
    /// Whether it has `@must_use`.
    pub must_use: bool,
    /// Whether it has `@vertex`, `@fragment` or `@compute`.
    pub is_entry_point: bool,
    /// Its `@workgroup_size`, if that has a value.
    pub workgroup_size: Option<[u32; 3]>,
    /// What it and its callees do through its pointer parameters, and to the variables that pointers may reach.
    pub(super) accesses: BTreeMap<usize, Access>,
    /// Each texture and sampler that it or a callee uses together, if one of them is a parameter of this function.
    pub samplings: BTreeSet<(usize, usize)>,
}

/// An item that has been checked.
#[derive(Debug)]
pub struct CheckedItem<'a> {
    /// The item.
    pub item: &'a Item,
    /// Its materialized constants, in the order in which their uses end.
    pub constants: Vec<Materialized>,
}

/// A value that outlives compilation: that of an expression which is not just part of a larger one with a value.
///
/// In `x * (1 + 2)`, where `x` is a variable of type `f32`, it is `(1 + 2)`, as the `f32` 3.
#[derive(Clone, Debug)]
pub struct Materialized {
    /// The expression.
    pub expression: ExpressionId,
    /// The type that its use gives it; or its own, if the value does not fit in that.
    pub ty: Type,
    /// Its value.
    pub value: Value,
    /// The `const` that has this value, if the expression only names one.
    pub declaration: Option<usize>,
}
