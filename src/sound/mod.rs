//! Prepares sound files to be stored in a program, and decodes them from any position.
//!
//! The compiler [strips](strip()) a file down to its packets, in the plainest container that browsers decode. A player
//! [reads](FileTrack) that a little at a time, so memory does not grow with its length.

mod codec;
mod decode;
mod downmix;
mod error;
mod open;
mod resample;
mod strip;
mod tags;
mod track;
mod wav;

#[cfg(feature = "window")]
pub use self::resample::Resampler;
#[cfg(feature = "compiler")]
pub use self::strip::extension;
pub use self::strip::{Stripped, strip};
pub use self::track::FileTrack;
#[cfg(feature = "capture")]
pub use self::wav::{Depth, Wav};
use crate::program::schema::Schema;
use crate::program::{Blob, Forms, Id, Invalid, Program, Track};

impl Stripped {
    /// Makes `track` play this file, which is the blob `file`.
    pub fn fill(&self, track: &mut Track, file: Id<Blob>) {
        track.file = Some(file);
        track.pipeline = None;
        track.samples = self.samples;
        track.lead = self.lead;
        track.tail = self.tail;
    }
}

impl Program {
    /// This program with a sound file in place of its first `audio`, both to be heard and for shaders to read. That
    /// may be a layer's, unless the layer loops or runs only for a while. If there is none, the file is added, and
    /// plays once in each lap of the timeline.
    pub fn with_audio(&self, file: &[u8]) -> Result<Self, Invalid> {
        let mut forms = self.forms().clone();
        let Some(track) = forms.first_audio() else {
            let mut parts = self.unlink()?;
            let mut forms = parts.own.forms().clone();
            let track = forms.tracks.add(Track { name: "audio".into(), repeats: false, ..Track::blank() });
            forms.replace_sound(track, file)?;
            parts.own = parts.own.with_forms(forms)?;
            return parts.link();
        };
        forms.replace_sound(track, file)?;
        self.with_forms(forms)
    }
}

impl Forms {
    fn replace_sound(&mut self, track: Id<Track>, file: &[u8]) -> Result<(), Invalid> {
        let stripped = strip(&file.into()).map_err(Invalid::whole)?;
        // The sound that is replaced must not stay in the program, unless another form uses its file too.
        let users = |blob| self.ids().filter(|id| self.blob_of(*id) == Some(blob)).count();
        let own = self[track].file.filter(|blob| users(*blob) == 1);
        let blob = own.unwrap_or_else(|| self.blobs.add(Blob::blank()));
        self.blobs[blob] = Blob::plain(stripped.bytes.clone());
        stripped.fill(&mut self[track], blob);
        Ok(())
    }
}
