//! Checks a test's `always` and `never` rules in every frame.

use super::expectation::{Expectation, record_baselines};
use super::failure::{Mismatch, TestFailure};
use super::inspector::{Inspector, Scope};
use super::model::Invariant;
use super::monitor::Monitor;

/// The state of one invariant during a run.
pub struct InvariantChecker<'a> {
    pub invariant: &'a Invariant,
    /// The scope of the frame that is running.
    scope: Scope,
    /// The assertions that have begun and not yet passed.
    pending: Vec<Monitor<'a>>,
    was_trigger_true: bool,
    /// Why the trigger was last false, until it has been true once.
    trigger_mismatch: Option<Mismatch>,
    /// The trigger as a clause for messages, once it has been true.
    trigger_clause: Option<String>,
}

impl<'a> InvariantChecker<'a> {
    pub fn new(invariant: &'a Invariant) -> Self {
        let (scope, pending) = (Scope::after(0), Vec::new());
        Self { invariant, scope, pending, was_trigger_true: false, trigger_mismatch: None, trigger_clause: None }
    }

    /// Records the values that a change in the next frame is measured from.
    pub fn begin_frame(&mut self, inspector: &mut Inspector) -> Result<(), TestFailure> {
        self.scope = Scope::after(inspector.frame());
        // The values before the first frame are those that the project was saved with.
        if inspector.frame() == 0 {
            return Ok(());
        }
        record_baselines(self.invariant.iterate_expectations(), inspector, &mut self.scope)
    }

    /// Checks the frame that has just run. Unless `may_begin`, only assertions that have already begun are checked.
    pub fn end_frame(&mut self, inspector: &mut Inspector, may_begin: bool) -> Result<(), TestFailure> {
        let is_change = |expectation: &Expectation| matches!(expectation, Expectation::Change(..));
        let has_baselines = inspector.frame() > 1 || !self.invariant.iterate_expectations().any(is_change);
        if may_begin && has_baselines && self.update_trigger(inspector)? {
            self.pending.push(Monitor::new(&self.invariant.assertions, self.scope.clone(), inspector.frame()));
        }
        for mut monitor in std::mem::take(&mut self.pending) {
            match monitor.poll(inspector) {
                Ok(has_passed) => self.pending.extend((!has_passed).then_some(monitor)),
                Err(TestFailure::Mismatch(mut mismatch)) => {
                    mismatch.expected += self.trigger_clause.as_deref().unwrap_or(" during the test");
                    return Err(TestFailure::Mismatch(mismatch));
                }
                Err(failure) => return Err(failure),
            }
        }
        Ok(())
    }

    /// Returns whether the assertions begin in this frame.
    fn update_trigger(&mut self, inspector: &mut Inspector) -> Result<bool, TestFailure> {
        let Some(trigger) = &self.invariant.trigger else { return Ok(true) };
        let mut clauses = Vec::new();
        for expectation in trigger {
            let evaluation = expectation.evaluate(inspector, &mut self.scope)?;
            if !evaluation.is_true {
                let expected = format!("{} to {} at least once", evaluation.subject, evaluation.predicate);
                let mismatch = Mismatch { expected, actual: evaluation.actual };
                (self.was_trigger_true, self.trigger_mismatch) =
                    (false, self.trigger_clause.is_none().then_some(mismatch));
                return Ok(false);
            }
            clauses.push(format!("{} came to {}", evaluation.subject, evaluation.predicate));
        }
        self.trigger_clause = Some(format!(" after {}", clauses.join(" and ")));
        self.trigger_mismatch = None;
        Ok(!std::mem::replace(&mut self.was_trigger_true, true))
    }

    /// Returns whether an assertion needs more frames.
    pub fn is_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Fails if the trigger has never been true, because a project that does nothing would otherwise pass.
    pub fn finish(&mut self) -> Result<(), TestFailure> {
        self.trigger_mismatch.take().map_or(Ok(()), |mismatch| Err(TestFailure::Mismatch(mismatch)))
    }
}
