//! Executes a test's steps on a project.

use std::collections::VecDeque;
use std::sync::Arc;

use pounce_core::{Backends, Compiled, Error, Input, MouseButton, Options, Player, Probes, Writable};
use sb3_loader::Project;
use scratch_ast::SpriteId;
use scratch_runtime::Obstacle;

use super::answer::AnswerRule;
use super::event_log::{EventKind, EventLog};
use super::expectation::{Expectation, find_mismatch, record_baselines};
use super::failure::{Mismatch, TestFailure};
use super::inspector::{Inspector, Scope, resolve_obstacle};
use super::invariants::InvariantChecker;
use super::matcher::format_value;
use super::model::{Action, Condition, KeySelection, Location, Step, Test};
use super::monitor::Monitor;
use super::observer::{self, Contact, Observer};
use super::pointer;
use super::replay::{Intervention, Replay, Transcript};

/// The seconds before a held key repeats.
const KEY_REPEAT_DELAY: f64 = 0.5;
/// The seconds between two repeats.
const KEY_REPEAT_INTERVAL: f64 = 1.0 / 30.0;
const MAX_INSTRUCTION_COUNT: usize = 12;

/// A deterministic run of one test on one project.
pub struct TestRun<'a> {
    test: &'a Test,
    pub(super) inspector: Inspector,
    invariants: Vec<InvariantChecker<'a>>,
    /// Whether the steps have ended, and frames run only to complete the invariants' assertions.
    is_finishing: bool,
    current_line: Option<usize>,
    instructions: VecDeque<String>,
    transcript: Transcript,
}

/// Inserts the blocks that `test` needs into `project`, and returns the extension that implements them.
fn instrument_project(test: &Test, project: &mut Project, options: &Options) -> Observer {
    let (events, mut contacts, mut observes_broadcasts) = (EventLog::default(), Vec::new(), false);
    let find_sprite =
        |name: &str| test.aliases.find_target(name, project.targets.iter().map(|target| &target.info.name));
    for expectation in test.iterate_expectations() {
        match expectation {
            Expectation::Event { kind, matcher, .. } => {
                events.add_matcher(*kind, matcher);
                observes_broadcasts |= *kind == EventKind::Broadcast;
            }
            // A name that does not resolve is reported by the step that uses it.
            Expectation::Touching { name, other, is_expected: true } => {
                let contact = find_sprite(name).ok().zip(resolve_obstacle(other, find_sprite).ok());
                contacts.extend(contact.filter(|contact| !contacts.contains(contact)));
            }
            _ => {}
        }
    }
    let sounds = project.targets.iter().flat_map(|target| &target.info.sounds);
    events.set_sound_names(sounds.map(|sound| sound.name.clone()).collect());
    for (id, target) in (0..).map(SpriteId).zip(&mut project.targets) {
        if contacts.iter().any(|&(sprite, obstacle)| sprite == id || obstacle == Obstacle::Sprite(id)) {
            observer::observe_contacts(&mut target.blocks, options.registry.blocks());
        }
        if observes_broadcasts {
            observer::observe_broadcasts(&mut target.blocks);
        }
    }
    let contacts = contacts.into_iter().map(|(sprite, obstacle)| Contact { sprite, obstacle, last_frame: 0.into() });
    Observer { contacts: contacts.collect(), events }
}

impl<'a> TestRun<'a> {
    /// Compiles `project` for `test`, with coverage probes. Set `options.seed` to one of the test's seeds, and
    /// `options.drawn` to take screenshots of the run.
    pub fn new(test: &'a Test, mut project: Project, options: &Options, backends: Backends) -> Result<Self, Error> {
        let sets_variables = test.iterate_steps().any(|step| matches!(step.action, Some(Action::Set { .. })));
        let observer = instrument_project(test, &mut project, options);
        let extension = observer.clone();
        let options = Options {
            deterministic: true,
            drawn: options.drawn || test.iterate_expectations().any(Expectation::needs_pen_layer),
            writable: if sets_variables { Writable::All } else { Writable::Only(Vec::new()) },
            probes: Probes::Coverage,
            registry: Arc::new((*options.registry).clone().with(move |_| extension.clone())),
            ..options.clone()
        };
        let compiled = Compiled::load(|_| Ok(project), &options)?;
        let player = Player::with_backends(&compiled, Box::new(observer.events.clone()), backends)?;
        Ok(Self {
            test,
            inspector: Inspector::new(player, Arc::clone(&test.aliases), observer),
            invariants: test.invariants.iter().map(InvariantChecker::new).collect(),
            is_finishing: false,
            current_line: None,
            instructions: VecDeque::from(["Click the green flag.".to_owned()]),
            transcript: Transcript::default(),
        })
    }

    /// Returns the run's player.
    pub fn player_mut(&mut self) -> &mut Player {
        &mut self.inspector.player
    }

    /// Returns the line of the step or invariant that failed, if one did.
    pub fn failed_line(&self) -> Option<usize> {
        self.current_line
    }

