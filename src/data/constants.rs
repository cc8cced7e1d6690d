//! The settings by which tables are encoded and divided, each with its reason.

pub mod scale {
    /// A scale is judged on so many quantiles of an input, the least and the greatest value among them.
    pub const QUANTILES: usize = 128;
    /// A bend must bring this share of the variance nearer to a normal or an even sample's.
    pub const LEAST_GAIN: f64 = 0.12;
    /// A gentler bend may leave this share more, and have so many times the offset.
    pub const SLACK: (f64, f64) = (0.03, 7.0);
    /// Tukey's outer fence: a value is far if it lies so many interquartile ranges beyond a quartile.
    pub const FENCE: f64 = 3.0;
    /// The most offsets that are tried for each bend.
    pub const OFFSETS: usize = 16;
}

pub mod inputs {
    /// A value is far if it lies this many times the width of a bend's core beyond that core.
    pub const FAR: f64 = 20.0;
    /// So few far values of an input cannot vouch for each other.
    pub const MOST_ISOLATED: usize = 2;
    /// A cycle can be told from the trend once the dates span so many periods.
    pub const LEAST_PERIODS: f64 = 1.5;
    /// The flags that a method gets if its cost grows only mildly with its inputs.
    pub const FLAGS: usize = 128;
}

pub mod pooling {
    /// A row's own coordinates come from the rows of the other parts.
    pub const PARTS: usize = 5;
    /// But a level of so many rows hardly depends on any one, and a value for each part would only be noise to a learner.
    pub const COMMON_ROWS: usize = 30;
    /// A coordinate is kept within so many standard deviations, or within what the training rows show.
    pub const LARGEST: f64 = 4.0;
    /// Rounds of backfitting; more change nothing that matters.
    pub const SWEEPS: usize = 6;
    /// The most outputs that get effects, and the most slopes for each category. Each is a further input of the teachers.
    pub const MOST_OUTPUTS: usize = 6;
    pub const MOST_SLOPES: usize = 2;
    /// Slopes are tried where they vary between levels by so many standard errors more than noise would make them.
    pub const SLOPE_EVIDENCE: f64 = 4.0;
}

pub mod folds {
    /// Up to this many blocks of rows, each is held out alone. Up to the next number of rows there are ten folds, and then five.
    pub const LEAVE_ONE_OUT: usize = 24;
    pub const TEN_FOLDS: usize = 100;
    /// Above this many rows one fold is steady enough, and five would cost too much.
    pub const ONE_FOLD_ABOVE: usize = 2000;
    /// More held-out rows than this would tell nothing more.
    pub const MOST_HELD_OUT: usize = 20_000;
}

pub mod clusters {
    /// The widest cluster, in standard deviations of any input.
    pub const WIDEST: f64 = 0.3;
    /// Twice the distance holds at least twice the pairs along any curve. Less than this factor shows empty space.
    pub const GROWTH: f64 = 1.4;
    /// Luck does not give so many close pairs for each row.
    pub const LEAST_PAIRS: f64 = 0.2;
    /// The pairs of rows that are compared, in all.
    pub const COMPARISONS: usize = 2_000_000;
}
