//! Builds a program on wgpu's no-op device, so that all of WebGPU's rules are checked with no GPU.

mod miniature;

use crate::engine::{BuildCache, Engine, EngineError, EngineOptions, Shading};
use crate::program::{Invalid, Program, Size};
use crate::{limits, webgpu, workers};

/// What a program is checked against. Start from [`Target::default`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Target {
    /// The size of the canvas.
    pub size: Size,
    /// The most bytes of buffers and textures.
    pub memory_budget: u64,
    /// Whether a program with no frame is an error.
    pub needs_frame: bool,
}

impl Default for Target {
    fn default() -> Self {
        Self { size: Size::DEFAULT, memory_budget: limits::GPU_MEMORY, needs_frame: true }
    }
}

impl Target {
    /// This target with a canvas of that size.
    pub fn with_size(self, size: Size) -> Self {
        Self { size, ..self }
    }

    /// This target with that many bytes for buffers and textures.
    pub fn with_budget(self, memory_budget: u64) -> Self {
        Self { memory_budget, ..self }
    }

    /// This target, accepting a program that has no frame.
    pub fn without_frame(self) -> Self {
        Self { needs_frame: false, ..self }
    }

    /// Runs the checks that need no device.
    pub(crate) fn admit(&self, program: &Program) -> Result<(), Invalid> {
        if self.needs_frame && !program.has_frame() {
            return Err(Invalid::no_frame());
        }
        program.check_size(self.size, self.memory_budget)
    }
}

impl Program {
    /// What wgpu would refuse on any device, in every pass and queue. A compiled program has been checked.
    pub fn check(&self, target: &Target) -> Vec<Invalid> {
        Checker::default().check(self, target)
    }
}

/// Keeps the device of the last program that passed, with what was built on it.
#[derive(Default)]
pub struct Checker(Option<Passed>);

struct Passed {
    limits: wgpu::Limits,
    device: (wgpu::Device, wgpu::Queue),
    cache: BuildCache,
}

impl Checker {
    pub fn check(&mut self, program: &Program, target: &Target) -> Vec<Invalid> {
        if let Err(invalid) = target.admit(program) {
            return vec![invalid];
        }
        let invalid = |error| match error {
            EngineError::Invalid(invalid) => invalid,
            other => Invalid::whole(other.to_string()),
        };
        self.dry_run(program, target).unwrap_or_else(|error| vec![error]).into_iter().map(invalid).collect()
    }

    fn dry_run(&mut self, program: &Program, target: &Target) -> Result<Vec<EngineError>, EngineError> {
        // Whether a GPU can hold a buffer for each pixel of a large canvas is known only when it plays.
        let limits = program.best_limits(&wgpu::Limits {
            max_buffer_size: u32::MAX.into(),
            max_storage_buffer_binding_size: (u32::MAX - 3).into(),
            ..wgpu::Limits::defaults()
        });
        let earlier = self.0.as_ref().filter(|earlier| earlier.limits == limits);
        let (device, queue) = match earlier {
            Some(earlier) => earlier.device.clone(),
            None => device(&limits)?,
        };
        let small = workers::deep(|| miniature::of(program, target.size, &device.limits()));
        let program = small.as_ref().unwrap_or(program);
        let cache = earlier.map(|earlier| &earlier.cache);
        let options = EngineOptions { memory_budget: target.memory_budget, shading: Shading::Fragment };
        let engine = Engine::build(&device, &queue, program, target.size, options, cache)?;
        let cache = engine.build_cache();
        let errors = engine.dry_run()?;
        if errors.is_empty() {
            self.0 = Some(Passed { limits, device: (device, queue), cache });
        }
        Ok(errors)
    }
}

/// A device with exactly the features that players ask for, and those limits.
fn device(limits: &wgpu::Limits) -> Result<(wgpu::Device, wgpu::Queue), EngineError> {
    let noop = wgpu::NoopBackendOptions {
        limits: Some(limits.clone()),
        features: Some(webgpu::FEATURES),
        ..wgpu::NoopBackendOptions::enabled()
    };
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::NOOP,
        flags: wgpu::InstanceFlags::empty(),
        backend_options: wgpu::BackendOptions { noop, ..Default::default() },
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let refused =
        |error: &dyn std::fmt::Display| Invalid::whole(format!("no device can have these limits: {error}"));
    let adapter =
        pollster::block_on(instance.request_adapter(&Default::default())).map_err(|error| refused(&error))?;
    let descriptor = wgpu::DeviceDescriptor {
        required_features: webgpu::FEATURES,
        required_limits: limits.clone(),
        ..Default::default()
    };
    Ok(pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| refused(&error))?)
}
