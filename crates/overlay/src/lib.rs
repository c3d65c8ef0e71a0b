//! Draws a project's monitors and its question box over the stage, with egui.
//!
//! [`MonitorSnapshot`] copies their contents from the runtime, so that an [`Overlay`] can lay them out on another thread
//! while scripts run. A [`Painter`] renders the result to a window or a texture.
//!
//! Invariants:
//!
//! - The cost of a frame does not depend on the length of a list or a string: only the visible part is copied.
//! - Widgets never modify the project. User actions are returned as inputs.

#![forbid(unsafe_code)]

mod canvas;
mod list;
mod monitors;
mod painter;
mod question;
mod scrolling;
mod snapshot;
mod widgets;

pub use painter::Painter;
pub use scrolling::ScrollPositions;
pub use snapshot::MonitorSnapshot;
pub use widgets::Overlay;
