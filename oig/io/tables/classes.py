"""A table as a class. Where a wrong guess would add a label or a row, this refuses to guess."""

from collections import Counter
from collections.abc import Collection, Sequence

from oig.io.format import Hints
from oig.io.grid import Grid
from oig.io.records import ClassRecord
from oig.io.rules import AMBIGUOUS, NO, YES
from oig.io.rules.cells import Declared, is_value
from oig.io.rules.columns import is_summary
from oig.io.rules.headers import lacks_corner
from oig.io.rules.labels import (
    Tally,
    are_masks,
    is_column_of_words,
    is_line_of_words,
    is_misfit,
    is_set_or_mask,
    is_stray,
    is_word_among_labels,
)
from oig.io.rules.names import find_similar
from oig.io.table import Table
from oig.io.tables.roles import Heading, Roles, called, chosen_columns, has_header, roles_in
from oig.labels import STAR, Label, normalise
from oig_solvers.support.errors import InputError, option
from oig_solvers.support.text import counted

HEADER_NOTE = "a header names the points"

_NOT_A_TABLE = (
    "sets or bit masks are not a table; in Python, use HypothesisClass.from_sets or from_masks"
)
_LOST_ZEROS = "were leading zeros lost? (For bit masks, see from_masks.)"
_SHOWN_COLUMNS = 5  # that the notes name as ignored


def class_in(table: Table, hints: Hints) -> ClassRecord:
    """The rows of labels, the names above them and the names beside them. It uses `table` up."""
    if hints.header is None:
        hints = hints._replace(header=table.has_header)
    if hints.row_names is None and hints.columns is None:
        hints = hints._replace(row_names=table.has_row_names)
    _require_rectangle(table, hints)
    body, heading = _split(Grid.of_table(table), hints, table.has_separator, in_words=True)
    record = class_under(heading, body, hints)
    return record._replace(notes=[*table.notes, *record.notes])


def class_in_lists(grid: Grid, hints: Hints) -> ClassRecord:
    """The same for rows that were written as lists, where a row of one cell is one label."""
    in_words = grid.width > 1
    body, heading = _split(grid, hints, separated=False, in_words=in_words)
    return class_under(heading, body, hints, in_words, is_typed=True)


def class_under(
    heading: Heading, body: Grid, hints: Hints, in_words: bool = True, is_typed: bool = False
) -> ClassRecord:
    """The class in the rows under a header, or under none.

    `in_words` lets a lone column hold words. With `is_typed`, each cell came as a value of its own,
    so slips are looked for only where text and numbers mix.
    """
    roles = roles_in(body, heading, hints)
    names = _row_names(body, roles)
    grid = body.only(roles.points)
    points = None if heading is None else [heading[j] for j in roles.points]
    header_note = "no header" if heading is None else HEADER_NOTE

    in_words = in_words and grid.width == 1 and _holds_words(grid, heading, hints.labels)
    if in_words:
        grid = _in_characters(grid)
        if points and grid.width > 1:
            header_note = f"heading {points[0]!r} ignored"
            points = None
    grid, merged = _merge_similar(grid, hints)
    spelt = _labels_in(grid, hints.labels)
    is_mixed = len({isinstance(label, str) for label in spelt.values()}) > 1
    if not hints.labels and (is_mixed or not is_typed):
        _refuse_slips(grid, spelt, may_be_masks=in_words and grid.width == 1)
    notes = [header_note, *_column_notes(roles, heading, body.width), *merged]
    return ClassRecord(grid.indexed(), points, hints.labels, names, notes)


def class_as_given(grid: Grid, points: Heading, hints: Hints) -> ClassRecord:
    """The class in cells that are known to be labels, less the columns that the user leaves out."""
    if points is not None and len(points) != grid.width:
        cause = f"{len(points)} points are named, but the rows have {grid.width} labels"
        raise InputError(f"{grid.name}: {cause}")
    notes: list[str] = []
    if hints.columns is not None:
        chosen = chosen_columns(grid, points, hints.columns)
        notes = _column_notes(Roles(chosen, names=[]), points, grid.width)
        grid = grid.only(chosen)
        points = None if points is None else [points[j] for j in chosen]
    grid, merged = _merge_similar(grid, hints)
    _labels_in(grid, hints.labels)
    return ClassRecord(grid.indexed(), points, hints.labels, notes=[*notes, *merged])


def refuse_summaries(body: Grid, names: Sequence[str]) -> None:
    """Refuse a row whose name says that it may be no hypothesis."""
    for r, name in enumerate(names):
        if is_summary(name) is AMBIGUOUS:
            keep = f"{option('row_names', False)} and the points in {option('columns')}"
            cure = f"delete it, or to keep it give {keep}"
            raise body.error(r, f"the row {name!r} looks like a summary; {cure}")


def _require_rectangle(table: Table, hints: Hints) -> None:
    """Refuse what is not one hypothesis a row, and give a header the corner that it may lack."""
    rows = table.rows
    if not hints.labels and hints.columns is None and not hints.row_names:
        for r, row in enumerate(rows):
            if is_set_or_mask(row[0]) is YES:
                raise table.error(r, _NOT_A_TABLE)
    if lacks_corner(rows, hints.header) is YES:
        rows[0].insert(0, "")
    table.require_rectangle()
    if len(rows) == 1 and not hints.labels and is_line_of_words(rows[0]) is AMBIGUOUS:
        cure = f"put one a line, or give {option('labels')}"
        raise table.error(0, f"these words may be several hypotheses or one; {cure}")


