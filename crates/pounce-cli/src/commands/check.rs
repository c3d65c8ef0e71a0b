//! `pounce check`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;
use pounce_session::{ExitStatus, console};
use pounce_tools::check::{check_project, iterate_warning_names};
use pounce_tools::discovery::find_projects;

use crate::CommandResult;
use crate::args::CompileArgs;

const EXAMPLES: &str = "\
Examples:
  pounce check game.sb3
  pounce check --json --scratch-compat *.sb3
  pounce check class/ --deny-warnings --allow loose_blocks

The exit code is 0 if every project can run, and otherwise 1.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct CheckArgs {
    /// Projects, directories and zip archives to search for them, or - for standard input
    #[arg(required = true, value_name = "PROJECT")]
    projects: Vec<PathBuf>,
    /// Print one line of JSON per project
    #[arg(long)]
    json: bool,
    /// Exit with code 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Omit the warnings of these kinds; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = PossibleValuesParser::new(iterate_warning_names()))]
    allow: Vec<String>,
    #[command(flatten)]
    compile: CompileArgs,
}

impl CheckArgs {
    pub fn run(self) -> CommandResult {
        let (options, mut status) = (self.compile.to_options(), ExitStatus::Success);
        let mut files = pounce_session::files::FileSet::default();
        let submissions = find_projects(&self.projects, options.loader_limits())?.submissions;
        submissions.iter().fold(&mut files, |files, project| files.add_project(project.source.path())).check()?;
        for submission in &submissions {
            let report = check_project(submission, &options, &self.allow);
            console::print(if self.json { report.to_json_line() } else { report.to_text() })?;
            if !report.is_runnable() || (self.deny_warnings && report.has_warnings()) {
                status = ExitStatus::Failure;
            }
        }
        Ok(status)
    }
}
