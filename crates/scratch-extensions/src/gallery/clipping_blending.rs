//! TurboWarp's Clipping & Blending extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Any;
use scratch_blocks::results::StringValue;
use scratch_runtime::{BlendMode, Extension, ExtensionInfo, GlobalContext, LocalContext, Program, Rect, TargetId};
use scratch_value::Value;

use crate::javascript;

scratch_blocks::menu! {
    enum Blending (ignores_case: false) {
        Default = "default",
        Behind = "default behind",
        Additive = "additive",
        AdditiveWithAlpha = "additive with alpha",
        Subtract = "subtract",
        SubtractWithAlpha = "subtract with alpha",
        Multiply = "multiply",
        Invert = "invert",
        Mask = "mask",
        Erase = "erase",
    }
}

scratch_blocks::menu! {
    enum BoxProperty (ignores_case: false) {
        Width = "width", Height = "height", Left = "min x", Bottom = "min y", Right = "max x", Top = "max y",
    }
}

scratch_blocks::menu! {
    enum Switch (ignores_case: false) { On = "on", Off = "off" }
}

// The commands are global because a worker's pen lines carry no clip box or blend mode.
scratch_blocks::blocks! {
    trait ClippingBlocks for TurboWarp {
        xeltallivclipblend_setClipbox(Global, X1: Any, Y1: Any, X2: Any, Y2: Any):
            "set clipping box x1: {} y1: {} x2: {} y2: {}";
        xeltallivclipblend_clearClipbox(Global): "clear clipping box";
        xeltallivclipblend_getClipbox(ReadLocal, PROP: BoxProperty) -> Value: "clipping box {}";
        xeltallivclipblend_setBlend2(Global, BLENDMODE: Blending): "use {} blending";
        xeltallivclipblend_setBlend(Global, BLENDMODE: Blending): "use {} blending (old)";
        xeltallivclipblend_getBlend(Local) -> StringValue: "blending" + IDEMPOTENT;
        xeltallivclipblend_setAdditiveBlend(Global, STATE: Switch): "turn additive blending {}";
        xeltallivclipblend_getAdditiveBlend(ReadLocal) -> bool: "is additive blending on?";
    }
}

pub(crate) struct ClippingBlending;

#[derive(Clone, Copy)]
pub(crate) struct Style {
    clip_box: Option<Rect>,
    blending: Blending,
    /// Whether one of the hidden blocks set `blending`. Their modes also change the pen layer's alpha.
    is_legacy: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { clip_box: None, blending: Blending::Default, is_legacy: false }
    }
}

impl Style {
    /// Returns the blend mode on the stage, then on the pen layer.
    fn get_blend_modes(self) -> [BlendMode; 2] {
        match self.blending {
            Blending::Additive if self.is_legacy => [BlendMode::AddWithAlpha; 2],
            Blending::Subtract if self.is_legacy => [BlendMode::Subtract, BlendMode::SubtractWithAlpha],
            Blending::Invert if self.is_legacy => [BlendMode::Invert, BlendMode::InvertWithAlpha],
            Blending::Default => [BlendMode::Normal; 2],
            Blending::Behind => [BlendMode::Behind; 2],
            Blending::Additive => [BlendMode::Add; 2],
            Blending::AdditiveWithAlpha => [BlendMode::AddWithAlpha; 2],
            Blending::Subtract => [BlendMode::Subtract; 2],
            Blending::SubtractWithAlpha => [BlendMode::SubtractWithAlpha; 2],
            Blending::Multiply => [BlendMode::Multiply; 2],
            Blending::Invert => [BlendMode::Invert; 2],
            Blending::Mask => [BlendMode::Mask; 2],
            Blending::Erase => [BlendMode::Erase; 2],
        }
    }
}

pub(crate) fn create(_: &Program) -> ClippingBlending {
    ClippingBlending
}

