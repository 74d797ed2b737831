"""A class that was found, in the form that `oig solve` takes."""

import shlex

from oig.classes.task import write_sample
from oig.measures.batch import Batch

_MAX_LISTED = 4096  # rows of an instance that a result writes out


def instance(batch: Batch, i: int) -> tuple[list[str], str]:
    """A class's rows, and the arguments that give it to `oig solve`."""
    if batch.sizes[i] > _MAX_LISTED:
        return [], ""
    found = batch.hypotheses(i)
    rows, unnamed = found.words(), found.like(found.table, None)
    # A space keeps the long label of a lone point from being read as a word.
    words = ["rows:" + ",".join(row + " " * (len(row) > len(found.points) == 1) for row in rows)]
    if found.labels != (0, 1):
        words.append(f"--labels={','.join(map(str, found.labels))}")
    if batch.universe.n > len(found.points):
        words += ["--sample", write_sample(unnamed, batch.universe.copies)]
    return rows, shlex.join(words)
