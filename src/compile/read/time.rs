//! Reads what has to do with time: the `timeline`, spans, and the moments of keys.

use super::Reader;
use super::top::Top;
use crate::compile::messages::place::Place;
use crate::compile::surface::Head;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::program::schema::{Schema, Spelling};
use crate::program::{TOLERANCE, Timeline};

impl Reader<'_> {
    /// The document's timeline. It has the defaults if there is none, or if it has an error.
    pub fn timeline(&mut self, written: &[Top<'_>]) -> Timeline {
        let Some(at) = written.iter().find(|top| top.head == Head::Timeline).map(|top| top.at) else {
            return Timeline::blank();
        };
        let timeline: Timeline = self.typed(at, Spelling::Plain).unwrap_or_else(Schema::blank);
        if timeline.repeats && timeline.duration.is_none() {
            let error =
                at.value("loop").error("a timeline needs a `:duration` to loop").code(ErrorCode::Missing);
            self.log.push(error.hint("add its length in seconds, as in `:duration 20`"));
        }
        timeline
    }

    /// The time in seconds of each `key` in the form at `at`, given the `:time` and the `:beat` that each states.
    /// `None` if any has an error.
    pub fn moments(
        &mut self,
        at: Place<'_>,
        stated: impl Iterator<Item = [Option<f64>; 2]>,
        timeline: &Timeline,
    ) -> Option<Vec<f64>> {
        let before = self.log.failures();
        let mut moments = Vec::new();
        let mut previous: Option<(f64, Place<'_>)> = None;
        for (at, stated) in at.children("key").zip(stated) {
            let Ok((time, at)) = moment(at, stated, timeline).map_err(|error| self.log.push(error)) else {
                continue;
            };
            if let Some(previous) = previous {
                self.log.extend(check_order(previous, (time, at)).err());
            }
            previous = Some((time, at));
            moments.push(time);
        }
        (self.log.failures() == before).then_some(moments)
    }
}

/// The time of a key, and where that is written.
fn moment<'a>(
    at: Place<'a>,
    stated: [Option<f64>; 2],
    timeline: &Timeline,
) -> Result<(f64, Place<'a>), Diagnostic> {
    match stated {
        [Some(time), None] => Ok((time, at.value("time"))),
        [None, Some(beat)] => Ok((timeline.seconds(beat), at.value("beat"))),
        [None, None] => Err(at
            .error("this `key` has no moment")
            .code(ErrorCode::Missing)
            .hint("add `:time` in seconds, or `:beat`")),
        [Some(_), Some(_)] => {
            Err(Diagnostic::error(at.key("beat"), "give `:time` or `:beat`, not both")
                .code(ErrorCode::Repeated))
        }
    }
}

fn check_order(earlier: (f64, Place<'_>), (time, at): (f64, Place<'_>)) -> Result<(), Diagnostic> {
    let (earlier_time, earlier_at) = earlier;
    let error = if (time - earlier_time).abs() <= TOLERANCE {
        let error =
            at.error(format!("two keys are at {time} s")).label(earlier_at.span(), "the other is here");
        error.hint("for a jump, keep only the second, and give it `:ease hold`")
    } else if time < earlier_time {
        let error = at.error(format!("this key is at {time} s, before the one above it"));
        error
            .label(earlier_at.span(), format!("this is at {earlier_time} s"))
            .hint("write keys in order of time")
    } else {
        return Ok(());
    };
    Err(error.code(ErrorCode::InvalidValue))
}

/// Refuses the `:during` of the form at `at`, unless it ends after it starts.
pub fn check_during(during: Option<[f64; 2]>, at: Place<'_>) -> Result<(), Diagnostic> {
    if during.is_none_or(|[start, end]| start < end) {
        return Ok(());
    }
    let error = at.value("during").error("`:during` must end after it starts").code(ErrorCode::InvalidValue);
    Err(error.hint("write `:during [start end]`, both in seconds"))
}
