//! One file per training algorithm: settings and examples in, a network out.

mod evidence;
mod gradient;
mod parameters;
mod projection;
mod refit;
mod regularization;
mod screen;
mod start;
mod thinning;
mod three_step;

pub(crate) use evidence::Evidence;
pub use gradient::{Epoch, GradientLearning, Rule, Training};
pub(crate) use projection::ProjectedGrowth;
pub(crate) use refit::refit_weights;
pub(crate) use regularization::{MAX_CONDITION, condition_number, kernel_matrix};
pub use regularization::{RegularizationFit, RegularizationNetwork};
pub(crate) use screen::Screen;
pub use start::NormKind;
pub(crate) use start::{cluster_centres, output_layer, rms_distance};
pub use thinning::{Thinned, Thinning, ThinningStep};
pub use three_step::ThreeStep;
