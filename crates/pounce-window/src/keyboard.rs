//! Maps the window's key events to Scratch's key names.

use scratch_runtime::Input;
use winit::keyboard::{Key, NamedKey, PhysicalKey};

/// The pressed keys, each with its name at the time of the press, which Shift may since have changed.
#[derive(Default)]
pub struct Keyboard(Vec<(PhysicalKey, String)>);

impl Keyboard {
    /// Handles a press or a repeat of `physical_key`, whose logical key is `key`.
    pub fn press(&mut self, physical_key: PhysicalKey, key: &Key) -> Option<Input> {
        let held = self.0.iter().position(|(held, _)| *held == physical_key);
        if held.is_none() {
            self.0.push((physical_key, get_scratch_name(key)?.to_owned()));
        }
        Some(Input::Key { name: self.0[held.unwrap_or(self.0.len() - 1)].1.clone(), down: true })
    }

    /// Releases `physical_key`, or every key if it is `None`.
    pub fn release(&mut self, physical_key: Option<PhysicalKey>) -> Vec<Input> {
        let released = self.0.extract_if(.., |(held, _)| physical_key.is_none_or(|physical_key| physical_key == *held));
        released.map(|(_, name)| Input::Key { name, down: false }).collect()
    }
}

fn get_scratch_name(key: &Key) -> Option<&str> {
    Some(match key {
        Key::Character(character) if scratch_runtime::is_key_name(character) => character,
        Key::Named(NamedKey::Space) => "space",
        Key::Named(NamedKey::ArrowLeft) => "left arrow",
        Key::Named(NamedKey::ArrowUp) => "up arrow",
        Key::Named(NamedKey::ArrowRight) => "right arrow",
        Key::Named(NamedKey::ArrowDown) => "down arrow",
        Key::Named(NamedKey::Enter) => "enter",
        Key::Named(NamedKey::Backspace) => "backspace",
        Key::Named(NamedKey::Delete) => "delete",
        Key::Named(NamedKey::Shift) => "shift",
        Key::Named(NamedKey::CapsLock) => "caps lock",
        Key::Named(NamedKey::ScrollLock) => "scroll lock",
        Key::Named(NamedKey::Control) => "control",
        Key::Named(NamedKey::Escape) => "escape",
        Key::Named(NamedKey::Insert) => "insert",
        Key::Named(NamedKey::Home) => "home",
        Key::Named(NamedKey::End) => "end",
        Key::Named(NamedKey::PageUp) => "page up",
        Key::Named(NamedKey::PageDown) => "page down",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use winit::keyboard::KeyCode;

    use super::*;

    #[test]
    fn a_key_keeps_its_name_when_shift_changes_while_it_is_down() {
        let (mut keyboard, physical_key) = (Keyboard::default(), PhysicalKey::Code(KeyCode::Digit1));
        let one = |down| Input::Key { name: "1".into(), down };
        assert_eq!(keyboard.press(physical_key, &Key::Character("1".into())), Some(one(true)));
        assert_eq!(keyboard.press(physical_key, &Key::Character("!".into())), Some(one(true)));
        assert_eq!(keyboard.release(Some(physical_key)), [one(false)]);
        assert_eq!(keyboard.release(None), []);
    }
}
