//! TurboWarp's Battery extension.

use scratch_blocks::BlockSet;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program};

scratch_blocks::blocks! {
    trait BatteryBlocks for TurboWarp {}
    without functions {
        battery_charging() -> bool: "charging?" + UNAVAILABLE = Constant(Literal::Bool(true));
        battery_level() -> f64: "battery level" + UNAVAILABLE = Constant(Literal::Number(100.0));
        battery_chargeTime() -> f64: "seconds until charged" + UNAVAILABLE = Constant(Literal::Number(0.0));
        battery_dischargeTime() -> f64: "seconds until empty" + UNAVAILABLE = Constant(Literal::Number(f64::INFINITY));
        battery_chargingChanged(): "when charging changed" + UNAVAILABLE = EventHat;
        battery_levelChanged(): "when battery level changed" + UNAVAILABLE = EventHat;
        battery_chargeTimeChanged(): "when time until charged changed" + UNAVAILABLE = EventHat;
        battery_dischargeTimeChanged(): "when time until empty changed" + UNAVAILABLE = EventHat;
    }
}

pub(crate) struct Battery;

pub(crate) fn create(_: &Program) -> Battery {
    Battery
}

impl Extension for Battery {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "battery",
        name: "Battery",
        path: "battery.js",
        differences: "The computer always counts as one without a battery.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl BatteryBlocks<GlobalContext> for Battery {}
