"""The parts of a labelled multiset."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from oig.graphs.multisets import Examples
from oig_solvers.support.limits import require

MAX_SUBSAMPLES = 200_000  # that one exact law averages over

_FACTORS_COUNTED = 200  # of a product that is only held against a limit


class Subsample(NamedTuple):
    examples: Examples
    size: int
    ways: int  # to choose it, if the copies of an example are told apart


def subsamples(train: Examples, size: int | None = None) -> Iterator[Subsample]:
    """Each sub-multiset, of that size or of any."""
    copies = [count for _, _, count in train]
    if size is None:
        choices = [range(count + 1) for count in copies]
    else:
        left_out = sum(copies) - size
        choices = [range(max(0, count - left_out), min(count, size) + 1) for count in copies]
    candidates = math.prod(map(len, choices[:_FACTORS_COUNTED]))
    require(candidates, MAX_SUBSAMPLES, "subsamples in an exact law")

    for kept in product(*choices):
        if size is not None and sum(kept) != size:
            continue
        pairs = zip(train, kept, strict=True)
        examples = tuple((x, y, count) for (x, y, _), count in pairs if count)
        yield Subsample(examples, sum(kept), math.prod(map(math.comb, copies, kept)))
