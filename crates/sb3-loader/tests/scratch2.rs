//! The conversion of Scratch 2 projects.
//!
//! `scratch2/project.json` has every selector and the converter's special cases. `scratch2/converted.txt` describes what
//! Scratch 15.1.1 converts it to. To record that again:
//!
//! ```sh
//! tests/reference/reference crates/sb3-loader/tests/scratch2/project.json --frames 0 --save-as /tmp/converted.sb3
//! CONVERTED_SB3=/tmp/converted.sb3 cargo test -p sb3-loader --test scratch2
//! ```

mod common;

use std::assert_matches;
use std::path::Path;

use common::{DIGEST, create_archive, load, write_files};
use sb3_loader::{Block, Conversion, Field, Input, Limits, LoadError, Project, Target, list_source_files, load_path};
use scratch_value::{Heap, Value};
use serde_json::json;

/// Describes a target's scripts in a form that does not depend on ids, nor on whether a shadow block is inline.
struct ScriptFormatter<'a> {
    heap: &'a Heap,
    stage: &'a Target,
    target: &'a Target,
}

impl ScriptFormatter<'_> {
    fn format_value(&self, value: Value) -> String {
        let string = self.heap.to_string(value);
        if value.is_string() { format!("{string:?}") } else { string }
    }

    /// Returns the owner and the name of the variable, list or message with `id`.
    fn format_id(&self, id: &str) -> String {
        let find_in = |target: &Target| {
            let variables = target.variables.iter().map(|variable| (variable.id.as_str(), &variable.name));
            let lists = target.lists.iter().map(|list| (list.id.as_str(), &list.name));
            let messages = target.broadcasts.iter().map(|message| (message.id.as_deref().unwrap(), &message.name));
            let (_, name) = variables.chain(lists).chain(messages).find(|&(other_id, _)| other_id == id)?;
            Some(format!("{}.{name:?}", target.info.name))
        };
        find_in(self.target).or_else(|| find_in(self.stage)).unwrap()
    }

    fn format_field(&self, field: &Field) -> String {
        field.id.as_deref().map_or_else(|| self.format_value(field.value), |id| self.format_id(id))
    }

    fn format_input(&self, input: &Input) -> Option<String> {
        Some(match input {
            Input::Empty | Input::Dangling(_) => return None,
            Input::Literal(value) => self.format_value(*value),
            Input::Variable(reference) | Input::List(reference) | Input::Broadcast(reference) => {
                self.format_id(reference.id.as_ref()?)
            }
            Input::Block(index) => self.format_stack(&self.target.blocks[*index], " "),
        })
    }

    fn format_stack(&self, block: &Block, separator: &str) -> String {
        if block.shadow || ["data_variable", "data_listcontents"].contains(&block.opcode.as_str()) {
            return self.format_field(&block.fields[0]);
        }
        let mut parts = vec![block.opcode.clone()];
        parts.extend(block.fields.iter().map(|field| format!("{}:{}", field.name, self.format_field(field))));
        parts.extend(
            block.inputs.iter().filter_map(|(name, input)| Some(format!("{name}={}", self.format_input(input)?))),
        );
        parts.extend(block.procedure.iter().map(|procedure| {
            let defaults: Vec<_> = procedure.argument_defaults.iter().map(|&value| self.format_value(value)).collect();
            let (code, ids, names) = (&procedure.code, &procedure.argument_ids, &procedure.argument_names);
            format!("{code:?} {ids:?} {names:?} [{}] {}", defaults.join(", "), procedure.warp)
        }));
        let mut text = format!("({})", parts.join(" "));
        if let Input::Block(next) = block.next {
            text.extend([separator, &self.format_stack(&self.target.blocks[next], separator)]);
        }
        text
    }
}

fn describe_project(project: &Project) -> String {
    let mut lines = Vec::new();
    for target in &project.targets {
        let (formatter, info) =
            (ScriptFormatter { heap: &project.heap, stage: &project.targets[0], target }, &target.info);
        let costume_names: Vec<_> = info.costumes.iter().map(|costume| &costume.name).collect();
        lines.push(format!("target {:?}, layer {}, {costume_names:?}[{}]", info.name, info.layer_order, info.costume));
        lines.push(format!(
            "at {:?}, direction {}, size {}, tempo {}",
            info.position, info.direction, info.size, info.tempo
        ));
        lines.push(format!("visible {}, draggable {}", info.visible, info.draggable));
        lines.extend((info.layer_order > 0.0).then(|| info.rotation_style.clone()));
        lines.extend(target.variables.iter().map(|variable| {
            format!(
                "variable {:?} = {}, cloud {}",
                variable.name,
                formatter.format_value(variable.value),
                variable.cloud
            )
        }));
        lines.extend(target.lists.iter().map(|list| {
            let items: Vec<_> = list.items.iter().map(|&item| formatter.format_value(item)).collect();
            format!("list {:?} = [{}]", list.name, items.join(", "))
        }));
        let mut messages: Vec<_> = target.broadcasts.iter().map(|message| &message.name).collect();
        messages.sort();
        lines.push(format!("messages {messages:?}"));
        lines.extend(
            target.blocks.iter().filter(|block| block.top_level).map(|block| formatter.format_stack(block, "\n  ")),
        );
    }
    for monitor in &project.monitors {
        let fields: Vec<_> = monitor.fields.iter().map(|field| project.heap.to_string(field.value)).collect();
        let layout = (monitor.mode, monitor.position, monitor.size, monitor.visible);
        lines.push(format!("monitor {} {fields:?} of {:?} {layout:?}", monitor.opcode, monitor.sprite));
    }
    lines.join("\n") + "\n"
}

