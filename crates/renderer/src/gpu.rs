//! Opens a graphics device, and turns its failures into errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

/// Why rendering failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system has no graphics driver, not even a software one.
    #[error(
        "no graphics adapter was found; install your GPU's Vulkan driver, or Mesa's software one \
         (`mesa-vulkan-drivers` on Debian, Ubuntu and Fedora, `vulkan-swrast` on Arch)"
    )]
    NoAdapter(#[source] wgpu::RequestAdapterError),
    /// The driver refused to open its device.
    #[error("the graphics device cannot be opened")]
    Device(#[from] wgpu::RequestDeviceError),
    /// A screenshot would have no pixels, or too many.
    #[error("cannot render an image of {width} by {height} pixels; each side must be from 1 to {limit}")]
    Size {
        /// The requested width.
        width: u32,
        /// The requested height.
        height: u32,
        /// The maximum width and height.
        limit: u32,
    },
    /// The device was lost, ran out of memory or rejected a command. The string is the driver's message.
    #[error("the graphics device stopped working: {0}")]
    Lost(String),
}

impl Error {
    pub(crate) fn from_device_failure(cause: impl std::fmt::Display) -> Error {
        Error::Lost(cause.to_string())
    }
}

/// An open graphics device. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The device's adapter.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// The device's queue.
    pub queue: wgpu::Queue,
    /// The message of the first failure. Resources may be invalid after any failure, so it is permanent.
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens the highest-performance device that can present to `surface`, if one is given. The environment variable
    /// `WGPU_POWER_PREF` overrides the preference.
    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Gpu, Error> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(Error::NoAdapter)?;
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        let gpu = Gpu { adapter, device, queue, failure: Arc::default() };
        gpu.set_failure_callback(drop);
        Ok(gpu)
    }

    /// Opens a device with no window. OpenGL is slow to start, so it is tried last.
    pub fn headless() -> Result<Gpu, Error> {
        let open = |backends| {
            let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
            descriptor.backends = backends;
            Gpu::open(&wgpu::Instance::new(descriptor.with_env()), None)
        };
        open(wgpu::Backends::PRIMARY).or_else(|_| open(wgpu::Backends::SECONDARY))
    }

    /// Calls `callback`, on any thread, with the message of the first device loss or uncaptured error. It replaces
    /// the previous callback, and wgpu's default handler, which panics.
    pub fn set_failure_callback(&self, callback: impl Fn(String) + Send + Sync + 'static) {
        let failure = Arc::clone(&self.failure);
        let record_failure = Arc::new(move |message: String| {
            if failure.set(message.clone()).is_ok() {
                callback(message);
            }
        });
        let record_loss = Arc::clone(&record_failure);
        self.device.set_device_lost_callback(move |reason, message| {
            record_loss(if message.is_empty() { format!("device lost ({reason:?})") } else { message });
        });
        self.device.on_uncaptured_error(Arc::new(move |error| record_failure(error.to_string())));
    }

    /// Returns [`Error::Lost`] if the device has failed.
    pub fn check_status(&self) -> Result<(), Error> {
        self.failure.get().map_or(Ok(()), |message| Err(Error::Lost(message.clone())))
    }

    /// Blocks until all submitted work is complete.
    pub fn wait(&self) -> Result<(), Error> {
        self.check_status()?;
        // `poll` panics if the device is lost during the wait, after it has called the loss callback.
        let status = catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely())));
        self.check_status()?;
        status.map_err(|_| Error::from_device_failure("polling failed"))?.map(drop).map_err(Error::from_device_failure)
    }

    pub(crate) fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Returns the maximum width and height of a texture.
    pub(crate) fn max_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d.min(scratch_stage::Image::MAX_SIDE)
    }
}

/// Begins a render pass onto `view`, whose content `load` keeps or clears.
pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    begin_resolving_pass(encoder, view, None, load)
}

/// Like [`begin_pass`], and resolves a multisampled `view` into `resolve_target`.
pub(crate) fn begin_resolving_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    resolve_target: Option<&wgpu::TextureView>,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })],
        ..Default::default()
    })
}
