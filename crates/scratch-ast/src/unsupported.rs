//! Groups the unknown blocks of a project by extension.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use scratch_blocks::BlockRegistry;

use crate::error::{BuildError, BuildErrorKind};

/// The number of opcodes, and of scripts, that a message lists.
const MAX_LISTED: usize = 8;

/// An extension that a project uses, and of which no block is registered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnsupportedExtension {
    /// The prefix of its opcodes.
    pub id: String,
    /// The opcodes that scripts can reach, without duplicates.
    pub opcodes: Vec<String>,
    /// The sprite's name and the title of each script that uses it, without duplicates.
    pub scripts: Vec<(String, String)>,
}

impl UnsupportedExtension {
    /// Returns the extensions that cause `errors`, in order of first use, and the errors with another cause.
    pub fn partition<'a>(errors: &'a [BuildError], blocks: &BlockRegistry) -> (Vec<Self>, Vec<&'a BuildError>) {
        let known_ids: FxHashSet<_> = blocks.specs().iter().filter_map(|spec| get_prefix(spec.opcode)).collect();
        let (mut extensions, mut other_errors) = (Vec::<Self>::new(), Vec::new());
        let (mut index_by_id, mut seen_opcodes, mut seen_scripts) =
            (FxHashMap::default(), FxHashSet::default(), FxHashSet::default());
        for error in errors {
            if let BuildErrorKind::Unknown(opcode) = &error.kind
                && let Some(id) = get_prefix(opcode).filter(|id| !known_ids.contains(id))
            {
                let index = *index_by_id.entry(id).or_insert_with(|| {
                    extensions.push(Self { id: id.to_owned(), opcodes: Vec::new(), scripts: Vec::new() });
                    extensions.len() - 1
                });
                extensions[index].opcodes.extend(seen_opcodes.insert(opcode).then(|| opcode.clone()));
                if seen_scripts.insert((id, &error.sprite, &error.script)) {
                    extensions[index].scripts.push((error.sprite.clone(), error.script.clone()));
                }
            } else {
                other_errors.push(error);
            }
        }
        (extensions, other_errors)
    }
}

fn get_prefix(opcode: &str) -> Option<&str> {
    opcode.split_once('_').map(|(prefix, _)| prefix)
}

fn format_list<T>(items: &[T], separator: &str, format_item: impl Fn(&T) -> String) -> String {
    let remainder = (items.len() > MAX_LISTED).then(|| format!("and {} more", items.len() - MAX_LISTED));
    Vec::from_iter(items.iter().take(MAX_LISTED).map(format_item).chain(remainder)).join(separator)
}

impl fmt::Display for UnsupportedExtension {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let opcodes = format_list(&self.opcodes, ", ", |opcode| format!("{opcode:?}"));
        let scripts =
            format_list(&self.scripts, "; ", |(sprite, script)| format!("sprite {sprite:?}, script {script:?}"));
        write!(formatter, "the extension {:?} is not supported ({opcodes}); it is used in {scripts}", self.id)
    }
}