#[test]
fn the_conversion_matches_scratch() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scratch2");
    let describe_file = |path: &Path| describe_project(&load_path(path, Limits::default()).unwrap());
    if let Some(path) = std::env::var_os("CONVERTED_SB3") {
        std::fs::write(directory.join("converted.txt"), describe_file(path.as_ref())).unwrap();
    }
    let (actual, expected) =
        (describe_file(&directory), std::fs::read_to_string(directory.join("converted.txt")).unwrap());
    let differences: Vec<_> =
        actual.lines().zip(expected.lines()).filter(|(actual, expected)| actual != expected).collect();
    assert_eq!((differences, actual.lines().count()), (Vec::new(), expected.lines().count()));
}

#[test]
fn assets_are_found_by_id_and_then_by_digest() {
    let create_costume = |id, extension| json!({"baseLayerID": id, "baseLayerMD5": format!("{DIGEST}{extension}"), "rotationCenterX": 1, "rotationCenterY": 2});
    let mut costumes =
        [(0, ".svg"), (-1, ".svg"), (1, ""), (1, ".png")].map(|(id, extension)| create_costume(id, extension));
    (costumes[3]["textLayerID"], costumes[3]["textLayerMD5"]) = (json!(2), json!("a.png"));
    costumes[3]["bitmapResolution"] = json!(2);
    let sounds = json!([{"soundName": "pop", "soundID": 0, "md5": "a.wav", "sampleCount": 258, "rate": 11025}]);
    let sprite = json!({"objName": "Cat", "costumes": costumes, "sounds": sounds});
    let json = json!({"objName": "Stage", "costumes": [costumes[3]], "children": [sprite]}).to_string();
    let digest_name = format!("{DIGEST}.svg");
    let mut entries = vec![("project.json", &*json)];
    entries.extend(["0.svg", "0.wav", &digest_name, "1.png", "2.png"].map(|name| (name, "")));
    let directory = tempfile::tempdir().unwrap();
    write_files(directory.path(), &entries);
    write_files(directory.path(), &[("3.txt", "")]);
    assert_eq!(list_source_files(directory.path()).len(), entries.len());

    let unpacked = load_path(directory.path(), Limits::default()).unwrap();
    for project in [load(create_archive(&entries)).unwrap(), load(unpacked.to_archive().unwrap()).unwrap(), unpacked] {
        let (info, backdrop) = (&project.targets[1].info, &project.targets[0].info.costumes[0]);
        let files =
            info.costumes.iter().map(|costume| (&*costume.file, costume.conversion.clone(), costume.bitmap_resolution));
        let expected = [
            ("0.svg", Conversion::Scratch2Svg, 1.0),
            (&digest_name, Conversion::Scratch2Svg, 1.0),
            ("1.png", Conversion::None, 1.0),
            ("1.png", Conversion::TextLayer("2.png".to_owned()), 2.0),
        ];
        assert_eq!(files.collect::<Vec<_>>(), expected);
        assert_eq!(
            [info.costumes[0].rotation_center, backdrop.rotation_center],
            [[1.0, 2.0], [480.0, 360.0]].map(Some)
        );
        assert_eq!(
            (&*info.sounds[0].file, info.sounds[0].rate, info.sounds[0].sample_count),
            ("0.wav", 11025.0, 258.0)
        );
        assert!(entries[1..].iter().all(|(name, _)| project.assets.contains(name)));
    }
}

#[test]
fn a_scratch_3_directory_exposes_no_numbered_file() {
    let directory = tempfile::tempdir().unwrap();
    write_files(directory.path(), &[("project.json", r#"{"targets": [{}]}"#), ("1.png", "")]);
    assert!(!load_path(directory.path(), Limits::default()).unwrap().assets.contains("1.png"));
}

#[test]
fn the_json_that_flash_writes_is_accepted() {
    let json =
        "{\r\n\t\"objName\": \"Stage\", \"lists\": [{\"contents\": [Infinity, -Infinity, NaN, \"a\u{1}\\/\\b\"]}]}";
    let project = load(json).unwrap();
    let items = project.targets[0].lists[0].items.iter().map(|&item| (item.is_string(), project.heap.to_string(item)));
    let expected = [(false, "Infinity"), (false, "-Infinity"), (false, "NaN"), (true, "a\u{1}/")];
    assert_eq!(items.collect::<Vec<_>>(), expected.map(|(is_string, string)| (is_string, string.to_owned())));
}

#[test]
fn nesting_is_limited_but_the_length_of_a_stack_is_not() {
    let load_stack = |blocks: String| load(format!(r#"{{"objName": "Stage", "scripts": [[0, 0, [{blocks}]]]}}"#));
    let load_nested = |depth| load_stack(format!("{}0{}", r#"["not", "#.repeat(depth), "]".repeat(depth)));
    assert_eq!(load_nested(1000).unwrap().targets[0].blocks.len(), 1000);
    assert_matches!(load_nested(100_000).err(), Some(LoadError::TooDeep(1024)));
    assert_eq!(load_stack([r#"["show"]"#; 50_000].join(",")).unwrap().targets[0].blocks.len(), 50_000);
}
