"""Exports every kind of model, runs each file with its real tool, and compares it with `rbfront predict`.

python .ci/exports.py RBFRONT
"""

import csv
import ctypes
import json
import math
import re
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import pandas
from numpy.typing import NDArray

Array = NDArray[np.float64]
RBFRONT = str(Path(sys.argv[1]).resolve())
FORMAT_1 = Path(__file__).resolve().parent.parent / "tests/models/version-1.json"
RANDOM = np.random.default_rng(0)
NAMES = ["end */ here ??/", "say \"a\" 'b' \\", "two\nlines", "длина 长度 \u202e", "{{ day }} # coding: latin-1"]
KINDS = ["", "steel */", 'cast "iron"\\', "медь"]
TARGETS = {"y": 'y """ /*', "second": "second", "class": "class\\", "noise": "noise", "line": "line", "exact": "exact"}
TARGETS |= {"decades": "decades", "capped": "capped", "weekly": "weekly"}
STRICT_C = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Wdouble-promotion", "-Werror"]


@dataclass
class Answers:
    """Each as rows × outputs. `ends` has the lower ones beside the upper ones, and for classes nothing."""

    outputs: Array
    ends: Array
    flags: NDArray[np.bool_]


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def write_table(path: Path, rows: int, reach: float) -> None:
    """A skewed input, a gappy one, few and many categories, and a date. Past a reach of 1 they leave their ranges.

    The inputs are exact in single precision.
    """
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow([*NAMES, *TARGETS.values()])
        for _ in range(rows):
            skewed, gappy = RANDOM.lognormal() * reach - reach + 1, RANDOM.normal(1e4, reach)
            skewed, gappy = round(skewed * 512) / 512, round(gappy * 512) / 512
            kind, lot, day = RANDOM.integers(4), RANDOM.integers(int(40 * reach)), RANDOM.integers(int(300 * reach))
            y = math.sin(2 * gappy) + math.tanh(skewed) + kind / 2 + lot % 3 / 4 + day / 300
            writer.writerow(
                [skewed, "" if RANDOM.random() < 0.1 else gappy, KINDS[kind], f"lot {lot}"]
                + [date(2020, 1, 1) + timedelta(int(day)), 1e3 * y + 1e5, y * y, KINDS[1 + int(y > 1) + int(y > 2)]]
                + [RANDOM.normal(), 3 * skewed + kind, math.sin(day / 40), math.exp(3 * y), min(max(y, 0.7), 2.2)]
                + [(day % 7 < 2) + (lot == 5) + math.tanh(skewed)]
            )


