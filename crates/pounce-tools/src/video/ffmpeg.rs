//! MP4 and WebM. One ffmpeg process encodes the frames as they arrive, and a second adds the sound.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use pounce_core::{FrameTiming, RgbaImage};
use pounce_session::files::{OutputFile, TemporaryPath};

use super::sink::FrameSink;
use crate::error::Error;

/// The codecs need even dimensions, and video players guess the colour space unless it is tagged.
const PIXEL_FORMAT_ARGUMENTS: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white,scale=out_color_matrix=bt709 \
    -pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

/// ffmpeg's arguments for one file format.
pub struct FormatArguments {
    video: &'static str,
    audio: &'static str,
    container: &'static str,
}

pub const MP4: FormatArguments = FormatArguments {
    video: "-c:v libx264 -preset veryfast -crf 18",
    audio: "-c:a aac -b:a 192k",
    container: "-movflags +faststart -f mp4",
};

pub const WEBM: FormatArguments = FormatArguments {
    video: "-c:v libvpx-vp9 -deadline realtime -cpu-used 6 -row-mt 1 -crf 24 -b:v 0",
    audio: "-c:a libopus -b:a 128k",
    container: "-f webm",
};

/// A running ffmpeg, which is killed on drop.
struct FfmpegProcess(Child);

impl FfmpegProcess {
    fn spawn(directory: &Path, arguments: &str) -> Result<Self, Error> {
        let log_file = File::create(directory.join("log")).map_err(Error::TemporaryFile)?;
        let mut command = Command::new("ffmpeg");
        command.args(["-loglevel", "error", "-nostdin"]).args(arguments.split_whitespace()).current_dir(directory);
        match command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log_file).spawn() {
            Ok(child) => Ok(Self(child)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(Error::FfmpegNotInstalled),
            Err(source) => Err(Error::Spawn { program: "ffmpeg".into(), source }),
        }
    }

    /// Closes ffmpeg's input and waits for it to exit. Unless it succeeded and `is_input_complete`, returns its error.
    fn wait(&mut self, directory: &Path, is_input_complete: bool) -> Result<(), Error> {
        let status = self.0.wait().map_err(|source| Error::Spawn { program: "ffmpeg".into(), source })?;
        if status.success() && is_input_complete {
            return Ok(());
        }
        let log = std::fs::read_to_string(directory.join("log")).unwrap_or_default();
        Err(Error::Ffmpeg { status, message: log.lines().next().unwrap_or_default().to_owned() })
    }
}

impl Drop for FfmpegProcess {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

pub struct FfmpegSink {
    encoder: FfmpegProcess,
    arguments: &'static FormatArguments,
    /// ffmpeg only sees fixed names in this directory, so it never parses a user's path as an option or a URL.
    directory: TemporaryPath,
    file: OutputFile,
}

impl FfmpegSink {
    pub fn create(
        path: &Path,
        arguments: &'static FormatArguments,
        timing: FrameTiming,
        [width, height]: [u32; 2],
    ) -> Result<Self, Error> {
        let file = OutputFile::create_binary(path)?;
        let directory = TemporaryPath::create_directory_in(&std::env::temp_dir()).map_err(Error::TemporaryFile)?;
        let (FormatArguments { video, container, .. }, fps) = (arguments, timing.effective_fps());
        let input = format!("-f rawvideo -pix_fmt rgba -s {width}x{height} -framerate {fps} -i pipe:0");
        let command_line = format!("{input} {PIXEL_FORMAT_ARGUMENTS} {video} {container} video");
        Ok(Self { encoder: FfmpegProcess::spawn(directory.path(), &command_line)?, arguments, directory, file })
    }
}

impl FrameSink for FfmpegSink {
    fn add_frame(&mut self, image: RgbaImage) -> Result<(), Error> {
        match self.encoder.0.stdin.as_mut().map(|stdin| stdin.write_all(&image)) {
            Some(Ok(())) => Ok(()),
            _ => self.encoder.wait(self.directory.path(), false),
        }
    }

    fn finish(mut self: Box<Self>, wav_file: Option<TemporaryPath>) -> Result<(), Error> {
        let (directory, FormatArguments { audio, container, .. }) = (self.directory.path(), self.arguments);
        self.encoder.wait(directory, true)?;
        let result_path = directory.join(if wav_file.is_some() { "muxed" } else { "video" });
        if let Some(wav_file) = wav_file {
            wav_file.persist(&directory.join("sound.wav")).map_err(Error::TemporaryFile)?;
            let command_line = format!("-i video -i sound.wav -c:v copy {audio} {container} muxed");
            FfmpegProcess::spawn(directory, &command_line)?.wait(directory, true)?;
        }
        self.file.write(|writer| io::copy(&mut File::open(result_path)?, writer).map(drop))?;
        Ok(self.file.finish()?)
    }
}
