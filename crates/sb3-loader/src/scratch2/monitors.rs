//! Converts the monitors among the children of a Scratch 2 stage.

use rustc_hash::FxHashMap;
use scratch_value::Heap;

use super::blocks::read_fields;
use super::names::{Names, merge_duplicates};
use super::opcodes::find_signature;
use crate::json::Json;
use crate::model::{Monitor, Target};
use crate::monitors::read_monitor_layout;

/// Converts `objects`, skipping those that Scratch 3 cannot show. `targets` are in layer order, and `stage_name` is
/// the stage's name in the file, which Scratch 2 translated.
pub(super) fn read_monitors(
    objects: &[Json<'_>],
    targets: &[Target],
    stage_name: &str,
    names: &mut Names,
    heap: &mut Heap,
) -> Vec<Monitor> {
    // A name resolves to the first target that has it, but a list to the last target that declares it.
    let layers = || targets.iter().enumerate();
    let target_layers: FxHashMap<_, _> =
        layers().rev().map(|(layer, target)| (target.info.name.as_str(), layer)).chain([(stage_name, 0)]).collect();
    let list_layers: FxHashMap<_, _> =
        layers().flat_map(|(layer, target)| target.lists.iter().map(move |list| (list.name.as_str(), layer))).collect();

    let convert_monitor = |&object: &Json<'_>| {
        let [list_name, selector, parameter, target_name] = object.get_many(["listName", "cmd", "param", "target"]);
        let (selector, parameter) = match list_name.defined() {
            Some(list_name) => ("contentsOfList:", list_name),
            None => (selector.as_str()?, parameter),
        };
        let layer = *match target_name.to_optional_string() {
            Some(name) => target_layers.get(name.as_str()),
            None => list_layers.get(list_name.to_optional_string()?.as_str()),
        }?;
        let (opcode, slots) = find_signature(selector, parameter.as_str(), layer == 0)?;
        if opcode.starts_with("videoSensing_") {
            return None;
        }
        let fields = read_fields(slots, [parameter].into_iter(), layer, names, heap);
        let id = fields.first().and_then(|field| field.id.clone()).unwrap_or_else(|| {
            let values = fields.iter().map(|field| heap.to_string(field.value));
            format!("{layer}_{opcode}_{}", values.collect::<String>())
        });
        let sprite = (layer > 0).then(|| targets[layer].info.name.clone());
        Some(Monitor { id, fields, sprite, ..read_monitor_layout(object, opcode) })
    };
    merge_duplicates(objects.iter().filter_map(convert_monitor), |monitor| monitor.id.clone())
}
