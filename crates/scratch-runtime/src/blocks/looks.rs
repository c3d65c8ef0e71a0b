//! Looks.

use scratch_ast::{Program, SpriteId};
use scratch_blocks::looks::{CostumeKey, GraphicEffect, LayerDirection, LayerEnd, LooksBlocks};
use scratch_blocks::results::{Sleep, Wait};
use scratch_value::{Heap, Value, ValueKind, math};

use crate::context::{GlobalContext, LocalContext};
use crate::scheduler::Trigger;
use crate::world::{SpriteState, Target};

pub(super) struct Looks;

impl LooksBlocks<GlobalContext> for Looks {
    fn looks_say(context: &mut GlobalContext, message: Value) {
        say(context, message, false);
    }

    fn looks_sayforsecs(context: &mut GlobalContext, message: Value, seconds: f64) -> Sleep {
        say_for_seconds(context, message, seconds, false)
    }

    fn looks_think(context: &mut GlobalContext, message: Value) {
        say(context, message, true);
    }

    fn looks_thinkforsecs(context: &mut GlobalContext, message: Value, seconds: f64) -> Sleep {
        say_for_seconds(context, message, seconds, true)
    }

    fn looks_switchcostumeto(context: &mut LocalContext, costume: Value) {
        let keywords = ["next costume", "previous costume"];
        if let Some(index) = find_costume(context.heap(), context.sprite(), context.target(), costume, keywords) {
            context.target_mut().set_costume(index);
        }
    }

    fn looks_nextcostume(context: &mut LocalContext) {
        let mut target = context.target_mut();
        target.set_costume(target.costume() as f64 + 1.0);
    }

    fn looks_switchbackdropto(context: &mut GlobalContext, backdrop: Value) {
        if let Some(trigger) = switch_backdrop(context, backdrop) {
            context.state_mut().start_hats(trigger, drop);
        }
    }

    fn looks_switchbackdroptoandwait(context: &mut GlobalContext, backdrop: Value) -> Wait {
        let trigger = switch_backdrop(context, backdrop);
        context.start_hats_and_wait(trigger)
    }

    fn looks_nextbackdrop(context: &mut GlobalContext) {
        let next_number = context.original(SpriteId::STAGE).costume() as f64 + 2.0;
        Self::looks_switchbackdropto(context, Value::number(next_number));
    }

    fn looks_changesizeby(context: &mut LocalContext, change: f64) {
        let mut target = context.target_mut();
        target.set_size(target.size() + change);
    }

    fn looks_setsizeto(context: &mut LocalContext, size: f64) {
        context.target_mut().set_size(size);
    }

    fn looks_changeeffectby(context: &mut LocalContext, effect: Option<GraphicEffect>, change: f64) {
        let (Some(effect), mut target) = (effect, context.target_mut()) else { return };
        target.set_effect(effect, change + target.effect(effect));
    }

    fn looks_seteffectto(context: &mut LocalContext, effect: Option<GraphicEffect>, amount: f64) {
        if let Some(effect) = effect {
            context.target_mut().set_effect(effect, amount);
        }
    }

    fn looks_cleargraphiceffects(context: &mut LocalContext) {
        context.target_mut().clear_effects();
    }

    fn looks_show(context: &mut LocalContext) {
        context.target_mut().set_visible(true);
    }

    fn looks_hide(context: &mut LocalContext) {
        context.target_mut().set_visible(false);
    }

    fn looks_gotofrontback(context: &mut GlobalContext, end: Option<LayerEnd>) {
        move_forward(context, if end == Some(LayerEnd::Front) { f64::INFINITY } else { f64::NEG_INFINITY });
    }

    fn looks_goforwardbackwardlayers(context: &mut GlobalContext, direction: Option<LayerDirection>, count: f64) {
        move_forward(context, if direction == Some(LayerDirection::Forward) { count } else { -count });
    }

    fn looks_costumenumbername(context: &LocalContext, key: Option<CostumeKey>) -> Value {
        describe_costume(context.program(), context.target(), key)
    }

    fn looks_backdropnumbername(context: &GlobalContext, key: Option<CostumeKey>) -> Value {
        describe_costume(context.program(), context.original(SpriteId::STAGE), key)
    }

    fn looks_size(context: &LocalContext) -> f64 {
        math::round(context.target().size())
    }
}

fn say(context: &mut GlobalContext, message: Value, is_thought: bool) {
    let target = context.target_id();
    context.state_mut().say(target, message, is_thought);
}

fn say_for_seconds(context: &mut GlobalContext, message: Value, seconds: f64, is_thought: bool) -> Sleep {
    say(context, message, is_thought);
    context.sleep_and_clear_bubble(seconds, Some((context.target_id(), context.target().bubble.serial)))
}

/// Returns the index of the costume that `costume` names. `keywords` name the next and the previous one.
#[inline]
fn find_costume(
    heap: &Heap,
    sprite: &SpriteState,
    target: &Target,
    costume: Value,
    keywords: [&str; 2],
) -> Option<f64> {
    if let ValueKind::Number(number) = costume.kind() {
        return Some(number - 1.0);
    }
    if let Some(index) = sprite.costume_names.get_index_after_cast(heap, costume) {
        return Some(index as f64);
    }
    let number = heap.numeric(costume);
    if !number.is_nan() {
        return Some(number - 1.0);
    }
    let step = keywords.into_iter().zip([1.0, -1.0]).find(|(keyword, _)| heap.is_word(costume, keyword))?.1;
    Some(target.costume() as f64 + step)
}

/// Switches to `backdrop` if it names one, and returns the trigger of the backdrop that is then shown.
fn switch_backdrop(context: &mut GlobalContext, backdrop: Value) -> Option<Trigger> {
    let state = context.state_mut();
    let world = &mut state.world;
    let id = world.original_id(SpriteId::STAGE);
    let (sprite, current) = (&world.sprites[SpriteId::STAGE.0 as usize], world.targets[id].costume());
    let named = find_costume(&world.heap, sprite, &world.targets[id], backdrop, ["next backdrop", "previous backdrop"]);
    let index = named.or_else(|| {
        let other_count = sprite.costumes.len() - 1;
        (world.heap.is_word(backdrop, "random backdrop") && other_count > 0).then(|| {
            let other = (world.generator.next_fraction() * other_count as f64) as usize;
            (other + usize::from(other >= current)) as f64
        })
    });
    if let Some(index) = index {
        world.target_mut(id).set_costume(index);
    }
    state.scheduler.hats.backdrops[world.targets[id].costume()]
}

pub(super) fn describe_costume(program: &Program, target: &Target, key: Option<CostumeKey>) -> Value {
    if key == Some(CostumeKey::Number) {
        Value::number((target.costume() + 1) as f64)
    } else {
        program[target.sprite].costume_names[target.costume()]
    }
}

fn move_forward(context: &mut GlobalContext, layer_count: f64) {
    if !context.target().is_stage() {
        let target = context.target_id();
        context.state_mut().world.move_forward(target, layer_count);
    }
}
