//! Resolves references to variables, lists and messages, as Scratch does when ids are missing or stale.

use rustc_hash::{FxHashMap, FxHashSet};
use sb3_loader::Reference;
use scratch_blocks::SpriteId;

/// The indexes of a project's variables, of its lists, or of its messages.
#[derive(Default)]
pub(super) struct SymbolTable {
    by_id: FxHashMap<(SpriteId, String), u32>,
    by_name: FxHashMap<(SpriteId, String), u32>,
    /// What was declared for a name that a sprite references and nothing declares.
    implicit: FxHashMap<(SpriteId, String), u32>,
    used_names: FxHashSet<String>,
    /// TurboWarp searches the sprite's own names too, and declares a missing one there.
    prefers_sprite: bool,
}

impl SymbolTable {
    pub fn new(prefers_sprite: bool) -> Self {
        Self { prefers_sprite, ..Self::default() }
    }

    pub fn declare(&mut self, owner: SpriteId, id: Option<&str>, name: &str, index: u32) {
        if let Some(id) = id {
            self.by_id.insert((owner, id.to_owned()), index);
        }
        self.by_name.entry((owner, name.to_owned())).or_insert(index);
        self.used_names.insert(name.to_owned());
    }

    pub fn find(&self, sprite: SpriteId, reference: &Reference) -> Option<u32> {
        let get = |table: &FxHashMap<_, u32>, owner, key: &String| table.get(&(owner, key.clone())).copied();
        let by_id = |id| get(&self.by_id, sprite, id).or_else(|| get(&self.by_id, SpriteId::STAGE, id));
        let by_local_name =
            || get(&self.by_name, sprite, &reference.name).filter(|_| reference.id.is_none() || self.prefers_sprite);
        let by_global_name = || {
            get(&self.by_name, SpriteId::STAGE, &reference.name)
                .or_else(|| get(&self.implicit, sprite, &reference.name))
        };
        reference.id.as_ref().and_then(by_id).or_else(by_local_name).or_else(by_global_name)
    }

    /// Declares an unresolved `reference` as `index`, and returns its owner and name.
    /// On the stage, the name is one that no target uses.
    pub fn declare_implicitly(&mut self, sprite: SpriteId, reference: &Reference, index: u32) -> (SpriteId, String) {
        let (owner, name) = if self.prefers_sprite {
            (sprite, reference.name.clone())
        } else {
            (SpriteId::STAGE, find_unused_name(&reference.name, &self.used_names))
        };
        self.declare(owner, reference.id.as_deref(), &name, index);
        self.implicit.insert((sprite, reference.name.clone()), index);
        (owner, name)
    }
}

fn find_unused_name(name: &str, used_names: &FxHashSet<String>) -> String {
    let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
    let numbered = (2..).map(|number| format!("{stem}{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| !used_names.contains(name)).unwrap_or_default()
}
