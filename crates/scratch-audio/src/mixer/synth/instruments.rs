//! The instruments, in the order of Scratch's menu and with Scratch's release times.

use super::patch::Patch;

const STEADY: f32 = f32::INFINITY;

pub const INSTRUMENTS: [Patch; 21] = [
    PIANO,
    ELECTRIC_PIANO,
    ORGAN,
    GUITAR,
    ELECTRIC_GUITAR,
    BASS,
    PIZZICATO,
    CELLO,
    TROMBONE,
    CLARINET,
    SAXOPHONE,
    FLUTE,
    WOODEN_FLUTE,
    BASSOON,
    CHOIR,
    VIBRAPHONE,
    MUSIC_BOX,
    STEEL_DRUM,
    MARIMBA,
    SYNTH_LEAD,
    SYNTH_PAD,
];

const PIANO: Patch = Patch::harmonics(&[1.0, 0.6, 0.3, 0.25, 0.15, 0.1, 0.04, 0.05])
    .percussive(0.9, 0.3)
    .attack(0.003)
    .noise(0.02, 900.0, 1.0, 0.015)
    .release(0.5);
const ELECTRIC_PIANO: Patch = Patch::partials(&[(1.0, 1.0), (2.0, 0.25), (3.0, 0.08), (7.0, 0.1), (14.0, 0.08)])
    .percussive(1.2, 0.7)
    .attack(0.003)
    .release(0.5);
const ORGAN: Patch =
    Patch::harmonics(&[1.0, 0.9, 0.6, 0.6, 0.0, 0.35, 0.0, 0.4]).attack(0.012).vibrato(0.001).release(0.5);
const GUITAR: Patch = Patch::harmonics(&[1.0, 0.8, 0.7, 0.3, 0.05, 0.2, 0.2, 0.1])
    .percussive(0.55, 0.5)
    .noise(0.03, 2500.0, 1.0, 0.008)
    .release(0.5);
const ELECTRIC_GUITAR: Patch = Patch::harmonics(&[1.0, 0.5, 0.9, 0.4, 0.6, 0.3, 0.4, 0.2, 0.25, 0.1])
    .percussive(1.3, 0.08)
    .level(0.17)
    .bend(0.006, 0.04)
    .release(0.5);
const BASS: Patch =
    Patch::harmonics(&[1.0, 0.55, 0.15, 0.05]).percussive(0.5, 0.9).level(0.28).attack(0.008).release(0.25);
const PIZZICATO: Patch =
    Patch::harmonics(&[1.0, 0.6, 0.45, 0.3, 0.2, 0.1]).percussive(0.14, 0.4).attack(0.004).release(0.25);
const CELLO: Patch = Patch::harmonics(&[1.0, 0.7, 0.4, 0.5, 0.35, 0.2, 0.22, 0.12, 0.1, 0.07])
    .attack(0.08)
    .vibrato(0.005)
    .noise(0.003, 2500.0, 1.0, STEADY)
    .release(0.1);
const TROMBONE: Patch =
    Patch::harmonics(&[0.7, 1.0, 0.9, 0.7, 0.5, 0.35, 0.2, 0.12, 0.06]).attack(0.04).bend(-0.03, 0.025);
const CLARINET: Patch = Patch::harmonics(&[1.0, 0.03, 0.7, 0.05, 0.4, 0.04, 0.15, 0.0, 0.06]).attack(0.03);
const SAXOPHONE: Patch = Patch::harmonics(&[1.0, 0.9, 0.35, 0.2, 0.55, 0.45, 0.15, 0.25, 0.18, 0.1])
    .attack(0.025)
    .bend(-0.015, 0.03)
    .vibrato(0.003)
    .noise(0.005, 3000.0, 1.5, STEADY);
const FLUTE: Patch =
    Patch::harmonics(&[1.0, 0.4, 0.12, 0.04]).attack(0.05).vibrato(0.004).noise(0.004, 2000.0, 1.5, STEADY);
const WOODEN_FLUTE: Patch =
    Patch::harmonics(&[1.0, 0.03, 0.2, 0.0, 0.04]).attack(0.025).vibrato(0.002).noise(0.035, 1400.0, 2.0, 0.12);
const BASSOON: Patch = Patch::harmonics(&[0.45, 1.0, 0.6, 0.15, 0.2, 0.06]).attack(0.03);
const CHOIR: Patch = Patch::partials(&[
    (1.0, 1.0),
    (1.005, 0.3),
    (2.0, 0.4),
    (1.992, 0.2),
    (3.0, 0.6),
    (3.012, 0.25),
    (4.0, 0.3),
    (10.0, 0.05),
])
.attack(0.12)
.vibrato(0.006)
.release(0.25);
const VIBRAPHONE: Patch = Patch::partials(&[(1.0, 1.0), (1.018, 0.15), (4.0, 0.35), (10.0, 0.08)])
    .percussive(1.4, 0.6)
    .attack(0.002)
    .release(0.5);
const MUSIC_BOX: Patch =
    Patch::partials(&[(1.0, 1.0), (2.0, 0.1), (6.27, 0.45), (17.5, 0.2)]).percussive(0.7, 0.25).release(0.25);
const STEEL_DRUM: Patch =
    Patch::partials(&[(1.0, 1.0), (2.0, 0.9), (2.02, 0.3), (3.01, 0.3), (4.03, 0.25), (5.4, 0.1)])
        .percussive(0.35, 0.15)
        .attack(0.008)
        .bend(0.012, 0.04)
        .release(0.5);
const MARIMBA: Patch =
    Patch::partials(&[(1.0, 1.0), (4.0, 0.45), (9.9, 0.15)]).percussive(0.22, 1.2).level(0.28).attack(0.002);
const SYNTH_LEAD: Patch =
    Patch::harmonics(&[1.0, 0.5, 0.33, 0.25, 0.2, 0.17, 0.14, 0.12, 0.11, 0.1]).attack(0.004).release(0.1);
const SYNTH_PAD: Patch = Patch::partials(&[
    (1.0, 1.0),
    (0.996, 0.3),
    (2.0, 0.6),
    (2.007, 0.4),
    (3.0, 0.15),
    (3.99, 0.2),
    (4.01, 0.2),
    (6.0, 0.08),
])
.attack(0.25)
.release(0.25);
