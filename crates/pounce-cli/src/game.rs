//! The command line of a standalone game.

use clap::Parser;
use pounce_core::Backends;
use pounce_session::game::{GameRun, GameRunOptions, Package};
use pounce_session::window::{self, AudioOptions, WindowConfig, WindowOptions};
use pounce_session::{ExitStatus, SessionConfig, headless};

use crate::CommandResult;
use crate::args::OutputArgs;

/// A Scratch project, built with pounce
#[derive(Parser)]
#[command(name = "game")]
struct GameArgs {
    /// Start in full screen
    #[arg(long, conflicts_with = "windowed")]
    fullscreen: bool,
    /// Start in a window, even if the game was built for full screen or headless
    #[arg(long)]
    windowed: bool,
    /// Run with no window, and print what sprites say
    #[arg(long, conflicts_with_all = ["fullscreen", "windowed"])]
    headless: bool,
    /// Play no sound
    #[arg(long)]
    mute: bool,
    /// Let the loudness block read the microphone
    #[arg(long, conflicts_with = "deterministic")]
    microphone: bool,
    /// Make every run identical, and neither read nor write saved data
    #[arg(long)]
    deterministic: bool,
    /// Stop after this many frames
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Report the code that had to be compiled at run time
    #[arg(long, short, hide_short_help = true)]
    verbose: bool,
    #[command(flatten)]
    outputs: OutputArgs,
}

/// The executable that `pounce build` copies to make a game. It has no game of its own.
#[derive(Parser)]
#[command(name = "pounce", version, arg_required_else_help = true)]
struct BarePlayerArgs {}

pub fn run_without_package() -> CommandResult {
    BarePlayerArgs::parse();
    Ok(ExitStatus::Success)
}

pub fn run_game(package: Package, backends: Backends) -> CommandResult {
    let (args, manifest) = (GameArgs::parse(), package.manifest());
    let is_headless = args.headless || (manifest.is_headless && !args.fullscreen && !args.windowed);
    let title = manifest.title.clone();
    let window_config = WindowConfig {
        window: WindowOptions {
            title: Some(title.clone()),
            scale: args.outputs.stage_scale.or(manifest.stage_scale),
            full_screen: args.fullscreen || (manifest.is_fullscreen && !args.windowed),
            hides_monitors: args.outputs.no_monitors || manifest.hides_monitors,
            opens_files: false,
        },
        audio: AudioOptions { mute: args.mute, microphone: args.microphone },
        ..WindowConfig::default()
    };
    let mut outputs = args.outputs.to_options();
    outputs.picture.monitors &= !manifest.hides_monitors;
    let options = GameRunOptions { is_deterministic: args.deterministic, is_verbose: args.verbose, outputs };
    let mut game = GameRun::new(package, options)?;
    let speech = game.speech_destination();
    let config = SessionConfig { backends, playback: None, last_frame: args.frames, deadline: None, speech };
    Ok(match is_headless {
        true => headless::run(title.as_ref(), config, &mut game)?,
        false => window::run(Some(title.into()), config, window_config, game)?,
    })
}
