"""A class's dimensions with their witnesses, and its other measures."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, cast

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import SampleLike, read_sample
from oig.markup import Tabular
from oig.measures.batch import Batch
from oig.measures.declaration import Measure, Role, Witness
from oig.measures.listing import Listing
from oig.measures.patience import Allowance
from oig.measures.registry import inside_custom_measure, numeric_measures
from oig.reals import Number
from oig_solvers.support import deadline
from oig_solvers.support.errors import InputError, Unfinished, option, unknown

Names = str | Iterable[str] | None

# Seconds of work after which a measure is left out as slow.
_BRIEF_WAIT = 0.25
_BASIC_WAIT = 1.0
_BASIC_WAIT_A_CELL = 7e-8  # besides, since a large table takes a while even to read


class Entry(NamedTuple):
    """One measure of one class. Where `value` is None, `reason` says why."""

    key: str
    title: str
    is_dimension: bool
    is_built_in: bool
    value: Number | None
    witness: Witness | None = None
    reason: str = ""
    is_slow: bool = False


class Measured(NamedTuple):
    """Entries, with the batch of one that they are of."""

    batch: Batch
    entries: list[Entry]


def dimensions_of(entries: list[Entry]) -> dict[str, Number | None]:
    return {entry.key: entry.value for entry in entries if entry.is_dimension}


def witnesses_of(entries: list[Entry]) -> dict[str, object]:
    return {
        entry.key: None if entry.witness is None else entry.witness.data
        for entry in entries
        if entry.is_dimension
    }


def facts_of(entries: list[Entry]) -> dict[str, Number | None]:
    return {entry.key: entry.value for entry in entries if not entry.is_dimension}


def reasons_of(entries: list[Entry]) -> dict[str, str]:
    return {entry.key: entry.reason for entry in entries if entry.value is None}


class Info(Tabular):
    """What `info` found. Each measure that an expression can use is an attribute too.

    An attribute, or an item such as `dimensions["rtd"]`, is computed when it is first read, however
    long that takes. A measure that does not apply, is past a limit or fails is None, with its
    reason in `missing`.

    A listing that is printed or gone through as a whole has None for `teaching`, `least_teaching`,
    `rtd`, `star`, `no_clash` or `compression` if that proves slow. With `only`, the listings hold
    just the measures named, and wait for each.

    Attributes
    ----------
    dimensions : dict of str to int or None
        The built-in dimensions, and those of your measures that are counts.
    witnesses : dict
        For each dimension, the shattered points with their labels or rows, or a shattered tree.
    facts : dict
        `rademacher`, `maximum`, `ample`, and your other measures.
    missing : dict of str to str
        Why a value is None.
    entries : list of Entry
        The dimensions and the facts, each with its title and a summary of its witness.

    Examples
    --------
    >>> import oig
    >>> found = oig.info(oig.load("intervals:8"))
    >>> found.vc, found.maximum, found.density
    (2, True, Fraction(64, 37))
    """

    def __init__(self, batch: Batch, listed: list[Measure], is_chosen: bool) -> None:
        self._batch = batch
        self._listed = {each.key: each for each in listed}
        self._keys = list(self._listed)
        self._is_chosen = is_chosen
        self._awaited = [each.key for each in listed if is_chosen or not _may_be_left_out(each)]
        self._known: dict[str, Entry] = {}

    @property
    def entries(self) -> list[Entry]:
        """The listed measures, the dimensions first."""
        for key in self._keys:
            if key not in self._known:
                measure = self._listed[key]
                wait = None if key in self._awaited else _wait_for(measure, self._batch)
                self._known[key] = _entry(measure, self._batch, wait)
        entries = [self._known[key] for key in self._keys]
        return sorted(entries, key=lambda entry: not entry.is_dimension)

    def _finished(self, key: str) -> Entry:
        """A measure's entry, however long it takes."""
        if key not in self._known or self._known[key].is_slow:
            if any(entry.is_slow for entry in self._known.values()):
                self._batch = replace(self._batch)  # which forgets what was given up
            measure = self._listed.get(key) or _by_attribute()[key]
            self._known[key] = _entry(measure, self._batch)
        return self._known[key]

    def _ready(self) -> list[Entry]:
        """The entries that are never left out as slow."""
        return [self._finished(key) for key in self._awaited]

    def _listing[Value](
        self, view: Callable[[list[Entry]], dict[str, Value]], with_unlisted: bool = False
    ) -> dict[str, Value]:
        """A view of the entries, in which those that may be slow wait until they are looked at."""
        ready = self._ready()
        unlisted = []
        if with_unlisted:
            unlisted = [entry for key, entry in self._known.items() if key not in self._keys]

        def having(key: str) -> dict[str, Value]:
            return view([self._finished(key)] if key in self._keys else [])

        return Listing(view(ready + unlisted), having, lambda: view(self.entries + unlisted))

    @property
    def dimensions(self) -> dict[str, Number | None]:
        """Each dimension's value."""
        return self._listing(dimensions_of)

    @property
    def witnesses(self) -> dict[str, object]:
        """Each dimension's witness, or None."""
        return self._listing(witnesses_of)

    @property
    def facts(self) -> dict[str, Number | None]:
        """The values of the entries that are no dimensions."""
        return facts_of(self._ready())

    @property
    def missing(self) -> dict[str, str]:
        """The reason for each value that is None."""
        return self._listing(reasons_of, with_unlisted=True)

    def records(self) -> list[dict[str, object]]:
        """The dimensions as a table.

        Returns
        -------
        list of dict
            One for each dimension, with `dimension`, `value` and `witness`.

        Examples
        --------
        >>> import oig
        >>> oig.info(oig.load("cube:1")).records()[0]
        {'dimension': 'vc', 'value': 1, 'witness': {'points': ['x1'], 'labels': [['0', '1']]}}
        """
        witnesses = self.witnesses
        return [
            {"dimension": key, "value": value, "witness": witnesses[key]}
            for key, value in self.dimensions.items()
        ]

    def __getattr__(self, name: str) -> Number | None:
        measures = _by_attribute()
        if name not in measures:
            raise AttributeError(f"{name!r} is no measure; choose from {', '.join(measures)}")
        return self._finished(measures[name].key).value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Info) and self.entries == other.entries

    def __getstate__(self) -> dict[str, object]:
        """With the values in place of the measures, since a user's function may not pickle."""
        known = self._known | {entry.key: entry for entry in self.entries}
        universe = replace(self._batch.universe)
        batch = replace(self._batch, universe=universe)
        return vars(self) | {"_batch": batch, "_listed": {}, "_known": known}

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_by_attribute()]

    def __repr__(self) -> str:
        shown = sorted(self._ready(), key=lambda entry: not entry.is_dimension)
        if not self._is_chosen:
            shown = [entry for entry in shown if entry.is_dimension or not entry.is_built_in]
        return f"<Info: {', '.join(f'{entry.key} {entry.value}' for entry in shown)}>"


