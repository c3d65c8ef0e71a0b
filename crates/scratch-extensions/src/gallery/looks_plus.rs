//! TurboWarp's Looks Plus extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Exact, Number};
use scratch_blocks::looks::GraphicEffect;
use scratch_blocks::results::{Deferred, Sleep, StringValue};
use scratch_runtime::{
    Extension, ExtensionInfo, GlobalContext, PendingResult, Program, StringContext, Target, TargetId, is_svg_file,
};
use scratch_value::{Heap, Value, ValueKind, math};

use crate::javascript;
use crate::text::build_bounded_string;

scratch_blocks::menu! {
    enum CostumeAttribute (ignores_case: false) {
        Width = "width", Height = "height", Format = "format", CenterX = "rotationCenterX", CenterY = "rotationCenterY",
    }
}

scratch_blocks::menu! {
    enum ContentFormat (ignores_case: false) { Text = "content", DataUri = "dataURI" }
}

scratch_blocks::menu! {
    enum FileType (ignores_case: false) { Svg = "SVG" }
}

scratch_blocks::blocks! {
    trait LooksPlusBlocks for TurboWarp {
        lmsLooksPlus_showSprite(Global, TARGET: Any): "show {}";
        lmsLooksPlus_hideSprite(Global, TARGET: Any): "hide {}";
        lmsLooksPlus_spriteVisible(ReadGlobal, TARGET: Any) -> bool: "{} visible?";
        lmsLooksPlus_setLayerTo(Global, TARGET: Any, LAYER: Number): "set layer # of {} to {}" + READS_COLORS;
        lmsLooksPlus_spriteLayerNumber(ReadGlobal, TARGET: Any) -> u32: "layer # of {}" + READS_COLORS;
        lmsLooksPlus_effectValue(ReadGlobal, EFFECT: GraphicEffect, TARGET: Any) -> f64: "{} effect of {}";
        lmsLooksPlus_targetCostumeNumber(ReadGlobal, TARGET: Any) -> u32: "# of costumes in {}";
        lmsLooksPlus_costumeAttribute(Global, ATTRIBUTE: CostumeAttribute, COSTUME: Exact) -> Value: "{} of {}" + IDEMPOTENT;
        lmsLooksPlus_snapshotStage(Global) -> Deferred: "snapshot stage" + READS_COLORS;
        lmsLooksPlus_replaceCostumeContent(Global, TYPE: FileType, COSTUME: Exact, CONTENT: Any): "set {} for {} to {}";
        lmsLooksPlus_replaceCostumeContentNew(Global, COSTUME: Exact, CONTENT: Any) -> Sleep: "set svg for {} to {}";
        lmsLooksPlus_restoreCostumeContent(Global, COSTUME: Exact): "restore content for {}";
        lmsLooksPlus_costumeContent(Global, CONTENT: ContentFormat, COSTUME: Any, TARGET: Any) -> StringValue:
            "{} of costume # {} of {}" + IDEMPOTENT;
        lmsLooksPlus_replaceColors(Allocating, COLOR1: Any, COLOR2: Any, SVG: Any) -> StringValue:
            "replace {} with {} in {}" + INTERRUPTIBLE;
        lmsLooksPlus_colorHex(Pure, COLOR: Exact) -> Value: "hex of {}";
    }
}

#[derive(Default)]
pub(crate) struct LooksPlus {
    /// The threads that wait for this frame's image.
    snapshot_requests: Vec<PendingResult>,
}

pub(crate) fn create(_: &Program) -> LooksPlus {
    LooksPlus::default()
}

impl Extension for LooksPlus {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "lmsLooksPlus",
        name: "Looks Plus",
        path: "Lily/LooksPlus.js",
        differences: "A snapshot has the stage's own size, no bubbles and other PNG bytes. A replaced SVG applies at once. The content of a bitmap is always its saved file.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn after_scripts(context: &mut GlobalContext) {
        let requests = std::mem::take(&mut context.extension_mut::<Self>().snapshot_requests);
        if !requests.is_empty() {
            let file = context.encode_stage_png();
            let uri = alloc_data_uri(context, "image/png", &file);
            requests.into_iter().for_each(|request| context.resolve(request, uri.into()));
        }
    }
}

