//! The manual's list of gallery extensions is generated from the registry. `UPDATE_DOCS=1` rewrites it.

use std::fmt::Write as _;

use pounce_tests::reference;
use scratch_blocks::{BlockRegistry, Effects};

const TABLE_HEADER: &str = "| Extension | Blocks | Not working | Differences |\n|---|---|---|---|\n";

fn format_gallery_table(blocks: &BlockRegistry) -> String {
    let mut infos = blocks.extension_infos().to_vec();
    infos.sort_by_key(|info| info.name.to_lowercase());
    let mut table = TABLE_HEADER.to_owned();
    for info in infos {
        let specs = blocks.specs().iter().filter(|spec| blocks.find_extension_info(spec.opcode) == Some(&info));
        let (unavailable, working): (Vec<_>, Vec<_>) =
            specs.partition(|spec| spec.effects.contains(Effects::UNAVAILABLE));
        assert!(unavailable.len() + working.len() > 0, "{} has no blocks", info.id);
        let [working, unavailable] = [working, unavailable].map(|specs: Vec<&&scratch_blocks::BlockSpec>| {
            Vec::from_iter(specs.iter().map(|spec| &spec.opcode[info.id.len() + 1..])).join(", ")
        });
        writeln!(table, "| {} (`{}`) | {working} | {unavailable} | {} |", info.name, info.id, info.differences)
            .unwrap();
    }
    table
}

#[test]
fn the_gallery_table_matches_the_registry() {
    let path = reference::path("../docs/compatibility.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (before, rest) = page.split_once(TABLE_HEADER).unwrap();
    let after = rest.split_inclusive('\n').skip_while(|line| line.starts_with('|')).collect::<String>();
    let expected = before.to_owned() + &format_gallery_table(pounce::extension::create_registry().blocks()) + &after;
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &expected).unwrap();
    }
    assert!(std::fs::read_to_string(&path).unwrap() == expected, "the table is out of date; run with UPDATE_DOCS=1");
}
