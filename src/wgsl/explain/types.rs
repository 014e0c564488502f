//! Spells types as authors do, and says how to get from one to another.

/// `text` with naga's names for types replaced by the usual ones: `vec3f` for `vec3<f32>`.
pub fn spelled(text: &str) -> String {
    let mut text = text.to_owned();
    for size in 2..=4 {
        for class in ['f', 'i', 'u'] {
            text = text.replace(&format!("vec{size}<{class}32>"), &format!("vec{size}{class}"));
        }
        text = text.replace(&format!("x{size}<f32>"), &format!("x{size}f"));
    }
    text
}

/// The number of components of a scalar or vector type, and the letter of their class.
pub fn shape(ty: &str) -> Option<(usize, char)> {
    match *ty.as_bytes() {
        [class @ (b'f' | b'i' | b'u'), b'3', b'2'] | [class @ b'b', b'o', b'o', b'l'] => {
            Some((1, class.into()))
        }
        [b'f', b'1', b'6'] => Some((1, 'h')),
        [b'v', b'e', b'c', size @ b'2'..=b'4', class]
        | [b'v', b'e', b'c', size @ b'2'..=b'4', b'<', class, ..] => {
            Some(((size - b'0').into(), class.into()))
        }
        _ => None,
    }
}

/// The scalar or vector type of a shape.
pub fn named(size: usize, class: char) -> String {
    match (size, class) {
        (1, 'b') => "bool".into(),
        (1, 'h') => "f16".into(),
        (1, _) => format!("{class}32"),
        (_, 'b') => format!("vec{size}<bool>"),
        _ => format!("vec{size}{class}"),
    }
}

/// How to turn `value`, of type `found`, into a `wanted`.
pub fn conversion(value: &str, found: &str, wanted: &str) -> Option<String> {
    if wanted.starts_with("ptr<") && !found.starts_with("ptr<") {
        return Some("pass a pointer to a `var`, written `&name`".into());
    } else if found.starts_with("ptr<") && !wanted.starts_with("ptr<") {
        return Some(format!("read through the pointer: `*{value}`"));
    }
    let ((have, from), (want, to)) = (shape(found)?, shape(wanted)?);
    let is_simple = value.chars().all(|c| c.is_alphanumeric() || "._…".contains(c));
    let operand = if is_simple { value.into() } else { format!("({value})") };
    Some(match (have, want) {
        (1, 1) if to == 'b' => format!("compare it with something: `{operand} != 0`"),
        (_, 1) if (from, to) == ('b', 'b') => {
            format!("say which components count: `all({value})` or `any({value})`")
        }
        (1, 1) if from == 'f' && value.parse::<f64>().is_ok() => {
            "the other value is an integer; make that a float, with `f32(…)` or by writing `0.0` for `0`"
                .into()
        }
        _ if have == want => {
            format!("WGSL never converts between types of number by itself: write `{wanted}({value})`")
        }
        (1, _) if from == to => format!("make a vector of it: `{wanted}({value})`"),
        (1, _) => format!("make a vector of it: `{wanted}({}({value}))`", named(1, to)),
        _ if have > want => format!("pick the components that you need: `{operand}.{}`", &"xyzw"[..want]),
        _ => format!("add what is missing: `{wanted}({value}, {}1)`", "0, ".repeat(want - have - 1)),
    })
}
