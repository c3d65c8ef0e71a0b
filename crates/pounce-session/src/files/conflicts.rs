//! Rejects a command in which an output is one of the inputs or another output.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use file_id::FileId;

use super::destination::{Destination, get_regular_file_id, is_stdio};
use crate::error::Error;

/// What makes two paths the same file, whatever their spelling and links.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Existing(FileId),
    /// The canonical path of a file that does not exist yet.
    New(PathBuf),
}

impl Identity {
    fn from_canonical_path(path: PathBuf) -> Self {
        let ignores_case = cfg!(any(windows, target_os = "macos"));
        let to_new =
            || Self::New(if ignores_case { path.to_string_lossy().to_lowercase().into() } else { path.clone() });
        get_regular_file_id(&path).map_or_else(to_new, Self::Existing)
    }
}

/// The files that a command reads and writes.
///
/// The running executable and a redirected standard input always count as inputs, and a redirected standard output or
/// standard error as outputs. Devices and pipes may be named any number of times.
#[derive(Clone, Debug, Default)]
pub struct FileSet {
    inputs: Vec<PathBuf>,
    projects: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

impl FileSet {
    /// Adds files that the command reads.
    pub fn add_inputs(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        self.inputs.extend(paths.into_iter().map(|path| path.as_ref().to_owned()).filter(|path| !is_stdio(path)));
        self
    }

    /// Adds the project at `path`, with the asset files of an unpacked one.
    pub fn add_project(&mut self, path: &Path) -> &mut Self {
        self.projects.extend((!is_stdio(path)).then(|| path.to_owned()));
        self
    }

    /// Adds files that the command writes.
    pub fn add_outputs(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        self.outputs.extend(paths.into_iter().map(|path| path.as_ref().to_owned()));
        self
    }

    /// Returns whether one of the outputs is `-`.
    pub fn writes_to_stdout(&self) -> bool {
        self.outputs.iter().any(|path| is_stdio(path))
    }

    /// Fails if an output is an input or another output. Call it before any output is created.
    pub fn check(&self) -> Result<(), Error> {
        let outputs = self.identify_outputs()?;
        if outputs.keys().all(|identity| matches!(identity, Identity::New(_))) {
            return Ok(());
        }
        let project_files = self.projects.iter().flat_map(|path| sb3_loader::list_source_files(path));
        let implicit_inputs = [PathBuf::from("/dev/stdin")].into_iter().chain(std::env::current_exe());
        for input in project_files.chain(self.inputs.iter().cloned()).chain(implicit_inputs) {
            if let Some(output) = get_regular_file_id(&input).and_then(|id| outputs.get(&Identity::Existing(id))) {
                return Err(Error::OutputIsInput { output: output.clone(), input: input.display().to_string() });
            }
        }
        Ok(())
    }

    /// Returns the name of each output that is or will be a regular file, by its identity.
    fn identify_outputs(&self) -> Result<HashMap<Identity, String>, Error> {
        let mut names = HashMap::new();
        for (path, name) in [("/dev/stderr", "standard error"), ("/dev/stdout", "standard output")] {
            names.extend(get_regular_file_id(path).map(|id| (Identity::Existing(id), name.to_owned())));
        }
        let mut stdout_path = None;
        for path in &self.outputs {
            let name = || path.display().to_string();
            let previous_name = match Destination::resolve(path) {
                // Outputs named /dev/stdout are concatenated, but `-` claims the stream for itself.
                Ok(Destination::Stdout) => stdout_path
                    .replace(path)
                    .filter(|previous| is_stdio(previous) || is_stdio(path))
                    .map(|previous| previous.display().to_string()),
                Ok(Destination::Stream) => {
                    get_regular_file_id(path).and_then(|id| names.insert(Identity::Existing(id), name()))
                }
                Ok(Destination::File(canonical)) => names.insert(Identity::from_canonical_path(canonical), name()),
                // A path that does not resolve is reported when the output is created.
                Ok(Destination::Stderr) | Err(_) => None,
            };
            if let Some(first) = previous_name {
                return Err(Error::DuplicateOutput { first, second: name() });
            }
        }
        Ok(names)
    }
}
