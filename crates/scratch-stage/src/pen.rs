//! A log of pen commands that is rasterised only when something reads the layer.
//!
//! The log has two readers, each with its own index into it: the canvas that colour queries sample, and a renderer.
//! A flush brings both up to date on the CPU and empties the log.

use crate::costume::{CostumeId, Costumes};
use crate::image_buffer::Image;
use crate::raster::{Canvas, PenCommand, Stamp};

/// The log is flushed at this size, which is 1.5 million strokes.
const MAX_LOG_BYTES: usize = 48 << 20;
/// A stamp is six times as large as a stroke, so a log that accumulates more than this many is flushed early.
const MAX_ACCUMULATED_STAMPS: usize = 1 << 14;
/// A log counts as accumulating after this many frames. A younger one is likely to be cleared unread.
const ACCUMULATION_FRAME_COUNT: u32 = 256;

/// Changes to the pen layer, to be applied in the order of the fields.
#[derive(Debug, Default)]
pub struct PenChanges {
    /// Whether the layer was cleared.
    pub cleared: bool,
    /// Commands that are already rasterised, to be composited over the whole layer.
    pub overlay: Option<Image>,
    /// The commands after those.
    pub commands: Vec<PenCommand>,
}

pub(crate) struct PenLayer {
    stage_size: [u32; 2],
    /// Scratch creates the layer on first use, and from then on it is a candidate in colour queries.
    exists: bool,
    log: Vec<PenCommand>,
    /// The number of boxed commands, none of which is larger than a stamp.
    stamp_count: usize,
    /// The number of frames since `log` was last emptied.
    frame_count: u32,
    /// Whether `log` has every command since the last clear.
    is_log_complete: bool,
    pub(crate) has_color_queries: bool,
    query_canvas: Option<Canvas>,
    query_index: usize,
    renderer: Option<RendererState>,
}

/// The changes that the renderer has not taken.
struct RendererState {
    size: [u32; 2],
    cleared: bool,
    /// Whether it has taken anything to draw since it last took a clear.
    has_content: bool,
    overlay: Option<Canvas>,
    log_index: usize,
}

impl PenLayer {
    pub(crate) fn new(stage_size: [u32; 2]) -> PenLayer {
        PenLayer {
            stage_size,
            exists: false,
            log: Vec::new(),
            stamp_count: 0,
            frame_count: 0,
            is_log_complete: true,
            has_color_queries: true,
            query_canvas: None,
            query_index: 0,
            renderer: None,
        }
    }

    pub(crate) fn exists(&self) -> bool {
        self.exists
    }

