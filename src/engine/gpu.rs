//! Opening a device for a program, and waiting on it without hanging.

use std::panic::resume_unwind;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use super::{EngineError, Shading};
use crate::program::Program;
use crate::webgpu::{FEATURES, feature_name};
use crate::workers;

/// A device and its queue, for callers that do not have their own.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The adapter that the device is on.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// The device's queue.
    pub queue: wgpu::Queue,
    /// The longest that one draw, or building a program, may take: 10 s at first, or 100 s on a software adapter.
    pub timeout: Duration,
    /// How captures on this device run the passes that cover their target.
    pub shading: Shading,
    lost: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens the fastest adapter for `program` alone, with no window.
    pub fn new(program: &Program) -> Result<Self, EngineError> {
        let mut descriptor = instance_descriptor();
        // Guarding indirect calls costs start-up time, as wgpu compiles shaders of its own for it.
        if !program.forms().has_indirect_calls() {
            descriptor.flags -= wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
        }
        Self::open(Self::adapter(&wgpu::Instance::new(descriptor), None)?, program)
    }

    /// An instance for any program, which honours `WGPU_BACKEND` and wgpu's other variables.
    pub fn instance() -> wgpu::Instance {
        wgpu::Instance::new(instance_descriptor())
    }

    /// The fastest adapter, unless `WGPU_ADAPTER_NAME` or `WGPU_POWER_PREF` chooses another.
    pub fn adapter(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<wgpu::Adapter, EngineError> {
        // wgpu's own helper for this variable panics when nothing matches.
        if let Ok(wanted) = std::env::var("WGPU_ADAPTER_NAME") {
            let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
            adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
            let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
            return match names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) {
                Some(index) => Ok(adapters.swap_remove(index)),
                None => {
                    Err(EngineError::NoAdapter(format!(" that matches WGPU_ADAPTER_NAME among {names:?}")))
                }
            };
        }
        let request = instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        });
        pollster::block_on(request).map_err(|_| {
            let remedy = "; install your GPU's Vulkan, Metal or DX12 driver, or a software one \
                          (on Debian or Ubuntu: apt install mesa-vulkan-drivers)";
            EngineError::NoAdapter(remedy.into())
        })
    }

    /// Opens a device on `adapter` that can run `program`.
    pub fn open(adapter: wgpu::Adapter, program: &Program) -> Result<Self, EngineError> {
        check_support(program, adapter.features(), &adapter.limits())?;
        // WebGPU does not promise that a format with 16-bit fractions can be drawn to, which a deep capture needs.
        let features = FEATURES | wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
        // A capture may also draw larger, and with more bytes to a sample, than the program says.
        let offered = adapter.limits();
        let required_limits = wgpu::Limits {
            max_texture_dimension_2d: offered.max_texture_dimension_2d,
            max_color_attachment_bytes_per_sample: offered.max_color_attachment_bytes_per_sample,
            ..program.best_limits(&offered)
        };
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            // A compute shader needs subgroups to stand in for a fragment shader that has derivatives.
            required_features: (features | wgpu::Features::SUBGROUP) & adapter.features(),
            required_limits,
            ..Default::default()
        });
        let (device, queue) =
            pollster::block_on(request).map_err(|e| EngineError::Unsupported(e.to_string()))?;
        let lost = Arc::new(OnceLock::new());
        let report = Arc::clone(&lost);
        device.set_device_lost_callback(move |_, message| drop(report.set(message)));
        // The engine's own calls are under error scopes. Any other error would be a panic by default.
        let report = Arc::clone(&lost);
        device.on_uncaptured_error(Arc::new(move |error| drop(report.set(super::error::reason(&error)))));
        let software = is_software(&adapter);
        Ok(Self {
            adapter,
            device,
            queue,
            timeout: Duration::from_secs(if software { 100 } else { 10 }),
            shading: Shading::default(),
            lost,
        })
    }

    /// The options for an engine on this device.
    #[cfg(any(feature = "capture", feature = "window"))]
    pub(crate) fn engine_options(&self, memory_budget: u64) -> super::EngineOptions {
        super::EngineOptions { memory_budget, shading: self.shading }
    }

    /// Runs `build`, which makes pipelines on this device, for at most [`Self::timeout`].
    ///
    /// A driver cannot be interrupted, so after a time-out the thread that runs it is abandoned.
    pub fn build_in_time<T: Send + 'static>(
        &self,
        build: impl FnOnce(&Self) -> Result<T, EngineError> + Send + 'static,
    ) -> Result<T, EngineError> {
        const TICK: Duration = Duration::from_millis(25);

        let gpu = self.clone();
        let (sender, built) = mpsc::channel();
        let thread = thread::spawn(move || drop(sender.send(build(&gpu))));
        // Ticks are counted, rather than a clock read, so that a process that was suspended does not time out.
        for _ in 0..self.timeout.as_nanos().div_ceil(TICK.as_nanos()) {
            match built.recv_timeout(TICK) {
                Ok(result) => {
                    // The thread still has its handle on the device. If that outlived the caller's, the driver would
                    // be shut down there while the process exits, which can crash it.
                    _ = thread.join();
                    return result;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    resume_unwind(thread.join().expect_err("a thread that does not answer has panicked"))
                }
            }
        }
        Err(EngineError::BuildTimeout(self.timeout))
    }

    /// Whether this device can run `program` too.
    pub fn supports(&self, program: &Program) -> bool {
        check_support(program, self.device.features(), &self.device.limits()).is_ok()
    }

    /// Whether the adapter draws on the CPU.
    pub fn is_software(&self) -> bool {
        is_software(&self.adapter)
    }

    /// Fails if the device has been lost.
    pub fn check(&self) -> Result<(), EngineError> {
        self.lost.get().map_or(Ok(()), |reason| Err(EngineError::DeviceLost(reason.clone())))
    }

    /// Waits for a submission, which is part of the draw with that number, for at most [`Self::timeout`].
    ///
    /// After a time-out the device is leaked, since dropping it would wait for the same work.
    pub fn wait(&self, submission: Option<wgpu::SubmissionIndex>, draw: u64) -> Result<(), EngineError> {
        let result = wait(&self.device, submission, self.timeout, draw);
        if matches!(result, Err(EngineError::Timeout { .. })) {
            std::mem::forget(self.clone());
        }
        self.check().and(result)
    }
}

