//! Scratch's and TurboWarp's extensions.
//!
//! Invariants:
//!
//! - An extension is one module, with its declarations, functions and state, and one line that registers it.
//! - It uses only the public API of `scratch-runtime`, as a library user's extension does, and knows no compiler.

#![forbid(unsafe_code)]

mod absent_devices;
mod bitwise;
mod gallery;
mod javascript;
mod makey_makey;
mod music;
mod pen;
mod text;
mod utilities;

use std::sync::{Arc, LazyLock};

use scratch_runtime::Registry;

/// Returns a new registry of the core blocks and every extension of this crate.
pub fn create_registry() -> Registry {
    let built_in = Registry::core()
        .with(|_| pen::PenExtension)
        .with(music::Music::new)
        .with(|_| makey_makey::MakeyMakey::default())
        .with(|_| bitwise::Bitwise)
        .with(|_| utilities::Utilities)
        .with(|_| text::TextExtension)
        .with(|_| absent_devices::AbsentDevices);
    gallery::register(built_in)
}

/// Returns the result of [`create_registry`], which is created once.
pub fn default_registry() -> &'static Arc<Registry> {
    static REGISTRY: LazyLock<Arc<Registry>> = LazyLock::new(|| Arc::new(create_registry()));
    &REGISTRY
}
