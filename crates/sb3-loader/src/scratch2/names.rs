//! Assigns ids to variables, lists and messages, which Scratch 2 identifies by name.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::Reference;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum DataKind {
    Variable,
    List,
}

#[derive(Default)]
pub(super) struct Names {
    /// Every name that the stage declares or references.
    global_names: FxHashSet<(String, DataKind)>,
    /// Each use of a message, with its name in lower case.
    messages: Vec<Reference>,
}

impl Names {
    /// Returns the id of the variable or list called `name` in the target at `layer`. The stage must be read first.
    pub(super) fn get_data_id(&mut self, layer: usize, name: &str, kind: DataKind) -> String {
        let key = (name.to_owned(), kind);
        let owner = if self.global_names.contains(&key) { 0 } else { layer };
        if layer == 0 {
            self.global_names.insert(key);
        }
        format!("{owner}-{}-{}", escape_name(name), kind as u8)
    }

    /// Declares the message called `name`, and returns its id.
    pub(super) fn declare_message(&mut self, name: &str) -> String {
        let name = name.to_lowercase();
        let id = format!("message-{}", escape_name(&name));
        self.messages.push(Reference { name, id: Some(id.clone()) });
        id
    }

    /// Returns the declared messages. The one with an empty name gets the first unused name `messageN`.
    pub(super) fn into_messages(self) -> Vec<Reference> {
        let mut messages = merge_duplicates(self.messages, |message| message.name.clone());
        if let Some(index) = messages.iter().position(|message| message.name.is_empty()) {
            let used_names: FxHashSet<_> = messages.iter().map(|message| &message.name).collect();
            let name = (1..).map(|number| format!("message{number}")).find(|name| !used_names.contains(name));
            messages[index].name = name.unwrap_or_default();
        }
        messages
    }
}

/// Replaces XML's special characters as Scratch does in an id. Names that become equal, such as `a<` and `alt`, are
/// one variable there.
fn escape_name(name: &str) -> String {
    let replacements = [('<', "lt"), ('>', "gt"), ('&', "amp"), ('\'', "apos"), ('"', "quot")];
    replacements.into_iter().fold(name.to_owned(), |name, (character, word)| name.replace(character, word))
}

/// Collects `items`. Of those with equal keys, the last is kept, at the index of the first.
pub(super) fn merge_duplicates<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    get_key: impl Fn(&T) -> K,
) -> Vec<T> {
    let (mut merged, mut indexes) = (Vec::new(), FxHashMap::default());
    for item in items {
        let index = *indexes.entry(get_key(&item)).or_insert(merged.len());
        match merged.get_mut(index) {
            Some(earlier) => *earlier = item,
            None => merged.push(item),
        }
    }
    merged
}
