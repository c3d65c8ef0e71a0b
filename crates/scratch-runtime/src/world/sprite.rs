//! What a sprite and its clones share.

use std::ops::Range;
use std::sync::Arc;

use scratch_ast::{Conversion, Costume, Dialect, Program, SpriteId};
use scratch_stage::{CostumeId, CostumeSource, FontSource, OrderedList, Stage};
use scratch_value::NameTable;

use crate::ids::TargetId;

pub(crate) struct SpriteState {
    pub costumes: Vec<CostumeId>,
    /// Empty until a costume is replaced. Then, for each costume, the saved one and the size of its replacement's file.
    pub saved_costumes: Vec<(CostumeId, usize)>,
    pub costume_names: NameTable,
    pub sound_names: NameTable,
    /// The indexes of its scripts in the program.
    pub scripts: Range<usize>,
    pub original: TargetId,
    /// The original, then its clones in the order of their creation.
    pub instances: OrderedList<TargetId>,
}

/// Returns whether the asset called `file` is a vector costume.
pub fn is_svg_file(file: &str) -> bool {
    file.to_lowercase().ends_with(".svg")
}

/// Returns the source from which a stage decodes `costume`. Warnings about it start with `label`.
pub fn create_costume_source(program: &Program, costume: &Costume, label: String) -> CostumeSource {
    let (assets, file, conversion) = (program.assets.clone(), costume.file.clone(), costume.conversion.clone());
    let is_turbowarp = program.follows_turbowarp();
    CostumeSource {
        label,
        is_svg: is_svg_file(&file),
        bitmap_resolution: costume.bitmap_resolution,
        rotation_center: costume.rotation_center,
        bytes: Arc::new(move || {
            let bytes = assets.read(&file)?;
            let converted = match &conversion {
                Conversion::None => None,
                Conversion::Scratch2Svg => Some(scratch_stage::convert_scratch2_svg(&bytes, is_turbowarp)),
                Conversion::TextLayer(file) => {
                    assets.read(file).and_then(|text_layer| scratch_stage::merge_text_layer(&bytes, &text_layer))
                }
            };
            Some(converted.unwrap_or(bytes))
        }),
    }
}

/// Adds the fonts that `program` embeds to `stage`. Scratch ignores them.
pub fn add_custom_fonts(program: &Program, stage: &mut Stage) {
    for font in program.assets.custom_fonts().iter().filter(|_| program.dialect != Dialect::Scratch) {
        if let Some(file) = font.file.clone() {
            let assets = program.assets.clone();
            stage.add_font(FontSource { family: font.family.clone(), bytes: Arc::new(move || assets.read(&file)) });
        }
    }
}

impl SpriteState {
    /// Adds the costumes of the sprite `id` to `stage`, and with the backdrops the project's fonts. It has no instance yet.
    pub fn new(program: &Program, id: SpriteId, stage: &mut Stage) -> Self {
        if id == SpriteId::STAGE {
            add_custom_fonts(program, stage);
        }
        let sprite = &program[id];
        let sources = sprite.info.costumes.iter().map(|costume| {
            create_costume_source(program, costume, format!("{:?} of {:?}", costume.name, sprite.info.name))
        });
        Self {
            costumes: sources.map(|source| stage.add_costume(source)).collect(),
            saved_costumes: Vec::new(),
            costume_names: NameTable::new(&program.heap, sprite.costume_names.iter().copied()),
            sound_names: NameTable::new(&program.heap, sprite.sound_names.iter().copied()),
            scripts: program.scripts.partition_point(|script| script.sprite < id)
                ..program.scripts.partition_point(|script| script.sprite <= id),
            original: TargetId::default(),
            instances: OrderedList::default(),
        }
    }
}
