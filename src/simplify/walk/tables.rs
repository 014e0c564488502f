//! Constant arrays that are used at run time. Each is declared once at module scope, however often it is used.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Walk;
use super::cost::Cost;
use super::operand::Operand;
use crate::simplify::value::Value;

/// The name and the cost of each table, by the token that its value comes from and by its type.
#[derive(Default)]
pub struct Tables(BTreeMap<(usize, String), (String, Cost)>);

impl Tables {
    /// The costs of those that come from `tokens`.
    pub fn costs(&self, tokens: Range<usize>) -> impl Iterator<Item = Cost> {
        self.0.range((tokens.start, String::new())..(tokens.end, String::new())).map(|(_, table)| table.1)
    }
}

impl Walk<'_> {
    /// The name of the table that holds `value`, which is that of the array `operand`.
    pub(super) fn table(&mut self, operand: &Operand, value: &Value) -> String {
        let at = operand.constant.unwrap_or(operand.tokens.start);
        let (name, _) = self.tables.0.entry((at, operand.ty.to_string())).or_insert_with(|| {
            let is_private = self.stage.is_some_and(|stage| stage.has_private_tables);
            let name = self.naming.fresh();
            let mut code = format!("{} {name}=", if is_private { "var<private>" } else { "const" });
            value.write(&operand.ty, &mut code);
            self.added.write(&(code + ";\n"), self.source.bytes(at..at + 1));
            (name, Cost::of_variable(at, &operand.ty))
        });
        name.clone()
    }
}
