//! The default fit's settings. None belongs to one table; `benches/run arena outside` shows what a change is worth.
//!
//! Priors and step lengths stand beside their equations. N is the number of training rows.

/// An error under this many standard deviations of the target is rounding.
pub const EXACT: f64 = 1e-7;

/// A step must lower the held-out error by this share to renew a family's patience.
pub const GAIN: f64 = 0.003;

/// The most rows for the methods whose cost grows faster than the rows.
pub const SEARCH_ROWS: usize = 12_000;

/// A table of more rows than this is long. A pair of values is for short and for long tables.
pub const LONG: usize = 2000;

/// Up to this many targets get a network each. More share one with those that are like them.
pub const SEPARATE_TARGETS: usize = 6;

pub mod likelihood {
    /// A probability counts as at least this, so that its logarithm is finite.
    pub const LEAST_PROBABILITY: f64 = 1e-12;
    /// The gamma deviance goes on straight where a target is more than this many times its mean.
    pub const LARGEST_RATIO: f64 = 20.0;
}

pub mod score {
    /// A model is clearly worse than another if it is behind by more than so many standard errors.
    pub const LUCK: f64 = 1.0;
    /// The degrees of freedom of Student's t are the square of the held-out blocks over this, and at least so many.
    pub const FREEDOM_BLOCKS: f64 = 14.0;
    pub const LEAST_FREEDOM: f64 = 2.0;
    /// The share of the mean deviance that is added to each row's.
    pub const LEAST_SHARE: f64 = 1e-4;
    /// What is added to the mean deviance of classes, since a tenth less of next to nothing is no gain.
    pub const CLASS_FLOOR: f64 = 0.05;
}

pub mod selection {
    /// Up to this many inputs are all kept, unless they outnumber the rows. Of more, at most so many are.
    pub const UNSCREENED: usize = 48;
    pub const MOST_INPUTS: usize = 64;
    /// The rounds of the trees that rank, and the most values that they look at.
    pub const ROUNDS: usize = 48;
    pub const MOST_VALUES: usize = 25_000_000;
    /// The products that those trees are offered.
    pub const PAIRS: usize = 4;
    /// The search for them takes as many rows as the first number of multiplications allows, but at least so many, on
    /// fewer of which luck would hide a pair. It gives up where even those would pass the second.
    pub const PAIR_WORK: (f64, f64) = (5e9, 5e10);
    pub const PAIR_ROWS: usize = 250;
}

pub mod target {
    /// The least rows for a pilot, those that it trains on, and those that it is judged on.
    pub const LEAST_ROWS: usize = 5;
    pub const PILOT_ROWS: usize = 250;
    pub const JUDGED_ROWS: usize = 2000;
    /// The flags that it gets.
    pub const FLAGS: usize = 16;
    /// A row that it misses by this many of its own standard deviations is left out of its second pass.
    pub const SUSPECT: f64 = 5.0;
    /// Within this factor, a logarithm is as good as straight.
    pub const LEAST_FACTOR: f64 = 2.0;
    /// The log likelihood that a logarithm must gain: for each row, and once more in all.
    pub const LOGARITHM_GAIN: (f64, f64) = (0.1, 3.0);
}

pub mod outliers {
    /// Fewer rows than this cannot outvote one.
    pub const LEAST_ROWS: usize = 8;
    /// An error is so many times the usual residual, and so many times the target's spread; a smaller one steers nothing.
    pub const FAR: (f64, f64) = (6.0, 0.5);
    /// The tails that are tried, from Cauchy's to nearly a normal one.
    pub const FREEDOMS: [f64; 7] = [1.0, 1.5, 2.0, 3.0, 5.0, 10.0, 30.0];
    /// The logarithm of the factor over which the sizes of errors are spread, and their largest share of the rows.
    pub const LOG_SPAN: f64 = 12.0;
    pub const LARGEST_SHARE: f64 = 0.2;
    /// The log likelihood that errors must gain: odds of twenty to one.
    pub const EVIDENCE: f64 = 3.0;
    /// The rows of each kind that the mixture is fitted to.
    pub const SAMPLE: usize = 2000;
    /// The rounds of the trees that look for a pattern, and the share of a far row that they must expect.
    pub const ROUNDS: usize = 20;
    pub const EXPECTED: f64 = 0.1;
}

