//! TurboWarp's Zip extension. A block that is asynchronous in TurboWarp takes effect at once, and ends in the next frame.

mod archive;
mod format;
mod notation;

use indexmap::IndexMap;
use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Number};
use scratch_blocks::results::{Deferred, Sleep, StringValue};
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program, StringContext};
use scratch_strings::json::{self, JsonError};
use scratch_strings::utf16;
use scratch_value::{Value, math};

use self::archive::{Archive, Entry, add_trailing_slash};
use self::notation::Notation;
use crate::javascript;
use crate::javascript::date::{self, DAY_MILLISECONDS, Fields};

scratch_blocks::menu! {
    /// A property of a file or a directory.
    enum Metadata (ignores_case: false) {
        Name = "name", Path = "path", Directory = "folder", Date = "modification date",
        LongDate = "long modification date", Days = "modified days since 2000", Timestamp = "unix modified timestamp",
        Comment = "comment",
    }
}

scratch_blocks::blocks! {
    trait ZipBlocks for TurboWarp {
        cst1229zip_createEmptyAs(Global, NAME: Any): "create empty archive named {}";
        cst1229zip_openAs(Global, TYPE: Notation, DATA: Any, NAME: Any) -> Sleep: "open archive from zip {} {} named {}";
        cst1229zip_createEmpty(Global): "create empty archive named \"archive\"";
        cst1229zip_open(Global, TYPE: Notation, DATA: Any) -> Sleep: "open zip from {} {} named \"archive\"";
        cst1229zip_getZip(Global, TYPE: Notation, COMPRESSION: Number) -> Deferred: "output zip type {} compression level {}";
        cst1229zip_close(Global): "remove current archive";
        cst1229zip_isOpen(ReadGlobal) -> bool: "archive is open?";
        cst1229zip_isError(ReadGlobal) -> bool: "error opening archive?";
        cst1229zip_currentArchive(Global) -> StringValue: "current archive name" + IDEMPOTENT;
        cst1229zip_listArchives(Global) -> StringValue: "currently open archives" + IDEMPOTENT;
        cst1229zip_goToArchive(Global, NAME: Any): "switch to archive named {}";
        cst1229zip_closeAll(Global): "remove all archives";
        cst1229zip_exists(ReadGlobal, OBJECT: Any) -> bool: "{} exists?";
        cst1229zip_writeFile(Global, FILE: Any, CONTENT: Any, TYPE: Notation) -> Sleep: "write file {} content {} type {}";
        cst1229zip_renameFile(Global, FROM: Any, TO: Any): "rename {} to {}";
        cst1229zip_copyFile(Global, FROM: Any, TO: Any): "copy {} to {}";
        cst1229zip_copyFileToArchive(Global, FROM: Any, FROMARCHIVE: Any, TO: Any, TOARCHIVE: Any):
            "copy {} in {} to {} in {}";
        cst1229zip_deleteFile(Global, FILE: Any): "delete {}";
        cst1229zip_getFile(Global, FILE: Any, TYPE: Notation) -> Deferred: "file {} as {}";
        cst1229zip_setFileMeta(Global, META: Metadata, FILE: Any, VALUE: Any): "set {} of {} to {}";
        cst1229zip_getFileMeta(Global, META: Metadata, FILE: Any) -> Value: "{} of {}" + IDEMPOTENT;
        cst1229zip_createDir(Global, DIR: Any): "create directory {}";
        cst1229zip_goToDir(Global, DIR: Any): "go to directory {}";
        cst1229zip_getDir(Global, DIR: Any) -> StringValue: "contents of directory {}" + IDEMPOTENT;
        cst1229zip_currentDir(Global) -> StringValue: "current directory path" + IDEMPOTENT;
        cst1229zip_setComment(Global, COMMENT: Any): "set archive comment to {}";
        cst1229zip_getComment(Global) -> StringValue: "archive comment" + IDEMPOTENT;
        cst1229zip_normalizePath(Allocating, PATH: Any, ORIGIN: Any) -> StringValue: "path {} from {}";
    }
}

#[derive(Default)]
pub(crate) struct Zip {
    archives: IndexMap<String, Archive>,
    /// The name of the current archive.
    current: Option<String>,
    has_error: bool,
}

pub(crate) fn create(_: &Program) -> Zip {
    Zip::default()
}

impl Extension for Zip {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "cst1229zip",
        name: "Zip",
        path: "CST1229/zip.js",
        differences: "Only `data:` URLs can be opened. A written archive has the same contents but other bytes. An asynchronous block always takes one frame, and a copy none. Dates are in US English. A rare file extension may get another media type.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn byte_count(&self) -> usize {
        self.archives.iter().map(|(name, archive)| name.len() + archive.byte_count()).sum()
    }
}

const DEFAULT_NAME: &str = "archive";

