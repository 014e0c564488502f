//! Constant arrays and structs that are used at run time. Each is declared once at module scope, however
//! often it is used.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::Walk;
use super::cost::Cost;
use super::operand::Operand;
use crate::simplify::value::Value;

#[derive(Default)]
pub struct Tables {
    /// The name and the cost of each, by the token that its value comes from and by its type.
    by_origin: BTreeMap<(usize, String), (String, Cost)>,
    /// The name of each, by its value as WGSL.
    by_value: HashMap<String, String>,
}

impl Tables {
    /// The costs of those that come from `tokens`.
    pub fn costs(&self, tokens: Range<usize>) -> impl Iterator<Item = Cost> {
        let keys = (tokens.start, String::new())..(tokens.end, String::new());
        self.by_origin.range(keys).map(|(_, table)| table.1)
    }
}

impl Walk<'_> {
    /// The name of the table that holds `value`, which is that of `operand`.
    pub(super) fn table(&mut self, operand: &Operand, value: &Value) -> String {
        let at = operand.constant.unwrap_or(operand.tokens.start);
        let origin = (at, operand.ty.to_string());
        if let Some((name, _)) = self.tables.by_origin.get(&origin) {
            return name.clone();
        }
        let code = self.written(operand, value);
        let mut cost = Cost::default();
        let name = self.tables.by_value.entry(code).or_insert_with_key(|code| {
            let is_private = self.stage.is_some_and(|stage| stage.has_private_tables);
            let (keyword, name) = (if is_private { "var<private>" } else { "const" }, self.naming.fresh());
            self.added.write(&format!("{keyword} {name}={code};\n"), self.source.bytes(at..at + 1));
            cost = Cost::of_variable(at, &operand.ty);
            name
        });
        self.tables.by_origin.insert(origin, (name.clone(), cost));
        name.clone()
    }
}
