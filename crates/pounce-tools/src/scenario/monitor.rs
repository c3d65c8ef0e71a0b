//! Checks assertions frame by frame.

use super::expectation::find_mismatch;
use super::failure::TestFailure;
use super::inspector::{Inspector, Scope};
use super::model::Assertion;

/// The progress of a sequence of assertions, each of which begins when the previous one has passed.
pub struct Monitor<'a> {
    remaining: &'a [Assertion],
    scope: Scope,
    /// The frame in which the first remaining assertion began.
    start_frame: u64,
    /// The frame since which its condition has been as expected.
    satisfied_frame: Option<u64>,
}

impl<'a> Monitor<'a> {
    pub fn new(assertions: &'a [Assertion], scope: Scope, start_frame: u64) -> Self {
        Self { remaining: assertions, scope, start_frame, satisfied_frame: None }
    }

    /// Checks the current frame, and returns whether every assertion has passed. If not, call it after the next frame.
    pub fn poll(&mut self, inspector: &mut Inspector) -> Result<bool, TestFailure> {
        let (frame, timing) = (inspector.frame(), inspector.player.frame_timing());
        while let [Assertion { condition, is_negated, timeout, duration }, rest @ ..] = self.remaining {
            match (find_mismatch(condition, *is_negated, inspector, &mut self.scope)?, self.satisfied_frame) {
                (None, _) if frame - *self.satisfied_frame.get_or_insert(frame) >= timing.ceil_to_frames(*duration) => {
                    (self.remaining, self.start_frame, self.satisfied_frame) = (rest, frame, None);
                    continue;
                }
                (None, _) => {}
                (Some(_), None) if frame - self.start_frame < timing.ceil_to_frames(*timeout) => {}
                (Some(mut mismatch), _) => {
                    mismatch.expected.extend((*timeout > 0.0).then(|| format!(" within {timeout} s")));
                    mismatch.expected.extend((*duration > 0.0).then(|| format!(" throughout {duration} s")));
                    return Err(TestFailure::Mismatch(mismatch));
                }
            }
            self.scope.contact_frame = frame;
            return Ok(false);
        }
        Ok(true)
    }
}
