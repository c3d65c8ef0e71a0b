//! The drums, in the order of Scratch's menu: each one's frequency in hertz, and its timbre.

use super::patch::Patch;

type Drum = (f32, Patch);

pub const DRUMS: [Drum; 18] = [
    SNARE,
    BASS_DRUM,
    SIDE_STICK,
    CRASH_CYMBAL,
    OPEN_HI_HAT,
    CLOSED_HI_HAT,
    TAMBOURINE,
    HAND_CLAP,
    CLAVES,
    WOOD_BLOCK,
    COWBELL,
    TRIANGLE,
    BONGO,
    CONGA,
    CABASA,
    GUIRO,
    VIBRASLAP,
    CUICA,
];

const SKIN: Patch = Patch::partials(&[(1.0, 1.0), (1.59, 0.4), (2.14, 0.25), (2.65, 0.12)]);
const WOOD: Patch = Patch::partials(&[(1.0, 1.0), (2.76, 0.25)]);
const METAL: Patch = Patch::partials(&[(1.0, 1.0), (1.34, 0.8), (1.71, 0.9), (2.13, 0.7), (2.57, 0.7), (3.11, 0.5)]);
const NO_TONE: Patch = Patch::partials(&[]);

const SNARE: Drum = (185.0, SKIN.percussive(0.05, 0.5).level(0.18).bend(0.3, 0.01).noise(0.16, 3500.0, 0.6, 0.07));
const BASS_DRUM: Drum = (55.0, SKIN.percussive(0.13, 4.0).level(0.4).bend(2.0, 0.02).noise(0.05, 1500.0, 1.0, 0.005));
const SIDE_STICK: Drum = (480.0, METAL.percussive(0.018, 0.2).noise(0.1, 2200.0, 2.0, 0.012));
const CRASH_CYMBAL: Drum = (2300.0, METAL.percussive(0.35, 0.1).level(0.03).noise(0.15, 5500.0, 0.6, 0.45));
const OPEN_HI_HAT: Drum = (4100.0, METAL.percussive(0.18, 0.0).level(0.03).noise(0.11, 8500.0, 1.2, 0.18));
const CLOSED_HI_HAT: Drum = (4100.0, METAL.percussive(0.02, 0.0).level(0.04).noise(0.18, 9000.0, 1.2, 0.025));
const TAMBOURINE: Drum =
    (5200.0, METAL.percussive(0.09, 0.0).level(0.17).noise(0.13, 7500.0, 3.0, 0.08).strokes(2, 0.028));
const HAND_CLAP: Drum = (0.0, NO_TONE.noise(0.3, 1200.0, 1.5, 0.045).strokes(3, 0.011));
const CLAVES: Drum = (2450.0, WOOD.percussive(0.028, 2.0).level(0.28));
const WOOD_BLOCK: Drum = (880.0, WOOD.percussive(0.03, 0.5).level(0.32).noise(0.05, 1800.0, 2.0, 0.005));
const COWBELL: Drum =
    (560.0, Patch::partials(&[(1.0, 1.0), (1.48, 0.9), (3.0, 0.3), (4.44, 0.25)]).percussive(0.11, 0.2));
const TRIANGLE: Drum =
    (1500.0, Patch::partials(&[(1.0, 0.4), (2.76, 1.0), (4.1, 0.7), (5.4, 0.8)]).percussive(0.6, 0.05).level(0.11));
const BONGO: Drum = (400.0, SKIN.percussive(0.05, 1.0).level(0.3).bend(0.15, 0.01).noise(0.05, 2500.0, 1.0, 0.005));
const CONGA: Drum = (215.0, SKIN.percussive(0.13, 2.0).level(0.3).bend(0.1, 0.02).noise(0.04, 1500.0, 1.0, 0.006));
const CABASA: Drum = (0.0, NO_TONE.attack(0.035).noise(0.26, 6500.0, 1.5, 0.04));
const GUIRO: Drum =
    (1100.0, WOOD.percussive(0.11, 0.0).level(0.2).attack(0.03).noise(0.24, 2800.0, 3.0, 0.11).strokes(40, 0.018));
const VIBRASLAP: Drum =
    (1900.0, WOOD.percussive(0.3, 0.0).level(0.15).noise(0.16, 3800.0, 5.0, 0.3).strokes(70, 0.032));
const CUICA: Drum =
    (680.0, Patch::harmonics(&[1.0, 0.4, 0.15]).percussive(0.11, 0.1).level(0.28).attack(0.03).bend(-0.5, 0.07));
