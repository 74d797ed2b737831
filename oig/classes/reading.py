"""Class files. Where a wrong guess would add a label or a row, this refuses to guess."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from string import ascii_letters
from typing import Any

from oig.classes.hypotheses import HypothesisClass, under_keys
from oig.exact import as_number
from oig.io.tables import Table, parse_table
from oig.io.text import Source, name_of, parse_json, read_array, read_text
from oig.labels import NAME_HEADINGS, STAR, Label, declared, normalise
from oig_solvers.support.errors import InputError, inapplicable

_NOT_A_TABLE = (
    "sets or bit masks are not a table; in Python, use HypothesisClass.from_sets or from_masks"
)
_HEADER_OR_ROW = (
    "the first row may be names of points or a hypothesis; give --header or --no-header"
)
_NAMES_OR_POINT = "the first column may be names or a point; give --row-names or --no-row-names"
_SUMMARIES = {"total", "totals", "sum", "mean", "average", "count"}
_GRAPHS = (".edges", ".graph", ".metis", ".mtx", ".g6", ".graphml", ".hgr")


def read_class(
    source: Source,
    labels: Iterable[object] | None = None,
    header: bool | None = None,
    row_names: bool | None = None,
    transpose: bool = False,
) -> HypothesisClass:
    name, suffix = name_of(source), Path(source).suffix.lower()
    known = None if labels is None else declared(labels)
    if suffix in _GRAPHS:
        raise InputError(f"{name} is a graph, not a class; use oig orient, or oig draw --graph")
    rows: Any
    points = None
    if suffix == ".npy":
        if header or row_names:
            raise inapplicable("header" if header else "row_names", "an array holds no names")
        rows = read_array(source)
    elif _is_json(text := read_text(source), suffix):
        rows, points, known = _json(text, name, known)
        if points is None and (header or row_names or _is_mixed(rows)):
            rows, header = _spelt_out(rows, header)
            rows = Table.of(name, rows)
    else:
        rows = parse_table(text, name)
    if not isinstance(table := rows, Table):
        found = _build(name, rows, points, known)
        return found.transposed() if transpose else found
    rows, points, names = _grid(table, known, header, row_names)
    if transpose:
        rows, points = list(zip(*rows, strict=True)), names
    found = _build(name, rows, points, known)
    found.titles = table.titles
    return found


def _build(name: str, rows: Any, points: Any, labels: Any) -> HypothesisClass:
    try:
        return HypothesisClass(rows, points, labels)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def _is_json(text: str, suffix: str) -> bool:
    return suffix == ".json" or (not suffix and bool(re.match(r'\s*(\[\s*["[{]|\{\s*")', text)))


def _json(text: str, name: str, labels: Any) -> tuple[Any, Any, Any]:
    rows, points = parse_json(text, name), None
    if isinstance(rows, dict) and "hypotheses" in rows:
        rows, points, labels = rows["hypotheses"], rows.get("points"), labels or rows.get("labels")
    if not isinstance(rows, list) or not all(
        isinstance(x, list | tuple | None) for x in (points, labels)
    ):
        raise InputError(
            f'{name}: expected a list of rows, or {{"hypotheses": […], "points": […]}}'
        )
    return rows, points, labels


def _is_mixed(rows: list[Any]) -> bool:
    """Whether JSON's rows hold text beside numbers, which may then be names or slips."""
    lists = (row.values() if isinstance(row, dict) else row for row in rows)
    cells = {str(cell) for row in lists if not isinstance(row, str | int | None) for cell in row}
    return len({_is_value(cell) for cell in cells - {STAR}}) > 1


def _spelt_out(rows: list[Any], header: bool | None) -> tuple[list[Any], bool | None]:
    """JSON's rows as a table's, with records under their keys."""
    if rows and all(isinstance(row, dict) for row in rows):
        rows, header = under_keys(rows), True
    if not rows or not all(isinstance(row, list | str) and row for row in rows):
        raise InputError("every row must be a word or a list of labels")
    return rows, header


