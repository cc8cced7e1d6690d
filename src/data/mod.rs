//! From tables to numbers: column roles, typed inputs, encoding, folds and the built-in data.

mod builtin;
pub(crate) mod constants;
mod encoder;
mod examples;
mod folds;
mod inputs;
mod margins;
mod proben1;
mod roles;
mod samples;
mod screen;
mod standardiser;

pub use builtin::Builtin;
pub(crate) use encoder::{
    Bend, Category, Coding, Encoder, Feature, Input, Scale, Span, Target, Transform, encode, known_sorted, scale_of,
    shared_value,
};
pub use examples::{Examples, Partition};
pub(crate) use examples::{distinct_rows, first_equal_rows};
pub(crate) use folds::{Folds, Novelty};
pub(crate) use inputs::{Inputs, Levels, Pooling, Scaling, View};
pub use roles::Roles;
pub use samples::Samples;
pub use standardiser::Standardiser;
