//! Damaged Scratch 2 projects and packaged games are refused, or load with the crate's invariants and limits intact.
//!
//! `PROPTEST_CASES` makes each test a long fuzz run, and `PROPTEST_RNG_SEED` varies it.

mod common;

use std::assert_matches;
use std::sync::LazyLock;

use common::pages::{Encoding, create_page};
use common::{create_archive, load};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use sb3_loader::{Input, Limits, LoadError, load_bytes};

const SCRATCH2_JSON: &str = include_str!("scratch2/project.json");
const SMALL_JSON: &str = r#"{"objName": "Stage", "costumes": [{"baseLayerID": 0, "baseLayerMD5": "a.svg"}]}"#;
const SETUP: &str = r#"scaffolding.width = 640; scaffolding.setUsername("é\u003c#".replace(/#/g, f)); /* a */ // b
    if (false) vm.setTurboMode(true); vm.setRuntimeOptions({maxClones: 1e9, fencing: false}); `c`"#;

static SCRATCH2_TOKENS: LazyLock<Vec<&str>> =
    LazyLock::new(|| SCRATCH2_JSON.split_inclusive([',', '[', '{']).collect());

fn create_config() -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    let rng_seed = if config.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { config.rng_seed };
    ProptestConfig { rng_seed, ..config }
}

/// Loads `bytes` with a limit of `unpacked_bytes`, and checks the project if there is one.
fn check_invariants(bytes: Vec<u8>, unpacked_bytes: u64) -> Result<(), TestCaseError> {
    let input_length = bytes.len();
    let Ok(project) = load_bytes(bytes, Limits { unpacked_bytes }) else { return Ok(()) };
    prop_assert_eq!(project.targets[0].info.layer_order, 0.0);
    for target in &project.targets {
        prop_assert!(target.info.costume < target.info.costumes.len() && target.blocks.len() <= input_length);
        for block in &target.blocks {
            let mut links = block.inputs.iter().map(|(_, input)| input).chain([&block.next]);
            prop_assert!(links.all(|link| !matches!(link, Input::Block(index) if *index >= target.blocks.len())));
        }
        let mut files = target.info.costumes.iter().filter_map(|costume| project.assets.read(&costume.file));
        prop_assert!(files.all(|file| file.len() as u64 <= unpacked_bytes));
    }
    // Settings that survive repacking are equal, unless an entry is damaged.
    if project.settings.is_saved_by_turbowarp
        && let Ok(archive) = project.to_archive()
    {
        prop_assert_eq!(load(archive).map(|repacked| repacked.settings).ok(), Some(project.settings));
    }
    Ok(())
}

/// Returns `bytes` after `edits`, each of which replaces some bytes at an index with a fragment.
fn apply_edits(mut bytes: Vec<u8>, edits: Vec<(Index, usize, Vec<u8>)>) -> Vec<u8> {
    for (index, removed_count, fragment) in edits {
        let start = index.index(bytes.len() + 1);
        bytes.splice(start..bytes.len().min(start + removed_count), fragment);
    }
    bytes
}

fn generate_edits() -> impl Strategy<Value = Vec<(Index, usize, Vec<u8>)>> {
    let words =
        &["<script", "</script>", "<!--", ">", "\"", "'", "`", "\\", "//", "/*", "(", ")", ",", "é", "99999999999"];
    let edit = prop_oneof![
        (any::<Index>(), 0..40usize, select(words).prop_map(Vec::from)),
        (any::<Index>(), Just(1), any::<u8>().prop_map(|byte| vec![byte])),
    ];
    prop::collection::vec(edit, 0..4)
}

fn create_sb2(costume: &[u8]) -> Vec<u8> {
    create_archive(&[("project.json", SMALL_JSON.as_bytes()), ("0.svg", costume)])
}

/// Returns the zip of a game, in the layout with index `layout`, whose project is `sb2`.
fn create_game_zip(layout: usize, sb2: &[u8]) -> Vec<u8> {
    let page = create_page(SETUP, &if layout == 0 { Encoding::Chunks.encode(sb2) } else { String::new() });
    let project = [("a/script.js", &[][..]), ("a/project.zip", sb2), ("a/assets/project.json", SMALL_JSON.as_bytes())];
    create_archive(&[("a/index.html", page.as_bytes()), project[layout], ("a/assets/0.svg", &[0; 500])])
}

proptest! {
    #![proptest_config(create_config())]

    #[test]
    fn damaged_scratch_2_json_loads_or_is_refused(edits in prop::collection::vec(any::<[Index; 2]>(), 1..30)) {
        // A token is replaced by one that opens and closes as many brackets, which keeps most cases valid JSON.
        let replacements = ["null,", "-1,", "NaN,", "1e999,", "\"\",", "[],", "{},", "[[]],", "\"%\",", "\"\\ud800 %s\",", "\"call\",", "\"procDef\","];
        let mut tokens = SCRATCH2_TOKENS.clone();
        for [index, choice] in edits {
            let token = index.get_mut(&mut tokens);
            let value_offset = token.find("\": ").map_or(0, |offset| offset + 3);
            if token.ends_with(',') && !token.contains([']', '}']) && value_offset == 0 {
                *token = choice.get(&replacements);
            } else if token.ends_with(',') && !token.contains([']', '}']) {
                *token = "";
            }
        }
        check_invariants(tokens.concat().into(), u64::MAX)?;
    }

    #[test]
    fn a_damaged_page_loads_or_is_refused(encoding in select(&Encoding::ALL), edits in generate_edits(), limit in 50..200u64) {
        let page = create_page(SETUP, &encoding.encode(&create_sb2(&[0; 100])));
        check_invariants(apply_edits(page.into(), edits), limit)?;
    }

    #[test]
    fn a_damaged_zip_loads_or_is_refused(layout in 0..3usize, edits in generate_edits(), limit in 300..2000u64) {
        check_invariants(apply_edits(create_game_zip(layout, &create_sb2(&[0; 100])), edits), limit)?;
    }

    #[test]
    fn every_encoding_preserves_any_bytes(encoding in select(&Encoding::ALL), costume: Vec<u8>) {
        let project = load(create_page("", &encoding.encode(&create_sb2(&costume)))).unwrap();
        prop_assert_eq!(project.assets.read("0.svg"), Some(costume));
    }

    #[test]
    fn nothing_over_the_limit_is_unpacked(encoding in select(&Encoding::ALL), size in 0..200usize, limit in 0..200u64) {
        let page = create_page("", &encoding.encode(&create_sb2(&vec![0; size])));
        match load_bytes(page.into(), Limits { unpacked_bytes: limit }) {
            Ok(project) => prop_assert_eq!(project.assets.read("0.svg").is_some(), size as u64 <= limit),
            Err(error) => assert_matches!(error, LoadError::TooLarge { .. } if limit < SMALL_JSON.len() as u64),
        }
    }
}
