//! What can go wrong on a device, and how wgpu's errors are attributed to forms.

use std::error::Error as _;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use crate::program::{FormId, Forms, Invalid, UnknownUniform};
use crate::text::one_line;

/// Why a program could not be built or drawn.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// The program breaks a rule of WebGPU or passes a limit. The message names the form.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The caller named a uniform that the program lacks.
    #[error(transparent)]
    UnknownUniform(#[from] UnknownUniform),
    /// The caller gave a uniform more numbers than it holds.
    #[error("`{}` takes only {takes} of these {given} numbers", name.escape_debug())]
    TooManyNumbers {
        /// The name that was to be set.
        name: String,
        /// How many numbers the value has.
        given: usize,
        /// How many the uniform holds.
        takes: usize,
    },
    /// The caller asked for something else that the program lacks or cannot do.
    #[error("{0}")]
    Request(String),
    /// The machine has no usable GPU.
    #[error("found no GPU adapter{0}")]
    NoAdapter(String),
    /// The adapter lacks a feature or a limit that the program needs.
    #[error("this GPU cannot run the program: {0}")]
    Unsupported(String),
    /// The device ran out of memory.
    #[error("the GPU ran out of memory")]
    OutOfMemory,
    /// The driver reset or removed the device.
    #[error("the GPU device was lost: {0}")]
    DeviceLost(String),
    /// A sound shader did not finish a part of its sound in the time that it was given.
    #[error("the sound was not made within {} s; its shader may loop for ever", .0.as_secs_f64())]
    SoundTimeout(Duration),
    /// A draw did not finish.
    #[error("frame {draw} did not finish on the GPU within {} s; a shader may loop for ever", limit.as_secs_f64())]
    Timeout {
        /// The draw's number, from 0.
        draw: u64,
        /// How long it was given.
        limit: Duration,
    },
    /// The driver did not finish compiling the program's shaders in the time that it was given.
    #[error("the program's pipelines were not built within {} s", .0.as_secs_f64())]
    BuildTimeout(Duration),
}

impl EngineError {
    /// Whether the GPU or its driver ran out of time. It may still be at work, and dropping the device may wait for it.
    pub fn is_timeout(&self) -> bool {
        matches!(self, Self::Timeout { .. } | Self::BuildTimeout(_) | Self::SoundTimeout(_))
    }

    /// Whether the machine is at fault, rather than the program or the caller.
    pub fn is_machine_fault(&self) -> bool {
        !matches!(
            self,
            Self::Invalid(_) | Self::UnknownUniform(_) | Self::TooManyNumbers { .. } | Self::Request(_)
        )
    }
}

/// Runs `work`, and returns the first error that it raised on `device` in place of its result.
pub fn scoped<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let result = work();
    // Every scope is popped, innermost first. On native back ends the answer is there at once.
    let pop = |scope: wgpu::ErrorScopeGuard| match pin!(scope.pop())
        .poll(&mut Context::from_waker(Waker::noop()))
    {
        Poll::Ready(error) => error,
        Poll::Pending => None,
    };
    let first_error = scopes.into_iter().rev().map(pop).fold(None, Option::or);
    match first_error {
        Some(error) => Err(error),
        None => Ok(result),
    }
}

/// Turns wgpu's `error` into one that names `form`.
pub fn blame(forms: &Forms, form: FormId, error: &wgpu::Error) -> EngineError {
    match error {
        wgpu::Error::OutOfMemory { .. } => EngineError::OutOfMemory,
        _ => {
            let reason = reason(error);
            // On DX12, wgpu falls back to this compiler if the current one is not installed.
            if reason.contains("FXC D3DCompile error") {
                return EngineError::Unsupported(format!(
                    "Windows' old shader compiler, FXC, cannot build {}; put Microsoft's `dxcompiler.dll` on the \
                     PATH, or install your GPU's Vulkan driver ({reason})",
                    forms.describe(form)
                ));
            }
            Invalid { hint: super::hints::hint(&reason), ..Invalid::new(forms, form, reason) }.into()
        }
    }
}

/// wgpu's chain of causes on one line, less those that only say where in wgpu it happened.
pub fn reason(error: &wgpu::Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source()).map(ToString::to_string);
    let causes: Vec<_> =
        causes.filter(|cause| !cause.starts_with("In ") && !cause.starts_with("Error matching")).collect();
    one_line(&if causes.is_empty() { error.to_string() } else { causes.join(": ") })
}
