//! The system's default speaker and microphone.

mod error;
mod host;
mod loudness;
mod microphone;
mod speaker;
mod supervisor;

pub use error::DeviceError;
pub use microphone::Microphone;
pub use speaker::Speaker;
