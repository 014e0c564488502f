//! Helper functions, for the operators, constructors and built-in functions that WGSL lacks.

use super::Writer;
use super::arrays::element_in_range;
use super::code::Code;
use crate::number::Operator;
use crate::types::{Scalar, Type};

const INVERSE_2: &str = "return mat2x2f(a[1].y, -a[0].y, -a[1].x, a[0].x) * (1.0 / determinant(a));";
const INVERSE_3: &str = "let rows = mat3x3f(cross(a[1], a[2]), cross(a[2], a[0]), cross(a[0], a[1]));
  return transpose(rows) * (1.0 / dot(a[0], rows[0]));";
/// Each row of the adjugate is the four-dimensional cross product of the other three columns.
const INVERSE_4: &str = "let s = cross(a[0].xyz, a[1].xyz);
  let t = cross(a[2].xyz, a[3].xyz);
  let u = a[0].xyz * a[1].w - a[1].xyz * a[0].w;
  let v = a[2].xyz * a[3].w - a[3].xyz * a[2].w;
  let rows = mat4x4f(
    vec4f(cross(a[1].xyz, v) + t * a[1].w, -dot(a[1].xyz, t)),
    vec4f(cross(v, a[0].xyz) - t * a[0].w, dot(a[0].xyz, t)),
    vec4f(cross(a[3].xyz, u) + s * a[3].w, -dot(a[3].xyz, s)),
    vec4f(cross(u, a[2].xyz) - s * a[2].w, dot(a[2].xyz, s)));
  return transpose(rows) * (1.0 / dot(a[0], rows[0]));";

/// The body of `inverse` for a matrix of this type.
pub fn inverse(ty: &Type) -> &'static str {
    match ty.components() {
        4 => INVERSE_2,
        9 => INVERSE_3,
        _ => INVERSE_4,
    }
}

/// The name of a helper's parameter: `a`, `b` and so on.
fn parameter(position: usize) -> Code {
    Code::stable(char::from(b'a' + position as u8))
}

