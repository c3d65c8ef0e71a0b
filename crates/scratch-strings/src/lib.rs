//! The string functions of TurboWarp's extensions, and JavaScript's JSON.
//!
//! Invariants:
//!
//! - Strings are UTF-16, as in JavaScript, and may contain lone surrogates. The caller casts numeric arguments.
//! - No argument causes a panic. Where the extension would throw, the result is an empty string, `false` or 0.
//! - A function whose result can be many times longer than its arguments takes a `max_length` in code units, and
//!   returns `None` instead of a longer string.
//! - The caches in [`Patterns`] never change a result.
//!
//! ```
//! let encode = |string: &str| string.encode_utf16().collect::<Vec<_>>();
//! let mut patterns = scratch_strings::Patterns::default();
//! assert_eq!(patterns.split(&encode("1x2X3"), &encode("x"), 3.0), encode("3"));
//! ```

#![forbid(unsafe_code)]

mod case;
mod date;
pub mod json;
mod json_path;
mod literal;
pub mod lz_string;
mod patterns;
mod regex;
mod replacement;
mod substring;
mod uri;
pub mod utf16;

pub use case::{is_case, to_case};
pub use date::{ParsedDate, parse_date};
pub use json_path::json_path;
pub use patterns::Patterns;
pub use replacement::replace_first;
pub use substring::{index_of, letters_of, repeat, reverse, slice_code_units, starts_or_ends_with, trim, unicode_of};
pub use uri::{decode_uri_component, encode_uri_component};
