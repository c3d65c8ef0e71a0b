//! The CPU rasteriser. It draws the pen layer for colour queries, and whole frames where no GPU is available.

mod band;
mod canvas;
mod capsule;
mod command;
mod overdraw;
mod packed;
mod shader;
mod texture;
mod viewport;

pub(crate) use canvas::Canvas;
pub use command::{Pen, PenCommand, Stamp, Stroke};
pub(crate) use shader::Shader;
