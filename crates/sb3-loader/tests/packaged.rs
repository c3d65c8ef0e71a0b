//! Games from TurboWarp's packager: each encoding and layout, and the settings in the page.

mod common;

use std::assert_matches;
use std::io::Cursor;
use std::path::Path;
use std::process::Command;

use common::pages::{Encoding, create_page};
use common::{DIGEST, create_archive, load, write_files};
use sb3_loader::{Limits, LoadError, PageFeature, Project, StoredSettings, list_source_files, load_bytes, load_path};
use serde_json::json;

const COSTUME: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>"#;
const SET_WIDTH: &str = "scaffolding.width = 640;";

/// Returns a project.json whose stage has one costume, and the settings comment `config` unless that is empty.
fn create_json(config: &str) -> String {
    let costume = json!({"name": "a", "assetId": DIGEST, "dataFormat": "svg", "md5ext": format!("{DIGEST}.svg")});
    let comment = if config.is_empty() { String::new() } else { format!("{config} // _twconfig_") };
    let stage = json!({
        "isStage": true, "name": "Stage", "variables": {"id": ["score", 7]}, "lists": {}, "broadcasts": {}, "blocks": {},
        "comments": {"id": {"text": comment}}, "costumes": [costume], "sounds": [],
    });
    json!({"targets": [stage], "monitors": [], "extensions": [], "meta": {"semver": "3.0.0"}}).to_string()
}

fn create_sb3(config: &str) -> Vec<u8> {
    create_archive(&[("project.json", &*create_json(config)), (&format!("{DIGEST}.svg"), COSTUME)])
}

fn load_settings(statements: &str, config: &str) -> StoredSettings {
    load(create_page(statements, &Encoding::Chunks.encode(&create_sb3(config)))).unwrap().settings
}

/// Asserts that the project in `result`, and the archive that it writes, have the costume. Returns its settings.
#[track_caller]
fn assert_is_complete(result: Result<Project, LoadError>) -> StoredSettings {
    let project = result.unwrap();
    let repacked = load(project.to_archive().unwrap()).unwrap();
    for project in [&project, &repacked] {
        assert_eq!(project.assets.read(&project.targets[0].info.costumes[0].file).unwrap(), COSTUME.as_bytes());
    }
    assert_eq!(project.settings, repacked.settings);
    project.settings
}

/// Returns the directory with the packager's npm package, which is installed in the user's cache on first use.
fn install_packager() -> std::path::PathBuf {
    const PACKAGE: &str = "@turbowarp/packager@3.13.0";
    let directory = dirs::cache_dir().unwrap().join("pounce-tests").join(PACKAGE.replace('/', "-"));
    if !directory.join("installed").exists() {
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--silent", PACKAGE, "--prefix"]);
        assert!(npm.arg(&directory).status().expect("this test needs npm").success());
        std::fs::write(directory.join("installed"), "").unwrap();
    }
    directory.join("node_modules")
}

#[test]
fn the_packagers_output_loads_with_its_settings() {
    let options = json!({
        "stageWidth": 640, "stageHeight": 200, "framerate": 59.5, "turbo": true, "highQualityPen": true, "maxClones": 9999,
        "fencing": false, "miscLimits": false, "interpolation": true, "username": "é \"a\" vm.setFramerate(1); ##",
        "resizeMode": "dynamic-resize", "chunks": {"gamepad": true}, "custom": {"js": "vm.setFramerate(2)"},
    });
    let edited = StoredSettings {
        fps: Some(59.5),
        turbo: Some(true),
        width: Some(640.0),
        height: Some(200.0),
        max_clones: Some(9999.0),
        fencing: Some(false),
        misc_limits: Some(false),
        high_quality_pen: Some(true),
        interpolation: Some(true),
        warp_timer: Some(false),
        username: Some("é \"a\" vm.setFramerate(1); 00".to_owned()),
        storage_namespace: None,
        ignored_features: vec![PageFeature::DynamicResize, PageFeature::Gamepad, PageFeature::CustomScript],
        is_saved_by_turbowarp: true,
    };
    let defaults = StoredSettings {
        fps: Some(30.0),
        turbo: Some(false),
        width: Some(480.0),
        height: Some(360.0),
        max_clones: Some(300.0),
        fencing: Some(true),
        misc_limits: Some(true),
        high_quality_pen: Some(false),
        interpolation: Some(false),
        username: Some("player0000".to_owned()),
        ignored_features: Vec::new(),
        ..edited.clone()
    };
    let costume = json!({"costumeName": "a", "baseLayerID": 0, "baseLayerMD5": format!("{DIGEST}.svg")});
    let scratch2_json = json!({"objName": "Stage", "costumes": [costume], "sounds": [], "children": []}).to_string();
    let sb2 = create_archive(&[("project.json", &*scratch2_json), ("0.svg", COSTUME)]);

    let node_modules = install_packager();
    for (project, options, expected) in [(create_sb3(""), options, edited), (sb2, json!({}), defaults)] {
        let directory = tempfile::tempdir().unwrap();
        let directory = directory.path();
        write_files(directory, &[("project", project)]);
        let mut node = Command::new("node");
        node.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/packaged/package.js"))
            .env("NODE_PATH", &node_modules);
        assert!(node.args(["project", &options.to_string(), "."]).current_dir(directory).status().unwrap().success());

        let mut paths = Vec::from(["html", "zip", "zip-one-asset"].map(|target| directory.join(target)));
        for zip_path in ["zip", "zip-one-asset"].map(|target| directory.join(target)) {
            let unpacked = zip_path.with_extension("unpacked");
            zip::ZipArchive::new(Cursor::new(std::fs::read(zip_path).unwrap())).unwrap().extract(&unpacked).unwrap();
            paths.extend([unpacked.join("index.html"), unpacked]);
        }
        for path in paths {
            assert_eq!(assert_is_complete(load_path(&path, Limits::default())), expected, "{path:?}");
        }
    }
}

