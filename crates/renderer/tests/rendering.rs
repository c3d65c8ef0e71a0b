//! Draws small scenes and reads the pixels back. Needs an adapter; a software one will do.

use std::assert_matches;
use std::sync::{Arc, LazyLock};

use renderer::{Error, Gpu, Rasterizer, Renderer, Screenshot, Target};
use scratch_stage::{BlendMode, Camera, CostumeSource, DrawableId, Effect, Pen, Rect, Stage, StageOptions, Text};

const WHITE: [u8; 3] = [255; 3];
const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

const RASTERIZERS: [Rasterizer; 2] = [Rasterizer::Cpu, Rasterizer::Gpu];

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

struct Fixture {
    stage: Stage,
    renderer: Renderer,
}

impl Fixture {
    fn new(rasterizer: Rasterizer) -> Fixture {
        Fixture { stage: Stage::new(StageOptions::default()), renderer: Renderer::with_rasterizer(&GPU, rasterizer) }
    }

    /// Adds a square of 100 units, red on the left and blue on the right.
    fn add_flag(&mut self) -> DrawableId {
        let svg = r#"<svg viewBox="0 0 100 100"><path fill="red" d="M0 0h50v100H0z"/>
                     <path fill="blue" d="M50 0h50v100H50z"/></svg>"#;
        let costume = self.stage.add_costume(CostumeSource {
            label: "flag".into(),
            is_svg: true,
            bitmap_resolution: 1.0,
            rotation_center: None,
            bytes: Arc::new(|| Some(svg.into())),
        });
        self.stage.add_sprite(costume)
    }

    fn take_screenshot(&mut self, scale: f64) -> Screenshot {
        self.renderer.screenshot(&mut self.stage, scale).unwrap()
    }
}

/// Returns the pixel to the right of and below (`x`, `y`), which is relative to the centre of the image.
fn get_pixel(screenshot: &Screenshot, x: i32, y: i32) -> [u8; 3] {
    let (width, height) = (screenshot.width as i32, screenshot.height as i32);
    let start = ((height / 2 - y) * width + width / 2 + x) as usize * 4;
    screenshot.rgba[start..start + 3].try_into().unwrap()
}

