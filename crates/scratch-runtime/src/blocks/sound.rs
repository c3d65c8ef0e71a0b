//! Sound.

use scratch_blocks::results::Sleep;
use scratch_blocks::sound::{SoundBlocks, SoundEffect};
use scratch_value::Value;

use crate::context::{GlobalContext, LocalContext};

pub(super) struct Sound;

impl SoundBlocks<GlobalContext> for Sound {
    fn sound_playuntildone(context: &mut GlobalContext, sound: Value) -> Sleep {
        let Some(index) = context.find_sound(sound) else { return Sleep(false) };
        context.start_sound(index, None);
        context.wait_for_sound(index)
    }

    fn sound_play(context: &mut GlobalContext, sound: Value) {
        if let Some(index) = context.find_sound(sound) {
            context.start_sound(index, None);
        }
    }

    fn sound_stopallsounds(context: &mut GlobalContext) {
        context.state_mut().stop_all_sounds();
    }

    fn sound_changeeffectby(context: &mut GlobalContext, effect: Option<SoundEffect>, change: f64) -> Sleep {
        let amount = effect.map_or(0.0, |effect| context.target().state.sound_effects[effect as usize]);
        Self::sound_seteffectto(context, effect, amount + change)
    }

    fn sound_seteffectto(context: &mut GlobalContext, effect: Option<SoundEffect>, amount: f64) -> Sleep {
        let Some(effect) = effect else { return Sleep(false) };
        let bound = match effect {
            SoundEffect::Pitch if context.settings().misc_limits => 360.0,
            SoundEffect::Pitch => 1000.0,
            SoundEffect::Pan => 100.0,
        };
        context.target_state_mut().sound_effects[effect as usize] = amount.clamp(-bound, bound);
        finish_change(context)
    }

    fn sound_cleareffects(context: &mut GlobalContext) {
        let target = context.target_id();
        context.state_mut().clear_sound_effects(target);
    }

    fn sound_changevolumeby(context: &mut GlobalContext, change: f64) -> Sleep {
        Self::sound_setvolumeto(context, change + context.target().volume())
    }

    fn sound_setvolumeto(context: &mut GlobalContext, volume: f64) -> Sleep {
        context.target_state_mut().volume = volume.clamp(0.0, 100.0);
        finish_change(context)
    }

    fn sound_volume(context: &LocalContext) -> f64 {
        context.target().volume()
    }
}

/// Scratch waits for the next frame after each change. TurboWarp does so only under its usual limits.
fn finish_change(context: &mut GlobalContext) -> Sleep {
    let target = context.target_id();
    context.state_mut().apply_sound_effects(target);
    if context.settings().misc_limits {
        return context.sleep_seconds(0.0);
    }
    context.request_redraw();
    Sleep(false)
}
