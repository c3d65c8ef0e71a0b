//! Real-time playback. A mixing thread decodes and mixes a little ahead into a lock-free queue, and the
//! device's callback only copies from that queue.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, Thread};
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, FromSample, SizedSample, SupportedBufferSize};
use rtrb::{Consumer, Producer, RingBuffer};

use super::error::DeviceError;
use super::host::{get_default_host, lock, with_sample_type};
use super::supervisor::{ErrorHandler, RETRY_INTERVAL, StreamSupervisor};
use crate::command::Command;
use crate::mixer::sample::Frame;
use crate::mixer::{Mixer, SoundBank};

/// The requested callback size: about 20 ms.
const PERIOD_FRAMES: u32 = 1024;
/// The number of frames rendered each time the mixer is locked.
const BLOCK_FRAMES: usize = 256;
const QUEUE_FRAMES: usize = 1 << 16;
/// The mixer's sample rate while no device is open.
const IDLE_SAMPLE_RATE: u32 = 8000;
/// How often an idle mixing thread checks whether its stream has closed.
const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Plays a [`Mixer`] on the default output device until it is dropped.
///
/// Playback follows the default device when that changes. While there is none, sounds advance in silence.
pub struct Speaker {
    shared: Arc<Shared>,
    _supervisor: StreamSupervisor,
}

struct Shared {
    mixer: Mutex<Mixer>,
    /// The largest number of frames that one callback has requested.
    max_period_frames: AtomicUsize,
}

impl Speaker {
    /// Opens the device and starts it, silent.
    pub fn open(bank: SoundBank) -> Result<Self, DeviceError> {
        let mixer = Mutex::new(Mixer::new(bank, IDLE_SAMPLE_RATE));
        let shared = Arc::new(Shared { mixer, max_period_frames: AtomicUsize::new(0) });
        let stream_shared = Arc::clone(&shared);
        let supervisor = StreamSupervisor::start(move |error_handler| {
            open_stream(&stream_shared, error_handler).inspect_err(|_| skip_retry_interval(&stream_shared))
        })?;
        Ok(Self { shared, _supervisor: supervisor })
    }

    /// See [`Mixer::apply`]. Waits at most for one short block to be mixed.
    pub fn apply(&self, command: Command) {
        lock(&self.shared.mixer).apply(command);
    }

    /// See [`Mixer::set_paused`].
    pub fn set_paused(&self, paused: bool) {
        lock(&self.shared.mixer).set_paused(paused);
    }

    /// See [`Mixer::is_idle`].
    pub fn is_idle(&self) -> bool {
        lock(&self.shared.mixer).is_idle()
    }
}

fn open_stream(shared: &Arc<Shared>, error_handler: &ErrorHandler) -> Result<cpal::Stream, DeviceError> {
    let device = get_default_host().default_output_device().ok_or(DeviceError::NotFound)?;
    let supported = device.default_output_config().map_err(DeviceError::unusable)?;
    let mut config = supported.config();
    if let SupportedBufferSize::Range { min, max } = *supported.buffer_size() {
        config.buffer_size = BufferSize::Fixed(PERIOD_FRAMES.max(min).min(max));
    }
    lock(&shared.mixer).set_sample_rate(config.sample_rate);
    shared.max_period_frames.store(0, Ordering::Relaxed);
    let start =
        |config| with_sample_type!(supported.sample_format(), start_stream(&device, config, shared, error_handler));
    start(config).or_else(|_| start(supported.config()))
}

/// Advances the mixer by [`RETRY_INTERVAL`], so that sounds started without a device do not all play on reconnection.
fn skip_retry_interval(shared: &Shared) {
    let mut mixer = lock(&shared.mixer);
    mixer.set_sample_rate(IDLE_SAMPLE_RATE);
    mixer.render(&mut vec![0.0; 2 * (RETRY_INTERVAL * IDLE_SAMPLE_RATE).as_secs() as usize]);
}

fn start_stream<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: cpal::StreamConfig,
    shared: &Arc<Shared>,
    error_handler: &ErrorHandler,
) -> Result<cpal::Stream, DeviceError> {
    let mut reader = QueueReader::start(shared).map_err(DeviceError::unusable)?;
    let channel_count = usize::from(config.channels);
    let on_request = move |samples: &mut [T], _: &_| reader.fill(samples, channel_count);
    let stream = device
        .build_output_stream(config, on_request, error_handler.to_callback(), None)
        .map_err(DeviceError::unusable)?;
    stream.play().map_err(DeviceError::unusable)?;
    Ok(stream)
}

