//! `--screenshot`, and the demo.

use crate::session::*;

const SCENE: &str = r##"var score = 7 monitor score 10 10 large
    sprite Box costume box 40 40 "red"
    on whenflagclicked() { setPenColorToColor("#0000ff") setPenSizeTo(10) penDown() changexby(100) }"##;

pub fn read_pixel(workspace: &Workspace, name: &str, [x, y]: [u32; 2]) -> [u8; 3] {
    image::open(workspace.path(name)).unwrap().to_rgb8().get_pixel(x, y).0
}

#[test]
fn a_screenshot_has_sprites_pen_and_monitors_at_its_scale() {
    let workspace = Workspace::with_project(SCENE);
    workspace.run_headless("--screenshot large.png --stage-scale 2");
    assert_eq!(image::image_dimensions(workspace.path("large.png")).unwrap(), (960, 720));
    let seen =
        [[680, 360], [520, 360], [520, 380], [30, 44]].map(|position| read_pixel(&workspace, "large.png", position));
    assert_eq!(seen, [RED, BLUE, WHITE, [0xFF, 0x8C, 0x1A]]);

    workspace.run_headless("--screenshot bare.png --no-monitors");
    assert_eq!([[340, 180], [15, 22]].map(|position| read_pixel(&workspace, "bare.png", position)), [RED, WHITE]);
}

#[test]
fn only_a_screenshot_needs_a_graphics_driver() {
    let workspace = Workspace::with_project(SCENE);
    let run = |flags| {
        workspace
            .create_pounce_command(&format!("run game.sb3 --headless {flags}"))
            .env("WGPU_BACKEND", "dx12")
            .output()
    };
    assert!(run("").unwrap().status.success());
    let output = run("--screenshot stage.png").unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("mesa-vulkan-drivers"));
    assert_eq!((output.status.code(), workspace.path("stage.png").exists()), (Some(1), false));
}

#[test]
fn the_demo_is_made_from_its_source_and_ends_by_itself() {
    let workspace = Workspace::with_project(include_str!("../../../../fixtures/demo.txt"));
    let is_current =
        std::fs::read(workspace.path("game.sb3")).unwrap() == include_bytes!("../../../../fixtures/demo.sb3");
    assert!(is_current, "run: cargo xtask sb3 fixtures/demo.txt fixtures/demo.sb3");
    let said = workspace.run_headless("--deterministic").stdout;
    assert!(String::from_utf8_lossy(&said).contains("4095 branches"));
}
