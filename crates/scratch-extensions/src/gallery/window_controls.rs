//! TurboWarp's Window Controls extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Number};
use scratch_blocks::results::StringValue;
use scratch_runtime::{Device, Extension, ExtensionInfo, GlobalContext, HostRequest, Program, WindowState};
use scratch_value::{Value, math};

/// Chromium's smallest window.
const MIN_SIDE: i32 = 100;

scratch_blocks::menu! {
    enum Position (ignores_case: false) {
        TopLeft = "top left", Top = "top", TopRight = "top right",
        Left = "left", Center = "center", Right = "right",
        BottomLeft = "bottom left", Bottom = "bottom", BottomRight = "bottom right",
        Random = "random position",
    }
}

scratch_blocks::menu! {
    enum Resolution (ignores_case: false) {
        Stage = "480x360", Vga = "640x480", Hd = "1280x720", FullHd = "1920x1080",
        QuadHd = "2560x1440", Cinema = "2048x1080", UltraHd = "3840x2160", SuperHiVision = "7680x4320",
    }
}

scratch_blocks::blocks! {
    trait WindowBlocks for TurboWarp {
        cubesterWindowControls_moveTo(Global, X: Number, Y: Number): "move window to x: {} y: {}";
        cubesterWindowControls_moveToPresets(Global, PRESETS: Position): "move window to the {}";
        cubesterWindowControls_changeX(Global, X: Number): "change window x by {}";
        cubesterWindowControls_setX(Global, X: Number): "set window x to {}";
        cubesterWindowControls_changeY(Global, Y: Number): "change window y by {}";
        cubesterWindowControls_setY(Global, Y: Number): "set window y to {}";
        cubesterWindowControls_windowX(ReadGlobal) -> f64: "window x";
        cubesterWindowControls_windowY(ReadGlobal) -> f64: "window y";
        cubesterWindowControls_resizeTo(Global, W: Number, H: Number): "resize window to width: {} height: {}";
        cubesterWindowControls_resizeToPresets(Global, PRESETS: Resolution): "resize window to {}";
        cubesterWindowControls_changeW(Global, W: Number): "change window width by {}";
        cubesterWindowControls_setW(Global, W: Number): "set window width to {}";
        cubesterWindowControls_changeH(Global, H: Number): "change window height by {}";
        cubesterWindowControls_setH(Global, H: Number): "set window height to {}";
        cubesterWindowControls_matchStageSize(Global): "match stage size";
        cubesterWindowControls_windowW(ReadGlobal) -> f64: "window width";
        cubesterWindowControls_windowH(ReadGlobal) -> f64: "window height";
        cubesterWindowControls_isTouchingEdge(ReadGlobal) -> bool: "is window touching screen edge?";
        cubesterWindowControls_screenW(ReadGlobal) -> f64: "screen width";
        cubesterWindowControls_screenH(ReadGlobal) -> f64: "screen height";
        cubesterWindowControls_isFocused(ReadGlobal) -> bool: "is window focused?";
        cubesterWindowControls_changeTitleTo(Global, TITLE: Any): "set window title to {}";
        cubesterWindowControls_windowTitle(Global) -> StringValue: "window title" + IDEMPOTENT;
        cubesterWindowControls_enterFullscreen(Global): "enter fullscreen";
        cubesterWindowControls_exitFullscreen(Global): "exit fullscreen";
        cubesterWindowControls_isFullscreen(ReadGlobal) -> bool: "is window fullscreen?";
        cubesterWindowControls_closeWindow(Global): "close window";
    }
}

#[derive(Default)]
pub(crate) struct WindowControls {
    /// The title that a script has set.
    title: Option<String>,
    /// The request of this frame, which takes effect after it.
    pending_fullscreen: Option<bool>,
}

pub(crate) fn create(_: &Program) -> WindowControls {
    WindowControls::default()
}

