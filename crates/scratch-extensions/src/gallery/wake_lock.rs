//! TurboWarp's Wake Lock extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Boolean;
use scratch_blocks::results::Sleep;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program};

scratch_blocks::blocks! {
    trait WakeLockBlocks for TurboWarp {
        dninwakelock_setWakeLock(Global, enabled: Boolean) -> Sleep: "turn wake lock {}" + UNAVAILABLE;
        dninwakelock_isLocked(ReadGlobal) -> bool: "is wake lock active?" + UNAVAILABLE;
    }
}

#[derive(Default)]
pub(crate) struct WakeLock {
    is_requested: bool,
    /// `is_requested` at the start of this frame.
    is_active: bool,
}

pub(crate) fn create(_: &Program) -> WakeLock {
    WakeLock::default()
}

impl Extension for WakeLock {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "dninwakelock",
        name: "Wake Lock",
        path: "DNin/wake-lock.js",
        differences: "The lock is reported as set, but the computer may still sleep.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn on_frame(context: &mut GlobalContext) {
        let state = context.extension_mut::<Self>();
        state.is_active = state.is_requested;
    }

    fn on_stop_all(context: &mut GlobalContext) {
        context.extension_mut::<Self>().is_requested = false;
    }
}

impl WakeLockBlocks<GlobalContext> for WakeLock {
    fn dninwakelock_setWakeLock(context: &mut GlobalContext, is_requested: bool) -> Sleep {
        let was_requested = std::mem::replace(&mut context.extension_mut::<Self>().is_requested, is_requested);
        if was_requested == is_requested { Sleep(false) } else { context.sleep_until_next_frame() }
    }

    fn dninwakelock_isLocked(context: &GlobalContext) -> bool {
        context.extension::<Self>().is_active
    }
}
