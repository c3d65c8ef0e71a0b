//! `pounce build`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use pounce_core::{Backends, Options};
use pounce_session::ExitStatus;
use pounce_tools::build::{BuildOptions, build_game};

use crate::CommandResult;
use crate::args::values::{parse_scale, parse_seconds};
use crate::args::{PresetArgs, SettingArgs};

const EXAMPLES: &str = "\
Examples:
  pounce build game.sb3 -o game
  pounce build game.sb3 -o game --title \"Space Race\" --fps 60 --fullscreen

The executable runs on the operating system and architecture that built it.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct BuildArgs {
    /// An .sb3 file, or - for standard input
    project: PathBuf,
    /// The executable to write, or - for standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The window's title, under which cloud variables are saved too [default: the executable's name]
    #[arg(long)]
    title: Option<String>,
    /// Scale the window by this factor of the stage's size
    #[arg(long, value_name = "N", value_parser = parse_scale)]
    stage_scale: Option<f64>,
    /// Start in full screen
    #[arg(long)]
    fullscreen: bool,
    /// Open no window, and print what sprites say
    #[arg(long, conflicts_with_all = ["fullscreen", "stage_scale"])]
    headless: bool,
    /// Hide monitors
    #[arg(long)]
    no_monitors: bool,
    /// The maximum real time for which the project is run first, to find its hot code
    #[arg(long, value_name = "SECONDS", default_value = "3", value_parser = parse_seconds, help_heading = "Compiler", hide_short_help = true)]
    warm_up: Duration,
    /// Replay the keys, mouse and answers in a JSON file during the warm-up
    #[arg(long, value_name = "FILE", help_heading = "Compiler", hide_short_help = true)]
    input: Option<PathBuf>,
    /// The player to copy, of this version [default: pounce-player beside pounce, or else pounce itself]
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    player: Option<PathBuf>,
    #[command(flatten)]
    presets: PresetArgs,
    #[command(flatten)]
    settings: SettingArgs,
}

impl BuildArgs {
    pub fn run(self, backends: Backends) -> CommandResult {
        let (presets, files) = self.presets.read_presets()?;
        build_game(BuildOptions {
            backends,
            project: self.project,
            output: self.output,
            title: self.title,
            stage_scale: self.stage_scale,
            is_fullscreen: self.fullscreen,
            is_headless: self.headless,
            hides_monitors: self.no_monitors,
            warm_up: self.warm_up,
            input: self.input,
            player: self.player,
            options: Options { presets, ..self.settings.to_options() },
            files,
        })?;
        Ok(ExitStatus::Success)
    }
}
