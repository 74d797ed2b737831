"""The registry of statements.

A statement is a function whose parameters name measures. It returns the comparisons that it
claims, its main one first.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from oig.arguments import door, parameters_of
from oig.classes.hypotheses import HypothesisClass
from oig.theorems.comparisons import Comparison
from oig_solvers.support.errors import InputError

type Claim = Callable[..., Comparison | list[Comparison]]


@dataclass(frozen=True)
class Statement:
    """See `statement` for the fields."""

    name: str
    claim: Claim
    invariant: bool
    ratio: str
    reads: tuple[str, ...]
    false_on: Callable[[HypothesisClass], bool] | None
    most_classes: int | None

    @property
    def summary(self) -> str:
        return " ".join((self.claim.__doc__ or "").split())

    @property
    def parameters(self) -> list[str]:
        """The names of the measures that it takes."""
        return list(parameters_of(self.claim))

    @property
    def is_built_in(self) -> bool:
        return self.claim.__module__.startswith("oig.")

    def comparisons(self, values: Mapping[str, object]) -> list[Comparison]:
        """What it claims of a class with these measures; nothing if its premise fails."""
        found = self.claim(**values)
        if isinstance(found, Comparison):
            return [found]
        is_list = isinstance(found, list | tuple)
        if not is_list or not all(isinstance(each, Comparison) for each in found):
            raise InputError(f"{self.name} must return a list of oig.Comparison, not {found!r}")
        return found


STATEMENTS: dict[str, Statement] = {}


@door
def statement[C: Claim](
    name: str,
    *,
    invariant: bool = False,
    ratio: str = "ratio",
    reads: Iterable[str] = (),
    false_on: Callable[[HypothesisClass], bool] | None = None,
    most_classes: int | None = None,
) -> Callable[[C], C]:
    """Register a claim under a name, for `verify`. One of your own may be defined again.

    The function's parameters name measures: those of `search`'s expressions, your own from
    `measure`, or `hypotheses` for the class itself. It returns a `Comparison` or a list of them,
    the main one first, or an empty list for a class that does not meet its premise. Its docstring
    is its summary in `statements`.

    Parameters
    ----------
    name : str
        What `verify` knows it by.
    invariant : bool, default False
        For one that takes `hypotheses`: whether it respects a census's symmetries. If
        not, a census visits every labelled class. A measure has its own such declaration.
    ratio : str, default "ratio"
        The name of the figure that its comparisons give as their `ratio`.
    reads : iterable of str, optional
        The options of `verify` that it depends on, such as "n". The others are refused.
    false_on : callable, optional
        Whether it is known to fail on a class; a census passes the class of all possible rows.
        There it runs only by name.
    most_classes : int, optional
        In a larger census it runs only by name.

    Returns
    -------
    callable
        A decorator, which registers the function and returns it unchanged.

    Raises
    ------
    InputError
        From the decorator, if the name is a built-in statement's.

    Examples
    --------
    >>> import oig
    >>> @oig.statement("vc-littlestone")
    ... def vc_littlestone(vc, littlestone):
    ...     return oig.Comparison("VC ≤ Littlestone", vc, "≤", littlestone)
    >>> oig.verify("vc-littlestone", all_classes=3)
    <Verification: 1 of 1 hold on 21 classes>
    """

    def register(claim: C) -> C:
        if name in STATEMENTS and STATEMENTS[name].is_built_in:
            raise InputError(f"{name!r} is a built-in statement; choose another name")
        STATEMENTS[name] = Statement(
            name, claim, invariant, ratio, tuple(reads), false_on, most_classes
        )
        return claim

    return register


@door
def statements() -> dict[str, str]:
    """The statements that `verify` can check, as `oig verify --list` prints them.

    Returns
    -------
    dict of str to str
        Each one's name and summary: the built-in ones, and then your own.

    Examples
    --------
    >>> import oig
    >>> oig.statements()["density-vc"]
    "The realizable graph's density is at most the VC dimension."
    """
    return {name: each.summary for name, each in STATEMENTS.items()}
