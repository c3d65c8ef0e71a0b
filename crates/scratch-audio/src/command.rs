//! The commands that the runtime sends to a mixer.

/// The index of a sound in a `SoundBank`, in the order in which the sounds were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SoundId(pub u32);

/// Identifies the sprite, clone or stage that played a sound. The caller assigns the ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OwnerId(pub u64);

/// An owner's volume and sound effects, in Scratch's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effects {
    /// Amplitude in percent, from 0 to 100.
    pub volume: f64,
    /// In tenths of a semitone. Speed changes with pitch. Scratch limits it to ±360, and the mixer to ±600.
    pub pitch: f64,
    /// From -100, left, to 100, right.
    pub pan: f64,
}

impl Default for Effects {
    fn default() -> Self {
        Self { volume: 100.0, pitch: 0.0, pan: 0.0 }
    }
}

/// A part of a sound, in seconds from its start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    /// Where it starts.
    pub start: f64,
    /// Where it ends, which may be past the end of the sound.
    pub end: f64,
}

impl Region {
    /// The whole sound.
    pub const WHOLE: Self = Self { start: 0.0, end: f64::INFINITY };
}

/// One request to a `Mixer`. Numbers out of range are clamped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    /// Starts a sound. A sprite and its clones share one playback per sound, so this restarts a sound that is playing,
    /// unless the same owner started it within the last 25 ms.
    Play {
        /// The sound to start.
        sound: SoundId,
        /// The owner whose later [`SetEffects`](Self::SetEffects) commands apply to the sound.
        owner: OwnerId,
        /// The owner's current effects.
        effects: Effects,
    },
    /// Limits a sound that has just been started to a region. In a loop, it ends after that region's length.
    Trim {
        /// The sound that has been started.
        sound: SoundId,
        /// The part to play.
        region: Region,
    },
    /// Makes a playing sound repeat a region, or play on to its end.
    SetLoop {
        /// The sound that is playing.
        sound: SoundId,
        /// The part to repeat, if any.
        region: Option<Region>,
    },
    /// Pauses or resumes all sounds, notes and drums, independently of the mixer's owner.
    SetPaused(bool),
    /// Sets the volume of the whole mix, from 0 to 100.
    SetVolume(f64),
    /// Fades out one sound.
    Stop {
        /// The sound to stop.
        sound: SoundId,
    },
    /// Fades out every sound. As in Scratch, notes and drums continue.
    StopAll,
    /// Fades out every note and drum.
    StopMusic,
    /// Applies new effects to an owner's playing sounds. Notes and drums keep their initial volume.
    SetEffects {
        /// The owner whose effects changed.
        owner: OwnerId,
        /// The new effects.
        effects: Effects,
    },
    /// Plays a note of the music extension.
    Note {
        /// The index in Scratch's menu. An index out of range is silent.
        instrument: usize,
        /// A MIDI note number from 0 to 130, which may have a fraction.
        note: f64,
        /// How long the note is held before its release begins, at most 300.
        seconds: f64,
        /// From 0 to 100.
        volume: f64,
    },
    /// Plays a drum of the music extension.
    Drum {
        /// The index in Scratch's menu. An index out of range is silent.
        drum: usize,
        /// From 0 to 100.
        volume: f64,
    },
}