impl Extension for ClippingBlending {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "xeltallivclipblend",
        name: "Clipping & Blending",
        path: "Xeltalliv/clippingblending.js",
        differences: "Where a blend mode makes the stage transparent, black shows through, as in a packaged game.",
    };
    type TargetState = Style;

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn on_load(context: &mut GlobalContext) {
        context.enable_pen_blending();
    }

    fn on_clone(context: &mut GlobalContext, source: TargetId) {
        *context.target_state::<Self>() = context.with_target(source, |context| get_style(context));
    }

    fn on_stop_all(context: &mut GlobalContext) {
        for target in Vec::from_iter(context.iter_targets()) {
            context.with_target(target, |context| update_style(context, |style| *style = Style::default()));
        }
    }
}

fn get_style(context: &LocalContext) -> Style {
    context.find_target_state::<ClippingBlending>().copied().unwrap_or_default()
}

fn update_style(context: &mut GlobalContext, update: impl FnOnce(&mut Style)) {
    if context.target().is_stage() {
        return;
    }
    let style = context.target_state::<ClippingBlending>();
    update(style);
    let (clip_box, [blend_mode, pen_blend_mode]) = (style.clip_box, style.get_blend_modes());
    context.set_compositing(clip_box, blend_mode, pen_blend_mode);
    if context.target().is_visible() {
        context.request_redraw();
    }
}

fn set_blending(context: &mut GlobalContext, blending: Option<Blending>, is_legacy: bool) {
    if let Some(blending) = blending {
        update_style(context, |style| *style = Style { blending, is_legacy, ..*style });
    }
}

impl ClippingBlocks<GlobalContext> for ClippingBlending {
    fn xeltallivclipblend_setClipbox(context: &mut GlobalContext, x1: Value, y1: Value, x2: Value, y2: Value) {
        let [x1, y1, x2, y2] = [x1, y1, x2, y2].map(|value| javascript::to_number(context.heap(), value));
        let [[left, right], [bottom, top]] = [[x1, x2], [y1, y2]]
            .map(|[a, b]| if a.is_nan() || b.is_nan() { [f64::NAN; 2] } else { [a.min(b), a.max(b)] });
        update_style(context, |style| style.clip_box = Some(Rect { left, right, bottom, top }));
    }

    fn xeltallivclipblend_clearClipbox(context: &mut GlobalContext) {
        update_style(context, |style| style.clip_box = None);
    }

    fn xeltallivclipblend_getClipbox(context: &LocalContext, property: Option<BoxProperty>) -> Value {
        let (Some(rect), Some(property)) = (get_style(context).clip_box, property) else { return Value::EMPTY };
        Value::number(match property {
            BoxProperty::Width => rect.right - rect.left,
            BoxProperty::Height => rect.top - rect.bottom,
            BoxProperty::Left => rect.left,
            BoxProperty::Bottom => rect.bottom,
            BoxProperty::Right => rect.right,
            BoxProperty::Top => rect.top,
        })
    }

    fn xeltallivclipblend_setBlend2(context: &mut GlobalContext, blending: Option<Blending>) {
        set_blending(context, blending, false);
    }

    fn xeltallivclipblend_setBlend(context: &mut GlobalContext, blending: Option<Blending>) {
        let items = [Blending::Default, Blending::Additive, Blending::Subtract, Blending::Multiply, Blending::Invert];
        set_blending(context, blending.filter(|blending| items.contains(blending)), true);
    }

    fn xeltallivclipblend_getBlend(context: &mut LocalContext) -> StringValue {
        let name = get_style(context).blending.name();
        context.alloc_str(name)
    }

    fn xeltallivclipblend_setAdditiveBlend(context: &mut GlobalContext, state: Option<Switch>) {
        let blending = state.map(|state| if state == Switch::On { Blending::Additive } else { Blending::Default });
        set_blending(context, blending, true);
    }

    fn xeltallivclipblend_getAdditiveBlend(context: &LocalContext) -> bool {
        matches!(get_style(context).blending, Blending::Additive | Blending::AdditiveWithAlpha)
    }
}
