//! Reads a Scratch 2 project.json, and converts it as Scratch 3 does.

mod blocks;
mod monitors;
mod names;
mod opcodes;

use scratch_value::Heap;

use crate::assets::Assets;
use crate::error::LoadError;
use crate::json::Json;
use crate::model::{Conversion, Costume, List, Monitor, Sound, Target, TargetInfo, Variable};
use crate::unique_names;
use names::{DataKind, Names};

/// Returns whether `object` is a Scratch 2 stage or sprite.
pub(crate) fn is_target(object: Json<'_>) -> bool {
    object.get("objName").defined().is_some()
}

/// Converts the project whose root object is `stage`, allocating its literals in `heap`.
pub(crate) fn read_project(
    stage: Json<'_>,
    assets: &Assets,
    heap: &mut Heap,
) -> Result<(Vec<Target>, Vec<Monitor>), LoadError> {
    if stage.get("spriteInfo").defined().is_some() {
        return Err(LoadError::Sprite);
    }
    let (mut objects, mut monitor_objects) = (Vec::new(), Vec::new());
    collect_objects(stage, &mut objects, &mut monitor_objects);

    let mut names = Names::default();
    let read_object = |(layer, &object)| read_target(object, layer, assets, &mut names, heap);
    let mut targets: Vec<_> = objects.iter().enumerate().map(read_object).collect();
    let stage_name = stage.get("objName").to_string_lossy();
    let monitors = monitors::read_monitors(&monitor_objects, &targets, &stage_name, &mut names, heap);
    targets[0].broadcasts = names.into_messages();

    // The file has the sprites in layer order, and Scratch sorts them into the order of the sprite list.
    let mut library_index = f64::NEG_INFINITY;
    let sort_keys = Vec::from_iter(objects.iter().map(|object| {
        library_index = object.get("indexInLibrary").to_number().unwrap_or(library_index);
        library_index
    }));
    let get_sort_key = |target: &Target| sort_keys[target.info.layer_order as usize];
    targets[1..].sort_by(|left, right| get_sort_key(left).total_cmp(&get_sort_key(right)));
    Ok((targets, monitors))
}

/// Appends `object` and its descendants to `targets` and `monitors`. The parser's depth limit bounds the recursion.
fn collect_objects<'a>(object: Json<'a>, targets: &mut Vec<Json<'a>>, monitors: &mut Vec<Json<'a>>) {
    if is_target(object) {
        targets.push(object);
        object.get("children").elements().for_each(|child| collect_objects(child, targets, monitors));
    } else {
        monitors.push(object);
    }
}

/// Reads `object`, which is the stage if `layer` is 0.
fn read_target(object: Json<'_>, layer: usize, assets: &Assets, names: &mut Names, heap: &mut Heap) -> Target {
    let [variables, scripts, lists] = object.get_many(["variables", "scripts", "lists"]);
    let read_variable = |variable: Json<'_>| {
        let [name, value, is_persistent] = variable.get_many(["name", "value", "isPersistent"]);
        let name = name.to_string_lossy();
        let id = names.get_data_id(layer, &name, DataKind::Variable);
        Variable { id, name, value: value.to_value(heap), cloud: layer == 0 && is_persistent.is_truthy() }
    };
    let variables = names::merge_duplicates(variables.elements().map(read_variable), |variable| variable.id.clone());
    let read_list = |list: Json<'_>| {
        let name = list.get("listName").to_string_lossy();
        let id = names.get_data_id(layer, &name, DataKind::List);
        List { id, name, items: list.get("contents").to_list_items(heap) }
    };
    let lists = names::merge_duplicates(lists.elements().map(read_list), |list| list.id.clone());
    let blocks = blocks::read_scripts(scripts, layer, names, heap);
    Target { info: read_target_info(object, layer, assets), variables, lists, broadcasts: Vec::new(), blocks }
}

fn read_target_info(object: Json<'_>, layer: usize, assets: &Assets) -> TargetInfo {
    let get_number = |key, default| object.get(key).to_number().unwrap_or(default);
    let costumes = object.get("costumes").elements().map(|costume| read_costume(costume, layer == 0, assets));
    let costumes = unique_names::collect_costumes(costumes);
    let direction = get_number("direction", 90.0);
    TargetInfo {
        name: if layer == 0 { "Stage".to_owned() } else { object.get("objName").to_string_lossy() },
        costume: (get_number("currentCostumeIndex", 0.0) as usize).min(costumes.len() - 1),
        costumes,
        sounds: object.get("sounds").elements().map(|sound| read_sound(sound, assets)).collect(),
        layer_order: layer as f64,
        position: [get_number("scratchX", 0.0), get_number("scratchY", 0.0)],
        direction: direction - ((direction + 179.0) / 360.0).floor() * 360.0,
        size: get_number("scale", 1.0) * 100.0,
        visible: object.get("visible").defined().is_none_or(Json::is_truthy),
        draggable: object.get("isDraggable").is_truthy(),
        rotation_style: String::from(match object.get("rotationStyle").as_str() {
            Some("none") => "don't rotate",
            Some("leftRight") => "left-right",
            _ => "all around",
        }),
        volume: 100.0,
        tempo: get_number("tempoBPM", 60.0),
    }
}

/// Returns the name of an asset's file. An archive names it by `id`, and the website by `md5ext`.
fn choose_file_name(id: Json<'_>, md5ext: Json<'_>, default_extension: &str, assets: &Assets) -> String {
    let md5ext = md5ext.to_optional_string().unwrap_or_default();
    let (digest, extension) = md5ext.split_once('.').unwrap_or((&md5ext, ""));
    let extension = if extension.is_empty() { default_extension } else { extension };
    assets.choose_file_name([&id.to_string_lossy(), digest].map(|stem| Some(format!("{stem}.{extension}"))))
}

fn read_costume(costume: Json<'_>, is_backdrop: bool, assets: &Assets) -> Costume {
    let [name, resolution, center_x, center_y] =
        costume.get_many(["costumeName", "bitmapResolution", "rotationCenterX", "rotationCenterY"]);
    let [base_id, base_md5ext, text_id, text_md5ext] =
        costume.get_many(["baseLayerID", "baseLayerMD5", "textLayerID", "textLayerMD5"]);
    let file = choose_file_name(base_id, base_md5ext, "png", assets);
    let bitmap_resolution = resolution.to_number().filter(|&resolution| resolution != 0.0).unwrap_or(1.0);
    Costume {
        name: if name.is_truthy() { name.to_string_lossy() } else { String::new() },
        conversion: if file.to_lowercase().ends_with(".svg") {
            Conversion::Scratch2Svg
        } else if text_md5ext.is_truthy() {
            Conversion::TextLayer(choose_file_name(text_id, text_md5ext, "png", assets))
        } else {
            Conversion::None
        },
        file,
        bitmap_resolution,
        rotation_center: if is_backdrop {
            Some([240.0 * bitmap_resolution, 180.0 * bitmap_resolution])
        } else {
            center_x.to_point(center_y)
        },
    }
}

fn read_sound(sound: Json<'_>, assets: &Assets) -> Sound {
    Sound {
        name: sound.get("soundName").to_string_lossy(),
        file: choose_file_name(sound.get("soundID"), sound.get("md5"), "wav", assets),
        rate: sound.get("rate").to_number().unwrap_or(0.0),
        sample_count: sound.get("sampleCount").to_number().unwrap_or(0.0),
    }
}
