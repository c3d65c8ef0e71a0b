//! The text form of the IR: printer and parser. docs/mir.md has the grammar.

mod keywords;
mod parse;
mod print;

pub use parse::ParseError;
