//! `JSON.parse` and `JSON.stringify`. Rust's JSON libraries reject lone surrogates and order keys differently.
//!
//! No tree is built. A value is kept in *normal form*, which is the text that `JSON.stringify` would print for it. So a
//! nested value is a slice, an edit is a splice, and no function recurses.
//!
//! `JSON.parse` can return three numbers that `JSON.stringify` cannot print: -0 and the infinities. The normal form has
//! a control character for each, which [`finish`] replaces.
//!
//! ```
//! use scratch_strings::json::{Document, Json};
//!
//! let encode = |string: &str| string.encode_utf16().collect::<Vec<_>>();
//! let mut document = Document::parse(&encode(r#"{ "b": 1.0, "1": [] }"#)).unwrap();
//! document.set_member(&encode("a"), &Json::Bool(true));
//! assert_eq!(document.text(), encode(r#"{"1":[],"b":1,"a":true}"#));
//! ```

mod document;
mod parser;
mod syntax;
mod value;

pub use document::Document;
pub use syntax::{finish, parse_array_index, print_array, print_string};
pub use value::{Json, JsonError};
