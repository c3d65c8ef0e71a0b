//! Sound.

use crate::inputs::{Number, Sound};
use crate::results::Sleep;

crate::menu! {
    /// A sound effect.
    pub enum SoundEffect (ignores_case: true) { Pitch = "pitch", Pan = "pan" }
}

crate::blocks! {
    /// The functions of the sound blocks.
    pub trait SoundBlocks for Scratch {
        sound_playuntildone(Global, SOUND_MENU: Sound) -> Sleep: "play sound {} until done";
        sound_play(Global, SOUND_MENU: Sound): "start sound {}";
        sound_stopallsounds(Global): "stop all sounds";
        sound_changeeffectby(Global, EFFECT: SoundEffect, VALUE: Number) -> Sleep: "change {} effect by {}";
        sound_seteffectto(Global, EFFECT: SoundEffect, VALUE: Number) -> Sleep: "set {} effect to {}";
        sound_cleareffects(Global): "clear sound effects";
        sound_changevolumeby(Global, VOLUME: Number) -> Sleep: "change volume by {}";
        sound_setvolumeto(Global, VOLUME: Number) -> Sleep: "set volume to {} %";
        sound_volume(ReadLocal) -> f64: "volume";
    }
}
