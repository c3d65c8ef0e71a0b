//! Reads a rendered frame back from the device.

use crate::gpu::{Error, Gpu};

/// An image of the stage.
#[derive(Clone, PartialEq, Eq)]
pub struct Screenshot {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Four bytes per pixel, in rows from the top. Every pixel is opaque.
    pub rgba: Vec<u8>,
}

impl Screenshot {
    /// Reads back `texture`, from [`Renderer::draw_offscreen`](crate::Renderer::draw_offscreen).
    pub fn of(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Screenshot, Error> {
        let (width, height) = (texture.width(), texture.height());
        let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(stride) * u64::from(height),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let destination = wgpu::TexelCopyBufferInfo {
            buffer: &buffer,
            layout: wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() },
        };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        gpu.queue.submit([encoder.finish()]);

        let (sender, receiver) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| {
            // The receiver is gone only if waiting has already failed.
            sender.send(result).ok();
        });
        gpu.wait()?;
        receiver.recv().map_err(Error::from_device_failure)?.map_err(Error::from_device_failure)?;
        let mapped_rows = buffer.get_mapped_range(..).map_err(Error::from_device_failure)?;
        let mut rgba = Vec::with_capacity(mapped_rows.len());
        for row in mapped_rows.chunks_exact(stride as usize) {
            rgba.extend_from_slice(&row[..width as usize * 4]);
        }
        Ok(Screenshot { width, height, rgba })
    }
}
