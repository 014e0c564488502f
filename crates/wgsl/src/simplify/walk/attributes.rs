//! Attributes. Their expressions are evaluated here; naga checks where each attribute may stand.

use super::operand::{Operand, Phase};
use super::{Kind, Parsed, Walk};
use crate::simplify::Binding;
use crate::simplify::types::{Layout, Scalar, Type};

#[derive(Default)]
pub struct Attributes {
    group: Option<u32>,
    binding: Option<u32>,
    size: Option<u32>,
    alignment: Option<u32>,
    pub must_use: bool,
    pub is_entry_point: bool,
}

impl Attributes {
    pub fn binding(&self) -> Option<Binding> {
        self.group.zip(self.binding)
    }

    /// The layout of a member of type `ty` that has these attributes.
    pub fn layout(&self, ty: &Type) -> Layout {
        let Layout { size, alignment } = ty.layout();
        Layout {
            size: size.max(self.size.unwrap_or(0).into()),
            alignment: alignment.max(self.alignment.unwrap_or(1).into()),
        }
    }
}

impl Walk<'_> {
    pub(super) fn attributes(&mut self) -> Parsed<Attributes> {
        let mut attributes = Attributes::default();
        while self.eat("@") {
            let at = self.word()?;
            match self.source.text(at) {
                "group" => attributes.group = self.whole_number()?,
                "binding" => attributes.binding = self.whole_number()?,
                "size" => attributes.size = self.whole_number()?,
                "align" => attributes.alignment = self.whole_number()?,
                "location" | "id" | "blend_src" => _ = self.whole_number()?,
                "workgroup_size" => self.workgroup_size()?,
                "must_use" => attributes.must_use = true,
                "vertex" | "fragment" | "compute" => attributes.is_entry_point = true,
                _ => self.skip_arguments(),
            }
        }
        Ok(attributes)
    }

    pub(super) fn skip_arguments(&mut self) {
        if self.peek() == "(" {
            self.at = self.source.skip_brackets(self.at).min(self.end);
        }
    }

    fn whole_number(&mut self) -> Parsed<Option<u32>> {
        self.expect("(")?;
        let mut number = self.value()?;
        self.eat(",");
        self.expect(")")?;
        self.require_phase(&mut number, Phase::Constant);
        self.make_integer(&mut number);
        self.settle(&number);
        Ok(number.numbers().first().and_then(|number| number.integer().try_into().ok()))
    }

    fn workgroup_size(&mut self) -> Parsed {
        self.expect("(")?;
        let mut sizes = self.list(")", Self::value)?;
        let is_concrete = |size: &&Operand| matches!(size.ty, Type::Numbers(1, Scalar::I32 | Scalar::U32));
        let ty = sizes.iter().find(is_concrete).map_or(Type::Numbers(1, Scalar::I32), |size| size.ty.clone());
        let mut known = [Some(1); 3];
        for (size, known) in sizes.iter_mut().zip(&mut known) {
            self.require_phase(size, Phase::Override);
            if is_concrete(&&*size) && size.ty != ty {
                let message = format!(
                    "the sizes of a workgroup have one type, and this is `{}` beside `{ty}`",
                    size.ty
                );
                self.report(size.tokens.clone(), Kind::Tolerable, message)
                    .hint(format!("convert it with `{ty}(…)`"));
            } else {
                self.convert(size, &ty);
            }
            self.settle(size);
            *known = size.numbers().first().map(|number| number.integer().max(0) as u32);
            if *known == Some(0) {
                self.error(size.tokens.clone(), "each `@workgroup_size` must be at least 1");
            }
        }
        if let [Some(x), Some(y), Some(z)] = known {
            self.out.workgroup_size = Some([x, y, z]);
        }
        Ok(())
    }
}
