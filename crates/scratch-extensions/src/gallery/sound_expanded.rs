//! TurboWarp's Sound Expanded extension.

use scratch_audio::Region;
use scratch_blocks::inputs::{Number, Sound, Target};
use scratch_blocks::results::Sleep;
use scratch_blocks::sound::SoundEffect;
use scratch_blocks::{BlockSet, SpriteId, TargetRef};
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program};
use scratch_value::{Value, math};

use crate::javascript;

scratch_blocks::menu! {
    /// A property of a sound.
    enum Attribute (ignores_case: false) {
        Length = "length", Channels = "channels", SampleRate = "sample rate", DataUri = "dataURI",
    }
}

scratch_blocks::blocks! {
    trait SoundExpandedBlocks for TurboWarp {
        lmsSoundExpanded_startLooping(Global, SOUND: Sound): "start looping {}";
        lmsSoundExpanded_startLoopingBegin(Global, SOUND: Sound, START: Number): "start looping {} loop start {} seconds";
        lmsSoundExpanded_startLoopingBeginEnd(Global, SOUND: Sound, START: Number, END: Number):
            "start looping {} loop region {} to {} seconds";
        lmsSoundExpanded_stopLooping(Global, SOUND: Sound): "end looping {}";
        lmsSoundExpanded_isLooping(ReadGlobal, SOUND: Sound) -> bool: "{} is looping?";
        lmsSoundExpanded_playSoundAtAndWait(Global, SOUND: Sound, START: Number) -> Sleep:
            "play sound {} from {} seconds until done";
        lmsSoundExpanded_playSoundAt(Global, SOUND: Sound, START: Number): "start sound {} from {} seconds";
        lmsSoundExpanded_playSoundToAndWait(Global, SOUND: Sound, START: Number, END: Number) -> Sleep:
            "play sound {} from {} to {} seconds until done";
        lmsSoundExpanded_playSoundTo(Global, SOUND: Sound, START: Number, END: Number): "start sound {} from {} to {} seconds";
        lmsSoundExpanded_stopSound(Global, SOUND: Sound): "stop sound {}";
        lmsSoundExpanded_pauseSounds(Global): "pause all sounds";
        lmsSoundExpanded_resumeSounds(Global): "resume all sounds";
        lmsSoundExpanded_isSoundPlaying(Global, SOUND: Sound) -> bool: "sound {} is playing?" + IDEMPOTENT;
        lmsSoundExpanded_attributeOfSound(Global, ATTRIBUTE: Attribute, SOUND: Sound) -> Value: "{} of {}" + IDEMPOTENT;
        lmsSoundExpanded_getSoundEffect(ReadGlobal, EFFECT: SoundEffect, TARGET: Target) -> f64: "effect {} of {}";
        lmsSoundExpanded_setProjectVolume(Global, VALUE: Number): "set project volume to {} %";
        lmsSoundExpanded_changeProjectVolume(Global, VALUE: Number): "change project volume by {}";
        lmsSoundExpanded_getProjectVolume(ReadGlobal) -> f64: "project volume";
    }
}

pub(crate) struct SoundExpanded;

pub(crate) fn create(_: &Program) -> SoundExpanded {
    SoundExpanded
}

impl Extension for SoundExpanded {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "lmsSoundExpanded",
        name: "Sound Expanded",
        path: "Lily/SoundExpanded.js",
        differences: "`sample rate` is the one in project.json, not the browser's. Notes and drums that start while sounds are paused are dropped.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

/// Starts `sound` at `start` seconds, and returns its index if it exists.
fn start_region(context: &mut GlobalContext, sound: Value, start: f64, end: f64) -> Option<usize> {
    context.find_sound(sound).inspect(|&index| context.start_sound(index, Some(Region { start: start.max(0.0), end })))
}

impl SoundExpandedBlocks<GlobalContext> for SoundExpanded {
    fn lmsSoundExpanded_startLooping(context: &mut GlobalContext, sound: Value) {
        Self::lmsSoundExpanded_startLoopingBegin(context, sound, 0.0);
    }

    fn lmsSoundExpanded_startLoopingBegin(context: &mut GlobalContext, sound: Value, start: f64) {
        Self::lmsSoundExpanded_startLoopingBeginEnd(context, sound, start, 0.0);
    }

