//! The run loop with a window.

mod requests;
mod watcher;

use std::path::{Path, PathBuf};
use std::time::Instant;

use pounce_core::{Input, Playback, Player};
use pounce_window::{Audio, FrameSource, Request, Screen};
pub use pounce_window::{AudioOptions, WindowOptions, has_display};
use scratch_runtime::DeviceEvent;

use self::requests::RequestRouter;
use self::watcher::FileWatcher;
use crate::console;
use crate::delegate::{SessionConfig, SessionDelegate};
use crate::error::Error;
use crate::exit_status::ExitStatus;
use crate::frame_limiter::FrameLimiter;
use crate::host::SessionHost;
use crate::interrupt::InterruptGuard;
use crate::saved_data::LocalStorage;
use crate::speech::SpeechPrinter;

/// The parameters that only a session with a window has.
#[derive(Default)]
pub struct WindowConfig {
    /// The initial state of the window.
    pub window: WindowOptions,
    /// The sound devices to open.
    pub audio: AudioOptions,
    /// Whether to print speech.
    pub prints_speech: bool,
    /// Whether to reload the project when its files change.
    pub watches_project: bool,
}

/// Opens a window and runs `project` until the window closes. Without a project, the window offers to open one.
///
/// Call it once, on the main thread. An error in a project is shown in the window, unless `config.last_frame` is set.
pub fn run(
    project: Option<PathBuf>,
    config: SessionConfig,
    window_config: WindowConfig,
    delegate: impl SessionDelegate + Send + 'static,
) -> Result<ExitStatus, Error> {
    pounce_window::open(window_config.window.clone(), move |screen| {
        let handle = screen.remote();
        let guard = Some(InterruptGuard::new(config.deadline, move || handle.send(Request::Close)));
        WindowSession { config, window_config, delegate, screen, guard }.run(project)
    })?
}

struct WindowSession<D> {
    config: SessionConfig,
    window_config: WindowConfig,
    delegate: D,
    screen: Screen,
    /// `None` once the session is closing.
    guard: Option<InterruptGuard>,
}

enum Transition {
    Open(PathBuf),
    Close(ExitStatus),
}

/// The state of the project that is in the window.
struct WindowRun {
    player: Player,
    playback: Playback,
    limiter: FrameLimiter,
    audio: Audio,
    speech: SpeechPrinter,
    requests: RequestRouter,
    storage: Option<LocalStorage>,
}

impl FrameSource for WindowRun {
    fn machine(&self) -> &scratch_runtime::Runtime {
        self.player.machine()
    }

    fn stage_mut(&mut self) -> &mut scratch_stage::Stage {
        self.player.stage_mut()
    }

    fn snapshot_monitors(&mut self, scrolling: Option<&overlay::ScrollPositions>) -> overlay::MonitorSnapshot {
        self.player.snapshot_monitors(scrolling)
    }
}

impl<D: SessionDelegate> WindowSession<D> {
    fn run(mut self, project: Option<PathBuf>) -> Result<ExitStatus, Error> {
        let mut transition = project.map_or_else(|| self.wait_for_project(ExitStatus::Success), Transition::Open);
        loop {
            let project = match transition {
                Transition::Open(project) => project,
                Transition::Close(status) => return Ok(status),
            };
            let _watcher =
                self.window_config.watches_project.then(|| FileWatcher::start(&project, self.screen.remote()));
            transition = match self.run_project(&project).map_err(Error::in_file(&project)) {
                Ok(transition) => transition,
                Err(error) if self.config.last_frame.is_some() || self.guard.is_none() => return Err(error),
                Err(error) => {
                    let message = console::format_error(&error);
                    console::report("error", &message);
                    self.screen.fail(message);
                    self.wait_for_project(ExitStatus::Failure)
                }
            };
        }
    }

    /// Waits until the user opens a project, or closes the window with `status`.
    fn wait_for_project(&mut self, status: ExitStatus) -> Transition {
        loop {
            match self.screen.next_request(None) {
                Some(Request::Open(project)) => return Transition::Open(project),
                Some(Request::Close) | None => return self.close(status),
                Some(_) => {}
            }
        }
    }

    fn close(&mut self, status: ExitStatus) -> Transition {
        Transition::Close(self.guard.take().and_then(|guard| guard.status()).unwrap_or(status))
    }

    fn run_project(&mut self, project: &Path) -> Result<Transition, Error> {
        let mut run = self.start_project(project)?;
        let result = self.run_frames(&mut run);
        if let Some(renderer) = self.screen.take_renderer() {
            run.player.adopt_renderer(renderer);
        }
        match result {
            Ok(Transition::Open(_)) => {}
            Ok(Transition::Close(status)) => self.delegate.end_run(&mut run.player, status)?,
            Err(_) => self.delegate.end_run(&mut run.player, ExitStatus::Failure)?,
        }
        console::report_warnings(run.player.take_warnings());
        result
    }

