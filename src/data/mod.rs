//! From tables to numbers: column roles, encoding, splits and the built-in data.

mod blocks;
mod builtin;
mod encoder;
mod examples;
mod folds;
mod margins;
mod proben1;
mod roles;
mod samples;
mod screen;
mod twins;

pub use builtin::Builtin;
pub use encoder::Standardiser;
pub(crate) use encoder::{
    CategoryCoding, Coding, Encoder, Features, Form, Input, Logarithms, NumberCoding, Source, Target, scale_of,
};
pub use examples::{Examples, Partition};
pub(crate) use examples::{distinct_rows, first_equal_rows};
pub(crate) use folds::Folds;
pub use roles::Roles;
pub use samples::Samples;
