//! The other ways into a fit: studies, linfa's traits, and each algorithm's own settings.

pub mod baseline;
pub mod learner;
pub mod linfa;
mod settings;
