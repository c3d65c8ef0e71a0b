//! Access to cpal that the speaker and the microphone share.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Calls a function that is generic over the sample type, for a format known only at run time.
macro_rules! with_sample_type {
    ($format:expr, $function:ident $arguments:tt) => {
        match $format {
            cpal::SampleFormat::F32 => $function::<f32> $arguments,
            cpal::SampleFormat::F64 => $function::<f64> $arguments,
            cpal::SampleFormat::I16 => $function::<i16> $arguments,
            cpal::SampleFormat::I24 => $function::<cpal::I24> $arguments,
            cpal::SampleFormat::I32 => $function::<i32> $arguments,
            cpal::SampleFormat::U8 => $function::<u8> $arguments,
            cpal::SampleFormat::U16 => $function::<u16> $arguments,
            other => Err(DeviceError::Unusable(format!("its sample format is {other}"))),
        }
    };
}
pub(super) use with_sample_type;

/// Returns the default host, and suppresses this thread's ALSA diagnostics, which duplicate the returned errors.
pub fn get_default_host() -> cpal::Host {
    #[cfg(target_os = "linux")]
    drop(alsa::Output::local_error_handler());
    cpal::default_host()
}

/// Locks `mutex`, ignoring poisoning: a panic on an audio thread must not stop the project.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
