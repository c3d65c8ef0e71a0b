//! The flags that override a project's settings and the default limits.

use std::num::NonZero;

use clap::Args;
use pounce_core::{Limits, Options, Overrides};

use super::compile::CompileArgs;
use super::values::{parse_byte_size, parse_count, parse_frame_rate, parse_stage_size};

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct SettingArgs {
    /// The frame rate; a frame runs every floor(1000 / N) ms [default: the project's, or 30]
    #[arg(long, value_name = "N", value_parser = parse_frame_rate)]
    fps: Option<f64>,
    /// Enable turbo mode, in which a redraw does not end a frame
    #[arg(long, overrides_with = "no_turbo")]
    turbo: bool,
    /// Disable turbo mode, even if the project enables it
    #[arg(long, overrides_with = "turbo")]
    no_turbo: bool,
    /// The size of the stage, such as 640x360 [default: the project's, or 480x360]
    #[arg(long, value_name = "WxH", value_parser = parse_stage_size)]
    stage_size: Option<[u32; 2]>,
    /// The maximum number of clones, or "infinity" [default: the project's, or 300]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_clones: Option<usize>,
    /// Let sprites leave the stage and take any size
    #[arg(long)]
    no_fencing: bool,
    /// Remove Scratch's limits on pen size and pitch
    #[arg(long)]
    no_limits: bool,
    /// Draw the pen and sprites at subpixel positions
    #[arg(long)]
    hq_pen: bool,
    /// Never interrupt a custom block that runs without screen refresh
    #[arg(long)]
    no_warp_timer: bool,
    /// The value of the username block [default: empty]
    #[arg(long, value_name = "NAME", default_value = "", hide_default_value = true)]
    username: String,
    /// The number of threads that run scripts; it never changes a result [default: one per core]
    #[arg(long, value_name = "N", help_heading = "Compiler", hide_short_help = true)]
    threads: Option<NonZero<usize>>,
    /// Run every parallel-safe time slice on the workers, for tests of the parallel executor
    #[arg(long, hide = true)]
    always_batch: bool,
    /// The maximum memory for lists, strings, clones and calls, such as 512M
    #[arg(long, value_name = "SIZE", default_value = "4G", value_parser = parse_byte_size, help_heading = "Limits")]
    memory_limit: usize,
    /// The maximum length of a list, or "infinity"; further items are ignored [default: none, or 200000 with --scratch-compat]
    #[arg(long, value_name = "N", value_parser = parse_count, help_heading = "Limits", hide_short_help = true)]
    list_limit: Option<usize>,
    /// The maximum length of a string, in UTF-16 code units
    #[arg(long, value_name = "N", default_value_t = Limits::default().text, help_heading = "Limits", hide_short_help = true)]
    text_limit: usize,
    /// The maximum call depth of custom blocks
    #[arg(long, value_name = "N", default_value_t = Limits::default().call_depth, help_heading = "Limits", hide_short_help = true)]
    call_depth_limit: usize,
    /// The maximum pixel count of a bitmap costume; a placeholder replaces a larger one
    #[arg(long, value_name = "N", default_value_t = Limits::default().picture, help_heading = "Limits", hide_short_help = true)]
    picture_limit: u64,
    #[command(flatten)]
    compile: CompileArgs,
}

impl SettingArgs {
    pub fn to_options(&self) -> Options {
        let options = self.compile.to_options();
        Options {
            overrides: Overrides {
                fps: self.fps,
                turbo: (self.turbo || self.no_turbo).then_some(self.turbo),
                stage_size: self.stage_size,
                max_clones: self.max_clones,
                fencing: self.no_fencing.then_some(false),
                misc_limits: self.no_limits.then_some(false),
                high_quality_pen: self.hq_pen.then_some(true),
                list_limit: self.list_limit,
            },
            limits: Limits {
                text: self.text_limit,
                call_depth: self.call_depth_limit,
                memory: self.memory_limit,
                picture: self.picture_limit,
                ..options.limits
            },
            warp_timer: !self.no_warp_timer,
            username: self.username.clone(),
            threads: self.threads,
            always_batch: self.always_batch,
            ..options
        }
    }
}
