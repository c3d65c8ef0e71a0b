//! The render pipelines.

use scratch_stage::{BlendFactor, BlendMode, EffectParams};

use crate::instances::{Capsule, MeshVertex, Quad};

/// The number of samples per pixel that [`Program::Mesh`] draws.
pub(crate) const MESH_SAMPLE_COUNT: u32 = 4;

/// A pair of shaders, with its specialisation constants.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Program {
    /// Pen strokes.
    Strokes,
    /// Coloured triangles, multisampled and without blending.
    Mesh,
    /// A textured quad with an opacity.
    Plain,
    /// A textured quad with graphic effects and a clip rectangle.
    Effects { distorts: bool, recolors: bool },
}

impl Program {
    pub(crate) fn for_sprite(effects: &EffectParams) -> Program {
        if effects.distorts() || effects.recolors() { Program::for_stamp(effects) } else { Program::Plain }
    }

    pub(crate) fn for_stamp(effects: &EffectParams) -> Program {
        Program::Effects { distorts: effects.distorts(), recolors: effects.recolors() }
    }

    /// Creates the pipeline for a target of `format`. Quads bind their texture with `texture_layout`.
    pub(crate) fn create_pipeline(
        self,
        device: &wgpu::Device,
        texture_layout: &wgpu::BindGroupLayout,
        format: wgpu::TextureFormat,
        blend_mode: BlendMode,
    ) -> wgpu::RenderPipeline {
        let (name, constants) = match self {
            Program::Strokes => ("stroke", Vec::new()),
            Program::Mesh => ("mesh", Vec::new()),
            Program::Plain => ("plain", Vec::new()),
            Program::Effects { distorts, recolors } => {
                ("effects", vec![("DISTORTS", distorts.into()), ("RECOLORS", recolors.into())])
            }
        };
        let (source, stride, attributes, bind_group_layouts): (_, _, &[_], &[_]) = match self {
            Program::Strokes => (wgpu::include_wgsl!("stroke.wgsl"), size_of::<Capsule>(), &Capsule::ATTRIBUTES, &[]),
            Program::Mesh => (wgpu::include_wgsl!("mesh.wgsl"), size_of::<MeshVertex>(), &MeshVertex::ATTRIBUTES, &[]),
            _ => (wgpu::include_wgsl!("quad.wgsl"), size_of::<Quad>(), &Quad::ATTRIBUTES, &[Some(texture_layout)]),
        };
        let (step_mode, topology, sample_count, blend) = if self == Program::Mesh {
            (wgpu::VertexStepMode::Vertex, wgpu::PrimitiveTopology::TriangleList, MESH_SAMPLE_COUNT, None)
        } else {
            let blend = to_blend_state(blend_mode);
            (wgpu::VertexStepMode::Instance, wgpu::PrimitiveTopology::TriangleStrip, 1, Some(blend))
        };
        let module = device.create_shader_module(source);
        let layout =
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
        let compilation_options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(name),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: Some(&format!("{name}_vertex")),
                compilation_options: compilation_options.clone(),
                buffers: &[Some(wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode, attributes })],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: Some(&format!("{name}_fragment")),
                compilation_options,
                targets: &[Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })],
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: None,
            multisample: wgpu::MultisampleState { count: sample_count, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

fn to_blend_state(blend_mode: BlendMode) -> wgpu::BlendState {
    let equation = blend_mode.get_equation();
    let operation = if equation.subtracts { wgpu::BlendOperation::ReverseSubtract } else { wgpu::BlendOperation::Add };
    let [color, alpha] = [equation.color, equation.alpha].map(|factors| {
        let [src_factor, dst_factor] = factors.map(|factor| match factor {
            BlendFactor::Zero => wgpu::BlendFactor::Zero,
            BlendFactor::One => wgpu::BlendFactor::One,
            BlendFactor::SourceAlpha => wgpu::BlendFactor::SrcAlpha,
            BlendFactor::OneMinusSourceAlpha => wgpu::BlendFactor::OneMinusSrcAlpha,
            BlendFactor::OneMinusSource => wgpu::BlendFactor::OneMinusSrc,
            BlendFactor::Destination => wgpu::BlendFactor::Dst,
            BlendFactor::OneMinusDestination => wgpu::BlendFactor::OneMinusDst,
            BlendFactor::OneMinusDestinationAlpha => wgpu::BlendFactor::OneMinusDstAlpha,
        });
        wgpu::BlendComponent { src_factor, dst_factor, operation }
    });
    wgpu::BlendState { color, alpha }
}