#[test]
fn every_encoding_loads_alone_and_in_a_zip() {
    for encoding in Encoding::ALL {
        let page = create_page(SET_WIDTH, &encoding.encode(&create_sb3("")));
        let saved_on_windows = format!("\u{FEFF}{}", page.replace('\n', "\r\n"));
        let zip = create_archive(&[("game/Game.HTML", &*page), ("__MACOSX/game/._Game.HTML", "")]);
        for bytes in [page.into(), saved_on_windows.into(), zip] {
            assert_eq!(assert_is_complete(load(bytes)).width, Some(640.0), "{encoding:?}");
        }
    }
}

#[test]
fn a_reformatted_page_loads() {
    let chunks = Encoding::Chunks.encode(&create_sb3(""));
    let chunks = chunks.replace(" data", "\n  data").replace("\">", "\"\n>\n  ").replace(")</", ");\n</");
    let statements =
        "scaffolding.setUsername(\n  'a#'.replace(/#/g, f),\n);\nvm.setRuntimeOptions({ maxClones: Infinity })";
    let settings = assert_is_complete(load(create_page(statements, &chunks)));
    assert_eq!((settings.username.as_deref(), settings.max_clones), (Some("a0"), Some(f64::INFINITY)));
}

#[test]
fn every_application_layout_loads_zipped_and_unpacked() {
    let (page, json, sb3) = (create_page(SET_WIDTH, ""), create_json(""), create_sb3(""));
    let costume_path = format!("assets/{DIGEST}.svg");
    let projects: [&[(&str, &[u8])]; 3] = [
        &[("assets/project.json", json.as_bytes()), (&costume_path, COSTUME.as_bytes())],
        &[("project.zip", &sb3)],
        &[("assets/project.zip", &sb3)],
    ];
    for (page_path, other_path) in [
        ("index.html", "credits.html"),
        ("renamed.html", "script.js"),
        ("game/index.html", "game/credits.html"),
        ("game/resources/app/index.html", "game/licenses.html"),
        ("game.app/Contents/Resources/app/index.html", "licenses.html"),
        ("game/game.app/Contents/Resources/app.nw/index.html", "game/credits.html"),
        ("game.app/Contents/Resources/index.html", "How to run game.txt"),
    ] {
        for project in projects {
            let prefix = page_path.trim_end_matches(|character| character != '/');
            let paths: Vec<_> = project.iter().map(|(path, _)| format!("{prefix}{path}")).collect();
            let mut entries = vec![(other_path, &b"<html>"[..]), (page_path, page.as_bytes())];
            entries.extend(paths.iter().zip(project).map(|(path, (_, bytes))| (path.as_str(), *bytes)));
            let directory = tempfile::tempdir().unwrap();
            write_files(directory.path(), &entries);

            assert_eq!(assert_is_complete(load(create_archive(&entries))).width, Some(640.0), "{paths:?}");
            let expected_sources: Vec<_> = entries[1..].iter().map(|(path, _)| directory.path().join(path)).collect();
            for path in [directory.path(), &expected_sources[0]] {
                assert_eq!(assert_is_complete(load_path(path, Limits::default())).width, Some(640.0), "{paths:?}");
                assert_eq!(list_source_files(path), expected_sources);
            }
        }
    }
}

