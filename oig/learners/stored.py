"""A lookup table's JSON form, written and read back."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TypedDict

from oig.arguments import door, whole
from oig.classes.task import Task
from oig.exact import number
from oig.graphs.multisets import Examples
from oig.io.output import write_json
from oig.io.text import Source, name_of, parse_json, read_text, require_format
from oig.learners.laws import Law, read_law
from oig.learners.tables import Laws, LookupTable
from oig_solvers.support.errors import InputError

FORMAT = "oig-table"
VERSION = 1


class _JsonEntry(TypedDict):
    train: list[tuple[str, str]]
    test: str
    predict: dict[str, str]


def write_table(table: LookupTable, path: Source) -> None:
    """Write the JSON that `load_table` and `oig check` read."""
    labels = [str(label) for label in table.task.hypotheses.labels]
    entries = (
        _JsonEntry(train=pairs, test=point, predict=dict(zip(labels, map(str, law), strict=True)))
        for pairs, point, law in table.entries()
    )
    chances = (chance for laws in table.laws.values() for law in laws for chance in law)
    document = {
        "format": FORMAT,
        "version": VERSION,
        "n": table.n,
        **table.task.to_json(),
        "learner": table.name,
        "deterministic": all(chance.denominator == 1 for chance in chances),
        "error": str(table.error),
        "entries": entries,
    }
    write_json(path, document)


@door
def load_table(source: Source) -> LookupTable:
    """Read a JSON table back as a learner.

    Each law is checked, but the error is taken as the file claims it. `oig check` confirms that.

    Parameters
    ----------
    source : str or path
        A .json file that `export` wrote.

    Returns
    -------
    LookupTable

    Raises
    ------
    InputError
        If the file cannot be read, or is not a whole table.

    Examples
    --------
    >>> import oig
    >>> oig.export(oig.lookup_table(oig.optimal_learner(oig.load("thresholds:3")), 2), "table.json")
    >>> oig.load_table("table.json")
    <LookupTable: optimal, realizable, n = 2, 18 entries>
    """
    name = name_of(source)
    document = parse_json(read_text(source), name)
    require_format(document, FORMAT, VERSION, name)
    try:
        task = Task.from_json(document)
        laws = _read_laws(task, document["entries"], name)
        claimed = number(document["error"], "the error")
        n = whole(document["n"], "n")
        return LookupTable(task, n, laws, str(document["learner"]), claimed)
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{name} is not a whole table ({type(error).__name__}: {error})") from None


def _read_laws(task: Task, entries: Iterable[_JsonEntry], name: str) -> Laws:
    """The laws of a file's entries. A test point that a training multiset lacks is a KeyError."""
    hypotheses = task.hypotheses

    # A table repeats a few examples and a few laws very many times.
    @cache
    def read_example(point: str, label: str) -> tuple[int, int]:
        return hypotheses.point(point), hypotheses.label(label)

    @cache
    def read_chances(*chances: tuple[str, str]) -> Law:
        return read_law(task, chances, name)

    found: dict[Examples, dict[int, Law]] = {}
    laws: dict[int, Law] = {}
    previous = None
    for entry in entries:
        if entry["train"] != previous:  # the entries of one multiset usually come together
            previous = entry["train"]
            copies = Counter(read_example(*pair) for pair in previous)
            laws = found.setdefault(_as_examples(copies), {})
        laws[hypotheses.point(entry["test"])] = read_chances(*entry["predict"].items())

    points = range(len(hypotheses.points))
    return {train: [by_point[x] for x in points] for train, by_point in found.items()}


def _as_examples(copies: Mapping[tuple[int, int], int]) -> Examples:
    return tuple(sorted((x, y, count) for (x, y), count in copies.items()))
