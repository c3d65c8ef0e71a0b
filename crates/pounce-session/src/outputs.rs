//! The files that a run writes: state dumps, lists and a screenshot.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use pounce_core::{PictureOptions, Player};

use crate::console::{self, LineEncoder};
use crate::error::Error;
use crate::exit_status::ExitStatus;
use crate::files::{ImageFile, OutputFile};

/// Selects the files that a run writes.
#[derive(Clone, Debug, Default)]
pub struct OutputOptions {
    /// The file for state dumps.
    pub state_path: Option<PathBuf>,
    /// The frames after which the state is dumped. If empty, it is dumped after the last frame.
    pub state_frames: Vec<RangeInclusive<u64>>,
    /// The file for an image of the last frame.
    pub screenshot_path: Option<PathBuf>,
    /// How the stage is rendered.
    pub picture: PictureOptions,
    /// Whether to render every frame offscreen, for benchmarks.
    pub draws_every_frame: bool,
    /// The name of each list to write at the end, and its file.
    pub lists: Vec<(String, PathBuf)>,
}

impl OutputOptions {
    /// Returns whether the stage is rendered even without a window.
    pub(crate) fn needs_rendering(&self) -> bool {
        self.screenshot_path.is_some() || self.draws_every_frame
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        let list_paths = self.lists.iter().map(|(_, path)| path);
        self.state_path.iter().chain(&self.screenshot_path).chain(list_paths).map(PathBuf::as_path)
    }
}

/// The open output files of a run.
pub struct RunOutputs {
    options: OutputOptions,
    state_file: Option<OutputFile>,
    screenshot_file: Option<ImageFile>,
    list_files: Vec<OutputFile>,
    last_completed_frame: u64,
}

impl RunOutputs {
    /// Opens every file, so that an unwritable one fails before the run.
    pub fn create(options: OutputOptions) -> Result<Self, Error> {
        Ok(Self {
            state_file: options.state_path.as_deref().map(OutputFile::create).transpose()?,
            screenshot_file: options.screenshot_path.as_deref().map(ImageFile::create).transpose()?,
            list_files: options.lists.iter().map(|(_, path)| OutputFile::create(path)).collect::<Result<_, _>>()?,
            last_completed_frame: 0,
            options,
        })
    }

    /// Checks that the lists exist. Without a window, also sets the pen layer's resolution for the screenshot.
    pub fn begin_run(&self, player: &mut Player, has_window: bool) -> Result<(), Error> {
        self.options.lists.iter().try_for_each(|(name, _)| player.list_values(name).map(drop))?;
        if !has_window && self.screenshot_file.is_some() && self.options.picture.scale > 1.0 {
            player.draw(self.options.picture)?;
        }
        Ok(())
    }

    /// Call after each frame that ran to its end.
    pub fn end_frame(&mut self, player: &mut Player) -> Result<(), Error> {
        let frame = player.machine().frames();
        self.last_completed_frame = frame;
        if let Some(file) = &mut self.state_file
            && self.options.state_frames.iter().any(|range| range.contains(&frame))
        {
            file.write(|writer| pounce_core::write_state(player.machine(), writer))?;
        }
        if self.options.draws_every_frame {
            player.draw(self.options.picture)?;
        }
        Ok(())
    }

    /// Reports why the run was stopped, if it was, and finishes the files. After an error or a signal, existing files
    /// are left unchanged. An output that fails does not prevent the others.
    pub fn end_run(&mut self, player: &mut Player, status: ExitStatus) -> Result<(), Error> {
        match status {
            ExitStatus::Success => {}
            ExitStatus::TimedOut => {
                let location = player.machine().last_script_location();
                let location = location.map(|location| format!(", in {location}")).unwrap_or_default();
                console::report("stopped", format_args!("timed out in frame {}{location}", player.machine().frames()));
            }
            ExitStatus::Unanswered => {
                console::report("stopped", "the project is waiting for an answer, and there are no more");
            }
            ExitStatus::Failure | ExitStatus::HungUp | ExitStatus::Interrupted | ExitStatus::Terminated => {
                return Ok(());
            }
        }
        let lists = self.options.lists.iter().zip(self.list_files.drain(..));
        let mut results = Vec::from_iter(lists.map(|((name, _), file)| write_list(player, name, file)));
        results.extend(self.state_file.take().map(|file| self.finish_state_file(player, file)));
        results
            .extend(self.screenshot_file.take().map(|file| file.finish_with(player.screenshot(self.options.picture)?)));
        results.into_iter().collect()
    }

    fn finish_state_file(&self, player: &Player, mut file: OutputFile) -> Result<(), Error> {
        if self.options.state_frames.is_empty() {
            file.write(|writer| pounce_core::write_state(player.machine(), writer))?;
        }
        let last_frame = self.last_completed_frame;
        let unreached = self.options.state_frames.iter().filter_map(|range| format_unreached_frames(range, last_frame));
        let unreached = Vec::from_iter(unreached).join(",");
        if !unreached.is_empty() {
            let message = format!("--dump-at {unreached} was never reached: the run ended after frame {last_frame}");
            console::report("warning", message);
        }
        file.finish()
    }
}

/// Formats the part of `range` that is outside `1..=last_frame`. An open range counts only if it never started.
fn format_unreached_frames(range: &RangeInclusive<u64>, last_frame: u64) -> Option<String> {
    match (last_frame.saturating_add(1).max(*range.start()), *range.end()) {
        (_, 0) => Some("0".to_owned()),
        (start, u64::MAX) => (*range.start() > last_frame).then(|| format!("{start}-")),
        (start, end) if start == end => Some(start.to_string()),
        (start, end) => (start < end).then(|| format!("{start}-{end}")),
    }
}

/// Streams the list `name` to `file`, one item per line.
fn write_list(player: &Player, name: &str, mut file: OutputFile) -> Result<(), Error> {
    let (items, heap) = (player.list_values(name)?, player.machine().heap());
    let is_line_break = |unit| unit == u16::from(b'\n') || unit == u16::from(b'\r');
    let has_line_break =
        |item: &scratch_value::Value| item.is_string() && heap.text(*item).units().iter().any(is_line_break);
    if let Some(index) = items.iter().position(has_line_break) {
        return Err(Error::LineBreakInItem { list: name.to_owned(), item_number: index + 1 });
    }
    let mut encoder = LineEncoder::new(file.is_terminal());
    file.write(|writer| items.iter().try_for_each(|&item| encoder.write_line(writer, heap.text(item).units())))?;
    file.finish()
}
