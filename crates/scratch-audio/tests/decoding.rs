//! File formats, nonstandard headers and damaged files.

mod common;

use common::*;
use proptest::prelude::*;
use scratch_audio::{Command, DecodeError, Effects, Mixer, SoundBank, SoundId, check_decodable, measure_duration};

/// Half a second of 440 Hz on the left and 880 Hz on the right, at half of full scale, encoded with LAME.
const MP3: &[u8] = include_bytes!("fixtures/tones.mp3");

/// The same tones in other formats, encoded with FFmpeg, each with the duration that Chromium decodes.
const ENCODED_TONES: [(&str, &[u8], f32); 10] = [
    ("AAC in MP4", include_bytes!("fixtures/aac.m4a"), 0.5),
    ("AAC in ADTS", include_bytes!("fixtures/adts.aac"), 0.533),
    ("FLAC", include_bytes!("fixtures/tones.flac"), 0.5),
    ("Vorbis in Ogg", include_bytes!("fixtures/vorbis.ogg"), 0.497),
    ("Vorbis in WebM", include_bytes!("fixtures/vorbis.webm"), 0.505),
    ("Opus in Ogg", include_bytes!("fixtures/opus.ogg"), 0.5),
    ("Opus in MP4", include_bytes!("fixtures/opus.mp4"), 0.507),
    ("Opus in streamed WebM", include_bytes!("fixtures/opus.webm"), 0.5),
    ("Opus in WebM with a video track", include_bytes!("fixtures/video.webm"), 0.5),
    ("5.1 Opus with 660 Hz in the centre", include_bytes!("fixtures/surround.ogg"), 0.5),
];

fn measure_seconds(file: &[u8]) -> f32 {
    measure_duration(file.into()).unwrap().as_secs_f32()
}

fn encode_integer_tone(bits: u16) -> Vec<u8> {
    let bytes = |sample: f32| match bits {
        8 => vec![(128.0 + sample * 128.0).round() as u8],
        _ => ((sample * 2f32.powi(63)) as i64).to_le_bytes()[8 - usize::from(bits / 8)..].to_vec(),
    };
    generate_sine(440.0, 0.5, 0.2, 22_050).into_iter().flat_map(bytes).collect()
}

fn encode_adpcm(channels: u16, samples_per_block: u16, data: &[u8]) -> Vec<u8> {
    // The alignment that `format` writes is wrong for ADPCM, and Scratch ignores it.
    let format =
        [encode_format(0x11, channels, RATE, 4), vec![2, 0], samples_per_block.to_le_bytes().to_vec()].concat();
    encode_riff(&[(b"fmt ", &format), (b"fact", &[0; 4]), (b"data", data)])
}

#[track_caller]
fn assert_plays_the_tone(file: &[u8]) {
    let mut mixer = start_playback(file);
    let samples = render_left(&mut mixer, 0.3);
    assert_near(measure_amplitude(&samples[..9600], 440.0), 0.5, 0.005);
    assert_near(measure_audible_seconds(&samples), 0.2, 0.004);
    assert_near(measure_seconds(file), 0.2, 1e-4);
}

#[test]
fn pcm_of_every_width() {
    for bits in [8, 16, 24, 32, 64] {
        assert_plays_the_tone(&encode_riff(&[
            (b"fmt ", &encode_format(1, 1, 22_050, bits)),
            (b"data", &encode_integer_tone(bits)),
        ]));
    }
    let tone = generate_sine(440.0, 0.5, 0.2, 22_050);
    assert_plays_the_tone(&encode_wav(&tone, 1, 22_050));
    let doubles: Vec<u8> = tone.iter().flat_map(|sample| f64::from(*sample).to_le_bytes()).collect();
    assert_plays_the_tone(&encode_riff(&[(b"fmt ", &encode_format(3, 1, 22_050, 64)), (b"data", &doubles)]));
}

