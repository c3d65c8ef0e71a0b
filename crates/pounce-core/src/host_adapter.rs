//! Adds the library's own services to the caller's host: the system clock, and the inspection of sounds.

use std::time::{Duration, Instant};

use scratch_audio::SoundId;
use scratch_runtime::{Host, HostRequest, SoundCommand};
use scratch_value::Units;

use crate::options::resolve_frame_rate;
#[cfg(feature = "audio")]
use crate::sounds::SoundInspector;

/// The fraction of `1 / fps` in which scripts may run. Scratch does not truncate it, as it does the frame period.
const WORK_FRACTION: f64 = 0.75;
/// Keeps the deadline representable at any frame rate that a script sets.
const MAX_WORK_TIME: Duration = Duration::from_secs(1000);

fn compute_work_time(fps: f64) -> Duration {
    Duration::try_from_secs_f64(WORK_FRACTION / fps).unwrap_or(MAX_WORK_TIME).min(MAX_WORK_TIME)
}

pub struct HostAdapter {
    inner: Box<dyn Host>,
    /// `None` in a deterministic run.
    work_time: Option<Duration>,
    work_deadline: Instant,
    time_zone: Option<jiff::tz::TimeZone>,
    #[cfg(feature = "audio")]
    sounds: SoundInspector,
}

impl HostAdapter {
    /// `real_time_fps` is the nominal frame rate, or `None` in a deterministic run.
    pub fn new(
        inner: Box<dyn Host>,
        real_time_fps: Option<f64>,
        #[cfg(feature = "audio")] sounds: SoundInspector,
    ) -> Self {
        Self {
            inner,
            work_time: real_time_fps.map(compute_work_time),
            work_deadline: Instant::now(),
            time_zone: None,
            #[cfg(feature = "audio")]
            sounds,
        }
    }
}

impl Host for HostAdapter {
    fn said(&mut self, text: Units<'_>) {
        self.inner.said(text);
    }

    fn play(&mut self, command: SoundCommand) {
        #[cfg(feature = "audio")]
        if let SoundCommand::Play { sound, .. } = command {
            self.sounds.check_once(sound);
        }
        self.inner.play(command);
    }

    fn sound_duration(&mut self, sound: SoundId) -> Option<Duration> {
        let duration = self.inner.sound_duration(sound);
        #[cfg(feature = "audio")]
        let duration = duration.or_else(|| Some(self.sounds.measure_duration(sound)));
        duration
    }

    #[cfg(feature = "audio")]
    fn count_sound_channels(&mut self, file: &[u8]) -> Option<usize> {
        scratch_audio::count_channels(file.into()).ok()
    }

    fn loudness(&mut self) -> f64 {
        self.inner.loudness()
    }

    fn work_begins(&mut self) {
        if let Some(work_time) = self.work_time {
            self.work_deadline = Instant::now() + work_time;
        }
        self.inner.work_begins();
    }

    fn work_time_is_up(&mut self) -> bool {
        Instant::now() >= self.work_deadline
    }

    fn calendar(&mut self) -> (i64, i64) {
        let now = jiff::Timestamp::now().as_millisecond();
        (now, self.get_utc_offset(now))
    }

    fn get_utc_offset(&mut self, milliseconds: i64) -> i64 {
        let nearest_bound = if milliseconds < 0 { jiff::Timestamp::MIN } else { jiff::Timestamp::MAX };
        let time = jiff::Timestamp::from_millisecond(milliseconds).unwrap_or(nearest_bound);
        i64::from(self.time_zone.get_or_insert_with(jiff::tz::TimeZone::system).to_offset(time).seconds()) * 1000
    }

    fn frame_rate_changed(&mut self, fps: f64) {
        self.work_time = self.work_time.map(|_| compute_work_time(resolve_frame_rate(fps, false)));
        self.inner.frame_rate_changed(fps);
    }

    fn handle_request(&mut self, request: HostRequest) {
        self.inner.handle_request(request);
    }
}