    /// Returns the latest actions, as instructions with which a person could repeat them.
    pub fn list_instructions(&self) -> Vec<String> {
        self.instructions.clone().into()
    }

    /// Returns a replay of the frames that have run.
    pub fn into_replay(self) -> Replay {
        Replay { compiled: self.inspector.player.compiled().clone(), transcript: self.transcript }
    }

    /// Clicks the green flag, runs one frame, and executes the steps until one fails.
    pub fn execute(&mut self) -> Result<(), TestFailure> {
        self.inspector.player.green_flag();
        self.run_frame(&[])?;
        self.test.steps.iter().try_for_each(|step| self.execute_step(step))?;
        self.is_finishing = true;
        while self.invariants.iter().any(InvariantChecker::is_pending) {
            self.run_frame(&[])?;
        }
        self.check_invariants(|checker, _| checker.finish())?;
        self.current_line = None;
        Ok(())
    }

    fn execute_step(&mut self, step: &Step) -> Result<(), TestFailure> {
        self.current_line = Some(step.line);
        let mut scope = Scope::after(self.inspector.frame());
        record_baselines(step.iterate_expectations(), &mut self.inspector, &mut scope)?;
        match &step.action {
            Some(action) => {
                action.format_instruction().into_iter().for_each(|instruction| self.add_instruction(instruction));
                self.perform_action(action, &scope)?;
                self.current_line = Some(step.line);
            }
            None if step.assertions.iter().any(|assertion| assertion.is_negated) => {}
            None => (scope.event_frame, scope.contact_frame) = (0, scope.contact_frame - 1),
        }
        let mut monitor = Monitor::new(&step.assertions, scope, self.inspector.frame());
        while !monitor.poll(&mut self.inspector)? {
            self.run_frame(&[])?;
        }
        Ok(())
    }

    fn add_instruction(&mut self, instruction: String) {
        self.instructions.push_back(instruction);
        if self.instructions.len() > MAX_INSTRUCTION_COUNT {
            self.instructions.pop_front();
            self.instructions[0] = "(Earlier steps are not shown.)".to_owned();
        }
    }

    fn perform_action(&mut self, action: &Action, scope: &Scope) -> Result<(), TestFailure> {
        match action {
            Action::Wait(seconds) => (0..self.count_frames(*seconds)).try_for_each(|_| self.run_frame(&[])),
            Action::Hold { keys, seconds, until } => self.hold_keys(keys, *seconds, until.as_ref(), scope.clone()),
            Action::Click(Location::Sprite(name)) if name.eq_ignore_ascii_case("green flag") => {
                self.run_frame(&[Input::Flag])
            }
            Action::Click(location) => {
                let position = pointer::find_pointer_position(&mut self.inspector, location)?;
                let inputs =
                    [true, false].map(|down| Input::Mouse { position, button: Some((MouseButton::Left, down)) });
                inputs.into_iter().try_for_each(|input| self.run_frame(&[input]))
            }
            Action::MoveMouse(location) => {
                let position = pointer::find_pointer_position(&mut self.inspector, location)?;
                self.run_frame(&[Input::Mouse { position, button: None }])
            }
            Action::Answer { rule, timeout } => self.answer_question(rule, *timeout),
            Action::Set { variable, value } => {
                let (id, program) =
                    (self.inspector.find_variable(variable)?, self.inspector.player.machine().program());
                let name = match &program[id] {
                    variable if variable.owner == SpriteId::STAGE => variable.name.clone(),
                    variable => format!("{}/{}", program[variable.owner].info.name, variable.name),
                };
                self.intervene(Intervention::Set(name, value.clone()))
            }
            Action::Move { sprite, destination, timeout } => self.move_sprite(sprite, destination, *timeout),
            Action::Broadcast(name) => {
                let message = self.test.aliases.find_message(self.inspector.player.machine().program(), name)?;
                self.intervene(Intervention::Broadcast(message))?;
                self.run_frame(&[])
            }
            Action::Repeat { count, steps } => {
                (0..*count).flat_map(|_| steps).try_for_each(|step| self.execute_step(step))
            }
        }
    }

    fn count_frames(&self, seconds: f64) -> u64 {
        self.inspector.player.frame_timing().ceil_to_frames(seconds)
    }

    fn intervene(&mut self, intervention: Intervention) -> Result<(), TestFailure> {
        intervention.apply(&mut self.inspector.player)?;
        self.transcript.interventions.push((self.inspector.frame(), intervention));
        Ok(())
    }