#[test]
fn nonstandard_headers() {
    let (plain, data) = (encode_format(1, 1, 22_050, 16), encode_integer_tone(16));
    let extensible = [encode_format(0xFFFE, 1, 22_050, 16), vec![22, 0, 16, 0, 4, 0, 0, 0, 1, 0], vec![0; 14]].concat();
    assert_plays_the_tone(&encode_riff(&[(b"fmt ", &extensible), (b"data", &data)]));
    assert_plays_the_tone(&encode_riff(&[(b"LIST", b"odd"), (b"data", &data), (b"fmt ", &plain)]));

    let mut wrong_lengths = encode_riff(&[(b"fmt ", &plain), (b"data", &data)]);
    wrong_lengths[4..8].fill(0);
    wrong_lengths[40..44].fill(0xFF);
    assert_plays_the_tone(&wrong_lengths);
    wrong_lengths[40..44].fill(0);
    assert_plays_the_tone(&wrong_lengths);
}

#[test]
fn rf64_takes_the_data_length_from_ds64() {
    let data = encode_integer_tone(16);
    let lengths = [0, data.len() as u64, 0].map(u64::to_le_bytes).concat();
    let mut file = encode_riff(&[
        (b"ds64", &lengths),
        (b"fmt ", &encode_format(1, 1, 22_050, 16)),
        (b"data", &data),
        (b"LIST", &[0x55; 2000]),
    ]);
    file[..4].copy_from_slice(b"RF64");
    file[72..76].fill(0xFF);
    assert_plays_the_tone(&file);
}

#[test]
fn browser_formats_are_detected_by_content() {
    for (name, file, expected_seconds) in ENCODED_TONES {
        println!("{name}");
        assert_eq!(check_decodable(file.into()), Ok(()));
        let [left, right] = render(&mut start_playback(file), 0.7);
        assert_near(measure_amplitude(&left[4800..14_400], 440.0), 0.5, 0.04);
        assert_near(measure_amplitude(&right[4800..14_400], 880.0), 0.5, 0.04);
        assert_near(
            measure_amplitude(&right[4800..14_400], 660.0),
            if name.contains("660") { 0.14 } else { 0.0 },
            0.02,
        );
        assert_near(measure_audible_seconds(&left), expected_seconds, 0.035);
        assert_near(measure_seconds(file), expected_seconds, 0.025);
    }
}

#[test]
fn a_chained_ogg_file_plays_every_stream() {
    let file = [&include_bytes!("fixtures/opus.ogg")[..], include_bytes!("fixtures/surround.ogg")].concat();
    assert_near(measure_audible_seconds(&render_left(&mut start_playback(&file), 1.2)), 1.0, 0.01);
    assert_near(measure_seconds(&file), 1.0, 0.02);
}

#[test]
fn a_sound_continues_after_the_output_sample_rate_changes() {
    let mut mixer = start_playback(&encode_wav(&generate_sine(440.0, 0.5, 0.2, RATE), 1, RATE));
    render_left(&mut mixer, 0.1);
    mixer.set_sample_rate(RATE / 2);
    let samples = render_left(&mut mixer, 0.1);
    assert_near(measure_frequency(&samples[..2000], RATE / 2), 440.0, 2.0);
    assert_near(measure_audible_seconds(&samples), 0.05, 0.002);
}

#[test]
fn adpcm_decodes_to_the_standard_samples() {
    // The expected samples come from Python's audioop. The tenth block is past the fade-in; the next is truncated.
    let block = [0xE8, 0x03, 20, 0, 0x74, 0x2F, 0x98, 0xC3];
    let expected = [1000, 1056, 1168, 925, 1098, 1067, 982, 1164, 951];
    let file = encode_adpcm(1, 9, &[&block.repeat(10)[..], &block[..7]].concat());
    let samples: Vec<i32> =
        render_left(&mut start_playback(&file), 0.01).iter().map(|sample| (sample * 32768.0) as i32).collect();
    assert_near(measure_seconds(&file) * RATE as f32, 97.0, 0.01);
    assert_eq!(samples[81..90], expected);
    assert_eq!(samples[90..95], expected[..5]);

    let stereo = [&[0; 4], &block[..4], &[0; 4], &block[4..]].concat().repeat(11);
    let [left, right] = render(&mut start_playback(&encode_adpcm(2, 9, &stereo)), 0.01);
    assert_eq!(measure_peak(&left), 0.0);
    assert_eq!(right[81..90], expected.map(|sample| sample as f32 / 32768.0));
}

