//! The position of a playback in its sound, which may start late, end early or loop.

use std::sync::Arc;

use super::decode::{self, Source};
use super::sample::Frame;
use crate::command::Region;

/// A loop of up to this many frames is decoded only once, since each repetition would also decode what precedes it.
const MAX_CACHED_FRAMES: usize = 1 << 20;

/// Iterates over the frames that a playback plays.
pub struct Cursor {
    pub sample_rate: u32,
    file: Arc<[u8]>,
    source: Source,
    /// The index of the next frame.
    position: usize,
    /// The number of frames until the playback ends, whether or not it loops.
    remaining_count: usize,
    /// The indexes of the loop's first frame and of the frame after it.
    loop_bounds: Option<[usize; 2]>,
    /// The frames from `cache_start` up to the next frame of `source`, once a short loop has repeated.
    cache: Vec<Frame>,
    cache_start: usize,
}

impl Cursor {
    /// Opens `region` of `file`, or returns `None` if that cannot be decoded.
    pub fn open(file: Arc<[u8]>, region: Region) -> Option<Self> {
        let source = decode::open(Arc::clone(&file)).ok()?;
        let sample_rate = source.sample_rate;
        let [position, end] = to_frames(region, sample_rate);
        let remaining_count = end.saturating_sub(position);
        let source = skip_frames(source, position);
        Some(Self {
            sample_rate,
            file,
            source,
            position,
            remaining_count,
            loop_bounds: None,
            cache: Vec::new(),
            cache_start: 0,
        })
    }

    /// Sets the region that repeats.
    pub fn set_loop(&mut self, region: Option<Region>) {
        self.loop_bounds = region.map(|region| to_frames(region, self.sample_rate));
    }

    fn read_frame(&mut self) -> Option<Frame> {
        let cached = self.position.checked_sub(self.cache_start).and_then(|index| self.cache.get(index));
        cached.copied().or_else(|| self.source.next()).inspect(|_| self.position += 1)
    }

    /// Moves back to `start`, from the end of the loop.
    fn rewind(&mut self, start: usize) -> Option<()> {
        let cache_end = self.cache_start + self.cache.len();
        if !(self.cache_start..cache_end).contains(&start) || self.position > cache_end {
            let length = Some(self.position.saturating_sub(start)).filter(|&length| length <= MAX_CACHED_FRAMES);
            self.source = skip_frames(decode::open(Arc::clone(&self.file)).ok()?, start);
            (self.cache, self.cache_start) = (self.source.by_ref().take(length.unwrap_or(0)).collect(), start);
        }
        self.position = start;
        Some(())
    }
}

impl Iterator for Cursor {
    type Item = Frame;

    fn next(&mut self) -> Option<Frame> {
        self.remaining_count = self.remaining_count.checked_sub(1)?;
        let Some([start, end]) = self.loop_bounds else { return self.read_frame() };
        (self.position < end)
            .then(|| self.read_frame())
            .flatten()
            .or_else(|| self.rewind(start).and_then(|()| self.read_frame()))
    }
}

fn to_frames(region: Region, sample_rate: u32) -> [usize; 2] {
    [region.start, region.end].map(|seconds| (seconds * f64::from(sample_rate)).round() as usize)
}

fn skip_frames(mut source: Source, count: usize) -> Source {
    source.by_ref().take(count).for_each(drop);
    source
}
