use std::path::Path;

use crate::workspace::{CommandOutput, Workspace, assert_contains};

/// `cargo test` builds the examples beside the command, unless it is told to build only some targets.
fn run_example(workspace: &Workspace, name: &str, arguments: &[&str]) -> String {
    let path = Path::new(env!("CARGO_BIN_EXE_pounce")).with_file_name("examples").join(name);
    let path = path.with_extension(std::env::consts::EXE_EXTENSION);
    assert!(path.exists(), "{} has not been built; add --examples to `cargo build`", path.display());
    CommandOutput::capture(workspace.create_command(path).args(arguments)).assert_exit_code(0)
}

#[test]
fn embed_runs_a_project_and_takes_a_screenshot() {
    let workspace = Workspace::new();
    assert_eq!(run_example(&workspace, "embed", &["stage.png"]), "said: \"Made it!\"\ndistance 100 after 20 frames\n");
    assert_eq!(image::open(workspace.path("stage.png")).unwrap().into_rgb8()[(680, 360)].0, [255, 165, 0]);
}

#[test]
fn count_blocks_counts_opcodes() {
    let workspace = Workspace::with_project("on whenflagclicked() { show(); hide(); show() }");
    assert_contains(&run_example(&workspace, "count_blocks", &["p.sb3"]), "2 looks_show\n");
}

#[test]
fn mir_pass_replaces_one_division() {
    let listing = run_example(&Workspace::new(), "mir_pass", &[]);
    assert!(listing.contains(", 0.25\n") && listing.contains(", 3.0\n") && !listing.contains(", 4.0\n"), "{listing}");
}

#[test]
fn extension_adds_blocks() {
    assert_eq!(run_example(&Workspace::new(), "extension", &[]), "5\nquoted\n");
}

#[test]
fn count_blocks_counts_the_blocks_of_extensions() {
    let workspace = Workspace::with_project("on whenflagclicked() { penDown(); say(bitwiseNot(1)) }");
    let counts = run_example(&workspace, "count_blocks", &["p.sb3"]);
    assert_contains(&counts, "1 pen_penDown\n");
    assert_contains(&counts, "1 Bitwise_bitwiseNot\n");
}