pub mod bounds {
    /// Fewer rows show no bound.
    pub const LEAST_ROWS: usize = 20;
    /// Rows pile up at an end if it has so many times those of the next value, one in so many of all, and so many.
    pub const PILE: (usize, usize, usize) = (3, 50, 5);
    /// Zero is out of reach for values that lie more standard deviations above it.
    pub const ZERO_WITHIN: f64 = 10.0;
    /// The width of a bound's rounded corner, in the target's spread.
    pub const CORNER: f64 = 0.05;
    /// A target of which a line leaves under this share of the variance is expected to go on.
    pub const STRAIGHT: f64 = 0.01;
}

pub mod teachers {
    /// Quadratics and grown and thinned networks pay up to so many rows, and the networks also under this error.
    pub const SHORT: usize = 300;
    pub const PRECISE: f64 = 0.15;
    /// The most features of a quadratic, units of a grown network, and flags of a grown or thinned one.
    pub const QUADRATIC_FEATURES: usize = 12;
    pub const MOST_GROWN: usize = 48;
    pub const GAUSSIAN_FLAGS: usize = 32;
    /// A thinned network within this factor of the least error is also tried on the logarithms of its inputs. It is
    /// tried on classes if the Matérn network is within the second.
    pub const CLOSE: (f64, f64) = (1.2, 1.02);
    /// The least rows for these teachers.
    pub const TREES_FROM: usize = 30;
    pub const PERCEPTRON_FROM: usize = 100;
    /// A polynomial's path, on standardised inputs.
    pub const PENALTIES: [f64; 11] = [1e4, 1e3, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.01];
    /// The rows that a long table starts with.
    pub const FIRST_ROWS: usize = 50_000;
}

pub mod stacking {
    /// So many sizes of a network stand for it together, if they are within this factor of its least error.
    pub const SIZES: (usize, f64) = (3, 1.1);
    /// A teacher with less weight than this is not worth asking.
    pub const LEAST_WEIGHT: f64 = 0.04;
    /// The least strength of the prior that keeps the weights apart from zero.
    pub const LEAST_PRIOR: f64 = 0.15;
    /// A teacher counts up to so many of its held-out errors from the median of all.
    pub const REACH: f64 = 5.0;
    /// The weight that the teachers of no, one or several folds keep beside those on all rows.
    pub const BAGGED_SHARES: [f64; 3] = [0.0, 0.3, 0.5];
    /// The most rows that a teacher is asked at once.
    pub const AT_ONCE: usize = 1 << 16;
}

pub mod matern {
    /// The flags that it gets.
    pub const FLAGS: usize = 96;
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
    /// The most rounds, times the rate.
    pub const MOST_STEPS: f64 = 77.0;
    /// Times log₂ N.
    pub const DEPTH: f64 = 0.62;
    /// The levels of a category that a split can name. With all others as one, they fit into a byte.
    pub const LEVELS: usize = 250;
    /// The longest stretch of rows that one tree draws from.
    pub const MOST_ROWS: usize = 50_000;
    /// What a tree draws of the rows.
    pub const ROW_SHARE: f64 = 0.7;
}

pub mod perceptron {
    pub const WIDTH: usize = 64;
    pub const FLAGS: usize = 128;
    pub const ROWS_A_RAMP: usize = 400;
    pub const MOST_RAMPS: usize = 16;
    /// The most values of its first layer that are held at once.
    pub const MOST_VALUES: usize = 25_000_000;
    /// The most batches, times √N.
    pub const STEPS: f64 = 60.0;
    pub const RATE: f32 = 0.006;
    pub const DECAY: f32 = 0.03;
}