fn get_current(context: &GlobalContext) -> Option<&Archive> {
    let zip = context.extension::<Zip>();
    zip.archives.get(zip.current.as_ref()?)
}

/// Returns the name and the entry at `path` in the current archive.
fn find_entry(context: &GlobalContext, path: Value) -> Option<(&str, &Entry)> {
    let archive = get_current(context)?;
    archive.find(&archive.resolve(&context.heap().to_string(path))?)
}

/// Calls `edit` on the archive called `name`, if it exists. It is out of `context` meanwhile.
fn edit_archive(
    context: &mut GlobalContext,
    name: &str,
    edit: impl FnOnce(&mut GlobalContext, &mut Archive) -> Option<()>,
) {
    if let Some(mut archive) = context.extension_mut::<Zip>().archives.get_mut(name).map(std::mem::take) {
        edit(context, &mut archive);
        context.extension_mut::<Zip>().archives[name] = archive;
    }
}

fn edit_current(context: &mut GlobalContext, edit: impl FnOnce(&mut GlobalContext, &mut Archive) -> Option<()>) {
    if let Some(name) = context.extension::<Zip>().current.clone() {
        edit_archive(context, &name, edit);
    }
}

/// Makes `archive` the current one, under `name`. Sets the error flag instead if either is missing.
fn add_archive(context: &mut GlobalContext, name: String, archive: Option<Archive>) {
    context.reserve_memory(size_of::<Archive>() + name.len());
    let zip = context.extension_mut::<Zip>();
    zip.has_error = name.is_empty() || archive.is_none();
    if let Some(archive) = archive.filter(|_| !zip.has_error) {
        zip.archives.insert(name.clone(), archive);
        zip.current = Some(name);
    }
}

fn open_archive(context: &mut GlobalContext, notation: Option<Notation>, data: Value, name: String) -> Sleep {
    let string = context.heap().to_string(data);
    let file = match notation {
        Some(Notation::Base64) => javascript::decode_data_url(&format!("data:;base64,{string}")),
        Some(Notation::Url | Notation::DataUrl) => javascript::decode_data_url(&string),
        Some(notation @ (Notation::Hex | Notation::Binary)) => notation.parse_digits(&string),
        _ => Some(context.heap().text(data).units().iter().map(|unit| unit as u8).collect()),
    };
    let zip = context.extension_mut::<Zip>();
    (zip.current, zip.has_error) = (None, name.is_empty());
    // Invalid digits do not count as an error.
    if !zip.has_error && (file.is_some() || !matches!(notation, Some(Notation::Hex | Notation::Binary))) {
        let archive = file.and_then(|file| format::read_archive(context, &file));
        add_archive(context, name, archive);
    }
    context.sleep_until_next_frame()
}

fn copy_entries(context: &mut GlobalContext, [from, to]: [Value; 2], source: &str, destination: &str) -> Option<()> {
    let ([from, to], archives) =
        ([from, to].map(|path| context.heap().to_string(path)), &context.extension::<Zip>().archives);
    let transfer = archives.get(source)?.plan_transfer(&from, archives.get(destination)?, &to)?;
    (source != destination || transfer.from != transfer.to)
        .then(|| edit_archive(context, destination, |context, archive| archive.add_copies(context, transfer)))
}

fn print_names<'a>(context: &StringContext, names: impl Iterator<Item = &'a str>) -> Result<Vec<u16>, JsonError> {
    json::print_array(names, context.max_string_length(), |name, output| {
        json::print_string(&utf16::encode(name), output)
    })
    .ok_or(JsonError::TooLong)
}

/// Returns the timestamp of the start of 2000 in local time.
fn get_year_2000(context: &mut GlobalContext) -> f64 {
    date::convert_from_local(context, date::compose_utc(2000, 1, 1))
}

/// Formats `timestamp` for the locale `en-US`.
fn format_date(context: &mut GlobalContext, timestamp: f64, is_long: bool) -> String {
    Fields::from_local(context, timestamp).map_or("Invalid Date".to_owned(), |Fields { year, civil }| {
        let (day, separator) = if is_long { ("%A, %B %-d, ", " at ") } else { ("%-m/%-d/", ", ") };
        format!("{}{year}{separator}{}", civil.strftime(day), civil.strftime("%-I:%M:%S %p"))
    })
}

impl ZipBlocks<GlobalContext> for Zip {
    fn cst1229zip_createEmptyAs(context: &mut GlobalContext, name: Value) {
        add_archive(context, context.heap().to_string(name), Some(Archive::default()));
    }

    fn cst1229zip_openAs(context: &mut GlobalContext, notation: Option<Notation>, data: Value, name: Value) -> Sleep {
        open_archive(context, notation, data, context.heap().to_string(name))
    }