fn get_max_difference(a: &[u8], b: &[u8]) -> u8 {
    a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

fn create_pen(rgb: [u8; 3], alpha: f32, diameter: f32) -> Pen {
    Pen { rgb, alpha, diameter }
}

#[test]
fn sprites_are_rotated_and_layered_over_the_pen() {
    for mut fixture in RASTERIZERS.map(Fixture::new) {
        let (back, front) = (fixture.add_flag(), fixture.add_flag());
        fixture.stage.set_position(back, [-60.0, 0.0]);
        fixture.stage.set_orientation(front, 0.0, [100.0; 2]);
        fixture.stage.draw_pen_line(&create_pen([0; 3], 1.0, 4.0), [-200.0, -20.0], [200.0, -20.0]);
        let screenshot = fixture.take_screenshot(1.0);
        let actual =
            [(-90, -20), (-30, -20), (-30, 20), (100, -20), (100, 20)].map(|(x, y)| get_pixel(&screenshot, x, y));
        assert_eq!(actual, [RED, RED, BLUE, [0; 3], WHITE]);
    }
}

#[test]
fn vectors_stay_sharp() {
    for mut fixture in RASTERIZERS.map(Fixture::new) {
        let flag = fixture.add_flag();
        fixture.stage.set_orientation(flag, 90.0, [800.0; 2]);
        let screenshot = fixture.take_screenshot(4.0);
        let border = [get_pixel(&screenshot, -1, 0), get_pixel(&screenshot, 0, 0)];
        assert!(get_max_difference(&border.concat(), &[RED, BLUE].concat()) <= 4);
    }
}

#[test]
fn each_effect_changes_a_pixel_as_expected() {
    for mut fixture in RASTERIZERS.map(Fixture::new) {
        let cases = [
            (Effect::Color, 200.0 / 3.0, (-20, 0), [0, 255, 0]),
            (Effect::Brightness, 50.0, (-20, 0), [255, 128, 128]),
            (Effect::Ghost, 50.0, (-20, 0), [255, 128, 128]),
            (Effect::Mosaic, 10.0, (-10, 10), BLUE),
            (Effect::Pixelate, 700.0, (10, 0), RED),
            (Effect::Whirl, 280.0, (-10, 0), BLUE),
            (Effect::Fisheye, 2000.0, (-10, 0), [128, 0, 128]),
        ];
        let flag = fixture.add_flag();
        for (effect, amount, (x, y), expected) in cases {
            fixture.stage.set_effect(flag, effect, amount);
            let actual = get_pixel(&fixture.take_screenshot(1.0), x, y);
            assert!(get_max_difference(&actual, &expected) <= 2, "{effect:?}: {actual:?}");
            fixture.stage.set_effect(flag, effect, 0.0);
        }
    }
}

#[test]
fn the_pen_accumulates_until_cleared() {
    for mut fixture in RASTERIZERS.map(Fixture::new) {
        let mut dot = || {
            fixture.stage.draw_pen_line(&create_pen([0; 3], 0.5, 20.0), [0.0; 2], [0.0; 2]);
            fixture.take_screenshot(1.0)
        };
        let (first, second) = (dot(), dot());
        assert!(get_pixel(&first, 0, 0)[0].abs_diff(128) <= 1);
        assert!(get_pixel(&second, 0, 0)[0].abs_diff(64) <= 1);
        assert_eq!(get_pixel(&second, 8, 9), WHITE, "a dot is round");
        assert!(get_pixel(&fixture.take_screenshot(3.0), 0, 0)[0].abs_diff(64) <= 1);
        fixture.stage.clear_pen_layer();
        assert_eq!(get_pixel(&fixture.take_screenshot(1.0), 0, 0), WHITE);
    }
}

#[test]
fn stamps_of_several_batches_keep_their_order() {
    for mut fixture in RASTERIZERS.map(Fixture::new) {
        let flag = fixture.add_flag();
        fixture.stage.set_visible(flag, false);
        fixture.stage.set_orientation(flag, 90.0, [10.0; 2]);
        for index in 0..1500 {
            fixture.stage.set_position(flag, [f64::from(index / 10), 0.0]);
            fixture.stage.draw_stamp(flag);
        }
        let screenshot = fixture.take_screenshot(1.0);
        assert_eq!([-3, 60, 147, 152, 160].map(|x| get_pixel(&screenshot, x, 0)), [RED, RED, RED, BLUE, WHITE]);
    }
}

#[test]
fn a_window_area_is_surrounded_and_a_sprite_can_cover_a_bubble() {
    for mut fixture in RASTERIZERS.map(Fixture::new) {
        let (speaker, cover) = (fixture.add_flag(), fixture.add_flag());
        fixture.stage.show_bubble(speaker, "hello", false);
        fixture.stage.go_to_front(cover);
        fixture.stage.set_position(cover, [110.0, 80.0]);
        fixture.stage.draw_pen_line(&create_pen([0; 3], 1.0, 8.0), [-200.0, -100.0], [200.0, -100.0]);
        let view = Renderer::new(&GPU).draw_offscreen(&mut Stage::new(StageOptions::default()), 2.0).unwrap();
        let (format, area, surround) = (view.texture().format(), [240, 180, 480, 360], wgpu::Color::BLUE);
        fixture.renderer.draw(&mut fixture.stage, &Target { view: &view, format, area, surround });
        let screenshot = Screenshot::of(&GPU, view.texture()).unwrap();
        let actual = [(-300, 0), (-200, 0), (-20, 0), (90, 80), (0, -100)].map(|(x, y)| get_pixel(&screenshot, x, y));
        assert_eq!(actual, [BLUE, WHITE, RED, RED, [0; 3]]);
    }
}

#[test]
fn a_lost_device_is_an_error() {
    let gpu = Gpu::headless().unwrap();
    let mut fixture = Fixture { stage: Stage::new(StageOptions::default()), renderer: Renderer::new(&gpu) };
    fixture.add_flag();
    gpu.device.destroy();
    for _ in 0..2 {
        assert_matches!(fixture.renderer.screenshot(&mut fixture.stage, 1.0).err(), Some(Error::Lost(_)));
    }
}

#[test]
fn an_uncaptured_error_is_reported_once() {
    let gpu = Gpu::headless().unwrap();
    let (sender, receiver) = std::sync::mpsc::channel();
    gpu.set_failure_callback(move |message| sender.send(message).unwrap());
    for _ in 0..2 {
        let usage = wgpu::BufferUsages::empty();
        let _ = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4,
            usage,
            mapped_at_creation: false,
        });
    }
    assert_eq!(receiver.try_iter().count(), 1);
    assert_matches!(gpu.wait(), Err(Error::Lost(_)));
}

