"""DataFrames whose fractions stay exact, and yet plot.

pandas keeps fractions in a column of objects, which it refuses to plot. `FractionArray` is that
same column under a dtype that counts as numeric, and it leaves its arithmetic to a column of
objects. This module imports pandas, so it is itself imported only when a frame is made.
"""

import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partialmethod

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray
from pandas.api.extensions import ExtensionArray, ExtensionDtype, ExtensionScalarOpsMixin, take
from pandas.api.indexers import check_array_indexer

from oig_solvers.support.arrays import Flags, Floats, Objects

_IRRATIONAL = ("std", "sem", "skew", "kurt")  # the reductions that need floats
_BY_ORDER = ("idxmin", "idxmax", "rank")


def frame_of(records: Sequence[Mapping[str, object]]) -> pd.DataFrame:
    """The records, with each column of fractions as a `FractionArray`."""
    frame = pd.DataFrame(records)
    for name, column in frame.items():
        if column.dtype == object and _are_fractions(column.to_numpy()):
            frame[name] = FractionArray(column.to_numpy(copy=True))
    return frame


def _are_fractions(cells: Objects) -> bool:
    """Whether some are fractions, and the others are whole or missing."""
    kinds = set(map(type, cells[~pd.isna(cells)]))
    return Fraction in kinds and kinds <= {Fraction, int}


def _column(cells: Objects) -> object:
    """Results in the type that suits them: fractions, or else floats, flags and so on."""
    if _are_fractions(cells):
        return FractionArray(cells)
    return pd.Series(cells, dtype=object).infer_objects().to_numpy(copy=True)


class FractionDtype(ExtensionDtype):  # type: ignore[misc]
    """The dtype of a `FractionArray`."""

    name = "fraction"
    type = Fraction
    _is_numeric = True

    @classmethod
    def construct_array_type(cls) -> Callable[[Objects], FractionArray]:
        return FractionArray

    def __repr__(self) -> str:
        return self.name


class FractionArray(ExtensionScalarOpsMixin, ExtensionArray):  # type: ignore[misc]
    """A column of exact numbers. The methods are those that pandas asks of an extension array."""

    dtype = FractionDtype()
    __array_priority__ = 1000  # above numpy's, so that `array * self` comes here too

    def __init__(self, cells: Objects) -> None:
        self._cells = cells

    # Making one

    @classmethod
    def _from_sequence(
        cls, scalars: Iterable[object], *, dtype: object = None, copy: bool = False
    ) -> FractionArray:
        cells = np.fromiter(scalars, object)
        # By this refusal pandas learns that the results of a user's function need another dtype.
        if not all(isinstance(cell, numbers.Rational) for cell in cells[~pd.isna(cells)]):
            raise TypeError("a column of fractions takes only exact numbers")
        return cls(cells)

    @classmethod
    def _from_factorized(cls, values: Objects, original: FractionArray) -> FractionArray:
        return cls(values)

    @classmethod
    def _concat_same_type(cls, to_concat: Sequence[FractionArray]) -> FractionArray:
        return cls(np.concatenate([array._cells for array in to_concat]))

    def copy(self) -> FractionArray:
        return FractionArray(self._cells.copy())

    def take(
        self, indices: Sequence[int], *, allow_fill: bool = False, fill_value: object = None
    ) -> FractionArray:
        filler = self.dtype.na_value if fill_value is None else fill_value
        cells = take(self._cells, indices, allow_fill=allow_fill, fill_value=filler)
        return FractionArray(cells)

    # Its cells

    def __len__(self) -> int:
        return len(self._cells)

    def __iter__(self) -> Iterator[object]:
        return iter(self._cells)

    def __getitem__(self, key: object) -> object:
        found = self._cells[check_array_indexer(self, key)]
        return FractionArray(found) if isinstance(found, np.ndarray) else found

    def __setitem__(self, key: object, value: object) -> None:
        self._cells[check_array_indexer(self, key)] = value

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[np.generic]:
        return np.array(self._cells, dtype, copy=copy)

    def isna(self) -> Flags:
        missing: Flags = pd.isna(self._cells)
        return missing

    @property
    def nbytes(self) -> int:
        return self._cells.nbytes

    def _formatter(self, boxed: bool = False) -> Callable[[object], str]:
        return str

    # Computing with it

    def _as_series(self) -> pd.Series:
        return pd.Series(self._cells, dtype=object)

    @classmethod
    def _create_method(
        cls, op: Callable[[object, object], pd.Series], **_: object
    ) -> Callable[[FractionArray, object], object]:
        """An operator, for the mixin to install."""

        def method(self: FractionArray, other: object) -> object:
            if isinstance(other, pd.Series | pd.Index | pd.DataFrame):
                return NotImplemented  # pandas aligns them, and comes back with an array
            if isinstance(other, FractionArray):
                other = other._cells
            return _column(op(self._as_series(), other).to_numpy(object, copy=True))

        return method

    def __neg__(self) -> FractionArray:
        return self._each(lambda cell: -cell)

    def __pos__(self) -> FractionArray:
        return self.copy()

    def __abs__(self) -> FractionArray:
        return self._each(abs)

    def round(self, decimals: int = 0, **_: object) -> FractionArray:
        """No change, as in a column of objects: a rounded fraction would pass for an exact one."""
        return self.copy()

    def _each(self, function: Callable[[Fraction], Fraction]) -> FractionArray:
        return FractionArray(self._as_series().map(function, "ignore").to_numpy(object, copy=True))

    def _reduce(
        self, name: str, *, skipna: bool = True, keepdims: bool = False, **options: object
    ) -> object:
        series = self._as_series()
        if name in _IRRATIONAL:
            series = series.astype(float)
        result = getattr(series, name)(skipna=skipna, **options)
        return _column(np.array([result], object)) if keepdims else result

    def _accumulate(self, name: str, *, skipna: bool = True, **options: object) -> object:
        totals = getattr(self._as_series(), name)(skipna=skipna, **options)
        return _column(totals.to_numpy(object, copy=True))

    sum = partialmethod(_reduce, "sum")
    min = partialmethod(_reduce, "min")
    max = partialmethod(_reduce, "max")
    mean = partialmethod(_reduce, "mean")

    def _quantile(self, qs: Floats, interpolation: str) -> object:
        quantiles = self._as_series().quantile(qs, interpolation)
        return _column(quantiles.to_numpy(object, copy=True))

    def value_counts(self, dropna: bool = True) -> pd.Series:
        return self._as_series().value_counts(sort=False, dropna=dropna)

    def _groupby_op(self, *, how: str, **options: object) -> object:
        """What pandas cannot do a group at a time is left to its own arrays of numbers."""
        if how in _IRRATIONAL:
            stand_in = self._as_series().astype(float)
        elif how in _BY_ORDER:
            places, _ = pd.factorize(self._cells, sort=True)  # floats might tie two that differ
            stand_in = np.where(self.isna(), np.nan, places)
        else:
            raise NotImplementedError  # pandas then takes a group at a time
        return pd.array(stand_in, "Float64")._groupby_op(how=how, **options)


FractionArray._add_arithmetic_ops()
FractionArray._add_comparison_ops()
