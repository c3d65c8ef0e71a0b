//! Serialises targets and their assets as an .sb3 archive.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use scratch_blocks::BlockRegistry;
use serde_json::{Value, json};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::blocks::Target;

const SAMPLE_RATE: u32 = 8000;
const BLANK_SVG: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2" viewBox="0 0 2 2"/>"#;

fn list_costumes(target: &Target) -> Vec<(&str, &str, [f64; 2])> {
    let declared = target.costumes.iter().map(|(name, svg, center)| (name.as_str(), svg.as_str(), *center));
    declared.chain(target.costumes.is_empty().then_some(("blank", BLANK_SVG, [1.0; 2]))).collect()
}

fn count_samples(seconds: f64) -> u32 {
    (seconds * f64::from(SAMPLE_RATE)) as u32
}

/// Returns `seconds` of a 250 Hz sawtooth as an 8-bit WAV file.
fn generate_wav(seconds: f64) -> Vec<u8> {
    let count = count_samples(seconds);
    let format = [16, 0x0001_0001, SAMPLE_RATE, SAMPLE_RATE, 0x0008_0001].map(u32::to_le_bytes).concat();
    let data: Vec<_> = (0..count).map(|index| 96 + (index % 32 * 2) as u8).collect();
    [b"RIFF", &(36 + count).to_le_bytes()[..], b"WAVEfmt ", &format, b"data", &count.to_le_bytes(), &data].concat()
}

/// Returns a 128-bit FNV hash. Scratch requires 32 hexadecimal digits, but never checks that they are the MD5.
fn compute_asset_id(bytes: &[u8]) -> String {
    const FNV_PRIME: u128 = (1 << 88) + 0x13B;
    format!("{:032x}", bytes.iter().fold(1u128, |hash, &byte| (hash ^ u128::from(byte)).wrapping_mul(FNV_PRIME)))
}

fn build_asset_json(name: &str, bytes: &[u8], format: &str) -> Value {
    let id = compute_asset_id(bytes);
    json!({"name": name, "assetId": id, "md5ext": format!("{id}.{format}"), "dataFormat": format})
}

fn build_target_json(layer: usize, target: &Target) -> Value {
    let costume = |(name, svg, [x, y]): (&str, &str, [f64; 2])| {
        let mut costume = build_asset_json(name, svg.as_bytes(), "svg");
        (costume["rotationCenterX"], costume["rotationCenterY"]) = (json!(x), json!(y));
        costume
    };
    let sound = |(name, seconds): &(String, f64)| {
        let mut sound = build_asset_json(name, &generate_wav(*seconds), "wav");
        (sound["rate"], sound["sampleCount"]) = (json!(SAMPLE_RATE), json!(count_samples(*seconds)));
        sound
    };
    let comment = |(index, text)| {
        (
            format!("comment{index}"),
            json!({"blockId": null, "x": 0, "y": 0, "width": 200, "height": 200, "minimized": false, "text": text}),
        )
    };
    json!({
        "isStage": layer == 0, "name": target.name, "layerOrder": layer, "currentCostume": 0, "volume": 100,
        "variables": target.variables, "lists": target.lists, "broadcasts": target.messages, "blocks": target.blocks,
        "comments": target.comments.iter().enumerate().map(comment).collect::<serde_json::Map<_, _>>(),
        "costumes": list_costumes(target).into_iter().map(costume).collect::<Vec<_>>(),
        "sounds": target.sounds.iter().map(sound).collect::<Vec<_>>(),
    })
}

pub(crate) fn build_project_json(targets: &[Target], registry: &BlockRegistry) -> Value {
    let opcodes = targets.iter().flat_map(|target| target.blocks.values()).filter_map(|block| block["opcode"].as_str());
    let extension_urls: BTreeMap<_, _> = opcodes
        .filter_map(|opcode| registry.find_extension_info(opcode))
        .map(|info| (info.id, format!("https://extensions.turbowarp.org/{}", info.path)))
        .collect();
    let monitors: Vec<_> = targets.iter().flat_map(|target| &target.monitors).collect();
    let targets: Vec<_> = targets.iter().enumerate().map(|(layer, target)| build_target_json(layer, target)).collect();
    let extensions: Vec<_> = extension_urls.keys().collect();
    let mut project =
        json!({"targets": targets, "monitors": monitors, "extensions": extensions, "meta": {"semver": "3.0.0"}});
    if !extensions.is_empty() {
        project["extensionURLs"] = json!(extension_urls);
        project["meta"]["platform"] = json!({"name": "TurboWarp", "url": "https://turbowarp.org/"});
    }
    project
}

pub(crate) fn pack(project: &Value, targets: &[Target]) -> Vec<u8> {
    let costumes = targets.iter().flat_map(list_costumes).map(|(_, svg, _)| (svg.as_bytes().to_vec(), "svg"));
    let sounds = targets.iter().flat_map(|target| &target.sounds).map(|&(_, seconds)| (generate_wav(seconds), "wav"));
    let assets =
        costumes.chain(sounds).map(|(bytes, format)| (format!("{}.{format}", compute_asset_id(&bytes)), bytes));
    let files: BTreeMap<_, _> = assets.chain([("project.json".to_owned(), project.to_string().into_bytes())]).collect();
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name, SimpleFileOptions::DEFAULT).expect("the file names are unique");
        archive.write_all(&bytes).expect("writing to a Vec cannot fail");
    }
    archive.finish().expect("writing to a Vec cannot fail").into_inner()
}