    fn cst1229zip_createEmpty(context: &mut GlobalContext) {
        add_archive(context, DEFAULT_NAME.to_owned(), Some(Archive::default()));
    }

    fn cst1229zip_open(context: &mut GlobalContext, notation: Option<Notation>, data: Value) -> Sleep {
        open_archive(context, notation, data, DEFAULT_NAME.to_owned())
    }

    fn cst1229zip_getZip(context: &mut GlobalContext, notation: Option<Notation>, level: f64) -> Deferred {
        let Some((archive, notation)) =
            get_current(context).zip(notation.filter(|&notation| notation != Notation::Url))
        else {
            return context.report_next_frame(Value::EMPTY);
        };
        let value = match format::write_archive(archive, math::round(level).min(9.0) as u8) {
            None => Value::UNDEFINED,
            Some(file) if matches!(notation, Notation::Text | Notation::String) => {
                context.alloc_utf16(&file.into_iter().map(u16::from).collect::<Vec<_>>()).into()
            }
            Some(file) => notation.alloc_encoded(context, &file, "application/zip").into(),
        };
        context.report_next_frame(value)
    }

    fn cst1229zip_close(context: &mut GlobalContext) {
        let zip = context.extension_mut::<Self>();
        zip.current.take().and_then(|name| zip.archives.shift_remove(&name));
    }

    fn cst1229zip_isOpen(context: &GlobalContext) -> bool {
        get_current(context).is_some()
    }

    fn cst1229zip_isError(context: &GlobalContext) -> bool {
        context.extension::<Self>().has_error
    }

    fn cst1229zip_currentArchive(context: &mut GlobalContext) -> StringValue {
        let name = context.extension::<Self>().current.clone();
        context.alloc_str(&name.unwrap_or_default())
    }

    fn cst1229zip_listArchives(context: &mut GlobalContext) -> StringValue {
        let mut names: Vec<_> = context.extension::<Self>().archives.keys().map(String::as_str).collect();
        names.sort_by_cached_key(|name| archive::rank_name(name));
        let text = print_names(context, names.into_iter());
        javascript::alloc_json(context, text)
    }

    fn cst1229zip_goToArchive(context: &mut GlobalContext, name: Value) {
        let name = context.heap().to_string(name);
        let zip = context.extension_mut::<Self>();
        if name.is_empty() || zip.archives.contains_key(&name) {
            zip.current = Some(name).filter(|name| !name.is_empty());
        }
    }

    fn cst1229zip_closeAll(context: &mut GlobalContext) {
        let zip = context.extension_mut::<Self>();
        (zip.archives, zip.current) = Default::default();
    }

    fn cst1229zip_exists(context: &GlobalContext, path: Value) -> bool {
        find_entry(context, path).is_some()
    }

    fn cst1229zip_writeFile(
        context: &mut GlobalContext,
        path: Value,
        data: Value,
        notation: Option<Notation>,
    ) -> Sleep {
        edit_current(context, |context, archive| {
            let path = archive.resolve(&context.heap().to_string(path)).filter(|path| !path.ends_with('/'))?;
            let data = context.heap().to_string(data);
            let contents = match notation? {
                Notation::Text => Some(data.into_bytes()),
                Notation::String => return None,
                Notation::Url => Some(javascript::decode_data_url(&data)?),
                Notation::DataUrl => notation::decode_padded_base64(&data[data.find(',').unwrap_or(0)..]),
                Notation::Base64 => notation::decode_padded_base64(&data),
                digits @ (Notation::Hex | Notation::Binary) => Some(digits.parse_digits(&data)?),
            };
            archive.insert_with_parents(context, &path[1..], Entry::new(contents.map(Into::into)))
        });
        context.sleep_until_next_frame()
    }

    fn cst1229zip_renameFile(context: &mut GlobalContext, from: Value, to: Value) {
        let [from, to] = [from, to].map(|path| context.heap().to_string(path));
        edit_current(context, |context, archive| archive.rename(context, archive.plan_transfer(&from, archive, &to)?));
    }

    fn cst1229zip_copyFile(context: &mut GlobalContext, from: Value, to: Value) {
        if let Some(name) = context.extension::<Self>().current.clone() {
            copy_entries(context, [from, to], &name, &name);
        }
    }

    fn cst1229zip_copyFileToArchive(
        context: &mut GlobalContext,
        from: Value,
        source: Value,
        to: Value,
        destination: Value,
    ) {
        let [source, destination] = [source, destination].map(|name| context.heap().to_string(name));
        if get_current(context).is_some() {
            copy_entries(context, [from, to], &source, &destination);
        }
    }

    fn cst1229zip_deleteFile(context: &mut GlobalContext, path: Value) {
        edit_current(context, |context, archive| archive.delete(&archive.resolve(&context.heap().to_string(path))?));
    }

