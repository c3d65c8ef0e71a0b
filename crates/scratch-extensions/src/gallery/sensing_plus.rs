//! TurboWarp's Sensing Plus extension, on a computer without a touch screen or motion sensors.

use rustc_hash::FxHashMap;
use scratch_blocks::inputs::{Any, Number, Target};
use scratch_blocks::looks::GraphicEffect;
use scratch_blocks::results::{Deferred, Sleep, StringValue};
use scratch_blocks::{BlockSet, ListId, TargetRef};
use scratch_runtime::{Device, Extension, ExtensionInfo, GlobalContext, HostRequest, LocalContext, Program, Prompt};
use scratch_strings::json::{Document, Json};
use scratch_strings::utf16;
use scratch_value::{ListIndex, Value};

scratch_blocks::blocks! {
    trait SensingPlusBlocks for TurboWarp {
        obviousalexsensing_listInSprite(Global, index: Any, List: Any) -> Value: "get index {} of {}" + READS_VARIABLES;
        obviousalexsensing_lengthOfListInSprite(Global, List: Any) -> Value: "length of {}" + READS_VARIABLES + IDEMPOTENT;
        obviousalexsensing_listContains(Global, List: Any, term: Any) -> Value:
            "does {} contain {}" + READS_VARIABLES + IDEMPOTENT;
        obviousalexsensing_itemNumberInList(Global, term: Any, List: Any) -> Value:
            "item # of {} in {}" + READS_VARIABLES + IDEMPOTENT;
        obviousalexsensing_touchingOriginal(Global, Sprite: Target) -> bool: "touching the original {} ?" + IDEMPOTENT;
        obviousalexsensing_touchingClone(Global, Sprite: Target) -> bool: "touching a clone of {} ?" + IDEMPOTENT;
        obviousalexsensing_clonesOfSprite(ReadGlobal, Sprite: Target) -> u32: "# of clones of {}";
        obviousalexsensing_getEffect(ReadLocal, effect: Any) -> f64: "this sprite's {} effect";
        obviousalexsensing_isHidden(ReadLocal) -> bool: "hidden?";
        obviousalexsensing_getRotationStyle(Local) -> StringValue: "rotation style" + IDEMPOTENT;
        obviousalexsensing_getSpriteLayer(ReadGlobal) -> u32: "sprite layer";
        obviousalexsensing_getClipBoard(Global) -> Deferred: "copied contents";
        obviousalexsensing_setClipBoard(Global, TEXT: Any) -> Sleep: "set clipboard to {}";
        obviousalexsensing_recording(Global, toggle: Any) -> Sleep: "turn speech recording {}" + UNAVAILABLE;
    }
    without functions {
        obviousalexsensing_supportsTouches() -> bool: "supports touches?" = Constant(Literal::Bool(false));
        obviousalexsensing_getMaxTouches() -> f64: "# of simultaneous possible" = Constant(Literal::Number(0.0));
        obviousalexsensing_getFingersTouching() -> f64: "# of fingers down" = Constant(Literal::Number(0.0));
        obviousalexsensing_isFingerDown(ID: Number) -> bool: "is finger {} down?" = Constant(Literal::Bool(false));
        obviousalexsensing_touchingFinger() -> bool: "touching a finger?" = Constant(Literal::Bool(false));
        obviousalexsensing_touchingSpecificFinger(ID: Number) -> bool: "touching finger {} ?" = Constant(Literal::Bool(false));
        obviousalexsensing_getTouchingFingerID() -> f64: "current finger touching" = Constant(Literal::Number(0.0));
        obviousalexsensing_fingerPosition(ID: Number, PositionType: Any) -> f64: "finger {} {}" = Constant(Literal::Number(0.0));
        obviousalexsensing_getFingerSpeed(ID: Number) -> f64: "finger {} speed" = Constant(Literal::Number(0.0));
        obviousalexsensing_returnWords() -> StringValue: "recognized Words" + UNAVAILABLE = Constant(Literal::String(""));
        obviousalexsensing_isrecording() -> bool: "recording?" + UNAVAILABLE = Constant(Literal::Bool(false));
        obviousalexsensing_isPackaged() -> bool: "is packaged?" = Constant(Literal::Bool(false));
        obviousalexsensing_hasDevice(device: Any) -> bool: "has a {} ?" = Constant(Literal::Bool(false));
        obviousalexsensing_getDeviceSpeed(r#type: Any, axis: Any) -> f64: "{} on the {} axis" = Constant(Literal::Number(0.0));
    }
}

#[derive(Default)]
pub(crate) struct SensingPlus {
    /// The list of each menu item that has been parsed, by the item's bits.
    lists: FxHashMap<u64, ListId>,
}

pub(crate) fn create(_: &Program) -> SensingPlus {
    SensingPlus::default()
}

impl Extension for SensingPlus {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "obviousalexsensing",
        name: "Sensing Plus",
        path: "obviousAlexC/SensingPlus.js",
        differences: "There is no touch screen, accelerometer or gyroscope.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn on_load(context: &mut GlobalContext) {
        context.subscribe(Device::Dialogs);
    }
}

