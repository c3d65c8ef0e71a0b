//! Detects a file's format from its content, and opens the project in it.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::archive::{Archive, PROJECT_JSON, SharedBytes, split_path};
use crate::assets::{AssetSource, Assets};
use crate::directory::{AssetDirectory, PREFIX_LENGTH, find_external_project, find_main_file};
use crate::error::LoadError;
use crate::limits::Limits;
use crate::page::{EXTERNAL_PROJECT_PATHS, INDEX_PAGE, Page, is_page_name};

const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

enum Format {
    Archive,
    Json,
    Page,
}

fn detect_format(bytes: &[u8]) -> Result<Format, LoadError> {
    match bytes.trim_prefix(BYTE_ORDER_MARK).trim_ascii_start() {
        [] => Err(LoadError::Empty),
        [b'P', b'K', ..] => Ok(Format::Archive),
        [b'{', ..] | [b'/', b'/' | b'*', ..] => Ok(Format::Json),
        [b'<', ..] => Ok(Format::Page),
        content if content.starts_with(b"ScratchV0") => Err(LoadError::Scratch1),
        _ => Err(LoadError::NotAProject),
    }
}

/// Opens the file or directory at `path`.
pub(crate) fn open_path(path: &Path, limits: Limits) -> Result<Assets, LoadError> {
    let path = find_main_file(path)?;
    open_file(fs::read(&path)?, Some(&path), limits)
}

/// Opens `bytes`, which have no file beside them.
pub(crate) fn open_bytes(bytes: Vec<u8>, limits: Limits) -> Result<Assets, LoadError> {
    open_file(bytes, None, limits)
}

/// Opens `bytes`, which were read from `path` if it is given.
fn open_file(bytes: Vec<u8>, path: Option<&Path>, limits: Limits) -> Result<Assets, LoadError> {
    if let Format::Page = detect_format(&bytes)? {
        return open_page(&bytes, limits, |page| {
            let is_game = |path: &&Path| page.has_setup_script() || path.ends_with(INDEX_PAGE);
            let project_path = path.filter(is_game).and_then(Path::parent).and_then(find_external_project);
            project_path.map(|path| open_project(fs::read(&path)?, Some(&path), limits)).transpose()
        });
    }
    let assets = open_project(bytes, path, limits)?;
    if let AssetSource::Archive(archive) = &*assets.source
        && let Some(page_index) = find_archived_page(archive)
    {
        match open_archived_page(&assets, archive, page_index, limits) {
            Err(LoadError::WebPage) => {}
            result => return result,
        }
    }
    Ok(assets)
}

/// Like [`open_file`], but opens no packaged game, which bounds the nesting of containers.
fn open_project(bytes: Vec<u8>, path: Option<&Path>, limits: Limits) -> Result<Assets, LoadError> {
    let bytes = SharedBytes(Arc::new(bytes));
    let source = match (detect_format(bytes.as_ref())?, path) {
        (Format::Archive, _) => AssetSource::Archive(Archive::open(bytes.clone())?),
        (Format::Json, Some(path)) => AssetSource::Directory(AssetDirectory::new(path, bytes.as_ref())),
        (Format::Json, None) => AssetSource::None,
        (Format::Page, _) => return Err(LoadError::NotAProject),
    };
    Ok(Assets::new(bytes, source, limits))
}

/// Opens the project in `html`, or else the one that `open_external` finds beside it.
fn open_page(
    html: &[u8],
    limits: Limits,
    open_external: impl FnOnce(&Page) -> Result<Option<Assets>, LoadError>,
) -> Result<Assets, LoadError> {
    let (page, embedded_project) = Page::parse(html)?;
    let not_found = if page.has_setup_script() { LoadError::NoProjectInPage } else { LoadError::WebPage };
    let mut assets = match embedded_project {
        Some(bytes) => open_project(bytes, None, limits)?,
        None => open_external(&page)?.ok_or(not_found)?,
    };
    assets.page = Some(Arc::new(page));
    Ok(assets)
}

/// Opens the page at `page_index` in `archive`, which is the source of `assets`.
fn open_archived_page(
    assets: &Assets,
    archive: &Archive,
    page_index: usize,
    limits: Limits,
) -> Result<Assets, LoadError> {
    open_page(&archive.read_entry(page_index, u64::MAX, limits)?, limits, |_| {
        if archive.find_entry(PROJECT_JSON).is_some() {
            return Ok(Some(assets.clone()));
        }
        let directory = split_path(&archive.paths[page_index]).0;
        let is_project =
            |path: &String| path.strip_prefix(directory).is_some_and(|path| EXTERNAL_PROJECT_PATHS.contains(&path));
        let index = archive.paths.iter().position(is_project);
        index.map(|index| open_project(archive.read_entry(index, u64::MAX, limits)?, None, limits)).transpose()
    })
}

/// Returns the index of the one entry of `archive` that may be a packaged game's page. If there is a project.json, the
/// page must be where it would load that file.
fn find_archived_page(archive: &Archive) -> Option<usize> {
    let required_directory = match archive.find_entry(PROJECT_JSON) {
        Some(index) => Some(archive.paths[index].strip_suffix(EXTERNAL_PROJECT_PATHS[0])?),
        None => None,
    };
    let rank_page = |(index, path): (usize, &String)| {
        let (directory, name) = split_path(path);
        let is_candidate = is_page_name(name) && required_directory.is_none_or(|required| required == directory);
        is_candidate.then(|| ((name != INDEX_PAGE, directory.matches('/').count()), index))
    };
    let mut pages: Vec<_> = archive.paths.iter().enumerate().filter_map(rank_page).collect();
    pages.sort_unstable();
    match pages[..] {
        [(best_rank, _), (next_rank, _), ..] if best_rank == next_rank && required_directory.is_none() => None,
        _ => pages.first().map(|&(_, index)| index),
    }
}

/// Returns every file that [`load_path`](crate::load_path) may read for `path`, without parsing the project. The first
/// is the file that it opens.
///
/// A project.json may use any asset file in its directory. A pipe is not opened, and is assumed to hold one.
pub fn list_source_files(path: &Path) -> Vec<PathBuf> {
    let Ok(path) = find_main_file(path) else { return Vec::new() };
    let mut prefix = read_file_prefix(&path);
    let mut paths = vec![path];
    if let Ok(Format::Page) = detect_format(&prefix) {
        let Some(project_path) = paths[0].parent().and_then(find_external_project) else { return paths };
        prefix = read_file_prefix(&project_path);
        paths.push(project_path);
    }
    if !matches!(detect_format(&prefix), Ok(Format::Archive)) {
        paths.extend(AssetDirectory::new(&paths[paths.len() - 1], &prefix).list_asset_paths());
    }
    paths
}

/// Returns the first bytes of the regular file at `path`, or none if it is anything else.
fn read_file_prefix(path: &Path) -> Vec<u8> {
    let mut prefix = Vec::new();
    if path.is_file() {
        fs::File::open(path).and_then(|file| file.take(PREFIX_LENGTH as u64).read_to_end(&mut prefix)).ok();
    }
    prefix
}