fn alloc_data_uri(context: &mut StringContext, media_type: &str, file: &[u8]) -> StringValue {
    javascript::alloc_base64(context, &format!("data:{media_type};base64,"), file)
}

/// Returns the running target if it is called `name`, and otherwise the original of the sprite of that name.
fn find_target_id(context: &GlobalContext, name: Value) -> Option<TargetId> {
    let (program, target) = (context.program(), context.target());
    if target.is_stage() && context.heap().to_string(name) == program[target.sprite_id()].info.name {
        return Some(context.target_id());
    }
    let sprite = program.find_sprite(context.heap(), name)?;
    Some(if sprite == target.sprite_id() { context.target_id() } else { context.original_id(sprite) })
}

fn find_target(context: &GlobalContext, name: Value) -> Option<&Target> {
    context.find_target(find_target_id(context, name)?)
}

fn set_visible(context: &mut GlobalContext, name: Value, is_visible: bool) {
    if let Some(target) = find_target_id(context, name) {
        context.with_target(target, |context| context.target_mut().set_visible(is_visible));
    }
}

/// Returns the index of the running target's `costume`: a number, which wraps around, or else a name.
fn find_costume_index(context: &GlobalContext, costume: Value) -> Option<usize> {
    let costumes = &context.program()[context.target().sprite_id()].info.costumes;
    if let ValueKind::Number(number) = costume.kind() {
        let rounded = Some(math::round(number - 1.0)).filter(|rounded| rounded.is_finite()).unwrap_or(0.0);
        return Some(math::wrap(rounded, 0.0, (costumes.len() - 1) as f64) as usize)
            .filter(|&index| index < costumes.len());
    }
    let name = context.heap().to_string(costume);
    costumes.iter().position(|costume| costume.name == name)
}

/// Like [`find_costume_index`], but returns `None` for a bitmap.
fn find_vector_costume_index(context: &GlobalContext, costume: Value) -> Option<usize> {
    let costumes = &context.program()[context.target().sprite_id()].info.costumes;
    find_costume_index(context, costume).filter(|&index| is_svg_file(&costumes[index].file))
}

impl LooksPlusBlocks<GlobalContext> for LooksPlus {
    fn lmsLooksPlus_showSprite(context: &mut GlobalContext, name: Value) {
        set_visible(context, name, true);
    }

    fn lmsLooksPlus_hideSprite(context: &mut GlobalContext, name: Value) {
        set_visible(context, name, false);
    }

    fn lmsLooksPlus_spriteVisible(context: &GlobalContext, name: Value) -> bool {
        find_target(context, name).is_some_and(Target::is_visible)
    }

    fn lmsLooksPlus_setLayerTo(context: &mut GlobalContext, name: Value, layer: f64) {
        if let Some(target) = find_target_id(context, name).filter(|_| layer.is_finite()) {
            let layer_count = layer - context.get_draw_list_index(target) as f64;
            context.with_target(target, |context| context.move_drawable_forward(layer_count));
        }
    }

    fn lmsLooksPlus_spriteLayerNumber(context: &GlobalContext, name: Value) -> u32 {
        find_target_id(context, name).map_or(0, |target| context.get_draw_list_index(target) as u32)
    }

    fn lmsLooksPlus_effectValue(context: &GlobalContext, effect: Option<GraphicEffect>, name: Value) -> f64 {
        find_target(context, name).zip(effect).map_or(0.0, |(target, effect)| target.effect(effect))
    }

    fn lmsLooksPlus_targetCostumeNumber(context: &GlobalContext, name: Value) -> u32 {
        find_target(context, name).map_or(0, |target| context.program()[target.sprite_id()].info.costumes.len() as u32)
    }

