//! How costume files are decoded and drawn.
//!
//! Each line of `recorded_svg.txt` and `recorded_bitmaps.txt` has three tab-separated fields: a name, the colours over
//! white that Scratch 15.1.1 or TurboWarp drew in Chromium at a grid of pixels, and the costume.

mod common;

use std::sync::Arc;

use common::{create_source, create_stage, rasterize_costume};
use scratch_stage::{CostumeSource, Fonts, Image, Stage, StageOptions};

/// Returns a description of the first pixel of the grid `coordinates` that is not within `tolerance` of `expected`.
fn find_difference(image: &Image, coordinates: &[i32], expected: &str, tolerance: u8) -> Option<String> {
    let points = coordinates.iter().flat_map(|&y| coordinates.iter().map(move |&x| (x, y)));
    points.zip(expected.split(' ')).find_map(|((x, y), hex)| {
        let [red, green, blue, alpha] = image.pixel(x, y);
        let actual = [red, green, blue].map(|channel| channel.saturating_add(255 - alpha));
        // A hyphen marks an antialiased pixel, which is not compared.
        let [_, expected @ ..] = u32::from_str_radix(hex, 16).ok()?.to_be_bytes();
        let is_close = actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= tolerance);
        (!is_close).then(|| format!("pixel ({x}, {y}) is {actual:?}, expected {expected:?}"))
    })
}

