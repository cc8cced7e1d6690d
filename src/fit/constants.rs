//! The default fit's settings. None belongs to one table; `benches/run outside` shows what a change is worth.
//!
//! Priors and step lengths stand beside their equations. N is the number of training rows.

/// An error under this many standard deviations of the target is rounding.
pub const EXACT: f64 = 1e-7;

/// A step must lower the held-out error by this share to renew a family's patience.
pub const GAIN: f64 = 0.003;

/// The most rows for the methods whose cost grows faster than the rows.
pub const SEARCH_ROWS: usize = 12_000;

pub mod preparation {
    /// The rows that the pilot trains on, and those that it is judged on.
    pub const PILOT_ROWS: usize = 250;
    pub const JUDGED_ROWS: usize = 2000;
    /// The log likelihood that each row must gain for the logarithm to be taken.
    pub const LOGARITHM_GAIN: f64 = 0.1;
    /// Up to this many targets get a network each. More share one with those that are like them.
    pub const SEPARATE_TARGETS: usize = 6;
}

pub mod teachers {
    /// Quadratics and grown and thinned networks pay up to so many rows, and the networks also under this error.
    pub const SHORT: usize = 300;
    pub const PRECISE: f64 = 0.15;
    pub const MOST_GROWN: usize = 48;
    /// The least rows for these teachers.
    pub const TREES_FROM: usize = 30;
    pub const PERCEPTRON_FROM: usize = 100;
    /// A polynomial's path, on standardised inputs.
    pub const PENALTIES: [f64; 11] = [1e4, 1e3, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.01];
    /// The rows that a long table starts with.
    pub const FIRST_ROWS: usize = 50_000;
    /// A teacher with less weight than this is not worth asking.
    pub const LEAST_WEIGHT: f64 = 0.04;
    /// The least strength of the prior that keeps the teachers' weights apart from zero.
    pub const LEAST_PRIOR: f64 = 0.15;
    /// A teacher is heard up to so many of its held-out errors from the median of all.
    pub const REACH: f64 = 5.0;
    /// The share that the folds' teachers keep beside those on all rows.
    pub const SAY_OF_FOLDS: f64 = 0.5;
    pub const SAY_OF_ONE_FOLD: f64 = 0.3;
}

pub mod matern {
    /// The most ramps in a curve.
    pub const RAMPS: usize = 8;
    /// The most rows in a block of the likelihood; and for each round of tuning, the blocks and the iterations.
    pub const BLOCK: usize = 280;
    pub const TUNING: [(usize, usize); 2] = [(2, 12), (14, 20)];
    /// Fewer rows than this are tuned for longer, and may get a smoother kernel.
    pub const FEW_ROWS: usize = 100;
    /// More rows than this are cut into cells, whose halves overlap by a share.
    pub const EXACT_ROWS: usize = 2000;
    pub const CELL: usize = 1000;
    pub const OVERLAP: f64 = 0.1;
    pub const MOST_ROWS: usize = 20_000;
}

pub mod trees {
    pub const RATE: f64 = 0.07;
    pub const MOST_ROUNDS: usize = 1100;
    /// Times log₂ N.
    pub const DEPTH: f64 = 0.62;
    pub const BINS: usize = 255;
    /// The longest stretch of rows that one tree draws from.
    pub const MOST_ROWS: usize = 50_000;
    /// What a tree draws of the rows, and a split of the inputs.
    pub const ROW_SHARE: f64 = 0.7;
    pub const INPUT_SHARE: f64 = 0.5;
}

pub mod perceptron {
    pub const WIDTH: usize = 64;
    pub const ROWS_A_RAMP: usize = 400;
    pub const MOST_RAMPS: usize = 16;
    /// The most values of its first layer that are held at once.
    pub const MOST_VALUES: usize = 25_000_000;
    /// The most batches, times √N.
    pub const STEPS: f64 = 60.0;
    pub const RATE: f32 = 0.006;
    pub const DECAY: f32 = 0.03;
}

/// A pair of values is for short and for long tables.
pub mod lessons {
    pub const LONG: usize = 2000;
    /// Times N.
    pub const BLENDS: [f64; 2] = [12.0, 5.0];
    pub const MOST_BLENDS: usize = 40_000;
    /// The teachers bring what further rows have to say.
    pub const MOST_ROWS: usize = 200_000;
    /// The most that a teacher is asked at once.
    pub const AT_ONCE: usize = 1 << 16;
    /// The share that a row's own target has in its lesson.
    pub const SAY: [f64; 2] = [0.3, 0.5];
    /// A partner is the nearest of so many draws from a cell of so many rows.
    pub const TRIES: usize = 16;
    pub const CELL: usize = 400;
    /// How often a blend copies an input whose values never repeat, and one whose values always do.
    pub const COPIED: [f64; 2] = [0.3, 0.9];
}

pub mod student {
    /// The units at the start, times √N, unless they or their axes in all would be too many.
    pub const UNITS: f64 = 3.0;
    pub const MOST_UNITS: usize = 240;
    pub const MOST_TERMS: usize = 3600;
    pub const DIRECTIONS: usize = 4;
    pub const RAMPS: usize = 8;
    /// Batches for each size, times √N, on short and on long tables.
    pub const STEPS: [f64; 2] = [50.0, 60.0];
    pub const RATE: f32 = 0.02;
    /// Units are born in waves, each the best of a few whose factors exceed the usual by these logarithms.
    pub const WAVES: usize = 3;
    pub const TRIES: usize = 4;
    pub const NARROWING: std::ops::Range<f32> = -0.3..1.5;
    /// The batches that births and pruning look at.
    pub const BIRTH_BATCHES: usize = 128;
    pub const PRUNING_BATCHES: usize = 32;
    /// The share of its bytes that one pruning leaves.
    pub const KEPT_SHARE: f64 = 0.83;
    /// The share of the loss from a change to one unit that the others do not make up for.
    pub const UNSHARED_LOSS: f64 = 0.5;
}

pub mod choice {
    /// The power of the size by which an error is multiplied.
    pub const SIZE_POWER: f64 = 0.004;
    /// A polynomial keeps up within this factor of the best error, and so many standard errors.
    pub const LUCK: (f64, f64) = (1.1, 1.2);
    pub const LUCK_OF_THE_MEAN: (f64, f64) = (1.25, 2.0);
}

pub mod taming {
    /// The rows on which rounding is estimated, and the factor that makes the estimate a bound.
    pub const ROWS: usize = 64;
    pub const MARGIN: f64 = 1.5;
    /// The most that its weights may move a probability. The rest of the allowance is for the rounding of the inputs.
    pub const PROBABILITY: f64 = 1e-3;
    /// What a tamed network keeps to spare, since other rows will judge it.
    pub const HEADROOM: f64 = 1.2;
    /// Its units are so many times narrower, and it learns at so many points, plus so many a unit.
    pub const NARROWING: f64 = 2.0;
    pub const BLENDS: (usize, usize) = (200, 3);
}

pub mod noise {
    pub const DEPTH: usize = 4;
    /// The student's units at the start and its bytes, on short and on long tables.
    pub const STUDENT: [(usize, usize); 2] = [(6, 512), (16, 1024)];
}
