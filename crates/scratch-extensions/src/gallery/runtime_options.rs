//! TurboWarp's Runtime Options extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Boolean, Number};
use scratch_blocks::results::Terminate;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, LocalContext, Program, Setting};
use scratch_value::Value;

const MAX_FRAME_RATE: f64 = 250.0;

scratch_blocks::menu! {
    enum Switch (ignores_case: false) {
        Turbo = "turbo mode", Interpolation = "interpolation", NoFencing = "remove fencing",
        NoMiscLimits = "remove misc limits", HighQualityPen = "high quality pen",
    }
}

scratch_blocks::menu! {
    enum Dimension (ignores_case: false) { Width = "width", Height = "height" }
}

scratch_blocks::blocks! {
    trait RuntimeOptionBlocks for TurboWarp {
        runtimeoptions_getEnabled(ReadGlobal, thing: Switch) -> bool: "{} enabled?";
        runtimeoptions_setEnabled(Global, thing: Switch, enabled: Boolean): "set {} to {}";
        runtimeoptions_getFramerate(ReadGlobal) -> f64: "framerate limit";
        runtimeoptions_setFramerate(Global, fps: Number): "set framerate limit to {}";
        runtimeoptions_getCloneLimit(ReadGlobal) -> f64: "clone limit";
        runtimeoptions_setCloneLimit(Global, limit: Number): "set clone limit to {}";
        runtimeoptions_getDimension(ReadLocal, dimension: Dimension) -> u32: "stage {}";
        runtimeoptions_setDimensions(Global, width: Number, height: Number): "set stage size width: {} height: {}";
        runtimeoptions_setUsername(Global, username: Any): "set username to {}";
        runtimeoptions_greenFlag(Global) -> Terminate: "run green flag";
    }
    without functions {
        runtimeoptions_whenChange(WHAT: Any): "when {} changed" = EventHat;
    }
}

#[derive(Default)]
pub(crate) struct RuntimeOptions {
    /// As it was set, which may be a fraction, negative or infinite.
    clone_limit: f64,
    is_interpolated: bool,
}

pub(crate) fn create(_: &Program) -> RuntimeOptions {
    RuntimeOptions::default()
}

impl Extension for RuntimeOptions {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "runtimeoptions",
        name: "Runtime Options",
        path: "runtime-options.js",
        differences: "Interpolation is reported as it was set, but frames are not interpolated.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn on_load(context: &mut GlobalContext) {
        let max_clones = context.settings().max_clones;
        let clone_limit = if max_clones == usize::MAX { f64::INFINITY } else { max_clones as f64 };
        let is_interpolated = context.program().settings.interpolation == Some(true);
        *context.extension_mut::<Self>() = Self { clone_limit, is_interpolated };
    }

    fn on_setting_change(context: &mut GlobalContext, setting: Setting) {
        let name = match setting {
            Setting::Turbo => Switch::Turbo.name(),
            Setting::Interpolation => Switch::Interpolation.name(),
            Setting::Fencing => Switch::NoFencing.name(),
            Setting::MiscLimits => Switch::NoMiscLimits.name(),
            Setting::HighQualityPen => Switch::HighQualityPen.name(),
            Setting::FrameRate => "framerate",
            Setting::CloneLimit => "clone limit",
            Setting::StageSize => "stage size",
            Setting::Username => "username",
        };
        context.start_hats(&runtimeoptions_whenChange, Some(name));
    }
}

impl RuntimeOptionBlocks<GlobalContext> for RuntimeOptions {
    fn runtimeoptions_getEnabled(context: &GlobalContext, switch: Option<Switch>) -> bool {
        switch.is_some_and(|switch| match switch {
            Switch::Turbo => context.settings().turbo,
            Switch::Interpolation => context.extension::<Self>().is_interpolated,
            Switch::NoFencing => !context.settings().fencing,
            Switch::NoMiscLimits => !context.settings().misc_limits,
            Switch::HighQualityPen => context.settings().high_quality_pen,
        })
    }

    /// Fencing and the limits report only a real change, and the others every assignment.
    fn runtimeoptions_setEnabled(context: &mut GlobalContext, switch: Option<Switch>, is_on: bool) {
        let is_changed = Self::runtimeoptions_getEnabled(context, switch) != is_on;
        let setting = match switch {
            Some(Switch::Turbo) => return context.set_turbo(is_on),
            Some(Switch::Interpolation) => {
                context.extension_mut::<Self>().is_interpolated = is_on;
                Setting::Interpolation
            }
            Some(Switch::NoFencing) if is_changed => {
                context.set_fencing(!is_on);
                Setting::Fencing
            }
            Some(Switch::NoMiscLimits) if is_changed => {
                context.set_misc_limits(!is_on);
                Setting::MiscLimits
            }
            Some(Switch::HighQualityPen) => {
                context.set_high_quality_pen(is_on);
                Setting::HighQualityPen
            }
            _ => return,
        };
        context.notify_setting_change(setting);
    }

    fn runtimeoptions_getFramerate(context: &GlobalContext) -> f64 {
        context.frame_rate()
    }

    fn runtimeoptions_setFramerate(context: &mut GlobalContext, frame_rate: f64) {
        context.set_frame_rate(if frame_rate < 0.0 { 1.0 } else { frame_rate.min(MAX_FRAME_RATE) });
        context.notify_setting_change(Setting::FrameRate);
    }

    fn runtimeoptions_getCloneLimit(context: &GlobalContext) -> f64 {
        context.extension::<Self>().clone_limit
    }

    fn runtimeoptions_setCloneLimit(context: &mut GlobalContext, limit: f64) {
        context.set_max_clones(limit.ceil() as usize);
        if std::mem::replace(&mut context.extension_mut::<Self>().clone_limit, limit) != limit {
            context.notify_setting_change(Setting::CloneLimit);
        }
    }

    fn runtimeoptions_getDimension(context: &LocalContext, dimension: Option<Dimension>) -> u32 {
        dimension.map_or(0, |dimension| context.settings().stage_size[dimension as usize])
    }

    fn runtimeoptions_setDimensions(context: &mut GlobalContext, width: f64, height: f64) {
        if context.set_stage_size([width, height]) {
            context.notify_setting_change(Setting::StageSize);
        }
    }

    fn runtimeoptions_setUsername(context: &mut GlobalContext, username: Value) {
        if context.set_username(username) {
            context.notify_setting_change(Setting::Username);
        }
    }

    fn runtimeoptions_greenFlag(context: &mut GlobalContext) -> Terminate {
        context.click_green_flag();
        Terminate(true)
    }
}
