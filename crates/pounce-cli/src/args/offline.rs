//! The flags that specify the run of `profile` and `record`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use pounce_core::{Backends, Options};
use pounce_tools::OfflineOptions;

use super::data::PresetArgs;
use super::settings::SettingArgs;
use super::values::parse_seconds;

#[derive(Args)]
pub struct OfflineArgs {
    /// An .sb3, .sb2 or project.json file, a directory, a packaged game (HTML or zip), or - for standard input
    project: PathBuf,
    /// Run for this many seconds of project time
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
    /// Run this many frames
    #[arg(long, value_name = "N", conflicts_with = "seconds")]
    frames: Option<u64>,
    /// Replay the keys, mouse and answers in a JSON file, such as one from `run --record-input`
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// The seed of pick random [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    presets: PresetArgs,
    #[command(flatten)]
    settings: SettingArgs,
}

impl OfflineArgs {
    pub fn into_options(self, backends: Backends) -> Result<OfflineOptions, pounce_session::Error> {
        let (presets, files) = self.presets.read_presets()?;
        let options = Options { seed: self.seed, presets, ..self.settings.to_options() };
        let Self { project, seconds: duration, frames: frame_count, input, .. } = self;
        Ok(OfflineOptions { backends, project, duration, frame_count, input, options, files })
    }
}
