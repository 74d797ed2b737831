"""A learner as a lookup table over every training multiset and test point, and its JSON form."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from fractions import Fraction
from functools import cache
from typing import Any

from oig.arguments import door, whole
from oig.classes.task import Task
from oig.exact import number
from oig.graphs.multisets import Examples, count_multisets, labelled, samples
from oig.io.output import write_json
from oig.io.text import Source, name_of, parse_json, read_text, require_format
from oig.learners.base import Law, Learner, pairs_of
from oig.learners.function import read_law
from oig.learners.scoring import count_labelled, worst_case
from oig.markup import Tabular
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.progress import track

FORMAT, VERSION = "oig-table", 1
MAX_ENTRIES = 10_000_000
MAX_EXAMPLES = 200_000_000  # written out over all entries


class LookupTable(Learner, Tabular):
    """A learner for samples of exactly n slots: n - 1 training examples and the test point."""

    def __init__(
        self,
        task: Task,
        n: int,
        laws: dict[Examples, list[Law]],
        name: str,
        error: Fraction | None = None,
    ) -> None:
        super().__init__(task)
        self.n, self.laws, self.name = n, laws, name
        self.error = worst_case(task, self, n)[0] if error is None else error

    def law(self, train: Examples, test: int) -> Law:
        if train in self.laws:
            return self.laws[train][test]
        if (size := sum(copies for _, _, copies in train)) != self.n - 1:
            raise InputError(f"this table takes {self.n - 1} training examples, not {size}")
        raise InputError("the table has no entry for these examples: no hypothesis fits them")

    def __len__(self) -> int:
        return len(self.laws) * len(self.task.hypotheses.points)

    def entries(self) -> Iterator[tuple[list[tuple[str, str]], str, Law]]:
        """Training pairs, test point and law, always in the same order."""
        for train, laws in track(self.laws.items(), "writing", len(self.laws)):
            pairs = [(point, str(label)) for point, label in pairs_of(self.task, train)]
            for point, law in zip(self.task.hypotheses.points, laws, strict=True):
                yield pairs, point, law

    def records(self) -> list[dict[str, object]]:
        headings = [f"P({label})" for label in self.task.hypotheses.labels]
        return [
            {
                "train": ", ".join(map("=".join, pairs)),
                "test": point,
                **dict(zip(headings, law, strict=True)),
            }
            for pairs, point, law in self.entries()
        ]

    def write_json(self, path: Source) -> None:
        labels = [str(label) for label in self.task.hypotheses.labels]
        entries = (
            {
                "train": pairs,
                "test": point,
                "predict": dict(zip(labels, map(str, law), strict=True)),
            }
            for pairs, point, law in self.entries()
        )
        sure = all(p.denominator == 1 for laws in self.laws.values() for law in laws for p in law)
        head = {"format": FORMAT, "version": VERSION, "n": self.n, **self.task.to_json()}
        claims = {"learner": self.name, "deterministic": sure, "error": str(self.error)}
        write_json(path, head | claims | {"entries": entries})

    def __repr__(self) -> str:
        return f"<LookupTable: {self.name}, {self.task}, n = {self.n}, {len(self):,} entries>"


def table_size(task: Task, n: int) -> int:
    """The entries of a table for n slots. Refuses an absurd one."""
    if n < 1:
        raise InputError("n counts the test point, so it is at least 1")
    points = len(task.hypotheses.points)
    size = points * count_labelled(task, n - 1, MAX_ENTRIES // points)
    require(size, MAX_ENTRIES, "or more table entries", "take a smaller n")
    require(size * n, MAX_EXAMPLES, "examples in the table's entries", "take a smaller n")
    require_memory(size * (100 + 110 * task.k), "the table")
    return size


@door
def lookup_table(
    learner: Learner, n: int, agnostic: bool | None = None, *, time_limit: float | None = None
) -> LookupTable:
    """Tabulate a learner for samples of n slots, and score the table from its entries.

    The setting is the learner's own, which for ERM, Hedge and functions is the agnostic one.
    """
    task = copy(learner.task)
    task.agnostic = task.agnostic if agnostic is None else agnostic
    with within(Deadline.after(time_limit)):
        return tabulate(task, learner, n)


def tabulate(task: Task, learner: Learner, n: int) -> LookupTable:
    table_size(task, n)
    points = len(task.hypotheses.points)
    multisets = track(samples(points, n - 1), "tabulating", count_multisets(points, n - 1))
    trains = (train for sample in multisets for train, _ in labelled(task, sample))
    laws = {train: [learner.law(train, x) for x in range(points)] for train in trains}
    return LookupTable(task, n, laws, learner.title)


@door
def load_table(source: Source) -> LookupTable:
    """Read a JSON table back as a learner. `oig check` confirms the error that it claims."""
    name = name_of(source)
    document = parse_json(read_text(source), name)
    require_format(document, FORMAT, VERSION, name)
    try:
        task = Task.from_json(document)
        hypotheses, found = task.hypotheses, dict[Examples, dict[int, Law]]()

        @cache
        def law(*chances: Any) -> Law:
            return read_law(task, dict(chances), name)

        example = cache(lambda point, label: (hypotheses.point(point), hypotheses.label(label)))
        previous, laws = None, dict[int, Law]()
        for entry in document["entries"]:
            if entry["train"] != previous:
                previous = entry["train"]
                counted = Counter(example(*pair) for pair in previous)
                laws = found.setdefault(
                    tuple(sorted((*pair, c) for pair, c in counted.items())), {}
                )
            laws[hypotheses.point(entry["test"])] = law(*entry["predict"].items())
        entries = {
            train: [laws[x] for x in range(len(hypotheses.points))] for train, laws in found.items()
        }
        claimed = number(document["error"], "the error")
        return LookupTable(
            task, whole(document["n"], "n"), entries, str(document["learner"]), claimed
        )
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{name} is not a whole table ({type(error).__name__}: {error})") from None
