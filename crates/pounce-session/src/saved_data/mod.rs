//! Data that outlasts a run: a game's cloud variables, and a project's local storage.

mod file;
mod keys;
mod local_storage;
mod writer;

pub(crate) use file::{SaveFile, SavedData};
pub use keys::SaveKeys;
pub use local_storage::LocalStorage;
pub(crate) use writer::SaveWriter;
