//! TurboWarp's Ask Before Closing Tab extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Boolean;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, HostRequest, Program};

scratch_blocks::blocks! {
    trait CloseControlBlocks for TurboWarp {
        xmerclosecontrol_setControl(Global, OPTION: Boolean): "set ask before closing tab to {}";
        xmerclosecontrol_getControl(ReadGlobal) -> bool: "ask before closing tab enabled?";
    }
}

#[derive(Default)]
pub(crate) struct CloseControl {
    is_enabled: bool,
}

pub(crate) fn create(_: &Program) -> CloseControl {
    CloseControl::default()
}

impl Extension for CloseControl {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "xmerclosecontrol",
        name: "Ask Before Closing Tab",
        path: "XmerOriginals/closecontrol.js",
        differences: "",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl CloseControlBlocks<GlobalContext> for CloseControl {
    fn xmerclosecontrol_setControl(context: &mut GlobalContext, is_enabled: bool) {
        if std::mem::replace(&mut context.extension_mut::<Self>().is_enabled, is_enabled) != is_enabled {
            context.request(HostRequest::SetCloseConfirmation(is_enabled));
        }
    }

    fn xmerclosecontrol_getControl(context: &GlobalContext) -> bool {
        context.extension::<Self>().is_enabled
    }
}
