//! Property tests that the shaders and the stage's CPU rasteriser draw the same pixels.

use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use renderer::{Gpu, Rasterizer, Renderer};
use scratch_stage::{BlendMode, Camera, CostumeSource, DrawableId, Effect, Pen, Rect, Stage, StageOptions};

/// Smooth inside, so that a rounding error in a texture coordinate changes a colour only slightly.
const COSTUME: &str = r##"<svg viewBox="0 0 48 40"><linearGradient id="g" y2="1"><stop stop-color="#f20"/>
<stop offset=".5" stop-color="#2c8" stop-opacity=".6"/><stop offset="1" stop-color="#14f"/></linearGradient>
<rect width="48" height="40" fill="url(#g)"/></svg>"##;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

/// Renders what `draw` does to a stage with one hidden sprite with both rasterisers, and returns each pixel's largest channel difference.
fn compare_rasterizers(zoom: u32, draw: impl Fn(&mut Stage, DrawableId)) -> Vec<u8> {
    let [gpu_pixels, cpu_pixels] = [Rasterizer::Gpu, Rasterizer::Cpu].map(|rasterizer| {
        let mut stage = Stage::new(StageOptions { width: 96, height: 72, ..StageOptions::default() });
        let costume = stage.add_costume(CostumeSource {
            label: "gradient".into(),
            is_svg: true,
            bitmap_resolution: 1.0,
            rotation_center: None,
            bytes: Arc::new(|| Some(COSTUME.into())),
        });
        let sprite = stage.add_sprite(costume);
        stage.set_visible(sprite, false);
        let mut renderer = Renderer::with_rasterizer(&GPU, rasterizer);
        renderer.draw_offscreen(&mut stage, zoom.into()).unwrap();
        draw(&mut stage, sprite);
        renderer.screenshot(&mut stage, zoom.into()).unwrap().rgba
    });
    assert!(gpu_pixels.iter().any(|&channel| channel != 255), "nothing was drawn");
    let pixels = gpu_pixels.chunks(4).zip(cpu_pixels.chunks(4));
    pixels.map(|(a, b)| a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max().unwrap()).collect()
}

fn generate_point() -> impl Strategy<Value = [f64; 2]> {
    [-70.0..70.0, -60.0..60.0]
}

fn generate_pen() -> impl Strategy<Value = Pen> {
    let (alpha, diameter) = (prop_oneof![Just(1.0), 0.1f32..1.0], prop_oneof![Just(1.0), 1f32..6.0, 6f32..90.0]);
    (any::<[u8; 3]>(), alpha, diameter).prop_map(|(rgb, alpha, diameter)| Pen { rgb, alpha, diameter })
}

fn generate_blend_mode() -> impl Strategy<Value = BlendMode> {
    use BlendMode::*;
    prop::sample::select(vec![
        Normal,
        Behind,
        Add,
        AddWithAlpha,
        Subtract,
        SubtractWithAlpha,
        Multiply,
        Invert,
        InvertWithAlpha,
        Mask,
        Erase,
    ])
}

fn generate_clip_box() -> impl Strategy<Value = Rect> {
    (generate_point(), generate_point()).prop_map(|([x1, y1], [x2, y2])| Rect {
        left: x1.min(x2),
        right: x1.max(x2),
        bottom: y1.min(y2),
        top: y1.max(y2),
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        failure_persistence: None,
        max_shrink_iters: 32,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn strokes_agree(
        zoom in 1..=2u32,
        strokes in prop::collection::vec((generate_pen(), generate_point(), prop::option::weighted(0.8, generate_point())), 1..8),
    ) {
        let differences = compare_rasterizers(zoom, |stage, _| {
            stage.draw_pen_line(&Pen { rgb: [0; 3], alpha: 1.0, diameter: 2.0 }, [0.0; 2], [0.0; 2]);
            strokes.iter().for_each(|(pen, from, to)| stage.draw_pen_line(pen, *from, to.unwrap_or(*from)));
        });
        // A GPU snaps vertices to as little as 1/16 pixel, which changes an edge's coverage by up to 8 levels.
        prop_assert!(differences.iter().all(|&difference| difference <= 12));
    }

    #[test]
    fn clip_boxes_blend_modes_and_cameras_agree(
        zoom in 1..=2u32,
        blend_mode in generate_blend_mode(),
        clip_box in prop::option::of(generate_clip_box()),
        (pen, from, to) in (generate_pen(), generate_point(), generate_point()),
        camera in prop::option::of(([-9.0..9.0, -9.0..9.0], 70.0..140.0, 0.0..360.0)),
    ) {
        let differences = compare_rasterizers(zoom, |stage, sprite| {
            stage.set_background_color([200, 180, 90]);
            if let Some((position, zoom, direction)) = camera {
                stage.set_camera(Camera { position, zoom, direction });
            }
            stage.draw_pen_line(&Pen { rgb: [40, 90, 160], alpha: 0.7, diameter: 40.0 }, [-40.0, 0.0], [40.0, 0.0]);
            stage.set_compositing(sprite, clip_box, blend_mode, blend_mode);
            stage.draw_sprite_line(sprite, &pen, from, to);
            stage.draw_stamp(sprite);
            stage.set_position(sprite, [20.0, 10.0]);
            stage.set_visible(sprite, true);
        });
        // A pixel centre on the edge of a quad, or of a texel of the rotated pen layer, may fall on either side.
        let mismatch_count = differences.iter().filter(|&&difference| difference > 12).count();
        prop_assert!(mismatch_count * 200 <= differences.len(), "{mismatch_count} pixels differ");
    }

    #[test]
    fn sprites_and_stamps_with_effects_agree(
        is_stamp in any::<bool>(),
        zoom in 1..=2u32,
        direction in -180.0..180.0,
        scale in [prop_oneof![-150.0..-60.0, 60.0..150.0], prop_oneof![99.5..100.5, 60.0..150.0]],
        amounts in prop::array::uniform7(prop::option::weighted(0.4, -1.0..1.0)),
    ) {
        let differences = compare_rasterizers(zoom, |stage, sprite| {
            stage.set_orientation(sprite, direction, scale);
            let ranges = [300.0, 90.0, 200.0, 80.0, 30.0, 50.0, 80.0];
            for ((effect, amount), range) in Effect::ALL.into_iter().zip(amounts).zip(ranges) {
                stage.set_effect(sprite, effect, amount.unwrap_or(0.0) * range);
            }
            // Both renderers leave a distorted sprite to the shaders, so only a stamp compares distortions.
            if is_stamp { stage.draw_stamp(sprite) } else { stage.set_visible(sprite, true) }
        });
        // A pixel centre on the costume's edge, or on a seam of mosaic or pixelate, may fall on either side.
        let mismatch_count = differences.iter().filter(|&&difference| difference > 4).count();
        prop_assert!(mismatch_count * 200 <= differences.len(), "{mismatch_count} pixels differ");
    }
}
