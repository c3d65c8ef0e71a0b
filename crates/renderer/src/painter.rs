//! Batches quads and strokes: consecutive instances with the same program, texture and compositing take one draw call.

use std::ops::Range;

use rustc_hash::FxHashMap;
use scratch_stage::{BlendMode, Compositing};

use crate::gpu::{Gpu, begin_pass, begin_resolving_pass};
use crate::instances::{Capsule, MeshVertex, Quad};
use crate::pipeline::{MESH_SAMPLE_COUNT, Program};
use crate::textures::{FORMAT, Texture, create_view};

struct DrawCall {
    program: Program,
    texture: Option<wgpu::BindGroup>,
    compositing: Compositing,
    instances: Range<u32>,
}

pub(crate) struct Painter {
    gpu: Gpu,
    texture_layout: wgpu::BindGroupLayout,
    /// Built on first use: each takes a software driver tens of milliseconds.
    pipelines: FxHashMap<(Program, wgpu::TextureFormat, BlendMode), wgpu::RenderPipeline>,
    quads: VertexBuffer<Quad>,
    capsules: VertexBuffer<Capsule>,
    mesh: VertexBuffer<MeshVertex>,
    draw_calls: Vec<DrawCall>,
}

impl Painter {
    pub(crate) fn new(gpu: &Gpu, texture_layout: &wgpu::BindGroupLayout) -> Painter {
        Painter {
            gpu: gpu.clone(),
            texture_layout: texture_layout.clone(),
            pipelines: FxHashMap::default(),
            quads: VertexBuffer::new(),
            capsules: VertexBuffer::new(),
            mesh: VertexBuffer::new(),
            draw_calls: Vec::new(),
        }
    }

    pub(crate) fn add_quad(&mut self, quad: Quad, program: Program, texture: &wgpu::BindGroup) {
        self.add_composited_quad(quad, program, texture, Compositing::default());
    }

    pub(crate) fn add_composited_quad(
        &mut self,
        quad: Quad,
        program: Program,
        texture: &wgpu::BindGroup,
        compositing: Compositing,
    ) {
        let index = self.quads.push(quad);
        self.extend_draw_call(program, Some(texture), compositing, index);
    }

    pub(crate) fn add_capsule(&mut self, capsule: Capsule, compositing: Compositing) {
        let index = self.capsules.push(capsule);
        self.extend_draw_call(Program::Strokes, None, compositing, index);
    }

    fn extend_draw_call(
        &mut self,
        program: Program,
        texture: Option<&wgpu::BindGroup>,
        compositing: Compositing,
        index: u32,
    ) {
        match self.draw_calls.last_mut() {
            Some(call)
                if call.program == program && call.texture.as_ref() == texture && call.compositing == compositing =>
            {
                call.instances.end = index + 1;
            }
            _ => self.draw_calls.push(DrawCall {
                program,
                texture: texture.cloned(),
                compositing,
                instances: index..index + 1,
            }),
        }
    }

    /// Draws the batch into the `area` of `view`, given as x, y, width and height, and empties the batch. The area
    /// shows a stage of twice `half_stage`.
    pub(crate) fn submit(
        &mut self,
        view: &wgpu::TextureView,
        format: wgpu::TextureFormat,
        load: wgpu::LoadOp<wgpu::Color>,
        area: [u32; 4],
        half_stage: [f64; 2],
    ) {
        if self.draw_calls.is_empty() && matches!(load, wgpu::LoadOp::Load) {
            // An empty submission starts the pending texture uploads.
            self.gpu.queue.submit([]);
            return;
        }
        self.quads.upload(&self.gpu);
        self.capsules.upload(&self.gpu);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = begin_pass(&mut encoder, view, load);
        let [x, y, width, height] = area;
        pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
        let (mut bound_pipeline, mut bound_scissor) = (None, None);
        for call in std::mem::take(&mut self.draw_calls) {
            let scissor =
                call.compositing.get_scissor_rect(half_stage, [width, height]).unwrap_or([0..width, 0..height]);
            if bound_scissor.as_ref() != Some(&scissor) {
                let [columns, rows] = bound_scissor.insert(scissor);
                pass.set_scissor_rect(x + columns.start, y + rows.start, columns.len() as u32, rows.len() as u32);
            }
            let pipeline = (call.program, call.compositing.blend_mode);
            if bound_pipeline.replace(pipeline) != Some(pipeline) {
                pass.set_pipeline(self.get_pipeline(call.program, format, call.compositing.blend_mode));
                let buffer = match call.program {
                    Program::Strokes => &self.capsules.buffer,
                    _ => &self.quads.buffer,
                };
                if let Some(buffer) = buffer {
                    pass.set_vertex_buffer(0, buffer.slice(..));
                }
            }
            if let Some(texture) = &call.texture {
                pass.set_bind_group(0, texture, &[]);
            }
            pass.draw(0..4, call.instances);
        }
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
    }

    /// Replaces the content of `target` with the antialiased triangle list `vertices`, independently of the batch.
    pub(crate) fn draw_mesh(&mut self, vertices: &[MeshVertex], target: &Texture) {
        self.mesh.pending.extend(vertices);
        self.mesh.upload(&self.gpu);
        let samples = create_view(&self.gpu, target.size(), MESH_SAMPLE_COUNT, wgpu::TextureUsages::RENDER_ATTACHMENT);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let load = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);
        let mut pass = begin_resolving_pass(&mut encoder, &samples, Some(&target.view), load);
        pass.set_pipeline(self.get_pipeline(Program::Mesh, FORMAT, BlendMode::Normal));
        if let Some(buffer) = &self.mesh.buffer {
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..vertices.len() as u32, 0..1);
        }
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
    }

    fn get_pipeline(
        &mut self,
        program: Program,
        format: wgpu::TextureFormat,
        blend_mode: BlendMode,
    ) -> &wgpu::RenderPipeline {
        let create = || program.create_pipeline(&self.gpu.device, &self.texture_layout, format, blend_mode);
        self.pipelines.entry((program, format, blend_mode)).or_insert_with(create)
    }
}

struct VertexBuffer<T> {
    pending: Vec<T>,
    buffer: Option<wgpu::Buffer>,
}

impl<T: bytemuck::Pod> VertexBuffer<T> {
    fn new() -> Self {
        VertexBuffer { pending: Vec::new(), buffer: None }
    }

    fn push(&mut self, instance: T) -> u32 {
        self.pending.push(instance);
        self.pending.len() as u32 - 1
    }

    fn upload(&mut self, gpu: &Gpu) {
        if self.pending.is_empty() {
            return;
        }
        let bytes: &[u8] = bytemuck::cast_slice(&self.pending);
        let size = bytes.len() as u64;
        self.buffer.take_if(|buffer| buffer.size() < size);
        let buffer = self.buffer.get_or_insert_with(|| {
            gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: size.next_power_of_two(),
                usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        gpu.queue.write_buffer(buffer, 0, bytes);
        self.pending.clear();
    }
}
