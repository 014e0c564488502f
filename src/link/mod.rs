//! Links other pieces into a program as its layers, and takes them out again.
//!
//! Linking appends a piece's forms to the program's lists and relocates their ids, as a linker does with object files.
//! The only names that it resolves are the piece's inputs, whose readers are given the textures that feed them. The
//! [`Layer`] records all that is needed to undo this exactly. So `unpack`, the minifier and the source chunk each deal
//! with one piece at a time, and only the players see the whole.

mod append;
mod edit;
mod extract;
mod settings;

use crate::program::schema::{Schema, Value};
use crate::program::{FormId, Forms, Id, Invalid, Kind, Layer, Program, Setting, SourceChunks, TrackClock};

/// A program taken apart.
#[derive(Clone)]
pub struct Unlinked {
    /// Its own forms, whose layers are empty.
    pub own: Program,
    /// The piece for each of those layers. Each may have layers of its own.
    pub pieces: Vec<Program>,
    /// The settings that it gives to the uniforms of those pieces, under names such as `coral.feed`.
    pub overrides: Vec<Setting>,
}

impl Unlinked {
    /// The whole program. An error inside a piece is blamed on its layer.
    pub fn link(&self) -> Result<Program, Invalid> {
        if self.pieces.is_empty() {
            return Ok(self.own.clone());
        }
        if !self.own.has_frame() {
            return Err(Invalid::no_frame());
        }
        let mut forms = self.own.forms().clone();
        let mut sources = SourceChunks { own: self.own.sources().own.clone(), ..SourceChunks::default() };
        let mut blobs = append::Blobs::of(&forms);
        for (id, piece) in forms.layers.ids().zip(&self.pieces) {
            let first_nested = forms.layers.len() as u32;
            append::piece(&mut forms, id, piece, &mut blobs)?;
            let SourceChunks { own, layers } = piece.sources().clone();
            sources.layers.extend(own.map(|source| (id.index() as u32, source)));
            sources.layers.extend(layers.into_iter().map(|(nested, source)| (first_nested + nested, source)));
        }
        settings::apply(&mut forms, &self.overrides);
        forms.uniforms.sort_by(|a, b| a.name.cmp(&b.name));
        forms.number_wasm_instances();
        time_tracks(&mut forms);
        let linked = self.own.with_forms(forms.clone()).map_err(|invalid| forms.blame_own_form(invalid))?;
        Ok(linked.with_sources(sources))
    }
}

impl Program {
    /// The parts that [`Unlinked::link`] would make this program of. Only a crafted file can fail.
    pub(crate) fn unlink(&self) -> Result<Unlinked, Invalid> {
        let forms = self.forms();
        if forms.layers.is_empty() {
            return Ok(Unlinked { own: self.clone(), pieces: Vec::new(), overrides: Vec::new() });
        }
        let own_sources = SourceChunks { own: self.sources().own.clone(), ..SourceChunks::default() };
        let own = self.with_forms(extract::own(forms)?)?.with_sources(own_sources);
        let pieces = own.forms().layers.ids().map(|id| self.piece(id)).collect::<Result<_, _>>()?;
        Ok(Unlinked { overrides: settings::overrides(forms), own, pieces })
    }

    /// The piece that a layer was made of.
    fn piece(&self, id: Id<Layer>) -> Result<Program, Invalid> {
        let layer = &self.forms()[id];
        let mut forms = extract::piece(self.forms(), layer)?;
        forms.check_layers()?;
        // The defaults of its inputs run again, now that nothing feeds them.
        for nested in forms.layers.ids().filter(|id| forms.layer_of(*id).is_none()).collect::<Vec<_>>() {
            forms[nested].during.take_if(|span| *span == Layer::NEVER);
        }
        time_tracks(&mut forms);
        let all = &self.sources().layers;
        let nested = layer.range(Kind::Layer).zip(0..);
        let sources = SourceChunks {
            own: all.get(&(id.index() as u32)).cloned(),
            layers: nested.filter_map(|(index, own)| Some((own, all.get(&index)?.clone()))).collect(),
        };
        Ok(Program::verify(forms)?.with_meta(layer.meta.clone()).with_sources(sources))
    }
}

impl Forms {
    /// Moves the blame for a form that is inside a layer to the outermost layer around it.
    pub fn blame_own_form(&self, invalid: Invalid) -> Invalid {
        match invalid.form.and_then(|form| self.layers_around(form).last()) {
            Some(layer) => Invalid { form: Some(layer.into()), key: None, ..invalid },
            None => invalid,
        }
    }
}

/// Gives each track the clocks of the layers around it, so that sound can be played with no knowledge of layers.
fn time_tracks(forms: &mut Forms) {
    for id in forms.tracks.ids() {
        let clock = |layer: Id<Layer>| TrackClock {
            during: forms[layer].during,
            period: forms[layer].timeline.period(),
        };
        let clocks = forms.layers_around(FormId::from(id)).map(clock);
        let mut clocks: Vec<_> = clocks.filter(|clock| *clock != TrackClock::blank()).collect();
        clocks.reverse();
        forms[id].clocks = clocks;
    }
}

/// A form with each id replaced by what `visit` gives for it. `visit` is told whether the id may name an input that
/// is read there, which is any texture but the picture that a layer draws into.
fn relocated(forms: &Forms, id: FormId, mut visit: impl FnMut(FormId, bool) -> u32) -> Value {
    let mut value = forms.value(id);
    // A layer's picture is its first reference.
    let mut is_picture = id.kind == Kind::Layer;
    value.each_id(&mut |kind, index| {
        *index = visit(FormId { kind, index: *index }, kind == Kind::Texture && !is_picture);
        is_picture = false;
    });
    value
}
