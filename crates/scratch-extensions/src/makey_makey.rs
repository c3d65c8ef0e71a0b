//! Makey Makey, which is a keyboard.

use std::collections::VecDeque;

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Exact};
use scratch_runtime::{Extension, GlobalContext, Key, LocalContext};
use scratch_value::Value;

const MAX_PRESS_COUNT: usize = 100;
/// How long a sequence counts as just completed, in milliseconds.
const SEQUENCE_TIMEOUT: f64 = 100.0;
const KEY_NAMES: [(&str, &str); 5] =
    [("SPACE", "space"), ("LEFT", "left arrow"), ("UP", "up arrow"), ("RIGHT", "right arrow"), ("DOWN", "down arrow")];

scratch_blocks::blocks! {
    trait MakeyMakeyBlocks for Scratch {
        makeymakey_whenMakeyKeyPressed(ReadLocal, KEY: Exact) -> bool: "when {} key pressed" as EdgeHat;
        makeymakey_whenCodePressed(ReadGlobal, SEQUENCE: Any) -> bool: "when {} pressed in order" as EdgeHat;
    }
}

#[derive(Default)]
pub(crate) struct MakeyMakey {
    /// The latest presses with their times, most recent first.
    presses: VecDeque<(Key, f64)>,
}

impl Extension for MakeyMakey {
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn on_stop_all(context: &mut GlobalContext) {
        context.extension_mut::<Self>().presses.clear();
    }

    fn on_key_press(context: &mut GlobalContext, key: Key) {
        let time = context.frame_time();
        let presses = &mut context.extension_mut::<Self>().presses;
        presses.truncate(MAX_PRESS_COUNT - 1);
        presses.push_front((key, time));
    }
}

impl MakeyMakeyBlocks<GlobalContext> for MakeyMakey {
    /// Is false in every second frame, so that the hat fires repeatedly while the key is held.
    fn makeymakey_whenMakeyKeyPressed(context: &LocalContext, key: Value) -> bool {
        let named = KEY_NAMES.into_iter().find(|(word, _)| context.heap().is_word(key, word));
        context.frame_count().is_multiple_of(2)
            && named
                .map_or_else(|| context.is_key_pressed(key), |(_, name)| context.input().is_key_down(Key::Named(name)))
    }

    fn makeymakey_whenCodePressed(context: &GlobalContext, sequence: Value) -> bool {
        let (sequence, presses) = (context.heap().to_string(sequence), &context.extension::<Self>().presses);
        let ends_at = |end: usize| {
            let mut earlier = presses.iter().skip(end);
            sequence.rsplit(' ').all(|word| earlier.next().is_some_and(|&(key, _)| is_named(key, word)))
        };
        let recent_count =
            presses.iter().take_while(|&&(_, time)| time > context.frame_time() - SEQUENCE_TIMEOUT).count();
        sequence.contains(' ') && (0..recent_count).any(ends_at)
    }
}

/// Returns whether `word` of a sequence names `key`.
fn is_named(key: Key, word: &str) -> bool {
    match key {
        Key::Any => false,
        Key::Named(name) => name.split(' ').next().is_some_and(|first| first.eq_ignore_ascii_case(word)),
        Key::Character(character) => word.to_uppercase().chars().eq([character]),
    }
}
