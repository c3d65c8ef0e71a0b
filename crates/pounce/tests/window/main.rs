//! Drives the real window with real events, on a display of its own, and checks pixels.
#![cfg(target_os = "linux")]

mod controls;
mod extensions;
mod input;
mod loading;
mod recording;
mod screenshots;
mod session;
mod sound;
mod x_server;
