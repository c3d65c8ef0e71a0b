//! Finds the projects in directories, and in the archives that learning platforms export.

mod labels;
mod source;

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use pounce_session::{console, files};
use sb3_loader::{Limits, LoadError};
use walkdir::WalkDir;
use zip::ZipArchive;

pub use self::source::ProjectSource;
use self::source::{Member, read_entry};
use crate::error::Error;
use crate::formatting::format_count;

/// An export may hold a pupil's archive, which holds the project.
const MAX_ARCHIVE_DEPTH: usize = 3;
/// The loader rejects most other files from this many bytes, so that a large video is not read whole.
const PREFIX_BYTES: u64 = 1024;

/// A project that was found.
pub struct Submission {
    /// Its path for messages, in which an archive appears as a directory.
    pub display_path: PathBuf,
    /// The pupil's name as far as the path shows it. It is distinct, and valid as a file name.
    pub label: String,
    /// Where to load it from.
    pub source: ProjectSource,
}

/// The result of a search.
#[derive(Default)]
pub struct Discovery {
    /// The projects, in the order of the arguments and then by path.
    pub submissions: Vec<Submission>,
    /// The files that are not projects.
    pub skipped: Vec<PathBuf>,
}

/// Returns whether a component of the file name is a Scratch extension, as in `x.sb3` or `x.sb3.zip`. Such a file is
/// tested even if it does not load, so that it is reported as an error.
fn has_project_extension(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.split('.').skip(1).any(|extension| matches!(extension, "sb3" | "sb2" | "sb"))
}

/// Returns whether `path` names a project, and certainly not an archive of projects.
fn is_plain_project(path: &Path) -> bool {
    has_project_extension(path) && files::get_extension(path) != "zip"
}

fn is_project_json(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("project.json"))
}

/// Returns whether a file is a project of any Scratch version. `read_prefix` returns at most so many of its bytes.
fn has_project_contents(mut read_prefix: impl FnMut(u64) -> io::Result<Vec<u8>>, limits: Limits) -> bool {
    let is_other_format = |result: &Result<_, _>| {
        matches!(result, Err(LoadError::Empty | LoadError::NotAProject | LoadError::NoProjectJson | LoadError::WebPage))
    };
    let Ok(prefix) = read_prefix(PREFIX_BYTES) else { return true };
    let is_archive = prefix.starts_with(b"PK");
    // Only the rest of a web page shows whether it is a packaged project.
    if let result = sb3_loader::load_bytes(prefix, limits)
        && is_other_format(&result)
        && !matches!(result, Err(LoadError::WebPage))
    {
        return false;
    }
    match read_prefix(limits.unpacked_bytes).map(|bytes| sb3_loader::load_bytes(bytes, limits)) {
        // Any JSON file gets this far, but only an archive is certain to be a damaged project.
        Ok(Err(LoadError::DamagedJson(_) | LoadError::WrongType { .. })) => is_archive,
        result => !result.is_ok_and(|result| is_other_format(&result)),
    }
}

fn read_file_prefix(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes).read_to_end(&mut bytes).map(|_| bytes)
}

/// Returns whether the last component of `path` is hidden, or is the metadata that macOS writes.
fn is_ignored(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name == "__MACOSX" || name.starts_with("._") || (name.starts_with('.') && !has_project_extension(path))
}

