//! `pounce profile`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use pounce_core::Backends;
use pounce_session::ExitStatus;
use pounce_tools::profile::{ProfileOptions, profile_project};

use crate::CommandResult;
use crate::args::OfflineArgs;
use crate::args::values::parse_seconds;

const EXAMPLES: &str = "\
Examples:
  pounce profile game.sb3
  pounce profile game.sb3 --input play.json --flame-graph game.svg

Without --seconds, --frames or a recorded length, the project runs until it ends, or for 60 s.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ProfileArgs {
    /// Also write a flame graph to an .svg file; with -, it is printed and the report goes to standard error
    #[arg(long, value_name = "FILE")]
    flame_graph: Option<PathBuf>,
    /// Print JSON, with every call stack
    #[arg(long)]
    json: bool,
    /// Measure only the scripts, and draw nothing
    #[arg(long)]
    no_draw: bool,
    /// The maximum number of rows in each table
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Stop and report after this much real time
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_seconds)]
    timeout: Duration,
    /// Write the symbols of generated code to /tmp/perf-PID.map, for Linux's perf
    #[arg(long, help_heading = "Compiler", hide_short_help = true)]
    perf_map: bool,
    #[command(flatten)]
    run: OfflineArgs,
}

impl ProfileArgs {
    pub fn run(self, backends: Backends) -> CommandResult {
        profile_project(ProfileOptions {
            run: self.run.into_options(backends)?,
            timeout: self.timeout,
            flame_graph: self.flame_graph,
            draws: !self.no_draw,
            prints_json: self.json,
            max_rows: self.top,
            writes_perf_map: self.perf_map,
        })?;
        Ok(ExitStatus::Success)
    }
}