@door
def info(hypotheses: HypothesisClass, sample: SampleLike = None, *, only: Names = None) -> Info:
    """The VC, Natarajan, DS, graph and Littlestone dimensions of a class on a sample, and more.

    Each dimension is exact, and comes with a witness. An undefined label is on neither side of
    any split. For a total class with two labels there are also the empirical Rademacher
    complexity, and whether it is maximum or ample. Measures from `measure` are included.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.
    sample : list of points, mapping from points to copies, or str such as "x1,x2:3", optional
        The class is cut down to these points. By default, every point once.
    only : list of str, or str such as "vc,density", optional
        Compute just these measures, at once, each to its own limit. By default a measure is
        computed when it is first read.

    Returns
    -------
    Info
        The values. What does not apply, or is past a limit, is None, with its reason in `missing`.

    Raises
    ------
    InputError
        If the sample is empty, or names a point that the class lacks; or if a measure is unknown.

    Examples
    --------
    The hexagon has a larger DS dimension than Natarajan dimension.

    >>> import oig
    >>> found = oig.info(oig.load("hexagon"))
    >>> found.natarajan, found.ds
    (1, 2)
    >>> found.missing["vc"]
    'it needs two labels'
    >>> oig.info(oig.load("intervals:8"), only="vc").dimensions
    {'vc': 2}
    """
    listed = measures_listed(only)
    batch = Batch.of(hypotheses, read_sample(hypotheses, sample))
    found = Info(batch, listed, is_chosen=only is not None)
    if only is not None:
        found._ready()
    return found


def measures_listed(only: Names) -> list[Measure]:
    """Those named; or else the dimensions, the facts and the user's own."""
    if only is not None:
        return _named(only)
    measures = [each for each in numeric_measures().values() if each.role is not Role.NUMBER]
    if inside_custom_measure.get():
        measures = [each for each in measures if each.is_built_in]
    return sorted(measures, key=lambda each: each.role is not Role.DIMENSION)


def as_they_come(batch: Batch, measures: list[Measure], skip_slow: bool) -> Iterator[Entry]:
    """Each measure's entry, for a batch of one."""
    for measure in measures:
        yield _entry(measure, batch, _wait_for(measure, batch) if skip_slow else None)


def _named(only: str | Iterable[str]) -> list[Measure]:
    given = only.split(",") if isinstance(only, str) else only
    names = [str(name).strip() for name in (given if isinstance(given, Iterable) else [given])]
    if not any(names):
        raise InputError(f"{option('only')} needs the name of a measure, such as vc")
    known = _by_attribute()
    for name in names:
        if name not in known:
            raise unknown("measure", name, known)
    return list({known[name].key: known[name] for name in names}.values())


def _by_attribute() -> dict[str, Measure]:
    by_name = numeric_measures()
    return by_name | {each.key: each for each in by_name.values()}


def _may_be_left_out(measure: Measure) -> bool:
    """Of a whole listing in Python, where the others are always given."""
    return measure.role is Role.DIMENSION and not measure.is_basic


def _wait_for(measure: Measure, batch: Batch) -> float | None:
    """The seconds after which it is slow. A user's function is never cut short."""
    if not measure.is_built_in:
        return None
    if measure.is_basic:
        return _BASIC_WAIT + _BASIC_WAIT_A_CELL * batch.universe.hypotheses.table.size
    return _BRIEF_WAIT


def _entry(measure: Measure, batch: Batch, wait: float | None = None) -> Entry:
    is_dimension = measure.role is Role.DIMENSION
    blank = Entry(measure.key, measure.title, is_dimension, measure.is_built_in, None)
    try:
        with deadline.within(deadline.NEVER if wait is None else Allowance(wait)):
            value = cast(Number, measure.column(batch).at(0))
            witness = None if measure.witness is None else measure.witness(batch)
    except InputError as error:
        return blank._replace(reason=str(error))
    except Unfinished:
        if wait is None:
            raise
        deadline.current().check()  # the caller's own
        reason = f"it is slow; ask for it with {option('only', measure.key)}"
        return blank._replace(reason=reason, is_slow=True)
    if not measure.is_built_in:
        is_dimension = type(value) is int and value >= 0
    return blank._replace(is_dimension=is_dimension, value=value, witness=witness)
