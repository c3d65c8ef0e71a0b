//! An archive in memory, with a current directory.
//!
//! A *name* is an entry's key: it has no leading slash, and a directory's ends with one. A *path* is absolute.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use scratch_runtime::StringContext;
use scratch_strings::{json, utf16};

/// A file or a directory.
#[derive(Clone)]
pub(super) struct Entry {
    pub is_directory: bool,
    /// `None` if it is damaged. Reading it then fails, and so does writing the archive.
    pub contents: Option<Arc<[u8]>>,
    /// The timestamp of its last modification.
    pub modified: f64,
    pub comment: String,
}

impl Entry {
    /// Creates a file with the date that TurboWarp gives every new entry, so that archives are reproducible.
    pub fn new(contents: Option<Arc<[u8]>>) -> Self {
        Self { is_directory: false, contents, modified: 1_716_106_843_000.0, comment: String::new() }
    }

    fn count_bytes(&self, name: &str) -> usize {
        2 * size_of::<(String, Self)>()
            + name.len()
            + self.comment.len()
            + self.contents.as_deref().map_or(0, <[u8]>::len)
    }
}

pub(super) struct Archive {
    /// Each entry with a serial number, which orders the names by their first insertion.
    entries: FxHashMap<String, (u64, Entry)>,
    insertion_count: u64,
    entry_byte_count: usize,
    pub comment: String,
    /// The path of the current directory.
    pub directory: String,
}

impl Default for Archive {
    fn default() -> Self {
        let (entries, comment, directory) = (FxHashMap::default(), String::new(), "/".to_owned());
        Self { entries, insertion_count: 0, entry_byte_count: 0, comment, directory }
    }
}

/// Resolves `path` against the directory `origin`. Returns `None` for an empty segment, or one above the root.
pub(super) fn resolve_path(origin: &str, path: &str) -> Option<String> {
    let [origin, path] = [origin, path].map(|path| path.replace('\\', "/"));
    let joined = if path.starts_with('/') { path } else { add_trailing_slash(origin) + &path };
    let (mut segments, mut remaining) = (Vec::new(), joined.trim_prefix('/').split('/').peekable());
    while let Some(segment) = remaining.next() {
        match segment {
            "." => {}
            "" if remaining.peek().is_some() => return None,
            ".." => drop(segments.pop()?),
            _ => segments.push(segment),
        }
    }
    Some(format!("/{}", segments.join("/")))
}

pub(super) fn add_trailing_slash(path: String) -> String {
    if path.ends_with('/') { path } else { path + "/" }
}

fn skip_first_character(path: &str) -> &str {
    &path[path.ceil_char_boundary(1)..]
}

/// Returns the sort key of the property `name`. JavaScript lists array indexes first, in ascending order.
pub(super) fn rank_name(name: &str) -> usize {
    json::parse_array_index(&utf16::encode(name)).unwrap_or(usize::MAX)
}

impl Archive {
    pub fn byte_count(&self) -> usize {
        size_of::<Self>() + self.entry_byte_count + self.comment.len() + self.directory.len()
    }

    /// Resolves `path` against the current directory.
    pub fn resolve(&self, path: &str) -> Option<String> {
        resolve_path(&self.directory, path)
    }

    /// Returns the name and the entry at `path`, with or without its first character.
    pub fn find(&self, path: &str) -> Option<(&str, &Entry)> {
        let (name, (_, entry)) =
            self.entries.get_key_value(skip_first_character(path)).or_else(|| self.entries.get_key_value(path))?;
        Some((name, entry))
    }

    /// Returns the entries whose names start with `prefix`, in the order of a JavaScript object's properties.
    pub fn list(&self, prefix: &str) -> Vec<(&str, &Entry)> {
        let mut entries: Vec<_> = self.entries.iter().filter(|(name, _)| name.starts_with(prefix)).collect();
        entries.sort_by_cached_key(|(name, (serial, _))| (rank_name(name), *serial));
        entries.into_iter().map(|(name, (_, entry))| (name.as_str(), entry)).collect()
    }

    /// Adds or replaces the entry called `name`. Returns `None` past the memory limit.
    pub fn insert(&mut self, context: &mut StringContext, name: &str, entry: Entry) -> Option<()> {
        self.insertion_count += 1;
        let serial = self.entries.get(name).map_or(self.insertion_count, |(serial, _)| *serial);
        self.remove(name);
        context.reserve_memory(self.byte_count() + entry.count_bytes(name)).then_some(())?;
        self.entry_byte_count += entry.count_bytes(name);
        self.entries.insert(name.to_owned(), (serial, entry));
        Some(())
    }

