//! The language as authors write it: the program's own forms, and the forms and keys that exist only in documents.

mod extras;
mod forms;
mod keyframes;
mod keys;
mod shapes;
mod toy;

use std::sync::LazyLock;

pub use self::extras::*;
pub use self::forms::*;
pub use self::keyframes::*;
pub use self::keys::{keys_naming, source_keys, takes_code, takes_paths};
pub use self::shapes::*;
pub use self::toy::*;
use crate::program::doc::Doc;
use crate::program::schema::{Child, Field, Schema, Type};
use crate::program::{Canvas, Kind, Limits, Meta, Setting, Timeline};

/// What a top-level form is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    Define,
    Canvas,
    Timeline,
    Limits,
    Meta,
    Uniform,
    Repeat,
    Init,
    PassGraph,
    Snippet,
    Camera,
    Audio,
    Input,
    Piece,
    ComputeToy,
    Listed(Kind),
}

impl Head {
    pub fn all() -> impl Iterator<Item = Self> {
        let listed = Kind::ALL
            .iter()
            .filter(|kind| !matches!(kind, Kind::Blob | Kind::Layer))
            .copied()
            .map(Self::Listed);
        listed.chain([
            Self::Define,
            Self::Canvas,
            Self::Timeline,
            Self::Limits,
            Self::Meta,
            Self::Uniform,
            Self::Repeat,
            Self::Init,
            Self::PassGraph,
            Self::Snippet,
            Self::Camera,
            Self::Audio,
            Self::Input,
            Self::Piece,
            Self::ComputeToy,
        ])
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Define => "define",
            Self::Canvas => "canvas",
            Self::Timeline => "timeline",
            Self::Limits => "limits",
            Self::Meta => "meta",
            Self::Uniform => "uniform",
            Self::Repeat => "repeat",
            Self::Init => "init",
            Self::PassGraph => "pass-graph",
            Self::Snippet => "snippet",
            Self::Camera => "camera",
            Self::Audio => "audio",
            Self::Input => "input",
            Self::Piece => "piece",
            Self::ComputeToy => "compute-toy",
            Self::Listed(kind) => kind.head(),
        }
    }

    /// The types whose fields are its keys and children.
    pub fn types(self) -> Vec<Type> {
        match self {
            Self::Define => vec![Define::TYPE],
            Self::Canvas => vec![Canvas::TYPE],
            Self::Timeline => vec![Timeline::TYPE],
            Self::Limits => vec![Limits::TYPE],
            Self::Meta => vec![Meta::TYPE],
            Self::Uniform => vec![Setting::TYPE, UniformExtras::TYPE],
            Self::Repeat => vec![Repeat::TYPE],
            Self::Init => vec![Init::TYPE],
            Self::PassGraph => vec![PassGraph::TYPE],
            Self::Snippet => vec![Snippet::TYPE],
            Self::Camera => vec![Camera::TYPE],
            Self::Audio => vec![Audio::TYPE],
            Self::Input => vec![InputForm::TYPE],
            Self::Piece => vec![PieceForm::TYPE],
            Self::ComputeToy => vec![ComputeToy::TYPE],
            Self::Listed(kind @ Kind::Shader) => vec![kind.ty(), ShaderExtras::TYPE],
            Self::Listed(kind @ Kind::Data) => vec![kind.ty(), DataExtras::TYPE],
            Self::Listed(kind @ Kind::Image) => vec![kind.ty(), ImageExtras::TYPE],
            Self::Listed(kind @ Kind::Buffer) => vec![kind.ty(), BufferExtras::TYPE],
            Self::Listed(kind @ Kind::Sampler) => vec![kind.ty(), SamplerExtras::TYPE],
            Self::Listed(kind) => vec![kind.ty()],
        }
    }
}

/// A form of the language, wherever it may stand.
pub struct Production {
    pub head: &'static str,
    /// The head of the form that takes it as a child.
    pub parent: Option<&'static str>,
    pub types: Vec<Type>,
    /// What its parent's declaration says of it.
    doc: Doc,
}

impl Production {
    /// The forms that may stand at top level.
    pub fn top_level() -> Vec<Self> {
        let production =
            |head: Head| Self { head: head.word(), parent: None, types: head.types(), doc: Doc::EMPTY };
        Head::all().map(production).collect()
    }

    /// The forms that may stand in this one.
    pub fn children(&self) -> Vec<Self> {
        let production =
            |Child { head, ty, doc }| Self { head, parent: Some(self.head), types: vec![ty], doc };
        self.fields().flat_map(Field::children).map(production).collect()
    }

    pub fn fields(&self) -> impl Iterator<Item = &'static Field> {
        self.types.iter().flat_map(|ty| ty.fields())
    }

    /// What it is, in Markdown.
    pub fn meaning(&self) -> Option<String> {
        self.doc.summary().or_else(|| self.types.first()?.doc().summary())
    }
}

/// Every form of the language, parents before their children.
pub fn grammar() -> &'static [Production] {
    static GRAMMAR: LazyLock<Vec<Production>> = LazyLock::new(|| {
        let mut all = Production::top_level();
        let mut next = 0;
        while let Some(parent) = all.get(next) {
            all.extend(parent.children());
            next += 1;
        }
        all
    });
    &GRAMMAR
}
