//! Layers, collision, the pen log, and the state that Scratch's results depend on.

mod common;

use scratch_stage::{DrawableId, Effect, Pen, Stage, StageOptions};

/// A black square of 20 units in the centre of a view box of 100.
const SQUARE: &[u8] = br#"<svg viewBox="0 0 100 100"><path d="M40 40h20v20H40z"/></svg>"#;

fn create_stage() -> (Stage, DrawableId) {
    common::create_stage(StageOptions::default(), SQUARE, true)
}

#[test]
fn a_stage_can_move_between_threads() {
    let (stage, sprite) = create_stage();
    assert_eq!(std::thread::spawn(move || stage.layer(sprite)).join().unwrap(), 1);
}

#[test]
fn a_bubble_takes_a_layer_but_has_no_index() {
    let (mut stage, front) = create_stage();
    let back = stage.add_clone(front);
    stage.show_bubble(back, "hello", false);
    stage.go_to_front(front);
    stage.move_layers(back, 1.0);
    assert_eq!([stage.layer(back), stage.layer(front)], [1, 2]);
    stage.move_layers(front, -0.5);
    assert_eq!([stage.layer(back), stage.layer(front)], [2, 1]);
    assert_eq!([stage.hide_bubble(back), stage.hide_bubble(back)], [true, false]);
}

#[test]
fn picking_skips_invisible_sprites() {
    let (mut stage, front) = create_stage();
    let back = stage.add_clone(front);
    assert_eq!(stage.pick([240.0, 180.0]), Some(front));
    assert_eq!(stage.pick([270.0, 180.0]), None);
    stage.set_effect(front, Effect::Ghost, 100.0);
    assert_eq!(stage.pick([240.0, 180.0]), Some(back));
    stage.remove(back);
    assert_eq!(stage.pick([240.0, 180.0]), None);
}

#[test]
fn a_hidden_sprite_is_bounded_by_its_box() {
    let (mut stage, sprite) = create_stage();
    assert!(stage.bounds(sprite).right < 12.0);
    stage.set_visible(sprite, false);
    assert_eq!(stage.bounds(sprite).right.round(), 50.0);
}

#[test]
fn pen_strokes_survive_a_log_flush() {
    let (mut stage, sprite) = create_stage();
    let pen = Pen { rgb: [0, 0, 255], alpha: 1.0, diameter: 5.0 };
    stage.draw_pen_line(&pen, [0.0; 2], [0.0; 2]);
    for _ in 0..2_000_000 {
        stage.draw_pen_line(&pen, [900.0; 2], [900.0; 2]);
    }
    assert!(stage.pending_pen_commands().len() < 1_000_000);
    assert!(stage.is_touching_color(sprite, pen.rgb, None));
    stage.clear_pen_layer();
    assert!(!stage.is_touching_color(sprite, pen.rgb, None));
}

#[test]
fn accumulated_stamps_are_flushed_and_kept() {
    let (mut stage, sprite) = create_stage();
    stage.set_orientation(sprite, 90.0, [30.0; 2]);
    for frame in 0..40_000 {
        stage.set_position(sprite, [if frame == 0 { 0.0 } else { 100.0 }, 0.0]);
        stage.draw_stamp(sprite);
        stage.mark_drawn();
        assert!(stage.pending_pen_commands().len() < 20_000);
    }
    stage.set_position(sprite, [0.0; 2]);
    assert!(stage.is_touching_color(sprite, [0; 3], None));
}

#[test]
fn collision_extends_beyond_the_stage_only_without_fencing() {
    for fencing in [true, false] {
        let (mut stage, sprite) = common::create_stage(StageOptions { fencing, ..Default::default() }, SQUARE, true);
        let other = stage.add_clone(sprite);
        stage.clear_pen_layer();
        for [x, y] in [[400.0, 0.0], [0.0, -5000.0], [-1e6, 1e6]] {
            stage.set_position(sprite, [x, y]);
            for (distance, overlaps) in [(10.0, true), (30.0, false)] {
                stage.set_position(other, [x + distance, y]);
                let results = [
                    stage.is_touching_any(sprite, [other].into_iter()),
                    stage.is_touching_color(sprite, [0; 3], None),
                    stage.is_touching_color(sprite, [0; 3], Some([0; 3])),
                ];
                assert_eq!(results, [overlaps && !fencing; 3], "at {x}, {y}");
                assert_eq!(stage.is_touching_color(sprite, [255; 3], None), !fencing);
            }
        }
    }
}

