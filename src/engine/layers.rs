//! Runs a layer: its own frame, onto its own canvas and by its own clock, and then the pass that makes its picture.

use std::mem::{replace, swap};

use super::buttons;
use super::frame::Drawing;
use super::inputs::Inputs;
use crate::program::{Frame, Id, Invalid, Layer, TOLERANCE};

impl Drawing<'_> {
    /// Runs the layers that come after that many `steps`, of which the init steps are together the first.
    pub fn layers_after(&mut self, frame: &Frame, steps: usize) -> Result<(), Invalid> {
        frame
            .layers
            .iter()
            .filter(|run| run.after as usize == steps)
            .try_for_each(|run| self.layer(run.layer))
    }

    fn layer(&mut self, id: Id<Layer>) -> Result<(), Invalid> {
        let layer = &self.forms[id];
        let objects = self.objects;
        let Some(frame) = layer.frame() else { return Ok(()) };
        if objects.resources.replacements[layer.picture].is_some() {
            return Ok(());
        }
        let time = layer.own_time(self.inputs.time);
        let was_showing = replace(&mut self.history.layers[id].is_showing, time.is_some());
        match time {
            Some(time) => {
                self.nested_frame(id, frame, time)?;
                objects.bindings.layers[id].encode(self.pending.encoder());
            }
            None if was_showing => objects.bindings.layers[id].erase(self.pending.encoder()),
            None => return Ok(()),
        }
        self.generate_mipmaps(layer.picture);
        Ok(())
    }

    fn nested_frame(&mut self, id: Id<Layer>, frame: Id<Frame>, time: f64) -> Result<(), Invalid> {
        let layer = &self.forms[id];
        // Draws may be skipped unless there is state, and a layer's number must be the same whether or not they were.
        match layer.during {
            None => self.history.layers[id].clock.go_to(self.history.clock.next_draw),
            Some(_) if self.forms[frame].stateful => {}
            Some(_) => self.history.layers[id].clock.go_to(((time + TOLERANCE) / self.inputs.delta) as u64),
        }
        if self.history.layers[id].clock.next_draw == 0 {
            buttons::start_layer(self.forms, self.objects, id);
        }

        let own_inputs = Inputs { time, ..self.inputs };
        let inputs = replace(&mut self.inputs, own_inputs);
        let timeline = replace(&mut self.timeline, &layer.timeline);
        let canvas = replace(&mut self.canvas, &self.objects.resources.layer_canvases[id]);
        let canvas_is_defined = replace(&mut self.canvas_is_defined, false);
        swap(&mut self.history.clock, &mut self.history.layers[id].clock);

        let drawn = self.frame(frame);
        self.history.end_draw(self.forms, frame, &own_inputs);

        swap(&mut self.history.clock, &mut self.history.layers[id].clock);
        self.canvas_is_defined = canvas_is_defined;
        self.canvas = canvas;
        self.timeline = timeline;
        self.inputs = inputs;
        drawn
    }
}
