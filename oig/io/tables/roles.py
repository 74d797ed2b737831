"""What each part of a class's table is for: header, points, names of rows, or nothing."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from oig.io.format import Hints
from oig.io.grid import Grid
from oig.io.rules import AMBIGUOUS, NO, YES, Answer
from oig.io.rules.cells import (
    NAME_HEADINGS,
    REMARK_HEADINGS,
    Declared,
    are_distinct,
    are_of_one_series,
    meaning,
    sure_labels,
)
from oig.io.rules.columns import (
    INDEX_HEADINGS,
    Column,
    is_headed_as_names,
    is_headed_as_remarks,
    is_summary,
    is_unlike_a_point,
    starts_with_names,
)
from oig.io.rules.headers import is_header
from oig.io.rules.labels import is_column_of_words
from oig_solvers.support.errors import InputError, option

Heading = Sequence[str] | None


class Roles(NamedTuple):
    """Places of columns. Any other column is ignored."""

    points: list[int]
    names: list[int]


def called(j: int, heading: Heading) -> str:
    """A column in a message or a note."""
    return f"column {heading[j]!r}" if heading and heading[j] else f"column {j + 1}"


def has_header(grid: Grid, hints: Hints, separated: bool, in_words: bool) -> Answer:
    """Whether the first row holds names. `in_words` says whether a lone column may hold words."""
    first = grid.row(0)
    body = grid.below_first()
    if not body.height and grid.width == 1:
        return NO
    if _has_heading(first, body, hints):
        return YES
    columns = _likely_points(first, body, hints)
    top = [first[j] for j in columns]
    below = body.only(columns).counts()
    if (
        in_words
        and len(top) == 1
        and is_column_of_words([*top, *below], hints.labels, False) is YES
    ):
        (word,) = top
        if not word[:1].isalpha() or all(len(word) == len(other) for other in below):
            top = list(word)
        below = Counter("".join(below))
        separated = False
    return is_header(top, below, hints.labels, separated)


def _has_heading(first: Sequence[str], body: Grid, hints: Hints) -> bool:
    """Whether a cell of the first row is one that the user asks for, or is `name` over names."""
    if any(not column.isdecimal() for column in hints.columns or ()):
        return True
    if len(first) == 1 or not body.height:
        return False
    for j in _headed(first, NAME_HEADINGS):
        is_label = bool(first[j]) and first[j] in (hints.labels or body.counts(without=j))
        if not is_label and are_distinct(body.column(j)):
            return True
    return False


def _headed(heading: Heading, words: set[str]) -> list[int]:
    """The columns under one of these words. An empty cell counts only in the corner."""
    cells = enumerate(heading or ())
    return [j for j, cell in cells if cell.lower() in words and (cell or j == 0)]


def _likely_points(first: Sequence[str], body: Grid, hints: Hints) -> list[int]:
    """The columns by which to judge the first row: all but names and remarks."""
    every = range(len(first))
    if hints.columns is not None:
        return [j for j in every if str(j + 1) in hints.columns] or list(every)
    apart = set(_headed(first, REMARK_HEADINGS))
    if hints.row_names:
        apart.add(0)
    if body.height:
        ends = {0, every[-1]} - apart
        apart |= {j for j in ends if _column(body, j, hints.labels).is_other_text}
    return [j for j in every if j not in apart] or list(every)


def _column(grid: Grid, j: int, labels: Declared) -> Column:
    return Column(None, grid.column(j), sure_labels(grid.counts(without=j), labels))


def chosen_columns(grid: Grid, heading: Heading, wanted: Sequence[str]) -> list[int]:
    if not wanted:
        raise InputError(f"{option('columns')} names no column")
    return grid.table(height=1).find_columns(wanted, heading)


def roles_in(body: Grid, heading: Heading, hints: Hints) -> Roles:
    """The role of each column: as the user says, or by its heading, or else by its cells."""
    if hints.columns is not None:
        return _as_chosen(body, heading, chosen_columns(body, heading, hints.columns), hints)
    points, names = _by_heading(body, heading, hints)
    # A DataFrame's index is written whether or not a column holds the real names.
    has_only_index = heading is None or all(heading[j].lower() in INDEX_HEADINGS for j in names)
    is_unnamed = has_only_index and hints.row_names is None
    if is_unnamed and len(points) > 1:
        first = _column(body.only(points), 0, hints.labels)
        if starts_with_names(first, bool(hints.labels)) is YES:
            names.insert(0, points.pop(0))
            is_unnamed = False
    if not points:
        raise _question(body, 0, None, "there are names but no labels")
    if len(points) > 1:
        _require_points(body, heading, points, is_unnamed, hints)
    return Roles(points, names)


def _as_chosen(body: Grid, heading: Heading, points: list[int], hints: Hints) -> Roles:
    """Of the other columns, one that is headed so, or is at an end and never repeats, is names."""
    if hints.row_names and 0 in points:
        raise InputError(f"the first column cannot both hold names and be in {option('columns')}")
    if hints.row_names is not None:
        return Roles(points, [0] if hints.row_names else [])
    ends = [j for j in (0, body.width - 1) if are_distinct(body.column(j))]
    taken = {*points, *_headed(heading, REMARK_HEADINGS)}
    names = dict.fromkeys([*_headed(heading, NAME_HEADINGS), *ends])
    return Roles(points, [j for j in names if j not in taken])


def _by_heading(body: Grid, heading: Heading, hints: Hints) -> Roles:
    names = [0] if hints.row_names else []
    headed = set(_headed(heading, NAME_HEADINGS | REMARK_HEADINGS))
    if hints.row_names is not None and 0 not in _headed(heading, REMARK_HEADINGS):
        headed.discard(0)
    headed.difference_update(names)
    if body.width == 1:  # it is all that can be a point
        headed.clear()
    points = [j for j in range(body.width) if j not in headed and j not in names]
    if heading is None or not headed:
        return Roles(points, names)

    labels = sure_labels(body.only(points).counts(), hints.labels)
    for j in sorted(headed):
        column = Column(heading[j].lower(), body.column(j), labels)
        is_names = is_headed_as_names(column)
        if is_names is AMBIGUOUS:
            raise _question(body, 0, j, f"{called(j, heading)} may be names or a point")
        if is_headed_as_remarks(column) is AMBIGUOUS:
            raise _question(body, 0, None, f"{called(j, heading)} may be remarks or a point")
        if is_names is YES:
            names.append(j)
    return Roles(points, names)


def _require_points(
    body: Grid, heading: Heading, points: list[int], is_unnamed: bool, hints: Hints
) -> None:
    """Ask about any of the remaining columns that may be no point."""
    if heading is not None:
        for j in points:
            if is_summary(heading[j]) is AMBIGUOUS:
                raise _question(body, 0, None, f"{called(j, heading)} may be a summary or a point")
        if are_of_one_series([heading[j] for j in points]):
            return
    grid = body.only(points)
    ends = {0, grid.width - 1} if is_unnamed else set()
    for place in sorted(ends.union(grid.with_own_start())):
        j = points[place]
        if j == 0 and hints.row_names is False:
            continue
        column = _column(grid, place, hints.labels)
        if is_unlike_a_point(column, may_name=place in ends) is AMBIGUOUS:
            r = next(r for r, cell in enumerate(column.cells) if meaning(cell) not in column.labels)
            cause = f"{column.cells[r]!r} is in no other column, nor in {option('labels')}"
            raise _question(body, r, j, f"{cause}, so {called(j, heading)} may be no point")


def _question(body: Grid, row: int, column: int | None, doubt: str) -> InputError:
    cure = f"give the points in {option('columns')}"
    if column == 0:
        cure += f", or give {option('row_names', True)} or {option('row_names', False)}"
    return body.error(row, f"{doubt}; {cure}")
