//! TurboWarp's More Events extension.

use rustc_hash::FxHashMap;
use scratch_blocks::inputs::{Any, Exact, Message, Number};
use scratch_blocks::results::Wait;
use scratch_blocks::{BlockSet, MessageId, SpriteId};
use scratch_runtime::{
    Extension, ExtensionInfo, GlobalContext, Input, LocalContext, Program, Receivers, TargetId, ThreadState,
};
use scratch_value::{Heap, Units, Value, math};

use super::clones_plus::find_sprite;
use super::comments::replace_falsy;
use crate::javascript::is_truthy;

scratch_blocks::menu! {
    enum Truth (ignores_case: false) { True = "true", False = "false" }
}

scratch_blocks::menu! {
    enum KeyAction (ignores_case: false) { Hit = "hit", Released = "released" }
}

scratch_blocks::blocks! {
    /// Frame hats start in the order of their declarations.
    trait EventBlocks for TurboWarp {
        lmsMoreEvents_whenTrueFalse(Pure, CONDITION: Exact, STATE: Truth) -> bool: "when {} becomes {}" as EdgeHat;
        lmsMoreEvents_whenKeyAction(Local, KEY_OPTION: Any, ACTION: KeyAction) -> bool: "when {} key {}" as EdgeHat;
        lmsMoreEvents_forever(Pure) -> bool: "forever" as FrameHat;
        lmsMoreEvents_whileTrueFalse(Pure, CONDITION: Exact, STATE: Truth) -> bool: "while {} is {}" as FrameHat;
        lmsMoreEvents_whenValueChanged(Global, INPUT: Any) -> bool: "when {} is changed" as FrameHat;
        lmsMoreEvents_everyDuration(ReadGlobal, DURATION: Number) -> bool: "every {} frames" as FrameHat;
        lmsMoreEvents_whileKeyPressed(Local, KEY_OPTION: Any) -> bool: "while {} key pressed" as FrameHat;
        lmsMoreEvents_broadcastToTarget(Global, BROADCAST_OPTION: Message, TARGET: Exact): "broadcast {} to {}";
        lmsMoreEvents_broadcastToTargetAndWait(Global, BROADCAST_OPTION: Message, TARGET: Exact) -> Wait:
            "broadcast {} to {} and wait";
        lmsMoreEvents_broadcastData(Global, BROADCAST_OPTION: Message, DATA: Any): "broadcast {} with data {}";
        lmsMoreEvents_broadcastDataAndWait(Global, BROADCAST_OPTION: Message, DATA: Any) -> Wait:
            "broadcast {} with data {} and wait";
        lmsMoreEvents_broadcastDataToTarget(Global, BROADCAST_OPTION: Message, TARGET: Exact, DATA: Exact):
            "broadcast {} to {} with data {}";
        lmsMoreEvents_broadcastDataToTargetAndWait(Global, BROADCAST_OPTION: Message, TARGET: Exact, DATA: Exact) -> Wait:
            "broadcast {} to {} with data {} and wait";
        lmsMoreEvents_receivedData(ReadLocal) -> Value: "received data";
    }
    without functions {
        lmsMoreEvents_whenStopClicked(): "when stop clicked" = EventHat;
        lmsMoreEvents_beforeSave(): "before project saves" + UNAVAILABLE = RestartingHat;
        lmsMoreEvents_afterSave(): "after project saves" + UNAVAILABLE = RestartingHat;
    }
}

#[derive(Default)]
pub(crate) struct MoreEvents {
    /// The frames since the project was last started or stopped.
    frame_count: f64,
    /// Whether the green flag has been clicked since the last frame. The stop sign then starts no script.
    is_just_started: bool,
    /// What each target's `when ... is changed` hats last saw, by script.
    last_values: FxHashMap<TargetId, FxHashMap<u32, Vec<u16>>>,
}

#[derive(Clone, Default)]
struct ReceivedData(Value);

impl ThreadState for ReceivedData {
    fn visit_values_mut(&mut self, visit: &mut dyn FnMut(&mut [Value])) {
        visit(std::slice::from_mut(&mut self.0));
    }
}

pub(crate) fn create(_: &Program) -> MoreEvents {
    MoreEvents::default()
}

impl Extension for MoreEvents {
    const INFO: ExtensionInfo =
        ExtensionInfo { id: "lmsMoreEvents", name: "More Events", path: "Lily/MoreEvents.js", differences: "" };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn byte_count(&self) -> usize {
        self.last_values.values().flat_map(FxHashMap::values).map(|units| count_entry_bytes(units)).sum()
    }

    fn before_scripts(context: &mut GlobalContext) {
        let state = context.extension_mut::<Self>();
        (state.frame_count, state.is_just_started) = (state.frame_count + 1.0, false);
    }

    fn on_stop_all(context: &mut GlobalContext) {
        context.extension_mut::<Self>().frame_count = 0.0;
    }

    fn on_delete_clone(context: &mut GlobalContext) {
        let clone = context.target_id();
        context.extension_mut::<Self>().last_values.remove(&clone);
    }

