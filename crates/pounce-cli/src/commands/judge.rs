//! `pounce judge`, which is also the whole command when the executable is called `scratch-run`.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use pounce_session::{ExitStatus, console};
use pounce_tools::judge::{check_submission, run_submission};

use crate::args::HELP_TEMPLATE;

const EXAMPLES: &str = "\
Examples:
  pounce judge solution.sb3 < input.txt
  pounce judge --check solution.sb3

say prints a line, and think prints without a line break. ask reads a line, or a token if its question is read_token.";

/// Run a project as a program in an online judge, as scratch-run does
#[derive(Parser)]
#[command(name = "scratch-run", after_help = EXAMPLES, help_template = HELP_TEMPLATE, args_override_self = true)]
pub struct JudgeArgs {
    /// An .sb3, .sb2 or project.json file
    project: Option<PathBuf>,
    /// Only load the project, and print nothing if it is valid
    #[arg(long)]
    check: bool,
    /// Write the output at the end, and not before each read
    #[arg(long)]
    buffer_stdout: bool,
    /// Print the version
    #[arg(long)]
    version: bool,
}

/// Returns the arguments of this process, from the one that selects the judge, if one does.
pub fn find_judge_arguments() -> Option<Vec<OsString>> {
    let mut arguments = Vec::from_iter(std::env::args_os());
    match &arguments[..] {
        [program, ..] if Path::new(program).file_stem().is_some_and(|name| name == "scratch-run") => {}
        [_, command, ..] if command == "judge" => _ = arguments.splice(..2, ["pounce judge".into()]),
        _ => return None,
    }
    Some(arguments)
}

/// Reports a failure as a judge expects it: as one line on standard error, with exit code 1.
fn report_failure(message: &str) -> ExitStatus {
    writeln!(std::io::stderr(), "{}", console::escape_controls(message)).ok();
    ExitStatus::Failure
}

/// Parses `arguments`, and runs the judge.
pub fn run_judge(arguments: Vec<OsString>) -> ExitStatus {
    std::panic::set_hook(Box::new(|panic| _ = report_failure(&format!("scratch-vm encountered an error: {panic}"))));
    let print = |text: String| console::print(text).map_or(ExitStatus::Failure, |()| ExitStatus::Success);
    let result = match JudgeArgs::try_parse_from(&arguments) {
        Ok(JudgeArgs { version: true, .. }) => return print(format!("{}\n", env!("CARGO_PKG_VERSION"))),
        Ok(JudgeArgs { project: Some(path), check: true, .. }) => check_submission(&path),
        Ok(JudgeArgs { project: Some(path), buffer_stdout, .. }) => run_submission(&path, buffer_stdout),
        Err(error) if error.use_stderr() => {
            return report_failure(error.to_string().lines().next().unwrap_or_default());
        }
        _ => return print(JudgeArgs::command().bin_name(arguments[0].to_string_lossy()).render_help().to_string()),
    };
    result.map_or_else(|error| report_failure(&error.to_string()), |()| ExitStatus::Success)
}
