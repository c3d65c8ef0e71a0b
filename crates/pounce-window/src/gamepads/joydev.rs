//! Gamepads on Linux, through the kernel's joystick interface. gilrs would make every game need libudev to start.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use scratch_runtime::GamepadState;

use super::MAX_GAMEPADS;

const SCAN_INTERVAL: Duration = Duration::from_secs(1);
/// Other devices, such as accelerometers, take numbers too.
const MAX_DEVICE_NUMBER: usize = 16;
const AXIS_COUNT: usize = 4;
const BUTTON_COUNT: usize = 17;

// From linux/joystick.h and linux/input-event-codes.h.
const JS_EVENT_BUTTON: u8 = 1;
const JS_EVENT_INIT: u8 = 0x80;
const BTN_JOYSTICK: usize = 0x120;
const BTN_GAMEPAD: usize = 0x130;
const ABS_RX: usize = 3;

/// The drivers for Sony and Nintendo name the upper and left buttons by position, and the others by an Xbox's labels.
const POSITIONAL_VENDORS: [&str; 2] = ["054c", "057e"];

/// The role of one of a device's axes or buttons in the standard layout.
#[derive(Clone, Copy, PartialEq)]
enum Mapping {
    Axis(usize),
    Button(usize),
    /// An axis that is this button.
    Trigger(usize),
    /// An axis whose negative half is this button, and whose positive half is the next.
    Hat(usize),
    Unused,
}

fn map_axis(code: usize, has_rotation_axes: bool) -> Mapping {
    match (code, has_rotation_axes) {
        (0 | 1, _) => Mapping::Axis(code),
        (3, true) | (2, false) => Mapping::Axis(2),
        (4, true) | (5, false) => Mapping::Axis(3),
        (2, true) | (10, _) => Mapping::Trigger(6),
        (5, true) | (9, _) => Mapping::Trigger(7),
        (16, _) => Mapping::Hat(14),
        (17, _) => Mapping::Hat(12),
        _ => Mapping::Unused,
    }
}

fn map_button(code: usize, is_positional: bool) -> Mapping {
    Mapping::Button(match code {
        BTN_JOYSTICK..BTN_GAMEPAD => code - BTN_JOYSTICK,
        0x130 | 0x131 => code - BTN_GAMEPAD,
        0x133 => 2 + usize::from(is_positional),
        0x134 => 3 - usize::from(is_positional),
        0x136..=0x13B => code - 0x136 + 4,
        0x13C => 16,
        0x13D | 0x13E => code - 0x13D + 10,
        0x220..=0x223 => code - 0x220 + 12,
        _ => return Mapping::Unused,
    })
}

/// Returns the set bits of a sysfs bitmap, which is hexadecimal words from the most significant one.
fn parse_bitmap(bitmap: &str) -> Vec<usize> {
    let words = bitmap.split_whitespace().rev().map(|word| usize::from_str_radix(word, 16).unwrap_or(0));
    let bits = words.flat_map(|word| (0..usize::BITS).map(move |bit| word >> bit & 1 == 1));
    bits.enumerate().filter_map(|(code, is_set)| is_set.then_some(code)).collect()
}

struct Joystick {
    number: usize,
    file: File,
    /// By the numbers in its events, which the kernel assigns in the order of the codes.
    axes: Vec<Mapping>,
    buttons: Vec<Mapping>,
    state: GamepadState,
}

impl Joystick {
    /// Returns `None` unless the device `number` under `root` is a readable gamepad or joystick.
    fn open(root: &Path, number: usize) -> Option<Self> {
        let read = |name| fs::read_to_string(root.join(format!("sys/class/input/js{number}/device/{name}"))).ok();
        let button_codes = parse_bitmap(&read("capabilities/key")?);
        button_codes.iter().find(|code| [BTN_JOYSTICK, BTN_GAMEPAD].contains(code))?;
        let axis_codes = parse_bitmap(&read("capabilities/abs")?);
        let is_positional = POSITIONAL_VENDORS.contains(&read("id/vendor")?.trim());
        let buttons = button_codes.into_iter().filter(|&code| code >= BTN_JOYSTICK);
        let path = root.join(format!("dev/input/js{number}"));
        Some(Self {
            number,
            file: File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path).ok()?,
            axes: axis_codes.iter().map(|&code| map_axis(code, axis_codes.contains(&ABS_RX))).collect(),
            buttons: buttons.map(|code| map_button(code, is_positional)).collect(),
            state: GamepadState { axes: vec![0.0; AXIS_COUNT], buttons: vec![0.0; BUTTON_COUNT] },
        })
    }

    /// Applies the pending events. Fails once the device is disconnected.
    fn read_events(&mut self) -> io::Result<()> {
        let mut event = [0; 8];
        loop {
            match self.file.read_exact(&mut event) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::UnexpectedEof) => return Ok(()),
                result => result?,
            }
            let [_, _, _, _, first, second, kind, number] = event;
            let is_button = kind & !JS_EVENT_INIT == JS_EVENT_BUTTON;
            let value = f64::from(i16::from_ne_bytes([first, second])) / if is_button { 1.0 } else { i16::MAX.into() };
            let GamepadState { axes, buttons } = &mut self.state;
            match if is_button { &self.buttons } else { &self.axes }.get(usize::from(number)) {
                Some(&Mapping::Axis(index)) => axes[index] = value,
                Some(&Mapping::Button(index)) if !self.axes.contains(&Mapping::Trigger(index)) => {
                    buttons[index] = value
                }
                Some(&Mapping::Trigger(index)) => buttons[index] = value.midpoint(1.0),
                Some(&Mapping::Hat(index)) => {
                    [buttons[index], buttons[index + 1]] = [value < 0.0, value > 0.0].map(f64::from)
                }
                _ => {}
            }
        }
    }
}

