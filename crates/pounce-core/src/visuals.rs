//! Finds the costumes and speech bubbles that cannot be drawn completely.

use std::collections::HashSet;

use scratch_ast::{Arg, Program};
use scratch_runtime::{add_custom_fonts, create_costume_source};
use scratch_stage::{Fonts, Stage, StageOptions};

use crate::warnings::CompatibilityWarning;

/// Decodes every costume that is in the project. A bitmap of more than `max_pixels` counts as undecodable.
pub fn check_all_costumes(program: &Program, max_pixels: u64) -> Vec<CompatibilityWarning> {
    let options = StageOptions {
        turbowarp_svg: program.follows_turbowarp(),
        picture_limit: max_pixels,
        ..StageOptions::default()
    };
    let mut warnings = Vec::new();
    for info in program.sprites.iter().map(|sprite| &sprite.info) {
        let mut stage = Stage::new(options);
        add_custom_fonts(program, &mut stage);
        for costume in info.costumes.iter().filter(|costume| program.assets.contains(&costume.file)) {
            let id = stage.add_costume(create_costume_source(program, costume, String::new()));
            stage.validate_costume(id);
            warnings.extend(stage.take_warnings().iter().map(|warning| CompatibilityWarning::IncompleteCostume {
                sprite: info.name.clone(),
                name: costume.name.clone(),
                file: costume.file.clone(),
                cause: warning.trim_prefix(": ").to_owned(),
            }));
        }
    }
    warnings
}

/// Returns one warning for each sprite that says, thinks or asks a literal with a character that no font has.
pub fn check_bubble_fonts(program: &Program) -> impl Iterator<Item = CompatibilityWarning> {
    let shows_bubble =
        |opcode: &str| ["looks_say", "looks_think", "sensing_ask"].iter().any(|prefix| opcode.starts_with(prefix));
    let mut reported_sprites = HashSet::new();
    program.nodes.iter().filter(move |node| shows_bubble(node.block.opcode)).filter_map(move |node| {
        let &Arg::Literal(text) = node.args.first()? else { return None };
        let character = Fonts::find_missing_glyph(&program.heap.to_string(text))?;
        let sprite = program[node.sprite].info.name.clone();
        reported_sprites.insert(node.sprite).then_some(CompatibilityWarning::MissingFont { sprite, character })
    })
}
