"""The L1 paths: their data, their peer and the check of our certificates."""

import multiprocessing
import warnings
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path_gram

from harness import CORES, WIDTHS, Array, Timing, one_thread, race, require, squared_distances, table

LEAST_MULTIPLIER = 1e-4

warnings.simplefilter("ignore", ConvergenceWarning)


def design_of(x: Array, centres: Array, intercept: bool, width: float) -> Array:
    # The exponent is one product: [x, |x|², 1] times these factors.
    factors = np.vstack([-2 * centres.T, np.ones(len(centres)), (centres**2).sum(axis=1)]) * (-0.5 / width**2)
    design: Array = np.column_stack([x, (x**2).sum(axis=1), np.ones(len(x))]) @ factors
    np.exp(design, out=design)
    if intercept:
        design -= design.mean(axis=0)
    return design


def lars(x: Array, y: Array, centres: Array, intercept: bool, width: float) -> object:
    design = design_of(x, centres, intercept, width)
    correlations = design.T @ y
    least = LEAST_MULTIPLIER * np.abs(correlations).max() / len(y)
    gram = design.T @ design
    return lars_path_gram(correlations, gram, n_samples=len(y), alpha_min=least, method="lasso", max_iter=10_000)


def front(job: str, x: Array, y: Array, centres: Array, widths: Array, intercept: bool) -> Timing:
    one = partial(lars, x, y, centres, intercept)
    with multiprocessing.Pool(CORES, one_thread) as pool:
        data = {"x": x, "y": y, "centres": centres, "widths": widths}
        timing, answer = race(job, data, [lambda: list(map(one, widths)), lambda: pool.map(one, widths, 1)])
    knots, squares = answer.reshape(-1, 1 + len(centres)), squared_distances(x, centres)
    targets = y - intercept * y.mean()
    for index, width in enumerate(widths):
        design, weights = np.exp(squares * (-0.5 / width**2)), knots[knots[:, 0] == index, 1:]
        design -= intercept * design.mean(axis=0)
        correlations = (targets - weights @ design.T) @ design
        multipliers = np.abs(correlations).max(axis=1)
        gaps = np.abs(weights).sum(axis=1) * multipliers - (weights * correlations).sum(axis=1)
        require(gaps.max() <= 1e-9 * 0.5 * targets @ targets, f"a duality gap of {gaps.max()} at width {width}")
        require(multipliers[-1] <= 1.000001 * LEAST_MULTIPLIER * multipliers[0], f"a short path at width {width}")
    return timing


def sinc_front() -> Timing:
    x = np.arange(1, 101) / 100
    y = np.sinc(4 * x) + 0.2 * np.random.default_rng(0).standard_normal(100)
    return front("sinc-front", x[:, None], y, np.linspace(0, 1, 30)[:, None], np.linspace(0.1, 0.5, 41), False)


def table_front() -> Timing:
    x, y = table(10_000)
    return front("table-front", x, y, x[:300], WIDTHS, True)
