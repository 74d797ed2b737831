"""A class's dimensions with their witnesses, and its other measures."""

from dataclasses import dataclass, field
from typing import NamedTuple, cast

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Sample, SampleLike, read_sample
from oig.markup import Tabular
from oig.measures.batch import Batch
from oig.measures.declaration import Measure, Role, Witness
from oig.measures.registry import inside_custom_measure, numeric_measures
from oig.reals import Number
from oig_solvers.support.errors import InputError


class Entry(NamedTuple):
    """One measure of one class. Where `value` is None, `reason` says why."""

    key: str
    title: str
    is_dimension: bool
    is_built_in: bool
    value: Number | None
    witness: Witness | None = None
    reason: str = ""


@dataclass(frozen=True, repr=False)
class Info(Tabular):
    """What `info` found. Each measure that an expression can use is an attribute too.

    Those that are not among the entries, such as `density`, are computed when first asked for.
    A measure that does not apply, is past a limit or fails is None, with its reason in `missing`.

    Attributes
    ----------
    dimensions : dict of str to int or None
        `vc`, `natarajan`, `ds`, `graph`, `littlestone`, and those of your measures that are counts.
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

    entries: list[Entry]
    _hypotheses: HypothesisClass = field(compare=False)
    _sample: Sample = field(compare=False)
    _requested: list[Entry] = field(default_factory=list, compare=False)

    @property
    def dimensions(self) -> dict[str, Number | None]:
        """Each dimension's value."""
        return {entry.key: entry.value for entry in self.entries if entry.is_dimension}

    @property
    def witnesses(self) -> dict[str, object]:
        """Each dimension's witness, or None."""
        return {
            entry.key: None if entry.witness is None else entry.witness.data
            for entry in self.entries
            if entry.is_dimension
        }

    @property
    def facts(self) -> dict[str, Number | None]:
        """The values of the entries that are no dimensions."""
        return {entry.key: entry.value for entry in self.entries if not entry.is_dimension}

    @property
    def missing(self) -> dict[str, str]:
        """The reason for each value that is None."""
        known = self.entries + self._requested
        return {entry.key: entry.reason for entry in known if entry.value is None}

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
        measure = measures[name]
        for entry in self.entries + self._requested:
            if entry.key == measure.key:
                return entry.value
        entry = _entry(measure, Batch.of(self._hypotheses, self._sample))
        self._requested.append(entry)
        return entry.value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_by_attribute()]

    def __repr__(self) -> str:
        shown = [entry for entry in self.entries if entry.is_dimension or not entry.is_built_in]
        return f"<Info: {', '.join(f'{entry.key} {entry.value}' for entry in shown)}>"


@door
def info(hypotheses: HypothesisClass, sample: SampleLike = None) -> Info:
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

    Returns
    -------
    Info
        The values. What does not apply, or is past a limit, is None, with its reason in `missing`.

    Raises
    ------
    InputError
        If the sample is empty, or names a point that the class lacks.

    Examples
    --------
    The hexagon has a larger DS dimension than Natarajan dimension.

    >>> import oig
    >>> found = oig.info(oig.load("hexagon"))
    >>> found.natarajan, found.ds
    (1, 2)
    >>> found.missing["vc"]
    'it needs two labels'
    """
    copies = read_sample(hypotheses, sample)
    batch = Batch.of(hypotheses, copies)
    measures = [each for each in numeric_measures().values() if each.role is not Role.NUMBER]
    if inside_custom_measure.get():
        measures = [each for each in measures if each.is_built_in]
    entries = [_entry(each, batch) for each in measures]
    entries.sort(key=lambda entry: not entry.is_dimension)
    return Info(entries, hypotheses, copies)


def _by_attribute() -> dict[str, Measure]:
    by_name = numeric_measures()
    return by_name | {each.key: each for each in by_name.values()}


def _entry(measure: Measure, batch: Batch) -> Entry:
    is_dimension = measure.role is Role.DIMENSION
    blank = Entry(measure.key, measure.title, is_dimension, measure.is_built_in, None)
    try:
        value = cast(Number, measure.column(batch).at(0))
        witness = None if measure.witness is None else measure.witness(batch)
    except InputError as error:
        return blank._replace(reason=str(error))
    if not measure.is_built_in:
        is_dimension = type(value) is int and value >= 0
    return blank._replace(is_dimension=is_dimension, value=value, witness=witness)
