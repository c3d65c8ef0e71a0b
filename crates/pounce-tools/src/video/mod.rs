//! Renders a run to a video, a GIF or PNG frames, at the project's frame rate however long each frame takes.

mod ffmpeg;
mod gif;
mod png_frames;
mod sink;
mod soundtrack;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};

use pounce_core::{FrameTiming, Host, PictureOptions, Probes, SoundCommand};
use pounce_session::{ExitStatus, console, files};

use self::sink::FrameSink;
use self::soundtrack::Soundtrack;
use crate::error::Error;
use crate::formatting::format_count;
use crate::offline::{OfflineOptions, OfflineRun, RunRequirements};
use crate::progress::create_progress_bar;

/// Specifies a video.
pub struct VideoOptions {
    /// The run to render.
    pub run: OfflineOptions,
    /// An .mp4, .webm or .gif file, `-` for a GIF on standard output, or a new directory for PNG frames.
    pub output: PathBuf,
    /// How the stage is rendered.
    pub picture: PictureOptions,
    /// Whether to omit the sound.
    pub is_muted: bool,
}

struct SoundCommandSender(Sender<SoundCommand>);

impl Host for SoundCommandSender {
    fn play(&mut self, command: SoundCommand) {
        // There is no receiver if the output has no sound.
        self.0.send(command).ok();
    }
}

fn create_sink(path: &Path, timing: FrameTiming, size: [u32; 2]) -> Result<Box<dyn FrameSink>, Error> {
    let is_directory = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    Ok(match files::get_extension(path).as_str() {
        _ if files::is_stdio(path) => Box::new(gif::GifSink::create(path, timing, size)?),
        extension if extension.is_empty() || is_directory => Box::new(png_frames::PngFrameSink::create(path)?),
        "gif" => Box::new(gif::GifSink::create(path, timing, size)?),
        "mp4" => Box::new(ffmpeg::FfmpegSink::create(path, &ffmpeg::MP4, timing, size)?),
        "webm" => Box::new(ffmpeg::FfmpegSink::create(path, &ffmpeg::WEBM, timing, size)?),
        _ => {
            let expected = "a video's extension must be .mp4, .webm or .gif, or name a directory";
            return Err(Error::UnsupportedFormat { path: path.to_owned(), expected });
        }
    })
}

/// Renders the run. After an error or a signal, nothing is written.
pub fn record_video(options: VideoOptions) -> Result<ExitStatus, Error> {
    let VideoOptions { run, output, picture, is_muted } = options;
    let (sender, commands) = mpsc::channel();
    let host = Box::new(SoundCommandSender(sender));
    let requirements =
        RunRequirements { output: Some(&output), is_drawn: true, probes: Probes::None, host, default_seconds: 10.0 };
    let mut run = OfflineRun::load(run, requirements)?;
    let timing = run.player.frame_timing();
    // Rendering now also sets the pen layer's resolution before the first stroke.
    let size = run.player.screenshot(picture)?.dimensions().into();
    let mut sink = create_sink(&output, timing, size)?;
    let commands = (sink.has_sound() && !is_muted).then_some(commands);
    let mut soundtrack = commands.map(|commands| Soundtrack::create(run.player.compiled(), commands)).transpose()?;

    let progress = create_progress_bar(run.last_frame, "frames");
    let result = run.run_frames(None, |player| {
        sink.add_frame(player.screenshot(picture)?)?;
        progress.inc(1);
        let end_seconds = timing.duration_ms(player.machine().frames()) / 1000.0;
        soundtrack.as_mut().map_or(Ok(false), |soundtrack| soundtrack.mix_until(end_seconds))
    });
    drop(progress);
    let status = result?;
    if status == ExitStatus::Success {
        sink.finish(soundtrack.map(Soundtrack::finish).transpose()?)?;
        let (frame_count, [width, height]) = (run.player.machine().frames(), size);
        let (frames, seconds) = (format_count(frame_count as usize, "frame"), timing.duration_ms(frame_count) / 1000.0);
        console::report("wrote", format_args!("{}: {frames}, {seconds:.1} s, {width}x{height}", output.display()));
    }
    Ok(status)
}
