"""The default fit on nine real tables: its accuracy, size and intervals, beside the peers' recorded results.

The tables are not part of the project. `RBFRONT_TABLES` and `RBFRONT_PROBEN1` name their folders;
docs/performance.md lists them.
"""

import csv
import json
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np
from numpy.typing import NDArray

from harness import ROOT, Array, built

FOLDER = Path(os.environ.get("RBFRONT_TABLES", ROOT.parent / "shared" / "tables"))
PROBEN1 = Path(os.environ.get("RBFRONT_PROBEN1", ROOT.parent / "shared" / "proben1"))
PEERS = ("linear", "gp", "trees", "erbf")

# Name: file, delimiter, the positions of the inputs, and that of the target.
TABLES: dict[str, tuple[str, str | None, range, int]] = {
    "mcycle": ("mcycle.csv", ",", range(1), 1),
    "auto-mpg": ("auto-mpg.data", None, range(1, 8), 0),
    "energy": ("ENB2012_data.csv", ",", range(1, 9), 9),
    "concrete": ("concrete.csv", ",", range(8), 8),
    "airfoil": ("airfoil_self_noise.dat", "\t", range(5), 5),
    "wine-red": ("winequality-red.csv", ";", range(11), 11),
    "power": ("power.csv", ",", range(4), 4),
    "piston": ("piston.csv", ",", range(7), 7),
    "circuit": ("circuit.csv", ",", range(6), 6),
}


@dataclass
class Result:
    rmse: float
    units: float
    inside: float
    seconds: float


def load(name: str) -> tuple[Array, Array]:
    file, delimiter, inputs, target = TABLES[name]
    lines = (FOLDER / file).read_text().splitlines()[1:]
    rows = [line.split(delimiter) if delimiter else shlex.split(line) for line in lines]
    cells = np.array([[float(row[column].replace("?", "nan")) for column in [*inputs, target]] for row in rows])
    # The measure corrects the energy table's one slip of the decimal point.
    return cells[:, :-1], np.where(cells[:, -1] == 6366, 6.366, cells[:, -1])


def quarters(x: Array) -> Iterator[NDArray[np.bool_]]:
    """Each held-out quarter, by a hash of the first row with the same inputs; above 2,000 rows, only the first."""
    first: dict[bytes, int] = {}
    quarter = np.array([first.setdefault(row.tobytes(), i) * 2654435761 % 2**32 // 2**30 for i, row in enumerate(x)])
    return (quarter == number for number in range(1 if len(x) > 2000 else 4))


def write(path: Path, x: Array, y: Array) -> None:
    header = ",".join([*(f"x{column}" for column in range(x.shape[1])), "y"])
    np.savetxt(path, np.column_stack([x, y]), fmt="%.17g", delimiter=",", header=header, comments="")


def fit_and_predict(x: Array, y: Array, splits: Sequence[NDArray[np.bool_]]) -> Result:
    misses, inside, units, seconds = [], [], [], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def rbfront(arguments: str) -> str:
            command = [built("rbfront"), *arguments.split()]
            return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout

        rbfront("--version")
        for held_out in splits:
            write(folder / "train.csv", x[~held_out], y[~held_out])
            write(folder / "test.csv", x[held_out], y[held_out])
            start = time.perf_counter()
            rbfront("fit train.csv --target y --out model.json")
            seconds.append(time.perf_counter() - start)
            units.append(len(json.loads((folder / "model.json").read_text())["units"]))
            for row in csv.DictReader(rbfront("predict model.json test.csv --interval 0.9").splitlines()):
                misses.append(float(row["y_predicted"]) - float(row["y"]))
                inside.append(float(row["y_lower"]) <= float(row["y"]) <= float(row["y_upper"]))
    return Result(fmean(miss**2 for miss in misses) ** 0.5, fmean(units), fmean(inside), fmean(seconds))


def classes() -> dict[str, float]:
    """The mean test classification error over Proben1's three partitions each of cancer, glass and heart."""
    errors = []
    with tempfile.TemporaryDirectory() as folder:
        for name in ("cancer", "glass", "heart"):
            for number in (1, 2, 3):
                command = [built("rbfront"), "fit", str(PROBEN1.resolve() / name / f"{name}{number}.dt")]
                said = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
                errors.append(float(said.split("test rows: ")[1].split("%")[0]))
    return {"mean_test_error_percent": fmean(errors)}


def accuracy() -> dict[str, float]:
    with (FOLDER / "peers.csv").open() as file:
        peers = {(row["table"], row["method"]): row for row in csv.DictReader(file)}
    ratios, sizes, inside = [], [], []
    for name in TABLES:
        x, y = load(name)
        ours = fit_and_predict(x, y, list(quarters(x)))
        best_rmse, best = min((float(peers[name, peer]["rmse"]), peer) for peer in PEERS)
        ratios.append(ours.rmse / best_rmse)
        sizes.append(max(ours.units, 1) / float(peers[name, "gp"]["units"]))
        inside.append(ours.inside)
        print(
            f"  {name:<9} RMSE {ours.rmse:9.5g} = {ratios[-1]:.3f} of {best:<6} {ours.units:5.1f} units   "
            f"{ours.inside:5.1%} inside   {ours.seconds:5.2f} s a fit",
            flush=True,
        )
    return {
        "rmse_ratio": geometric_mean(ratios),
        "worst_rmse_ratio": max(ratios),
        "gp_units_per_unit": 1 / geometric_mean(sizes),
        "inside_90_interval": fmean(inside),
    }
