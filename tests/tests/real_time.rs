//! What a run that is not deterministic asks of its host. The tests supply each frame's time.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pounce::{Compiled, Host, Options, Player, Units};

#[derive(Clone, Default)]
struct RecordingHost {
    speech: Arc<Mutex<Vec<String>>>,
    loudness_read_count: Arc<AtomicU32>,
}

impl Host for RecordingHost {
    fn said(&mut self, text: Units<'_>) {
        self.speech.lock().unwrap().push(text.to_string_lossy());
    }

    fn loudness(&mut self) -> f64 {
        self.loudness_read_count.fetch_add(1, Relaxed).into()
    }
}

/// Runs `frame_count` frames of `project`, 100 ms apart.
fn run_frames(project: Vec<u8>, options: &Options, frame_count: u64) -> (Player, String) {
    let host = RecordingHost::default();
    let mut player = Player::new(&Compiled::from_bytes(project, options).unwrap(), Box::new(host.clone())).unwrap();
    player.green_flag();
    (0..frame_count).for_each(|frame| player.step_at(Duration::from_millis(100 * frame), |_| {}).unwrap());
    (player, host.speech.lock().unwrap().join("|"))
}

fn collect_speech(source: &str, options: &Options, frame_count: u64) -> String {
    run_frames(scratch_notation::to_sb3(source).unwrap(), options, frame_count).1
}

#[test]
fn loudness_is_read_once_per_frame() {
    let source = "on whenflagclicked() { repeat 2 { say(loudness()) say(loudness()) } }";
    assert_eq!(collect_speech(source, &Options::default(), 2), "0|0|1|1");
}

#[test]
fn a_wait_for_a_sound_follows_the_pitch_only_in_real_time() {
    let source = r#"sprite A sound "long" 1
        on whenflagclicked() { playuntildone("long") say(timer()) }
        on whenflagclicked() { wait(0.25) sound_seteffectto("pitch", 120) }"#;
    assert_eq!(collect_speech(source, &Options::default(), 12), "0.7");
    assert_eq!(collect_speech(source, &Options::deterministic(), 12), "1");
}

/// The work time is 750 s here, so the test ends only because a pass without any effect ends its frame.
#[test]
fn a_frame_ends_once_every_script_only_waits() {
    let source = r#"sprite A
        on whenflagclicked() { hide() glidesecstoxy(9, 50, 50) }
        on whenflagclicked() { wait(0) wait(9) }
        on whenflagclicked() { broadcastandwait("poll") }
        on whenbroadcastreceived("poll") { wait_until(touchingobject("_mouse_") or timer() > 9) }
        on whenflagclicked() { forever { if keypressed("a") { x += 1 } else { if mousedown() { x += 2 } } } }
        def await() warp { wait_until(x > 0) } on whenflagclicked() { await() }"#;
    let mut options = Options::default();
    options.overrides.fps = Some(0.001);
    let (player, _) = run_frames(scratch_notation::to_sb3(source).unwrap(), &options, 5);
    assert_eq!((player.machine().frames(), player.machine().is_busy()), (5, true));
}

#[test]
fn a_halted_search_is_repeated_and_its_result_is_not_used() {
    let source = r#"on whenflagclicked() { say("start") say(testRegex("aab", "a+b", "")) }"#;
    type Callback = Box<dyn Fn() + Send>;
    struct Halter(RecordingHost, Arc<Mutex<Option<Callback>>>);
    impl Host for Halter {
        fn said(&mut self, text: Units<'_>) {
            self.0.said(text);
            self.1.lock().unwrap().take().inspect(|halt| halt());
        }
    }
    let (host, halt) = (RecordingHost::default(), Arc::<Mutex<_>>::default());
    let compiled = Compiled::from_bytes(scratch_notation::to_sb3(source).unwrap(), &Options::default()).unwrap();
    let mut player = Player::new(&compiled, Box::new(Halter(host.clone(), Arc::clone(&halt)))).unwrap();
    let handle = player.machine().watch();
    *halt.lock().unwrap() = Some(Box::new(move || handle.halt()));
    player.green_flag();
    assert!(player.step().is_err());
    assert_eq!(*host.speech.lock().unwrap(), ["start"]);
    player.step().unwrap();
    assert_eq!(*host.speech.lock().unwrap(), ["start", "true"]);
}
