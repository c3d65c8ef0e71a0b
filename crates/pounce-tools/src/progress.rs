//! Progress bars, which are drawn on standard error only if it is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Creates a bar that counts to `total` in `unit`s, and is cleared when it is dropped.
pub fn create_progress_bar(total: u64, unit: &'static str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left").expect("the template is valid");
    ProgressBar::new(total).with_style(style).with_message(unit).with_finish(ProgressFinish::AndClear)
}
