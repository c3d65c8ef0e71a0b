//! TurboWarp's Navigator extension.

use scratch_blocks::BlockSet;
use scratch_blocks::results::StringValue;
use scratch_runtime::{Device, Extension, ExtensionInfo, GlobalContext, Program};

scratch_blocks::menu! {
    enum Theme (ignores_case: false) { Dark = "dark" }
}

scratch_blocks::blocks! {
    trait NavigatorBlocks for TurboWarp {
        navigatorinfo_getOS(Global) -> StringValue: "operating system" + IDEMPOTENT;
        navigatorinfo_getPreferredColorScheme(ReadGlobal, THEME: Theme) -> bool: "user prefers {} color scheme?";
    }
    without functions {
        navigatorinfo_getBrowser() -> StringValue: "browser" = Constant(Literal::String("Chrome"));
        navigatorinfo_getMemory() -> f64: "device memory in GB" + UNAVAILABLE = Constant(Literal::Number(16.0));
        navigatorinfo_getPreferredReducedMotion() -> bool: "user prefers reduced motion?" + UNAVAILABLE =
            Constant(Literal::Bool(false));
        navigatorinfo_getPreferredContrast() -> bool: "user prefers more contrast?" + UNAVAILABLE =
            Constant(Literal::Bool(false));
    }
}

pub(crate) struct Navigator;

pub(crate) fn create(_: &Program) -> Navigator {
    Navigator
}

impl Extension for Navigator {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "navigatorinfo",
        name: "Navigator",
        path: "navigator.js",
        differences: "The browser is `Chrome`. In a deterministic run the operating system is `Linux`. X11 reports no colour scheme.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn on_load(context: &mut GlobalContext) {
        context.subscribe(Device::Window);
    }
}

impl NavigatorBlocks<GlobalContext> for Navigator {
    fn navigatorinfo_getOS(context: &mut GlobalContext) -> StringValue {
        let name = context.get_operating_system();
        context.alloc_str(name)
    }

    /// Any `theme` other than dark means light.
    fn navigatorinfo_getPreferredColorScheme(context: &GlobalContext, theme: Option<Theme>) -> bool {
        context.window().is_dark == theme.is_some()
    }
}
