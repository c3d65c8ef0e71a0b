//! TurboWarp's Notifications extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Any;
use scratch_blocks::results::{Deferred, Sleep};
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program};
use scratch_value::Value;

scratch_blocks::blocks! {
    trait NotificationBlocks for TurboWarp {
        mdwaltersnotifications_requestPermission(Global) -> Sleep: "request notification permission" + UNAVAILABLE;
        mdwaltersnotifications_hasPermission(Global) -> Deferred: "has notification permission?" + UNAVAILABLE;
        mdwaltersnotifications_showNotification(Global, text: Any): "create notification with text {}" + UNAVAILABLE;
    }
    without functions {
        mdwaltersnotifications_closeNotification(): "close notification" + UNAVAILABLE = NoOp;
    }
}

#[derive(Default)]
pub(crate) struct Notifications {
    /// The first frame in which permission was requested. It is denied once that frame has ended.
    request_frame: Option<u64>,
}

pub(crate) fn create(_: &Program) -> Notifications {
    Notifications::default()
}

impl Extension for Notifications {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "mdwaltersnotifications",
        name: "Notifications",
        path: "mdwalters/notifications.js",
        differences: "Permission is always denied.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

/// Requests permission, and returns whether it has already been denied.
fn request_permission(context: &mut GlobalContext) -> bool {
    let frame = context.frame_count();
    *context.extension_mut::<Notifications>().request_frame.get_or_insert(frame) < frame
}

impl NotificationBlocks<GlobalContext> for Notifications {
    fn mdwaltersnotifications_requestPermission(context: &mut GlobalContext) -> Sleep {
        request_permission(context);
        context.sleep_until_next_frame()
    }

    fn mdwaltersnotifications_hasPermission(context: &mut GlobalContext) -> Deferred {
        if request_permission(context) { context.report(Value::FALSE) } else { context.report_next_frame(Value::FALSE) }
    }

    fn mdwaltersnotifications_showNotification(context: &mut GlobalContext, _text: Value) {
        request_permission(context);
    }
}
