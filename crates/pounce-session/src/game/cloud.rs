//! Persists a game's cloud variables between runs.

use std::collections::BTreeMap;

use pounce_core::Player;
use serde::{Deserialize, Serialize};

use super::package::Manifest;
use crate::error::Error;
use crate::files::FileSet;
use crate::saved_data::{SaveFile, SaveWriter, SavedData};

type Variables = BTreeMap<String, String>;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct SavedVariables {
    /// Includes the variables that only another release of the game has.
    #[serde(default)]
    variables: Variables,
}

impl SavedData for SavedVariables {
    const DIRECTORY: &str = "games";
    const NAME: &str = "cloud variables";

    type Key = String;
    type Change = String;

    fn apply_changes(&mut self, changes: &Variables) {
        self.variables.extend(changes.clone());
    }
}

/// The cloud variables of a running game. Dropping it saves the remaining changes.
pub struct CloudVariables {
    /// The value of each variable at the last call to `record_changes`.
    values: Variables,
    writer: SaveWriter<SavedVariables>,
}

impl CloudVariables {
    /// Sets the cloud variables to their saved values. Returns `None` if they are not persisted: in a deterministic
    /// run, or if the save file is unreadable. Fails if the save file is one of the outputs in `files`.
    pub fn restore(manifest: &Manifest, player: &mut Player, files: &FileSet) -> Result<Option<Self>, Error> {
        if manifest.cloud_variables.is_empty() || player.machine().settings().deterministic {
            return Ok(None);
        }
        let Some(file) = SaveFile::<SavedVariables>::open(&manifest.title, manifest.save_keys.clone(), files)? else {
            return Ok(None);
        };
        let mut values = Variables::new();
        for name in &manifest.cloud_variables {
            if let Some(saved_value) = file.data().variables.get(name) {
                player.set_variable(name, saved_value)?;
            }
            values.insert(name.clone(), player.variable(name)?);
        }
        Ok(Some(Self { values, writer: SaveWriter::start(file) }))
    }

    /// Queues each variable that has changed since the last call.
    pub fn record_changes(&mut self, player: &Player) -> Result<(), Error> {
        for (name, previous_value) in &mut self.values {
            let value = player.variable(name)?;
            if value != *previous_value {
                self.writer.queue.push(name.clone(), value.clone());
                *previous_value = value;
            }
        }
        Ok(())
    }
}