impl Writer<'_> {
    /// A call of a helper. `body` is called only the first time that this `purpose` is used with these types.
    pub(super) fn helper(
        &mut self,
        purpose: &str,
        parameters: &[&Type],
        result: &Type,
        arguments: &[Code],
        body: impl FnOnce(&mut Self) -> String,
    ) -> Code {
        let parameters: Vec<_> = parameters.iter().map(|ty| self.type_name(ty)).collect();
        Code::call(&self.helper_name(purpose, &parameters, result, body), arguments)
    }

    /// As [`Self::helper`], but takes the parameter types as WGSL and returns only the name.
    pub(super) fn helper_name(
        &mut self,
        purpose: &str,
        parameters: &[String],
        result: &Type,
        body: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let list: Vec<_> =
            parameters.iter().enumerate().map(|(index, ty)| format!("{}: {ty}", parameter(index))).collect();
        let signature = format!("({}) -> {}", list.join(", "), self.type_name(result));
        let key = format!("{purpose}{signature}");
        if let Some(name) = self.helper_names.get(&key) {
            return name.clone();
        }
        let mut words = vec![purpose];
        words.extend(parameters.iter().filter_map(|ty| ty.split('<').next()));
        words.dedup();
        let name = self.names.fresh(&words.join("_"));
        let text = format!("fn {name}{signature} {{\n  {}\n}}\n", body(self));
        self.printed += text.len();
        self.helpers.push(text);
        self.helper_names.insert(key, name.clone());
        name
    }

    /// `value`, passed through a function so that it is no longer a constant expression. WGSL refuses some
    /// operations on constants, such as dividing by zero, that it allows index run time.
    pub(super) fn opaque(&mut self, value: Code, ty: &Type) -> Code {
        self.helper("at_run_time", &[ty], ty, &[value], |_| "return a;".into())
    }

    /// The body of a helper that returns a matrix with `column` in each column. `{c}` is the column's number.
    pub(super) fn columns(&mut self, column: &str, matrix: &Type) -> String {
        let columns: Vec<_> =
            (0..matrix.parts().len()).map(|index| column.replace("{c}", &index.to_string())).collect();
        format!("return {}({});", self.type_name(matrix), columns.join(", "))
    }

    /// An operator that is applied to each component of a matrix.
    pub(super) fn by_column(&mut self, operator: Operator, types: [&Type; 2], operands: &[Code; 2]) -> Code {
        let purpose = match operator {
            Operator::Add => "add",
            Operator::Subtract => "subtract",
            _ => "divide",
        };
        let [left, right] = types.map(|ty| if ty.is_matrix() { "[{c}]" } else { "" });
        let matrix = if types[0].is_matrix() { types[0] } else { types[1] };
        let column = format!("a{left} {} b{right}", operator.symbol());
        self.helper(purpose, &types, matrix, operands, |writer| writer.columns(&column, matrix))
    }

    /// Whether two values of one type are equal in every component.
    pub(super) fn equal(&mut self, ty: &Type, [left, right]: [Code; 2]) -> Code {
        match ty {
            Type::Vector(_, 1) => left.infix(Operator::Equal, &right),
            Type::Vector(..) => Code::call("all", &[left.infix(Operator::Equal, &right)]),
            _ => {
                self.helper("equal", &[ty, ty], &Type::BOOL, &[left, right], |writer| writer.equal_parts(ty))
            }
        }
    }

    /// The body of the helper that compares two structs, arrays or matrices.
    fn equal_parts(&mut self, ty: &Type) -> String {
        let operands = [parameter(0), parameter(1)];
        let mut tests = Vec::new();
        if let Some((element, length)) = ty.element() {
            let elements = operands.map(|whole| element_in_range(&whole, ty, &Code::stable("i")));
            let test = self.return_unless_equal(&element, elements);
            tests.push(format!("for (var i = 0u; i < {length}; i++) {{\n    {test}\n  }}"));
        } else {
            for (position, member) in ty.parts().iter().enumerate() {
                let members = operands.each_ref().map(|whole| self.member(whole, ty, position));
                tests.push(self.return_unless_equal(member, members));
            }
        }
        format!("{}\n  return true;", tests.join("\n  "))
    }

    fn return_unless_equal(&mut self, ty: &Type, operands: [Code; 2]) -> String {
        format!("if {} {{ return false; }}", self.equal(ty, operands).prefixed("!"))
    }

    /// A call of the constructor of `ty`, with arguments of these types.
    pub(super) fn construct(&mut self, ty: &Type, types: &[&Type], arguments: &[Code]) -> Code {
        let is_native = match (ty, ty.element()) {
            (Type::Vector(..), _) => types.iter().all(|given| !given.is_matrix()),
            (Type::Matrix { .. }, Some((column, _))) => {
                types.len() == ty.components() || types.iter().all(|given| **given == column)
            }
            _ => true,
        };
        if is_native {
            return self.compose(ty, arguments);
        }
        let name = self.type_name(ty);
        let scalar = ty.scalar().unwrap_or(Scalar::Float);
        let conversion = self.type_name(&Type::Vector(scalar, 1));
        let body = |_: &mut Self| {
            let given =
                types.iter().enumerate().flat_map(|(index, given)| components(parameter(index), given));
            let convert =
                |part| if scalar == Scalar::Float { part } else { Code::call(&conversion, &[part]) };
            let given: Vec<_> = given.map(convert).collect();
            format!(
                "return {};",
                Code::call(
                    &name,
                    &ty.constructed_components(types, &given, ["0.0", "1.0"].map(Code::stable))
                )
            )
        };
        let purpose = format!("{}_from", name.split('<').next().unwrap_or_default());
        self.helper(&purpose, types, ty, arguments, body)
    }
}

/// Each scalar of a scalar, a vector or a matrix.
fn components(whole: Code, ty: &Type) -> Vec<Code> {
    match *ty {
        Type::Matrix { columns, rows } => {
            let column = |index: usize| whole.element(&Code::stable(index.to_string()));
            (0..columns).flat_map(|index| components(column(index), &Type::floats(rows))).collect()
        }
        Type::Vector(_, size @ 2..) => (0..size).map(|index| whole.swizzle(&[index])).collect(),
        _ => vec![whole],
    }
}
