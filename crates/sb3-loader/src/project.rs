//! Reads a project.json of either Scratch version.

use rustc_hash::FxHashSet;
use scratch_value::Heap;

use crate::assets::{Assets, CustomFont};
use crate::error::LoadError;
use crate::json::{self, Json};
use crate::model::Project;
use crate::settings::StoredSettings;
use crate::{scratch2, scratch3, unique_names};

/// Parses the project.json in `assets`.
pub(crate) fn read_project(mut assets: Assets) -> Result<Project, LoadError> {
    json::parse(&assets.clone().read_project_json()?, |root| {
        let mut heap = Heap::for_literals();
        let mut settings = StoredSettings::read(root, scratch3::find_stage(root).get("comments"));
        if let Some(page) = &assets.page {
            settings = settings.apply_over(page.read_settings());
        }
        let (mut targets, mut monitors) = if root.get("targets").len() == 0 && scratch2::is_target(root) {
            scratch2::read_project(root, &assets, &mut heap)?
        } else {
            scratch3::read_project(root, &assets, !settings.is_saved_by_turbowarp, &mut heap)?
        };
        unique_names::rename_sprites(&mut targets, &mut monitors);
        assets.custom_fonts = read_custom_fonts(root.get("customFonts")).collect();
        Ok(Project { targets, monitors, settings, heap, assets })
    })
}

/// Reads the entries of `fonts`, skipping those that are malformed or that repeat a family.
fn read_custom_fonts(fonts: Json<'_>) -> impl Iterator<Item = CustomFont> {
    let mut families = FxHashSet::default();
    fonts.elements().filter_map(move |font| {
        let [system, family, fallback, md5ext] = font.get_many(["system", "family", "fallback", "md5ext"]);
        let file = if system.as_bool()? { None } else { Some(md5ext.as_str()?.to_owned()) };
        let font = CustomFont { family: family.as_str()?.to_owned(), fallback: fallback.as_str()?.to_owned(), file };
        families.insert(font.family.to_lowercase()).then_some(font)
    })
}