/// The consumer side of the queue. Dropping it ends the mixing thread.
struct QueueReader {
    shared: Arc<Shared>,
    queue: Consumer<Frame>,
    mixing_thread: Thread,
    last_frame: Frame,
}

impl QueueReader {
    fn start(shared: &Arc<Shared>) -> std::io::Result<Self> {
        let (producer, queue) = RingBuffer::new(QUEUE_FRAMES);
        let thread_shared = Arc::clone(shared);
        let mixing = thread::Builder::new().name("mixer".into()).spawn(move || fill_queue(producer, &thread_shared))?;
        Ok(Self { shared: Arc::clone(shared), queue, mixing_thread: mixing.thread().clone(), last_frame: [0.0; 2] })
    }

    fn fill<T: SizedSample + FromSample<f32>>(&mut self, samples: &mut [T], channel_count: usize) {
        samples.fill(T::EQUILIBRIUM);
        for out in samples.chunks_exact_mut(channel_count) {
            // On an underrun, decay to silence to avoid a click.
            let decay_sample = |sample: f32| if sample.abs() < 1e-5 { 0.0 } else { sample * 0.99 };
            self.last_frame = self.queue.pop().unwrap_or_else(|_| self.last_frame.map(decay_sample));
            let [left, right] = self.last_frame;
            match out {
                [mono] => *mono = T::from_sample(0.5 * (left + right)),
                _ => out[..2].copy_from_slice(&[left, right].map(T::from_sample)),
            }
        }
        self.shared.max_period_frames.fetch_max(samples.len() / channel_count, Ordering::Relaxed);
        self.mixing_thread.unpark();
    }
}

/// Keeps two callback periods in `queue`, so that one late wake-up causes no underrun.
fn fill_queue(mut queue: Producer<Frame>, shared: &Shared) {
    let mut block = [[0.0; 2]; BLOCK_FRAMES];
    while !queue.is_abandoned() {
        let target_length = 2 * shared.max_period_frames.load(Ordering::Relaxed);
        if QUEUE_FRAMES - queue.slots() < target_length.min(QUEUE_FRAMES - BLOCK_FRAMES) {
            lock(&shared.mixer).render(block.as_flattened_mut());
            if let Ok(space) = queue.write_chunk_uninit(BLOCK_FRAMES) {
                space.fill_from_iter(block);
            }
        } else {
            thread::park_timeout(EXIT_POLL_INTERVAL);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTE: Command = Command::Note { instrument: 2, note: 69.0, seconds: 1.0, volume: 100.0 };

    fn create_mixer_with_note() -> Mixer {
        let mut mixer = Mixer::new(SoundBank::default(), 48_000);
        mixer.apply(NOTE);
        mixer
    }

    fn wait_until(condition: impl Fn() -> bool) {
        let deadline = std::time::Instant::now() + Duration::from_secs(30);
        while !condition() {
            assert!(std::time::Instant::now() < deadline, "the mixing thread is stuck");
            thread::sleep(Duration::from_millis(1));
        }
    }

    #[test]
    fn the_callback_gets_the_mix_in_order_on_any_number_of_channels() {
        let shared =
            Arc::new(Shared { mixer: Mutex::new(create_mixer_with_note()), max_period_frames: AtomicUsize::new(0) });
        let mut reader = QueueReader::start(&shared).unwrap();
        let mut offline = create_mixer_with_note();
        reader.fill(&mut [0.0_f32; 600], 2);

        for channel_count in [2, 1, 6, 2, 1] {
            wait_until(|| reader.queue.slots() >= 300);
            let (mut played, mut expected) = (vec![9.0_f32; 300 * channel_count], [0.0; 600]);
            reader.fill(&mut played, channel_count);
            offline.render(&mut expected);
            for (played, expected) in played.chunks(channel_count).zip(expected.chunks(2)) {
                assert_eq!(played, &[expected[0], expected[1], 0.0, 0.0, 0.0, 0.0][..channel_count]);
            }
        }

        drop(reader);
        wait_until(|| Arc::strong_count(&shared) == 1);
    }
}
