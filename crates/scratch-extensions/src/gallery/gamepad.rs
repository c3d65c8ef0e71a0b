//! TurboWarp's Gamepad extension.

use std::collections::BTreeMap;

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Exact, Number};
use scratch_runtime::{Device, DeviceEvent, Extension, ExtensionInfo, GamepadState, GlobalContext, Input, Program};
use scratch_value::{Value, math};

const DEFAULT_AXIS_DEAD_ZONE: f64 = 0.1;
const BUTTON_DEAD_ZONE: f64 = 0.05;
/// Chromium counts a trigger as pressed above this value.
const PRESS_THRESHOLD: f64 = 30.0 / 255.0;
const DEFAULT_DIRECTION: f64 = 90.0;

scratch_blocks::blocks! {
    trait GamepadBlocks for TurboWarp {
        Gamepad_gamepadConnected(ReadGlobal, pad: Any) -> bool: "gamepad {} connected?";
        Gamepad_buttonDown(ReadGlobal, b: Any, i: Any) -> bool: "button {} on pad {} pressed?";
        Gamepad_buttonValue(ReadGlobal, b: Number, i: Any) -> f64: "value of button {} on pad {}";
        Gamepad_axisValue(ReadGlobal, b: Number, i: Any) -> f64: "value of axis {} on pad {}";
        Gamepad_axisDirection(ReadGlobal, axis: Number, pad: Any) -> f64: "direction of axes {} on pad {}";
        Gamepad_axisMagnitude(ReadGlobal, axis: Exact, pad: Any) -> f64: "magnitude of axes {} on pad {}";
        Gamepad_setAxisDeadzone(Global, DEADZONE: Number): "set axis deadzone to {}";
    }
    without functions {
        Gamepad_rumble(s: Any, w: Any, t: Any, i: Any): "rumble strong {} and weak {} for {} sec. on pad {}" + UNAVAILABLE = NoOp;
    }
}

#[derive(Default)]
pub(crate) struct Gamepad {
    /// The latest state of each gamepad, with the serial number of its event.
    devices: BTreeMap<u8, (GamepadState, u64)>,
    event_count: u64,
    /// What scripts see.
    pads: BTreeMap<u8, Pad>,
    dead_zone: Option<f64>,
}

struct Pad {
    serial: u64,
    axes: Vec<Axis>,
    buttons: Vec<f64>,
}

/// An axis, with the direction and magnitude of the pair that it belongs to.
#[derive(Clone, Copy, Default)]
struct Axis {
    value: f64,
    direction: f64,
    magnitude: f64,
}

pub(crate) fn create(_: &Program) -> Gamepad {
    Gamepad::default()
}

impl Extension for Gamepad {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "Gamepad",
        name: "Gamepad",
        path: "gamepad.js",
        differences: "Every gamepad has the standard layout of 4 axes and 17 buttons.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn on_load(context: &mut GlobalContext) {
        context.subscribe(Device::Gamepads);
    }

    fn on_input(context: &mut GlobalContext, input: &Input) {
        let Input::Device(DeviceEvent::Gamepad { index, state }) = input else { return };
        let Self { devices, event_count, .. } = context.extension_mut();
        *event_count += 1;
        devices.remove(index);
        devices.extend(state.clone().map(|state| (*index, (state, *event_count))));
    }

    fn before_scripts(context: &mut GlobalContext) {
        context.extension_mut::<Self>().update_pads();
    }
}

