"""Writing a lookup table as JSON, CSV, LaTeX or a Python module."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain

from oig.arguments import door
from oig.classes.task import Task
from oig.graphs.multisets import Examples
from oig.io.output import suffix_of, write_csv, writing
from oig.io.text import Source
from oig.labels import word
from oig.learners.base import law_headings
from oig.learners.mixtures import MixtureTable
from oig.learners.stored import write_table
from oig.learners.tables import LookupTable, Pairs
from oig.markup import latex
from oig_solvers.support.limits import require

Writer = Callable[[LookupTable, Source], None]

MAX_LATEX_ROWS = 20_000
_ROWS_A_PAGE = 40  # a longer table must be able to break across pages

# All of an exported module but its tables.
_MODULE = '''"""A learner as a lookup table, exported by oig. It needs only the standard library.

`train` holds N - 1 pairs (point, label), in any order. Labels are returned as strings.
"""

import json
import math
import random
from fractions import Fraction

N = {n!r}
POINTS = {points!r}
LABELS = {labels!r}
LIST_SIZE = {list_size!r}
ERROR = Fraction({error!r})  # the worst-case leave-one-out {kind}


def _label(value):
    text = str(value).strip()
    if text not in LABELS:
        aliases = {{"true": "1", "false": "0", "+": "1", "-": "-1"}}
        text = str(Fraction(aliases.get(text.lower(), text)))
    return LABELS.index(text)


def _key(train):
    key = sorted(POINTS.index(str(x)) * len(LABELS) + _label(y) for x, y in train)
    return " ".join(map(str, key))


def predict_proba(train, point):
    """The probability of each label at `point`."""
    try:
        law = _TABLE[_key(train)][POINTS.index(str(point))]
    except (KeyError, ValueError):
        raise ValueError("the table has no entry for these examples and this point") from None
    return dict(zip(LABELS, map(Fraction, law.split())))


def predict(train, point, rng=None):
    """One draw from `predict_proba`; `rng` is a seed or a `random.Random`."""
    law = predict_proba(train, point)
    q = math.lcm(*(p.denominator for p in law.values()))
    rng = rng if isinstance(rng, random.Random) else random.Random(rng)
    end, picked = Fraction(rng.randrange(q), q), []
    for label, p in law.items():
        if (end + p) // 1 > end // 1:
            picked.append(label)
        end += p
    return picked[0] if LIST_SIZE == 1 else tuple(picked)
'''

# What the module of a table that draws whole functions has besides.
_PREDICTORS = '''

def predictors(train):
    """Each function that the learner may output, as a dict from points to labels, and its chance.

    Calls of `predict` at several points are independent, and need not add up to one of these.
    """
    try:
        drawn = _MIXTURES[_key(train)]
    except (KeyError, ValueError):
        raise ValueError("the table has no entry for these examples") from None
    return [({x: LABELS[y] for x, y in zip(POINTS, f)}, Fraction(p)) for f, p in drawn]


def predictor(train, rng=None):
    """One draw from `predictors`; `rng` is a seed or a `random.Random`."""
    mixture = predictors(train)
    q = math.lcm(*(p.denominator for _, p in mixture))
    rng = rng if isinstance(rng, random.Random) else random.Random(rng)
    mark = Fraction(rng.randrange(q), q)
    for function, p in mixture:
        mark -= p
        if mark < 0:
            return function
'''


@door
def export(table: LookupTable, path: Source) -> None:
    """Write a lookup table, in the format that the extension names.

    The same table always gives the same bytes, and the file appears whole or not at all.

    A table that draws whole functions, as a proper learner's does, keeps them in every format. Its
    .csv and .tex have a row for each function, and its .py also has `predictor` and `predictors`.

    Parameters
    ----------
    table : LookupTable
        From `lookup_table` or `load_table`.
    path : str or path
        Ending in .json, which `load_table` and `oig check` read; .csv; .tex; or .py, a module with
        `predict` and `predict_proba` that needs only the standard library.

    Raises
    ------
    InputError
        If the extension is unknown, or the file cannot be written.
    LimitError
        If the table is too long for LaTeX.

    Examples
    --------
    >>> import oig
    >>> import runpy
    >>> oig.export(oig.lookup_table(oig.optimal_learner(oig.load("thresholds:3")), 3), "learner.py")
    >>> runpy.run_path("learner.py")["predict_proba"]([("x1", 0), ("x3", 1)], "x2")
    {'0': Fraction(1, 2), '1': Fraction(1, 2)}
    """
    export_with_comment(table, path)


def export_with_comment(table: LookupTable, path: Source, comment: Sequence[str] = ()) -> None:
    """LaTeX opens with these lines, on what only the caller knows of the learner."""
    write = writer_for(path, len(table))
    if write is _write_latex:
        _write_latex(table, path, comment)
    else:
        write(table, path)


def writer_for(path: Source, entries: int) -> Writer:
    """The writer that the extension names. Refuses a table that is too long for it."""
    suffix = suffix_of(path, _WRITERS)
    if suffix == ".tex":
        require(entries, MAX_LATEX_ROWS, "rows in a LaTeX table", "write .csv or .json")
    return _WRITERS[suffix]


def _write_csv(table: LookupTable, path: Source) -> None:
    rows: Iterator[list[object]]
    if isinstance(table, MixtureTable):
        heading = ["train", "chance", *table.task.hypotheses.points]
        rows = ([_csv_train(pairs), chance, *labels] for pairs, labels, chance in table.draws())
    else:
        heading = ["train", "test", *law_headings(table.task)]
        rows = ([_csv_train(pairs), point, *law] for pairs, point, law in table.entries())
    write_csv(path, chain([heading], rows))


def _csv_train(pairs: Pairs) -> str:
    return ",".join(map("=".join, pairs))


def _write_latex(table: LookupTable, path: Source, comment: Sequence[str] = ()) -> None:
    rows: list[tuple[Pairs, str, Iterable[Fraction]]]
    if isinstance(table, MixtureTable):
        heading = ["training examples", "predictor", "chance"]
        rows = [(pairs, word(labels), [chance]) for pairs, labels, chance in table.draws()]
    else:
        chances = (f"Pr({latex(label)})" for label in table.task.hypotheses.labels)
        heading = ["training examples", "test point", *chances]
        rows = list(table.entries())
    is_long = len(rows) > _ROWS_A_PAGE
    environment = "longtable" if is_long else "tabular"
    alignment = "ll".ljust(len(heading), "r")
    claim = f"the worst-case leave-one-out {table.task.error} is {table.error}"

    with writing(path) as file:
        file.writelines(f"% {line}\n" for line in comment)
        file.write(f"% n = {table.n}; {claim}.\n")
        if is_long:
            file.write("% Needs \\usepackage{longtable}.\n")
        file.write(f"\\begin{{{environment}}}{{{alignment}}}\n\\hline\n")
        file.write(_latex_row(heading) + "\\hline\n")
        if is_long:
            file.write("\\endhead\n")
        for pairs, subject, law in rows:
            examples = [f"({latex(x)}, {latex(y)})" for x, y in pairs]
            train = ", ".join(examples) if examples else "none"
            file.write(_latex_row([train, latex(subject), *(f"${chance}$" for chance in law)]))
        file.write(f"\\hline\n\\end{{{environment}}}\n")


def _latex_row(cells: list[str]) -> str:
    return " & ".join(cells) + " \\\\\n"


def _write_python(table: LookupTable, path: Source) -> None:
    task = table.task
    head = _MODULE.format(
        n=table.n,
        points=list(task.hypotheses.points),
        labels=[str(label) for label in task.hypotheses.labels],
        list_size=task.list_size,
        error=str(table.error),
        kind=task.error,
    )
    with writing(path) as file:
        file.write(head)
        if isinstance(table, MixtureTable):
            file.write(_PREDICTORS)
            mixtures = (
                (train, [[function, str(chance)] for function, chance in mixture.items()])
                for train, mixture in table.mixtures.items()
            )
            file.writelines(_python_table("_MIXTURES", task, mixtures))
        laws = (
            (train, [" ".join(map(str, law)) for law in by_point])
            for train, by_point in table.laws.items()
        )
        file.writelines(_python_table("_TABLE", task, laws))


def _python_table(
    name: str, task: Task, entries: Iterable[tuple[Examples, object]]
) -> Iterator[str]:
    """The entries stand inside a string, so they hold only numbers, and no user's text."""
    yield f'\n\n{name} = json.loads("""{{\n'
    separator = ""
    for train, entry in entries:
        key = " ".join(str(x * task.k + y) for x, y, copies in train for _ in range(copies))
        yield f'{separator}"{key}": {json.dumps(entry)}\n'
        separator = ","
    yield '}""")\n'


_WRITERS: dict[str, Writer] = {
    ".json": write_table,
    ".csv": _write_csv,
    ".tex": _write_latex,
    ".py": _write_python,
}
