"""The numerical jobs: their data, their peers and the checks on our answers.

Each peer runs both plainly and spread over all cores, and the faster form counts.
"""

import multiprocessing
import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path_gram
from threadpoolctl import ThreadpoolController

from harness import Array, Timing, race, require

CORES = os.cpu_count() or 1
LEAST_MULTIPLIER = 1e-4
BLOCK = 1000

warnings.simplefilter("ignore", ConvergenceWarning)


def lars(squares: Array, y: Array, width: float) -> object:
    design = np.exp(squares * (-0.5 / width**2))
    correlations = design.T @ y
    least = LEAST_MULTIPLIER * np.abs(correlations).max() / len(y)
    gram = design.T @ design
    return lars_path_gram(correlations, gram, n_samples=len(y), alpha_min=least, method="lasso", max_iter=10_000)


def sinc_front() -> Timing:
    x = np.arange(1, 101) / 100
    y = np.sinc(4 * x) + 0.2 * np.random.default_rng(0).standard_normal(100)
    centres, widths = np.linspace(0, 1, 30), np.linspace(0.1, 0.5, 41)
    squares = (x[:, None] - centres) ** 2
    one = partial(lars, squares, y)
    with ThreadpoolController().limit(limits=1), multiprocessing.Pool(CORES) as pool:
        data = {"x": x, "y": y, "centres": centres, "widths": widths}
        timing, answer = race("sinc-front", data, [lambda: list(map(one, widths)), lambda: pool.map(one, widths)])
    knots = answer.reshape(-1, 1 + len(centres))
    for index, width in enumerate(widths):
        design, weights = np.exp(squares * (-0.5 / width**2)), knots[knots[:, 0] == index, 1:]
        correlations = (y - weights @ design.T) @ design
        multipliers = np.abs(correlations).max(axis=1)
        gaps = np.abs(weights).sum(axis=1) * multipliers - (weights * correlations).sum(axis=1)
        require(gaps.max() <= 1e-9 * 0.5 * y @ y, f"a duality gap of {gaps.max()} at width {width}")
        require(multipliers[-1] <= 1.000001 * LEAST_MULTIPLIER * multipliers[0], f"a short path at width {width}")
    return timing


def predict() -> Timing:
    random = np.random.default_rng(0)
    x, centres = random.standard_normal((1_000_000, 8)), random.standard_normal((100, 8))
    widths, weights = random.uniform(1, 2, 100), random.standard_normal(100)
    # The exponent is one product: [x, |x|², 1] times these factors.
    factors = np.vstack([-2 * centres.T, np.ones(100), (centres**2).sum(axis=1)]) * (-0.5 / widths**2)
    outputs = np.empty(len(x))

    def fill(share: int, shares: int) -> None:
        rows, hidden = np.ones((BLOCK, 10)), np.empty((BLOCK, 100))
        for first in range(share * BLOCK, len(x), shares * BLOCK):
            block = x[first : first + BLOCK]
            rows[:, :8], rows[:, 8] = block, np.einsum("ij,ij->i", block, block)
            np.exp(np.matmul(rows, factors, out=hidden), out=hidden)
            np.matmul(hidden, weights, out=outputs[first : first + BLOCK])

    blas = ThreadpoolController()

    def threaded() -> None:
        with blas.limit(limits=1), ThreadPoolExecutor(CORES) as pool:
            list(pool.map(partial(fill, shares=CORES), range(CORES)))

    data = {"x": x, "centres": centres, "widths": widths, "weights": weights}
    timing, answer = race("predict", data, [threaded, lambda: fill(0, 1)])
    require(np.abs(answer - outputs).max() <= 1e-12 * np.abs(weights).sum(), "the predictions differ from NumPy's")
    return timing
