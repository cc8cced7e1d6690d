//! Tables, numeric examples and the built-in data.

mod builtin;
mod examples;
mod proben1;
mod table;

pub use builtin::Builtin;
pub(crate) use examples::distinct_rows;
pub use examples::{Examples, Partition};
pub use table::{Table, Values};
