"""Rules for tables of coordinates and of data. Headings come in lower case."""

import math
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction

from oig.exact import as_number
from oig.io.rules import AMBIGUOUS, NO, YES, Answer, ambiguous_if, yes_if
from oig.io.rules.cells import REMARK_HEADINGS, Rows, are_counting

_POINT_HEADINGS = ("point", "name", "id")  # by precedence
_INDEX_HEADINGS = {*_POINT_HEADINGS, "index", "", "unnamed: 0"}
_LIKE_LABEL = {"labels", "class", "target", "outcome", "category", "species"}
_LIKE_WEIGHT = {"weights", "count", "probability", "prob", "p", "w"}
_YEARS = range(1800, 2200)
_FEW = 10  # so many values may be labels, and so many steps are a small grid
_SUMMANDS = 3  # fewer add up by chance, as the corners of a square do


def has_header(rows: Rows, separated: bool) -> Answer:
    """A first row with no number, or with a heading such as `name`, is a header.

    It may be one if it has text over a number, if it has years over other numbers, or if it reads
    1, 2, 3, … between separators.
    """
    first = rows[0]
    if not any(map(_is_number, first)) or first[0].lower() in _INDEX_HEADINGS:
        return YES
    if any(cell.lower() in (*_POINT_HEADINGS, "label") for cell in first):
        return YES
    if separated and len(first) > 1 and are_counting(first):
        return AMBIGUOUS
    over_numbers = [top for top, last in zip(first, rows[-1], strict=True) if _is_number(last)]
    if not all(map(_is_number, over_numbers)):
        return AMBIGUOUS
    are_years = len(first) > 1 and all(map(_is_year, over_numbers))
    return ambiguous_if(are_years and not any(map(_is_year, rows[-1])))


def find_point_column(heading: Sequence[str]) -> int | None:
    """The column headed `point`, or else `name`, or else `id`, names the points.

    Failing those, a first column such as `sample_id` does.
    """
    first = 0 if heading and heading[0].endswith(("_id", " id")) else None
    return next((heading.index(name) for name in _POINT_HEADINGS if name in heading), first)


def starts_with_names(first_column: Sequence[str], headed: bool) -> Answer:
    """With no such heading, a first column of words names the points; with no header, any text."""
    if headed:
        return yes_if(all(map(_is_word, first_column)))
    return yes_if(2 * sum(map(_is_number, first_column)) <= len(first_column))


def is_aside(heading: str) -> Answer:
    """A column with an empty heading, or one such as `index` or `remarks`, is ignored."""
    return yes_if(heading in _INDEX_HEADINGS or heading in REMARK_HEADINGS)


def holds_words(column: Sequence[str]) -> Answer:
    """A column of words is no coordinate: it is the label if it is last, and otherwise ignored."""
    return yes_if(all(_is_word(cell) for cell in column if cell))


def holds_labels(heading: Sequence[str] | None, columns: Sequence[Sequence[str]]) -> Answer:
    """A last column of numbers may be labels if it has few whole values, unlike the others.

    Under a heading it is a coordinate, unless that is a number, a `y` with no `x`, or a word such
    as `class`, which is doubt enough. Both arguments are of the columns that may be coordinates.
    """
    if len(columns) < 2:
        return NO
    if heading is not None:
        if heading[-1] in _LIKE_LABEL:
            return AMBIGUOUS
        is_response = heading[-1] == "y" and "x" not in heading
        if not is_response and not _is_number(heading[-1]):
            return NO
    *others, last = map(_numbers, columns)
    rows = len(columns[-1])
    is_few = 1 < len(last) < rows and len(last) <= max(_FEW, math.isqrt(rows))
    if not is_few or not _are_whole(last) or _is_full_grid(columns):
        return NO
    return ambiguous_if(any(_is_finer(other, last) for other in others if other))


def ends_with_totals(vectors: Sequence[Sequence[Fraction]]) -> Answer:
    """A last row may be totals if in each of several columns it adds up three or more numbers."""
    for *above, last in zip(*vectors, strict=True):
        if sum(0 < x < last for x in above) < _SUMMANDS or sum(above) != last:
            return NO
    return ambiguous_if(len(vectors[0]) > 1)


def starts_with_example(rows: Rows, points: Collection[str]) -> Answer:
    """Data that start with a point and one or two more cells are rows of `point,label[,weight]`."""
    first = rows[0]
    if len(first) not in (2, 3) or first[0] not in points or "label" in map(str.lower, first):
        return NO
    is_heading = _is_number(rows[-1][0]) and rows[-1][0] not in points  # as in x1,x2,y
    ends_in_words = len(first) == 3 and all(_is_word(row[-1]) for row in rows)
    return yes_if(not is_heading and not ends_in_words)


def find_column_of_points(body: Rows, label: int, points: Collection[str]) -> int | None:
    """In data with no heading `point`, the first column of just the class's points names them."""
    known = set(points)
    columns = enumerate(zip(*body, strict=True))
    return next((j for j, cells in columns if j != label and known.issuperset(cells)), None)


def has_other_weights(heading: Sequence[str], point: int | None, label: int) -> Answer:
    """A column such as `count`, or a third after the point and the label, may hold weights."""
    has_third = point == 0 and label == 1 and len(heading) == 3 and is_aside(heading[2]) is NO
    return ambiguous_if(has_third or not _LIKE_WEIGHT.isdisjoint(heading))


def _is_number(cell: str) -> bool:
    return cell not in ("+", "-") and as_number(cell) is not None


def _is_word(cell: str) -> bool:
    """Whether it is text, or a bare sign. `5cm` and `$5` are numbers gone wrong."""
    has_letter = any(map(str.isalpha, cell))
    is_text = has_letter and not cell.lstrip("+-.")[0].isdigit() and not _is_number(cell)
    return is_text or cell in ("+", "-")


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isdecimal() and int(cell) in _YEARS


def _numbers(column: Sequence[str]) -> set[Fraction]:
    return {number for number in map(as_number, set(column)) if number is not None}


def _are_whole(numbers: Iterable[Fraction]) -> bool:
    return all(number.denominator == 1 for number in numbers)


def _is_full_grid(columns: Sequence[Sequence[str]]) -> bool:
    """Whether every value of the last column occurs with every row of the others."""
    rows = set(zip(*columns, strict=True))
    return len(rows) == len({row[:-1] for row in rows}) * len(set(columns[-1]))


def _is_finer(other: set[Fraction], last: set[Fraction]) -> bool:
    """Whether a column has fractions, or far more values, or a far wider range."""
    reach = max(other) - min(other)
    is_wider = reach > _FEW and reach > 2 * (max(last) - min(last))
    return not _are_whole(other) or len(other) > 2 * len(last) or is_wider
