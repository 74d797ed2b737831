"""The tables of docs/benchmarks.md on `info` and its searches."""

import tempfile
from pathlib import Path

import numpy as np

import oig
from benchmarks.timing import command, duration, heading, row, timed
from oig.measures.batch import Batch, all_rows
from oig.measures.shattering import ds

STRUCTURED = {"intervals:60,2": 4, "ball:100,3": 3, "intervals:30,3": 6}
VERTICES = 2361
EDGES = 7182
SMALL_CLASSES = 10_000


def neighbourhoods():
    """The closed ones of a sparse random graph whose degrees follow a power law."""
    weights = (np.arange(VERTICES) + 10.0) ** -0.6
    tails, heads = np.random.default_rng(0).choice(VERTICES, (2, EDGES), p=weights / weights.sum())
    table = np.eye(VERTICES, dtype=np.int8)
    table[tails, heads] = 1
    table[heads, tails] = 1
    return table


def _measured(table, name):
    H = oig.HypothesisClass(table)
    return timed(lambda: oig.info(H, only=name).dimensions[name], repeat=3, budget=0.5)


def _in_python():
    yield heading("class", "measure", "value", "in Python")
    rng = np.random.default_rng(0)
    oig.info(oig.load("random:16,3000,7"), only="vc")  # to start numba
    seconds, value = _measured(neighbourhoods(), "vc")
    yield row(f"{VERTICES:,} neighbourhoods", "`vc`", value, duration(seconds))

    for name, known in STRUCTURED.items():
        seconds, value = _measured(rng.permutation(oig.load(name).table, axis=1), "vc")
        assert value == known
        yield row(f"`{name}`, columns shuffled", "`vc`", value, duration(seconds))

    universe = all_rows(4, (0, 1, 2))
    member = rng.random((len(universe.hypotheses), SMALL_CLASSES)) < 0.25
    weights = np.ones(SMALL_CLASSES, np.int64)
    seconds, column = timed(lambda: ds(Batch(universe, member, weights)), budget=10)
    values = f"{min(column.values)} to {max(column.values)}"
    yield row(f"{SMALL_CLASSES:,} classes on 4 points, 3 labels", "`ds`", values, duration(seconds))

    for labels in range(3, 7):
        seconds, value = _measured(np.random.default_rng(0).integers(labels, size=(300, 20)), "ds")
        yield row(
            f"300 random rows on 20 points, {labels} labels", "`ds`", value, duration(seconds)
        )


def _commands():
    yield heading("command", "time")
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "neighbourhoods.npy"), neighbourhoods())
        for words in ("neighbourhoods.npy --only vc", "neighbourhoods.npy", "intervals:8"):
            seconds, _ = command(["info", *words.split()], folder=folder)
            yield row(f"`oig info {words}`", duration(seconds))


def dimensions():
    yield from _in_python()
    yield ""
    yield from _commands()
