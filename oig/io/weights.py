"""Which weights the user asks for, what is said of them, and how they are written."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

from oig.exact import as_number
from oig.io import amounts
from oig.io.records import Amounts
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.support.errors import InputError, option
from oig_solvers.support.text import brief, counted

USUAL = "weight"

Wanted = str | Literal[True] | None
"""An attribute or a column; True for whatever weights there are; None for no weights."""

_LONGEST = 10**400  # from here on, `exact` does not read a number back


def wanted_by(weight: object) -> Wanted:
    """The argument `weight`, checked. A column's number becomes text."""
    if weight is None or weight is False:
        return None
    if weight is True:
        return True
    if not isinstance(weight, str | int):
        cause = f"a name, a column's number or True, not {type(weight).__name__}"
        raise InputError(f"{option('weight')} must be {cause}")
    return str(weight)


def is_usual(wanted: Wanted) -> bool:
    """Whether weights that have no name will do."""
    return wanted in (True, USUAL)


def require_usual(name: str, wanted: Wanted) -> None:
    if not is_usual(wanted):
        cure = f"give {option('weight', USUAL)}"
        raise InputError(f"the weights of {name} have no names such as {wanted!r}; {cure}")


def no_weights(name: str, wanted: Wanted = True) -> InputError:
    named = "" if is_usual(wanted) else f" named {wanted!r}"
    return InputError(f"{name} has no edge weights{named}")


def of_attribute(
    name: str, key: str, values: Sequence[str | None], blame: amounts.Blame
) -> tuple[Amounts, str]:
    """The weights in a file's attribute, and a note. As in networkx, an edge without it has 1."""
    missing = values.count(None)
    if values and missing == len(values):
        raise no_weights(name, key)
    note = f"weights in the attribute {key!r}"
    if missing:
        note += f", and 1 for {counted(missing, 'edge')} without it"
    return amounts.of_values(["1" if value is None else value for value in values], blame), note


def spelt(graph: Hypergraph, form: str, kind: Literal["whole", "decimal", "any"]) -> list[str]:
    """Each edge's exact weight, for a format that holds this kind of number."""
    assert graph.weights is not None
    values = graph.weights.edges.tolist()
    words = {}
    for value in dict.fromkeys(values):
        weight = value * graph.unit
        if max(weight.numerator, weight.denominator) >= _LONGEST:
            raise InputError(f"the weight {brief(weight)} has too many digits for a file")
        word = _as_decimal(weight)
        if (kind == "whole" and weight.denominator > 1) or (kind == "decimal" and word is None):
            raise not_held(form, weight)
        words[value] = word or str(weight)
    return [words[value] for value in values]


def not_held(form: str, weight: Fraction) -> InputError:
    return InputError(f"{form} cannot hold the weight {brief(weight)} exactly; write .edges")


def _as_decimal(number: Fraction) -> str | None:
    if number.denominator == 1:
        return str(number)
    places = number.denominator.bit_length()  # no fewer than its factors 2, or its factors 5
    digits, rest = divmod(number.numerator * 10**places, number.denominator)
    if rest:
        return None
    whole, part = divmod(digits, 10**places)
    word = f"{whole}.{part:0{places}}".rstrip("0")
    return word if as_number(word) == number else None
