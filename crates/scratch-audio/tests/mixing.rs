//! Effects, restarts, stops and limiting, measured on rendered tones.

mod common;

use common::*;
use scratch_audio::{Command, Effects, Mixer, OwnerId, Region, SoundBank};

const NO_EFFECTS: Effects = Effects { volume: 100.0, pitch: 0.0, pan: 0.0 };

/// One second at 440 Hz and half of full scale.
fn play_tone() -> Mixer {
    start_playback(&encode_wav(&generate_sine(440.0, 0.5, 1.0, 22_050), 1, 22_050))
}

/// Rises from 0 to 0.5 in a second, so that a sample encodes the position.
fn play_ramp() -> Mixer {
    start_playback(&encode_wav(&(0..RATE).map(|index| 0.5 * index as f32 / RATE as f32).collect::<Vec<_>>(), 1, RATE))
}

fn render_position(mixer: &mut Mixer, seconds: f32) -> f32 {
    2.0 * render_left(mixer, seconds).last().unwrap()
}

#[test]
fn a_sound_keeps_its_frequency_at_any_output_rate() {
    for rate in [8000, 22_050, 44_100, 96_000] {
        let mut bank = SoundBank::default();
        bank.add(Some(encode_wav(&generate_sine(440.0, 0.5, 1.0, 11_025), 1, 11_025).into()));
        let mut mixer = Mixer::new(bank, rate);
        mixer.apply(create_play_command(NO_EFFECTS));
        let mut samples = vec![0.0; rate as usize];
        mixer.render(&mut samples);
        assert_near(measure_frequency(&samples.into_iter().step_by(2).collect::<Vec<_>>(), rate), 440.0, 0.5);
    }
}

#[test]
fn volume_scales_amplitude() {
    for (volume, expected) in [(100.0, 0.5), (30.0, 0.15), (0.0, 0.0), (500.0, 0.5), (f64::NAN, 0.0)] {
        let mut mixer = play_tone();
        mixer.apply(create_play_command(Effects { volume, ..NO_EFFECTS }));
        assert_near(measure_peak(&render_left(&mut mixer, 0.1)), expected, 0.002);
    }
}

#[test]
fn pitch_changes_frequency_and_length() {
    for (pitch, speed) in [(0.0, 1.0), (120.0, 2.0), (-120.0, 0.5), (70.0, 1.4983), (360.0, 8.0)] {
        let mut mixer = play_tone();
        mixer.apply(create_play_command(Effects { pitch, ..NO_EFFECTS }));
        let samples = render_left(&mut mixer, 2.1);
        assert_near(measure_frequency(&samples[..4800], RATE) / 440.0, speed, 0.003);
        assert_near(measure_audible_seconds(&samples), 1.0 / speed, 0.01);
        assert!(mixer.is_idle());
    }
}

#[test]
fn pan_keeps_power_but_is_bypassed_at_zero() {
    for (pan, gains) in [(0.0, [1.0, 1.0]), (-100.0, [1.0, 0.0]), (50.0, [0.383, 0.924]), (0.01, [0.707, 0.707])] {
        let mut mixer = play_tone();
        mixer.apply(create_play_command(Effects { pan, ..NO_EFFECTS }));
        for (side, gain) in render(&mut mixer, 0.1).iter().zip(gains) {
            assert_near(measure_peak(side), 0.5 * gain, 0.002);
        }
    }
}

#[test]
fn channels_are_mixed_only_when_panned() {
    let left_only: Vec<f32> =
        generate_sine(440.0, 0.5, 1.0, RATE).into_iter().flat_map(|sample| [sample, 0.0]).collect();
    let mut mixer = start_playback(&encode_wav(&left_only, 2, RATE));
    assert_eq!(measure_peak(&render(&mut mixer, 0.1)[1]), 0.0);
    mixer.apply(Command::SetEffects { owner: OWNER, effects: Effects { pan: 100.0, ..NO_EFFECTS } });
    assert_near(measure_peak(&render(&mut mixer, 0.1)[1]), 0.25, 0.002);
}

#[test]
fn effects_follow_the_owner_that_played_last() {
    let mut mixer = play_tone();
    mixer.apply(Command::Play { sound: SOUND, owner: OwnerId(2), effects: NO_EFFECTS });
    for (owner, expected) in [(OWNER, 0.5), (OwnerId(2), 0.1)] {
        mixer.apply(Command::SetEffects { owner, effects: Effects { volume: 20.0, ..NO_EFFECTS } });
        render(&mut mixer, 0.03);
        assert_near(measure_peak(&render_left(&mut mixer, 0.05)), expected, 0.002);
    }
}

#[test]
fn playing_again_restarts_unless_the_sound_has_just_begun() {
    let mut mixer = play_ramp();
    render(&mut mixer, 0.02);
    mixer.apply(create_play_command(NO_EFFECTS));
    assert_near(render_position(&mut mixer, 0.1), 0.12, 0.001);
    mixer.apply(create_play_command(NO_EFFECTS));
    assert_near(render_position(&mut mixer, 0.05), 0.05, 0.001);
}

