"""Builds our side, and times it in turn with a peer."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Array = NDArray[np.float64]
ROOT = Path(__file__).resolve().parent.parent
CORES = os.cpu_count() or 1
WIDTHS = np.geomspace(0.3, 3, 8)


@dataclass
class Timing:
    """Median seconds for both sides."""

    seconds: float
    peer_seconds: float


@cache
def built(target: str) -> str:
    """The path of the release build of `worker` or `rbfront`."""
    command = ["cargo", "build", "--release", "--bins", "--bench", "worker", "--message-format=json-render-diagnostics"]
    lines = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    artifacts = (json.loads(line) for line in lines)
    return next(str(a["executable"]) for a in artifacts if a.get("executable") and a["target"]["name"] == target)


def table(rows: int, inputs: int = 4, seed: int = 0) -> tuple[Array, Array]:
    """Standard normal inputs, of which the first four give the target, with noise of 0.2."""
    random = np.random.default_rng(seed)
    x = random.standard_normal((rows, inputs))
    return x, np.sin(x[:, 0] * x[:, 1]) + np.tanh(x[:, 2]) + x[:, 3] / 2 + 0.2 * random.standard_normal(rows)


def squared_distances(x: Array, centres: Array) -> Array:
    return np.asarray((x**2).sum(axis=1)[:, None] - 2 * x @ centres.T + (centres**2).sum(axis=1))


def one_thread() -> None:
    """Keeps one of several worker processes to one core."""
    threadpool_limits(1)


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(
    job: str, data: Mapping[str, Array], peers: Sequence[Callable[[], object]], runs: int = 9
) -> tuple[Timing, Array]:
    """Runs our job and each form of the peer in turn. Returns our answer, and our time beside the fastest form's."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for key, values in data.items():
            np.concatenate([[len(values)], values.ravel(order="F")]).tofile(folder / key)
        with subprocess.Popen([built("worker"), job, name], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
            assert worker.stdin and worker.stdout
            rounds = []
            for _ in range(runs + 1):
                # Lets the peer's idle threads stop spinning, so that they take no time from us.
                time.sleep(0.2)
                worker.stdin.write(b"\n")
                worker.stdin.flush()
                rounds.append([float(worker.stdout.readline()), *(timed(peer) for peer in peers)])
        ours, *theirs = (statistics.median(column) for column in zip(*rounds[1:], strict=True))
        return Timing(ours, min(theirs)), np.fromfile(folder / "answer")


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise SystemExit(f"wrong answer: {complaint}")
