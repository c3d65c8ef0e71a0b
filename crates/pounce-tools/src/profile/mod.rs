//! Profiles a run, and reports it as tables, JSON or a flame graph.

mod flame_graph;
mod frame_times;
mod summary;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use pounce_core::{NullHost, PictureOptions, Player, Probes};
use pounce_session::files::{self, OutputFile};
use pounce_session::{console, perf_map};

use self::frame_times::FrameTimes;
use self::summary::ProfileSummary;
use crate::error::Error;
use crate::formatting::format_json;
use crate::offline::{OfflineOptions, OfflineRun, RunRequirements};

/// Specifies a profile.
pub struct ProfileOptions {
    /// The run to profile.
    pub run: OfflineOptions,
    /// The real time after which the run is stopped and reported.
    pub timeout: Duration,
    /// The SVG file for a flame graph.
    pub flame_graph: Option<PathBuf>,
    /// Whether to draw each frame, and report the time that it takes.
    pub draws: bool,
    /// Whether to print JSON instead of tables.
    pub prints_json: bool,
    /// The maximum number of rows in each table.
    pub max_rows: usize,
    /// Whether to write a symbol map for `perf`.
    pub writes_perf_map: bool,
}

/// Draws once, so that no frame is charged for opening the device. Returns whether that succeeded.
fn open_renderer(player: &mut Player) -> bool {
    let report_error = |error| console::report("warning", format_args!("drawing is not measured: {error}"));
    player.draw(PictureOptions::default()).map_err(report_error).is_ok()
}

/// Profiles the run and prints the report. A run that fails or is interrupted is reported up to that point.
pub fn profile_project(options: ProfileOptions) -> Result<(), Error> {
    let output = options.flame_graph.as_deref();
    let requirements = RunRequirements {
        output,
        is_drawn: options.draws,
        probes: Probes::Calls,
        host: Box::new(NullHost),
        default_seconds: 60.0,
    };
    let mut run = OfflineRun::load(options.run, requirements)?;
    if let Some(path) = output.filter(|path| !matches!(files::get_extension(path).as_str(), "" | "svg")) {
        return Err(Error::UnsupportedFormat {
            path: path.to_owned(),
            expected: "a flame graph's extension must be .svg",
        });
    }
    let flame_graph_file = output.map(OutputFile::create).transpose()?;

    let draws = options.draws && open_renderer(run.player);
    let (mut frame_times, mut start_time) = (FrameTimes::default(), Instant::now());
    let result = run.run_frames(Some(start_time + options.timeout), |player| {
        let script_time = start_time.elapsed();
        if draws {
            player.draw(PictureOptions::default())?;
        }
        let draw_time = draws.then(|| start_time.elapsed() - script_time);
        frame_times.add_frame(script_time, draw_time, player.frame_timing().period());
        start_time = Instant::now();
        Ok(false)
    });
    let player = &*run.player;
    let profile = player.profile().expect("the project was compiled with Probes::Calls");
    if let Some(mut file) = flame_graph_file {
        let title = run.project.file_name().unwrap_or_default().to_string_lossy();
        file.write(|writer| flame_graph::write_flame_graph(&profile, player.compiled().program(), &title, writer))?;
        file.finish()?;
    }
    if options.writes_perf_map {
        perf_map::write_perf_map(player);
    }
    let summary = ProfileSummary::new(player, &profile, frame_times);
    let report = if options.prints_json { format_json(&summary.to_json()) } else { summary.to_text(options.max_rows) };
    if output.is_some_and(files::is_stdio) {
        eprint!("{report}")
    } else {
        console::print(report)?
    }
    result.map(drop)
}
