"""The default fit on an outside benchmark: 32 tables of numbers and ten of classes, beside the peers' recorded results.

The tables are not part of the project. `RBFRONT_BENCHMARK` names their folder; docs/performance.md describes it.
"""

import csv
import gzip
import io
import json
import math
import os
import resource
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

import numpy as np

from harness import ROOT, built

FOLDER = Path(os.environ.get("RBFRONT_BENCHMARK", ROOT.parent / "shared" / "benchmark"))
RELEASED = "386d22b"
Row = dict[str, str]


def read(name: str) -> list[Row]:
    with (FOLDER / name).open() as file:
        return list(csv.DictReader(file))


@cache
def released() -> str:
    """The command of version 0.2.0: the one that `RBFRONT_RELEASED` names, or one built from git."""
    if "RBFRONT_RELEASED" in os.environ:
        return os.environ["RBFRONT_RELEASED"]
    folder = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / f"rbfront-{RELEASED}"
    if not folder.is_dir():
        archive = subprocess.run(["git", "archive", RELEASED], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    subprocess.run(["cargo", "build", "--release", "--locked", "--target-dir=target"], cwd=folder, check=True)
    return str(folder / "target" / "release" / "rbfront")


def folds(table: Path, most: int = 3) -> Iterator[tuple[str, Path]]:
    """The first folds, or above 2,000 rows fold 0 alone, each as a folder with `train.csv` and `test.csv`."""
    with gzip.open(table, "rt") as file:
        header, *rows = csv.reader(file)
    place = header.index("fold")
    for fold in "0" if len(rows) > 2000 else "012"[:most]:
        with tempfile.TemporaryDirectory() as folder:
            for name, is_test in (("train.csv", False), ("test.csv", True)):
                kept = [header, *(row for row in rows if (row[place] == fold) == is_test)]
                with (Path(folder) / name).open("w", newline="") as part:
                    csv.writer(part).writerows(row[:place] + row[place + 1 :] for row in kept)
            yield fold, Path(folder)


def run(folder: Path, command: str, arguments: str) -> tuple[str, float]:
    """The output and the CPU seconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = subprocess.run(
        [command, *arguments.split()], cwd=folder, check=True, capture_output=True, text=True
    ).stdout
    return output, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def fit_and_predict(folder: Path, fit: str, predict: str) -> tuple[Any, list[Row], float]:
    summary, seconds = run(folder, built("rbfront"), f"fit train.csv --target y --out model.json --json {fit}")
    predictions, _ = run(folder, built("rbfront"), f"predict model.json test.csv {predict}")
    return json.loads(summary), list(csv.DictReader(predictions.splitlines())), seconds


def means(all_folds: list[dict[str, float]]) -> dict[str, float]:
    return {name: fmean(fold[name] for fold in all_folds) for name in all_folds[0]}


def measure_numbers(folder: Path) -> dict[str, float]:
    summary, rows, seconds = fit_and_predict(folder, "", "--interval 0.9")
    y, predicted, lower, upper = (
        np.array([float(row[f"y{end}"]) for row in rows]) for end in ("", "_predicted", "_lower", "_upper")
    )
    inside = (lower <= y) & (y <= upper)
    return {
        "rmse": float(np.sqrt(np.mean((y - predicted) ** 2))),
        "reported": summary["held_out"]["targets"][0]["rmse"],
        "bytes": summary["bytes"],
        "coverage": float(inside.mean()),
        "worst_fifth": min(
            float(fifth.mean()) for fifth in np.array_split(inside[np.argsort(predicted, kind="stable")], 5)
        ),
        "interval_score": float(np.mean(upper - lower + 20 * np.abs(y - np.clip(y, lower, upper)))),
        "seconds": seconds,
        "released_seconds": run(folder, released(), "fit train.csv --target y --out released.json")[1],
    }


def numbers() -> dict[str, float]:
    tabpfn = {
        (row["table"], row["fold"]): float(row["rmse"]) for row in read("published.csv") if row["method"] == "tabpfn"
    }
    quantile_trees = {row["table"]: float(row["interval_score"]) for row in read("intervals.csv")}
    tables, seconds, released_seconds = [], 0.0, 0.0
    for path in sorted(FOLDER.glob("numbers/*.csv.gz")):
        name = path.name.removesuffix(".csv.gz")
        each = [measure_numbers(folder) | {"tabpfn": tabpfn[name, fold]} for fold, folder in folds(path)]
        seconds += sum(fold["seconds"] for fold in each)
        released_seconds += sum(fold["released_seconds"] for fold in each)
        table = means(each)
        table["error"] = max(table["rmse"] / table["tabpfn"], 0.8)
        table["reported"] /= table["rmse"]
        table["interval_score"] /= quantile_trees[name]
        tables.append(table)
        shown = ("error", "bytes", "reported", "coverage", "worst_fifth", "interval_score", "seconds")
        print(f"  {name[:26]:<26}", *(f"{key} {table[key]:<7.4g}" for key in shown), flush=True)
    return {
        **{
            key: geometric_mean(table[key] for table in tables)
            for key in ("error", "bytes", "reported", "interval_score")
        },
        **{key: fmean(table[key] for table in tables) for key in ("coverage", "worst_fifth")},
        "least_coverage": min(table["coverage"] for table in tables),
        "cpu_seconds": seconds,
        "cpu_over_released": seconds / released_seconds,
    }


def measure_classes(folder: Path) -> dict[str, float]:
    _, rows, _ = fit_and_predict(folder, "--classify", "")
    return {
        "log_loss": fmean(-math.log(max(float(row.get(f"y_score_{row['y']}", 0)), 1e-4)) for row in rows),
        "error_rate": fmean(row["y"] != row["y_predicted"] for row in rows),
    }


def classes() -> dict[str, float]:
    ratios, excesses = [], []
    for path in sorted(FOLDER.glob("classes/*.csv.gz")):
        name = path.name.removesuffix(".csv.gz")
        ours = means([measure_classes(folder) for _, folder in folds(path)])
        best = {key: min(float(row[key]) for row in read("classes.csv") if row["table"] == name) for key in ours}
        ratios.append((ours["log_loss"] + 0.05) / (best["log_loss"] + 0.05))
        excesses.append(100 * (ours["error_rate"] - best["error_rate"]))
        print(
            f"  {name:<13} log loss {ratios[-1]:.3f} of the best peer's, error rate {excesses[-1]:+.2f} points",
            flush=True,
        )
    return {"log_loss": geometric_mean(ratios), "error_rate_points_above_best": fmean(excesses)}
