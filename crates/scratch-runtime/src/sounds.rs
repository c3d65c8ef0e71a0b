//! The players of a project's sounds. A script's timing comes from timers, with or without a speaker.
//!
//! Times and positions are in milliseconds.

use scratch_ast::{Program, Sound};
use scratch_audio::SoundId;

use crate::ids::TargetId;
use crate::scheduler::TimerId;

/// The state of the audio output, which only an extension changes.
#[derive(Clone, Copy)]
pub(crate) struct SoundOutput {
    pub is_paused: bool,
    /// From 0 to 1, with the precision of a browser's.
    pub gain: f32,
}

impl Default for SoundOutput {
    fn default() -> Self {
        Self { is_paused: false, gain: 1.0 }
    }
}

/// The latest start of a sound. It outlasts the end of the sound, but not a stop.
#[derive(Clone, Copy)]
pub(crate) struct Playback {
    pub owner: TargetId,
    /// Whether stopping the owner's scripts stops it.
    pub is_awaited: bool,
    /// The timer of the thread that waits for its end.
    pub timer: Option<TimerId>,
    pub start_time: f64,
    /// The time at which `position` and `remaining` were last updated.
    pub update_time: f64,
    pub position: f64,
    /// The length after which it ends, even in a loop.
    pub remaining: f64,
    pub loop_bounds: Option<[f64; 2]>,
    pub rate: f64,
    pub is_paused: bool,
}

impl Playback {
    /// Returns the time at which it ends, which may be infinite. `duration` is that of the whole sound.
    pub fn get_end_time(&self, duration: f64) -> f64 {
        let length =
            if self.loop_bounds.is_some() { self.remaining } else { self.remaining.min(duration - self.position) };
        match length {
            ..=0.0 => self.update_time,
            _ if self.is_paused => f64::INFINITY,
            _ => self.update_time + length / self.rate,
        }
    }

    /// Updates the position to the time `now`. Call it before changing the rate or the loop.
    pub fn advance(&mut self, now: f64) {
        let length = if self.is_paused { 0.0 } else { (now - self.update_time) * self.rate };
        (self.update_time, self.remaining) = (now, self.remaining - length);
        self.position = match self.loop_bounds {
            Some([start, end]) if length > 0.0 && self.position + length >= end => {
                start + (self.position.min(end) + length - end) % (end - start)
            }
            _ => self.position + length,
        };
    }
}

/// A sprite and its clones share one player per sound.
pub(crate) struct SoundPlayer {
    pub sound: SoundId,
    pub milliseconds: f64,
    /// Whether the host has been asked for the decoded length.
    pub is_measured: bool,
    pub playback: Option<Playback>,
}

/// Returns each sprite's players.
pub(crate) fn create_sound_players(program: &Program) -> Vec<Vec<SoundPlayer>> {
    let mut ids = (0..).map(SoundId);
    let create_player = |(sound, id): (&Sound, SoundId)| {
        let milliseconds = if sound.rate > 0.0 { 1000.0 * sound.sample_count / sound.rate } else { 0.0 };
        SoundPlayer { sound: id, milliseconds, is_measured: false, playback: None }
    };
    program.sprites.iter().map(|sprite| sprite.info.sounds.iter().zip(&mut ids).map(create_player).collect()).collect()
}
