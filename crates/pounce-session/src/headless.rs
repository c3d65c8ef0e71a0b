//! The run loop with no window.

use std::io::{self, BufRead};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use pounce_core::{Input, Playback, Player};
use scratch_runtime::{DeviceEvent, HostRequest};

use crate::console;
use crate::delegate::{SessionConfig, SessionDelegate};
use crate::error::Error;
use crate::exit_status::ExitStatus;
use crate::frame_limiter::FrameLimiter;
use crate::host::SessionHost;
use crate::interrupt::InterruptGuard;
use crate::saved_data::LocalStorage;
use crate::speech::SpeechPrinter;

/// How often a waiting run loop checks for a signal or the deadline.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Runs `project` until it ends, and prints its speech. Without a playback, answers are read from standard input.
///
/// The player is leaked, because freeing a large project would only delay the exit of the process.
pub fn run(project: &Path, config: SessionConfig, delegate: &mut impl SessionDelegate) -> Result<ExitStatus, Error> {
    let run_project = || {
        let (compiled, speech) = (delegate.compile(project, false)?, SpeechPrinter::new(config.speech));
        let (storage, is_prompt_open) = (delegate.open_storage(project, &compiled)?, Arc::<AtomicBool>::default());
        let prompt_flag = Arc::clone(&is_prompt_open);
        let host = SessionHost::new(Some(speech.clone()), storage.as_ref(), move |request| {
            if let HostRequest::ShowPrompt(prompt) = request {
                prompt_flag.store(prompt.is_some(), Ordering::Relaxed);
            }
        });
        let player = Box::leak(Box::new(Player::with_backends(&compiled, host, config.backends)?));
        storage.iter().for_each(|storage| storage.restore(player));
        delegate.begin_run(player)?;
        let handle = player.machine().watch();
        speech.interrupt_on_error(handle.clone());
        let guard = InterruptGuard::new(config.deadline, move || handle.halt());
        player.green_flag();

        let (answers, last_frame) = (StdinAnswerSource::default(), config.last_frame);
        let mut run = HeadlessRun {
            player,
            speech: &speech,
            storage,
            guard,
            answers,
            is_prompt_open,
            playback: config.playback,
            last_frame,
        };
        let result = run.run_frames(delegate);
        // After SIGHUP the terminal is gone, which must not hide the signal.
        let result = match (result, speech.flush()) {
            (Ok(status), Err(error)) if !status.is_signal() => Err(error),
            (result, _) => result,
        };
        drop(run);
        let end_result = delegate.end_run(player, *result.as_ref().unwrap_or(&ExitStatus::Failure));
        console::report_warnings(player.take_warnings());
        result.and_then(|status| end_result.map(|()| status))
    };
    run_project().map_err(Error::in_file(project))
}

struct HeadlessRun<'a> {
    player: &'a mut Player,
    speech: &'a SpeechPrinter,
    /// Declared before `guard`, so that a signal cannot interrupt its last save.
    storage: Option<LocalStorage>,
    guard: InterruptGuard,
    answers: StdinAnswerSource,
    is_prompt_open: Arc<AtomicBool>,
    playback: Option<Playback>,
    last_frame: Option<u64>,
}

impl HeadlessRun<'_> {
    fn run_frames(&mut self, delegate: &mut impl SessionDelegate) -> Result<ExitStatus, Error> {
        let is_real_time = !self.player.machine().settings().deterministic;
        let mut limiter = FrameLimiter::new(self.player);
        loop {
            if let Some(status) = self.check_end_condition() {
                return Ok(status);
            }
            if is_real_time || self.player.machine().is_asking() {
                self.speech.flush()?;
            }
            let is_stopping = || self.guard.status().is_some();
            while is_real_time
                && !is_stopping()
                && let Some(remaining_time) = limiter.remaining_time()
            {
                std::thread::sleep(remaining_time.min(POLL_INTERVAL));
            }
            self.storage.iter().for_each(|storage| storage.post_external_changes(self.player));
            if self.is_prompt_abandoned() {
                self.player.post(&Input::Device(DeviceEvent::Reply(None)));
            }
            let time = if is_real_time { limiter.begin_frame(Instant::now()) } else { self.player.next_frame_time() };
            let result = self.player.step_at(time, |player| match &mut self.playback {
                Some(playback) => playback.interact(player),
                None if is_real_time => self.answers.answer_question(player, Duration::from_millis(1)),
                // Blocks, so that the result does not depend on when the line arrives.
                None => loop {
                    self.answers.answer_question(player, POLL_INTERVAL);
                    if !self.answers.is_question_open || self.answers.is_at_eof || is_stopping() {
                        break;
                    }
                },
            });
            delegate.end_frame(self.player, &[], &result)?;
            match result {
                // If the guard did not interrupt the frame then the speech printer did, and flushing reports why.
                Err(error) if error.is_interrupt() => return Ok(self.guard.status().unwrap_or(ExitStatus::Failure)),
                result => result?,
            }
            if is_real_time {
                limiter.set_period(self.player.frame_timing().period());
                console::report_warnings(self.player.take_warnings());
            }
        }
    }

    /// Returns whether a prompt is open that no event can close, and that would keep the run from ever ending.
    fn is_prompt_abandoned(&self) -> bool {
        self.is_prompt_open.load(Ordering::Relaxed)
            && self.last_frame.is_none()
            && !self.playback.as_ref().is_some_and(Playback::has_events)
    }

    /// Returns the exit status if the run ends before the next frame.
    fn check_end_condition(&self) -> Option<ExitStatus> {
        let machine = self.player.machine();
        let has_answers = self.playback.as_ref().map_or(!self.answers.is_at_eof, Playback::has_answers);
        match self.last_frame {
            Some(last_frame) => (machine.frames() >= last_frame).then_some(ExitStatus::Success),
            None if self.playback.as_ref().is_some_and(Playback::has_events) => None,
            None if !machine.is_busy() => Some(ExitStatus::Success),
            None => (!has_answers && machine.is_stuck_on_question()).then_some(ExitStatus::Unanswered),
        }
    }
}

/// Answers questions with lines of standard input.
#[derive(Default)]
struct StdinAnswerSource {
    lines: Option<Receiver<String>>,
    is_at_eof: bool,
    /// Whether a question has been shown and not yet answered.
    is_question_open: bool,
}

impl StdinAnswerSource {
    /// Answers the open question, if a line arrives within `timeout`.
    fn answer_question(&mut self, player: &mut Player, timeout: Duration) {
        let Some(question) = player.machine().question() else { return self.is_question_open = false };
        if !std::mem::replace(&mut self.is_question_open, true) && !question.is_empty() {
            console::report("question", question);
        }
        match self.lines.get_or_insert_with(spawn_line_reader).recv_timeout(timeout) {
            Ok(line) => {
                player.post(&Input::Answer(line));
                self.is_question_open = false;
            }
            Err(error) => self.is_at_eof = error == RecvTimeoutError::Disconnected,
        }
    }
}

/// Reads standard input on a thread, one line ahead of the receiver.
fn spawn_line_reader() -> Receiver<String> {
    let (sender, receiver) = mpsc::sync_channel(0);
    std::thread::spawn(move || {
        let lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
        lines
            .map(|line| String::from_utf8_lossy(&line).trim_prefix('\u{FEFF}').trim_end_matches('\r').to_owned())
            .try_for_each(|line| sender.send(line))
    });
    receiver
}
