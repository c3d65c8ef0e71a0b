//! The symbol map from which Linux's `perf` names generated code.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use pounce_core::Player;

use crate::console;
use crate::files::TemporaryPath;

/// Writes `/tmp/perf-PID.map` for the code that `player` has generated, and reports the outcome on standard error.
pub fn write_perf_map(player: &Player) {
    let path = PathBuf::from(format!("/tmp/perf-{}.map", std::process::id()));
    match write_map_file(player, &path) {
        Ok(()) => console::report("note", format_args!("the symbols of generated code are in {}", path.display())),
        Err(error) => console::report("warning", format_args!("cannot write {}: {error}", path.display())),
    }
}

/// Another user may have put a symbolic link at `path`, so it is replaced and never followed.
fn write_map_file(player: &Player, path: &Path) -> io::Result<()> {
    let (file, temporary) = TemporaryPath::create_file_in(Path::new("/tmp"))?;
    let (functions, mut writer) = (&player.compiled().plan().module().functions, io::BufWriter::new(file));
    for range in player.compilation_log().code_ranges {
        let name = console::escape_controls(&functions[range.entry.function().index()].name);
        let (start, size) = (range.addresses.start, range.addresses.end - range.addresses.start);
        writeln!(writer, "{start:x} {size:x} {name} [{}]", range.backend_name)?;
    }
    writer.flush()?;
    temporary.persist(path)
}
