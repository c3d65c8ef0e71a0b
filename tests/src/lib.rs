//! Runs a project in the text notation on every backend, in both forms of the IR, and compares what happens.

pub mod recorded;
pub mod reference;

use std::sync::{Arc, Mutex};

use pounce::{
    CodeOptions, Compiled, Form, Host, Options, Playback, Player, Recording, Strategy, Tier, Units, Writable,
};

/// The observable result of a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// Each line that was said.
    pub said: Vec<String>,
    /// The state after each frame, as `--dump-state` gives it.
    pub states: Vec<String>,
    /// The error that ended loading or running.
    pub error: Option<String>,
}

/// A project, and how to run it.
#[derive(Clone)]
pub struct Case {
    /// The .sb3 file.
    pub sb3: Vec<u8>,
    /// The options, but for the backend and the form.
    pub options: Options,
    /// What the player does.
    pub input: Recording,
    /// The run ends after this many frames, or once nothing is left to happen.
    pub frames: u64,
    /// Whether it runs all those frames even so.
    pub continues_while_idle: bool,
}

struct SpeechRecorder(Arc<Mutex<Vec<String>>>);

impl Host for SpeechRecorder {
    fn said(&mut self, text: Units<'_>) {
        self.0.lock().expect("no listener panics").push(text.to_string_lossy());
    }
}

/// A backend, a form of the IR and a thread count.
#[derive(Clone, Copy, Debug)]
pub struct BackendConfig {
    /// How to make code.
    pub code: CodeOptions,
    /// The form of the IR.
    pub form: Form,
    /// With more than one, even the cheapest time slices are batched.
    pub threads: usize,
}

impl BackendConfig {
    /// One thread, and code made by this strategy and verified.
    pub fn new(strategy: Strategy) -> Self {
        Self {
            code: CodeOptions { strategy, verify: true, ..CodeOptions::default() },
            form: Form::LoopSignal,
            threads: 1,
        }
    }
}

/// Returns every backend in both forms, unoptimised code, and mixed tiers and threads with and without a yield at every poll.
fn list_configs(seed: u64) -> Vec<BackendConfig> {
    let only = |&tier| {
        [Form::LoopSignal, Form::Plain].map(|form| BackendConfig { form, ..BackendConfig::new(Strategy::Only(tier)) })
    };
    let mut others =
        [Strategy::Only(Tier::Interpreter), Strategy::Shuffled(seed), Strategy::Shuffled(seed + 1), Strategy::Tiered]
            .map(BackendConfig::new);
    (others[0].code.level, others[2].code.always_interrupt) = (0, true);
    (others[0].threads, others[2].threads, others[3].threads) = (8, 2, 2);
    pounce::ALL_BACKENDS.tiers().iter().flat_map(only).chain(others).collect()
}

impl Case {
    /// A deterministic run of at most 300 frames, with no input.
    ///
    /// # Panics
    /// If the source is not in the notation.
    pub fn new(source: &str) -> Self {
        let sb3 = scratch_notation::to_sb3(source).unwrap_or_else(|error| panic!("{error}"));
        let options = Options { drawn: false, writable: Writable::Only(Vec::new()), ..Options::deterministic() };
        Self { sb3, options, input: Recording::default(), frames: 300, continues_while_idle: false }
    }

    /// Returns the case with input, in the `--input` format.
    ///
    /// # Panics
    /// If it is not in that format.
    pub fn with_input(self, json: &str) -> Self {
        Self { input: Recording::parse(json).unwrap_or_else(|error| panic!("{error}")), ..self }
    }

