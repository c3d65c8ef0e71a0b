//! Every command opens Scratch 2 projects, and packaged games with the settings in their page.

use crate::workspace::{CommandOutput, Workspace, assert_contains};

const SCRATCH2_JSON: &str = r#"{"objName": "Stage", "costumes": [], "children": [{"objName": "Cat",
    "costumes": [{"baseLayerID": 0, "baseLayerMD5": "a.svg", "rotationCenterX": 10, "rotationCenterY": 10}],
    "scripts": [[0, 0, [["whenGreenFlag"], ["xpos:", 1000],
        ["say:", ["concatenate:with:", ["getUserName"], ["xpos"]]]]]]}]}"#;
const COSTUME: &str = r#"<svg width="99" height="99"><rect width="20" height="20"/></svg>"#;
const SETUP_SCRIPT: &str = r#"<script>const scaffolding = new Scaffolding.Scaffolding();
    scaffolding.width = 640; scaffolding.setUsername("player#:".replace(/#/g, f));</script>"#;

/// Returns a workspace with one project in each form under `games`, and each project's path with what it says.
fn create_workspace() -> (Workspace, [(&'static str, &'static str); 4]) {
    let workspace = Workspace::new();
    let (json, costume) = (SCRATCH2_JSON.as_bytes(), COSTUME.as_bytes());
    workspace.write_archive("games/old.sb2", &[("project.json", json), ("0.svg", costume)]);
    let sb2 = std::fs::read(workspace.path("games/old.sb2")).unwrap();
    workspace.write_archive("games/web.zip", &[("index.html", SETUP_SCRIPT.as_bytes()), ("project.zip", &sb2)]);
    for (name, bytes) in
        [("index.html", SETUP_SCRIPT.as_bytes()), ("assets/project.json", json), ("assets/0.svg", costume)]
    {
        workspace.write(&format!("games/electron/resources/app/{name}"), bytes);
    }
    let url = format!("data:application/zip;base64,{}", base64::Engine::encode(&base64::prelude::BASE64_STANDARD, sb2));
    let padding = " ".repeat(5000);
    workspace.write(
        "games/page.html",
        format!(r#"<html>{padding}{SETUP_SCRIPT}<script>getProjectData = () => fetch("{url}")</script>"#),
    );
    let packaged = "player0:320\n";
    (
        workspace,
        [
            ("games/old.sb2", "240\n"),
            ("games/web.zip", packaged),
            ("games/electron", packaged),
            ("games/page.html", packaged),
        ],
    )
}

#[test]
fn every_command_opens_each_form() {
    let (workspace, projects) = create_workspace();
    for (index, (path, speech)) in projects.into_iter().enumerate() {
        let run_command =
            |command, flags| workspace.run_pounce(&format!("{command} {path} {flags}")).assert_exit_code(0);
        assert_eq!(run_command("run", "--headless"), speech);
        assert_contains(&run_command("check", ""), ": runs");
        assert_contains(&run_command("emit", "-f ast -o -"), "when green flag clicked");
        assert_contains(&run_command("profile", "--flame-graph -"), "<svg");
        run_command("record", "-o video.gif --frames 1");
        let expected_width = if index == 0 { 480 } else { 640 };
        assert_eq!(image::image_dimensions(workspace.path("video.gif")).unwrap(), (expected_width, 360));

        let name = format!("game{index}");
        workspace.run_pounce(&format!("build {path} -o {name} --headless")).assert_exit_code(0);
        let game = workspace.path(&name).with_extension(std::env::consts::EXE_EXTENSION);
        CommandOutput::capture(&mut workspace.create_command(game)).assert_output(0, speech);
    }
}

#[test]
fn a_directory_of_games_has_each_once() {
    let (workspace, _) = create_workspace();
    workspace.write("games/notes.html", "<html>");
    workspace.write("s.toml", r#"test = [{ steps = [{ said = "player0:320" }] }]"#);
    let output = workspace.run_pounce("test s.toml games").assert_stderr_contains("notes.html");
    assert_contains(&output.stdout, "3 of 4 projects passed");
}

#[test]
fn flags_override_the_page_and_what_is_ignored_is_reported() {
    let (workspace, _) = create_workspace();
    workspace.run_pounce("games/web.zip --headless --username ada").assert_output(0, "ada320\n");
    workspace.run_pounce("games/web.zip --headless --scratch-compat").assert_output(0, "240\n");
    workspace.write("games/electron/resources/app/index.html", format!("{SETUP_SCRIPT}<script>alert()</script>"));
    workspace.run_pounce("games/electron --headless").assert_stderr_contains("runs without its custom JavaScript");
}
