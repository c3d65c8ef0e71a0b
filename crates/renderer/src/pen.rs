//! The pen layer's texture, kept in sync with the stage's command log.

use scratch_stage::{Compositing, PenChanges, PenCommand, Stage};

use crate::gpu::Gpu;
use crate::instances::{Capsule, Quad};
use crate::painter::Painter;
use crate::pipeline::Program;
use crate::textures::{FORMAT, Texture, Textures};

/// The maximum number of strokes in one submission, which bounds the memory in flight.
const MAX_BATCH_COST: usize = 1 << 16;
/// A stamp, or a change of compositing, may need a draw call, for which a driver queues as much memory as for this many strokes.
const DRAW_CALL_COST: usize = 128;

pub(crate) struct PenTexture {
    gpu: Gpu,
    /// `None` until something is drawn.
    texture: Option<Texture>,
    /// Whether the layer has been cleared since `texture` was drawn into.
    is_blank: bool,
}

impl PenTexture {
    pub(crate) fn new(gpu: &Gpu) -> PenTexture {
        PenTexture { gpu: gpu.clone(), texture: None, is_blank: true }
    }

    /// Returns the texture, or `None` if the layer is blank.
    pub(crate) fn texture(&self) -> Option<&Texture> {
        self.texture.as_ref().filter(|_| !self.is_blank)
    }

    /// Applies all of the stage's pending pen changes, at `zoom` pixels per stage unit.
    pub(crate) fn update(&mut self, stage: &mut Stage, zoom: u32, painter: &mut Painter, textures: &mut Textures) {
        loop {
            let changes = stage.take_pen_changes(get_batch_length(stage.pending_pen_commands()));
            self.draw_batch(changes, stage, zoom, painter, textures);
            // A device failure is permanent, and is reported by whatever reads or presents the frame.
            if !stage.has_pen_changes() || self.gpu.wait().is_err() {
                break;
            }
        }
    }

    fn draw_batch(
        &mut self,
        PenChanges { cleared, overlay, commands }: PenChanges,
        stage: &mut Stage,
        zoom: u32,
        painter: &mut Painter,
        textures: &mut Textures,
    ) {
        self.is_blank |= cleared;
        if overlay.is_none() && commands.is_empty() {
            return;
        }
        let size = [stage.options().width, stage.options().height].map(|side| side * zoom);
        let mut must_clear = std::mem::take(&mut self.is_blank);
        if let Some(resized) = self.texture.take_if(|texture| texture.size() != size)
            && !must_clear
        {
            painter.add_quad(Quad::WHOLE_STAGE, Program::Plain, resized.bind_group(true));
        }
        let layer = self.texture.get_or_insert_with(|| textures.create_blank(size));
        match overlay {
            Some(overlay) if must_clear && overlay.size() == layer.size() => {
                textures.overwrite(&layer.view, overlay.bytes());
                must_clear = false;
            }
            Some(overlay) => {
                let texture = textures.upload(overlay.size(), overlay.bytes());
                painter.add_quad(Quad::WHOLE_STAGE, Program::Plain, texture.bind_group(overlay.size() != size));
            }
            None => {}
        }
        let half_stage = stage.half_size();
        for command in &commands {
            let compositing = command.get_compositing();
            let create_capsule = |stroke| Capsule::new(stroke, compositing.blend_mode, zoom as f32, half_stage);
            match command {
                PenCommand::Stroke(stroke) => painter.add_capsule(create_capsule(stroke), compositing),
                PenCommand::CompositedStroke(stroke) => painter.add_capsule(create_capsule(&stroke.0), compositing),
                PenCommand::Stamp(stamp) => {
                    let quad = Quad::from_appearance(&stamp.appearance, half_stage).with_clip(stamp.clip, half_stage);
                    let texture = textures.get_costume(stage, &stamp.appearance, zoom.into());
                    painter.add_composited_quad(
                        quad,
                        Program::for_stamp(&stamp.appearance.effects),
                        &texture,
                        compositing,
                    );
                }
            }
        }
        let load = if must_clear { wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT) } else { wgpu::LoadOp::Load };
        let [width, height] = layer.size();
        painter.submit(&layer.view, FORMAT, load, [0, 0, width, height], half_stage);
    }
}

/// Returns how many of `commands`, from the first, fit in one submission.
fn get_batch_length(commands: &[PenCommand]) -> usize {
    let (mut cost, mut compositing) = (0, Compositing::default());
    let fits = |command: &&PenCommand| {
        let previous = std::mem::replace(&mut compositing, command.get_compositing());
        cost += if matches!(command, PenCommand::Stamp(_)) || compositing != previous { DRAW_CALL_COST } else { 1 };
        cost <= MAX_BATCH_COST
    };
    commands.iter().take_while(fits).count()
}
