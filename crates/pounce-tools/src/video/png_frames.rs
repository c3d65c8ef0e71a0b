//! A directory of PNG frames and a WAV file.

use std::fs::File;
use std::io;
use std::path::Path;

use image::ImageFormat;
use pounce_core::RgbaImage;
use pounce_session::files::{OutputDirectory, TemporaryPath};

use super::sink::FrameSink;
use crate::error::Error;

pub struct PngFrameSink {
    directory: OutputDirectory,
    frame_count: u64,
}

impl PngFrameSink {
    pub fn create(path: &Path) -> Result<Self, Error> {
        Ok(Self { directory: OutputDirectory::create(path)?, frame_count: 0 })
    }
}

impl FrameSink for PngFrameSink {
    fn add_frame(&mut self, image: RgbaImage) -> Result<(), Error> {
        self.frame_count += 1;
        let name = format!("frame-{:06}.png", self.frame_count);
        Ok(self
            .directory
            .add_file(&name, |writer| image.write_to(writer, ImageFormat::Png).map_err(io::Error::other))?)
    }

    fn finish(self: Box<Self>, wav_file: Option<TemporaryPath>) -> Result<(), Error> {
        if let Some(wav_file) = wav_file {
            self.directory
                .add_file("sound.wav", |writer| io::copy(&mut File::open(wav_file.path())?, writer).map(drop))?;
        }
        Ok(self.directory.finish()?)
    }
}