#[test]
fn a_bubble_has_a_white_body_a_translucent_outline_and_a_tail() {
    for (thinking, scale) in [(false, 1), (true, 1), (false, 4), (true, 4)] {
        let mut fixture = Fixture::new(Rasterizer::Cpu);
        let flag = fixture.add_flag();
        fixture.stage.draw_pen_line(&create_pen(BLUE, 1.0, 1000.0), [0.0; 2], [0.0; 2]);
        fixture.stage.show_bubble(flag, " ", thinking);
        let screenshot = fixture.take_screenshot(scale.into());
        // The body spans x from 52 to 122, and y from 100 down to 64.
        let colors = [(90, 80), (90, 102), (90, 104), (52, 100), (72, 62)]
            .map(|(x, y)| get_pixel(&screenshot, x * scale, y * scale));
        assert_eq!(colors[..4], [WHITE, [0, 0, 217], BLUE, BLUE]);
        assert_eq!(colors[4] == WHITE, !thinking);
    }
}

#[test]
fn millions_of_strokes_fit_in_one_frame() {
    for mut fixture in RASTERIZERS.map(Fixture::new) {
        fixture.take_screenshot(1.0);
        fixture.stage.draw_pen_line(&create_pen(RED, 1.0, 9.0), [0.0, 50.0], [0.0, 50.0]);
        for i in 0..2_000_000 {
            let point = [f64::from(i % 200), 0.0];
            fixture.stage.draw_pen_line(&create_pen(BLUE, 1.0, 1.0), point, point);
        }
        let screenshot = fixture.take_screenshot(1.0);
        assert_eq!(
            [get_pixel(&screenshot, 0, 50), get_pixel(&screenshot, 199, 1), get_pixel(&screenshot, 200, 1)],
            [RED, BLUE, WHITE]
        );
    }
}

#[test]
fn a_bubble_changes_sides_at_the_edge() {
    for mut fixture in RASTERIZERS.map(Fixture::new) {
        let flag = fixture.add_flag();
        fixture.stage.show_bubble(flag, "Hi <&> ]]>", false);
        let has_text = |screenshot: &Screenshot, columns: std::ops::Range<i32>| {
            columns.into_iter().any(|x| (70..90).any(|y| get_pixel(screenshot, x, y)[0] < 150))
        };
        assert!(has_text(&fixture.take_screenshot(1.0), 60..120));
        fixture.stage.set_position(flag, [180.0, 0.0]);
        let screenshot = fixture.take_screenshot(1.0);
        assert!(has_text(&screenshot, 60..120) && !has_text(&screenshot, 130..240));
    }
}

#[test]
fn invalid_sizes_are_rejected() {
    let Fixture { mut stage, mut renderer } = Fixture::new(Rasterizer::Cpu);
    for scale in [0.0, f64::NAN, 1000.0] {
        let result = renderer.screenshot(&mut stage, scale);
        assert_matches!(result.err(), Some(Error::Size { .. }));
    }
}

