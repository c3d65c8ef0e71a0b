//! Renders test results as a table, JSON, CSV or JUnit XML.

use pounce_session::console::escape_controls;
use serde_json::{Value, json};

use super::protocol::{JobResult, Verdict};
use super::results::{ProjectResults, Status, TestReport, get_max_points};
use crate::formatting::{escape_xml, format_json};
use crate::scenario::Test;

/// The format of a test report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportFormat {
    /// A table for a terminal.
    Table,
    /// One JSON document.
    Json,
    /// One row per project, for a spreadsheet.
    Csv,
    /// JUnit XML, for a CI server.
    Junit,
}

/// Prefixes an apostrophe to `text` if a spreadsheet would evaluate it as a formula.
fn escape_cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    format!("{}{}", if is_formula { "'" } else { "" }, escape_controls(text))
}

impl TestReport<'_> {
    pub fn render(&self, format: ReportFormat) -> String {
        match format {
            ReportFormat::Table => self.render_table(),
            ReportFormat::Json => format_json(&self.to_json()),
            ReportFormat::Csv => self.render_csv().expect("records of equal length can be written to memory"),
            ReportFormat::Junit => self.render_junit(),
        }
    }

    /// Returns one message per test that did not pass. Tests that share a cause share a message.
    fn format_failures(&self, project: &ProjectResults<'_>) -> Vec<String> {
        if let Some(message) = project.find_load_error() {
            return vec![message.to_owned()];
        }
        let format_group = |indexes: Vec<usize>| {
            let names = Vec::from_iter(indexes.iter().map(|&index| self.tests[index].name()));
            Some(format!("{}: {}", names.join(", "), project.results[indexes[0]].format_failure()?))
        };
        project.group_by_cause().into_iter().filter_map(format_group).collect()
    }

    fn render_table(&self) -> String {
        let format_points_cell = |text: &str| if self.has_points() { format!(" {text:>9}") } else { String::new() };
        let mut lines = vec![format!("result   tests{}  coverage  project", format_points_cell("points"))];
        for project in &self.projects {
            let verdict = match project.count_status(Status::Failed) + project.count_status(Status::Error) {
                0 if project.has_passed() => "pass",
                0 => "REVIEW",
                _ => "FAIL",
            };
            let tests = format!("{}/{}", project.count_status(Status::Passed), self.tests.len());
            let points = format_points_cell(&format!("{}/{}", self.sum_points(project), self.sum_max_points()));
            let coverage = project.compute_coverage_percent().map_or("-".to_owned(), |percent| format!("{percent}%"));
            lines.push(format!("{verdict:6} {tests:>7}{points} {coverage:>9}  {}", project.format_path()));
            lines.extend(self.format_failures(project).iter().map(|failure| format!("    {failure}")));
        }
        lines.extend([String::new(), self.format_summary()]);
        lines.iter().map(|line| escape_controls(line) + "\n").collect()
    }

    fn to_json(&self) -> Value {
        let convert_test = |(test, result): (&&Test, &&JobResult)| {
            let mismatch = match &result.verdict {
                Verdict::Failed(mismatch) | Verdict::NeedsReview(mismatch) => Some(mismatch),
                _ => None,
            };
            json!({
                "name": test.name(),
                "status": Status::of(result).name(),
                "points": if result.has_passed() { get_max_points(test) } else { 0.0 },
                "max_points": get_max_points(test),
                "hint": test.hint().filter(|_| !result.has_passed()),
                "message": result.format_failure(),
                "expected": mismatch.map(|mismatch| &mismatch.expected),
                "actual": mismatch.map(|mismatch| &mismatch.actual),
                "frame": result.frame_count,
                "line": result.line,
                "seed": result.seed,
                "screenshot": result.screenshot_path,
            })
        };
        let convert_project = |project: &ProjectResults<'_>| {
            let (covered_count, block_count) = project.count_coverage();
            json!({
                "project": project.format_path(),
                "pupil": project.submission.label,
                "passed": project.has_passed(),
                "points": self.sum_points(project),
                "max_points": self.sum_max_points(),
                "coverage": {"covered": covered_count, "blocks": block_count},
                "tests": Value::from_iter(self.tests.iter().zip(&project.results).map(convert_test)),
            })
        };
        let skipped = Value::from_iter(self.skipped.iter().map(|path| path.to_string_lossy()));
        json!({"projects": Value::from_iter(self.projects.iter().map(convert_project)), "skipped": skipped})
    }

    fn render_csv(&self) -> csv::Result<String> {
        let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
        let mut headings = if self.has_points() { vec!["pupil", "points", "max points"] } else { Vec::new() };
        headings.extend(["project", "passed", "tests", "coverage %"]);
        headings.extend(self.tests.iter().map(|test| test.name()).chain(["problems"]));
        writer.write_record(headings.into_iter().map(escape_cell))?;
        for project in &self.projects {
            let numbers = [
                Some(project.count_status(Status::Passed)),
                Some(self.tests.len()),
                project.compute_coverage_percent(),
            ];
            let mut row = Vec::new();
            if self.has_points() {
                row.push(escape_cell(&project.submission.label));
                row.extend([self.sum_points(project), self.sum_max_points()].map(|points| points.to_string()));
            }
            row.push(escape_cell(&project.format_path()));
            row.extend(numbers.map(|number| number.map(|number| number.to_string()).unwrap_or_default()));
            row.extend(project.results.iter().map(|result| Status::of(result).name().to_owned()));
            row.push(escape_cell(&self.format_failures(project).join(" | ")));
            writer.write_record(row)?;
        }
        writer.flush()?;
        Ok(String::from_utf8_lossy(writer.get_ref()).into_owned())
    }

    fn render_junit(&self) -> String {
        let mut lines =
            vec![r#"<?xml version="1.0" encoding="UTF-8"?>"#.to_owned(), r#"<testsuites name="pounce">"#.to_owned()];
        for project in &self.projects {
            let (suite, tests, (covered_count, block_count)) =
                (escape_xml(&project.format_path()), self.tests.len(), project.count_coverage());
            let [failures, errors, skipped] =
                [Status::Failed, Status::Error, Status::NeedsReview].map(|status| project.count_status(status));
            lines.extend([
                format!(r#"  <testsuite name="{suite}" tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}">"#),
                "    <properties>".to_owned(),
                format!(r#"      <property name="blocks" value="{block_count}"/>"#),
                format!(r#"      <property name="blocks_covered" value="{covered_count}"/>"#),
                "    </properties>".to_owned(),
            ]);
            for (test, result) in self.tests.iter().zip(&project.results) {
                let tag = match Status::of(result) {
                    Status::Error => "error",
                    Status::NeedsReview => "skipped",
                    _ => "failure",
                };
                let failure =
                    result.format_failure().map(|message| format!(r#"<{tag} message="{}"/>"#, escape_xml(&message)));
                let (name, failure) = (escape_xml(test.name()), failure.unwrap_or_default());
                lines.push(format!(r#"    <testcase classname="{suite}" name="{name}">{failure}</testcase>"#));
            }
            lines.push("  </testsuite>".to_owned());
        }
        lines.join("\n") + "\n</testsuites>\n"
    }
}
