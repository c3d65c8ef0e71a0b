//! `pounce record`.

use std::path::PathBuf;

use clap::Args;
use pounce_core::{Backends, PictureOptions};
use pounce_tools::video::{VideoOptions, record_video};

use crate::CommandResult;
use crate::args::OfflineArgs;
use crate::args::values::parse_scale;

const EXAMPLES: &str = "\
Examples:
  pounce record game.sb3 --seconds 5 -o game.gif
  pounce record game.sb3 --input play.json --scale 2 -o game.mp4

Without --seconds, --frames or a recorded length, the project runs until it ends, or for 10 s.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct RecordArgs {
    /// An .mp4, .webm or .gif file, a new directory for PNG frames and the sound, or - for a GIF on standard output
    #[arg(long, short, value_name = "PATH")]
    output: PathBuf,
    /// Scale the video by this factor of the stage's size
    #[arg(long, visible_alias = "scale", value_name = "N", default_value = "1", value_parser = parse_scale)]
    stage_scale: f64,
    /// Hide monitors
    #[arg(long)]
    no_monitors: bool,
    /// Omit the sound
    #[arg(long)]
    mute: bool,
    #[command(flatten)]
    run: OfflineArgs,
}

impl RecordArgs {
    pub fn run(self, backends: Backends) -> CommandResult {
        let picture = PictureOptions { scale: self.stage_scale, monitors: !self.no_monitors };
        Ok(record_video(VideoOptions {
            run: self.run.into_options(backends)?,
            output: self.output,
            picture,
            is_muted: self.mute,
        })?)
    }
}
