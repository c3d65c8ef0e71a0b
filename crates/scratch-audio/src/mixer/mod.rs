//! Renders commands to stereo samples.

mod bank;
mod cursor;
mod decode;
mod gain;
mod playback;
mod resample;
pub(crate) mod sample;
mod synth;

pub use bank::SoundBank;
pub use decode::{DecodeError, check_decodable, count_channels, measure_duration};
use gain::{Limiter, Ramp};
use playback::Playback;
use sample::{FADE_SECONDS, volume_to_gain};
use synth::Synth;
pub use synth::{DRUM_COUNT, INSTRUMENT_COUNT};

use crate::command::{Command, Effects, OwnerId, SoundId};

/// Mixes a project's sounds, notes and drums. Time passes only in [`render`](Self::render).
pub struct Mixer {
    bank: SoundBank,
    sample_rate: f32,
    playbacks: Vec<Playback>,
    synth: Synth,
    limiter: Limiter,
    /// The master gain, which is zero while paused.
    master: Ramp,
    /// Whether [`Mixer::set_paused`] has paused it.
    is_paused_by_owner: bool,
    /// Whether a command has paused it.
    is_paused_by_project: bool,
    project_gain: Ramp,
}

impl Mixer {
    /// Creates a silent mixer that renders `sample_rate` frames per second.
    ///
    /// # Panics
    ///
    /// If `sample_rate` is 0.
    pub fn new(bank: SoundBank, sample_rate: u32) -> Self {
        assert!(sample_rate > 0, "sample_rate must be positive");
        let sample_rate = sample_rate as f32;
        let (synth, limiter) = (Synth::new(sample_rate), Limiter::new(sample_rate));
        Self {
            bank,
            sample_rate,
            playbacks: Vec::new(),
            synth,
            limiter,
            master: Ramp::new(1.0),
            is_paused_by_owner: false,
            is_paused_by_project: false,
            project_gain: Ramp::new(1.0),
        }
    }

    /// Changes the output's sample rate. Sounds continue from their positions; notes and drums are dropped.
    ///
    /// # Panics
    ///
    /// If `sample_rate` is 0.
    pub fn set_sample_rate(&mut self, sample_rate: u32) {
        assert!(sample_rate > 0, "sample_rate must be positive");
        let sample_rate = sample_rate as f32;
        if std::mem::replace(&mut self.sample_rate, sample_rate) != sample_rate {
            self.playbacks.iter_mut().for_each(|playback| playback.sample_rate = sample_rate);
            (self.synth, self.limiter) = (Synth::new(sample_rate), Limiter::new(sample_rate));
        }
    }

    /// Applies `command` from the next rendered frame. Decodes nothing.
    pub fn apply(&mut self, command: Command) {
        match command {
            Command::Play { sound, owner, effects } => self.play(sound, owner, effects),
            Command::Trim { sound, region } => self.find_playing(sound).for_each(|playback| playback.trim(region)),
            Command::SetLoop { sound, region } => {
                self.find_playing(sound).for_each(|playback| playback.loop_region = region)
            }
            Command::SetPaused(is_paused) => {
                self.is_paused_by_project = is_paused;
                self.set_paused(self.is_paused_by_owner);
            }
            Command::SetVolume(volume) => {
                self.project_gain.set_target(volume_to_gain(volume), FADE_SECONDS * self.sample_rate)
            }
            Command::Stop { sound } => self.stop_where(|playback| playback.sound == sound),
            Command::StopAll => self.stop_where(|_| true),
            Command::StopMusic if self.is_suspended() => self.synth = Synth::new(self.sample_rate),
            Command::StopMusic => self.synth.stop(),
            Command::SetEffects { owner, effects } => {
                for playback in self.playbacks.iter_mut().filter(|playback| playback.owner == owner) {
                    playback.set_effects(effects);
                }
            }
            // A paused project may go on playing notes, which must not accumulate.
            Command::Note { .. } | Command::Drum { .. } if self.is_paused_by_project => {}
            Command::Note { instrument, note, seconds, volume } => {
                self.synth.play_note(instrument, note, seconds, volume);
            }
            Command::Drum { drum, volume } => self.synth.play_drum(drum, volume),
        }
    }

    /// Fades the output out and suspends playback, or resumes it and fades in.
    pub fn set_paused(&mut self, paused: bool) {
        self.is_paused_by_owner = paused;
        self.master
            .set_target(if paused || self.is_paused_by_project { 0.0 } else { 1.0 }, FADE_SECONDS * self.sample_rate);
    }

    /// Returns whether nothing is playing or paused.
    pub fn is_idle(&self) -> bool {
        self.playbacks.is_empty() && self.synth.is_idle()
    }

    /// Overwrites `samples` with the next frames, interleaved left then right, between -1 and 1.
    ///
    /// This decodes and allocates, so it must not be called from an audio callback.
    pub fn render(&mut self, samples: &mut [f32]) {
        samples.fill(0.0);
        let (mix, _) = samples.as_chunks_mut();
        if mix.is_empty() || self.is_suspended() {
            return;
        }
        self.playbacks.retain_mut(|playback| playback.mix_into(mix, &mut self.bank));
        self.synth.mix_into(mix);
        for frame in mix {
            let master = self.master.advance() * self.project_gain.advance();
            *frame = self.limiter.limit(*frame).map(|sample| sample * master);
        }
    }

    fn is_suspended(&self) -> bool {
        self.master.is_settled_at_zero()
    }

    fn find_playing(&mut self, sound: SoundId) -> impl Iterator<Item = &mut Playback> {
        self.playbacks.iter_mut().filter(move |playback| playback.sound == sound && !playback.is_stopping)
    }

    fn play(&mut self, sound: SoundId, owner: OwnerId, effects: Effects) {
        let is_repeat =
            |playback: &&mut Playback| playback.sound == sound && playback.owner == owner && playback.is_starting();
        if let Some(playback) = self.playbacks.iter_mut().find(is_repeat) {
            playback.set_effects(effects);
            playback.loop_region = None;
        } else {
            self.stop_where(|playback| playback.sound == sound);
            self.playbacks.push(Playback::new(sound, owner, effects, self.sample_rate));
        }
    }

    /// Fades out the playbacks that match `should_stop`. Inaudible ones are removed at once, so that repeated commands
    /// use no memory.
    fn stop_where(&mut self, should_stop: impl Fn(&Playback) -> bool) {
        let is_suspended = self.is_suspended();
        self.playbacks.retain_mut(|playback| {
            if !should_stop(playback) {
                return true;
            }
            playback.stop();
            !is_suspended && !playback.has_faded_out()
        });
    }
}
