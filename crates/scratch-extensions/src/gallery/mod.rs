//! The extensions of TurboWarp's gallery, as of its commit 0b541428.

mod animated_text;
mod battery;
mod camera;
mod cast;
mod clipboard;
mod clipping_blending;
mod clones_plus;
mod close_control;
mod comments;
mod couplers;
mod delta_time;
mod encoding;
mod fetch;
mod files;
mod gamepad;
mod http;
mod iframe;
mod json;
mod key_simulation;
mod list_tools;
mod local_storage;
mod looks_plus;
mod lz_compress;
mod math;
mod more_comparisons;
mod more_events;
mod more_motion;
mod more_timers;
mod mouse_cursor;
mod navigator;
mod network;
mod notifications;
mod numerical_encoding;
mod pointer_lock;
mod runtime_options;
mod screen_resolution;
mod sensing_plus;
mod sound_expanded;
mod stretch;
mod symbol_map;
mod temporary_variables;
mod time;
mod toolbox;
mod tween;
mod wake_lock;
mod window_controls;
mod zip;

pub(crate) use fetch::fetch_text;
use scratch_runtime::Registry;

/// Adds each extension of this module to `registry`.
pub(crate) fn register(registry: Registry) -> Registry {
    registry
        .with(animated_text::create)
        .with(battery::create)
        .with(camera::create)
        .with(cast::create)
        .with(clipboard::create)
        .with(clipping_blending::create)
        .with(clones_plus::create)
        .with(close_control::create)
        .with(comments::create)
        .with(couplers::create)
        .with(delta_time::create)
        .with(encoding::create)
        .with(fetch::create)
        .with(files::create)
        .with(gamepad::create)
        .with(http::create)
        .with(iframe::create)
        .with(json::create)
        .with(key_simulation::create)
        .with(list_tools::create)
        .with(local_storage::create)
        .with(looks_plus::create)
        .with(lz_compress::create)
        .with(math::create)
        .with(more_comparisons::create)
        .with(more_events::create)
        .with(more_motion::create)
        .with(more_timers::create)
        .with(mouse_cursor::create)
        .with(navigator::create)
        .with(network::create)
        .with(notifications::create)
        .with(numerical_encoding::create)
        .with(pointer_lock::create)
        .with(runtime_options::create)
        .with(screen_resolution::create)
        .with(sensing_plus::create)
        .with(sound_expanded::create)
        .with(stretch::create)
        .with(temporary_variables::create)
        .with(time::create)
        .with(toolbox::create)
        .with(tween::create)
        .with(wake_lock::create)
        .with(window_controls::create)
        .with(zip::create)
}
