//! A program's sound as a WAV file.

use std::io::Write;
use std::ops::Range;

use super::{Capture, CaptureError, Progress};
use crate::engine::{Engine, EngineError, Soundtrack};
use crate::footage::{Ending, Mix};
use crate::program::{SAMPLE_RATE, sample_at};
use crate::sound::{Depth, Wav};

impl Capture<'_> {
    /// Writes the sound of the program and its footage between two times, in seconds, as a 16-bit stereo WAV file. It
    /// draws nothing.
    ///
    /// Adjacent ranges give adjacent samples, with no gap and no overlap.
    pub fn wav(&self, seconds: Range<f64>, mut out: impl Write) -> Result<(), CaptureError> {
        const BLOCK: i64 = 1 << 16;

        let (first, end) = (sample_at(seconds.start), sample_at(seconds.end));
        let wav = Wav { rate: SAMPLE_RATE, is_mono: false, depth: Depth::Int16 };
        let header = u64::try_from(end - first).ok().and_then(|frames| wav.header(frames));
        let header =
            header.ok_or_else(|| CaptureError::Request("a WAV file holds at most 6.7 hours".into()))?;
        let mix = Mix::new(self.soundtrack()?, self.footage, Ending::Hold);
        let mut mix = mix.ok_or_else(|| CaptureError::Request("the program has no sound".into()))?;

        out.write_all(&header)?;
        let (mut bytes, total) = (Vec::new(), ((end - first) / BLOCK + 1) as u64);
        for (done, start) in (1..).zip((first..end).step_by(BLOCK as usize)) {
            let mut samples = vec![[0.0; 2]; (end - start).min(BLOCK) as usize];
            mix.read(start, &mut samples)?;
            bytes.clear();
            wav.append(samples.into_iter(), &mut bytes);
            out.write_all(&bytes)?;
            (self.on_progress)(Progress { done, total });
        }
        Ok(())
    }

    fn soundtrack(&self) -> Result<Option<Soundtrack>, CaptureError> {
        let Self { gpu, program, size, memory_budget, .. } = *self;
        if program.sound_duration().is_none() {
            return Ok(None);
        }
        // Dropping the forms that only the picture needs saves building them, but needs the compiler.
        #[cfg(feature = "compiler")]
        let program = &program.sound_alone().map_err(EngineError::from)?;
        let program = self.enlarged(program.clone(), size)?;
        let mut soundtrack = gpu.build_in_time(move |gpu| {
            Engine::with_options(&gpu.device, &gpu.queue, &program, size, gpu.engine_options(memory_budget))?
                .soundtrack()
        })?;
        soundtrack.iter_mut().for_each(|soundtrack| soundtrack.timeout = gpu.timeout);
        Ok(soundtrack)
    }
}
