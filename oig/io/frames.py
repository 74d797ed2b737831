"""Classes that come with a heading of their own: DataFrames, and lists of records."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from oig.arguments import cells, is_frame
from oig.io.records import ClassRecord
from oig.io.rules import AMBIGUOUS, YES
from oig.io.rules.frames import has_name_column, is_default_heading
from oig_solvers.support.errors import InputError


def under_keys(records: Sequence[Mapping[Hashable, object]]) -> list[Sequence[object]]:
    """Records as rows, under a row of their keys. A missing value is an empty cell."""
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    rows = [[record.get(key, "") for key in keys] for record in records]
    return [keys, *rows]


def unheaded(rows: Iterable[object]) -> ClassRecord:
    """The rows apart from their heading, if they have one, and less a column of names."""
    if is_frame(rows):
        frame: Any = rows
        heading = list(frame.columns)
        body = cells(frame)
    elif isinstance(rows, list) and rows and all(isinstance(row, Mapping) for row in rows):
        keys, *records = under_keys(rows)
        heading = list(keys)
        body = np.array(records, object)
    else:
        return ClassRecord(rows)

    has_names = has_name_column(heading, body)
    if has_names is AMBIGUOUS:
        raise InputError(f"the column {heading[0]!r} may be names or a point; drop or rename it")
    if has_names is YES:
        heading = heading[1:]
        body = body[:, 1:]
    return ClassRecord(body, None if is_default_heading(heading) is YES else heading)
