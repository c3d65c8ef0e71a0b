//! The flags that select the files that a run writes.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::Args;
use pounce_core::PictureOptions;
use pounce_session::OutputOptions;

use super::values::{parse_assignment, parse_frame_range, parse_scale};

#[derive(Args)]
#[command(next_help_heading = "Outputs (- is standard output)")]
pub struct OutputArgs {
    /// Write the last frame as a .png, .jpg, .bmp, .gif or .webp image
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// Scale the screenshot and the window by this factor of the stage's size
    #[arg(long, value_name = "N", value_parser = parse_scale)]
    pub stage_scale: Option<f64>,
    /// Hide monitors in the screenshot and the window
    #[arg(long)]
    pub no_monitors: bool,
    /// Write a list at the end of the run, one item per line; may be repeated
    #[arg(long, value_name = "NAME=FILE", value_parser = parse_assignment::<PathBuf>)]
    write_list: Vec<(String, PathBuf)>,
    /// Write the state of every sprite as a line of JSON
    #[arg(long, value_name = "FILE")]
    dump_state: Option<PathBuf>,
    /// The frames after which to dump the state, such as 1,30-40,300- [default: the last]
    #[arg(long, value_name = "FRAMES", value_delimiter = ',', value_parser = parse_frame_range, requires = "dump_state")]
    dump_at: Vec<RangeInclusive<u64>>,
    /// Render every frame offscreen, to benchmark the renderer
    #[arg(long, requires = "headless", hide_short_help = true)]
    draw_frames: bool,
}

impl OutputArgs {
    pub fn to_options(&self) -> OutputOptions {
        OutputOptions {
            state_path: self.dump_state.clone(),
            state_frames: self.dump_at.clone(),
            screenshot_path: self.screenshot.clone(),
            picture: PictureOptions { scale: self.stage_scale.unwrap_or(1.0), monitors: !self.no_monitors },
            draws_every_frame: self.draw_frames,
            lists: self.write_list.clone(),
        }
    }
}
