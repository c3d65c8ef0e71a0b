//! The part of Scratch's renderer that scripts can observe, on the CPU: costumes, layers, fencing, collision and the
//! pen layer. It depends on no script, file, window or GPU.
//!
//! # Invariants
//!
//! Query results depend on how Scratch computes them, so [`Stage`] reproduces its state:
//!
//! - Matrices and texture coordinates are rounded to 32 bits wherever Scratch stores them so.
//! - A sprite's bounds are its costume's rectangle until its convex hull is requested, and then the hull's until its
//!   shape changes.
//! - A vector costume collides at the largest [mip level](MipLevel) at which it has been drawn so far.
//! - A large colour query starts with the CPU's sampling and ends with the GPU's.
//!
//! The stage only records those events. No costume is read, parsed or rasterised until a result depends on it, and
//! every cache and the pen log are bounded in size. Rendering changes the result of no query. An invalid costume
//! becomes a placeholder and a warning, never a panic.

#![forbid(unsafe_code)]

mod appearance;
mod bitmap;
mod cache;
mod camera;
mod compositing;
mod costume;
mod drawable;
mod effects;
mod error;
mod geometry;
mod hull;
mod image_buffer;
mod layers;
mod ordered_list;
mod pen;
mod raster;
mod sampler;
mod silhouette;
mod stage;
mod svg;
mod text;
mod text_layer;

pub use appearance::{Appearance, Sampling};
pub use cache::SizedCache;
pub use camera::Camera;
pub use compositing::{BlendEquation, BlendFactor, BlendMode, Compositing};
pub use costume::{CostumeId, CostumeSource, MipLevel};
pub use drawable::DrawableId;
pub use effects::{Effect, EffectParams};
pub use geometry::{Matrix, PixelRect, Rect};
pub use image_buffer::Image;
pub use ordered_list::OrderedList;
pub use pen::PenChanges;
pub use raster::{Pen, PenCommand, Stamp, Stroke};
pub use stage::{Bubble, BubblePlacement, Compositor, SceneItem, Snapshot, Stage, StageOptions};
pub use svg::{Face, FontSource, Fonts, convert_scratch2_svg, is_svg_document};
pub use text::{Alignment, Text, escape_text, wrap_text};
pub use text_layer::merge_text_layer;
