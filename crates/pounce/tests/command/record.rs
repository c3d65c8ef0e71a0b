use std::fs::File;
use std::io::BufReader;

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;

use crate::workspace::{CommandOutput, Workspace};

/// A box moves ten steps in each frame, and a tone starts in the sixteenth.
const WALK: &str = r#"
    sprite Box
    costume box 10 10 "red"
    sound tone 0.25
    on whenflagclicked() { repeat 15 { changexby(10) } sound_play("tone"); forever { changexby(1) } }"#;

const RED: [u8; 4] = [255, 0, 0, 255];
const WHITE: [u8; 4] = [255; 4];

fn decode_gif(workspace: &Workspace) -> Vec<image::Frame> {
    let decoder = GifDecoder::new(BufReader::new(File::open(workspace.path("video.gif")).unwrap())).unwrap();
    decoder.into_frames().collect_frames().unwrap()
}

fn assert_tone_starts_halfway(samples: &[i16]) {
    let start = samples.iter().position(|sample| sample.abs() > 1000).unwrap() as f64 / 2.0 / 48_000.0;
    assert!((0.49..0.53).contains(&start), "{start}");
}

#[test]
fn a_directory_gets_every_frame_and_the_sound() {
    let workspace = Workspace::with_project(WALK);
    workspace.run_pounce("record p.sb3 -o video --seconds 1 --scale 2").assert_exit_code(0);
    assert_eq!(workspace.list_directory("video").len(), 31);
    for frame in 1..=15 {
        let image = image::open(workspace.path(&format!("video/frame-{frame:06}.png"))).unwrap().into_rgba8();
        let x = 2 * (240 + 10 * frame);
        assert_eq!((image.dimensions(), image[(x, 360)].0, image[(x - 20, 360)].0), ((960, 720), RED, WHITE));
    }
    let sound = hound::WavReader::open(workspace.path("video/sound.wav")).unwrap();
    assert_eq!(sound.duration(), 30 * 33 * 48);
    assert_tone_starts_halfway(&sound.into_samples().collect::<Result<Vec<_>, _>>().unwrap());
    workspace.run_pounce("record p.sb3 -o video --frames 1").assert_error("is not an empty directory");
}

#[test]
fn a_gif_keeps_time_and_needs_no_ffmpeg() {
    let workspace = Workspace::with_project(WALK);
    CommandOutput::capture(workspace.create_pounce_command("record p.sb3 -o video.gif --frames 15").env("PATH", ""))
        .assert_exit_code(0);
    let frames = decode_gif(&workspace);
    assert_eq!((frames.len(), frames.iter().map(|frame| frame.delay().numer_denom_ms().0).sum()), (15, 500));
    for (x, frame) in (250..).step_by(10).zip(&frames) {
        assert_eq!([frame.buffer()[(x, 180)].0, frame.buffer()[(x - 10, 180)].0], [RED, WHITE]);
    }
}

#[test]
fn a_gif_keeps_rare_colours() {
    let workspace = Workspace::with_project(
        r##"def rainbow() warp { setx(-200); penDown(); repeat 400 { changePenColorParamBy("color", 0.25); changexby(1) } }
           on whenflagclicked() { rainbow() }"##,
    );
    workspace.run_pounce("record p.sb3 -o video.gif --frames 1").assert_exit_code(0);
    workspace.run_pounce("record p.sb3 -o video --frames 1").assert_exit_code(0);
    let [gif, png] =
        ["video.gif", "video/frame-000001.png"].map(|name| image::open(workspace.path(name)).unwrap().into_rgb8());
    assert!(std::collections::HashSet::<_>::from_iter(png.pixels()).len() > 256);
    let worst = gif.iter().zip(png.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    assert!(worst < 32 && gif[(0, 0)] == png[(0, 0)], "{worst}");
}

#[test]
fn videos_have_every_frame_and_the_sound() {
    let workspace = Workspace::with_project(WALK);
    for name in ["video.mp4", "video.webm"] {
        // An odd width, which the codecs do not take as it is.
        workspace.run_pounce(&format!("record p.sb3 -o {name} --seconds 1 --stage-size 481x360")).assert_exit_code(0);
        let decoded = |flags: &str| {
            let arguments = format!("-loglevel error -i {name} {flags} -");
            workspace.create_command("ffmpeg").args(arguments.split(' ')).output().expect("ffmpeg is installed").stdout
        };
        let (frames, frame_bytes) = (decoded("-f rawvideo -pix_fmt rgba -vsync passthrough"), 482 * 360 * 4);
        assert_eq!(frames.len(), 30 * frame_bytes);
        let pixel = &frames[9 * frame_bytes + 4 * (180 * 482 + 340)..][..4];
        assert!(pixel.iter().zip(RED).all(|(&actual, expected)| actual.abs_diff(expected) < 24), "{pixel:?}");
        let sound = decoded("-f s16le");
        assert_tone_starts_halfway(&Vec::from_iter(sound.as_chunks().0.iter().map(|&bytes| i16::from_le_bytes(bytes))));
    }
}

#[test]
fn with_no_length_it_ends_with_the_last_sound() {
    let workspace = Workspace::with_project(r#"sprite S sound tone 0.5 on whenflagclicked() { sound_play("tone") }"#);
    workspace.run_pounce("record p.sb3 -o video --scale 0.1").assert_exit_code(0);
    assert!((16..=17).contains(&workspace.list_directory("video").len()));
}

#[test]
fn a_failure_leaves_nothing_behind() {
    let workspace = Workspace::with_project("def f() warp { f() } on whenflagclicked() { wait(0.1); f() }");
    CommandOutput::capture(workspace.create_pounce_command("record p.sb3 -o video.mp4").env("PATH", ""))
        .assert_error("need ffmpeg, which is not installed");
    workspace.run_pounce("record p.sb3 -o video.avi").assert_error("extension must be .mp4");
    for name in ["video", "video.gif", "video.mp4"] {
        workspace.run_pounce(&format!("record p.sb3 -o {name} --call-depth-limit 1000")).assert_error("nested deeper");
    }
    assert!(
        workspace.list_directory("").iter().all(|name| name == "p.sb3" || name == "cache"),
        "{:?}",
        workspace.list_directory("")
    );
}

#[test]
fn a_gif_drops_frames_above_50_fps_and_keeps_the_duration() {
    let workspace = Workspace::with_project(WALK);
    for (fps, expected_ms) in [(60, 240), (250, 60)] {
        workspace.run_pounce(&format!("record p.sb3 -o video.gif --frames 15 --fps {fps}")).assert_exit_code(0);
        let frames = decode_gif(&workspace);
        let delays = Vec::from_iter(frames.iter().map(|frame| frame.delay().numer_denom_ms().0));
        assert!(delays.iter().all(|&delay| delay >= 20), "{delays:?}");
        assert!(delays.iter().sum::<u32>().abs_diff(expected_ms) <= 20, "{delays:?}");
        assert_eq!(frames.last().unwrap().buffer()[(390, 180)].0, RED);
    }
}