def models() -> Iterator[tuple[str, dict[str, Any]]]:
    def fit(targets: list[str], *options: str) -> Any:
        roles = [f"--{'target' if key in targets else 'ignore'}={name}" for key, name in TARGETS.items()]
        run(RBFRONT, "fit", "train.csv", *roles, *options, "--out", "fitted.json")
        return json.loads(Path("fitted.json").read_text(encoding="utf-8"))

    yield "diagonal", fit(["y"], "--method=grown", "--units=8")
    yield "a student", fit(["y"], "--max-bytes=4000")
    yield "a logarithm and two bounds", fit(["decades", "capped"], "--units=12")
    yield "two targets", fit(["y", "second"], "--method=three-step", "--units=6")
    yield "classes", fit(["class"], "--units=4")
    weekly = fit(["weekly"], "--max-bytes=400")
    assert all(f'"{kind}"' in json.dumps(weekly["features"]) for kind in ("wave", "tails", "table"))
    yield "a weekly cycle, a long tail and one level of many", weekly
    yield "a line", fit(["line"], "--units=0")
    yield "large weights", fit(["exact"], "--method=thinned")
    yield "weights kept small", fit(["exact"], *(f"--ignore={place}" for place in range(1, 5)))
    yield "the mean", fit(["noise"], "--max-bytes=4")
    old = json.loads(FORMAT_1.read_text())
    for column, name in zip(old["inputs"], [NAMES[0], NAMES[2], NAMES[4]], strict=True):
        column["name"] = name
    old["inputs"][1]["category"]["levels"] = KINDS[1:3]
    yield "format 1", old
    holed = fit(["y", "second"], "--method=three-step", "--units=3")
    for domain in holed["coverage"]["inputs"][:2]:
        middle = holed["inputs"][domain["input"]]["number"]["median"] // 0.25 * 0.25
        domain |= {"holes": [[middle + 0.26, middle + 0.74]], "parts": [[1, [middle - 0.51, middle + 1.01]]]}
    yield "holes, and a target on a part of two ranges", holed
    one = fit(["exact"], *(f"--ignore={place}" for place in range(1, 5)), "--method=three-step", "--units=1")
    yield "one input and one unit", one
    mixed = fit(["y"], "--method=three-step", "--units=3")
    size = len(mixed["units"][0]["centre"])
    mixed["units"][0]["norm"] = {"full": RANDOM.normal(0, 0.4, (size, size)).tolist()}
    mixed["units"][1]["norm"] = {"diagonal": RANDOM.random(size).tolist()}
    yield "all three norms", mixed
    for unit in mixed["units"]:
        unit["norm"] = {"diagonal": [feature % 2 * 0.7 for feature in range(size)]}
    yield "unused features", mixed
    for unit in mixed["units"]:
        unit["norm"] = {"diagonal": [0] * size}
    yield "units that read nothing", mixed


def as_number(cell: str, column: dict[str, Any]) -> float:
    if not cell:
        return math.nan
    if "category" in column:
        levels = column["category"]["levels"]
        return float(levels.index(cell) if cell in levels else RANDOM.choice([-1, 0.5, len(levels), 1e30]))
    return float((date.fromisoformat(cell) - date(1970, 1, 1)).days if "date" in column else cell)


def level_of(model: dict[str, Any]) -> list[str]:
    return [] if "classes" in model["targets"][0] else ["--interval=0.8"]


