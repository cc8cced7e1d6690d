//! Each algorithm's own settings as a fit of a table.

use std::sync::Arc;

use crate::data::Samples;
use crate::error::Result;
use crate::fit::{AutoFit, Fitted};
use crate::methods::{
    GradientLearning, Growth, ParetoSearch, RegularizationNetwork, RegularizationSearch, RidgeSearch, Thinning,
    ThreeStep,
};

macro_rules! fit_by_cross_validation {
    ($($settings:ty),+) => {$(
        impl From<$settings> for AutoFit {
            fn from(settings: $settings) -> Self {
                Self::running(Arc::new(settings))
            }
        }

        impl $settings {
            /// Fits a table as [`AutoFit`] does: columns are standardised first, so widths are in standard
            /// deviations, and the error is measured on held-out rows.
            pub fn fit(&self, samples: &Samples) -> Result<Fitted> {
                AutoFit::from(self.clone()).fit(samples)
            }
        }
    )+};
}

fit_by_cross_validation!(
    ParetoSearch,
    RidgeSearch,
    RegularizationNetwork,
    RegularizationSearch,
    Thinning,
    ThreeStep,
    GradientLearning,
    Growth
);
