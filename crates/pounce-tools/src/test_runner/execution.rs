//! Runs one test on one project, with each of its seeds and under the timeout.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use pounce_core::{Backends, Error, Options};
use scratch_ast::NodeId;

use super::protocol::{JobResult, ScriptId, Verdict, format_timeout};
use crate::discovery::ProjectSource;
use crate::scenario::{Test, TestFailure, TestRun, Watchdog, is_observer_block};

/// A script that is known to loop endlessly may run without yielding for the timeout divided by this.
const KNOWN_LOOP_TIMEOUT_DIVISOR: u32 = 30;

pub struct TestExecutor<'a> {
    pub options: Options,
    pub backends: Backends,
    pub timeout: Duration,
    /// The seeds that replace a test's own, unless there are none.
    pub seeds: &'a [u64],
}

pub struct Execution<'a> {
    pub result: JobResult,
    /// The run that did not pass, or else the last one.
    pub run: TestRun<'a>,
    /// The hats and commands that ran with any seed.
    pub covered_nodes: BTreeSet<NodeId>,
}

impl TestExecutor<'_> {
    /// Runs `test` until it does not pass with one of its seeds. Does not wait long for `endless_script` to yield.
    pub fn execute_test<'a>(
        &self,
        test: &'a Test,
        source: &ProjectSource,
        endless_script: Option<&ScriptId>,
    ) -> Result<Execution<'a>, Error> {
        if endless_script.is_some() {
            let (execution, was_halted) =
                self.execute_seeds(test, source, self.timeout / KNOWN_LOOP_TIMEOUT_DIVISOR)?;
            // Another script may merely be slow, so it gets the whole timeout.
            if !was_halted || execution.result.endless_script.as_ref() == endless_script {
                return Ok(execution);
            }
        }
        Ok(self.execute_seeds(test, source, self.timeout)?.0)
    }

    /// Also returns whether a time slice exceeded `slice_timeout`.
    fn execute_seeds<'a>(
        &self,
        test: &'a Test,
        source: &ProjectSource,
        slice_timeout: Duration,
    ) -> Result<(Execution<'a>, bool), Error> {
        let all_seeds = if self.seeds.is_empty() { test.seeds() } else { self.seeds };
        let (mut seeds, mut covered_nodes, mut deadline) = (all_seeds.iter().copied(), BTreeSet::new(), None);
        loop {
            // Each project runs only briefly, so caching its code would just evict other entries.
            let options = Options { seed: seeds.next(), cache: None, ..self.options.clone() };
            let mut run = TestRun::new(test, source.load_project(options.loader_limits())?, &options, self.backends)?;
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + self.timeout);
            let watchdog = Watchdog::start(run.player_mut().machine().watch(), deadline, slice_timeout);
            let (outcome, slice_duration) = (run.execute(), watchdog.stop());
            let (line, player) = (run.failed_line(), run.player_mut());
            let (coverage, machine) = (player.coverage().unwrap_or_default(), player.machine());
            let is_own = |node: &&NodeId| !is_observer_block(machine.program()[**node].block);
            covered_nodes.extend(coverage.covered.iter().filter(is_own));
            let mut endless_script = None;
            let verdict = match outcome {
                Ok(()) if seeds.len() == 0 => Verdict::Passed,
                Ok(()) if Instant::now() < deadline => continue,
                Ok(()) => Verdict::Error(format_timeout(self.timeout, None::<&str>)),
                Err(TestFailure::Mismatch(mismatch)) => Verdict::Failed(mismatch),
                Err(TestFailure::NeedsReview(mismatch)) => Verdict::NeedsReview(mismatch),
                Err(TestFailure::Error(error)) if error.is_interrupt() => {
                    let location = machine.last_script_location();
                    let endless = location.clone().filter(|_| slice_duration >= Some(slice_timeout / 2));
                    endless_script =
                        endless.map(|location| ScriptId { sprite: location.sprite, block: location.block });
                    Verdict::Error(format_timeout(self.timeout, location))
                }
                Err(TestFailure::Error(error)) => Verdict::Error(error.to_string()),
            };
            // Node ids depend on the blocks that were inserted for this test, but their order does not.
            let nodes = BTreeSet::from_iter(coverage.covered.iter().chain(&coverage.missed).filter(is_own));
            let covered = (0..).zip(&nodes).filter(|(_, node)| covered_nodes.contains(**node));
            let result = JobResult {
                seed: options.seed.filter(|_| all_seeds.len() > 1 && !matches!(verdict, Verdict::Passed)),
                verdict,
                line,
                frame_count: machine.frames(),
                covered_blocks: covered.map(|(index, _)| index).collect(),
                block_count: nodes.len(),
                endless_script,
                ..JobResult::default()
            };
            return Ok((Execution { result, run, covered_nodes }, slice_duration >= Some(slice_timeout)));
        }
    }
}
