//! TurboWarp's Mouse Cursor extension.

use scratch_blocks::BlockSet;
use scratch_blocks::SpriteId;
use scratch_blocks::inputs::Any;
use scratch_blocks::results::StringValue;
use scratch_runtime::{Cursor, Extension, ExtensionInfo, GlobalContext, HostRequest, Program};
use scratch_value::Value;

use crate::javascript;

const KEYWORDS: &str = "none default pointer move grab grabbing text vertical-text wait progress help context-menu \
    zoom-in zoom-out crosshair cell not-allowed copy alias no-drop all-scroll col-resize row-resize n-resize e-resize \
    s-resize w-resize ne-resize nw-resize se-resize sw-resize ew-resize ns-resize nesw-resize nwse-resize";

/// A browser ignores a larger cursor.
const MAX_SIDE: u32 = 128;

scratch_blocks::blocks! {
    trait CursorBlocks for TurboWarp {
        MouseCursor_setCur(Global, cur: Any): "set cursor to {}";
        MouseCursor_setCursorImage(Global, position: Any, size: Any): "set cursor to current costume center: {} max size: {}";
        MouseCursor_hideCur(Global): "hide cursor";
        MouseCursor_getCur(Global) -> StringValue: "cursor" + IDEMPOTENT;
    }
}

#[derive(Default)]
pub(crate) struct MouseCursor {
    keyword: Option<&'static str>,
    costume: Option<CostumeCursor>,
}

#[derive(Clone, Copy, PartialEq)]
struct CostumeCursor {
    sprite: SpriteId,
    index: usize,
    /// In percent of the image's size.
    hotspot: [f64; 2],
    max_size: [f64; 2],
}

pub(crate) fn create(_: &Program) -> MouseCursor {
    MouseCursor::default()
}

impl Extension for MouseCursor {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "MouseCursor",
        name: "Mouse Cursor",
        path: "cursor.js",
        differences: "A costume cursor is not scaled up on a high-DPI display.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl MouseCursor {
    fn get_keyword(&self) -> &'static str {
        self.keyword.unwrap_or("default")
    }

    fn set_keyword(context: &mut GlobalContext, keyword: &'static str) {
        let previous =
            std::mem::replace(context.extension_mut::<Self>(), Self { keyword: Some(keyword), costume: None });
        if previous.get_keyword() != keyword || previous.costume.is_some() {
            context.request(HostRequest::SetCursor(Cursor::Named(keyword)));
        }
    }
}

/// Parses `60x12` or `77,1`. A part that is missing, negative or not a number is 0.
fn parse_pair(text: &[u16]) -> [f64; 2] {
    let mut parts = text.split(|unit| b" ,x".map(u16::from).contains(unit));
    [(); 2].map(|()| parts.next().map_or(0.0, javascript::parse_number).max(0.0))
}

impl CursorBlocks<GlobalContext> for MouseCursor {
    fn MouseCursor_setCur(context: &mut GlobalContext, name: Value) {
        if let Some(keyword) = KEYWORDS.split(' ').find(|keyword| context.heap().is_word(name, keyword)) {
            Self::set_keyword(context, keyword);
        }
    }

    fn MouseCursor_setCursorImage(context: &mut GlobalContext, position: Value, size: Value) {
        let (sprite, index) = (context.target().sprite_id(), context.target().costume());
        let [hotspot, max_size] = [position, size].map(|pair| parse_pair(&context.heap().to_utf16(pair)));
        let costume = CostumeCursor { sprite, index, hotspot, max_size };
        if context.extension_mut::<Self>().costume.replace(costume) == Some(costume) || !context.settings().is_drawn {
            return;
        }
        let image = context.rasterize_costume(max_size.map(|side| side.min((MAX_SIDE + 1).into())));
        let cursor = match image.filter(|image| image.size().iter().all(|&side| side <= MAX_SIDE)) {
            None => Cursor::Named(context.extension::<Self>().get_keyword()),
            Some(image) => {
                let locate = |axis: usize| {
                    ((hotspot[axis] / 100.0 * f64::from(image.size()[axis])) as u32).min(image.size()[axis] - 1)
                };
                Cursor::Image { hotspot: [0, 1].map(locate), image: image.into() }
            }
        };
        context.request(HostRequest::SetCursor(cursor));
    }

    fn MouseCursor_hideCur(context: &mut GlobalContext) {
        Self::set_keyword(context, "none");
    }

    fn MouseCursor_getCur(context: &mut GlobalContext) -> StringValue {
        let state = context.extension::<Self>();
        match &state.costume {
            Some(costume) => StringValue::new(context.program()[costume.sprite].costume_names[costume.index]),
            None => {
                let keyword = state.get_keyword();
                context.alloc_str(keyword)
            }
        }
    }
}
