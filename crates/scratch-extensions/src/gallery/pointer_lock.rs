//! TurboWarp's Pointerlock extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Boolean;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, HostRequest, LocalContext, Program};

scratch_blocks::blocks! {
    trait PointerLockBlocks for TurboWarp {
        pointerlock_setLocked(Global, enabled: Boolean): "set pointer lock {}";
        pointerlock_isLocked(ReadLocal) -> bool: "pointer locked?";
    }
}

#[derive(Default)]
pub(crate) struct PointerLock {
    is_enabled: bool,
}

pub(crate) fn create(_: &Program) -> PointerLock {
    PointerLock::default()
}

impl Extension for PointerLock {
    const INFO: ExtensionInfo =
        ExtensionInfo { id: "pointerlock", name: "Pointerlock", path: "pointerlock.js", differences: "" };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn after_scripts(context: &mut GlobalContext) {
        context.center_relative_mouse();
    }
}

impl PointerLockBlocks<GlobalContext> for PointerLock {
    fn pointerlock_setLocked(context: &mut GlobalContext, is_enabled: bool) {
        if std::mem::replace(&mut context.extension_mut::<Self>().is_enabled, is_enabled) != is_enabled {
            context.set_mouse_relative(is_enabled);
            context.request(HostRequest::SetPointerLock(is_enabled));
        }
    }

    fn pointerlock_isLocked(context: &LocalContext) -> bool {
        context.input().is_pointer_locked()
    }
}