fn assert_all_cases_match(cases: &str, compare: impl Fn(&str, &str, &str) -> Option<String>) {
    let failures = cases.lines().filter_map(|line| {
        let [name, expected, costume] = line.split('\t').collect::<Vec<_>>().try_into().unwrap();
        Some(format!("{name}: {}", compare(name, expected, costume)?))
    });
    assert_eq!(failures.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn svgs_match_the_engines() {
    assert_all_cases_match(include_str!("recorded_svg.txt"), |name, expected, content| {
        let options = StageOptions { turbowarp_svg: name.starts_with("turbowarp"), ..StageOptions::default() };
        let is_fragment = !content.ends_with("</svg>");
        let svg = if is_fragment { &format!(r#"<svg viewBox="0 0 36 36">{content}</svg>"#) } else { content };
        let (image, warnings) = rasterize_costume(options, svg.as_bytes(), true);
        find_difference(&image, &[5, 13, 22, 31], expected, 3).or(warnings.into_iter().next())
    });
}

#[test]
fn bitmaps_match_scratch_alone_and_inside_an_svg() {
    assert_all_cases_match(include_str!("recorded_bitmaps.txt"), |_, expected, file_name| {
        let file = std::fs::read(format!("{}/tests/costumes/{file_name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let url: String = file.iter().map(|byte| format!("%{byte:02x}")).collect();
        let svg = format!(r#"<svg viewBox="0 0 36 36"><image href="data:image/png,{url}"/></svg>"#);
        [(&file[..], false), (svg.as_bytes(), true)].into_iter().find_map(|(file, is_svg)| {
            find_difference(&rasterize_costume(StageOptions::default(), file, is_svg).0, &[8, 28], expected, 2)
        })
    });
}

fn count_visible_pixels(content: &str) -> usize {
    let svg = format!(r#"<svg viewBox="0 0 100 100">{content}</svg>"#);
    let (image, warnings) = rasterize_costume(StageOptions::default(), svg.as_bytes(), true);
    assert_eq!(warnings, [""; 0]);
    image.bytes().chunks(4).filter(|pixel| pixel[3] != 0).count()
}

#[test]
fn an_svg_reads_no_file_in_either_dialect() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/costumes/ring.png");
    let svg = format!(r#"<svg viewBox="0 0 100 100"><image width="64" height="44" href="{path}"/></svg>"#);
    for turbowarp_svg in [false, true] {
        let (image, _) = rasterize_costume(StageOptions { turbowarp_svg, ..Default::default() }, svg.as_bytes(), true);
        assert!(image.bytes().iter().all(|&byte| byte == 0));
    }
}

#[test]
fn every_font_of_the_editor_draws() {
    for font in ["Sans Serif", "Serif", "Handwriting", "Marker", "Curly", "Pixel", "Scratch"] {
        assert!(count_visible_pixels(&format!(r#"<text y="50" font-family="{font}">Hello</text>"#)) > 50, "{font}");
    }
}

#[test]
fn a_stretched_path_has_a_uniform_stroke() {
    let count =
        |d| count_visible_pixels(&format!(r#"<path transform="scale(7 1)" stroke="red" stroke-width="2" d="{d}"/>"#));
    assert_eq!([count("M1 50h10"), count("M7 10v70")], [700, 700]);
}

#[test]
fn a_cycle_of_css_variables_is_unset() {
    let style = "--a:var(--b) var(--b);--b:var(--a);fill:var(--a)";
    assert_eq!(count_visible_pixels(&format!(r#"<rect width="3" height="3" style="{style}"/>"#)), 9);
}

#[test]
fn a_costume_is_not_read_until_a_result_depends_on_it() {
    let mut stage = Stage::new(StageOptions::default());
    let costume = stage.add_costume(CostumeSource { bytes: Arc::new(|| None), ..create_source(&[], true, None) });
    let sprite = stage.add_sprite(costume);
    stage.show_bubble(sprite, "hello", false);
    stage.set_orientation(sprite, 10.0, [300.0; 2]);
    stage.add_clone(sprite);
    stage.mark_drawn();
    assert!(stage.take_warnings().is_empty());
    assert!(stage.is_touching_point(sprite, [240.0, 180.0]));
    let expected = "costume: its file is missing, damaged or larger than --unpack-limit; a placeholder replaces it";
    assert_eq!(stage.take_warnings(), [expected]);
}

#[test]
fn validation_warns_once_of_each_part_that_cannot_be_drawn() {
    let png = include_bytes!("costumes/ring.png");
    let cases: [(&[u8], bool, &str); 5] = [
        (b"II*\0", false, "costume: the image is not a PNG, JPEG, WebP, GIF, BMP or ICO file; a placeholder"),
        (&png[..png.len() - 40], false, "costume: the image cannot be decoded"),
        (png, true, "costume: the file has no svg element that Scratch accepts; a placeholder"),
        (
            br#"<svg viewBox="0 0 9 9"><image href="data:image/png;base64,AAAA"/></svg>"#,
            true,
            "costume: an embedded image is not drawn",
        ),
        (
            b"<svg viewBox='0 0 9 9'><text>a<tspan>&#x3fffd;</tspan></text></svg>",
            true,
            "costume: no installed font has '\\u{3fffd}' (U+3FFFD)",
        ),
    ];
    for (file, is_svg, expected) in cases {
        let mut stage = Stage::new(StageOptions::default());
        let costume = stage.add_costume(create_source(file, is_svg, None));
        stage.validate_costume(costume);
        stage.validate_costume(costume);
        std::assert_matches!(&stage.take_warnings()[..], [warning] if warning.starts_with(expected));
    }
}

#[test]
fn an_empty_svg_is_valid() {
    let mut stage = Stage::new(StageOptions::default());
    for file in ["<svg/>", "<svg viewBox='0 0 0 0'/>"] {
        let costume = stage.add_costume(create_source(file.as_bytes(), true, None));
        stage.validate_costume(costume);
    }
    assert_eq!(stage.take_warnings(), [""; 0]);
}

#[test]
fn a_drawn_bubble_with_no_font_warns_once() {
    assert_eq!(Fonts::find_missing_glyph("é\u{200d}\u{fe0f}\n"), None);
    let (mut stage, sprite) = create_stage(StageOptions::default(), include_bytes!("costumes/ring.png"), false);
    let warning_counts = ["hello", "1 \u{3fffd}", "2 \u{3fffd}"].map(|text| {
        stage.show_bubble(sprite, text, false);
        stage.scene();
        stage.take_warnings().len()
    });
    assert_eq!(warning_counts, [0, 1, 0]);
}
