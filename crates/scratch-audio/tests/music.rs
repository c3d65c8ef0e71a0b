//! The synthesised instruments and drums.

mod common;

use common::*;
use scratch_audio::{Command, DRUM_COUNT, INSTRUMENT_COUNT, Mixer, SoundBank};

fn note(instrument: usize, note: f64, seconds: f64) -> Command {
    Command::Note { instrument, note, seconds, volume: 100.0 }
}

fn drums() -> impl Iterator<Item = Command> {
    (0..DRUM_COUNT).map(|drum| Command::Drum { drum, volume: 100.0 })
}

fn instruments() -> impl Iterator<Item = Command> {
    (0..INSTRUMENT_COUNT).map(|instrument| note(instrument, 57.0, 0.5))
}

fn create_mixer(commands: impl IntoIterator<Item = Command>) -> Mixer {
    let mut mixer = Mixer::new(SoundBank::default(), RATE);
    commands.into_iter().for_each(|command| mixer.apply(command));
    mixer
}

#[test]
fn everything_is_audible_leaves_headroom_and_ends() {
    for command in instruments().chain(drums()) {
        let mut mixer = create_mixer([command]);
        let samples = render_left(&mut mixer, 4.0);
        let loudest = measure_peak(&samples.chunks(960).map(measure_rms).collect::<Vec<_>>());
        assert!(
            loudest > 0.08 && measure_peak(&samples) < 0.9,
            "{command:?}: level {loudest}, peak {}",
            measure_peak(&samples)
        );
        assert!(samples[0].abs() < 1e-3 && mixer.is_idle(), "{command:?}");
    }
}

#[test]
fn instruments_are_in_tune() {
    for instrument in 0..INSTRUMENT_COUNT {
        for (number, frequency_hz) in [(45.0, 110.0), (69.0, 440.0), (84.5, 1077.2)] {
            let samples = render_left(&mut create_mixer([note(instrument, number, 1.0)]), 0.5);
            let strength = |cents: &i32| measure_amplitude(&samples, frequency_hz * (*cents as f32 / 1200.0).exp2());
            let strongest = (-100..=100).step_by(10).max_by(|a, b| strength(a).total_cmp(&strength(b))).unwrap();
            assert!(strongest.abs() <= 10, "instrument {instrument} is {strongest} cents off at {number}");
        }
    }
}

/// Amplitudes at the harmonics of 55 Hz over the first 0.4 s, as a vector of length 1.
fn compute_spectrogram(command: Command) -> Vec<f32> {
    let samples = render_left(&mut create_mixer([command]), 0.4);
    let spectrum = |slice| (1..200).map(move |multiple| measure_amplitude(slice, 55.0 * multiple as f32));
    let cells: Vec<f32> = samples.as_chunks::<873>().0.iter().flat_map(|window| spectrum(&window[..])).collect();
    let length = cells.iter().map(|cell| cell * cell).sum::<f32>().sqrt();
    cells.iter().map(|cell| cell / length).collect()
}

#[test]
fn all_spectrograms_are_distinct() {
    let sounds: Vec<_> = instruments().chain(drums()).map(|command| (command, compute_spectrogram(command))).collect();
    for (index, (first, a)) in sounds.iter().enumerate() {
        for (second, b) in &sounds[..index] {
            let distance = a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt();
            assert!(distance > 0.2, "{first:?} is only {distance} from {second:?}");
        }
    }
}

#[test]
fn a_note_is_held_and_then_released() {
    let (organ, flute) = (2, 11);
    assert_near(measure_audible_seconds(&render_left(&mut create_mixer([note(organ, 60.0, 0.3)]), 1.0)), 0.8, 0.01);
    let samples = render_left(&mut create_mixer([note(flute, 45.0, 0.3)]), 1.0);
    assert_near(measure_audible_seconds(&samples), 0.31, 0.002);
    assert!(measure_max_step(&samples) < 0.015);
}

#[test]
fn the_same_key_twice_at_once_sounds_once_at_the_later_volume() {
    let full = render_left(&mut create_mixer([Command::Drum { drum: 1, volume: 100.0 }]), 0.1);
    let half = render_left(&mut create_mixer([100.0, 50.0].map(|volume| Command::Drum { drum: 1, volume })), 0.1);
    assert_near(measure_rms(&half) / measure_rms(&full), 0.5, 1e-4);
}

#[test]
fn notes_beyond_the_limit_are_dropped() {
    let chord = |size| render_left(&mut create_mixer((0..size).map(|index| note(0, f64::from(40 + index), 1.0))), 0.02);
    assert_ne!(chord(30), chord(31));
    assert_eq!(chord(31), chord(60));
}

#[test]
fn only_stop_music_stops_a_note() {
    let mut mixer = create_mixer([note(2, 60.0, 10.0), Command::StopAll]);
    assert!(measure_rms(&render_left(&mut mixer, 0.1)) > 0.1);
    mixer.apply(Command::StopMusic);
    assert_near(measure_audible_seconds(&render_left(&mut mixer, 0.1)), 0.025, 0.002);
    assert!(mixer.is_idle());
}

#[test]
fn numbers_out_of_range_keep_the_output_in_range() {
    for number in [f64::NAN, f64::INFINITY, -1e300, 0.0, 130.0] {
        let mut mixer = create_mixer((0..=INSTRUMENT_COUNT).map(|instrument| note(instrument, number, number)));
        mixer.apply(Command::Drum { drum: DRUM_COUNT, volume: number });
        assert!(measure_peak(&render_left(&mut mixer, 0.1)) <= 1.0);
    }
}
