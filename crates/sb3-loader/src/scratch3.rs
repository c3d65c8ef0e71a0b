//! Reads the targets of a Scratch 3 project.json.

use scratch_value::Heap;

use crate::assets::Assets;
use crate::error::LoadError;
use crate::json::Json;
use crate::model::*;
use crate::monitors::read_monitor;
use crate::{blocks, unique_names};

/// Returns the stage of the project `root`, or `undefined`.
pub(crate) fn find_stage(root: Json<'_>) -> Json<'_> {
    root.get("targets").elements().find(is_stage).unwrap_or_default()
}

fn is_stage(target: &Json<'_>) -> bool {
    target.get("isStage").is_truthy()
}

/// Reads the project `root`, allocating its literals in `heap`. `restores_shadows` enables Scratch's repair of inputs.
pub(crate) fn read_project(
    root: Json<'_>,
    assets: &Assets,
    restores_shadows: bool,
    heap: &mut Heap,
) -> Result<(Vec<Target>, Vec<Monitor>), LoadError> {
    let mut entries: Vec<_> = root.get("targets").elements().collect();
    if entries.is_empty() {
        return Err(LoadError::NotAProject);
    }
    if let Some(index) = entries.iter().position(|entry| !entry.is_object()) {
        return Err(LoadError::wrong_type(format!("target {index}"), "an object"));
    }
    // TurboWarp moves the stage to the front, or adds an empty one.
    let stage = entries.iter().position(is_stage).map(|index| entries.remove(index)).unwrap_or_default();
    entries.insert(0, stage);

    let read_entry = |(index, entry)| {
        let info = read_target_info(entry, index, assets);
        let name = info.name.clone();
        read_target(entry, info, restores_shadows, heap).map_err(|error| error.in_target(&name))
    };
    let targets = entries.into_iter().enumerate().map(read_entry).collect::<Result<_, _>>()?;
    Ok((targets, root.get("monitors").elements().filter_map(|monitor| read_monitor(monitor, heap)).collect()))
}

fn read_target(
    target: Json<'_>,
    info: TargetInfo,
    restores_shadows: bool,
    heap: &mut Heap,
) -> Result<Target, LoadError> {
    let [variables, lists, broadcasts, blocks] = target.get_many(["variables", "lists", "broadcasts", "blocks"]);
    let read_variable = |(id, entry): (&str, Json<'_>)| Variable {
        id: id.to_owned(),
        name: entry.get_element(0).to_string_lossy(),
        value: entry.get_element(1).to_value(heap),
        cloud: entry.get_element(2).is_truthy(),
    };
    let variables = variables.members().into_iter().map(read_variable).collect();
    let read_list = |(id, entry): (&str, Json<'_>)| List {
        id: id.to_owned(),
        name: entry.get_element(0).to_string_lossy(),
        items: entry.get_element(1).to_list_items(heap),
    };
    let lists = lists.members().into_iter().map(read_list).collect();
    let read_broadcast =
        |(id, name): (&str, Json<'_>)| Reference { name: name.to_string_lossy(), id: Some(id.to_owned()) };
    let broadcasts = broadcasts.members().into_iter().map(read_broadcast).collect();
    Ok(Target { info, variables, lists, broadcasts, blocks: blocks::read_blocks(blocks, restores_shadows, heap)? })
}

/// Reads the properties of `target`, which is at `index` in [`Project::targets`].
fn read_target_info(target: Json<'_>, index: usize, assets: &Assets) -> TargetInfo {
    let get_number = |key, default| target.get(key).to_number().unwrap_or(default);
    let costumes = target.get("costumes").elements().map(|costume| read_costume(costume, assets));
    let costumes = unique_names::collect_costumes(costumes);
    TargetInfo {
        name: match target.get("name").defined() {
            None if index == 0 => "Stage".to_owned(),
            name => name.unwrap_or_default().to_string_lossy(),
        },
        costume: (get_number("currentCostume", 0.0) as usize).min(costumes.len() - 1),
        costumes,
        sounds: target.get("sounds").elements().map(|sound| read_sound(sound, assets)).collect(),
        layer_order: get_number("layerOrder", index as f64),
        position: [get_number("x", 0.0), get_number("y", 0.0)],
        direction: get_number("direction", 90.0),
        size: get_number("size", 100.0),
        visible: target.get("visible").defined().is_none_or(Json::is_truthy),
        draggable: target.get("draggable").is_truthy(),
        rotation_style: target.get("rotationStyle").to_optional_string().unwrap_or_default(),
        volume: get_number("volume", 100.0),
        tempo: get_number("tempo", 60.0),
    }
}

/// Returns `assetId.dataFormat` and `md5ext`: the two file names that `asset` may have.
fn read_file_names(asset: Json<'_>) -> [Option<String>; 2] {
    let [id, format, md5ext] = asset.get_many(["assetId", "dataFormat", "md5ext"]).map(Json::to_optional_string);
    [id.map(|id| format!("{id}.{}", format.as_deref().unwrap_or("png"))), md5ext]
}

fn read_costume(costume: Json<'_>, assets: &Assets) -> Costume {
    let [name, resolution, center_x, center_y] =
        costume.get_many(["name", "bitmapResolution", "rotationCenterX", "rotationCenterY"]);
    Costume {
        name: if name.is_truthy() { name.to_string_lossy() } else { String::new() },
        // The engines look in the archive for `assetId.dataFormat`, and then download `md5ext`.
        file: assets.choose_file_name(read_file_names(costume)),
        conversion: Conversion::None,
        bitmap_resolution: resolution.as_number().unwrap_or(2.0),
        rotation_center: center_x.to_point(center_y),
    }
}

fn read_sound(sound: Json<'_>, assets: &Assets) -> Sound {
    let [from_asset_id, md5ext] = read_file_names(sound);
    Sound {
        name: sound.get("name").to_string_lossy(),
        file: assets.choose_file_name([md5ext, from_asset_id]),
        rate: sound.get("rate").to_number().unwrap_or(0.0),
        sample_count: sound.get("sampleCount").to_number().unwrap_or(0.0),
    }
}
