//! Runs the command as a user does, with no window, and the library's examples.

mod check;
#[cfg(target_os = "linux")]
mod cloud;
mod compiling;
mod conventions;
mod data;
mod examples;
mod formats;
mod games;
mod judge;
#[cfg(target_os = "linux")]
mod limits;
mod lints;
mod marking;
#[cfg(target_os = "linux")]
mod outputs;
mod profile;
mod record;
mod reports;
mod rules;
mod running;
mod scenarios;
#[cfg(target_os = "linux")]
mod signals;
mod storage;
mod test_runner;
mod workspace;