def _split(grid: Grid, hints: Hints, separated: bool, in_words: bool) -> tuple[Grid, Heading]:
    """The rows of hypotheses, and the header if there is one."""
    is_headed = hints.header
    if is_headed is None:
        answer = has_header(grid, hints, separated, in_words)
        doubt = "the first row may be names of points or a hypothesis"
        is_headed = grid.table(height=1).settle(answer, doubt, "header")
    if not is_headed:
        return grid, None
    if grid.height == 1:
        raise grid.error(0, "there is a header but no hypothesis")
    return grid.below_first(), grid.row(0)


def _row_names(body: Grid, roles: Roles) -> list[str] | None:
    """The first column of names. A row of totals may show in any of them."""
    columns = [body.column(j) for j in roles.names]
    for names in columns:
        refuse_summaries(body, names)
    return columns[0] if columns else None


def _column_notes(roles: Roles, heading: Heading, width: int) -> list[str]:
    naming = roles.names[:1]
    used = {*roles.points, *naming}
    ignored = [j for j in range(width) if j not in used]
    notes = [f"{called(j, heading)} names the rows" for j in naming]
    notes += [f"{called(j, heading)} ignored" for j in ignored[:_SHOWN_COLUMNS]]
    if len(ignored) > _SHOWN_COLUMNS:
        notes.append(f"{counted(len(ignored) - _SHOWN_COLUMNS, 'more column')} ignored")
    return notes


def _holds_words(lone: Grid, heading: Heading, labels: Declared) -> bool:
    answer = is_column_of_words(lone.column(0), labels, headed=heading is not None)
    if answer is AMBIGUOUS:
        doubt = "each cell may be one label or a word of labels"
        raise lone.error(0, f"{doubt}; give {option('labels')}")
    return answer is not NO


def _in_characters(words: Grid) -> Grid:
    cells = words.column(0)
    if "" in cells:
        return words  # and the empty cell is refused as any other is
    words.table(height=0).require_equally_long(cells, _LOST_ZEROS)
    try:
        return words.in_characters()
    except InputError as error:
        raise words.error(0, f"{error}, or give {option('labels')}") from None


def _merge_similar(grid: Grid, hints: Hints) -> tuple[Grid, Sequence[str]]:
    """Give similar text its declared spelling, or else its commonest; and the note that says so."""
    declared = [label for label in hints.labels or () if isinstance(label, str)]
    counts = grid.counts()
    others = {cell for cell in counts if cell and not is_value(cell)}.difference(declared)
    kept_apart = find_similar(declared)
    spellings = [label for label in declared if label not in kept_apart]
    spellings += sorted(others, key=lambda cell: (-counts[cell], cell))
    if not find_similar(spellings):
        return grid, []
    table = grid.table()
    return grid.respelt(table.merge_similar(spellings, hints.merge_similar)), table.notes


def _labels_in(grid: Grid, labels: Declared) -> dict[str, Label]:
    """The label that each distinct cell spells, other than `*`. Any other cell is refused."""
    listed = set(labels or ())
    spelt = {}
    for cell in sorted(grid.counts().keys() - {STAR}):
        try:
            spelt[cell] = normalise(cell, listed)
        except InputError as error:
            raise grid.error_at(cell, str(error)) from None
        if labels and spelt[cell] not in listed:
            cause = f"{cell!r} is not among the labels {', '.join(map(str, labels))}"
            raise grid.error_at(cell, cause)
        if not labels and is_word_among_labels(cell) is AMBIGUOUS:
            raise _slip(grid, cell)
    return spelt


def _refuse_slips(grid: Grid, spelt: dict[str, Label], may_be_masks: bool) -> None:
    """Refuse any cell that is not plainly a label."""
    cells = grid.counts()
    counts = Counter[Label]()
    for cell, label in spelt.items():
        counts[label] += cells[cell]
    numbers = sorted(label for label in counts if not isinstance(label, str))
    tally = Tally(counts, counts.total(), numbers)
    if may_be_masks and are_masks(tally) is AMBIGUOUS:
        cure = f"if these are labels of one point, give {option('labels')}"
        raise grid.error(0, f"{cure}; {_NOT_A_TABLE}")
    vouched_for = _with_twins(spelt)  # by the user, who would not have them merged
    for cell, label in spelt.items():
        if is_misfit(label, cell, tally) is AMBIGUOUS:
            raise _slip(grid, cell)
        if cell not in vouched_for and is_stray(label, tally) is AMBIGUOUS:
            raise _slip(grid, cell)


def _with_twins(cells: Collection[str]) -> set[str]:
    similar = find_similar(cells)
    return {*similar, *similar.values()}


def _slip(grid: Grid, cell: str) -> InputError:
    cure = f"mend it, list it in {option('labels')}, or give the points in {option('columns')}"
    return grid.error_at(cell, f"{cell!r} is unlike the other labels; {cure}")
