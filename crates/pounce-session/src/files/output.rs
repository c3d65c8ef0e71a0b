//! Output files and directories, which appear complete or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::destination::Destination;
use super::temporary::TemporaryPath;
use crate::error::Error;
use crate::platform;

type Writer = BufWriter<Box<dyn Write + Send>>;

/// A temporary file that will replace `destination`.
struct Replacement {
    file: File,
    temporary: TemporaryPath,
    destination: PathBuf,
}

impl Replacement {
    fn create(destination: PathBuf) -> io::Result<Self> {
        // A rename ignores the permissions of the file that it replaces.
        if let Err(error) = File::options().write(true).open(&destination)
            && error.kind() == io::ErrorKind::PermissionDenied
        {
            return Err(error);
        }
        let (file, temporary) = TemporaryPath::create_file_in(destination.parent().unwrap_or(&destination))?;
        if let Ok(original) = destination.metadata() {
            platform::copy_access_rights(&original, &file)?;
        }
        Ok(Self { file, temporary, destination })
    }
}

/// An output file. A regular file is written beside its destination, which [`OutputFile::finish`] replaces while
/// preserving its mode and any symbolic link to it. A device, pipe or standard stream is written directly.
pub struct OutputFile {
    writer: Writer,
    replacement: Option<Replacement>,
    is_terminal: bool,
    path: PathBuf,
}

impl OutputFile {
    /// Opens the output `path`. An existing regular file is unchanged until [`OutputFile::finish`].
    pub fn create(path: &Path) -> Result<Self, Error> {
        let open = || {
            io::Result::Ok(match Destination::resolve(path)? {
                Destination::Stdout => Self::new(path, io::stdout(), None),
                Destination::Stderr => Self::new(path, io::stderr(), None),
                Destination::Stream => Self::new(path, File::options().append(true).open(path)?, None),
                Destination::File(destination) => {
                    let replacement = Replacement::create(destination)?;
                    Self::new(path, replacement.file.try_clone()?, Some(replacement))
                }
            })
        };
        open().map_err(Error::writing(path))
    }

    /// Opens the output `path` for binary data, which a terminal cannot receive.
    pub fn create_binary(path: &Path) -> Result<Self, Error> {
        Some(Self::create(path)?).filter(|file| !file.is_terminal).ok_or_else(|| Error::BinaryToTerminal(path.into()))
    }

    fn new(path: &Path, stream: impl Write + IsTerminal + Send + 'static, replacement: Option<Replacement>) -> Self {
        Self {
            is_terminal: stream.is_terminal(),
            writer: BufWriter::new(Box::new(stream)),
            replacement,
            path: path.into(),
        }
    }

    /// Returns whether the output is a terminal.
    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Appends what `write_contents` writes. An error names the file.
    pub fn write(&mut self, write_contents: impl FnOnce(&mut Writer) -> io::Result<()>) -> Result<(), Error> {
        write_contents(&mut self.writer).map_err(Error::writing(&self.path))
    }

    /// Makes a regular file executable by whoever may read it.
    pub fn make_executable(&self) -> Result<(), Error> {
        self.apply_to_regular_file(platform::make_executable)
    }

    /// Waits until the contents so far are on the storage device.
    pub fn sync(&mut self) -> Result<(), Error> {
        self.write(Write::flush)?;
        self.apply_to_regular_file(File::sync_data)
    }

    fn apply_to_regular_file(&self, operation: fn(&File) -> io::Result<()>) -> Result<(), Error> {
        self.replacement
            .iter()
            .try_for_each(|replacement| operation(&replacement.file))
            .map_err(Error::writing(&self.path))
    }

    /// Flushes the output, and moves a regular file to its destination.
    pub fn finish(mut self) -> Result<(), Error> {
        self.write(Write::flush)?;
        let Some(Replacement { temporary, destination, .. }) = self.replacement else { return Ok(()) };
        temporary.persist(&destination).map_err(Error::writing(&self.path))
    }

    /// Appends `contents`, and finishes the output.
    pub fn finish_with(mut self, contents: impl AsRef<[u8]>) -> Result<(), Error> {
        self.write(|writer| writer.write_all(contents.as_ref()))?;
        self.finish()
    }
}

/// An output directory, which is filled beside its destination. The destination must be absent or empty.
pub struct OutputDirectory {
    temporary: TemporaryPath,
    destination: PathBuf,
}

impl OutputDirectory {
    /// Creates the temporary directory for the output `path`.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let create = || {
            if path.exists() && !path.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
                return Err(io::Error::other("it exists and is not an empty directory"));
            }
            let destination = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let temporary = TemporaryPath::create_directory_in(destination.parent().unwrap_or(&destination))?;
            Ok(Self { temporary, destination })
        };
        create().map_err(Error::writing(path))
    }

    /// Creates the file `name` with what `write_contents` writes.
    pub fn add_file(
        &self,
        name: &str,
        write_contents: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let write = || {
            let mut writer = BufWriter::new(File::create_new(self.temporary.path().join(name))?);
            write_contents(&mut writer)?;
            writer.flush()
        };
        write().map_err(Error::writing(&self.destination))
    }

    /// Moves the directory to its destination, preserving the mode of an empty directory that is there.
    pub fn finish(self) -> Result<(), Error> {
        let Self { temporary, destination } = self;
        let replace = || {
            if let Ok(original) = destination.metadata() {
                fs::set_permissions(temporary.path(), original.permissions())?;
                fs::remove_dir(&destination)?;
            }
            temporary.persist(&destination)
        };
        replace().map_err(Error::writing(&destination))
    }
}
