//! Containers, JSON syntax, type coercions and load-time repairs.

mod common;

use std::assert_matches;

use common::{DIGEST, create_archive, load};
use sb3_loader::{Input, Limits, LoadError, Project, StoredSettings, list_source_files, load_bytes, load_path};
use scratch_value::Value;
use serde_json::{Value as Json, json};

/// Returns a project.json whose only target is a stage with these additional `members`.
fn format_stage(members: &str) -> String {
    format!(r#"{{"targets": [{{"isStage": true, "name": "Stage", {members}}}]}}"#)
}

fn load_sprites(sprites: Json) -> Project {
    let mut targets = vec![json!({"isStage": true, "name": "Stage"})];
    targets.extend_from_slice(sprites.as_array().unwrap());
    load(json!({"targets": targets}).to_string()).unwrap()
}

/// Loads `json` as a variable's value, and returns the value with its string form.
fn load_value(json: &str) -> (Value, Vec<u16>) {
    let project = load(format_stage(&format!(r#""variables": {{"id": ["name", {json}]}}"#))).unwrap();
    let value = project.targets[0].variables[0].value;
    (value, project.heap.to_utf16(value))
}

/// Returns input `name` of the block with id `subject`, formatted so that strings and numbers differ.
fn load_input(mut blocks: Json, name: &str, input: Json, platform: &str) -> String {
    blocks["subject"] = json!({"opcode": "motion_changexby", "inputs": {name: input}});
    let stage = json!({"isStage": true, "name": "Stage", "blocks": blocks});
    let project = load(json!({"targets": [stage], "meta": {"platform": {"name": platform}}}).to_string()).unwrap();
    format!("{:?}", project.targets[0].blocks.last().unwrap().inputs[0].1)
}

fn load_settings(config: &str) -> StoredSettings {
    let comments = json!({"id": {"text": format!("Configuration\n{config} // _twconfig_")}});
    load(format_stage(&format!(r#""comments": {comments}"#))).unwrap().settings
}

#[test]
fn non_scalar_values_become_their_javascript_strings() {
    for (json, expected) in [
        ("[1, [2.5, true], null, [], {}, \"é\"]", "1,2.5,true,,,[object Object],é"),
        ("[]", ""),
        ("{\"a\": 1}", "[object Object]"),
        ("null", "null"),
    ] {
        let (value, string) = load_value(json);
        assert!(value.is_string(), "{json}");
        assert_eq!(String::from_utf16(&string).unwrap(), expected);
    }
}

#[test]
fn numbers_outside_strict_json_are_preserved() {
    let cases = [("-Infinity", -f64::INFINITY), ("1e999", f64::INFINITY), ("NaN", f64::NAN), ("-0", -0.0)];
    for (json, expected) in cases.into_iter().chain([("007", 7.0), ("1.", 1.0), ("-.5", -0.5), ("0.1/**/", 0.1)]) {
        assert_eq!(load_value(json).0.to_bits(), Value::number(expected).to_bits(), "{json}");
    }
}

#[test]
fn strings_keep_every_code_unit_except_backspace() {
    let cases: [(_, &[u16]); _] = [
        (r#""\ud83dx\ude00""#, &[0xD83D, 0x78, 0xDE00]),
        (r#""\udbff\udfff""#, &[0xDBFF, 0xDFFF]),
        ("\"\u{10F800}\\ud800\"", &[0xDBFE, 0xDC00, 0xD800]),
        ("\"\u{10F7FF}1\"", &[0xDBFD, 0xDFFF, 0x31]),
        (r#""\bd800\u0008""#, &[0x64, 0x38, 0x30, 0x30]),
        (r#""\b#1""#, &[0x23, 0x31]),
        (r#""\\b""#, &[0x5C, 0x62]),
        ("\"\t\n\"", &[9, 10]),
    ];
    for (json, expected) in cases {
        assert_eq!(load_value(json).1, expected, "{json}");
    }
}

#[test]
fn comments_trailing_commas_and_trailing_text_are_accepted() {
    let json = format_stage("/* a */ \"lists\": {\"id\": [\"//\", [1, 2,],],}, // b\n");
    let project = load(format!("\u{FEFF}// c\n{json}\0\0")).unwrap();
    let list = &project.targets[0].lists[0];
    assert_eq!((list.name.as_str(), list.items.len()), ("//", 2));
    assert_matches!(load(format_stage(r#""x": 1 2, "y": NaN"#)).err(), Some(LoadError::DamagedJson(_)));
}

#[test]
fn a_duplicate_key_has_its_first_position_and_last_value() {
    for padding_count in [0, 20] {
        let padding: String = (0..padding_count).map(|index| format!(r#", "p{index}": ["p", 0]"#)).collect();
        let variables = format!(r#""b": ["old", 0], "a": ["a", 0], "b": ["new", 0], "7": ["seven", 0]{padding}"#);
        let project =
            load(format_stage(&format!(r#""volume": 1, "volume": 2, "variables": {{{variables}}}"#))).unwrap();
        let names: Vec<_> = project.targets[0].variables.iter().map(|variable| variable.name.as_str()).collect();
        assert_eq!((&names[..3], names.len()), (&["seven", "new", "a"][..], 3 + padding_count));
        assert_eq!(project.targets[0].info.volume, 2.0);
    }
}

#[test]
fn properties_of_the_wrong_type_are_coerced() {
    let project = load_sprites(json!([{
        "name": null, "x": null, "y": "-5", "size": "wide", "visible": 0, "currentCostume": 9,
        "variables": {"a": [["score"], 7], "b": [null, 1]}, "lists": {"c": [3, "not an array"], "d": ["d", [null]]},
        "costumes": [{"name": null}, {"name": "second", "rotationCenterX": "1", "rotationCenterY": 1}],
    }]));
    let (sprite, info) = (&project.targets[1], &project.targets[1].info);
    assert_eq!((info.name.as_str(), info.position, info.size, info.visible), ("null", [0.0, -5.0], 100.0, false));
    assert_eq!([&sprite.variables[0].name, &sprite.variables[1].name, &sprite.lists[0].name], ["score", "null", "3"]);
    assert!(sprite.lists[0].items.is_empty() && sprite.lists[1].items[0].same_bits(Value::EMPTY));
    assert_eq!((info.costume, info.costumes[0].name.as_str(), info.costumes[1].rotation_center), (1, "", None));
}

#[test]
fn a_missing_stage_or_costume_is_added() {
    let project = load(r#"{"targets": [{"name": "Cat"}]}"#).unwrap();
    assert_eq!(project.targets.iter().map(|target| &target.info.name).collect::<Vec<_>>(), ["Stage", "Cat"]);
    assert!(project.assets.read(&project.targets[1].info.costumes[0].file).unwrap().starts_with(b"<svg"));
}

#[test]
fn duplicate_costume_names_get_the_first_unused_suffix() {
    let costumes = ["walk", "walk3", "walk", "walk", "walk2", "", ""].map(|name| json!({"name": name}));
    let project = load_sprites(json!([{"name": "Cat", "costumes": costumes}]));
    let names: Vec<_> = project.targets[1].info.costumes.iter().map(|costume| &costume.name).collect();
    assert_eq!(names, ["walk", "walk3", "walk2", "walk4", "walk5", "", "2"]);
}

#[test]
fn renaming_a_sprite_updates_its_monitors_but_no_menu() {
    let menu = json!({"id": {"opcode": "motion_goto_menu", "fields": {"TO": ["Ball"]}}});
    let targets = ["Stage", "Ball", "Ball", "Ball2", "Stage"]
        .map(|name| json!({"isStage": name == "Stage", "name": name, "blocks": menu}));
    let monitors = ["Ball", "Ball2"].map(|name| json!({"id": "id", "opcode": "motion_xposition", "spriteName": name}));
    let project = load(json!({"targets": targets, "monitors": monitors}).to_string()).unwrap();
    let names: Vec<_> = project.targets.iter().map(|target| &target.info.name).collect();
    assert_eq!(names, ["Stage", "Ball", "Ball2", "Ball3", "Stage"]);
    let menus = project.targets.iter().map(|target| project.heap.to_string(target.blocks[0].fields[0].value));
    assert_eq!(menus.collect::<Vec<_>>(), ["Ball"; 5]);
    let owners: Vec<_> = project.monitors.iter().map(|monitor| monitor.sprite.as_deref().unwrap()).collect();
    assert_eq!(owners, ["Ball", "Ball3"]);
}

#[test]
fn a_lost_shadow_is_copied_from_the_first_peer_with_a_primitive_shadow() {
    let create_peer = |input| json!({"opcode": "motion_changexby", "inputs": {"DX": input}});
    let peers = json!({
        "menu": {"opcode": "motion_goto_menu"},
        "a": create_peer(json!([1, "menu"])),
        "b": create_peer(json!([3, "menu", [4, "15"]])),
        "c": create_peer(json!([1, [4, "20"]])),
    });
    for input in [json!([1, "lost"]), json!([3, null, "lost"]), json!([3, "missing", "lost"])] {
        assert_eq!(load_input(peers.clone(), "DX", input, ""), r#"Literal("15")"#);
    }
    assert_eq!(load_input(peers.clone(), "DX", json!([3, "menu", "lost"]), ""), "Block(0)");
    assert_eq!(load_input(peers.clone(), "DY", json!([1, "lost"]), ""), r#"Literal("")"#);
    assert_eq!(load_input(peers, "DX", json!([1, "lost"]), "TurboWarp"), "Literal(0.0)");
}

#[test]
fn only_stack_links_remain_dangling() {
    for (name, input, expected) in [
        ("DX", json!([2, "missing"]), "Literal(0.0)"),
        ("DX", json!([3, "missing", [4, "5"]]), "Literal(0.0)"),
        ("DX", json!([2, [1, [4, "32"]]]), "Literal(0.0)"),
        ("DX", json!([1, null]), "Empty"),
        ("SUBSTACK", json!([1, "lost"]), "Empty"),
        ("SUBSTACK", json!([2, "missing"]), r#"Dangling("missing")"#),
    ] {
        assert_eq!(load_input(json!({}), name, input, ""), expected);
    }
    let blocks = json!({"id": {"opcode": "looks_show", "next": "missing", "inputs": 7, "fields": {"A": 7}}});
    let project = load_sprites(json!([{"name": "Cat", "blocks": blocks}]));
    let block = &project.targets[1].blocks[0];
    assert_matches!((&block.next, &block.inputs[..], &block.fields[..]), (Input::Dangling(_), [], []));
}

#[test]
fn a_block_without_an_opcode_is_reported_with_its_target() {
    let error = load(format_stage(r#""blocks": {"b1": {}}"#)).err().unwrap();
    assert_eq!(error.to_string(), r#"in project.json, the opcode of block "b1" of "Stage" should be a string"#);
}

#[test]
fn stored_settings_follow_turbowarps_coercions() {
    let settings = load_settings(
        r#"{"framerate":"60","width":0,"height":"200","runtimeOptions":{"maxClones":Infinity,"fencing":0}}"#,
    );
    let expected = StoredSettings {
        height: Some(200.0),
        max_clones: Some(f64::INFINITY),
        fencing: Some(false),
        is_saved_by_turbowarp: true,
        ..StoredSettings::default()
    };
    assert_eq!(settings, expected);
    assert_eq!(load_settings("{"), StoredSettings::default());
}

#[test]
fn the_local_storage_namespace_is_read_unless_it_is_empty() {
    for (namespace, expected) in [(json!("game"), Some("game")), (json!(""), None), (json!(null), None)] {
        let storage = json!({"localstorage": {"namespace": namespace}});
        let project = load(json!({"targets": [{"isStage": true}], "extensionStorage": storage}).to_string()).unwrap();
        assert_eq!(project.settings.storage_namespace.as_deref(), expected);
    }
}

#[test]
fn malformed_and_repeated_custom_fonts_are_skipped() {
    let fonts = json!([
        {"system": false, "family": "Lobster", "fallback": "Serif", "md5ext": "a.ttf"},
        {"system": true, "family": "LOBSTER", "fallback": "Serif"},
        {"system": false, "family": "No file", "fallback": "Serif"},
        {"family": "No kind", "fallback": "Serif"},
        {"system": true, "family": "Arial", "fallback": "Pixel"},
    ]);
    let project = load(json!({"targets": [{"isStage": true}], "customFonts": fonts}).to_string()).unwrap();
    let fonts = project.assets.custom_fonts().iter().map(|font| (&*font.family, &*font.fallback, font.file.as_deref()));
    assert_eq!(fonts.collect::<Vec<_>>(), [("Lobster", "Serif", Some("a.ttf")), ("Arial", "Pixel", None)]);
}

#[test]
fn costumes_prefer_the_asset_id_and_sounds_prefer_md5ext() {
    let assets = json!([
        {"assetId": "a", "dataFormat": "svg", "md5ext": "b.svg"},
        {"assetId": "a", "dataFormat": "svg", "md5ext": "missing.svg"},
        {"assetId": "missing", "dataFormat": "svg", "md5ext": "b.svg"},
    ]);
    let json = format_stage(&format!(r#""costumes": {assets}, "sounds": {assets}"#));
    let project = load(create_archive(&[("project.json", &*json), ("a.svg", ""), ("b.svg", "")])).unwrap();
    let info = &project.targets[0].info;
    assert_eq!(info.costumes.iter().map(|costume| &costume.file).collect::<Vec<_>>(), ["a.svg", "a.svg", "b.svg"]);
    assert_eq!(info.sounds.iter().map(|sound| &sound.file).collect::<Vec<_>>(), ["b.svg", "a.svg", "b.svg"]);
}

#[test]
fn the_first_project_json_and_the_root_asset_are_used() {
    let [first, second] = [r#""volume": 1"#, r#""volume": 2"#].map(format_stage);
    let entries = [
        ("a/b/project.json", &*second),
        ("a/project.json", &first),
        ("project.json", &second),
        ("a/c.svg", "nested"),
        ("c.svg", "root"),
    ];
    let project = load(create_archive(&entries)).unwrap();
    assert_eq!(project.targets[0].info.volume, 1.0);
    assert_eq!(project.assets.read("c.svg").unwrap(), b"root");
    assert_eq!(project.assets.read_prefix("c.svg", 2).unwrap(), b"ro");
}

#[test]
fn checksums_are_not_verified() {
    let mut archive = create_archive(&[("project.json", &*format_stage(r#""volume": "~""#)), ("a.svg", "~")]);
    for marker in [&b"\"~\""[..], b"svg~"] {
        let offset = archive.windows(marker.len()).position(|window| window == marker).unwrap();
        *archive[offset..].iter_mut().find(|byte| **byte == b'~').unwrap() = b'7';
    }
    let project = load(archive).unwrap();
    assert_eq!((project.targets[0].info.volume, project.assets.read("a.svg").unwrap()), (7.0, b"7".to_vec()));
}

#[test]
fn entries_over_the_limit_are_not_read() {
    let archive = create_archive(&[("project.json", &*format_stage(r#""x": 0"#)), ("a.svg", &" ".repeat(101))]);
    assert_eq!(load_bytes(archive.clone(), Limits { unpacked_bytes: 100 }).unwrap().assets.read("a.svg"), None);
    assert_matches!(
        load_bytes(archive, Limits { unpacked_bytes: 10 }).err(),
        Some(LoadError::TooLarge { limit: 10, .. })
    );
}

#[test]
fn a_directory_exposes_only_files_named_by_a_digest() {
    let (directory, asset_name) = (tempfile::tempdir().unwrap(), format!("{DIGEST}.svg"));
    for name in ["project.json", "notes.txt", &asset_name] {
        std::fs::write(directory.path().join(name), format_stage(r#""x": 0"#)).unwrap();
    }
    let assets = load_path(directory.path(), Limits::default()).unwrap().assets;
    assert!(assets.read(&asset_name).is_some());
    assert_eq!(assets.read("notes.txt"), None);
    assert_eq!(
        list_source_files(directory.path()),
        ["project.json", &asset_name].map(|name| directory.path().join(name))
    );

    let archive_path = directory.path().join("game.sb3");
    std::fs::write(&archive_path, create_archive::<&str>(&[])).unwrap();
    assert_eq!(list_source_files(&archive_path), [archive_path]);
}

#[test]
fn other_file_types_are_identified() {
    assert_matches!(load(" ").err(), Some(LoadError::Empty));
    assert_matches!(load("ScratchV02....").err(), Some(LoadError::Scratch1));
    assert_matches!(load(r#"{"objName": "Cat", "spriteInfo": {}}"#).err(), Some(LoadError::Sprite));
    assert_matches!(load("<!DOCTYPE html>").err(), Some(LoadError::WebPage));
    assert_matches!(load(r#"{"targets": []}"#).err(), Some(LoadError::NotAProject));
    assert_matches!(load(create_archive(&[("sprite.json", "{}")])).err(), Some(LoadError::Sprite));
    assert_matches!(load(create_archive(&[("notes.txt", "")])).err(), Some(LoadError::NoProjectJson));
    assert_matches!(load(&create_archive(&[("project.json", "{}")])[..40]).err(), Some(LoadError::DamagedArchive(_)));
}
