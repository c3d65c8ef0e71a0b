//! `pounce run`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::error::ErrorKind;
use clap::{Args, ValueEnum};
use pounce_core::{Backends, Options};
use pounce_session::window::{self, AudioOptions, WindowConfig, WindowOptions};
use pounce_session::{ProjectRun, RunOptions, SessionConfig, console, files, headless};

use crate::CommandResult;
use crate::args::values::parse_seconds;
use crate::args::{OutputArgs, PresetArgs, SettingArgs};

const EXAMPLES: &str = "\
Examples:
  pounce run game.sb3
  pounce run quiz.sb3 --headless < answers.txt
  pounce run game.sb3 --headless --deterministic --frames 300 --screenshot end.png
  pounce run game.sb3 --record-input play.json
  pounce run sort.sb3 --headless --read-list numbers=in.txt --write-list numbers=-

Exit codes: 0 finished, 1 error, 2 usage, 3 unanswered question, 124 timeout, 128 + N signal N.";

#[derive(Clone, Copy, ValueEnum)]
enum MetricsFormat {
    /// One line of JSON
    Json,
}

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct RunArgs {
    /// An .sb3 file, a project.json, an unpacked directory, or - for standard input [default: choose one in the window]
    project: Option<PathBuf>,
    /// Run with no window, and print what sprites say
    #[arg(long, conflicts_with_all = ["window", "fullscreen", "watch", "record_input", "microphone"])]
    headless: bool,
    /// Stop after this many frames
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Stop with exit code 124 after this much real time
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// Derive time from the frame count, so that every run is identical; headless, run at full speed
    #[arg(long)]
    deterministic: bool,
    /// The seed of pick random [default: 1 if deterministic, otherwise random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Replay the keys, mouse and answers in a JSON file
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    presets: PresetArgs,
    #[command(flatten)]
    outputs: OutputArgs,
    #[command(flatten)]
    settings: SettingArgs,
    #[command(flatten)]
    diagnostics: DiagnosticArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Window")]
struct WindowArgs {
    /// Open a window, or fail [default: if there is a display]
    #[arg(long, visible_alias = "gui")]
    window: bool,
    /// Start in full screen
    #[arg(long)]
    fullscreen: bool,
    /// Play no sound
    #[arg(long)]
    mute: bool,
    /// Let the loudness block read the microphone
    #[arg(long, conflicts_with_all = ["deterministic", "record_input"])]
    microphone: bool,
    /// Reload the project whenever its file changes
    #[arg(long)]
    watch: bool,
    /// Print what sprites say, as a headless run does
    #[arg(long)]
    echo: bool,
    /// Run deterministically, and save your input as a file for --input
    #[arg(long, value_name = "FILE", requires = "project", conflicts_with_all = ["input", "watch"])]
    record_input: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Compiler")]
struct DiagnosticArgs {
    /// Report which scripts are parallel-safe, and what each backend compiled
    #[arg(long, short, hide_short_help = true)]
    verbose: bool,
    /// Write the project's LLVM IR
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    emit_ll: Option<PathBuf>,
    /// Print counts and timings on standard error at the end
    #[arg(long, value_name = "FORMAT", hide_short_help = true)]
    emit_metrics: Option<MetricsFormat>,
    /// Write the symbols of generated code to /tmp/perf-PID.map, for Linux's perf
    #[arg(long, hide_short_help = true)]
    perf_map: bool,
}

impl WindowArgs {
    fn requires_window(&self) -> bool {
        self.window || self.fullscreen || self.microphone || self.watch || self.record_input.is_some()
    }

    fn to_config(&self, outputs: &OutputArgs) -> WindowConfig {
        WindowConfig {
            window: WindowOptions {
                title: None,
                scale: outputs.stage_scale,
                full_screen: self.fullscreen,
                hides_monitors: outputs.no_monitors,
                opens_files: self.record_input.is_none(),
            },
            audio: AudioOptions { mute: self.mute, microphone: self.microphone },
            prints_speech: self.echo,
            watches_project: self.watch,
        }
    }
}

impl RunArgs {
    pub fn run(self, backends: Backends) -> CommandResult {
        let deadline = self.timeout.map(|timeout| Instant::now() + timeout);
        let has_window = !self.headless && (self.window.requires_window() || window::has_display());
        let headless_project = match &self.project {
            Some(path) if self.window.watch && files::is_stdio(path) => {
                clap::Error::raw(ErrorKind::ArgumentConflict, "--watch needs a file, not standard input\n").exit()
            }
            None if !has_window => {
                clap::Error::raw(ErrorKind::MissingRequiredArgument, "a run with no window needs a PROJECT\n").exit()
            }
            project => project.as_ref().filter(|_| !has_window),
        };
        let (recording, playback) = self.input.as_deref().map(files::read_recording).transpose()?.unzip();
        let (recording, (presets, mut input_files)) = (recording.unwrap_or_default(), self.presets.read_presets()?);
        input_files.add_inputs(&self.input);
        let deterministic = self.deterministic || self.window.record_input.is_some();
        let options = RunOptions {
            backends,
            options: recording.merge_options(Options {
                deterministic,
                seed: self.seed,
                presets,
                ..self.settings.to_options()
            }),
            outputs: self.outputs.to_options(),
            recording_path: self.window.record_input.clone(),
            llvm_ir_path: self.diagnostics.emit_ll,
            is_verbose: self.diagnostics.verbose,
            writes_perf_map: self.diagnostics.perf_map,
            prints_metrics: self.diagnostics.emit_metrics.is_some(),
        };
        let mut delegate = ProjectRun::new(options, self.project.as_deref(), input_files)?;
        // In a window, the user takes over when the recording ends.
        let last_frame = self.frames.or(recording.frames.filter(|_| !has_window));
        let speech = delegate.speech_destination();
        let config = SessionConfig { backends, playback, last_frame, deadline, speech };
        let Some(project) = headless_project else {
            return Ok(window::run(self.project, config, self.window.to_config(&self.outputs), delegate)?);
        };
        if !self.headless {
            console::report("note", "there is no display, so this runs headless");
        }
        Ok(headless::run(project, config, &mut delegate)?)
    }
}