    fn lmsSoundExpanded_startLoopingBeginEnd(context: &mut GlobalContext, sound: Value, start: f64, end: f64) {
        if let Some(index) = context.find_sound(sound) {
            context.loop_sound(index, Region { start, end: if end == 0.0 { f64::INFINITY } else { end } });
        }
    }

    fn lmsSoundExpanded_stopLooping(context: &mut GlobalContext, sound: Value) {
        if let Some(index) = context.find_sound(sound) {
            context.end_sound_loop(index);
        }
    }

    fn lmsSoundExpanded_isLooping(context: &GlobalContext, sound: Value) -> bool {
        context.find_sound(sound).is_some_and(|index| context.is_sound_looping(index))
    }

    fn lmsSoundExpanded_playSoundAtAndWait(context: &mut GlobalContext, sound: Value, start: f64) -> Sleep {
        Self::lmsSoundExpanded_playSoundToAndWait(context, sound, start, f64::INFINITY)
    }

    fn lmsSoundExpanded_playSoundAt(context: &mut GlobalContext, sound: Value, start: f64) {
        start_region(context, sound, start, f64::INFINITY);
    }

    fn lmsSoundExpanded_playSoundToAndWait(context: &mut GlobalContext, sound: Value, start: f64, end: f64) -> Sleep {
        start_region(context, sound, start, end).map_or(Sleep(false), |index| context.wait_for_sound(index))
    }

    fn lmsSoundExpanded_playSoundTo(context: &mut GlobalContext, sound: Value, start: f64, end: f64) {
        start_region(context, sound, start, end);
    }

    fn lmsSoundExpanded_stopSound(context: &mut GlobalContext, sound: Value) {
        if let Some(index) = context.find_sound(sound) {
            context.stop_sound(index);
        }
    }

    fn lmsSoundExpanded_pauseSounds(context: &mut GlobalContext) {
        context.set_sounds_paused(true);
    }

    fn lmsSoundExpanded_resumeSounds(context: &mut GlobalContext) {
        context.set_sounds_paused(false);
    }

    fn lmsSoundExpanded_isSoundPlaying(context: &mut GlobalContext, sound: Value) -> bool {
        context.find_sound(sound).is_some_and(|index| context.is_sound_playing(index))
    }

    fn lmsSoundExpanded_attributeOfSound(
        context: &mut GlobalContext,
        attribute: Option<Attribute>,
        sound: Value,
    ) -> Value {
        let Some(index) = context.find_sound(sound) else { return Value::ZERO };
        let sound = &context.program()[context.target().sprite_id()].info.sounds[index];
        let read_file = || context.program().assets.read(&sound.file).unwrap_or_default();
        match attribute {
            None => Value::UNDEFINED,
            Some(Attribute::Length) => (math::round(context.measure_sound(index) / 1000.0 * 100.0) / 100.0).into(),
            Some(Attribute::SampleRate) => sound.rate.into(),
            Some(Attribute::Channels) => (context.count_sound_channels(&read_file()).unwrap_or(1) as f64).into(),
            Some(Attribute::DataUri) => {
                let prefix =
                    if sound.file.ends_with(".mp3") { "data:audio/mpeg;base64," } else { "data:audio/x-wav;base64," };
                let file = read_file();
                javascript::alloc_base64(context, prefix, &file).into()
            }
        }
    }

    fn lmsSoundExpanded_getSoundEffect(context: &GlobalContext, effect: Option<SoundEffect>, target: TargetRef) -> f64 {
        let target = match target {
            TargetRef::Myself => context.target_id(),
            TargetRef::Stage => context.original_id(SpriteId::STAGE),
            TargetRef::Sprite(sprite) => context.original_id(sprite),
            _ => return 0.0,
        };
        effect.map_or(0.0, |effect| context.get_sound_effect(target, effect))
    }

    fn lmsSoundExpanded_setProjectVolume(context: &mut GlobalContext, volume: f64) {
        context.set_output_gain(volume / 100.0);
    }

    fn lmsSoundExpanded_changeProjectVolume(context: &mut GlobalContext, change: f64) {
        context.set_output_gain(context.output_gain() + change / 100.0);
    }

    fn lmsSoundExpanded_getProjectVolume(context: &GlobalContext) -> f64 {
        math::round(context.output_gain() * 10_000.0) / 100.0
    }
}
