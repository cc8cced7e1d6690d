//! Costly runs: where to start them, which to make next, and what a model of them says.

mod space;

mod design;

mod runs;
mod warp;

mod surrogate;

mod search;

mod acquisition;

mod suggestion;

mod suggest;

mod factors;

mod separable;

mod sobol;
mod tilted;

mod contributions;
mod explain;

pub use self::explain::{Explanation, Indices, Interaction, Pair};
pub use self::space::Space;
pub use self::suggest::Suggest;
pub(crate) use self::suggestion::Slice;
pub use self::suggestion::Suggestion;
