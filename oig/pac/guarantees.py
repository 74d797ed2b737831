"""The rates that the optimal learners are proved to meet at every size."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import overload

import numpy as np

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.measures.dimensions import Splits
from oig_solvers.support.arrays import Floats
from oig_solvers.support.errors import LimitError

_VC_STEPS = 10**9  # about a second


@dataclass(frozen=True)
class ProvenRate:
    """The function m ↦ `scale` / m^`power`.

    Attributes
    ----------
    scale, power : float
        Its two constants.
    formula : str
        How it is written.

    Examples
    --------
    >>> import oig
    >>> oig.proven_rate(oig.load("thresholds:4"), agnostic=True).formula
    '√(ln 5 / 2m)'
    """

    scale: float
    power: float
    formula: str

    @overload
    def __call__(self, m: float) -> float: ...
    @overload
    def __call__(self, m: Floats) -> Floats: ...
    def __call__(self, m: float | Floats) -> float | Floats:
        return self.scale / m**self.power


@door
def proven_rate(hypotheses: HypothesisClass, agnostic: bool = False) -> ProvenRate:
    """A bound on the optimal leave-one-out error at every size, for any loss in [0, 1].

    Realizable, it is VC/m for two labels, and otherwise ⌊log2 |H|⌋/m, as halving shows. That also
    serves where the VC dimension is slow to find. Agnostic, it is √(ln|H| / 2m), which Hedge meets
    too.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.
    agnostic : bool, default False
        The setting.

    Returns
    -------
    callable
        From the number of slots m to the bound, as `plan` takes it.

    Raises
    ------
    InputError
        If `hypotheses` is no class.

    Examples
    --------
    >>> import oig
    >>> rate = oig.proven_rate(oig.load("intervals:9"))
    >>> rate.formula, rate(10)
    ('VC/m = 2/m', 0.2)
    """
    size = len(hypotheses)
    if agnostic:
        return ProvenRate(math.sqrt(math.log(size) / 2), 0.5, f"√(ln {size} / 2m)")
    vc = quick_vc(hypotheses)
    if vc is not None:
        return ProvenRate(vc, 1, f"VC/m = {vc}/m")
    halvings = size.bit_length() - 1
    return ProvenRate(halvings, 1, f"⌊log2 |H|⌋/m = {halvings}/m")


@lru_cache(maxsize=1)
def quick_vc(hypotheses: HypothesisClass) -> int | None:
    """The VC dimension, if there are two labels and it is quick to find."""
    if len(hypotheses.labels) == 2:
        with suppress(LimitError):
            everyone = np.ones((len(hypotheses), 1), bool)
            dimensions, _ = Splits(hypotheses.table).largest(everyone, steps=_VC_STEPS)
            return int(dimensions[0])
    return None
