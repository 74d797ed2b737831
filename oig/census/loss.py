"""The loss of a search, which only the rates in its expressions use."""

from collections.abc import Iterable, Sequence

from oig.census.expressions import Expression
from oig.classes.losses import ZERO_ONE, Loss, LossLike
from oig.labels import Label
from oig.measures.rates import RATES
from oig_solvers.support.errors import InputError, inapplicable, option

# A reader would expect these to follow the loss, as the optima of `solve` do.
_ZERO_ONE_OPTIMA = ("density", "outdegree", "agnostic", "whole")


def read_loss(loss: LossLike, labels: Sequence[Label], asked: Iterable[object]) -> Loss | None:
    """None for the default. Any other loss must change what is asked, and mislead nowhere."""
    if isinstance(loss, str) and loss == ZERO_ONE:
        return None
    given = Loss.over(labels, loss)
    if given.is_zero_one:
        raise inapplicable("loss", "on these labels it is the 0-1 loss")
    used = [name for each in asked if isinstance(each, str) for name in Expression(each).measures]
    if not any(name.startswith(f"{rate}(") for name in used for rate in RATES):
        raise inapplicable("loss", "only rate(n) and agnostic_rate(n) in an expression use it")
    for name in used:
        if name in _ZERO_ONE_OPTIMA:
            raise InputError(
                f"{name} is always under the 0-1 loss, so it cannot go with {option('loss')}; "
                "use rate(n) or agnostic_rate(n)"
            )
    return given


def stored_loss(loss: Loss | None) -> list[object]:
    """What a checkpoint's job gains: the entries, since a file or a function may change."""
    if loss is None:
        return []
    return [[[str(entry) for entry in row] for row in loss.matrix]]
