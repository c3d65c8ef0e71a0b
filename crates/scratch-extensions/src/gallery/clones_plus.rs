//! TurboWarp's Clones Plus extension.

use scratch_blocks::inputs::{Any, Exact, VariableById};
use scratch_blocks::results::Terminate;
use scratch_blocks::{BlockSet, SpriteId, VariableId};
use scratch_runtime::{DataContext, Extension, ExtensionInfo, GlobalContext, LocalContext, Program, TargetId};
use scratch_value::Value;

scratch_blocks::menu! {
    enum Property (ignores_case: false) {
        X = "x position", Y = "y position", Direction = "direction", CostumeNumber = "costume num",
        CostumeName = "costume name", Size = "size", Volume = "volume",
    }
}

scratch_blocks::blocks! {
    trait CloneBlocks for TurboWarp {
        lmsclonesplus_whenCloneStartsWithVar(ReadGlobal, INPUTA: VariableById, INPUTB: Any) -> bool:
            "when I start as a clone with {} set to {}" as EdgeHat;
        lmsclonesplus_createCloneOfMyselfWithVar(Data, INPUTA: VariableById, INPUTB: Exact):
            "create clone of myself with {} set to {}";
        lmsclonesplus_createCloneWithVar(Data, INPUTA: VariableById, INPUTB: Exact):
            "create clone of original with {} set to {}";
        lmsclonesplus_touchingCloneWithVar(Global, INPUTA: VariableById, INPUTB: Any) -> bool:
            "touching clone with {} set to {} ?" + IDEMPOTENT;
        lmsclonesplus_touchingMainSprite(Global) -> bool: "touching main sprite?" + IDEMPOTENT;
        lmsclonesplus_setVariableOfClone(Data, INPUTA: VariableById, INPUTB: Exact, INPUTC: VariableById, INPUTD: Any):
            "set variable {} to {} for clones with {} set to {}";
        lmsclonesplus_getVariableOfClone(ReadGlobal, INPUTA: VariableById, INPUTB: VariableById, INPUTC: Any) -> Value:
            "variable {} of clone with {} set to {}";
        lmsclonesplus_setVariableOfMainSprite(Data, INPUTA: VariableById, INPUTB: Exact):
            "set variable {} to {} for main sprite";
        lmsclonesplus_getVariableOfMainSprite(ReadGlobal, INPUT: VariableById) -> Value: "variable {} of main sprite";
        lmsclonesplus_cloneExists(ReadGlobal, INPUTA: VariableById, INPUTB: Any) -> bool: "clone with {} set to {} exists?";
        lmsclonesplus_getThingOfClone(ReadGlobal, INPUTA: Property, INPUTB: VariableById, INPUTC: Any) -> Value:
            "{} of clone with {} set to {}";
        lmsclonesplus_getThingOfMainSprite(ReadGlobal, INPUT: Property) -> Value: "{} of main sprite";
        lmsclonesplus_stopScriptsInSprite(Global, INPUT: Exact) -> Terminate: "stop scripts in {}";
        lmsclonesplus_stopScriptsInClone(Global, INPUTA: VariableById, INPUTB: Any) -> Terminate:
            "stop scripts in clones with {} set to {}";
        lmsclonesplus_stopScriptsInMainSprite(Global) -> Terminate: "stop scripts in main sprite";
        lmsclonesplus_deleteClonesInSprite(Global, INPUT: Exact) -> Terminate: "delete clones in {}";
        lmsclonesplus_deleteCloneWithVar(Global, INPUTA: VariableById, INPUTB: Any) -> Terminate:
            "delete clones with {} set to {}";
        lmsclonesplus_isClone(ReadLocal) -> bool: "is clone?";
        lmsclonesplus_cloneCount(ReadGlobal) -> u32: "clone count";
        lmsclonesplus_spriteCloneCount(ReadGlobal, INPUT: Exact) -> u32: "clone count of {}";
    }
}

pub(crate) struct ClonesPlus;

pub(crate) fn create(_: &Program) -> ClonesPlus {
    ClonesPlus
}

