"""The default fit as scikit-learn's estimators."""

import json
from collections.abc import Callable, Sequence
from functools import wraps
from numbers import Integral
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import assert_all_finite, check_array, check_random_state, check_scalar, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native, _threads
from ._columns import Array, Cells, Columns, columns_of, labels_of, numbered, of_vector, text
from ._evidence import Evidence
from ._model import Language, Model
from ._results import FilePath, Page, Table

Input = str | int | np.integer[Any]
Arguments = ParamSpec("Arguments")
Owner = TypeVar("Owner", bound="_Estimator")
Result = TypeVar("Result")


def _within_n_jobs(
    method: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    @wraps(method)
    def limited(self: Owner, /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        with _threads.limited_to(self.n_jobs):
            return method(self, *arguments, **keywords)

    return limited


def _free(name: str, taken: Sequence[str]) -> str:
    return _free(f"{name}_", taken) if name in taken else name


def _name_of(y: Any) -> str:
    name = getattr(y, "name", None)
    return name.strip() if isinstance(name, str) and name.strip() else "y"


class _Estimator(BaseEstimator):  # type: ignore[misc]
    # A pickle from version 0.2.0 has none of its own.
    n_jobs: int | None = None

    def __init__(
        self,
        *,
        max_bytes: int | None = None,
        max_units: int | None = None,
        increasing: Input | Sequence[Input] = (),
        decreasing: Input | Sequence[Input] = (),
        time: Input | None = None,
        time_limit: float | None = None,
        method: str = "auto",
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.max_bytes = max_bytes
        self.max_units = max_units
        self.increasing = increasing
        self.decreasing = decreasing
        self.time = time
        self.time_limit = time_limit
        self.method = method
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.non_deterministic = self.time_limit is not None
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _read(self, X: Any, is_for_fit: bool, y: Any = "no_validation") -> Columns:
        columns = columns_of(X)
        if isinstance(X, dict):
            raise TypeError("X must be a data frame or an array, not a dict")
        validate_data(self, X, y, reset=is_for_fit, skip_check_array=True)
        return columns

    def _rows(self, X: Any) -> dict[str, Cells]:
        check_is_fitted(self)
        return dict(self._read(X, False).named(self._names))

    def _settings(self, names: list[str]) -> dict[str, Any]:
        def named(inputs: Input | Sequence[Input]) -> list[str]:
            listed = [inputs] if isinstance(inputs, str | int | np.integer) else list(inputs)
            for place in (one for one in listed if not isinstance(one, str)):
                if isinstance(place, bool):
                    raise TypeError("give the inputs by their names or positions, not by a mask")
                check_scalar(place, "an input's position", Integral, min_val=0, max_val=len(names) - 1)
            return [one if isinstance(one, str) else names[one] for one in listed]

        seed = self.random_state
        counts = {"max_bytes": self.max_bytes, "max_units": self.max_units}
        counts["random_state"] = seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
        for name, count in counts.items():
            check_scalar(0 if count is None else count, name, Integral, min_val=0)
        return counts | {
            "seed": counts["random_state"],
            "increasing": named(self.increasing),
            "decreasing": named(self.decreasing),
            "time": None if self.time is None else named(self.time)[0],
            "time_limit": self.time_limit,
            "method": self.method,
        }

    @_within_n_jobs
    def _fit(self, inputs: Columns, targets: list[tuple[str, Cells]], weights: Any, groups: Any) -> Self:
        names = inputs.names or numbered(len(inputs.cells))
        columns = inputs.named(names)

        def add(name: str, cells: Cells) -> str:
            rows = len(columns[0][1]) if columns else 0
            if len(cells) != rows:
                raise ValueError(f"X has {rows} samples, but {name} has {len(cells)}")
            columns.append((_free(name, [taken for taken, _ in columns]), cells))
            return columns[-1][0]

        settings = self._settings(names) | {"targets": [add(*target) for target in targets]}
        if len(columns[0][1]) < 2:
            raise ValueError(f"a fit needs at least two rows, and X has {len(columns[0][1])} sample(s)")
        if weights is not None:
            weights = np.asarray(weights, dtype=np.float64)
            weights = of_vector(weights if weights.ndim else np.full(len(columns[0][1]), weights))
            if not np.any(weights):
                raise ValueError("sample_weight must hold at least one weight that is not zero")
        settings["weight"] = None if weights is None else add("sample_weight", weights)
        settings["group"] = None if groups is None else add("groups", labels_of(groups))
        classes = settings["targets"] if isinstance(targets[0][1], list) else []
        categories = [names[place] for place in inputs.categories] + classes
        categories += [] if groups is None else [settings["group"]]
        fitted = _native.fit(columns, settings | {"categories": categories})
        self._names, self._evidence = names, Evidence(fitted)
        self.summary_, figures = fitted.summary()
        self.figures_: dict[str, Any] = json.loads(figures)
        self.front_ = self._evidence.front
        self.model_ = Model(fitted.best())
        return self

    @_within_n_jobs
    def at_most_bytes(self, size: int) -> Model:
        """The best model on the front of at most this size. Nothing is trained again."""
        check_is_fitted(self)
        return Model(self._evidence.at_most_bytes(size))

    @_within_n_jobs
    def page(self) -> Page:
        """The evidence for the fit."""
        check_is_fitted(self)
        return Page(self._evidence.html())

    @_within_n_jobs
    def gradient(self, X: Any) -> Table:
        """`dT/dX` for each target or probability T and each numeric input X, in their own units."""
        rows = self._rows(X)
        return self.model_.gradient(rows)

    @_within_n_jobs
    def extrapolated(self, X: Any) -> NDArray[np.bool_]:
        """Whether each row lies outside the training data."""
        rows = self._rows(X)
        return self.model_.extrapolated(rows)

    @_within_n_jobs
    def explain(self, X: Any = None) -> Table:
        """Each input's Sobol indices; or for some rows, each input's contribution to each prediction."""
        check_is_fitted(self)
        return self.model_.explain(None if X is None else self._rows(X))

    def save(self, path: FilePath) -> None:
        """Writes the file that `load` and the command read."""
        check_is_fitted(self)
        self.model_.save(path)

    @_within_n_jobs
    def export(self, path: FilePath, to: Language, *, float: bool = False, interval: float | None = None) -> str:
        """Writes code that needs no rbfront, and tells its size. `float` asks for single precision."""
        check_is_fitted(self)
        return self.model_.export(path, to, float=float, interval=interval)


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """The smallest network that generalises, for one or several numeric targets. It needs no scaling and no tuning.

    Parameters
    ----------
    max_bytes, max_units : int, optional
        Caps on the size, at four bytes a number, and on the hidden units.
    increasing, decreasing : input or sequence of inputs
        Inputs with which the prediction must never fall, or never rise. An input is a name, or a position from 0.
    time : input, optional
        Chooses the model by its error on later rows, in the order of this input.
    time_limit : float, optional
        Ends the search near this many seconds.
    method : str
        Runs one algorithm in place of the default fit, as the command's `--method` does.
    random_state : int, RandomState or None
        The seed of the folds and the starting points.
    n_jobs : int, optional
        The number of threads, which changes no result; -1 is all cores, and -2 all but one. None follows
        `joblib.parallel_config`, and is otherwise -1. In a parallel search, "all" is the worker's share of the cores.

    Attributes
    ----------
    model_ : Model
        The chosen model.
    front_ : Table
        The held-out error at each size.
    summary_ : str
        What the command prints.
    figures_ : dict
        The same for programs, as `--json` prints it.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Rows of one of `groups` stay in one fold. Of several targets, a row may lack some."""
        inputs, is_vector = self._read(X, True, y), np.asarray(y).ndim == 1
        finite = True if is_vector else "allow-nan"
        values = check_array(y, dtype=np.float64, ensure_2d=False, ensure_all_finite=finite, input_name="y")
        self._shape = values.shape[1:]
        if is_vector:
            return self._fit(inputs, [(_name_of(y), values)], sample_weight, groups)
        names = columns_of(y).names or [f"y{place + 1}" for place in range(values.shape[1])]
        return self._fit(inputs, list(zip(names, values.T, strict=True)), sample_weight, groups)

    @_within_n_jobs
    def predict(self, X: Any) -> Array:
        """The mean for each row."""
        rows = self._rows(X)
        return self.model_.predict(rows).reshape(-1, *self._shape)

    @_within_n_jobs
    def predict_interval(self, X: Any, level: float = 0.9) -> tuple[Array, Array]:
        """The lower and the upper ends of ranges that hold about this share of new rows."""
        rows = self._rows(X)
        lower, upper = self.model_.predict_interval(rows, level)
        return lower.reshape(-1, *self._shape), upper.reshape(-1, *self._shape)


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """The same for classes, with calibrated probabilities. It has the parameters and attributes of `Regressor`.

    Of two classes, `increasing` and `decreasing` hold for the probability of the greater number, such as 10 beside 2,
    or else of the second in alphabetical order.
    """

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Rows of one of `groups` stay in one fold."""
        inputs, labels = self._read(X, True, y), column_or_1d(y, warn=True)
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y must hold at least two classes, and it has one class")
        self._labels = [text(label).strip() for label in self.classes_]
        self._fit(inputs, [(_name_of(y), [self._labels[code] for code in codes.tolist()])], sample_weight, groups)
        counted = np.unique(
            codes if sample_weight is None else codes[np.ones(len(codes)) * np.asarray(sample_weight) != 0]
        )
        wanted = [self._labels[code] for code in counted]
        if sorted(wanted) != sorted(self.model_.classes or []):
            del self.model_
            raise ValueError(f"classes must not be blank, and must differ in more than outer spaces: {wanted}")
        return self

    @_within_n_jobs
    def predict_proba(self, X: Any) -> Array:
        """Rows × classes, in the order of `classes_`."""
        rows = self._rows(X)
        known = self.model_.predict_proba(rows)
        probabilities = np.zeros((len(known), len(self._labels)))
        probabilities[:, [self._labels.index(name) for name in self.model_.classes or []]] = known
        return probabilities

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])
