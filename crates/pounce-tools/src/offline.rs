//! A deterministic run of a fixed length, for profiles and videos.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use pounce_core::{Backends, Host, Options, Playback, Player, Probes};
use pounce_session::files::{self, FileSet};
use pounce_session::interrupt::InterruptGuard;
use pounce_session::{ExitStatus, console};

use crate::error::Error;

/// Specifies the run that is profiled or recorded.
pub struct OfflineOptions {
    /// The backends that may generate code.
    pub backends: Backends,
    /// The project's path.
    pub project: PathBuf,
    /// The length of the run in project time.
    pub duration: Option<Duration>,
    /// The length of the run in frames. It takes precedence over `duration`.
    pub frame_count: Option<u64>,
    /// An input recording.
    pub input: Option<PathBuf>,
    /// How to compile and run the project. The tool sets `deterministic`, `drawn` and `probes`.
    pub options: Options,
    /// Further inputs, which no output may overwrite.
    pub files: FileSet,
}

/// What a tool requires of the run.
pub struct RunRequirements<'a> {
    pub output: Option<&'a Path>,
    pub is_drawn: bool,
    pub probes: Probes,
    pub host: Box<dyn Host>,
    /// The length of a run that does not end, if neither the options nor the recording give one.
    pub default_seconds: f64,
}

pub struct OfflineRun {
    /// Leaked, because freeing a large project would only delay the exit of the process.
    pub player: &'static mut Player,
    pub last_frame: u64,
    pub project: PathBuf,
    /// Whether the run ends when the project does, because no length was specified.
    ends_when_idle: bool,
    playback: Playback,
}

impl OfflineRun {
    pub fn load(options: OfflineOptions, requirements: RunRequirements<'_>) -> Result<Self, Error> {
        let OfflineOptions { backends, project, duration, frame_count, input, options, mut files } = options;
        let RunRequirements { output, is_drawn, probes, host, default_seconds } = requirements;
        files.add_project(&project).add_inputs(&input).add_outputs(output).check()?;
        let (recording, playback) = input.as_deref().map(files::read_recording).transpose()?.unwrap_or_default();
        let options = recording.merge_options(Options { deterministic: true, drawn: is_drawn, probes, ..options });
        let player = files::compile_project(&project, &options)
            .and_then(|compiled| Player::with_backends(&compiled, host, backends));
        let player = Box::leak(Box::new(player.map_err(Error::in_file(&project))?));

        let to_frames = |seconds| player.frame_timing().round_to_frames(seconds);
        let length = frame_count.or(duration.map(|duration| to_frames(duration.as_secs_f64()))).or(recording.frames);
        let after_last_event = recording.events.iter().map(|event| event.frame.saturating_add(to_frames(1.0))).max();
        let last_frame = length.unwrap_or(to_frames(default_seconds).max(after_last_event.unwrap_or(0))).max(1);
        Ok(Self { player, last_frame, project, ends_when_idle: length.is_none(), playback })
    }

    /// Clicks the green flag and runs the frames. `end_frame` returns true to keep an idle project running.
    pub fn run_frames(
        &mut self,
        deadline: Option<Instant>,
        mut end_frame: impl FnMut(&mut Player) -> Result<bool, Error>,
    ) -> Result<ExitStatus, Error> {
        let (player, playback) = (&mut *self.player, &mut self.playback);
        let handle = player.machine().watch();
        let guard = InterruptGuard::new(deadline, move || handle.halt());
        let mut run = || {
            player.green_flag();
            while player.machine().frames() < self.last_frame && guard.status().is_none() {
                player.step_at(player.next_frame_time(), |player| playback.interact(player))?;
                let is_active = end_frame(player)? || player.machine().is_busy() || playback.has_events();
                console::report_warnings(player.take_warnings());
                if self.ends_when_idle && !is_active {
                    break;
                }
            }
            Ok::<_, Error>(())
        };
        // A request to stop explains any error: the frame is interrupted, and Ctrl-C reaches child processes too.
        let result = run();
        let result = guard.status().map_or(result.map(|()| ExitStatus::Success), Ok);
        drop(guard);
        // The cache only speeds up the next run, so a failure is ignored.
        player.save_code_cache().ok();
        result.map_err(Error::in_file(&self.project))
    }
}
