//! From files and tables to numbers: reading, column roles, encoding, splits and the built-in data.

mod builtin;
mod dates;
mod encoder;
mod examples;
mod field;
mod folds;
mod numbers;
mod outlier;
mod proben1;
mod read;
mod roles;
mod samples;
mod screen;
mod sheet;
mod table;
mod write;

pub use builtin::Builtin;
pub use encoder::Standardiser;
pub(crate) use encoder::{Coding, Encoder, Input, Logarithms, NumberCoding, Target};
pub use examples::{Examples, Partition};
pub(crate) use examples::{distinct_rows, first_equal_rows};
pub(crate) use field::{Content, Field, find_name, key, numbers};
pub(crate) use numbers::{Conventions, Decimal};
pub(crate) use read::Reader;
pub use roles::Roles;
pub use samples::Samples;
pub(crate) use sheet::{Raw, Sheet};
pub(crate) use table::DataFrame;
pub use table::{Table, Values};
pub(crate) use write::{CsvLine, as_written, csv, is_digits};