impl Extension for WindowControls {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "cubesterWindowControls",
        name: "Window Controls",
        path: "CubesterYT/WindowControls.js",
        differences: "The window stays on its screen. Wayland does not let a window move itself. After the user leaves full screen, a project can enter it again only after a click on the stage.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn byte_count(&self) -> usize {
        self.title.as_ref().map_or(0, String::len)
    }

    fn on_load(context: &mut GlobalContext) {
        context.subscribe(Device::Window);
    }

    fn after_scripts(context: &mut GlobalContext) {
        if let Some(is_fullscreen) = context.extension_mut::<Self>().pending_fullscreen.take() {
            context.window_mut().is_fullscreen = is_fullscreen;
            context.request(HostRequest::SetFullscreen(is_fullscreen));
        }
    }
}

/// Sets the window's position and size to what `change` makes of them, within the screen.
fn change_bounds(context: &mut GlobalContext, change: impl FnOnce(&mut [i32; 2], &mut [i32; 2])) {
    context.request_redraw();
    let window = context.window_mut();
    let WindowState { mut position, mut size, mut viewport_size, screen_size, .. } = *window;
    change(&mut position, &mut size);
    for axis in 0..2 {
        size[axis] = size[axis].max(MIN_SIDE).min(screen_size[axis]);
        position[axis] = position[axis].clamp(0, screen_size[axis] - size[axis]);
        viewport_size[axis] = viewport_size[axis].saturating_add(size[axis].saturating_sub(window.size[axis]));
    }
    let requests = [
        (size != window.size).then_some(HostRequest::ResizeViewport(viewport_size)),
        (position != window.position).then_some(HostRequest::MoveWindow(position)),
    ];
    (window.position, window.size, window.viewport_size) = (position, size, viewport_size);
    requests.into_iter().flatten().for_each(|request| context.request(request));
}

fn resize_viewport(context: &mut GlobalContext, viewport_size: [f64; 2]) {
    let window = context.window();
    let [width, height] =
        [0, 1].map(|axis| viewport_size[axis] + f64::from(window.size[axis]) - f64::from(window.viewport_size[axis]));
    WindowControls::cubesterWindowControls_resizeTo(context, width, height);
}

/// Returns the position of a window in the bottom right corner of the screen.
fn get_max_position(window: &WindowState) -> [f64; 2] {
    [0, 1].map(|axis| f64::from(window.screen_size[axis]) - f64::from(window.size[axis]))
}

fn add_length(length: &mut i32, delta: f64) {
    *length = length.saturating_add(math::to_int32(delta));
}

fn request_fullscreen(context: &mut GlobalContext, is_fullscreen: bool) {
    if context.window().is_fullscreen != is_fullscreen {
        context.extension_mut::<WindowControls>().pending_fullscreen = Some(is_fullscreen);
    }
}

impl WindowBlocks<GlobalContext> for WindowControls {
    fn cubesterWindowControls_moveTo(context: &mut GlobalContext, x: f64, y: f64) {
        change_bounds(context, |position, _| *position = [x, y].map(math::to_int32));
    }

    fn cubesterWindowControls_moveToPresets(context: &mut GlobalContext, preset: Option<Position>) {
        let [x, y] = match preset {
            None => return context.request_redraw(),
            Some(Position::Random) => {
                context.window().screen_size.map(|side| context.random() * (f64::from(side) + 1.0))
            }
            Some(cell) => {
                let ([x, y], index) = (get_max_position(context.window()), cell as u8);
                [x * f64::from(index % 3) / 2.0, y * f64::from(index / 3) / 2.0]
            }
        };
        Self::cubesterWindowControls_moveTo(context, x, y);
    }

    fn cubesterWindowControls_changeX(context: &mut GlobalContext, delta: f64) {
        change_bounds(context, |[x, _], _| add_length(x, delta));
    }

    fn cubesterWindowControls_setX(context: &mut GlobalContext, x: f64) {
        change_bounds(context, |position, _| position[0] = math::to_int32(x));
    }

    fn cubesterWindowControls_changeY(context: &mut GlobalContext, delta: f64) {
        change_bounds(context, |[_, y], _| add_length(y, delta));
    }

