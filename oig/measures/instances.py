"""A class that was found, in the form that `oig solve` takes."""

import shlex
from typing import NamedTuple

from oig.arguments import join_commas
from oig.classes.task import write_sample
from oig.measures.batch import Batch

_MAX_INSTANCE_ROWS = 4096  # that a result writes out


class Instance(NamedTuple):
    """Both are empty for a class that is too large to write out."""

    rows: list[str]
    arguments: str  # that give it to `oig solve`


def instance(batch: Batch, i: int) -> Instance:
    """Class i of the batch."""
    if batch.sizes[i] > _MAX_INSTANCE_ROWS:
        return Instance([], "")
    found = batch.hypotheses(i)
    rows = found.words()
    spelt = rows
    if len(found.points) == 1:
        # A space keeps the long label of a lone point from being read as a word.
        spelt = [f"{row} " if len(row) > 1 else row for row in rows]
    arguments = ["rows:" + join_commas(spelt)]
    if found.labels != (0, 1):
        arguments.append("--labels=" + join_commas(found.labels))
    if batch.universe.n > len(found.points):
        unnamed = found.like(found.table, None)
        arguments += ["--sample", write_sample(unnamed, batch.universe.sample)]
    return Instance(rows, shlex.join(arguments))
