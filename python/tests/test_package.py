"""The installed package. `RBFRONT` names the command that it must agree with."""

import json
import multiprocessing
import os
import pickle
import runpy
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import rbfront

DATA = Path(__file__).parents[2] / "data"
REPEATS = {"check_sample_weight_equivalence_on_dense_data": "a repeated row is more evidence than a heavy one"}


def command(folder, *arguments):
    done = subprocess.run([os.environ["RBFRONT"], *map(str, arguments)], cwd=folder, check=True, capture_output=True)
    return done.stdout.decode()


def plane(rows=60):
    x = np.random.default_rng(0).uniform(size=(rows, 2))
    return x, 2 * x[:, 0] - x[:, 1] + 1


@parametrize_with_checks([rbfront.Regressor(), rbfront.Classifier()], expected_failed_checks=lambda _: REPEATS)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("read", [pd.read_csv, partial(pl.read_csv, infer_schema_length=None)])
@pytest.mark.parametrize(
    ("kind", "table", "target"), [(rbfront.Regressor, "concrete", "strength"), (rbfront.Classifier, "heart", "disease")]
)
def test_the_model_file_is_the_commands(tmp_path, read, kind, table, target):
    path = DATA / f"{table}.csv"
    frame = read(path)
    estimator = kind(max_units=3).fit(frame[[name for name in frame.columns if name != target]], frame[target])
    estimator.save(tmp_path / "python.json")
    summary = command(tmp_path, "fit", path, "--target", target, "--units=3", "--json", "--out=command.json")
    assert (tmp_path / "python.json").read_text() == (tmp_path / "command.json").read_text()
    assert estimator.figures_["held_out"] == json.loads(summary)["held_out"]
    command(tmp_path, "predict", "command.json", path, "--out=predicted.csv")
    expected = pd.read_csv(tmp_path / "predicted.csv")[f"{target}_predicted"]
    assert list(rbfront.load(tmp_path / "command.json").predict(frame[frame.columns[::-1]])) == list(expected)


def test_a_plane_has_its_gradient_its_indices_and_its_export(tmp_path):
    x, y = plane()
    estimator = rbfront.Regressor().fit(np.column_stack([np.ones(len(x)), x]), y)
    row = np.array([[1, 0.5, 0.25]])
    assert estimator.predict(row) == pytest.approx([1.75]) == estimator.model_.predict(row)
    assert estimator.gradient(row) == {"dy/dx2": pytest.approx([2]), "dy/dx3": pytest.approx([-1])}
    assert estimator.explain()["total"] == pytest.approx([0.8, 0.2], abs=0.02)
    assert estimator.explain(row)["y_predicted"] == pytest.approx([1.75])
    assert list(estimator.extrapolated([[1, 0.5, 0.5], [1, 9, 0.5]])) == [False, True]
    estimator.export(tmp_path / "plane.py", "python")
    assert runpy.run_path(str(tmp_path / "plane.py"))["predict"]([[0.5, 0.25]])[0] == pytest.approx([1.75])


def test_a_long_array_is_answered_in_order_and_its_faults_by_row():
    estimator, (x, y) = rbfront.Regressor().fit(*plane()), plane(20_000)
    assert estimator.predict(x) == pytest.approx(y)
    x[15_000, 1] = np.inf
    with pytest.raises(ValueError, match="row 15001"):
        estimator.predict(x)


def test_frames_keep_categories_dates_and_gaps():
    random = np.random.default_rng(1)
    code, day, dose = random.integers(3, size=200), random.integers(300, size=200), random.uniform(size=200)
    y = np.array([5, -5, 0])[code] + day / 100 + dose
    frame = pd.DataFrame({"code": pd.Categorical(code), "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")})
    frame["dose"] = pd.Series(dose, dtype="Float64").mask(np.arange(200) == 7)
    estimator = rbfront.Regressor().fit(frame, y)
    assert np.median(np.abs(estimator.predict(frame) - y)) < 0.02
    same = pl.DataFrame({"code": code.astype(str), "day": frame["day"].dt.date.tolist(), "dose": dose})
    assert np.array_equal(estimator.predict(same[8:]), estimator.predict(frame[8:]))