impl Gamepad {
    fn update_pads(&mut self) {
        let convert_device = |(&index, (state, serial)): (&u8, &(GamepadState, u64))| {
            let convert_pair = |(pair_index, pair): (usize, &[f64])| {
                let [x, y] = [pair[0], pair.get(1).copied().unwrap_or(0.0)];
                let magnitude = (x * x + y * y).sqrt();
                if magnitude > self.dead_zone.unwrap_or(DEFAULT_AXIS_DEAD_ZONE) {
                    let angle = math::degrees(y.atan2(x)) + 90.0;
                    let direction = if angle < 0.0 { angle + 360.0 } else { angle };
                    return [x, y].map(|value| Axis { value, direction, magnitude });
                }
                let previous = self.pads.get(&index).and_then(|pad| pad.axes.get(2 * pair_index));
                [Axis { direction: previous.map_or(DEFAULT_DIRECTION, |axis| axis.direction), ..Axis::default() }; 2]
            };
            let axes = state.axes.chunks(2).enumerate().flat_map(convert_pair).collect();
            let buttons =
                state.buttons.iter().map(|&value| if value < BUTTON_DEAD_ZONE { 0.0 } else { value }).collect();
            (index, Pad { serial: *serial, axes, buttons })
        };
        self.pads = self.devices.iter().map(convert_device).collect();
    }
}

/// Iterates over the gamepads that `selector` names: a number from 1, or `any`.
fn select_pads(context: &GlobalContext, selector: Value) -> impl Iterator<Item = &Pad> {
    let (is_any, number) = (context.heap().is_word(selector, "any"), context.heap().to_number(selector));
    let pads = context.extension::<Gamepad>().pads.iter();
    pads.filter(move |&(&index, _)| is_any || f64::from(index) + 1.0 == number).map(|(_, pad)| pad)
}

/// Returns the item of `items` at `number`, which counts from 1, or else the default.
fn get_item<T: Copy + Default>(items: &[T], number: f64) -> T {
    items.get((number as usize).wrapping_sub(1)).filter(|_| number.fract() == 0.0).copied().unwrap_or_default()
}

impl GamepadBlocks<GlobalContext> for Gamepad {
    fn Gamepad_gamepadConnected(context: &GlobalContext, pad: Value) -> bool {
        select_pads(context, pad).next().is_some()
    }

    fn Gamepad_buttonDown(context: &GlobalContext, button: Value, pad: Value) -> bool {
        if context.heap().is_word(button, "any") {
            return select_pads(context, pad).flat_map(|pad| &pad.buttons).any(|&value| value > PRESS_THRESHOLD);
        }
        Self::Gamepad_buttonValue(context, context.heap().to_number(button), pad) > PRESS_THRESHOLD
    }

    fn Gamepad_buttonValue(context: &GlobalContext, button: f64, pad: Value) -> f64 {
        select_pads(context, pad).map(|pad| get_item(&pad.buttons, button)).fold(0.0, f64::max)
    }

    fn Gamepad_axisValue(context: &GlobalContext, axis: f64, pad: Value) -> f64 {
        let values = select_pads(context, pad).map(|pad| get_item(&pad.axes, axis).value);
        values.fold(0.0, |greatest, value| if value.abs() > greatest.abs() { value } else { greatest })
    }

    /// If every stick is in its dead zone, this is the last direction of the gamepad that changed last.
    fn Gamepad_axisDirection(context: &GlobalContext, axis: f64, pad: Value) -> f64 {
        let axes = select_pads(context, pad).map(|pad| (get_item(&pad.axes, axis), pad.serial));
        let best = axes.reduce(|best, next| {
            let is_newer_at_rest = best.0.magnitude == 0.0 && next.1 > best.1;
            if next.0.magnitude > best.0.magnitude || is_newer_at_rest { next } else { best }
        });
        best.map_or(DEFAULT_DIRECTION, |(axis, _)| axis.direction)
    }

    fn Gamepad_axisMagnitude(context: &GlobalContext, axis: Value, pad: Value) -> f64 {
        let numbers = [context.heap().to_number(axis), crate::javascript::to_number(context.heap(), axis) + 1.0];
        let measure =
            |pad: &Pad| numbers.map(|number| get_item(&pad.axes, number).value.powi(2)).iter().sum::<f64>().sqrt();
        select_pads(context, pad).map(measure).fold(0.0, f64::max)
    }

    fn Gamepad_setAxisDeadzone(context: &mut GlobalContext, dead_zone: f64) {
        let state = context.extension_mut::<Self>();
        state.dead_zone = Some(dead_zone);
        state.update_pads();
    }
}
