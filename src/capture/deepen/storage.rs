//! Finds where a shader names the format of a storage texture, as in `texture_storage_2d<rgba8unorm, write>`.

use std::ops::Range;

use pngine_wgsl::syntax::{ExpressionId, ExpressionKind, Item, ItemKind, Tree};

use crate::program::schema::Choice;
use crate::program::{Shader, Table, TextureFormat};

/// The storage formats that have a deeper one.
const FORMATS: [TextureFormat; 3] =
    [TextureFormat::Rgba8Unorm, TextureFormat::Bgra8Unorm, TextureFormat::Rgba16Float];

pub type Shaders = Table<Shader, Storage>;

/// The storage textures of one shader.
#[derive(Default)]
pub struct Storage {
    /// The bytes of the code that name each format, in order.
    words: Vec<(Range<usize>, TextureFormat)>,
    variables: Vec<Variable>,
}

struct Variable {
    /// Its group and its binding. Each is `None` unless it is a plain number.
    address: [Option<u32>; 2],
    format: TextureFormat,
    is_write_only: bool,
}

impl Storage {
    /// Needs a deep stack.
    pub fn of(code: &str) -> Self {
        if !code.contains("texture_storage") {
            return Self::default();
        }
        let tree = Tree::parse(code);
        let word = |id| {
            let (format, template) = storage_type(&tree, id)?;
            Some((tree.bytes(tree[template[0]].tokens.clone()), format))
        };
        Self {
            words: tree.expressions().filter_map(word).collect(),
            variables: tree.items.iter().filter_map(|item| Variable::of(&tree, item)).collect(),
        }
    }

    pub fn formats(&self) -> impl Iterator<Item = TextureFormat> {
        self.words.iter().map(|(_, format)| *format)
    }

    /// Whether one of that format may be at that group and binding.
    pub fn may_declare(&self, address: [u32; 2], format: wgpu::TextureFormat) -> bool {
        let may_be_there = |it: &Variable| {
            it.address.iter().zip(address).all(|(own, asked)| own.is_none_or(|own| own == asked))
        };
        self.variables.iter().any(|variable| variable.format.wgpu() == format && may_be_there(variable))
    }

    /// Whether the one at that group and binding is known to be written and never read.
    pub fn only_writes(&self, address: [u32; 2]) -> bool {
        self.variables.iter().any(|variable| variable.address == address.map(Some) && variable.is_write_only)
    }

    /// `code`, which this was made from, with the formats that `replace` gives.
    pub fn respell(&self, code: &str, replace: impl Fn(TextureFormat) -> TextureFormat) -> String {
        let (mut text, mut copied) = (String::new(), 0);
        for (bytes, format) in &self.words {
            text.extend([&code[copied..bytes.start], replace(*format).word()]);
            copied = bytes.end;
        }
        text + &code[copied..]
    }
}

impl Variable {
    fn of(tree: &Tree<'_>, item: &Item) -> Option<Self> {
        let ItemKind::Declaration(declaration) = &item.kind else { return None };
        let (format, template) = storage_type(tree, tree.without_aliases(declaration.ty?))?;
        let number = |name| {
            let attribute = item.attributes.iter().find(|attribute| tree.text(attribute.name) == name)?;
            tree.quote_tokens(tree[*attribute.arguments.first()?].tokens.clone()).parse().ok()
        };
        let is_write_only = template.get(1).and_then(|access| tree.name_of(*access)) == Some("write");
        Some(Self { address: ["group", "binding"].map(number), format, is_write_only })
    }
}

/// The format and the template list of a type, if it is a storage texture of one of [`FORMATS`].
fn storage_type<'t>(tree: &'t Tree<'_>, id: ExpressionId) -> Option<(TextureFormat, &'t [ExpressionId])> {
    let ExpressionKind::Name { name, template } = &tree[id].kind else { return None };
    let word = tree.quote_tokens(tree[*template.first()?].tokens.clone());
    let format = FORMATS.into_iter().find(|format| format.word() == word)?;
    tree.text(*name).starts_with("texture_storage").then_some((format, template))
}
