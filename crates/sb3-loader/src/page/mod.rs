//! Reads the HTML page of a game from TurboWarp's packager, without running it.
//!
//! The page has the player's script, a setup script with the settings, the author's custom script if there is one, and
//! scripts that hold or download the project.

mod embedded;
mod html;
mod setup;

use crate::error::LoadError;
use crate::settings::{PageFeature, StoredSettings};
use html::Script;

/// The packager's name for the page.
pub(crate) const INDEX_PAGE: &str = "index.html";
/// The files from which a page that holds no project loads one, relative to the page.
pub(crate) const EXTERNAL_PROJECT_PATHS: [&str; 3] = ["assets/project.json", "project.zip", "assets/project.zip"];

/// Returns whether `file_name` is that of a visible HTML file.
pub(crate) fn is_page_name(file_name: &str) -> bool {
    let extension = file_name.rsplit_once('.').unwrap_or_default().1;
    !file_name.starts_with('.') && ["html", "htm"].iter().any(|expected| extension.eq_ignore_ascii_case(expected))
}

/// The scripts of a page that determine its settings.
#[derive(Default)]
pub(crate) struct Page {
    setup_script: Option<String>,
    has_custom_script: bool,
}

impl Page {
    /// Parses `html`, and decodes the project file in it if there is one.
    pub(crate) fn parse(html: &[u8]) -> Result<(Self, Option<Vec<u8>>), LoadError> {
        let mut scripts = html::find_scripts(html).skip_while(|script| !is_setup_script(script));
        let page = Self {
            setup_script: scripts.next().map(|script| String::from_utf8_lossy(script.content).into_owned()),
            has_custom_script: scripts.next().is_some_and(|script| is_custom_script(&script)),
        };
        Ok((page, embedded::decode_project(html)?))
    }

    pub(crate) fn has_setup_script(&self) -> bool {
        self.setup_script.is_some()
    }

    pub(crate) fn read_settings(&self) -> StoredSettings {
        let mut settings = self.setup_script.as_deref().map(setup::read_settings).unwrap_or_default();
        settings.ignored_features.extend((!self.has_setup_script()).then_some(PageFeature::EditedSettings));
        settings.ignored_features.extend(self.has_custom_script.then_some(PageFeature::CustomScript));
        settings
    }

    /// Returns a page with the same settings, and without the player.
    pub(crate) fn to_html(&self) -> String {
        let scripts = [self.setup_script.as_deref(), self.has_custom_script.then_some("custom")];
        scripts.into_iter().flatten().flat_map(|script| ["<script>", script, "</script>"]).collect()
    }
}

fn is_setup_script(script: &Script<'_>) -> bool {
    // The second is from the packager's first release, which had another player.
    script.contains("new Scaffolding.Scaffolding(") || script.contains("window.__PACKAGER__ = {")
}

/// Returns whether `script`, which follows the setup script, is none of those that the packager generates.
fn is_custom_script(script: &Script<'_>) -> bool {
    let is_generated =
        ["getProjectData", "base85decode", "decodeChunk", "__PACKAGER__"].iter().any(|name| script.contains(name));
    !is_generated && script.tag.is_empty() && !script.content.trim_ascii().is_empty()
}