#[test]
fn layer_indices_skip_bubbles_among_thousands_of_clones() {
    let (mut stage, original) = create_stage();
    let clones: Vec<_> = (0..5000).map(|_| stage.add_clone(original)).collect();
    for &clone in clones.iter().rev() {
        stage.go_to_front(clone);
        stage.show_bubble(clone, "hello", false);
    }
    assert!(clones.iter().map(|&clone| stage.layer(clone)).eq((2..=5001).rev()));
    stage.move_layers(original, 4000.0);
    assert_eq!(stage.layer(original), 2001);
}

#[test]
fn extreme_values_do_not_panic() {
    let (mut stage, sprite) = create_stage();
    let other = stage.add_clone(sprite);
    for extreme in [0.0, 1e-30, 1e30, 1e300, f64::INFINITY, f64::NEG_INFINITY] {
        let pen = Pen { rgb: [0; 3], alpha: 0.5, diameter: 1200.0 };
        stage.draw_pen_line(&pen, [extreme, 1.0], [-3.0, -extreme]);
        for effect in Effect::ALL {
            stage.set_effect(sprite, effect, extreme);
            stage.set_orientation(sprite, 33.0, [extreme; 2]);
            stage.draw_stamp(sprite);
            stage.bounds(sprite);
            stage.is_touching_any(other, [sprite].into_iter());
            assert!(!stage.is_touching_color(other, [0, 255, 0], None));
            stage.set_effect(sprite, effect, 0.0);
        }
        assert!(stage.move_fenced(other, [extreme; 2])[0].abs() <= 275.0);
        stage.set_position(other, [0.0; 2]);
    }
}

#[test]
fn high_quality_pen_applies_from_the_next_move() {
    let (mut stage, sprite) = common::create_stage(StageOptions::default(), br#"<svg viewBox="0 0 10 10"/>"#, true);
    stage.set_position(sprite, [0.25, 0.0]);
    let mut left_edges = Vec::new();
    for is_enabled in [true, false] {
        stage.set_high_quality_pen(is_enabled);
        left_edges.push(stage.bounds(sprite).left as f32);
        stage.set_position(sprite, [10.25, 0.0]);
        left_edges.push(stage.bounds(sprite).left as f32);
    }
    assert_eq!(left_edges, [-5.0, 5.25, 5.25, 5.0]);
}

#[test]
fn costumes_use_embedded_fonts_and_fall_back_from_invalid_ones() {
    let rasterize = |family: &str, font_file: &'static [u8]| {
        let svg =
            format!(r#"<svg viewBox="0 0 90 40"><text y="30" font-size="30" font-family='{family}'>Text</text></svg>"#);
        let (mut stage, _) = common::create_stage(StageOptions::default(), svg.as_bytes(), true);
        let bytes = std::sync::Arc::new(move || Some(font_file.to_vec()));
        stage.add_font(scratch_stage::FontSource { family: "My Font".into(), bytes });
        (stage.encode_png(), stage.take_warnings().len())
    };
    let marker_file = include_bytes!("../fonts/Knewave.ttf");
    assert!(rasterize(r#""My Font", Pixel"#, marker_file) == (rasterize("Marker", &[]).0, 0));
    assert!(rasterize(r#""My Font", Pixel"#, b"wOF2 damaged") == (rasterize("Pixel", &[]).0, 1));
    assert!(rasterize("Marker", &[]) != rasterize("Pixel", &[]));
}

#[test]
fn a_line_of_many_runs_is_as_wide_as_its_words() {
    let (mut stage, sprite) = create_stage();
    let mut count_lines = |word_count, width| {
        let (string, font_family) = ("word ".repeat(word_count).into(), "Pixel".into());
        stage.show_text(
            sprite,
            scratch_stage::Text { string, font_family, width, font_scale: 1.0, ..Default::default() },
        );
        stage.count_text_lines(sprite)
    };
    // The smallest integer width that has room for ten words.
    let width = Vec::from_iter(0..1000).partition_point(|&width| count_lines(10, width.into()) > 1) as f64;
    assert_eq!([count_lines(400, 40.0 * width + 1.0), count_lines(400, 40.0 * (width - 1.0) - 1.0)], [1, 2]);
}
