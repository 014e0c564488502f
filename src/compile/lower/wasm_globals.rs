//! Finds where a WASM module keeps the contents of a buffer, without running it.

use wasmparser::{ExternalKind, Operator, Parser, Payload};

/// A message and a hint.
pub struct Problem(pub String, pub &'static str);

const EXPECTED: &str = "a buffer's `:file` is a WASM module that exports its memory as `m`, and the bytes' length \
                        and start as the constant i32 globals `l` and `s`; for plain bytes, use `(data :file …)`";

/// The values of the globals `s` and `l`: the start and the length.
pub fn contents(module: &[u8]) -> Result<(u32, u32), Problem> {
    let problem = |message: &str| Problem(message.into(), EXPECTED);
    let [start, length] = globals(module).map_err(|_| problem("this file is not a WASM module"))?;
    let constant = |name, value: Option<i32>| {
        let value = value.and_then(|value| u32::try_from(value).ok());
        value.ok_or_else(|| problem(&format!("the module's `{name}` is not a constant i32 of 0 or more")))
    };
    let length = constant("l", length.ok_or_else(|| problem("the module exports no `l`"))?)?;
    if !length.is_multiple_of(4) {
        return Err(Problem(
            format!("the module's `l` is {length}, which is not a multiple of 4"),
            "pad the data with zeros",
        ));
    }
    Ok((constant("s", start.unwrap_or(Some(0)))?, length))
}

/// For each of `s` and `l`: whether it is exported, and if so its value, if that is a constant i32.
fn globals(module: &[u8]) -> wasmparser::Result<[Option<Option<i32>>; 2]> {
    // The engine offers no global to import, so a module's own start at index 0.
    let mut values = Vec::new();
    let mut found = [None; 2];
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::GlobalSection(section) => {
                for global in section {
                    let mut operators = global?.init_expr.get_operators_reader();
                    values.push(match (operators.read()?, operators.read()?) {
                        (Operator::I32Const { value }, Operator::End) => Some(value),
                        _ => None,
                    });
                }
            }
            Payload::ExportSection(section) => {
                for export in section {
                    let export = export?;
                    if let Some(slot) = ["s", "l"].iter().position(|name| *name == export.name) {
                        let value = if export.kind == ExternalKind::Global {
                            values.get(export.index as usize)
                        } else {
                            None
                        };
                        found[slot] = Some(value.copied().flatten());
                    }
                }
            }
            _ => {}
        }
    }
    Ok(found)
}