    fn start_project(&mut self, project: &Path) -> Result<WindowRun, Error> {
        let name = project.file_stem().unwrap_or(project.as_os_str()).to_string_lossy();
        self.screen.loading(&name, "Reading and compiling", 0.1);
        let compiled = self.delegate.compile(project, true)?;
        self.screen.loading(&name, "Preparing sounds and costumes", 0.7);
        let speech = SpeechPrinter::new(self.config.speech);
        let (storage, requests) = (self.delegate.open_storage(project, &compiled)?, RequestRouter::default());
        let printer = self.window_config.prints_speech.then(|| speech.clone());
        let host = SessionHost::new(printer, storage.as_ref(), requests.create_sink());
        let (audio, host) =
            Audio::open(compiled.program(), || compiled.create_sound_bank(), self.window_config.audio, host);
        let mut player = Player::with_backends(&compiled, host, self.config.backends)?;
        storage.iter().for_each(|storage| storage.restore(&mut player));
        self.delegate.begin_run(&mut player)?;
        player.green_flag();
        let (playback, limiter) = (self.config.playback.clone().unwrap_or_default(), FrameLimiter::new(&player));
        Ok(WindowRun { player, playback, limiter, audio, speech, requests, storage })
    }

    fn run_frames(&mut self, run: &mut WindowRun) -> Result<Transition, Error> {
        self.screen.show(run);
        run.requests.flush(&mut self.screen, run.playback.has_events());
        // Rendering the first image loads the costumes, which must not count as project time.
        run.limiter = FrameLimiter::new(&run.player);
        let mut inputs = Vec::new();
        while self.config.last_frame.is_none_or(|last_frame| run.player.machine().frames() < last_frame) {
            match self.screen.next_request(run.limiter.next_deadline()) {
                Some(Request::Input(input)) => push_coalesced(&mut inputs, input),
                Some(Request::Reply(prompt, choice)) => {
                    let settings = run.player.machine().settings();
                    inputs.extend(
                        run.requests.resolve_prompt(&self.screen, settings, &prompt, choice).map(Input::Device),
                    );
                }
                Some(Request::Pause(is_paused)) => {
                    run.limiter.set_paused(is_paused);
                    run.audio.set_paused(is_paused);
                    self.screen.restart_rate_meter();
                }
                // An overdue frame has priority, or a slow window would starve the scripts.
                Some(Request::Show) if run.limiter.remaining_time().is_none() => {}
                Some(Request::Show) => self.screen.show(run),
                Some(Request::Open(project)) => return Ok(Transition::Open(project)),
                Some(Request::Close) => break,
                None => {
                    // A recording has its own devices, so the real ones take over when it ends.
                    if !run.playback.has_events() {
                        inputs.extend(self.screen.poll_devices().into_iter().map(Input::Device));
                    }
                    run.storage.iter().for_each(|storage| storage.post_external_changes(&mut run.player));
                    self.run_frame(run, &std::mem::take(&mut inputs))?;
                    run.limiter.set_period(run.player.frame_timing().period());
                    self.screen.show(run);
                    run.requests.flush(&mut self.screen, run.playback.has_events());
                    run.speech.flush()?;
                    console::report_warnings(run.player.take_warnings());
                    console::report_warnings(run.audio.take_warnings());
                }
            }
        }
        // Once the session is closing, a signal would interrupt the last save.
        run.storage = None;
        Ok(self.close(ExitStatus::Success))
    }

    fn run_frame(&mut self, run: &mut WindowRun, inputs: &[Input]) -> Result<(), Error> {
        let WindowRun { player, playback, limiter, .. } = run;
        let real_time = limiter.begin_frame(Instant::now());
        let time = if player.machine().settings().deterministic { player.next_frame_time() } else { real_time };
        let result = self.screen.run_interruptibly(player.machine().watch(), || {
            player.step_at(time, |player| {
                playback.interact(player);
                inputs.iter().for_each(|input| player.post(input));
            })
        });
        self.delegate.end_frame(player, inputs, &result)?;
        match result {
            // The request that interrupted the frame is next in the queue.
            Err(error) if error.is_interrupt() => Ok(()),
            result => Ok(result?),
        }
    }
}

/// Appends `input`, merged with a preceding move of the mouse or of the same slider, which no frame could observe.
fn push_coalesced(inputs: &mut Vec<Input>, mut input: Input) {
    inputs.pop_if(|previous| match (&*previous, &mut input) {
        (Input::Device(DeviceEvent::Motion(earlier)), Input::Device(DeviceEvent::Motion(delta))) => {
            // A recording stores hundredths exactly.
            *delta = [0, 1].map(|axis| ((earlier[axis] + delta[axis]) * 100.0).round() / 100.0 + 0.0);
            true
        }
        (Input::Mouse { button: None, .. }, Input::Mouse { button: None, .. }) => true,
        (Input::Slider { monitor, .. }, Input::Slider { monitor: next_monitor, .. }) => monitor == next_monitor,
        _ => false,
    });
    inputs.push(input);
}
