//! Input and output files. Everywhere, the path `-` means standard input or standard output.

mod conflicts;
mod destination;
mod image;
mod input;
mod output;
mod temporary;

pub use conflicts::FileSet;
pub use destination::{get_extension, is_stdio};
pub use input::{compile_project, load_project, read_bytes, read_recording, read_text};
pub use output::{OutputDirectory, OutputFile};
pub use temporary::TemporaryPath;
pub(crate) use temporary::remove_temporary_files;

pub use self::image::ImageFile;
