//! Runs a scenario on many projects in worker processes, and reports the results.

mod execution;
mod feedback;
mod html;
mod pool;
mod protocol;
mod report;
mod results;
mod worker;

use std::io::Write;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use pounce_core::{Backends, Options};
use pounce_session::files::{self, FileSet, OutputFile, TemporaryPath};
use pounce_session::{ExitStatus, console};

use self::execution::TestExecutor;
use self::pool::WorkerPool;
use self::protocol::{Job, WorkerSetup};
pub use self::report::ReportFormat;
use self::results::{ProjectResults, TestReport};
pub use self::worker::serve_jobs;
use crate::discovery::{self, Discovery, ProjectSource};
use crate::error::Error;
use crate::progress::create_progress_bar;
use crate::scenario::{Replay, Test, parse_scenario};

/// Specifies a test run.
pub struct TestOptions {
    /// The scenario file.
    pub scenario: PathBuf,
    /// Projects, or directories and archives to search for them.
    pub projects: Vec<PathBuf>,
    /// If given, only the tests whose names contain this run. Case is ignored.
    pub test_filter: Option<String>,
    /// If given, only the projects whose paths contain this are tested. Case is ignored.
    pub project_filter: Option<String>,
    /// The seeds that replace the scenario's, unless there are none.
    pub seeds: Vec<u64>,
    /// How to load and run the projects. Workers receive theirs through [`serve_jobs`].
    pub options: Options,
    /// The format of the report on standard output.
    pub format: ReportFormat,
    /// Further report files, each in the format that its extension names.
    pub reports: Vec<PathBuf>,
    /// The directory that receives a screenshot for each failed test.
    pub screenshot_directory: Option<PathBuf>,
    /// The maximum real time for one test of one project.
    pub timeout: Duration,
    /// The number of worker processes. The default is one per core.
    pub worker_count: Option<NonZero<usize>>,
}

/// The tests and projects of a run.
struct TestPlan {
    source: String,
    /// Each selected test, with its index in the scenario.
    tests: Vec<(usize, Test)>,
    discovery: Discovery,
    /// Workers open projects by path, so a project on standard input needs a file.
    _stdin_copy: Option<TemporaryPath>,
}

enum ReportFile {
    Text(ReportFormat, OutputFile),
    Html(OutputFile),
}

fn is_selected(text: &str, filter: Option<&String>) -> bool {
    filter.is_none_or(|filter| text.to_lowercase().contains(&filter.to_lowercase()))
}

impl TestOptions {
    fn get_scenario_directory(&self) -> &Path {
        self.scenario.parent().unwrap_or(Path::new(""))
    }

    fn create_plan(&self) -> Result<TestPlan, Error> {
        if matches!(files::get_extension(&self.scenario).as_str(), "sb3" | "sb2" | "html" | "zip") {
            return Err(Error::ProjectAsScenario);
        }
        let source = files::read_text(&self.scenario)?;
        let tests = parse_scenario(&source, self.get_scenario_directory()).map_err(Error::in_file(&self.scenario))?;
        let mut tests = Vec::from_iter(tests.into_iter().enumerate());
        tests.retain(|(_, test)| is_selected(test.name(), self.test_filter.as_ref()));
        if tests.is_empty() {
            return Err(Error::NoMatchingTest(self.test_filter.clone().unwrap_or_default()));
        }
        let mut discovery = discovery::find_projects(&self.projects, self.options.loader_limits())?;
        let submissions = &mut discovery.submissions;
        submissions
            .retain(|project| is_selected(&project.display_path.to_string_lossy(), self.project_filter.as_ref()));
        if submissions.is_empty() {
            return Err(Error::NoMatchingProject(self.project_filter.clone().unwrap_or_default()));
        }
        let mut stdin_copy = None;
        for submission in submissions.iter_mut().filter(|submission| files::is_stdio(submission.source.path())) {
            submission.source = ProjectSource::from_path(stdin_copy.insert(copy_stdin_to_file()?).path());
        }
        Ok(TestPlan { source, tests, discovery, _stdin_copy: stdin_copy })
    }
}

