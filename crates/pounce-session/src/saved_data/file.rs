//! The file in which data is saved. docs/build.md and docs/player.md specify it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::keys::{SaveKeys, hash_to_hex};
use crate::console;
use crate::error::Error;
use crate::files::{FileSet, OutputFile};

const VERSION: u32 = 1;

/// The contents of a kind of save file. It serializes as an object, whose members join those of the header.
pub trait SavedData: Clone + Default + PartialEq + Serialize + DeserializeOwned + Send + 'static {
    /// The name of the files' directory.
    const DIRECTORY: &str;
    /// The data's name in warnings.
    const NAME: &str;

    type Key: Ord + Send;
    type Change: Send;

    /// Applies the latest change of each key.
    fn apply_changes(&mut self, changes: &BTreeMap<Self::Key, Self::Change>);
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    #[serde(default)]
    keys: SaveKeys,
}

#[derive(Serialize)]
struct Document<'a, D> {
    #[serde(flatten)]
    header: Header,
    #[serde(flatten)]
    data: &'a D,
}

/// Returns `None` if there is no file at `path`.
fn read_document<D: DeserializeOwned>(path: &Path) -> Result<Option<(SaveKeys, D)>, Error> {
    let read = || {
        let bytes = match fs::read(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            result => result?,
        };
        let describe_damage = |error| io::Error::other(format!("it is damaged ({error}); delete it to start again"));
        let Header { version, keys } = serde_json::from_slice(&bytes).map_err(describe_damage)?;
        if version > VERSION {
            return Err(io::Error::other(format!("it has version {version}, and was saved by a newer game or pounce")));
        }
        Ok(Some((keys, serde_json::from_slice(&bytes).map_err(describe_damage)?)))
    };
    read().map_err(Error::reading(path))
}

fn read_or_warn<D: DeserializeOwned>(path: &Path) -> Option<(SaveKeys, D)> {
    read_document(path).inspect_err(|error| console::report("warning", console::format_error(error))).ok()?
}

/// One project's save file.
pub struct SaveFile<D> {
    directory: PathBuf,
    path: PathBuf,
    keys: SaveKeys,
    /// The data as this process last read or wrote it, which is the base of a file that does not exist.
    data: D,
}

impl<D: SavedData> SaveFile<D> {
    /// Finds and reads the save file of the project with `title` and `keys`. If it is unreadable, warns, leaves it
    /// unchanged and returns `None`. Fails if it is one of `files`.
    pub fn open(title: &str, keys: SaveKeys, files: &FileSet) -> Result<Option<Self>, Error> {
        let cause = match dirs::data_dir().map(|directory| directory.join("pounce").join(D::DIRECTORY)) {
            None => "the user has no data directory".to_owned(),
            Some(directory) => match Self::find(directory, title, keys) {
                Ok(file) => return files.clone().add_outputs([&file.path]).check().map(|()| Some(file)),
                Err(error) => console::format_error(&error),
            },
        };
        console::report("warning", format_args!("{} will not be saved: {cause}", D::NAME));
        Ok(None)
    }

    /// A game with no file yet starts from `TITLE-DIGEST.json`, which all games of a title shared before they had keys.
    /// That file is never modified, because its owner is unknown.
    fn find(directory: PathBuf, title: &str, keys: SaveKeys) -> Result<Self, Error> {
        let portable_title: String = title.chars().filter(|character| character.is_alphanumeric()).take(40).collect();
        let stem = format!("{portable_title}-{}", hash_to_hex(&[title.as_bytes()], 8));
        let key_bytes = Vec::from_iter(keys.0.iter().map(String::as_bytes));
        let default_path = directory.join(format!("{stem}-{}.json", hash_to_hex(&key_bytes, 8)));

        let find_related_path = || {
            let prefix = format!("{stem}-");
            let entries = fs::read_dir(&directory).into_iter().flatten().flatten();
            let paths = entries
                .filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
                .map(|entry| entry.path());
            let matches =
                paths.filter_map(|path| Some((read_or_warn::<IgnoredAny>(&path)?.0.count_shared(&keys), path)));
            matches.filter(|&(shared_count, _)| shared_count > 0).max().map(|(_, path)| path)
        };
        let related_path = if default_path.exists() { None } else { find_related_path() };
        let path = related_path.unwrap_or(default_path);
        let document = read_document(&path)?.or_else(|| read_or_warn(&directory.join(format!("{stem}.json"))));
        Ok(Self { directory, path, keys, data: document.unwrap_or_default().1 })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn data(&self) -> &D {
        &self.data
    }

    /// Reads the file again, and returns whether another process has changed it.
    pub fn reload(&mut self) -> Result<bool, Error> {
        let Some((keys, data)) = read_document(&self.path)? else { return Ok(false) };
        self.keys.0.extend(keys.0);
        Ok(std::mem::replace(&mut self.data, data) != self.data)
    }

    /// Locks out other processes' writes until the result is dropped.
    pub fn acquire_lock(&self) -> Result<File, Error> {
        let acquire = || {
            fs::create_dir_all(&self.directory)?;
            let lock_file = File::options().append(true).create(true).open(self.directory.with_extension("lock"))?;
            lock_file.lock().map(|()| lock_file)
        };
        acquire().map_err(Error::writing(&self.path))
    }

    /// Applies `changes` and replaces the file atomically. To keep other processes' changes, lock and reload it first.
    pub fn write_changes(&mut self, changes: &BTreeMap<D::Key, D::Change>) -> Result<(), Error> {
        let mut data = self.data.clone();
        data.apply_changes(changes);
        let document = Document { header: Header { version: VERSION, keys: self.keys.clone() }, data: &data };
        let mut file = OutputFile::create(&self.path)?;
        file.write(|writer| Ok(serde_json::to_writer_pretty(writer, &document)?))?;
        file.sync()?;
        file.finish().map(|()| self.data = data)
    }
}