    /// Runs it in one configuration. A unit that a compiler fails on is an error.
    pub fn run_with(&self, BackendConfig { code, form, threads }: BackendConfig) -> Outcome {
        let options =
            Options { code, form, threads: threads.try_into().ok(), always_batch: true, ..self.options.clone() };
        let (said, mut states) = (Arc::default(), Vec::new());
        let mut run = || -> Result<(), Box<dyn std::error::Error>> {
            let compiled = Compiled::from_bytes(self.sb3.clone(), &options)?;
            let mut player = Player::new(&compiled, Box::new(SpeechRecorder(Arc::clone(&said))))?;
            let mut playback = Playback::new(&self.input)?;
            player.green_flag();
            let should_continue = |player: &Player, playback: &Playback| {
                self.continues_while_idle || player.machine().is_busy() || playback.has_events()
            };
            while player.machine().frames() < self.frames && should_continue(&player, &playback) {
                player.step_at(player.next_frame_time(), |player| playback.interact(player))?;
                let mut state = Vec::new();
                pounce::write_state(player.machine(), &mut state)?;
                states.push(String::from_utf8(state)?);
            }
            player.compilation_log().failures.first().map_or(Ok(()), |failure| Err(format!("{failure:?}").into()))
        };
        let error = run().err().map(|error| error.to_string());
        Outcome { said: said.lock().map(|said| said.clone()).unwrap_or_default(), states, error }
    }

    /// Runs it in every configuration, and returns the outcome, or else how two configurations differ.
    pub fn run_on_all_backends(&self, seed: u64) -> Result<Outcome, String> {
        let mut outcomes = list_configs(seed).into_iter().map(|config| (self.run_with(config), config));
        let (first, ..) = outcomes.next().ok_or("there is no backend")?;
        match outcomes.find_map(|(other, config)| Some((find_difference(&first, &other)?, config))) {
            Some((difference, config)) => Err(format!("{config:?} differs from the interpreter: {difference}")),
            None => Ok(first),
        }
    }

    /// Returns the outcome, which must be the same in every configuration.
    ///
    /// # Panics
    /// If it is not.
    #[track_caller]
    pub fn outcome(&self) -> Outcome {
        self.run_on_all_backends(0).unwrap_or_else(|difference| panic!("{difference}"))
    }

    /// Asserts that it runs and says these lines, which are separated by `|`.
    #[track_caller]
    pub fn assert_speech(&self, expected: &str) {
        let outcome = self.outcome();
        assert_eq!((outcome.said.join("|").as_str(), outcome.error), (expected, None));
    }

    /// Asserts that loading or running fails with a message that contains `words`.
    #[track_caller]
    pub fn assert_error_contains(&self, words: &str) {
        let error = self.outcome().error.unwrap_or_default();
        assert!(error.contains(words), "{error:?} does not say {words:?}");
    }
}

/// Asserts that the project `source` says these lines, which are separated by `|`.
#[track_caller]
pub fn assert_project_says(source: &str, expected: &str) {
    Case::new(source).assert_speech(expected);
}

/// Returns the first difference between `expected` and `actual`.
pub fn find_difference(expected: &Outcome, actual: &Outcome) -> Option<String> {
    let json = |outcome: &Outcome| {
        let parse =
            |state: &String| serde_json::from_str(state).unwrap_or_else(|_| serde_json::Value::from(state.as_str()));
        serde_json::json!({"error": outcome.error, "states": outcome.states.iter().map(parse).collect::<Vec<_>>(), "said": outcome.said})
    };
    (expected != actual).then(|| find_json_difference(&json(expected), &json(actual), "")).flatten()
}

fn find_json_difference(expected: &serde_json::Value, actual: &serde_json::Value, path: &str) -> Option<String> {
    use serde_json::Value::{Array, Number, Object};
    match (expected, actual) {
        (Object(a), Object(b)) => a
            .keys()
            .chain(b.keys())
            .find_map(|key| find_json_difference(&expected[key], &actual[key], &format!("{path}.{key}"))),
        (Array(a), Array(b)) => (0..a.len().max(b.len()))
            .find_map(|index| find_json_difference(&expected[index], &actual[index], &format!("{path}[{index}]"))),
        (Number(a), Number(b)) if a.as_f64() == b.as_f64() => None,
        _ if expected == actual => None,
        _ => Some(format!("{path}: expected {:.200}, got {:.200}", expected.to_string(), actual.to_string())),
    }
}
