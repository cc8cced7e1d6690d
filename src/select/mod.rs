//! Choosing among networks: fronts, criteria, tuning and growth.

mod front;
mod growth;
pub mod pareto;
mod ridge;
mod tuning;
mod widths;

pub use front::{Candidate, Front, ParetoSearch, WidthCurve};
pub use growth::{Grown, Growth, GrowthStep};
pub use ridge::{Criterion, RidgeFit, RidgeSearch};
pub use tuning::{RegularizationSearch, Trial, Tuning};
