//! What a fit gives back: its front as models, its held-out errors, and its summary.

mod assembly;
mod fitted;
mod summary;

pub(super) use self::assembly::in_own_units;
pub use self::fitted::Fitted;
pub(crate) use self::summary::TeacherRow;