impl Extension for ClonesPlus {
    const INFO: ExtensionInfo =
        ExtensionInfo { id: "lmsclonesplus", name: "Clones Plus", path: "Lily/ClonesPlus.js", differences: "" };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl CloneBlocks<GlobalContext> for ClonesPlus {
    fn lmsclonesplus_whenCloneStartsWithVar(context: &GlobalContext, key: Option<VariableId>, expected: Value) -> bool {
        context.target().is_clone() && has_value(context, context.target_id(), key, expected)
    }

    fn lmsclonesplus_createCloneOfMyselfWithVar(context: &mut DataContext, variable: Option<VariableId>, value: Value) {
        let source = context.target_id();
        create_clone_with(context, source, variable, value);
    }

    fn lmsclonesplus_createCloneWithVar(context: &mut DataContext, variable: Option<VariableId>, value: Value) {
        let source = get_original_id(context);
        create_clone_with(context, source, variable, value);
    }

    /// The original counts as a clone here.
    fn lmsclonesplus_touchingCloneWithVar(
        context: &mut GlobalContext,
        key: Option<VariableId>,
        expected: Value,
    ) -> bool {
        let mut candidates = list_clones(context, key, expected);
        candidates.extend(Some(get_original_id(context)).filter(|&id| has_value(context, id, key, expected)));
        context.is_touching_targets(&candidates)
    }

    fn lmsclonesplus_touchingMainSprite(context: &mut GlobalContext) -> bool {
        context.target().is_clone() && context.is_touching_targets(&[get_original_id(context)])
    }

    fn lmsclonesplus_setVariableOfClone(
        context: &mut DataContext,
        variable: Option<VariableId>,
        value: Value,
        key: Option<VariableId>,
        expected: Value,
    ) {
        let Some(variable) = variable else { return };
        for clone in list_clones(context, key, expected) {
            context.set_variable(clone, variable, value);
        }
    }

    fn lmsclonesplus_getVariableOfClone(
        context: &GlobalContext,
        variable: Option<VariableId>,
        key: Option<VariableId>,
        expected: Value,
    ) -> Value {
        let found = find_clone(context, key, expected).zip(variable);
        found.map_or(Value::EMPTY, |(clone, variable)| context.get_variable(clone, variable))
    }

    fn lmsclonesplus_setVariableOfMainSprite(context: &mut DataContext, variable: Option<VariableId>, value: Value) {
        if let (Some(variable), original) = (variable, get_original_id(context)) {
            context.set_variable(original, variable, value);
        }
    }

    fn lmsclonesplus_getVariableOfMainSprite(context: &GlobalContext, variable: Option<VariableId>) -> Value {
        variable.map_or(Value::EMPTY, |variable| context.get_variable(get_original_id(context), variable))
    }

    fn lmsclonesplus_cloneExists(context: &GlobalContext, key: Option<VariableId>, expected: Value) -> bool {
        find_clone(context, key, expected).is_some()
    }

    fn lmsclonesplus_getThingOfClone(
        context: &GlobalContext,
        property: Option<Property>,
        key: Option<VariableId>,
        expected: Value,
    ) -> Value {
        find_clone(context, key, expected).map_or(Value::EMPTY, |clone| get_property(context, clone, property))
    }

    fn lmsclonesplus_getThingOfMainSprite(context: &GlobalContext, property: Option<Property>) -> Value {
        get_property(context, get_original_id(context), property)
    }

    fn lmsclonesplus_stopScriptsInSprite(context: &mut GlobalContext, name: Value) -> Terminate {
        let original = find_sprite(context, name).map(|sprite| context.original_id(sprite));
        context.stop_scripts(original.as_slice())
    }

    fn lmsclonesplus_stopScriptsInClone(
        context: &mut GlobalContext,
        key: Option<VariableId>,
        expected: Value,
    ) -> Terminate {
        context.stop_scripts(&list_clones(context, key, expected))
    }

    fn lmsclonesplus_stopScriptsInMainSprite(context: &mut GlobalContext) -> Terminate {
        context.stop_scripts(&[get_original_id(context)])
    }

    fn lmsclonesplus_deleteClonesInSprite(context: &mut GlobalContext, name: Value) -> Terminate {
        let sprite = find_sprite(context, name);
        let clones: Vec<_> = sprite.into_iter().flat_map(|sprite| context.iter_instances(sprite).skip(1)).collect();
        context.delete_clones(&clones)
    }

    fn lmsclonesplus_deleteCloneWithVar(
        context: &mut GlobalContext,
        key: Option<VariableId>,
        expected: Value,
    ) -> Terminate {
        context.delete_clones(&list_clones(context, key, expected))
    }

    fn lmsclonesplus_isClone(context: &LocalContext) -> bool {
        context.target().is_clone()
    }

    fn lmsclonesplus_cloneCount(context: &GlobalContext) -> u32 {
        context.clone_count() as u32
    }

    fn lmsclonesplus_spriteCloneCount(context: &GlobalContext, name: Value) -> u32 {
        find_sprite(context, name).map_or(0, |sprite| context.count_instances(sprite) as u32 - 1)
    }
}

/// Returns the sprite called `name`. A number names none.
pub(super) fn find_sprite(context: &LocalContext, name: Value) -> Option<SpriteId> {
    context.program().find_sprite(context.heap(), name).filter(|_| name.is_string())
}

fn get_original_id(context: &GlobalContext) -> TargetId {
    context.original_id(context.target().sprite_id())
}

fn has_value(context: &GlobalContext, target: TargetId, key: Option<VariableId>, expected: Value) -> bool {
    key.is_some_and(|key| context.heap().equals(context.get_variable(target, key), expected))
}

fn find_clone(context: &GlobalContext, key: Option<VariableId>, expected: Value) -> Option<TargetId> {
    context.iter_clones_with_value(key?, expected).next()
}

fn list_clones(context: &GlobalContext, key: Option<VariableId>, expected: Value) -> Vec<TargetId> {
    key.map(|key| context.iter_clones_with_value(key, expected).collect()).unwrap_or_default()
}

/// Clones `source`, and sets `variable` of the sprite's newest instance, even if the clone limit prevented a new one.
fn create_clone_with(context: &mut DataContext, source: TargetId, variable: Option<VariableId>, value: Value) {
    context.create_clone(source);
    let newest = context.iter_instances(context.target().sprite_id()).next_back();
    if let Some((newest, variable)) = newest.zip(variable) {
        context.set_variable(newest, variable, value);
    }
}

fn get_property(context: &GlobalContext, id: TargetId, property: Option<Property>) -> Value {
    let Some((target, property)) = context.find_target(id).zip(property) else { return Value::EMPTY };
    Value::number(match property {
        Property::X => target.position()[0],
        Property::Y => target.position()[1],
        Property::Direction => target.direction(),
        Property::CostumeNumber => (target.costume() + 1) as f64,
        Property::CostumeName => return context.program()[target.sprite_id()].costume_names[target.costume()],
        Property::Size => target.size(),
        Property::Volume => target.volume(),
    })
}
