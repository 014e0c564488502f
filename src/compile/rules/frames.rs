//! Rules for frames and sequences.

use std::collections::HashMap;

use super::Rules;
use crate::compile::messages::place::Place;
use crate::compile::read::time::check_during;
use crate::program::{Action, BufferUsage, FormId, Frame, Sequence, Step};

impl Rules<'_, '_> {
    pub fn sequence(&mut self, sequence: &Sequence, at: Place<'_>) {
        self.log.extend(check_during(sequence.during, at).err());
        if sequence.during.is_none() {
            self.log.extend(at.ignored(&["otherwise"], "without `:during`"));
        }
        let Some(counter) = sequence.counter else {
            return self.log.extend(at.ignored(&["counter-offset"], "without `:counter`"));
        };
        self.buffer_needs(counter, BufferUsage::CopyDst, at.value("counter"), "to be counted in");
        self.within(counter, u64::from(sequence.counter_offset) + 4, at.value("counter-offset"));
    }

    /// Warns of the one case in which steps leave their list order: on the first draw, the writes that lead
    /// a frame land before `:init`, and so before a copy that is listed ahead of them.
    fn overtaken_copies(&mut self, frame: &Frame, at: Place<'_>) {
        if frame.init_steps().next().is_none() {
            return;
        }
        let leading = frame.steps().map_while(Step::queue);
        // Real frames lead with a handful; the rest is not worth a quadratic search.
        let actions: Vec<_> = leading.flat_map(|queue| &self.forms[queue].actions).take(64).collect();
        for (index, write) in actions.iter().enumerate().filter(|(_, action)| action.is_write()) {
            let Some((buffer, written)) = self.forms.buffer_written(write) else { continue };
            let is_overtaken = |earlier: &&Action| {
                let Action::CopyBuffer(copy) = earlier else { return false };
                [(copy.source, copy.source_offset), (copy.destination, copy.destination_offset)].iter().any(
                    |&(end, offset)| {
                        end == buffer
                            && u64::from(offset) < written.end
                            && written.start < u64::from(offset) + u64::from(copy.size)
                    },
                )
            };
            if actions[..index].iter().any(is_overtaken) {
                let message = format!(
                    "on the first draw, the write to {} lands before the copy that is listed ahead of it",
                    self.forms.describe(buffer)
                );
                let hint = "leading writes land before `:init`, and copies after it; \
                            list the copy at the end of the frame instead";
                return self.report(at.value("init").warning(message).hint(hint));
            }
        }
    }

    pub fn frame(&mut self, frame: &Frame, at: Place<'_>) {
        self.overtaken_copies(frame, at);
        let name = |step: Step| self.forms.name(FormId::from(step));
        let mut initial = HashMap::new();
        for (index, step) in frame.init_steps().enumerate() {
            let at = at.value("init").item(index);
            if step.sequence().is_some_and(|id| self.forms[id].during.is_some()) {
                let warning =
                    at.warning(format!("in `:init`, `{}` runs whatever its `:during` says", name(step)));
                self.report(warning.hint("list it in `:perform`, and give it `:when once`"));
            }
            if let Some(first) = initial.insert(step, at.span()) {
                let error = at.error(format!("`{}` is in `:init` twice", name(step)));
                let hint = "a step runs only once there; for more, list it in a `sequence` with `:repeat`";
                self.report(error.label(first, "first here").hint(hint));
            }
        }
        for (index, step) in frame.perform.iter().enumerate() {
            if let Some(first) = initial.get(step) {
                let message = format!("`{}` runs on every draw, and twice on the first", name(*step));
                let warning =
                    at.value("perform").item(index).warning(message).label(*first, "it is in `:init` too");
                self.report(
                    warning.hint("keep it in `:init` to run it once, or in `:perform` to run it always"),
                );
            }
        }
    }
}
