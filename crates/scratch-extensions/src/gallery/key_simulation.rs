//! TurboWarp's Key Simulation extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Number};
use scratch_blocks::results::Sleep;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, MouseButton, Program};
use scratch_value::Value;

/// Each key's names in the DOM and in Scratch.
#[rustfmt::skip]
const KEY_NAMES: [(&str, &str); 22] = [
    (" ", "space"), ("Enter", "enter"), ("Backspace", "backspace"), ("Delete", "delete"), ("Escape", "escape"),
    ("ArrowLeft", "left arrow"), ("ArrowUp", "up arrow"), ("ArrowRight", "right arrow"), ("ArrowDown", "down arrow"),
    ("Left", "left arrow"), ("Up", "up arrow"), ("Right", "right arrow"), ("Down", "down arrow"),
    ("Shift", "shift"), ("Control", "control"), ("CapsLock", "caps lock"), ("ScrollLock", "scroll lock"),
    ("Insert", "insert"), ("Home", "home"), ("End", "end"), ("PageUp", "page up"), ("PageDown", "page down"),
];

scratch_blocks::menu! {
    enum WaitMode (ignores_case: false) { Wait = "and wait" }
}

scratch_blocks::blocks! {
    trait SimulationBlocks for TurboWarp {
        cubesterKeySimulation_pressKey(Global, KEY: Any, SECONDS: Number, AND_WAIT: WaitMode) -> Sleep:
            "press {} for {} seconds and {}";
        cubesterKeySimulation_clickMouse(Global, BUTTON: Number, X: Number, Y: Number, SECONDS: Number, AND_WAIT: WaitMode)
            -> Sleep: "click {} mouse button at x: {} y: {} for {} seconds and {}";
        cubesterKeySimulation_moveMouse(Global, X: Number, Y: Number): "move mouse to x: {} y: {}";
    }
}

#[derive(Default)]
pub(crate) struct KeySimulation {
    /// The last simulated position, at which a button is released.
    position: [f64; 2],
}

pub(crate) fn create(_: &Program) -> KeySimulation {
    KeySimulation::default()
}

impl Extension for KeySimulation {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "cubesterKeySimulation",
        name: "Key Simulation",
        path: "CubesterYT/KeySimulation.js",
        differences: "",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

/// Calls `set_down` with true now, and with false after `seconds`.
fn hold_down(
    context: &mut GlobalContext,
    seconds: f64,
    mode: Option<WaitMode>,
    set_down: impl Fn(&mut GlobalContext, bool) + Send + 'static,
) -> Sleep {
    set_down(context, true);
    context.set_timeout(1000.0 * seconds, move |context| set_down(context, false));
    mode.map_or(Sleep(false), |WaitMode::Wait| context.sleep_seconds(seconds))
}

impl SimulationBlocks<GlobalContext> for KeySimulation {
    fn cubesterKeySimulation_pressKey(
        context: &mut GlobalContext,
        key: Value,
        seconds: f64,
        mode: Option<WaitMode>,
    ) -> Sleep {
        let heap = context.heap();
        let name = match KEY_NAMES.iter().find(|(dom_name, _)| heap.is_word(key, dom_name)) {
            Some(&(_, name)) => name.to_owned(),
            None if heap.text(key).units().len() == 1 => heap.to_string(key),
            None => String::new(),
        };
        hold_down(context, seconds, mode, move |context, is_down| context.post_key(&name, is_down))
    }

    fn cubesterKeySimulation_clickMouse(
        context: &mut GlobalContext,
        button: f64,
        x: f64,
        y: f64,
        seconds: f64,
        mode: Option<WaitMode>,
    ) -> Sleep {
        let buttons = [MouseButton::Left, MouseButton::Middle, MouseButton::Right];
        let button = buttons.into_iter().find(|&known| f64::from(known as u8) == button);
        context.extension_mut::<Self>().position = [x, y];
        hold_down(context, seconds, mode, move |context, is_down| {
            context.simulate_mouse(context.extension::<Self>().position, Some((button, is_down)));
        })
    }

    fn cubesterKeySimulation_moveMouse(context: &mut GlobalContext, x: f64, y: f64) {
        context.extension_mut::<Self>().position = [x, y];
        context.simulate_mouse([x, y], None);
    }
}
