//! TurboWarp's Iframe extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Boolean, Number};
use scratch_blocks::results::{Sleep, StringValue};
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program};
use scratch_value::Value;

scratch_blocks::menu! {
    enum Property (ignores_case: false) {
        Visible = "visible", X = "x", Y = "y", Width = "width", Height = "height",
        Interactive = "interactive", ResizeBehavior = "resize behavior",
    }
}

scratch_blocks::menu! {
    enum ResizeBehavior (ignores_case: false) { Scale = "scale", Viewport = "viewport" }
}

scratch_blocks::blocks! {
    trait IframeBlocks for TurboWarp {
        iframe_display(Global, URL: Any) -> Sleep: "show website {}" + UNAVAILABLE;
        iframe_displayHTML(Global, HTML: Any) -> Sleep: "show HTML {}" + UNAVAILABLE;
        iframe_get(Global, MENU: Property) -> Value: "iframe {}" + IDEMPOTENT + UNAVAILABLE;
        iframe_setX(Global, X: Number): "set iframe x position to {}" + UNAVAILABLE;
        iframe_setY(Global, Y: Number): "set iframe y position to {}" + UNAVAILABLE;
        iframe_setWidth(Global, WIDTH: Number): "set iframe width to {}" + UNAVAILABLE;
        iframe_setHeight(Global, HEIGHT: Number): "set iframe height to {}" + UNAVAILABLE;
        iframe_setInteractive(Global, INTERACTIVE: Boolean): "set iframe interactive to {}" + UNAVAILABLE;
        iframe_setResize(Global, RESIZE: ResizeBehavior): "set iframe resize behavior to {}" + UNAVAILABLE;
    }
    without functions {
        iframe_show(): "show iframe" + UNAVAILABLE = NoOp;
        iframe_hide(): "hide iframe" + UNAVAILABLE = NoOp;
        iframe_close(): "close iframe" + UNAVAILABLE = NoOp;
        iframe_sendMessage(MESSAGE: Any): "send message {} to iframe" + UNAVAILABLE = NoOp;
        iframe_whenMessage(): "when message received from iframe" + UNAVAILABLE = EventHat;
        iframe_iframeMessage() -> StringValue: "iframe message" + UNAVAILABLE = Constant(Literal::String(""));
        iframe_sendMessageParent(MESSAGE: Any): "send message {} to parent window" + UNAVAILABLE = NoOp;
        iframe_whenMessageParent(): "when message received from parent window" + UNAVAILABLE = EventHat;
        iframe_parentMessage() -> StringValue: "parent window message" + UNAVAILABLE = Constant(Literal::String(""));
    }
}

pub(crate) struct Iframe {
    position: [f64; 2],
    /// A negative side is the stage's.
    size: [f64; 2],
    is_interactive: bool,
    resize_behavior: ResizeBehavior,
}

impl Default for Iframe {
    fn default() -> Self {
        Self { position: [0.0; 2], size: [-1.0; 2], is_interactive: true, resize_behavior: ResizeBehavior::Scale }
    }
}

pub(crate) fn create(_: &Program) -> Iframe {
    Iframe::default()
}

impl Extension for Iframe {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "iframe",
        name: "Iframe",
        path: "iframe.js",
        differences: "Permission to embed is always denied, so nothing is shown.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl IframeBlocks<GlobalContext> for Iframe {
    fn iframe_display(context: &mut GlobalContext, _url: Value) -> Sleep {
        context.sleep_until_next_frame()
    }

    fn iframe_displayHTML(context: &mut GlobalContext, _html: Value) -> Sleep {
        context.sleep_until_next_frame()
    }

    fn iframe_get(context: &mut GlobalContext, property: Option<Property>) -> Value {
        let (&Self { position, size, is_interactive, resize_behavior }, stage_size) =
            (context.extension(), context.settings().stage_size);
        let get_side =
            |axis: usize| Value::number(if size[axis] >= 0.0 { size[axis] } else { stage_size[axis].into() });
        match property {
            Some(Property::Visible) => Value::FALSE,
            Some(Property::X) => Value::number(position[0]),
            Some(Property::Y) => Value::number(position[1]),
            Some(Property::Width) => get_side(0),
            Some(Property::Height) => get_side(1),
            Some(Property::Interactive) => Value::bool(is_interactive),
            Some(Property::ResizeBehavior) => context.alloc_str(resize_behavior.name()).into(),
            None => Value::EMPTY,
        }
    }

    fn iframe_setX(context: &mut GlobalContext, x: f64) {
        context.extension_mut::<Self>().position[0] = x;
    }

    fn iframe_setY(context: &mut GlobalContext, y: f64) {
        context.extension_mut::<Self>().position[1] = y;
    }

    fn iframe_setWidth(context: &mut GlobalContext, width: f64) {
        context.extension_mut::<Self>().size[0] = width;
    }

    fn iframe_setHeight(context: &mut GlobalContext, height: f64) {
        context.extension_mut::<Self>().size[1] = height;
    }

    fn iframe_setInteractive(context: &mut GlobalContext, is_interactive: bool) {
        context.extension_mut::<Self>().is_interactive = is_interactive;
    }

    fn iframe_setResize(context: &mut GlobalContext, behavior: Option<ResizeBehavior>) {
        if let Some(behavior) = behavior {
            context.extension_mut::<Self>().resize_behavior = behavior;
        }
    }
}
