//! TurboWarp's Clipboard extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Any;
use scratch_blocks::results::{Deferred, StringValue};
use scratch_runtime::{
    Device, DeviceEvent, Extension, ExtensionInfo, GlobalContext, HostRequest, Input, Program, Prompt,
};
use scratch_value::Value;

scratch_blocks::blocks! {
    trait ClipboardBlocks for TurboWarp {
        clipboard_setClipboard(Global, TEXT: Any): "copy to clipboard: {}";
        clipboard_resetClipboard(Global): "reset clipboard";
        clipboard_clipboard(Global) -> Deferred: "clipboard";
        clipboard_getLastPastedText(ReadGlobal) -> StringValue: "last pasted text";
    }
    without functions {
        clipboard_whenCopied(): "when something is copied" = EventHat;
        clipboard_whenPasted(): "when something is pasted" = EventHat;
    }
}

#[derive(Default)]
pub(crate) struct Clipboard {
    pasted_text: Option<Value>,
}

pub(crate) fn create(_: &Program) -> Clipboard {
    Clipboard::default()
}

impl Extension for Clipboard {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "clipboard",
        name: "Clipboard",
        path: "clipboard.js",
        differences: "Reading and writing each ask once, and work only while the window has the focus.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn visit_values(&self, visit: &mut dyn FnMut(&[Value])) {
        visit(self.pasted_text.as_slice());
    }

    fn on_load(context: &mut GlobalContext) {
        context.subscribe(Device::Dialogs);
        context.subscribe(Device::Clipboard);
    }

    fn on_input(context: &mut GlobalContext, input: &Input) {
        match input {
            Input::Device(DeviceEvent::Copy) => context.start_hats(&clipboard_whenCopied, None),
            Input::Device(DeviceEvent::Paste(text)) => {
                context.extension_mut::<Self>().pasted_text = Some(context.alloc_str(text).into());
                context.start_hats(&clipboard_whenPasted, None);
            }
            _ => {}
        }
    }
}

impl ClipboardBlocks<GlobalContext> for Clipboard {
    fn clipboard_setClipboard(context: &mut GlobalContext, text: Value) {
        context.request(HostRequest::WriteClipboard(context.heap().to_string(text)));
    }

    fn clipboard_resetClipboard(context: &mut GlobalContext) {
        Self::clipboard_setClipboard(context, Value::EMPTY);
    }

    fn clipboard_clipboard(context: &mut GlobalContext) -> Deferred {
        context.show_prompt(Prompt::ReadClipboard)
    }

    fn clipboard_getLastPastedText(context: &GlobalContext) -> StringValue {
        context.extension::<Self>().pasted_text.map_or(StringValue::EMPTY, StringValue::new)
    }
}