#[test]
fn resizing_the_stage_stretches_the_pen_layer_and_moves_no_sprite() {
    for mut fixture in RASTERIZERS.map(Fixture::new) {
        fixture.add_flag();
        fixture.stage.draw_pen_line(&create_pen(RED, 1.0, 10.0), [100.0, 100.0], [100.0, 100.0]);
        fixture.take_screenshot(1.0);
        fixture.stage.draw_pen_line(&create_pen(RED, 1.0, 10.0), [-100.0, 100.0], [-100.0, 100.0]);
        fixture.stage.set_size([960, 180]);
        fixture.stage.draw_pen_line(&create_pen(BLUE, 1.0, 10.0), [400.0, 0.0], [400.0, 0.0]);
        let screenshot = fixture.take_screenshot(1.0);
        assert_eq!([screenshot.width, screenshot.height], [960, 180]);
        let actual =
            [(205, 50), (-205, 50), (400, 3), (407, 0), (45, 45), (55, 0)].map(|(x, y)| get_pixel(&screenshot, x, y));
        assert_eq!(actual, [RED, RED, BLUE, WHITE, BLUE, WHITE]);
    }
}

#[test]
fn the_camera_moves_sprites_and_the_pen_but_no_clip_box() {
    for mut fixture in RASTERIZERS.map(Fixture::new) {
        let sprite = fixture.add_flag();
        let clip_box = Rect { left: -240.0, right: 240.0, bottom: 0.0, top: 180.0 };
        fixture.stage.set_compositing(sprite, Some(clip_box), BlendMode::Normal, BlendMode::Normal);
        fixture.stage.draw_pen_line(&create_pen(RED, 1.0, 10.0), [100.0, -50.0], [100.0, -50.0]);
        fixture.stage.set_camera(Camera { position: [50.0, 0.0], zoom: 200.0, direction: 90.0 });
        let screenshot = fixture.take_screenshot(1.0);
        let actual =
            [(-150, 90), (-50, 90), (-50, -10), (10, 10), (107, -100)].map(|(x, y)| get_pixel(&screenshot, x, y));
        assert_eq!(actual, [RED, BLUE, WHITE, WHITE, RED]);
    }
}

#[test]
fn blending_reaches_pen_marks_that_the_renderer_took_before_a_flush() {
    for mut fixture in RASTERIZERS.map(Fixture::new) {
        let sprite = fixture.add_flag();
        fixture.stage.set_visible(sprite, false);
        fixture.stage.draw_pen_line(&create_pen(RED, 1.0, 300.0), [0.0; 2], [0.0; 2]);
        fixture.take_screenshot(1.0);
        fixture.stage.set_compositing(sprite, None, BlendMode::Erase, BlendMode::Erase);
        fixture.stage.draw_stamp(sprite);
        // Resizing flushes the log.
        fixture.stage.set_size([480, 362]);
        let screenshot = fixture.take_screenshot(1.0);
        assert_eq!([(0, 0), (100, 0)].map(|(x, y)| get_pixel(&screenshot, x, y)), [WHITE, RED]);
    }
}

#[test]
fn stamps_of_text_outlive_the_text_and_its_garbage_collection() {
    let create_text = |string: String, color: &str| Text {
        string: string.into(),
        font_family: "Sans Serif".into(),
        color: color.into(),
        width: 100.0,
        font_scale: 1.0,
        ..Text::default()
    };
    for mut fixture in RASTERIZERS.map(Fixture::new) {
        let sprite = fixture.add_flag();
        fixture.stage.set_orientation(sprite, 90.0, [400.0; 2]);
        fixture.stage.show_text(sprite, create_text("l".into(), "red"));
        fixture.stage.draw_stamp(sprite);
        (0..500).for_each(|number| fixture.stage.show_text(sprite, create_text(number.to_string(), "lime")));
        assert!(fixture.stage.collection_count() > 1);
        fixture.stage.show_text(sprite, create_text("l".into(), "blue"));
        fixture.stage.set_position(sprite, [100.0, 0.0]);
        let screenshot = fixture.take_screenshot(1.0);
        assert_eq!([(0, 30), (100, 30), (50, 30)].map(|(x, y)| get_pixel(&screenshot, x, y)), [RED, BLUE, WHITE]);
    }
}
