//! Loudness from the default input device.

use std::sync::{Arc, Mutex};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{FromSample, SizedSample};

use super::error::DeviceError;
use super::host::{get_default_host, lock, with_sample_type};
use super::loudness::LoudnessMeter;
use super::supervisor::{ErrorHandler, StreamSupervisor};

/// Records from the default input device until it is dropped. Retains only the last 2,048 samples.
pub struct Microphone {
    meter: Arc<Mutex<LoudnessMeter>>,
    _supervisor: StreamSupervisor,
}

impl Microphone {
    /// Opens the device and starts recording.
    pub fn open() -> Result<Self, DeviceError> {
        let meter = Arc::<Mutex<LoudnessMeter>>::default();
        let stream_meter = Arc::clone(&meter);
        let supervisor = StreamSupervisor::start(move |error_handler| {
            *lock(&stream_meter) = LoudnessMeter::default();
            let device = get_default_host().default_input_device().ok_or(DeviceError::NotFound)?;
            let config = device.default_input_config().map_err(DeviceError::unusable)?;
            let meter = Arc::clone(&stream_meter);
            with_sample_type!(config.sample_format(), start_stream(&device, config.into(), meter, error_handler))
        })?;
        Ok(Self { meter, _supervisor: supervisor })
    }

    /// Returns Scratch's loudness, from 0 to 100. The level decays with each call, so call this once per frame.
    pub fn loudness(&self) -> u8 {
        lock(&self.meter).read()
    }
}

fn start_stream<T: SizedSample>(
    device: &cpal::Device,
    config: cpal::StreamConfig,
    meter: Arc<Mutex<LoudnessMeter>>,
    error_handler: &ErrorHandler,
) -> Result<cpal::Stream, DeviceError>
where
    f32: FromSample<T>,
{
    let channel_count = usize::from(config.channels);
    let on_samples = move |samples: &[T], _: &_| {
        // The callback must not block, so it drops the buffer instead.
        let Ok(mut meter) = meter.try_lock() else { return };
        for frame in samples.chunks_exact(channel_count) {
            meter.push(frame.iter().map(|sample| sample.to_sample::<f32>()).sum::<f32>() / channel_count as f32);
        }
    };
    let stream = device
        .build_input_stream(config, on_samples, error_handler.to_callback(), None)
        .map_err(DeviceError::unusable)?;
    stream.play().map_err(DeviceError::unusable)?;
    Ok(stream)
}
