//! Standalone games: the package that follows the player in an executable, and saved cloud variables.

mod cloud;
mod game_run;
mod package;

pub use game_run::{GameRun, GameRunOptions};
pub use package::{Manifest, Package, StoredOptions};

pub use crate::saved_data::SaveKeys;