    fn on_input(context: &mut GlobalContext, input: &Input) {
        let state = context.extension_mut::<Self>();
        state.is_just_started |= *input == Input::Flag;
        if *input == Input::Stop && !state.is_just_started {
            context.start_hats(&lmsMoreEvents_whenStopClicked, None);
        }
    }
}

impl EventBlocks<GlobalContext> for MoreEvents {
    fn lmsMoreEvents_whenTrueFalse(heap: &Heap, condition: Value, expected: Option<Truth>) -> bool {
        if expected == Some(Truth::True) { heap.to_bool(condition) } else { !is_truthy(heap, condition) }
    }

    fn lmsMoreEvents_whenKeyAction(context: &mut LocalContext, key: Value, action: Option<KeyAction>) -> bool {
        Self::lmsMoreEvents_whileKeyPressed(context, key) != (action == Some(KeyAction::Released))
    }

    fn lmsMoreEvents_forever(_: &Heap) -> bool {
        true
    }

    fn lmsMoreEvents_whileTrueFalse(heap: &Heap, condition: Value, expected: Option<Truth>) -> bool {
        Self::lmsMoreEvents_whenTrueFalse(heap, condition, expected)
    }

    /// A change from the empty string does not count.
    fn lmsMoreEvents_whenValueChanged(context: &mut GlobalContext, value: Value) -> bool {
        let (Some(script), target) = (context.script_index(), context.target_id()) else { return false };
        let previous = context.extension::<Self>().last_values.get(&target).and_then(|values| values.get(&script));
        if previous.is_some_and(|previous| context.heap().text(value).units().same(Units::Utf16(previous))) {
            return false;
        }
        let units = context.heap().to_utf16(value);
        context.reserve_memory(count_entry_bytes(&units));
        let previous = context.extension_mut::<Self>().last_values.entry(target).or_default().insert(script, units);
        previous.is_some_and(|previous| !previous.is_empty())
    }

    fn lmsMoreEvents_everyDuration(context: &GlobalContext, period: f64) -> bool {
        context.extension::<Self>().frame_count % math::round(period).max(0.0) == 0.0
    }

    fn lmsMoreEvents_whileKeyPressed(context: &mut LocalContext, key: Value) -> bool {
        let name = context.heap().to_string(key).to_lowercase();
        let name = context.alloc_str(&name);
        context.is_key_pressed(name.into())
    }

    fn lmsMoreEvents_broadcastToTarget(context: &mut GlobalContext, message: Option<MessageId>, sprite: Value) {
        Self::lmsMoreEvents_broadcastDataToTarget(context, message, sprite, Value::EMPTY);
    }

    fn lmsMoreEvents_broadcastToTargetAndWait(
        context: &mut GlobalContext,
        message: Option<MessageId>,
        sprite: Value,
    ) -> Wait {
        Self::lmsMoreEvents_broadcastDataToTargetAndWait(context, message, sprite, Value::EMPTY)
    }

    fn lmsMoreEvents_broadcastData(context: &mut GlobalContext, message: Option<MessageId>, data: Value) {
        broadcast_string(context, message, data);
    }

    fn lmsMoreEvents_broadcastDataAndWait(
        context: &mut GlobalContext,
        message: Option<MessageId>,
        data: Value,
    ) -> Wait {
        let receivers = broadcast_string(context, message, data);
        context.wait_for_receivers(receivers)
    }

    fn lmsMoreEvents_broadcastDataToTarget(
        context: &mut GlobalContext,
        message: Option<MessageId>,
        sprite: Value,
        data: Value,
    ) {
        broadcast_to_sprite(context, message, sprite, data);
    }

    fn lmsMoreEvents_broadcastDataToTargetAndWait(
        context: &mut GlobalContext,
        message: Option<MessageId>,
        sprite: Value,
        data: Value,
    ) -> Wait {
        let receivers = broadcast_to_sprite(context, message, sprite, data);
        context.wait_for_receivers(receivers)
    }

    fn lmsMoreEvents_receivedData(context: &LocalContext) -> Value {
        let data = context.find_thread_state::<ReceivedData>();
        data.map_or(Value::EMPTY, |data| replace_falsy(context.heap(), data.0, Value::EMPTY))
    }
}

fn count_entry_bytes(units: &[u16]) -> usize {
    2 * size_of::<(u32, Vec<u16>)>() + size_of_val(units)
}

fn broadcast_string(context: &mut GlobalContext, message: Option<MessageId>, data: Value) -> Receivers {
    let data = ReceivedData(context.cast_to_string(data).into());
    message.map(|message| context.broadcast_with_state(message, None, &data)).unwrap_or_default()
}

fn broadcast_to_sprite(context: &mut GlobalContext, message: Option<MessageId>, name: Value, data: Value) -> Receivers {
    let sprite =
        if context.heap().is_word(name, "_stage_") { Some(SpriteId::STAGE) } else { find_sprite(context, name) };
    let broadcast = |(message, sprite)| context.broadcast_with_state(message, Some(sprite), &ReceivedData(data));
    message.zip(sprite).map(broadcast).unwrap_or_default()
}
