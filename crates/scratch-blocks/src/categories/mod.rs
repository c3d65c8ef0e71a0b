//! The declarations of the core blocks, one module per category.

pub mod control;
pub mod data;
pub mod event;
pub mod intrinsics;
pub mod looks;
pub mod motion;
pub mod operators;
pub mod replacements;
pub mod sensing;
pub mod sound;
pub mod turbowarp;