def expectations(model: dict[str, Any]) -> tuple[Array, Answers]:
    """The inputs as numbers, and what `predict` answers."""
    run(RBFRONT, "predict", "model.json", "test.csv", *level_of(model), "--out", "predicted.csv")
    with open("predicted.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))

    def columns(*endings: str) -> Array:
        names = [f"{target['name']}_{ending}" for ending in endings for target in model["targets"]]
        return np.array([[float(row[name]) for name in names] for row in rows])

    scores = [f"score_{name}" for name in model["targets"][0].get("classes", [])]
    outputs, ends = (columns(*scores), columns()) if scores else (columns("predicted"), columns("lower", "upper"))
    x = np.array([[as_number(row[column["name"]], column) for column in model["inputs"]] for row in rows])
    return x, Answers(outputs, ends, np.array([row["extrapolated"] == "true" for row in rows]))


def tolerances(model: dict[str, Any], expected: Array, single: bool) -> Array:
    """What the manual promises, for one column an output."""
    if single and "classes" in model["targets"][0]:
        return np.array([np.clip(0.1 * min(point["error"] for point in model["origin"]["front"]), 1e-4, 1e-2)])
    if single:
        records = model["origin"].get("targets")
        allowed = [max(0.1 * own["rmse"], 1e-4 * (own["high"] - own["low"])) for own in records or []]
        return np.array(allowed or [1e-4 * target.get("scale", 1) for target in model["targets"]])
    weights = sum((np.abs(unit["weights"]) for unit in model["units"]), np.zeros(expected.shape[1]))
    # The tolerance of a logarithm is a share of the value.
    factors = np.where([link == "logarithm" for link in model.get("links", [None])], expected, 1)
    scales = np.array([target.get("scale", 1) for target in model["targets"]])
    return np.asarray(factors * scales * np.maximum(1e-10, 1e-14 * weights))


def check_size(source: str, notice: str, width: int) -> None:
    """The size that a model states is that of the tables and the arguments that its C needs for a prediction."""
    source = source.partition("#ifndef RBFRONT_PREDICT_ONLY")[0]
    tables = re.findall(r"static const (\w+) \w+((?:\[\d+\])+)", source)
    sizes = [(kind, math.prod(map(int, re.findall(r"\d+", shape)))) for kind, shape in tables]
    calls = re.findall(r"^    (?:z|outputs)\[\d+\] = .*", source, re.MULTILINE)
    numbers = sum(size for _, size in sizes) + sum(len(re.findall(r", -?\d+[.e]", call)) for call in calls)
    size = width * numbers - (width - 4) * sum(size for kind, size in sizes if kind == "uint32_t")
    assert re.search(f" in {numbers} numbers?,", source) and f" {size} bytes" in notice, f"it has {numbers} numbers"


def through_library(path: Path, prefix: str, x: NDArray[Any], like: Answers) -> Answers:
    library = ctypes.CDLL(str(path.resolve()))
    outputs, lower, upper = np.empty((3, *like.outputs.shape), dtype=x.dtype)
    assert library[f"{prefix}_check"]() == 1, "its check rows fail"
    for row, inputs in enumerate(x):
        library[f"{prefix}_predict"](inputs.ctypes, outputs[row].ctypes)
        if like.ends.size:
            library[f"{prefix}_interval"](inputs.ctypes, lower[row].ctypes, upper[row].ctypes)
    flags = np.array([library[f"{prefix}_extrapolated"](inputs.ctypes) == 1 for inputs in x])
    return Answers(outputs, np.hstack([lower, upper]) if like.ends.size else like.ends, flags)


def in_c(folder: Path, options: list[str], x: NDArray[Any], like: Answers) -> Answers:
    source, single = folder / "my-model.c", x.dtype == np.float32
    notice = run(RBFRONT, "export", "model.json", "--to=c", *options, "--out", source)
    check_size(source.read_text(encoding="utf-8"), notice, x.itemsize)
    assert not (single and "double" in source.read_text(encoding="utf-8"))
    run("gcc", *STRICT_C, "-DRBFRONT_PREDICT_ONLY", "-c", source, "-o", folder / "alone.o")
    libraries = ["-Wl,--no-undefined"] if single else ["-lm"]
    run("gcc", *STRICT_C, "-O2", "-shared", "-fPIC", source, *libraries, "-o", folder / "c.so")
    return through_library(folder / "c.so", "my_model", x, like)


def in_rust(folder: Path, options: list[str], x: NDArray[Any], like: Answers) -> Answers:
    run(RBFRONT, "export", "model.json", "--to=rust", *options, "--out", folder / "model.rs")
    real, rustc = f"f{8 * x.itemsize}", ["rustc", "--edition=2024", "-Dwarnings", "--out-dir", str(folder)]
    if real == "f32":
        assert "f64" not in (folder / "model.rs").read_text(encoding="utf-8")
        (folder / "bare.rs").write_text("#![no_std]\npub mod model;")
        run(*rustc, "--crate-type=lib", "--emit=metadata", folder / "bare.rs")
    interval = "fn m_interval(x: &X, lower: &mut Y, upper: &mut Y) { (*lower, *upper) = model::interval(x) }"
    functions = [
        "fn m_check() -> i32 { model::check().into() }",
        "fn m_predict(x: &X, y: &mut Y) { *y = model::predict(x) }",
        "fn m_extrapolated(x: &X) -> i32 { model::extrapolated(x).into() }",
        *([interval] if like.ends.size else []),
    ]
    head = f"mod model; type X = [{real}; model::INPUTS]; type Y = [{real}; model::OUTPUTS];"
    (folder / "rust.rs").write_text('\n#[unsafe(no_mangle)] extern "C" '.join([head, *functions]))
    run(*rustc, "--crate-type=cdylib", folder / "rust.rs")
    return through_library(folder / "librust.so", "m", x, like)


def in_python(folder: Path, options: list[str], x: NDArray[Any], like: Answers) -> Answers:
    run(RBFRONT, "export", "model.json", "--to=python", *options, "--out", folder / "model.py")
    module = runpy.run_path(str(folder / "model.py"))
    assert module["check"]() and set(module["INPUTS"]) <= set(NAMES), "its check rows or names are wrong"
    outputs = module["predict"](x)
    frame = pandas.read_csv("test.csv").iloc[:, ::-1]
    typed = frame.astype({NAMES[2]: "category", NAMES[4]: "datetime64[ns]"}).convert_dtypes()
    for rows in (frame, typed, frame.to_dict("list"), frame[module["INPUTS"]].to_numpy().tolist()):
        assert np.array_equal(module["predict"](rows), outputs), "columns by name, or text, give other answers"
    ends = np.hstack(module["interval"](frame)) if like.ends.size else like.ends
    return Answers(outputs, ends, module["extrapolated"](frame))


def in_onnx(folder: Path, options: list[str], x: NDArray[Any], like: Answers) -> Answers:
    run(RBFRONT, "export", "model.json", "--to=onnx", "--all-outputs", *options, "--out", folder / "model.onnx")
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    types = {tensor.data_type for tensor in onnx.load(folder / "model.onnx").graph.initializer}
    assert x.dtype == np.float64 or onnx.TensorProto.DOUBLE not in types
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    notes = {key: json.loads(value) for key, value in session.get_modelmeta().custom_metadata_map.items()}
    checked = session.run(["outputs"], {"inputs": np.array(notes["check_inputs"], dtype=x.dtype)})[0]
    assert np.all(np.abs(checked - notes["check_outputs"]) <= notes["tolerances"]), "its check rows fail"
    outputs, *ends, flags = session.run(None, {"inputs": x})
    return Answers(outputs, np.hstack(ends) if ends else like.ends, flags[:, 0])


def compare(name: str, model: dict[str, Any], single: bool) -> None:
    x, expected = expectations(model)
    options = level_of(model) + (["--float"] if single else [])
    # Single precision promises nothing outside the training data, so there it gets a thousandth of the value, or
    # of its logarithm.
    leeway = 1e-3 * (single & expected.flags[:, None])

    def worst(got: Array, wanted: Array) -> float:
        assert got.shape == wanted.shape
        is_log = [link == "logarithm" for link in model.get("links", [None])]
        sizes = np.abs(wanted) * np.where(is_log, np.log(np.abs(wanted) + math.e), 1)
        limits = np.maximum(tolerances(model, wanted, single), leeway * sizes)
        return float((np.abs(got - wanted) / limits).max())

    for tool in [in_c, in_rust, in_onnx] + ([] if single else [in_python]):
        answers = tool(Path(name) / str(single), options, x.astype(np.float32) if single else x, expected)
        shares = [worst(answers.outputs, expected.outputs)]
        if expected.ends.size:
            shares += map(worst, np.hsplit(answers.ends, 2), np.hsplit(expected.ends, 2))
        label = f"{name}, {len(model['units'])} units, {tool.__name__}{', float' * single}"
        print(f"{label}: {max(shares):.1e} of the tolerance, {expected.flags.sum()} flags", flush=True)
        if not all(share <= 1 for share in shares) or not np.array_equal(answers.flags, expected.flags):
            raise SystemExit("the export differs from `rbfront predict`")


def check_c_in_company() -> None:
    """Two models link into one program of C++, and fast math is refused."""
    for name, options in (("one", []), ("other", ["--float"])):
        run(RBFRONT, "export", "model.json", "--to=c", *options, "--out", f"{name}.c")
    body = "int main() { return one_check() + other_check() != 2 || one_output_count != 1; }"
    Path("main.cpp").write_text(f'#include "one.h"\n#include "other.h"\n#include "one.h"\n{body}')
    run("gcc", "-c", "one.c")
    run("g++", "-Wall", "-Wextra", "-Werror", "-pedantic", "main.cpp", "one.o", "-x", "c++", "other.c", "-o", "both")
    run("./both")
    for flag in ("-ffast-math", "-ffinite-math-only"):
        assert b"loses NaN" in subprocess.run(["gcc", flag, "-c", "one.c"], capture_output=True).stderr


def check_infinities_and_lints() -> None:
    """An infinite input is a flagged blank in every language, and a range up to 2π offends no lint."""
    angles = np.linspace(0, 2 * np.pi, 60)
    rows = zip(angles, RANDOM.lognormal(size=60), strict=True)
    Path("turn.csv").write_text("angle,load,y\n" + "".join(f"{a},{b},{np.sin(a) + np.log(b)}\n" for a, b in rows))
    run(RBFRONT, "fit", "turn.csv", "--target=y", "--units=4", "--out=model.json")
    Path("test.csv").write_text("angle,load\n,1\n,1\n1,\n1,\n")
    model = json.loads(Path("model.json").read_text())
    blanks, expected = expectations(model)
    x = np.where(np.isnan(blanks), [[np.inf], [-np.inf]] * 2, blanks)
    for single in (False, True):
        folder, options = Path("turn") / str(single), level_of(model) + (["--float"] if single else [])
        for tool in (in_c, in_rust, in_onnx):
            answers = tool(folder, options, x.astype(np.float32) if single else x, expected)
            assert np.allclose(answers.outputs, expected.outputs, atol=1e-4) and answers.flags.all(), tool.__name__
            assert np.allclose(answers.ends, expected.ends, atol=1e-3), tool.__name__
        lint = ["--edition=2024", "-Dwarnings", "--crate-type=lib", "--emit=metadata", f"--out-dir={folder}"]
        run("clippy-driver", *lint, folder / "model.rs")
    run(RBFRONT, "export", "model.json", "--to=python", "--out=turn.py")
    module = runpy.run_path("turn.py")
    assert np.allclose(module["predict"](x), expected.outputs) and module["extrapolated"](x).all()


def check_python_reads_like_predict() -> None:
    """Codes for missing values, times, and categories that differ only in case."""
    lines = [f"{[row, -999][row % 7 == 3]},{row % 24}:30,{['AA', 'Aa', 'aa'][row % 3]}" for row in range(60)]
    targets = [row + row % 24 + 20 * (row % 3) for row in range(60)]
    Path("coded.csv").write_text(
        "x,time,genes,y\n" + "".join(f"{a},{b}\n" for a, b in zip(lines, targets, strict=True))
    )
    run(RBFRONT, "fit", "coded.csv", "--target=y", "--missing=-999", "--out=coded.json")
    run(RBFRONT, "predict", "coded.json", "coded.csv", "--out=answers.csv")
    run(RBFRONT, "export", "coded.json", "--to=python", "--out=coded.py")
    got = runpy.run_path("coded.py")["predict"](pandas.read_csv("coded.csv"))
    assert np.allclose(got[:, 0], pandas.read_csv("answers.csv")["y_predicted"], rtol=0, atol=1e-8)
    assert '"-999" for a missing value' in run(RBFRONT, "export", "coded.json", "--to=c", "--out=coded.c")


def main() -> None:
    write_table(Path("train.csv"), 400, 1)
    write_table(Path("test.csv"), 300, 1.5)
    for name, model in models():
        Path("model.json").write_text(json.dumps(model))
        compare(name, model, single=False)
        if name != "large weights":
            compare(name, model, single=True)
    check_c_in_company()
    check_infinities_and_lints()
    check_python_reads_like_predict()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main()
