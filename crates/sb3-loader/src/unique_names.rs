//! Renames duplicate costumes and sprites, as the engines do when they load a project.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::assets::Assets;
use crate::model::{Conversion, Costume, Monitor, Target};

/// Sprite names that are never made unique.
const RESERVED_NAMES: [&str; 6] = ["", "_mouse_", "_stage_", "_edge_", "_myself_", "_random_"];

#[derive(Default)]
struct NameAllocator {
    used_names: FxHashSet<String>,
    /// For each name without its trailing digits, a lower bound on the first unused suffix.
    next_suffixes: FxHashMap<String, usize>,
}

impl NameAllocator {
    /// Returns `name` if it is unused. Otherwise replaces its trailing digits with the first unused number from 2.
    fn allocate(&mut self, name: &str) -> String {
        let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
        let mut candidate = name.to_owned();
        while !self.used_names.insert(candidate.clone()) {
            let suffix = self.next_suffixes.entry(stem.to_owned()).or_insert(2);
            candidate = format!("{stem}{suffix}");
            *suffix += 1;
        }
        candidate
    }
}

/// Collects `costumes` with unique names. Returns a blank costume if there are none.
pub(crate) fn collect_costumes(costumes: impl Iterator<Item = Costume>) -> Vec<Costume> {
    let mut allocator = NameAllocator::default();
    let mut costumes: Vec<_> =
        costumes.map(|costume| Costume { name: allocator.allocate(&costume.name), ..costume }).collect();
    if costumes.is_empty() {
        costumes.push(Costume {
            name: "costume1".to_owned(),
            file: Assets::BLANK_COSTUME_FILE.to_owned(),
            conversion: Conversion::None,
            bitmap_resolution: 1.0,
            rotation_center: Some([0.0; 2]),
        });
    }
    costumes
}

/// Makes the names of the sprites in `targets` unique. Menus keep the stored names.
///
/// The engines bind `monitors` before renaming, each to the first target with its stored sprite name.
pub(crate) fn rename_sprites(targets: &mut [Target], monitors: &mut [Monitor]) {
    let (mut allocator, mut new_names) = (NameAllocator::default(), FxHashMap::default());
    for name in targets[1..].iter_mut().map(|sprite| &mut sprite.info.name) {
        if !RESERVED_NAMES.contains(&name.as_str()) {
            let old_name = std::mem::replace(name, allocator.allocate(name));
            new_names.entry(old_name).or_insert(&*name);
        }
    }
    for name in monitors.iter_mut().filter_map(|monitor| monitor.sprite.as_mut()) {
        if let Some(new_name) = new_names.get(name) {
            name.clone_from(new_name);
        }
    }
}
