//! An animated GIF in which each frame encodes only the pixels that changed.

use std::cmp::Reverse;
use std::io::Write;
use std::path::Path;

use color_quant::NeuQuant;
use gif::{Encoder, Frame, Repeat};
use pounce_core::{FrameTiming, RgbaImage};
use pounce_session::files::{OutputFile, TemporaryPath};
use rustc_hash::FxHashMap;

use super::sink::FrameSink;
use crate::error::Error;

/// In centiseconds. Browsers show a frame with a shorter delay for 10 cs.
const MIN_DELAY: u64 = 2;
/// The palette index of an unchanged pixel.
const TRANSPARENT_INDEX: u8 = 0;
const MAX_COLOURS: usize = 255;
/// The number of colours that stay exact in a frame with more than `MAX_COLOURS`.
const EXACT_COLOURS: usize = 48;
/// The number of samples on which the rest of the palette is trained.
const TRAINING_SAMPLES: usize = 6000;

type Colour = [u8; 4];

pub struct GifSink {
    file: OutputFile,
    /// Its buffer is moved to `file` after each frame.
    encoder: Encoder<Vec<u8>>,
    timing: FrameTiming,
    frame_count: u64,
    /// The total delay of the frames written, in centiseconds.
    written_time: u64,
    /// The last image, until it is known how long it is shown.
    pending_image: Option<RgbaImage>,
    written_image: Option<RgbaImage>,
}

impl GifSink {
    pub fn create(path: &Path, timing: FrameTiming, size: [u32; 2]) -> Result<Self, Error> {
        let [Ok(width), Ok(height)] = size.map(u16::try_from) else { return Err(Error::GifTooLarge(size)) };
        let mut encoder = Encoder::new(Vec::new(), width, height, &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        let file = OutputFile::create_binary(path)?;
        Ok(Self { file, encoder, timing, frame_count: 0, written_time: 0, pending_image: None, written_image: None })
    }

    /// Returns the centiseconds from the end of the written frames to the end of the added ones. Rounding errors
    /// therefore do not accumulate.
    fn compute_pending_delay(&self) -> u64 {
        (self.timing.duration_ms(self.frame_count) / 10.0).round() as u64 - self.written_time
    }

    fn write_frame(&mut self, image: RgbaImage, delay: u64) -> Result<(), Error> {
        let frame = Frame { delay: delay.try_into().unwrap_or(u16::MAX), ..self.encode_changes(&image) };
        self.encoder.write_frame(&frame)?;
        (self.written_time, self.written_image) = (self.written_time + delay, Some(image));
        Ok(self.file.write(|writer| writer.write_all(&std::mem::take(self.encoder.get_mut())))?)
    }

    /// Encodes the bounding box of the pixels that differ from the last written frame. Unchanged pixels are transparent.
    fn encode_changes(&self, image: &RgbaImage) -> Frame<'static> {
        let has_changed = |x, y| self.written_image.as_ref().is_none_or(|previous| previous[(x, y)] != image[(x, y)]);
        let changed = image.enumerate_pixels().filter(|&(x, y, _)| has_changed(x, y)).map(|(x, y, _)| [x, y, x, y]);
        let union = |a: [u32; 4], b: [u32; 4]| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])];
        let [left, top, right, bottom] = changed.reduce(union).unwrap_or_default();
        let read_row = |y| (left..=right).map(move |x| has_changed(x, y).then(|| image[(x, y)].0));
        let region = Vec::from_iter((top..=bottom).flat_map(read_row));
        let (palette, indexes) = build_palette(region.iter().flatten().copied());
        let pixels =
            Vec::from_iter(region.iter().map(|colour| colour.map_or(TRANSPARENT_INDEX, |colour| indexes[&colour])));
        let [left, top, width, height] = [left, top, right + 1 - left, bottom + 1 - top].map(|number| number as u16);
        Frame { left, top, ..Frame::from_palette_pixels(width, height, pixels, palette, Some(TRANSPARENT_INDEX)) }
    }
}

/// Returns a palette for `pixels`, and the palette index of each of their colours.
///
/// A pixel stays on screen until it changes, so a thin line's colour matters as much as the background's. The most
/// frequent colours are kept exactly, and the quantiser is trained on the others with equal weights.
fn build_palette(pixels: impl Iterator<Item = Colour>) -> (Vec<u8>, FxHashMap<Colour, u8>) {
    let mut counts = FxHashMap::<_, usize>::default();
    pixels.for_each(|colour| *counts.entry(colour).or_default() += 1);
    let mut by_frequency = Vec::from_iter(counts.into_iter().map(|(colour, count)| (Reverse(count), colour)));
    by_frequency.sort_unstable();
    let colours = Vec::from_iter(by_frequency.into_iter().map(|(_, colour)| colour));
    let (exact, quantised) = colours.split_at(if colours.len() <= MAX_COLOURS { colours.len() } else { EXACT_COLOURS });

    let mut palette =
        Vec::from_iter([[0; 4]].iter().chain(exact).flat_map(|&[red, green, blue, _]| [red, green, blue]));
    let mut indexes: FxHashMap<_, _> = exact.iter().copied().zip(TRANSPARENT_INDEX + 1..=u8::MAX).collect();
    if !quantised.is_empty() {
        let samples = (0..TRAINING_SAMPLES).flat_map(|index| quantised[index * quantised.len() / TRAINING_SAMPLES]);
        let quantiser = NeuQuant::new(1, MAX_COLOURS - EXACT_COLOURS, &Vec::from_iter(samples));
        palette.extend(quantiser.color_map_rgb());
        indexes
            .extend(quantised.iter().map(|colour| (*colour, (1 + EXACT_COLOURS + quantiser.index_of(colour)) as u8)));
    }
    (palette, indexes)
}

impl FrameSink for GifSink {
    /// Drops the previous image if it would be shown for less than `MIN_DELAY`.
    fn add_frame(&mut self, image: RgbaImage) -> Result<(), Error> {
        let delay = self.compute_pending_delay();
        self.frame_count += 1;
        match self.pending_image.replace(image) {
            Some(previous) if delay >= MIN_DELAY => self.write_frame(previous, delay),
            _ => Ok(()),
        }
    }

    fn has_sound(&self) -> bool {
        false
    }

    fn finish(mut self: Box<Self>, _: Option<TemporaryPath>) -> Result<(), Error> {
        if let Some(image) = self.pending_image.take() {
            self.write_frame(image, self.compute_pending_delay().max(MIN_DELAY))?;
        }
        let Self { file, encoder, .. } = *self;
        Ok(file.finish_with(encoder.into_inner()?)?)
    }
}
