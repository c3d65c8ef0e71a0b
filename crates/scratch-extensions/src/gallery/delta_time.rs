//! TurboWarp's Delta Time extension.

use scratch_blocks::BlockSet;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program};
use scratch_value::math;

scratch_blocks::blocks! {
    trait DeltaTimeBlocks for TurboWarp {
        dtbyxeroname_dt(ReadGlobal) -> f64: "ΔT";
        dtbyxeroname_fps(ReadGlobal) -> f64: "fps";
    }
}

#[derive(Default)]
pub(crate) struct DeltaTime {
    seconds: f64,
    /// The time of the previous frame, in milliseconds.
    previous_time: f64,
}

pub(crate) fn create(_: &Program) -> DeltaTime {
    DeltaTime::default()
}

impl Extension for DeltaTime {
    const INFO: ExtensionInfo =
        ExtensionInfo { id: "dtbyxeroname", name: "Delta Time", path: "XeroName/Deltatime.js", differences: "" };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn before_scripts(context: &mut GlobalContext) {
        let (time, frame_rate) = (context.frame_time(), context.frame_rate());
        let state = context.extension_mut::<Self>();
        let previous_time = std::mem::replace(&mut state.previous_time, time);
        state.seconds = if previous_time == 0.0 { 1.0 / frame_rate } else { (time - previous_time) / 1000.0 };
    }
}

impl DeltaTimeBlocks<GlobalContext> for DeltaTime {
    fn dtbyxeroname_dt(context: &GlobalContext) -> f64 {
        context.extension::<Self>().seconds
    }

    fn dtbyxeroname_fps(context: &GlobalContext) -> f64 {
        let rate = 1.0 / Self::dtbyxeroname_dt(context);
        if rate.is_finite() { math::to_fixed(rate, 2).parse().unwrap_or(rate) } else { rate }
    }
}
