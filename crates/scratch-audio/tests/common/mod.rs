//! Generated sounds, and measurements of rendered ones.
#![allow(dead_code, reason = "each test file uses a part")]

use scratch_audio::{Command, Effects, Mixer, OwnerId, SoundBank, SoundId};

pub const RATE: u32 = 48_000;
pub const SOUND: SoundId = SoundId(0);
pub const OWNER: OwnerId = OwnerId(1);

pub fn generate_sine(frequency_hz: f32, amplitude: f32, seconds: f32, rate: u32) -> Vec<f32> {
    let turns = |index: u32| (f64::from(index) * f64::from(frequency_hz) / f64::from(rate)).fract() as f32;
    (0..(seconds * rate as f32) as u32).map(|index| amplitude * (turns(index) * std::f32::consts::TAU).sin()).collect()
}

/// The body of a `fmt ` chunk.
pub fn encode_format(tag: u16, channels: u16, rate: u32, bits: u16) -> Vec<u8> {
    let align = channels * bits / 8;
    let words = |words: [u16; 2]| words.map(u16::to_le_bytes).concat();
    let rates = [rate, rate * u32::from(align)].map(u32::to_le_bytes).concat();
    [words([tag, channels]), rates, words([align, bits])].concat()
}

pub fn encode_riff(chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let chunk = |name: &[u8; 4], body: &[u8]| [name, &(body.len() as u32).to_le_bytes()[..], body].concat();
    let body = chunks.iter().flat_map(|(name, body)| chunk(name, body));
    chunk(b"RIFF", &b"WAVE".iter().copied().chain(body).collect::<Vec<_>>())
}

pub fn encode_wav(samples: &[f32], channels: u16, rate: u32) -> Vec<u8> {
    let data: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    encode_riff(&[(b"fmt ", &encode_format(3, channels, rate, 32)), (b"data", &data)])
}

pub fn create_play_command(effects: Effects) -> Command {
    Command::Play { sound: SOUND, owner: OWNER, effects }
}

/// Returns a mixer that has just started to play `file`.
pub fn start_playback(file: &[u8]) -> Mixer {
    let mut bank = SoundBank::default();
    bank.add(Some(file.into()));
    let mut mixer = Mixer::new(bank, RATE);
    mixer.apply(create_play_command(Effects::default()));
    mixer
}

/// Renders `seconds` of output, and returns the left and right channels.
pub fn render(mixer: &mut Mixer, seconds: f32) -> [Vec<f32>; 2] {
    let mut samples = vec![f32::NAN; 2 * (seconds * RATE as f32).round() as usize];
    samples.chunks_mut(500).for_each(|block| mixer.render(block));
    [0, 1].map(|side| samples.iter().skip(side).step_by(2).copied().collect())
}

pub fn render_left(mixer: &mut Mixer, seconds: f32) -> Vec<f32> {
    let [left, _] = render(mixer, seconds);
    left
}

pub fn measure_peak(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample.abs()).max_by(f32::total_cmp).unwrap()
}

pub fn measure_rms(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt()
}

/// The frequency of a pure tone, from its zero crossings.
pub fn measure_frequency(samples: &[f32], rate: u32) -> f32 {
    let rising_crossings: Vec<usize> =
        (1..samples.len()).filter(|index| samples[index - 1] < 0.0 && samples[*index] >= 0.0).collect();
    (rising_crossings.len() - 1) as f32 * rate as f32
        / (rising_crossings[rising_crossings.len() - 1] - rising_crossings[0]) as f32
}

/// The amplitude of one frequency.
pub fn measure_amplitude(samples: &[f32], frequency_hz: f32) -> f32 {
    let (real, imaginary) = samples.iter().enumerate().fold((0.0, 0.0), |(real, imaginary), (index, sample)| {
        let (sin, cos) = (index as f32 * frequency_hz / RATE as f32 * std::f32::consts::TAU).sin_cos();
        (real + sample * cos, imaginary + sample * sin)
    });
    2.0 * f32::hypot(real, imaginary) / samples.len() as f32
}

/// The largest jump between neighbouring samples, which is large at a click.
pub fn measure_max_step(samples: &[f32]) -> f32 {
    measure_peak(&samples.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>())
}

pub fn measure_audible_seconds(samples: &[f32]) -> f32 {
    samples.iter().rposition(|sample| sample.abs() > 1e-3).unwrap_or(0) as f32 / RATE as f32
}

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
