//! The file format of a recording, and its migrations.

use std::io::{self, Write};

use scratch_ast::Dialect;
use scratch_runtime::Input;
use serde::{Deserialize, Serialize};

use super::error::RecordingError;
use super::event::Event;
use super::period_key;
use crate::frame_period::FramePeriod;
use crate::options::{Limits, Options, Overrides, Preset};

/// The user's input in each frame of a run, and every option that the run's result depends on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recording {
    /// The version of the format. A file without one has the current version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    /// The frame period of the run.
    #[serde(skip_serializing_if = "is_default", with = "period_key")]
    pub frame_period: FramePeriod,
    /// The seed of `pick random`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The number of frames in the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames: Option<u64>,
    /// Whether the run was deterministic.
    #[serde(skip_serializing_if = "is_default")]
    pub deterministic: bool,
    /// Whether the run used [`Dialect::Scratch`].
    #[serde(skip_serializing_if = "is_default")]
    pub scratch_compat: bool,
    /// The value of the `username` block.
    #[serde(skip_serializing_if = "is_default")]
    pub username: String,
    /// The settings that overrode the project's.
    #[serde(skip_serializing_if = "is_default")]
    pub settings: Overrides,
    /// The resource limits.
    #[serde(skip_serializing_if = "is_default")]
    pub limits: Limits,
    /// The initial values that replaced the project's.
    #[serde(skip_serializing_if = "is_default")]
    pub presets: Vec<Preset>,
    /// Answers in order. Each is given as soon as a question is open.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "deserialize_answers")]
    pub answers: Vec<String>,
    /// The input events. [`Recording::write`] relies on this being the last field.
    pub events: Vec<Event>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Accepts numbers too, because people write a numeric answer without quotes.
fn deserialize_answers<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let convert_answer = |value: serde_json::Value| match value {
        serde_json::Value::String(string) => Ok(string),
        serde_json::Value::Number(number) => Ok(number.to_string()),
        _ => Err(serde::de::Error::custom(format_args!("invalid answer {value}: expected a string or a number"))),
    };
    Vec::deserialize(deserializer)?.into_iter().map(convert_answer).collect()
}

impl Recording {
    /// The current version of the format.
    pub const VERSION: u32 = 2;

    /// Creates an empty recording of a run with `options`.
    pub fn new(options: &Options) -> Self {
        Self {
            version: Some(Self::VERSION),
            frame_period: options.frame_period,
            seed: options.seed,
            frames: Some(0),
            deterministic: options.deterministic,
            scratch_compat: options.dialect == Dialect::Scratch,
            username: options.username.clone(),
            settings: options.overrides,
            limits: options.limits,
            presets: options.presets.clone(),
            answers: Vec::new(),
            events: Vec::new(),
        }
    }

    /// Appends a frame that began with `inputs`.
    pub fn add_frame(&mut self, inputs: &[Input]) {
        let frame = *self.frames.insert(self.frames.unwrap_or(0) + 1);
        self.events.extend(inputs.iter().map(|input| Event::new(frame, input)));
    }

    /// Returns the options that reproduce the run. A field of `explicit` that is not at its default takes precedence.
    pub fn merge_options(&self, explicit: Options) -> Options {
        let frame_period = match (explicit.frame_period, self.frame_period) {
            // A period in milliseconds would cancel an explicit frame rate.
            (FramePeriod::Browser, FramePeriod::Milliseconds(_)) if explicit.overrides.fps.is_some() => {
                FramePeriod::Browser
            }
            (FramePeriod::Browser, recorded) => recorded,
            (explicit, _) => explicit,
        };
        Options {
            frame_period,
            seed: explicit.seed.or(self.seed),
            deterministic: explicit.deterministic || self.deterministic,
            dialect: if self.scratch_compat { Dialect::Scratch } else { explicit.dialect },
            username: if explicit.username.is_empty() { self.username.clone() } else { explicit.username },
            overrides: explicit.overrides.or(self.settings),
            limits: explicit.limits.or(self.limits),
            presets: self.presets.iter().cloned().chain(explicit.presets).collect(),
            ..explicit
        }
    }

    /// Parses a recording of any supported version, and migrates it to the current one.
    pub fn parse(json: &str) -> Result<Self, RecordingError> {
        /// Read first, so that the unknown keys of a newer version are not reported as mistakes.
        #[derive(Deserialize)]
        struct Header {
            version: Option<u32>,
        }

        let json = json.trim_prefix('\u{FEFF}');
        let recording: Self = match serde_json::from_str::<Header>(json)?.version.unwrap_or(Self::VERSION) {
            // Version 1 ran frame n at floor(n * 1000 / fps) ms.
            ..=1 => {
                Self { version: Some(Self::VERSION), frame_period: FramePeriod::Exact, ..serde_json::from_str(json)? }
            }
            Self::VERSION => serde_json::from_str(json)?,
            version => return Err(RecordingError::UnsupportedVersion(version)),
        };
        match recording.settings {
            Overrides { fps: Some(fps), .. } if !Options::FRAME_RATES.contains(&fps) => {
                Err(RecordingError::InvalidFps(fps))
            }
            Overrides { stage_size: Some(size), .. }
                if size.iter().any(|side| !(1..=Options::MAX_STAGE_SIDE).contains(side)) =>
            {
                Err(RecordingError::InvalidStageSize(size))
            }
            _ => Ok(recording),
        }
    }

    /// Writes the recording as JSON, with one event per line.
    pub fn write(&self, output: &mut impl Write) -> io::Result<()> {
        let header = serde_json::to_string(&Self { events: Vec::new(), ..self.clone() })?;
        write!(output, "{}", header.trim_suffix("]}"))?;
        for (index, event) in self.events.iter().enumerate() {
            write!(output, "{}\n{}", if index == 0 { "" } else { "," }, serde_json::to_string(event)?)?;
        }
        writeln!(output, "\n]}}")
    }
}
