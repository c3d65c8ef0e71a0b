//! TurboWarp's Screen Resolution extension.

use scratch_blocks::BlockSet;
use scratch_runtime::{Device, Extension, ExtensionInfo, GlobalContext, Program};

scratch_blocks::blocks! {
    trait ResolutionBlocks for TurboWarp {
        shreder95resolution_getWidth(ReadGlobal) -> f64: "primary screen width";
        shreder95resolution_getHeight(ReadGlobal) -> f64: "primary screen height";
    }
}

pub(crate) struct ScreenResolution;

pub(crate) fn create(_: &Program) -> ScreenResolution {
    ScreenResolution
}

impl Extension for ScreenResolution {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "shreder95resolution",
        name: "Screen Resolution",
        path: "shreder95ua/resolution.js",
        differences: "",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn on_load(context: &mut GlobalContext) {
        context.subscribe(Device::Window);
    }
}

impl ResolutionBlocks<GlobalContext> for ScreenResolution {
    fn shreder95resolution_getWidth(context: &GlobalContext) -> f64 {
        context.window().screen_size[0].into()
    }

    fn shreder95resolution_getHeight(context: &GlobalContext) -> f64 {
        context.window().screen_size[1].into()
    }
}
