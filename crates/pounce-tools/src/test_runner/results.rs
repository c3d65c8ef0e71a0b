//! The results of a run, and the totals that every report format shows.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::protocol::{JobResult, Verdict};
use crate::discovery::Submission;
use crate::formatting::format_count;
use crate::scenario::Test;

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Passed,
    Failed,
    NeedsReview,
    Error,
}

pub struct ProjectResults<'a> {
    pub submission: &'a Submission,
    /// One per test.
    pub results: Vec<&'a JobResult>,
}

pub struct TestReport<'a> {
    pub tests: Vec<&'a Test>,
    pub projects: Vec<ProjectResults<'a>>,
    /// The files that are not projects.
    pub skipped: &'a [PathBuf],
}

impl Status {
    pub fn of(result: &JobResult) -> Self {
        match result.verdict {
            Verdict::Passed => Self::Passed,
            Verdict::Failed(_) => Self::Failed,
            Verdict::NeedsReview(_) => Self::NeedsReview,
            Verdict::Error(_) => Self::Error,
        }
    }

    pub fn name(self) -> &'static str {
        ["passed", "failed", "needs review", "error"][self as usize]
    }
}

pub fn get_max_points(test: &Test) -> f64 {
    test.points().unwrap_or(1.0)
}

/// Adds the points of `tests`, and rounds the sum so that 0.1 and 0.2 give 0.3.
pub fn add_points<'a>(tests: impl Iterator<Item = &'a Test>) -> f64 {
    (tests.map(get_max_points).sum::<f64>() * 1e6).round() / 1e6 + 0.0
}

impl ProjectResults<'_> {
    pub fn format_path(&self) -> String {
        self.submission.display_path.display().to_string()
    }

    pub fn count_status(&self, status: Status) -> usize {
        self.results.iter().filter(|result| Status::of(result) == status).count()
    }

    pub fn has_passed(&self) -> bool {
        self.results.iter().all(|result| result.has_passed())
    }

    /// Returns the error that every test met before its first frame, if there is one.
    pub fn find_load_error(&self) -> Option<&str> {
        let mut errors = self.results.iter().map(|result| match &result.verdict {
            Verdict::Error(message) if result.frame_count == 0 => Some(message.as_str()),
            _ => None,
        });
        errors.next()?.filter(|&first| errors.all(|error| error == Some(first)))
    }

    /// Returns the indexes of the tests in groups. Those that met the same endless loop share one.
    pub fn group_by_cause(&self) -> Vec<Vec<usize>> {
        let mut groups = Vec::<Vec<usize>>::new();
        for (index, result) in self.results.iter().enumerate() {
            let has_same_cause =
                |group: &&mut Vec<usize>| self.results[group[0]].endless_script == result.endless_script;
            match result.endless_script.as_ref().and_then(|_| groups.iter_mut().find(has_same_cause)) {
                Some(group) => group.push(index),
                None => groups.push(vec![index]),
            }
        }
        groups
    }

    /// Returns the number of blocks that ran in any test, and the number of blocks.
    pub fn count_coverage(&self) -> (usize, usize) {
        let covered: BTreeSet<_> = self.results.iter().flat_map(|result| &result.covered_blocks).collect();
        (covered.len(), self.results.iter().map(|result| result.block_count).max().unwrap_or(0))
    }

    /// Rounds down, so that 100 means every block.
    pub fn compute_coverage_percent(&self) -> Option<usize> {
        let (covered_count, block_count) = self.count_coverage();
        (100 * covered_count).checked_div(block_count)
    }
}

impl TestReport<'_> {
    /// Returns whether the scenario specifies any points.
    pub fn has_points(&self) -> bool {
        self.tests.iter().any(|test| test.points().is_some())
    }

    /// Adds the points of the tests in which `project` has `status`.
    pub fn sum_points_with_status(&self, project: &ProjectResults<'_>, status: Status) -> f64 {
        let tests = self.tests.iter().zip(&project.results).filter(|(_, result)| Status::of(result) == status);
        add_points(tests.map(|(test, _)| *test))
    }

    pub fn sum_points(&self, project: &ProjectResults<'_>) -> f64 {
        self.sum_points_with_status(project, Status::Passed)
    }

    pub fn sum_max_points(&self) -> f64 {
        add_points(self.tests.iter().copied())
    }

    pub fn format_summary(&self) -> String {
        let passed_count = self.projects.iter().filter(|project| project.has_passed()).count();
        let review = match self.projects.iter().filter(|project| project.count_status(Status::NeedsReview) > 0).count()
        {
            0 => String::new(),
            1 => ", and 1 needs review".to_owned(),
            count => format!(", and {count} need review"),
        };
        format!("{passed_count} of {} passed{review}", format_count(self.projects.len(), "project"))
    }
}
