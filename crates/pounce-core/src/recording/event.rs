//! The serialized form of an input event.

use scratch_runtime::{DeviceEvent, Input, MouseButton};
use serde::{Deserialize, Serialize};

use super::error::RecordingError;

/// An input event at the start of a frame. The fields that are present determine its kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    /// The frame number, from 1.
    #[serde(deserialize_with = "deserialize_frame")]
    pub frame: u64,
    /// The name of a key whose state becomes `down`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The new mouse position. With `down`, a button's state changes too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mouse: Option<[f64; 2]>,
    /// The mouse button, if not the left one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub button: Option<OtherButton>,
    /// The new state of the key or button.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub down: Option<bool>,
    /// The direction of a wheel step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wheel: Option<Direction>,
    /// The position at which a drag starts. It ends when the button is released.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drag: Option<[f64; 2]>,
    /// The index of the monitor whose slider is set to `value`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slider: Option<usize>,
    /// The slider's value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// The answer to the open question.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// The control that is clicked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub click: Option<Control>,
    /// The new state of turbo mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turbo: Option<bool>,
    /// The event of an extension's device or prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<DeviceEvent>,
}

/// Accepts `30.0` too, which a script writes when it multiplies seconds by a frame rate.
fn deserialize_frame<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let number = serde_json::Number::deserialize(deserializer)?;
    let integral_float = number.as_f64().filter(|&float| float >= 0.0 && float.fract() == 0.0);
    let frame = number.as_u64().or(integral_float.map(|float| float as u64));
    frame.ok_or_else(|| serde::de::Error::custom(format_args!("invalid frame {number}: expected a positive integer")))
}

/// A mouse button other than the left one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names are the documentation")]
pub enum OtherButton {
    Middle,
    Right,
}

/// The direction of a wheel step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names are the documentation")]
pub enum Direction {
    Up,
    Down,
}

/// The green flag or the stop sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names are the documentation")]
pub enum Control {
    Flag,
    Stop,
}

impl Event {
    /// Returns the event that posts `input` in `frame`.
    pub fn new(frame: u64, input: &Input) -> Self {
        let base = Self { frame, ..Self::default() };
        match input.clone() {
            Input::Key { name, down } => Self { key: Some(name), down: Some(down), ..base },
            Input::Mouse { position, button } => {
                let (button, down) = button.unzip();
                let button = button.and_then(|button| match button {
                    MouseButton::Left => None,
                    MouseButton::Middle => Some(OtherButton::Middle),
                    MouseButton::Right => Some(OtherButton::Right),
                });
                Self { mouse: Some(position), button, down, ..base }
            }
            Input::Wheel { up } => Self { wheel: Some(if up { Direction::Up } else { Direction::Down }), ..base },
            Input::Drag(position) => Self { drag: Some(position), ..base },
            Input::Slider { monitor, value } => Self { slider: Some(monitor), value: Some(value), ..base },
            Input::Answer(answer) => Self { answer: Some(answer), ..base },
            Input::Flag => Self { click: Some(Control::Flag), ..base },
            Input::Stop => Self { click: Some(Control::Stop), ..base },
            Input::Turbo(turbo) => Self { turbo: Some(turbo), ..base },
            Input::Device(event) => Self { device: Some(event), ..base },
        }
    }

    pub(super) fn to_input(&self) -> Result<Input, RecordingError> {
        let frame = self.frame;
        // The round trip fails if the event has a field that the input does not use.
        match self.find_first_input().filter(|input| Self::new(frame, input) == *self) {
            Some(Input::Key { name, .. }) if !scratch_runtime::is_key_name(&name) => {
                Err(RecordingError::InvalidKey { frame, name })
            }
            input => input.ok_or(RecordingError::InvalidEvent { frame }),
        }
    }

    fn find_first_input(&self) -> Option<Input> {
        let button = match self.button {
            None => MouseButton::Left,
            Some(OtherButton::Middle) => MouseButton::Middle,
            Some(OtherButton::Right) => MouseButton::Right,
        };
        let candidates = [
            self.key.clone().zip(self.down).map(|(name, down)| Input::Key { name, down }),
            self.mouse.map(|position| Input::Mouse { position, button: self.down.map(|down| (button, down)) }),
            self.wheel.map(|direction| Input::Wheel { up: direction == Direction::Up }),
            self.drag.map(Input::Drag),
            self.slider.zip(self.value).map(|(monitor, value)| Input::Slider { monitor, value }),
            self.answer.clone().map(Input::Answer),
            self.click.map(|control| if control == Control::Flag { Input::Flag } else { Input::Stop }),
            self.turbo.map(Input::Turbo),
            self.device.clone().map(Input::Device),
        ];
        candidates.into_iter().flatten().next()
    }
}
