"""The tables of docs/benchmarks.md on classes that are solved without listing their graphs."""

import tempfile
from pathlib import Path

import numpy as np

import oig
from benchmarks.timing import command, duration, heading, row, timed, times

REACHED = ["intervals:400", "intervals:60,2", "ball:100,3", "thresholds:3000"]


def _fractional(H, engine="auto"):
    return oig.orient(oig.agnostic_graph(H), True, engine)


def _disguised(H):
    """With its rows and columns shuffled, and half of the columns complemented."""
    rng = np.random.default_rng(0)
    table = rng.permutation(rng.permutation(H.table), axis=1)
    return oig.HypothesisClass(table ^ rng.integers(2, size=table.shape[1], dtype=table.dtype))


def states():
    H = oig.load("intervals:28")
    ours, solution = timed(lambda: _fractional(H))
    cube, value = timed(lambda: _fractional(H, "cube").value, 3, budget=10)
    assert (solution.engine, solution.value) == ("states", value)
    yield f"`intervals:28` takes {duration(ours)} by its states and {duration(cube)} by the cube:"
    yield f"**{times(cube / ours)}**.\n"

    yield heading("class", "states", "in Python", "disguised", "the command", "its peak memory")
    for name in ["intervals:200", *REACHED]:
        H = oig.load(name)
        seconds, solution = timed(lambda H=H: _fractional(H))
        hidden, same = timed(lambda G=_disguised(H): _fractional(G).value)  # noqa: B008
        assert solution.status == "certified" and solution.value == same
        whole, memory = command(["solve", name, "--agnostic"])
        count = f"{solution.orientation.states.count:,}"
        durations = map(duration, (seconds, hidden, whole))
        yield row(name, count, *durations, f"{memory:.2f} GiB")

    with tempfile.TemporaryDirectory() as folder:
        words = ["solve", "intervals:200", "--agnostic", "--certificate", "c.json"]
        solving = command(words, folder=folder)[0]
        checking = command(["check", "c.json"], folder=folder)[0]
        inside, checked = timed(lambda: oig.check(Path(folder, "c.json")))
    H = oig.load("intervals:200")
    alone, solution = timed(lambda: _fractional(H))
    assert checked.fractional.value == solution.value
    yield f"\nChecking `intervals:200` takes {duration(checking)} through the command, which is"
    yield f"**{times(checking / solving)}** solving it with `--certificate`. In Python it takes"
    yield f"{duration(inside)}, or **{times(inside / alone)}** `orient` alone."


def brackets():
    yield heading("class", "lower", "optimum", "upper", "gap", "in Python")
    for m, k in [(12, 3), (9, 4), (7, 5), (40, 3), (100, 3), (300, 3), (100, 4)]:
        H = oig.load(f"rising:{m},{k}")
        seconds, bracket = timed(lambda H=H: _fractional(H, "states"))
        optimum = f"{float(_fractional(H, 'push').value):.4f}" if k**m < 10**6 else ""
        lower, upper = float(bracket.lower), float(bracket.upper)
        gap = f"{upper / lower - 1:.1%}"
        yield row(
            f"rising:{m},{k}", f"{lower:.4f}", optimum, f"{upper:.4f}", gap, duration(seconds)
        )


def worst():
    yield heading("command", "time")
    for words in [
        "thresholds:30 --n 10",
        "thresholds:40 --n 1..40",
        "intervals:30 --agnostic --n 1..20",
        "intervals:200 --agnostic --n 200",
        "thresholds:4 --agnostic --n 100",
        "constants:1 --agnostic --epsilon 0.0013",
        "random:10,100,1 --agnostic --n 9",
        "warmuth --agnostic --n 20",
    ]:
        yield row(f"`oig rate {words}`", duration(command(["rate", *words.split()])[0]))
