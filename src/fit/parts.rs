//! The parts of the default fit that can be left out, to measure what each is worth.

/// A teacher, or a part of the student's training.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The boosted trees.
    Trees,
    /// The boosted trees that draw few inputs for each split.
    RandomisedTrees,
    /// The Matérn network.
    Matern,
    /// The perceptron.
    Perceptron,
    /// The grown networks.
    Grown,
    /// The thinned regularization networks.
    Thinned,
    /// The mixed rows that the student learns from.
    Mixup,
    /// The share of each row's own target in what the student learns.
    OwnTargets,
    /// The student's directions.
    Directions,
    /// The ramps in the student's curves.
    Ramps,
}

impl Part {
    /// Every part, with its name on the command line.
    pub const ALL: [(&'static str, Self); 10] = [
        ("trees", Self::Trees),
        ("randomised-trees", Self::RandomisedTrees),
        ("matern", Self::Matern),
        ("perceptron", Self::Perceptron),
        ("grown", Self::Grown),
        ("thinned", Self::Thinned),
        ("mixup", Self::Mixup),
        ("own-targets", Self::OwnTargets),
        ("directions", Self::Directions),
        ("ramps", Self::Ramps),
    ];
}

/// By default, all of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parts {
    left_out: [bool; Part::ALL.len()],
}

impl Parts {
    pub fn without(mut self, part: Part) -> Self {
        self.left_out[part as usize] = true;
        self
    }

    pub fn has(self, part: Part) -> bool {
        !self.left_out[part as usize]
    }
}
