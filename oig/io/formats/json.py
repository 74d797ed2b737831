"""JSON: a class as a list of rows or records, perhaps under `hypotheses`; and an orientation."""

from oig.io.format import File, Format, Hints
from oig.io.formats import matrix
from oig.io.frames import class_in_records
from oig.io.grid import Grid
from oig.io.indexed import are_records
from oig.io.output import write_json
from oig.io.records import ORIENTATION_FORMAT, ORIENTATION_VERSION, ClassRecord, OrientationRecord
from oig.io.rules import YES
from oig.io.rules.labels import json_may_have_names
from oig.io.tables.classes import class_as_given, class_in_lists
from oig.io.text import Source, parse_json
from oig.labels import declared, point_name
from oig_solvers.support.errors import InputError, inapplicable

# An entry among its brackets. Lists that are not strictly JSON's are left to `matrix`.
_ITEM = r'[\[\s]*+("([^"\\]|\\.)*+"|-?\d++(\.\d++)?([eE][-+]?\d++)?|true|false|null)[\]\s]*+'
_ENOUGH_ITEMS = 500  # to tell, in a file that goes on past `File.start`
_OBJECT = r'\s*+(\[\s*+)?\{\s*+"'  # or a list of them
_LISTS = rf'(?=\s*+\[\s*+["[])(({_ITEM},){{{_ENOUGH_ITEMS}}}|({_ITEM},)*+{_ITEM}\Z)'


def read_class(file: File, hints: Hints) -> ClassRecord:
    document = parse_json(file.text, file.name)
    if not isinstance(document, dict) or "hypotheses" not in document:
        document = {"hypotheses": document}
    rows = document["hypotheses"]
    points = document.get("points")
    labels = hints.labels or document.get("labels")
    are_names_lists = all(isinstance(names, list | tuple | None) for names in (points, labels))
    if not isinstance(rows, list) or not are_names_lists:
        form = '{"hypotheses": […], "points": […]}'
        raise InputError(f"{file.name}: expected a list of rows, or {form}")

    hints = hints._replace(labels=None if labels is None else declared(labels))
    if are_records(rows):
        if hints.header is False:
            raise inapplicable("header", "the keys name the columns")
        record = class_in_records(file.name, rows, hints)
        return record if points is None else record._replace(points=points)

    grid = _grid_of(file.name, rows)
    if points is not None:
        if hints.header or hints.row_names:
            keyword = "header" if hints.header else "row_names"
            raise inapplicable(keyword, "the file names its points, and its rows hold only labels")
        return class_as_given(grid, list(map(point_name, points)), hints)
    if hints.header or hints.row_names or json_may_have_names(rows[0], grid.texts) is YES:
        return class_in_lists(grid, hints)
    return class_as_given(grid, None, hints)


def _grid_of(name: str, rows: list[object]) -> Grid:
    try:
        return Grid.of_values(name, rows)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def write_orientation(orientation: OrientationRecord, path: Source) -> None:
    document = {
        "format": ORIENTATION_FORMAT,
        "version": ORIENTATION_VERSION,
        **orientation.facts(),
        "orientation": orientation.rows(),
    }
    write_json(path, document)


FORMAT = Format(
    "JSON",
    (".json",),
    banner=f"{_OBJECT}|{_LISTS}",
    read_table=matrix.read_table,
    read_class=read_class,
    write_orientation=write_orientation,
)
