//! Runs Scratch 3 projects as native code, with the results that Scratch gives.
//!
//! ```no_run
//! use pounce::{Input, Options, Player};
//!
//! let mut player = Player::open("game.sb3", &Options::deterministic())?;
//! player.green_flag();
//! player.post(&Input::Key { name: "space".into(), down: true });
//! for _ in 0..30 {
//!     player.step()?;
//! }
//! println!("score: {}", player.variable("score")?);
//! # Ok::<(), pounce::Error>(())
//! ```
//!
//! This crate re-exports `pounce-core`, and holds the two executables. It has no code of its own.
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `cli` | yes | The executables. Without it, no window, sound device or argument parser is compiled. |
//! | `render` | yes | Screenshots and monitors |
//! | `audio` | yes | Sound decoding |
//! | `llvm` | no | The optimising backend, which needs LLVM 22 |

#![forbid(unsafe_code)]

#[doc(inline)]
pub use pounce_core::*;
