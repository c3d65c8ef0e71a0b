//! Plays a sound file for ten seconds or, without one, every instrument and drum.
//!
//! `cargo run -p scratch-audio --features device --example play [FILE]`

use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use scratch_audio::{Command, DRUM_COUNT, Effects, INSTRUMENT_COUNT, OwnerId, SoundBank, Speaker};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut bank = SoundBank::default();
    let mut commands = Vec::new();
    if let Some(path) = std::env::args().nth(1) {
        let file: Arc<[u8]> = std::fs::read(&path)?.into();
        scratch_audio::check_decodable(Arc::clone(&file))?;
        let sound = bank.add(Some(file));
        commands.push((Command::Play { sound, owner: OwnerId(0), effects: Effects::default() }, 10_000));
    } else {
        let note = |instrument| Command::Note { instrument, note: 60.0, seconds: 0.6, volume: 100.0 };
        commands.extend((0..INSTRUMENT_COUNT).map(|instrument| (note(instrument), 1000)));
        commands.extend((0..DRUM_COUNT).map(|drum| (Command::Drum { drum, volume: 100.0 }, 700)));
    }

    let speaker = Speaker::open(bank)?;
    for (command, milliseconds) in commands {
        println!("{command:?}");
        speaker.apply(command);
        sleep(Duration::from_millis(milliseconds));
    }
    Ok(())
}