    pub(crate) fn clear(&mut self) {
        self.exists = true;
        self.query_canvas = None;
        self.reset_log();
        self.is_log_complete = true;
        if let Some(renderer) = &mut self.renderer {
            renderer.cleared = true;
            renderer.overlay = None;
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, command: PenCommand, costumes: &mut Costumes) {
        self.exists = true;
        self.stamp_count += usize::from(!matches!(command, PenCommand::Stroke(_)));
        self.log.push(command);
        if size_of_val(&self.log[..]) + self.stamp_count * size_of::<Stamp>() >= MAX_LOG_BYTES {
            self.flush_log(costumes);
        }
    }

    #[inline]
    pub(crate) fn end_frame(&mut self, costumes: &mut Costumes) {
        self.frame_count = self.frame_count.saturating_add(1);
        if self.stamp_count > MAX_ACCUMULATED_STAMPS && self.frame_count >= ACCUMULATION_FRAME_COUNT {
            self.flush_log(costumes);
        }
    }

    pub(crate) fn create(&mut self) {
        self.exists = true;
    }

    /// Returns the costumes of the stamps in the log.
    pub(crate) fn iter_costumes(&self) -> impl Iterator<Item = CostumeId> {
        self.log.iter().filter_map(|command| match command {
            PenCommand::Stamp(stamp) => Some(stamp.appearance.costume),
            _ => None,
        })
    }

    pub(crate) fn get_complete_log(&self) -> Option<&[PenCommand]> {
        self.is_log_complete.then_some(&self.log)
    }

    pub(crate) fn command_count(&self) -> usize {
        self.log.len()
    }

    /// Stretches what has been drawn over a stage of `stage_size`, as TurboWarp does.
    pub(crate) fn resize(&mut self, stage_size: [u32; 2], costumes: &mut Costumes) {
        if !self.log.is_empty() {
            self.flush_log(costumes);
        }
        self.query_canvas = self.query_canvas.as_ref().map(|canvas| canvas.stretch(stage_size, stage_size));
        if let Some(renderer) = &mut self.renderer {
            let max_zoom = Image::MAX_SIDE / stage_size[0].max(stage_size[1]);
            let zoom = (renderer.size[0] / self.stage_size[0]).clamp(1, max_zoom);
            renderer.size = stage_size.map(|side| side * zoom);
            renderer.overlay = renderer.overlay.as_ref().map(|canvas| canvas.stretch(stage_size, renderer.size));
        }
        self.stage_size = stage_size;
    }

    #[cold]
    pub(crate) fn flush_log(&mut self, costumes: &mut Costumes) {
        // With no renderer yet, this canvas is all that a later one can start from.
        if self.has_color_queries || self.renderer.is_none() {
            self.get_image(costumes);
        }
        self.rasterize_pending(costumes);
        self.reset_log();
        self.is_log_complete = false;
    }

    fn reset_log(&mut self) {
        self.log.clear();
        self.stamp_count = 0;
        self.frame_count = 0;
        self.query_index = 0;
        if let Some(renderer) = &mut self.renderer {
            renderer.log_index = 0;
        }
    }

    /// Returns the layer at the stage's size, or `None` if it is blank.
    pub(crate) fn get_image(&mut self, costumes: &mut Costumes) -> Option<&Image> {
        if self.query_index < self.log.len() {
            let size = self.stage_size;
            let canvas = self.query_canvas.get_or_insert_with(|| Canvas::new(size, size));
            canvas.draw_commands(&self.log[self.query_index..], costumes);
            self.query_index = self.log.len();
        }
        self.query_canvas.as_ref().map(Canvas::image)
    }

    /// Sets the `size` of the renderer's layer. If the log is complete, the renderer redraws all of it.
    pub(crate) fn attach_renderer(&mut self, size: [u32; 2]) {
        match &mut self.renderer {
            Some(renderer) if !self.is_log_complete => renderer.size = size,
            _ => {
                let flushed_canvas = self.query_canvas.as_ref().filter(|_| !self.is_log_complete);
                self.renderer = Some(RendererState {
                    size,
                    cleared: true,
                    has_content: false,
                    overlay: flushed_canvas.cloned(),
                    log_index: flushed_canvas.map_or(0, |_| self.query_index),
                });
            }
        }
    }

    pub(crate) fn pending_commands(&self) -> &[PenCommand] {
        &self.log[self.renderer.as_ref().map_or(0, |renderer| renderer.log_index)..]
    }

    fn rasterize_pending(&mut self, costumes: &mut Costumes) {
        if let Some(renderer) = &mut self.renderer
            && renderer.log_index < self.log.len()
        {
            // A blend mode reads the pixels under it. If only the renderer has those, it restarts from the other canvas.
            if renderer.has_content
                && !renderer.cleared
                && self.has_color_queries
                && self.log[renderer.log_index..].iter().any(PenCommand::has_blend_mode)
            {
                renderer.overlay =
                    self.query_canvas.as_ref().map(|canvas| canvas.stretch(self.stage_size, renderer.size));
                renderer.cleared = true;
                return;
            }
            let new_canvas = || Canvas::new(self.stage_size, renderer.size);
            let overlay = renderer.overlay.get_or_insert_with(new_canvas);
            overlay.draw_commands(&self.log[renderer.log_index..], costumes);
            renderer.log_index = self.log.len();
        }
    }

    pub(crate) fn has_changes(&self) -> bool {
        let changed = |renderer: &RendererState| {
            renderer.cleared || renderer.overlay.is_some() || !self.pending_commands().is_empty()
        };
        self.renderer.as_ref().is_some_and(changed)
    }

    /// Takes all changes, and applies them to `canvas`, the renderer's layer, which is `None` while it is blank.
    pub(crate) fn apply_changes(&mut self, canvas: &mut Option<Canvas>, costumes: &mut Costumes) {
        let changes = self.take_changes(0);
        let Some(renderer) = &mut self.renderer else {
            return;
        };
        let commands = &self.log[std::mem::replace(&mut renderer.log_index, self.log.len())..];
        canvas.take_if(|_| changes.cleared);
        renderer.has_content |= !commands.is_empty();
        let resized =
            canvas.take_if(|canvas| !canvas.has_geometry(self.stage_size, renderer.size)).map(Canvas::into_image);
        if resized.is_some() || changes.overlay.is_some() || !commands.is_empty() {
            let canvas = canvas.get_or_insert_with(|| Canvas::new(self.stage_size, renderer.size));
            resized.iter().chain(&changes.overlay).for_each(|layer| canvas.draw_layer(layer, None));
            canvas.draw_commands(commands, costumes);
        }
    }

    pub(crate) fn take_changes(&mut self, command_count: usize) -> PenChanges {
        let commands = self.pending_commands().iter().take(command_count).cloned().collect::<Vec<_>>();
        let Some(renderer) = &mut self.renderer else {
            return PenChanges::default();
        };
        renderer.log_index += commands.len();
        renderer.has_content =
            (renderer.has_content && !renderer.cleared) || renderer.overlay.is_some() || !commands.is_empty();
        PenChanges {
            cleared: std::mem::take(&mut renderer.cleared),
            overlay: renderer.overlay.take().map(Canvas::into_image),
            commands,
        }
    }
}
