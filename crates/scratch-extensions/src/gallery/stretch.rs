//! TurboWarp's Stretch extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Number;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, LocalContext, Program, TargetId};

scratch_blocks::blocks! {
    trait StretchBlocks for TurboWarp {
        stretch_setStretch(Local, X: Number, Y: Number): "set stretch to x: {} y: {}";
        stretch_changeStretch(Local, DX: Number, DY: Number): "change stretch by x: {} y: {}";
        stretch_setStretchX(Local, X: Number): "set stretch x to {}";
        stretch_setStretchY(Local, Y: Number): "set stretch y to {}";
        stretch_changeStretchX(Local, DX: Number): "change stretch x by {}";
        stretch_changeStretchY(Local, DY: Number): "change stretch y by {}";
        stretch_getX(ReadLocal) -> f64: "x stretch";
        stretch_getY(ReadLocal) -> f64: "y stretch";
    }
}

pub(crate) struct Stretch;

/// A target's stretch along x and y.
#[derive(Clone, Copy)]
pub(crate) struct Percentages([f64; 2]);

impl Default for Percentages {
    fn default() -> Self {
        Self([100.0; 2])
    }
}

pub(crate) fn create(_: &Program) -> Stretch {
    Stretch
}

impl Extension for Stretch {
    const INFO: ExtensionInfo = ExtensionInfo { id: "stretch", name: "Stretch", path: "stretch.js", differences: "" };
    type TargetState = Percentages;

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    /// A clone has its source's drawable, but the stretch of its sprite's original.
    fn on_clone(context: &mut GlobalContext, _: TargetId) {
        update_stretch(context, |stretch| stretch);
    }
}

fn get_stretch(context: &LocalContext) -> [f64; 2] {
    context.find_target_state::<Stretch>().copied().unwrap_or_default().0
}

fn update_stretch(context: &mut LocalContext, update: impl FnOnce([f64; 2]) -> [f64; 2]) {
    let Percentages(stretch) = context.target_state::<Stretch>();
    *stretch = update(*stretch);
    let factors = stretch.map(|percent| percent / 100.0);
    context.target_mut().set_stretch(factors);
}

impl StretchBlocks<GlobalContext> for Stretch {
    fn stretch_setStretch(context: &mut LocalContext, x: f64, y: f64) {
        update_stretch(context, |_| [x, y]);
    }

    fn stretch_changeStretch(context: &mut LocalContext, dx: f64, dy: f64) {
        update_stretch(context, |[x, y]| [x + dx, y + dy]);
    }

    fn stretch_setStretchX(context: &mut LocalContext, x: f64) {
        update_stretch(context, |[_, y]| [x, y]);
    }

    fn stretch_setStretchY(context: &mut LocalContext, y: f64) {
        update_stretch(context, |[x, _]| [x, y]);
    }

    fn stretch_changeStretchX(context: &mut LocalContext, dx: f64) {
        update_stretch(context, |[x, y]| [x + dx, y]);
    }

    fn stretch_changeStretchY(context: &mut LocalContext, dy: f64) {
        update_stretch(context, |[x, y]| [x, y + dy]);
    }

    fn stretch_getX(context: &LocalContext) -> f64 {
        get_stretch(context)[0]
    }

    fn stretch_getY(context: &LocalContext) -> f64 {
        get_stretch(context)[1]
    }
}
