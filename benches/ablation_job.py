"""What each part of the default fit is worth: the test error without it, over the error with it."""

import csv
import random
import runpy
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean, pstdev

import arena_job
from harness import ROOT
from outside_job import fit_and_predict, folds

PARTS = ["trees", "randomised-trees", "matern", "perceptron", "grown", "thinned"]
PARTS += ["mixup", "own-targets", "directions", "ramps"]

# The quickest of the arena's tables that defaults may be chosen on, and the smooth ones of examples/generate.py.
REAL = ("auction_time", "cameras", "fitness_club", "telecom_churn")
SMOOTH = ("friedman-1", "ishigami", "piston", "peak")


def simulated(name: str) -> Iterator[Path]:
    """A folder with 200 noisy rows to train on, and 2,000 exact ones to test on."""
    sys.path.append(str(ROOT / "examples"))
    inputs, noise, function = runpy.run_path(str(ROOT / "examples" / "generate.py"))["TABLES"][name]
    source = random.Random(name)
    with tempfile.TemporaryDirectory() as folder:
        for file_name, count, share in (("train.csv", 200, noise), ("test.csv", 2000, 0)):
            rows = [[source.random() for _ in range(inputs)] for _ in range(count)]
            deviation = share * pstdev(map(function, rows))
            with (Path(folder) / file_name).open("w", newline="") as file:
                csv.writer(file).writerow([*(f"x{place + 1}" for place in range(inputs)), "y"])
                csv.writer(file).writerows([*row, function(row) + source.gauss(0, deviation)] for row in rows)
        yield Path(folder)


def ratios(folder: Path, options: str) -> dict[str, float]:
    def error(without: str) -> float:
        return arena_job.error_of(fit_and_predict(folder, f"{options} {without}", "")[1])

    whole = error("")
    return {part: error(f"--without {part}") / whole for part in PARTS}


def ablation() -> dict[str, float]:
    tables = [arena_job.tables()[name] for name in REAL]
    real = [ratios(folder, arena_job.options_for(table)) for table in tables for _, folder in folds(table, 1)]
    smooth = [ratios(folder, "") for name in SMOOTH for folder in simulated(name)]
    for part in PARTS:
        changes = [100 * (geometric_mean(table[part] for table in kind) - 1) for kind in (real, smooth)]
        print(f"  without {part:<17} real {changes[0]:+5.1f}%   smooth {changes[1]:+5.1f}%", flush=True)
    return {part: geometric_mean(table[part] for table in real + smooth) for part in PARTS}
