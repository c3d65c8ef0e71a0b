//! Persists the items of the Local Storage extension.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use pounce_core::{Compiled, Input, Player};
use scratch_runtime::{DeviceEvent, StorageChange, StorageItems, StorageKey, StoredValue};
use serde::{Deserialize, Serialize};

use super::file::{SaveFile, SavedData};
use super::keys::SaveKeys;
use super::writer::SaveWriter;
use crate::console;
use crate::error::Error;
use crate::files::FileSet;

/// Bounds the disk space of a project. A browser allows about 10 MiB.
const QUOTA_BYTES: usize = 64 << 20;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct SavedItems {
    items: Vec<StorageChange>,
}

fn list_items(items: &StorageItems) -> impl Iterator<Item = StorageChange> {
    items.values().iter().map(|(key, value)| StorageChange { key: key.clone(), value: Some(value.clone()) })
}

impl SavedData for SavedItems {
    const DIRECTORY: &str = "storage";
    const NAME: &str = "local storage";

    type Key = StorageKey;
    type Change = Option<StoredValue>;

    fn apply_changes(&mut self, changes: &BTreeMap<StorageKey, Option<StoredValue>>) {
        let changes = changes.iter().map(|(key, value)| StorageChange { key: key.clone(), value: value.clone() });
        self.items = list_items(&self.items.drain(..).chain(changes).collect()).collect();
    }
}

/// The saved local storage of a running project. Dropping it saves the remaining changes.
pub struct LocalStorage {
    writer: SaveWriter<SavedItems>,
    /// The saved and pending items that the project has.
    items: Arc<Mutex<StorageItems>>,
}

impl LocalStorage {
    /// Reads the storage of the project with `title` and the keys that `derive_keys` returns. Returns `None` if
    /// `compiled` does not use it, or it cannot be read. Fails if its file is one of `files`.
    pub(crate) fn open(
        compiled: &Compiled,
        title: &str,
        derive_keys: impl FnOnce() -> SaveKeys,
        files: &FileSet,
    ) -> Result<Option<Self>, Error> {
        let program = compiled.program();
        if !program.nodes.iter().any(|node| node.block.opcode.starts_with("localstorage_")) {
            return Ok(None);
        }
        let mut keys = derive_keys();
        program.settings.storage_namespace.iter().for_each(|namespace| keys.add_namespace(namespace));
        Ok(SaveFile::<SavedItems>::open(title, keys, files)?.map(|file| Self {
            items: Arc::new(Mutex::new(file.data().items.iter().cloned().collect())),
            writer: SaveWriter::start(file),
        }))
    }

    /// Returns the function that saves a change of the project's.
    pub(crate) fn create_sink(&self) -> impl FnMut(StorageChange) + Send + use<> {
        let (items, queue, mut has_warned) = (Arc::clone(&self.items), self.writer.queue.clone(), false);
        move |change| {
            let mut items = items.lock().unwrap_or_else(PoisonError::into_inner);
            let previous = items.values().get(&change.key);
            let [removed, added] =
                [previous, change.value.as_ref()].map(|value| StorageItems::measure_item(&change.key, value));
            if added <= removed || items.byte_count() - removed + added <= QUOTA_BYTES {
                queue.push(change.key.clone(), change.value.clone());
                items.apply_change(change);
            } else if !std::mem::replace(&mut has_warned, true) {
                let message = format!(
                    "local storage is full, so an item that would exceed {} MiB is not saved",
                    QUOTA_BYTES >> 20
                );
                console::report("warning", message);
            }
        }
    }

    /// Gives `player` the saved items. Call it before the green flag.
    pub(crate) fn restore(&self, player: &mut Player) {
        let items = list_items(&self.items.lock().unwrap_or_else(PoisonError::into_inner)).collect();
        player.post(&Input::Device(DeviceEvent::Storage(items)));
    }

    /// Gives `player` the changes that other runs have saved since the last call.
    pub(crate) fn post_external_changes(&self, player: &mut Player) {
        let Some(saved) = self.writer.queue.take_external_data() else { return };
        let mut items = self.items.lock().unwrap_or_else(PoisonError::into_inner);
        let previous = std::mem::replace(&mut *items, saved.items.into_iter().collect());
        let deleted_keys = previous.values().keys().filter(|key| !items.values().contains_key(key));
        let changed = list_items(&items).filter(|item| previous.values().get(&item.key) != item.value.as_ref());
        let changes = deleted_keys.map(|key| StorageChange { key: key.clone(), value: None }).chain(changed).collect();
        drop(items);
        player.post(&Input::Device(DeviceEvent::Storage(changes)));
    }
}
