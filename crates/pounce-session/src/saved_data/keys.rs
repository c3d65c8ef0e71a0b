//! Identifies the save file of a project, which has no id of its own.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub(super) fn hash_to_hex(parts: &[&[u8]], digit_count: usize) -> String {
    blake3::hash(&parts.join(&0)).to_hex()[..digit_count].to_owned()
}

fn create_key(parts: &[&[u8]]) -> String {
    hash_to_hex(parts, 16)
}

fn canonicalize(path: &Path) -> Option<Vec<u8>> {
    let absolute = std::path::absolute(path).ok()?;
    let canonical = absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?);
    Some(canonical.into_os_string().into_encoded_bytes())
}

/// Hashes that identify a game across rebuilds and edits. A project has no id of its own, so two games of the same
/// title are the same game if they share a key.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SaveKeys(pub(super) BTreeSet<String>);

impl SaveKeys {
    /// Derives the keys of a game that is built from the archive `project` at `project_path` into `output_path`.
    /// `cloud_variables` has the name and id of each cloud variable, and `explicit_title` is a title that the user chose.
    pub fn new<'a>(
        project: &[u8],
        project_path: Option<&Path>,
        output_path: Option<&Path>,
        explicit_title: Option<&str>,
        cloud_variables: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        /// The editor's ids start with this many random characters. Generators often use the name or a counter.
        const RANDOM_ID_LENGTH: usize = 20;
        let [project_path, output_path] = [project_path, output_path].map(|path| path.and_then(canonicalize));
        let mut keys = BTreeSet::from([create_key(&[b"contents", project])]);
        if let (Some(project_path), Some(output_path)) = (&project_path, &output_path) {
            keys.insert(create_key(&[b"paths", project_path, output_path]));
        }
        // Unrelated games often have one of these in common, so each counts only together with a variable's id.
        let weak_identifiers = [project_path.as_deref(), output_path.as_deref(), explicit_title.map(str::as_bytes)];
        for (name, id) in cloud_variables {
            keys.extend(weak_identifiers.iter().flatten().map(|identifier| create_key(&[identifier, id.as_bytes()])));
            if id.replace(name, "").len() >= RANDOM_ID_LENGTH {
                keys.insert(create_key(&[b"variable", name.as_bytes(), id.as_bytes()]));
            }
        }
        Self(keys)
    }

    /// Derives the keys of the project with `contents` that is played from `path`, which may be standard input or a pipe.
    pub(crate) fn for_project(contents: &[u8], path: &Path) -> Self {
        let is_stored = !crate::files::is_stdio(path) && (path.is_file() || path.is_dir());
        let path_key = canonicalize(path).filter(|_| is_stored).map(|path| create_key(&[b"path", &path]));
        Self(path_key.into_iter().chain([create_key(&[b"contents", contents])]).collect())
    }

    /// Adds a key for the project's stored `namespace`, if it is one that the editor generated at random.
    pub(super) fn add_namespace(&mut self, namespace: &str) {
        if namespace.len() == 16 && namespace.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            self.0.insert(create_key(&[b"namespace", namespace.as_bytes()]));
        }
    }

    pub(super) fn count_shared(&self, other: &Self) -> usize {
        self.0.intersection(&other.0).count()
    }
}