#[test]
fn the_projects_own_settings_apply_after_the_pages() {
    let statements = "scaffolding.width = 640; scaffolding.height = 200; vm.setTurboMode(true); vm.setFramerate(10);
        vm.renderer.setUseHighQualityRender(false); vm.setRuntimeOptions({fencing: false, maxClones: 5});";
    let config = r#"{"height":100,"turbo":false,"hq":true,"framerate":60,"runtimeOptions":{"maxClones":7}}"#;
    let settings = load_settings(statements, config);
    assert_eq!(
        [settings.width, settings.height, settings.fps, settings.max_clones],
        [640.0, 100.0, 60.0, 7.0].map(Some)
    );
    assert_eq!([settings.turbo, settings.high_quality_pen, settings.fencing], [true, true, false].map(Some));
}

#[test]
fn only_literal_settings_outside_comments_and_strings_count() {
    let statements = "vm.setFramerate(1); //\r vm.setFramerate(2); // vm.setFramerate(3);
        /* vm.setFramerate(4); */ load('\\' vm.setFramerate(5);', `\nvm.setFramerate(6);`, {fencing: false});";
    let settings = load_settings(statements, "");
    assert_eq!((settings.fps, settings.fencing, settings.ignored_features), (Some(2.0), None, vec![]));

    let settings = load_settings("scaffolding.width = 2 * 320; vm.setFramerate(rate);", "");
    assert_eq!((settings.width, settings.fps), (None, None));
    assert_eq!(settings.ignored_features, [PageFeature::EditedSettings]);
    let without_setup = create_archive(&[("index.html", &b"<html>"[..]), ("project.zip", &create_sb3(""))]);
    assert_eq!(assert_is_complete(load(without_setup)).ignored_features, [PageFeature::EditedSettings]);
}

#[test]
fn the_first_release_has_its_settings_in_an_object() {
    let members = r#", username: "ada", f: function (vm) { vm.setCompilerOptions({"enabled":false,"warpTimer":false});
        vm.setFramerate(60); if (true) vm.renderer.setUseHighQualityRender(true); if (false) vm.setTurboMode(true); }};"#;
    let settings = assert_is_complete(load(Encoding::LegacyDataUrl.encode(&create_sb3("")).replace("};", members)));
    assert_eq!((settings.username.as_deref(), settings.fps), (Some("ada"), Some(60.0)));
    assert_eq!([settings.high_quality_pen, settings.turbo, settings.warp_timer], [Some(true), None, Some(true)]);
}

#[test]
fn errors_name_what_is_wrong_with_a_page() {
    let sb3 = create_sb3("");
    let load_embedded = |bytes: &[u8]| load(create_page("", &Encoding::Chunks.encode(bytes))).err();
    assert_matches!(load(create_page("", "")).err(), Some(LoadError::NoProjectInPage));
    assert_matches!(load_embedded(b"ScratchV02"), Some(LoadError::Scratch1));
    assert_matches!(load_embedded(&sb3[..128]), Some(LoadError::DamagedArchive(_)));
    assert_matches!(load_embedded(create_page("", "").as_bytes()), Some(LoadError::NotAProject));
    for chunk in [r#""*****">decodeChunk(99999999999)"#, r#""~~~~~">decodeChunk(4)"#, r#""** **">decodeChunk(4)"#] {
        let error = load(create_page("", &format!("<script data={chunk}</script>"))).err();
        assert_matches!(error, Some(LoadError::DamagedPage), "{chunk}");
    }
    let page = create_page("", &Encoding::Chunks.encode(&sb3));
    for entries in [&[("a.html", &*page), ("b.html", &page)][..], &[("index.html", "<html>")]] {
        assert_matches!(load(create_archive(entries)).err(), Some(LoadError::NoProjectJson));
    }
}

#[test]
fn the_limit_applies_to_each_file_of_a_game() {
    let (page, sb3) = (create_page("", ""), create_sb3(""));
    let embedded = create_page("", &Encoding::Chunks.encode(&sb3));
    let zip = create_archive(&[("index.html", page.as_bytes()), ("project.zip", &sb3)]);
    for (bytes, size, expected_name) in [
        (zip.clone(), page.len(), "index.html"),
        (zip, sb3.len(), "project.zip"),
        (embedded.into(), create_json("").len(), "project.json"),
    ] {
        let error = load_bytes(bytes, Limits { unpacked_bytes: size as u64 - 1 }).err();
        assert_matches!(error, Some(LoadError::TooLarge { name, .. }) if name == expected_name);
    }
}

#[test]
fn a_project_outside_a_game_is_repacked_without_a_page() {
    let sb3 = create_sb3("");
    assert_eq!(load(sb3.clone()).unwrap().to_archive().unwrap(), sb3);
    let directory = tempfile::tempdir().unwrap();
    write_files(directory.path(), &[("project.json", &*create_json("")), (&format!("{DIGEST}.svg"), COSTUME)]);
    assert_eq!(assert_is_complete(load_path(directory.path(), Limits::default())), StoredSettings::default());
}
