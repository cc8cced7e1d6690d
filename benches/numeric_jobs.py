"""Tuning, gradients and predictions: their data, their peers and the checks on our answers."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from threadpoolctl import ThreadpoolController

from harness import CORES, WIDTHS, Array, Timing, one_thread, race, require, squared_distances, table, timed

BLOCK = 1000
RIDGES = np.geomspace(1e-6, 10, 16)
GRADIENTS = 50


def leave_one_out(x: Array, y: Array, width: float) -> Array:
    values, vectors = np.linalg.eigh(np.exp(squared_distances(x, x) * (-0.5 / width**2)))
    gains = 1 / (values[:, None] + RIDGES)
    misses = (vectors @ (gains * (y @ vectors)[:, None])) / (vectors**2 @ gains)
    return np.asarray((misses**2).mean(axis=0))


def tune() -> Timing:
    x, y = (part[:2000] for part in table(10_000))
    one, errors = partial(leave_one_out, x, y), []
    with multiprocessing.Pool(CORES, one_thread) as pool:
        peers = [lambda: errors.append(list(map(one, WIDTHS))), lambda: errors.append(pool.map(one, WIDTHS, 1))]
        timing, answer = race("tune", {"x": x, "y": y, "widths": WIDTHS, "ridges": RIDGES}, peers, runs=3)
    require(np.allclose(answer, np.ravel(errors[0]), rtol=1e-6, atol=0), "the errors differ from NumPy's")
    return timing


def gradient() -> Timing:
    random = np.random.default_rng(0)
    x, y = random.standard_normal((10_000, 16)), random.standard_normal(10_000)
    centres, norms = random.standard_normal((64, 16)), random.uniform(0.1, 0.4, (64, 16))
    weights, powers = random.standard_normal(64), np.column_stack([x**2, x, np.ones(len(x))])
    blas = ThreadpoolController()
    answers: list[Array] = []

    def moments(factors: Array, firsts: range) -> tuple[float, Array]:
        """The squared error, and the sums over rows of miss · unit · [x², x, 1]."""
        error, sums, hidden = 0.0, np.zeros((64, 33)), np.empty((BLOCK, 64))
        for first in firsts:
            block = powers[first : first + BLOCK]
            misses = np.exp(np.matmul(block, factors, out=hidden), out=hidden) @ weights - y[first : first + BLOCK]
            error += float(misses @ misses)
            sums += hidden.T @ (block * misses[:, None])
        return error, sums

    def repeat(pool: ThreadPoolExecutor, shares: int) -> None:
        for _ in range(GRADIENTS):
            squares = norms**2
            factors = -0.5 * np.column_stack([squares, -2 * squares * centres, (squares * centres**2).sum(axis=1)]).T
            firsts = [range(share * BLOCK, len(x), shares * BLOCK) for share in range(shares)]
            errors, parts = zip(*(pool.map if shares > 1 else map)(partial(moments, factors), firsts), strict=True)
            second, first, zeroth = np.split(2 * np.sum(parts, axis=0), [16, 32], axis=1)
            by_centres = weights[:, None] * squares * (first - centres * zeroth)
            by_norms = -weights[:, None] * norms * (second - 2 * centres * first + centres**2 * zeroth)
            answers[:] = [np.array([sum(errors)]), zeroth.ravel(), np.hstack([by_centres, by_norms]).ravel()]

    with ThreadPoolExecutor(CORES) as pool:

        def threaded() -> None:
            with blas.limit(limits=1):
                repeat(pool, CORES)

        data = {"x": x, "y": y, "centres": centres, "norms": norms, "weights": weights}
        timing, answer = race("gradient", data, [threaded, lambda: repeat(pool, 1)])
    require(np.allclose(answer, np.concatenate(answers), rtol=1e-9, atol=1e-8), "the gradient differs from NumPy's")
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


def product() -> dict[str, float]:
    """The machine's speed at multiplying matrices, from which the limits follow."""
    square = np.random.default_rng(0).standard_normal((3000, 3000))
    return {"gigaflops": 2 * 3000**3 / 1e9 / min(timed(lambda: square @ square) for _ in range(5))}