/// Runs every test on every project, and writes the reports. `create_worker_command` returns the command for a process
/// that calls [`serve_jobs`].
pub fn run_tests(
    options: &TestOptions,
    create_worker_command: &(dyn Fn() -> Command + Sync),
) -> Result<ExitStatus, Error> {
    let plan = options.create_plan()?;
    let (jobs, submissions) = (create_jobs(options, &plan)?, &plan.discovery.submissions);
    // The report on standard output is always written.
    let report_paths = Vec::from_iter(options.reports.iter().filter(|path| !files::is_stdio(path)));
    let html_paths = report_paths.iter().filter(|path| is_html_path(path));
    let page_paths =
        html_paths.clone().flat_map(|path| submissions.iter().map(|project| html::get_page_path(path, project)));

    let mut files = FileSet::default();
    submissions.iter().for_each(|project| _ = files.add_project(project.source.path()));
    files.add_inputs([&options.scenario]).add_inputs(plan.tests.iter().flat_map(|(_, test)| test.image_paths()));
    files.add_outputs(&report_paths).add_outputs(page_paths);
    files.add_outputs(jobs.iter().filter_map(|job| job.screenshot_path.as_ref())).check()?;
    let report_files = report_paths.iter().map(|path| create_report_file(path)).collect::<Result<Vec<_>, _>>()?;

    let pool = WorkerPool {
        setup: WorkerSetup {
            scenario: plan.source.clone(),
            directory: options.get_scenario_directory().into(),
            timeout: options.timeout,
            seeds: options.seeds.clone(),
            needs_feedback: html_paths.count() > 0,
        },
        worker_count: options.worker_count.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get),
        create_command: create_worker_command,
    };
    let results = match pool.run_jobs(&jobs, &create_progress_bar(jobs.len() as u64, "tests"))? {
        Ok(results) => results,
        Err(signal_status) => return Ok(signal_status),
    };
    let collect_results = |(index, submission)| ProjectResults {
        submission,
        results: results.iter().skip(index).step_by(submissions.len()).collect(),
    };
    let report = TestReport {
        tests: plan.tests.iter().map(|(_, test)| test).collect(),
        projects: submissions.iter().enumerate().map(collect_results).collect(),
        skipped: &plan.discovery.skipped,
    };
    for (path, file) in report_paths.into_iter().zip(report_files) {
        match file {
            // Without a byte order mark, Excel reads a CSV file in the system's legacy encoding.
            ReportFile::Text(format @ ReportFormat::Csv, file) => {
                file.finish_with(format!("\u{FEFF}{}", report.render(format)))?
            }
            ReportFile::Text(format, file) => file.finish_with(report.render(format))?,
            ReportFile::Html(file) => {
                let title = options.scenario.file_stem().unwrap_or_default().to_string_lossy();
                html::write_pupil_pages(&report, &title, path)?;
                file.finish_with(html::render_overview(&report, &title, path))?;
            }
        }
    }
    console::print(report.render(options.format))?;
    Ok(if report.projects.iter().all(ProjectResults::has_passed) { ExitStatus::Success } else { ExitStatus::Failure })
}

/// Runs the tests on the only project, in this process. Returns the project's path, and a replay of the first test that
/// does not pass, or else of the last test. Reports that test's result on standard error.
pub fn prepare_replay(options: &TestOptions, backends: Backends) -> Result<(PathBuf, Replay), Error> {
    let plan = options.create_plan()?;
    let [submission] = &plan.discovery.submissions[..] else {
        return Err(Error::ReplayNeedsOneProject(plan.discovery.submissions.len()));
    };
    let run_options = Options { drawn: true, ..options.options.clone() };
    let executor = TestExecutor { options: run_options, backends, timeout: options.timeout, seeds: &options.seeds };
    let mut tests = plan.tests.iter().peekable();
    while let Some((_, test)) = tests.next() {
        let execution = executor.execute_test(test, &submission.source, None);
        let execution = execution.map_err(Error::in_file(&submission.display_path))?;
        if !execution.result.has_passed() || tests.peek().is_none() {
            let outcome = execution.result.format_failure().unwrap_or_else(|| "passed".to_owned());
            console::report("replay", format_args!("{}: {outcome}", test.name()));
            return Ok((submission.display_path.clone(), execution.run.into_replay()));
        }
    }
    unreachable!("a plan has a test")
}

fn copy_stdin_to_file() -> Result<TemporaryPath, Error> {
    let bytes = files::read_bytes(Path::new("-"))?;
    let (mut file, path) = TemporaryPath::create_private_file().map_err(Error::TemporaryFile)?;
    file.write_all(&bytes).map(|()| path).map_err(Error::TemporaryFile)
}

fn is_html_path(path: &Path) -> bool {
    matches!(files::get_extension(path).as_str(), "html" | "htm")
}

fn create_report_file(path: &Path) -> Result<ReportFile, Error> {
    let format = match files::get_extension(path).as_str() {
        "csv" => ReportFormat::Csv,
        "json" => ReportFormat::Json,
        "xml" => ReportFormat::Junit,
        _ if is_html_path(path) => return Ok(ReportFile::Html(OutputFile::create(path)?)),
        _ => {
            let expected = "a report's extension must be .csv, .json, .xml or .html";
            return Err(Error::UnsupportedFormat { path: path.to_owned(), expected });
        }
    };
    Ok(ReportFile::Text(format, OutputFile::create(path)?))
}

/// Returns one job per project for each test, and creates the screenshot directory. In this order, a project's endless
/// loop is usually known before its next test begins.
fn create_jobs(options: &TestOptions, plan: &TestPlan) -> Result<Vec<Job>, Error> {
    if let Some(directory) = &options.screenshot_directory {
        if files::is_stdio(directory) {
            return Err(Error::UnsupportedFormat { path: directory.clone(), expected: "screenshots need a directory" });
        }
        std::fs::create_dir_all(directory).map_err(pounce_session::Error::writing(directory))?;
    }
    let mut jobs = Vec::new();
    for &(test_index, _) in &plan.tests {
        jobs.extend(plan.discovery.submissions.iter().enumerate().map(|(project_index, submission)| {
            let file_name = format!("{}-{}.png", submission.label, test_index + 1);
            let screenshot_path =
                options.screenshot_directory.as_ref().map(|directory| directory.join(file_name).into());
            Job { source: submission.source.clone(), project_index, test_index, screenshot_path, endless_script: None }
        }));
    }
    Ok(jobs)
}
