//! The files of an opened project.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::sync::Arc;

use crate::archive::{Archive, PROJECT_JSON, SharedBytes};
use crate::directory::AssetDirectory;
use crate::error::LoadError;
use crate::limits::Limits;
use crate::page::Page;

const BLANK_SVG: &[u8] = br#"<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2" viewBox="0 0 2 2"/>"#;

pub(crate) enum AssetSource {
    None,
    Archive(Archive),
    Directory(AssetDirectory),
}

/// A font that was added to a project in TurboWarp's editor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CustomFont {
    /// The family name.
    pub family: String,
    /// The family to use if this one is unavailable.
    pub fallback: String,
    /// The file name in [`Assets`], or `None` for a font of the operating system.
    pub file: Option<String>,
}

/// A project's costume, sound and font files, which are decompressed on each read. Cheap to clone.
#[derive(Clone)]
pub struct Assets {
    /// The archive, or else project.json.
    file_bytes: SharedBytes,
    pub(crate) source: Arc<AssetSource>,
    limits: Limits,
    /// The page of the packaged game that holds the project.
    pub(crate) page: Option<Arc<Page>>,
    pub(crate) custom_fonts: Arc<[CustomFont]>,
}

impl Assets {
    /// The file name of a built-in transparent costume, for targets that have none.
    pub(crate) const BLANK_COSTUME_FILE: &str = "<blank>.svg";

    pub(crate) fn new(file_bytes: SharedBytes, source: AssetSource, limits: Limits) -> Self {
        Self { file_bytes, source: Arc::new(source), limits, page: None, custom_fonts: Arc::default() }
    }

    /// Returns the bytes of the innermost archive or project.json file that the project was loaded from.
    pub fn origin(&self) -> &[u8] {
        self.file_bytes.as_ref()
    }

    /// Returns the project's custom fonts. Their family names differ in more than letter case.
    pub fn custom_fonts(&self) -> &[CustomFont] {
        &self.custom_fonts
    }

    /// Returns whether an asset called `file_name` exists.
    pub fn contains(&self, file_name: &str) -> bool {
        match &*self.source {
            _ if file_name == Self::BLANK_COSTUME_FILE => true,
            AssetSource::None => false,
            AssetSource::Archive(archive) => archive.find_entry(file_name).is_some(),
            AssetSource::Directory(directory) => directory.find_asset_path(file_name).is_some(),
        }
    }

    /// Returns the contents of the asset called `file_name`, or `None` if it is missing, corrupt or over the limit.
    pub fn read(&self, file_name: &str) -> Option<Vec<u8>> {
        self.read_prefix(file_name, u64::MAX)
    }

    /// Like [`read`](Self::read), but decompresses and returns only the first `max_bytes`.
    pub fn read_prefix(&self, file_name: &str, max_bytes: u64) -> Option<Vec<u8>> {
        match &*self.source {
            _ if file_name == Self::BLANK_COSTUME_FILE => self.limits.read_all(BLANK_SVG.take(max_bytes), 0, file_name),
            AssetSource::None => return None,
            AssetSource::Archive(archive) => archive.read_entry(archive.find_entry(file_name)?, max_bytes, self.limits),
            AssetSource::Directory(directory) => {
                let file = File::open(directory.find_asset_path(file_name)?).ok()?;
                self.limits.read_all(file.take(max_bytes), 0, file_name)
            }
        }
        .ok()
    }

    /// Returns the first of `candidates` that exists, or else the first.
    pub(crate) fn choose_file_name(&self, candidates: [Option<String>; 2]) -> String {
        candidates.into_iter().flatten().min_by_key(|name| !self.contains(name)).unwrap_or_default()
    }

    pub(crate) fn read_project_json(&self) -> Result<Cow<'_, [u8]>, LoadError> {
        let AssetSource::Archive(archive) = &*self.source else { return Ok(self.origin().into()) };
        match archive.find_entry(PROJECT_JSON) {
            Some(index) => archive.read_entry(index, u64::MAX, self.limits).map(Cow::from),
            None if archive.find_entry("sprite.json").is_some() => Err(LoadError::Sprite),
            None => Err(LoadError::NoProjectJson),
        }
    }
}
