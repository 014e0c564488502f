//! Times the passes of a draw on the GPU, with timestamp queries.
//!
//! The draw's own time is the sum of its submits', so it leaves out the GPU's waits for the CPU between them.

use std::collections::HashMap;

use super::{Engine, EngineError};
use crate::program::Task;

/// The pairs of timestamps in each query set.
const SPANS_PER_SET: usize = wgpu::QUERY_SET_MAX_QUERIES as usize / 2;
/// A draw with more runs of passes than this is not timed, since Metal allows only a few query sets.
const MOST_SPANS: usize = 16 * SPANS_PER_SET;

/// Where a pass writes the times at which it begins and ends.
pub struct Stamps {
    pub set: wgpu::QuerySet,
    pub begin: Option<u32>,
    pub end: Option<u32>,
}

impl Stamps {
    pub fn for_render_pass(&self) -> wgpu::RenderPassTimestampWrites<'_> {
        wgpu::RenderPassTimestampWrites {
            query_set: &self.set,
            beginning_of_pass_write_index: self.begin,
            end_of_pass_write_index: self.end,
        }
    }

    pub fn for_compute_pass(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.set,
            beginning_of_pass_write_index: self.begin,
            end_of_pass_write_index: self.end,
        }
    }

    /// Writes them from an empty pass, since WebGPU has no timestamps outside passes.
    fn write(&self, encoder: &mut wgpu::CommandEncoder) {
        let timestamp_writes = Some(self.for_compute_pass());
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    }
}

/// The milliseconds that a draw took.
#[derive(Default)]
pub struct Times {
    pub passes: HashMap<Task, f64>,
    pub whole: Option<f64>,
}

pub struct Stopwatch {
    device: wgpu::Device,
    sets: Vec<wgpu::QuerySet>,
    /// The pass that each pair of timestamps of this draw is for, or `None` for a whole submit.
    spans: Vec<Option<Task>>,
    /// The end of the submit that is being encoded.
    submit: Option<Stamps>,
}

impl Stopwatch {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), sets: Vec::new(), spans: Vec::new(), submit: None }
    }

    pub fn reset(&mut self) {
        self.spans.clear();
        self.submit = None;
    }

    /// The timestamps for one run of a pass.
    pub fn time(&mut self, pass: Task) -> Option<Stamps> {
        self.span(Some(pass))
    }

    pub fn begin_submit(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.submit = self.span(None).map(|stamps| {
            Stamps { set: stamps.set.clone(), end: None, ..stamps }.write(encoder);
            Stamps { begin: None, ..stamps }
        });
    }

    pub fn end_submit(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if let Some(stamps) = self.submit.take() {
            stamps.write(encoder);
        }
    }

    fn span(&mut self, pass: Option<Task>) -> Option<Stamps> {
        let index = self.spans.len();
        if index == MOST_SPANS {
            return None;
        }
        if index == self.sets.len() * SPANS_PER_SET {
            let (ty, count) = (wgpu::QueryType::Timestamp, wgpu::QUERY_SET_MAX_QUERIES);
            self.sets.push(self.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty,
                count,
            }));
        }
        self.spans.push(pass);
        let begin = (index % SPANS_PER_SET * 2) as u32;
        Some(Stamps {
            set: self.sets[index / SPANS_PER_SET].clone(),
            begin: Some(begin),
            end: Some(begin + 1),
        })
    }

    /// Waits for the last draw of `engine`.
    pub fn read(&self, engine: &Engine) -> Result<Times, EngineError> {
        let mut times = Times::default();
        if self.spans.len() == MOST_SPANS {
            return Ok(times);
        }
        let tick = f64::from(engine.objects.queue.get_timestamp_period()) / 1e6;
        for (set, spans) in self.sets.iter().zip(self.spans.chunks(SPANS_PER_SET)) {
            let stamps = engine.resolve(set, spans.len() as u32 * 2)?;
            for (pass, [begin, end]) in spans.iter().zip(stamps.as_chunks().0) {
                let total = match pass {
                    Some(pass) => times.passes.entry(*pass).or_default(),
                    None => times.whole.get_or_insert_default(),
                };
                *total += end.saturating_sub(*begin) as f64 * tick;
            }
        }
        Ok(times)
    }
}