    fn check_invariants(
        &mut self,
        check: impl Fn(&mut InvariantChecker<'a>, &mut Inspector) -> Result<(), TestFailure>,
    ) -> Result<(), TestFailure> {
        self.invariants.iter_mut().try_for_each(|checker| {
            check(checker, &mut self.inspector).inspect_err(|_| self.current_line = Some(checker.invariant.line))
        })
    }

    fn run_frame(&mut self, inputs: &[Input]) -> Result<(), TestFailure> {
        self.check_invariants(InvariantChecker::begin_frame)?;
        self.transcript.recording.add_frame(inputs);
        let frame = self.inspector.frame() + 1;
        let Inspector { player, observer, .. } = &mut self.inspector;
        observer.events.begin_frame(frame);
        let keeps_question = player.machine().is_asking() && !matches!(inputs, [Input::Answer(_) | Input::Flag]);
        player.step_at(player.next_frame_time(), |player| inputs.iter().for_each(|input| player.post(input)))?;
        // The question of a hidden sprite or of the stage has no bubble, so the host has not received it.
        if let Some(question) = player.machine().question().filter(|text| !keeps_question && !text.is_empty()) {
            observer.events.record_event(EventKind::Speech, || question);
        }
        self.inspector.record_contacts(frame, frame == 1 || inputs.contains(&Input::Flag));
        let may_begin = !self.is_finishing;
        self.check_invariants(|checker, inspector| checker.end_frame(inspector, may_begin))
    }

    /// Runs frames until `try_get` returns a value, for at most `timeout` seconds.
    fn wait_for<T>(
        &mut self,
        timeout: f64,
        try_get: impl Fn(&Inspector) -> Result<T, TestFailure>,
    ) -> Result<T, TestFailure> {
        let last_frame = self.inspector.frame() + self.count_frames(timeout);
        loop {
            match try_get(&self.inspector) {
                Err(TestFailure::Mismatch(_)) if self.inspector.frame() < last_frame => self.run_frame(&[])?,
                Err(TestFailure::Mismatch(mut mismatch)) => {
                    mismatch.expected.extend((timeout > 0.0).then(|| format!(" within {timeout} s")));
                    return Err(TestFailure::Mismatch(mismatch));
                }
                result => return result,
            }
        }
    }

    fn answer_question(&mut self, rule: &AnswerRule, timeout: f64) -> Result<(), TestFailure> {
        let question = self.wait_for(timeout, |inspector| {
            let no_question =
                || TestFailure::Mismatch(Mismatch { expected: "a question".into(), actual: "none".into() });
            inspector.player.machine().get_question_text().ok_or_else(no_question)
        })?;
        let answer = rule.compute_answer(&question).map_err(TestFailure::NeedsReview)?;
        self.add_instruction(format!("Answer {} with {}.", format_value(&question), format_value(&answer)));
        self.run_frame(&[Input::Answer(answer)])
    }

    fn move_sprite(&mut self, sprite: &str, destination: &Location, timeout: Option<f64>) -> Result<(), TestFailure> {
        let other = if let Location::Sprite(other) = destination { Some(other.as_str()) } else { None };
        if let Some(timeout) = timeout {
            self.wait_for(timeout, |inspector| {
                other.into_iter().chain([sprite]).try_for_each(|name| {
                    let mismatch = || TestFailure::Mismatch(pointer::create_visibility_mismatch(name, "it hidden"));
                    inspector.find_visible_instance(name)?.is_visible().then_some(()).ok_or_else(mismatch)
                })
            })?;
        }
        let target = self.inspector.find_visible_instance(sprite)?.id();
        self.intervene(Intervention::Move(target, pointer::find_position(&self.inspector, destination)?))
    }

    fn hold_keys(
        &mut self,
        selection: &KeySelection,
        seconds: f64,
        until: Option<&Condition>,
        mut scope: Scope,
    ) -> Result<(), TestFailure> {
        let to_input = |name: &String, down| Input::Key { name: name.clone(), down };
        let [frame_count, delay, interval] = [seconds, KEY_REPEAT_DELAY, KEY_REPEAT_INTERVAL]
            .map(|seconds| self.inspector.player.frame_timing().round_to_frames(seconds).max(1));
        let mut held_keys = Vec::<&String>::new();
        for frame in 0..frame_count {
            let (keys, is_pressed) = match selection {
                KeySelection::Fixed(keys) => {
                    (Vec::from_iter(keys), frame == 0 || (frame >= delay && (frame - delay).is_multiple_of(interval)))
                }
                // Steering has no repeat delay, so that a project that uses `when key pressed` reacts as quickly.
                KeySelection::Follow { sprite, destination, keys } => {
                    (pointer::select_steering_keys(&self.inspector, sprite, destination, keys)?, true)
                }
            };
            let releases = held_keys.iter().filter(|key| !keys.contains(key)).map(|key| to_input(key, false));
            let presses = keys.iter().filter(|_| is_pressed).map(|key| to_input(key, true));
            let inputs = Vec::from_iter(releases.chain(presses));
            (held_keys, scope.contact_frame) = (keys, self.inspector.frame());
            self.run_frame(&inputs)?;
            let Some(until) = until else { continue };
            match find_mismatch(until, false, &mut self.inspector, &mut scope)? {
                None => break,
                Some(Mismatch { expected, actual }) if frame + 1 == frame_count => {
                    let expected = format!("{expected} within {seconds} s");
                    return Err(TestFailure::Mismatch(Mismatch { expected, actual }));
                }
                Some(_) => {}
            }
        }
        self.run_frame(&Vec::from_iter(held_keys.iter().map(|key| to_input(key, false))))
    }
}