/// Returns the index of each file in `archive` by its path, which is relative and has no `..`.
fn list_entries(archive: &ZipArchive<impl Read + Seek>) -> Vec<(PathBuf, usize)> {
    let mut entries = Vec::new();
    for (index, name) in archive.file_names().map(Result::unwrap_or_default).enumerate() {
        let path = PathBuf::from_iter(name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")));
        if !name.ends_with(['/', '\\']) && !path.ancestors().any(is_ignored) {
            entries.push((path, index));
        }
    }
    entries.sort();
    entries
}

/// Returns whether all of `entries` belong to one packaged game, whose page loads a zip beside it.
fn is_packaged_game(entries: &[(PathBuf, usize)]) -> bool {
    let paths = entries.iter().map(|(path, _)| path);
    let root = paths.clone().find(|path| path.ends_with("index.html")).and_then(|page| page.parent());
    root.is_some_and(|root| {
        let project_paths = ["project.zip", "assets/project.zip"].map(|name| root.join(name));
        paths.clone().all(|path| path.starts_with(root)) && paths.clone().any(|path| project_paths.contains(path))
    })
}

/// Returns the projects in `paths`, each of which is a project, a directory or an archive of projects. Reports the
/// files that are not projects on standard error.
pub fn find_projects(paths: &[PathBuf], limits: Limits) -> Result<Discovery, Error> {
    let (mut discovery, mut roots) = (Discovery::default(), Vec::new());
    for path in paths {
        if path.is_dir() {
            discovery.search_directory(path, limits)?;
        } else if !discovery.try_search_archive_file(path, limits) {
            discovery.add_project(path.clone(), ProjectSource::from_path(path));
        }
        roots.resize(discovery.submissions.len(), path.as_path());
    }
    if !discovery.skipped.is_empty() {
        let names = Vec::from_iter(discovery.skipped.iter().map(|path| path.display().to_string()));
        let count = format_count(names.len(), "file");
        console::report("note", format_args!("skipped {count} that cannot be a project: {}", names.join(", ")));
    }
    let projects = Vec::from_iter(discovery.submissions.iter().map(|project| &*project.display_path).zip(roots));
    let labels = labels::assign_labels(&projects, paths.len() > 1);
    discovery.submissions.iter_mut().zip(labels).for_each(|(submission, label)| submission.label = label);
    match paths.first() {
        Some(path) if discovery.submissions.is_empty() => Err(Error::NoProjects(path.clone())),
        _ => Ok(discovery),
    }
}

impl Discovery {
    fn add_project(&mut self, display_path: PathBuf, source: ProjectSource) {
        self.submissions.push(Submission { display_path, label: String::new(), source });
    }

    fn search_directory(&mut self, root: &Path, limits: Limits) -> Result<(), Error> {
        let mut unpacked_files = HashSet::new();
        let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_ignored(entry.path())) {
            let path = match entry {
                Ok(entry) => entry.into_path(),
                Err(error) if error.loop_ancestor().is_some() => continue,
                // A dangling link is handled below like any other file that does not load.
                Err(ref error) if let Some(path) = error.path().filter(|path| path.is_symlink() && !path.exists()) => {
                    path.to_owned()
                }
                Err(error) => return Err(Error::Search(error.into())),
            };
            let is_project = if path.is_dir() {
                let files = sb3_loader::list_source_files(&path);
                if files.first().is_none_or(|file| unpacked_files.contains(file)) {
                    continue;
                }
                unpacked_files.extend(files);
                true
            } else if unpacked_files.contains(&path) || self.try_search_archive_file(&path, limits) {
                continue;
            } else {
                has_project_extension(&path)
                    || (path.is_file() && has_project_contents(|max_bytes| read_file_prefix(&path, max_bytes), limits))
            };
            if is_project {
                self.add_project(path.clone(), ProjectSource::from_path(&path))
            } else {
                self.skipped.push(path)
            }
        }
        Ok(())
    }

    fn try_search_archive_file(&mut self, path: &Path, limits: Limits) -> bool {
        let is_candidate = !is_plain_project(path) && !files::is_stdio(path) && path.is_file();
        is_candidate
            && read_file_prefix(path, 2).is_ok_and(|signature| signature == b"PK")
            && File::open(path).is_ok_and(|file| {
                self.try_search_archive(BufReader::new(file), path, &ProjectSource::from_path(path), limits)
            })
    }

    /// Adds the contents of the archive in `reader`, and returns true, if it holds projects and is not one itself.
    fn try_search_archive(
        &mut self,
        reader: impl Read + Seek,
        display_path: &Path,
        source: &ProjectSource,
        limits: Limits,
    ) -> bool {
        let Ok(mut archive) = ZipArchive::new(reader) else { return false };
        let entries = list_entries(&archive);
        let json_paths = entries.iter().map(|(path, _)| path).filter(|path| is_project_json(path));
        let mut unpacked = BTreeMap::from_iter(json_paths.filter_map(|path| Some((path.parent()?, Vec::new()))));
        let is_container = |path: &Path| has_project_extension(path) || files::get_extension(path) == "zip";
        let is_single_project = unpacked.len() == 1 && !entries.iter().any(|(path, _)| is_container(path));
        if is_single_project || is_packaged_game(&entries) || unpacked.contains_key(Path::new("")) {
            return false;
        }
        let mut found = Self::default();
        for (path, index) in &entries {
            let (entry_path, entry_source) = (display_path.join(path), source.join(Member::Entry(*index)));
            let mut read_prefix = |max_bytes| read_entry(&mut archive, *index, max_bytes);
            if let Some(indexes) =
                path.parent().filter(|_| !is_container(path)).and_then(|parent| unpacked.get_mut(parent))
            {
                indexes.push(*index);
            } else if !is_plain_project(path)
                && entry_source.members.len() < MAX_ARCHIVE_DEPTH
                && read_prefix(2).is_ok_and(|signature| signature == b"PK")
                && let Ok(bytes) = read_prefix(limits.unpacked_bytes)
                && found.try_search_archive(Cursor::new(bytes), &entry_path, &entry_source, limits)
            {
                continue;
            } else if has_project_extension(path) || has_project_contents(read_prefix, limits) {
                found.add_project(entry_path, entry_source);
            } else {
                found.skipped.push(entry_path);
            }
        }
        for (directory, indexes) in unpacked {
            found.add_project(display_path.join(directory), source.join(Member::Directory(indexes)));
        }
        if found.submissions.is_empty() {
            return false;
        }
        found.submissions.sort_by(|left, right| left.display_path.cmp(&right.display_path));
        self.submissions.extend(found.submissions);
        self.skipped.extend(found.skipped);
        true
    }
}