    fn lmsLooksPlus_costumeAttribute(
        context: &mut GlobalContext,
        attribute: Option<CostumeAttribute>,
        costume: Value,
    ) -> Value {
        let Some(index) = find_costume_index(context, costume) else { return Value::ZERO };
        let Some(attribute) = attribute else { return Value::EMPTY };
        let size = context.get_saved_costume_size(index);
        let costume = &context.program()[context.target().sprite_id()].info.costumes[index];
        let is_svg = is_svg_file(&costume.file);
        // Scratch doubles a bitmap whose resolution is 1.
        let scale = if !is_svg && costume.bitmap_resolution == 1.0 { 2.0 } else { 1.0 };
        let center = costume.rotation_center.map_or(size.map(|side| side / 2.0), |center| center.map(|t| t * scale));
        match attribute {
            CostumeAttribute::Width => Value::number(size[0].ceil()),
            CostumeAttribute::Height => Value::number(size[1].ceil()),
            CostumeAttribute::Format => context.alloc_str(if is_svg { "svg" } else { "png" }).into(),
            CostumeAttribute::CenterX => Value::number(center[0]),
            CostumeAttribute::CenterY => Value::number(center[1]),
        }
    }

    fn lmsLooksPlus_snapshotStage(context: &mut GlobalContext) -> Deferred {
        let (deferred, request) = context.defer();
        context.extension_mut::<Self>().snapshot_requests.push(request);
        deferred
    }

    fn lmsLooksPlus_replaceCostumeContent(
        context: &mut GlobalContext,
        file_type: Option<FileType>,
        costume: Value,
        content: Value,
    ) {
        if let (Some(FileType::Svg), Some(index)) = (file_type, find_vector_costume_index(context, costume)) {
            let svg = context.heap().to_string(content);
            context.replace_costume_svg(index, &svg);
        }
    }

    fn lmsLooksPlus_replaceCostumeContentNew(context: &mut GlobalContext, costume: Value, content: Value) -> Sleep {
        Self::lmsLooksPlus_replaceCostumeContent(context, Some(FileType::Svg), costume, content);
        context.sleep_seconds(0.0)
    }

    fn lmsLooksPlus_restoreCostumeContent(context: &mut GlobalContext, costume: Value) {
        if let Some(index) = find_vector_costume_index(context, costume) {
            context.restore_costume(index);
        }
    }

    fn lmsLooksPlus_costumeContent(
        context: &mut GlobalContext,
        format: Option<ContentFormat>,
        number: Value,
        name: Value,
    ) -> StringValue {
        let (program, index) = (context.program(), javascript::to_number(context.heap(), number) - 1.0);
        let target = find_target(context, name).filter(|_| index >= 0.0 && index.fract() == 0.0);
        let costume = target.and_then(|target| program[target.sprite_id()].info.costumes.get(index as usize));
        let Some(costume) = costume else { return StringValue::EMPTY };
        let media_type = if is_svg_file(&costume.file) { "image/svg+xml" } else { "image/png" };
        let file = program.assets.read(&costume.file).unwrap_or_default();
        if format == Some(ContentFormat::Text) {
            context.alloc_str(String::from_utf8_lossy(&file).trim_prefix('\u{feff}'))
        } else {
            alloc_data_uri(context, media_type, &file)
        }
    }

    fn lmsLooksPlus_replaceColors(
        context: &mut StringContext,
        regex: Value,
        replacement: Value,
        svg: Value,
    ) -> StringValue {
        const FLAGS: &[u16] = &[b'g' as u16, b'i' as u16];
        build_bounded_string(context, [svg, regex, replacement], |patterns, [svg, regex, replacement], max_length| {
            // An invalid `regex` matches nothing.
            if patterns.test_regex(svg, regex, FLAGS) {
                patterns.replace_regex(svg, regex, FLAGS, replacement, max_length)
            } else {
                Some(svg.to_vec())
            }
        })
    }

    fn lmsLooksPlus_colorHex(_: &Heap, color: Value) -> Value {
        color
    }
}