    fn remove(&mut self, name: &str) -> Option<Entry> {
        let (_, entry) = self.entries.remove(name)?;
        self.entry_byte_count -= entry.count_bytes(name);
        Some(entry)
    }

    /// Like [`Archive::insert`], but first creates the directories that contain it.
    pub fn insert_with_parents(&mut self, context: &mut StringContext, name: &str, entry: Entry) -> Option<()> {
        self.create_directories(context, name.trim_suffix('/'))?;
        self.insert(context, name, entry)
    }

    /// Creates each missing directory whose name is a prefix of `name`.
    pub fn create_directories(&mut self, context: &mut StringContext, name: &str) -> Option<()> {
        let prefixes = name.rmatch_indices('/').filter(|&(offset, _)| offset > 0).map(|(offset, _)| &name[..=offset]);
        let missing: Vec<_> = prefixes.take_while(|prefix| !self.entries.contains_key(*prefix)).collect();
        let directory = Entry { is_directory: true, ..Entry::new(None) };
        missing.into_iter().rev().try_for_each(|prefix| self.insert(context, prefix, directory.clone()))
    }

    /// Deletes the file at `path`, or the directory with its contents.
    pub fn delete(&mut self, path: &str) -> Option<()> {
        let (name, entry) = self.find(path).filter(|_| path != "/")?;
        let entries = if entry.is_directory { self.list(name) } else { vec![(name, entry)] };
        let names: Vec<_> = entries.into_iter().map(|(name, _)| name.to_owned()).collect();
        let leaves_directory = entry.is_directory && self.directory.starts_with(path);
        names.iter().for_each(|name| drop(self.remove(name)));
        if leaves_directory {
            // The extension leaves out the leading slash here, except at the root.
            let directory = self.directory.trim_prefix('/');
            let prefixes = directory.match_indices('/').map(|(offset, _)| &directory[..=offset]);
            self.directory = prefixes.take_while(|prefix| self.find(prefix).is_some()).last().unwrap_or("/").to_owned();
        }
        Some(())
    }

    /// Returns what a move or copy from `from` in this archive to `to` in `destination` affects.
    pub fn plan_transfer(&self, from: &str, destination: &Self, to: &str) -> Option<Transfer> {
        let from =
            self.resolve(from).map(|from| if self.find(&from).is_some() { from } else { add_trailing_slash(from) })?;
        let (name, entry) = self.find(&from)?;
        let (mut to_path, to) = (destination.resolve(to)?, to.replace('\\', "/"));
        // A bare name is relative to the source's directory.
        if !(if entry.is_directory { to.trim_suffix('/') } else { &to }).contains('/') {
            to_path = resolve_path(&from, &format!("../{to}"))?;
        }
        let to = to_path.trim_prefix('/').to_owned();
        let (to, entries) =
            if entry.is_directory { (add_trailing_slash(to), self.list(name)) } else { (to, vec![(name, entry)]) };
        let entries =
            entries.into_iter().map(|(child, entry)| (child[name.len()..].to_owned(), entry.clone())).collect();
        Some(Transfer { from: name.to_owned(), to, entries, is_directory: entry.is_directory })
    }

    /// Moves the entries of `transfer` within this archive. The current directory moves with them.
    pub fn rename(&mut self, context: &mut StringContext, transfer: Transfer) -> Option<()> {
        let Transfer { from, to, entries, is_directory } =
            Some(transfer).filter(|transfer| transfer.from != transfer.to)?;
        if is_directory && let Some(rest) = skip_first_character(&self.directory).strip_prefix(&from) {
            self.directory = format!("/{to}{rest}");
        }
        for (suffix, _) in entries {
            let entry = self.remove(&format!("{from}{suffix}"))?;
            self.insert(context, &format!("{to}{suffix}"), entry)?;
        }
        if is_directory { self.create_directories(context, to.trim_suffix('/')) } else { Some(()) }
    }

    /// Adds copies of the entries of `transfer`.
    pub fn add_copies(&mut self, context: &mut StringContext, transfer: Transfer) -> Option<()> {
        transfer.entries.into_iter().try_for_each(|(suffix, entry)| {
            let name = format!("{}{suffix}", transfer.to);
            if entry.is_directory {
                return self.create_directories(context, &name);
            }
            self.insert_with_parents(context, &name, Entry::new(Some(entry.contents?)))?;
            // The extension means to copy the file's comment, and sets the archive's.
            self.comment = entry.comment;
            Some(())
        })
    }
}

/// A file or a directory to move or copy.
pub(super) struct Transfer {
    /// The name of the source.
    pub from: String,
    /// The name of the destination.
    pub to: String,
    is_directory: bool,
    /// Each entry, with the part of its name that follows `from`.
    entries: Vec<(String, Entry)>,
}
