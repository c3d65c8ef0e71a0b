#![allow(dead_code, reason = "each test binary uses a subset")]

use std::sync::Arc;

use scratch_stage::{CostumeSource, DrawableId, Image, SceneItem, Stage, StageOptions};

pub fn create_source(bytes: &[u8], is_svg: bool, rotation_center: Option<[f64; 2]>) -> CostumeSource {
    let bytes = bytes.to_vec();
    CostumeSource {
        label: "costume".into(),
        is_svg,
        bitmap_resolution: 2.0,
        rotation_center,
        bytes: Arc::new(move || Some(bytes.clone())),
    }
}

/// Returns a stage with one sprite, whose costume is `file`.
pub fn create_stage(options: StageOptions, file: &[u8], is_svg: bool) -> (Stage, DrawableId) {
    let mut stage = Stage::new(options);
    let costume = stage.add_costume(create_source(file, is_svg, None));
    let sprite = stage.add_sprite(costume);
    stage.mark_drawn();
    (stage, sprite)
}

/// Returns the pixels of the costume in `file` at full size, and its warnings.
pub fn rasterize_costume(options: StageOptions, file: &[u8], is_svg: bool) -> (Arc<Image>, Vec<String>) {
    let (mut stage, _) = create_stage(options, file, is_svg);
    let [SceneItem::Costume(appearance)] = stage.scene()[..] else {
        panic!("the scene must have exactly one sprite");
    };
    (stage.get_costume_image(appearance.costume, appearance.sampling(1.0).level), stage.take_warnings())
}