pub(super) fn wait(
    device: &wgpu::Device,
    submission_index: Option<wgpu::SubmissionIndex>,
    limit: Duration,
    draw: u64,
) -> Result<(), EngineError> {
    // `poll` reports a lost device by panicking.
    let wait = wgpu::PollType::Wait { submission_index, timeout: Some(limit) };
    match workers::survive(|| device.poll(wait)) {
        Ok(Ok(_)) => Ok(()),
        Ok(Err(wgpu::PollError::Timeout)) => Err(EngineError::Timeout { draw, limit }),
        Ok(Err(error)) => Err(EngineError::DeviceLost(error.to_string())),
        Err(_) => Err(EngineError::DeviceLost("the driver stopped answering".into())),
    }
}

fn is_software(adapter: &wgpu::Adapter) -> bool {
    adapter.get_info().device_type == wgpu::DeviceType::Cpu
}

fn instance_descriptor() -> wgpu::InstanceDescriptor {
    wgpu::InstanceDescriptor {
        backends: wgpu::Backends::PRIMARY,
        flags: wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    }
    .with_env()
}

pub(super) fn check_support(
    program: &Program,
    features: wgpu::Features,
    limits: &wgpu::Limits,
) -> Result<(), EngineError> {
    let missing = program.required_features() - features;
    let mut lacks: Vec<_> =
        missing.iter().map(|feature| format!("it lacks `{}`", feature_name(feature))).collect();
    program.required_limits().check_limits_with_fail_fn(limits, false, |name, needed, offered| {
        lacks.push(format!("its `{}` is {offered}, and the program needs {needed}", name.replace('_', "-")));
    });
    if lacks.is_empty() { Ok(()) } else { Err(EngineError::Unsupported(lacks.join("; "))) }
}
