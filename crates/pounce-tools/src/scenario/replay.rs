//! Repeats a test run in a session's run loop, such as the window's.

use std::path::Path;

use pounce_core::{Compiled, Input, Playback, Player, Recording};
use pounce_session::{Error, ExitStatus, LocalStorage, SessionDelegate, console};
use scratch_blocks::MessageId;
use scratch_runtime::TargetId;

/// A change that a test makes between frames, and that no user input could make.
#[derive(Clone)]
pub enum Intervention {
    Move(TargetId, [f64; 2]),
    Broadcast(MessageId),
    /// A variable's exact, qualified name, and its value.
    Set(String, String),
}

/// Everything that a test has done to a project.
#[derive(Clone, Default)]
pub struct Transcript {
    pub recording: Recording,
    /// Each with the frame that it follows, in ascending order.
    pub interventions: Vec<(u64, Intervention)>,
}

/// A session delegate that repeats a test run. The session must post the input of [`Replay::create_playback`].
pub struct Replay {
    pub(super) compiled: Compiled,
    pub(super) transcript: Transcript,
}

impl Intervention {
    pub fn apply(&self, player: &mut Player) -> Result<(), pounce_core::Error> {
        match self {
            Self::Move(target, position) => player.move_target(*target, *position),
            Self::Broadcast(message) => player.broadcast(*message),
            Self::Set(name, value) => player.set_variable(name, value)?,
        }
        Ok(())
    }
}

impl Replay {
    /// Returns the keys, clicks and answers of the test run.
    pub fn create_playback(&self) -> Playback {
        Playback::new(&self.transcript.recording).expect("the events were created from valid inputs")
    }

    /// Returns the frame in which the test ended.
    pub fn last_frame(&self) -> u64 {
        self.transcript.recording.frames.unwrap_or(0)
    }
}

impl SessionDelegate for Replay {
    fn compile(&mut self, _: &Path, _: bool) -> Result<Compiled, Error> {
        Ok(self.compiled.clone())
    }

    fn open_storage(&self, _: &Path, _: &Compiled) -> Result<Option<LocalStorage>, Error> {
        Ok(None)
    }

    fn begin_run(&mut self, _: &mut Player) -> Result<(), Error> {
        Ok(())
    }

    fn end_frame(&mut self, player: &mut Player, _: &[Input], _: &Result<(), pounce_core::Error>) -> Result<(), Error> {
        let (frame, interventions) = (player.machine().frames(), &self.transcript.interventions);
        let remaining = &interventions[interventions.partition_point(|entry| entry.0 < frame)..];
        for (_, intervention) in remaining.iter().take_while(|entry| entry.0 == frame) {
            intervention.apply(player)?;
        }
        if frame == self.last_frame() {
            console::report("note", format_args!("the test ended here, in frame {frame}"));
        }
        Ok(())
    }

    fn end_run(&mut self, _: &mut Player, _: ExitStatus) -> Result<(), Error> {
        Ok(())
    }
}
