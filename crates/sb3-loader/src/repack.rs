//! Writes a loaded project's files as one archive.

use std::collections::BTreeSet;
use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

use crate::assets::{AssetSource, Assets};
use crate::error::LoadError;
use crate::model::{Conversion, Project};
use crate::page::{EXTERNAL_PROJECT_PATHS, INDEX_PAGE};

impl Project {
    /// Returns a zip archive from which [`load_bytes`](crate::load_bytes) loads the project as it was loaded, with its
    /// assets and settings. That is the original file if it is an .sb3 or .sb2 archive.
    pub fn to_archive(&self) -> Result<Vec<u8>, LoadError> {
        if let (AssetSource::Archive(_), None) = (&*self.assets.source, &self.assets.page) {
            return Ok(self.assets.origin().to_vec());
        }
        self.write_archive(&self.assets.read_project_json()?).map_err(LoadError::damaged_archive)
    }

    /// Returns an archive in the packager's layout, with `project_json` and only the assets that the project names.
    fn write_archive(&self, project_json: &[u8]) -> ZipResult<Vec<u8>> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        let write_entry = |writer: &mut ZipWriter<_>, path: &str, bytes: &[u8]| -> ZipResult<()> {
            writer.start_file(path, SimpleFileOptions::DEFAULT)?;
            Ok(writer.write_all(bytes)?)
        };
        write_entry(&mut writer, EXTERNAL_PROJECT_PATHS[0], project_json)?;
        if let Some(page) = &self.assets.page {
            write_entry(&mut writer, INDEX_PAGE, page.to_html().as_bytes())?;
        }
        for file_name in self.list_asset_names() {
            // The directory differs from that of project.json, so that no asset's name can collide with it.
            let path = format!("assets/files/{file_name}");
            if let AssetSource::Archive(archive) = &*self.assets.source {
                archive.find_entry(file_name).map(|index| archive.copy_entry(index, &path, &mut writer)).transpose()?;
            } else if let Some(bytes) = self.assets.read(file_name) {
                write_entry(&mut writer, &path, &bytes)?;
            }
        }
        Ok(writer.finish()?.into_inner())
    }

    fn list_asset_names(&self) -> BTreeSet<&str> {
        let mut names: BTreeSet<_> =
            self.assets.custom_fonts().iter().filter_map(|font| font.file.as_deref()).collect();
        for info in self.targets.iter().map(|target| &target.info) {
            names.extend(info.sounds.iter().map(|sound| sound.file.as_str()));
            for costume in &info.costumes {
                names.insert(&costume.file);
                if let Conversion::TextLayer(file) = &costume.conversion {
                    names.insert(file);
                }
            }
        }
        names.remove(Assets::BLANK_COSTUME_FILE);
        names
    }
}
