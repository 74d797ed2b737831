"""A lookup table's JSON form, written and read back."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TypedDict

import numpy as np

from oig.arguments import door, whole
from oig.classes.task import Task
from oig.exact import number
from oig.graphs.certificate import compact_task, read_stored_word
from oig.graphs.multisets import Examples
from oig.io.output import write_json
from oig.io.text import Source, name_of, parse_json, read_text, require_format
from oig.learners.base import counts_of
from oig.learners.choices import ALL, choices, require_among
from oig.learners.laws import Law, read_law
from oig.learners.mixtures import Mixture, MixtureTable
from oig.learners.proofs import stored_entries
from oig.learners.tables import Laws, LookupTable
from oig_solvers.support.errors import InputError

FORMAT = "oig-table"
LAWS_VERSION = 1  # a table of laws at single points needs no more, so older releases read it
VERSION = 2


class _JsonEntry(TypedDict):
    train: list[tuple[str, str]]
    test: str
    predict: dict[str, str]


class _JsonMixture(TypedDict):
    train: list[tuple[str, str, int]]
    functions: list[tuple[str | list[str], str]]


def write_table(table: LookupTable, path: Source) -> None:
    """Write the JSON that `load_table` and `oig check` read."""
    chances = (chance for laws in table.laws.values() for law in laws for chance in law)
    document: dict[str, object] = {
        "format": FORMAT,
        "version": LAWS_VERSION,
        "n": table.n,
        **table.task.to_json(),
        "learner": table.name,
        "deterministic": all(chance.denominator == 1 for chance in chances),
        "error": str(table.error),
    }
    if isinstance(table, MixtureTable):
        document |= compact_task(table.task)
        document |= {"version": VERSION, "among": table.among, "entries": stored_entries(table)}
    else:
        document["entries"] = _entries_of_laws(table)
    write_json(path, document)


def _entries_of_laws(table: LookupTable) -> Iterator[_JsonEntry]:
    labels = [str(label) for label in table.task.hypotheses.labels]
    for pairs, point, law in table.entries():
        chances = dict(zip(labels, map(str, law), strict=True))
        yield _JsonEntry(train=pairs, test=point, predict=chances)


@door
def load_table(source: Source) -> LookupTable:
    """Read a JSON table back as a learner.

    Each law is checked, and so is that a proper table or an ERM's draws only what it may. The error
    is taken as the file claims it. `oig check` confirms that.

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
        claimed = number(document["error"], "the error")
        n = whole(document["n"], "n")
        learner = str(document["learner"])
        if document["version"] == LAWS_VERSION:
            task = Task.from_json(document)
            return LookupTable(
                task, n, _read_laws(task, document["entries"], name), learner, claimed
            )
        rows = [read_stored_word(document["labels"], row) for row in document["hypotheses"]]
        task = Task.from_json(document | {"hypotheses": rows})
        mixtures = _read_mixtures(task, document["labels"], document["entries"], name)
        _require_allowed(task, mixtures, document["among"], name)
        return MixtureTable(task, n, mixtures, learner, document["among"], claimed)
    except InputError:
        raise
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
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


def _read_mixtures(
    task: Task, labels: Sequence[str], entries: Iterable[_JsonMixture], name: str
) -> dict[Examples, Mixture]:
    """The mixtures of a file's entries, whose words number the `labels` as the file lists them."""
    hypotheses = task.hypotheses
    mixtures: dict[Examples, Mixture] = {}
    for entry in entries:
        copies = Counter[tuple[int, int]]()
        for point, label, count in entry["train"]:
            copies[hypotheses.point(point), hypotheses.label(label)] += whole(count, "a count")
        mixture: Mixture = {}
        for word, text in entry["functions"]:
            function = tuple(map(hypotheses.label, read_stored_word(labels, word)))
            chance = number(text, f"{name}: a probability")
            if len(function) != len(hypotheses.points) or chance < 0:
                raise InputError(f"{name}: a function needs a label for each point, and a chance")
            mixture[function] = mixture.get(function, 0) + chance
        total = sum(mixture.values())
        if total != 1:
            raise InputError(f"{name}: the probabilities add up to {total}")
        mixtures[_as_examples(copies)] = mixture
    return mixtures


def _require_allowed(task: Task, mixtures: dict[Examples, Mixture], among: str, name: str) -> None:
    """Refuse a table that draws a function which its kind of learner may not."""
    require_among(task, among)
    if among == ALL:
        return
    counts = np.array([counts_of(task, train) for train in mixtures])
    functions, allowed = choices(task, counts, among)
    number_of = {tuple(function): i for i, function in enumerate(functions.tolist())}
    for mixture, is_allowed in zip(mixtures.values(), allowed, strict=True):
        if not all(f in number_of and is_allowed[number_of[f]] for f in mixture):
            raise InputError(f"{name} says that it is {among}, but draws a function that is not")


def _as_examples(copies: Mapping[tuple[int, int], int]) -> Examples:
    return tuple(sorted((x, y, count) for (x, y), count in copies.items()))
