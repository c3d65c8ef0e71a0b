//! Renders test results as web pages: an overview of the class, and a page for each pupil.
//!
//! Each page is self-contained and has no script. A pupil's page is rendered from that project's results alone, and
//! neither links to the overview nor shows a directory.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use pounce_session::files::OutputFile;

use super::protocol::{JobResult, Verdict};
use super::results::{ProjectResults, Status, TestReport, add_points, get_max_points};
use crate::discovery::Submission;
use crate::error::Error;
use crate::formatting::{escape_xml, format_count};
use crate::scenario::{Mismatch, Test};

const MAX_IDLE_SCRIPT_COUNT: usize = 20;

/// The CSS class, the symbol and the label of each [`Status`].
const STATUS_STYLES: [(&str, &str, &str); 4] = [
    ("passed", "✓", "Passed"),
    ("failed", "✗", "Not passed"),
    ("review", "?", "Needs review"),
    ("error", "!", "Could not run"),
];

/// Returns the path of the page of `submission`, for the overview at `overview_path`.
pub fn get_page_path(overview_path: &Path, submission: &Submission) -> PathBuf {
    let mut directory_name = overview_path.file_stem().unwrap_or_default().to_owned();
    directory_name.push("-pupils");
    overview_path.with_file_name(directory_name).join(format!("{}.html", submission.label))
}

/// Escapes `text`, but keeps its line breaks.
fn escape_lines(text: &str) -> String {
    Vec::from_iter(text.trim_end().lines().map(escape_xml)).join("\n")
}

fn render_document(title: &str, body: &[String]) -> String {
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{}</style>
<h1>{title}</h1>
{}
</html>
"#,
        include_str!("report.css"),
        body.join("\n"),
        title = escape_xml(title),
    )
}

fn render_list(tag: &str, items: impl IntoIterator<Item = String>) -> String {
    format!(
        "<{tag}>{}</{tag}>",
        String::from_iter(items.into_iter().map(|item| format!("<li>{}</li>", escape_xml(&item))))
    )
}

fn get_file_name(submission: &Submission) -> String {
    escape_xml(&submission.display_path.file_name().unwrap_or_default().to_string_lossy())
}