#[test]
fn mp3_bare_tagged_or_inside_wav() {
    let tagged = [b"ID3\x03\0\0\0\0\0\x10", &[0; 16][..], MP3].concat();
    for file in [MP3, &tagged, &encode_riff(&[(b"fmt ", &encode_format(0x55, 2, 44_100, 0)), (b"data", MP3)])] {
        let [left, right] = render(&mut start_playback(file), 0.7);
        assert_near(measure_amplitude(&left[4800..14_400], 440.0), 0.5, 0.04);
        assert_near(measure_amplitude(&right[4800..14_400], 880.0), 0.5, 0.04);
        assert_near(measure_audible_seconds(&left), 0.5, 0.06);
        assert_near(measure_seconds(file), 0.5, 0.06);
    }
}

#[test]
fn an_undecodable_sound_is_silent_and_fails_the_check() {
    let files =
        [encode_riff(&[(b"data", &[1; 100])]), encode_wav(&[0.5; 100], 1, 0), b"not a sound".repeat(100), vec![]];
    let mut bank = SoundBank::default();
    bank.add(None);
    let errors = files.map(|file| {
        bank.add(Some(file[..].into()));
        check_decodable(file.into()).unwrap_err()
    });
    use DecodeError::*;
    std::assert_matches!(errors, [DamagedHeader, SampleRate(0), Unreadable(_), Unreadable(_)]);

    let mut mixer = Mixer::new(bank, RATE);
    for sound in (0..6).chain(0..6).map(SoundId) {
        mixer.apply(Command::Play { sound, owner: OWNER, effects: Effects::default() });
        assert_eq!(measure_peak(&render_left(&mut mixer, 0.01)), 0.0);
    }
}

#[test]
fn damaged_files_stay_in_range() {
    let mu_law =
        encode_riff(&[(b"fmt ", &[encode_format(7, 1, 8000, 8), vec![0; 2]].concat()), (b"data", &[0x20; 200])]);
    assert!(measure_peak(&render_left(&mut start_playback(&mu_law), 0.01)) > 0.1);
    for file in [MP3[..1500].to_vec(), encode_wav(&[0.5; 50], 2, RATE), encode_adpcm(2, 9, &[0x77; 200]), mu_law] {
        for offset in 0..100 {
            let overwritten = [0, 1, 0x7F, 0xFF].map(|byte| [&file[..offset], &[byte], &file[offset + 1..]].concat());
            for damaged in overwritten.iter().map(Vec::as_slice).chain([&file[..offset]]) {
                assert!(measure_peak(&render_left(&mut start_playback(damaged), 0.05)) <= 1.0);
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// `PROPTEST_CASES` makes this a long fuzz run.
    #[test]
    fn files_damaged_at_many_offsets_stay_in_range(kind in 0..3 + ENCODED_TONES.len(), edits in prop::collection::vec((0..2000usize, any::<u8>()), 1..9)) {
        let mut file = match kind {
            0 => encode_wav(&generate_sine(440.0, 0.5, 0.02, 22_050), 1, 22_050),
            1 => encode_riff(&[(b"fmt ", &encode_format(0x11, 1, 22_050, 4)), (b"data", &[0x37; 600])]),
            2 => MP3.to_vec(),
            _ => ENCODED_TONES[kind - 3].1.to_vec(),
        };
        let length = file.len();
        edits.into_iter().for_each(|(offset, byte)| file[offset % length] = byte);
        measure_duration(file[..].into()).ok();
        prop_assert!(measure_peak(&render_left(&mut start_playback(&file), 0.05)) <= 1.0);
    }
}

#[test]
fn channels_are_counted_before_they_are_mixed() {
    let files = [
        encode_wav(&[0.0; 8], 1, RATE),
        encode_wav(&[0.0; 8], 4, RATE),
        include_bytes!("fixtures/surround.ogg").to_vec(),
    ];
    assert_eq!(files.map(|file| scratch_audio::count_channels(file.into())), [Ok(1), Ok(4), Ok(6)]);
}