/// Returns the list that the menu's `item` denotes, which is JSON with a sprite's name and a list's id.
fn parse_list_item(context: &mut GlobalContext, item: Value) -> Option<ListId> {
    let document = Document::parse(&context.heap().to_utf16(item)).ok()?;
    let get_string = |key| match document.get_property(&utf16::encode(key))? {
        Json::String(string) => Some(string),
        _ => None,
    };
    let (name, id) = (context.alloc_utf16(&get_string("targetName")?), get_string("variableId")?);
    let sprite = context.program().find_sprite(context.heap(), name.into())?;
    context.program().find_own_list_by_id(sprite, &String::from_utf16_lossy(&id))
}

/// Returns what `read` makes of the original's copy of the list that `item` denotes.
fn read_list(
    context: &mut GlobalContext,
    item: Value,
    read: impl FnOnce(&mut GlobalContext, ListId) -> Option<Value>,
) -> Option<Value> {
    let known = context.extension::<SensingPlus>().lists.get(&item.to_bits()).copied();
    let list = known.or_else(|| parse_list_item(context, item))?;
    if known.is_none() && context.heap().is_immortal(item) {
        context.extension_mut::<SensingPlus>().lists.insert(item.to_bits(), list);
    }
    context.with_target(context.original_id(context.program()[list].owner), |context| read(context, list))
}

fn find_item(context: &GlobalContext, list: ListId, expected: Value) -> Option<usize> {
    context.get_list(list).iter().position(|&item| context.heap().equals(item, expected))
}

impl SensingPlusBlocks<GlobalContext> for SensingPlus {
    fn obviousalexsensing_listInSprite(context: &mut GlobalContext, position: Value, list: Value) -> Value {
        read_list(context, list, |context, list| {
            let length = context.get_list(list).len();
            let position = match context.heap().to_list_index(position) {
                ListIndex::At(position) => position as usize,
                ListIndex::Last => length,
                ListIndex::Random if length > 0 => 1 + (context.random() * length as f64) as usize,
                ListIndex::Random | ListIndex::All => 0,
            };
            context.get_list(list).get(position.checked_sub(1)?).copied()
        })
        .unwrap_or(Value::EMPTY)
    }

    fn obviousalexsensing_lengthOfListInSprite(context: &mut GlobalContext, list: Value) -> Value {
        read_list(context, list, |context, list| Some(Value::number(context.get_list(list).len() as f64)))
            .unwrap_or(Value::EMPTY)
    }

    fn obviousalexsensing_listContains(context: &mut GlobalContext, list: Value, item: Value) -> Value {
        read_list(context, list, |context, list| Some(Value::bool(find_item(context, list, item).is_some())))
            .unwrap_or(Value::EMPTY)
    }

    fn obviousalexsensing_itemNumberInList(context: &mut GlobalContext, item: Value, list: Value) -> Value {
        read_list(context, list, |context, list| {
            Some(Value::number(find_item(context, list, item).map_or(0, |index| index + 1) as f64))
        })
        .unwrap_or(Value::EMPTY)
    }

    fn obviousalexsensing_touchingOriginal(context: &mut GlobalContext, sprite: TargetRef) -> bool {
        matches!(sprite, TargetRef::Sprite(sprite) if context.is_touching_targets(&[context.original_id(sprite)]))
    }

    fn obviousalexsensing_touchingClone(context: &mut GlobalContext, sprite: TargetRef) -> bool {
        let TargetRef::Sprite(sprite) = sprite else { return false };
        let clones: Vec<_> = context.iter_instances(sprite).skip(1).collect();
        !clones.is_empty() && context.is_touching_targets(&clones)
    }

    fn obviousalexsensing_clonesOfSprite(context: &GlobalContext, sprite: TargetRef) -> u32 {
        if let TargetRef::Sprite(sprite) = sprite { context.count_instances(sprite) as u32 - 1 } else { 0 }
    }

    fn obviousalexsensing_getEffect(context: &LocalContext, name: Value) -> f64 {
        let effect = GraphicEffect::ALL.iter().find(|effect| context.heap().is_word(name, effect.name()));
        effect.map_or(0.0, |&effect| context.target().effect(effect))
    }

    fn obviousalexsensing_isHidden(context: &LocalContext) -> bool {
        !context.target().is_visible()
    }

    fn obviousalexsensing_getRotationStyle(context: &mut LocalContext) -> StringValue {
        let name = context.target().rotation_style().name();
        context.alloc_str(name)
    }

    fn obviousalexsensing_getSpriteLayer(context: &GlobalContext) -> u32 {
        context.get_draw_index() as u32
    }

    fn obviousalexsensing_getClipBoard(context: &mut GlobalContext) -> Deferred {
        context.show_prompt(Prompt::ReadClipboard)
    }

    fn obviousalexsensing_setClipBoard(context: &mut GlobalContext, text: Value) -> Sleep {
        context.request(HostRequest::WriteClipboard(context.heap().to_string(text)));
        context.sleep_until_next_frame()
    }

    fn obviousalexsensing_recording(context: &mut GlobalContext, _: Value) -> Sleep {
        context.sleep_until_next_frame()
    }
}
