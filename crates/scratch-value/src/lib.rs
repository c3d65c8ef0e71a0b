//! Scratch's values, and the rules for casting, comparing and storing them.
//!
//! A [`Value`] is eight bytes and `Copy`. A string that does not fit in one lives in a [`Heap`], so every operation
//! that may read a string is a method of the heap.
//!
//! Invariants:
//!
//! - Strings are immutable sequences of UTF-16 code units. How one is stored never changes a result.
//! - A string of up to six Latin-1 code units, none of them NUL, is always inline. Generated code relies on that.
//! - A heap string is valid in the heap that allocated it, until a collection whose roots omit it. Using any other
//!   handle panics or reads another string, and is never undefined behaviour.
//! - The only `unsafe` code is in [`List`], whose header generated code writes, and one conversion in [`math`].
//!
//! ```
//! use scratch_value::{Heap, Value};
//!
//! let mut heap = Heap::default();
//! let hex = heap.alloc_str("0x10");
//! assert!(heap.equals(hex, Value::number(16.0)));
//! let joined = heap.join(hex, Value::TRUE);
//! assert_eq!(heap.to_string(joined), "0x10true");
//! ```

mod case;
mod cast;
mod compare;
mod format;
mod heap;
mod indexing;
mod join;
mod list;
pub mod math;
mod name_table;
mod observed;
mod parse;
mod rope;
mod search;
mod sharing;
mod store;
mod string;
mod value;

pub use cast::ListIndex;
pub use heap::{Heap, Marker};
pub use list::List;
pub use name_table::NameTable;
pub use observed::ObservedProperties;
pub use parse::{is_js_space, parse_number};
pub use sharing::WorkerStrings;
pub use string::{Text, Units};
pub use value::{Value, ValueKind};
