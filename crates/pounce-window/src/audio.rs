//! A project's speaker and microphone.

use std::sync::Arc;

use scratch_ast::Program;
use scratch_audio::{Microphone, SoundBank, Speaker};
use scratch_runtime::{Host, HostRequest, SoundCommand};
use scratch_value::Units;

/// Which devices to open.
#[derive(Clone, Copy, Debug, Default)]
pub struct AudioOptions {
    /// Whether the speaker stays closed.
    pub mute: bool,
    /// Whether `loudness` reads the microphone.
    pub microphone: bool,
}

/// The audio devices of one project. Scripts never wait for them, so timing is the same without them.
pub struct Audio {
    speaker: Option<Arc<Speaker>>,
    warnings: Vec<String>,
}

struct AudioHost {
    speaker: Option<Arc<Speaker>>,
    microphone: Option<Microphone>,
    listener: Box<dyn Host>,
}

impl Audio {
    /// Opens the devices that `program` can use, and returns a host that uses them and forwards the rest to `listener`.
    /// Calls `create_sound_bank` only if the speaker is needed.
    pub fn open(
        program: &Program,
        create_sound_bank: impl FnOnce() -> SoundBank,
        options: AudioOptions,
        listener: Box<dyn Host>,
    ) -> (Self, Box<dyn Host>) {
        let is_audible =
            |opcode: &str| ["sound_play", "music_play", "music_midiPlay"].iter().any(|kind| opcode.starts_with(kind));
        let needs_speaker = !options.mute && program.nodes.iter().any(|node| is_audible(node.block.opcode));
        let mut warnings = Vec::new();
        let speaker = needs_speaker
            .then(|| Speaker::open(create_sound_bank()).map(Arc::new))
            .and_then(|speaker| speaker.map_err(|error| warnings.push(format!("playing without sound: {error}"))).ok());
        let microphone = options.microphone.then(Microphone::open).and_then(|microphone| {
            microphone.map_err(|error| warnings.push(format!("playing without a microphone: {error}"))).ok()
        });
        (Self { speaker: speaker.clone(), warnings }, Box::new(AudioHost { speaker, microphone, listener }))
    }

    /// Pauses or resumes every sound.
    pub fn set_paused(&self, paused: bool) {
        self.speaker.iter().for_each(|speaker| speaker.set_paused(paused));
    }

    /// Returns a message for each device that could not be opened. Later calls return none.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }
}

impl Host for AudioHost {
    fn said(&mut self, text: Units<'_>) {
        self.listener.said(text);
    }

    fn play(&mut self, command: SoundCommand) {
        self.speaker.iter().for_each(|speaker| speaker.apply(command));
    }

    fn handle_request(&mut self, request: HostRequest) {
        self.listener.handle_request(request);
    }

    fn loudness(&mut self) -> f64 {
        self.microphone.as_ref().map_or(-1.0, |microphone| microphone.loudness().into())
    }
}