    fn cst1229zip_getFile(context: &mut GlobalContext, path: Value, notation: Option<Notation>) -> Deferred {
        let file = find_entry(context, path).filter(|(name, _)| !name.ends_with('/'));
        let string = match file.and_then(|(name, entry)| Some((notation?, name.to_owned(), entry.contents.clone()?))) {
            Some((Notation::Text, _, contents)) => context.alloc_str(&String::from_utf8_lossy(&contents)),
            Some((notation, name, contents)) => {
                notation.alloc_encoded(context, &contents, notation::guess_media_type(&name))
            }
            None => StringValue::EMPTY,
        };
        context.report_next_frame(string.into())
    }

    fn cst1229zip_setFileMeta(context: &mut GlobalContext, metadata: Option<Metadata>, path: Value, value: Value) {
        let Some((name, mut entry)) = find_entry(context, path).map(|(name, entry)| (name.to_owned(), entry.clone()))
        else {
            return;
        };
        let number =
            if value.is_string() { context.heap().to_number(value) } else { value.plain_number().unwrap_or(0.0) };
        match metadata {
            Some(Metadata::Days) => entry.modified = date::clip(get_year_2000(context) + number * DAY_MILLISECONDS),
            Some(Metadata::Timestamp) => entry.modified = date::clip(number),
            Some(Metadata::Comment) => entry.comment = context.heap().to_string(value),
            _ => return,
        }
        edit_current(context, |context, archive| archive.insert(context, &name, entry));
    }

    fn cst1229zip_getFileMeta(context: &mut GlobalContext, metadata: Option<Metadata>, path: Value) -> Value {
        let Some((metadata, (name, entry))) = metadata.zip(find_entry(context, path)) else { return Value::EMPTY };
        let (modified, stem) = (entry.modified, if entry.is_directory { name.trim_suffix('/') } else { name });
        let (directory, base_name) = stem.split_at(stem.rfind('/').map_or(0, |offset| offset + 1));
        let string = match metadata {
            Metadata::Name => base_name.to_owned(),
            Metadata::Path => format!("/{name}"),
            Metadata::Directory => format!("/{directory}"),
            Metadata::Date | Metadata::LongDate => format_date(context, modified, metadata == Metadata::LongDate),
            Metadata::Days => return ((modified - get_year_2000(context)) / DAY_MILLISECONDS).into(),
            Metadata::Timestamp => return modified.into(),
            Metadata::Comment => entry.comment.clone(),
        };
        context.alloc_str(&string).into()
    }

    fn cst1229zip_createDir(context: &mut GlobalContext, path: Value) {
        edit_current(context, |context, archive| {
            let path = add_trailing_slash(archive.resolve(&context.heap().to_string(path))?);
            archive.find(&path[1..]).is_none().then(|| archive.create_directories(context, &path[1..]))?
        });
    }

    fn cst1229zip_goToDir(context: &mut GlobalContext, path: Value) {
        edit_current(context, |context, archive| {
            let path = add_trailing_slash(archive.resolve(&context.heap().to_string(path))?);
            (path == "/" || archive.find(&path).is_some()).then(|| archive.directory = path)
        });
    }

    fn cst1229zip_getDir(context: &mut GlobalContext, path: Value) -> StringValue {
        let text = get_current(context).and_then(|archive| {
            let path = archive.resolve(&add_trailing_slash(context.heap().to_string(path)))?;
            let prefix = (path == "/" || archive.find(&path).is_some()).then_some(&path[1..])?;
            let children = archive.list(prefix).into_iter().filter_map(|(name, entry)| {
                Some(&name[prefix.len()..])
                    .filter(|rest| !rest.is_empty() && rest.matches('/').count() <= entry.is_directory.into())
            });
            Some(print_names(context, children))
        });
        javascript::alloc_json(context, text.unwrap_or(Err(JsonError::Exception)))
    }

    fn cst1229zip_currentDir(context: &mut GlobalContext) -> StringValue {
        let path = get_current(context).map(|archive| archive.directory.clone());
        context.alloc_str(&path.unwrap_or_default())
    }

    fn cst1229zip_setComment(context: &mut GlobalContext, comment: Value) {
        edit_current(context, |context, archive| {
            archive.comment = context.heap().to_string(comment);
            context.reserve_memory(archive.comment.len()).then_some(())
        });
    }

    fn cst1229zip_getComment(context: &mut GlobalContext) -> StringValue {
        let comment = get_current(context).map(|archive| archive.comment.clone());
        context.alloc_str(&comment.unwrap_or_default())
    }

    fn cst1229zip_normalizePath(context: &mut StringContext, path: Value, origin: Value) -> StringValue {
        let [origin, path] = [origin, path].map(|path| context.heap().to_string(path));
        context.alloc_str(&archive::resolve_path(&origin, &path).unwrap_or_default())
    }
}
