"""What annealing charges for a question. Work is counted and never timed, so answers repeat.

Its unit is one row of one class. A slow measure is charged only a part of what it costs, so that a
search on it takes longer, but not by the full factor.
"""

from collections.abc import Iterable

from oig.measures.declaration import Measure
from oig.measures.rates import RATES

A_BATCH = 400
A_CLASS = 25
A_FUNCTION = 200  # of the user's, on one class

_MOST = 20_000  # for one class, so that every chain takes some steps
_A_RATE = 4000
_A_LABELLING = 50  # of an agnostic graph that has to be cut
_A_POINT = {
    "teaching": 20,
    "least_teaching": 10,
    "rtd": 20,
    "star": 40,
    "no_clash": 200,
    "compression": 2000,
}
_A_POINT_FOR_DS = 100


def of_measures(measures: Iterable[Measure], points: int, labels: int) -> int:
    """For one class, besides its rows."""
    return min(A_CLASS + sum(_surcharge(each, points, labels) for each in measures), _MOST)


def _surcharge(measure: Measure, points: int, labels: int) -> int:
    if not measure.is_built_in:
        return A_FUNCTION
    if measure.name.partition("(")[0] in RATES:
        return _A_RATE
    if labels > 2 and measure.name == "agnostic":
        return int(_A_LABELLING * labels**points)
    if labels > 2 and measure.name == "ds":
        return _A_POINT_FOR_DS * points
    return _A_POINT.get(measure.name, 0) * points
