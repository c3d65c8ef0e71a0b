//! Plays a project from Rust: sets a variable, presses a key, prints speech and takes a screenshot.
//!
//! `cargo run --example embed [SCREENSHOT.png]`

use pounce::{Compiled, Host, Input, Options, PictureOptions, Player, Units};

/// A project in the text notation of the tests. `Compiled::open` loads an .sb3 file.
const GAME: &str = r#"
    var speed = 1
    var distance
    sprite Runner
    costume box 40 40 "orange"
    on whenflagclicked() {
        forever {
            if keypressed("right arrow") { changexby(speed); distance += speed }
            if distance == 100 { say("Made it!"); stop("this script") }
        }
    }"#;

struct SpeechPrinter;

impl Host for SpeechPrinter {
    fn said(&mut self, text: Units<'_>) {
        println!("said: {:?}", text.to_string_lossy());
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let options = Options::deterministic();
    let compiled = Compiled::from_bytes(scratch_notation::to_sb3(GAME)?, &options)?;
    let mut player = Player::new(&compiled, Box::new(SpeechPrinter))?;

    player.set_variable("speed", "5")?;
    player.green_flag();
    player.post(&Input::Key { name: "right arrow".into(), down: true });
    while player.machine().is_busy() {
        player.step()?;
    }
    println!("distance {} after {} frames", player.variable("distance")?, player.machine().frames());
    assert_eq!((player.variable("distance")?.as_str(), player.machine().frames()), ("100", 20));

    if let Some(path) = std::env::args_os().nth(1) {
        player.screenshot(PictureOptions { scale: 2.0, ..PictureOptions::default() })?.save(path)?;
    }
    Ok(())
}