    fn cubesterWindowControls_setY(context: &mut GlobalContext, y: f64) {
        change_bounds(context, |position, _| position[1] = math::to_int32(y));
    }

    fn cubesterWindowControls_windowX(context: &GlobalContext) -> f64 {
        context.window().position[0].into()
    }

    fn cubesterWindowControls_windowY(context: &GlobalContext) -> f64 {
        context.window().position[1].into()
    }

    fn cubesterWindowControls_resizeTo(context: &mut GlobalContext, width: f64, height: f64) {
        change_bounds(context, |_, size| *size = [width, height].map(math::to_int32));
    }

    fn cubesterWindowControls_resizeToPresets(context: &mut GlobalContext, preset: Option<Resolution>) {
        match preset.and_then(|preset| preset.name().split_once('x')) {
            Some((width, height)) => resize_viewport(context, [width, height].map(|side| side.parse().unwrap_or(0.0))),
            None => context.request_redraw(),
        }
    }

    fn cubesterWindowControls_changeW(context: &mut GlobalContext, delta: f64) {
        change_bounds(context, |_, [width, _]| add_length(width, delta));
    }

    fn cubesterWindowControls_setW(context: &mut GlobalContext, width: f64) {
        change_bounds(context, |_, size| size[0] = math::to_int32(width));
    }

    fn cubesterWindowControls_changeH(context: &mut GlobalContext, delta: f64) {
        change_bounds(context, |_, [_, height]| add_length(height, delta));
    }

    fn cubesterWindowControls_setH(context: &mut GlobalContext, height: f64) {
        change_bounds(context, |_, size| size[1] = math::to_int32(height));
    }

    fn cubesterWindowControls_matchStageSize(context: &mut GlobalContext) {
        resize_viewport(context, context.settings().stage_size.map(f64::from));
    }

    fn cubesterWindowControls_windowW(context: &GlobalContext) -> f64 {
        context.window().size[0].into()
    }

    fn cubesterWindowControls_windowH(context: &GlobalContext) -> f64 {
        context.window().size[1].into()
    }

    fn cubesterWindowControls_isTouchingEdge(context: &GlobalContext) -> bool {
        let mut axes = context.window().position.into_iter().zip(get_max_position(context.window()));
        axes.any(|(position, max_position)| position <= 0 || f64::from(position) >= max_position)
    }

    fn cubesterWindowControls_screenW(context: &GlobalContext) -> f64 {
        context.window().screen_size[0].into()
    }

    fn cubesterWindowControls_screenH(context: &GlobalContext) -> f64 {
        context.window().screen_size[1].into()
    }

    fn cubesterWindowControls_isFocused(context: &GlobalContext) -> bool {
        context.window().is_focused
    }

    /// A document's title has its whitespace collapsed, and Chromium takes control characters for whitespace.
    fn cubesterWindowControls_changeTitleTo(context: &mut GlobalContext, title: Value) {
        let title = context.heap().to_string(title);
        let words = title.split(|character: char| character == ' ' || character.is_ascii_control());
        let title = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
        if context.extension::<Self>().title.as_ref() != Some(&title) && context.reserve_memory(title.len()) {
            context.extension_mut::<Self>().title = Some(title.clone());
            context.request(HostRequest::SetTitle(title));
        }
    }

    fn cubesterWindowControls_windowTitle(context: &mut GlobalContext) -> StringValue {
        let title = context.extension::<Self>().title.as_ref().unwrap_or(&context.window().title).clone();
        context.alloc_str(&title)
    }

    fn cubesterWindowControls_enterFullscreen(context: &mut GlobalContext) {
        request_fullscreen(context, true);
    }

    fn cubesterWindowControls_exitFullscreen(context: &mut GlobalContext) {
        request_fullscreen(context, false);
    }

    fn cubesterWindowControls_isFullscreen(context: &GlobalContext) -> bool {
        context.window().is_fullscreen
    }

    fn cubesterWindowControls_closeWindow(context: &mut GlobalContext) {
        context.request(HostRequest::CloseWindow);
    }
}
