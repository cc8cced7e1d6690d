"""Enters scikit-learn's support vector machines in a study: python support_vectors.py FOLDS PREDICTIONS.

It needs scikit-learn and pandas. To enter another method, change `estimator`.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR


def estimator(fold: dict[str, Any]) -> Any:
    """Preprocessing and tuning are part of the method, so that they see the training rows alone."""
    numbers = [name for name in fold["inputs"] if name not in fold["categories"]]
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), fold["categories"]),
    )
    machine = SVC() if fold["classes"] else TransformedTargetRegressor(SVR(), transformer=StandardScaler())
    prefix = "machine__" if fold["classes"] else "machine__regressor__"
    return GridSearchCV(
        Pipeline([("encoder", encoder), ("machine", machine)]),
        {f"{prefix}C": [0.3, 3, 30], f"{prefix}gamma": [0.01, 0.05, 0.25]},
        scoring="accuracy" if fold["classes"] else "neg_mean_squared_error",
        cv=GroupKFold(5, shuffle=True, random_state=fold["seed"]),
    )


def read(path: Path, fold: dict[str, Any]) -> Any:
    texts = fold["categories"] + (fold["targets"] if fold["classes"] else [])
    return pd.read_csv(path, dtype=dict.fromkeys(texts, str), keep_default_na=False, na_values=[""])


def answer(folder: Path, fold: dict[str, Any]) -> Any:
    train, test = read(folder / fold["train"], fold), read(folder / fold["test"], fold)
    # Like the outer folds, the inner ones keep a group, or rows with equal inputs, together.
    together = "rbfront_group" if "rbfront_group" in train else fold["inputs"]
    groups = train.groupby(together, dropna=False).ngroup()
    answers, units, start = test[["rbfront_row"]].copy(), 0, time.perf_counter()
    for target in fold["targets"]:
        search = estimator(fold).fit(train[fold["inputs"]], train[target], groups=groups)
        answers[f"{target}_predicted"] = search.predict(test[fold["inputs"]])
        machine = search.best_estimator_["machine"]
        units += len(getattr(machine, "regressor_", machine).support_)
    return answers.assign(units=units, seconds=time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folds", type=Path, help="the folder `folds` that the study wrote")
    parser.add_argument("predictions", type=Path, help="the folder that the study file names")
    arguments = parser.parse_args()
    arguments.predictions.mkdir(parents=True, exist_ok=True)
    for fold in json.loads((arguments.folds / "index.json").read_text(encoding="utf-8")):
        answer(arguments.folds, fold).to_csv(arguments.predictions / fold["predictions"], index=False)


if __name__ == "__main__":
    main()
