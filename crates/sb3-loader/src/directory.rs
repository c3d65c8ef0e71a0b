//! Finds the files of an unpacked project or packaged game.

use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;

use crate::archive::PROJECT_JSON;
use crate::error::LoadError;
use crate::page::{EXTERNAL_PROJECT_PATHS, INDEX_PAGE, is_page_name};

/// The number of leading bytes of a file that determine its format.
pub(crate) const PREFIX_LENGTH: usize = 1024;

/// Where the page is in a web directory, and in Electron, NW.js and WKWebView applications.
const PAGE_DIRECTORIES: [&str; 5] =
    ["", "resources/app", "Contents/Resources/app", "Contents/Resources/app.nw", "Contents/Resources"];
/// The maximum number of directories around an application: the unzipping tool's, the zip's own, and the `.app`.
const MAX_WRAPPER_DEPTH: usize = 3;

/// The directory of a project.json file.
pub(crate) struct AssetDirectory {
    path: PathBuf,
    has_numbered_assets: bool,
}

impl AssetDirectory {
    /// Returns the directory of the file at `json_path`, which starts with `json_prefix`.
    pub(crate) fn new(json_path: &Path, json_prefix: &[u8]) -> Self {
        let json_prefix = &json_prefix[..json_prefix.len().min(PREFIX_LENGTH)];
        let is_scratch2 = memmem::find(json_prefix, b"\"objName\"").is_some();
        Self { path: json_path.parent().unwrap_or(json_path).to_owned(), has_numbered_assets: is_scratch2 }
    }

    /// Returns the path of the asset called `file_name`. The name is untrusted, so it must name a regular file, and be
    /// an MD5 digest with an extension or, in Scratch 2, a number with the extension of an image or a sound.
    pub(crate) fn find_asset_path(&self, file_name: &str) -> Option<PathBuf> {
        let (stem, extension) = file_name.split_once('.')?;
        let is_digest = stem.len() == 32
            && stem.bytes().all(|byte| byte.is_ascii_hexdigit())
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_numbered = self.has_numbered_assets
            && stem.parse::<u32>().is_ok()
            && ["svg", "png", "jpg", "jpeg", "gif", "bmp", "wav", "mp3"].contains(&extension);
        let path = self.path.join(file_name);
        ((is_digest || is_numbered) && path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())).then_some(path)
    }

    /// Returns the path of every file that [`Self::find_asset_path`] accepts.
    pub(crate) fn list_asset_paths(&self) -> Vec<PathBuf> {
        // The parent of a bare file name is the empty path, which `read_dir` rejects.
        let file_names = list_file_names(&Path::new(".").join(&self.path));
        file_names.iter().filter_map(|file_name| self.find_asset_path(file_name)).collect()
    }
}

/// Returns `path`, or the project.json or the packaged game's page in it if it is a directory.
pub(crate) fn find_main_file(path: &Path) -> Result<PathBuf, LoadError> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let entry = fs::read_dir(path)?.flatten().find(|entry| entry.file_name().eq_ignore_ascii_case(PROJECT_JSON));
    let mut roots =
        std::iter::successors(Some(path.to_owned()), |root| find_wrapped_directory(root)).take(MAX_WRAPPER_DEPTH + 1);
    let find_page_under = |root: PathBuf| PAGE_DIRECTORIES.iter().find_map(|name| find_page(&root.join(name)));
    entry.map(|entry| entry.path()).or_else(|| roots.find_map(find_page_under)).ok_or(LoadError::NoProjectJson)
}

/// Returns the file in `directory` from which a page there would load its project.
pub(crate) fn find_external_project(directory: &Path) -> Option<PathBuf> {
    EXTERNAL_PROJECT_PATHS.iter().map(|path| directory.join(path)).find(|path| path.is_file())
}

/// Returns the page in `directory` if a project is beside it. A renamed page counts only with the packager's script.
fn find_page(directory: &Path) -> Option<PathBuf> {
    find_external_project(directory)?;
    let has_script = directory.join("script.js").is_file();
    let is_index = |name: &String| name.eq_ignore_ascii_case(INDEX_PAGE);
    let pages =
        list_file_names(directory).into_iter().filter(|name| is_index(name) || (has_script && is_page_name(name)));
    pages.min_by_key(|name| !is_index(name)).map(|name| directory.join(name))
}

/// Returns the only entry of `directory`, or else its only macOS application.
fn find_wrapped_directory(directory: &Path) -> Option<PathBuf> {
    let mut names = list_file_names(directory);
    if names.len() > 1 {
        names.retain(|name| name.ends_with(".app"));
    }
    <[_; 1]>::try_from(names).ok().map(|[name]| directory.join(name))
}

/// Returns the sorted names in `directory`, without hidden files and the metadata that macOS adds to a zip.
fn list_file_names(directory: &Path) -> Vec<String> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| !name.starts_with('.') && name != "__MACOSX").collect();
    names.sort_unstable();
    names
}
