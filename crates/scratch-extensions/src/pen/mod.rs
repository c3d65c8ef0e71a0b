//! The pen.

mod color;

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Number};
use scratch_runtime::{Extension, GlobalContext, LocalContext, Pen, to_rgba};
use scratch_value::Value;

use self::color::{ColorParameter, PenColor};

scratch_blocks::blocks! {
    trait PenBlocks for Scratch {
        pen_clear(Global): "erase all";
        pen_stamp(Global): "stamp";
        pen_penDown(Local): "pen down";
        pen_penUp(Local): "pen up";
        pen_setPenColorToColor(Local, COLOR: Any): "set pen color to {}";
        pen_changePenColorParamBy(Local, COLOR_PARAM: ColorParameter, VALUE: Number): "change pen {} by {}";
        pen_setPenColorParamTo(Local, COLOR_PARAM: ColorParameter, VALUE: Number): "set pen {} to {}";
        pen_changePenSizeBy(Local, SIZE: Number): "change pen size by {}";
        pen_setPenSizeTo(Local, SIZE: Number): "set pen size to {}";
        pen_setPenShadeToNumber(Local, SHADE: Number): "set pen shade to {}";
        pen_changePenShadeBy(Local, SHADE: Number): "change pen shade by {}";
        pen_setPenHueToNumber(Local, HUE: Number): "set pen hue to {}";
        pen_changePenHueBy(Local, HUE: Number): "change pen hue by {}";
    }
}

pub(crate) struct PenExtension;

#[derive(Clone)]
pub(crate) struct PenState {
    diameter: f64,
    color: PenColor,
}

impl Default for PenState {
    fn default() -> Self {
        Self { diameter: 1.0, color: PenColor::default() }
    }
}

impl Extension for PenExtension {
    type TargetState = PenState;

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn on_move(context: &mut LocalContext, from: [f64; 2]) {
        context.request_redraw();
        if context.is_pen_layer_kept() {
            let state = context.target_state::<Self>();
            let ((rgb, alpha), diameter) = (state.color.resolve(), state.diameter as f32);
            context.draw_line(Pen { rgb, alpha, diameter }, from, context.target().position());
        }
    }
}

#[inline(always)]
fn get_color(context: &mut LocalContext) -> &mut PenColor {
    &mut context.target_state::<PenExtension>().color
}

impl PenBlocks<GlobalContext> for PenExtension {
    fn pen_clear(context: &mut GlobalContext) {
        context.clear_pen_layer();
    }

    #[inline]
    fn pen_stamp(context: &mut GlobalContext) {
        context.stamp();
    }

    #[inline]
    fn pen_penDown(context: &mut LocalContext) {
        context.track_moves::<Self>(true);
        Self::on_move(context, context.target().position());
    }

    #[inline]
    fn pen_penUp(context: &mut LocalContext) {
        context.track_moves::<Self>(false);
    }

    #[inline]
    fn pen_setPenColorToColor(context: &mut LocalContext, color: Value) {
        let rgba = to_rgba(context.heap(), color);
        get_color(context).set_rgba(rgba);
    }

    #[inline]
    fn pen_changePenColorParamBy(context: &mut LocalContext, parameter: Option<ColorParameter>, change: f64) {
        get_color(context).update_parameter(parameter, |value| change + value);
    }

    #[inline]
    fn pen_setPenColorParamTo(context: &mut LocalContext, parameter: Option<ColorParameter>, value: f64) {
        get_color(context).update_parameter(parameter, |_| value);
    }

    fn pen_changePenSizeBy(context: &mut LocalContext, change: f64) {
        let diameter = context.target_state::<Self>().diameter;
        Self::pen_setPenSizeTo(context, diameter + change);
    }

    #[inline]
    fn pen_setPenSizeTo(context: &mut LocalContext, size: f64) {
        let is_unlimited = !context.settings().misc_limits || context.settings().high_quality_pen;
        context.target_state::<Self>().diameter = if is_unlimited { size.max(0.0) } else { size.clamp(1.0, 1200.0) };
    }

    fn pen_setPenShadeToNumber(context: &mut LocalContext, shade: f64) {
        get_color(context).update_shade(|_| shade);
    }

    fn pen_changePenShadeBy(context: &mut LocalContext, change: f64) {
        get_color(context).update_shade(|shade| shade + change);
    }

    fn pen_setPenHueToNumber(context: &mut LocalContext, hue: f64) {
        let color = get_color(context);
        color.update_parameter(Some(ColorParameter::Hue), |_| hue / 2.0);
        color.update_parameter(Some(ColorParameter::Transparency), |_| 0.0);
        color.update_shade(|shade| shade);
    }

    fn pen_changePenHueBy(context: &mut LocalContext, change: f64) {
        let color = get_color(context);
        color.update_parameter(Some(ColorParameter::Hue), |hue| change / 2.0 + hue);
        color.update_shade(|shade| shade);
    }
}
