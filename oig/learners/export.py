"""Writing a lookup table as JSON, CSV, LaTeX or a Python module."""

import json
from collections.abc import Callable
from itertools import chain

from oig.arguments import door
from oig.io.output import suffix_of, write_csv, writing
from oig.io.text import Source
from oig.learners.tables import LookupTable
from oig.markup import latex
from oig_solvers.support.limits import require

MAX_LATEX_ROWS = 20_000
_PAGE = 40  # rows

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


def predict_proba(train, point):
    """The probability of each label at `point`."""
    try:
        key = sorted(POINTS.index(str(x)) * len(LABELS) + _label(y) for x, y in train)
        law = _TABLE[" ".join(map(str, key))][POINTS.index(str(point))]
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


_TABLE = json.loads("""{{
'''


@door
def export(table: LookupTable, path: Source) -> None:
    """Write a table in the format that the extension names: .json, .csv, .tex or .py."""
    WRITERS[writer_for(path, len(table))](table, path)


def writer_for(path: Source, entries: int) -> str:
    suffix = suffix_of(path, WRITERS)
    if suffix == ".tex":
        require(entries, MAX_LATEX_ROWS, "rows in a LaTeX table", "write .csv or .json")
    return suffix


def _csv(table: LookupTable, path: Source) -> None:
    heading = ["train", "test", *(f"P({label})" for label in table.task.hypotheses.labels)]
    rows = ([",".join(map("=".join, pairs)), point, *law] for pairs, point, law in table.entries())
    write_csv(path, chain([heading], rows))


def _latex(table: LookupTable, path: Source) -> None:
    labels, kind = table.task.hypotheses.labels, "tabular" if len(table) <= _PAGE else "longtable"
    with writing(path) as file:
        file.write(
            f"% n = {table.n}; the worst-case leave-one-out {table.task.error} is {table.error}.\n"
        )
        file.write("% Needs \\usepackage{longtable}.\n" * (kind == "longtable"))
        file.write(f"\\begin{{{kind}}}{{ll{'r' * len(labels)}}}\n\\hline\n")
        heading = ["training examples", "test point", *(f"Pr({latex(y)})" for y in labels)]
        file.write(" & ".join(heading) + " \\\\\n\\hline\n" + "\\endhead\n" * (kind == "longtable"))
        for pairs, point, law in table.entries():
            train = ", ".join(f"({latex(x)}, {latex(y)})" for x, y in pairs) or "none"
            file.write(" & ".join([train, latex(point), *(f"${p}$" for p in law)]) + " \\\\\n")
        file.write(f"\\hline\n\\end{{{kind}}}\n")


def _python(table: LookupTable, path: Source) -> None:
    task = table.task
    names = {"points": list(task.hypotheses.points), "labels": [*map(str, task.hypotheses.labels)]}
    with writing(path) as file:
        file.write(
            _MODULE.format(
                n=table.n,
                list_size=task.list_size,
                error=str(table.error),
                kind=task.error,
                **names,
            )
        )
        for i, (train, laws) in enumerate(table.laws.items()):  # digits only: no user's text
            key = " ".join(str(x * task.k + y) for x, y, copies in train for _ in range(copies))
            cells = json.dumps([" ".join(map(str, law)) for law in laws])
            file.write(f'{"," * (i > 0)}"{key}": {cells}\n')
        file.write('}""")\n')


WRITERS: dict[str, Callable[[LookupTable, Source], None]] = {
    ".json": LookupTable.write_json,
    ".csv": _csv,
    ".tex": _latex,
    ".py": _python,
}
