//! Reads a Scratch 2 or 3 file, or a game from TurboWarp's packager, into a [`Project`] and its [`Assets`].
//!
//! Invariants:
//!
//! - A file that Scratch loads is loaded with Scratch's repairs: duplicate names are made unique, and lost shadow
//!   blocks are restored. A file that only TurboWarp loads gets JavaScript's type coercions, as it does there.
//! - A Scratch 2 project is converted as Scratch 3 converts it, except for each costume's [`Conversion`].
//! - A packaged game's page is read as data. It names no file that is opened, and holds at most one nested archive.
//! - `Project::targets[0]` is the stage, and every target has a costume.
//! - Every [`Input::Block`] index is in range. Links may still form cycles, and no opcode is validated.
//! - Assets are decompressed on demand, and no entry is decompressed beyond [`Limits::unpacked_bytes`].
//!
//! ```
//! let json = br#"{"targets": [{"isStage": true, "name": "Stage", "variables": {"id": ["score", 3]}}]}"#;
//! let project = sb3_loader::load_bytes(json.to_vec(), Default::default())?;
//! assert_eq!(project.targets[0].variables[0].name, "score");
//! # Ok::<(), sb3_loader::LoadError>(())
//! ```

#![forbid(unsafe_code)]

mod archive;
mod assets;
mod blocks;
mod container;
mod directory;
mod error;
mod json;
mod limits;
mod model;
mod monitors;
mod normalize;
mod page;
mod project;
mod repack;
mod scratch2;
mod scratch3;
mod settings;
mod unique_names;

use std::path::Path;

pub use assets::{Assets, CustomFont};
pub use container::list_source_files;
pub use error::LoadError;
pub use limits::Limits;
pub use model::*;
pub use settings::{PageFeature, StoredSettings};

/// Loads the archive, project.json file or packaged game at `path`, which may be a directory that holds one unpacked.
pub fn load_path(path: &Path, limits: Limits) -> Result<Project, LoadError> {
    project::read_project(container::open_path(path, limits)?)
}

/// Loads `bytes`, which hold an archive, a project.json file, or a packaged game's zip or HTML file.
pub fn load_bytes(bytes: Vec<u8>, limits: Limits) -> Result<Project, LoadError> {
    project::read_project(container::open_bytes(bytes, limits)?)
}
