//! Finds the `script` elements of an HTML page, in linear time.

use memchr::memmem;

pub(super) struct Script<'a> {
    /// The attributes of the start tag.
    pub(super) tag: &'a [u8],
    pub(super) content: &'a [u8],
}

impl<'a> Script<'a> {
    /// Returns whether the script's content contains `text`.
    pub(super) fn contains(&self, text: &str) -> bool {
        memmem::find(self.content, text.as_bytes()).is_some()
    }

    /// Returns the value of the quoted attribute `name`.
    pub(super) fn get_attribute(&self, name: &str) -> Option<&'a [u8]> {
        find_quoted(self.tag, &format!("{name}="))
    }
}

/// Iterates over the scripts in `html` that are not in a comment. The last may be cut off.
pub(super) fn find_scripts(mut html: &[u8]) -> impl Iterator<Item = Script<'_>> {
    std::iter::from_fn(move || {
        loop {
            html = &html[memchr::memchr(b'<', html)? + 1..];
            if html.starts_with(b"!--") {
                html = split_once(html, "-->")?.1;
            } else if let Some(rest) = html.strip_prefix(b"script") {
                let (tag, rest) = split_once(rest, ">")?;
                let content;
                (content, html) = split_once(rest, "</script").unwrap_or((rest, &[]));
                return Some(Script { tag, content });
            }
        }
    })
    .fuse()
}

/// Returns the contents of the first quoted string in `text` that follows `prefix` and optional white space.
pub(super) fn find_quoted<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let mut candidates = memmem::find_iter(text, prefix).map(|offset| text[offset + prefix.len()..].trim_ascii_start());
    let (&quote, rest) = candidates.find(|rest| matches!(rest, [b'"' | b'\'', ..]))?.split_first()?;
    Some(&rest[..memchr::memchr(quote, rest).unwrap_or(rest.len())])
}

/// Returns the parts of `text` before and after the first `separator`.
pub(super) fn split_once<'a>(text: &'a [u8], separator: &str) -> Option<(&'a [u8], &'a [u8])> {
    memmem::find(text, separator.as_bytes()).map(|offset| (&text[..offset], &text[offset + separator.len()..]))
}