fn render_overview_row(report: &TestReport<'_>, project: &ProjectResults<'_>, overview_path: &Path) -> String {
    let page_path = get_page_path(Path::new(overview_path.file_name().unwrap_or_default()), project.submission);
    let url = Vec::from_iter(
        page_path.iter().map(|part| percent_encode(part.as_encoded_bytes(), NON_ALPHANUMERIC).to_string()),
    );
    let cells = project.results.iter().map(|result| {
        let (class, symbol, label) = STATUS_STYLES[Status::of(result) as usize];
        let tooltip = escape_xml(&result.format_failure().unwrap_or_else(|| label.to_owned()));
        format!(r#"<td class="{class}" title="{tooltip}">{symbol}</td>"#)
    });
    format!(
        r#"<tr><th scope="row"><a href="{}">{}</a><small>{}</small></th><td>{}</td>{}<td>{}</td></tr>"#,
        url.join("/"),
        escape_xml(&project.submission.label),
        get_file_name(project.submission),
        report.sum_points(project),
        String::from_iter(cells),
        project.compute_coverage_percent().map_or("–".to_owned(), |percent| format!("{percent}%")),
    )
}

/// Returns what the teacher must look at in `project`: a load error, or the names that were not found.
fn list_open_issues(project: &ProjectResults<'_>) -> Vec<String> {
    let mut seen = HashSet::new();
    let reviews = project.results.iter().filter_map(|result| match &result.verdict {
        Verdict::NeedsReview(Mismatch { expected, actual }) => Some(format!("expected {expected}, found {actual}")),
        _ => None,
    });
    let issues = project.find_load_error().map(str::to_owned).into_iter().chain(reviews);
    issues
        .filter(|issue| seen.insert(issue.clone()))
        .map(|issue| format!("{}: {issue}.", project.submission.label))
        .collect()
}

/// Renders the overview that will be written to `path`.
pub fn render_overview(report: &TestReport<'_>, title: &str, path: &Path) -> String {
    let headings = (1..).zip(&report.tests).map(|(number, test): (usize, _)| {
        format!(r#"<th scope="col" title="{}">{number}</th>"#, escape_xml(test.name()))
    });
    let legend = STATUS_STYLES.map(|(_, symbol, label)| format!("{symbol}&nbsp;{label}")).join(" &emsp; ");
    let mut body = vec![
        format!(
            "<p>{}. This page shows the whole class: hand out only the pages that it links to.</p>",
            report.format_summary()
        ),
        format!(
            r#"<div class="scroll"><table><thead><tr><th scope="col">Pupil</th><th scope="col">Points of {}</th>{}<th scope="col">Blocks run</th></tr></thead><tbody>"#,
            report.sum_max_points(),
            String::from_iter(headings),
        ),
    ];
    body.extend(report.projects.iter().map(|project| render_overview_row(report, project, path)));
    body.push(format!(r#"</tbody></table></div><p class="note">{legend}</p><h2>Tests</h2>"#));
    body.push(render_list(
        "ol",
        report.tests.iter().enumerate().map(|(index, test)| {
            let passed_count = report.projects.iter().filter(|project| project.results[index].has_passed()).count();
            let points = format_points(get_max_points(test));
            format!("{} ({points}): {passed_count} of {} passed", test.name(), report.projects.len())
        }),
    ));
    let issues = Vec::from_iter(report.projects.iter().flat_map(list_open_issues));
    if !issues.is_empty() {
        body.push("<h2>To review</h2>".to_owned() + &render_list("ul", issues));
    }
    if !report.skipped.is_empty() {
        let paths = report.skipped.iter().map(|path| path.display().to_string());
        body.push("<h2>Skipped files, which are not projects</h2>".to_owned() + &render_list("ul", paths));
    }
    render_document(&format!("Class overview: {title}"), &body)
}

fn format_points(points: f64) -> String {
    format!("{points} point{}", if points == 1.0 { "" } else { "s" })
}

/// Returns an error `message` as a sentence, without the advice on flags that only the teacher can follow.
fn format_error_sentence(message: &str) -> String {
    let clauses = Vec::from_iter(message.split("; ").filter(|clause| !clause.contains("--"))).join("; ");
    let mut characters = if clauses.is_empty() { message.chars() } else { clauses.chars() };
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).chain(['.']).collect()
}

/// Returns the sentences that tell a pupil why a test did not pass.
fn explain_failure(result: &JobResult) -> Option<String> {
    Some(match (&result.verdict, &result.endless_script) {
        (Verdict::Passed, _) => return None,
        (Verdict::Failed(Mismatch { expected, actual }), _) => {
            format!("The test expected {expected}, but found {actual}.")
        }
        (Verdict::NeedsReview(Mismatch { expected, actual }), _) => format!(
            "The test looked for {expected}, but found {actual}. Your work may still be right. Follow the wording of the task, or ask your teacher to look at it."
        ),
        (Verdict::Error(_), Some(script)) => format!(
            "Your project froze in this script of \"{}\". Look in the custom blocks that it uses for a loop that never ends, or switch off \"Run without screen refresh\".",
            script.sprite
        ),
        (Verdict::Error(message), None) => format!("The test could not finish. {}", format_error_sentence(message)),
    })
}

/// Renders `tests`, which share `result`.
fn render_test_section(tests: &[&Test], result: &JobResult) -> String {
    let ((class, symbol, label), max_points) =
        (STATUS_STYLES[Status::of(result) as usize], add_points(tests.iter().copied()));
    let names = Vec::from_iter(tests.iter().map(|test| escape_xml(test.name()))).join("<br>");
    let points = if result.has_passed() { max_points } else { 0.0 };
    let mut html = format!(
        r#"<section class="{class}"><h3><span>{names}</span><span>{symbol} {label}: {points} of {max_points}</span></h3>"#
    );
    let Some(explanation) = explain_failure(result) else { return html + "</section>" };
    let feedback = result.feedback.as_ref();
    html.extend(
        feedback
            .and_then(|feedback| feedback.screenshot_url.as_ref())
            .map(|url| format!(r#"<img src="{}" alt="The stage when the test stopped">"#, escape_xml(url))),
    );
    html += &format!("<p>{}</p>", escape_xml(&explanation));
    let script = feedback.and_then(|feedback| feedback.endless_script_text.as_ref());
    html.extend(script.map(|text| format!("<pre>{}</pre>", escape_lines(text))));
    if let ([test], Status::Failed) = (tests, Status::of(result)) {
        html.extend(test.hint().map(|hint| format!(r#"<p class="hint"><b>Hint:</b> {}</p>"#, escape_lines(hint))));
    }
    if let Some(feedback) = feedback.filter(|_| Status::of(result) != Status::NeedsReview) {
        html += &format!("<p>Try what the test did:</p>{}", render_list("ol", feedback.instructions.clone()));
    }
    html + "</section>"
}

/// Renders the scripts that started in no test.
fn render_idle_scripts(project: &ProjectResults<'_>) -> Vec<String> {
    let mut lists = project.results.iter().filter_map(|result| Some(&result.feedback.as_ref()?.idle_scripts));
    let mut scripts = Vec::from_iter(lists.next().into_iter().flatten());
    for list in lists {
        let ids: HashSet<_> = list.iter().map(|(id, _)| id).collect();
        scripts.retain(|(id, _)| ids.contains(id));
    }
    if scripts.is_empty() {
        return Vec::new();
    }
    let mut html = vec![
        "<h2>Scripts that never ran</h2><p>Nothing in the tests started these. If one should run, check its first block.</p>".to_owned(),
    ];
    html.extend(scripts.iter().take(MAX_IDLE_SCRIPT_COUNT).map(|(id, text)| {
        format!("<section><h3>{}</h3><pre>{}</pre></section>", escape_xml(&id.sprite), escape_lines(text))
    }));
    let omitted_count = scripts.len().saturating_sub(MAX_IDLE_SCRIPT_COUNT);
    html.extend((omitted_count > 0).then(|| format!("<p>And {}.</p>", format_count(omitted_count, "other script"))));
    html
}

fn render_pupil_page(report: &TestReport<'_>, project: &ProjectResults<'_>, title: &str) -> String {
    let mut body = vec![
        format!(r#"<p class="note">{} · {}</p>"#, escape_xml(title), get_file_name(project.submission)),
        format!(r#"<p class="total">{} of {}</p>"#, report.sum_points(project), format_points(report.sum_max_points())),
    ];
    if project.count_status(Status::NeedsReview) > 0 {
        let points = format_points(report.sum_points_with_status(project, Status::NeedsReview));
        body.push(format!("<p>Your teacher may add up to {points} after a review.</p>"));
    }
    if let Some(message) = project.find_load_error() {
        let sentence = escape_xml(&format_error_sentence(message));
        body.push(format!(r#"<section class="error"><p>Your file could not be tested. {sentence}</p></section>"#));
    } else {
        body.extend(project.group_by_cause().into_iter().map(|indexes| {
            let tests = Vec::from_iter(indexes.iter().map(|&index| report.tests[index]));
            render_test_section(&tests, project.results[indexes[0]])
        }));
        body.extend(render_idle_scripts(project));
    }
    render_document(&project.submission.label, &body)
}

/// Writes each pupil's page, in a directory beside the overview at `overview_path`.
pub fn write_pupil_pages(report: &TestReport<'_>, title: &str, overview_path: &Path) -> Result<(), Error> {
    for project in &report.projects {
        let path = get_page_path(overview_path, project.submission);
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(pounce_session::Error::writing(&path))?;
        OutputFile::create(&path)?.finish_with(render_pupil_page(report, project, title))?;
    }
    Ok(())
}
