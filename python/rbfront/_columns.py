"""Frames, dicts and arrays as the typed columns that the library takes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, time, timedelta
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

Array = NDArray[np.float64]
Cells = Array | list[str]


@dataclass
class Columns:
    """Numbers with NaN for a gap, or text with an empty string for one."""

    cells: list[Cells]
    # An array has none.
    names: list[str] | None
    # The places of the columns that were declared to be categories.
    categories: list[int]

    def named(self, names: list[str]) -> list[tuple[str, Cells]]:
        return list(zip(names, self.cells, strict=True))


def numbered(count: int) -> list[str]:
    return [f"x{place + 1}" for place in range(count)]


def text(cell: Any) -> str:
    """As a CSV file would hold it."""
    if isinstance(cell, bool | np.bool_):
        return str(cell).lower()
    return str(int(cell) if isinstance(cell, float | np.floating) and float(cell).is_integer() else cell)


def _is_missing(cell: Any) -> bool:
    # What is missing in NumPy or pandas is not equal to itself.
    return cell is None or str(cell == cell) != "True"


def _texts(cells: Iterable[Any]) -> list[str]:
    return [cell if type(cell) is str else "" if _is_missing(cell) else text(cell) for cell in cells]


def _number(cell: Any) -> float:
    """As in a Parquet file, a duration is in days and a period of pandas is its ordinal."""
    return cell / timedelta(days=1) if isinstance(cell, timedelta) else float(getattr(cell, "ordinal", cell))


def _of_objects(cells: list[Any]) -> Cells:
    if any(isinstance(cell, str | bool | np.bool_ | date | time) and not _is_missing(cell) for cell in cells):
        return _texts(cells)
    return np.array([np.nan if _is_missing(cell) else _number(cell) for cell in cells], dtype=np.float64)


def of_vector(values: Any) -> Cells:
    array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if array.ndim != 1:
        raise ValueError(f"a column must have one dimension, not {array.ndim}")
    if array.dtype.kind in "iuf":
        return np.require(array, np.float64, "A")
    return _of_objects((array.astype(f"{array.dtype.kind}8[us]") if array.dtype.kind in "mM" else array).tolist())


def labels_of(values: Any) -> list[str]:
    """As text, since a float would round a long id."""
    series = nw.from_native(values, series_only=True, pass_through=True)
    cells = series.to_list() if isinstance(series, nw.Series) else values
    array = np.asarray(cells, dtype=None if isinstance(cells, np.ndarray) else object)
    if array.ndim != 1:
        raise ValueError(f"a column must have one dimension, not {array.ndim}")
    return _texts(array.tolist())


def _of_series(series: nw.Series[Any]) -> Cells:
    if series.dtype in (nw.Categorical, nw.Enum):
        return _texts(series.to_list())
    return of_vector(series.cast(nw.Float64).to_numpy() if series.dtype.is_numeric() else series.to_list())


def columns_of(data: Any) -> Columns:
    # One kind of sparse matrix is a dict too.
    if isinstance(data, Mapping) and not hasattr(data, "nnz"):
        return Columns([of_vector(values) for values in data.values()], [str(name).strip() for name in data], [])
    frame = nw.from_native(data, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        series, is_named = list(frame.iter_columns()), all(isinstance(name, str) for name in frame.columns)
        categories = [place for place, own in enumerate(series) if own.dtype in (nw.Categorical, nw.Enum)]
        names = [name.strip() for name in frame.columns] if is_named else None
        return Columns([_of_series(own) for own in series], names, categories)
    # NumPy would turn the numbers among a list's text into text too.
    array = check_array(data, dtype=object if isinstance(data, list | tuple) else None, ensure_all_finite=False)
    return Columns([of_vector(column) for column in array.T], None, [])
