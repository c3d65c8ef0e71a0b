//! The window's surface, which is resized with the window and recreated when it is lost.

use std::sync::{Arc, Mutex, TryLockError};

use renderer::Gpu;
use renderer::wgpu::{self, CurrentSurfaceTexture};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use crate::error::Error;

pub struct Surface {
    pub gpu: Gpu,
    pub config: wgpu::SurfaceConfiguration,
    /// The size in the last resize event. Querying the window takes a round trip on X11.
    pub window_size: [u32; 2],
    instance: wgpu::Instance,
    window: Arc<Window>,
    /// `None` once it is lost.
    surface: Option<wgpu::Surface<'static>>,
    is_configured: bool,
}

impl Surface {
    /// OpenGL is slow to start, so it is tried last.
    pub fn new(window: &Arc<Window>, event_loop: &ActiveEventLoop) -> Result<Self, Error> {
        let open = |backends| Self::open(window, event_loop, backends);
        open(wgpu::Backends::PRIMARY).or_else(|error| open(wgpu::Backends::SECONDARY).or(Err(error)))
    }

    fn open(window: &Arc<Window>, event_loop: &ActiveEventLoop, backends: wgpu::Backends) -> Result<Self, Error> {
        let mut descriptor =
            wgpu::InstanceDescriptor::new_with_display_handle(Box::new(event_loop.owned_display_handle()));
        descriptor.backends = backends;
        let instance = wgpu::Instance::new(descriptor.with_env());
        let surface = instance.create_surface(Arc::clone(window));
        // Without a driver, creating the surface fails too, but the error should name the driver.
        let gpu = Gpu::open(&instance, surface.as_ref().ok())?;
        let surface = surface.map_err(Error::window)?;

        let unsuitable = || Error::window("the graphics driver cannot present to it");
        let mut config = surface.get_default_config(&gpu.adapter, 1, 1).ok_or_else(unsuitable)?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        // Scratch blends the stored values, so the format must not be an sRGB one.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        config.format = plain.into_iter().find(|format| formats.contains(format)).ok_or_else(unsuitable)?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        Ok(Self {
            gpu,
            config,
            window_size: window.inner_size().into(),
            instance,
            window: Arc::clone(window),
            surface: Some(surface),
            is_configured: false,
        })
    }

    /// Returns the window's size in pixels, clamped to the device's texture limit.
    pub fn size(&self) -> [u32; 2] {
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        self.window_size.map(|side| side.clamp(1, limit))
    }

    /// Returns the next texture to draw to, or `None` if the caller should retry later.
    pub fn acquire(&mut self, drawing: &Mutex<()>) -> Result<Option<wgpu::SurfaceTexture>, Error> {
        let [width, height] = self.size();
        let surface = match &mut self.surface {
            Some(surface) => surface,
            lost => lost.insert(self.instance.create_surface(Arc::clone(&self.window)).map_err(Error::window)?),
        };
        if !self.is_configured || [self.config.width, self.config.height] != [width, height] {
            let guard = drawing.try_lock();
            if matches!(guard, Err(TryLockError::WouldBlock)) {
                return Ok(None);
            }
            (self.config.width, self.config.height) = (width, height);
            surface.configure(&self.gpu.device, &self.config);
        }
        let current = surface.get_current_texture();
        self.is_configured = matches!(
            current,
            CurrentSurfaceTexture::Success(_) | CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded
        );
        match current {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => {
                return Ok(Some(texture));
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => self.surface = None,
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded | CurrentSurfaceTexture::Outdated => {}
        }
        Ok(None)
    }
}
