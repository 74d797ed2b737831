"""JSON: a class as a list of rows or records, perhaps under `hypotheses`; and an orientation."""

from collections.abc import Iterable, Sequence

from oig.io.format import File, Format, Hints
from oig.io.formats import matrix
from oig.io.frames import under_keys
from oig.io.output import write_json
from oig.io.records import ClassRecord, OrientationRecord
from oig.io.rules import YES
from oig.io.rules.labels import json_is_table
from oig.io.table import Table
from oig.io.tables.classes import class_in
from oig.io.text import Source, parse_json
from oig_solvers.support.errors import InputError

# An entry among its brackets. Lists that are not strictly JSON's are left to `matrix`.
_ITEM = r'[\[\s]*+("([^"\\]|\\.)*+"|-?\d++(\.\d++)?([eE][-+]?\d++)?|true|false|null)[\]\s]*+'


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

    if points is None and (hints.header or hints.row_names or json_is_table(rows) is YES):
        return _as_table(file.name, rows, hints._replace(labels=labels))
    return ClassRecord(rows, points, labels)


def _as_table(name: str, rows: Sequence[object], hints: Hints) -> ClassRecord:
    """Read rows that may hold names as a table's are read, with records under their keys."""
    records = [row for row in rows if isinstance(row, dict)]
    if records and len(records) == len(rows):
        rows = under_keys(records)
        hints = hints._replace(header=True)
    filled: list[Iterable[object]] = [row for row in rows if isinstance(row, list | str) and row]
    if not filled or len(filled) < len(rows):
        raise InputError("every row must be a word or a list of labels")
    return class_in(Table.of(name, filled), hints)


def write_orientation(orientation: OrientationRecord, path: Source) -> None:
    document = {
        "format": "oig-orientation",
        "version": 1,
        **orientation.summary,
        "subset": list(orientation.subset),
        "orientation": orientation.arcs,
    }
    write_json(path, document)


FORMAT = Format(
    "JSON",
    (".json",),
    banner=rf'\s*+(\[\s*+)?\{{\s*+"|(?=\s*+\[\s*+["[])(({_ITEM},){{500}}|({_ITEM},)*+{_ITEM}\Z)',
    read_table=matrix.read_table,
    read_class=read_class,
    write_orientation=write_orientation,
)