pub struct Driver {
    /// The directory that contains `sys` and `dev`.
    root: PathBuf,
    joysticks: [Option<Joystick>; MAX_GAMEPADS],
    next_scan_time: Instant,
}

impl Driver {
    pub fn open() -> Self {
        Self { root: "/".into(), joysticks: Default::default(), next_scan_time: Instant::now() }
    }

    /// Returns the state of each gamepad, by its index. A gamepad keeps its index until it is disconnected.
    pub fn read_states(&mut self) -> Vec<Option<GamepadState>> {
        if Instant::now() >= self.next_scan_time {
            self.next_scan_time = Instant::now() + SCAN_INTERVAL;
            self.open_new_devices();
        }
        let read_state = |slot: &mut Option<Joystick>| {
            slot.take_if(|joystick| joystick.read_events().is_err());
            slot.as_ref().map(|joystick| joystick.state.clone())
        };
        self.joysticks.iter_mut().map(read_state).collect()
    }

    fn open_new_devices(&mut self) {
        let open_numbers = Vec::from_iter(self.joysticks.iter().flatten().map(|joystick| joystick.number));
        let new_numbers = (0..MAX_DEVICE_NUMBER).filter(|number| !open_numbers.contains(number));
        let mut joysticks = new_numbers.filter_map(|number| Joystick::open(&self.root, number));
        self.joysticks.iter_mut().filter(|slot| slot.is_none()).for_each(|slot| *slot = joysticks.next());
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    const AXIS: u8 = 2;

    /// Writes the files of a device whose events are `(kind, number, value)`.
    fn write_device(root: &Path, number: usize, [vendor, keys, axes]: [&str; 3], events: &[(u8, u8, i16)]) {
        let encode =
            |&(kind, number, value): &(u8, u8, i16)| [&[0; 4][..], &value.to_ne_bytes(), &[kind, number]].concat();
        for (path, contents) in [
            (format!("sys/class/input/js{number}/device/id/vendor"), format!("{vendor}\n").into_bytes()),
            (format!("sys/class/input/js{number}/device/capabilities/key"), keys.into()),
            (format!("sys/class/input/js{number}/device/capabilities/abs"), axes.into()),
            (format!("dev/input/js{number}"), events.iter().flat_map(encode).collect()),
        ] {
            fs::create_dir_all(root.join(&path).parent().unwrap()).unwrap();
            fs::write(root.join(path), contents).unwrap();
        }
    }

    fn list_active_buttons(state: &GamepadState) -> Vec<(usize, f64)> {
        state.buttons.iter().copied().enumerate().filter(|&(_, value)| value != 0.0).collect()
    }

    #[test]
    fn xbox_and_playstation_gamepads_map_to_the_standard_layout() {
        let root = tempfile::tempdir().unwrap();
        let (released_trigger, left_stick) = ((AXIS | JS_EVENT_INIT, 2, -i16::MAX), (AXIS, 1, -i16::MAX));
        let right_half = [(AXIS, 3, i16::MAX), (AXIS, 5, 0), (AXIS, 6, i16::MAX), (JS_EVENT_BUTTON, 2, 1)];
        let events =
            [&[released_trigger, left_stick, (JS_EVENT_BUTTON, 7, 1), (AXIS, 99, 1)], &right_half[..]].concat();
        write_device(root.path(), 0, ["0000", "0", "7"], &[]);
        write_device(root.path(), 1, ["045e", "7cdb000000000000 0 0 0 0", "3003f"], &events);
        write_device(root.path(), 2, ["054c", "7fdb000000000000 0 0 0 0", "3003f"], &events);

        let states = Driver { root: root.path().into(), ..Driver::open() }.read_states();
        let [Some(xbox), Some(playstation), None, None] = &states[..] else { panic!("{states:?}") };
        assert_eq!([&xbox.axes, &playstation.axes], [&[0.0, -1.0, 1.0, 0.0]; 2]);
        assert_eq!(list_active_buttons(xbox), [(2, 1.0), (7, 0.5), (9, 1.0), (15, 1.0)]);
        assert_eq!(list_active_buttons(playstation), [(3, 1.0), (7, 0.5), (15, 1.0)]);
    }
}
