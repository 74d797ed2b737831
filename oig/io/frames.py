"""Classes that come with a header of their own: DataFrames, and lists of records."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import chain
from typing import Any

from oig.arguments import cells, is_frame
from oig.io.format import Hints
from oig.io.grid import Grid
from oig.io.records import ClassRecord
from oig.io.tables.classes import HEADER_NOTE, class_under, refuse_summaries
from oig.labels import point_name


def class_in_headed(rows: Any, hints: Hints) -> ClassRecord:
    """The class in a DataFrame or a list of records, read as its CSV file would be."""
    if not is_frame(rows):
        return class_in_records("the records", rows, hints)
    body = Grid.of_values("the DataFrame", cells(rows))
    index = getattr(rows, "index", None)  # only pandas has one
    notes = []
    if index is not None and index.dtype.kind == "O" and hints.row_names is not False:
        refuse_summaries(body, list(map(str, index.tolist())))
        notes.append("the index names the rows")
    record = _class_under_keys(list(rows.columns), body, hints, is_typed=False)
    return record._replace(notes=[*record.notes, *notes])


def class_in_records(
    name: str, records: Sequence[Mapping[Hashable, object]], hints: Hints
) -> ClassRecord:
    """A key that a record lacks is an empty cell."""
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    rows = [[record.get(key, "") for key in keys] for record in records]
    return _class_under_keys(keys, Grid.of_values(name, rows), hints, is_typed=True)


def _class_under_keys(
    keys: Sequence[object], body: Grid, hints: Hints, is_typed: bool
) -> ClassRecord:
    heading = list(map(point_name, keys))
    record = class_under(heading, body, hints, is_typed=is_typed)
    key_of = dict(zip(heading, keys, strict=True))
    kept = [key_of[str(point)] for point in record.points or ()]
    if kept == list(range(len(kept))):  # pandas' own numbers name nothing
        notes = [note for note in record.notes if note != HEADER_NOTE]
        return record._replace(points=None, notes=notes)
    return record