def _grid(
    table: Table, labels: tuple[Label, ...] | None, header: bool | None, row_names: bool | None
) -> tuple[Any, list[str] | None, list[str] | None]:
    """The rows of labels, the names above them and the names beside them."""
    rows = table.rows
    for r, row in enumerate(rows):
        if row[0].startswith(("{", "0b", "0x", "set(", "frozenset(", "∅")):
            raise table.error(r, _NOT_A_TABLE)
    if len(rows) > 1 and len(rows[0]) == len(rows[1]) - 1 and not all(map(_is_value, rows[0])):
        rows[0].insert(0, "")  # a header with no cell over the names, as R writes it
    table.require_rectangle()
    if len(rows) == 1 and len(rows[0]) > 1 and not labels and _are_words(rows[0]):
        raise table.error(
            0, "these words may be several hypotheses or one; put one a line, or give --labels"
        )

    if row_names is None:
        row_names = _has_names(table, labels, header)
    corner, names = rows[0][0].lower(), [row[0] for row in rows] if row_names else None
    if row_names:
        rows = table.rows = [row[1:] for row in rows]
    if not rows[0]:
        raise table.error(0, "there are names but no labels")
    if header is None:
        header = (row_names and corner in NAME_HEADINGS) or _has_header(table, labels)
    points = rows[0] if header else None
    if header:
        if len(rows) == 1:
            raise table.error(0, "there is a header but no hypothesis")
        table.drop(1)
        names = names and names[1:]
    if points and len(points) > 1 and points[-1].lower() in _SUMMARIES:
        raise InputError(f"{table.name}: the column {points[-1]!r} looks like a summary")
    for r, name in enumerate(names or []):
        if name.lower() in _SUMMARIES:
            raise table.error(r, f"the row {name!r} looks like a summary; delete or rename it")

    body: Any = table.rows
    if len(body[0]) == 1 and not any(_is_one_label(row[0], labels) for row in body):
        body = table.rows = [row[0] for row in body]
        table.require_rectangle("; were leading zeros lost? (For bit masks, see from_masks.)")
        points = points if len(body[0]) == 1 else None
    _require_labels(table, labels)
    return body, points, names


def _is_value(cell: str) -> bool:
    return cell == STAR or as_number(cell) is not None


def _are_words(cells: list[str]) -> bool:
    lengths = set(map(len, cells))
    plain = all(re.fullmatch(r"'?([\w*]+|[-+*]+)'?", cell) for cell in cells)
    return (
        plain and len(lengths) == 1 and lengths != {1} and cells[0].lower() not in ("true", "false")
    )


def _is_one_label(cell: str, labels: tuple[Label, ...] | None) -> bool:
    if len(cell) > 1 and labels and cell in map(str, labels):
        return True
    return not cell.isdigit() and len(cell) > 1 and as_number(cell) is not None


def _meaning(cell: str) -> object:
    return cell if (value := as_number(cell)) is None else value


def _used(cells: set[str], labels: tuple[Label, ...] | None) -> set[object]:
    """What is surely a label, judging by these cells."""
    seen = set(labels or map(_meaning, cells)) | {STAR}
    return seen | {0, 1} if not labels and seen <= {0, 1, STAR} else seen


def _is_series(cells: list[str]) -> bool:
    """Whether these are names of one kind, such as a, b, c or x1, x2, x3."""
    stems = {cell.rstrip("0123456789") for cell in cells}
    return all(map(str.isalpha, stems)) and (len(stems) == 1 or "".join(cells) in ascii_letters)


def _is_rising(cells: Sequence[str]) -> bool:
    numbers = [number for number in map(as_number, cells) if number is not None]
    return len(numbers) == len(cells) > 1 and numbers == sorted(set(numbers))


def _has_names(table: Table, labels: tuple[Label, ...] | None, header: bool | None) -> bool:
    rows = table.rows
    if len(rows[0]) == 1:
        return False
    if header is not False and rows[0][0].lower() in NAME_HEADINGS and len(rows) > 1:
        if rows[0][0] and len({row[0] for row in rows[1:]}) < len(rows) - 1:
            raise table.error(0, _NAMES_OR_POINT)
        # An empty corner over labels may be a missing value instead.
        return bool(rows[0][0]) or len({row[0] for row in rows}) == len(rows) > 2 or len(rows) == 2
    if _is_series(rows[0]) and len(set(rows[0])) == len(rows[0]) and _is_value(rows[-1][0]):
        return False
    below = rows[1:] or rows
    column = [row[0] for row in below]
    if len(set(column)) < len(column):
        return False
    others = set(chain.from_iterable(row[1:] for row in below))
    used = _used(others, labels)
    foreign = [cell for cell in column if _meaning(cell) not in used]
    text = foreign == column and not any(map(_is_value, column))
    if text and (labels or all(map(_is_value, others))):
        return True
    whole = [rows[0][0], *column] if all(map(_is_value, rows[0])) and not header else column
    ordered = _is_rising(whole) or _is_rising(whole[::-1])
    if len(column) > 1 and (text or (ordered and foreign and len(rows) > 2)):
        raise table.error(0, _NAMES_OR_POINT)
    return False


