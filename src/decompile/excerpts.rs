//! Prints single forms of a program, to go among text that its author wrote.

use super::assets::Assets;
use super::print::Printer;
use crate::program::schema::Schema;
use crate::program::{Data, FormId, Forms, Table};
use crate::sjon::{self, Form};

pub struct Excerpts<'a> {
    printer: Printer<'a>,
    rows: Table<Data, u32>,
}

impl<'a> Excerpts<'a> {
    /// The names of the files that the forms need start with `stem`.
    pub fn new(forms: &'a Forms, stem: &str) -> Self {
        let printer = Printer { forms, assets: Assets::new(forms, stem), owner: "", instance: 0 };
        Self { printer, rows: forms.row_sizes() }
    }

    pub fn assets(&mut self) -> &mut Assets<'a> {
        &mut self.printer.assets
    }

    /// A form as text, and as a tree.
    pub fn form(&mut self, id: FormId) -> (String, Form) {
        let form = self.printer.listed(id, &self.rows);
        (print(sjon::Kind::Form(Box::new(form.clone()))), form)
    }
}

/// `part` as a form with this head. It is a setting, the timeline or the like, which has no id and names no file.
pub fn excerpt<T: Schema>(head: &str, part: &T, forms: &Forms) -> Form {
    Printer { forms, assets: Assets::new(forms, ""), owner: "", instance: 0 }.form(
        head,
        T::TYPE,
        part.to_value(),
    )
}

/// A value as text, with no line break after it.
pub fn print(value: sjon::Kind) -> String {
    sjon::print(&[value.into()]).trim_end().into()
}
