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

#[cfg(all(feature = "window", any(windows, target_os = "macos", test)))]
pub use self::resample::Resampler;
#[cfg(feature = "compiler")]
pub use self::strip::extension;
pub use self::strip::{Stripped, strip};
pub use self::track::FileTrack;
#[cfg(feature = "capture")]
pub use self::wav::{Depth, Wav};
use crate::program::schema::Schema;
use crate::program::{Blob, Id, Invalid, Program, Track};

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
    /// This program with a sound file in place of its first `audio`, both to be heard and for shaders to read. If it
    /// has no `audio`, the file plays once.
    pub fn with_audio(&self, file: &[u8]) -> Result<Self, Invalid> {
        let stripped = strip(&file.into()).map_err(Invalid::whole)?;
        let mut forms = self.forms().clone();
        if forms.tracks.is_empty() {
            forms.tracks.add(Track { name: "audio".into(), repeats: false, ..Track::blank() });
        }
        // The sound that is replaced must not stay in the program, unless another form uses its file too.
        let users = |blob| forms.ids().filter(|id| forms.blob_of(*id) == Some(blob)).count();
        let own = forms.tracks[Id::new(0)].file.filter(|blob| users(*blob) == 1);
        let blob = own.unwrap_or_else(|| forms.blobs.add(Blob::blank()));
        forms.blobs[blob] = Blob::plain(stripped.bytes.clone());
        stripped.fill(&mut forms.tracks[Id::new(0)], blob);
        self.with_forms(forms)
    }
}
