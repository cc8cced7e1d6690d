"""The default fit on 16 tables as people really have them, beside tuned CatBoost's recorded results.

The tables are not part of the project. `RBFRONT_ARENA` names their folder; docs/performance.md describes it.
"""

import csv
import math
import os
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean

from sklearn.metrics import roc_auc_score

from harness import ROOT
from outside_job import Row, fit_and_predict, folds, released, run

FOLDER = Path(os.environ.get("RBFRONT_ARENA", ROOT.parent / "shared" / "arena"))

# No default was chosen with these in view. Keep it so.
UNSEEN = {"avocado", "bank_churn", "biodegradation", "food_delivery", "garments", "space_ga"}


@dataclass
class Result:
    name: str
    error: float
    size: int
    seconds: float
    released_seconds: float


def tables() -> dict[str, Path]:
    return {path.name.removesuffix(".csv.gz"): path for path in sorted(FOLDER.glob("*/*.csv.gz"))}


def options_for(table: Path) -> str:
    return "--classify" if table.parent.name == "classes" else ""


def error_of(rows: list[Row]) -> float:
    """The RMSE; 1 − AUC for two classes; else the log loss."""
    classes = [name.removeprefix("y_score_") for name in rows[0] if name.startswith("y_score_")]
    if not classes:
        return math.sqrt(fmean((float(row["y"]) - float(row["y_predicted"])) ** 2 for row in rows))
    if len(classes) == 2:
        scores = [float(row[f"y_score_{classes[1]}"]) for row in rows]
        return 1 - float(roc_auc_score([row["y"] == classes[1] for row in rows], scores))
    return fmean(-math.log(max(float(row.get(f"y_score_{row['y']}", 0)), 1e-4)) for row in rows)


def catboost() -> dict[str, float]:
    """Its tuned error on each table, or its untuned one where none is published."""
    with (FOLDER / "peers.csv").open() as file:
        rows = list(csv.DictReader(file))
    methods = ("catboost-default", "catboost")
    return {row["table"]: float(row["error"]) for method in methods for row in rows if row["method"] == method}


def mean_error(results: list[Result]) -> float:
    return geometric_mean(min(max(result.error, 0.8), 2) for result in results)


def arena() -> dict[str, float]:
    peer, results = catboost(), []
    for name, table in tables().items():
        for _, folder in folds(table, 1):
            summary, rows, seconds = fit_and_predict(folder, options_for(table), "")
            _, before = run(folder, released(), f"fit train.csv --target y --out released.json {options_for(table)}")
            results.append(Result(name, error_of(rows) / peer[name], summary["bytes"], seconds, before))
            shown = f"error {results[-1].error:.3f}  bytes {summary['bytes']:<6} seconds {seconds:.1f}"
            print(f"  {name:<18} {shown}{'  (unseen)' if name in UNSEEN else ''}", flush=True)
    seconds = sum(result.seconds for result in results)
    return {
        "error": mean_error(results),
        "error_seen": mean_error([result for result in results if result.name not in UNSEEN]),
        "error_unseen": mean_error([result for result in results if result.name in UNSEEN]),
        "worst": max(result.error for result in results),
        "bytes": geometric_mean(result.size for result in results),
        "cpu_seconds": seconds,
        "cpu_over_released": seconds / sum(result.released_seconds for result in results),
    }
