//! TurboWarp's Files extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Any;
use scratch_blocks::results::{Deferred, Sleep};
use scratch_runtime::{Device, Extension, ExtensionInfo, GlobalContext, Program, Prompt};
use scratch_value::Value;

use crate::javascript;

scratch_blocks::menu! {
    enum Encoding (ignores_case: false) { Text = "text" }
}

scratch_blocks::menu! {
    enum OpenMode (ignores_case: false) { Modal = "modal", Selector = "selector", OnlySelector = "only-selector" }
}

scratch_blocks::blocks! {
    trait FileBlocks for TurboWarp {
        files_showPicker(Global) -> Deferred: "open a file";
        files_showPickerExtensions(Global, extension: Any) -> Deferred: "open a {} file";
        files_showPickerAs(Global, r#as: Encoding) -> Deferred: "open a file as {}";
        files_showPickerExtensionsAs(Global, extension: Any, r#as: Encoding) -> Deferred: "open a {} file as {}";
        files_download(Global, text: Any, file: Any) -> Sleep: "download {} as {}";
        files_downloadURL(Global, url: Any, file: Any) -> Sleep: "download URL {} as {}";
        files_setOpenMode(Global, mode: OpenMode): "set open file selector mode to {}";
    }
}

#[derive(Default)]
pub(crate) struct Files {
    opens_selector: bool,
}

pub(crate) fn create(_: &Program) -> Files {
    Files::default()
}

impl Extension for Files {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "files",
        name: "Files",
        path: "files.js",
        differences: "Only `data:` URLs can be downloaded. Saving asks first. The selector mode `only show selector` shows the dialog in the window too.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn on_load(context: &mut GlobalContext) {
        context.subscribe(Device::Dialogs);
    }

    fn on_stop_all(context: &mut GlobalContext) {
        context.withdraw_prompts(|prompt| matches!(prompt, Prompt::OpenFile { .. }));
    }
}

fn save_file(context: &mut GlobalContext, contents: Vec<u8>, name: Value) -> Sleep {
    context.wait_for_prompt(Prompt::SaveFile { name: context.heap().to_string(name), contents: contents.into() })
}

impl FileBlocks<GlobalContext> for Files {
    fn files_showPicker(context: &mut GlobalContext) -> Deferred {
        Self::files_showPickerExtensions(context, Value::EMPTY)
    }

    fn files_showPickerExtensions(context: &mut GlobalContext, accept: Value) -> Deferred {
        Self::files_showPickerExtensionsAs(context, accept, Some(Encoding::Text))
    }

    fn files_showPickerAs(context: &mut GlobalContext, encoding: Option<Encoding>) -> Deferred {
        Self::files_showPickerExtensionsAs(context, Value::EMPTY, encoding)
    }

    /// Any `encoding` other than text means a `data:` URL.
    fn files_showPickerExtensionsAs(
        context: &mut GlobalContext,
        accept: Value,
        encoding: Option<Encoding>,
    ) -> Deferred {
        let (accept, opens_selector) = (context.heap().to_string(accept), context.extension::<Self>().opens_selector);
        context.show_prompt(Prompt::OpenFile { accept, as_data_url: encoding.is_none(), opens_selector })
    }

    fn files_download(context: &mut GlobalContext, text: Value, name: Value) -> Sleep {
        save_file(context, context.heap().to_string(text).into(), name)
    }

    fn files_downloadURL(context: &mut GlobalContext, url: Value, name: Value) -> Sleep {
        match javascript::decode_data_url(&context.heap().to_string(url)) {
            Some(contents) => save_file(context, contents, name),
            None => context.sleep_until_next_frame(),
        }
    }

    fn files_setOpenMode(context: &mut GlobalContext, mode: Option<OpenMode>) {
        if let Some(mode) = mode {
            context.extension_mut::<Self>().opens_selector = mode != OpenMode::Modal;
        }
    }
}