def _has_header(table: Table, labels: tuple[Label, ...] | None) -> bool:
    first, below = table.rows[0], set(chain.from_iterable(table.rows[1:]))
    used = _used(below, labels)
    meanings = list(map(_meaning, first))
    foreign = [meaning not in used for meaning in meanings]
    numeric = 2 * sum(map(_is_value, below)) >= len(below) > 0
    if len(first) == 1:  # words, or a single point
        counting = len(first[0]) > 2 and first[0] in "0123456789"
        if counting and below and not labels and not {*first[0]} <= {*"".join(below)}:
            raise table.error(0, _HEADER_OR_ROW)
        named = first[0].isalpha() or len(first[0]) != len(min(below, default=""))
        return numeric and first[0][:1].isalpha() and named
    if all(foreign) and not any(map(_is_value, first)):
        numbered = all(re.fullmatch(r"[xp]_?\d+", cell, re.IGNORECASE) for cell in first)
        if labels or numeric or numbered:
            return True
    counting = meanings in (list(range(len(first))), list(range(1, len(first) + 1)))
    unlike = (
        (bool(below) or not any(map(_is_value, first)))
        and len(set(meanings)) == len(first)
        and 2 * sum(foreign) > len(first) - 1
    )
    unlike &= sum(foreign) > 1 or len(first) > 2
    if unlike or (counting and table.separator) or (below and any(foreign) and _is_rising(first)):
        raise table.error(0, _HEADER_OR_ROW)
    return False


def _require_labels(table: Table, labels: tuple[Label, ...] | None) -> None:
    """Refuse any cell that is not plainly a label."""
    counts = Counter(chain.from_iterable(table.rows))

    def refuse(cell: str, cause: str) -> InputError:
        return table.error(next(r for r, row in enumerate(table.rows) if cell in row), cause)

    seen, spelling = Counter[Label](), {}
    for cell, count in counts.items():
        try:
            label = normalise(cell)
        except InputError as error:
            raise refuse(cell, str(error)) from None
        if labels and label not in (*labels, STAR):
            raise refuse(cell, f"{cell!r} is not among the labels {', '.join(map(str, labels))}")
        if label != STAR:
            seen[label] += count
            spelling[label] = cell
    if labels:
        return
    numbers = sorted(label for label in seen if not isinstance(label, str))
    words = isinstance(table.rows[0], str)
    if len(table.rows[0]) == 1 and words and 2 < len(numbers) <= numbers[-1] - numbers[0]:
        raise table.error(0, f"if these are labels of one point, give --labels; {_NOT_A_TABLE}")
    stray: object
    for label, count in seen.items():
        cell = spelling[label]
        if isinstance(label, str):
            twin = any(
                str(o).lower() == label.lower() and seen[o] >= count for o in seen if o != label
            )
            lone = count == 1 and seen.total() >= 6 * len(seen)
            stray = (
                bool(numbers) or (twin and not words) or lone or re.search(r"[,;\t]|\d\s+\d", label)
            )
        else:
            rest = [other for other in numbers if other != label] if count == 1 else []
            reach = max(1, rest[-1] - rest[0]) if rest else 0
            far = bool(rest) and not rest[0] - reach <= label <= rest[-1] + reach
            odd = re.fullmatch(r"0\d+", cell) or (cell in "+-" and 0 in seen)
            stray = odd or (far and seen.total() >= 3 * len(seen))
        if stray:
            raise refuse(
                cell, f"{cell!r} is unlike the other labels; mend it, or list it in --labels"
            )
