//! Replays the events and answers of a recording.

use std::collections::VecDeque;

use scratch_runtime::Input;

use super::error::RecordingError;
use super::event::Event;
use super::format::Recording;
use crate::player::Player;

/// The events and answers of a recording that have not been posted yet.
#[derive(Clone, Default)]
pub struct Playback {
    events: VecDeque<(u64, Input)>,
    answers: VecDeque<String>,
}

impl Playback {
    /// Validates the events of `recording`, and positions the playback at its start.
    pub fn new(recording: &Recording) -> Result<Self, RecordingError> {
        let convert_event = |event: &Event| Ok((event.frame, event.to_input()?));
        let mut events = recording.events.iter().map(convert_event).collect::<Result<Vec<_>, RecordingError>>()?;
        events.sort_by_key(|&(frame, _)| frame);
        Ok(Self { events: events.into(), answers: recording.answers.clone().into() })
    }

    /// Posts the next frame's events, then answers an open question. Call it from [`Player::step_at`].
    pub fn interact(&mut self, player: &mut Player) {
        while let Some((_, input)) = self.events.pop_front_if(|(frame, _)| *frame <= player.machine().frames() + 1) {
            player.post(&input);
        }
        if let Some(answer) = self.answers.pop_front_if(|_| player.machine().is_asking()) {
            player.post(&Input::Answer(answer));
        }
    }

    /// Returns whether any event remains.
    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    /// Returns whether any answer remains.
    pub fn has_answers(&self) -> bool {
        !self.answers.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use scratch_ast::Dialect;
    use scratch_runtime::MouseButton;

    use super::*;
    use crate::frame_period::FramePeriod;
    use crate::options::{Limits, Options, Overrides, Preset};

    #[test]
    fn every_input_and_option_round_trips() {
        let inputs = [
            Input::Key { name: "left arrow".into(), down: true },
            Input::Mouse { position: [-0.07, 179.99], button: None },
            Input::Mouse { position: [1.0, 2.0], button: Some((MouseButton::Left, true)) },
            Input::Mouse { position: [1.0, 2.0], button: Some((MouseButton::Middle, true)) },
            Input::Mouse { position: [1.0, 2.0], button: Some((MouseButton::Right, false)) },
            Input::Wheel { up: true },
            Input::Wheel { up: false },
            Input::Drag([3.5, 4.0]),
            Input::Slider { monitor: 2, value: 0.29 },
            Input::Answer("\"]}\n".into()),
            Input::Flag,
            Input::Stop,
            Input::Turbo(true),
        ];
        let mut recording = Recording::new(&Options {
            seed: Some(7),
            dialect: Dialect::Scratch,
            username: "]}".into(),
            overrides: Overrides { fps: Some(60.0), max_clones: Some(usize::MAX), ..Overrides::default() },
            frame_period: FramePeriod::Milliseconds(16.0),
            limits: Limits { call_depth: 9, ..Limits::default() },
            presets: vec![Preset::Variable("v".into(), "7".into()), Preset::List("l".into(), vec!["a".into()])],
            ..Options::deterministic()
        });
        recording.add_frame(&[]);
        recording.add_frame(&inputs);
        let mut file = Vec::new();
        recording.write(&mut file).unwrap();

        let parsed = Recording::parse(str::from_utf8(&file).unwrap()).unwrap();
        assert_eq!(parsed, recording);
        assert_eq!(Playback::new(&parsed).unwrap().events, inputs.map(|input| (2, input)));
        let rerecorded = Recording::new(&parsed.merge_options(Options::default()));
        assert_eq!(rerecorded, Recording { frames: Some(0), events: Vec::new(), ..parsed });
    }

    #[test]
    fn device_events_keep_their_serialized_form() {
        let file = r#"{"version":2,"events":[
{"frame":1,"device":{"dialogs":true}},
{"frame":1,"device":{"window":{"position":[1,2],"size":[3,4],"viewport_size":[5,6],"screen_size":[7,8],"title":"a","is_focused":false,"is_fullscreen":true,"is_dark":true}}},
{"frame":2,"device":{"reply":"text"}},
{"frame":2,"device":{"reply":null}},
{"frame":3,"device":{"pointer_lock":true}},
{"frame":3,"device":{"motion":[0.5,-2.0]}},
{"frame":4,"device":{"gamepad":{"index":1,"state":{"axes":[0.25],"buttons":[1.0]}}}},
{"frame":4,"device":{"gamepad":{"index":1,"state":null}}},
{"frame":5,"device":"copy"},
{"frame":5,"device":{"paste":"text"}},
{"frame":6,"device":{"storage":[{"namespace":"n","key":[55357],"value":{"number":"0.30000000000000004"}},{"namespace":"","key":"a","value":7},{"namespace":"","key":"b","value":null}]}}
]}
"#;
        let (recording, mut written) = (Recording::parse(file).unwrap(), Vec::new());
        assert_eq!(Playback::new(&recording).unwrap().events.len(), 11);
        recording.write(&mut written).unwrap();
        assert_eq!(str::from_utf8(&written).unwrap(), file);
    }

    #[test]
    fn invalid_recordings_are_rejected() {
        for (json, expected) in [
            (r#"{"events": [{"frame": 3, "wheel": "up", "answer": "x"}]}"#, "frame 3"),
            (r#"{"events": [{"frame": 1, "slider": 0}]}"#, "\"value\""),
            (r#"{"events": [{"frame": 1, "key": "spcae", "down": true}]}"#, "not a key"),
            (r#"{"settings": {"fps": 0}}"#, "invalid fps 0"),
            (r#"{"settings": {"stage_size": [0, 1]}}"#, "invalid stage_size"),
            (r#"{"settings": {"trubo": true}}"#, "trubo"),
            (r#"{"events": [{"frame": 2.5, "wheel": "up"}]}"#, "invalid frame 2.5"),
            (r#"{"events": [{"frame": 4.0, "slider": 0}]}"#, "invalid event in frame 4"),
            (r#"{"frame_period": 0}"#, "invalid frame_period 0"),
            (r#"{"version": 3, "new_key": 1}"#, "newer pounce"),
        ] {
            let error = Recording::parse(json).and_then(|recording| Playback::new(&recording)).err().unwrap();
            assert!(error.to_string().contains(expected), "{json}: {error}");
        }
    }
}
