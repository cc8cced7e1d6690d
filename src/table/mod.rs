//! Files to typed columns, and back. A file imports only from those declared before it.

pub(crate) mod dates;
pub(crate) mod numbers;

mod dialect;

mod column;

pub(crate) mod field;

pub(crate) mod sheet;

mod reading;

mod frame;
mod judge;

mod write;

mod read;

pub use column::Values;
pub use dates::DateOrder;
pub use dialect::Dialect;
pub(crate) use dialect::Notation;
pub(crate) use field::{Content, Field, find_column, find_name, key, level_finder};
pub(crate) use frame::DataFrame;
pub use numbers::Decimal;
pub(crate) use read::{Proben1, Reader};
pub(crate) use reading::Reading;
pub use sheet::Table;
pub(crate) use write::{CsvLine, as_written, csv};