#[test]
fn simultaneous_clones_share_one_playback() {
    let mut mixer = play_tone();
    for clone in 0..10_000 {
        mixer.apply(Command::Play { sound: SOUND, owner: OwnerId(clone), effects: NO_EFFECTS });
    }
    assert_near(measure_peak(&render_left(&mut mixer, 0.1)), 0.5, 0.002);
}

#[test]
fn no_command_causes_a_click() {
    let set = |effects| Command::SetEffects { owner: OWNER, effects };
    let changes = [
        create_play_command(NO_EFFECTS),
        Command::Stop { sound: SOUND },
        Command::StopAll,
        set(Effects { volume: 0.0, ..NO_EFFECTS }),
        set(Effects { pan: 100.0, ..NO_EFFECTS }),
        set(Effects { pitch: 120.0, ..NO_EFFECTS }),
    ];
    for change in changes {
        // A constant level is the worst case: a bare start, stop or end would jump by all of it.
        let mut mixer = start_playback(&encode_wav(&[0.4; 9600], 1, RATE));
        let samples = [vec![0.0], render_left(&mut mixer, 0.1), {
            mixer.apply(change);
            render_left(&mut mixer, 0.3)
        }];
        assert!(measure_max_step(&samples.concat()) < 0.01, "{change:?} clicks");
    }
}

#[test]
fn a_stop_takes_25_milliseconds() {
    for stop in [Command::Stop { sound: SOUND }, Command::StopAll] {
        let mut mixer = play_tone();
        render(&mut mixer, 0.1);
        mixer.apply(stop);
        assert_near(measure_audible_seconds(&render_left(&mut mixer, 0.1)), 0.025, 0.001);
        assert!(mixer.is_idle());
    }
}

#[test]
fn a_pause_holds_the_position() {
    let mut mixer = play_ramp();
    let before = render_left(&mut mixer, 0.5);
    mixer.set_paused(true);
    let during = render_left(&mut mixer, 2.0);
    mixer.set_paused(false);
    let create_mixer = render_left(&mut mixer, 0.1);
    assert_near(measure_audible_seconds(&during), 0.025, 0.001);
    assert_near(2.0 * create_mixer.last().unwrap(), 0.625, 0.006);
    assert!(measure_max_step(&[before, during, create_mixer].concat()) < 0.001);
}

#[test]
fn sounds_stopped_during_a_pause_do_not_resume() {
    let mut mixer = play_tone();
    mixer.apply(Command::Drum { drum: 3, volume: 100.0 });
    mixer.set_paused(true);
    render(&mut mixer, 0.1);
    mixer.apply(Command::StopAll);
    mixer.apply(Command::StopMusic);
    mixer.set_paused(false);
    assert_eq!(measure_peak(&render_left(&mut mixer, 0.1)), 0.0);
}

#[test]
fn a_loud_mix_is_limited_without_distortion() {
    let mut bank = SoundBank::default();
    let file = encode_wav(&generate_sine(400.0, 0.8, 1.0, RATE), 1, RATE);
    let sounds: Vec<_> = (0..10).map(|_| bank.add(Some(file.as_slice().into()))).collect();
    let mut mixer = Mixer::new(bank, RATE);
    sounds.into_iter().for_each(|sound| mixer.apply(Command::Play { sound, owner: OWNER, effects: NO_EFFECTS }));
    let samples = render_left(&mut mixer, 0.2);
    assert!((0.95..=1.0).contains(&measure_peak(&samples)));
    assert!(measure_amplitude(&samples[4800..], 1200.0) < 0.005);
}

#[test]
fn a_trimmed_sound_plays_only_its_region() {
    let mut mixer = play_ramp();
    mixer.apply(Command::Trim { sound: SOUND, region: Region { start: 0.5, end: 0.8 } });
    assert_near(render_position(&mut mixer, 0.1), 0.6, 0.001);
    assert_near(measure_audible_seconds(&render_left(&mut mixer, 0.5)), 0.2, 0.005);
    assert!(mixer.is_idle());
}

#[test]
fn a_loop_repeats_until_it_is_ended() {
    let mut mixer = play_ramp();
    let set_loop = |mixer: &mut Mixer, bounds: Option<[f64; 2]>| {
        mixer.apply(Command::SetLoop { sound: SOUND, region: bounds.map(|[start, end]| Region { start, end }) });
    };
    set_loop(&mut mixer, Some([0.2, 0.4]));
    assert_near(render_position(&mut mixer, 0.9), 0.3, 0.001);
    set_loop(&mut mixer, Some([0.25, 9.0]));
    assert_near(render_position(&mut mixer, 0.6), 0.9, 0.001);
    assert_near(render_position(&mut mixer, 0.35), 0.5, 0.001);
    set_loop(&mut mixer, None);
    assert_near(measure_audible_seconds(&render_left(&mut mixer, 0.7)), 0.5, 0.005);
}

#[test]
fn a_project_pauses_and_scales_the_mix_independently_of_the_owner() {
    let mut mixer = play_tone();
    mixer.apply(Command::SetVolume(50.0));
    mixer.apply(Command::SetPaused(true));
    mixer.set_paused(false);
    assert_eq!(measure_peak(&render_left(&mut mixer, 1.5)[RATE as usize / 10..]), 0.0);
    mixer.apply(Command::SetPaused(false));
    assert_near(measure_peak(&render_left(&mut mixer, 0.2)), 0.25, 0.005);
}
