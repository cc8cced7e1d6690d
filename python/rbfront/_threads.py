"""How many threads the library's work gets."""

import multiprocessing
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral

import joblib  # type: ignore[import-untyped]
from sklearn.utils import check_scalar

_N_JOBS: ContextVar[int | None] = ContextVar("n_jobs", default=None)


@contextmanager
def limited_to(n_jobs: int | None) -> Iterator[None]:
    if n_jobs is not None and check_scalar(n_jobs, "n_jobs", Integral) == 0:
        raise ValueError("n_jobs must not be 0; -1 stands for all cores")
    token = _N_JOBS.set(n_jobs)
    try:
        yield
    finally:
        _N_JOBS.reset(token)


def _from_environment(name: str) -> int:
    value = os.environ.get(name, "")
    return int(value) if value.isdecimal() else 0


def count() -> int | None:
    """The compiled part asks this before any work. None leaves it to rayon: all cores, or `RAYON_NUM_THREADS`."""
    backend, configured = joblib.parallel.get_active_backend()
    n_jobs = _N_JOBS.get() or configured
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    if backend.nesting_level:
        # joblib tells a worker process its share of the cores in this way. Worker threads are told nothing.
        is_process = multiprocessing.parent_process() is not None
        cores = max(_from_environment("OMP_NUM_THREADS"), 1) if is_process else 1
    elif n_jobs is None:
        return None
    else:
        cores = _from_environment("RAYON_NUM_THREADS") or joblib.cpu_count()
    return max(cores + 1 + int(n_jobs or -1), 1)
