//! Textures, and an LRU cache of those made from costumes.

use std::sync::Arc;

use scratch_stage::{Appearance, CostumeId, MipLevel, SizedCache, Stage};

use crate::gpu::Gpu;

/// Scratch blends the stored values as they are, so nothing here is tagged as sRGB.
pub(crate) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const COSTUME_CACHE_BYTES: usize = 384 << 20;
/// An estimate of what the smallest texture occupies in a driver.
const MIN_TEXTURE_BYTES: usize = 4096;

/// A premultiplied texture that can be sampled and rendered to.
pub(crate) struct Texture {
    pub(crate) view: wgpu::TextureView,
    nearest: wgpu::BindGroup,
    linear: wgpu::BindGroup,
}

impl Texture {
    pub(crate) fn size(&self) -> [u32; 2] {
        [self.view.texture().width(), self.view.texture().height()]
    }

    /// Returns the bind group with a bilinear sampler if `is_linear`, and otherwise with a nearest-neighbour one.
    pub(crate) fn bind_group(&self, is_linear: bool) -> &wgpu::BindGroup {
        if is_linear { &self.linear } else { &self.nearest }
    }
}

pub(crate) struct Textures {
    gpu: Gpu,
    pub(crate) layout: wgpu::BindGroupLayout,
    samplers: [wgpu::Sampler; 2],
    costumes: SizedCache<(CostumeId, MipLevel), Arc<Texture>>,
    /// The stage's collection count when `costumes` was last purged.
    collection_count: u64,
}

impl Textures {
    pub(crate) fn new(gpu: &Gpu) -> Textures {
        let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::FRAGMENT,
            ty,
            count: None,
        };
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let layout = wgpu::BindGroupLayoutDescriptor { label: None, entries: &[entry(0, texture), entry(1, sampler)] };
        let samplers = [wgpu::FilterMode::Nearest, wgpu::FilterMode::Linear].map(|filter| {
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: filter,
                min_filter: filter,
                ..Default::default()
            })
        });
        Textures {
            gpu: gpu.clone(),
            layout: gpu.device.create_bind_group_layout(&layout),
            samplers,
            costumes: SizedCache::new(COSTUME_CACHE_BYTES),
            collection_count: 0,
        }
    }

    pub(crate) fn max_side(&self) -> u32 {
        self.gpu.max_side()
    }

    /// Creates a transparent texture. If `size` is too large for the device, it has a single pixel.
    pub(crate) fn create_blank(&self, size: [u32; 2]) -> Texture {
        use wgpu::TextureUsages as Usage;
        let fits = size.iter().all(|&side| side <= self.gpu.max_side());
        let usage = Usage::TEXTURE_BINDING | Usage::RENDER_ATTACHMENT | Usage::COPY_SRC | Usage::COPY_DST;
        let view = create_view(&self.gpu, if fits { size } else { [1, 1] }, 1, usage);
        let [nearest, linear] = self.samplers.each_ref().map(|sampler| {
            let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
            self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.layout,
                entries: &[
                    entry(0, wgpu::BindingResource::TextureView(&view)),
                    entry(1, wgpu::BindingResource::Sampler(sampler)),
                ],
            })
        });
        Texture { view, nearest, linear }
    }

    pub(crate) fn upload(&self, size: [u32; 2], pixels: &[u8]) -> Texture {
        let texture = self.create_blank(size);
        if texture.size() == size {
            self.overwrite(&texture.view, pixels);
        }
        texture
    }

    pub(crate) fn overwrite(&self, view: &wgpu::TextureView, pixels: &[u8]) {
        let texture = view.texture();
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(texture.width() * 4), ..Default::default() };
        let queue = &self.gpu.queue;
        queue.write_texture(texture.as_image_copy(), pixels, layout, texture.size());
    }

    /// Returns the texture for drawing `appearance` onto a surface with `zoom` pixels per stage unit.
    pub(crate) fn get_costume(&mut self, stage: &mut Stage, appearance: &Appearance, zoom: f64) -> wgpu::BindGroup {
        if std::mem::replace(&mut self.collection_count, stage.collection_count()) != stage.collection_count() {
            self.costumes.retain(|&(costume, _)| stage.is_costume_live(costume));
        }
        let sampling = appearance.sampling(zoom);
        let key = (appearance.costume, sampling.level);
        let texture = self.costumes.get(key).unwrap_or_else(|| {
            let image = stage.get_costume_image(appearance.costume, sampling.level);
            let texture = self.upload(image.size(), image.bytes());
            self.costumes.insert(key, Arc::new(texture), image.bytes().len().max(MIN_TEXTURE_BYTES))
        });
        texture.bind_group(sampling.is_linear).clone()
    }
}

/// Creates a zeroed texture of [`FORMAT`], and returns a view of all of it.
pub(crate) fn create_view(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    sample_count: u32,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
