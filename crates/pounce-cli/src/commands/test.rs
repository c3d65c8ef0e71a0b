//! `pounce test`.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use clap::Args;
use pounce_core::Backends;
use pounce_session::window::{self, WindowConfig};
use pounce_session::{ExitStatus, SessionConfig, SpeechDestination, console, files, headless};
use pounce_tools::scenario;
use pounce_tools::test_runner::{ReportFormat, TestOptions, prepare_replay, run_tests, serve_jobs};

use crate::CommandResult;
use crate::args::SettingArgs;
use crate::args::values::{Choice, create_choice_parser, parse_seconds};

const EXAMPLES: &str = r#"Examples:
  pounce test --init model.sb3 catch.toml
  pounce test catch.toml game.sb3
  pounce test catch.toml hand-ins.zip --report marks.html --report marks.csv
  pounce test catch.toml hand-ins.zip --pupil ada --replay

A scenario looks like this:

  [[test]]
  name = "The bowl moves and scores"
  points = 2
  steps = [
    { hold = "right arrow", seconds = 1, expect = { sprite = "Bowl", x = { change = { above = 0 } } } },
    { move = "Apple", to = "Bowl" },
    { variable = "score", change = { above = 0 }, within = 1 },
  ]

Actions: wait, press, hold, follow, click, mouse, answer, set, move, broadcast, repeat.
Expectations: variable, list, sprite, backdrop, said, sent, played, pen, stopped, picture."#;

const FORMATS: &[Choice<ReportFormat>] = &[
    ("table", ReportFormat::Table, "A table for a terminal"),
    ("json", ReportFormat::Json, "One JSON document"),
    ("csv", ReportFormat::Csv, "One row per project, for a spreadsheet"),
    ("junit", ReportFormat::Junit, "JUnit XML, for a CI server"),
];

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct TestArgs {
    /// A TOML file of tests, or - for standard input
    #[arg(required_unless_present_any = ["init", "schema"])]
    scenario: Option<PathBuf>,
    /// Projects, or directories and zip archives to search for them
    #[arg(required_unless_present_any = ["init", "schema"], value_name = "PROJECT_OR_DIRECTORY")]
    projects: Vec<PathBuf>,
    /// Write a starting scenario for this project, to SCENARIO if given and otherwise to standard output
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["projects", "report", "replay"])]
    init: Option<PathBuf>,
    /// Print the JSON Schema of a scenario
    #[arg(long, conflicts_with_all = ["scenario", "init"])]
    schema: bool,
    /// Run only the tests whose names contain this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Test only the projects whose paths contain this
    #[arg(long, value_name = "TEXT")]
    pupil: Option<String>,
    /// Use this seed in place of the scenario's; may be repeated
    #[arg(long, value_name = "N")]
    seed: Vec<u64>,
    /// Show one project's first failing test in the window
    #[arg(long, conflicts_with_all = ["report", "screenshots"])]
    replay: bool,
    /// The format of the report on standard output
    #[arg(long, short, default_value = "table", value_parser = create_choice_parser(FORMATS))]
    format: ReportFormat,
    /// Also write the report to a .html, .csv, .json or .xml (JUnit) file; may be repeated
    #[arg(long, value_name = "FILE")]
    report: Vec<PathBuf>,
    /// Save a screenshot in this directory for each test that does not pass
    #[arg(long, value_name = "DIRECTORY")]
    screenshots: Option<PathBuf>,
    /// The maximum real time for one test of one project
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = parse_seconds)]
    timeout: Duration,
    /// The number of tests to run concurrently [default: one per core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Serve jobs from a parent `pounce test` on standard input
    #[arg(long, hide = true)]
    worker: bool,
    #[command(flatten)]
    settings: SettingArgs,
}

impl TestArgs {
    pub fn run(self, backends: Backends) -> CommandResult {
        let run_options = self.settings.to_options();
        if self.worker {
            return Ok(serve_jobs(&run_options, backends)?);
        }
        if let Some(model) = &self.init {
            match self.scenario.filter(|path| !files::is_stdio(path)) {
                Some(path) => scenario::write_template(model, &path, &run_options, backends)?,
                None => scenario::print_template(model, &run_options, backends)?,
            }
            return Ok(ExitStatus::Success);
        }
        let Some(scenario) = self.scenario else {
            console::print(scenario::format_schema())?;
            return Ok(ExitStatus::Success);
        };
        let options = TestOptions {
            scenario,
            projects: self.projects,
            test_filter: self.filter,
            project_filter: self.pupil,
            seeds: self.seed,
            options: run_options,
            format: self.format,
            reports: self.report,
            screenshot_directory: self.screenshots,
            timeout: self.timeout,
            worker_count: self.jobs,
        };
        if self.replay {
            return replay_failure(&options, backends);
        }
        let executable = std::env::current_exe()?;
        let create_worker_command = || {
            let mut command = Command::new(&executable);
            command.args(["test", "--worker"]).args(std::env::args_os().skip(2));
            command
        };
        Ok(run_tests(&options, &create_worker_command)?)
    }
}

fn replay_failure(options: &TestOptions, backends: Backends) -> CommandResult {
    let (project, mut replay) = prepare_replay(options, backends)?;
    let playback = Some(replay.create_playback());
    let config =
        SessionConfig { backends, playback, last_frame: None, deadline: None, speech: SpeechDestination::Stdout };
    if window::has_display() {
        return Ok(window::run(Some(project), config, WindowConfig::default(), replay)?);
    }
    console::report("note", "there is no display, so this runs headless");
    let (last_frame, deadline) = (Some(replay.last_frame()), Some(Instant::now() + options.timeout));
    Ok(headless::run(&project, SessionConfig { last_frame, deadline, ..config }, &mut replay)?)
}
