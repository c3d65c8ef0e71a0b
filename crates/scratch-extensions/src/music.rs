//! Music.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Number;
use scratch_blocks::results::Wait;
use scratch_runtime::{Extension, GlobalContext, LocalContext, Program, SoundCommand};
use scratch_value::math;

const INSTRUMENT_COUNT: f64 = 21.0;
const DRUM_COUNT: f64 = 18.0;

/// For each family of eight General MIDI programs, the nearest instruments, counted from 1.
const MIDI_INSTRUMENTS: [[u8; 8]; 16] = [
    [1, 1, 1, 1, 2, 2, 4, 4],
    [17, 17, 17, 16, 19, 16, 17, 17],
    [3; 8],
    [4, 4, 5, 5, 5, 5, 5, 5],
    [6; 8],
    [8, 8, 8, 8, 8, 7, 8, 19],
    [8, 8, 8, 8, 15, 15, 15, 19],
    [9; 8],
    [11, 11, 11, 11, 14, 14, 14, 10],
    [12, 12, 13, 13, 13, 13, 12, 12],
    [20; 8],
    [21; 8],
    [21; 8],
    [4, 4, 4, 4, 17, 14, 8, 10],
    [17, 17, 18, 19, 1, 1, 1, 1],
    [21; 8],
];
/// For each General MIDI drum from 35 on, the nearest drum, counted from 0.
const MIDI_DRUMS: [u8; 47] = [
    1, 1, 2, 0, 7, 0, 1, 5, 1, 5, 1, 4, 1, 1, 3, 1, 4, 3, 4, 6, 3, 10, 3, 16, 4, 12, 12, 13, 13, 13, 12, 12, 10, 10,
    14, 14, 17, 17, 15, 15, 8, 9, 9, 17, 17, 11, 11,
];

scratch_blocks::blocks! {
    trait MusicBlocks for Scratch {
        music_playDrumForBeats(Global, DRUM: Number, BEATS: Number) -> Wait: "play drum {} for {} beats";
        music_midiPlayDrumForBeats(Global, DRUM: Number, BEATS: Number) -> Wait: "play MIDI drum {} for {} beats";
        music_restForBeats(Global, BEATS: Number) -> Wait: "rest for {} beats";
        music_playNoteForBeats(Global, NOTE: Number, BEATS: Number) -> Wait: "play note {} for {} beats";
        music_setInstrument(Local, INSTRUMENT: Number): "set instrument to {}";
        music_midiSetInstrument(Local, INSTRUMENT: Number): "set MIDI instrument to {}";
        music_setTempo(Global, TEMPO: Number): "set tempo to {}";
        music_changeTempo(Global, TEMPO: Number): "change tempo by {}";
        music_getTempo(ReadGlobal) -> f64: "tempo";
    }
}

pub(crate) struct Music {
    /// In beats per minute.
    tempo: f64,
}

impl Music {
    pub fn new(program: &Program) -> Self {
        Self { tempo: program[scratch_blocks::SpriteId::STAGE].info.tempo }
    }
}

impl Extension for Music {
    /// The index of the instrument.
    type TargetState = usize;

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl MusicBlocks<GlobalContext> for Music {
    fn music_playDrumForBeats(context: &mut GlobalContext, drum: f64, beats: f64) -> Wait {
        play_drum(context, wrap_to_index(drum, DRUM_COUNT), beats)
    }

    fn music_midiPlayDrumForBeats(context: &mut GlobalContext, drum: f64, beats: f64) -> Wait {
        let nearest = (math::round(drum) as usize).checked_sub(35).and_then(|index| MIDI_DRUMS.get(index));
        play_drum(context, nearest.map_or(2, |&drum| drum.into()), beats)
    }

    fn music_restForBeats(context: &mut GlobalContext, beats: f64) -> Wait {
        let seconds = to_seconds(context, beats);
        context.wait_seconds(seconds)
    }

    fn music_playNoteForBeats(context: &mut GlobalContext, note: f64, beats: f64) -> Wait {
        if beats <= 0.0 {
            return Wait(false);
        }
        let (instrument, seconds, volume) =
            (*context.target_state::<Self>(), to_seconds(context, beats), context.target().volume());
        context.send_sound_command(SoundCommand::Note { instrument, note: note.clamp(0.0, 130.0), seconds, volume });
        context.wait_seconds(seconds)
    }

    fn music_setInstrument(context: &mut LocalContext, instrument: f64) {
        *context.target_state::<Self>() = wrap_to_index(instrument, INSTRUMENT_COUNT);
    }

    fn music_midiSetInstrument(context: &mut LocalContext, midi_program: f64) {
        let index = (math::round(midi_program) as usize).checked_sub(1);
        let nearest = index.and_then(|index| MIDI_INSTRUMENTS.as_flattened().get(index));
        Self::music_setInstrument(context, nearest.map_or(0.0, |&instrument| instrument.into()));
    }

    fn music_setTempo(context: &mut GlobalContext, tempo: f64) {
        context.extension_mut::<Self>().tempo = tempo.clamp(20.0, 500.0);
    }

    fn music_changeTempo(context: &mut GlobalContext, change: f64) {
        Self::music_setTempo(context, change + Self::music_getTempo(context));
    }

    fn music_getTempo(context: &GlobalContext) -> f64 {
        context.extension::<Self>().tempo
    }
}

/// Returns the index for a `number` that counts from 1 and wraps around after `count`.
fn wrap_to_index(number: f64, count: f64) -> usize {
    math::wrap(math::round(number) - 1.0, 0.0, count - 1.0) as usize
}

fn to_seconds(context: &GlobalContext, beats: f64) -> f64 {
    60.0 / Music::music_getTempo(context) * beats.clamp(0.0, 100.0)
}

fn play_drum(context: &mut GlobalContext, drum: usize, beats: f64) -> Wait {
    context.send_sound_command(SoundCommand::Drum { drum, volume: context.target().volume() });
    Music::music_restForBeats(context, beats)
}