pub mod transfer {
    /// Times N.
    pub const MIXES: [f64; 2] = [12.0, 5.0];
    pub const MOST_MIXES: usize = 40_000;
    /// The teachers bring what further rows have to say.
    pub const MOST_ROWS: usize = 200_000;
    /// The share that a row's own target has in what the student learns there.
    pub const OWN_SHARE: [f64; 2] = [0.3, 0.5];
    /// A partner is the nearest of so many draws from a cell of so many rows.
    pub const TRIES: usize = 16;
    pub const CELL: usize = 400;
    /// How often a mix copies an input whose values never repeat, and one whose values always do.
    pub const COPIED: [f64; 2] = [0.3, 0.9];
}

pub mod student {
    /// The units at the start, times √N, unless they or their axes in all would be too many.
    pub const UNITS: f64 = 3.0;
    pub const MOST_UNITS: usize = 240;
    pub const MOST_TERMS: usize = 3600;
    /// The most axes that a new unit reads.
    pub const UNIT_AXES: usize = 16;
    /// One for every three features, within these bounds.
    pub const DIRECTIONS: (usize, usize) = (4, 12);
    pub const RAMPS: usize = 8;
    /// The coordinates that a category starts with, as far as they leave no more than so many features in all.
    pub const COORDINATES: usize = 3;
    pub const MOST_FEATURES: usize = 64;
    /// A level of so many rows starts half as far out on a free coordinate as a common one.
    pub const ROWS_A_FREE_LEVEL: f64 = 10.0;
    /// How far a coordinate moves in a step, and the levels of a table for each batch that a step waits for.
    pub const TABLE_STRIDE: f32 = 0.3;
    pub const LEVELS_A_BATCH: usize = 256;
    /// A table of no more entries would be no shorter without some of them.
    pub const SHORT_TABLE: usize = 6;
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
    /// What is added to every size, for the code around the numbers.
    pub const CODE_BYTES: usize = 200;
    /// What each input of a screened table adds to the logarithm of the error, times N. An idle one costs four times that.
    pub const INPUT_COST: f64 = 0.125;
    /// Luck favours the best of many. The mean and any other polynomial keep up within so many standard errors.
    pub const LUCK: (f64, f64) = (2.0, 1.5);
    /// A polynomial of up to this size is simpler than any network.
    pub const SMALL_BYTES: usize = 600;
}

pub mod extrapolation {
    /// The share of an input's range, at each end, on which its trend is tested, and the most rows of a split for that.
    pub const OUTER: f64 = 0.25;
    pub const ROWS: usize = 1000;
    /// How far a model follows an input beyond its range, in such ranges.
    pub const LEAST: f64 = 0.1;
    pub const MOST_OF_A_NETWORK: f64 = 1.0;
    pub const MOST_OF_A_POLYNOMIAL: f64 = 1e6;
}

pub mod single_precision {
    /// The rows on which rounding is estimated, and the factor that makes the estimate a bound.
    pub const ROWS: usize = 64;
    pub const MARGIN: f64 = 1.5;
    /// The most that its weights may move a probability. The rest of the allowance is for the rounding of the inputs.
    pub const PROBABILITY: f64 = 1e-3;
    /// What an imitation keeps to spare, since other rows will judge it.
    pub const HEADROOM: f64 = 1.2;
    /// Its units are so many times narrower, and it learns at so many points, plus so many a unit.
    pub const NARROWING: f64 = 2.0;
    pub const POINTS: (usize, usize) = (200, 3);
}

pub mod noise {
    /// The least held-out rows that can show how the noise varies, and the most rows that it is learned from.
    pub const LEAST_ROWS: usize = 50;
    pub const MOST_ROWS: usize = 30_000;
    /// The student's units at the start and its bytes, on short and on long tables.
    pub const STUDENT: [(usize, usize); 2] = [(6, 512), (16, 1024)];
}

pub mod notes {
    /// The error at known settings is pointed out if it rests on so many rows in a hundred.
    pub const NOTED_REPEATS: usize = 3;
}