def test_classes_may_differ_only_in_case():
    estimator = rbfront.Classifier().fit(np.arange(60.0)[:, None], np.repeat(["a", "A", "b"], 20))
    assert estimator.predict([[10], [30], [50]]).tolist() == ["a", "A", "b"]


def test_a_period_is_its_ordinal():
    months, y = pd.Series(pd.period_range("2024-01", periods=30, freq="M")), np.arange(30.0)
    estimator = rbfront.Regressor().fit(pd.DataFrame({"month": months.mask(y == 3)}), np.where(y == 3, 15, y))
    assert np.allclose(estimator.predict(pd.DataFrame({"month": months})), y, atol=0.01)


def test_weights_groups_trends_and_intervals():
    random = np.random.default_rng(2)
    x, is_kept = random.uniform(size=(600, 1)), np.arange(600) % 2 == 0
    y = np.where(is_kept, x[:, 0] + 0.1 * random.standard_normal(600), 9)
    estimator = rbfront.Regressor(increasing=0).fit(x, y, sample_weight=is_kept, groups=np.arange(600) // 20)
    lower, upper = estimator.predict_interval([[0.5]])
    assert [lower[0], upper[0]] == pytest.approx([0.5 - 0.164, 0.5 + 0.164], abs=0.06)
    assert np.all(np.diff(estimator.predict(np.sort(x, axis=0))) >= 0)


def test_pipelines_and_pickles():
    x, y = plane()
    assert cross_val_score(make_pipeline(StandardScaler(), rbfront.Regressor()), x, y, cv=3).min() > 0.999
    estimator = rbfront.Classifier().fit(x, np.where(y > 1.5, 10, 2))
    copy, smallest = pickle.loads(pickle.dumps(estimator)), estimator.front_["bytes"][0]
    assert list(copy.predict([[1, 0], [0, 1]])) == [10, 2]
    assert copy.page() == estimator.page() and "<iframe" in copy.page()._repr_html_()
    assert copy.at_most_bytes(smallest).bytes == smallest and "<table" in copy.front_._repr_html_()


def test_it_works_in_a_forked_process():
    x, y = plane()
    model = rbfront.Regressor().fit(x, y).model_
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(model.predict, [x]).get(60) == pytest.approx(y)


def test_other_threads_run_and_ctrl_c_ends_a_fit():
    """The whole fit takes minutes. Times are the processor's, which other programs do not lengthen."""
    x = np.random.default_rng(3).standard_normal((100_000, 30))
    estimator, y, start = rbfront.Regressor(n_jobs=2), np.sin(x).sum(axis=1), time.process_time()

    def interrupt():
        while time.process_time() < start + 3:
            time.sleep(0.01)
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        estimator.fit(x, y)
    assert 3 <= time.process_time() - start < 8 and not hasattr(estimator, "model_")
    ended = time.process_time()
    time.sleep(1)
    assert time.process_time() - ended < 0.2


def busy_threads(estimator):
    """How many of the threads that a fit starts do a fair part of its work."""
    x = np.random.default_rng(4).standard_normal((400, 4))
    tasks, ticks = Path("/proc/self/task"), {}
    fit = threading.Thread(target=estimator.fit, args=(x, np.sin(2 * x).sum(axis=1)))
    earlier = set(tasks.iterdir())
    fit.start()
    while fit.is_alive():
        for task in set(tasks.iterdir()) - earlier - {tasks / str(fit.native_id)}:
            with suppress(OSError):
                ticks[task] = int((task / "schedstat").read_text().split()[0])
        time.sleep(0.01)
    return sum(own > 0.1 * max(ticks.values()) for own in ticks.values())


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
def test_n_jobs_sets_the_threads_and_changes_no_number(tmp_path):
    for n_jobs in [1, 3]:
        estimator = rbfront.Regressor(n_jobs=n_jobs, max_units=4)
        assert busy_threads(estimator) == n_jobs
        estimator.save(tmp_path / f"{n_jobs}.json")
    assert (tmp_path / "1.json").read_text() == (tmp_path / "3.json").read_text()


@pytest.mark.parametrize("backend", ["loky", "threading"])
@pytest.mark.parametrize("n_jobs", [None, -1])
def test_workers_on_all_cores_take_one_thread_each(backend, n_jobs):
    def count():
        with rbfront._threads.limited_to(n_jobs):
            return rbfront._threads.count()

    workers = joblib.Parallel(max(joblib.cpu_count(), 2), backend=backend)
    assert workers(joblib.delayed(count)() for _ in range(2)) == [1, 1]
    with joblib.parallel_config(n_jobs=5):
        assert count() == (5 if n_jobs is None else int(os.environ.get("RAYON_NUM_THREADS", joblib.cpu_count())))


@pytest.mark.parametrize("holder", [np.array, list, pl.Series, partial(pd.Series, dtype="Int64")])
def test_long_ids_are_different_groups(holder):
    x, y = plane()
    numbers = [row // 10 for row in range(60)]
    by_id, by_number, ungrouped = (
        rbfront.Regressor(max_units=0).fit(x, np.sin(9 * y), groups=groups).figures_["held_out"]
        for groups in [holder([10**18 + number for number in numbers]), numbers, None]
    )
    assert by_id == by_number != ungrouped


def test_booleans_and_their_numbers_are_alike(tmp_path):
    x, on = plane()[0][:, 0], np.arange(60) % 2 == 0
    frames = [pd.DataFrame({"x": x, "on": cells}) for cells in [on, on.astype(int), np.where(on, "TRUE", "FALSE")]]
    for training in frames:
        estimator = rbfront.Regressor().fit(training, x + 3 * on)
        estimator.export(tmp_path / "switch.py", "python")
        for frame in frames:
            assert estimator.predict(frame) == pytest.approx(x + 3 * on) and not estimator.extrapolated(frame).any()
            assert runpy.run_path(str(tmp_path / "switch.py"))["predict"](frame)[:, 0] == pytest.approx(x + 3 * on)


def test_a_trend_takes_numpys_integers_and_holds_for_the_greater_label():
    x = np.linspace(0, 1, 60)[:, None]
    estimator = rbfront.Classifier(increasing=np.int64(0), max_units=np.int64(2)).fit(x, np.where(x[:, 0] > 0.5, 10, 2))
    assert list(estimator.predict([[0.1], [0.9]])) == [2, 10]
    with pytest.raises(TypeError, match="mask"):
        rbfront.Regressor(increasing=[True, False]).fit(*plane())


def test_mistakes_raise_the_usual_errors(tmp_path):
    x, y = plane()
    for settings in [
        {"max_bytes": -1},
        {"method": "forrest"},
        {"increasing": 5},
        {"decreasing": "absent"},
        {"n_jobs": 0},
    ]:
        with pytest.raises(ValueError):
            rbfront.Regressor(**settings).fit(x, y)
    with pytest.raises(ValueError, match="more than outer spaces"):
        rbfront.Classifier().fit(x, ["a", "a ", "b"] * 20)
    with pytest.raises(FileNotFoundError):
        rbfront.load(tmp_path / "absent.json")
    with pytest.raises(ValueError, match="low"):
        rbfront.design(5, {"a": (1, 0)})


def test_the_loop_of_runs_finds_the_bottom_of_a_bowl(tmp_path):
    space = {"ranges": {"a": (-1, 1), "k": (1, 100, "log")}, "levels": {"gas": ["air", "argon"]}}
    runs = pd.DataFrame(rbfront.design(10, **space))
    command(
        tmp_path,
        "design",
        "--runs=10",
        "--range=a=-1:1",
        "--range=k=1:100:log",
        "--levels=gas=air,argon",
        "--out=d.csv",
    )
    assert runs.to_dict() == pd.read_csv(tmp_path / "d.csv").to_dict()
    for _ in range(15):
        runs["y"] = (runs.a - 0.3) ** 2 + (np.log10(runs.k) - 1) ** 2 + (runs.gas == "air")
        suggestion = rbfront.suggest(runs, "y", minimise=True, **space)
        runs = pd.concat([runs, pd.DataFrame(suggestion.runs)], ignore_index=True)
    assert suggestion.best_so_far["y"][0] < 0.01 and "Best so far" in repr(suggestion)
