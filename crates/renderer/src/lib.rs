//! Draws a [`Stage`](scratch_stage::Stage) with wgpu, into a window's view or off screen.
//!
//! # Invariants
//!
//! - At the stage's own size the image is Scratch's. At larger sizes, vector costumes, bubbles and the pen layer are
//!   drawn at the higher resolution.
//! - Rendering changes nothing that a script can observe.
//! - The shaders agree with the stage's CPU rasteriser, which replaces them on a software adapter.
//! - A device failure becomes an [`Error`], never a panic.
//!
//! ```no_run
//! # fn main() -> Result<(), renderer::Error> {
//! let mut stage = scratch_stage::Stage::new(Default::default());
//! let image = renderer::Renderer::headless()?.screenshot(&mut stage, 2.0)?;
//! assert_eq!([image.width, image.height], [960, 720]);
//! # Ok(())
//! # }
//! ```

#![forbid(unsafe_code)]

mod bubble;
mod gpu;
mod instances;
mod offscreen;
mod painter;
mod pen;
mod pipeline;
mod renderer;
mod textures;

pub use gpu::{Error, Gpu, begin_pass};
pub use offscreen::Screenshot;
pub use renderer::{Rasterizer, Renderer, Target};
pub use wgpu;
