//! Sound, as far as ALSA's device.

use std::io::Read;
use std::process::Command;

use crate::session::*;
use crate::x_server::wait_until;

const BEEPER: &str =
    r#"sprite Beeper sound beep 0.2 on whenflagclicked() { forever { playuntildone("beep") say("played") } }"#;

#[test]
fn a_sound_reaches_the_device() {
    let workspace = Workspace::with_project(BEEPER);
    let pipe = workspace.path("speaker");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let device = format!("pcm.default {{ type file slave.pcm {{ type null }} file {pipe:?} format raw }}");
    std::fs::write(workspace.path("alsa.conf"), device).unwrap();
    let _session = WindowSession::start(workspace, "run game.sb3", 1);

    let listener = std::thread::spawn(|| {
        let bytes = std::io::BufReader::new(std::fs::File::open(pipe).unwrap()).bytes();
        bytes.map(Result::unwrap).filter(|&byte| byte != 0).nth(1000)
    });
    wait_until("samples that are not silence", || listener.is_finished().then_some(()));
    assert!(listener.join().unwrap().is_some());
}

#[test]
fn with_no_device_a_project_plays_on_after_a_warning() {
    let mut session = WindowSession::start(Workspace::with_project(BEEPER), "run game.sb3 --echo --microphone", 1);
    session.stderr.wait_for_line("pounce: warning: playing without sound");
    session.stderr.wait_for_line("pounce: warning: playing without a microphone");
    session.stdout.wait_for_line("played");
    assert_eq!(session.close(), Some(0));
}
