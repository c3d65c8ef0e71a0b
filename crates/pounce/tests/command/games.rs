//! `pounce build`, and the games that it makes.

use crate::workspace::{CommandOutput, Workspace, assert_contains};

const SUM: &str = r#"
    var total var iterations = 10
    def add(n) warp { total += n % 7 }
    def sum() warp { repeat iterations { add(total + 1) } }
    on whenflagclicked() { sum(); say(total); wait(1); say(timer()); setx(1000); say(xposition()) }"#;

fn run_game(workspace: &Workspace, flags: &[&str]) -> CommandOutput {
    let game = workspace.path("game").with_extension(std::env::consts::EXE_EXTENSION);
    CommandOutput::capture(workspace.create_command(game).args(flags).env("PATH", ""))
}

#[test]
fn a_game_keeps_its_settings_and_compiles_nothing() {
    let (workspace, flags) =
        (Workspace::with_project(SUM), "--headless --fps 0.5 --no-fencing --set iterations=3000000");
    let expected = workspace.run_pounce(&format!("run p.sb3 --deterministic {flags}")).assert_exit_code(0);
    assert!(expected.ends_with("\n2\n1000\n"), "{expected}");
    CommandOutput::capture(workspace.create_pounce_command(&format!("build p.sb3 -o game {flags}")).env("PATH", ""))
        .assert_exit_code(0);
    std::fs::remove_file(workspace.path("p.sb3")).unwrap();
    let output = run_game(&workspace, &["--deterministic", "--verbose"]);
    assert!(output.stderr.lines().all(|line| line.starts_with("pounce: script: ")), "{}", output.stderr);
    assert_eq!(output.assert_exit_code(0), expected);
}

#[cfg(not(debug_assertions))]
#[test]
fn a_game_is_small_whichever_compilers_built_it() {
    let workspace = Workspace::with_project(SUM);
    workspace.run_pounce("build p.sb3 -o game").assert_exit_code(0);
    let game = std::fs::read(workspace.path("game").with_extension(std::env::consts::EXE_EXTENSION)).unwrap();
    assert!(!game.array_windows().any(|bytes| bytes == b"LLVM ERROR"));
    assert!(game.len() < 40_000_000, "{}", game.len());
}

#[test]
fn a_damaged_game_runs_none_of_its_code() {
    let workspace = Workspace::with_project(SUM);
    workspace.run_pounce("build p.sb3 -o game --headless").assert_exit_code(0);
    let path = workspace.path("game").with_extension(std::env::consts::EXE_EXTENSION);
    // In place, and from another process, so that no test that forks meanwhile inherits the file open for writing.
    let offset = path.metadata().unwrap().len() - 100;
    workspace.write("noise", [0xCC; 8]);
    let arguments = [
        format!("of={}", path.display()),
        format!("seek={offset}"),
        "if=noise".into(),
        "bs=1".into(),
        "conv=notrunc".into(),
    ];
    CommandOutput::capture(workspace.create_command("dd").args(arguments)).assert_exit_code(0);
    run_game(&workspace, &[]).assert_error("this game is damaged");
}

#[test]
fn invalid_build_arguments_are_rejected() {
    let workspace = Workspace::with_project(SUM);
    workspace.write("p.json", scratch_notation::to_json(SUM).unwrap().to_string());
    workspace.run_pounce("build p.json -o game").assert_error("build it from an .sb3 file");
    workspace.run_pounce("build p.sb3 -o p.sb3").assert_error("is the same file as the input p.sb3");
    workspace.run_pounce("build p.sb3 -o game --player nothing").assert_error("cannot run nothing");
    for name in ["game.app", "game.html", "game.APK"].into_iter().chain(cfg!(not(windows)).then_some("game.exe")) {
        workspace.run_pounce(&format!("build p.sb3 -o {name}")).assert_error("for the system that builds it");
    }
    assert_eq!(workspace.list_directory(""), ["p.json", "p.sb3"]);
}

#[test]
fn completions_and_manual_pages_cover_every_command() {
    let workspace = Workspace::new();
    assert_contains(&workspace.run_pounce("completions bash").assert_exit_code(0), "--flame-graph");
    workspace.run_pounce("manual man1").assert_exit_code(0);
    assert_contains(&workspace.read("man1/pounce.1"), "pounce\\-build(1)");
    assert_contains(&workspace.read("man1/pounce-build.1"), "\\-\\-title");
}
