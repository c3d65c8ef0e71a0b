//! No costume file makes the stage panic. `PROPTEST_CASES` makes these long fuzz runs.

mod common;

use proptest::prelude::*;
use proptest::sample::Index;
use scratch_stage::{Stage, StageOptions};

const SVG: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30" viewBox="0 0 40 30"><defs>
<linearGradient id="g" x1="0" x2="1"><stop offset="0" stop-color="red"/><stop offset="1"/></linearGradient>
<clipPath id="c"><rect width="30" height="20" rx="3"/></clipPath></defs>
<g transform="scale( 1 ) translate( 2 , 3 )" clip-path="url(#c)" opacity="0.5">
<path d="M 0 0 C 10 40 20 -10 30 20 Q 5 5 9 9 Z" fill="url(#g)" stroke="blue" stroke-width="2" stroke-dasharray="3 1"/></g>
<circle cx="9" cy="9" r="5"/><text x="1" y="20" font-family="Marker" font-size="12"><tspan dy="1"> é </tspan></text>
<g transform="scale( 2 1 )" style="--c: rgb( 1 2 3 / 50% ); fill: var( --c )"><path d="M 1 1 a 3 4 5 0 1 6 7 z"/></g>
<image width="9" height="9" href="data:image/svg+xml,%3csvg/%3e"/></svg>"##;
const REPLACEMENTS: [&str; 10] = ["", "0", "-1", "1e-30", "1e9", "3e38", "NaN", "100%", "<", "&"];

/// Returns whether the rotated costume touches anything, and its number of warnings.
fn run_queries(file: &[u8], is_svg: bool) -> (bool, usize) {
    let mut stage = Stage::new(StageOptions::default());
    let costume = stage.add_costume(common::create_source(file, is_svg, None));
    let sprite = stage.add_sprite(costume);
    stage.set_orientation(sprite, 30.0, [100.0; 2]);
    stage.move_fenced(sprite, [500.0, 0.0]);
    (stage.is_touching_edge(sprite) | stage.is_touching_color(sprite, [0; 3], None), stage.take_warnings().len())
}

#[test]
fn the_undamaged_costume_is_drawn() {
    assert_eq!(run_queries(SVG.as_bytes(), true), (true, 0));
}

#[test]
fn an_enormous_stroke_in_a_translucent_group_does_not_abort() {
    assert_eq!(run_queries(SVG.replace(r#"stroke-width="2""#, r#"stroke-width="1e9""#).as_bytes(), true), (true, 0));
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_svg_repeats_no_warning(edits in prop::collection::vec((any::<Index>(), prop::sample::select(&REPLACEMENTS[..])), 1..4)) {
        let mut words: Vec<_> = SVG.split_inclusive([' ', '"']).map(str::to_owned).collect();
        for (index, replacement) in edits {
            let word = index.get_mut(&mut words);
            *word = format!("{replacement}{}", word.chars().last().unwrap());
        }
        prop_assert!(run_queries(words.concat().as_bytes(), true).1 <= 2);
    }

    #[test]
    fn a_damaged_bitmap_warns_at_most_once(edits in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
        let mut file = include_bytes!("costumes/ring.png").to_vec();
        edits.into_iter().for_each(|(index, byte)| *index.get_mut(&mut file) = byte);
        prop_assert!(run_queries(&file, false).1 <= 1);
    }
}
