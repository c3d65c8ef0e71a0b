//! No output destroys an input or another output, and a replaced file keeps its mode and links.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::workspace::Workspace;

const PROJECT: &str = r#"list l = ["item"] on whenflagclicked() { say("speech") }"#;

#[test]
fn no_output_may_be_the_project_under_any_name() {
    let workspace = Workspace::with_project(PROJECT);
    let original = fs::read(workspace.path("p.sb3")).unwrap();
    workspace.write("directory/s.toml", "test = [{ steps = [{ wait = 0 }] }]");
    symlink("p.sb3", workspace.path("symbolic.csv")).unwrap();
    fs::hard_link(workspace.path("p.sb3"), workspace.path("hard.gif")).unwrap();
    for command in [
        "run p.sb3 --screenshot ",
        "run p.sb3 --dump-state ",
        "run p.sb3 --write-list l=",
        "run p.sb3 --emit-ll ",
        "run p.sb3 --record-input ",
        "emit p.sb3 -f ast -o ",
        "build p.sb3 -o ",
        "record p.sb3 -o ",
        "profile p.sb3 --flame-graph ",
        "test directory/s.toml . --report ",
    ] {
        for name in ["p.sb3", "./directory/../p.sb3", "symbolic.csv", "hard.gif"] {
            workspace.run_pounce(&format!("{command}{name}")).assert_error("is the same file as the input");
        }
    }
    for script in [
        "$POUNCE run - --dump-state p.sb3 < p.sb3",
        "$POUNCE emit p.sb3 -f ast >> p.sb3",
        "$POUNCE run p.sb3 --dump-state /dev/fd/3 3>> p.sb3",
    ] {
        workspace.run_shell(script).assert_error("is the same file as the input");
    }
    assert_eq!(fs::read(workspace.path("p.sb3")).unwrap(), original);
}

#[test]
fn no_output_may_be_another_input() {
    let workspace = Workspace::with_project(PROJECT);
    zip::ZipArchive::new(fs::File::open(workspace.path("p.sb3")).unwrap())
        .unwrap()
        .extract(workspace.path("unpacked"))
        .unwrap();
    let asset = format!(
        "unpacked/{}",
        workspace.list_directory("unpacked").into_iter().find(|name| name.ends_with(".svg")).unwrap()
    );
    workspace.write("input.json", "{}");
    workspace.write("s.json", r#"test = [{ steps = [{ picture = "p-1.png" }] }]"#);
    image::RgbaImage::new(48, 36).save(workspace.path("p-1.png")).unwrap();
    for arguments in [
        "run unpacked --dump-state unpacked/project.json",
        &format!("profile unpacked --flame-graph {asset}"),
        &format!("emit unpacked/project.json -f ast -o {asset}"),
        "run p.sb3 --input input.json --dump-state input.json",
        "run p.sb3 --read-list l=input.json --write-list l=input.json",
        "build p.sb3 --read-list l=input.json -o input.json",
        "build p.sb3 --input input.json -o input.json",
        "profile p.sb3 --input input.json --flame-graph input.json",
        "test s.json p.sb3 --report s.json",
        "test s.json p.sb3 --screenshots .",
        concat!("build p.sb3 -o ", env!("CARGO_BIN_EXE_pounce-player")),
    ] {
        workspace.run_pounce(arguments).assert_error("is the same file as the input");
    }
    for _ in 0..2 {
        workspace.run_pounce("run unpacked --dump-state unpacked/state.json").assert_exit_code(0);
    }
}

#[test]
fn no_two_outputs_may_be_the_same_file() {
    let workspace = Workspace::with_project(PROJECT);
    workspace.write("s.toml", "test = [{ steps = [{ wait = 0 }] }]");
    symlink("new", workspace.path("dangling")).unwrap();
    for arguments in [
        "run p.sb3 --dump-state new --screenshot ./new",
        "run p.sb3 --write-list l=new --write-list l=dangling",
        "run p.sb3 --dump-state - --write-list l=/dev/stdout",
        "test s.toml p.sb3 --report r.csv --report ./r.csv",
        "run p.sb3 --dump-state log > log",
    ] {
        workspace.run_shell(&format!("$POUNCE {arguments}")).assert_error("are the same file");
    }
    workspace.run_headless("--dump-state /dev/null --write-list l=/dev/null").assert_exit_code(0);
}

#[test]
fn a_replaced_file_keeps_its_mode_and_its_symbolic_link() {
    let workspace = Workspace::with_project(PROJECT);
    symlink("private.txt", workspace.path("link")).unwrap();
    workspace.run_headless("--write-list l=link").assert_exit_code(0);
    fs::set_permissions(workspace.path("private.txt"), Permissions::from_mode(0o640)).unwrap();
    workspace.run_headless("--write-list l=link").assert_exit_code(0);
    assert!(workspace.path("link").is_symlink());
    assert_eq!(workspace.read("private.txt"), "item\n");
    assert_eq!(workspace.path("private.txt").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_file_in_dev_shm_is_replaced() {
    let (workspace, directory) = (Workspace::with_project(PROJECT), tempfile::tempdir_in("/dev/shm").unwrap());
    let path = directory.path().join("list.txt");
    for _ in 0..2 {
        workspace.run_headless(&format!("--write-list l={}", path.display())).assert_exit_code(0);
        assert_eq!(fs::read_to_string(&path).unwrap(), "item\n");
    }
}

#[test]
fn a_redirected_descriptor_is_appended_to() {
    let workspace = Workspace::with_project(PROJECT);
    let script = "(echo before; $POUNCE run p.sb3 --write-list l=/dev/stdout; echo after) > log; $POUNCE run p.sb3 --write-list l=/dev/fd/3 3>> log";
    workspace.run_shell(script).assert_exit_code(0);
    assert_eq!(workspace.read("log"), "before\nspeech\nitem\nafter\nitem\n");
}
