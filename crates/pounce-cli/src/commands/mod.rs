//! The subcommands of `pounce`.

mod build;
mod check;
mod emit;
pub mod judge;
mod manuals;
mod profile;
mod record;
mod run;
mod test;

use std::ffi::OsString;
use std::path::Path;

use clap::{CommandFactory, FromArgMatches, Parser};
use pounce_core::Backends;

use crate::CommandResult;
use crate::args::HELP_TEMPLATE;

const EXAMPLES: &str = "\
Examples:
  pounce game.sb3                       Play a project in a window
  pounce run game.sb3 --headless        Run it with no window, and print what sprites say
  pounce build game.sb3 -o game         Make one executable
  pounce test catch.toml class/         Run a scenario on every project in a directory
  pounce record game.sb3 -o game.gif    Render a video";

/// A compiler and player for Scratch 3 projects
#[derive(Parser)]
#[command(name = "pounce", version, after_help = EXAMPLES, override_usage = "pounce <COMMAND>\n       pounce <PROJECT> [OPTIONS]")]
enum Command {
    /// Run a project, in a window or headless (the default command)
    Run(Box<run::RunArgs>),
    /// Report errors, mistakes and unusable assets in projects, without running them
    Check(check::CheckArgs),
    /// Run a scenario on many projects, and report each result
    Test(Box<test::TestArgs>),
    /// Run a project as a program in an online judge, as scratch-run does
    Judge(judge::JudgeArgs),
    /// Measure the time in each sprite, script and custom block
    Profile(Box<profile::ProfileArgs>),
    /// Render a project to a video, a GIF or PNG frames
    Record(Box<record::RecordArgs>),
    /// Make a project into a standalone executable
    Build(Box<build::BuildArgs>),
    /// Print a project at one stage of compilation
    Emit(emit::EmitArgs),
    /// Print a completion script for a shell
    Completions(manuals::CompletionsArgs),
    /// Write the manual pages
    Manual(manuals::ManualArgs),
}

/// Returns whether `run` is implied: by a first argument that is a project or one of its flags, or by a start from a
/// desktop with no arguments. Any other word is left to the parser, which suggests a subcommand.
fn is_run_implied(definition: &clap::Command, first_argument: Option<&OsString>) -> bool {
    let Some(argument) = first_argument else { return pounce_session::window::has_display() };
    let text = argument.to_string_lossy();
    let is_reserved = matches!(&*text, "help" | "-h" | "--help" | "-V" | "--version")
        || definition.find_subcommand(argument).is_some();
    !is_reserved && (text.starts_with('-') || text.contains(['.', '/', '\\']) || Path::new(argument).exists())
}

pub fn parse_and_run(backends: Backends) -> CommandResult {
    let definition =
        Command::command().help_template(HELP_TEMPLATE).mut_subcommands(|command| command.help_template(HELP_TEMPLATE));
    let mut arguments = Vec::from_iter(std::env::args_os());
    if is_run_implied(&definition, arguments.get(1)) {
        arguments.insert(arguments.len().min(1), "run".into());
    }
    let matches = definition.get_matches_from(arguments);
    match Command::from_arg_matches(&matches)? {
        Command::Run(args) => args.run(backends),
        Command::Check(args) => args.run(),
        Command::Test(args) => args.run(backends),
        Command::Judge(_) => unreachable!("the judge parses its own arguments, before the process is initialized"),
        Command::Profile(args) => args.run(backends),
        Command::Record(args) => args.run(backends),
        Command::Build(args) => args.run(backends),
        Command::Emit(args) => args.run(backends),
        Command::Completions(args) => args.run(Command::command()),
        Command::Manual(args) => args.run(Command::command()),
    }
}
