//! Converts between an archive and a .zip file.

use std::io::{Cursor, Read, Write};

use scratch_runtime::StringContext;
use zip::write::FullFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

use super::archive::{Archive, Entry, add_trailing_slash};
use crate::javascript::date::{self, Fields};

/// Decompresses `file`. Returns `None` if it is invalid or encrypted, or past the memory limit.
pub(super) fn read_archive(context: &mut StringContext, file: &[u8]) -> Option<Archive> {
    let mut reader = ZipArchive::new(Cursor::new(file)).ok()?;
    let mut archive = Archive::default();
    archive.comment = String::from_utf8_lossy(reader.comment()).into_owned();
    for index in 0..reader.len() {
        let mut stored = reader.by_index(index).ok()?;
        let (size, is_directory) = (stored.size(), stored.is_dir());
        context.reserve_memory(archive.byte_count().saturating_add(usize::try_from(size).ok()?)).then_some(())?;
        let mut contents = Vec::new();
        let is_intact = stored.by_ref().take(size).read_to_end(&mut contents).is_ok_and(|length| length as u64 == size);
        let name = sanitize_name(&String::from_utf8_lossy(stored.name_raw()));
        let entry = Entry {
            is_directory,
            contents: is_intact.then(|| contents.into()),
            modified: to_timestamp(stored.last_modified().unwrap_or_default()),
            comment: stored.comment().to_owned(),
        };
        archive.insert_with_parents(context, &if is_directory { add_trailing_slash(name) } else { name }, entry)?;
    }
    Some(archive)
}

/// Drops empty and `.` segments from `name`, and resolves `..` segments. A leading slash stays.
fn sanitize_name(name: &str) -> String {
    let mut segments = Vec::new();
    for (index, segment) in name.split('/').enumerate() {
        match segment {
            ".." => drop(segments.pop()),
            "" if index == 0 => segments.push(segment),
            "" | "." => {}
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

/// JSZip takes the times in a file to be UTC.
fn to_timestamp(time: DateTime) -> f64 {
    let seconds = (u32::from(time.hour()) * 60 + u32::from(time.minute())) * 60 + u32::from(time.second());
    date::compose_utc(time.year().into(), time.month() as i8, time.day().into()) + 1000.0 * f64::from(seconds)
}

fn to_date_time(timestamp: f64) -> Option<DateTime> {
    let Fields { year, civil } = Fields::from_utc(timestamp)?;
    let [month, day, hour, minute, second] =
        [civil.month(), civil.day(), civil.hour(), civil.minute(), civil.second()].map(i8::cast_unsigned);
    DateTime::from_date_and_time(year.try_into().ok()?, month, day, hour, minute, second).ok()
}

/// Compresses `archive` at `level`, from 0 to 9. Returns `None` if an entry is damaged.
pub(super) fn write_archive(archive: &Archive, level: u8) -> Option<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer.set_comment(archive.comment.as_str()).ok()?;
    for (name, entry) in archive.list("") {
        let is_compressed = level > 0 && entry.contents.as_ref().is_some_and(|contents| !contents.is_empty());
        let options = FullFileOptions::default()
            .compression_method(if is_compressed { CompressionMethod::Deflated } else { CompressionMethod::Stored })
            .compression_level(is_compressed.then_some(level.into()))
            .last_modified_time(to_date_time(entry.modified).unwrap_or_default())
            .with_file_comment(entry.comment.as_str());
        if entry.is_directory {
            writer.add_directory(name, options).ok()?;
        } else {
            writer.start_file(name, options).ok()?;
            writer.write_all(entry.contents.as_ref()?).ok()?;
        }
    }
    Some(writer.finish().ok()?.into_inner())
}
